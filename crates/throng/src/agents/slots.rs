//! Ids, and the cold columns, which stay at an id's slot for as long as its agent lives.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

use super::Groups;
use crate::error::{Invalid, require};
use crate::id::{AgentId, GroupId};
use crate::math::are_distinct;

const MOVING: u32 = u32::MAX;
const FREE: u32 = u32::MAX - 1;
/// A slot is retired at this generation, which keeps ids positive and never repeats one.
const LAST_GENERATION: u32 = i32::MAX as u32;

/// Where an agent's hot columns are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Moving { row: usize },
    Resting { bucket: usize, row: usize },
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Slots {
    generations: Vec<u32>,
    buckets: Vec<u32>,
    /// Atomic only so that the sort can write it from several threads, each slot from one.
    #[serde(skip)]
    rows: Vec<AtomicU32>,
    pub groups: Vec<GroupId>,
    pub healths: Vec<f32>,
    /// Whether the slot is on the list of resting agents that wake when a goal or the level changes.
    pub watching: Vec<bool>,
    free: Vec<u32>,
    alive: usize,
}

/// The entry of `slot` in a column that grows as it is needed.
pub(crate) fn entry<T: Clone + Default>(column: &mut Vec<T>, slot: u32) -> &mut T {
    if column.len() <= slot as usize {
        column.resize(slot as usize + 1, T::default());
    }
    &mut column[slot as usize]
}

impl Clone for Slots {
    fn clone(&self) -> Self {
        Self {
            generations: self.generations.clone(),
            buckets: self.buckets.clone(),
            rows: self.rows.iter().map(|row| row.load(Relaxed).into()).collect(),
            groups: self.groups.clone(),
            healths: self.healths.clone(),
            watching: self.watching.clone(),
            free: self.free.clone(),
            alive: self.alive,
        }
    }
}

impl Slots {
    /// The bytes that the columns take for each slot.
    pub const BYTES: usize = 4 * size_of::<u32>() + size_of::<GroupId>() + size_of::<bool>();

    /// One more than the highest slot that has been used.
    pub fn len(&self) -> usize {
        self.generations.len()
    }

    pub fn alive(&self) -> usize {
        self.alive
    }

    pub fn generations(&self) -> &[u32] {
        &self.generations
    }

    /// Starts again with these `generations` and nobody alive, so that the slots in `order` are the next to be given out.
    pub fn expect(&mut self, generations: Vec<u32>, order: impl DoubleEndedIterator<Item = u32>) -> Option<()> {
        let (count, order) = (generations.len(), Vec::from_iter(order.rev()));
        let mut is_spare = Vec::from_iter(generations.iter().map(|&generation| generation < LAST_GENERATION));
        let mut is_taken = vec![false; count];
        for &slot in &order {
            (!std::mem::replace(is_taken.get_mut(slot as usize)?, true)).then(|| is_spare[slot as usize] = false)?;
        }
        generations.iter().all(|generation| (1..=LAST_GENERATION).contains(generation)).then_some(())?;
        let free = (0..count as u32).rev().filter(|&slot| is_spare[slot as usize]).chain(order).collect();
        let (buckets, groups, healths) = (vec![FREE; count], vec![GroupId(0); count], vec![0.0; count]);
        *self = Self {
            generations,
            buckets,
            rows: Vec::new(),
            groups,
            healths,
            watching: vec![false; count],
            free,
            alive: 0,
        };
        self.make_rows()
    }

    /// Makes the one column that is not saved, if the others are of one length.
    pub fn make_rows(&mut self) -> Option<()> {
        self.rows.resize_with(self.len(), AtomicU32::default);
        ([self.buckets.len(), self.groups.len(), self.healths.len(), self.watching.len()] == [self.len(); 4])
            .then_some(())
    }

    /// The caller gives the new agent its place.
    pub fn allocate(&mut self, group: GroupId, health: f32) -> AgentId {
        let slot = self.free.pop().unwrap_or_else(|| self.grow());
        (self.groups[slot as usize], self.healths[slot as usize]) = (group, health);
        self.alive += 1;
        self.id(slot)
    }

    /// Like [`Self::allocate`], for any id that is free or is the next new one. It leaves the slot on the free list.
    pub fn take(&mut self, id: AgentId, group: GroupId, health: f32) -> Option<AgentId> {
        let slot = id.slot();
        if id == AgentId::new(self.len() as u32, 1) {
            self.grow();
        }
        let is_free = self.generations.get(slot as usize) == Some(&id.generation()) && !self.is_used(slot);
        if !is_free || id.generation() == LAST_GENERATION {
            return None;
        }
        self.groups[slot as usize] = group;
        self.healths[slot as usize] = health;
        self.alive += 1;
        Some(id)
    }

    /// Takes off the free list the `count` slots that [`Self::take`] has left there. They lie near its end.
    pub fn unlist_taken(&mut self, mut count: usize) {
        let mut kept = Vec::new();
        while count > 0
            && let Some(slot) = self.free.pop()
        {
            if self.is_used(slot) {
                count -= 1;
            } else {
                kept.push(slot);
            }
        }
        self.free.extend(kept.into_iter().rev());
    }

