//! A world as a host or a client. Its replicator calls all this, and carries the packets.

use std::time::SystemTime;

use throng::net::{Client, ClientNotice, Host, HostNotice, Mode, NetSettings, PeerId};
use throng::{TargetId, World};

use super::Driver;
use super::authority::Authority;
use super::saves::notes;
use super::signals::Emission;
use crate::prelude::*;

/// A world's part in co-op.
#[derive(Clone, Copy, PartialEq)]
pub struct Role {
    pub own: PeerId,
    pub host: PeerId,
    pub mode: Mode,
}

/// A packet and its peer.
pub type Packet = (PeerId, Vec<u8>);
/// A signal of the replicator's and its arguments.
pub type Notice = (&'static str, Vec<Variant>);

#[derive(Default)]
pub(super) struct Sharing {
    replicator: Option<InstanceId>,
    role: Option<Role>,
    /// What the replicator is to emit.
    notices: Vec<Notice>,
}

impl Sharing {
    pub fn is_on(&self) -> bool {
        self.role.is_some()
    }

    pub fn is_corrected(&self) -> bool {
        self.role.is_some_and(|role| role.mode == Mode::Corrected)
    }
}

/// A target, and the peer whose position for it counts.
struct OwnedTarget {
    id: TargetId,
    node: InstanceId,
    owner: PeerId,
}

/// A number that rises from one client to the next.
fn new_session() -> u32 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| (time.as_micros() / 100) as u32)
}

impl Driver {
    /// Makes `replicator` the one that says whether the world is the authority.
    pub fn pair(&mut self, replicator: InstanceId) -> Result<(), String> {
        if self.sharing.is_on() && self.sharing.replicator != Some(replicator) {
            return Err("another replicator shares that world; give each world one".into());
        }
        self.sharing.replicator = Some(replicator);
        Ok(())
    }

    /// Whether its replicator is about to make it a client.
    pub(super) fn wants_a_host(&self) -> bool {
        self.sharing.replicator.is_some_and(|replicator| self.classes.wants_a_host(replicator))
    }

    /// Its replicator, if it is a host.
    pub(super) fn hosting_replicator(&self) -> Option<InstanceId> {
        self.sharing.replicator.filter(|_| self.authority.host().is_some())
    }

    /// Whether it is a host in the middle of a background tick. Its replicator, which has `waited` for so many seconds,
    /// then has its turn after that.
    pub fn defers_exchange(&mut self, waited: f64) -> bool {
        // In slow motion a tick ends long before it is due.
        const PATIENCE: f64 = 0.2;
        if waited > PATIENCE && !self.sim.is_busy() {
            self.finish_tick();
        }
        self.sim.is_away() && self.authority.host().is_some()
    }

    /// It must not be shared already.
    pub fn start_sharing(&mut self, role: Role) -> Result<(), String> {
        self.finish_tick();
        let local = self.authority.local_mut().ok_or("a replay is playing; call stop_replay first")?;
        if role.own == role.host {
            local.host = Some(Host::default());
        } else if local.recorder.is_some() {
            return Err("a client cannot record; call stop_recording first".into());
        } else {
            self.authority = Authority::Client(Box::new(Client::new(role.mode, new_session())));
        }
        self.sharing.role = Some(role);
        Ok(())
    }

    /// Returns the last packets. A world that has been a client also returns its members, for `take_over`.
    pub fn stop_sharing(&mut self) -> (Vec<Packet>, Option<Vec<InstanceId>>) {
        self.finish_tick();
        let role = self.sharing.role.take();
        let host = self.authority.local_mut().and_then(|local| local.host.take());
        self.sharing.notices.clear();
        let Some((client, role)) = self.authority.take_client().zip(role) else {
            return (host.map(Host::close).unwrap_or_default(), None);
        };
        let (packet, loaded) = client.close(self.sim.world());
        let members = match loaded {
            Some(mut loaded) => {
                loaded.notes = notes(&self.render.looks, &self.spawners, &self.sim);
                self.follow_load(&loaded)
            }
            None => self.match_nodes(),
        };
        (vec![(role.host, packet)], Some(members))
    }

    pub fn configure_sharing(&mut self, settings: NetSettings) {
        if let Some(host) = self.authority.host_mut() {
            _ = host.configure(settings);
        }
        if let Some(client) = self.authority.client_mut() {
            _ = client.configure(settings);
        }
    }

    pub fn receive(&mut self, peer: PeerId, bytes: &[u8]) {
        let Some(role) = self.sharing.role else { return };
        if peer != role.own
            && let Some(host) = self.authority.host_mut()
        {
            host.receive(peer, bytes);
        }
        if peer == role.host
            && let Some(client) = self.authority.client_mut()
        {
            client.receive(bytes);
        }
    }

    pub fn remove_peer(&mut self, peer: PeerId) {
        if let Some(host) = self.authority.host_mut() {
            host.remove(peer);
        }
    }

    /// Lets `seconds` of real time pass, and returns what is to be sent and emitted.
    pub fn exchange(&mut self, seconds: f64) -> (Vec<Packet>, Vec<Notice>) {
        let Some(role) = self.sharing.role else { return Default::default() };
        self.follow_owners();
        self.follow_host();
        let targets = self.owned_targets();
        let packets = if role.own == role.host {
            self.send_as_host(role, &targets, seconds)
        } else {
            self.send_as_client(role, &targets, seconds)
        };
        (packets, std::mem::take(&mut self.sharing.notices))
    }

