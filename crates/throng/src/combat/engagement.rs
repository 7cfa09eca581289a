//! Carrying out turns: an agent goes for its enemy, swings, and goes back to what it was doing.

use glam::Vec3Swizzles;

use super::{CombatContext, Cue, Enemy, Fighter, Plan, Sighting};
use crate::agents::{AttackKind, Body, Flags, Gait, Stat, entry};
use crate::behavior::{Action, Inputs, Stage};
use crate::id::GoalId;
use crate::intent::{Aim, Intent, Stance, SteeringTarget};
use crate::math::{Purpose, Random};
use crate::nav::Kind;
use crate::orders::Waypoint;
use crate::spatial::Cylinder;
use crate::time::Tick;
use crate::workers::Workers;

/// The seconds between the turns of an agent that follows an enemy.
const TURN: f32 = 0.1;
/// The seconds between its looks for a better one.
const CHECK: f32 = 0.6;
/// The seconds for which it ignores all enemies at the end of its leash.
const LEASHED: f32 = 2.0;
/// One that has strayed this many metres needs a new way back.
const STRAYED: f32 = 0.75;
/// An enemy is leaving from this many metres a second on.
const LEAVING: f32 = 0.3;
const PLANS_PER_PIECE: usize = 256;
/// The turn of an agent that has left the list.
const NEVER: Tick = Tick::MAX;

