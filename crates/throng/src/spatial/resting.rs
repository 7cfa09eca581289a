//! The buckets that hold resting and sleeping agents.

use std::ops::Range;

use fearless_simd::{Simd, f32x8, i32x8, mask32x8, prelude::*};
use glam::{IVec2, Vec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::grid::padded;
use super::presence::{Occupants, PATCH_BITS, Presence, SIDES};
use crate::agents::{Body, Column, Flags, Place, Slots, SteeringState};
use crate::error::{Invalid, require};
use crate::math::{Lookup, are_distinct, floor, is_length};

/// Buckets come in tiers, so that a few huge bodies do not widen every search and sleepers are in nobody's way.
const TIERS: usize = 4;
const LARGE: usize = 1;
const ASLEEP: usize = 2;
/// A body with a radius over this many metres is large.
const LARGE_RADIUS: f32 = 1.0;
/// Buckets per metre, for small and for large bodies.
const SCALES: [f32; 2] = [1.0 / 4.0, 1.0 / 32.0];
/// A box is searched this many metres farther, so that rounding cannot lose an agent at its edge.
const PADDING: f32 = 0.01;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Bucket {
    key: u64,
    #[serde(skip)]
    pub bodies: Vec<Body>,
    #[serde(skip)]
    pub steerings: Vec<SteeringState>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Resting {
    pub buckets: Column<Bucket>,
    free: Vec<u32>,
    lookup: Lookup,
    counts: [usize; TIERS],
    /// The largest radius that has been in each tier since it was last empty.
    radii: [f32; TIERS],
    /// How many of the resting, and of the sleeping, are marked as waking.
    pub(super) waking: [usize; 2],
    /// Of the first tier.
    #[serde(skip)]
    presence: Presence,
}

fn bucket_of(tier: usize, point: Vec2) -> IVec2 {
    let at = (point * SCALES[tier & LARGE]).clamp(Vec2::splat(-1e8), Vec2::splat(1e8));
    IVec2::new(floor(at.x), floor(at.y))
}

/// Of the first tier.
#[inline(always)]
fn patch_of(point: Vec2) -> IVec2 {
    let at = (point * SCALES[0]).clamp(Vec2::splat(-1e8), Vec2::splat(1e8)) * (1 << PATCH_BITS) as f32;
    IVec2::new(floor(at.x), floor(at.y))
}

fn key(tier: usize, bucket: IVec2) -> u64 {
    const BITS: u32 = (1 << 28) - 1;
    (tier as u64) << 56 | u64::from(bucket.y as u32 & BITS) << 28 | u64::from(bucket.x as u32 & BITS)
}

/// The low 28 bits of the bucket's x and z.
fn corner_of(key: u64) -> IVec2 {
    IVec2::new(key as i32, (key >> 28) as i32) & ((1 << 28) - 1)
}

fn tier_of(key: u64) -> usize {
    (key >> 56) as usize
}

impl Resting {
    /// How many agents rest and are awake.
    #[inline]
    pub fn awake(&self) -> usize {
        self.counts[0] + self.counts[LARGE]
    }

    pub fn asleep(&self) -> usize {
        self.counts[ASLEEP] + self.counts[ASLEEP | LARGE]
    }

    pub(super) fn insert(&mut self, body: Body, steering: SteeringState, radius: f32, slots: &mut Slots) {
        let tier = LARGE * usize::from(radius > LARGE_RADIUS) + ASLEEP * usize::from(body.flags.has(Flags::ASLEEP));
        let key = key(tier, bucket_of(tier, body.position.xz()));
        let index = self.lookup.get_or_insert_with(key, || {
            self.free.pop().unwrap_or_else(|| {
                self.buckets.push(Bucket::default());
                self.buckets.len() as u32 - 1
            })
        }) as usize;
        let bucket = &mut self.buckets[index];
        slots.set_place(steering.slot, Place::Resting { bucket: index, row: bucket.bodies.len() });
        if tier == 0 && self.presence.is_known() {
            if bucket.bodies.is_empty() {
                self.presence.count(corner_of(key), index as u32, 1);
            }
            self.presence.mark(patch_of(body.position.xz()));
        }
        bucket.key = key;
        bucket.bodies.push(body);
        bucket.steerings.push(steering);
        self.counts[tier] += 1;
        self.radii[tier] = self.radii[tier].max(radius);
    }

    /// Returns whether the mark is new.
    pub(super) fn mark_waking(&mut self, index: usize, row: usize) -> bool {
        let bucket = &mut self.buckets[index];
        let new = !bucket.bodies[row].flags.has(Flags::WAKING);
        bucket.bodies[row].flags.set(Flags::WAKING, true);
        self.waking[tier_of(bucket.key) / ASLEEP] += usize::from(new);
        new
    }

    pub(super) fn remove(&mut self, index: usize, row: usize, slots: &Slots) -> (Body, SteeringState) {
        let bucket = &mut self.buckets[index];
        let removed = (bucket.bodies.swap_remove(row), bucket.steerings.swap_remove(row));
        let tier = tier_of(bucket.key);
        if let Some(moved) = bucket.steerings.get(row) {
            slots.set_row(moved.slot, row);
        } else if row == 0 {
            if tier == 0 {
                self.presence.count(corner_of(bucket.key), index as u32, -1);
            }
            self.lookup.remove(std::mem::take(bucket).key);
            self.free.push(index as u32);
        }
        self.waking[tier / ASLEEP] -= usize::from(removed.0.flags.has(Flags::WAKING));
        self.counts[tier] -= 1;
        if self.counts[tier] == 0 {
            self.radii[tier] = 0.0;
        }
        removed
    }

    /// Makes the searches of a world that is stepped quicker from now on.
    pub fn index_presence(&mut self) {
        let most_buckets = self.counts[0].min(self.lookup.len());
        if self.presence.has_room_for(most_buckets) {
            return;
        }
        self.presence = Presence::new(most_buckets);
        for (index, bucket) in (0..).zip(&self.buckets) {
            if tier_of(bucket.key) == 0 && !bucket.bodies.is_empty() {
                self.presence.count(corner_of(bucket.key), index, 1);
                bucket.bodies.iter().for_each(|body| self.presence.mark(patch_of(body.position.xz())));
            }
        }
    }

    /// For eight points, whether an agent that is awake may rest with its body within `reach` of it.
    #[inline(always)]
    pub fn may_be_near<S: Simd>(&self, simd: S, [x, z]: [f32x8<S>; 2], reach: f32x8<S>) -> mask32x8<S> {
        let reach = reach + self.radii[0];
        let is_unsure = reach.simd_gt(0.49 / SCALES[0]) | mask32x8::splat(simd, self.counts[LARGE] > 0);
        let x = ((x - reach) * SCALES[0]).floor().to_int::<i32x8<S>>();
        let z = ((z - reach) * SCALES[0]).floor().to_int::<i32x8<S>>();
        is_unsure | self.presence.may_have_in_squares(simd, x, z)
    }

    /// Whether an agent that is small and awake rests in the bucket of `point`.
    #[inline(always)]
    pub fn is_occupied(&self, point: Vec2) -> bool {
        self.counts[0] > 0 && self.find(0, bucket_of(0, point)).is_some()
    }

    #[inline(always)]
    fn find(&self, tier: usize, bucket: IVec2) -> Option<&Bucket> {
        if tier == 0 && !self.presence.may_have(bucket) {
            return None;
        }
        let key = key(tier, bucket);
        let listed = if tier == 0 { self.presence.at(bucket).and_then(Occupants::only) } else { None };
        let index = listed.or_else(|| self.lookup.get(key))?;
        Some(&self.buckets[index as usize]).filter(|found| found.key == key)
    }

    /// Visits each bucket that may hold an agent whose body comes within `reach` of `center` on the ground plane,
    /// with a radius that no body in it exceeds.
    #[inline(always)]
    pub fn near<'a>(&'a self, center: Vec2, reach: f32, sleepers: bool, visit: impl FnMut(&'a Bucket, f32)) {
        self.search([center; 2], |largest| reach + largest, 0..if sleepers { TIERS } else { ASLEEP }, visit);
    }

    /// Visits each bucket that may hold an agent that is awake, and whose feet are within a margin of a box. `margin` and
    /// `visit` are given the largest radius with which an agent came to rest.
    ///
    /// Which other buckets it visits differs between a world and its copy, so the caller must test each agent. A bucket
    /// of small bodies is visited without being read, so the caller can fetch it from memory.
    #[inline(always)]
    pub fn in_box<'a>(
        &'a self,
        [min, max]: [Vec2; 2],
        margin: impl Fn(f32) -> f32,
        mut visit: impl FnMut(&'a Bucket, f32),
    ) {
        let margin = |largest: f32| padded(min, margin(largest)) + PADDING;
        let reach = margin(self.radii[0]);
        let patches = [patch_of(min - reach), patch_of(max + reach)];
        let [low, high] = patches.map(|patch| patch >> PATCH_BITS);
        let is_listed = self.presence.is_known() && (high - low).max_element() < SIDES[0] as i32;
        if is_listed {
            for z in low.y..high.y + 1 {
                for bucket in (low.x..high.x + 1).map(|x| IVec2::new(x, z)).filter(|&at| self.presence.may_have(at)) {
                    let occupants = self.presence.at(bucket).filter(|own| own.may_be_within(bucket, patches));
                    if let Some(index) =
                        occupants.and_then(|own| own.only().or_else(|| self.lookup.get(key(0, bucket))))
                    {
                        visit(&self.buckets[index as usize], self.radii[0]);
                    }
                }
            }
        }
        if !is_listed || self.counts[LARGE] > 0 {
            self.search([min, max], margin, usize::from(is_listed)..ASLEEP, visit);
        }
    }

    #[inline(always)]
    fn search<'a>(
        &'a self,
        [min, max]: [Vec2; 2],
        margin: impl Fn(f32) -> f32,
        tiers: Range<usize>,
        mut visit: impl FnMut(&'a Bucket, f32),
    ) {
        for tier in tiers.filter(|&tier| self.counts[tier] > 0) {
            let margin = margin(self.radii[tier]);
            let (low, high) = (bucket_of(tier, min - margin), bucket_of(tier, max + margin));
            let size = high.as_i64vec2() - low.as_i64vec2() + 1;
            if size.x.saturating_mul(size.y) > 16 + self.buckets.len() as i64 {
                self.buckets
                    .iter()
                    .filter(|bucket| tier_of(bucket.key) == tier)
                    .for_each(|bucket| visit(bucket, self.radii[tier]));
                continue;
            }
            for z in low.y..high.y + 1 {
                for x in low.x..high.x + 1 {
                    if let Some(bucket) = self.find(tier, IVec2::new(x, z)) {
                        visit(bucket, self.radii[tier]);
                    }
                }
            }
        }
    }

    pub(super) fn update_snapshot(&mut self, copy: &mut Self) {
        self.buckets.update_copy(&mut copy.buckets, |to, from| {
            to.key = from.key;
            to.bodies.clone_from(&from.bodies);
            to.steerings.clone_from(&from.steerings);
        });
        copy.free.clone_from(&self.free);
        copy.lookup.clone_from(&self.lookup);
        copy.counts = self.counts;
        copy.radii = self.radii;
        copy.waking = self.waking;
    }

    /// Checks the buckets and what is counted of them. An agent keeps its tier until it leaves, whatever it becomes.
    pub(super) fn validate(&self) -> Result<(), Invalid> {
        let mut filled = 0;
        let mut counts = [0; TIERS];
        let mut waking = [0; 2];
        for bucket in &self.buckets {
            require(bucket.bodies.len() == bucket.steerings.len(), "each resting body has a steering")?;
            if bucket.bodies.is_empty() {
                continue;
            }
            let tier = tier_of(bucket.key);
            require(tier < TIERS, "a bucket is in a tier")?;
            for body in &bucket.bodies {
                let own = key(tier, bucket_of(tier, body.position.xz()));
                require(own == bucket.key, "a resting agent is in the bucket of its position")?;
                waking[tier / ASLEEP] += usize::from(body.flags.has(Flags::WAKING));
            }
            counts[tier] += bucket.bodies.len();
            filled += 1;
        }
        require(counts == self.counts && waking == self.waking, "the resting and the waking are counted")?;
        require(self.radii.into_iter().all(is_length), "a tier's radius is in range")?;

        let finds = |key: u64, index: u32| {
            self.buckets.get(index as usize).is_some_and(|bucket| bucket.key == key && !bucket.bodies.is_empty())
        };
        require(self.lookup.len() == filled && self.lookup.all(finds), "each filled bucket is found by its key")?;
        let free = self.free.iter().map(|&index| index as usize);
        require(are_distinct(free.clone(), self.buckets.len()), "a free bucket is listed once")?;
        let empty = free.filter(|&index| self.buckets[index].bodies.is_empty()).count();
        require(empty == self.free.len() && empty + filled == self.buckets.len(), "the empty buckets are the free ones")
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::agents::Gait;
    use crate::id::GroupId;
    use crate::math::{Purpose, Random, lift};

    #[test]
    fn a_box_has_once_each_agent_that_a_scan_finds() {
        let (mut resting, mut slots, mut placed) = (Resting::default(), Slots::default(), Vec::new());
        let mut found_in_all = 0;
        for step in 0..3000 {
            let dice = |what: u64| Random::new(1, Purpose::Whim, step, what);
            // Villages 256 m apart share their places in the smallest table. Half metres lie on the edges of patches.
            let point = |what: u64| {
                let part = |what| dice(what).below(40) as f32 * 0.5 + dice(what).next().below(3) as f32 * 256.0 - 266.0;
                Vec2::new(part(what), part(what + 1))
            };
            if dice(0).below(3) > 0 || placed.is_empty() {
                let (slot, at) = (slots.allocate(GroupId(0), 1.0).slot(), point(1));
                let steering = SteeringState::new(slot, Gait::Walk, 0, Vec3::X);
                let radius = if step % 50 == 0 { 2.0 } else { 0.4 };
                resting.insert(Body::new(lift(at, 0.0), GroupId(0)), steering, radius, &mut slots);
                placed.push((slot, at));
            } else {
                let (slot, _) = placed.swap_remove(dice(3).below(placed.len() as u64) as usize);
                let Place::Resting { bucket, row } = slots.place(slot) else { panic!("it rests") };
                resting.remove(bucket, row, &slots);
            }
            if step >= 100 {
                resting.index_presence();
            }

            let (center, reach) = (point(4), if step % 100 == 0 { 300.0 } else { dice(6).below(12) as f32 * 0.5 });
            let is_within = |at: Vec2| (at - center).abs().max_element() <= reach;
            let mut found = Vec::new();
            let list = |bucket: &Bucket, _| {
                let rows = bucket.bodies.iter().zip(&bucket.steerings);
                found.extend(rows.filter(|row| is_within(row.0.position.xz())).map(|row| row.1.slot));
            };
            resting.in_box([center; 2], |_| reach, list);
            let mut scanned = Vec::from_iter(placed.iter().filter(|own| is_within(own.1)).map(|own| own.0));
            found.sort_unstable();
            scanned.sort_unstable();
            assert_eq!(found, scanned, "within {reach} m of {center}");
            found_in_all += found.len();
        }
        assert!(found_in_all > 10_000, "{found_in_all}");
    }
}
