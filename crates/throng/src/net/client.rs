//! The end that follows.

use std::collections::{BTreeSet, VecDeque};

use glam::Vec3;

use super::bulk::{self, BulkReceiver};
use super::channel::Channel;
use super::deaths::DeathReports;
use super::replica::{self, Replica};
use super::state_lists::{self, Entry};
use super::wire::{Batch, Down, MAGIC, Packet, Poses, Up, VERSIONS, framed, nudged, read};
use super::{BEAT, HOPELESS, MAX_PACKET, Mode, NetSettings, Refusal, Request, Traffic, elapsed};
use crate::error::Error;
use crate::id::{AgentId, TargetId};
use crate::level::Level;
use crate::orders::Target;
use crate::packing::to_postcard;
use crate::save::Loaded;
use crate::time::Tick;
use crate::world::{Command, Outcome, Replication, World};

/// The most bytes of a snapshot, and of all messages that wait for their tick.
const INBOX: usize = 512 << 20;
const QUEUED: usize = 64 << 20;
/// What a waiting message is taken to need beside its bytes.
const MESSAGE_OVERHEAD: usize = 48;
/// The most bytes of requests that the host has not taken yet.
const OUTBOX: u64 = 1 << 20;
/// The most lists of corrections that wait, and the most targets of one client.
const MAX_LISTS: usize = 4096;
const MAX_POSES: usize = 64;
/// The seconds between greetings.
const GREETINGS: f64 = 0.25;

/// Corrections are taken this many ticks before their time, which makes up for the easing.
pub(super) const EARLY: Tick = 2;

/// What has happened to a client.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientNotice {
    /// Its world has been replaced: by the host's, or by an empty one after a message that it could not follow.
    Loaded(Loaded),
    /// It has the whole world, and follows it.
    Joined,
    /// It had joined, and has lost the host. It tries again.
    Left,
    /// The host will not have it. It keeps asking, so it joins once the cause is gone.
    Refused(Refusal),
    /// Its world differed from the host's after this tick. A snapshot will repair it.
    Diverged(Tick),
    /// The host's game has refused a request with this [`Request::action`].
    RequestRefused(String),
    /// The host's game has spawned these agents; or to a corrected client, they have been sent.
    Spawned(Vec<AgentId>),
}

/// What lasts for one attempt to join.
#[derive(Default)]
struct Visit {
    channel: Channel,
    has_loaded: bool,
    has_joined: bool,
    is_astray: bool,
    /// Messages that wait, the memory that they take, and how many of them are ticks.
    queue: VecDeque<Vec<u8>>,
    queued: usize,
    ticks: u64,
    /// Corrections that wait, ascending by tick, and the host's latest tick.
    lists: VecDeque<(Tick, Vec<Entry>)>,
    horizon: Tick,
    replica: Replica,
    bulk: BulkReceiver,
    /// Whether it has a request that has not gone yet.
    is_urgent: bool,
}

/// A tick of the host's that a client has begun.
#[doc(hidden)]
pub struct HostTick {
    hash: Option<[u8; 4]>,
    session: u32,
}

/// Makes a world follow a host's.
pub struct Client {
    settings: NetSettings,
    mode: Mode,
    session: u32,
    level: Option<u64>,
    visit: Visit,
    now: f64,
    round: f64,
    refusal: Option<Refusal>,
    poses: Poses,
    /// Those whose end it has reported since its world was last known to be right. After a repair they may live again.
    ended: BTreeSet<AgentId>,
    deaths: DeathReports,
    notices: VecDeque<ClientNotice>,
}

impl Client {
    /// `session` should rise from one client to the next, as the milliseconds of a clock do.
    pub fn new(mode: Mode, session: u32) -> Self {
        let (settings, level, visit, now, round, refusal, poses, ended, deaths, notices) = Default::default();
        let mut client =
            Self { settings, mode, session, level, visit, now, round, refusal, poses, ended, deaths, notices };
        client.start_over();
        client
    }

    /// Replaces its settings.
    pub fn configure(&mut self, settings: NetSettings) -> Result<(), Error> {
        settings.validate().map(|()| self.settings = settings)
    }

    /// Whether it has the host's world.
    pub fn has_joined(&self) -> bool {
        self.visit.has_joined
    }

    /// Since it last began to join.
    pub fn traffic(&self) -> Traffic {
        self.visit.channel.traffic()
    }

    /// The oldest that the game has not taken.
    pub fn take_notice(&mut self) -> Option<ClientNotice> {
        self.notices.pop_front()
    }

    fn start_over(&mut self) {
        if self.visit.has_joined {
            self.notices.push_back(ClientNotice::Left);
        }
        self.session = self.session.wrapping_add(1);
        self.visit = Visit { channel: Channel::new(self.session.to_le_bytes(), INBOX), ..Visit::default() };
        self.poses.clear();
    }

