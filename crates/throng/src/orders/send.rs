//! Sending agents somewhere: one point, a point each, a formation or a patrol.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::formation::{self, Arrangement};
use super::itinerary::Stop;
use super::{Formation, MoveOrder, OrderContext, Rank, Waypoint};
use crate::agents::{Flags, Movement};
use crate::error::{Error, check, check_position};
use crate::id::AgentId;
use crate::level::Level;
use crate::math::Lookup;
use crate::nav::Class;
use crate::packing::to_postcard;
use crate::spatial::AHEAD;

/// The most waypoints that an agent can have ahead of it.
const MAX_WAYPOINTS: usize = 1024;
/// Places in a formation are this many radii apart, unless it says otherwise.
const SPACING: f32 = 3.0;
/// On a march they are at least this many.
const TIGHTEST_MARCH: f32 = 2.1;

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
    /// Like `Formation`, with every choice.
    Ranks(Formation),
}

/// How agents are sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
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

/// An order that has been checked, and is yet to be given to each of its agents.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Dispatch {
    pub(super) waypoints: Waypoints,
    pub queued: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Waypoints {
    Shared(Waypoint),
    /// The same but for its position, of which each agent has its own.
    Own(Waypoint, Vec<Vec3>),
    /// Likewise, once the places are found.
    Forming(Waypoint, Box<Arrangement>),
    /// The first point of a round, and the round's number.
    Patrol(Waypoint, u32),
}

/// What an order comes to for one agent.
#[derive(Clone, Copy)]
pub(crate) struct Errand {
    pub(super) waypoint: Waypoint,
    pub(super) round: Option<u32>,
    pub queued: bool,
}

impl Dispatch {
    /// For the agent at `place` among its slots. Until a formation has its places, that is its middle.
    pub fn errand(&self, place: usize) -> Errand {
        let (waypoint, round) = match self.waypoints {
            Waypoints::Shared(waypoint) | Waypoints::Forming(waypoint, _) => (waypoint, None),
            Waypoints::Own(waypoint, ref positions) => (Waypoint { position: positions[place], ..waypoint }, None),
            Waypoints::Patrol(first, round) => (first, Some(round)),
        };
        Errand { waypoint, round, queued: self.queued }
    }

    pub(super) fn is_forming(&self) -> bool {
        matches!(self.waypoints, Waypoints::Forming(..))
    }

    /// Does the next piece of work on its formation, if it has one, in which it finds up to `most` places.
    pub(super) fn arrange(&mut self, level: &Level, most: usize) {
        if let Waypoints::Forming(common, arrangement) = &mut self.waypoints
            && let Some(places) = arrangement.advance(level, most)
        {
            self.waypoints = Waypoints::Own(*common, places);
        }
    }

    pub fn finish_arranging(&mut self, level: &Level) {
        while self.is_forming() {
            self.arrange(level, usize::MAX);
        }
    }
}

