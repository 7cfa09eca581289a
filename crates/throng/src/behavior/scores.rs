//! Compiling scores and derived values, which are both weighted sums.

use serde::{Deserialize, Serialize};

use super::conditions::{self, Term};
use super::program::within;
use super::{Behavior, Inputs, Need, Program};
use crate::error::{Error, check};
use crate::names::Names;

const MAX_PARTS: f64 = 32.0;
const ALWAYS: &str = "always";
const DISTANCE: &str = "distance";

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sum {
    pub constant: f64,
    /// Needs and fields, each with its weight.
    pub values: Vec<(usize, f64)>,
}

/// A state that is chosen by its score, or all the jobs together.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Candidate {
    /// Unless it is the jobs.
    pub state: Option<u8>,
    pub sum: Sum,
    /// The alternatives of each condition that adds to it, and how much.
    pub bonuses: Vec<(Vec<Vec<Term>>, f64)>,
    /// What each metre to its site adds. That is never above 0, so the rest of the score is its upper bound.
    pub per_metre: f64,
}

fn check_parts(parts: &[(String, f64)]) -> Result<(), Error> {
    check("the number of parts", parts.len() as f64, 0.0, MAX_PARTS)?;
    parts.iter().try_for_each(|part| check("a weight", part.1, -1e9, 1e9))
}

impl Program {
    /// What `need` is derived from.
    pub(super) fn compile_parts(&self, need: &Need) -> Result<Sum, Error> {
        check_parts(&need.derived_from)?;
        let mut sum = Sum::default();
        for (name, weight) in &need.derived_from {
            match super::position("need or field", name, &self.values) {
                Err(_) if name == ALWAYS => sum.constant += weight,
                Ok(value) if self.is_derived(value) => {
                    return within(
                        || format!("\"{name}\""),
                        Err("it is derived too; use the values that it is made of"),
                    );
                }
                value => sum.values.push((value?, *weight)),
            }
        }
        if need.spread != 0.0 && !need.derived_from.is_empty() {
            return Err(Error::BadSite { reason: "a derived value cannot spread; let one of its parts spread" });
        }
        Ok(sum)
    }

    fn compile_scores(
        &mut self,
        parts: &[(String, f64)],
        behavior: &Behavior,
        names: &mut Names,
    ) -> Result<Candidate, String> {
        check_parts(parts).map_err(|error| error.to_string())?;
        let mut candidate = Candidate::default();
        for &(ref part, weight) in parts {
            match (self.values.iter().position(|name| name == part), part.as_str()) {
                (Some(value), _) => candidate.sum.values.push((value, weight)),
                (None, ALWAYS) => candidate.sum.constant += weight,
                (None, DISTANCE) if weight > 0.0 => {
                    return Err("distance counts against a state; give it a weight below 0".into());
                }
                (None, DISTANCE) => candidate.per_metre += weight,
                (None, _) => candidate.bonuses.push((conditions::parse(part, behavior, self, names)?, weight)),
            }
        }
        Ok(candidate)
    }

    pub(super) fn add_candidates(&mut self, behavior: &Behavior, names: &mut Names) -> Result<(), Error> {
        let mut jobs = None;
        for (number, state) in behavior.states.iter().enumerate() {
            let context = |part: &str| format!("the {part} of the state \"{}\"", state.name);
            let condition = conditions::parse(&state.condition, behavior, self, names);
            self.states[number].condition = within(|| context("condition"), condition)?;
            let place = self.candidates.len();
            if state.job_priority > 0 {
                if jobs.is_none() {
                    let candidate = self.compile_scores(&behavior.job_scores, behavior, names);
                    self.candidates.push(within(|| "job_scores".into(), candidate)?);
                }
                self.states[number].candidate = Some(*jobs.get_or_insert(place));
            } else if !state.scores.is_empty() {
                let candidate = within(|| context("scores"), self.compile_scores(&state.scores, behavior, names))?;
                self.candidates.push(Candidate { state: Some(number as u8), ..candidate });
                self.states[number].candidate = Some(place);
            }
        }
        self.add_reads_of_candidates();
        Ok(())
    }

    /// An agent may come to choose in any state, so each reads what any candidate does.
    fn add_reads_of_candidates(&mut self) {
        let mut reads = Vec::new();
        let bonuses = self.candidates.iter().flat_map(|candidate| &candidate.bonuses).flat_map(|bonus| &bonus.0);
        let states = self.states.iter().filter(|state| state.candidate.is_some());
        for term in states.clone().flat_map(|state| &state.condition).chain(bonuses).flatten() {
            reads.push((term.test.reads(), term.test.range()));
        }
        for state in states {
            reads.push((Inputs::WITH_ANY_RULE | Inputs::of_action(state.source.action), state.source.range));
        }
        for state in &mut self.states {
            reads.iter().for_each(|&(inputs, range)| state.add_reads(inputs, range));
        }
    }
}
