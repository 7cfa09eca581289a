//! Agents that found nothing to do, and waking them when a site has something for them.
//!
//! A state that a transition leads to waits in one queue for its kind of site. All else waits on a topic of its program,
//! in lists by place, so that a site wakes the nearest few who could use it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use glam::{IVec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::discovery::Use;
use super::scheduling::Watch;
use super::{Action, BehaviorContext, CompiledState, Program};
use crate::id::{AgentId, GroupId, SiteId};
use crate::names::Name;
use crate::sites::{Offer, Role, Site};

/// Besides one for each vacancy, this many more are woken for a site, since some may not be able to use it.
const SPARE_WAITERS: usize = 3;
/// The side in metres of the squares that the lists are for.
const TILE: f32 = 32.0;
/// The seconds after which an agent looks again though nothing has woken it: a way may have opened, or one who was woken
/// may have taken other work.
const LOOK_AGAIN: f32 = 20.0;
/// The most haulers that one change wakes. Each claim is a change too.
const MOST_HAULERS: i64 = 4;

/// What sites of some kinds may come to have for an agent.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Topic {
    kinds: Vec<Name>,
    range: f32,
    wish: Wish,
    /// Several topics may share one.
    bit: u8,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Wish {
    /// Room, with these offers.
    Room(u64),
    /// Goods for the state with this number to haul, or a demand for them.
    Surplus(u8),
    Demand(u8),
    Patient,
}

/// The topics that an agent waits on, and those in whose lists for `tile` it is.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Waits {
    pub wanted: u64,
    listed: u64,
    tile: [i32; 2],
}

impl Waits {
    pub const NONE: Self = Self { wanted: 0, listed: 0, tile: [0; 2] };
}

/// An entry may be stale. The agent's own [`Waits`] say whether it counts.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Board {
    lists: BTreeMap<(GroupId, u8, [i32; 2]), VecDeque<AgentId>>,
    /// How many entries have been added since the stale ones were last taken out, less those that were left then.
    surplus: i64,
}

fn tile_of(position: Vec3) -> [i32; 2] {
    (position.xz() / TILE).floor().as_ivec2().to_array()
}

impl Program {
    /// Adds the parts of one topic, and returns its bit.
    pub(super) fn add_topic<const N: usize>(&mut self, range: f32, parts: [(Vec<Name>, Wish); N]) -> u64 {
        let bit = self.topics.last().map_or(0, |last| (last.bit + 1) % 64);
        self.topics.extend(parts.map(|(kinds, wish)| Topic { kinds, range, wish, bit }));
        1 << bit
    }

    pub(super) fn add_topics_of_states(&mut self) {
        for number in 0..self.states.len() {
            let state = &self.states[number];
            let (kinds, others, range) = (state.kinds.clone(), state.other_kinds.clone(), state.search_range());
            let is_plain = state.candidate.is_none() && kinds.len() <= 1 && others.len() <= 1 && range.is_infinite();
            let room = Wish::Room(Use::of(state).offer() | state.needed_offers());
            let other_room =
                Wish::Room(if state.source.action == Action::Eat { Offer::good(state.good) } else { Offer::OPEN });
            self.states[number].topic = match state.source.action {
                Action::Haul => {
                    self.add_topic(range, [(kinds, Wish::Surplus(number as u8)), (others, Wish::Demand(number as u8))])
                }
                Action::Rescue => {
                    self.add_topic(range, [(kinds, Wish::Room(Offer::VACANT)), (Vec::new(), Wish::Patient)])
                }
                Action::Follow => self.add_topic(range, [(Vec::new(), room)]),
                _ if is_plain || !(state.needs_a_site() || state.source.action == Action::Eat) => 0,
                _ => self.add_topic(range, [(kinds, room), (others, other_room)]),
            };
        }
    }
}

