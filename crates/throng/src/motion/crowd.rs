//! What the neighbours do to eight agents at once: each lane is an agent, and is shown its neighbours one by one.
//!
//! An agent limits its own speed by the room ahead, in three directions, so it queues instead of pressing and slips
//! round whatever it can. What overlap there still is, is undone by moving bodies apart.

use std::mem::offset_of;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};

use super::Scene;
use super::block::{Block, State, Traits};
use crate::agents::{Body, Flags, Group};
use crate::math::lanes::{LANES, Row, Rows, load};
use crate::math::min;
use crate::math::width::{Double, Single, Width};
use crate::nav::Flow;

/// The closing speed allowed for each body width of room, in multiples of the agent's own speed.
const CLOSING: f32 = 1.65;
/// A neighbour that leaves at under this share of the agent's speed counts as still, or a packed crowd would shiver.
const SHIVER: f32 = 0.06;
/// It still closes at this share of its speed on an agent that is idle or coming the other way, and so shoves it.
const SHOVE: f32 = 0.5;
/// A neighbour limits a direction only if the cosine between them is over this; or over the second, for a slip past
/// one that is not going its way.
const GLANCING: f32 = 0.22;
const PASSING: f32 = 0.4;
/// The cosine and sine of the angle at which an agent tries to slip past: 70°.
pub(super) const SLIP: [f32; 2] = [0.342, 0.94];
/// Among a stream that comes against it, it closes and shoves by these instead.
const CAUTIOUS_CLOSING: f32 = 0.81;
const CAUTIOUS_SHOVE: f32 = 0.098;
/// Two whose wishes have a cosine under this are opposed. One that has lost patience squeezes past those, at down to
/// [`SQUEEZED`] times their usual distance. Otherwise two streams could lock each other in a doorway.
pub(super) const OPPOSED: f32 = -0.61;
const SQUEEZED: f32 = 0.1;
/// The impatience at which it begins to, and how fast that then grows.
const SQUEEZE_FROM: f32 = 0.17;
const SQUEEZE_RATE: f32 = 8.4;
/// With a time gap, it covers this many radii in that time for each body width of room. It shoves this many times less.
const GAP_STRIDE: f32 = 1.1;
const GAP_RESTRAINT: f32 = 4.0;
/// One agent is heavy to another from this ratio of masses on.
pub(super) const HEAVY: f32 = 1.9;
/// Bodies meet if their middles are closer in height than this share of their mean height.
const STACKED: f32 = 0.9;
/// Agents nearer than the root of this are on one spot, with no direction between them.
const SAME_SPOT: f32 = 1e-9;
/// A stuck agent is pushed as little as if it were this many times as heavy.
const ESCAPE_MASS: f32 = 10.0;
const IMMOVABLE: f32 = 1e12;
/// Among a body's tags: that it holds a post, and that it does so or is held still.
pub(super) const BRACED: u32 = (Body::BRACED as u32) << 24;
pub(super) const FIRM: u32 = BRACED | Flags::HELD as u32;

/// The radius, half height and mass of those who may be met.
pub(super) enum Builds<'a> {
    /// All have the same, so nobody's needs looking up.
    Alike([Row; 3]),
    /// By group.
    Mixed(&'a [[f32; 4]]),
}

impl<'a> Builds<'a> {
    pub fn new(groups: &[Group], traits: &[Traits<f32>], table: &'a mut Vec<[f32; 4]>) -> Self {
        table.clear();
        table.extend(traits.iter().map(|own| [*own.radius(), *own.half_height(), *own.mass(), 0.0]));
        let mut present = groups.iter().zip(&*table).filter(|(group, _)| group.count > 0).map(|(_, build)| build);
        match present.next().filter(|&first| present.all(|build| build == first)) {
            Some(build) => Self::Alike([0, 1, 2].map(|part| [build[part]; LANES])),
            None => Self::Mixed(table),
        }
    }
}

