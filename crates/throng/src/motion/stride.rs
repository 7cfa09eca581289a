//! Adds up eight agents' moves, keeps walkers' bodies clear of walls, and finishes the moves that stay in one cell.

use fearless_simd::{Simd, f32x8, i32x8, prelude::*, u32x8};

use super::Scene;
use super::block::{Block, Hop, Lanes, State, chunks_of};
use super::slide::{SKIN, STRIDE};
use crate::agents::Flags;
use crate::level::{MAX_RUN, SIDE, SLOPE_STEPS};
use crate::math::lanes::{LANES, Wide3, byte, load};
use crate::math::vectorized;
use crate::nav::Flow;

/// A wall pushes a body clear at up to this many times the agent's own speed, plus this many metres a second.
const WALL_PUSH: [f32; 2] = [1.5, 2.0];
/// In a crowd it does so at this share of the agent's present speed.
const SQUEEZED_PUSH: f32 = 0.45;

impl Block {
    #[inline(always)]
    pub fn stride<S: Simd>(&mut self, simd: S, scene: &Scene) {
        let (frame, position, delta) = (&scene.level.frame, self.position.load(simd), self.delta.load(simd));
        let corner_x = i32x8::load_array_ref(simd, &self.column[0]).to_float::<f32x8<S>>();
        let corner_z = i32x8::load_array_ref(simd, &self.column[1]).to_float::<f32x8<S>>();
        let (shape, walks) = (u32x8::load_array_ref(simd, &self.shape), self.is(simd, State::WALKS));

        let (mut step_x, mut step_z) = (delta.x, delta.z);
        let near_wall = walks & (shape >> 16).simd_ne(0) & !self.is(simd, State::ESCAPING | u32::from(Flags::HELD));
        if near_wall.any_true() {
            let (wall_x, wall_z, direction) = (byte(shape, 2), byte(shape, 3), self.direction.load(simd));
            // A climber that heads into a wall means to climb it.
            let heading_in = direction.x * wall_x + direction.z * wall_z;
            let head_on = (heading_in * heading_in.abs() * 2.0).simd_gt(wall_x * wall_x + wall_z * wall_z);
            let to_climb =
                head_on & load(simd, self.traits.climber()).simd_gt(0.0) & self.is(simd, State::flow(Flow::KNOWN));
            let x = (position.x + step_x - frame.origin.x) * frame.scale - corner_x;
            let z = (position.z + step_z - frame.origin.z) * frame.scale - corner_z;
            let [clear_x, clear_z] = self.keep_clear(simd, [x, z], [wall_x, wall_z], frame.scale);
            let push =
                Wide3 { x: clear_x - x, y: f32x8::splat(simd, 0.0), z: clear_z - z } * f32x8::splat(simd, frame.cell);
            let most = (load(simd, self.traits.speed()) * WALL_PUSH[0] + WALL_PUSH[1]) * scene.dt;
            // The push jumps from cell to cell along a slanting wall. One that a crowd presses there would rattle, so
            // the wall only stops it, and eases it clear in step with its speed.
            let pressing =
                (-delta.dot(push.unit())).max(0.0) + self.velocity.load(simd).length() * (SQUEEZED_PUSH * scene.dt);
            let push = push.limit(load(simd, &self.carry).simd_gt(0.0).select(pressing.min(most), most));
            step_x = (near_wall & !to_climb).select(step_x + push.x, step_x);
            step_z = (near_wall & !to_climb).select(step_z + push.z, step_z);
        }

        let (x, z) = (position.x + step_x, position.z + step_z);
        let within_x = (x - frame.origin.x) * frame.scale - corner_x;
        let within_z = (z - frame.origin.z) * frame.scale - corner_z;
        let off_center = (within_x - 0.5).abs().max((within_z - 0.5).abs());
        let y =
            position.y + (byte(shape, 0) * (x - position.x) + byte(shape, 1) * (z - position.z)) * (1.0 / SLOPE_STEPS);
        let starts_climbing = self.is(simd, State::flow(Flow::EDGE)) & load(simd, self.traits.climber()).simd_gt(0.0);
        let room = if scene.level.is_endless() { f32::INFINITY } else { 0.5 - SKIN };
        let stays = walks & !starts_climbing & off_center.simd_lt(room);
        self.cleared = [step_x.to_array(), step_z.to_array()];
        self.next = Wide3::select(stays, Wide3 { x, y, z }, position).store();
        self.travels = (!stays & !self.is(simd, Flags::GONE | Flags::CARRIED)).to_bitmask() as Lanes;

        let (moved_x, moved_z) = (within_x.floor(), within_z.floor());
        let is_short = (step_x.abs().max(step_z.abs()) * frame.scale * (1.0 / STRIDE)).simd_lt(1.0);
        let is_plain = walks & !self.is(simd, State::flow(Flow::EDGE) | u32::from(Flags::KNOCKED));
        let hops = is_plain & off_center.simd_lt(1.0) & (is_short | (moved_x * moved_z).simd_eq(0.0));
        let (to_x, to_z) = (corner_x + moved_x, corner_z + moved_z);
        let (column_x, column_z) = (to_x.to_int::<i32x8<S>>(), to_z.to_int::<i32x8<S>>());
        self.hops = hops.to_bitmask() as Lanes;
        self.hop = Hop {
            moved: [moved_x.to_int::<i32x8<S>>().to_array(), moved_z.to_int::<i32x8<S>>().to_array()],
            chunk: chunks_of(frame, column_x, column_z).to_array(),
            local: ((column_z & (SIDE - 1)) << 4 | column_x & (SIDE - 1)).to_array(),
            from_center: [
                (x - ((to_x + 0.5) * frame.cell + frame.origin.x)).to_array(),
                (z - ((to_z + 0.5) * frame.cell + frame.origin.z)).to_array(),
            ],
        };
    }