    /// Ends, with a last packet for the host. The world is its own again; a corrected one is rebuilt for that.
    pub fn close(self, world: &mut World) -> (Vec<u8>, Option<Loaded>) {
        world.overlay.predicted = Default::default();
        let rebuilt =
            world.overlay.is_replica().then(|| world.load(&world.save(&[])).unwrap_or_else(|_| world.clear()));
        (to_postcard(&Packet::Bye(self.visit.channel.session)), rebuilt)
    }

    /// Gives its world the game's own level. With any but the one that it has, it joins again.
    pub fn set_level(&mut self, world: &mut World, level: Option<Box<Level>>) {
        if level.as_ref().map_or(0, |level| level.hash()) != world.base.hash() {
            _ = world.apply(Command::SetLevel(level));
            self.start_over();
        }
    }

    /// Says where one of its own targets is. It has up to 64.
    pub fn set_position(&mut self, target: TargetId, position: Vec3) {
        self.poses.retain(|pose| pose.0 != target);
        if self.poses.len() < MAX_POSES {
            self.poses.push((target, position));
        }
    }

    /// Asks the host for `command`, if that is a [`Request`]. Its shots are shown at once, and hurt nobody.
    pub fn request(&mut self, world: &mut World, command: Command) -> Result<Outcome, Error> {
        let (request, channel) = (Request::of(command)?, &mut self.visit.channel);
        if !self.visit.has_joined {
            return Err(Error::NotJoined);
        } else if channel.written() - channel.delivered > OUTBOX {
            return Err(Error::TooManyRequests);
        }
        let outcome = match &request {
            Request::Fire(kind, launch) => {
                Outcome::Fired(world.overlay.predicted.pool(*kind, &world.state.combat)?.launch(launch, 0.0))
            }
            Request::Door { .. } => Outcome::Done,
            // An empty world refuses the same numbers as the host's would.
            request => World::new().apply(request.clone().command())?,
        };
        channel.write(&framed(&Up::Request(request)));
        self.visit.is_urgent = true;
        Ok(outcome)
    }

    /// Takes a packet from the host. One that makes no sense is ignored.
    pub fn receive(&mut self, bytes: &[u8]) {
        let (own, visit) = (self.visit.channel.session, &mut self.visit);
        match read(bytes).filter(|_| bytes.len() <= MAX_PACKET) {
            Some(Packet::Refused(session, reason)) if session == own => {
                self.start_over();
                if self.refusal.replace(reason) != Some(reason) {
                    self.notices.push_back(ClientNotice::Refused(reason));
                }
            }
            Some(Packet::Bye(session)) if session == own => self.start_over(),
            Some(Packet::Data(session, data)) if session == own => {
                self.refusal = None;
                visit.channel.receive(&data, bytes.len());
                let loose = data.loose.strip_prefix(&[visit.channel.traffic.repairs as u8]).unwrap_or_default();
                let list = state_lists::read(loose, false).filter(|_| self.mode == Mode::Corrected && visit.has_loaded);
                if let Some(list) = list.filter(|_| visit.lists.len() < MAX_LISTS) {
                    visit.horizon = visit.horizon.max(list.0);
                    visit.lists.insert(visit.lists.partition_point(|other| other.0 <= list.0), list);
                }
                self.collect();
            }
            _ => {}
        }
    }

    fn collect(&mut self) {
        let visit = &mut self.visit;
        while let Some(message) = (visit.queued < QUEUED).then(|| visit.channel.message()).flatten() {
            visit.ticks += u64::from(Down::is_tick(&message));
            visit.queued += message.len() + MESSAGE_OVERHEAD;
            visit.queue.push_back(message);
        }
    }

    /// Lets `seconds` of real time pass, and returns the packets to send.
    pub fn send(&mut self, world: &World, seconds: f64) -> Vec<Vec<u8>> {
        let (seconds, level) = (elapsed(seconds), world.base.hash());
        let is_hopeless = self.buffered(world) as f64 > HOPELESS * f64::from(world.settings().tick_rate);
        let is_silent = self.visit.channel.silence() > self.settings.timeout;
        if self.level.replace(level).is_some_and(|old| old != level) || is_hopeless || is_silent {
            self.start_over();
        }
        let channel = &mut self.visit.channel;
        channel.advance(seconds, self.settings.join_rate);
        channel.lost.clear();
        self.now += seconds;
        let is_due = self.now >= self.round - 1e-3 || std::mem::take(&mut self.visit.is_urgent);
        if is_due {
            self.round = self.now + if channel.has_heard() { BEAT } else { GREETINGS };
        }
        if !channel.has_heard() {
            let hello =
                Packet::Hello { magic: MAGIC, session: channel.session, versions: VERSIONS, level, mode: self.mode };
            return Vec::from_iter(is_due.then(|| to_postcard(&hello)));
        }
        // A pose that is not given again is of a target that has gone, and none is sent more than is needed.
        let poses = is_due.then(|| std::mem::take(&mut self.poses)).filter(|poses| !poses.is_empty());
        channel.send(poses.map(|poses| to_postcard(&poses)).as_slice(), is_due);
        std::mem::take(&mut channel.packets)
    }

