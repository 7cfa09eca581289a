//! Waiting for a platform, getting on, riding and getting off.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{Carriage, Guidance, OrderContext};
use crate::agents::{Body, Flags, Gait, SteeringState};
use crate::error::Error;
use crate::id::{AgentId, GoalId};
use crate::intent::Intent;
use crate::level::Platform;
use crate::math::{is_position, lift, limit};
use crate::nav::{Leg, Passage};

const MAX_PASSENGERS: usize = 256;
/// Seats are this many radii apart, and at least these metres.
const SEAT: f32 = 2.1;
const SMALLEST_SEAT: f32 = 0.3;
/// Agents get on from within this many metres of the deck, across and in height.
const CALLED: [f32; 2] = [3.0, 1.5];
/// They wait this many metres from its edge, or from the end of the floor.
const KEPT_BACK: f32 = 0.4;
/// One that gets off stands once it is this many metres above a floor.
const STEP: f32 = 0.5;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Passenger {
    /// The key of its platform.
    pub platform: u32,
    /// From the middle of the deck.
    seat: Vec2,
    /// The stop at which it gets off, and the floor there. With none it rides on until it is sent somewhere.
    exit: Option<(u8, Vec3)>,
    is_leaving: bool,
}

impl Passenger {
    pub(super) fn is_possible(&self) -> bool {
        is_position(lift(self.seat, 0.0)) && self.exit.is_none_or(|(stop, floor)| stop < 2 && is_position(floor))
    }

    pub fn stays_aboard(&self) -> bool {
        self.exit.is_none()
    }
}

/// A seat that is taken, and the radius of the agent in it.
type Taken = (Vec2, f32);

impl Platform {
    /// How far `offset`, from the middle of the deck, is outside it.
    fn distance_outside(&self, offset: Vec2) -> f32 {
        let local = Vec2::new(offset.dot(self.axis), offset.dot(self.axis.perp()));
        (local.abs() - 0.5 * self.size).max(Vec2::ZERO).length()
    }

    /// The free seat for a body of `radius` that is nearest to `offset`.
    fn free_seat(&self, taken: &[Taken], radius: f32, offset: Vec2) -> Option<Vec2> {
        let spacing = (SEAT * radius).max(SMALLEST_SEAT);
        if taken.len() >= MAX_PASSENGERS {
            return None;
        }
        let counts = (self.size / spacing).floor().max(Vec2::ONE);
        let seats = (0..(counts.x * counts.y) as u32).map(|seat| {
            let place = Vec2::new((seat % counts.x as u32) as f32, (seat / counts.x as u32) as f32);
            self.axis.rotate((place - 0.5 * (counts - 1.0)) * spacing)
        });
        let is_free = |seat: &Vec2| taken.iter().all(|&(other, own)| seat.distance(other) >= radius + own);
        seats.filter(is_free).min_by(|a, b| a.distance_squared(offset).total_cmp(&b.distance_squared(offset)))
    }

    fn nearest_stop(&self, point: Vec3) -> usize {
        usize::from(point.distance_squared(self.stops[1]) < point.distance_squared(self.stops[0]))
    }
}