/// What the kernel reads of the eight agents.
#[derive(Clone, Default)]
#[repr(align(32))]
pub(super) struct Subjects {
    /// The middle of each body.
    middle: Rows,
    radius: Row,
    /// Half its height, times [`STACKED`].
    half_height: Row,
    mass: Row,
    /// The square of the distance within which it notices others.
    range: Row,
    /// How much a difference in height counts as distance: none on a floor.
    squash: Row,
    /// Its wish on the ground plane, as x and z, and its speed.
    wish: [Row; 2],
    speed: Row,
    shoulders: Row,
    /// The closing speed allowed for each body width of room, and the share of a neighbour's speed that it counts on.
    closing: Row,
    trust: Row,
    /// The inverse of the speed at which it shoves.
    shove: Row,
    /// The same for neighbours that have no route, whom it waits for only if it has none either.
    shove_stranded: Row,
    /// The flags of neighbours that it never shoves.
    waits_for: [u32; LANES],
}

impl Subjects {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, scene: &Scene, block: &Block, bodies: &[Body]) -> Self {
        let (traits, zero, [x, y, z]) = (&block.traits, f32x8::splat(simd, 0.0), block.position.0);
        let (mass, shove) = (load(simd, traits.mass()), (load(simd, &block.speed) * SHOVE + 1e-6).recip());
        let half_height = load(simd, traits.half_height());
        let caution = block.caution(simd);
        let mut closing = (load(simd, &block.speed) * (caution * (CAUTIOUS_CLOSING - CLOSING) + CLOSING)).to_array();
        let mut trust = [1.0; LANES];
        let mut shove = shove * (caution * (SHOVE / CAUTIOUS_SHOVE - 1.0) + 1.0);
        if scene.has_time_gaps {
            for (lane, body) in bodies.iter().enumerate() {
                let own = &scene.groups[body.group].settings;
                if own.time_gap > 0.0 {
                    closing[lane] = min(GAP_STRIDE * own.radius / own.time_gap, closing[lane]);
                    trust[lane] = 0.0;
                    shove[lane] *= GAP_RESTRAINT;
                }
            }
        }
        let squeeze = ((block.impatience(simd) - SQUEEZE_FROM) * SQUEEZE_RATE).max(zero).min(1.0);
        let shoulders = squeeze * (SQUEEZED - 1.0) + 1.0;
        Self {
            closing,
            trust,
            middle: Rows([x, (load(simd, &y) + half_height).to_array(), z]),
            radius: *traits.radius(),
            half_height: (half_height * STACKED).to_array(),
            mass: block.is(simd, State::ESCAPING).select(mass * ESCAPE_MASS, mass).to_array(),
            range: *traits.range(),
            squash: block.is(simd, State::WALKS).select(zero, load(simd, traits.squash())).to_array(),
            wish: block.wish,
            speed: block.speed,
            waits_for: (u32x8::load_array_ref(simd, &block.state) & u32::from(Flags::ARRIVED) | FIRM).to_array(),
            shoulders: shoulders.to_array(),
            shove: shove.to_array(),
            shove_stranded: block.is(simd, State::flow(Flow::NO_ROUTE)).select(zero + f32::MAX, shove).to_array(),
        }
    }
}

/// The sums over their neighbours.
#[derive(Clone, Copy)]
pub(super) struct Crowd<S: Simd, W: Width<S> = Single> {
    /// The sum of each overlap's depth, times the agent's share of it, pointing away from the neighbour.
    pub overlap: [W::Floats; 3],
    /// The deepest overlap.
    pub depth: W::Floats,
    /// The least [`Body::quiet`] among those that it touches.
    pub quiet: W::Words,
    /// The inverse of the highest speed that there is room for: ahead, to the right and to the left.
    pub blocks: [W::Floats; 3],
    pub count: W::Floats,
    pub velocity: [W::Floats; 2],
    pub offset: [W::Floats; 2],
    /// Whether one is on the very same spot.
    pub stacked: W::Mask,
    /// Whether a heavier one overlaps it.
    pub pushed: W::Mask,
    /// The least cosine between its wish and a neighbour's, and all their tags.
    pub agreement: W::Floats,
    pub tags: W::Words,
}

