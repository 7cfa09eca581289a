//! What the host knows of one corrected client's world, and its choice of what to put right.
//!
//! It moves each agent on as the client does, and so knows how wrong each one is. Births and properties go in the reliable
//! stream, and corrections in loose lists. All go by need, as far as the round's bytes reach.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use glam::Vec3;

use super::PeerId;
use super::bulk::BulkSender;
use super::channel::{Channel, ROOM};
use super::client::EARLY;
use super::news::News;
use super::replica::{Property, QuantizedState};
use super::samples::Samples;
use super::state_lists::{LONGEST, List};
use super::wire::{Batch, Down, framed};
use crate::id::{AgentId, GoalId, ProjectileId, SiteId, TargetId};
use crate::time::Tick;
use crate::world::{Command, Outcome, Replication, World};

/// Within this many metres of a client's target an error counts in full, and hits and shots are told within this many.
const NEAR: f32 = 16.0;
const EARSHOT: f32 = 40.0;
/// An error of fewer metres than this is left alone.
const TOLERATED: f32 = 0.07;
/// What an error is taken to be after a correction was lost.
const LOST: f32 = 0.4;
/// The shares of a round's bytes that births, properties and bulk may take, and that corrections have whatever else waits.
const BIRTHS: f64 = 0.35;
const PROPERTIES: f64 = 0.2;
const BULK: f64 = 0.45;
const RESERVED: f64 = 0.4;
/// The share that births and properties each have, however much waits.
const LEAST: f64 = 0.08;
/// One correction in this many goes to whichever agent is next in turn, so that none starves.
const IN_TURN: usize = 10;
/// The bytes that a packet adds to a list, and that a birth is taken to need.
const HEADERS: f64 = 80.0;
const BIRTH: f64 = 10.0;
/// The most sites in a round whose stocks are sent late.
const MOST_OVERDUE: usize = 32;

/// Where a client looks from.
pub(super) struct Viewer {
    points: Vec<Vec3>,
    /// What its damage is credited to.
    pub sources: Vec<i64>,
}

impl Viewer {
    /// One with no target of its own looks from the first few of the others.
    pub fn new(world: &World, peer: PeerId, owned: &BTreeMap<TargetId, (PeerId, Option<Vec3>)>) -> Self {
        let own = || owned.iter().filter(|(_, owner)| owner.0 == peer).map(|(&id, _)| id);
        let mut points = Vec::from_iter(own().filter_map(|id| Some(world.target(id).ok()?.position)).take(4));
        if points.is_empty() {
            points.extend(world.state.goals.of(GoalId::ANY).map(|(_, goal)| goal.position).take(4));
        }
        Self { points, sources: own().filter_map(|id| world.target_source(id).ok()).chain([peer.into()]).collect() }
    }

    fn distance_squared(&self, position: Vec3) -> f32 {
        self.points.iter().map(|point| point.distance_squared(position)).reduce(f32::min).unwrap_or(0.0)
    }

    pub fn sees(&self, position: Vec3) -> bool {
        self.distance_squared(position) <= EARSHOT * EARSHOT
    }

    /// How much an error at `position` counts. It falls fast just beyond the near, and then as its size on screen does.
    fn weight(&self, position: Vec3) -> f32 {
        let share = (NEAR * NEAR / self.distance_squared(position)).min(1.0);
        (share * share).max(0.05 * share.sqrt())
    }
}

/// What a corrected client is sent of a command: all that shapes the world, and nothing that only concerns agents.
pub(super) fn relayed(command: &Command, outcome: &Outcome) -> Option<Down<'static>> {
    match command.policy().replication {
        Replication::Relayed => Some(Down::Command(command.clone())),
        Replication::RelayedWithIds => Some(match (command, outcome) {
            (Command::AddTarget(target), Outcome::Target(id)) => Down::Target(*id, *target),
            (_, Outcome::Sites(ids)) => Down::Sites(ids.clone(), command.clone()),
            _ => unreachable!("a command that is relayed with ids needs a message that carries them"),
        }),
        Replication::Latest | Replication::ByEffect | Replication::Rejoin => None,
    }
}