impl OrderContext<'_> {
    /// The game time at the end of this tick, or `back` ticks before that.
    fn seconds(&self, back: u64) -> f64 {
        (self.tick + 1 - back) as f64 / f64::from(self.settings.tick_rate)
    }

    fn taken_seats(&self, key: u32) -> Vec<Taken> {
        let seat = |(slot, carriage): (u32, &Carriage)| match carriage {
            Carriage::Passenger(own) if own.platform == key && !own.is_leaving => {
                Some((own.seat, self.radius_of(slot)))
            }
            _ => None,
        };
        self.orders.carried.iter().filter_map(seat).collect()
    }

    fn radius_of(&self, slot: u32) -> f32 {
        self.groups[self.store.slots.group(slot)].settings.radius
    }

    /// Puts agents on the platform with this `key`, as far as it has room, and returns those that are on it then.
    pub fn put_aboard(&mut self, ids: &[AgentId], key: u32) -> Result<Vec<AgentId>, Error> {
        let platform = *self.orders.platforms.get(&key).ok_or(Error::Unknown { what: "platform" })?;
        let (deck, mut taken, mut aboard) = (platform.position_at(self.seconds(1)), self.taken_seats(key), Vec::new());
        let mut too_wide = f32::INFINITY;
        for &id in ids {
            let Some(slot) = self.store.slots.find(id).filter(|&slot| self.can_be_carried(slot)) else { continue };
            let (radius, offset) = (self.radius_of(slot), (self.store.body(slot).position - deck).xz());
            if matches!(self.orders.carried.get(slot), Some(Carriage::Passenger(own)) if own.platform == key) {
                aboard.push(id);
            } else if let Some(seat) = (radius < too_wide).then(|| platform.free_seat(&taken, radius, offset)).flatten()
            {
                self.put(slot, crate::motion::Placing::falling(deck + lift(seat, 0.0)));
                self.pick_up(
                    slot,
                    Carriage::Passenger(Passenger { platform: key, seat, exit: None, is_leaving: false }),
                );
                taken.push((seat, radius));
                aboard.push(id);
            } else {
                too_wide = too_wide.min(radius);
            }
        }
        Ok(aboard)
    }

    pub(super) fn run_platforms(&mut self) {
        for (key, platform) in Vec::from_iter(self.orders.platforms.iter().map(|(&key, &own)| (key, own))) {
            for stop in 0..2 {
                self.serve_stop(key, &platform, stop);
            }
        }
        let passenger = |(slot, carriage): (u32, &Carriage)| match *carriage {
            Carriage::Passenger(passenger) => Some((slot, passenger)),
            _ => None,
        };
        for (slot, passenger) in Vec::from_iter(self.orders.carried.iter().filter_map(passenger)) {
            self.move_passenger(slot, passenger);
        }
    }

    /// The passage of the platform `key` by which an agent means to leave from `stop`.
    fn passage_wanted(&self, body: &Body, steering: &SteeringState, key: u32, stop: Vec3) -> Option<Passage> {
        let group = &self.groups[body.group];
        let network = &self.nav.networks[self.groups.graph_for(group, steering.slot)];
        let distance = |passage: &&Passage| passage.ends[0].distance_squared(stop);
        let passage = network.graph.passages_of(key).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        let wants = match steering.intent {
            Intent::Route => {
                let order = self.orders.moves.get(steering.slot).filter(|order| order.guidance == Guidance::Route)?;
                let corner = order.route.corners.get(order.corner as usize)?;
                corner.onward == Leg::Link && corner.position.distance(passage.ends[0]) <= self.level.frame.cell
            }
            Intent::Field => {
                let field = network.field(self.goals.field_for(body.order, group.settings.team, steering.goal))?;
                let way = (passage.ends[0] - body.position).xz();
                field.passage(&network.graph, passage.cells[0])?.link == key
                    && (way.dot(body.wish) >= 0.0 || way.length() < CALLED[1])
            }
            Intent::Hold | Intent::Direct => false,
        };
        wants.then_some(*passage)
    }

    /// Lets those who want the platform get on, nearest first, and holds back the rest.
    fn serve_stop(&mut self, key: u32, platform: &Platform, stop: usize) {
        let middle = platform.stops[stop];
        let mut waiting = Vec::new();
        self.store.near(middle.xz(), 1.5 * platform.reach() + CALLED[0], |body, steering| {
            let offset = body.position - middle;
            let outside = platform.distance_outside(offset.xz());
            let is_able = steering.gait == Gait::Walk && !body.flags.has(Flags::KNOCKED | Flags::HELD | Flags::ASLEEP);
            if is_able && outside <= CALLED[0] && (offset.y.abs() <= CALLED[1] || self.level.is_flat()) {
                let passage = self.passage_wanted(body, steering, key, middle);
                // On a flat level nothing else keeps one who gets on out of walls.
                let is_open = |passage: &Passage| {
                    !self.level.is_flat() || self.level.walk_to(body.position, passage.ends[0].xz()).is_some()
                };
                waiting.extend(passage.filter(is_open).map(|passage| (outside, steering.slot, passage)));
            }
        });
        waiting.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let docked = platform.docked_at(self.seconds(0)).filter(|docked| docked.0 == stop && !waiting.is_empty());
        let mut taken = docked.map(|_| self.taken_seats(key));
        for (outside, slot, passage) in waiting {
            let (position, radius) = (self.store.body(slot).position, self.radius_of(slot));
            let speed = self.groups[self.store.slots.group(slot)].settings.speed;
            let is_first = outside <= radius + KEPT_BACK || position.distance(passage.ends[0]) <= radius + KEPT_BACK;
            let is_in_time = docked.is_some_and(|(_, left)| is_first || outside + radius <= left * speed);
            if let Some(seats) = taken.as_mut().filter(|_| is_in_time) {
                // The first on go to the far side.
                match platform.free_seat(seats, radius, (middle - position).xz()) {
                    Some(seat) if self.level.is_flat() || self.has_room_to(slot, middle + lift(seat, 0.0)) => {
                        seats.push((seat, radius));
                        let exit = Some((1 - stop as u8, passage.ends[1]));
                        self.pick_up(
                            slot,
                            Carriage::Passenger(Passenger { platform: key, seat, exit, is_leaving: false }),
                        );
                    }
                    Some(_) => {}
                    None => taken = None,
                }
            } else if is_first {
                self.drive(slot, Vec3::ZERO);
            }
        }
    }

    /// Where one that was put aboard gets off, once it has been sent somewhere.
    fn exit_for_order(&self, slot: u32, key: u32, platform: &Platform, stop: usize) -> Option<(u8, Vec3)> {
        let body = self.store.body(slot);
        let is_sent = match self.orders.moves.get(slot) {
            Some(_) => !body.flags.has(Flags::ARRIVED),
            None if body.order == GoalId::ANY => false,
            // Its target or its leader may be aboard too.
            None => {
                let goal = self.goals[body.order].position;
                let offset = goal - platform.stops[stop];
                platform.nearest_stop(goal) == stop && platform.distance_outside(offset.xz()) > KEPT_BACK
            }
        };
        is_sent.then_some(())?;
        let mut ends = self.nav.networks[self.groups.graph_for(&self.groups[body.group], slot)]
            .graph
            .passages_of(key)
            .map(|own| own.ends[1]);
        Some((stop as u8, ends.find(|&end| platform.nearest_stop(end) == stop)?))
    }

    fn move_passenger(&mut self, slot: u32, mut passenger: Passenger) {
        let (&body, steering) = self.store.get(slot);
        let thrown = steering.kinematics.drive;
        let platform = self.orders.platforms.get(&passenger.platform).copied();
        let Some(platform) = platform.filter(|_| !body.flags.has(Flags::KNOCKED)) else {
            return self.let_go(slot, if body.flags.has(Flags::KNOCKED) { thrown } else { Vec3::ZERO });
        };
        if let Some((stop, _)) = platform.docked_at(self.seconds(0)) {
            passenger.exit = passenger.exit.or_else(|| self.exit_for_order(slot, passenger.platform, &platform, stop));
            passenger.is_leaving |= passenger.exit.is_some_and(|exit| usize::from(exit.0) == stop);
            self.orders.carried.insert(slot, Carriage::Passenger(passenger));
        }
        let stride = self.groups[body.group].settings.speed.max(1.0) / self.settings.tick_rate as f32;
        let (carried, walked) = match passenger.exit.filter(|_| passenger.is_leaving) {
            Some((_, floor)) => {
                let under = self.level.floor_under(body.position).map(|cell| self.level.on_floor(cell, body.position));
                if under.is_some_and(|under| body.position.y - under.y <= STEP) || floor == body.position {
                    return self.let_go(slot, Vec3::ZERO);
                }
                (Vec3::ZERO, limit(floor - body.position, stride))
            }
            None => {
                let [deck, before] = [0, 1].map(|back| platform.position_at(self.seconds(back)));
                (deck - before, limit(before + lift(passenger.seat, 0.0) - body.position, stride))
            }
        };
        let feet = body.position + carried + walked;
        // A ferry on a flat level crosses what counts as wall.
        if self.level.is_flat() || self.has_room_to(slot, feet) {
            self.carry_to(slot, feet, if walked.length() > 0.5 * stride { walked.xz() } else { Vec2::ZERO });
        } else {
            self.let_go(slot, Vec3::ZERO);
        }
    }
}
