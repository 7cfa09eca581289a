//! Where an agent is and how it moves, rounded to what a corrected client is sent.

use bytemuck::Contiguous;
use glam::{IVec3, Vec3};

use crate::agents::{Flags, Gait};
use crate::intent::Status;
use crate::math::{heading_of, heading_to_vector};
use crate::spatial::Store;
use crate::world::Agent;

/// The steps in a metre, and in a metre a second.
const PLACES: f32 = 16.0;
const SPEEDS: f32 = 8.0;
/// For each gait, the seconds for which an agent is moved on with no word of it.
const HORIZONS: [f32; 4] = [4.0, 1.0, 0.3, 2.0];
/// The parts of a state's `word`.
const STATUS: u8 = 0b1111;
const ATTACKING: u8 = 1 << 4;
const PUSHED: u8 = 1 << 5;
const GAIT_SHIFT: u32 = 6;
const _: () = assert!(
    Status::MAX_VALUE == Status::Queuing as u8 && Status::MAX_VALUE - 1 <= STATUS,
    "packets have no room for another status; widen `word`"
);
const _: () = assert!(Gait::MAX_VALUE <= u8::MAX >> GAIT_SHIFT, "packets have no room for another gait; widen `word`");
/// An error counts as it will be this many seconds on.
const FORESIGHT: f32 = 0.15;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::net) struct QuantizedState {
    pub position: IVec3,
    pub velocity: [i16; 3],
    /// Its status in four bits, whether it attacks and is pushed, and its gait.
    pub word: u8,
    /// Its heading in 32nds of a turn; or on a wall its facing and its up, with four bits for each part.
    pub bearing: u32,
}

impl QuantizedState {
    /// The `agent` in `slot`, as if it moved at `velocity`.
    pub fn of(store: &Store, slot: u32, agent: &Agent, velocity: Vec3) -> Self {
        let (body, steering) = store.get(slot);
        // What a link carries passes through floors, as a flyer would.
        let gait = if body.flags.has(Flags::CARRIED) { Gait::Fly } else { steering.gait };
        let status = if agent.status == Status::Queuing { Status::WaitingForSite } else { agent.status };
        let parts = agent.facing.to_array().into_iter().chain(agent.up.to_array());
        Self {
            position: Self::quantize(agent.position),
            velocity: (velocity * SPEEDS).round().to_array().map(|part| part as i16),
            word: status as u8
                | (ATTACKING * u8::from(agent.attacking))
                | (PUSHED * u8::from(agent.pushed))
                | (gait as u8) << GAIT_SHIFT,
            bearing: match gait {
                Gait::Climb => parts.rev().fold(0, |bits, part| bits << 4 | (part * 7.0 + 7.5) as u32 & 15),
                _ => u32::from(heading_of(agent.facing).wrapping_add(4) >> 3),
            },
        }
    }

    pub fn quantize(position: Vec3) -> IVec3 {
        (position * PLACES).round().as_ivec3()
    }

    pub fn is_possible(&self) -> bool {
        self.place(0.0).abs().max_element() <= 2.0 * crate::error::MAX_COORDINATE
    }

    pub fn bearing_bits(&self) -> u32 {
        if self.gait() == Gait::Climb { 24 } else { 5 }
    }

    pub fn gait(&self) -> Gait {
        Gait::from_integer(self.word >> GAIT_SHIFT).unwrap_or(Gait::Fall)
    }

    pub fn status(&self) -> Status {
        Status::from_integer(self.word & STATUS).unwrap_or(Status::Idle)
    }

    pub fn is_attacking(&self) -> bool {
        self.word & ATTACKING != 0
    }

    pub fn is_pushed(&self) -> bool {
        self.word & PUSHED != 0
    }

    /// Its velocity `age` seconds on.
    pub fn speed(&self, age: f32) -> Vec3 {
        let goes_on = age < HORIZONS[self.gait() as usize];
        Vec3::from_array(self.velocity.map(f32::from)) * (f32::from(goes_on) / SPEEDS)
    }

    /// Where it is taken to be `age` seconds on.
    pub fn place(&self, age: f32) -> Vec3 {
        self.position.as_vec3() / PLACES + self.speed(0.0) * age.min(HORIZONS[self.gait() as usize])
    }

    /// The way that it faces, and the way that its head points.
    pub fn facing_and_up(&self) -> [Vec3; 2] {
        let part = |place: u32| (self.bearing >> (4 * place) & 15) as f32 - 7.0;
        match self.gait() {
            Gait::Climb => {
                [0, 3].map(|first| Vec3::from_array([0, 1, 2].map(|axis| part(first + axis))).normalize_or(Vec3::Y))
            }
            _ => [heading_to_vector((self.bearing << 3) as u8), Vec3::Y],
        }
    }

    /// How wrong it is after `age` seconds, in metres. A wrong heading, status or gait counts as some more.
    pub fn error(&self, age: f32, truth: &Self) -> f32 {
        let turn = match truth.gait() {
            Gait::Climb => 4 * u32::from(self.bearing != truth.bearing),
            _ => (((self.bearing.wrapping_sub(truth.bearing) << 27) as i32) >> 27).unsigned_abs(),
        };
        let changed = self.word ^ truth.word;
        let word = if changed & !(PUSHED | STATUS) != 0 { 0.3 } else { 0.075 * f32::from(changed != 0) };
        self.place(age + FORESIGHT).distance(truth.place(FORESIGHT)).max(0.015 * turn as f32).max(word)
    }
}
