//! A replicator's frame: its role, its requests, and its packets' way through Godot's multiplayer.
//!
//! Packets go as raw bytes and not as remote calls, which print errors while the peers' scenes are not yet the same.

use std::time::Instant;

use godot::classes::multiplayer_peer::{ConnectionStatus, TransferMode};
use godot::classes::{Engine, MultiplayerPeer, SceneMultiplayer};
use throng::net::PeerId;

use super::{ThrongReplicator, shared};
use crate::driver::{self, Notice, Packet, Role};
use crate::nodes::prelude::*;

/// What each of its packets begins with, before its tag.
const PREFIX: [u8; 2] = [0xd7, b'T'];
const SIGNALS: [&str; 2] = ["peer_packet", "peer_disconnected"];
/// `ENetPacketPeer.PEER_PACKET_THROTTLE_LIMIT`, and its value when no packet is dropped.
const THROTTLE_LIMIT: i64 = 8;
const UNTHROTTLED: f64 = 32.0;
const NO_WORLD: &str = "it has no world; put it under one, or set its `world`, or have just one world in the tree";

impl ThrongReplicator {
    pub(super) fn enter(&mut self) {
        let id = self.base().instance_id();
        let on_frame = Callable::from_linked_fn("frame", &self.to_gd(), move |_| {
            if let Some(this) = live::<Self>(Some(id)) {
                Self::frame(this);
            }
        });
        self.base().get_tree().connect("process_frame", &on_frame);
        self.on_frame = Some(on_frame);
        self.begin();
    }

    /// Takes its role if it has none yet, so that the scene's `_ready` finds it so.
    pub(super) fn begin(&mut self) {
        let Some(mut world) = self.find_world() else { return };
        _ = world.dyn_bind_mut().pair(self.base().instance_id());
        if let Some(role) = self.wanted_role().filter(|_| self.sharing.is_none()) {
            _ = self.start(role);
        }
    }

    pub(super) fn exit(&mut self) {
        if let Some(on_frame) = self.on_frame.take() {
            self.base().get_tree().disconnect("process_frame", &on_frame);
        }
        let packets = self.halt().0;
        self.transmit(&packets);
        self.stop_listening();
    }

    fn stop_listening(&mut self) {
        if let Some((mut multiplayer, handlers)) = self.listening.take() {
            SIGNALS.into_iter().zip(&handlers).for_each(|(signal, handler)| multiplayer.disconnect(signal, handler));
        }
    }

    /// The role that Godot's multiplayer gives it now.
    fn wanted_role(&self) -> Option<Role> {
        let node = Some(self.base()).filter(|node| self.use_multiplayer && node.is_inside_tree())?;
        let peer = node.get_multiplayer()?.get_multiplayer_peer()?;
        let is_on =
            !peer.is_class("OfflineMultiplayerPeer") && peer.get_connection_status() != ConnectionStatus::DISCONNECTED;
        let own = is_on.then(|| peer.get_unique_id() as PeerId)?;
        Some(self.role([own, node.get_multiplayer_authority() as PeerId]))
    }

    /// A host has no mode, so that a change of it does not end its clients' sessions.
    fn role(&self, [own, host]: [PeerId; 2]) -> Role {
        Role { own, host, mode: self.settings().ok().filter(|_| own != host).map(|it| it.0).unwrap_or_default() }
    }

    /// Whether it is about to be a client, if it is none yet.
    pub fn wants_a_host(&self) -> bool {
        self.wanted_role().is_some_and(|role| role.own != role.host)
    }

    pub(super) fn start_by_hand(mut this: Gd<Self>, call: &str, peers: Result<[PeerId; 2], String>) {
        if driver::refuses_thread(&this, &this, call) {
            return;
        }
        let started = match this.bind().sharing.is_some() {
            _ if this.bind().use_multiplayer => {
                Err("its role comes from the multiplayer; turn use_multiplayer off".into())
            }
            true => Err("it has started already; call stop first".into()),
            false => peers,
        };
        let started = started.and_then(|peers| {
            let role = this.bind().role(peers);
            this.bind_mut().start(role)
        });
        report(&this, call, started);
    }

