//! Sending agents somewhere: one point, a point each, a formation or a patrol.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::World;
use crate::agents::{Flags, Movement};
use crate::error::{Error, check, check_position};
use crate::id::AgentId;
use crate::nav::Class;
use crate::orders::{self, Itinerary, Stop};

/// The most stops that an agent can have ahead of it.
const MAX_STOPS: usize = 1024;
/// Places in a formation are this many radii apart, unless it says otherwise.
const SPACING: f32 = 3.0;

/// Where agents are sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Destination {
    /// All to one point, round which they gather loosely.
    Point(Vec3),
    /// Each to its own point, in the order of the ids.
    Each(Vec<Vec3>),
    /// Each to a place in rows round a point, which face the way that the group comes.
    Formation {
        /// The middle of the rows.
        center: Vec3,
        /// The places in a row. 0 makes a square.
        columns: u32,
        /// The distance between places. 0 is three times the largest radius.
        spacing: f32,
    },
    /// To each point in turn, and then to the first again, for ever.
    Patrol(Vec<Vec3>),
}

/// How agents are sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Order {
    /// The size of the goal. An agent has arrived when its body touches that edge.
    pub radius: f32,
    /// While routes are waited for, a higher priority goes first.
    pub priority: i8,
    /// Whether it comes after the places that an agent has yet to go to, and not instead of them.
    pub queued: bool,
    /// Whether an agent that cannot get there goes as near as it can. Otherwise it stays where it is.
    pub nearby: bool,
    /// Whether an agent with an attack fights the enemies that it notices on the way, and then goes on.
    pub fights: bool,
}

impl World {
    pub(super) fn send(&mut self, ids: &[AgentId], destination: &Destination, order: Order) -> Result<(), Error> {
        check("radius", order.radius, 0.0, 1000.0)?;
        let (points, stops) = match destination {
            Destination::Point(point) | Destination::Formation { center: point, .. } => {
                (std::slice::from_ref(point), 1)
            }
            Destination::Each(points) if points.len() != ids.len() => {
                return Err(Error::Unequal { ids: ids.len(), positions: points.len() });
            }
            Destination::Each(points) => (&points[..], 1),
            Destination::Patrol(points) => (&points[..], points.len()),
        };
        points.iter().try_for_each(|&point| check_position("position", point))?;
        let living =
            Vec::from_iter(ids.iter().enumerate().filter_map(|(at, &id)| Some((at, self.store.slots.find(id)?))));
        let ahead =
            |slot| self.errands.get(slot).and_then(|errand| errand.later.as_ref()).map_or(0, |later| later.stops.len());
        let most = living.iter().filter(|_| order.queued).map(|&(_, slot)| ahead(slot)).max().unwrap_or(0);
        for count in [stops, most + stops] {
            check("the number of waypoints", count as f64, 1.0, MAX_STOPS as f64)?;
        }

        let together = living.len() > 1 && !matches!(destination, Destination::Each(_));
        let party = if together { living.len() as u32 } else { 1 };
        let formation = match destination {
            Destination::Formation { .. } => {
                let bytes = postcard::to_stdvec(&(destination, party, order.nearby, order.fights))
                    .expect("these are plain numbers");
                twox_hash::XxHash3_64::oneshot(&bytes) as u32 | 1
            }
            _ => 0,
        };
        let is_in_it = |&(_, slot): &(usize, u32)| {
            self.errands.get(slot).is_some_and(|errand| errand.stop.formation == formation && errand.later.is_none())
        };
        if formation != 0 && living.iter().all(is_in_it) {
            return Ok(());
        }
        let places = match *destination {
            Destination::Formation { center, columns, spacing } => {
                check("spacing", spacing, 0.0, 1000.0)?;
                self.formation(&living, center, columns as usize, spacing, order.queued)
            }
            _ => Vec::new(),
        };
        let Order { radius, priority, nearby, queued, fights } = order;
        let stop = |position, number: usize, world: &Self| {
            let order_id = if together { (world.convoys.wrapping_add(number as u32)).max(1) } else { 0 };
            Stop { position, radius, party, order_id, formation, priority, nearby, fights, is_post: false }
        };
        self.errands.reserve(self.store.slots.len());
        for (number, &(at, slot)) in living.iter().enumerate() {
            self.interrupt(slot, true);
            match destination {
                Destination::Point(point) => self.give(slot, stop(*point, 0, self), queued),
                Destination::Each(points) => self.give(slot, stop(points[at], 0, self), queued),
                Destination::Formation { .. } => {
                    self.give(slot, Stop { party: 1, ..stop(places[number], 0, self) }, queued)
                }
                Destination::Patrol(points) => {
                    let round =
                        Vec::from_iter(points.iter().enumerate().map(|(number, &point)| stop(point, number, self)));
                    self.patrol(slot, &round, queued);
                }
            }
        }
        self.convoys = self.convoys.wrapping_add(stops as u32 * u32::from(together));
        Ok(())
    }

