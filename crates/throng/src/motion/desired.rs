//! Turns eight agents' intents into a direction and a speed for this tick.

use fearless_simd::{Simd, f32x8, i32x8, prelude::*, u32x8};

use super::Scene;
use super::batch::BLOCKS;
use super::block::{Block, Lanes, State};
use crate::agents::{Body, Flags};
use crate::intent::{APPROACH, PASSED};
use crate::math::lanes::{LANES, Wide3, byte, load};
use crate::math::vectorized;
use crate::nav::Flow;

/// An agent stops at this share of its attack range from a target.
const STOP_RANGE: f32 = 0.6;
/// The most that aiming to one side of a goal may turn it, as a tangent. That makes a way at most 2% longer.
const MAX_AIM: f32 = 0.2;
/// The offset of its aim fades in over this many metres beyond its direct range.
const AIM_FADE: f32 = 10.0;
/// It leads a goal that moves by at most this many seconds, and by at most the way there over this number.
const MAX_LEAD: f32 = 1.0;
const OUTRUN: f32 = 1.5;

impl Block {
    #[inline(always)]
    pub fn wish<S: Simd>(&mut self, simd: S, scene: &Scene) {
        let (traits, goal, zero) = (&self.traits, &self.goal, f32x8::splat(simd, 0.0));
        let (flies, climbs) = (self.is(simd, State::FLIES), self.is(simd, State::CLIMBS));
        let (kind, radius) = (load(simd, goal.kind()), load(simd, traits.radius()));
        let (has_goal, is_target) = (kind.simd_ne(zero), kind.simd_gt(zero));

        let (pace, brakes) = (load(simd, goal.pace()), load(simd, traits.acceleration()) * 2.0);
        let on_the_way = pace.simd_gt(zero);
        let height = on_the_way
            .select(load(simd, &self.position.0[1]), flies.select(load(simd, goal.air()), load(simd, goal.y())));
        let to_goal = Wide3 { x: load(simd, goal.x()), y: height, z: load(simd, goal.z()) } - self.position.load(simd);
        let distance = to_goal.length();

        // Straight at the goal, it slows to a stop beside it.
        let attack_range = load(simd, traits.attack_range());
        let stop =
            is_target.select(radius + load(simd, goal.radius()) + attack_range * STOP_RANGE, load(simd, goal.radius()));
        let left = (distance - stop).max(zero);
        // It passes a point of its route at that point's pace, and never by more than a little between two steerings.
        let rate = 1.0 / scene.cadence.seconds;
        let most = on_the_way.select((left + radius * PASSED) * rate, left * APPROACH.min(0.5 * rate));

        let (direct, routed) = (self.is(simd, State::DIRECT), !self.is(simd, State::flow(Flow::NO_ROUTE)));
        let mut braked = zero;
        let mut lead = [zero; 2];
        if direct.any_true() {
            braked = most.min((brakes * left + pace * pace).sqrt());
            let [moves_x, moves_z] = self.heading.each_ref().map(|part| on_the_way.select(zero, load(simd, part)));
            if (moves_x.abs() + moves_z.abs()).simd_gt(zero).any_true() {
                // It keeps pace with a goal that moves away, and heads for where they will meet.
                let leaving = ((moves_x * to_goal.x + moves_z * to_goal.z) / distance.max(1e-3)).max(zero);
                braked += (leaving - (stop - distance).max(zero) * APPROACH).max(zero);
                let fastest = load(simd, traits.speed()).max((moves_x * moves_x + moves_z * moves_z).sqrt() * OUTRUN);
                let seconds = (left / fastest.max(1e-3)).min(MAX_LEAD);
                lead = [moves_x * seconds, moves_z * seconds];
            }
        }
        let beside = direct & routed & is_target & left.simd_le(attack_range * (1.0 - STOP_RANGE) + radius * 0.1);
        // Those that have arrived at a point make room for more by closing up to a disc, and stay wherever in it they
        // are.
        let placed = self.is(simd, Flags::ARRIVED) & !is_target & left.simd_le(radius * load(simd, goal.crowd()));
        let resigned = self.is(simd, Flags::RESIGNED)
            & (self.is(simd, Flags::ARRIVED) | !routed & !self.is(simd, Flags::UNSETTLED));
        let placed = placed | resigned;
        self.resigned = resigned.to_bitmask() as Lanes;
        let goes = self.is(simd, State::GUIDED | State::DIRECT) & has_goal & !placed;
        let top = climbs.select(load(simd, traits.climb_speed()), load(simd, traits.speed())) * load(simd, &self.pace);
        let mut speed = goes.select(direct.select(routed.select(top.min(braked), zero), top), zero);

        // Each agent aims to its own side of a far goal, in the open, so that a horde arrives as a front and not a
        // line.
        let slot = u32x8::load_array_ref(simd, &self.slot) * 0x9e37_79b1 + (scene.seed ^ scene.seed >> 32) as u32;
        let side =
            ((slot ^ slot >> 15) * 0x85eb_ca6b).bitcast::<i32x8<S>>().to_float::<f32x8<S>>() * (1.0 / 2_147_483_648.0);
        let no_wall = (u32x8::load_array_ref(simd, &self.shape) >> 16).simd_eq(0);
        let in_the_open = (no_wall | flies) & !climbs & !direct & !self.is(simd, State::flow(Flow::EDGE));
        let fade = ((distance - load(simd, traits.direct_range())) * (1.0 / AIM_FADE)).max(zero).min(1.0);
        let aim =
            in_the_open.select(side * (load(simd, traits.aim_spread()) * fade / distance.max(1.0)).min(MAX_AIM), zero);

        let flow = u32x8::load_array_ref(simd, &self.flow);
        let flow = Wide3 { x: byte(flow, 0), y: byte(flow, 1), z: byte(flow, 2) };
        let ahead = Wide3 { x: to_goal.x + lead[0], y: flies.select(to_goal.y, zero), z: to_goal.z + lead[1] };
        let way = Wide3::select(direct, ahead, flow);
        let mut way = Wide3 { x: way.x - way.z * aim, y: way.y, z: way.z + way.x * aim };
        // Within its range it circles its enemy, and bears a little inwards so as to stay there.
        let sidestep = load(simd, goal.crowd());
        let circles = beside & goes & sidestep.simd_ne(zero);
        if circles.any_true() {
            let inwards = (left - radius * 0.1).simd_gt(zero).select(sidestep.abs() * 0.5, zero);
            let round = Wide3 { x: way.x * inwards - way.z * sidestep, y: zero, z: way.z * inwards + way.x * sidestep };
            (way, speed) =
                (Wide3::select(circles, round, way), circles.select(sidestep.abs() * load(simd, &self.pace), speed));
        }
        let flat = way.x * way.x + way.z * way.z;
        let whole = flat + way.y * way.y;
        let direction = way * goes.select(whole.sqrt().max(1e-6).recip(), zero);
        let heeds = load(simd, traits.stiffness()).simd_gt(zero) & !self.is(simd, State::ESCAPING | State::CLIMBS);
        let to_unit = (goes & heeds & flat.simd_gt(whole * 0.01 + 1e-12)).select(flat.sqrt().recip(), zero);

        (self.to_goal, self.direction) = (to_goal.store(), direction.store());
        self.distance = has_goal.select(distance, f32x8::splat(simd, f32::MAX)).to_array();
        (self.speed, self.wish) = (speed.to_array(), [(way.x * to_unit).to_array(), (way.z * to_unit).to_array()]);
        self.stop = stop.to_array();
        self.there = (beside | placed).to_bitmask() as Lanes;
    }
}

/// Works out where each agent of the batch with this number wants to go. Returns which blocks skip steering on this tick.
#[inline(never)]
pub(super) fn set_desired<S: Simd>(
    simd: S,
    scene: &Scene,
    blocks: &mut [Block],
    bodies: &[Body],
    batch: usize,
) -> [bool; BLOCKS] {
    vectorized!(simd, {
        let mut skips = [false; BLOCKS];
        for ((block, bodies), skips) in blocks.iter_mut().zip(bodies.chunks(LANES)).zip(&mut skips) {
            block.read_nav_cache(simd, scene);
            block.wish(simd, scene);
            *skips = block.may_skip(scene, bodies, batch);
        }
        skips
    })
}
