//! Why an agent does what it does, in sentences.

use super::conditions::Subject;
use super::scheduling::Watch;
use super::scores::Candidate;
use super::{BehaviorContext, Cause, CompiledState, Stage};
use crate::event::Failure;

/// It follows "because".
fn reason(failure: Failure) -> &'static str {
    match failure {
        Failure::NoRoute => "it has found no route",
        Failure::InsideWall => "the place is inside a wall",
        Failure::OutsideLevel => "the place is outside the level",
        Failure::TooManyGoals => "the world has too many goals",
        Failure::NoSiteFree => "the sites that would do are taken",
        Failure::NoSite => "it has no site for that",
        Failure::SiteGone => "its site was removed or disabled",
        Failure::Empty => "the goods that it needs are not there",
        Failure::Full => "there is no room for more",
        Failure::Finished => "there is nothing left to do",
        Failure::Disturbed => "it was disturbed",
        Failure::LeaderGone => "its leader has gone",
        Failure::NoSiteExists => "there is no site of that kind",
        Failure::SiteDisabled => "all sites of that kind are disabled",
        Failure::SiteUnreachable => "no way leads to the site",
        Failure::OutOfRange => "the nearest site is beyond its search range",
        Failure::NoAccess => "it lacks the access to get to the site",
        Failure::QueueFull => "the line at the site is full",
        Failure::NoJob => "none of its jobs is open",
        Failure::NoPartner => "there is nobody to do it with",
    }
}

impl BehaviorContext<'_> {
    /// One sentence for its state, and one for each transition, score and job that it weighs.
    pub fn explain(&self, slot: u32) -> Vec<String> {
        let Some((agent, group)) = self.behavior_of(slot).filter(|(_, group)| group.has_behavior()) else {
            return vec!["It has no behaviour.".into()];
        };
        let mut subject = Subject { context: self, slot, agent, group, salt: 0 };
        let mut lines = vec![subject.describe_state()];
        lines.extend(agent.failure.map(|failure| format!("That has failed, because {}.", reason(failure))));
        if agent.stage == Stage::Interrupted {
            lines.push("A script has taken it from its behaviour; release gives it back.".into());
            return lines;
        }
        for alternatives in group.state(agent).rules.chunk_by(|a, b| a.transition == b.transition) {
            let holds = alternatives.iter().any(|rule| subject.meets(rule, &mut Watch::default()));
            let (to, when) = (alternatives[0].to, group.reason(Cause::Transition(alternatives[0].transition)));
            let verdict = match holds {
                false => format!("waits for `{when}`"),
                true if subject.is_backed_off(to) => "holds, but that state has just failed".into(),
                true => "holds".into(),
            };
            lines.push(format!(
                "The transition to \"{}\" {verdict}.",
                group.program.states[usize::from(to)].source.name
            ));
        }
        for candidate in &group.program.candidates {
            subject.describe_candidate(candidate, &mut lines);
        }
        lines
    }
}

impl Subject<'_> {
    fn is_backed_off(&self, state: u8) -> bool {
        self.agent.backed_off >> state & 1 != 0 && self.context.tick < self.agent.retry
    }

    fn describe_state(&self) -> String {
        let cause = match self.agent.cause {
            Cause::Start => "it started there".into(),
            Cause::Script => "a script said so".into(),
            Cause::Score => "that had the best score".into(),
            Cause::Job => "that was its best open job".into(),
            Cause::NothingOpen => "nothing else was open".into(),
            Cause::Transition(_) => format!("`{}` held", self.group.reason(self.agent.cause)),
        };
        let stage = match self.agent.stage {
            Stage::Walking => " and on its way",
            Stage::Queuing => " and waiting its turn",
            Stage::Over => " and done",
            _ => "",
        };
        format!("It is in \"{}\"{stage}, because {cause}.", self.group.state(self.agent).source.name)
    }

    fn describe_candidate(&mut self, candidate: &Candidate, lines: &mut Vec<String>) {
        let (watch, program) = (&mut Watch::default(), &self.group.program);
        let state = self.group.state(self.agent);
        let is_present = state.candidate.is_some_and(|own| std::ptr::eq(&program.candidates[own], candidate))
            && !self.context.is_over(self.slot, state);
        let name = candidate
            .state
            .map_or("Doing a job".into(), |own| format!("\"{}\"", program.states[usize::from(own)].source.name));
        let score = self.score(candidate, watch).value;
        let scored = |distance: f32| format!("{name} scores {:.1}", score + candidate.per_metre * f64::from(distance));
        lines.push(match candidate.state {
            _ if is_present && score != 0.0 => {
                let score = self.present_score(candidate, watch).value;
                format!("{name} scores {score:.1}, of which {:.1} is inertia.", program.inertia)
            }
            Some(own) => match self.verdict(own) {
                Ok(distance) => format!("{}.", scored(distance)),
                Err(reason) => format!("{}, but is passed over, because {reason}.", scored(0.0)),
            },
            None => format!("{}.", scored(self.best_job(watch).map_or(0.0, |(_, plan)| plan.distance))),
        });
        if candidate.state.is_none() {
            let jobs = (0..).zip(&program.states).filter(|(_, job)| job.is_a_job());
            lines.extend(jobs.map(|(number, job)| self.describe_job(number, job, is_present)));
        }
    }

    fn describe_job(&mut self, number: u8, job: &CompiledState, is_at_work: bool) -> String {
        let priority = self.context.behaviors.priority(self.slot, job);
        let verdict = match self.verdict(number) {
            _ if is_at_work && number == self.agent.state => "is the one that it does".into(),
            _ if priority == 0 => "is never taken".into(),
            Ok(_) => "is open".into(),
            Err(reason) => format!("is passed over, because {reason}"),
        };
        format!("The job \"{}\" has priority {priority} and {verdict}.", job.source.name)
    }

    /// The distance to where a state would begin, or why it cannot be chosen.
    fn verdict(&mut self, number: u8) -> Result<f32, String> {
        let (watch, state) = (&mut Watch::default(), &self.group.program.states[usize::from(number)]);
        if self.is_backed_off(number) {
            return Err("it has just failed".into());
        } else if !self.may_choose(number, watch) {
            return Err(format!("`{}` does not hold", state.source.condition));
        }
        let plan = self.context.prospect(self.slot, state, watch);
        plan.map(|plan| plan.distance).ok_or_else(|| reason(self.context.hindrance(self.slot, state)).into())
    }
}