    /// How many ticks it could run now.
    pub fn buffered(&self, world: &World) -> u64 {
        match self.mode {
            Mode::Exact => self.visit.ticks,
            Mode::Corrected => self.visit.horizon.saturating_sub(world.tick()),
        }
    }

    /// What the game should multiply the passing of time by, to keep the buffer at its length.
    pub fn pace(&self, world: &World) -> f64 {
        let seconds = self.buffered(world) as f64 / f64::from(world.settings().tick_rate);
        (1.0 + 2.0 * (seconds - self.settings.buffer)).max(0.75)
    }

    /// Does all that the host has sent up to the next tick, and returns whether there was any. Call it on each frame,
    /// since a paused host sends no ticks.
    pub fn follow(&mut self, world: &mut World) -> bool {
        let waiting = self.visit.queue.len();
        self.or_rejoin(world, |client, world| client.catch_up(world).map(|()| client.visit.queue.len() != waiting))
    }

    /// Runs the host's next tick, whose [`World::events`] it then has; or returns false, if that has not come.
    pub fn step(&mut self, world: &mut World) -> bool {
        self.or_rejoin(world, |client, world| {
            client.catch_up(world)?;
            let goes_on = client.visit.has_loaded && client.buffered(world) > 0;
            match client.mode {
                Mode::Exact if goes_on => client.step_exactly(world)?,
                Mode::Corrected if goes_on => {
                    client.visit.replica.step(world);
                    client.deaths.report(&mut world.events.deaths);
                }
                _ => {}
            }
            Some(goes_on)
        })
    }

    /// A message that the client cannot follow costs it its world, and it joins again.
    fn or_rejoin(&mut self, world: &mut World, work: impl FnOnce(&mut Self, &mut World) -> Option<bool>) -> bool {
        work(self, world).unwrap_or_else(|| {
            self.start_over();
            self.notices.push_back(ClientNotice::Loaded(world.clear()));
            false
        })
    }

    fn pop(&mut self) -> Option<Vec<u8>> {
        let message = self.visit.queue.pop_front()?;
        self.visit.ticks -= u64::from(Down::is_tick(&message));
        self.visit.queued -= message.len() + MESSAGE_OVERHEAD;
        self.collect();
        Some(message)
    }

    fn step_exactly(&mut self, world: &mut World) -> Option<()> {
        let tick = self.take_tick()?;
        world.step();
        self.end_step(world, tick);
        Some(())
    }

    fn take_tick(&mut self) -> Option<HostTick> {
        let Down::Tick(hash) = read(&self.pop()?)? else { return None };
        Some(HostTick { hash, session: self.session })
    }

    /// For an exact client, [`Self::step`] up to the world's own step. The caller runs that, and then [`Self::end_step`].
    #[doc(hidden)]
    pub fn begin_step(&mut self, world: &mut World) -> Option<HostTick> {
        let mut tick = None;
        self.or_rejoin(world, |client, world| {
            client.catch_up(world)?;
            if client.mode == Mode::Exact && client.visit.has_loaded && client.buffered(world) > 0 {
                tick = Some(client.take_tick()?);
            }
            Some(true)
        });
        tick
    }

    #[doc(hidden)]
    pub fn end_step(&mut self, world: &mut World, tick: HostTick) {
        // It may have begun to join again meanwhile.
        let hash = tick.hash.filter(|_| tick.session == self.session);
        world.fly_predicted_shots();
        let events = &mut world.events;
        events.deaths.retain(|death| !self.ended.contains(&death.id));
        events.collected.retain(|pickup| !self.ended.contains(&pickup.id));
        self.deaths.report(&mut events.deaths);
        self.ended.extend(events.remains.iter().map(|remains| remains.id));
        match hash.filter(|_| !self.visit.is_astray).map(|hash| hash == (world.glance() as u32).to_le_bytes()) {
            Some(true) => self.ended.retain(|&id| world.is_alive(id)),
            Some(false) => {
                self.visit.is_astray = true;
                self.visit.channel.write(&framed(&Up::Astray));
                self.notices.push_back(ClientNotice::Diverged(world.tick()));
            }
            None => {}
        }
    }

