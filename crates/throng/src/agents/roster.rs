//! Data that only some agents have. It costs nothing while none does.

use serde::{Deserialize, Serialize};

use super::{Slots, entry};
use crate::error::{Invalid, require};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Roster<T> {
    entries: Vec<(u32, T)>,
    /// For each slot, one more than its place among those, or 0. It is empty while they are.
    places: Vec<u32>,
}

impl<T> Default for Roster<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), places: Vec::new() }
    }
}

impl<T> Roster<T> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    fn place(&self, slot: u32) -> Option<usize> {
        (*self.places.get(slot as usize)? as usize).checked_sub(1)
    }

    #[inline]
    pub fn has(&self, slot: u32) -> bool {
        self.place(slot).is_some()
    }

    #[inline]
    pub fn get(&self, slot: u32) -> Option<&T> {
        Some(&self.entries[self.place(slot)?].1)
    }

    pub fn insert(&mut self, slot: u32, value: T) {
        match self.place(slot) {
            Some(place) => self.entries[place].1 = value,
            None => {
                self.entries.push((slot, value));
                *entry(&mut self.places, slot) = self.entries.len() as u32;
            }
        }
    }

    #[inline]
    pub fn remove(&mut self, slot: u32) -> Option<T> {
        let place = self.place(slot)?;
        let (_, value) = self.entries.swap_remove(place);
        self.places[slot as usize] = 0;
        if let Some(&(moved, _)) = self.entries.get(place) {
            self.places[moved as usize] = place as u32 + 1;
        } else if self.entries.is_empty() {
            self.places.clear();
        }
        Some(value)
    }

    /// Inserts `value`, or with none removes what is there.
    pub fn set(&mut self, slot: u32, value: Option<T>) {
        match value {
            Some(value) => self.insert(slot, value),
            None => drop(self.remove(slot)),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        self.entries.iter().map(|(slot, value)| (*slot, value))
    }

    /// A copy of the slots, to go through while the roster changes.
    pub fn slots(&self) -> Vec<u32> {
        self.entries.iter().map(|entry| entry.0).collect()
    }

    /// The same for the share of them whose turn is `tick`, if each has one in `period` ticks.
    pub fn share(&self, tick: u64, period: u64) -> Vec<u32> {
        let [first, end] = [0, 1].map(|next| self.entries.len() * (tick % period + next) as usize / period as usize);
        self.entries[first..end].iter().map(|entry| entry.0).collect()
    }

    pub fn validate(&self, slots: &Slots, is_possible: impl Fn(&T) -> bool) -> Result<(), Invalid> {
        let listed = self.places.iter().filter(|&&place| place > 0).count();
        require(listed == self.entries.len() && self.places.len() <= slots.len(), "a roster places its entries")?;
        for (place, (slot, value)) in self.entries.iter().enumerate() {
            require(self.place(*slot) == Some(place) && slots.is_used(*slot), "a roster lists living agents once")?;
            require(is_possible(value), "a roster's entry is in range")?;
        }
        Ok(())
    }
}
