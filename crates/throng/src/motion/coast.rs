//! The ticks between two steerings. An agent keeps its velocity and goes on with its turn, and walls hold as ever.

use std::mem::offset_of;

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};

use super::batch::ROWS_PER_BATCH;
use super::block::{Block, Lanes, State};
use super::outcome::attacks;
use super::{Report, Scene, travel};
use crate::agents::{Body, Flags, Gait, Kinematics, SteeringState};
use crate::intent::Status;
use crate::math::lanes::{LANES, Rows, Wide3, bits, byte, each, filled, gather, load, pack_directions, transpose};
use crate::math::{Direction, prefetch_whole, vectorized};

/// A turn goes on if it changed the bytes of the facing by this much in the last tick, which is about two degrees.
const LEAST_TURN: f32 = 3.5;

impl Block {
    /// Fills what [`Self::stride`] needs. Returns the lanes that have forgotten their cell.
    #[inline(always)]
    fn load_coasting<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene,
        body: [&Body; LANES],
        steering: [&SteeringState; LANES],
    ) -> Lanes {
        self.load_common(simd, scene, body, steering);
        let [_, _, wish_x, wish_z] = gather(simd, body, offset_of!(Body, velocity) + 4);
        self.direction = Rows([wish_x.to_array(), [0.0; LANES], wish_z.to_array()]);
        self.wish = [wish_x.to_array(), wish_z.to_array()];
        let is_forgotten = (u32x8::load_array_ref(simd, &self.flow) >> 24).simd_eq(0);
        (is_forgotten & !self.is(simd, Flags::GONE)).to_bitmask() as Lanes
    }

    /// Stands in for steering: the move is that of the last tick, before walls had their say.
    #[inline(always)]
    pub fn keep_course<S: Simd>(&mut self, simd: S, scene: &Scene) {
        let (zero, dt) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, scene.dt));
        let [x, z] = self.jostle.each_ref().map(|words| u32x8::load_array_ref(simd, words));
        let ([drift_x, push_x], [drift_z, push_z]) = (Kinematics::unpack(x), Kinematics::unpack(z));
        let (drift, push) = (Wide3 { x: drift_x, y: zero, z: drift_z }, Wide3 { x: push_x, y: zero, z: push_z });
        self.push = (push * dt).store();
        self.delta = ((self.drive.load(simd) + drift + push) * dt).store();
        self.carry = (push_x.abs() + push_z.abs()).to_array();
    }

    #[inline(always)]
    fn write_coasted<S: Simd>(
        &self,
        simd: S,
        scene: &Scene,
        bodies: &[Body],
        next: &mut [Body],
        steerings: &mut [SteeringState],
        report: &mut Report,
    ) {
        let [.., tail] = gather(simd, filled(steerings, &mut None), offset_of!(SteeringState, cell));
        let (last, facing) = (bits(tail), self.facing.load(simd));
        let packed = pack_directions(facing);
        let step = |place| byte(packed, place) - byte(last, place);
        let turns = (step(0).abs() + step(1).abs() + step(2).abs()).simd_gt(LEAST_TURN) & !self.is(simd, State::FALLS);
        let is_stuck = (last >> 24).simd_eq(Status::Stuck as u32) & !self.is(simd, Flags::GONE);
        let present = Lanes::MAX >> (LANES - bodies.len());
        report.stuck += (is_stuck.to_bitmask() as Lanes & present).count_ones();

        let velocity = ((self.next.load(simd) - self.position.load(simd)) * f32x8::splat(simd, scene.rate)).store();
        let ([x, y, z], [vx, vy, vz]) = (&self.next.0, &velocity.0);
        let floats = transpose(simd, [x, y, z, vx, vy, vz, &self.wish[0], &self.wish[1]]);
        let flags = u32x8::load_array_ref(simd, &self.state) & u32::from(!Flags::STRUCK);
        let marks = u32x8::load_array_ref(simd, &self.tags) & 0xffff_0000;
        let (tags, facings) = ((flags | marks).to_array(), packed.to_array());
        for (lane, ((before, body), steering)) in
            bodies.iter().zip(&mut *next).zip(&mut *steerings).enumerate().take(LANES)
        {
            *body = *before;
            *body.floats_mut() = floats[lane];
            bytemuck::cast_mut::<_, [u32; 10]>(body)[offset_of!(Body, flags) / 4] = tags[lane];
            steering.last_facing = Direction::from_word(facings[lane]);
        }

        let left = (marks & u32::from(Body::TURNS_LEFT) << 24).simd_ne(0);
        let wheels = left | (marks & u32::from(Body::TURNS_RIGHT) << 24).simd_ne(0);
        let turns = turns | wheels;
        if turns.any_true() {
            // The facing before the last, mirrored in the present one.
            let last = Wide3 { x: byte(last, 0), y: byte(last, 1), z: byte(last, 2) };
            let mirrored = (facing * (facing.dot(last) * 2.0) - last).unit();
            let (cosine, sine) = (load(simd, self.traits.turn_cosine()), load(simd, self.traits.turn_sine()));
            let sine = left.select(sine, -sine);
            let wheeled =
                Wide3 { x: facing.x * cosine + facing.z * sine, y: facing.y, z: facing.z * cosine - facing.x * sine };
            let turned = Wide3::select(wheels, wheeled, mirrored).store();
            for lane in each(turns.to_bitmask() as Lanes & present) {
                steerings[lane].kinematics.facing = turned.get(lane);
            }
        }
        let eventful = self.is(simd, u32::from(Flags::ATTACKING | Flags::KNOCKED) | State::FALLS | State::CLIMBS);
        for lane in each((eventful.to_bitmask() as Lanes | self.unusual) & present) {
            self.finish_coasting(scene, lane, &next[lane], &mut steerings[lane], report);
        }
    }

    #[inline(never)]
    fn finish_coasting(
        &self,
        scene: &Scene,
        lane: usize,
        body: &Body,
        steering: &mut SteeringState,
        report: &mut Report,
    ) {
        if body.flags.has(Flags::GONE) {
            return;
        }
        steering.kinematics.drive = self.drive.get(lane);
        travel::tip(scene, body.position, steering);
        if steering.gait == Gait::Fall {
            steering.status = Status::Falling;
        } else if steering.status == Status::Falling {
            steering.status = Status::Moving;
        }
        if body.flags.has(Flags::ATTACKING) {
            attacks(scene, body, steering, report);
        }
    }
}

