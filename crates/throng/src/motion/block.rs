//! Eight neighbouring rows turned on their side: one array for each quantity, with a lane for each agent.

use std::mem::offset_of;

use fearless_simd::{Simd, i32x8, mask32x8, prelude::*, u32x8};

use glam::Vec2;

use super::Scene;
use super::cadence::Cadence;
use crate::agents::{Body, Group, Movement, NavCache, SteeringState};
use crate::id::GoalId;
use crate::intent::{Aim, named};
use crate::level::Frame;
use crate::math::lanes::{LANES, Row, Rows, bits, each, filled, gather, map_lanes, transpose};
use crate::math::{clamp, max, prefetch, vectorized};

/// The share of an overlap that is undone in a steering at the default separation. Above a third, packed crowds shiver.
pub(super) const STIFFNESS: f32 = 0.3;
/// Under this share of its top speed an agent is still, within these limits in metres a second.
const STILL: f32 = 0.025;
const STILL_SPEEDS: [f32; 2] = [0.01, 0.25];

/// The bits of [`Block::state`]. The lowest sixteen are the body's flags and the next eight its flow's.
pub(super) struct State;

impl State {
    pub const FLOW_SHIFT: u32 = 16;
    pub const WALKS: u32 = 1 << 24;
    pub const CLIMBS: u32 = 1 << 25;
    pub const FALLS: u32 = 1 << 26;
    pub const FLIES: u32 = 1 << 27;
    /// It goes along [`Block::flow`], or else straight at its goal. With neither it stays.
    pub const GUIDED: u32 = 1 << 28;
    pub const DIRECT: u32 = 1 << 29;
    /// It is stuck and working itself free, heedless of walls' and neighbours' room.
    pub const ESCAPING: u32 = 1 << 30;

    pub const fn flow(bits: u8) -> u32 {
        (bits as u32) << Self::FLOW_SHIFT
    }
}

/// A group's numbers as a step needs them: `T` is one number for a group, and a row for a block.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits<T>([T; 24]);

named!(Traits {
    0 radius,
    1 half_height,
    2 mass,
    3 /** The square of the distance within which it notices others. */ range,
    4 /** Width over height, which makes the body a ball when it is off the floor. */ squash,
    5 speed,
    6 climb_speed,
    7 strafe_speed,
    8 pushed_speed,
    9 /** The speed under which it counts as still. */ still_speed,
    10 acceleration,
    11 /** For each metre a second of the neighbours' mean velocity. */ alignment,
    12 /** For each metre of their mean offset. */ cohesion,
    13 /** The share of its overlap that it undoes in a steering. */ stiffness,
    14 /** The most that this moves it. */ max_push,
    15 /** Of the most that it turns in a tick. */ turn_cosine,
    16 turn_sine,
    17 direct_range,
    18 aim_spread,
    19 attack_range,
    20 face_range,
    21 /** Half the narrowest opening that it takes, in cells. */ half_opening,
    22 /** 1 for a climber. */ climber,
    23 /** Of the most that it turns from one steering to the next. */ whole_turn_cosine,
});

impl Traits<f32> {
    /// `opening` is the width of its class, and `movement` what that can do in this level.
    pub fn new(group: &Group, (opening, movement): (u8, Movement), cadence: &Cadence) -> Self {
        let own = &group.settings;
        let turned = |turn: Vec2, _| Some(turn.rotate(group.turn)).filter(|turn| turn.y > 0.0);
        let whole_turn = (1..cadence.interval).try_fold(group.turn, turned).unwrap_or(Vec2::NEG_X);
        Self([
            own.radius,
            own.height * 0.5,
            if own.pickup { 1e-6 } else { own.mass },
            own.neighbor_radius * own.neighbor_radius,
            2.0 * own.radius / own.height,
            own.speed,
            own.climb_speed,
            own.strafe_speed,
            own.pushed_speed,
            clamp(own.speed * STILL, STILL_SPEEDS[0], STILL_SPEEDS[1]),
            own.acceleration,
            own.alignment / max(own.speed, 0.01),
            own.cohesion / max(own.neighbor_radius, 0.01),
            if own.pickup { 0.0 } else { own.separation * STIFFNESS },
            (own.speed + 5.0 * own.radius) * cadence.seconds,
            group.turn.x,
            group.turn.y,
            own.direct_range,
            own.aim_spread,
            own.attack_range,
            if group.is_armed() { own.face_range.max(own.attack_range + 0.5) } else { own.face_range },
            f32::from(opening) * 0.5,
            f32::from(movement == Movement::Climb),
            whole_turn.x,
        ])
    }
}

