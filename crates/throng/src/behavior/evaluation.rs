//! The one point in a tick at which states change.
//!
//! Nothing polls. A thought ends by setting timers for the first moment at which it could come out otherwise, and
//! anything else that could change it prods the agent. Either way it then waits for its own turn among the ticks.

use glam::{Vec3, Vec3Swizzles};

use super::World;
use crate::agents::{Body, Flags, SteeringState};
use crate::behavior::{Action, Cause, Hold, Mind, Program, Stage, Step, Term, Test, Troupe};
use crate::event::Entered;
use crate::id::{GoalId, SiteId};
use crate::math::{Purpose, Random};
use crate::names::Name;
use crate::sites::{Offer, Site, UNIT, units};
use crate::time::{DAY, Millis, Tick, ticks};

/// The ticks between an agent's turns, while it fights, walks, or does anything else.
const INTERVALS: [u64; 3] = [1, 5, 20];
/// The seconds after which a condition on the stock of a whole kind of site is looked at again.
const RECOUNT: f32 = 10.0;
/// The seconds for which an agent counts as attacked after a hit.
const SMARTS: f32 = 3.0;

/// What could change a thought.
#[derive(Default)]
struct Watch {
    tick: Option<Tick>,
    time: Option<Millis>,
    /// For each place.
    sites: [SiteId; 3],
}

fn lower(earliest: &mut Option<u64>, at: Option<u64>) {
    *earliest = earliest.iter().copied().chain(at).min();
}

impl World {
    /// Makes an agent think at its next turn, if it has a behaviour.
    pub(super) fn prod(&mut self, slot: u32) {
        self.think_at(slot, 0);
    }

    fn think_at(&mut self, slot: u32, tick: Tick) {
        let group = self.store.slots.groups[slot as usize];
        let Some((mind, troupe)) = self.minds.get(slot).zip(self.minds.troupe(group)) else { return };
        let state = &troupe.step(mind).state;
        let interval = match state.action {
            _ if state.think_interval > 0 => state.think_interval.into(),
            Action::Chase | Action::Flee | Action::Attack => INTERVALS[0],
            _ => INTERVALS[if mind.stage == Stage::Walking { 1 } else { 2 }],
        };
        let earliest = tick.max(self.minds.ticks.next() - 1);
        let turn = (earliest + u64::from(slot)).next_multiple_of(interval) - u64::from(slot);
        self.minds.ticks.arm(&mut self.minds.all[slot as usize].armed[0], turn + 1, slot);
    }

    fn run_clock(&mut self) {
        let days = self.settings.clock_speed / (self.settings.day_length * f64::from(self.settings.tick_rate));
        self.clock.set_pace(days);
        self.clock.tick();
    }

    /// Runs the clock and the sites with no events, and drops the timers, for a world in which nobody thinks.
    pub(super) fn pass_time_unheard(&mut self) {
        self.run_clock();
        self.sites.advance(self.clock.now, &mut crate::Events::default());
        self.sites.news.clear();
        self.minds.ticks.advance(self.tick + 1, &mut self.minds.fired);
        self.minds.fired.clear();
        self.minds.entered.clear();
    }

    /// Runs the clock and the sites, and lets the agents whose turn it is think, as far as the budget goes.
    pub(super) fn think(&mut self) {
        self.run_clock();
        self.sites.advance(self.clock.now, &mut self.pending);
        self.spread_news();
        self.minds.times.advance(self.clock.now, &mut self.minds.overdue);
        for _ in 0..self.settings.think_budget.saturating_mul(2) {
            let Some((at, slot)) = self.minds.overdue.pop_front() else { break };
            if self.minds[slot].armed[1] == at {
                self.prod(slot);
            }
        }
        let mut fired = std::mem::take(&mut self.minds.fired);
        self.minds.ticks.advance(self.tick + 1, &mut fired);
        for (at, slot) in fired.drain(..) {
            let mind = &mut self.minds.all[slot as usize];
            if mind.armed[0] == at && !std::mem::replace(&mut mind.is_ready, true) {
                self.minds.ready.push_back(self.store.slots.id(slot));
            }
        }
        (self.minds.fired, self.minds.thoughts) = (fired, 0);
        while self.minds.thoughts < self.settings.think_budget as usize {
            let Some(id) = self.minds.ready.pop_front() else { break };
            let Some(slot) = self.store.slots.find(id) else { continue };
            (self.minds[slot].is_ready, self.minds.thoughts) = (false, self.minds.thoughts + 1);
            let troupe = self.minds.troupe(self.store.slots.groups[slot as usize]);
            let program = troupe.filter(|_| !matches!(self.minds[slot].stage, Stage::None | Stage::Interrupted));
            program
                .map(|troupe| troupe.program.clone())
                .into_iter()
                .for_each(|program| self.think_once(slot, &program));
        }
        self.report_states();
    }

