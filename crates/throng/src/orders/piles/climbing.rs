//! Moving on a pile, and lying in one.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::stacks::{NO_WAY_UP, Spot, Stack};
use super::{Piled, Stage};
use crate::math::{Direction, Purpose, Random, lift, limit};
use crate::orders::{Carriage, OrderContext};

/// The seconds from one vault off a stack to the next. Those who would have to wait make the pile wider.
const VAULT_INTERVAL: f32 = 0.12;
/// An agent reaches a wall's top from this share of its height below it, and clears it by this many metres.
const REACH: f32 = 0.7;
const CLEARANCE: f32 = 0.15;
/// It leaves there with this upward speed.
const HOP: f32 = 2.5;
/// It slides at this many times its speed, and sinks in a stack at this many metres a second.
const SLIDING: f32 = 1.5;
const SINKING: f32 = 7.0;
/// The chance at each survey that a stack's uppermost agent, if it can be spared, sets out for the top.
const RESTLESS: f32 = 0.3;
/// Nobody climbs on to a stack that has this many runners. In a pile that pours, it waits for about this many seconds
/// before it lies down, which widens the pile.
const CROWDED: u16 = 2;
const PATIENCE: f32 = 1.0;
/// The tangents of how far agents lean into the pile, when they lie in it and when they run; and against its wall.
const LEAN: [f32; 2] = [0.9, 0.7];
const LEAN_AT_WALL: f32 = 0.15;

