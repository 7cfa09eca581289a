//! When a spawner's waves begin, and how many agents are due on each tick.

/// The most agents that one spawner adds in a tick, so that a large wave does not hold up a frame.
const MOST_IN_A_TICK: u64 = 4096;
/// The seconds that a spawner waits after it has found too few places.
const RETRY: f64 = 0.5;
/// Sums of ticks' lengths are out by less than this.
const ROUNDING: f64 = 1e-6;

/// A spawner's timing, in seconds of game time.
pub struct Waves {
    pub count: u64,
    /// What each wave has more than the last.
    pub growth: u64,
    /// Agents in a second. At 0 a wave comes at once.
    pub rate: f64,
    /// At 0 they go on for good.
    pub waves: u64,
    pub delay: f64,
    pub interval: f64,
    pub waits_for_deaths: bool,
    /// At 0 there is no limit.
    pub max_alive: u64,
}

/// How far a spawner has got.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    /// How many waves have begun.
    pub wave: u64,
    /// The agents of the present wave that are still to come.
    left: u64,
    /// The time since the last wave ended.
    waited: f64,
    /// The agents that the rate allows now.
    credit: f64,
    /// The time until it looks for places again.
    pause: f64,
}

/// A [`Progress`] as saves hold it.
pub(super) type StoredProgress = (u64, u64, [f64; 3]);

impl Progress {
    pub(super) fn stored(self) -> StoredProgress {
        (self.wave, self.left, [self.waited, self.credit, self.pause])
    }

    pub(super) fn of((wave, left, [waited, credit, pause]): StoredProgress) -> Self {
        Self { wave, left, waited, credit, pause }
    }

    pub fn is_finished(&self, waves: u64) -> bool {
        self.left == 0 && waves != 0 && self.wave >= waves
    }

    pub(super) fn has_spawned(&self, waves: &Waves) -> bool {
        self.wave > 1 || self.left < waves.count
    }

    /// Lets a tick of `seconds` pass, with so many of the group `alive`. Returns whether a wave begins.
    pub(super) fn advance(&mut self, waves: &Waves, seconds: f64, alive: u64) -> bool {
        if self.left > 0 {
            self.credit = self.credit.min(1.0) + waves.rate * seconds;
            self.pause -= seconds;
            return false;
        }
        let is_first = self.wave == 0;
        if self.is_finished(waves.waves) || (waves.waits_for_deaths && !is_first && alive > 0) {
            return false;
        }
        if self.waited + ROUNDING < if is_first { waves.delay } else { waves.interval } {
            self.waited += seconds;
            return false;
        }
        let left = waves.count.saturating_add(waves.growth.saturating_mul(self.wave));
        *self = Self { wave: self.wave.saturating_add(1), left, credit: 1.0, ..Self::default() };
        true
    }

    /// How many agents should be spawned on this tick.
    pub(super) fn due(&self, waves: &Waves, alive: u64) -> u64 {
        let by_rate = if waves.rate == 0.0 { u64::MAX } else { (self.credit + ROUNDING) as u64 };
        let by_limit = if waves.max_alive == 0 { u64::MAX } else { waves.max_alive.saturating_sub(alive) };
        if self.pause > 0.0 { 0 } else { self.left.min(by_rate).min(by_limit).min(MOST_IN_A_TICK) }
    }

    /// Of those that were `due`, so many were `spawned`.
    pub(super) fn count(&mut self, due: u64, spawned: u64, seconds: f64) {
        self.left -= spawned;
        self.credit = (self.credit - spawned as f64).max(0.0);
        self.pause = if spawned < due { RETRY } else { 0.0 };
        self.waited = seconds;
    }
}
