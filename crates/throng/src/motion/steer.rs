//! Turns eight agents' wishes, and what their neighbours allow, into new velocities and facings.
//!
//! A packed crowd, in which nobody has room to walk, flows like a thick liquid instead: each agent leans gently towards
//! its goal and keeps some of every push as drift. That carries pressure across the crowd with little overlap, so it
//! spreads evenly round its goal, and drag brings it to a stop.

use fearless_simd::{Simd, f32x8, i32x8, mask32x8, prelude::*, u32x8};

use super::Scene;
use super::batch::BLOCKS;
use super::block::{Block, Lanes, STIFFNESS, State};
use super::crowd::{BRACED, Crowd, FIRM, OPPOSED, SLIP};
use crate::agents::{Body, Flags, Kinematics, Manner};
use crate::math::lanes::{LANES, Rows, Wide3, byte, each, load};
use crate::math::{Purpose, Random, lift, vectorized};
use crate::nav::Flow;

/// Slowing down by choice is this many times quicker than speeding up.
const BRAKING: f32 = 2.4;
/// Other things being equal agents pass on the right, which parts two that meet exactly head-on.
const KEEP_RIGHT: f32 = 1.15;

/// A stream flows from this share of its speed on. Its agents turn by this much for each radius that the middle of
/// their neighbours lies to one side.
const FLOWING: f32 = 0.38;
const SPREAD: f32 = 0.34;
/// Below this share of its speed an agent is held up. Its patience then ends in so many seconds, and returns in so many.
const HELD_UP: f32 = 0.85;
const LOSING_PATIENCE: f32 = 0.39;
const CALMING_DOWN: f32 = 4.7;
/// What an agent's lean, and the overlap that it leans into, are multiplied by among a stream that comes against it.
const CAUTIOUS_LEAN: f32 = 2.3;
const CAUTIOUS_CRUSH: f32 = 0.58;
/// What its lean is multiplied by if it keeps a time gap.
const GAP_LEAN: f32 = 0.2;

/// Slipping past is not worth it below this share of the agent's speed, which keeps a hemmed-in agent from dithering.
const LEAST_SLIP: f32 = 0.225;
/// An agent is deep in a crowd if it has this many neighbours, and no room for half its speed.
const BURIED: f32 = 5.0;
/// Within about a degree of where it wants to face, an agent does so at once.
const ALIGNED: f32 = 0.9998;
/// A turn is about the vertical if this much of its tangent is level.
const SIDEWAYS: f32 = 0.9;

impl Block {
    /// Changes the drive towards what the agent wants and has room for.
    #[inline(always)]
    pub fn accelerate<S: Simd>(&mut self, simd: S, scene: &Scene, crowd: &Crowd<S>) {
        let (traits, zero) = (&self.traits, f32x8::splat(simd, 0.0));
        let (direction, drive) = (self.direction.load(simd), self.drive.load(simd));
        let run = load(simd, &self.speed);
        let strafe = self.is(simd, State::CLIMBS).select(run, load(simd, traits.strafe_speed()).min(run));
        let speed = strafe + (run - strafe) * (self.facing.load(simd).dot(direction) * 1.1).max(zero).min(1.0);
        let speed = crowd.pushed.select(speed.min(load(simd, traits.pushed_speed())), speed);

        let share = self.is(simd, State::CLIMBS | State::flow(Flow::EDGE)).select(zero, crowd.count.max(1.0).recip());
        let (alignment, cohesion) = (load(simd, traits.alignment()) * share, load(simd, traits.cohesion()) * share);
        // The edge of a stream bears outwards, so that the stream uses the room that there is.
        let flows = self.is(simd, State::GUIDED)
            & !self.is(simd, State::flow(Flow::NO_ROUTE))
            & self.velocity.load(simd).dot(direction).simd_gt(run * FLOWING);
        let spread = flows.select(share * SPREAD / load(simd, traits.radius()), zero);
        let (wish_x, wish_z) = (load(simd, &self.wish[0]), load(simd, &self.wish[1]));
        let outwards = (crowd.offset[0] * wish_z - crowd.offset[1] * wish_x) * spread;
        let flock = Wide3 {
            x: crowd.velocity[0] * alignment + crowd.offset[0] * cohesion - wish_z * outwards,
            y: zero,
            z: crowd.velocity[1] * alignment + crowd.offset[1] * cohesion + wish_x * outwards,
        };
        // However the flock goes, the agent's own wish stays the larger part.
        let heading = (direction + flock.limit_seldom(direction.dot(direction) * 0.9)).unit();

        // What it has no room to do straight ahead, it does to the freer side.
        let [ahead, right, left] = crowd.blocks;
        let allowed = speed / (speed * ahead).max(1.0);
        let goes_right = right.simd_le(left * KEEP_RIGHT);
        let freedom = (speed * goes_right.select(right, left)).max(1.0).recip();
        let slip = (speed - allowed) * (freedom - LEAST_SLIP).max(zero) * (1.0 / (1.0 - LEAST_SLIP));
        let (along, across) = (slip * SLIP[0], goes_right.select(slip, -slip) * SLIP[1]);
        let aside = Wide3 { x: wish_x * along - wish_z * across, y: zero, z: wish_z * along + wish_x * across };

        let change = heading * allowed + aside - drive;
        let mut gain = load(simd, traits.acceleration()) * scene.cadence.seconds;
        let struck = self.is(simd, Flags::STRUCK);
        let mut keeps = self.is(simd, State::FALLS);
        if struck.any_true() {
            keeps |= struck & !self.is(simd, Flags::KNOCKED);
            // Even a slight impulse moves it before it has braked.
            gain = struck.select(gain.min(change.length() * 0.5), gain);
        }
        let brakes = change.dot(drive).simd_lt(zero) & !self.is(simd, Flags::KNOCKED);
        let changed = drive + change.limit(brakes.select(gain * BRAKING, gain));
        self.drive = Wide3::select(keeps, drive, changed).store();
        self.buried = (crowd.count.simd_ge(BURIED) & allowed.simd_lt(speed * 0.5)).to_bitmask() as Lanes;
        (self.allowed, self.unmet) = (allowed.to_array(), (speed - allowed).to_array());
    }

