//! Terms about how an agent's action is going. They read no input, since the action schedules the agent itself.

use serde::{Deserialize, Serialize};

use super::{Condition, Inputs, Parser, Subject, Test, Watch};

/// `arrived`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Arrived;

impl Arrived {
    pub(super) fn parse(_: &mut Parser) -> Result<Test, String> {
        Ok(Test::Arrived(Self))
    }
}

impl Condition for Arrived {
    const READS: Inputs = Inputs::empty();

    fn holds(&self, subject: &Subject, _: &mut Watch) -> bool {
        subject.agent.arrived
    }
}

/// `done`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Done;

impl Done {
    pub(super) fn parse(_: &mut Parser) -> Result<Test, String> {
        Ok(Test::Done(Self))
    }
}

impl Condition for Done {
    const READS: Inputs = Inputs::empty();

    fn holds(&self, subject: &Subject, _: &mut Watch) -> bool {
        subject.agent.done
    }
}

/// `failed`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Failed;

impl Failed {
    pub(super) fn parse(_: &mut Parser) -> Result<Test, String> {
        Ok(Test::Failed(Self))
    }
}

impl Condition for Failed {
    const READS: Inputs = Inputs::empty();

    fn holds(&self, subject: &Subject, _: &mut Watch) -> bool {
        subject.agent.failure.is_some()
    }
}