/// One slot of the client's.
#[derive(Clone, Copy, Default)]
struct Known {
    generation: u32,
    state: QuantizedState,
    since: Tick,
    is_lost: bool,
    digests: [u32; Property::KINDS],
    /// The rounds for which a property has waited.
    waited: u16,
    /// The length of the stream after its birth. Until that much has arrived, the slot may hold another agent.
    born: u64,
}

/// How much something is needed, and its slot.
type Need = (f32, u32);

#[derive(Default)]
pub(super) struct ClientView {
    pub bulk: BulkSender,
    known: Vec<Known>,
    targets: BTreeMap<TargetId, crate::orders::Target>,
    /// The tick that its stream was last stamped with.
    stamp: Option<Tick>,
    /// The length of its stream when every agent had been sent.
    whole: Option<u64>,
    /// The slots of each list that may yet be lost, by its packet's number.
    lists: VecDeque<(u64, Vec<u32>)>,
    /// The slot and the site whose turn is next.
    turn: u32,
    sites: Vec<SiteId>,
    /// Sites whose stocks changed while they were on their way.
    overdue: BTreeSet<SiteId>,
    /// The bytes that a correction has lately taken.
    size: f64,
}

/// Leaves the `count` most needed, by ascending slot.
fn keep_most_needed(needs: &mut Vec<Need>, count: usize) {
    if count < needs.len() {
        needs.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0));
        needs.truncate(count);
    }
    needs.sort_unstable_by_key(|need| need.1);
}

impl ClientView {
    /// Whether the client has every agent, and so is held to its budget.
    pub fn is_settled(&self, channel: &Channel) -> bool {
        self.whole.is_some_and(|whole| channel.written() - channel.backlog() as u64 >= whole)
    }

