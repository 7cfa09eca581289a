//! The end that decides.

use std::collections::{BTreeMap, VecDeque};

use glam::Vec3;

use super::channel::Channel;
use super::client_view::{self, ClientView, Viewer};
use super::deaths::DeathLog;
use super::samples::Samples;
use super::snapshots::Snapshot;
use super::wire::{Down, MAGIC, Packet, Poses, Session, Up, VERSIONS, framed, read};
use super::{BEAT, HOPELESS, MAX_PACKET, Mode, NetSettings, PeerId, Refusal, Request, Traffic, elapsed};
use crate::error::{Error, check_position};
use crate::id::{ProjectileId, TargetId};
use crate::orders::Target;
use crate::packing::to_postcard;
use crate::world::{Command, Outcome, Replication, World};

/// The most clients of one host.
pub const MAX_PEERS: usize = 32;
/// The ticks between checksums.
const CHECKS: u64 = 30;
/// A world with more moving agents than this is coarsened for an exact client's snapshot.
const LARGE_WORLD: usize = 30_000;
/// The seconds between snapshots, however many ask.
const SNAPSHOTS: f64 = 1.0;
/// The seconds of silence after which a session gives way to any other of its peer, and not only to a later one.
const STALE: f64 = 2.0;
/// The unread bytes of one client, and the plain requests a second that are read. The rest wait with that client.
const INBOX: usize = 256 << 10;
const REQUESTS: f64 = 600.0;
/// A client that has this many bytes waiting, beyond its snapshot, is dropped and joins again.
const MAX_BACKLOG: usize = 32 << 20;

/// What has happened to a host's clients.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HostNotice {
    /// One has the whole world, and follows it.
    Joined(PeerId),
    /// One that had joined has left, or fallen silent.
    Left(PeerId),
}

enum Stage {
    /// It is to have the next snapshot.
    Wanting,
    /// That is being made, and these messages come after it.
    Waiting(Vec<u8>),
    Following,
}

struct Peer {
    level: u64,
    mode: Mode,
    channel: Channel,
    stage: Stage,
    has_joined: bool,
    /// The length of its stream after its last snapshot.
    snapped: u64,
    view: Option<ClientView>,
    allowance: f64,
    /// Its own shots since the last tick.
    predicted: Vec<(ProjectileId, i64)>,
}

impl Peer {
    /// Whether it is a corrected client that has had its first picture of the world.
    fn is_settled(&self) -> bool {
        self.view.as_ref().is_some_and(|view| view.is_settled(&self.channel))
    }

    /// One that has not answered yet may be a stray packet, and one whose last snapshot is still on its way waits.
    fn wants_snapshot(&self) -> bool {
        matches!(self.stage, Stage::Wanting) && self.channel.has_heard() && self.channel.delivered >= self.snapped
    }

    fn write(&mut self, bytes: &[u8]) {
        match &mut self.stage {
            Stage::Wanting => {}
            Stage::Waiting(held) => held.extend(bytes),
            Stage::Following => self.channel.write(bytes),
        }
    }
}

/// Shares one world with clients of either [`Mode`]. It never waits for one.
#[derive(Default)]
pub struct Host {
    settings: NetSettings,
    now: f64,
    /// When the next round of packets is due, and the next snapshot may begin.
    round: f64,
    next_snapshot: f64,
    peers: BTreeMap<PeerId, Peer>,
    snapshot: Option<Snapshot>,
    samples: Samples,
    deaths: DeathLog,
    /// Each target as clients last had it.
    targets: BTreeMap<TargetId, Target>,
    /// Each target that is a client's, and where that has it.
    owned: BTreeMap<TargetId, (PeerId, Option<Vec3>)>,
    /// One answer for each stranger.
    replies: BTreeMap<PeerId, Vec<u8>>,
    notices: VecDeque<HostNotice>,
}

impl Host {
    /// Replaces its settings.
    pub fn configure(&mut self, settings: NetSettings) -> Result<(), Error> {
        settings.validate().map(|()| self.settings = settings)
    }

    /// The clients that have joined, ascending.
    pub fn peers(&self) -> impl Iterator<Item = PeerId> {
        self.peers.iter().filter(|(_, peer)| peer.has_joined).map(|(&id, _)| id)
    }

    /// Of a client that has joined, or is joining.
    pub fn traffic(&self, peer: PeerId) -> Option<Traffic> {
        self.peers.get(&peer).map(|peer| peer.channel.traffic())
    }