    fn formation(
        &self,
        living: &[(usize, u32)],
        center: Vec3,
        columns: usize,
        spacing: f32,
        queued: bool,
    ) -> Vec<Vec3> {
        let groups = living.iter().map(|&(_, slot)| &self.groups[self.store.slots.groups[slot as usize]].settings);
        let Some(widest) = groups.max_by(|a, b| a.radius.total_cmp(&b.radius)) else { return Vec::new() };
        let start = |slot: u32| {
            let errand = self.errands.get(slot).filter(|_| queued);
            let last =
                errand.map(|errand| errand.later.as_ref().and_then(|later| later.stops.back()).unwrap_or(&errand.stop));
            last.map_or(self.store.get(slot).0.position, |stop| stop.position)
        };
        let starts = Vec::from_iter(living.iter().map(|&(_, slot)| start(slot)));
        let class =
            (widest.movement != Movement::Fly && !self.level.is_endless()).then(|| Class::new(widest, &self.level));
        let columns = if columns == 0 { (starts.len() - 1).isqrt() + 1 } else { columns.min(starts.len()) };
        orders::arrange(
            &self.level,
            class,
            &starts,
            center,
            columns,
            if spacing == 0.0 { SPACING * widest.radius } else { spacing },
        )
    }

    fn give(&mut self, slot: u32, stop: Stop, queued: bool) {
        let arrived = self.store.get(slot).0.flags.has(Flags::ARRIVED);
        let errand = self.errands.get(slot);
        if queued && errand.is_some_and(|errand| !arrived && errand.failure.is_none() && !errand.stop.is_post) {
            let later = self.errands[slot].later.get_or_insert_default();
            // On a patrol it becomes one more point of the round.
            later.patrol += usize::from(later.patrol > 0);
            later.stops.push_back(stop);
            self.store.wake_quietly(slot).0.flags.set(Flags::ONWARD, true);
            return self.steer(slot);
        }
        // Repeating an order changes nothing, so a script may give it every frame.
        let aim = |stop: &Stop| (stop.position, stop.radius, stop.nearby, stop.fights, stop.is_post);
        if errand.is_none_or(|errand| errand.later.is_some() || aim(&errand.stop) != aim(&stop)) {
            self.errands[slot].later = None;
            self.begin(slot, stop);
        }
    }

    fn patrol(&mut self, slot: u32, round: &[Stop], queued: bool) {
        if !queued
            && self
                .errands
                .get(slot)
                .is_some_and(|errand| errand.is_on_patrol(round) && errand.stop.fights == round[0].fights)
        {
            return;
        }
        let errand = self.errands.get(slot).filter(|errand| errand.failure.is_none());
        let follows = queued && errand.is_some() && !self.store.get(slot).0.flags.has(Flags::ARRIVED);
        let before = self.errands[slot].later.take().filter(|_| follows).map(|later| later.stops).unwrap_or_default();
        let stops = before.into_iter().chain(round.iter().copied().skip(usize::from(!follows))).collect();
        // With one point there is nowhere to go on to.
        let itinerary = Itinerary { stops, patrol: if round.len() > 1 { round.len() } else { 0 }, misses: 0 };
        self.errands[slot].later = Some(Box::new(itinerary)).filter(|later| !later.stops.is_empty());
        if follows {
            self.store.wake_quietly(slot).0.flags.set(Flags::ONWARD, true);
            self.steer(slot);
        } else {
            self.begin(slot, round[0]);
        }
    }
}