impl OrderContext<'_> {
    /// Checks an order, and returns it with the slots of those of `ids` that are alive. It is none if it changes nothing.
    pub fn prepare_dispatch(
        &mut self,
        ids: &[AgentId],
        destination: &Destination,
        order: Order,
    ) -> Result<Option<(Dispatch, Vec<u32>)>, Error> {
        let mut slots = Vec::from_iter(ids.iter().filter_map(|&id| self.store.slots.find(id)));
        // An agent that is named twice, as in two merged selections, is one of the party.
        if !matches!(destination, Destination::Each(_)) && !slots.is_sorted_by(|a, b| a < b) {
            let mut seen = Lookup::default();
            slots.retain(|&slot| {
                let known = seen.len();
                seen.insert(slot.into(), 0);
                seen.len() > known
            });
        }
        let count = self.check_order(ids, &slots, destination, order)?;
        let together = slots.len() > 1 && !matches!(destination, Destination::Each(_));
        let party = if together { slots.len() as u32 } else { 1 };
        let Order { radius, priority, nearby, queued, fights } = order;
        let first_id = self.orders.next_order_id;
        let waypoint = |position, number: usize| {
            let order_id = if together { first_id.wrapping_add(number as u32).max(1) } else { 0 };
            Waypoint { position, radius, party, order_id, priority, nearby, fights, ..Waypoint::default() }
        };
        let waypoints = match *destination {
            Destination::Point(point) => Some(Waypoints::Shared(waypoint(point, 0))),
            Destination::Each(ref points) => {
                let living = ids.iter().zip(points).filter(|&(&id, _)| self.store.slots.find(id).is_some());
                Some(Waypoints::Own(waypoint(Vec3::ZERO, 0), living.map(|(_, &point)| point).collect()))
            }
            Destination::Formation { center, columns, spacing } => {
                let rows = Formation { columns, spacing, ..Formation::at(center) };
                self.form_up(&slots, destination, rows, waypoint(center, 0), queued)?
            }
            Destination::Ranks(rows) => self.form_up(&slots, destination, rows, waypoint(rows.center, 0), queued)?,
            Destination::Patrol(ref points) => {
                let round = points.iter().enumerate().map(|(number, &point)| waypoint(point, number)).collect();
                let round = self.add_round(round);
                slots.retain(|&slot| {
                    queued || self.orders.backlog.last_errand(slot).is_some() || !self.is_on_round(slot, round, fights)
                });
                Some(Waypoints::Patrol(waypoint(points[0], 0), round))
            }
        };
        if together && waypoints.is_some() {
            self.orders.next_order_id = first_id.wrapping_add(count as u32);
        }
        Ok(waypoints.map(|waypoints| (Dispatch { waypoints, queued }, slots)))
    }

    fn add_round(&mut self, waypoints: Vec<Waypoint>) -> u32 {
        let moves = &mut self.orders.moves;
        if moves.rounds.has_many_unused() {
            let walked = moves.all.iter().filter_map(|order| order.later.as_ref()).flat_map(|later| later.stretches());
            let mut used = BTreeSet::from_iter(self.orders.backlog.rounds());
            used.extend(walked.map(|stretch| stretch.round));
            moves.rounds.keep_only(&used);
        }
        moves.rounds.add(waypoints)
    }

    /// Returns how many waypoints the order gives each agent.
    fn check_order(
        &self,
        ids: &[AgentId],
        slots: &[u32],
        destination: &Destination,
        order: Order,
    ) -> Result<usize, Error> {
        check("radius", order.radius, 0.0, 1000.0)?;
        let (points, count) = match destination {
            Destination::Point(point)
            | Destination::Formation { center: point, .. }
            | Destination::Ranks(Formation { center: point, .. }) => (std::slice::from_ref(point), 1),
            Destination::Each(points) if points.len() != ids.len() => {
                return Err(Error::Unequal { ids: ids.len(), positions: points.len() });
            }
            Destination::Each(points) => (&points[..], 1),
            Destination::Patrol(points) => (&points[..], points.len()),
        };
        points.iter().try_for_each(|&point| check_position("position", point))?;
        let ahead = |&slot: &u32| self.orders.waypoints_ahead(slot);
        let most_ahead = if order.queued { slots.iter().map(ahead).max().unwrap_or(0) } else { 0 };
        for total in [count, most_ahead + count] {
            check("the number of waypoints", total as f64, 1.0, MAX_WAYPOINTS as f64)?;
        }
        Ok(count)
    }

    fn is_in_formation(&self, slot: u32, formation: u32) -> bool {
        if let Some(last) = self.orders.backlog.last_errand(slot) {
            return last.waypoint.formation == formation && !last.queued;
        }
        self.orders.moves.get(slot).is_some_and(|order| order.waypoint.formation == formation && order.later.is_none())
    }

    /// The places of a formation, or none if its agents have them already.
    fn form_up(
        &self,
        slots: &[u32],
        destination: &Destination,
        rows: Formation,
        common: Waypoint,
        queued: bool,
    ) -> Result<Option<Waypoints>, Error> {
        check("spacing", rows.spacing, 0.0, 1000.0)?;
        check_position("facing", rows.facing)?;
        let hash =
            twox_hash::XxHash3_64::oneshot(&to_postcard(&(destination, common.party, common.nearby, common.fights)));
        let formation = hash as u32 | 1;
        let groups = slots.iter().map(|&slot| &self.groups[self.store.slots.group(slot)].settings);
        let is_new = !slots.iter().all(|&slot| self.is_in_formation(slot, formation));
        let Some(widest) = groups.max_by(|a, b| a.radius.total_cmp(&b.radius)).filter(|_| is_new) else {
            return Ok(None);
        };
        let start = |(place, &slot): (usize, &u32)| {
            if let Some(&later) = slots.get(place + AHEAD) {
                self.store.prefetch(later);
            }
            let last = if queued { self.last_waypoint(slot) } else { None };
            last.map_or_else(|| self.store.body(slot).position, |waypoint| waypoint.position)
        };
        let starts = Vec::from_iter(slots.iter().enumerate().map(start));
        let meets_walls = widest.movement != Movement::Fly && !self.level.is_endless();
        let class = meets_walls.then(|| Class::new(widest, self.level));
        let columns = rows.columns as usize;
        let columns = if columns == 0 { (starts.len() - 1).isqrt() + 1 } else { columns.min(starts.len()) };
        let spacing = if rows.spacing == 0.0 { SPACING * widest.radius } else { rows.spacing };
        // Ranks whose bodies overlap would never be in place.
        let spacing = if rows.keeps_shape { spacing.max(TIGHTEST_MARCH * widest.radius) } else { spacing };
        let facing = self.facing_of(&rows, slots, &starts, spacing);
        let places = Box::new(Arrangement::new(class, starts, (rows.center, facing), columns, spacing));
        let marchers = if rows.keeps_shape && slots.len() > 1 { slots.len() as u32 } else { 0 };
        let rank = Rank { facing, keeps_facing: rows.keeps_facing, marchers };
        Ok(Some(Waypoints::Forming(Waypoint { party: 1, formation, rank, ..common }, places)))
    }

    /// Where an agent's orders end.
    fn last_waypoint(&self, slot: u32) -> Option<Waypoint> {
        if let Some(last) = self.orders.backlog.last_errand(slot) {
            return Some(last.waypoint);
        }
        let order = self.orders.moves.get(slot)?;
        Some(order.later.as_ref().and_then(|later| later.last(&self.orders.moves.rounds)).unwrap_or(order.waypoint))
    }

    fn facing_of(&self, rows: &Formation, slots: &[u32], starts: &[Vec3], spacing: f32) -> Vec2 {
        let present = || formation::mean(slots.iter().map(|&slot| self.store.get(slot).1.kinematics.facing));
        let coming = || rows.center.xz() - formation::mean(starts.iter().copied());
        let given = rows.facing.xz().try_normalize();
        let kept = || rows.keeps_facing.then(|| present().try_normalize()).flatten();
        // The way to a point in their midst changes with every step.
        let last = || self.orders.moves.get(slots[0]).and_then(|order| order.waypoint.rank.facing.try_normalize());
        let unchanged = || last().filter(|_| coming().length() < 2.0 * spacing);
        given.or_else(kept).or_else(unchanged).unwrap_or_else(|| coming().normalize_or(Vec2::NEG_Y))
    }

    pub fn dispatch(&mut self, slot: u32, Errand { waypoint, round, queued }: Errand) {
        self.orders.moves.reserve(slot as usize + 1);
        match round {
            None => self.give(slot, waypoint, queued),
            Some(round) => self.patrol(slot, round, waypoint, queued),
        }
    }

    /// Whether an agent has a move order that it has neither completed nor failed.
    fn is_under_way(&self, slot: u32) -> bool {
        let has_arrived = self.store.body(slot).flags.has(Flags::ARRIVED);
        !has_arrived && self.orders.moves.get(slot).is_some_and(|order| order.failure.is_none())
    }

    fn give(&mut self, slot: u32, waypoint: Waypoint, queued: bool) {
        if queued && self.is_under_way(slot) && !self.orders.moves[slot].waypoint.is_post {
            let later = self.orders.moves[slot].later.get_or_insert_default();
            // On a patrol it becomes one more point of the round.
            if later.patrol > 0 {
                later.patrol += 1;
            }
            later.push(Stop::Own(waypoint));
            return self.extend_itinerary(slot);
        }
        // Repeating an order changes nothing, so a script may give it every frame.
        let aim = |own: &Waypoint| (own.position, own.radius, own.nearby, own.fights, own.is_post, own.rank);
        let order = self.orders.moves.get(slot);
        let is_alike = |order: &MoveOrder| order.later.is_none() && aim(&order.waypoint) == aim(&waypoint);
        if waypoint.rank.marchers > 0 || !order.is_some_and(is_alike) {
            self.orders.moves[slot].later = None;
            self.begin(slot, waypoint);
        }
    }

    fn is_on_round(&self, slot: u32, round: u32, fights: bool) -> bool {
        let moves = &self.orders.moves;
        let order = moves.all.get(slot as usize).filter(|order| order.waypoint.fights == fights);
        order.and_then(|order| order.later.as_ref()).is_some_and(|later| later.is_on(round, &moves.rounds))
    }

    fn patrol(&mut self, slot: u32, round: u32, first: Waypoint, queued: bool) {
        if !queued && self.is_on_round(slot, round, first.fights) {
            return;
        }
        let follows = queued && self.is_under_way(slot);
        let moves = &mut self.orders.moves;
        let order = &mut moves.all[slot as usize];
        let mut later = order.later.take().filter(|_| follows).unwrap_or_default();
        let whole = moves.rounds.whole(round);
        later.push(Stop::Shared(whole));
        // With one point there is nowhere to go on to.
        later.patrol = if whole.end > 1 { whole.end as usize } else { 0 };
        later.misses = 0;
        if !follows {
            later.pop(&moves.rounds);
        }
        order.later = Some(later).filter(|later| !later.stops.is_empty());
        if follows {
            self.extend_itinerary(slot);
        } else {
            self.begin(slot, first);
        }
    }

    /// Tells `motion` that an agent's present waypoint is not its last.
    fn extend_itinerary(&mut self, slot: u32) {
        self.store.wake_quietly(slot).0.flags.set(Flags::ONWARD, true);
        self.steer(slot);
    }
}