    /// Turns towards its target if that is near, and otherwise towards its travel.
    #[inline(always)]
    pub fn turn<S: Simd>(&mut self, simd: S, scene: &Scene) {
        let drive = self.drive.load(simd);
        let (traits, zero, facing) = (&self.traits, f32x8::splat(simd, 0.0), self.facing.load(simd));
        let near = load(simd, traits.face_range()) + load(simd, traits.radius()) + load(simd, self.goal.radius());
        let faces_goal = load(simd, &self.distance).simd_lt(near)
            & load(simd, self.goal.kind()).simd_gt(zero)
            & !self.is(simd, State::CLIMBS);
        let speed = load(simd, &self.speed);
        let travel = self.direction.load(simd) * (speed * 0.25) + drive * speed.simd_gt(zero).select(zero + 1.0, zero);
        let mut look = Wide3::select(faces_goal, Wide3 { y: zero, ..self.to_goal.load(simd) }, travel);
        if self.told_to_face != 0 {
            look = self.face_as_told(scene, look.store()).load(simd);
        }
        // With nothing to look at, it keeps its facing and levels it.
        let wanted = Wide3 { x: look.x + facing.x * 1e-3 + 1e-9, y: look.y, z: look.z + facing.z * 1e-3 + 1e-9 }.unit();

        let (cosine, agreement) = (load(simd, traits.turn_cosine()), facing.dot(wanted));
        let turning = agreement.simd_lt(load(simd, traits.whole_turn_cosine()));
        self.turning = turning.to_bitmask() as Lanes;
        // The nudge gives an about-turn a side to go round by.
        let nudge = Wide3 { x: (facing.y - facing.z) * 1e-3, y: zero, z: facing.x * 1e-3 };
        let mut turned = wanted;
        if scene.cadence.interval > 1 {
            // It turns a tick's share of the way, and goes on at that rate while it coasts.
            let is_aligned = agreement.simd_gt(ALIGNED);
            let share = facing * (zero + (scene.cadence.interval - 1) as f32) + wanted + nudge;
            turned = Wide3::select(is_aligned, wanted, share.unit());
            self.turning = (!is_aligned & !self.is(simd, State::FALLS)).to_bitmask() as Lanes;
        }
        self.wheeling = [0; 2];
        if turning.any_true() {
            let tangent = (wanted - facing * agreement + nudge).unit();
            let side = tangent.x * facing.z - tangent.z * facing.x;
            let wheels = turning & !self.is(simd, State::FALLS | State::CLIMBS);
            self.wheeling = [
                (wheels & side.simd_gt(SIDEWAYS)).to_bitmask() as Lanes,
                (wheels & side.simd_lt(-SIDEWAYS)).to_bitmask() as Lanes,
            ];
            turned =
                Wide3::select(turning, (facing * cosine + tangent * load(simd, traits.turn_sine())).unit(), turned);
        }
        (self.last_facing, self.facing) =
            (self.facing, Wide3::select(self.is(simd, State::FALLS), facing, turned).store());
    }

