//! A column that knows which of its entries have changed, so that keeping a copy of it costs only those.

use std::ops::{Deref, Index, IndexMut};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) struct Column<T> {
    items: Vec<T>,
    /// A bit for each entry that may have changed since it was last copied. Any entry beyond these may have too, so
    /// there are none until the first copy.
    changed: Vec<u64>,
}

impl<T> Column<T> {
    #[inline(always)]
    fn mark(&mut self, index: usize) {
        if let Some(word) = self.changed.get_mut(index / 64) {
            *word |= 1 << (index % 64);
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.mark(index);
        self.items.get_mut(index)
    }

    /// Counts every entry as changed.
    pub fn all_mut(&mut self) -> &mut Vec<T> {
        self.changed.clear();
        &mut self.items
    }

    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    /// Makes it at least `length` long.
    #[inline]
    pub fn grow_to(&mut self, length: usize)
    where
        T: Default,
    {
        if self.items.len() < length {
            self.items.resize_with(length, T::default);
        }
    }

    /// The entry of `slot`, which it grows to have.
    #[inline]
    pub fn entry(&mut self, slot: u32) -> &mut T
    where
        T: Default,
    {
        self.grow_to(slot as usize + 1);
        &mut self[slot as usize]
    }

    /// Brings `copy` up to date with `assign`. It must be the column that was last given here, or else an empty one.
    pub fn update_copy(&mut self, copy: &mut Self, mut assign: impl FnMut(&mut T, &T))
    where
        T: Default,
    {
        let length = self.items.len();
        let known = copy.items.len().min(length).min(64 * self.changed.len().min(copy.changed.len()));
        copy.items.resize_with(length, T::default);
        for (number, (own, other)) in self.changed.iter().zip(&copy.changed).enumerate() {
            let mut bits = own | other;
            while bits != 0 {
                let index = 64 * number + bits.trailing_zeros() as usize;
                if index < known {
                    assign(&mut copy.items[index], &self.items[index]);
                }
                bits &= bits - 1;
            }
        }
        for (to, from) in copy.items[known..].iter_mut().zip(&self.items[known..]) {
            assign(to, from);
        }
        // The bits beyond the end are set, for the entries that either may gain.
        for changed in [&mut self.changed, &mut copy.changed] {
            changed.clear();
            changed.resize(length / 64, 0);
            changed.push(u64::MAX << (length % 64));
        }
    }
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Column<T> {
    fn from(items: Vec<T>) -> Self {
        Self { items, changed: Vec::new() }
    }
}

impl<T> FromIterator<T> for Column<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T: Clone> Clone for Column<T> {
    fn clone(&self) -> Self {
        self.items.clone().into()
    }
}

impl<T> Deref for Column<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<'a, T> IntoIterator for &'a Column<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.iter()
    }
}

impl<T> Index<usize> for Column<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        &self.items[index]
    }
}

impl<T> IndexMut<usize> for Column<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        self.mark(index);
        &mut self.items[index]
    }
}

/// It is stored as a plain list.
impl<T: Serialize> Serialize for Column<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.items.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Column<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::math::{Purpose, Random};

    #[test]
    fn a_copy_follows_every_change_of_either_and_costs_only_those() {
        let mut column = Column::from(Vec::from_iter(0..1000_u64));
        let mut copy = Column::default();
        let assigned = Cell::new(0);
        for round in 0..200 {
            let dice = Random::new(1, Purpose::Spot, round, 0);
            *column.entry(dice.below(column.len() as u64 + 20) as u32) = round;
            *copy.entry(dice.next().below(copy.len() as u64 + 20) as u32) = u64::MAX;
            assigned.set(0);
            column.update_copy(&mut copy, |to, from| {
                *to = *from;
                assigned.set(assigned.get() + 1);
            });
            assert_eq!(*copy, *column);
            assert!(round == 0 || assigned.get() <= 22);
        }
    }
}
