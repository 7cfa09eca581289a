//! Sending agents somewhere: one point, a point each, a formation or a patrol.

use std::collections::{BTreeSet, VecDeque};

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{Formation, Itinerary, MoveOrder, OrderContext, Rank, Waypoint, formation};
use crate::agents::{Flags, Movement};
use crate::error::{Error, check, check_position};
use crate::id::AgentId;
use crate::nav::Class;
use crate::packing::to_postcard;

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
#[derive(Default)]
pub(crate) struct Dispatch {
    pub slots: Vec<u32>,
    waypoints: Waypoints,
    queued: bool,
}

#[derive(Default)]
enum Waypoints {
    #[default]
    None,
    Shared(Waypoint),
    /// The same but for its position, of which each agent has its own.
    Own(Waypoint, Vec<Vec3>),
    Patrol(Vec<Waypoint>),
}

impl OrderContext<'_> {
    /// Checks an order, and works out the waypoints of each of `ids` that is alive.
    pub fn prepare_dispatch(
        &mut self,
        ids: &[AgentId],
        destination: &Destination,
        order: Order,
    ) -> Result<Dispatch, Error> {
        let mut slots = Vec::from_iter(ids.iter().filter_map(|&id| self.store.slots.find(id)));
        // An agent that is named twice, as in two merged selections, is one of the party.
        if !matches!(destination, Destination::Each(_)) && !slots.is_sorted_by(|a, b| a < b) {
            let mut seen = BTreeSet::new();
            slots.retain(|&slot| seen.insert(slot));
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
            Destination::Point(point) => Waypoints::Shared(waypoint(point, 0)),
            Destination::Each(ref points) => {
                let living = ids.iter().zip(points).filter(|&(&id, _)| self.store.slots.find(id).is_some());
                Waypoints::Own(waypoint(Vec3::ZERO, 0), living.map(|(_, &point)| point).collect())
            }
            Destination::Formation { center, columns, spacing } => {
                let rows = Formation { columns, spacing, ..Formation::at(center) };
                self.form_up(&slots, destination, rows, waypoint(center, 0), queued)?
            }
            Destination::Ranks(rows) => self.form_up(&slots, destination, rows, waypoint(rows.center, 0), queued)?,
            Destination::Patrol(ref points) => {
                Waypoints::Patrol(points.iter().enumerate().map(|(number, &point)| waypoint(point, number)).collect())
            }
        };
        if let Waypoints::None = waypoints {
            return Ok(Dispatch::default());
        }
        self.orders.moves.reserve(self.store.slots.len());
        if together {
            self.orders.next_order_id = first_id.wrapping_add(count as u32);
        }
        Ok(Dispatch { slots, waypoints, queued })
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
        let ahead = |&slot: &u32| Some(self.orders.moves.get(slot)?.later.as_ref()?.waypoints.len());
        let most_ahead = if order.queued { slots.iter().filter_map(ahead).max().unwrap_or(0) } else { 0 };
        for total in [count, most_ahead + count] {
            check("the number of waypoints", total as f64, 1.0, MAX_WAYPOINTS as f64)?;
        }
        Ok(count)
    }

    fn is_in_formation(&self, slot: u32, formation: u32) -> bool {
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
    ) -> Result<Waypoints, Error> {
        check("spacing", rows.spacing, 0.0, 1000.0)?;
        check_position("facing", rows.facing)?;
        let hash =
            twox_hash::XxHash3_64::oneshot(&to_postcard(&(destination, common.party, common.nearby, common.fights)));
        let formation = hash as u32 | 1;
        let groups = slots.iter().map(|&slot| &self.groups[self.store.slots.group(slot)].settings);
        let is_new = !slots.iter().all(|&slot| self.is_in_formation(slot, formation));
        let Some(widest) = groups.max_by(|a, b| a.radius.total_cmp(&b.radius)).filter(|_| is_new) else {
            return Ok(Waypoints::None);
        };
        let start = |&slot: &u32| match self.orders.moves.get(slot) {
            Some(order) if queued => {
                order.later.as_ref().and_then(|later| later.waypoints.back()).unwrap_or(&order.waypoint).position
            }
            _ => self.store.body(slot).position,
        };
        let starts = Vec::from_iter(slots.iter().map(start));
        let meets_walls = widest.movement != Movement::Fly && !self.level.is_endless();
        let class = meets_walls.then(|| Class::new(widest, self.level));
        let columns = rows.columns as usize;
        let columns = if columns == 0 { (starts.len() - 1).isqrt() + 1 } else { columns.min(starts.len()) };
        let spacing = if rows.spacing == 0.0 { SPACING * widest.radius } else { rows.spacing };
        // Ranks whose bodies overlap would never be in place.
        let spacing = if rows.keeps_shape { spacing.max(TIGHTEST_MARCH * widest.radius) } else { spacing };
        let facing = self.facing_of(&rows, slots, &starts, spacing);
        let places = formation::arrange(self.level, class, &starts, (rows.center, facing), columns, spacing);
        let marchers = if rows.keeps_shape && slots.len() > 1 { slots.len() as u32 } else { 0 };
        let rank = Rank { facing, keeps_facing: rows.keeps_facing, marchers };
        Ok(Waypoints::Own(Waypoint { party: 1, formation, rank, ..common }, places))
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

    /// Gives the order to the agent at `place` among its slots.
    pub fn dispatch(&mut self, dispatch: &Dispatch, place: usize) {
        let slot = dispatch.slots[place];
        match &dispatch.waypoints {
            Waypoints::None => {}
            Waypoints::Shared(waypoint) => self.give(slot, *waypoint, dispatch.queued),
            Waypoints::Own(waypoint, positions) => {
                self.give(slot, Waypoint { position: positions[place], ..*waypoint }, dispatch.queued)
            }
            Waypoints::Patrol(round) => self.patrol(slot, round, dispatch.queued),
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
            later.waypoints.push_back(waypoint);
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

    fn patrol(&mut self, slot: u32, round: &[Waypoint], queued: bool) {
        let order = self.orders.moves.get(slot);
        if !queued && order.is_some_and(|order| order.is_on_patrol(round) && order.waypoint.fights == round[0].fights) {
            return;
        }
        let follows = queued && self.is_under_way(slot);
        let mut waypoints = match self.orders.moves[slot].later.take() {
            Some(later) if follows => later.waypoints,
            _ => VecDeque::new(),
        };
        waypoints.extend(if follows { round } else { &round[1..] });
        if !waypoints.is_empty() {
            // With one point there is nowhere to go on to.
            let patrol = if round.len() > 1 { round.len() } else { 0 };
            self.orders.moves[slot].later = Some(Box::new(Itinerary { waypoints, patrol, misses: 0 }));
        }
        if follows {
            self.extend_itinerary(slot);
        } else {
            self.begin(slot, round[0]);
        }
    }

    /// Tells `motion` that an agent's present waypoint is not its last.
    fn extend_itinerary(&mut self, slot: u32) {
        self.store.wake_quietly(slot).0.flags.set(Flags::ONWARD, true);
        self.steer(slot);
    }
}
