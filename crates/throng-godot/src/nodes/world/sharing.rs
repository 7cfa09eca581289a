//! A world as a host or a client.

use throng::net::{Client, ClientNotice, Host, HostNotice, NetSettings, PeerId, Request};
use throng::{Command, TargetId};

use super::roster::node_of;
use super::signals::Emission;
use crate::nodes::prelude::*;
use crate::nodes::replicator::{Notice, Packet, Role, Shared, ThrongReplicator, new_session};

#[derive(Default)]
pub(super) struct Sharing {
    replicator: Option<InstanceId>,
    role: Option<Role>,
    pub host: Option<Host>,
    pub client: Option<Client>,
    /// What the replicator is to emit.
    notices: Vec<Notice>,
}

impl Sharing {
    pub fn is_on(&self) -> bool {
        self.role.is_some()
    }

    pub fn is_corrected(&self) -> bool {
        self.role.is_some_and(|role| role.mode == throng::net::Mode::Corrected)
    }

    /// Whether its replicator is about to make it a client.
    pub fn wants_a_host(&self) -> bool {
        live::<ThrongReplicator>(self.replicator).is_some_and(|replicator| replicator.bind().wants_a_host())
    }
}

#[twins]
impl ThrongWorldND {
    fn owners(&self) -> Vec<(TargetId, Gd<ThrongTargetND>, PeerId)> {
        let targets =
            self.roster.targets.iter().filter_map(|&(node, id)| Some((id, live::<ThrongTargetND>(Some(node))?)));
        targets.map(|(id, node)| (id, node.clone(), node.get_multiplayer_authority() as PeerId)).collect()
    }

