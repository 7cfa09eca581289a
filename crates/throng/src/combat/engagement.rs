//! The fight phase: agents notice enemies, go for them, and go back to what they were doing.

use glam::{Vec3, Vec3Swizzles};

use super::World;
use crate::agents::{AttackKind, Body, Flags, Gait, Stat};
use crate::behavior::{Action, Stage};
use crate::combat::{Arena, Foe, Plan, Sighting, entry};
use crate::id::GoalId;
use crate::intent::{Aim, Intent, Stance, Status};
use crate::math::{Purpose, Random};
use crate::orders::Stop;
use crate::time::{Tick, ticks};
use crate::workers::Workers;

/// The seconds between surveys, and so the longest that an enemy goes unnoticed.
const SURVEY: f32 = 0.2;
/// The seconds between the turns of an agent that follows an enemy, and between its looks for a better one.
const TURN: f32 = 0.1;
const CHECK: f32 = 0.6;
/// The seconds for which it follows an attacker at any distance, and ignores all at the end of its leash.
const PROVOKED: f32 = 5.0;
const LEASHED: f32 = 2.0;
/// One that has strayed this many metres needs a new way back.
const STRAYED: f32 = 0.75;
const PLANS_PER_PIECE: usize = 256;

impl World {
    pub(super) fn arena(&self) -> Arena<'_> {
        let Self { level, groups, goals, store, combat, tick, .. } = self;
        Arena { level, groups, goals, store, combat, tick: *tick, tick_rate: self.settings.tick_rate }
    }

    /// The tick that is `seconds` from now, and at least the next.
    pub(super) fn after(&self, seconds: f32) -> Tick {
        self.tick + Tick::from(ticks(seconds, self.settings.tick_rate))
    }

    pub(super) fn survey_period(&self) -> Tick {
        self.after(SURVEY) - self.tick
    }

    pub(super) fn fight(&mut self, workers: &Workers) {
        self.mark_targets();
        self.scout();
        let mut plans = std::mem::take(&mut self.combat.plans);
        let due = (0..).zip(&self.combat.engaged).filter(|(_, engaged)| engaged.1 <= self.tick);
        plans.extend(due.map(|(place, _)| Plan { place, ..Plan::default() }));
        let arena = self.arena();
        workers.for_each(plans.chunks_mut(PLANS_PER_PIECE), |plans| {
            for plan in plans {
                if let Some(slot) = self.store.slots.find(self.combat.engaged[plan.place as usize].0) {
                    let post = self.errands.get(slot).filter(|errand| errand.stop.is_post).map(|own| own.stop.position);
                    *plan = Plan { place: plan.place, ..arena.plan(slot, self.stance(slot), post) };
                }
            }
        });
        let any = !plans.is_empty();
        for plan in plans.drain(..) {
            let slot = self.store.slots.find(self.combat.engaged[plan.place as usize].0);
            self.combat.engaged[plan.place as usize].1 =
                slot.and_then(|slot| self.act(slot, plan)).unwrap_or(Tick::MAX);
        }
        self.combat.plans = plans;
        if any {
            self.combat.engaged.retain(|engaged| engaged.1 != Tick::MAX);
        }
        self.fire_towers();
        self.fly_projectiles(workers);
        self.wear_effects();
    }

    pub(super) fn mark_targets(&mut self) {
        let (marks, widest) = &mut self.combat.marks;
        marks.clear();
        marks.extend(self.goals.of(GoalId::ANY).map(|(id, goal)| (goal.position.x, id)));
        marks.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        *widest = marks.iter().fold(0.0, |most, mark| self.goals[mark.1].radius.max(most));
    }

    /// Alerts this tick's share of the agents that have an enemy near.
    fn scout(&mut self) {
        let (period, prey) = (self.survey_period(), self.groups.prey());
        let watchful = || self.groups.peopled().filter(|group| group.sight() > 0.0);
        if self.tick.is_multiple_of(period) {
            let at_war = |team: u8| {
                Some(self.goals.hostile_teams(team) & prey).filter(|&foes| foes != 0).map(|foes| foes | 1 << team)
            };
            let teams = watchful().filter_map(|group| at_war(group.settings.team)).fold(0, |all, teams| all | teams);
            self.combat.survey.take(&self.store, &self.groups, teams);
        }
        let (mut alerted, survey) = (std::mem::take(&mut self.combat.slots), &self.combat.survey);
        let (turn, widest) = ((self.tick % period) as usize, self.groups.max_radius());
        for square in survey.squares.iter().skip(turn).step_by(period as usize).filter(|square| square.sight > 0.0) {
            if survey.is_near(square, square.sight + widest, self.goals.hostile_teams(square.team)) {
                alerted.extend(survey.members(square).iter().map(|seen| seen.slot));
            }
        }
        for (id, target) in self.goals.of(GoalId::ANY).filter(|(id, _)| id.index() % period as usize == turn) {
            let hunters =
                watchful().filter(|group| group.is_armed() && self.goals.is_hunted(target, group.settings.team));
            if let Some(sight) = hunters.map(|group| group.sight()).reduce(f32::max) {
                self.store.near(target.position.xz(), sight + target.radius.max(target.girth), |body, steering| {
                    let notices = steering.goal != id || target.girth > 0.0 || body.flags.has(Flags::ATTACKING);
                    alerted.extend((notices && body.marks & Body::ENGAGED == 0).then_some(steering.slot));
                });
            }
        }
        for slot in alerted.drain(..) {
            if self.store.slots.is_used(slot) {
                self.enlist(slot);
                let group = self.store.slots.groups[slot as usize];
                let step = self.minds.troupe(group).zip(self.minds.get(slot)).map(|(troupe, mind)| troupe.step(mind));
                step.and_then(|step| step.wary).into_iter().for_each(|_| self.prod(slot));
            }
        }
        self.combat.slots = alerted;
        if (self.tick + period / 2).is_multiple_of(period) {
            self.lay_sieges();
        }
    }

    /// Gives an armed agent a turn in this tick, unless it has one coming.
    pub(super) fn enlist(&mut self, slot: u32) {
        let armed = self.groups[self.store.slots.groups[slot as usize]].is_armed();
        if armed && !std::mem::replace(&mut entry(&mut self.combat.fighters, slot).listed, true) {
            self.combat.engaged.push((self.store.slots.id(slot), self.tick));
        }
    }

    /// An agent turns on the one that hit it, unless it is at blows with another.
    pub(super) fn provoke(&mut self, slot: u32, attacker: crate::AgentId) {
        let body = self.store.body(slot);
        if self.groups[body.group].is_armed() && !body.flags.has(Flags::ATTACKING) && attacker.slot() != slot {
            let until = self.after(PROVOKED);
            let fighter = entry(&mut self.combat.fighters, slot);
            if fighter.lands == 0 {
                (fighter.foe, fighter.provoked, fighter.checks) = (Foe::Agent(attacker), until, 0);
                self.enlist(slot);
            }
        }
    }

    /// How far an agent's orders and state let it fight.
    pub(super) fn stance(&self, slot: u32) -> Stance {
        let body = self.store.body(slot);
        let away = body.flags.has(Flags::ASLEEP | Flags::CARRIED) || body.marks & (Body::HIDDEN | Body::SWAPPED) != 0;
        let stunned = body.marks & Body::PACED != 0 && self.combat.record(slot).stun.at(self.tick) > 0.0;
        let mind = self.minds.get(slot).filter(|mind| mind.stage != Stage::Interrupted);
        let action = mind.zip(self.minds.troupe(body.group)).map(|(mind, troupe)| troupe.step(mind).state.action);
        let stance = match (action, self.errands.get(slot)) {
            _ if away || stunned || !self.groups[body.group].is_armed() => Stance::Passive,
            (Some(Action::Attack | Action::Chase), _) => Stance::Free,
            (Some(action), _) if action != Action::Script => Stance::Passive,
            (_, Some(errand)) if errand.stop.fights => Stance::Free,
            (_, Some(errand)) if body.flags.has(Flags::ARRIVED) || errand.failure.is_some() => Stance::Stand,
            (_, Some(_)) => Stance::Passive,
            _ if body.order != GoalId::ANY => Stance::Only(body.order),
            _ if body.flags.has(Flags::ROUTED) => Stance::Stand,
            _ => Stance::Free,
        };
        if body.flags.has(Flags::HELD) && stance != Stance::Passive { Stance::Stand } else { stance }
    }

    /// Carries out an agent's turn, and returns when its next is.
    fn act(&mut self, slot: u32, plan: Plan) -> Option<Tick> {
        let Some(sighting) = plan.sighting else {
            self.disengage(slot);
            return None;
        };
        let (tick, id, next_check) = (self.tick, self.store.slots.id(slot), self.after(CHECK));
        let (body, steering) = self.store.get_mut(slot);
        let (group, fighter) = (&self.groups[body.group].settings, &mut self.combat.fighters[slot as usize]);
        let is_new = body.marks & Body::ENGAGED == 0;
        if is_new {
            (fighter.chased, fighter.anchor, fighter.lands) = (steering.goal, body.position, 0);
        } else if fighter.foe != sighting.foe && body.flags.has(Flags::ROUTED) && !body.flags.has(Flags::ARRIVED) {
            // On a march each fight has a leash of its own.
            fighter.anchor = if self.errands.get(slot).is_some() { body.position } else { fighter.anchor };
        }
        (fighter.foe, fighter.checks) = (sighting.foe, if plan.thorough { next_check } else { fighter.checks });

        let (attack, towards) = (&group.attack, (sighting.body.feet - body.position).xz());
        let faces = steering.kinematics.facing.xz().dot(towards) >= 0.95 * towards.length() - 0.05;
        let poised = faces || attack.kind == AttackKind::Contact || steering.gait != Gait::Walk;
        let rate =
            || self.combat.records.get(slot as usize).map_or(1.0, |own| own.factor(Stat::AttackRate, &group.growth));
        let span = |seconds: f32| (seconds / rate().max(1e-3) * self.settings.tick_rate as f32 + 0.5) as Tick;
        let starts = fighter.lands == 0 && sighting.in_range && poised && plan.thorough && tick >= fighter.ready;
        if starts {
            let wind_up = if attack.kind == AttackKind::Contact { 0 } else { span(attack.wind_up) };
            fighter.lands = tick + wind_up + 1;
            self.pending.swings.push(id);
        }
        let lands = fighter.lands != 0 && tick + 1 >= fighter.lands;
        if lands {
            (fighter.lands, fighter.ready) = (0, tick + span(attack.cooldown).max(1));
        }
        let (winds_up, due) = (fighter.lands != 0, if fighter.lands != 0 { fighter.lands - 1 } else { fighter.ready });
        self.pursue(slot, sighting, plan.stance, winds_up, faces);
        if is_new {
            self.prod(slot);
        }
        if lands {
            self.strike(slot, sighting, plan.thorough);
        }
        let waits = self.store.slots.find(id).is_some_and(|slot| self.store.get(slot).1.intent == Intent::Hold);
        let next = self.after(if waits && faces && !lands { 3.0 * TURN } else { TURN });
        Some(if due > tick { due.min(next) } else { next })
    }

    /// Tells `motion` where an agent's enemy is, and whether to go for it.
    fn pursue(&mut self, slot: u32, sighting: Sighting, stance: Stance, winds_up: bool, faces: bool) {
        let (body, steering) = self.store.get_mut(slot);
        let (group, foe) = (&self.groups[body.group].settings, sighting.body);
        let ranged = matches!(group.attack.kind, AttackKind::Projectile | AttackKind::Cast);
        let strafes = group.attack.strafe > 0.0 && sighting.in_range && !matches!(sighting.foe, Foe::Barrier(_));
        let stands = stance == Stance::Stand || winds_up || (sighting.in_range && ranged && !strafes);
        let round = self.combat.fighters[slot as usize].ready;
        let side = || Random::new(self.settings.seed, Purpose::Strafe, slot.into(), round).signed().signum();
        let sidestep = if strafes && !stands { side() * group.attack.strafe * group.strafe_speed } else { 0.0 };
        // Walkers go by the distance on the floor.
        let spot = foe.feet.with_y(if steering.gait == Gait::Walk { body.position.y } else { foe.feet.y });
        let intent = if stands { Intent::Hold } else { Intent::Direct };
        let stirs = !faces || !sighting.in_range || sidestep != 0.0 || body.marks & Body::ENGAGED == 0;
        *entry(&mut self.combat.aims, slot) = Aim::at_enemy(spot, foe.radius, sidestep);
        if steering.goal != GoalId::ENEMY {
            steering.nav_cache.forget();
        }
        (body.marks, steering.goal, steering.intent) = (body.marks | Body::ENGAGED, GoalId::ENEMY, intent);
        body.flags.set(Flags::RESIGNED, false);
        body.flags.set(Flags::ATTACKING, sighting.in_range);
        if stirs {
            self.store.wake(slot);
        }
    }

    fn disengage(&mut self, slot: u32) {
        let (body, calm) = (*self.store.body(slot), self.after(LEASHED));
        let (fighter, leash) =
            (&mut self.combat.fighters[slot as usize], self.groups[body.group].settings.attack.leash);
        let (anchor, chased) = (fighter.anchor, fighter.chased);
        (fighter.listed, fighter.foe, fighter.lands) = (false, Foe::None, 0);
        if body.marks & Body::ENGAGED == 0 {
            return;
        }
        let strayed = body.position.distance(anchor);
        if leash > 0.0 && strayed > 0.9 * leash {
            fighter.leashed = calm;
        }
        let idles = body.order == GoalId::ANY && chased == GoalId::ANY && self.stance(slot) == Stance::Free;
        let guards = body.flags.has(Flags::ROUTED) || !self.groups[body.group].chases;
        if idles && guards && leash > 0.0 && strayed > STRAYED {
            self.errands.reserve(self.store.slots.len());
            self.begin(slot, Stop { position: anchor, party: 1, fights: true, is_post: true, ..Stop::default() });
        } else {
            self.resume(slot, strayed > STRAYED);
        }
        self.prod(slot);
    }

    /// Sends an agent back to its order after a fight or a siege, by a new way if it has `strayed`.
    pub(super) fn resume(&mut self, slot: u32, strayed: bool) {
        let (body, steering) = self.store.wake(slot);
        body.marks &= !Body::ENGAGED;
        body.flags.set(Flags::ATTACKING, false);
        (steering.goal, steering.intent, steering.think) = (GoalId::ANY, Intent::Hold, 0);
        steering.status = if steering.status == Status::Falling { steering.status } else { Status::Idle };
        match self.errands.get(slot) {
            Some(_) if strayed => self.set_out(slot),
            Some(_) => self.steer(slot),
            None => {}
        }
    }

    /// The nearest enemy within `range` of an agent, target or not.
    pub(super) fn threat(&self, slot: u32, range: f32) -> Option<Vec3> {
        let body = self.store.body(slot);
        self.arena().threat(body.position, range, self.groups[body.group].settings.team, slot)
    }
}
