//! The game's clock. Needs, stocks and work go by it, so changing its pace reschedules nothing.

use serde::{Deserialize, Serialize};

use crate::error::{Invalid, require};
use crate::math::MAX_COUNT;

/// Milliseconds on the game's clock.
pub(crate) type Millis = u64;

pub(crate) const HOUR: Millis = 3_600_000;
pub(crate) const DAY: Millis = 24 * HOUR;

pub(crate) fn millis(hours: f64) -> Millis {
    (hours * HOUR as f64).round() as Millis
}

pub(crate) fn hours(millis: Millis) -> f64 {
    millis as f64 / HOUR as f64
}

/// The hours from one time of day to the next time that it is the other: 9 from 22 to 7.
pub fn hours_between(from: f64, to: f64) -> f64 {
    (to - from).rem_euclid(24.0)
}

/// A moment on the game's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date(pub(crate) Millis);

impl Date {
    /// The day, from 1.
    pub fn day(self) -> u64 {
        self.0 / DAY + 1
    }

    /// The hour, from 0 to 23.
    pub fn hour(self) -> u32 {
        (self.0 % DAY / HOUR) as u32
    }

    /// The minute, from 0 to 59.
    pub fn minute(self) -> u32 {
        (self.0 % HOUR / 60_000) as u32
    }

    /// The hours since the last midnight.
    pub fn time_of_day(self) -> f64 {
        hours(self.0 % DAY)
    }

    /// The hours since the midnight that began day 1.
    pub fn hours(self) -> f64 {
        hours(self.0)
    }

    /// Each whole hour after `earlier`, up to and including this moment.
    pub fn hours_since(self, earlier: Self) -> impl Iterator<Item = Self> {
        (earlier.0 / HOUR + 1..=self.0 / HOUR).map(|hour| Self(hour * HOUR))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Clock {
    /// How long it has run. This never goes back, whatever it is set to.
    pub now: Millis,
    /// What it showed at 0.
    pub offset: i64,
    /// Where it stood when its pace last changed, the ticks since, and what each adds.
    anchor: f64,
    ticks: u64,
    pace: f64,
}

impl Default for Clock {
    /// A clock that stands at 06:00 on day 1.
    fn default() -> Self {
        Self::at([0, 6 * HOUR])
    }
}

impl Clock {
    /// A clock on which the first of these times has passed, and that shows the second.
    pub fn at([now, shown]: [Millis; 2]) -> Self {
        Self { now, offset: shown as i64 - now as i64, anchor: now as f64, ticks: 0, pace: 0.0 }
    }

    pub fn date(&self) -> Date {
        Date(self.now.saturating_add_signed(self.offset))
    }

    fn exact(&self) -> f64 {
        self.anchor + self.ticks as f64 * self.pace
    }

    pub fn tick(&mut self) {
        self.ticks += 1;
        self.now = self.exact().round() as Millis;
    }

    /// `days` is how many go by in a tick.
    pub fn set_pace(&mut self, days: f64) {
        if self.pace != days * DAY as f64 {
            (self.anchor, self.ticks, self.pace) = (self.exact(), 0, days * DAY as f64);
        }
    }

    pub fn skip(&mut self, time: Millis) {
        self.anchor += time as f64;
        self.now = self.exact().round() as Millis;
    }

    /// Turns its hands within the present day. No time passes.
    pub fn set_time_of_day(&mut self, time: Millis) {
        self.offset += (time % DAY) as i64 - (self.date().0 % DAY) as i64;
    }

    pub fn validate(&self) -> Result<(), Invalid> {
        let is_in_range = self.now < MAX_COUNT && self.ticks < MAX_COUNT && self.offset.unsigned_abs() < MAX_COUNT;
        require(is_in_range, "the clock's time is in range")?;
        require(self.anchor >= 0.0 && self.pace >= 0.0 && self.pace.is_finite(), "the clock runs forwards")?;
        require(self.now == self.exact().round() as Millis, "the clock's time follows from its pace")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_takes_its_length_and_durations_cross_midnight() {
        let mut clock = Clock::default();
        clock.set_pace(1.0 / (1200.0 * 7.0));
        clock.set_time_of_day(millis(23.5));
        (0..1200 * 7).for_each(|_| clock.tick());
        assert_eq!((clock.now, clock.date().day(), clock.date().hour(), clock.date().minute()), (DAY, 2, 23, 30));
        assert_eq!((hours_between(22.0, 7.0), hours_between(7.0, 22.0)), (9.0, 15.0));
    }
}
