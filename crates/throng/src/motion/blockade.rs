//! Agents that hold their ground are as solid as walls. Parting bodies by their overlap is too soft for that, since a
//! crowd can press harder.

use glam::{Vec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::block::{Block, Lanes};
use super::crowd::HEAVY;
use super::{Report, Scene};
use crate::agents::{Body, Flags, Kinematics};
use crate::math::lanes::{LANES, each};
use crate::math::{lift, max};

/// The share of an overlap that is undone in a steering.
const UNDONE: f32 = 0.5;
/// How often the limits are gone through. In a wedge each undoes some of the other.
const PASSES: usize = 3;

/// The fastest that an agent may close on a body in the way.
struct Limit {
    towards: Vec2,
    speed: f32,
}

impl Block {
    /// Cuts the moves of `lanes` short of the enemies that hold a post, and of all that are held still. Returns the
    /// lanes that are up against those, and so have nothing to gain by squeezing.
    #[cold]
    pub fn meet_blockades(&mut self, scene: &Scene, bodies: &[Body], lanes: Lanes) -> Lanes {
        let mut stopped = 0;
        for lane in each(lanes).filter(|&lane| lane < bodies.len()) {
            let wanted = self.delta.get(lane).xz() * scene.rate;
            let limits = limits(scene, &bodies[lane], wanted.length() * scene.cadence.seconds);
            if !limits.is_empty() {
                stopped |= 1 << lane;
                self.correct(scene, lane % LANES, within(&limits, wanted) - wanted);
            }
        }
        stopped
    }

    /// Adds `change` to the push of `lane`, which lasts until it next steers.
    fn correct(&mut self, scene: &Scene, lane: usize, change: Vec2) {
        for (words, change) in self.jostle.iter_mut().zip(change.to_array()) {
            words[lane] = Kinematics::with_more_push(words[lane], change);
        }
        self.push.set(lane, self.push.get(lane) + lift(change * scene.dt, 0.0));
        self.delta.set(lane, self.delta.get(lane) + lift(change * scene.dt, 0.0));
    }
}

/// Whether `other` is a wall to `body`.
pub(super) fn is_solid(scene: &Scene, body: &Body, other: &Body) -> bool {
    let (own, theirs) = (&scene.groups[body.group].settings, &scene.groups[other.group].settings);
    let is_enemy = scene.goals.hostile_teams(own.team) >> theirs.team & 1 != 0;
    let is_guard = other.has_mark(Body::BRACED) && is_enemy && own.mass < HEAVY * theirs.mass;
    let rise = other.position.y - body.position.y;
    let is_level = rise < 0.9 * own.height && -rise < 0.9 * theirs.height;
    (is_guard || other.flags.has(Flags::HELD)) && !other.flags.has(Flags::INTANGIBLE) && !theirs.pickup && is_level
}

/// Reports a resting agent that is a wall to `body` and just ahead of it, unless `body` is there to fight.
pub(super) fn report_guard(scene: &Scene, body: &Body, slot: u32, report: &mut Report) {
    if !body.flags.has(Flags::NEAR_RESTING) || body.is_engaged() || body.wish == Vec2::ZERO {
        return;
    }
    let radius = scene.groups[body.group].settings.radius;
    let mut guard = None;
    scene.resting.near(body.position.xz(), 1.5 * radius, false, |bucket, _| {
        for (other, steering) in bucket.bodies.iter().zip(&bucket.steerings) {
            let offset = (other.position - body.position).xz();
            let is_near = offset.length() < 1.5 * radius + scene.groups[other.group].settings.radius;
            if is_near && offset.dot(body.wish) > 0.0 && is_solid(scene, body, other) {
                guard = Some(steering.slot);
            }
        }
    });
    if let Some(guard) = guard {
        report.blockaded.push((slot, guard));
    }
}

/// Those that `body` could touch by going as far as `stride`.
fn limits(scene: &Scene, body: &Body, stride: f32) -> SmallVec<[Limit; 8]> {
    let own = &scene.groups[body.group].settings;
    let mut limits = SmallVec::new();
    let mut meet = |other: &Body| {
        let theirs = &scene.groups[other.group].settings;
        let offset = other.position - body.position;
        let distance = offset.xz().length();
        let gap = distance - own.radius - theirs.radius;
        if is_solid(scene, body, other) && distance > 1e-4 && gap < stride + 0.25 * own.radius {
            let speed = max(gap, gap * UNDONE) / scene.cadence.seconds;
            limits.push(Limit { towards: offset.xz() / distance, speed: max(speed, -own.speed) });
        }
    };
    let reach = max(own.reach(), own.radius + scene.groups.max_radius()) + stride;
    scene.grid.near(scene.bodies, body.position.xz(), reach, |row| meet(&scene.bodies[row]));
    scene.resting.near(body.position.xz(), own.radius + stride, false, |bucket, _| {
        bucket.bodies.iter().for_each(&mut meet);
    });
    limits
}

/// A velocity near `wanted` that keeps the limits.
fn within(limits: &[Limit], wanted: Vec2) -> Vec2 {
    let mut velocity = wanted;
    for _ in 0..PASSES {
        for limit in limits {
            velocity -= limit.towards * max(velocity.dot(limit.towards) - limit.speed, 0.0);
        }
    }
    // What is left goes deeper into a wedge.
    let is_kept = |limit: &Limit| velocity.dot(limit.towards) <= max(limit.speed, 0.0) + 1e-3;
    if limits.iter().all(is_kept) { velocity } else { Vec2::ZERO }
}