    /// The oldest that the game has not taken.
    pub fn take_notice(&mut self) -> Option<HostNotice> {
        self.notices.pop_front()
    }

    /// Forgets a client whose connection has ended. If that is still there, it joins again.
    pub fn remove(&mut self, id: PeerId) {
        let Some(peer) = self.peers.remove(&id) else { return };
        if peer.has_joined {
            self.notices.push_back(HostNotice::Left(id));
        }
        self.owned.values_mut().filter(|owner| owner.0 == id).for_each(|owner| owner.1 = None);
    }

    /// Ends, with a last packet for each client.
    pub fn close(self) -> Vec<(PeerId, Vec<u8>)> {
        self.peers.iter().map(|(&id, peer)| (id, to_postcard(&Packet::Bye(peer.channel.session)))).collect()
    }

    /// Gives a target to a client, or takes it back.
    pub fn set_owner(&mut self, target: TargetId, peer: Option<PeerId>) {
        if self.owned.get(&target).map(|owner| owner.0) != peer {
            self.owned.remove(&target);
            self.owned.extend(peer.map(|peer| (target, (peer, None))));
        }
    }

    /// Where its owner last had a target. The game moves it there.
    pub fn position_of(&self, target: TargetId) -> Option<Vec3> {
        self.owned.get(&target)?.1
    }

    /// Call this after the world has been loaded. Every client gets a snapshot.
    pub fn restart(&mut self) {
        self.peers.values_mut().for_each(|peer| (peer.stage, peer.view) = (Stage::Wanting, None));
        (self.targets, self.owned, self.samples) = Default::default();
        self.deaths.begin_era();
    }

    /// Call this with each command that the world has accepted.
    pub fn note(&mut self, command: Command, outcome: &Outcome) {
        if command.policy().replication == Replication::Rejoin {
            return self.restart();
        }
        let before = match command {
            Command::SetTarget(id, target) => self.targets.insert(id, target),
            Command::RemoveTarget(id) => {
                self.owned.remove(&id);
                self.targets.remove(&id)
            }
            _ => None,
        };
        let mut watching = self.peers.values_mut().filter(|peer| peer.view.is_some()).peekable();
        if let Some(message) = watching.peek().and_then(|_| client_view::relayed(&command, outcome)) {
            let bytes = framed(&message);
            for peer in watching {
                if !peer.view.as_mut().is_some_and(|view| view.bulk.offer(&message, &bytes)) {
                    peer.write(&bytes);
                }
            }
        }
        if self.peers.values().all(|peer| peer.mode != Mode::Exact) {
            return;
        }
        let message = framed(&match (command, before) {
            (Command::SetTarget(id, now), Some(before)) if now == Target { position: now.position, ..before } => {
                Down::nudge(id, before.position, now.position)
            }
            (command, _) => Down::Command(command),
        });
        self.peers.values_mut().filter(|peer| peer.mode == Mode::Exact).for_each(|peer| peer.write(&message));
    }

    /// Call this after each tick.
    pub fn tick(&mut self, world: &World) {
        self.deaths.note(&world.events().deaths, self.now);
        let checks = world.tick().is_multiple_of(CHECKS) && self.peers.values().any(|peer| peer.mode == Mode::Exact);
        let tick = framed(&Down::Tick(checks.then(|| (world.glance() as u32).to_le_bytes())));
        for (&id, peer) in &mut self.peers {
            let predicted = std::mem::take(&mut peer.predicted);
            let message = match &mut peer.view {
                Some(view) => {
                    let is_hurried = peer.channel.backlog() > self.settings.budget as usize / 40;
                    &view.tell(world, &Viewer::new(world, id, &self.owned), &predicted, is_hurried)
                }
                None => &tick,
            };
            peer.write(message);
        }
    }

    /// Takes a packet from the client `id`. One that makes no sense is ignored.
    pub fn receive(&mut self, id: PeerId, bytes: &[u8]) {
        let known = self.peers.get_mut(&id);
        match read(bytes).filter(|_| bytes.len() <= MAX_PACKET) {
            Some(Packet::Hello { magic: MAGIC, session, versions, level, mode }) => {
                let is_later =
                    |old: Session| (u32::from_le_bytes(session).wrapping_sub(u32::from_le_bytes(old)) as i32) > 0;
                if known.is_none_or(|Peer { channel: old, .. }| {
                    is_later(old.session) || (old.session != session && old.silence() > STALE)
                }) {
                    self.greet(id, session, versions, level, mode);
                }
            }
            Some(Packet::Bye(session)) if known.as_ref().is_some_and(|peer| peer.channel.session == session) => {
                self.remove(id)
            }
            Some(Packet::Data(session, data)) => match known {
                Some(peer) if peer.channel.session == session => {
                    let poses = peer.channel.receive(&data, bytes.len()).then(|| read::<Poses>(data.loose));
                    for (target, position) in poses.flatten().unwrap_or_default() {
                        let owner = self.owned.get_mut(&target).filter(|owner| owner.0 == id);
                        if let Some(owner) = owner.filter(|_| check_position("position", position).is_ok()) {
                            owner.1 = Some(position);
                        }
                    }
                }
                Some(_) => {}
                None => self.reply(id, &Packet::Bye(session)),
            },
            _ => {}
        }
    }

