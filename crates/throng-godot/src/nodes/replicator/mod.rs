//! `ThrongReplicator`.

mod polling;

use std::time::Instant;

use godot::classes::{Engine, SceneMultiplayer};

use throng::net::{Mode, NetSettings, PeerId};

use crate::driver::{self, Role};
use crate::nodes::prelude::*;

checked_class! {
    /// Shares a [ThrongWorld2D] or a [ThrongWorld3D] over the network, for co-op multiplayer. Add the replicator under
    /// the world, in the same scene on every peer.
    ///
    /// Once [member Node.multiplayer] has a peer, the replicator's multiplayer authority becomes the host, and the
    /// other peers become clients. The host is authoritative: scripts change the world only where
    /// [method ThrongWorld3D.is_authority] is true. Every peer gets the world's signals.
    ///
    /// On a client, calls that deal hits, fire shots or open doors are sent to the host as requests. A client's other
    /// changes are refused. A target belongs to the peer that is its multiplayer authority, and that peer decides its
    /// position.
    ///
    /// To use your own transport, turn off [member use_multiplayer] and call [method start_host] or
    /// [method start_client]. Then pass the bytes of each [signal packet_ready] to [method receive_packet] on the other
    /// peer.
    #[derive(GodotClass)]
    #[class(init, tool, base = Node)]
    pub struct ThrongReplicator {
        base: Base<Node>,
        /// The world that the replicator shares. If empty, it uses the nearest world among its ancestors, or else the
        /// only world in the scene tree.
        #[export]
        #[var(get, set)]
        world: PhantomVar<Option<Gd<Node>>>,
        chosen: Option<InstanceId>,
        /// A function that the host calls to validate each request from a client. It takes the peer's number and the
        /// request, and returns false to refuse the request. The request is a dictionary with an [code]action[/code]
        /// and that action's arguments. If no function is set, every request is granted.
        #[var]
        #[init(val = Callable::invalid())]
        request_filter: Callable,
        /// The world that it is sharing now.
        sharing: Option<(InstanceId, Role)>,
        /// What is connected to the tree's frames and to the multiplayer's signals.
        on_frame: Option<Callable>,
        listening: Option<(Gd<SceneMultiplayer>, [Callable; 2])>,
        polled: Option<Instant>,
        /// The seconds that have passed while its world was running a background tick.
        unspent: f64,
        /// Why it last could not start, so that it says so once.
        trouble: String,
        /// Whether it has warned of ENet's throttle.
        is_throttled: bool,
    }
    properties {
        /// How this peer follows the host when it is a client, as one of the [code]MODE[/code] constants. Each client
        /// chooses its own mode.
        #[export(enum = (Exact, Corrected))]
        mode, set_mode: i64 = Self::MODE_EXACT;
        /// Whether the replicator takes its role from [member Node.multiplayer], and sends its packets through it. Turn
        /// this off to use your own transport.
        #[export]
        use_multiplayer, set_use_multiplayer: bool = true;
        /// A number that separates this replicator's packets from those of other replicators on the same
        /// [member Node.multiplayer].
        #[export(range = (0.0, 255.0))]
        tag, set_tag: i64 = 0;
        /// The bandwidth that the host uses for each client in [constant MODE_CORRECTED] once that client has joined,
        /// in bytes per second. Packet headers are included.
        #[export_group(name = "Limits")]
        #[export(range = (4000.0, 1_000_000.0, 1.0, or_greater, suffix = "B/s"))]
        budget, set_budget: i64 = NetSettings::default().budget.into();
        /// The most bandwidth that is used for any one peer, in bytes per second. A joining client receives the world
        /// at this rate. The rate drops automatically on a slower connection.
        #[export(range = (16_000.0, 100_000_000.0, 1.0, suffix = "B/s"))]
        join_rate, set_join_rate: i64 = NetSettings::default().join_rate.into();
        /// How far a client plays behind the packets that it receives, in seconds. This buffer smooths over late
        /// packets.
        #[export(range = (0.0, 5.0, 0.01, suffix = "s"))]
        buffer_time, set_buffer_time: f64 = NetSettings::default().buffer;
        /// The seconds without a packet after which the other peer counts as disconnected.
        #[export(range = (1.0, 3600.0, 0.1, suffix = "s"))]
        timeout, set_timeout: f64 = NetSettings::default().timeout;
    }
    impl {
        /// The client runs the same deterministic simulation as the host, so traffic does not depend on the number of
        /// agents.
        #[constant]
        const MODE_EXACT: i64 = 0;
        /// The client does not run the simulation. It only moves agents along between corrections from the host.
        #[constant]
        const MODE_CORRECTED: i64 = 1;

        /// On the host: a client has received the whole world.
        #[signal]
        fn peer_joined(peer: i64);
        /// On the host: a client that had joined has left or timed out.
        #[signal]
        fn peer_left(peer: i64);
        /// On the host: a client's request has been carried out. [member request_filter] describes [param request].
        #[signal]
        fn request_granted(peer: i64, request: VarDictionary);
        /// On a client: this peer has received the host's whole world.
        #[signal]
        fn joined();
        /// On a client: this peer has lost its connection to the host. It joins again if it can.
        #[signal]
        fn left();
        /// On a client: the host refused to let this peer join. The client keeps asking, so it joins once the cause is
        /// gone.
        #[signal]
        fn join_refused(reason: GString);
        /// On a client: the host did not carry out one of this peer's requests.
        #[signal]
        fn request_refused(action: GString);
        /// On a client: the world has been replaced by a snapshot from the host, so any agent may have appeared or
        /// gone.
        #[signal]
        fn world_loaded();
        /// On a client: new agents have appeared. Either the host's scripts spawned them, or in
        /// [constant MODE_CORRECTED] the host has just sent them.
        #[signal]
        fn agents_added(ids: PackedInt64Array);
        /// On a client in [constant MODE_EXACT]: a desync, in which the world differed from the host's after
        /// [param tick]. A snapshot from the host will repair it.
        #[signal]
        fn diverged(tick: i64);
        /// With [member use_multiplayer] off: your transport should send [param bytes] to [param peer], and pass them
        /// to [method receive_packet] there. A packet has at most 1,100 bytes. Delivery may be unreliable: packets may
        /// be lost, duplicated or reordered.
        #[signal]
        fn packet_ready(peer: i64, bytes: PackedByteArray);

        #[func]
        fn get_world(&self) -> Option<Gd<Node>> {
            live(self.chosen)
        }

        #[func]
        fn set_world(&mut self, world: Option<Gd<Node>>) {
            let is_world = world.as_ref().is_none_or(|world| shared(world.instance_id()).is_some());
            let checked = is_world.then_some(()).ok_or("that is no world; give a ThrongWorld2D or a ThrongWorld3D");
            if report(&self.base(), "world", checked).is_some() {
                self.chosen = world.as_ref().map(Gd::instance_id);
            }
        }
    }
}

