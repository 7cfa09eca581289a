//! Conditions. Each kind of term is one type, which holds its parser, its test and what wakes an agent for it.

mod combat;
mod parser;
mod progress;
mod sites;
mod time;
mod values;
mod words;

use parser::Parser;
pub(super) use parser::{RESERVED, parse};
use serde::{Deserialize, Serialize};
pub(crate) use words::quote_refused_names;

use super::program::Rule;
use super::scheduling::{Inputs, Watch};
use super::{AgentBehavior, BehaviorContext, GroupBehavior};

/// One kind of term.
trait Condition {
    /// What can change it without warning. An agent whose state has the term is evaluated when one of these changes.
    const READS: Inputs;

    /// Whether it holds. If time alone can change that, it tells `watch` when.
    fn holds(&self, subject: &Subject, watch: &mut Watch) -> bool;

    /// How far it looks, if it reads targets or enemies.
    fn range(&self) -> f32 {
        0.0
    }
}

/// Declares [`Test`] with a variant for each [`Condition`]. One with a word has a `parse`, which reads what follows it.
macro_rules! conditions {
    ($($module:ident::$name:ident $(= $word:literal)?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        pub(super) enum Test {
            $($name($module::$name),)*
        }

        impl Test {
            /// Reads the rest of a term that begins with `word`, if any does.
            fn parse(word: &str, parser: &mut Parser) -> Option<Result<Self, String>> {
                match word {
                    $($($word => Some($module::$name::parse(parser)),)?)*
                    _ => None,
                }
            }

            pub fn reads(&self) -> Inputs {
                match self {
                    $(Self::$name(_) => $module::$name::READS,)*
                }
            }

            pub fn range(&self) -> f32 {
                match self {
                    $(Self::$name(condition) => condition.range(),)*
                }
            }

            fn holds(&self, subject: &Subject, watch: &mut Watch) -> bool {
                match self {
                    $(Self::$name(condition) => condition.holds(subject, watch),)*
                }
            }
        }
    };
}

// Saves store a term by its place here, so a new one goes last.
conditions! {
    values::Value,
    combat::Health = "health",
    values::Carried = "carried",
    time::TimeOfDay = "time",
    time::AfterSeconds = "after",
    time::AfterOnClock,
    progress::Arrived = "arrived",
    progress::Done = "done",
    progress::Failed = "failed",
    combat::TargetWithin = "target",
    combat::EnemyWithin = "enemy",
    combat::Fighting = "fighting",
    combat::Attacked = "attacked",
    values::Job = "job",
    values::Carrying = "carrying",
    sites::Stock = "stock",
    sites::Supply,
    time::Chance = "chance",
    values::Told = "told",
    sites::At = "at",
    sites::Has = "has",
    combat::SeesEnemy = "sees",
    combat::Heard = "heard",
    values::Comparison,
    values::CarriedGood,
    sites::Available = "available",
    time::Scheduled = "scheduled",
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Term {
    pub(super) test: Test,
    negated: bool,
}

/// The numbers from one to another, both included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Span(pub f64, pub f64);

impl Span {
    pub fn holds(self, value: f64) -> bool {
        self.0 <= value && value <= self.1
    }
}

/// The agent that conditions are tested for.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub context: &'a BehaviorContext<'a>,
    pub slot: u32,
    pub agent: &'a AgentBehavior,
    pub group: &'a GroupBehavior,
    /// Differs between the terms of a behaviour, for those that roll dice.
    pub salt: u64,
}

impl Subject<'_> {
    /// Whether all the terms of `rule` hold. If not, `watch` learns what could change the first that does not.
    #[inline]
    pub fn meets(&mut self, rule: &Rule, watch: &mut Watch) -> bool {
        self.meets_all(&rule.terms, rule.transition, watch)
    }

    /// The same for any of the alternatives of a state's condition.
    pub fn meets_any(&mut self, alternatives: &[Vec<Term>], watch: &mut Watch) -> bool {
        alternatives.iter().any(|terms| self.meets_all(terms, u16::MAX, watch))
    }

    /// The same, but `watch` also learns what could end a condition that holds.
    pub fn weighs(&mut self, alternatives: &[Vec<Term>], watch: &mut Watch) -> bool {
        self.salt = u64::MAX >> 32;
        alternatives.iter().any(|terms| terms.iter().all(|term| term.test.holds(self, watch) != term.negated))
    }

    #[inline]
    fn meets_all(&mut self, terms: &[Term], owner: u16, watch: &mut Watch) -> bool {
        for (number, term) in terms.iter().enumerate() {
            self.salt = u64::from(owner) << 8 | number as u64;
            let mut with_term = *watch;
            if term.test.holds(self, &mut with_term) == term.negated {
                *watch = with_term;
                return false;
            }
        }
        true
    }
}