impl OrderContext<'_> {
    fn dice(&self, slot: u32) -> Random {
        Random::new(self.settings.seed, Purpose::Pile, slot.into(), self.tick)
    }

    fn set_stage(&mut self, slot: u32, spot: Spot, stage: Stage) {
        if stage != Stage::Settled {
            self.orders.piles.add_runner(spot);
        }
        self.orders.carried.insert(slot, Carriage::Piled(Piled { spot, stage }));
    }

    fn lean(&mut self, slot: u32, tangent: f32) {
        let steering = self.store.get_mut(slot).1;
        let forward = steering.kinematics.facing.xz().normalize_or(Vec2::X);
        let up = lift(forward * tangent, 1.0).normalize();
        steering.up = Direction::new(up);
        steering.kinematics.facing = lift(forward, -tangent).normalize();
    }

    /// Takes the uppermost agent off each stack that `choose` gives somewhere to go.
    fn unsettle(&mut self, stage: Stage, choose: impl Fn(&Self, &Stack, u32) -> Option<Spot>) {
        for from in Vec::from_iter(self.orders.piles.stacks.values().map(|stack| stack.spot)) {
            let Some(stack) = self.orders.piles.get(from) else { continue };
            let Some(&slot) = stack.members.last() else { continue };
            if let Some(to) = choose(self, stack, slot) {
                self.orders.piles.at(self.level, from, Vec2::ZERO).members.pop();
                self.set_stage(slot, to, stage);
            }
        }
    }

    /// Has agents slide off the stacks that are too tall for their neighbours.
    pub(super) fn topple_piles(&mut self) {
        self.unsettle(Stage::Sliding, |context, stack, slot| {
            context.orders.piles.slide_from(stack, stack.top(), context.dice(slot).below(4) as usize)
        });
    }

    /// Sends up those whom the slope does not need, so that a pile is as tall as its agents can make it.
    pub(super) fn stir_piles(&mut self) {
        self.unsettle(Stage::Climbing, |context, stack, slot| {
            let is_restless = stack.steps > 0 && stack.runners == 0 && context.dice(slot).share() < RESTLESS;
            (is_restless && context.orders.piles.can_spare(stack)).then_some(stack.spot)
        });
    }

    /// Moves the settled agents to their places.
    pub(super) fn hold_stacks(&mut self) {
        let mut places = Vec::new();
        for stack in self.orders.piles.stacks.values() {
            for (layer, &slot) in stack.members.iter().enumerate() {
                let place = stack.berths[slot as usize % 4] + Vec3::Y * (layer as f32 * stack.spot.layer());
                let askew = Random::new(self.settings.seed, Purpose::Pile, slot.into(), 0).heading();
                let lean = if stack.crest.is_some() { LEAN_AT_WALL } else { LEAN[0] };
                places.push((slot, place, stack.heading + 0.6 * askew, lean));
            }
        }
        let stride = SINKING / self.settings.tick_rate as f32;
        for (slot, place, facing, lean) in places {
            let feet = self.store.body(slot).position;
            let next = feet + limit(place - feet, stride);
            if feet.distance_squared(next) < 1e-8 || self.has_room_to(slot, next) {
                self.carry_to(slot, next, facing);
                self.lean(slot, lean);
            } else {
                self.let_go(slot, Vec3::ZERO);
            }
        }
    }

    /// Moves an agent that climbs, slides or vaults.
    pub(super) fn run_on_pile(&mut self, slot: u32, Piled { spot, stage }: Piled) {
        let body = self.store.body(slot);
        let (feet, speed) = (body.position, self.groups[body.group].settings.speed.max(0.5));
        let stack = self.orders.piles.get(spot);
        let (berth, heading) =
            stack.map_or((spot.floor, Vec2::ZERO), |own| (own.berths[slot as usize % 4], own.heading));
        let lean = if stack.is_some_and(|own| own.crest.is_some()) { LEAN_AT_WALL } else { LEAN[1] };
        let (goal, pace) = match stage {
            Stage::Vaulting(crest) if feet.y < crest.y + 0.5 * CLEARANCE => (feet.with_y(crest.y + CLEARANCE), 1.0),
            Stage::Vaulting(crest) => (crest.with_y(feet.y), 1.0),
            _ => (berth.with_y(self.orders.piles.top_at(spot)), if stage == Stage::Sliding { SLIDING } else { 1.0 }),
        };
        let stride = pace * speed / self.settings.tick_rate as f32;
        let next = feet + limit(goal - feet, stride);
        if !self.has_room_to(slot, next) {
            return self.let_go(slot, Vec3::ZERO);
        }
        let way = (goal - feet).xz();
        self.carry_to(slot, next, if stage == Stage::Sliding { heading } else { way.normalize_or_zero() + heading });
        self.lean(slot, lean);
        match stage {
            Stage::Vaulting(crest) if next.xz().distance(crest.xz()) <= stride && next.y >= crest.y => {
                self.jump_off(slot, lift((crest - spot.floor).xz().normalize_or_zero() * speed, HOP));
            }
            Stage::Vaulting(_) => {}
            _ if goal.distance(next) <= 0.3 * spot.side() => self.choose_on_pile(slot, spot, stage),
            _ => {}
        }
    }

    /// An agent has reached the top of the stack at `spot`.
    fn choose_on_pile(&mut self, slot: u32, spot: Spot, stage: Stage) {
        let (body, steering) = self.store.get(slot);
        let (height, facing) = (self.groups[body.group].settings.height, steering.kinematics.facing.xz());
        let (turn, tick) = (self.dice(slot).below(4) as usize, self.tick);
        let heading = self.heading_near(spot).unwrap_or(facing.normalize_or(Vec2::X));
        let stack = self.orders.piles.at(self.level, spot, heading);
        let crest = stack.crest.filter(|crest| stack.top() + REACH * height >= crest.y);
        if let Some(crest) = crest.filter(|_| tick >= stack.next_vault) {
            stack.next_vault = tick + self.settings.ticks(VAULT_INTERVAL);
            return self.set_stage(slot, spot, Stage::Vaulting(crest));
        }
        let piles = &self.orders.piles;
        let Some(stack) = piles.get(spot) else { return };
        let neighbors = || (0..4).filter_map(|way| stack.neighbors[(way + turn) % 4]);
        let steps = |spot: Spot| piles.get(spot).map_or(NO_WAY_UP, |own| own.steps);
        let is_nearer_wall = |next: &Spot| (next.floor - spot.floor).xz().dot(heading) > 0.7 * spot.side();
        let is_higher = |next: &Spot| stage == Stage::Climbing && steps(*next) < stack.steps;
        let has_room = |next: &Spot| piles.get(*next).is_none_or(|own| own.runners < CROWDED);
        let seeks_wall = stage == Stage::Climbing && stack.steps == NO_WAY_UP && stack.crest.is_none();
        let upwards = neighbors()
            .filter(is_higher)
            .find(has_room)
            .or_else(|| neighbors().find(is_nearer_wall).filter(|_| seeks_wall));
        let is_patient = || self.dice(slot).share() * self.settings.ticks(PATIENCE) as f32 >= 1.0;
        if upwards.is_none() && stack.pours && neighbors().any(|next| is_higher(&next)) && is_patient() {
            return;
        }
        // From a stack that is tall enough, the pile grows along the wall.
        let lowest = || neighbors().min_by(|&a, &b| piles.top_at(a).total_cmp(&piles.top_at(b)));
        let is_full = crest.is_some() || !stack.has_room(height);
        let downwards = piles.slide_from(stack, stack.top() + spot.layer(), turn);
        let aside = || lowest().filter(|&next| is_full && piles.top_at(next) < stack.top());
        match (upwards, downwards.or_else(aside)) {
            (Some(next), _) => self.set_stage(slot, next, Stage::Climbing),
            (_, Some(next)) => self.set_stage(slot, next, Stage::Sliding),
            _ if crest.is_some() => {}
            _ if is_full => self.let_go(slot, Vec3::ZERO),
            _ => {
                self.orders.piles.at(self.level, spot, heading).members.push(slot);
                self.set_stage(slot, spot, Stage::Settled);
            }
        }
    }

    /// The heading of the stack at `spot`, or of one beside it.
    fn heading_near(&self, spot: Spot) -> Option<Vec2> {
        let piles = &self.orders.piles;
        let mut beside = crate::level::WAYS.into_iter().filter_map(|way| spot.beside(self.level, way.as_vec2()));
        piles.get(spot).or_else(|| beside.find_map(|spot| piles.get(spot))).map(|stack| stack.heading)
    }
}
