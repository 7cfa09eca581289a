//! Writes a block back to its rows, and picks out the few agents for whom the step was more than a step.

use std::mem::offset_of;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};

use super::batch::ROWS_PER_BATCH;
use super::block::{Block, Lanes, State};
use super::outcome::Outcome;
use super::{Report, Scene};
use crate::agents::{Body, Flags, Kinematics, SteeringState};
use crate::intent::{PASSED, Status};
use crate::math::lanes::{LANES, Row, each, load, pack_directions, transpose};
use crate::math::{Direction, prefetch_whole, vectorized};
use crate::nav::Flow;

/// With room for less than this share of its speed, an agent is blocked by the crowd.
const BLOCKED: f32 = 0.3;
/// Making less than this share of its speed along its wish, it is making no headway.
const HEADWAY: f32 = 0.1;
/// Making less than this share, one on a route looks whether a wall is the cause.
const SLOW: f32 = 0.5;
/// Held up within this many radii of a point of its route, it goes on to the next.
const CLOSE_ENOUGH: f32 = 2.5;
/// The statuses that lanes can tell by themselves, by their number in a lane.
const STATUSES: [Status; 8] = {
    use Status::{Arrived, Blocked, Idle, Moving, NoRoute, WaitingForRoute};
    [Idle, Moving, Blocked, NoRoute, WaitingForRoute, Arrived, Idle, Idle]
};

#[inline(always)]
fn lanes<S: Simd>(simd: S, lanes: Lanes) -> mask32x8<S> {
    mask32x8::from_bitmask(simd, lanes.into())
}

#[inline(always)]
fn pick<S: Simd>(simd: S, mask: mask32x8<S>, value: impl Into<u32>, otherwise: u32x8<S>) -> u32x8<S> {
    mask.select(u32x8::splat(simd, value.into()), otherwise)
}

/// `jostle` with `gain` added to its drift.
#[inline(always)]
fn resist<S: Simd>(jostle: u32x8<S>, gain: f32x8<S>) -> Row {
    let [drift, push] = Kinematics::unpack(jostle);
    Kinematics::pack(drift + gain, push).bitcast::<f32x8<S>>().to_array()
}