impl<S: Simd, W: Width<S>> Crowd<S, W> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = W::Floats::splat(simd, 0.0);
        Self {
            overlap: [zero; 3],
            depth: zero,
            quiet: W::Words::splat(simd, u16::MAX.into()),
            blocks: [zero; 3],
            count: zero,
            velocity: [zero; 2],
            offset: [zero; 2],
            stacked: W::Mask::splat(simd, false),
            pushed: W::Mask::splat(simd, false),
            agreement: W::Floats::splat(simd, 1.0),
            tags: W::Words::splat(simd, 0),
        }
    }

    /// Adds one neighbour for each lane. One that is [`Flags::GONE`] stands for none.
    #[inline(always)]
    pub fn add<'a>(&mut self, simd: S, us: &Subjects, others: W::Sets<[&'a Body; LANES]>, builds: &Builds<'a>) {
        let zero = W::Floats::splat(simd, 0.0);
        let [x, y, z, velocity_x] = W::gather(simd, others, |other| other, offset_of!(Body, position));
        let [velocity_z, their_x, their_z, _] = W::gather(simd, others, |other| other, offset_of!(Body, velocity) + 8);
        let tags = W::bits(W::gather(simd, others, |other| other, offset_of!(Body, wish))[3]);
        let [radius, half_height, mass, _] = match builds {
            Builds::Alike(build) => {
                [W::load(simd, &build[0]), W::load(simd, &build[1]), W::load(simd, &build[2]), zero]
            }
            &Builds::Mixed(builds) => W::gather(simd, others, |other| &builds[other.group.index()], 0),
        };
        let own_mass = W::load(simd, &us.mass);
        let braced = (tags & BRACED).simd_ne(0) & own_mass.simd_lt(mass * HEAVY);
        let held = (tags & u32::from(Flags::HELD)).simd_ne(0) | braced;
        let stranded = (tags & u32::from(Flags::STRANDED)).simd_ne(0);

        let dx = x - W::load(simd, &us.middle.0[0]);
        let rise = y + half_height - W::load(simd, &us.middle.0[1]);
        let dz = z - W::load(simd, &us.middle.0[2]);
        let dy = rise * W::load(simd, &us.squash);
        let squared = dx * dx + dz * dz + dy * dy;
        let present = (tags & u32::from(Flags::INTANGIBLE)).simd_eq(0);
        let met = present & rise.abs().simd_lt(W::load(simd, &us.half_height) + half_height * STACKED);
        let apart = squared.simd_gt(SAME_SPOT);
        self.stacked |= met & !apart;

        let distance = squared.sqrt();
        let (wish_x, wish_z) = (W::load(simd, &us.wish[0]), W::load(simd, &us.wish[1]));
        let agreement = wish_x * their_x + wish_z * their_z;
        let contact = W::load(simd, &us.radius) + radius;
        let contact = (agreement.simd_lt(OPPOSED) | braced).select(contact * W::load(simd, &us.shoulders), contact);
        let depth = contact - distance;
        let touches = met & apart & depth.simd_gt(zero);
        let near = met & apart & squared.simd_lt(W::load(simd, &us.range));

        self.agreement = (near | touches).select(self.agreement.min(agreement), self.agreement);
        self.tags |= met.select(tags, W::Words::splat(simd, 0));
        let mass = held.select(W::Floats::splat(simd, IMMOVABLE), mass);
        let yielding = touches.select(depth * mass / ((own_mass + mass) * distance), zero);
        self.overlap[0] -= dx * yielding;
        self.overlap[1] -= dy * yielding;
        self.overlap[2] -= dz * yielding;
        self.depth = self.depth.max(touches.select(depth, zero));
        self.quiet = touches.select(self.quiet.min(tags >> 16 & 0xff), self.quiet);
        self.pushed |= touches & !held & mass.simd_gt(own_mass * HEAVY);

        self.count += near.select(W::Floats::splat(simd, 1.0), zero);
        self.velocity[0] += near.select(velocity_x, zero);
        self.velocity[1] += near.select(velocity_z, zero);
        self.offset[0] += near.select(dx, zero);
        self.offset[1] += near.select(dz, zero);

        // Everything from here on is times `distance`, which saves dividing by it.
        let pace = W::load(simd, &us.speed) * distance;
        let leaving = (dx * velocity_x + dz * velocity_z - pace * SHIVER).max(zero);
        let room = leaving * W::load(simd, &us.trust) * contact - W::load(simd, &us.closing) * distance * depth;
        let heeded = (near | touches) & own_mass.simd_lt(mass * HEAVY);
        let tightness = heeded.select(contact / room.max(1e-9), zero);
        let (along, across, glancing) = (dx * wish_x + dz * wish_z, dz * wish_x - dx * wish_z, distance * GLANCING);
        // It waits for a neighbour that it is behind, and shoves any other. Two agents are never behind each other, so
        // a queue cannot lock. But it does not shove sideways at those that go its way.
        let behind = (dx * their_x + dz * their_z).simd_gt(zero);
        let follows = behind | (tags & W::bits(W::load(simd, bytemuck::cast_ref(&us.waits_for)))).simd_ne(0);
        let abreast = agreement.simd_gt(zero);
        // One that it only meets, squarely ahead, does not keep it from stepping aside.
        let passing = (held | !follows & !abreast).select(distance * PASSING, glancing);
        let (slip_along, slip_across) = (along * SLIP[0] - passing, across * SLIP[1]);
        let shoving = W::load(simd, &us.shove);
        let waiting = stranded.select(W::load(simd, &us.shove_stranded), W::Floats::splat(simd, f32::MAX));
        let (ahead, aside) = (follows.select(waiting, shoving), (follows | abreast).select(waiting, shoving));
        self.blocks[0] = self.blocks[0].max(((along - glancing) * tightness).min(ahead));
        self.blocks[1] = self.blocks[1].max(((slip_along + slip_across) * tightness).min(aside));
        self.blocks[2] = self.blocks[2].max(((slip_along - slip_across) * tightness).min(aside));
    }
}