/// Which lanes something holds for, one bit each.
pub(super) type Lanes = u8;

/// Where a plain walk ends.
#[derive(Clone, Default)]
pub(super) struct Hop {
    /// The columns that it moves along x and z.
    pub moved: [[i32; LANES]; 2],
    /// The chunk there, the column's place in it, and the way from the column's middle.
    pub chunk: [i32; LANES],
    pub local: [i32; LANES],
    pub from_center: [Row; 2],
}

/// The fields are in the order that the stages of a step fill them.
#[derive(Clone, Default)]
#[repr(align(64))]
pub(super) struct Block {
    // Loaded.
    pub position: Rows,
    pub velocity: Rows,
    pub drive: Rows,
    pub jostle: [[u32; LANES]; 2],
    pub facing: Rows,
    pub traits: Traits<Row>,
    pub goal: Aim<Row>,
    /// What its speed is multiplied by.
    pub pace: Row,
    /// The direction of the leg that leads to the next point of its route, or the velocity of what it heads for.
    pub heading: [Row; 2],
    /// Whether its steering target says which way to face.
    pub told_to_face: Lanes,
    pub column: [[i32; LANES]; 2],
    /// The chunk under it, or -1.
    pub chunk: [i32; LANES],
    /// The body's last four bytes: its flags, quiet and marks.
    pub tags: [u32; LANES],
    /// The steering state's gait, intent and goal.
    pub will: [u32; LANES],
    pub stall: [u32; LANES],
    pub manner: [u32; LANES],
    /// Whether it is not upright, or has changed its gait in this step.
    pub unusual: Lanes,

    // From `guide`.
    pub state: [u32; LANES],
    pub slot: [u32; LANES],
    /// Its field's direction, as three bytes.
    pub flow: [u32; LANES],
    /// A walker's floor: its slope and nearest wall as four bytes, and its runs.
    pub shape: [u32; LANES],
    pub runs: [u32; LANES],

    // From `wish`.
    /// The way that it wants to go, of unit length or zero.
    pub direction: Rows,
    pub to_goal: Rows,
    pub distance: Row,
    /// The distance from its goal at which it stops.
    pub stop: Row,
    pub speed: Row,
    /// `direction` on the ground plane at unit length, as its neighbours will see it.
    pub wish: [Row; 2],
    /// Whether it has reached its target, or its place among those that have arrived.
    pub there: Lanes,
    pub resigned: Lanes,

    // From `steer` and `stride`.
    pub last_facing: Rows,
    /// The speed that it has room for straight ahead.
    pub allowed: Row,
    /// How much of the speed that it wants there is no room for.
    pub unmet: Row,
    /// The least [`Body::quiet`] among those that it touches.
    pub quiet: [u32; LANES],
    /// How far the crowd alone moves it, and how far it means to go in all.
    pub push: Rows,
    pub delta: Rows,
    /// Above 0 in a crowd. When it steers, the share of whatever stops that move which it keeps as drift.
    pub carry: Row,
    /// The move once clear of walls, and where it ends.
    pub cleared: [Row; 2],
    pub next: Rows,
    /// Whether its move leaves its cell or is not a walk, so that `next` is not known yet.
    pub travels: Lanes,
    /// Whether it is a plain walk that ends in this column or in one of the eight round it.
    pub hops: Lanes,
    pub hop: Hop,
    pub pushed: Lanes,
    pub turning: Lanes,
    /// Whether it turns left, and right, as fast as it can.
    pub wheeling: [Lanes; 2],
    pub near_resting: Lanes,
    pub buried: Lanes,

