//! What makes an agent due for an evaluation. Nothing polls.
//!
//! Code that changes something calls `notify` with that [`Inputs`], and the agent is scheduled if its state reads it.
//! What changes with time alone is foreseen instead: an evaluation ends by setting timers from its [`Watch`]. Either way
//! the agent then waits for its own turn among the ticks.

use glam::{Vec3, Vec3Swizzles};

use super::{Action, BehaviorContext, Behaviors, Program, Stage};
use crate::agents::{Body, Flags, SteeringState};
use crate::event::Failure;
use crate::id::{GoalId, GroupId, SiteId};
use crate::orders::OrderListener;
use crate::time::{Millis, Tick};

/// The ticks between an agent's turns while it fights, while it walks, and otherwise.
const FIGHTING_INTERVAL: u64 = 1;
const WALKING_INTERVAL: u64 = 5;
const INTERVAL: u64 = 20;

bitflags::bitflags! {
    /// What a condition or an action can read, that can change without warning.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Inputs: u32 {
        /// A script has set one of its needs or fields.
        const VALUES = 1;
        /// It was hurt, thrown, woken or put elsewhere.
        const HARM = 1 << 1;
        const HEALING = 1 << 2;
        const JOB = 1 << 3;
        const CARGO = 1 << 4;
        /// It was told a word.
        const WORDS = 1 << 5;
        /// A script has set the time of day.
        const TIME_OF_DAY = 1 << 6;
        /// It was given a site, or has lost one.
        const CLAIMS = 1 << 7;
        /// The stock of a site that it watches.
        const STOCK = 1 << 8;
        /// It has begun or ended a fight.
        const FIGHTING = 1 << 9;
        /// A target has come near.
        const TARGETS = 1 << 10;
        /// An enemy agent is near.
        const ENEMIES = 1 << 11;
        /// It has heard a noise or an alarm.
        const NOISE = 1 << 12;
        /// What it sees. `ENEMIES` wakes it for that.
        const SIGHT = 1 << 13;
    }
}

impl Inputs {
    /// These wake an agent whether its state reads them or not. An evaluation spends the budget and polls conditions on
    /// stock, so taking one out changes the simulation version.
    pub(super) const IN_EVERY_STATE: Self = Self::HEALING
        .union(Self::JOB)
        .union(Self::CARGO)
        .union(Self::WORDS)
        .union(Self::TIME_OF_DAY)
        .union(Self::CLAIMS)
        .union(Self::STOCK)
        .union(Self::FIGHTING);
    /// The same, in each state that has a transition.
    pub(super) const WITH_ANY_RULE: Self = Self::VALUES.union(Self::HARM);

    pub(super) fn of_action(action: Action) -> Self {
        match action {
            Action::Eat => Self::VALUES | Self::HARM,
            Action::Flee => Self::TARGETS | Self::ENEMIES,
            _ => Self::empty(),
        }
    }
}

/// The first moment at which an evaluation could come out otherwise, and the sites whose stock could change it.
#[derive(Clone, Copy, Default)]
pub(super) struct Watch {
    tick: Option<Tick>,
    time: Option<Millis>,
    /// For each [`Place`](super::Place).
    pub sites: [SiteId; 3],
    /// A bit for each topic that it waits on.
    pub topics: u64,
}

impl Watch {
    pub fn at_tick(&mut self, tick: Tick) {
        self.tick = Some(self.tick.map_or(tick, |earliest| earliest.min(tick)));
    }

    pub fn at_time(&mut self, time: Millis) {
        self.time = Some(self.time.map_or(time, |earliest| earliest.min(time)));
    }
}

impl Behaviors {
    /// Has an agent evaluated at its first turn from `tick` on, if it has a behaviour.
    fn schedule_at(&mut self, slot: u32, group: GroupId, tick: Tick) {
        let Some((agent, group)) = self.of(slot, group) else { return };
        let state = &group.state(agent).source;
        let interval = match state.action {
            _ if state.think_interval > 0 => state.think_interval.into(),
            Action::Chase | Action::Flee | Action::Attack => FIGHTING_INTERVAL,
            _ if matches!(agent.stage, Stage::Walking | Stage::Queuing) => WALKING_INTERVAL,
            _ => INTERVAL,
        };
        let earliest = tick.max(self.tick_timers.next() - 1);
        let turn = (earliest + u64::from(slot)).next_multiple_of(interval) - u64::from(slot);
        self.tick_timers.arm(&mut self.agents[slot as usize].tick_timer, turn + 1, slot);
    }

    /// Schedules an agent of `group`, if its state reads one of the inputs that have `changed`.
    #[inline]
    pub fn notify(&mut self, slot: u32, group: GroupId, changed: Inputs) {
        if self.of(slot, group).is_some_and(|(agent, own)| own.state(agent).reads.intersects(changed)) {
            self.schedule_at(slot, group, 0);
        }
    }
}

impl OrderListener for Behaviors {
    fn move_ended(&mut self, slot: u32, group: GroupId, result: Result<(), Failure>) -> bool {
        let Some(stage) = self.in_charge(slot).map(|agent| agent.stage) else { return true };
        self[slot].move_result = Some(result);
        self.schedule_at(slot, group, 0);
        !matches!(stage, Stage::Walking | Stage::Queuing)
    }
}