    fn start(&mut self, role: Role) -> Result<(), String> {
        let (mut world, id) = (self.find_world().ok_or(NO_WORLD)?, self.base().instance_id());
        let multiplayer = self.use_multiplayer.then(|| self.base().get_multiplayer()).flatten();
        let multiplayer = multiplayer.map(|it| it.try_cast::<SceneMultiplayer>()).transpose();
        let multiplayer =
            multiplayer.map_err(|_| "the multiplayer is no SceneMultiplayer; turn use_multiplayer off")?;
        world.dyn_bind_mut().pair(id)?;
        world.dyn_bind_mut().start_sharing(role)?;
        self.sharing = Some((world.instance_id(), role));
        self.stop_listening();
        if let Some(mut multiplayer) = multiplayer {
            let handlers = SIGNALS.map(|signal| {
                Callable::from_linked_fn(signal, &self.to_gd(), move |arguments| {
                    if let Some(this) = live::<Self>(Some(id)) {
                        this.bind().hear(arguments);
                    }
                })
            });
            SIGNALS.into_iter().zip(&handlers).for_each(|(signal, handler)| _ = multiplayer.connect(signal, handler));
            self.listening = Some((multiplayer, handlers));
        }
        Ok(())
    }

    /// Takes either of [`SIGNALS`].
    fn hear(&self, arguments: &[&Variant]) {
        let peer = arguments.first().and_then(|peer| peer.try_to::<PeerId>().ok());
        let Some((mut world, peer)) = self.shared().zip(peer) else { return };
        match arguments.get(1).map(|bytes| bytes.try_to::<PackedByteArray>().unwrap_or_default()) {
            Some(bytes) => {
                if let Some(packet) = bytes.as_slice().strip_prefix(&self.prefix()) {
                    world.dyn_bind_mut().receive(peer, packet);
                }
            }
            None => world.dyn_bind_mut().remove_peer(peer),
        }
    }

    fn prefix(&self) -> [u8; 3] {
        [PREFIX[0], PREFIX[1], self.tag as u8]
    }

    /// Ends its part, and returns what is yet to be sent and said.
    pub(super) fn halt(&mut self) -> (Vec<Packet>, Vec<Notice>) {
        let Some((mut world, role)) = self.sharing.take().and_then(|(world, role)| Some((shared(world)?, role))) else {
            return Default::default();
        };
        let peers = world.dyn_bind().peers();
        let (packets, members) = world.dyn_bind_mut().stop_sharing();
        if let Some(members) = members {
            driver::take_over(&mut world, members);
        }
        let parted = |peer: PeerId| {
            if role.own == role.host { ("peer_left", vec![peer.to_variant()]) } else { ("left", Vec::new()) }
        };
        (packets, peers.into_iter().map(parted).collect())
    }

    fn transmit(&self, packets: &[Packet]) {
        let Some(mut multiplayer) = self.listening.as_ref().map(|listening| listening.0.clone()) else { return };
        let is_on = multiplayer
            .get_multiplayer_peer()
            .is_some_and(|it| it.get_connection_status() == ConnectionStatus::CONNECTED);
        let connected = if is_on { multiplayer.get_peers() } else { PackedInt32Array::new() };
        for (peer, packet) in packets.iter().filter(|packet| connected.contains(packet.0 as i32)) {
            let bytes = PackedByteArray::from([&self.prefix()[..], packet].concat());
            multiplayer.send_bytes_ex(&bytes).id(*peer as i32).mode(TransferMode::UNRELIABLE).done();
        }
    }

    /// Godot takes a server's `max_channels` as the bytes a second that it can receive, so ENet drops most of what a
    /// client sends unreliably. It is called by name, since an engine may be built without it.
    fn warn_if_throttled(&mut self) {
        let is_client = self.sharing.is_some_and(|(_, role)| role.own != 1);
        let peer = self
            .listening
            .as_ref()
            .filter(|_| is_client && !self.is_throttled)
            .and_then(|it| it.0.get_multiplayer_peer());
        let is_enet = |peer: &Gd<MultiplayerPeer>| {
            peer.get_connection_status() == ConnectionStatus::CONNECTED && peer.is_class("ENetMultiplayerPeer")
        };
        let server =
            peer.filter(is_enet).and_then(|mut peer| peer.call("get_peer", vslice![1]).try_to::<Gd<Object>>().ok());
        let limit =
            server.and_then(|mut server| server.call("get_statistic", vslice![THROTTLE_LIMIT]).try_to::<f64>().ok());
        if limit.is_some_and(|limit| limit < 0.5 * UNTHROTTLED) {
            self.is_throttled = true;
            godot_warn!(
                "{}: ENet is dropping its packets, so requests are slow; on the host, leave max_channels at 0 in \
                 create_server, or call peer.host.bandwidth_limit() after it.",
                describe(&self.base())
            );
        }
    }