    /// Whose numbers `traits` and `goal` hold.
    pub groups: [u32; LANES],
    pub goals: [u32; LANES],
}

/// The chunk of each column, or -1.
#[inline(always)]
pub(super) fn chunks_of<S: Simd>(frame: &Frame, x: i32x8<S>, z: i32x8<S>) -> i32x8<S> {
    let (across, down) = (x >> 4, z >> 4);
    let inside = (x | z).simd_ge(0) & across.simd_lt(frame.chunks.x) & down.simd_lt(frame.chunks.y);
    inside.select(down * frame.chunks.x + across, i32x8::splat(x.simd, -1))
}

/// Returns whether `known` held anything else.
#[inline(always)]
fn replace<S: Simd>(known: &mut [u32; LANES], new: u32x8<S>) -> bool {
    new.simd_ne(u32x8::load_array(new.simd, std::mem::replace(known, new.to_array()))).any_true()
}

impl Block {
    /// Nobody's numbers.
    pub const NONE: [u32; LANES] = [u32::MAX; LANES];

    /// Fills the lanes with what both steering and coasting read of eight rows.
    #[inline(always)]
    pub fn load_common<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene,
        body: [&Body; LANES],
        steering: [&SteeringState; LANES],
    ) {
        let [x, y, z, velocity_x] = gather(simd, body, offset_of!(Body, position));
        let [velocity_y, velocity_z, ..] = gather(simd, body, offset_of!(Body, velocity) + 4);
        let [_, _, kin, tags] = gather(simd, body, offset_of!(Body, wish));
        self.position = Rows([x.to_array(), y.to_array(), z.to_array()]);
        self.velocity = Rows([velocity_x.to_array(), velocity_y.to_array(), velocity_z.to_array()]);
        (self.tags, self.state) = (bits(tags).to_array(), (bits(tags) & 0xffff).to_array());
        let [drive @ .., jostle_x, jostle_z, facing_x, facing_y, facing_z] =
            transpose(simd, map_lanes(steering, |steering| bytemuck::cast_ref(&steering.kinematics)));
        (self.drive, self.facing) = (Rows(drive), Rows([facing_x, facing_y, facing_z]));
        self.jostle = bytemuck::cast([jostle_x, jostle_z]);
        let [shape, flow, runs, will] = gather(simd, steering, offset_of!(SteeringState, nav_cache));
        let [slot, manner, _, up] = gather(simd, steering, offset_of!(SteeringState, slot));
        self.manner = bits(manner).to_array();
        (self.shape, self.flow, self.slot) = (bits(shape).to_array(), bits(flow).to_array(), bits(slot).to_array());
        (self.runs, self.stall) = ((bits(runs) & 0xffff).to_array(), (bits(runs) >> 16).to_array());
        self.will = bits(will).to_array();
        self.unusual = (bits(up) << 8).simd_ne(127 << 16).to_bitmask() as Lanes;

        if replace(&mut self.groups, bits(kin) & 0xffff) {
            let traits = map_lanes(body, |body| scene.traits[body.group.index()].0.as_chunks().0);
            for (part, rows) in self.traits.0.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                *rows = transpose(simd, map_lanes(traits, |parts| &parts[part]));
            }
        }

        let frame = &scene.level.frame;
        let x = ((x - frame.origin.x) * frame.scale).floor().to_int::<i32x8<S>>();
        let z = ((z - frame.origin.z) * frame.scale).floor().to_int::<i32x8<S>>();
        (self.column, self.chunk) = ([x.to_array(), z.to_array()], chunks_of(frame, x, z).to_array());
    }

    /// Fills the lanes from eight rows that steer. Returns those for which [`Self::read_again`] must follow.
    #[inline(always)]
    fn load<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene,
        body: [&Body; LANES],
        steering: [&SteeringState; LANES],
    ) -> Lanes {
        self.load_common(simd, scene, body, steering);
        self.pace = [1.0; LANES];
        for lane in
            each((u32x8::load_array_ref(simd, &self.tags) & u32::from(Body::PACED) << 24).simd_ne(0).to_bitmask())
        {
            self.pace[lane % LANES] = scene.paces[self.slot[lane % LANES] as usize];
        }
        self.told_to_face = 0;
        // Most blocks have the groups and goals of the one that was here before.
        let goals = u32x8::load_array_ref(simd, &self.will) >> 16;
        if (goals.simd_ge(u32::from(GoalId::OWN.0)) & goals.simd_le(u32::from(GoalId::ENEMY.0))).any_true() {
            let steering_targets = map_lanes(steering, |steering| match (steering.goal, steering.slot as usize) {
                (GoalId::OWN, slot) => (&scene.steering_targets[slot].aim, scene.steering_targets[slot].heading),
                (GoalId::ENEMY, slot) => (&scene.enemies[slot].aim, scene.enemies[slot].heading),
                (goal, _) => (&scene.goals[goal].aim, scene.goals[goal].velocity),
            });
            (self.goal.0, self.goals) = (transpose(simd, map_lanes(steering_targets, |(aim, _)| &aim.0)), Self::NONE);
            self.heading = [
                map_lanes(steering_targets, |(_, heading)| heading.x),
                map_lanes(steering_targets, |(_, heading)| heading.y),
            ];
            if scene.has_facings {
                for (lane, steering) in steering.into_iter().enumerate().filter(|(_, own)| own.goal == GoalId::OWN) {
                    self.told_to_face |=
                        u8::from(scene.steering_targets[steering.slot as usize].facing_range > 0.0) << lane;
                }
            }
        } else if replace(&mut self.goals, goals) {
            self.goal.0 = transpose(simd, map_lanes(steering, |steering| &scene.goals[steering.goal].aim.0));
            let velocities = map_lanes(steering, |steering| scene.goals[steering.goal].velocity);
            self.heading = [map_lanes(velocities, |velocity| velocity.x), map_lanes(velocities, |velocity| velocity.y)];
        }

        self.stale(simd, scene)
    }

    /// The lanes whose state has any of `bits`.
    #[inline(always)]
    pub fn is<S: Simd>(&self, simd: S, bits: impl Into<u32>) -> mask32x8<S> {
        (u32x8::load_array_ref(simd, &self.state) & bits.into()).simd_ne(0)
    }

    /// Whether the state of `lane` has any of `bits`.
    #[inline(always)]
    pub fn has(&self, lane: usize, bits: impl Into<u32>) -> bool {
        self.state[lane] & bits.into() != 0
    }
}