impl<S: Simd> Crowd<S> {
    /// The sums over the neighbours of both.
    #[inline(always)]
    pub fn merge(&self, other: &Self) -> Self {
        let [own, theirs] = [self, other];
        Self {
            overlap: [
                own.overlap[0] + theirs.overlap[0],
                own.overlap[1] + theirs.overlap[1],
                own.overlap[2] + theirs.overlap[2],
            ],
            depth: own.depth.max(theirs.depth),
            quiet: own.quiet.min(theirs.quiet),
            blocks: [
                own.blocks[0].max(theirs.blocks[0]),
                own.blocks[1].max(theirs.blocks[1]),
                own.blocks[2].max(theirs.blocks[2]),
            ],
            count: own.count + theirs.count,
            velocity: [own.velocity[0] + theirs.velocity[0], own.velocity[1] + theirs.velocity[1]],
            offset: [own.offset[0] + theirs.offset[0], own.offset[1] + theirs.offset[1]],
            stacked: own.stacked | theirs.stacked,
            pushed: own.pushed | theirs.pushed,
            agreement: own.agreement.min(theirs.agreement),
            tags: own.tags | theirs.tags,
        }
    }
}

impl<S: Simd> Crowd<S, Double> {
    /// The sums of the first set of lanes, or of the `SECOND`.
    #[inline(always)]
    pub fn half<const SECOND: bool>(&self, simd: S) -> Crowd<S> {
        macro_rules! half {
            ($vector:expr) => {
                if SECOND { $vector.split().1 } else { $vector.split().0 }
            };
        }
        let shift = if SECOND { LANES } else { 0 };
        Crowd {
            overlap: [half!(self.overlap[0]), half!(self.overlap[1]), half!(self.overlap[2])],
            depth: half!(self.depth),
            quiet: half!(self.quiet),
            blocks: [half!(self.blocks[0]), half!(self.blocks[1]), half!(self.blocks[2])],
            count: half!(self.count),
            velocity: [half!(self.velocity[0]), half!(self.velocity[1])],
            offset: [half!(self.offset[0]), half!(self.offset[1])],
            stacked: mask32x8::from_bitmask(simd, self.stacked.to_bitmask() >> shift),
            pushed: mask32x8::from_bitmask(simd, self.pushed.to_bitmask() >> shift),
            agreement: half!(self.agreement),
            tags: half!(self.tags),
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use glam::{Vec2, Vec3, Vec3Swizzles};
    use proptest::prelude::*;

    use super::*;
    use crate::id::GroupId;
    use crate::math::SimdLevel;

    /// The kernel's plain twin, for one walker of the default build at the origin: its overlap, and the highest speed
    /// along `wish`.
    fn plain(wish: Vec2, others: &[Body]) -> (Vec2, f32) {
        let (mut overlap, mut allowed) = (Vec2::ZERO, f32::INFINITY);
        for other in others.iter().filter(|other| other.position.y.abs() < 1.8 * STACKED) {
            let (distance, towards) = (other.position.xz().length(), other.position.xz().normalize());
            let contact = 0.8 * if wish.dot(other.wish) < OPPOSED { 0.5 } else { 1.0 };
            overlap -= towards * (contact - distance).max(0.0) / 2.0;
            if distance < 1.0 && towards.dot(wish) > GLANCING {
                let closing = (other.velocity.xz().dot(towards) - 4.0 * SHIVER).max(0.0)
                    + 4.0 * CLOSING * (distance / contact - 1.0);
                let least = 4.0 * if other.wish.dot(towards) > 0.0 { 0.0 } else { SHOVE };
                allowed = allowed.min((closing / (towards.dot(wish) - GLANCING)).max(least));
            }
        }
        (overlap, allowed)
    }

    #[inline(always)]
    fn tuned<S: Simd>(simd: S, wish: Vec2, others: &[Body]) -> (Vec2, f32) {
        let us = Subjects {
            middle: Rows([[0.0; 8], [0.9; 8], [0.0; 8]]),
            radius: [0.4; 8],
            half_height: [0.9 * STACKED; 8],
            mass: [1.0; 8],
            range: [1.0; 8],
            squash: [0.0; 8],
            wish: [[wish.x; 8], [wish.y; 8]],
            speed: [4.0; 8],
            shove: [1.0 / (4.0 * SHOVE); 8],
            shove_stranded: [f32::MAX; 8],
            waits_for: [0; 8],
            shoulders: [0.5; 8],
            closing: [4.0 * CLOSING; 8],
            trust: [1.0; 8],
        };
        let mut crowd = Crowd::<S>::new(simd);
        for other in others {
            crowd.add(simd, &us, [other; LANES], &Builds::Mixed(&[[0.4, 0.9, 1.0, 0.0]]));
        }
        (Vec2::new(crowd.overlap[0][3], crowd.overlap[2][3]), 1.0 / crowd.blocks[0][3].abs())
    }

    fn neighbor() -> impl Strategy<Value = Body> {
        let angle = || (0.0..6.3_f32).prop_map(Vec2::from_angle);
        (angle(), 0.05..1.4_f32, -2.5..2.5_f32, angle(), angle()).prop_map(|(towards, distance, y, wish, velocity)| {
            Body {
                wish,
                velocity: Vec3::new(velocity.x, 0.0, velocity.y) * 2.0,
                ..Body::new(Vec3::new(towards.x * distance, y, towards.y * distance), GroupId(0))
            }
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_kernel_agrees_with_its_plain_twin(angle in 0.0..6.3_f32, others in prop::collection::vec(neighbor(), 0..12)) {
            let wish = Vec2::from_angle(angle);
            let (overlap, allowed) = plain(wish, &others);
            for level in SimdLevel::available() {
                let found = dispatch!(level.level, simd => tuned(simd, wish, &others));
                prop_assert!(found.0.distance(overlap) < 1e-4);
                prop_assert!((found.1.min(4.0) - allowed.min(4.0)).abs() < 2e-3, "{} against {allowed}", found.1);
            }
        }
    }
}
