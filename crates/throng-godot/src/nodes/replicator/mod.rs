//! `ThrongReplicator`.

mod polling;

use std::time::Instant;

use godot::classes::{Engine, SceneMultiplayer};

use throng::net::{Mode, NetSettings, PeerId};

use crate::driver::{self, Role};
use crate::nodes::prelude::*;

checked_class! {
    /// Shares a [ThrongWorld2D] or a [ThrongWorld3D] in co-op. Add it under the world, in the same scene on every peer.
    ///
    /// Once [member Node.multiplayer] has a peer, its multiplayer authority is the host and the rest are clients. The
    /// host decides. Scripts change the world where [method ThrongWorld3D.is_authority] is true, and every peer gets
    /// the world's signals. A client's hits, shots and doors are requests to the host; its other writes are refused.
    /// A target belongs to the peer that is its multiplayer authority, whose position for it counts.
    ///
    /// For any other transport, turn off [member use_multiplayer], call [method start_host] or [method start_client],
    /// and carry [signal packet_ready] to the other end's [method receive_packet].
    #[derive(GodotClass)]
    #[class(init, tool, base = Node)]
    pub struct ThrongReplicator {
        base: Base<Node>,
        /// The world that it shares. If empty: the world above it, or else the tree's only one.
        #[export]
        #[var(get, set)]
        world: PhantomVar<Option<Gd<Node>>>,
        chosen: Option<InstanceId>,
        /// On the host, it is called with a peer and its request, and refuses that by returning false. The request has
        /// an [code]action[/code] and that action's arguments. If empty, every request is granted.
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
        /// How it follows the host when it is a client, as one of the [code]MODE[/code] constants. Each client has its own.
        #[export(enum = (Exact, Corrected))]
        mode, set_mode: i64 = Self::MODE_EXACT;
        /// Whether it takes its role from [member Node.multiplayer], and sends its packets through that.
        #[export]
        use_multiplayer, set_use_multiplayer: bool = true;
        /// Tells its packets from those of other replicators on the same [member Node.multiplayer].
        #[export(range = (0.0, 255.0))]
        tag, set_tag: i64 = 0;
        /// The bytes a second, headers included, that the host sends a corrected client which has joined.
        #[export_group(name = "Limits")]
        #[export(range = (4000.0, 1_000_000.0, 1.0, or_greater, suffix = "B/s"))]
        budget, set_budget: i64 = NetSettings::default().budget.into();
        /// The most bytes a second to any one peer, which a join takes. It slows down by itself on a slower line.
        #[export(range = (16_000.0, 100_000_000.0, 1.0, suffix = "B/s"))]
        join_rate, set_join_rate: i64 = NetSettings::default().join_rate.into();
        /// How much of the host's time a client keeps in hand, to ride out late packets.
        #[export(range = (0.0, 5.0, 0.01, suffix = "s"))]
        buffer_time, set_buffer_time: f64 = NetSettings::default().buffer;
        /// The silence after which the other end is given up.
        #[export(range = (1.0, 3600.0, 0.1, suffix = "s"))]
        timeout, set_timeout: f64 = NetSettings::default().timeout;
    }
    impl {
        /// The client runs the same simulation, so traffic does not depend on the number of agents.
        #[constant]
        const MODE_EXACT: i64 = 0;
        /// The client simulates nothing, and moves agents between the host's corrections.
        #[constant]
        const MODE_CORRECTED: i64 = 1;

        /// On the host: a client has the whole world.
        #[signal]
        fn peer_joined(peer: i64);
        /// On the host: a client that had joined has left, or fallen silent.
        #[signal]
        fn peer_left(peer: i64);
        /// On the host: a request, as in [member request_filter], has been carried out.
        #[signal]
        fn request_granted(peer: i64, request: VarDictionary);
        /// On a client: it has the host's whole world.
        #[signal]
        fn joined();
        /// On a client: it has lost the host. It joins again if it can.
        #[signal]
        fn left();
        /// On a client: the host will not have it. It keeps asking, so it joins once the cause is gone.
        #[signal]
        fn join_refused(reason: GString);
        /// On a client: the host did not carry out one of its requests.
        #[signal]
        fn request_refused(action: GString);
        /// On a client: its world has been replaced by a snapshot of the host's, so any agent may have come or gone.
        #[signal]
        fn world_loaded();
        /// On a client: the host's scripts have spawned agents, or in the corrected mode, agents have been sent.
        #[signal]
        fn agents_added(ids: PackedInt64Array);
        /// On an exact client: its world was not the host's after [param tick]. A snapshot will repair it.
        #[signal]
        fn diverged(tick: i64);
        /// Without [member use_multiplayer]: send these bytes to [param peer]. They are at most 1,100, and may be lost,
        /// doubled or overtaken.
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
    /// Without [member use_multiplayer]: makes it the host, with the number [param peer].
    #[func(gd_self)]
    fn start_host(this: Gd<Self>, #[opt(default = 1)] peer: i64) {
        Self::start_by_hand(this, "start_host", to_peer(peer).map(|peer| [peer; 2]));
    }

    /// Without [member use_multiplayer]: makes it the client with the number [param peer], which starts to join.
    #[func(gd_self)]
    fn start_client(this: Gd<Self>, peer: i64, #[opt(default = 1)] host: i64) {
        let peers = match peer == host {
            true => Err(format!("peer and host are both {peer}; give the client a number of its own")),
            false => to_peer(peer).and_then(|peer| Ok([peer, to_peer(host)?])),
        };
        Self::start_by_hand(this, "start_client", peers);
    }

    /// Ends its part, and tells the others. A client's world goes on alone. With [member use_multiplayer] it starts again
    /// on the next frame, so close the multiplayer peer instead.
    #[func(gd_self)]
    fn stop(mut this: Gd<Self>) {
        if driver::refuses_thread(&this, &this, "stop") {
            return;
        }
        let (packets, notices) = this.bind_mut().halt();
        Self::deliver(this, packets, notices);
    }

    /// Takes a packet that [param peer] got from [signal packet_ready]. One that makes no sense is ignored.
    #[func(gd_self)]
    fn receive_packet(mut this: Gd<Self>, peer: i64, bytes: PackedByteArray) {
        // A transport's own thread must let go of the replicator before it waits for the world.
        let world = this.bind_mut().shared();
        if let Some((mut world, peer)) = world.zip(report(&this, "receive_packet", to_peer(peer))) {
            world.dyn_bind_mut().receive(peer, bytes.as_slice());
        }
    }

    /// Tells the host that a client's connection has ended, so that it need not wait for [member timeout].
    #[func]
    fn remove_peer(&mut self, peer: i64) {
        if let Some((mut world, peer)) = self.shared().zip(report(&self.base(), "remove_peer", to_peer(peer))) {
            world.dyn_bind_mut().remove_peer(peer);
        }
    }

    /// Lets [param seconds] of real time pass, answers requests, sends packets and emits its signals. In the tree it
    /// does so by itself on each frame, paused or not.
    #[func(gd_self)]
    fn poll(this: Gd<Self>, seconds: f64) {
        if !driver::refuses_thread(&this, &this, "poll")
            && report(&this, "poll", check_ranges(&[("seconds", seconds, 0.0, 1e6)])).is_some()
        {
            Self::work(this, seconds);
        }
    }

    /// On the host, the clients that have joined. On a client that has joined, its host.
    #[func]
    fn get_peers(&self) -> PackedInt64Array {
        packed(self.shared().map(|world| world.dyn_bind().peers()).unwrap_or_default().into_iter().map(i64::from))
    }

    /// Whether it is a client that has the host's whole world, and so may make requests.
    #[func]
    fn has_joined(&self) -> bool {
        self.sharing.is_some_and(|(_, role)| role.own != role.host) && !self.get_peers().is_empty()
    }

    /// Of the connection to [param peer]: [code]bytes_sent[/code] and [code]bytes_received[/code] with headers,
    /// [code]bytes_waiting[/code], [code]round_trip_ms[/code], and [code]repairs[/code] by snapshot. A client also has
    /// [code]ticks_buffered[/code]. Empty if there is no such connection.
    #[func]
    fn get_stats(&self, #[opt(default = 1)] peer: i64) -> VarDictionary {
        self.shared().zip(to_peer(peer).ok()).map(|(world, peer)| world.dyn_bind().traffic(peer)).unwrap_or_default()
    }

    /// The peer that a [param source] of damage stands for: the owner of that target, or the peer with that number.
    /// An agent or a tower is 0.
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
