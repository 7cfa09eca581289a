//! Checking that move orders, their destinations and the planner agree with the agents.

use super::destinations::SHARED;
use super::itinerary::{Rounds, Stop};
use super::{Guidance, MoveOrder, Orders, Waypoint};
use crate::agents::{Flags, Groups};
use crate::error::{Invalid, require};
use crate::id::GoalId;
use crate::intent::Intent;
use crate::level::Level;
use crate::math::{MAX_COUNT, is_length, is_position};
use crate::nav::{Bend, Goals, Kind};
use crate::spatial::Store;

impl Orders {
    pub fn validate(&self, level: &Level, groups: &Groups, goals: &Goals, store: &Store) -> Result<(), Invalid> {
        let moves = &self.moves;
        require(moves.all.len() <= store.slots.len(), "a move order has a slot")?;
        require(moves.steering_targets.len() == moves.all.len(), "each move order has a steering target")?;
        // Here a heading is a direction. In an enemy's steering target it is a velocity.
        let are_possible = moves.steering_targets.iter().all(|own| own.is_possible() && own.heading.length() < 2.0);
        require(are_possible, "a steering target is in range")?;
        for (slot, order) in (0..).zip(&moves.all) {
            if order.guidance == Guidance::None {
                require(order.ticket.is_none() && order.later.is_none(), "an agent with no move order waits for none")?;
            } else {
                require(store.slots.is_used(slot), "a move order is a living agent's")?;
                order.validate(&moves.rounds)?;
            }
        }
        let mut shared = moves.rounds.all.values().map(|round| &round.waypoints);
        require(shared.all(|own| !own.is_empty() && own.iter().all(Waypoint::is_possible)), "a round is in range")?;
        self.backlog.validate(moves, &store.slots)?;
        // An empty row is stepped with the rest of its block.
        for (body, steering) in store.rows() {
            let is_steered =
                steering.goal == GoalId::OWN || body.order == GoalId::OWN || steering.intent == Intent::Route;
            require(!is_steered || (steering.slot as usize) < moves.all.len(), "a steered row has a steering target")?;
        }
        self.validate_destinations(goals, store)?;
        self.validate_planner(level, groups)?;
        self.marches.validate(moves)?;
        let is_led = |(&goal, lead): (&GoalId, &super::Lead)| {
            goals.contains(goal) && goals[goal].kind == Kind::Leader && lead.validate().is_ok()
        };
        let leaders = goals.all().iter().filter(|goal| goal.kind == Kind::Leader).count();
        require(self.leads.iter().all(is_led) && leaders == self.leads.len(), "a leader has its goal")?;
        self.births.validate(&store.slots, |_| true)?;
        self.carried.validate(&store.slots, super::Carriage::is_possible)?;
        let is_flagged = |(slot, _)| store.body(slot).flags.has(Flags::CARRIED);
        require(self.carried.iter().all(is_flagged), "a carried agent is flagged")?;
        self.validate_piles()?;
        let rides_are_possible =
            self.rides.iter().all(|ride| ride.ends.into_iter().all(is_position) && is_length(ride.gone));
        require(rides_are_possible, "a ride on a link is in range")
    }