    /// `looks`, with the facing of its steering target for each lane that is near enough to that.
    #[cold]
    fn face_as_told(&self, scene: &Scene, mut looks: Rows) -> Rows {
        for lane in each(self.told_to_face) {
            let target = &scene.steering_targets[self.slot[lane] as usize];
            if self.distance[lane] < target.facing_range {
                looks.set(lane, lift(target.facing, 0.0));
            }
        }
        looks
    }

    /// Counts the time for which those who come against it, or friends who hold their ground, have held it up.
    #[inline(always)]
    fn lose_patience<S: Simd>(&mut self, simd: S, scene: &Scene, crowd: &Crowd<S>, hopeless: Lanes) {
        let manner = u32x8::load_array_ref(simd, &self.manner);
        let is_opposed = crowd.agreement.simd_lt(OPPOSED) | (crowd.tags & BRACED).simd_ne(0);
        if !(is_opposed | (manner >> 24).simd_ne(0)).any_true() {
            return;
        }
        let speed = load(simd, &self.speed);
        let is_held_up = self.velocity.load(simd).dot(self.direction.load(simd)).simd_lt(speed * HELD_UP)
            & speed.simd_gt(load(simd, self.traits.still_speed()))
            & !mask32x8::from_bitmask(simd, (self.there | hopeless).into());
        let step =
            |seconds: f32| f32x8::splat(simd, (f32::from(Manner::MOST) * scene.cadence.seconds / seconds).max(1.0));
        let change = (is_opposed & is_held_up).select(step(LOSING_PATIENCE), -step(CALMING_DOWN));
        let impatience = (byte(manner, 3) + change + 0.5).max(0.0).min(f32::from(Manner::MOST));
        self.manner =
            (manner & Manner::OF_A_LOOK | impatience.to_int::<i32x8<S>>().bitcast::<u32x8<S>>() << 24).to_array();
    }

