//! Choosing a state by its score, and the best job that is open. Nothing here changes anything.

use smallvec::SmallVec;

use super::conditions::{Span, Subject};
use super::prospects::Plan;
use super::scheduling::Watch;
use super::scores::Candidate;
use super::trend::Trend;
use super::{Action, BehaviorContext, Cause, CompiledState, Stage};

/// What an agent should do.
#[derive(Default)]
pub(super) struct Choice<'a> {
    /// The state to enter, unless it goes on as it is.
    pub change: Option<(u8, Cause, Plan)>,
    /// The candidate with the best score among those that it would rather have, but that are not open.
    pub missed: Option<&'a Candidate>,
}

impl<'a> Subject<'a> {
    /// The score of `candidate`, less what distance takes off.
    pub(super) fn score(&mut self, candidate: &Candidate, watch: &mut Watch) -> Trend {
        let sum = self.group.sum(self.agent, &candidate.sum, self.context.clock.now);
        let bonuses = candidate.bonuses.iter().filter(|bonus| self.weighs(&bonus.0, watch));
        sum.raised(bonuses.map(|bonus| bonus.1).sum())
    }

    /// Whether the agent may choose a state now: its condition holds, and it has not just failed.
    pub(super) fn may_choose(&mut self, state: u8, watch: &mut Watch) -> bool {
        let is_backed_off = self.agent.backed_off >> state & 1 != 0 && self.context.tick < self.agent.retry;
        if is_backed_off {
            watch.at_tick(self.agent.retry);
        }
        !is_backed_off && self.meets_any(&self.group.program.states[usize::from(state)].condition, watch)
    }

    /// Among its open jobs of the highest priority, the one whose site has the lowest score; and of equals the first.
    pub(super) fn best_job(&mut self, watch: &mut Watch) -> Option<(u8, Plan)> {
        let (context, slot, states) = (self.context, self.slot, &self.group.program.states);
        let jobs = (0..).zip(states).filter(|(_, state)| state.is_a_job());
        let mut jobs =
            SmallVec::<[_; 16]>::from_iter(jobs.map(|(job, state)| (context.behaviors.priority(slot, state), job)));
        jobs.retain(|job| job.0 > 0);
        jobs.sort_by_key(|job| std::cmp::Reverse(job.0));
        jobs.chunk_by(|a, b| a.0 == b.0).find_map(|equals| {
            let open = equals.iter().filter_map(|&(_, job)| {
                let plan =
                    self.may_choose(job, watch).then(|| context.prospect(slot, &states[usize::from(job)], watch));
                Some((job, plan??))
            });
            open.min_by(|a, b| a.1.score.total_cmp(&b.1.score))
        })
    }

    fn open_state(&mut self, candidate: &Candidate, watch: &mut Watch) -> Option<(u8, Cause, Plan)> {
        let Some(state) = candidate.state else {
            return self.best_job(watch).map(|(job, plan)| (job, Cause::Job, plan));
        };
        let plan = self.context.prospect(self.slot, &self.group.program.states[usize::from(state)], watch)?;
        Some((state, Cause::Score, plan))
    }

    /// The score of what it is doing, with its inertia. It has none once nothing counts for it, as at the end of a shift.
    pub(super) fn present_score(&mut self, candidate: &Candidate, watch: &mut Watch) -> Trend {
        let position = self.context.store.body(self.slot).position;
        let site = self.context.sites.get(self.agent.site).filter(|_| !self.agent.present);
        let distance = site.map_or(0.0, |site| site.position.distance(position));
        let score = self.score(candidate, watch);
        let inertia = if score.value == 0.0 { 0.0 } else { self.group.program.inertia };
        score.raised(candidate.per_metre * f64::from(distance) + inertia)
    }

    /// `watch` learns when, and for what, the choice could come out otherwise.
    pub(super) fn choose(&mut self, watch: &mut Watch) -> Choice<'a> {
        let Subject { context, slot, agent, group, .. } = *self;
        let (state, candidates, now) = (group.state(agent), &group.program.candidates, context.clock.now);
        let is_over = context.is_over(slot, state);
        let mut choice = Choice::default();
        if !(is_over || state.candidate.is_some() || agent.state == 0) || context.is_committed(slot) {
            return choice;
        }
        let until_zero = |watch: &mut Watch, lead: Trend| {
            if let Some(time) = lead.crosses(Span(0.0, 0.0), now) {
                watch.at_time(time);
            }
        };

        // What a rival must beat. One who goes from job to job keeps its inertia.
        let own = state.candidate.filter(|_| !is_over || state.is_a_job()).map(|own| &candidates[own]);
        let mut kept = own.map(|own| self.present_score(own, watch)).filter(|score| score.value > 0.0);
        let is_between_jobs = kept.is_some() && state.is_a_job() && (is_over || agent.done);
        if is_between_jobs {
            match self.best_job(watch) {
                Some((job, plan)) if job == agent.state && !is_over && plan.site == agent.site => {}
                Some((job, plan)) => choice.change = Some((job, Cause::Job, plan)),
                None => (kept, choice.missed) = (None, own),
            }
        }
        if let Some(score) = kept {
            until_zero(watch, score);
        }
        let bar = kept.unwrap_or(Trend::steady(0.0));

        let mut rivals = SmallVec::<[_; 16]>::new();
        for (place, candidate) in candidates.iter().enumerate() {
            let is_weighed = state.candidate == Some(place) && (kept.is_some() || is_between_jobs);
            if !is_weighed && candidate.state.is_none_or(|state| self.may_choose(state, watch)) {
                rivals.push((self.score(candidate, watch), candidate));
            }
        }
        rivals.sort_by(|a, b| b.0.value.total_cmp(&a.0.value));
        let mut best = bar.value;
        for (mut score, candidate) in rivals {
            if score.value > best {
                let Some(change) = self.open_state(candidate, watch) else {
                    choice.missed.get_or_insert(candidate);
                    continue;
                };
                score = score.raised(candidate.per_metre * f64::from(change.2.distance));
                if score.value > best {
                    (best, choice.change) = (score.value, Some(change));
                }
            }
            until_zero(watch, score.plus(-1.0, bar));
        }
        if choice.change.is_none() && kept.is_none() && (state.candidate.is_some() || is_over) && agent.state != 0 {
            choice.change = Some((0, Cause::NothingOpen, Plan::default()));
        }
        choice
    }
}

impl BehaviorContext<'_> {
    /// Whether an agent has no more to do in its state. One that has chosen to go somewhere stays there.
    pub(super) fn is_over(&self, slot: u32, state: &CompiledState) -> bool {
        let agent = &self.behaviors[slot];
        match (agent.stage, state.source.action) {
            (Stage::Over, Action::Go) => state.candidate.is_none(),
            (Stage::Fresh, _) => state.candidate.is_some(),
            (Stage::Over | Stage::Failed, _) => true,
            (Stage::Doing, Action::Eat) => agent.done && !self.has_appetite(slot, state, &mut Watch::default()),
            _ => false,
        }
    }

    /// Whether it has a load or a patient in its arms, or is in the middle of a bite. No score interrupts that.
    pub(super) fn is_committed(&self, slot: u32) -> bool {
        let Some((agent, group)) = self.behavior_of(slot) else { return false };
        matches!(agent.stage, Stage::Walking | Stage::Doing)
            && match group.state(agent).source.action {
                Action::Haul => self.behaviors.extras(slot).load.amount > 0,
                Action::Rescue => self.carries_patient(slot),
                Action::Eat => agent.stage == Stage::Doing && !agent.done,
                _ => false,
            }
    }
}
