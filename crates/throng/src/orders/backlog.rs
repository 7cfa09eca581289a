//! Orders for very many agents at once. Such an order is checked when it is given, and reaches its agents over the next
//! ticks, in the order of their slots. Meanwhile each reads as on its way to where it is to go.

use std::collections::{BTreeMap, VecDeque};

use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::destinations::DRIFT;
use super::send::{Dispatch, Errand, Waypoints};
use super::{MoveOrders, Orders};
use crate::agents::Slots;
use crate::error::{Invalid, require};
use crate::level::Level;
use crate::math::is_position;

/// An order for up to this many agents reaches them at once.
pub(super) const AT_ONCE: usize = 8192;

/// An agent's part in a batch.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Share {
    batch: u32,
    place: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Batch {
    dispatch: Dispatch,
    /// How many agents it is for, and how many of them it has yet to reach.
    size: u32,
    left: u32,
    is_begun: bool,
    /// Where its point is, or has drifted to with the orders that wait behind it.
    center: Option<Vec3>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Backlog {
    batches: BTreeMap<u32, Batch>,
    /// For each slot, the earliest first. It is empty while there are no batches.
    shares: Vec<SmallVec<[Share; 2]>>,
    /// The slot whose turn is next.
    cursor: u32,
    /// Agents that have their orders, and wait to set out.
    pub(super) wayless: VecDeque<u32>,
}

impl Dispatch {
    /// The one point that it sends its agents to or round, if there is such.
    fn center(&self) -> Option<Vec3> {
        match &self.waypoints {
            Waypoints::Shared(waypoint) | Waypoints::Forming(waypoint, _) => Some(waypoint.position),
            Waypoints::Own(waypoint, _) => Some(waypoint.position).filter(|_| waypoint.formation != 0),
            Waypoints::Patrol(..) => None,
        }
    }

    fn is_formation(&self) -> bool {
        self.errand(0).waypoint.formation != 0
    }
}

impl Backlog {
    /// Whether any agent waits for an order.
    #[inline]
    pub fn has_orders(&self) -> bool {
        !self.batches.is_empty()
    }

    /// How many agents each batch has yet to reach, and how many wait to set out.
    pub fn counts(&self) -> impl Iterator<Item = u32> {
        let batches = self.batches.values().map(|batch| batch.left);
        batches.chain([self.wayless.len() as u32]).filter(|&count| count > 0)
    }

    pub(super) fn rounds(&self) -> impl Iterator<Item = u32> {
        self.batches.values().filter_map(|batch| match batch.dispatch.waypoints {
            Waypoints::Patrol(_, round) => Some(round),
            _ => None,
        })
    }

    #[inline]
    fn shares_of(&self, slot: u32) -> &[Share] {
        self.shares.get(slot as usize).map_or(&[], |shares| shares)
    }

    fn errand(&self, share: &Share) -> Errand {
        self.batches[&share.batch].dispatch.errand(share.place as usize)
    }

    pub(super) fn last_errand(&self, slot: u32) -> Option<Errand> {
        self.shares_of(slot).last().map(|share| self.errand(share))
    }

    /// Whether an order for `slots` must wait here: they are very many, or it is to come after one that waits.
    pub fn must_take(&self, dispatch: &Dispatch, slots: &[u32]) -> bool {
        slots.len() > AT_ONCE || (dispatch.queued && slots.iter().any(|&slot| !self.shares_of(slot).is_empty()))
    }

    /// An order that is not queued takes the place of those that wait. But one that is under way reaches its agents
    /// first while its point only drifts, so that a script may move that point on every tick.
    pub fn add(&mut self, dispatch: Dispatch, slots: &[u32]) {
        let center = dispatch.center();
        let is_near = |batch: &Batch| match (batch.center, center) {
            (Some(old), Some(new)) => batch.is_begun && !batch.dispatch.queued && old.distance(new) <= DRIFT,
            _ => false,
        };
        let kept = Vec::from_iter(self.batches.iter().filter(|(_, batch)| is_near(batch)).map(|(&number, _)| number));
        for (_, batch) in self.batches.iter_mut().filter(|(number, _)| !dispatch.queued && kept.contains(number)) {
            batch.center = center;
        }
        let mut batch = self.batches.last_key_value().map_or(0, |(last, _)| last.wrapping_add(1));
        while self.batches.contains_key(&batch) {
            batch = batch.wrapping_add(1);
        }
        let (size, queued) = (slots.len() as u32, dispatch.queued);
        self.batches.insert(batch, Batch { dispatch, size, left: size, is_begun: false, center });
        let end = slots.iter().max().map_or(0, |&last| last as usize + 1);
        self.shares.resize(self.shares.len().max(end), SmallVec::new());
        for (place, &slot) in (0..).zip(slots) {
            if !queued {
                let keeps_first = self.shares_of(slot).first().is_some_and(|first| kept.contains(&first.batch));
                self.drop_shares(slot, keeps_first.into());
            }
            self.shares[slot as usize].push(Share { batch, place });
        }
    }

    /// Drops what waits for an agent.
    #[inline]
    pub fn withdraw(&mut self, slot: u32) {
        if !self.shares_of(slot).is_empty() {
            self.drop_shares(slot, 0);
            self.tidy();
        }
    }

    fn drop_shares(&mut self, slot: u32, kept: usize) {
        while self.shares[slot as usize].len() > kept
            && let Some(share) = self.shares[slot as usize].pop()
        {
            self.count_off(share);
        }
    }

    fn count_off(&mut self, share: Share) {
        if let Some(batch) = self.batches.get_mut(&share.batch) {
            batch.left -= 1;
            if batch.left == 0 {
                self.batches.remove(&share.batch);
            }
        }
    }

    fn tidy(&mut self) {
        if self.batches.is_empty() {
            self.shares = Vec::new();
            self.cursor = 0;
        }
    }

    /// The next `most` agents whose first order is ready for them.
    pub fn next_turns(&mut self, most: usize) -> Vec<u32> {
        let count = self.shares.len() as u32;
        let in_turn = (self.cursor..count).chain(0..self.cursor);
        let turns = Vec::from_iter(in_turn.filter(|&slot| self.is_ready_for(slot)).take(most));
        if let Some(last) = turns.last() {
            self.cursor = (last + 1) % count;
        }
        turns
    }

    fn is_ready_for(&self, slot: u32) -> bool {
        self.shares_of(slot).first().is_some_and(|first| !self.batches[&first.batch].dispatch.is_forming())
    }

    /// Takes an agent's first order, if that is ready and `is_wanted`.
    pub fn take(&mut self, slot: u32, is_wanted: impl Fn(&Errand) -> bool) -> Option<Errand> {
        let share = *self.shares_of(slot).first().filter(|_| self.is_ready_for(slot))?;
        let errand = Some(self.errand(&share)).filter(is_wanted)?;
        self.shares[slot as usize].remove(0);
        self.batches.get_mut(&share.batch)?.is_begun = true;
        self.count_off(share);
        self.tidy();
        Some(errand)
    }

    /// Finds up to `most` places of one formation: the one that is begun, or else the next in turn, unless that has its
    /// places and is yet to reach its agents. Returns whether there was one.
    pub fn arrange(&mut self, level: &Level, most: usize) -> bool {
        let mut forming = self.batches.iter().filter(|(_, batch)| batch.dispatch.is_forming()).peekable();
        if forming.peek().is_none() {
            return false;
        }
        let begun = forming.find(|(_, batch)| batch.is_begun).map(|(&number, _)| number);
        let awaited = || {
            let in_turn = (self.cursor..self.shares.len() as u32).chain(0..self.cursor);
            let mut firsts = in_turn.filter_map(|slot| self.shares_of(slot).first());
            let next = firsts.find(|first| self.batches[&first.batch].dispatch.is_formation())?.batch;
            self.batches[&next].dispatch.is_forming().then_some(next)
        };
        let Some(batch) = begun.or_else(awaited).and_then(|number| self.batches.get_mut(&number)) else { return false };
        batch.is_begun = true;
        batch.dispatch.arrange(level, most);
        true
    }

    /// Finishes the formations that an agent waits for.
    pub fn arrange_for(&mut self, level: &Level, slot: u32) {
        for share in self.shares.get(slot as usize).into_iter().flatten() {
            if let Some(batch) = self.batches.get_mut(&share.batch) {
                batch.dispatch.finish_arranging(level);
            }
        }
    }

    pub(super) fn validate(&self, moves: &MoveOrders, slots: &Slots) -> Result<(), Invalid> {
        require(self.wayless.iter().all(|&slot| (slot as usize) < moves.all.len()), "one who waits has an order")?;
        require(self.shares.len() <= slots.len(), "an order waits for a slot")?;
        require(self.cursor as usize <= self.shares.len(), "the backlog's next turn is in range")?;
        let mut left = BTreeMap::<u32, u32>::new();
        for (slot, share) in (0..).zip(&self.shares).flat_map(|(slot, own)| own.iter().map(move |share| (slot, share)))
        {
            let is_in_batch = self.batches.get(&share.batch).is_some_and(|batch| share.place < batch.size);
            require(is_in_batch && slots.is_used(slot), "a living agent has a place in its batch")?;
            *left.entry(share.batch).or_default() += 1;
        }
        for (number, batch) in &self.batches {
            require(left.get(number) == Some(&batch.left), "a batch counts those that it has yet to reach")?;
            let size = batch.size as usize;
            let is_possible = match &batch.dispatch.waypoints {
                Waypoints::Shared(_) => true,
                Waypoints::Own(_, places) => places.len() == size && places.iter().copied().all(is_position),
                Waypoints::Forming(_, arrangement) => arrangement.is_possible(size),
                Waypoints::Patrol(_, round) => moves.rounds.all.contains_key(round),
            };
            require(is_possible && batch.dispatch.errand(0).waypoint.is_possible(), "a batch is in range")?;
        }
        Ok(())
    }
}

impl Orders {
    /// Whether an order that has yet to reach an agent takes the place of its present one, or comes after that.
    pub(super) fn is_superseded(&self, slot: u32) -> bool {
        self.backlog.last_errand(slot).is_some_and(|last| last.queued || self.awaited_point(slot).is_some())
    }

    /// Where an order that has yet to reach an agent will send it, in place of where it goes now.
    #[inline]
    pub fn awaited_point(&self, slot: u32) -> Option<Vec3> {
        let mut errands = self.backlog.shares_of(slot).iter().rev().map(|share| self.backlog.errand(share));
        let Errand { waypoint, round, .. } = errands.find(|errand| !errand.queued)?;
        let is_repeated = self.moves.get(slot).is_some_and(|order| match (round, &order.later) {
            (Some(round), Some(later)) => later.is_on(round, &self.moves.rounds),
            _ => order.waypoint.position == waypoint.position,
        });
        (!is_repeated).then_some(waypoint.position)
    }

    /// How many waypoints an agent has after its present one, with those that have yet to reach it.
    pub(super) fn waypoints_ahead(&self, slot: u32) -> usize {
        let given = self.moves.get(slot).and_then(|order| order.later.as_ref()).map_or(0, |later| later.len());
        self.backlog.shares_of(slot).iter().fold(given, |ahead, share| {
            let dispatch = &self.backlog.batches[&share.batch].dispatch;
            let count = match dispatch.waypoints {
                Waypoints::Patrol(_, round) => self.moves.rounds.whole(round).end as usize,
                _ => 1,
            };
            if dispatch.queued { ahead + count } else { count - 1 }
        })
    }
}