    /// Makes `copy` the same, in the memory that it has.
    pub fn update_snapshot(&mut self, copy: &mut Self) {
        copy.generations.clone_from(&self.generations);
        copy.buckets.clone_from(&self.buckets);
        copy.groups.clone_from(&self.groups);
        copy.healths.clone_from(&self.healths);
        copy.watching.resize(self.len(), false);
        copy.free.clone_from(&self.free);
        copy.alive = self.alive;
        copy.rows.resize_with(self.len(), AtomicU32::default);
        for (to, from) in copy.rows.iter_mut().zip(&mut self.rows) {
            *to.get_mut() = *from.get_mut();
        }
    }

    /// Like [`Self::allocate`], for an id that another world has given out. Its slot must be unused.
    pub fn adopt(&mut self, id: AgentId, group: GroupId, health: f32) {
        (self.len()..=id.slot() as usize).for_each(|_| _ = self.grow());
        self.generations[id.slot() as usize] = id.generation();
        // The slot may be on the list already, where it must not stay.
        self.forget_free();
        self.free.push(id.slot());
        self.allocate(group, health);
    }

    /// A world that adopts all its ids has no use for its free slots.
    pub fn forget_free(&mut self) {
        self.free.clear();
    }

    fn grow(&mut self) -> u32 {
        self.generations.push(1);
        self.buckets.push(FREE);
        self.rows.push(AtomicU32::new(0));
        self.groups.push(GroupId(0));
        self.healths.push(0.0);
        self.watching.push(false);
        self.generations.len() as u32 - 1
    }

    pub fn release(&mut self, slot: u32) {
        self.buckets[slot as usize] = FREE;
        self.alive -= 1;
        if self.generations[slot as usize] < LAST_GENERATION {
            self.generations[slot as usize] += 1;
            self.free.push(slot);
        }
    }

    #[inline]
    pub fn id(&self, slot: u32) -> AgentId {
        AgentId::new(slot, self.generations[slot as usize])
    }

    #[inline]
    pub fn group(&self, slot: u32) -> GroupId {
        self.groups[slot as usize]
    }

    /// The slots of the agents of `group`, ascending.
    pub fn of_group(&self, group: GroupId, groups: &Groups) -> Vec<u32> {
        self.used().filter(|&slot| self.group(slot) == group).take(groups[group].count as usize).collect()
    }

    /// The slot of `id`, if its agent is alive.
    #[inline]
    pub fn find(&self, id: AgentId) -> Option<u32> {
        let slot = id.slot();
        (self.generations.get(slot as usize) == Some(&id.generation()) && self.is_used(slot)).then_some(slot)
    }

    #[inline]
    pub fn is_used(&self, slot: u32) -> bool {
        self.buckets[slot as usize] != FREE
    }

    /// The slots of all living agents, ascending.
    pub fn used(&self) -> impl Iterator<Item = u32> {
        (0..self.buckets.len() as u32).filter(|&slot| self.is_used(slot))
    }

    #[inline]
    pub fn place(&self, slot: u32) -> Place {
        let row = self.rows[slot as usize].load(Relaxed) as usize;
        match self.buckets[slot as usize] {
            MOVING => Place::Moving { row },
            bucket => Place::Resting { bucket: bucket as usize, row },
        }
    }

    pub fn set_place(&mut self, slot: u32, place: Place) {
        let (bucket, row) = match place {
            Place::Moving { row } => (MOVING, row),
            Place::Resting { bucket, row } => (bucket as u32, row),
        };
        self.buckets[slot as usize] = bucket;
        self.set_row(slot, row);
    }

    #[inline(always)]
    pub fn set_row(&self, slot: u32, row: usize) {
        self.rows[slot as usize].store(row as u32, Relaxed);
    }

    /// Checks all but the places, which are the store's. An unused slot need not be on the free list.
    pub fn validate(&self) -> Result<(), Invalid> {
        let lengths = [self.buckets.len(), self.rows.len(), self.groups.len(), self.healths.len(), self.watching.len()];
        require(lengths == [self.len(); 5], "the slots' columns are of one length")?;
        let has_ids = self.generations.iter().all(|generation| (1..=LAST_GENERATION).contains(generation));
        require(has_ids, "a slot's generation is in range")?;
        require(self.used().count() == self.alive, "the living are counted")?;
        require(self.used().all(|slot| !self.healths[slot as usize].is_nan()), "an agent's health is a number")?;
        let free = self.free.iter().map(|&slot| slot as usize);
        require(are_distinct(free, self.len()), "a free slot is listed once")?;
        require(self.free.iter().all(|&slot| !self.is_used(slot)), "a free slot is unused")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_is_retired_before_its_ids_would_turn_negative() {
        let mut slots = Slots::default();
        slots.allocate(GroupId(0), 1.0);
        slots.generations[0] = LAST_GENERATION;
        slots.set_place(0, Place::Moving { row: 0 });
        let last = slots.id(0);
        assert!(last.0 as i64 > 0);
        slots.release(0);
        assert_eq!(slots.find(last), None);
        assert_eq!(slots.allocate(GroupId(0), 1.0).slot(), 1);
    }
}
