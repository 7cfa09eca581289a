//! Counting the agents that are sent to each place. A place that several share is a goal, which can have a field.

use super::{MoveOrder, OrderContext};
use crate::agents::{Body, Flags, Movement};
use crate::id::GoalId;
use crate::nav::Kind;

/// Marks an entry of `Orders::destinations` as a goal, and not the slot of the only agent that is sent there.
pub(super) const SHARED: u32 = 1 << 31;
/// An order to a point within this many metres of the last one carries on with that one's field or route.
pub(super) const DRIFT: f32 = 8.0;
/// A large order takes a little less than this for each of its agents.
const SECONDS_FOR_AN_AGENT: f32 = 5e-6;

impl OrderContext<'_> {
    /// Climbers, and flyers among solid things, have no routes.
    pub(super) fn needs_a_field(&self, slot: u32) -> bool {
        let movement = self.groups[self.store.slots.group(slot)].settings.movement;
        self.level.has_height() && matches!(movement, Movement::Climb | Movement::Fly)
    }

    /// Counts an agent among those that are sent to its waypoint.
    pub(super) fn join_destination(&mut self, slot: u32) {
        let waypoint = self.orders.moves[slot].waypoint;
        let key = waypoint.key();
        let known = self.orders.destinations.get(key);
        let goal = match known {
            Some(goal) if goal & SHARED != 0 => Some(GoalId(goal as u16)),
            None if !self.needs_a_field(slot) => None,
            _ => self.goals.add(Kind::Point, waypoint.position, waypoint.radius, self.level).ok(),
        };
        let Some(goal) = goal else {
            self.orders.destinations.get_or_insert_with(key, || slot);
            self.store.wake_quietly(slot).0.order = GoalId::OWN;
            return;
        };
        self.orders.destinations.insert(key, SHARED | u32::from(goal.0));
        if let Some(first) = known.filter(|first| first & SHARED == 0) {
            self.join_goal(first, goal);
        }
        self.join_goal(slot, goal);
    }

    fn join_goal(&mut self, slot: u32, goal: GoalId) {
        let body = self.store.wake_quietly(slot).0;
        body.order = goal;
        self.goals.count(goal, 1, body.flags.has(Flags::ARRIVED).into());
    }

    /// Stops counting an agent at its point or its target. A point goes with the last agent that was sent to it.
    pub(super) fn leave_destination(&mut self, slot: u32) {
        self.break_off(slot);
        if let Some(point) = self.uncount(slot) {
            self.remove_goal(point);
        }
    }

    /// The same, but a fight goes on, and it returns the point that is to go.
    pub(super) fn uncount(&mut self, slot: u32) -> Option<GoalId> {
        let body = self.store.get_mut(slot).0;
        let goal = std::mem::replace(&mut body.order, GoalId::ANY);
        let had_arrived = body.flags.has(Flags::ARRIVED);
        body.flags.set(Flags::ARRIVED, false);
        body.set_mark(Body::BRACED, false);
        if goal == GoalId::OWN {
            let key = self.orders.moves[slot].waypoint.key();
            if self.orders.destinations.get(key) == Some(slot) {
                self.orders.destinations.remove(key);
            }
        } else if goal != GoalId::ANY {
            self.goals.count(goal, -1, -i32::from(had_arrived));
            if self.goals[goal].kind == Kind::Point && self.goals[goal].users == 0 {
                self.orders.destinations.remove(self.orders.moves[slot].waypoint.key());
                return Some(goal);
            }
        }
        None
    }

    /// Removes a point that an agent was the last to leave. If its new point is near, that inherits the fields, so
    /// that a script may send agents to a moving point on every tick.
    pub(super) fn retire_point(&mut self, old: GoalId, slot: u32) {
        let new = self.store.body(slot).order;
        let goal = &self.goals[new];
        if goal.kind == Kind::Point && goal.ground.distance(self.goals[old].ground) <= DRIFT {
            self.nav.bequeath(old, new);
        }
        self.remove_goal(old);
    }

    /// An agent is among the first of very many to leave `old`. If its new point is near, that is reached by the same
    /// fields until the last has left.
    pub(super) fn borrow_fields(&mut self, old: GoalId, slot: u32) {
        let new = self.store.body(slot).order;
        let is_point = |goal: GoalId| self.goals.contains(goal) && self.goals[goal].kind == Kind::Point;
        let is_near = || self.goals[new].ground.distance(self.goals[old].ground) <= DRIFT;
        if old != new && is_point(new) && self.goals[new].users <= 2 && is_point(old) && is_near() {
            let seconds = self.orders.moves[slot].waypoint.party as f32 * SECONDS_FOR_AN_AGENT;
            self.nav.lend(old, new, self.tick + self.settings.ticks(seconds) + 1);
        }
    }

    /// Ends an agent's order, whether that is to move or to chase.
    pub fn cancel(&mut self, slot: u32) {
        self.leave_destination(slot);
        self.store.get_mut(slot).0.flags.set(Flags::ROUTED | Flags::ONWARD, false);
        if let Some(order) = self.orders.moves.all.get_mut(slot as usize) {
            *order = MoveOrder::default();
        }
    }
}