fn shared(node: InstanceId) -> Option<WorldHandle> {
    live::<Node>(Some(node))?.try_dynify().ok()
}

fn to_peer(peer: i64) -> Result<PeerId, String> {
    let number = i32::try_from(peer).ok().filter(|&peer| peer > 0);
    number.map(|peer| peer as PeerId).ok_or_else(|| format!("peer is {peer}; use a number from 1 to {}", i32::MAX))
}

#[godot_api(secondary)]
impl ThrongReplicator {
    /// With [member use_multiplayer] off: makes this replicator the host, with the peer number [param peer].
    #[func(gd_self)]
    fn start_host(this: Gd<Self>, #[opt(default = 1)] peer: i64) {
        Self::start_by_hand(this, "start_host", to_peer(peer).map(|peer| [peer; 2]));
    }

    /// With [member use_multiplayer] off: makes this replicator a client with the peer number [param peer], and starts
    /// to join the peer [param host].
    #[func(gd_self)]
    fn start_client(this: Gd<Self>, peer: i64, #[opt(default = 1)] host: i64) {
        let peers = match peer == host {
            true => Err(format!("peer and host are both {peer}; give the client a number of its own")),
            false => to_peer(peer).and_then(|peer| Ok([peer, to_peer(host)?])),
        };
        Self::start_by_hand(this, "start_client", peers);
    }

    /// Stops hosting or leaves the host, and tells the other peers. A client's world goes on running alone. With
    /// [member use_multiplayer] on, the replicator starts again on the next frame, so close the multiplayer peer
    /// instead.
    #[func(gd_self)]
    fn stop(mut this: Gd<Self>) {
        if driver::refuses_thread(&this, &this, "stop") {
            return;
        }
        let (packets, notices) = this.bind_mut().halt();
        Self::deliver(this, packets, notices);
    }

    /// Hands the replicator a packet from your own transport. [param peer] is the sender, whose [signal packet_ready]
    /// gave the bytes. A malformed packet is ignored.
    #[func(gd_self)]
    fn receive_packet(mut this: Gd<Self>, peer: i64, bytes: PackedByteArray) {
        // A transport's own thread must let go of the replicator before it waits for the world.
        let world = this.bind_mut().shared();
        if let Some((mut world, peer)) = world.zip(report(&this, "receive_packet", to_peer(peer))) {
            world.dyn_bind_mut().receive(peer, bytes.as_slice());
        }
    }