    fn think_once(&mut self, slot: u32, program: &Program) {
        let step = &program.steps[usize::from(self.minds[slot].state)];
        self.catch_up(slot, step);
        let (mind, mut watch) = (&self.minds[slot], Watch::default());
        let cooled = mind.entered.0 + u64::from(ticks(program.cooldown, self.settings.tick_rate));
        let is_cooling = mind.cause != Cause::Start && self.tick < cooled;
        let change = match mind.wanted {
            Some(state) => Some((state, Cause::Script)),
            None if is_cooling => None,
            None => self.choose(slot, step, &mut watch),
        };
        let mind = &mut self.minds.all[slot as usize];
        mind.words *= u64::from(is_cooling || mind.wanted.is_some());
        match (change, mind.stage) {
            (Some((state, cause)), _) => {
                self.enter(slot, program, state, cause);
                watch = Watch {
                    tick: Some(self.tick + u64::from(ticks(program.cooldown, self.settings.tick_rate))),
                    ..Watch::default()
                };
            }
            (None, Stage::Fresh) => self.try_action(slot, step, SiteId::NONE),
            (None, _) if is_cooling => {}
            (None, Stage::Failed) if self.tick >= mind.retry => self.try_action(slot, step, SiteId::NONE),
            (None, Stage::Doing) if mind.done => {
                self.repeat(slot, step).unwrap_or_else(|failure| self.upset(slot, failure))
            }
            (None, _) => {}
        }
        lower(&mut watch.tick, is_cooling.then_some(cooled));
        self.keep_watch(slot, program, watch);
    }

    /// Takes in how its walk has ended, and ends a round whose time is up.
    fn catch_up(&mut self, slot: u32, step: &Step) {
        let mind = &mut self.minds[slot];
        let mut acted = match (mind.news.take(), step.state.action) {
            (Some(news), Action::Script) => Ok((mind.arrived, mind.failure) = (news.is_ok(), news.err())),
            (Some(Ok(())), _) if mind.stage == Stage::Walking => self.begin_doing(slot, step),
            (news, _) => news.unwrap_or(Ok(())),
        };
        let mind = &self.minds[slot];
        if acted.is_ok() && mind.stage == Stage::Doing && (1..=self.clock.now + 1).contains(&mind.until) {
            acted = self.end_round(slot, step);
        } else if step.state.action == Action::Flee && matches!(mind.stage, Stage::Walking | Stage::Over) {
            // It stops running once it is safe, and starts again when it is not.
            if self.threat(slot, step.state.range).is_some() == (mind.stage == Stage::Over) {
                self.stop_acting(slot, Stage::Fresh);
                acted = self.start(slot, step, SiteId::NONE);
            }
        }
        acted.unwrap_or_else(|failure| self.upset(slot, failure));
    }

    fn try_action(&mut self, slot: u32, step: &Step, destination: SiteId) {
        self.start(slot, step, destination).unwrap_or_else(|failure| self.upset(slot, failure));
        // What it has begun may have changed its rates, and what holds.
        self.prod(slot);
    }

    fn enter(&mut self, slot: u32, program: &Program, state: u8, cause: Cause) {
        let (step, destination) =
            (&program.steps[usize::from(state)], self.minds[slot].claims[Hold::Destination as usize]);
        self.stop_acting(slot, Stage::Fresh);
        self.trace_change(slot, state, cause);
        let mind = &mut self.minds.all[slot as usize];
        (mind.state, mind.cause, mind.wanted, mind.entered) = (state, cause, None, (self.tick, self.clock.now));
        self.minds
            .entered
            .extend(step.reported.then(|| (self.store.slots.groups[slot as usize], state, self.store.slots.id(slot))));
        self.start(slot, step, destination).unwrap_or_else(|failure| self.upset(slot, failure));
    }

