//! A hierarchical timer wheel. Setting a timer takes constant time, and so does passing any stretch that has none.

use serde::{Deserialize, Serialize};

use crate::error::{Invalid, require};
use crate::math::MAX_COUNT;

const BITS: u32 = 6;
const SLOTS: usize = 1 << BITS;
const LEVELS: usize = 10;
/// Later times than this never come.
const END: u64 = (1 << (BITS * LEVELS as u32)) - 1;

/// A timer lies at the level of the highest digit, in base 64, in which its time differs from the present.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Wheel {
    /// Every timer up to and including this has gone off.
    now: u64,
    slots: Vec<Vec<(u64, u32)>>,
    occupied: [u64; LEVELS],
}

impl Default for Wheel {
    fn default() -> Self {
        Self { now: 0, slots: vec![Vec::new(); LEVELS * SLOTS], occupied: [0; LEVELS] }
    }
}

impl Wheel {
    /// The time that it has been advanced to.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// The earliest time that a timer can be set for.
    pub fn next(&self) -> u64 {
        self.now + 1
    }

    /// Sets a timer for `owner`, unless `armed` says that it has an earlier one. `armed` is 0 while it has none.
    /// Timers cannot be taken back: one that is no longer its owner's `armed` is to be ignored when it goes off.
    pub fn arm(&mut self, armed: &mut u64, at: u64, owner: u32) {
        let at = at.max(self.next());
        if at < END && (*armed <= self.now || at < *armed) {
            *armed = at;
            self.insert(at, owner);
        }
    }

    /// The level and the slot of a timer that is yet to go off.
    #[inline]
    fn place_of(&self, at: u64) -> (usize, usize) {
        let level = (at ^ self.now).ilog2() / BITS;
        (level as usize, (at >> (level * BITS)) as usize % SLOTS)
    }

    fn insert(&mut self, at: u64, owner: u32) {
        let (level, slot) = self.place_of(at);
        self.occupied[level] |= 1 << slot;
        self.slots[level * SLOTS + slot].push((at, owner));
    }

    /// Adds each timer up to and including `to` to `fired`, as its time and owner.
    pub fn advance(&mut self, to: u64, fired: &mut impl Extend<(u64, u32)>) {
        while let Some(level) = self.occupied.iter().position(|&slots| slots != 0) {
            let (slot, shift) = (self.occupied[level].trailing_zeros() as usize, level as u32 * BITS);
            let start = (self.now >> shift & !(SLOTS as u64 - 1) | slot as u64) << shift;
            if start > to {
                break;
            }
            (self.now, self.occupied[level]) = (start, self.occupied[level] & !(1 << slot));
            let mut timers = std::mem::take(&mut self.slots[level * SLOTS + slot]);
            for (at, owner) in timers.drain(..) {
                if at <= to { fired.extend([(at, owner)]) } else { self.insert(at, owner) }
            }
            // A rush passes through many slots, which must not each keep room for it.
            self.slots[level * SLOTS + slot] = if timers.capacity() <= 4096 { timers } else { Vec::new() };
        }
        self.now = self.now.max(to);
    }

    /// Every timer, stale ones too, must have an owner below `owners`.
    pub fn validate(&self, owners: usize) -> Result<(), Invalid> {
        require(self.now < MAX_COUNT, "a wheel's time is in range")?;
        require(self.slots.len() == LEVELS * SLOTS, "a wheel has all its slots")?;
        for (index, timers) in self.slots.iter().enumerate() {
            let level = index / SLOTS;
            let slot = index % SLOTS;
            let is_clear = self.occupied[level] & (1 << slot) == 0;
            require(is_clear == timers.is_empty(), "a wheel marks the slots that hold timers")?;
            for &(at, owner) in timers {
                require(self.now < at && at < END, "a timer is yet to go off")?;
                require(self.place_of(at) == (level, slot), "a timer is in the slot of its time")?;
                require((owner as usize) < owners, "a timer has an owner")?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Purpose, Random};

    #[test]
    fn timers_go_off_exactly_when_a_list_says() {
        let (mut wheel, mut waiting, mut now) = (Wheel::default(), Vec::new(), 0);
        for step in 0..20_000 {
            let dice = |what| Random::new(1, Purpose::Whim, step, what);
            let at = now + 1 + dice(0).below(1 << dice(1).below(30));
            wheel.arm(&mut 0, at, step as u32);
            waiting.push((at, step as u32));
            now += dice(2).below(1 << dice(3).below(22));
            let (mut fired, mut due) = (Vec::new(), Vec::from_iter(waiting.extract_if(.., |timer| timer.0 <= now)));
            wheel.advance(now, &mut fired);
            [&mut fired, &mut due].into_iter().for_each(|timers| timers.sort_unstable());
            assert_eq!(fired, due);
            assert_eq!(wheel.validate(20_000), Ok(()));
        }
    }
}