    /// Tells the host that a client's connection has ended, so that the host need not wait for [member timeout].
    #[func]
    fn remove_peer(&mut self, peer: i64) {
        if let Some((mut world, peer)) = self.shared().zip(report(&self.base(), "remove_peer", to_peer(peer))) {
            world.dyn_bind_mut().remove_peer(peer);
        }
    }

    /// Advances the replicator by [param seconds] of real time: it answers requests, sends packets and emits its
    /// signals. In the scene tree this happens automatically on each frame, even while paused.
    #[func(gd_self)]
    fn poll(this: Gd<Self>, seconds: f64) {
        if !driver::refuses_thread(&this, &this, "poll")
            && report(&this, "poll", check_ranges(&[("seconds", seconds, 0.0, 1e6)])).is_some()
        {
            Self::work(this, seconds);
        }
    }

    /// On the host, the peer numbers of the clients that have joined. On a client that has joined, the host's number.
    #[func]
    fn get_peers(&self) -> PackedInt64Array {
        packed(self.shared().map(|world| world.dyn_bind().peers()).unwrap_or_default().into_iter().map(i64::from))
    }

    /// Whether this peer is a client that has received the host's whole world, and so may make requests.
    #[func]
    fn has_joined(&self) -> bool {
        self.sharing.is_some_and(|(_, role)| role.own != role.host) && !self.get_peers().is_empty()
    }

    /// Returns a dictionary of statistics for the connection to [param peer]. It is empty if there is no such
    /// connection.
    ///
    /// [code]bytes_sent[/code] and [code]bytes_received[/code] include packet headers. The other keys are
    /// [code]bytes_waiting[/code], [code]round_trip_ms[/code], and the number of [code]repairs[/code] by snapshot. A
    /// client also has [code]ticks_buffered[/code].
    #[func]
    fn get_stats(&self, #[opt(default = 1)] peer: i64) -> VarDictionary {
        self.shared().zip(to_peer(peer).ok()).map(|(world, peer)| world.dyn_bind().traffic(peer)).unwrap_or_default()
    }

    /// The peer behind a [param source] of damage, such as the player who made a kill. For a target's source, that is
    /// the peer that owns the target. For a peer's number, it is that peer. For an agent or a tower, returns 0.
    #[func]
    fn get_source_peer(&self, source: i64) -> i64 {
        self.find_world().map_or(0, |world| world.dyn_bind().peer_of(source))
    }
}

impl ThrongReplicator {
    fn settings(&self) -> Result<(Mode, NetSettings), String> {
        let (budget, join_rate) = (to_count("budget", self.budget)?, to_count("join_rate", self.join_rate)?);
        let settings = NetSettings { budget, join_rate, buffer: self.buffer_time, timeout: self.timeout };
        let ranges = [("tag", self.tag as f64, 0.0, 255.0), ("buffer_time", self.buffer_time, 0.0, 5.0)];
        check_ranges(&ranges).and(settings.validate()).map_err(|error| error.to_string())?;
        Ok((to_choice("mode", self.mode, "MODE", &[Mode::Exact, Mode::Corrected])?, settings))
    }

    fn accept(&mut self, name: &str) -> bool {
        !driver::refuses_thread(&self.base(), &self.base(), name)
            && report(&self.base(), name, self.settings()).is_some()
    }

    fn shared(&self) -> Option<WorldHandle> {
        shared(self.sharing?.0)
    }

    pub(crate) fn find_world(&self) -> Option<WorldHandle> {
        let node = self.base();
        let above =
            || std::iter::successors(node.get_parent(), |it| it.get_parent()).find_map(|it| shared(it.instance_id()));
        let only = || {
            let worlds = driver::all_worlds(&node.is_inside_tree().then(|| node.get_tree())?);
            if let [only] = worlds[..] { shared(only) } else { None }
        };
        self.chosen.and_then(shared).or_else(above).or_else(only)
    }
}

#[godot_api]
impl INode for ThrongReplicator {
    fn on_notification(&mut self, what: godot::classes::notify::NodeNotification) {
        use godot::classes::notify::NodeNotification as Notification;
        match what {
            _ if Engine::singleton().is_editor_hint() => {}
            Notification::ENTER_TREE => self.enter(),
            // By now a world beside it has entered too.
            Notification::READY => self.begin(),
            Notification::EXIT_TREE | Notification::PREDELETE => self.exit(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}