impl CombatContext<'_> {
    /// Plans the turns that are due, and carries them out in the order of the list.
    pub(super) fn take_turns(&mut self, workers: &Workers) {
        let mut plans = std::mem::take(&mut self.scratch.plans);
        let due = (0..).zip(&self.combat.turns).filter(|(_, turn)| turn.due <= self.tick);
        plans.extend(due.map(|(place, _)| Plan { place, ..Plan::default() }));
        let arena = self.arena();
        workers.for_each(plans.chunks_mut(PLANS_PER_PIECE), |plans| {
            for plan in plans {
                if let Some(slot) = self.store.slots.find(self.combat.turns[plan.place as usize].id) {
                    *plan = Plan { place: plan.place, ..arena.plan(slot, self.stance(slot)) };
                }
            }
        });
        let any_were_due = !plans.is_empty();
        for plan in plans.drain(..) {
            let slot = self.store.slots.find(self.combat.turns[plan.place as usize].id);
            self.combat.turns[plan.place as usize].due = slot.map_or(NEVER, |slot| self.take_turn(slot, plan));
        }
        self.scratch.plans = plans;
        if any_were_due {
            self.combat.turns.retain(|turn| turn.due != NEVER);
        }
    }

    /// How far an agent's orders and state let it fight.
    pub(super) fn stance(&self, slot: u32) -> Stance {
        let body = self.store.body(slot);
        let is_carried = body.flags.has(Flags::CARRIED);
        let is_away = body.flags.has(Flags::ASLEEP)
            || body.has_mark(Body::HIDDEN | Body::SWAPPED)
            || (is_carried && !self.orders.carried.has(slot));
        if is_away || self.combat.is_stunned(slot, body, self.tick) || !self.groups[body.group].is_armed() {
            return Stance::Passive;
        }
        let behavior = self.behaviors.of(slot, body.group).filter(|(agent, _)| agent.stage != Stage::Interrupted);
        // A group that has only fields fights as one with no behaviour does.
        let action = behavior
            .map(|(agent, group)| if group.has_behavior() { group.state(agent).source.action } else { Action::Attack });
        let stance = match (action, self.orders.moves.get(slot)) {
            (Some(Action::Attack | Action::Chase), _) => Stance::Free,
            (Some(action), _) if action != Action::Script => Stance::Passive,
            (_, Some(order)) if order.waypoint.fights => Stance::Free,
            (_, Some(order)) if body.flags.has(Flags::ARRIVED) || order.failure.is_some() => Stance::Stand,
            (_, Some(order)) if order.waypoint.is_held_post() => Stance::Stand,
            (_, Some(_)) => Stance::Passive,
            _ if self.goals[body.order].kind == Kind::Leader => Stance::Free,
            _ if body.order != GoalId::ANY => Stance::Only(body.order),
            _ if body.flags.has(Flags::ROUTED) => Stance::Stand,
            _ => Stance::Free,
        };
        if (is_carried || body.flags.has(Flags::HELD)) && stance != Stance::Passive { Stance::Stand } else { stance }
    }

    /// Carries out an agent's turn, and returns when its next is.
    fn take_turn(&mut self, slot: u32, plan: Plan) -> Tick {
        if self.is_rushing(slot) {
            return self.after(TURN);
        }
        let Some(sighting) = plan.sighting else {
            let place = plan.glimpse.or_else(|| self.last_known_place(slot));
            self.disengage(slot);
            if let Some(place) = place.filter(|_| self.can_search(slot)) {
                self.notice(slot, Cue::Glimpse, place);
            }
            return NEVER;
        };
        let tick = self.tick;
        let id = self.store.slots.id(slot);
        let next_check = self.after(CHECK);
        if !self.store.body(slot).is_engaged() {
            self.combat.fighters[slot as usize].watch = self.watch_of(slot);
        }
        let (body, steering) = self.store.get(slot);
        let group = &self.groups[body.group].settings;
        let fighter = &mut self.combat.fighters[slot as usize];
        let is_new = !body.is_engaged();
        let marches = body.flags.has(Flags::ROUTED) && !body.flags.has(Flags::ARRIVED);
        if is_new {
            fighter.chased = steering.goal;
            fighter.anchor = body.position;
            fighter.lands = 0;
        } else if matches!(sighting.enemy, Enemy::Barrier(_)) {
            fighter.anchor = body.position;
        } else if fighter.enemy != sighting.enemy && marches && self.orders.moves.get(slot).is_some() {
            // On a march each fight has a leash of its own.
            fighter.anchor = body.position;
        }
        fighter.enemy = sighting.enemy;
        if plan.thorough {
            fighter.checks = next_check;
        }

        let attack = &group.attack;
        let towards = (sighting.body.feet - body.position).xz();
        let faces = steering.kinematics.facing.xz().dot(towards) >= 0.95 * towards.length() - 0.05;
        let needs_no_aim = matches!(attack.kind, AttackKind::Contact | AttackKind::Explode);
        let is_poised = faces || needs_no_aim || steering.gait != Gait::Walk;
        let records = &self.combat.records;
        let ticks_for = |seconds: f32| {
            let rate = records.get(slot as usize).map_or(1.0, |own| own.factor(Stat::AttackRate, &group.growth));
            (seconds / rate.max(1e-3) * self.settings.tick_rate as f32 + 0.5) as Tick
        };
        if fighter.lands == 0 && sighting.in_range && is_poised && plan.thorough && tick >= fighter.ready {
            let wind_up = if attack.kind == AttackKind::Contact { 0 } else { ticks_for(attack.wind_up) };
            fighter.lands = tick + wind_up + 1;
            self.events.swings.push(id);
        }
        let lands = fighter.lands != 0 && tick + 1 >= fighter.lands;
        if lands {
            fighter.lands = 0;
            fighter.ready = tick + ticks_for(attack.cooldown).max(1);
        }
        let winds_up = fighter.lands != 0;
        let attack_due = if winds_up { fighter.lands - 1 } else { fighter.ready };
        let keep_distance = attack.keep_distance;
        let is_crowded = keep_distance > 0.0 && Cylinder::of(body.position, group).gap(sighting.body) < keep_distance;

        self.pursue(slot, sighting, plan.stance, winds_up, faces);
        let is_barrier = matches!(sighting.enemy, Enemy::Barrier(_));
        let backs_away = is_crowded && !winds_up && attack_due > tick && plan.stance != Stance::Stand && !is_barrier;
        if backs_away {
            self.back_away(slot, sighting.body, 1.5 * TURN);
        }
        if is_new {
            self.behavior().notify(slot, Inputs::FIGHTING);
            self.raise_alarm(slot, sighting.body.feet);
        }
        if lands {
            self.strike(slot, sighting, plan.thorough);
        }
        let waits = self.store.slots.find(id).is_some_and(|slot| self.store.get(slot).1.intent == Intent::Hold);
        let next = self.after(if waits && faces && !lands && keep_distance == 0.0 { 3.0 * TURN } else { TURN });
        if attack_due > tick { attack_due.min(next) } else { next }
    }

    /// Tells `motion` where an agent's enemy is, and whether to go for it.
    fn pursue(&mut self, slot: u32, sighting: Sighting, stance: Stance, winds_up: bool, faces: bool) {
        let (body, steering) = self.store.get(slot);
        let group = &self.groups[body.group].settings;
        let is_ranged = matches!(
            group.attack.kind,
            AttackKind::Projectile | AttackKind::Cast | AttackKind::Leap | AttackKind::Charge
        );
        let (is_carried, towards) = (body.flags.has(Flags::CARRIED), (sighting.body.feet - body.position).xz());
        let strafes = group.attack.strafe > 0.0 && sighting.in_range && !matches!(sighting.enemy, Enemy::Barrier(_));
        let velocity = sighting.velocity.xz();
        // A swing follows an enemy that would otherwise have left its reach.
        let is_leaving = velocity.dot(towards.normalize_or_zero()) > LEAVING;
        let is_rooted = winds_up && (is_ranged || !is_leaving);
        let stands = stance == Stance::Stand || is_rooted || (sighting.in_range && is_ranged && !strafes);
        let mut sidestep = 0.0;
        if strafes && !stands {
            let round = self.combat.fighters[slot as usize].ready;
            let side = Random::new(self.settings.seed, Purpose::Strafe, slot.into(), round).signed().signum();
            sidestep = side * group.attack.strafe * group.strafe_speed;
        }
        // Walkers go by the distance on the floor.
        let feet = sighting.body.feet + sighting.velocity * (0.5 * TURN);
        let spot = if steering.gait == Gait::Walk { feet.with_y(body.position.y) } else { feet };
        let stirs = !faces || !sighting.in_range || sidestep != 0.0 || !body.is_engaged();
        let aim = Aim::at_enemy(spot, sighting.body.radius, sidestep);
        *entry(&mut self.combat.aims, slot) = SteeringTarget { aim, heading: velocity, ..SteeringTarget::default() };
        self.orders().engage(slot, !stands, sighting.in_range);
        if stirs {
            self.store.wake(slot);
        }
        if is_carried {
            self.orders().face(slot, towards.normalize_or(glam::Vec2::X));
        }
    }

    /// Where an agent last saw the enemy that it is losing, if that lives and its group searches.
    fn last_known_place(&self, slot: u32) -> Option<glam::Vec3> {
        let (body, group) = (self.store.body(slot), self.group_of(slot));
        let enemy = self.combat.enemy_of(slot, body);
        if group.senses.search_time == 0.0 || matches!(enemy, Enemy::Barrier(_)) {
            return None;
        }
        self.arena().find(enemy, group.team, body.position).map(|_| self.combat.aims[slot as usize].aim.spot())
    }

    fn disengage(&mut self, slot: u32) {
        let body = *self.store.body(slot);
        let calm_until = self.after(LEASHED);
        let fighter = &mut self.combat.fighters[slot as usize];
        fighter.listed = false;
        fighter.enemy = Enemy::None;
        fighter.lands = 0;
        if !body.is_engaged() {
            return;
        }
        let Fighter { anchor, watch, .. } = *fighter;
        let leash = self.groups[body.group].settings.attack.leash;
        let strayed = body.position.distance(anchor);
        if leash > 0.0 && strayed > 0.9 * leash {
            fighter.leashed = calm_until;
        }
        let idles = body.order == GoalId::ANY && fighter.chased == GoalId::ANY && self.stance(slot) == Stance::Free;
        let guards = body.flags.has(Flags::ROUTED) || !self.groups[body.group].chases;
        if idles && guards && leash > 0.0 && (strayed > STRAYED || watch != glam::Vec2::ZERO) {
            self.orders().send_to(slot, Waypoint::guard_post(anchor).facing(watch));
        } else {
            self.orders().resume(slot, strayed > STRAYED);
        }
        self.behavior().notify(slot, Inputs::FIGHTING);
    }
}
