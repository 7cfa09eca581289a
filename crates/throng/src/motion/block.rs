//! Eight neighbouring rows turned on their side: one array for each quantity, with a lane for each agent.

use fearless_simd::{Simd, f32x8, i32x8, mask32x8, prelude::*};

use glam::Vec2;

use super::Scene;
use crate::agents::{Body, Group, Movement, Pilot};
use crate::id::GoalId;
use crate::intent::{Aim, named};
use crate::math::lanes::{LANES, Row, Rows, transpose};
use crate::math::{clamp, max};

/// The share of an overlap that is undone in a tick at the default separation. Above a third, packed crowds shiver.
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
    13 /** The share of its overlap that it undoes in a tick. */ stiffness,
    14 /** The most that this moves it. */ max_push,
    15 turn_cosine,
    16 turn_sine,
    17 direct_range,
    18 aim_spread,
    19 attack_range,
    20 face_range,
    21 /** Half the narrowest opening that it takes, in cells. */ half_opening,
    22 /** 1 for a climber. */ climber,
});

impl Traits<f32> {
    /// The first eight, which begin with the radius, the half height and the mass.
    #[inline(always)]
    pub fn build(&self) -> &Row {
        &self.0.as_chunks().0[0]
    }

    /// `opening` is the width of its class, and `movement` what that can do in this level.
    pub fn new(group: &Group, (opening, movement): (u8, Movement), dt: f32) -> Self {
        let own = &group.settings;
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
            (own.speed + 5.0 * own.radius) * dt,
            group.turn.x,
            group.turn.y,
            own.direct_range,
            own.aim_spread,
            own.attack_range,
            if group.is_armed() { own.face_range.max(own.attack_range + 0.5) } else { own.face_range },
            f32::from(opening) * 0.5,
            f32::from(movement == Movement::Climb),
            0.0,
        ])
    }
}

/// Which lanes something holds for, one bit each.
pub(super) type Lanes = u8;

/// The places of the set bits, ascending.
#[inline(always)]
pub(super) fn each(bits: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut bits = bits.into();
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// The fields are in the order that the stages of a step fill them.
#[derive(Clone, Default)]
#[repr(align(64))]
pub(super) struct Block {
    // Loaded.
    pub position: Rows,
    pub velocity: Rows,
    pub drive: Rows,
    pub drift: [Row; 2],
    pub facing: Rows,
    pub traits: Traits<Row>,
    pub goal: Aim<Row>,
    /// What its speed is multiplied by.
    pub pace: Row,
    /// The direction of the leg that leads to the next point of its route.
    pub heading: [Row; 2],
    pub column: [[i32; LANES]; 2],
    /// The chunk under it, or -1.
    pub chunk: [i32; LANES],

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
    /// The share of whatever stops that move which it keeps as drift.
    pub carry: Row,
    /// The move once clear of walls, and where it ends.
    pub cleared: [Row; 2],
    pub next: Rows,
    /// Whether its move leaves its cell or is not a walk, so that `next` is not known yet.
    pub travels: Lanes,
    pub pushed: Lanes,
    pub turning: Lanes,
    pub near_resting: Lanes,
    pub buried: Lanes,

    /// Whose numbers `traits` and `goal` hold.
    pub groups: Option<[u16; LANES]>,
    pub goals: Option<[u16; LANES]>,
}

impl Block {
    /// Fills the lanes from up to eight rows. Spare lanes repeat the last row.
    #[inline(always)]
    pub fn load<S: Simd>(&mut self, simd: S, scene: &Scene, bodies: &[Body], pilots: &[Pilot]) {
        let last = bodies.len().min(pilots.len()) - 1;
        let body: [&Body; LANES] = std::array::from_fn(|lane| &bodies[lane.min(last)]);
        let pilot: [&Pilot; LANES] = std::array::from_fn(|lane| &pilots[lane.min(last)]);

        let [x, y, z, velocity @ .., _, _] = transpose(simd, body.map(Body::floats));
        (self.position, self.velocity) = (Rows([x, y, z]), Rows(velocity));
        let [drive @ .., drift_x, drift_z, facing_x, facing_y, facing_z] =
            transpose(simd, pilot.map(|pilot| bytemuck::cast_ref(&pilot.effort)));
        (self.drive, self.drift, self.facing) = (Rows(drive), [drift_x, drift_z], Rows([facing_x, facing_y, facing_z]));
        // Most blocks have the groups and goals of the one that was here before.
        let goals = pilot.map(|pilot| pilot.goal.0);
        self.pace = [1.0; LANES];
        if body.iter().fold(0, |marks, body| marks | body.marks) & Body::PACED != 0 {
            for lane in (0..LANES).filter(|&lane| body[lane].marks & Body::PACED != 0) {
                self.pace[lane] = scene.paces[pilot[lane].slot as usize];
            }
        }
        if goals.iter().fold(false, |any, goal| any | (GoalId::OWN.0..=GoalId::FOE.0).contains(goal)) {
            let bearings = pilot.map(|pilot| match (pilot.goal, pilot.slot as usize) {
                (GoalId::OWN, slot) => (&scene.bearings[slot].aim, scene.bearings[slot].heading),
                (GoalId::FOE, slot) => (&scene.foes[slot], Vec2::ZERO),
                (goal, _) => (&scene.goals[goal].aim, Vec2::ZERO),
            });
            (self.goal.0, self.goals) = (transpose(simd, bearings.map(|(aim, _)| &aim.0)), None);
            self.heading = [bearings.map(|(_, heading)| heading.x), bearings.map(|(_, heading)| heading.y)];
        } else if self.goals.replace(goals) != Some(goals) {
            self.goal.0 = transpose(simd, pilot.map(|pilot| &scene.goals[pilot.goal].aim.0));
        }

        let groups = Some(body.map(|body| body.group.0));
        if std::mem::replace(&mut self.groups, groups) != groups {
            let traits = body.map(|body| scene.traits[body.group.index()].0.as_chunks().0);
            for (part, rows) in self.traits.0.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                *rows = transpose(simd, traits.map(|parts| &parts[part]));
            }
        }

        let frame = &scene.level.frame;
        let x = ((f32x8::load_array(simd, x) - frame.origin.x) * frame.scale).floor().to_int::<i32x8<S>>();
        let z = ((f32x8::load_array(simd, z) - frame.origin.z) * frame.scale).floor().to_int::<i32x8<S>>();
        let (across, down) = (x >> 4, z >> 4);
        let inside = (x | z).simd_ge(0) & across.simd_lt(frame.chunks.x) & down.simd_lt(frame.chunks.y);
        self.column = [x.to_array(), z.to_array()];
        self.chunk = inside.select(down * frame.chunks.x + across, i32x8::splat(simd, -1)).to_array();
    }

    /// The lanes whose state has any of `bits`.
    #[inline(always)]
    pub fn is<S: Simd>(&self, simd: S, bits: impl Into<u32>) -> mask32x8<S> {
        (fearless_simd::u32x8::load_array_ref(simd, &self.state) & bits.into()).simd_ne(0)
    }

    /// Whether the state of `lane` has any of `bits`.
    #[inline(always)]
    pub fn has(&self, lane: usize, bits: impl Into<u32>) -> bool {
        self.state[lane] & bits.into() != 0
    }
}