/// Fills `blocks` from their rows. Returns the rows whose navigation cache is stale. The steering targets of the
/// next batch, whose rows are the first of `later`, are fetched meanwhile.
#[inline(never)]
pub(super) fn load_blocks<S: Simd>(
    simd: S,
    scene: &Scene,
    blocks: &mut [Block],
    bodies: &[Body],
    steerings: &mut [SteeringState],
    later: &[SteeringState],
) -> u64 {
    vectorized!(simd, {
        let mut stale = 0;
        let rows = bodies.chunks(LANES).zip(steerings.chunks_mut(LANES));
        for (number, (block, (bodies, steerings))) in blocks.iter_mut().zip(rows).enumerate() {
            if !scene.steering_targets.is_empty() {
                for steering in later.iter().skip(number * LANES).take(LANES) {
                    prefetch(
                        scene.steering_targets,
                        steering.slot as usize * usize::from(steering.goal == GoalId::OWN),
                    );
                }
            }
            let mut spare_bodies = None;
            let mut spare_steerings = None;
            let lanes =
                block.load(simd, scene, filled(bodies, &mut spare_bodies), filled(steerings, &mut spare_steerings));
            stale |= u64::from(lanes) << (number * LANES);
            for steering in steerings {
                steering.nav_cache.bits = steering.nav_cache.bits.saturating_sub(NavCache::ONE_STEERING);
            }
        }
        stale
    })
}