    fn catch_up(&mut self, world: &mut World) -> Option<()> {
        // The game has loaded a save of its own in place of the host's.
        if self.mode == Mode::Corrected && self.visit.has_loaded && !world.overlay.is_replica() {
            return None;
        }
        while let Some(next) = self.visit.queue.front() {
            // Both that wait are short, and the rest are not worth reading twice.
            match (next.len() < 16).then(|| read(next)).flatten() {
                Some(Down::Tick(_)) if self.mode == Mode::Exact && self.visit.has_loaded => break,
                Some(Down::At(tick)) if tick > world.tick() && self.visit.has_loaded => {
                    self.visit.horizon = self.visit.horizon.max(tick);
                    break;
                }
                _ => {}
            }
            let message = self.pop()?;
            self.obey(world, read(&message)?)?;
        }
        while let Some((tick, entries)) = self.visit.lists.pop_front_if(|list| list.0 <= world.tick() + EARLY) {
            for entry in entries {
                self.visit.replica.correct(world, entry.id.slot(), &entry.state, tick);
            }
        }
        Some(())
    }

    fn join(&mut self) {
        if !std::mem::replace(&mut self.visit.has_joined, true) {
            self.visit.channel.write(&framed(&Up::Joined));
            self.notices.push_back(ClientNotice::Joined);
        }
    }

    fn spawned(&mut self, ids: impl Iterator<Item = AgentId>) {
        let ids = ids.filter(|&id| id != AgentId::NONE);
        match self.notices.back_mut() {
            Some(ClientNotice::Spawned(known)) => known.extend(ids),
            _ => self.notices.push_back(ClientNotice::Spawned(ids.collect())),
        }
    }

    fn obey(&mut self, world: &mut World, message: Down) -> Option<()> {
        let is_exact = self.mode == Mode::Exact;
        match message {
            Down::Snapshot(bytes) => {
                let loaded = world.load(bytes).ok().filter(|loaded| loaded.exact == is_exact)?;
                self.visit.channel.traffic.repairs += u32::from(self.visit.has_loaded);
                self.notices.push_back(ClientNotice::Loaded(loaded));
                // The host has loaded a save, and all may happen again.
                if !self.visit.is_astray {
                    self.ended.clear();
                }
                (self.visit.has_loaded, self.visit.is_astray, self.visit.horizon) = (true, false, 0);
                self.visit.lists.clear();
                self.visit.bulk = BulkReceiver::default();
                if is_exact { self.join() } else { self.visit.replica.start(world) }
            }
            _ if !self.visit.has_loaded => return None,
            Down::Command(command)
                if !is_exact && !matches!(command.policy().replication, Replication::Relayed | Replication::Latest) =>
            {
                return None;
            }
            // Where an exact client has drifted, a command may name what is not there.
            Down::Command(command) => {
                match (matches!(command, Command::Spawn { .. } | Command::SpawnAs { .. }), world.apply(command)) {
                    (true, Ok(Outcome::Placed(placed))) => self.spawned(placed.ids.into_iter()),
                    (_, outcome) => (is_exact || outcome.is_ok()).then_some(())?,
                }
            }
            Down::Nudge(id, gains) => {
                let moved = world.target(id).map(|old| Target { position: nudged(old.position, gains), ..old });
                _ = moved.and_then(|target| world.apply(Command::SetTarget(id, target)));
            }
            Down::Predicted(kind, source) => world.overlay.predicted.hide(kind, source, world.state.tick),
            Down::Refusal(action) => self.notices.push_back(ClientNotice::RequestRefused(action.into())),
            Down::Deaths(recent) => self.deaths.take_recent(recent),
            _ if is_exact => return None,
            Down::Tick(_) => return None,
            Down::At(_) => {}
            Down::Target(id, target) => replica::add_target(world, id, target)?,
            Down::Sites(ids, command) => replica::add_sites(world, &ids, command)?,
            Down::Born(bytes) => {
                let (tick, entries) = state_lists::read(bytes, true)?;
                for entry in &entries {
                    self.visit.replica.add_agent(world, entry.id, entry.group, &entry.state, tick)?;
                }
                self.spawned(entries.iter().map(|entry| entry.id));
            }
            Down::Gone(ids) => {
                for id in ids {
                    replica::remove_agent(world, id);
                }
            }
            Down::Properties(properties) => {
                for Batch { property, slots } in properties {
                    slots.into_iter().try_for_each(|slot| property.apply(world, slot))?;
                }
            }
            Down::News(news) => news.tell(world)?,
            Down::Whole => self.join(),
            Down::Part(part) => {
                for message in self.visit.bulk.take(part)? {
                    match read(&message).filter(bulk::is_of_map)? {
                        // What the key names may have gone meanwhile.
                        Down::Command(command @ Command::SetKey(..)) => _ = world.apply(command),
                        message => self.obey(world, message)?,
                    }
                }
            }
        }
        Some(())
    }
}