    fn reply(&mut self, id: PeerId, packet: &Packet) {
        if self.replies.len() < 8 * MAX_PEERS {
            self.replies.insert(id, to_postcard(packet));
        }
    }

    fn greet(&mut self, id: PeerId, session: Session, versions: [u32; 2], level: u64, mode: Mode) {
        self.remove(id);
        if versions != VERSIONS || self.peers.len() == MAX_PEERS {
            let reason = if versions == VERSIONS { Refusal::Full } else { Refusal::Version };
            return self.reply(id, &Packet::Refused(session, reason));
        }
        let (channel, stage, predicted) = (Channel::new(session, INBOX), Stage::Wanting, Vec::new());
        let (has_joined, snapped, view, allowance) = (false, 0, None, REQUESTS);
        self.peers.insert(id, Peer { level, mode, channel, stage, has_joined, snapped, view, allowance, predicted });
    }

    /// The next request of any client. Its source is one of that client's targets, or else the client's own number.
    /// The game then calls [`Self::grant`] or [`Self::refuse`]. It must call this on each frame until there is none.
    pub fn take_request(&mut self, world: &World) -> Option<(PeerId, Request)> {
        for (&id, peer) in &mut self.peers {
            while let Some(message) = (peer.allowance > 0.0).then(|| peer.channel.message()).flatten() {
                peer.allowance -= 1.0;
                match read(&message) {
                    Some(Up::Joined) if !std::mem::replace(&mut peer.has_joined, true) => {
                        self.notices.push_back(HostNotice::Joined(id))
                    }
                    Some(Up::Astray) if peer.channel.delivered >= peer.snapped => {
                        (peer.stage, peer.view) = (Stage::Wanting, None)
                    }
                    Some(Up::Request(mut request)) if peer.has_joined && request.is_allowed() => {
                        peer.allowance -= request.cost() - 1.0;
                        let own = Viewer::new(world, id, &self.owned).sources;
                        if let Some(source) = request.source_mut().filter(|source| !own.contains(source)) {
                            *source = id.into();
                        }
                        return Some((id, request));
                    }
                    _ => {}
                }
            }
        }
        None
    }

    /// The command that carries out a request of `peer`. The game applies and notes it at once.
    pub fn grant(&mut self, peer: PeerId, request: Request) -> Command {
        if let (Some(peer), Request::Fire(kind, launch)) = (self.peers.get_mut(&peer), &request) {
            match peer.mode {
                Mode::Exact => peer.write(&framed(&Down::Predicted(*kind, launch.source))),
                Mode::Corrected if peer.predicted.contains(&(*kind, launch.source)) || peer.predicted.len() > 255 => {}
                Mode::Corrected => peer.predicted.push((*kind, launch.source)),
            }
        }
        request.command()
    }

    /// Tells `peer` that a request with this [`Request::action`] was not carried out.
    pub fn refuse(&mut self, peer: PeerId, action: &str) {
        self.peers.get_mut(&peer).into_iter().for_each(|peer| peer.write(&framed(&Down::Refusal(action))));
    }

    /// Lets `seconds` of real time pass, and returns the packets to send. A snapshot gets the game's `notes`.
    pub fn send(&mut self, world: &World, seconds: f64, notes: impl FnOnce() -> Vec<u8>) -> Vec<(PeerId, Vec<u8>)> {
        self.make_packets(world, seconds, Box::new(notes))
    }