    /// A handler may do anything, so nothing is borrowed across one.
    pub(super) fn deliver(mut this: Gd<Self>, packets: Vec<Packet>, notices: Vec<Notice>) {
        this.bind().transmit(&packets);
        let by_hand = this.bind().listening.is_none();
        let packets = packets.into_iter().filter(|_| by_hand);
        let ready = packets
            .map(|(peer, bytes)| ("packet_ready", vec![peer.to_variant(), PackedByteArray::from(bytes).to_variant()]));
        for (signal, arguments) in ready.chain(notices) {
            if !this.is_instance_valid() {
                return;
            }
            if signal == "join_refused" && this.get_signal_connection_list(signal).is_empty() {
                godot_warn!("{}: it cannot join: {}.", describe(&this), arguments[0]);
            }
            this.emit_signal(signal, &arguments);
        }
    }

    fn frame(mut this: Gd<Self>) {
        if !this.is_inside_tree() {
            return;
        }
        // The frame's own time is too short after a long frame or at a time scale of 0, and the clock's at a fixed rate.
        let own =
            Some(this.get_process_delta_time() / Engine::singleton().get_time_scale()).filter(|time| time.is_finite());
        this.bind_mut().warn_if_throttled();
        let real = this.bind_mut().polled.replace(Instant::now()).map_or(0.0, |last| last.elapsed().as_secs_f64());
        Self::work(this, real.max(own.unwrap_or(0.0)));
    }

    /// Follows the multiplayer's peer, its own mode and its world.
    fn keep_role(mut this: Gd<Self>) {
        let mut node = this.bind_mut();
        let by_hand = node.sharing.filter(|_| node.listening.is_none() && !node.use_multiplayer);
        let wanted = by_hand.map(|(_, role)| node.role([role.own, role.host])).or(node.wanted_role());
        let world = node.find_world().map(|world| world.instance_id());
        if node.sharing == world.zip(wanted) && (wanted.is_none() || world.is_some()) {
            node.begin();
            return;
        }
        let (packets, notices) = node.halt();
        drop(node);
        Self::deliver(this.clone(), packets, notices);
        let Some(role) = wanted.filter(|_| this.is_instance_valid() && this.bind().sharing.is_none()) else { return };
        let trouble = this.bind_mut().start(role).err().unwrap_or_default();
        if std::mem::replace(&mut this.bind_mut().trouble, trouble.clone()) != trouble && !trouble.is_empty() {
            report(&this, "starting", Err::<(), _>(trouble));
        }
    }

    pub(crate) fn work(mut this: Gd<Self>, seconds: f64) {
        Self::keep_role(this.clone());
        let world = |this: &Gd<Self>| this.is_instance_valid().then(|| this.bind().shared()).flatten();
        let Some(mut shared) = world(&this) else { return };
        this.bind_mut().unspent += seconds;
        let waited = this.bind().unspent;
        if shared.dyn_bind_mut().defers_exchange(waited) {
            return;
        }
        let seconds = std::mem::take(&mut this.bind_mut().unspent);
        while let Some((peer, request, described)) =
            world(&this).and_then(|mut world| world.dyn_bind_mut().next_request())
        {
            let (filter, arguments) = (this.bind().request_filter.clone(), [peer.to_variant(), described.to_variant()]);
            let is_granted = filter.is_null() || (filter.is_valid() && filter.call(&arguments).booleanize());
            if world(&this).is_some_and(|mut world| world.dyn_bind_mut().answer_request(peer, request, is_granted)) {
                this.emit_signal("request_granted", &arguments);
            }
        }
        let Some(mut world) = world(&this) else { return };
        let settings = this.bind().settings();
        if let Ok((_, settings)) = settings {
            world.dyn_bind_mut().configure_sharing(settings);
        }
        let (packets, notices) = world.dyn_bind_mut().exchange(seconds);
        Self::deliver(this, packets, notices);
    }
}
