//! Terms about the time of day, and the time since a state was entered.

use serde::{Deserialize, Serialize};

use super::parser::number_within;
use super::{Condition, Inputs, Parser, Subject, Test, Watch};
use crate::math::{Purpose, Random};
use crate::names::Name;
use crate::time::{DAY, Millis, millis};

/// `time 22:00-07:00`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct TimeOfDay {
    from: Millis,
    to: Millis,
}

impl TimeOfDay {
    pub(super) fn parse(parser: &mut Parser) -> Result<Test, String> {
        let moment = |text: &str| {
            // 7.30 is a time as many countries write it. 7.5, 7.25, 7.50 and 7.75 are numbers of hours.
            let dotted = text
                .split_once('.')
                .filter(|&(_, minute)| minute.len() == 2 && minute < "60" && !["25", "50"].contains(&minute));
            let (hour, minute) = text.split_once(':').or(dotted).unwrap_or((text, "0"));
            let time = millis(number_within(hour, 24.0).ok()? + number_within(minute, 59.0).ok()? / 60.0);
            (time <= DAY).then_some(time)
        };
        let dashes = ['-', '–'];
        let mut word = parser.word("two times")?.to_owned();
        // There may be spaces round the dash.
        while (!word.contains(dashes) || word.ends_with(dashes)) && !parser.is_at_end_of_term() {
            word += parser.word("a time")?;
        }
        match word.split_once(dashes).and_then(|(from, to)| Some((moment(from)?, moment(to)?))) {
            Some((from, to)) if from != to => Ok(Test::TimeOfDay(Self { from: from % DAY, to: to % DAY })),
            _ => Err(format!("\"{word}\" is not a stretch of time such as 22:00-07:00")),
        }
    }
}

impl Condition for TimeOfDay {
    const READS: Inputs = Inputs::TIME_OF_DAY;

    fn holds(&self, subject: &Subject, watch: &mut Watch) -> bool {
        let clock = &subject.context.clock;
        let wait = |edge: Millis| (edge + DAY - 1 - clock.date().0 % DAY) % DAY + 1;
        watch.at_time(clock.now + wait(self.from).min(wait(self.to)));
        wait(self.to) <= wait(self.from)
    }
}

/// `scheduled work`, by the agent's timetable.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Scheduled(Name);

impl Scheduled {
    pub(super) fn parse(parser: &mut Parser) -> Result<Test, String> {
        let word = parser.word("a word of a timetable")?;
        Ok(Test::Scheduled(Self(parser.names.add(word).map_err(|error| error.to_string())?)))
    }
}

impl Condition for Scheduled {
    const READS: Inputs = Inputs::TIME_OF_DAY;

    fn holds(&self, &Subject { context, slot, group, .. }: &Subject, watch: &mut Watch) -> bool {
        let timetable = context.behaviors.extras(slot).timetable.as_deref().unwrap_or(&group.program.timetable);
        let Some((word, left)) = timetable.at(context.clock.date().0 % DAY) else { return false };
        watch.at_time(context.clock.now + left);
        word == self.0
    }
}

/// `after 5 s`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct AfterSeconds(f32);

impl AfterSeconds {
    /// With another unit it is an [`AfterOnClock`].
    pub(super) fn parse(parser: &mut Parser) -> Result<Test, String> {
        let word = parser.word("a time")?;
        let digits = word.trim_end_matches(char::is_alphabetic);
        let number = number_within(digits, 1e6)?;
        let unit = if digits == word { parser.word("s, min or h")? } else { &word[digits.len()..] };
        match unit.to_ascii_lowercase().as_str() {
            "s" | "sec" | "secs" | "second" | "seconds" => Ok(Test::AfterSeconds(Self(number as f32))),
            "min" | "mins" | "minute" | "minutes" => Ok(Test::AfterOnClock(AfterOnClock(millis(number / 60.0)))),
            "h" | "hr" | "hrs" | "hour" | "hours" => Ok(Test::AfterOnClock(AfterOnClock(millis(number)))),
            _ => {
                Err(format!("\"{word}\" has no unit that is known; use s for seconds, or min or h on the game's clock"))
            }
        }
    }
}

impl Condition for AfterSeconds {
    const READS: Inputs = Inputs::empty();

    fn holds(&self, Subject { context, agent, .. }: &Subject, watch: &mut Watch) -> bool {
        let due = agent.entered_tick + context.settings.ticks(self.0);
        if due > context.tick {
            watch.at_tick(due);
        }
        due <= context.tick
    }
}

/// `after 2 h`, on the game's clock.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct AfterOnClock(Millis);

impl Condition for AfterOnClock {
    const READS: Inputs = Inputs::empty();

    fn holds(&self, Subject { context, agent, .. }: &Subject, watch: &mut Watch) -> bool {
        let due = agent.entered_time + self.0;
        if due > context.clock.now {
            watch.at_time(due);
        }
        due <= context.clock.now
    }
}

/// `chance 0.3`, which is rolled once each time that the state is entered.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::behavior) struct Chance(f32);

impl Chance {
    pub(super) fn parse(parser: &mut Parser) -> Result<Test, String> {
        Ok(Test::Chance(Self(parser.number(1.0)? as f32)))
    }
}

impl Condition for Chance {
    const READS: Inputs = Inputs::empty();

    fn holds(&self, &Subject { context, slot, agent, salt, .. }: &Subject, _: &mut Watch) -> bool {
        let seed = context.settings.seed ^ salt << 32;
        Random::new(seed, Purpose::Chance, context.store.slots.id(slot).0, agent.entered_tick).share() < self.0
    }
}