    fn owned_targets(&self) -> Vec<OwnedTarget> {
        let owned = |&(node, id): &(InstanceId, TargetId)| {
            let owner = live::<Node>(Some(node))?.get_multiplayer_authority() as PeerId;
            Some(OwnedTarget { id, node, owner })
        };
        self.registry.targets.iter().filter_map(owned).collect()
    }

    fn send_as_host(&mut self, role: Role, targets: &[OwnedTarget], seconds: f64) -> Vec<Packet> {
        if let Some(command) = self.authority.host().and_then(|host| host.preparation(&self.sim)) {
            self.send("preparing for a client", command);
        }
        let Some(host) = self.authority.host_mut() else { return Vec::new() };
        for target in targets {
            host.set_owner(target.id, (target.owner != role.own).then_some(target.owner));
        }
        let packets = host.send(&self.sim, seconds, || notes(&self.render.looks, &self.spawners, &self.sim));
        while let Some(notice) = host.take_notice() {
            match notice {
                HostNotice::Joined(peer) => self.sharing.notices.push(("peer_joined", vec![peer.to_variant()])),
                HostNotice::Left(peer) => self.sharing.notices.push(("peer_left", vec![peer.to_variant()])),
                _ => {}
            }
        }
        packets
    }

    fn send_as_client(&mut self, role: Role, targets: &[OwnedTarget], seconds: f64) -> Vec<Packet> {
        let Some(client) = self.authority.client_mut() else { return Vec::new() };
        for target in targets.iter().filter(|target| target.owner == role.own) {
            if let Some(position) = self.space.position_of(target.node) {
                client.set_position(target.id, position);
            }
        }
        let packets = client.send(&self.sim, seconds).into_iter().map(|packet| (role.host, packet)).collect();
        self.follow_client(false);
        packets
    }

    /// Has its client do `work`, and follows what that did to the simulation.
    pub(super) fn with_client<T: Default>(&mut self, work: impl FnOnce(&mut Client, &mut World) -> T) -> T {
        let Some(client) = self.authority.client_mut() else { return T::default() };
        let key_changes = self.sim.key_changes();
        let result = work(client, self.sim.world());
        self.follow_client(key_changes != self.sim.key_changes());
        result
    }

    /// Takes its client's notices, and ties the nodes again if that is needed.
    fn follow_client(&mut self, mut have_keys_changed: bool) {
        while let Some(notice) = self.authority.client_mut().and_then(Client::take_notice) {
            let signal = match notice {
                ClientNotice::Loaded(loaded) => {
                    self.follow_load(&loaded);
                    have_keys_changed = false;
                    ("world_loaded", Vec::new())
                }
                ClientNotice::Joined => ("joined", Vec::new()),
                ClientNotice::Left => ("left", Vec::new()),
                ClientNotice::Refused(reason) => ("join_refused", vec![reason.to_string().to_variant()]),
                ClientNotice::Diverged(tick) => ("diverged", vec![(tick as i64).to_variant()]),
                ClientNotice::RequestRefused(action) => ("request_refused", vec![action.to_variant()]),
                ClientNotice::Spawned(ids) => ("agents_added", vec![from_ids(&ids).to_variant()]),
                _ => continue,
            };
            self.sharing.notices.push(signal);
        }
        if have_keys_changed {
            self.match_nodes();
        }
    }

    /// Takes in what the host has sent up to its next tick.
    pub(super) fn follow_host(&mut self) {
        if self.authority.client().is_some() && !self.sim.is_away() {
            self.start_threads();
            self.changed |= self.with_client(Client::follow);
            self.render.looks.notice(&self.sim);
        }
    }

    pub(super) fn client_tick(&mut self) -> Vec<Emission> {
        self.follow_host();
        self.begin_tick();
        if self.with_client(Client::step) { self.end_tick() } else { Vec::new() }
    }

    /// On the host, the clients that have joined. On a client that has joined, its host.
    pub fn peers(&self) -> Vec<PeerId> {
        let joined = self.authority.client().filter(|client| client.has_joined());
        let own_host = joined.and(self.sharing.role).map(|role| role.host);
        self.authority.host().into_iter().flat_map(Host::peers).chain(own_host).collect()
    }

    /// The figures of the connection to `peer`, as scripts get them.
    pub fn traffic(&self, peer: PeerId) -> VarDictionary {
        let client = self.authority.client().filter(|_| self.sharing.role.is_some_and(|role| role.host == peer));
        let traffic = self.authority.host().and_then(|host| host.traffic(peer)).or(client.map(Client::traffic));
        let Some(traffic) = traffic else { return VarDictionary::new() };
        let mut figures = vdict! {
            "bytes_sent" => traffic.sent as i64,
            "bytes_received" => traffic.received as i64,
            "bytes_waiting" => traffic.backlog as i64,
            "round_trip_ms" => traffic.round_trip * 1000.0,
            "repairs" => traffic.repairs,
        };
        if let Some(client) = client {
            figures.set("ticks_buffered", client.buffered(&self.sim) as i64);
        }
        figures
    }

    /// The peer that a `source` of damage stands for, or 0.
    pub fn peer_of(&self, source: i64) -> i64 {
        let target = self.source_node(source).and_then(|node| self.live_as(node, "ThrongTarget"));
        let own = i32::try_from(source).unwrap_or(0).max(0);
        target.map_or(own, |target| target.get_multiplayer_authority()).into()
    }
}