    /// Not generic, so that it is compiled here and not in each caller.
    fn make_packets(
        &mut self,
        world: &World,
        seconds: f64,
        notes: Box<dyn FnOnce() -> Vec<u8> + '_>,
    ) -> Vec<(PeerId, Vec<u8>)> {
        let (seconds, level) = (elapsed(seconds), world.base.hash());
        // As it was for the preparation.
        let is_wanted = self.wanted_snapshot().is_some();
        self.now += seconds;
        for id in Vec::from_iter(self.peers.keys().copied()) {
            let peer @ Peer { channel, level: own, snapped, .. } = &self.peers[&id];
            self.deaths.note_heard(id, self.now - seconds - channel.silence());
            let most = if peer.is_settled() { HOPELESS * f64::from(self.settings.budget) } else { MAX_BACKLOG as f64 };
            let bulk = peer.view.as_ref().map_or(0, |view| view.bulk.len() as u64);
            let is_swamped = (channel.written() - channel.delivered.max(*snapped) + bulk) as f64 > most;
            if *own != level {
                self.reply(id, &Packet::Refused(channel.session, Refusal::Level));
            } else if channel.silence() < self.settings.timeout && !is_swamped {
                continue;
            }
            self.remove(id);
        }
        self.tend_snapshot(world, is_wanted, notes);

        let is_due = self.now >= self.round - 1e-3;
        if is_due {
            self.round = (self.round + BEAT).max(self.now + 0.5 * BEAT);
            match self.peers.values().any(|peer| peer.view.is_some()) {
                true => self.samples.take(world),
                false => self.samples = Samples::default(),
            }
        }
        let mut packets = Vec::from_iter(std::mem::take(&mut self.replies));
        for (&id, peer) in &mut self.peers {
            peer.channel
                .advance(seconds, if peer.is_settled() { self.settings.budget } else { self.settings.join_rate });
            peer.allowance = (peer.allowance + REQUESTS * seconds).min(REQUESTS);
            let looses = match (&mut peer.view, &peer.stage) {
                (Some(view), Stage::Following) if is_due => {
                    view.correct(world, &self.samples, &Viewer::new(world, id, &self.owned), &mut peer.channel)
                }
                _ => Vec::new(),
            };
            peer.channel.send(&looses, is_due);
            if is_due {
                peer.channel.lost.clear();
            }
            packets.extend(peer.channel.packets.drain(..).map(|packet| (id, packet)));
        }
        packets
    }

    /// Blocks until the snapshot that is being made is ready, so that what is sent next does not depend on a thread.
    #[doc(hidden)]
    pub fn finish_snapshot(&mut self) {
        let Some(mut snapshot) = self.snapshot.take() else { return };
        let message = snapshot.finish();
        for peer in self.peers.values_mut().filter(|peer| matches!(peer.stage, Stage::Waiting(_))) {
            let stage = std::mem::replace(&mut peer.stage, Stage::Wanting);
            if let (Stage::Waiting(held), Some(message)) = (stage, &message) {
                peer.channel.traffic.repairs += u32::from(peer.snapped > 0);
                peer.channel.write(message);
                (peer.stage, peer.snapped) = (Stage::Following, peer.channel.written());
                peer.channel.write(&held);
            }
        }
    }

    /// A command that makes the snapshot of a large world much smaller, if the next [`Self::send`] begins one. The game
    /// applies and notes it just before that.
    pub fn preparation(&self, world: &World) -> Option<Command> {
        let is_large = || world.stats().active > LARGE_WORLD;
        (self.wanted_snapshot() == Some(Mode::Exact) && is_large()).then_some(Command::Coarsen)
    }

    /// The kind of snapshot that is to begin now.
    fn wanted_snapshot(&self) -> Option<Mode> {
        let wanting = self.peers.values().filter(|peer| peer.wants_snapshot());
        let first = wanting.min_by_key(|peer| peer.channel.traffic.repairs)?;
        (self.snapshot.is_none() && self.now >= self.next_snapshot).then_some(first.mode)
    }

    fn tend_snapshot(&mut self, world: &World, is_wanted: bool, notes: impl FnOnce() -> Vec<u8>) {
        if self.snapshot.as_ref().is_some_and(Snapshot::is_finished) {
            self.finish_snapshot();
        }
        let Some(mode) = self.wanted_snapshot().filter(|_| is_wanted) else { return };
        self.snapshot = Snapshot::begin(world, mode, if mode == Mode::Exact { notes() } else { Vec::new() });
        self.next_snapshot = self.now + SNAPSHOTS;
        let Some(snapshot) = &self.snapshot else { return };
        for (&id, peer) in self.peers.iter_mut().filter(|(_, peer)| peer.mode == snapshot.mode && peer.wants_snapshot())
        {
            peer.stage = Stage::Waiting(framed(&Down::Deaths(self.deaths.recent(id, self.now))));
            peer.view = (mode == Mode::Corrected).then(ClientView::default);
        }
    }
}