    /// Has its client do `work`, and follows what that did to the simulation.
    fn with_client<T: Default>(&mut self, work: impl FnOnce(&mut Client, &mut throng::World) -> T) -> T {
        let Some(client) = &mut self.sharing.client else { return T::default() };
        let keys = self.sim.key_changes();
        let result = work(client, &mut self.sim);
        let mut is_stale = keys != self.sim.key_changes();
        for notice in Vec::from_iter(std::iter::from_fn(|| client.take_notice())) {
            let told = match notice {
                ClientNotice::Loaded(loaded) => {
                    self.settle_in(loaded);
                    is_stale = false;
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
            self.sharing.notices.push(told);
        }
        if is_stale {
            self.match_nodes();
        }
        result
    }

    /// Takes in what the host has sent up to its next tick.
    pub(super) fn follow_host(&mut self) {
        if self.sharing.client.is_some() {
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

    /// `request` as a script would have made it.
    fn describe_request(&self, request: &Request) -> VarDictionary {
        let (mut told, space) = (vdict! { "action" => request.action() }, self.space);
        request.ids().into_iter().for_each(|ids| told.set("ids", &from_ids(ids)));
        request.source().into_iter().for_each(|source| told.set("source", source));
        if let Some(blast) = request.blast() {
            told.set("center", space.vector(blast.center));
            told.set("radius", blast.radius * space.unit);
        }
        let own = match request {
            Request::Damage { amount, .. } | Request::DamageBlast { amount, .. } => vdict! { "amount" => *amount },
            Request::Hit { amount, weapon, delay, .. } => {
                vdict! { "amount" => *amount, "weapon" => weapon.as_str(), "delay" => *delay }
            }
            Request::Explode { amount, speed, .. } => vdict! { "amount" => *amount, "speed" => speed * space.unit },
            Request::ImpulseBlast { speed, lift, .. } => {
                vdict! { "speed" => speed * space.unit, "lift" => lift * space.unit }
            }
            Request::Impulse { velocity, .. } => vdict! { "velocity" => space.vector(*velocity) },
            Request::Afflict { effects, .. } => vdict! {
                "slow" => effects.slow,
                "slow_time" => effects.slow_time,
                "stun_time" => effects.stun_time,
                "burn" => effects.burn,
                "burn_time" => effects.burn_time,
            },
            Request::Fire(kind, launch) => vdict! {
                "projectiles" => &live::<Node>(node_of(&self.arsenal.pools, *kind)).to_variant(),
                "origins" => &packed(launch.rays.iter().map(|ray| space.vector(ray.0))),
                "directions" => &packed(launch.rays.iter().map(|ray| SpaceND { unit: 1.0 }.vector(ray.1))),
                "team" => launch.team,
            },
            Request::Door { door, open } => {
                let node = live::<ThrongLevelND>(self.roster.level).and_then(|level| level.bind().door_node(*door));
                vdict! { "door" => &node.to_variant(), "open" => *open }
            }
            _ => VarDictionary::new(),
        };
        told.extend_dictionary(&own, true);
        told
    }
}

#[twins]
#[godot_dyn]
impl Shared for ThrongWorldND {
    fn pair(&mut self, replicator: InstanceId) -> Result<(), String> {
        if self.sharing.is_on() && self.sharing.replicator != Some(replicator) {
            return Err("another replicator shares that world; give each world one".into());
        }
        self.sharing.replicator = Some(replicator);
        Ok(())
    }

    fn start(&mut self, role: Role) -> Result<(), String> {
        match role.own == role.host {
            _ if self.replay.is_some() => Err("a replay is playing; call stop_replay first")?,
            true => self.sharing.host = Some(Host::default()),
            false if self.recorder.is_some() => Err("a client cannot record; call stop_recording first")?,
            false => self.sharing.client = Some(Client::new(role.mode, new_session())),
        }
        self.sharing.role = Some(role);
        Ok(())
    }

    fn stop(&mut self) -> (Vec<Packet>, Option<Vec<InstanceId>>) {
        let (role, host) = (self.sharing.role.take(), self.sharing.host.take());
        self.sharing.notices.clear();
        let Some((client, role)) = self.sharing.client.take().zip(role) else {
            return (host.map(Host::close).unwrap_or_default(), None);
        };
        let (packet, loaded) = client.close(&mut self.sim);
        let members = match loaded {
            Some(mut loaded) => {
                loaded.notes = self.notes();
                self.settle_in(loaded)
            }
            None => self.match_nodes(),
        };
        (vec![(role.host, packet)], Some(members))
    }

    fn taking_over(&self) -> fn(Gd<Node>, Vec<InstanceId>) {
        |world, members| Self::take_over(&world.cast(), members)
    }

    fn configure(&mut self, settings: NetSettings) {
        self.sharing.host.iter_mut().for_each(|host| _ = host.configure(settings));
        self.sharing.client.iter_mut().for_each(|client| _ = client.configure(settings));
    }

    fn receive(&mut self, peer: PeerId, bytes: &[u8]) {
        let Sharing { role: Some(role), host, client, .. } = &mut self.sharing else { return };
        host.iter_mut().filter(|_| peer != role.own).for_each(|host| host.receive(peer, bytes));
        client.iter_mut().filter(|_| peer == role.host).for_each(|client| client.receive(bytes));
    }

    fn remove(&mut self, peer: PeerId) {
        self.sharing.host.iter_mut().for_each(|host| host.remove(peer));
    }

    fn next_request(&mut self) -> Option<(PeerId, Request, VarDictionary)> {
        let (peer, request) = self.sharing.host.as_mut()?.take_request(&self.sim)?;
        let told = self.describe_request(&request);
        Some((peer, request, told))
    }

    fn answer(&mut self, peer: PeerId, request: Request, is_granted: bool) -> bool {
        let action = request.action();
        let command: Option<Command> =
            self.sharing.host.as_mut().filter(|_| is_granted).map(|host| host.grant(peer, request));
        let is_done = command.is_some_and(|command| self.apply(command).is_ok());
        self.sharing.host.iter_mut().filter(|_| !is_done).for_each(|host| host.refuse(peer, action));
        is_done
    }

    fn exchange(&mut self, seconds: f64) -> (Vec<Packet>, Vec<Notice>) {
        let Some(role) = self.sharing.role else { return Default::default() };
        self.follow_owners();
        self.follow_host();
        let (owners, mut packets) = (self.owners(), Vec::new());
        if let Some(mut host) = self.sharing.host.take() {
            owners.iter().for_each(|&(id, _, peer)| host.set_owner(id, (peer != role.own).then_some(peer)));
            packets = host.send(&self.sim, seconds, || self.notes());
            self.sharing.notices.extend(std::iter::from_fn(|| host.take_notice()).filter_map(|notice| match notice {
                HostNotice::Joined(peer) => Some(("peer_joined", vec![peer.to_variant()])),
                HostNotice::Left(peer) => Some(("peer_left", vec![peer.to_variant()])),
                _ => None,
            }));
            self.sharing.host = Some(host);
        }
        let space = self.space;
        packets.extend(self.with_client(|client, sim| {
            let own = owners.iter().filter(|owner| owner.2 == role.own);
            own.for_each(|(id, node, _)| client.set_position(*id, space.position_of(node.upcast_ref::<NodeND>())));
            Vec::from_iter(client.send(sim, seconds).into_iter().map(|packet| (role.host, packet)))
        }));
        (packets, std::mem::take(&mut self.sharing.notices))
    }

    fn peers(&self) -> Vec<PeerId> {
        let Sharing { role, host, client, .. } = &self.sharing;
        let own = client.as_ref().filter(|client| client.has_joined()).and(*role).map(|role| role.host);
        host.iter().flat_map(Host::peers).chain(own).collect()
    }

    fn traffic(&self, peer: PeerId) -> VarDictionary {
        let Sharing { role, host, client, .. } = &self.sharing;
        let client = client.as_ref().filter(|_| role.is_some_and(|role| role.host == peer));
        let Some(traffic) = host.as_ref().and_then(|host| host.traffic(peer)).or(client.map(Client::traffic)) else {
            return VarDictionary::new();
        };
        let mut told = vdict! {
            "bytes_sent" => traffic.sent as i64,
            "bytes_received" => traffic.received as i64,
            "bytes_waiting" => traffic.backlog as i64,
            "round_trip_ms" => traffic.round_trip * 1000.0,
            "repairs" => traffic.repairs,
        };
        client.into_iter().for_each(|client| told.set("ticks_buffered", client.buffered(&self.sim) as i64));
        told
    }

    fn peer_of(&self, source: i64) -> i64 {
        let target = live::<ThrongTargetND>(self.arsenal.sources.get(&source).copied());
        let own = i32::try_from(source).unwrap_or(0).max(0);
        target.map_or(own, |target| target.get_multiplayer_authority()).into()
    }
}