impl Block {
    #[inline(always)]
    pub fn write_back<S: Simd>(
        &self,
        simd: S,
        scene: &Scene,
        bodies: &[Body],
        next: &mut [Body],
        steerings: &mut [SteeringState],
        report: &mut Report,
    ) {
        let (traits, none) = (&self.traits, u32x8::splat(simd, 0));
        let moved = self.next.load(simd) - self.position.load(simd);
        let velocity = moved * f32x8::splat(simd, scene.rate);
        let (resisted, carry) = (moved - self.delta.load(simd), load(simd, &self.carry));
        let jostle_x = resist(u32x8::load_array_ref(simd, &self.jostle[0]), resisted.x * carry * scene.rate);
        let jostle_z = resist(u32x8::load_array_ref(simd, &self.jostle[1]), resisted.z * carry * scene.rate);

        let (speed, still_speed, distance) =
            (load(simd, &self.speed), load(simd, traits.still_speed()), load(simd, &self.distance));
        let (there, waiting) = (lanes(simd, self.there), self.is(simd, State::flow(Flow::WAITING)));
        let stranded = self.is(simd, State::flow(Flow::NO_ROUTE));
        let blocked = load(simd, &self.allowed).simd_lt(speed * BLOCKED);
        let held_up = blocked | velocity.dot(self.direction.load(simd)).simd_lt(speed * HEADWAY);
        let still = velocity.dot(velocity).simd_lt(still_speed * still_speed);
        let wants = speed.simd_ge(still_speed * 2.0) & !there;
        let trying = wants & !waiting & (!blocked | self.is(simd, Flags::ARRIVED)) | self.is(simd, State::FALLS);

        let kind = load(simd, self.goal.kind());
        let goes = self.is(simd, State::GUIDED | State::DIRECT) & kind.simd_ne(0.0);
        let status = pick(simd, waiting, 4_u8, pick(simd, stranded, 3_u8, pick(simd, blocked, 2_u8, none + 1)));
        let status = pick(simd, there & !stranded, 5_u8, goes.select(status, none));
        let ours =
            Flags::ATTACKING | Flags::PUSHED | Flags::STRANDED | Flags::NEAR_RESTING | Flags::STRUCK | Flags::RESIGNED;
        let flags = u32x8::load_array_ref(simd, &self.state) & u32::from(!ours)
            | pick(simd, lanes(simd, self.pushed), Flags::PUSHED, none)
            | pick(simd, stranded, Flags::STRANDED, none)
            | pick(simd, lanes(simd, self.resigned), Flags::RESIGNED, none)
            | pick(simd, lanes(simd, self.near_resting), Flags::NEAR_RESTING, none);
        let marks = u32x8::load_array_ref(simd, &self.tags)
            & u32::from(!(Body::BURIED | Body::TURNS_LEFT | Body::TURNS_RIGHT)) << 24
            | pick(simd, lanes(simd, self.wheeling[0]), u32::from(Body::TURNS_LEFT) << 24, none)
            | pick(simd, lanes(simd, self.wheeling[1]), u32::from(Body::TURNS_RIGHT) << 24, none)
            | pick(simd, lanes(simd, self.buried), u32::from(Body::BURIED) << 24, none);
        let (tags, statuses) = ((flags | marks).to_array(), status.to_array());
        let stall =
            u32x8::load_array_ref(simd, &self.stall) + pick(simd, trying | self.is(simd, State::ESCAPING), 1_u8, none);
        let (checked, stalls) = (stall.simd_eq(1) | stall.simd_ge(u32::from(scene.cadence.stall[0])), stall.to_array());
        let last_facings = pack_directions(self.last_facing.load(simd)).to_array();

        let radius = load(simd, traits.radius());
        let hover = load(simd, self.goal.air()) - load(simd, self.goal.y());
        let reach = radius
            + load(simd, self.goal.radius())
            + load(simd, traits.attack_range())
            + load(simd, traits.half_height()) * 2.0;
        let in_reach = kind.simd_gt(0.0) & distance.simd_le(reach + hover + 1.0);
        let disc = radius * load(simd, self.goal.crowd()) + load(simd, self.goal.radius());
        let near_point = kind.simd_lt(0.0) & (held_up | distance.simd_le(disc));
        let ordered = self.is(simd, Flags::ROUTED | Flags::ONWARD);
        // On a move order it takes stock each time it thinks, if it is slow or may turn for its next stop.
        let (mut reviews, mut passed) = (0, 0);
        if ordered.any_true() {
            let slow = velocity.dot(self.direction.load(simd)).simd_lt(speed * SLOW);
            reviews = (ordered & (slow | !self.is(simd, Flags::ROUTED))).to_bitmask() as Lanes;
            let ahead = self.to_goal.load(simd) - moved;
            let short = ahead.x * load(simd, &self.heading[0]) + ahead.z * load(simd, &self.heading[1]);
            let level = short.simd_lt(radius * PASSED) | held_up & distance.simd_lt(radius * CLOSE_ENOUGH);
            passed = (level & goes & load(simd, self.goal.pace()).simd_gt(0.0) & self.is(simd, State::WALKS))
                .to_bitmask() as Lanes;
        }
        let unusual = u32::from(Flags::ASLEEP | Flags::HELD | Flags::ARRIVED | Flags::KNOCKED)
            | State::ESCAPING
            | State::FALLS
            | State::CLIMBS;
        let eventful =
            (in_reach | near_point | still | !wants | checked | self.is(simd, unusual)).to_bitmask() as Lanes;
        let reviews = each(reviews).filter(|&lane| steerings.get(lane).is_some_and(|steering| steering.think == 0));
        let reviews = reviews.fold(0, |all: Lanes, lane| all | 1 << lane);

        let ([x, y, z], [vx, vy, vz]) = (&self.next.0, &velocity.store().0);
        let floats = transpose(simd, [x, y, z, vx, vy, vz, &self.wish[0], &self.wish[1]]);
        let ([x, y, z], [fx, fy, fz]) = (&self.drive.0, &self.facing.0);
        let kinematics = transpose(simd, [x, y, z, &jostle_x, &jostle_z, fx, fy, fz]);
        for (lane, ((before, body), steering)) in
            bodies.iter().zip(&mut *next).zip(&mut *steerings).enumerate().take(LANES)
        {
            *body = *before;
            *body.floats_mut() = floats[lane];
            bytemuck::cast_mut::<_, [u32; 10]>(body)[offset_of!(Body, flags) / 4] = tags[lane];
            (steering.kinematics, steering.last_facing) =
                (bytemuck::cast(kinematics[lane]), Direction::from_word(last_facings[lane]));
            (steering.status, steering.stall) =
                (STATUSES[statuses[lane] as usize % STATUSES.len()], stalls[lane] as u16);
            steering.manner = bytemuck::cast(self.manner[lane]);
        }

        let passed = each(passed).filter(|&lane| lane < bodies.len() && !self.has(lane, Flags::GONE));
        report.passed.extend(passed.map(|lane| self.slot[lane]));

        let [blocked, held_up, still, wants, trying, in_reach] = [
            blocked.to_bitmask(),
            held_up.to_bitmask(),
            still.to_bitmask(),
            wants.to_bitmask(),
            trying.to_bitmask(),
            in_reach.to_bitmask(),
        ];
        for lane in
            each(eventful | reviews | self.unusual).filter(|&lane| lane < bodies.len() && !self.has(lane, Flags::GONE))
        {
            let has = |lanes: u64| lanes >> lane & 1 != 0;
            let outcome = Outcome {
                block: self,
                lane,
                quiet: u32::from(bodies[lane].quiet).min(self.quiet[lane]) as u8,
                blocked: has(blocked),
                held_up: has(held_up),
                still: has(still),
                wants: has(wants),
                trying: has(trying),
                in_reach: has(in_reach),
                reviews: has(reviews.into()),
            };
            outcome.apply(scene, &mut next[lane], &mut steerings[lane], report);
        }
    }
}

/// Writes each agent's body for the next tick, and its steering state.
#[inline(never)]
pub(super) fn write_back_blocks<S: Simd>(
    simd: S,
    scene: &Scene,
    blocks: &[Block],
    bodies: &[Body],
    next: &mut [Body],
    steerings: &mut [SteeringState],
    report: &mut Report,
) {
    vectorized!(simd, {
        let rows = bodies.chunks(LANES).zip(next.chunks_mut(LANES)).zip(steerings.chunks_mut(LANES));
        for (block, ((bodies, next), steerings)) in blocks.iter().zip(rows) {
            prefetch_whole(next, ROWS_PER_BATCH..ROWS_PER_BATCH + LANES);
            block.write_back(simd, scene, bodies, next, steerings, report);
        }
    })
}
