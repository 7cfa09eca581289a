//! Finding the resting agents near a batch of rows, and waking those that are disturbed.
//!
//! Their buckets lie all over memory. So the buckets of the whole batch are listed first, and are read once they have been
//! fetched.

use fearless_simd::{Simd, prelude::*, u32x8};
use glam::{Vec2, Vec3Swizzles};

use super::batch::BLOCKS;
use super::block::{Block, Lanes};
use super::crowd::HEAVY;
use super::{Report, Scene};
use crate::agents::{Body, Flags};
use crate::math::lanes::{LANES, each, load};
use crate::math::{max, prefetch_at, prefetch_whole, vectorized};
use crate::spatial::Bucket;

/// A resting agent that is content wakes if another comes within this share of the distance at which they touch.
const NUDGED: f32 = 0.95;
/// An agent looks for resting ones this many times as far as it goes before its next look.
const MARGIN: f32 = 1.2;
/// The most metres ahead that it looks for them.
const LONGEST_LOOK: f32 = 4.0;
/// This many of a bucket's bodies are fetched early. The processor foresees the rest.
const FETCHED: usize = 8;

/// A bucket that a row is to search.
struct Visit<'a> {
    row: usize,
    bucket: &'a Bucket,
    /// The disc that the agent may meet others in before its next look.
    middle: Vec2,
    radius: f32,
}

/// The working memory of one thread.
#[derive(Default)]
pub(super) struct RestingSearch<'a> {
    visits: Vec<Visit<'a>>,
    /// Each row of the batch with each of its resting neighbours, in the order of the rows.
    pub neighbors: Vec<(usize, &'a Body)>,
}

impl<'a> RestingSearch<'a> {
    /// Empties it, and keeps its memory for borrows of another lifetime.
    pub fn recycle<'b>(self) -> RestingSearch<'b> {
        RestingSearch {
            visits: self.visits.into_iter().map_while(|_| None).collect(),
            neighbors: self.neighbors.into_iter().map_while(|_| None).collect(),
        }
    }

    /// Lists the buckets near each row that is due to look, and starts to fetch them.
    #[inline(never)]
    pub fn begin<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene<'a>,
        blocks: &mut [Block],
        bodies: &[Body],
        skips: [bool; BLOCKS],
    ) {
        self.visits.clear();
        for block in &mut *blocks {
            block.near_resting = 0;
        }
        // With resting off, these are only the newly spawned.
        if scene.resting.awake() == 0 || !scene.resting_enabled {
            return;
        }
        vectorized!(simd, {
            let mut due = 0;
            for (number, block) in blocks.iter().enumerate().filter(|&(number, _)| !skips[number]) {
                due |= u64::from(block.may_meet_resting(simd, scene)) << (number * LANES);
            }
            for row in each(due).filter(|&row| row < bodies.len()) {
                let is_flung = self.list_buckets(scene, row, &bodies[row]);
                blocks[row / LANES].near_resting |= u8::from(is_flung) << (row % LANES);
            }
            for Visit { bucket, .. } in &self.visits {
                prefetch_whole(&bucket.bodies, 0..bucket.bodies.len().min(FETCHED));
            }
        })
    }

    /// Lists the buckets near `body`. Returns whether it is flung so far that it is cheaper to look on every tick than to
    /// search its whole way.
    #[inline(always)]
    fn list_buckets(&mut self, scene: &Scene<'a>, row: usize, body: &Body) -> bool {
        let speed = body.velocity.length();
        let is_flung = speed * scene.cadence.look_ahead() > LONGEST_LOOK;
        let ahead = if is_flung { 0.0 } else { scene.cadence.look_ahead() };
        // Round the middle of the stretch that it covers before the next look.
        let middle = body.position.xz() + body.velocity.xz() * ahead;
        let reach = reach_of(scene, body) + MARGIN * speed * ahead;
        scene.resting.in_box(
            [middle; 2],
            |largest| reach + largest,
            |bucket, largest| {
                prefetch_at(&bucket.bodies);
                self.visits.push(Visit { row, bucket, middle, radius: reach + largest });
            },
        );
        is_flung
    }

    /// Fills [`Self::neighbors`], and notes in `blocks` who may meet a resting agent before its next look.
    #[inline(never)]
    pub fn finish(&mut self, scene: &Scene<'a>, blocks: &mut [Block], bodies: &[Body], report: &mut Report) {
        self.neighbors.clear();
        for &Visit { row, bucket, middle, radius } in &self.visits {
            let (body, mut is_near) = (&bodies[row], false);
            let own = &scene.groups[body.group].settings;
            for (place, other) in bucket.bodies.iter().enumerate() {
                if other.position.xz().distance_squared(middle) > radius * radius {
                    continue;
                }
                let (theirs, rise) = (&scene.groups[other.group].settings, other.position.y - body.position.y);
                let is_level = rise <= own.height && -rise <= theirs.height && !theirs.pickup && !own.pickup;
                is_near |= is_level;
                let distance = other.position.xz().distance(body.position.xz());
                if is_level && distance < reach_of(scene, body) + theirs.radius {
                    self.neighbors.push((row, other));
                    if disturbs(scene, body, other, distance) {
                        report.woken.push(bucket.steerings[place].slot);
                    }
                }
            }
            blocks[row / LANES].near_resting |= u8::from(is_near) << (row % LANES);
        }
    }
}

