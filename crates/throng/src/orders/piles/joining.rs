//! Who joins a pile, who jumps down from a wall, and who leaves a pile.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::stacks::{Spot, crest_ahead};
use super::{Piled, Stage};
use crate::agents::{Body, Flags, Gait, Movement, SteeringState};
use crate::level::Area;
use crate::math::lift;
use crate::orders::{Carriage, OrderContext};
use crate::time::Tick;

/// An agent is at a wall or an edge within this many metres beyond its body.
const AT_HAND: f32 = 0.6;
/// It is held up below this share of its speed.
const HELD_UP: f32 = 0.5;
/// It jumps down with this upward speed, and at least this forward one.
const HOP: [f32; 2] = [2.5, 3.0];

impl OrderContext<'_> {
    /// The unit direction to an agent's goal, if no route leads there from `feet`.
    fn barred_way(&self, body: &Body, steering: &SteeringState, feet: Vec3) -> Option<Vec2> {
        let goal = match self.orders.moves.get(steering.slot) {
            Some(order) => order.waypoint.position,
            None => Some(&self.goals[steering.goal]).filter(|goal| goal.enabled)?.ground,
        };
        let graph = &self.nav.networks[self.groups.graph_for(&self.groups[body.group], steering.slot)].graph;
        let node = |point: Vec3| self.level.floor_under(point).map(crate::nav::Node::from);
        let joins =
            node(feet).zip(node(goal)).filter(|_| graph.is_ready()).and_then(|(from, to)| graph.joins(from, to));
        // Beside a wall the body does not fit its own cell, and the graph cannot say.
        let has_failed = || self.orders.moves.get(steering.slot).is_some_and(|order| order.failure.is_some());
        let is_barred =
            joins.map_or_else(|| body.flags.has(Flags::STRANDED | Flags::CARRIED) || has_failed(), |is| !is);
        (goal - feet).xz().try_normalize().filter(|_| is_barred)
    }

    /// Looks at this tick's share of the moving agents, each of which has a turn in `period` ticks.
    pub(super) fn admit_to_piles(&mut self, period: Tick) {
        let movers = &self.store.movers;
        let [first, end] =
            [0, 1].map(|next| movers.bodies.len() * (self.tick % period + next) as usize / period as usize);
        let busy = Flags::INTANGIBLE | Flags::KNOCKED | Flags::HELD;
        let mut barred = Vec::new();
        for (body, steering) in movers.bodies[first..end].iter().zip(&movers.steerings[first..end]) {
            let piles = self.groups[body.group].settings.movement == Movement::Pile;
            if piles
                && !body.flags.has(busy)
                && !body.has_mark(Body::ENGAGED | Body::HIDDEN)
                && steering.gait == Gait::Walk
            {
                barred.extend(self.barred_way(body, steering, body.position).map(|way| (steering.slot, way)));
            }
        }
        for (slot, way) in barred {
            self.meet_barrier(slot, way);
        }
    }

    fn meet_barrier(&mut self, slot: u32, way: Vec2) {
        let body = *self.store.body(slot);
        let (level, group, feet) = (self.level, &self.groups[body.group].settings, body.position);
        let (reach, speed) = (group.radius + AT_HAND + level.frame.cell, group.speed);
        let Some(spot) = Spot::near(level, feet, group.radius).next() else { return };
        let piles = &self.orders.piles;
        let ahead = Spot::near(level, feet, group.radius).take(if piles.is_empty() { 0 } else { 4 });
        let met =
            ahead.filter_map(|spot| piles.get(spot)).find(|own| !own.members.is_empty() && own.heading.dot(way) > 0.0);
        let is_held_up = body.velocity.xz().dot(way) < HELD_UP * speed && body.wish.dot(way) >= 0.0;
        let is_at_wall = || crest_ahead(level, feet, way, reach).is_some();
        let foot =
            met.map(|own| (own.spot, own.heading)).or_else(|| (is_held_up && is_at_wall()).then_some((spot, way)));
        if let Some((spot, heading)) = foot.filter(|&(spot, _)| piles.get(spot).is_none_or(|own| own.runners == 0)) {
            self.orders.piles.at(level, spot, heading).runners += 1;
            return self.pick_up(slot, Carriage::Piled(Piled { spot, stage: Stage::Climbing }));
        }
        if foot.is_some() {
            return self.drive(slot, Vec3::ZERO);
        }
        let beyond = feet + lift(way * reach, 0.0);
        let is_at_edge = || {
            let lower =
                level.floor_under(beyond).filter(|&cell| level.floor(cell).height < feet.y - level.settings.max_step);
            lower.is_some() && level.walk_to(feet, beyond.xz()).is_none() && self.has_room_to(slot, beyond)
        };
        if is_at_edge() {
            self.jump_off(slot, lift(way * speed.max(HOP[1]), HOP[0]));
        } else if !piles.is_empty() {
            // The crowd before it may yet go up a pile.
            self.store.wake(slot).0.flags.set(Flags::RESIGNED, false);
        }
    }

    pub(super) fn jump_off(&mut self, slot: u32, velocity: Vec3) {
        self.let_go(slot, velocity);
        if self.orders.moves.get(slot).is_some() {
            self.orders.piles.airborne.push(self.store.slots.id(slot));
        }
    }

    pub(super) fn reroute_the_landed(&mut self) {
        for id in std::mem::take(&mut self.orders.piles.airborne) {
            match self.store.slots.find(id) {
                Some(slot) if self.store.get(slot).1.gait == Gait::Fall => self.orders.piles.airborne.push(id),
                Some(slot) => self.renew_way(slot),
                None => {}
            }
        }
    }

    /// Lets an agent fall from its pile if it was thrown; or, when it `is_due`, if the pile no longer lies on its way.
    pub(super) fn leaves_pile(&mut self, slot: u32, piled: Piled, is_due: bool) -> bool {
        let (body, steering) = self.store.get(slot);
        let thrown = body.flags.has(Flags::KNOCKED).then_some(steering.kinematics.drive);
        let is_of_use = || {
            let heading = self.orders.piles.get(piled.spot).map(|stack| stack.heading);
            let way = self.barred_way(body, steering, piled.spot.floor);
            let is_ahead = way.is_some_and(|way| heading.is_none_or(|heading| heading.dot(way) > -0.2));
            self.piles(slot) && (is_ahead || body.is_engaged() || matches!(piled.stage, Stage::Vaulting(_)))
        };
        let leaves = thrown.is_some() || (is_due && !is_of_use());
        if leaves {
            self.let_go(slot, thrown.unwrap_or_default());
        }
        leaves
    }

    /// Brings down the stacks in and beside `area`, whose cells have changed. Their agents will pile up again.
    pub(in crate::orders) fn fell_piles(&mut self, area: Area) {
        if self.orders.piles.is_empty() {
            return;
        }
        let frame = self.level.frame;
        let is_near =
            |spot: Spot| area.grown((2.0 * spot.side() * frame.scale) as i32 + 1).contains(frame.column(spot.floor));
        for (slot, _) in self.piled().into_iter().filter(|(_, piled)| is_near(piled.spot)) {
            self.let_go(slot, Vec3::ZERO);
        }
        self.orders.piles.stacks.retain(|_, stack| !is_near(stack.spot));
    }
}