    /// The first rule that holds. Of each before it, `watch` learns what could make it hold.
    fn choose(&self, slot: u32, step: &Step, watch: &mut Watch) -> Option<(u8, Cause)> {
        let (mind, troupe) = (&self.minds[slot], self.minds.troupe(self.store.slots.groups[slot as usize])?);
        let mut rules = step.rules.iter().filter(|rule| {
            let holds = |(number, term): (usize, &Term)| {
                let mut own = Watch { sites: watch.sites, ..Watch::default() };
                let holds =
                    self.test(slot, troupe, term.test, u64::from(rule.transition) << 8 | number as u64, &mut own)
                        != term.negated;
                if !holds {
                    lower(&mut own.tick, watch.tick);
                    lower(&mut own.time, watch.time);
                    *watch = own;
                }
                holds
            };
            let (holds, shunned) =
                (rule.terms.iter().enumerate().all(holds), mind.shunned >> rule.to & 1 != 0 && self.tick < mind.retry);
            lower(&mut watch.tick, (holds && shunned).then_some(mind.retry));
            holds && !shunned
        });
        rules.next().map(|rule| (rule.to, Cause::Transition(rule.transition)))
    }

    /// Whether `test` holds. `watch` learns when that may change, unless the agent is prodded then anyway.
    fn test(&self, slot: u32, troupe: &Troupe, test: Test, salt: u64, watch: &mut Watch) -> bool {
        let (mind, now): (&Mind, _) = (&self.minds[slot], self.clock.now);
        match test {
            Test::Value(value, span) => {
                watch.time = troupe.crosses(mind, value, span, now);
                span.holds(troupe.value(mind, value, now))
            }
            Test::Time(from, to) => {
                let wait = |edge: Millis| (edge + DAY - 1 - self.clock.date().0 % DAY) % DAY + 1;
                watch.time = Some(now + wait(from).min(wait(to)));
                wait(to) <= wait(from)
            }
            Test::AfterSeconds(seconds) => {
                watch.tick = Some(mind.entered.0 + u64::from(ticks(seconds, self.settings.tick_rate)))
                    .filter(|&due| due > self.tick);
                watch.tick.is_none()
            }
            Test::After(time) => {
                watch.time = Some(mind.entered.1 + time).filter(|&due| due > now);
                watch.time.is_none()
            }
            Test::Stock(good, place, span) => {
                let site = self.sites.get(mind.site_at(place));
                let reaches = |level: f64| {
                    site?.stock(good)?.reaches((level.min(1e12) * UNIT as f64).floor().max(0.0) as i64, now)
                };
                watch.time = [span.0, span.0 + 2e-6, span.1 + 2e-6].into_iter().filter_map(reaches).min();
                watch.sites[place as usize] = mind.site_at(place);
                span.holds(units(site.map_or(0, |site| site.amount(good, now))))
            }
            Test::Supply(good, kind, least) => {
                let has = |site: &Site| units(site.spare(good, now)) >= least;
                let wants = if least > 0.0 { Offer::good(good) } else { 0 };
                watch.tick = Some(self.tick + u64::from(ticks(RECOUNT, self.settings.tick_rate)));
                self.sites.find(kind, self.store.get(slot).0.position, wants, has).0.is_some()
            }
            Test::Chance(chance) => {
                Random::new(
                    self.settings.seed ^ salt << 32,
                    Purpose::Chance,
                    self.store.slots.id(slot).0,
                    mind.entered.0,
                )
                .share()
                    < chance
            }
            Test::TargetWithin(range) => self.is_near_a_target(slot, range),
            Test::EnemyWithin(range) => self.threat(slot, range).is_some(),
            Test::Fighting => self.store.body(slot).marks & Body::ENGAGED != 0,
            Test::Attacked => {
                let (hit, smarts) = (self.combat.record(slot).last_hit.1, self.after(SMARTS) - self.tick);
                watch.tick = Some(hit + smarts).filter(|&end| hit > 0 && end > self.tick);
                watch.tick.is_some()
            }
            Test::Health(span) => span.holds(self.store.slots.healths[slot as usize].into()),
            Test::Carried(span) => span.holds(units(mind.cargo.1)),
            Test::Carrying(good) => mind.cargo.1 > 0 && [Name::NONE, mind.cargo.0].contains(&good),
            Test::Arrived => mind.arrived,
            Test::Done => mind.done,
            Test::Failed => mind.failure.is_some(),
            Test::Job(job) => mind.job == job,
            Test::Told(word) => mind.words >> word & 1 != 0,
            Test::At(place) => mind.present && mind.site == mind.site_at(place),
            Test::Has(place) => mind.site_at(place) != SiteId::NONE,
        }
    }