impl BehaviorContext<'_> {
    /// Makes the topics of `watch` the ones that an agent waits on.
    #[inline]
    pub(super) fn wait_on_topics(&mut self, slot: u32, watch: &mut Watch) {
        if watch.topics != 0 {
            watch.at_tick(self.tick + self.settings.ticks(LOOK_AGAIN));
            self.list_waiter(slot, watch.topics);
        } else if self.behaviors.extras(slot).waits.wanted != 0 {
            self.behaviors.extras_mut(slot).waits.wanted = 0;
        }
    }

    fn list_waiter(&mut self, slot: u32, wanted: u64) {
        let (body, id) = (self.store.body(slot), self.store.slots.id(slot));
        let (tile, waits) = (tile_of(body.position), &mut self.behaviors.extras_mut(slot).waits);
        let listed = if waits.tile == tile { waits.listed } else { 0 };
        *waits = Waits { wanted, listed: listed | wanted, tile };
        let board = &mut self.behaviors.board;
        let mut missing = wanted & !listed;
        while missing != 0 {
            board.lists.entry((body.group, missing.trailing_zeros() as u8, tile)).or_default().push_back(id);
            board.surplus += 1;
            missing &= missing - 1;
        }
        if board.surplus > self.behaviors.agents.len() as i64 + 1024 {
            self.drop_stale_waiters();
        }
    }

    /// The slot of an agent that is in a list by rights.
    fn listed_in(&self, (bit, tile): (u8, [i32; 2]), id: AgentId) -> Option<u32> {
        let slot = self.store.slots.find(id)?;
        let waits = self.behaviors.extras(slot).waits;
        (waits.tile == tile && waits.listed >> (bit % 64) & 1 != 0).then_some(slot)
    }

    fn drop_stale_waiters(&mut self) {
        let mut lists = std::mem::take(&mut self.behaviors.board.lists);
        lists.retain(|&(_, bit, tile), list| {
            let mut seen = BTreeSet::new();
            list.retain(|&id| self.listed_in((bit, tile), id).is_some() && seen.insert(id));
            !list.is_empty()
        });
        let left = lists.values().map(VecDeque::len).sum::<usize>();
        self.behaviors.board = Board { lists, surplus: -(left as i64) };
    }

    /// Wakes those for whom a site that has changed has something.
    pub(super) fn offer_site(&mut self, id: SiteId) {
        let Some(site) = self.sites.get(id).filter(|site| site.is_present()) else { return };
        self.wake_for(site.position, |context, program, topic| {
            let site = context.sites.get(id).filter(|site| topic.kinds.contains(&site.terms.kind));
            site.map_or(0, |site| context.takers(program, topic.wish, site))
        });
    }

    /// Wakes a rescuer for an agent that has fallen at `position`.
    pub(super) fn call_for_rescue(&mut self, position: Vec3) {
        self.wake_for(position, |_, _, topic| usize::from(matches!(topic.wish, Wish::Patient)));
    }

    /// Wakes for each topic the `count` who wait nearest to `position`.
    fn wake_for(&mut self, position: Vec3, count: impl Fn(&Self, &Program, &Topic) -> usize) {
        if self.behaviors.board.lists.is_empty() {
            return;
        }
        let mut calls = SmallVec::<[_; 8]>::new();
        for (id, group) in (0..).map(GroupId).zip(&self.behaviors.groups) {
            let Some(group) = group else { continue };
            let all = group
                .program
                .topics
                .iter()
                .map(|topic| (id, topic.bit, topic.range, count(self, &group.program, topic)));
            calls.extend(all.filter(|call| call.3 > 0));
        }
        for (group, bit, range, mut left) in calls {
            while left > 0
                && let Some(tile) = self.nearest_list((group, bit), position, range)
            {
                left = self.wake_in((group, bit, tile), left);
            }
        }
    }

    /// How many agents with `wish` could use `site`.
    fn takers(&self, program: &Program, wish: Wish, site: &Site) -> usize {
        let loads = |state: &CompiledState, amount: i64| {
            (((amount + state.amount - 1) / state.amount).min(MOST_HAULERS) as usize).min(site.room_for(Role::Hauler))
        };
        match wish {
            Wish::Room(offers) if site.offers() & offers != offers => 0,
            Wish::Room(offers)
                if offers & Offer::WORK != 0 && self.sites.obstacle_to_work(site, self.clock.now).is_some() =>
            {
                0
            }
            Wish::Room(_) => site.vacancies().max(site.room_for(Role::Queuer)).clamp(1, 1024),
            Wish::Surplus(state) => {
                let state = &program.states[usize::from(state)];
                loads(state, self.ready_surplus(state, site))
            }
            Wish::Demand(state) => {
                let state = &program.states[usize::from(state)];
                loads(state, self.supplied_demand(state, site))
            }
            Wish::Patient => 0,
        }
    }

    fn nearest_list(&self, (group, bit): (GroupId, u8), position: Vec3, range: f32) -> Option<[i32; 2]> {
        let (lists, own) = (&self.behaviors.board.lists, IVec2::from(tile_of(position)));
        if lists.contains_key(&(group, bit, own.to_array())) {
            return Some(own.to_array());
        }
        let reach = (range / TILE).ceil().min(1e6) as i32;
        let (mut best, mut next) = (None::<(i64, [i32; 2])>, [own.x - reach, own.y - reach]);
        // The lists lie in columns. Of each, only the part within reach is read.
        while let Some((&(.., tile), _)) = lists.range((group, bit, next)..=(group, bit, [i32::MAX; 2])).next() {
            let offset = IVec2::from(tile).as_i64vec2() - own.as_i64vec2();
            let reach = best.map_or(reach, |best| reach.min(best.0.isqrt() as i32));
            if offset.x > reach.into() {
                break;
            } else if offset.y < (-reach).into() {
                next = [tile[0], own.y - reach];
            } else if offset.y > reach.into() {
                next = [tile[0] + 1, own.y - reach];
            } else {
                let found = (offset.x.saturating_pow(2) + offset.y.pow(2), tile);
                best = Some(best.map_or(found, |best| best.min(found)));
                next = [tile[0], tile[1] + 1];
            }
        }
        best.map(|best| best.1)
    }

    /// Wakes up to `left` of one list, and returns how many more are wanted.
    fn wake_in(&mut self, key @ (_, bit, tile): (GroupId, u8, [i32; 2]), mut left: usize) -> usize {
        let mut list = self.behaviors.board.lists.remove(&key).unwrap_or_default();
        while left > 0
            && let Some(id) = list.pop_front()
        {
            let Some(slot) = self.listed_in((bit, tile), id) else { continue };
            let waits = &mut self.behaviors.extras_mut(slot).waits;
            waits.listed &= !(1 << bit);
            // One that is woken no longer waits for anything else, so that the next call goes to another.
            if waits.wanted >> bit & 1 != 0 {
                waits.wanted = 0;
                self.retry_now(slot);
                left -= 1;
            }
        }
        if !list.is_empty() {
            self.behaviors.board.lists.insert(key, list);
        }
        left
    }

    /// Queues an agent to be evaluated again when a site of `kind` has more to offer.
    pub(super) fn await_site(&mut self, slot: u32, kind: Name) {
        if std::mem::replace(&mut self.behaviors[slot].awaits, kind) == kind {
            return;
        }
        let queues = &mut self.behaviors.waiting;
        queues.resize_with(queues.len().max(usize::from(kind.0) + 1), VecDeque::new);
        let queue = &mut queues[usize::from(kind.0)];
        if queue.len() > 2 * self.behaviors.agents.len() {
            let mut seen = BTreeSet::new();
            queue.retain(|&id| self.store.slots.find(id).is_some() && seen.insert(id));
        }
        queue.push_back(self.store.slots.id(slot));
    }

    /// Lets those who failed at a site of their own try again, and the first few who queue for its kind.
    pub(super) fn wake_waiters(&mut self, id: SiteId) {
        let Some(site) = self.sites.get(id).filter(|site| site.is_present()) else { return };
        let kind = site.terms.kind;
        let mut left = site.vacancies().min(1024) + SPARE_WAITERS;
        self.for_holders(id, |context, slot| {
            if context.behaviors[slot].retry > context.tick || context.behaviors.extras(slot).waits.wanted != 0 {
                context.retry_now(slot);
            }
        });
        while left > 0
            && let Some(waiter) = self.behaviors.waiting.get_mut(usize::from(kind.0)).and_then(VecDeque::pop_front)
        {
            if let Some(slot) = self.store.slots.find(waiter).filter(|&slot| self.behaviors[slot].awaits == kind) {
                self.behaviors[slot].awaits = Name::NONE;
                self.retry_now(slot);
                left -= 1;
            }
        }
    }

    pub(super) fn retry_now(&mut self, slot: u32) {
        self.behaviors[slot].retry = 0;
        self.schedule(slot);
    }
}

impl Board {
    pub fn is_possible(&self) -> bool {
        let is_in_range = |&(_, bit, tile): &(GroupId, u8, [i32; 2])| {
            bit < 64 && tile.iter().all(|part| part.unsigned_abs() < 1 << 20)
        };
        self.lists.keys().all(is_in_range) && self.surplus.unsigned_abs() < 1 << 48
    }
}
