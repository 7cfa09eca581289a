//! An agent's own timetable, and its priorities among jobs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{BehaviorContext, Behaviors, Cause, CompiledState, position};
use crate::error::{Error, check};
use crate::id::AgentId;
use crate::names::{Name, Names};
use crate::time::{DAY, Millis, hours, millis};

/// One for each quarter of an hour.
const MAX_ENTRIES: f64 = 96.0;
const MAX_PRIORITIES: f64 = 256.0;

/// Times of day, ascending, each with the word that holds from then on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Timetable(pub Vec<(Millis, Name)>);

impl Timetable {
    pub(super) fn new(entries: &[(f64, String)], names: &mut Names) -> Result<Self, Error> {
        check("the number of entries in a timetable", entries.len() as f64, 0.0, MAX_ENTRIES)?;
        let mut timetable = Vec::new();
        for (hour, word) in entries {
            check("an hour in a timetable", *hour, 0.0, 24.0)?;
            timetable.push((millis(*hour) % DAY, names.add(word)?));
        }
        timetable.sort_by_key(|entry| entry.0);
        Ok(Self(timetable))
    }

    /// The word at `time` of day, and how long it is until the next entry.
    pub(super) fn at(&self, time: Millis) -> Option<(Name, Millis)> {
        let (first, last) = self.0.first().zip(self.0.last())?;
        let next = self.0.partition_point(|entry| entry.0 <= time);
        let word = next.checked_sub(1).map_or(last.1, |present| self.0[present].1);
        Some((word, self.0.get(next).map_or(first.0 + DAY, |entry| entry.0) - time))
    }

    pub fn entries(&self, names: &Names) -> Vec<(f64, String)> {
        self.0.iter().map(|&(time, word)| (hours(time), names.text(word).into())).collect()
    }

    pub(super) fn is_possible(&self, names: &Names) -> bool {
        self.0.is_sorted_by_key(|entry| entry.0)
            && self.0.iter().all(|&(time, word)| time < DAY && names.contains(word))
    }
}

impl Behaviors {
    /// An agent's priority for the job that `state` is.
    pub fn priority(&self, slot: u32, state: &CompiledState) -> u8 {
        let mut own = self.extras(slot).priorities.iter().flat_map(|all| all.iter());
        own.find(|own| own.0 == state.job).map_or(state.source.job_priority, |own| own.1)
    }
}

impl BehaviorContext<'_> {
    /// With no entries, agents go by their behaviour's timetable again.
    pub fn set_timetable(&mut self, ids: &[AgentId], entries: &[(f64, String)]) -> Result<(), Error> {
        let timetable = Some(Arc::new(Timetable::new(entries, self.names)?)).filter(|_| !entries.is_empty());
        self.for_living(ids, |context, slot| {
            context.behaviors.extras_mut(slot).timetable = timetable.clone();
            context.schedule(slot);
        });
        Ok(())
    }

    /// Each of the jobs must be some group's.
    pub fn set_priorities(&mut self, ids: &[AgentId], priorities: &[(String, u8)]) -> Result<(), Error> {
        let states = self.behaviors.groups.iter().flatten().flat_map(|group| &group.program.states);
        let known = Vec::from_iter(states.filter(|state| state.is_a_job()).map(|state| &state.source.name));
        priorities.iter().try_for_each(|(job, _)| position("job", job, &known).map(drop))?;
        self.change_priorities(ids, priorities)?;
        self.for_living(ids, Self::drop_stranded_load);
        Ok(())
    }

    /// Agents keep their priorities for other jobs. One whose own have changed chooses its job again.
    pub fn change_priorities(&mut self, ids: &[AgentId], priorities: &[(String, u8)]) -> Result<(), Error> {
        check("the number of priorities", priorities.len() as f64, 0.0, MAX_PRIORITIES)?;
        let named = priorities.iter().map(|(job, priority)| Ok((self.names.add(job)?, *priority)));
        let changes: Vec<(Name, u8)> = named.collect::<Result<_, Error>>()?;
        let mut last = Arc::new(Vec::new());
        self.for_living(ids, |context, slot| {
            let own = &mut context.behaviors.extras_mut(slot).priorities;
            let mut merged = Vec::from_iter(changes.iter().rev().chain(own.iter().flat_map(|all| all.iter())).copied());
            merged.sort_by_key(|entry| entry.0);
            merged.dedup_by_key(|entry| entry.0);
            if own.as_deref().map_or(merged.is_empty(), |own| *own == merged) {
                return;
            }
            if *last != merged {
                last = Arc::new(merged);
            }
            *own = Some(last.clone());
            if context.behaviors[slot].cause == Cause::Job && !context.is_committed(slot) {
                context.restart(slot);
            }
            context.schedule(slot);
        });
        Ok(())
    }
}