impl BehaviorContext<'_> {
    /// Schedules an agent whose own action or state has moved on, whatever its conditions read.
    pub(super) fn schedule(&mut self, slot: u32) {
        self.behaviors.schedule_at(slot, self.store.slots.group(slot), 0);
    }

    /// Schedules an agent, if its state reads one of the inputs that have `changed`.
    pub fn notify(&mut self, slot: u32, changed: Inputs) {
        self.behaviors.notify(slot, self.store.slots.group(slot), changed);
    }

    /// Notifies the agents that a target at `position` may have come within the range of. If it `is_new`, also those who
    /// are on the move, and had nothing to look for.
    pub fn notify_of_target(&mut self, position: Vec3, is_new: bool) {
        let states = self.behaviors.groups.iter().flatten().flat_map(|group| &group.program.states);
        let Some(longest) = states.filter_map(|state| state.target_range).reduce(f32::max) else { return };
        let mut near = Vec::new();
        let mut look = |body: &Body, steering: &SteeringState| {
            if let Some((agent, group)) = self.behaviors.of(steering.slot, body.group)
                && let Some(range) = group.state(agent).target_range
                && (is_new || body.position.distance(position) <= range + 1.0)
            {
                near.push(steering.slot);
            }
        };
        self.store.near(position.xz(), longest + 1.0, &mut look);
        if is_new {
            for (body, steering) in self.store.movers.bodies.iter().zip(&self.store.movers.steerings) {
                if !body.flags.has(Flags::GONE) {
                    look(body, steering);
                }
            }
        }
        for slot in near {
            self.notify(slot, Inputs::TARGETS);
        }
    }

    /// Notifies those who watch a site's stock. They watch it again with their next evaluation.
    pub fn notify_of_stock(&mut self, id: SiteId) {
        let Some(site) = self.sites.get_mut(id) else { return };
        let watchers = std::mem::take(&mut site.watchers);
        self.for_living(&watchers, |context, slot| {
            for watched in context.behaviors[slot].watching.iter_mut().filter(|watched| **watched == id) {
                *watched = SiteId::NONE;
            }
            context.notify(slot, Inputs::STOCK);
        });
    }

    /// Moves the agents whose timers have gone off to the list of the ready.
    pub(super) fn fire_timers(&mut self) {
        self.behaviors.clock_timers.advance(self.clock.now, &mut self.behaviors.overdue);
        for _ in 0..self.settings.think_budget.saturating_mul(2) {
            let Some((at, slot)) = self.behaviors.overdue.pop_front() else { break };
            if self.behaviors[slot].clock_timer == at {
                self.schedule(slot);
            }
        }
        let behaviors = &mut *self.behaviors;
        behaviors.tick_timers.advance(self.tick + 1, &mut behaviors.fired);
        for (at, slot) in behaviors.fired.drain(..) {
            let agent = &mut behaviors.agents[slot as usize];
            if agent.tick_timer == at && !agent.is_ready {
                agent.is_ready = true;
                behaviors.ready.push_back(self.store.slots.id(slot));
            }
        }
    }

    /// Sets the timers for an agent's next evaluation.
    pub(super) fn keep_watch(&mut self, slot: u32, program: &Program, mut watch: Watch) {
        let agent = &self.behaviors[slot];
        let state = &program.states[usize::from(agent.state)];
        if agent.stage == Stage::Failed {
            watch.at_tick(agent.retry);
            watch.topics |= state.topic;
        }
        match agent.until.checked_sub(1) {
            Some(end) if end <= self.clock.now => watch.at_tick(0),
            Some(end) => watch.at_time(end),
            None => {}
        }
        // A target that moves notifies those who stand near it. One who moves, or has one near, must look for itself.
        let moves = agent.stage == Stage::Walking
            || matches!(state.source.action, Action::Chase | Action::Script | Action::Attack | Action::Follow);
        if let Some(range) = state.target_range
            && self.goals.of(GoalId::ANY).next().is_some()
            && (moves || self.has_target_within(slot, range))
        {
            watch.at_tick(0);
        }
        // Enemies that come near notify it, and those that die do not.
        if state.enemy_range.is_some_and(|range| self.nearest_enemy(slot, range).is_some()) {
            watch.at_tick(self.tick + self.combat.scan_period(self.settings));
        }
        self.wait_on_topics(slot, &mut watch);
        self.set_timers(slot, watch);
    }

    #[inline]
    pub(super) fn set_timers(&mut self, slot: u32, watch: Watch) {
        if let Some(time) = watch.time {
            self.behaviors.clock_timers.arm(&mut self.behaviors.agents[slot as usize].clock_timer, time, slot);
        }
        self.watch_sites(slot, watch.sites);
        if let Some(tick) = watch.tick {
            self.behaviors.schedule_at(slot, self.store.slots.group(slot), tick);
        }
    }

    fn watch_sites(&mut self, slot: u32, sites: [SiteId; 3]) {
        let id = self.store.slots.id(slot);
        for (watched, site) in self.behaviors[slot].watching.iter_mut().zip(sites) {
            if site == SiteId::NONE || *watched == site {
                continue;
            }
            if let Some(old) = self.sites.get_mut(*watched)
                && let Some(place) = old.watchers.iter().rposition(|&watcher| watcher == id)
            {
                old.watchers.swap_remove(place);
            }
            *watched = site;
            if let Some(site) = self.sites.get_mut(site) {
                // The dead stay on the list until it is full, since finding each of them would take long.
                if site.watchers.len().is_power_of_two() {
                    site.watchers.retain(|&watcher| self.store.slots.find(watcher).is_some());
                }
                site.watchers.push(id);
            }
        }
    }

    /// Keeps every agent's timers at their length in seconds, when the tick rate has changed by `factor`.
    pub fn rescale_timers(&mut self, factor: f64) {
        let tick = self.tick;
        let scaled = |ticks: u64| (ticks as f64 * factor) as u64;
        for slot in 0..self.behaviors.agents.len() as u32 {
            let agent = &mut self.behaviors[slot];
            agent.entered_tick = tick.saturating_sub(scaled(tick - agent.entered_tick));
            agent.retry = tick + scaled(agent.retry.saturating_sub(tick));
            self.schedule(slot);
        }
    }
}