    /// Positions in cells from the corner of each lane's column, moved until the body there is clear of the walls, or
    /// in the middle between two.
    #[inline(always)]
    fn keep_clear<S: Simd>(&self, simd: S, at: [f32x8<S>; 2], wall: [f32x8<S>; 2], scale: f32) -> [f32x8<S>; 2] {
        let runs = u32x8::load_array_ref(simd, &self.runs);
        // Between a corner and a wall that are nearer than it is wide, it counts as just that wide.
        let gap = gap_beside(wall[0], runs).min(gap_beside(wall[1], runs >> 8));
        let radius = load(simd, self.traits.radius()) * scale;
        let radius = (wall[0] * wall[1]).simd_ne(0.0).select(radius.min(gap * 0.5), radius);
        let away_x = at[0] - at[0].max(wall[0]).min(wall[0] + 1.0);
        let away_z = at[1] - at[1].max(wall[1]).min(wall[1] + 1.0);
        let distance = (away_x * away_x + away_z * away_z).sqrt();
        // A corner pushes only as far as the narrowest opening that the class takes, or it would shut that opening.
        let out = (radius.min(load(simd, self.traits.half_opening())) - distance).max(0.0) / distance.max(1e-4);
        [between(at[0] + away_x * out, runs, radius), between(at[1] + away_z * out, runs >> 8, radius)]
    }
}

/// The cells along one axis from a corner at `offset` to the wall on the other side, whose runs are in the low byte.
#[inline(always)]
fn gap_beside<S: Simd>(offset: f32x8<S>, runs: u32x8<S>) -> f32x8<S> {
    offset.abs() + room(offset.simd_lt(0.0).select(runs >> 4, runs))
}

/// `at`, kept `radius` from the two walls whose runs are in the low byte of `runs`.
#[inline(always)]
fn between<S: Simd>(at: f32x8<S>, runs: u32x8<S>, radius: f32x8<S>) -> f32x8<S> {
    let (low, high) = (radius - room(runs), room(runs >> 4) + 1.0 - radius);
    low.simd_gt(high).select((low + high) * 0.5, at.max(low).min(high))
}

#[inline(always)]
fn room<S: Simd>(runs: u32x8<S>) -> f32x8<S> {
    let run = (runs & u32::from(MAX_RUN)).bitcast::<i32x8<S>>().to_float::<f32x8<S>>();
    run.simd_eq(f32::from(MAX_RUN)).select(run + 1e9, run)
}

/// Works out each agent's step. Returns the rows for which that is more than a plain walk within a cell.
#[inline(never)]
pub(super) fn stride_blocks<S: Simd>(simd: S, scene: &Scene, blocks: &mut [Block]) -> u64 {
    vectorized!(simd, {
        let mut crossing = 0;
        for (number, block) in blocks.iter_mut().enumerate() {
            block.stride(simd, scene);
            crossing |= u64::from(block.travels) << (number * LANES);
        }
        crossing
    })
}