/// Fills `blocks` from their rows. Returns the rows that must read their cell again.
#[inline(never)]
pub(super) fn load_coasting_blocks<S: Simd>(
    simd: S,
    scene: &Scene,
    blocks: &mut [Block],
    bodies: &[Body],
    steerings: &[SteeringState],
) -> u64 {
    vectorized!(simd, {
        let mut stale = 0;
        let rows = bodies.chunks(LANES).zip(steerings.chunks(LANES));
        for (number, (block, (bodies, steerings))) in blocks.iter_mut().zip(rows).enumerate() {
            prefetch_whole(bodies, ROWS_PER_BATCH..ROWS_PER_BATCH + LANES);
            prefetch_whole(steerings, ROWS_PER_BATCH..ROWS_PER_BATCH + LANES + 1);
            let lanes = block.load_coasting(simd, scene, filled(bodies, &mut None), filled(steerings, &mut None));
            stale |= u64::from(lanes) << (number * LANES);
        }
        stale
    })
}

/// Works out each agent's step. Returns the rows for which that is more than a plain walk within a cell.
#[inline(never)]
pub(super) fn coast_blocks<S: Simd>(simd: S, scene: &Scene, blocks: &mut [Block]) -> u64 {
    vectorized!(simd, {
        let mut crossing = 0;
        for (number, block) in blocks.iter_mut().enumerate() {
            block.read_nav_cache(simd, scene);
            block.keep_course(simd, scene);
            block.stride(simd, scene);
            crossing |= u64::from(block.travels) << (number * LANES);
        }
        crossing
    })
}

/// Writes each agent's body for the next tick, and what has changed of its steering state.
#[inline(never)]
pub(super) fn write_coasted_blocks<S: Simd>(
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
            block.write_coasted(simd, scene, bodies, next, steerings, report);
        }
    })
}
