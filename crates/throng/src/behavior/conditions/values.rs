//! Terms about what an agent has: its needs and fields, its job, its cargo, and what it was told.

use serde::{Deserialize, Serialize};

use super::{Condition, Inputs, Parser, Span, Subject, Test, Watch};
use crate::behavior::position;
use crate::names::Name;
use crate::sites::units;

const MAX_WORDS: usize = 64;

/// `food < 30`, or `food is low`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Value {
    /// Its place among an agent's needs and fields.
    value: usize,
    span: Span,
}

impl Value {
    pub(super) fn parse(name: &str, parser: &mut Parser) -> Result<Test, String> {
        let value = position("need or field", name, &parser.program.values).map_err(|error| error.to_string())?;
        let span = if parser.takes("is") {
            parser.take_negation();
            let band = parser.word("a band")?;
            parser.program.band(value, band).map_err(|error| error.to_string())?
        } else if let Some(other) = parser.take_compared_value() {
            return Ok(Test::Comparison(Comparison { values: [value, other], span: parser.span()? }));
        } else {
            parser.span()?
        };
        Ok(Test::Value(Self { value, span }))
    }
}

impl Condition for Value {
    const READS: Inputs = Inputs::VALUES;

    fn holds(&self, Subject { context, agent, group, .. }: &Subject, watch: &mut Watch) -> bool {
        if let Some(time) = group.crosses(agent, self.value, self.span, context.clock.now) {
            watch.at_time(time);
        }
        self.span.holds(group.value(agent, self.value, context.clock.now))
    }
}

/// `food < fun`. It holds the span of their difference.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Comparison {
    values: [usize; 2],
    span: Span,
}

impl Condition for Comparison {
    const READS: Inputs = Inputs::VALUES;

    fn holds(&self, Subject { context, agent, group, .. }: &Subject, watch: &mut Watch) -> bool {
        let [first, second] = self.values.map(|value| group.trend(agent, value, context.clock.now));
        let difference = first.plus(-1.0, second);
        if let Some(time) = difference.crosses(self.span, context.clock.now) {
            watch.at_time(time);
        }
        self.span.holds(difference.value)
    }
}

/// `carried >= 5`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Carried(Span);

impl Carried {
    pub(super) fn parse(parser: &mut Parser) -> Result<Test, String> {
        if parser.is_at_comparison() || parser.is_at_end_of_term() {
            return Ok(Test::Carried(Self(parser.span()?)));
        }
        Ok(Test::CarriedGood(CarriedGood(parser.name("a good")?, parser.span()?)))
    }
}

impl Condition for Carried {
    const READS: Inputs = Inputs::CARGO;

    fn holds(&self, subject: &Subject, watch: &mut Watch) -> bool {
        CarriedGood(Name::NONE, self.0).holds(subject, watch)
    }
}

/// `carried wood >= 5`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct CarriedGood(Name, Span);

impl Condition for CarriedGood {
    const READS: Inputs = Inputs::CARGO;

    fn holds(&self, subject: &Subject, _: &mut Watch) -> bool {
        self.1.holds(units(subject.context.behaviors.carried(subject.slot, self.0)))
    }
}

/// `carrying wood`, or with no name any good.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Carrying(Name);

impl Carrying {
    pub(super) fn parse(parser: &mut Parser) -> Result<Test, String> {
        let good = if parser.is_at_end_of_term() { Name::NONE } else { parser.name("a good")? };
        Ok(Test::Carrying(Self(good)))
    }
}

impl Condition for Carrying {
    const READS: Inputs = Inputs::CARGO;

    fn holds(&self, subject: &Subject, _: &mut Watch) -> bool {
        subject.context.behaviors.carried(subject.slot, self.0) > 0
    }
}

/// `job is farmer`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Job(Name);

impl Job {
    pub(super) fn parse(parser: &mut Parser) -> Result<Test, String> {
        parser.expect("is")?;
        parser.take_negation();
        Ok(Test::Job(Self(parser.name("a job")?)))
    }
}

impl Condition for Job {
    const READS: Inputs = Inputs::JOB;

    fn holds(&self, subject: &Subject, _: &mut Watch) -> bool {
        subject.agent.job == self.0
    }
}

/// `told alarm`. It holds the word's place among those that the behaviour listens for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Told(usize);

impl Told {
    pub(super) fn parse(parser: &mut Parser) -> Result<Test, String> {
        let word = parser.word("a word")?;
        let words = &mut parser.program.words;
        let place = words.iter().position(|known| known == word).unwrap_or(words.len());
        if place == MAX_WORDS {
            return Err(format!("a behaviour can listen for {MAX_WORDS} words at most"));
        }
        if place == words.len() {
            words.push(word.to_owned());
        }
        Ok(Test::Told(Self(place)))
    }
}

impl Condition for Told {
    const READS: Inputs = Inputs::WORDS;

    fn holds(&self, subject: &Subject, _: &mut Watch) -> bool {
        subject.agent.words >> self.0 & 1 != 0
    }
}
