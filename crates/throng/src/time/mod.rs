//! Ticks and the frames that they are drawn in, the game's clock, and timers on either.

mod clock;
mod pacer;
mod wheel;

pub(crate) use clock::{Clock, DAY, HOUR, Millis, hours, millis};
pub use clock::{Date, hours_between};
pub use pacer::{Demand, Pacer, Plan};
pub(crate) use wheel::Wheel;

/// A count of simulation steps.
pub type Tick = u64;

/// The number of ticks nearest to `seconds`, and at least one.
pub(crate) fn ticks(seconds: f32, tick_rate: u32) -> u32 {
    ((seconds * tick_rate as f32 + 0.5) as u32).max(1)
}

/// A tick's share of work that is budgeted for a sixtieth of a second. It is never less than that, nor more than four
/// times as much.
pub(crate) fn per_tick(budget: usize, tick_rate: u32) -> usize {
    budget * 60 / tick_rate.clamp(15, 60) as usize
}

/// Turns uneven frame times into whole ticks and a remainder to draw with.
#[derive(Clone, Debug, Default)]
pub struct FrameClock {
    /// Time not yet simulated, in ticks.
    owed: f64,
}

impl FrameClock {
    /// Rounding must not turn frames of exactly one tick into a frame of none and a frame of two.
    const SLACK: f64 = 1e-4;

    /// Adds a frame of `seconds` and returns how many ticks to run. Time beyond `max_ticks` is dropped, so that a slow
    /// machine plays slowly and does not fall ever further behind.
    pub fn advance(&mut self, seconds: f64, tick_rate: u32, max_ticks: u32) -> u32 {
        let added = seconds * f64::from(tick_rate);
        if added.is_finite() && added > 0.0 {
            self.owed += added;
        }
        let due = (self.owed + Self::SLACK).floor();
        self.owed = (self.owed - due).max(0.0);
        (due as u32).min(max_ticks)
    }

    /// How far the frame lies between the last two ticks, from 0 to 1.
    pub fn blend(&self) -> f32 {
        self.owed as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_of_one_tick_run_one_tick_each() {
        let mut clock = FrameClock::default();
        assert!((0..100_000).all(|_| clock.advance(f64::from(1.0_f32 / 60.0), 60, 4) == 1));
    }

    #[test]
    fn short_frames_add_up_and_long_ones_are_capped() {
        let mut clock = FrameClock::default();
        assert_eq!(clock.advance(0.025, 10, 4), 0);
        assert_eq!(clock.blend(), 0.25);
        assert_eq!(clock.advance(0.075, 10, 4), 1);
        assert_eq!(clock.advance(10.0, 10, 4), 4);
        assert_eq!(clock.advance(f64::NAN, 10, 4), 0);
    }
}