    fn is_near_a_target(&self, slot: u32, range: f32) -> bool {
        let body = self.store.body(slot);
        self.goals
            .nearest_hunted(self.groups[body.group].settings.team, body.position)
            .is_some_and(|nearest| nearest.1 <= range)
    }

    /// Sets the timers for an agent's next thought.
    fn keep_watch(&mut self, slot: u32, program: &Program, mut watch: Watch) {
        let (mind, id) = (&self.minds[slot], self.store.slots.id(slot));
        let step = &program.steps[usize::from(mind.state)];
        lower(&mut watch.tick, (mind.stage == Stage::Failed).then_some(mind.retry));
        match mind.until.checked_sub(1) {
            Some(end) if end <= self.clock.now => watch.tick = Some(0),
            end => lower(&mut watch.time, end),
        }
        // A target that moves prods those who stand near it. One who moves, or has one near, must look for itself.
        let moves = mind.stage == Stage::Walking
            || matches!(step.state.action, Action::Chase | Action::Script | Action::Attack);
        if step.senses.is_some_and(|range| {
            self.goals.of(GoalId::ANY).next().is_some() && (moves || self.is_near_a_target(slot, range))
        }) {
            watch.tick = Some(0);
        }
        // Enemies that come near prod it, and those that die do not.
        if step.wary.is_some_and(|range| self.threat(slot, range).is_some()) {
            lower(&mut watch.tick, Some(self.tick + self.survey_period()));
        }
        let mind = &mut self.minds.all[slot as usize];
        watch.time.into_iter().for_each(|time| self.minds.times.arm(&mut mind.armed[1], time, slot));
        for (own, site) in
            mind.watching.iter_mut().zip(watch.sites).filter(|(own, site)| *site != SiteId::NONE && *own != site)
        {
            if let Some(old) = self.sites.get_mut(std::mem::replace(own, site)) {
                old.watchers
                    .iter()
                    .rposition(|&watcher| watcher == id)
                    .into_iter()
                    .for_each(|place| _ = old.watchers.swap_remove(place));
            }
            self.sites.get_mut(site).into_iter().for_each(|site| site.watchers.push(id));
        }
        watch.tick.into_iter().for_each(|tick| self.think_at(slot, tick));
    }

    /// Prods the agents that a target at `position` may have come within the senses of. If it `is_new`, also those who
    /// are on the move, and had nothing to look for.
    pub(super) fn alarm(&mut self, position: Vec3, is_new: bool) {
        let steps = self.minds.troupes.iter().flatten().flat_map(|troupe| &troupe.program.steps);
        let Some(range) = steps.filter_map(|step| step.senses).reduce(f32::max) else { return };
        let mut near = Vec::new();
        let mut look = |body: &Body, steering: &SteeringState| {
            let senses = self
                .minds
                .get(steering.slot)
                .zip(self.minds.troupe(body.group))
                .and_then(|(mind, troupe)| troupe.step(mind).senses);
            near.extend(
                senses
                    .filter(|&range| is_new || body.position.distance(position) <= range + 1.0)
                    .map(|_| steering.slot),
            );
        };
        self.store.near(position.xz(), range + 1.0, &mut look);
        if is_new {
            let rows = self.store.movers.bodies.iter().zip(&self.store.movers.steerings);
            rows.filter(|(body, _)| !body.flags.has(Flags::GONE)).for_each(|(body, steering)| look(body, steering));
        }
        near.into_iter().for_each(|slot| self.prod(slot));
    }

    fn report_states(&mut self) {
        self.minds.entered.sort_unstable();
        for run in self.minds.entered.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (group, ids) = (run[0].0, run.iter().map(|entry| entry.2).collect());
            let step = self.minds.troupe(group).and_then(|troupe| troupe.program.steps.get(usize::from(run[0].1)));
            self.pending.entered.extend(step.map(|step| Entered { group, state: step.state.name.clone(), ids }));
        }
        self.minds.entered.clear();
    }
}
