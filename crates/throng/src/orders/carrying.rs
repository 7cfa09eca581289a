//! Agents that something carries, and riding on another agent.
//!
//! A carried agent is in nobody's way. It keeps its order and its fight, but only what carries it moves it.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::OrderContext;
use super::piles::Piled;
use super::platforms::Passenger;
use crate::agents::{Body, Flags, Gait, Movement, Place};
use crate::error::{Error, check_vector};
use crate::id::AgentId;
use crate::math::{is_within, lift, limit};
use crate::motion::{self, Placing};

/// The most riders on top of each other, and the farthest that one is from its carrier, in metres.
const DEEPEST: usize = 8;
const FARTHEST: f32 = 100.0;
/// A rider is kept this share of its way short of a wall.
const SHORT: f32 = 0.9;
/// On a slope, feet may be this many metres deep in a cell.
const SOLE: f32 = 0.2;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Carriage {
    Rider(Rider),
    Passenger(Passenger),
    Piled(Piled),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Rider {
    pub carrier: AgentId,
    /// From its carrier's feet, which face -z.
    pub offset: Vec3,
}

impl Carriage {
    pub(super) fn is_possible(&self) -> bool {
        match self {
            Self::Rider(rider) => is_within(rider.offset, FARTHEST),
            Self::Passenger(passenger) => passenger.is_possible(),
            Self::Piled(piled) => piled.is_possible(),
        }
    }
}

impl OrderContext<'_> {
    /// Puts agents on `carrier`. Those that a scene stands in for are left out.
    pub fn attach(&mut self, ids: &[AgentId], carrier: AgentId, offset: Vec3) -> Result<(), Error> {
        check_vector("offset", offset, FARTHEST)?;
        self.store.slots.find(carrier).ok_or(Error::Unknown { what: "carrier" })?;
        let below = Vec::from_iter(self.carriers(carrier));
        if ids.iter().any(|id| below.contains(id)) {
            return Err(Error::Ring { verb: "carry" });
        }
        if below.len() > DEEPEST {
            return Err(Error::TooMany { what: "riders on top of each other", limit: DEEPEST });
        }
        for &id in ids {
            if let Some(slot) = self.store.slots.find(id).filter(|&slot| self.can_be_carried(slot)) {
                self.pick_up(slot, Carriage::Rider(Rider { carrier, offset }));
            }
        }
        Ok(())
    }

    /// `id`, what it rides on, what that rides on, and so on. It ends once that is more than is allowed.
    fn carriers(&self, id: AgentId) -> impl Iterator<Item = AgentId> {
        std::iter::successors(Some(id), |&id| Some(self.orders.rider(self.store.slots.find(id)?)?.carrier))
            .take(DEEPEST + 2)
    }

    /// Lets a rider or a passenger off where it is.
    pub fn detach(&mut self, slot: u32) {
        if matches!(self.orders.carried.get(slot), Some(Carriage::Rider(_) | Carriage::Passenger(_))) {
            self.let_go(slot, Vec3::ZERO);
        }
    }

    pub(super) fn can_be_carried(&self, slot: u32) -> bool {
        !self.store.body(slot).has_mark(Body::SWAPPED | Body::HIDDEN)
    }

    pub(super) fn pick_up(&mut self, slot: u32, carriage: Carriage) {
        self.end_carriage(slot);
        let (body, id) = (*self.store.body(slot), self.store.slots.id(slot));
        if body.flags.has(Flags::CARRIED) {
            self.orders.rides.retain(|ride| ride.id != id);
        } else {
            self.wake_behind(&body);
        }
        let (body, steering) = self.store.wake(slot);
        body.flags.set(Flags::CARRIED, true);
        body.flags.set(Flags::KNOCKED | Flags::RESIGNED, false);
        steering.gait = Gait::Fall;
        steering.kinematics.drive = Vec3::ZERO;
        self.orders.carried.insert(slot, carriage);
    }

    /// Forgets what carries an agent that is about to be put elsewhere or removed.
    #[inline]
    pub(super) fn end_carriage(&mut self, slot: u32) {
        if let Some(Carriage::Piled(piled)) = self.orders.carried.remove(slot) {
            self.orders.piles.withdraw(slot, &piled);
        }
    }

    /// Has a carried agent stand where it is, or fall from there. A `velocity` carries it over edges too.
    pub(super) fn let_go(&mut self, slot: u32, velocity: Vec3) {
        let body = self.store.body(slot);
        let (group, feet) = (&self.groups[body.group].settings, self.below_waist(slot, body.position));
        let stands = self.level.is_flat() || group.movement == Movement::Fly;
        let placing = if stands || self.level.is_buried(feet + self.waist(slot)) {
            motion::place_anywhere(self.level, group, feet)
        } else {
            motion::keep_place(self.level, group, feet, Gait::Walk).filter(|_| velocity.y <= 0.0)
        };
        self.put(slot, placing.unwrap_or(Placing::falling(feet.with_y(self.level.lowest_open(feet)))));
        if velocity != Vec3::ZERO {
            let (body, steering) = self.store.wake(slot);
            body.flags.set(Flags::KNOCKED | Flags::STRUCK, true);
            steering.kinematics.drive = if steering.gait == Gait::Walk { velocity.with_y(0.0) } else { velocity };
        }
    }

    /// From an agent's feet to the point of it that walls stop while it is carried.
    pub(super) fn waist(&self, slot: u32) -> Vec3 {
        Vec3::Y * 0.5 * self.groups[self.store.slots.group(slot)].settings.height
    }

    /// Whether nothing solid is between a carried agent and `feet`.
    pub(super) fn has_room_to(&self, slot: u32, feet: Vec3) -> bool {
        let waist = self.waist(slot);
        self.level.is_clear(self.store.body(slot).position + waist, feet + waist)
    }

    /// `feet`, lifted on to whatever is solid between them and the agent's waist.
    fn below_waist(&self, slot: u32, feet: Vec3) -> Vec3 {
        let gap = self.level.gap(self.level.frame.column(feet), feet.y + self.waist(slot).y);
        let floor = gap.map(|gap| gap.bottom).filter(|&floor| self.level.has_height() && floor > feet.y + SOLE);
        floor.map_or(feet, |floor| feet.with_y(floor))
    }

    /// Moves a carried agent, and turns it to `facing` unless it fights. One that is still waking stays for a tick.
    pub(super) fn carry_to(&mut self, slot: u32, feet: Vec3, facing: Vec2) {
        let is_moving = matches!(self.store.slots.place(slot), Place::Moving { .. });
        let (body, steering) = self.store.wake(slot);
        if !is_moving {
            return;
        }
        let step = feet - std::mem::replace(&mut body.position, feet);
        body.velocity = limit(step * self.settings.tick_rate as f32, crate::nav::FASTEST);
        steering.stall = 0;
        if let Some(way) = facing.try_normalize().filter(|_| !body.is_engaged()) {
            steering.kinematics.facing = lift(way, 0.0);
        }
        let grid = &mut self.store.movers.grid;
        grid.slack = grid.slack.max(self.orders.slack + step.xz().abs().max_element());
    }

    /// Moves every agent that a platform, a pile or another agent carries.
    pub fn carry(&mut self) {
        self.orders.slack = self.store.movers.grid.slack;
        self.run_platforms();
        self.run_piles();
        let riders = self.orders.carried.iter().filter(|(_, carriage)| matches!(carriage, Carriage::Rider(_)));
        let mut riders =
            Vec::from_iter(riders.map(|(slot, _)| (self.carriers(self.store.slots.id(slot)).count(), slot)));
        riders.sort_unstable();
        for (depth, slot) in riders {
            // A tower of riders may have been put on another.
            if depth > DEEPEST + 1 { self.let_go(slot, Vec3::ZERO) } else { self.move_rider(slot) }
        }
        self.orders.slack = 0.0;
    }

    fn move_rider(&mut self, slot: u32) {
        let Some(Rider { carrier, offset }) = self.orders.rider(slot) else { return };
        let Some(under) = self.store.slots.find(carrier) else { return self.let_go(slot, Vec3::ZERO) };
        let (&body, steering) = self.store.get(under);
        let forward = steering.kinematics.facing.xz().normalize_or(Vec2::NEG_Y);
        let height = if self.level.is_flat() { 0.0 } else { offset.y };
        let wanted = body.position + lift(forward.perp() * offset.x - forward * offset.z, height);
        let (from, waist) = (body.position + self.waist(under), self.waist(slot));
        let share = self.level.cast(from, wanted + waist).map_or(1.0, |share| SHORT * share);
        let feet = if share < 1.0 { from.lerp(wanted + waist, share) - waist } else { wanted };
        self.carry_to(slot, self.below_waist(slot, feet), forward);
        let (body, steering) = self.store.get_mut(slot);
        body.flags.set(Flags::KNOCKED, false);
        steering.kinematics.drive = Vec3::ZERO;
    }
}

impl super::Orders {
    pub fn rider(&self, slot: u32) -> Option<Rider> {
        if let Some(&Carriage::Rider(rider)) = self.carried.get(slot) { Some(rider) } else { None }
    }
}