impl Block {
    /// The lanes that are due to look, and may find somebody.
    #[inline(always)]
    fn may_meet_resting<S: Simd>(&self, simd: S, scene: &Scene) -> Lanes {
        let due = scene.cadence.looks(u32x8::load_array_ref(simd, &self.slot));
        // Beside a slow agent, a neighbour may come to rest at any tick.
        let (velocity, top) = (self.velocity.load(simd), load(simd, self.traits.speed()));
        let slow = velocity.dot(velocity).simd_le(top * top * 0.25);
        let looks =
            (due | slow | self.is(simd, Flags::NEAR_RESTING | Flags::KNOCKED)) & !self.is(simd, Flags::INTANGIBLE);
        // A little more than is then searched.
        let (position, ahead) = (self.position.load(simd), scene.cadence.look_ahead());
        let (radius, range) = (load(simd, self.traits.radius()), load(simd, self.traits.range()).sqrt());
        let reach = (radius.max(range - radius) + velocity.length() * (MARGIN * ahead)) * 1.01 + 0.2;
        let middle = [position.x + velocity.x * ahead, position.z + velocity.z * ahead];
        (looks & scene.resting.may_be_near(simd, middle, reach)).to_bitmask() as Lanes
    }
}

/// The distance from its middle within which another's body is a neighbour of `body`.
#[inline(always)]
fn reach_of(scene: &Scene, body: &Body) -> f32 {
    let own = &scene.groups[body.group].settings;
    max(own.radius, own.neighbor_radius - own.radius)
}

/// Whether `body` wakes a neighbour at `distance`. One that wants to go on wakes when a neighbour leaves or word of a stir
/// reaches it. One that is content wakes when it is pushed.
#[inline(always)]
fn disturbs(scene: &Scene, body: &Body, other: &Body, distance: f32) -> bool {
    let (own, theirs) = (&scene.groups[body.group].settings, &scene.groups[other.group].settings);
    let closeness = distance / (own.radius + theirs.radius);
    let is_moving = || body.velocity.length() > 2.0 * scene.traits[body.group.index()].still_speed();
    let wakes = if other.wish == Vec2::ZERO { closeness < NUDGED } else { closeness < 1.0 || is_moving() };
    let is_firm = other.flags.has(Flags::HELD) || other.has_mark(Body::BRACED) && own.mass < HEAVY * theirs.mass;
    wakes && body.quiet.saturating_add(2) < scene.cadence.rest && !is_firm
}