    /// `messages` as they lie in its stream, to be read at `tick`.
    fn stamped<'a>(&mut self, tick: Tick, messages: impl IntoIterator<Item = Down<'a>>) -> Vec<u8> {
        let mut messages = messages.into_iter().peekable();
        let is_later = messages.peek().is_some() && self.stamp < Some(tick);
        self.stamp = if is_later { Some(tick) } else { self.stamp };
        is_later.then_some(Down::At(tick)).into_iter().chain(messages).flat_map(|message| framed(&message)).collect()
    }

    /// The messages for the last tick's events. If its stream `is_hurried`, they leave out what is only for show.
    pub fn tell(
        &mut self,
        world: &World,
        viewer: &Viewer,
        predicted: &[(ProjectileId, i64)],
        is_hurried: bool,
    ) -> Vec<u8> {
        for id in world.events().remains.iter().map(|remains| remains.id) {
            let known = self.known.get_mut(id.slot() as usize).filter(|known| known.generation == id.generation());
            known.map(std::mem::take);
        }
        let shown = if is_hurried { Vec::new() } else { News::nearby(world, viewer, predicted) };
        let essential = Vec::from_iter(News::essential(world).map(|news| self.hold_back(world, news)));
        self.stamped(world.tick() - 1, shown.into_iter().chain(essential).map(Down::News))
    }

    /// Takes the sites that are on their way out of `news`. The client hears of those when it has them.
    fn hold_back(&mut self, world: &World, mut news: News) -> News {
        let bulk = &mut self.bulk;
        let mut defer = |sites: &mut Vec<SiteId>, event: fn(Vec<SiteId>) -> News| {
            let late = Vec::from_iter(sites.extract_if(.., |site| bulk.changes(*site)));
            if !late.is_empty() {
                bulk.append(News::goods(world, &late));
                bulk.append(event(late));
            }
        };
        match &mut news {
            News::Depleted(sites) => defer(sites, News::Depleted),
            News::Completed(sites) => defer(sites, News::Completed),
            News::Goods(all) => all.retain(|goods| !bulk.changes(goods.site)),
            News::Stocks(sites) => self.overdue.extend(sites.extract_if(.., |site| bulk.changes(*site))),
            _ => {}
        }
        news
    }

    /// Writes one round's messages, and returns its loose lists.
    pub fn correct(
        &mut self,
        world: &World,
        samples: &Samples,
        viewer: &Viewer,
        channel: &mut Channel,
    ) -> Vec<Vec<u8>> {
        self.note_losses(channel);
        let ([mut births, mut properties, mut errors], gone) = self.compare(world, samples, viewer, channel.delivered);
        let origin = QuantizedState::quantize(viewer.points.first().copied().unwrap_or_default());
        let changes = self.changes(world).into_iter().chain((!gone.is_empty()).then_some(Down::Gone(gone)));
        channel.write(&self.stamped(samples.tick, changes));

        let (credit, is_joining) = (channel.credit.max(0.0), self.whole.is_none());
        let spare = |channel: &Channel| (credit * (1.0 - RESERVED) - channel.backlog() as f64).max(credit * LEAST);
        let count = (spare(channel).min(credit * if is_joining { 1.0 } else { BIRTHS }) / BIRTH) as usize;
        let is_whole = births.len() <= count;
        keep_most_needed(&mut births, count);
        self.send_births(world, samples, &births, List::new(samples.tick, origin), channel);
        // Properties name agents' homes and workplaces.
        if !self.bulk.has_sites() {
            self.send_properties(world, samples, &mut properties, spare(channel).min(credit * PROPERTIES), channel);
        }
        channel.write(&self.bulk.next_part(spare(channel).min(credit * BULK) as usize));
        if is_joining && is_whole {
            channel.write(&self.stamped(samples.tick, [Down::Whole]));
            self.whole = Some(channel.written());
        }

        let bytes = (credit - 1.5 * channel.backlog() as f64).max(credit * RESERVED);
        let count = ((bytes - HEADERS * (bytes / ROOM as f64).ceil()) / self.size.max(5.0)) as usize;
        let first = errors.partition_point(|need| need.1 < self.turn);
        for place in (first..).take((count.div_ceil(IN_TURN)).min(errors.len())) {
            let length = errors.len();
            let need = &mut errors[place % length];
            (need.0, self.turn) = (f32::MAX, need.1 + 1);
        }
        keep_most_needed(&mut errors, count);
        self.send_corrections(samples, &errors, || List::new(samples.tick, origin), channel)
    }

    fn note_losses(&mut self, channel: &Channel) {
        for (_, slots) in self.lists.iter().filter(|list| channel.lost.contains(&list.0)) {
            slots.iter().for_each(|&slot| self.known[slot as usize].is_lost = true);
        }
        self.lists.drain(..self.lists.partition_point(|list| list.0 + 1024 < channel.made));
    }

    /// The births, properties and corrections that are needed, by ascending slot; and the agents that have gone.
    fn compare(
        &mut self,
        world: &World,
        samples: &Samples,
        viewer: &Viewer,
        arrived: u64,
    ) -> ([Vec<Need>; 3], Vec<AgentId>) {
        let ([mut births, mut properties, mut errors], mut gone): ([Vec<Need>; 3], _) =
            (Default::default(), Vec::new());
        let rate = world.settings().tick_rate as f32;
        self.known.resize(samples.agents.len(), Known::default());
        for (slot, (sample, known)) in (0..).zip(samples.agents.iter().zip(&mut self.known)) {
            if known.generation != sample.generation {
                if known.generation != 0 {
                    gone.push(AgentId::new(slot, known.generation));
                }
                *known = Known::default();
                if sample.generation != 0 {
                    births.push((viewer.weight(sample.position), slot));
                }
            } else if sample.generation != 0 {
                let (weight, age) = (viewer.weight(sample.position), (samples.tick - known.since) as f32 / rate);
                if known.digests != sample.digests {
                    known.waited = known.waited.saturating_add(1);
                    properties.push((weight * f32::from(known.waited), slot));
                }
                let error = known.state.error(age, &sample.state) + if known.is_lost { LOST } else { 0.0 };
                if error > TOLERATED && known.born <= arrived && samples.tick > known.since + EARLY {
                    let urgency = if sample.state.is_attacking() { 2.0 } else { 1.0 };
                    errors.push(((error + 0.02 * age) * weight * urgency, slot));
                }
            }
        }
        ([births, properties, errors], gone)
    }

    /// Its targets that have changed, some overdue sites, and one site in turn, whose work goes on with no event.
    fn changes(&mut self, world: &World) -> Vec<Down<'static>> {
        let (mut before, mut changes) = (std::mem::take(&mut self.targets), Vec::new());
        for (id, target) in world.targets() {
            let old = before.remove(&id);
            if old != Some(target) {
                changes.push(Down::Command(Command::SetTarget(id, target)));
            }
            self.targets.insert(id, target);
        }
        let arrived = self.overdue.iter().copied().filter(|&site| !self.bulk.changes(site));
        let due = Vec::from_iter(arrived.take(MOST_OVERDUE));
        if !due.is_empty() {
            self.overdue.retain(|site| due.binary_search(site).is_err());
            changes.extend([News::goods(world, &due), News::Stocks(due)].map(Down::News));
        }
        if self.sites.is_empty() {
            self.sites = world.sites("");
        }
        changes.extend(self.sites.pop().map(|site| Down::News(News::goods(world, &[site]))));
        changes
    }

    fn send_births(
        &mut self,
        world: &World,
        samples: &Samples,
        births: &[Need],
        mut list: List,
        channel: &mut Channel,
    ) {
        for &(_, slot) in births {
            let sample = &samples.agents[slot as usize];
            list.add(slot, &sample.state, Some((sample.generation, world.state.store.slots.groups[slot as usize])));
        }
        channel.write(&self.stamped(samples.tick, (!births.is_empty()).then(|| Down::Born(list.bytes()))));
        for slot in list.slots {
            let (sample, born) = (&samples.agents[slot as usize], channel.written());
            self.known[slot as usize] = Known {
                generation: sample.generation,
                state: sample.state,
                since: samples.tick,
                born,
                digests: Property::newborn_digests(world.state.store.slots.groups[slot as usize]),
                ..Known::default()
            };
        }
    }

    /// Agents with the same property go in one batch.
    fn send_properties(
        &mut self,
        world: &World,
        samples: &Samples,
        needs: &mut Vec<Need>,
        mut bytes: f64,
        channel: &mut Channel,
    ) {
        keep_most_needed(needs, bytes as usize / 2);
        needs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut batches = BTreeMap::<Vec<u8>, Batch>::new();
        for &(_, slot) in &*needs {
            let (digests, known) = (samples.agents[slot as usize].digests, &mut self.known[slot as usize]);
            for kind in (0..Property::KINDS).filter(|&kind| known.digests[kind] != digests[kind]) {
                let property = Property::of(world, slot, kind);
                let batch = batches.entry(crate::packing::to_postcard(&property)).or_insert_with_key(|key| {
                    bytes -= key.len() as f64 + 2.0;
                    Batch { property, slots: Vec::new() }
                });
                batch.slots.push(slot);
                bytes -= 2.0;
            }
            (known.digests, known.waited) = (digests, 0);
            if bytes <= 0.0 {
                break;
            }
        }
        batches.values_mut().for_each(|batch| batch.slots.sort_unstable());
        let message = (!batches.is_empty()).then(|| Down::Properties(batches.into_values().collect()));
        channel.write(&self.stamped(samples.tick, message));
    }

    /// There is always one list, which tells the client how far the host has got. Each goes after a byte that
    /// counts snapshots, since another snapshot's ticks and slots mean something else.
    fn send_corrections(
        &mut self,
        samples: &Samples,
        needs: &[Need],
        new: impl Fn() -> List,
        channel: &Channel,
    ) -> Vec<Vec<u8>> {
        let (mut lists, mut list) = (Vec::new(), new());
        for &(_, slot) in needs {
            if list.bytes().len() + LONGEST >= ROOM {
                lists.push(std::mem::replace(&mut list, new()));
            }
            let (state, known) = (samples.agents[slot as usize].state, &mut self.known[slot as usize]);
            (known.state, known.since, known.is_lost) = (state, samples.tick, false);
            list.add(slot, &state, None);
        }
        lists.push(list);
        let looses = Vec::from_iter(lists.iter().map(|list| [&[channel.traffic.repairs as u8], list.bytes()].concat()));
        if needs.len() >= 16 {
            self.size = looses.iter().map(Vec::len).sum::<usize>() as f64 / needs.len() as f64;
        }
        self.lists.extend((channel.made + 1..).zip(lists.into_iter().map(|list| list.slots)));
        looses
    }
}
