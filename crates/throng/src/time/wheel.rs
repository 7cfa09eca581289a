//! A hierarchical timer wheel. Setting a timer takes constant time, and so does passing any stretch that has none.

use serde::{Deserialize, Serialize};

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

    fn insert(&mut self, at: u64, owner: u32) {
        let level = (at ^ self.now).ilog2() / BITS;
        let slot = (at >> (level * BITS)) as usize % SLOTS;
        self.occupied[level as usize] |= 1 << slot;
        self.slots[level as usize * SLOTS + slot].push((at, owner));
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
        }
    }
}