    fn validate_destinations(&self, goals: &Goals, store: &Store) -> Result<(), Invalid> {
        let mut users = vec![0; goals.len()];
        let mut arrived = vec![0; goals.len()];
        for (body, steering) in store.rows().filter(|(body, _)| !body.flags.has(Flags::GONE)) {
            let kind = goals[body.order].kind;
            let order = self.moves.get(steering.slot);
            let is_sent = body.order == GoalId::OWN || kind == Kind::Point;
            require(is_sent == order.is_some(), "an agent is sent to a point just while it has a move order")?;
            let chases = body.order == GoalId::ANY || matches!(kind, Kind::Target | Kind::Leader);
            require(is_sent || chases, "an agent's order names a goal")?;
            require(is_sent || steering.goal != GoalId::OWN, "only a move order gives an agent a goal of its own")?;
            if let Some(order) = order.filter(|_| kind == Kind::Point) {
                let listed = self.destinations.get(order.waypoint.key());
                require(listed == Some(SHARED | u32::from(body.order.0)), "a shared waypoint leads to its goal")?;
            }
            if kind != Kind::Free {
                users[body.order.index()] += 1;
                arrived[body.order.index()] += u32::from(body.flags.has(Flags::ARRIVED));
            }
        }
        for (index, (users, arrived)) in users.into_iter().zip(arrived).enumerate() {
            let goal = &goals[GoalId(index as u16)];
            require(goal.users == users, "a goal counts the agents that were ordered to it")?;
            require(goal.arrived == arrived, "a goal counts the agents that have arrived")?;
            require(goal.kind != Kind::Point || users > 0, "a point goes with its last agent")?;
        }
        let mut points = goals.all().iter().filter(|goal| goal.kind == Kind::Point).count();
        let is_true = |key: u64, entry: u32| {
            if entry & SHARED == 0 {
                let has_key = self.moves.get(entry).is_some_and(|order| order.waypoint.key() == key);
                return has_key && store.body(entry).order == GoalId::OWN;
            }
            let goal = GoalId(entry as u16);
            entry == SHARED | u32::from(goal.0) && goals.contains(goal) && goals[goal].kind == Kind::Point
        };
        require(self.destinations.all(is_true), "a destination leads to its goal or its only agent")?;
        points += (0..self.moves.all.len() as u32).filter(|&slot| self.is_only_agent(slot)).count();
        require(points == self.destinations.len(), "a destination is listed once")
    }

    fn is_only_agent(&self, slot: u32) -> bool {
        self.moves.get(slot).is_some_and(|order| self.destinations.get(order.waypoint.key()) == Some(slot))
    }

    fn validate_planner(&self, level: &Level, groups: &Groups) -> Result<(), Invalid> {
        let planner = &self.planner;
        let counts = [planner.debt as u64, planner.searched, planner.joined];
        require(counts.iter().all(|&count| count < MAX_COUNT), "the planner's counts are in range")?;
        let slots = self.moves.all.len();
        require(planner.queue.slots().all(|slot| (slot as usize) < slots), "a route request has a slot")?;
        for job in &planner.jobs {
            require((job.slot as usize) < slots, "a search has a slot")?;
            let is_current = self.moves[job.slot].ticket == Some(job.ticket);
            require(!is_current || groups.get(job.group).is_ok(), "a search is for a group that exists")?;
            job.query.validate(level)?;
            if let Some(answer) = &job.answer {
                answer.validate(level)?;
            }
        }
        Ok(())
    }
}

impl Waypoint {
    pub(super) fn is_possible(&self) -> bool {
        is_position(self.position) && is_length(self.radius) && self.rank.facing.length() < 1.01
    }
}

impl MoveOrder {
    fn validate(&self, rounds: &Rounds) -> Result<(), Invalid> {
        require(self.waypoint.is_possible(), "a waypoint is in range")?;
        if let Some(later) = &self.later {
            let is_possible = |stop: &Stop| !matches!(stop, Stop::Own(waypoint) if !waypoint.is_possible());
            require(later.stops.iter().all(is_possible), "a later waypoint is in range")?;
            require(later.stretches().all(|stretch| rounds.get(stretch).is_some()), "a stretch is of a round")?;
            require(later.patrol <= later.len() + 1, "a patrol's waypoints are listed")?;
            require((later.misses as u64) < MAX_COUNT, "a patrol's misses are in range")?;
        }
        self.route.validate()?;
        if self.guidance == Guidance::Route {
            let corners = &self.route.corners;
            let corner = self.corner as usize;
            require(corner < corners.len() && (corner > 0 || corners.len() == 1), "the next corner is on the route")?;
            let points = Bend::at(corners, corner).points().len();
            require(usize::from(self.point) < points, "the next point is on its corner")?;
        }
        Ok(())
    }
}