    /// Works out the push that parts it from other bodies and its target, its new drift, and so its whole move.
    #[inline(always)]
    pub fn give_way<S: Simd>(&mut self, simd: S, scene: &Scene, crowd: &Crowd<S>, bodies: &[Body]) {
        let (traits, zero) = (&self.traits, f32x8::splat(simd, 0.0));
        let liquid = &scene.liquid;
        let (radius, max_push) = (load(simd, traits.radius()), load(simd, traits.max_push()));
        let is_braced = (u32x8::load_array_ref(simd, &self.tags) & BRACED).simd_ne(0) & !crowd.pushed;
        let stiffness =
            (self.is(simd, Flags::HELD | Flags::ASLEEP) | is_braced).select(zero, load(simd, traits.stiffness()));
        let yields = stiffness.simd_gt(zero);

        let (to_goal, distance) = (self.to_goal.load(simd), load(simd, &self.distance));
        let inside = (radius + load(simd, self.goal.radius()) - distance).max(zero);
        let ejected = yields & load(simd, self.goal.kind()).simd_gt(zero) & inside.simd_gt(zero);
        let out = if ejected.any_true() { ejected.select(inside * STIFFNESS / distance.max(1e-3), zero) } else { zero };
        let [x, y, z] = crowd.overlap;
        let mut push = (Wide3 { x, y, z } * (stiffness * liquid.firmness) - Wide3 { y: zero, ..to_goal } * out)
            .limit_seldom(max_push);
        let stacked = (crowd.stacked | distance.simd_lt(1e-3) & out.simd_gt(zero)) & yields;
        if stacked.any_true() {
            push = push + self.part(scene, stacked.to_bitmask() as Lanes).load(simd) * max_push;
        }

        let touching = crowd.depth.simd_gt(zero);
        let caution = self.caution(simd);
        let crush = (caution * (CAUTIOUS_CRUSH - 1.0) + 1.0) * liquid.crush;
        let uncrushed = ((radius * crush - crowd.depth) / (radius * liquid.crush_range)).max(zero).min(1.0);
        let drag = (caution * (liquid.cautious_drag - 1.0) + 1.0) * liquid.drag;
        let lean = (radius * liquid.lean).min(load(simd, &self.unmet) * drag * liquid.max_drift) * uncrushed;
        let mut lean = lean * (caution * (CAUTIOUS_LEAN - 1.0) + 1.0);
        if scene.has_time_gaps {
            for (lane, body) in bodies.iter().enumerate() {
                if scene.groups[body.group].settings.time_gap > 0.0 {
                    lean[lane] *= GAP_LEAN;
                }
            }
        }
        let kept = touching.select(-drag + 1.0, zero + (1.0 - liquid.lone_drag));
        // From here on the push is a velocity, which lasts until the next steering.
        let push = push * f32x8::splat(simd, 1.0 / scene.cadence.seconds);
        let [drift_x, _] = Kinematics::unpack(u32x8::load_array_ref(simd, &self.jostle[0]));
        let [drift_z, _] = Kinematics::unpack(u32x8::load_array_ref(simd, &self.jostle[1]));
        // Stiffer bodies keep less of their larger push, or they would bounce.
        let carry = stiffness.max(STIFFNESS).recip()
            * (STIFFNESS * liquid.carry)
            * (caution * (liquid.cautious_carry - 1.0) + 1.0);
        let fastest = max_push * (1.0 / scene.cadence.seconds);
        let x = (drift_x * kept + push.x * carry + load(simd, &self.wish[0]) * lean).max(-fastest).min(fastest);
        let z = (drift_z * kept + push.z * carry + load(simd, &self.wish[1]) * lean).max(-fastest).min(fastest);
        let drifts = yields & self.is(simd, State::WALKS | State::FLIES);
        // In a crowd, a wall's resistance is a push like any other.
        self.carry = (drifts & touching).select(carry, zero).to_array();
        // Left to fade for ever, drift would turn denormal and slow.
        let drifts = drifts & (x.abs() + z.abs()).simd_gt(1e-5);
        let drift = Wide3 { x: drifts.select(x, zero), y: zero, z: drifts.select(z, zero) };
        self.jostle = [Kinematics::pack(drift.x, push.x).to_array(), Kinematics::pack(drift.z, push.z).to_array()];
        let dt = f32x8::splat(simd, scene.dt);
        (self.push, self.delta) = ((push * dt).store(), ((self.drive.load(simd) + push + drift) * dt).store());
        (self.quiet, self.pushed) = (crowd.quiet.to_array(), crowd.pushed.to_bitmask() as Lanes);
        let blockaded = ((crowd.tags & FIRM).simd_ne(0) & yields & !self.is(simd, State::CLIMBS)).to_bitmask() as Lanes;
        let hopeless = if blockaded == 0 { 0 } else { self.meet_blockades(scene, bodies, blockaded) };
        self.lose_patience(simd, scene, crowd, hopeless);
    }

    /// A random way for each of `lanes`, which share a spot with another body and so have no direction to part in.
    #[cold]
    fn part(&self, scene: &Scene, lanes: Lanes) -> Rows {
        let mut ways = Rows::default();
        for lane in each(lanes) {
            ways.set(
                lane,
                lift(Random::new(scene.seed, Purpose::Part, self.slot[lane].into(), scene.tick).heading(), 0.0),
            );
        }
        ways
    }
}

/// Steers each block that does not skip this steering by its crowd.
#[inline(never)]
pub(super) fn steer_blocks<S: Simd>(
    simd: S,
    scene: &Scene,
    blocks: &mut [Block],
    bodies: &[Body],
    crowds: &[Crowd<S>; BLOCKS],
    skips: [bool; BLOCKS],
) {
    vectorized!(simd, {
        // Each of these is a long chain of roots and divisions. In a short loop, the chains of several blocks overlap.
        for ((block, crowd), _) in blocks.iter_mut().zip(crowds).zip(skips).filter(|block| !block.1) {
            block.accelerate(simd, scene, crowd);
        }
        for (block, _) in blocks.iter_mut().zip(skips).filter(|block| !block.1) {
            block.turn(simd, scene);
        }
        let rows = blocks.iter_mut().zip(crowds).zip(bodies.chunks(LANES));
        for (((block, crowd), bodies), _) in rows.zip(skips).filter(|block| !block.1) {
            block.give_way(simd, scene, crowd, bodies);
        }
    })
}
