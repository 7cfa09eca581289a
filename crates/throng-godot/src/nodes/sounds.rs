//! `ThrongSoundsND`.

#[twins]
use godot::classes::AudioStreamPlayerND;
use godot::classes::node::InternalMode;
use godot::classes::{AudioStream, Engine};
use throng::glam::Vec3;
use throng::{AgentId, GroupId, World};

use crate::nodes::prelude::*;

#[derive(Clone, Copy)]
enum Event {
    Attack,
    Hit,
    Death,
    Landing,
    Impact,
}

const EVENTS: [Event; 5] = [Event::Attack, Event::Hit, Event::Death, Event::Landing, Event::Impact];

/// Where the last tick's nearest `event` was. With a `group`, only its agents count.
fn nearest_event(sim: &World, event: Event, group: Option<GroupId>, center: Vec3) -> Option<Vec3> {
    let events = sim.events();
    let counts =
        |id: AgentId| group.is_none() || sim.group_of(id).or_else(|| Some(events.remains_of(id)?.group)) == group;
    let nearest = |places: &mut dyn Iterator<Item = (AgentId, Vec3)>| {
        let places = places.filter(|&(id, _)| counts(id)).map(|(_, place)| place);
        places.min_by(|a, b| a.distance_squared(center).total_cmp(&b.distance_squared(center)))
    };
    match event {
        Event::Attack => nearest(&mut events.swings.iter().filter_map(|&id| Some((id, sim.agent(id)?.position)))),
        Event::Hit => nearest(&mut events.hits.iter().map(|hit| (to_id(hit.victim), hit.position))),
        Event::Death => nearest(&mut events.deaths.iter().map(|death| (death.id, death.position))),
        Event::Landing => nearest(&mut events.landings.iter().copied()),
        Event::Impact => nearest(&mut events.impacts.iter().map(|impact| (to_id(impact.victim), impact.position))),
    }
}

#[twins]
member_class_nd! {
    /// Plays a sound where agents attack, are hit or die, from a pool of [AudioStreamPlayerND] nodes. Put this node
    /// under the camera or the player.
    ///
    /// Of each tick's events, only the one nearest to this node is played. When all the audio players are busy, a new
    /// sound replaces the farthest one, if the new sound is nearer. For variety, use an [AudioStreamRandomizer] as the
    /// [member stream].
    pub struct ThrongSoundsND {
        /// The group whose events are played. If empty, the events of all groups are played.
        #[export]
        #[var(get, set)]
        group: PhantomVar<Option<Gd<ThrongGroupND>>>,
        group_node: Option<InstanceId>,
        players: Vec<InstanceId>,
        /// The world that it listens to, and how.
        listening: Option<(InstanceId, Callable)>,
        last_played: Option<u64>,
    }
    properties {
        /// The event that plays the sound, as one of the [code]EVENT[/code] constants.
        #[export(enum = (Attack, Hit, Death, Landing, Impact))]
        event, set_event: i64 = Self::EVENT_ATTACK;
        /// The sound to play.
        #[export]
        stream, set_stream: Option<Gd<AudioStream>> = None;
        /// The most sounds that this node plays at once, up to 64.
        #[export(range = (0.0, 64.0))]
        max_count, set_max_count: i64 = 8;
        /// Events farther than this from this node are not played. The distance is in {metres|pixels}.
        #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m"))]
        max_distance, set_max_distance: f64 = 40.0, in metres;
        /// The shortest time from one sound to the next, in seconds of game time.
        #[export(range = (0.0, 10.0, 0.01, suffix = "s"))]
        interval, set_interval: f64 = 0.05;
        /// The volume of each sound, in decibels.
        #[export(range = (-80.0, 24.0, 0.1, suffix = "dB"))]
        volume_db, set_volume_db: f64 = 0.0;
        /// The audio bus that the sounds play on.
        #[export]
        bus, set_bus: StringName = StringName::from("Master");
    }
    impl {
        /// The pool's audio player [param player] has started a sound.
        #[signal]
        fn played(player: Gd<AudioStreamPlayerND>);

        /// An agent begins an attack.
        #[constant]
        const EVENT_ATTACK: i64 = 0;
        /// An agent is hit. With no [member group], targets and obstacles count too.
        #[constant]
        const EVENT_HIT: i64 = 1;
        /// An agent dies.
        #[constant]
        const EVENT_DEATH: i64 = 2;
        /// An agent ends a leap or a charge.
        #[constant]
        const EVENT_LANDING: i64 = 3;
        /// A projectile hits an agent. With no [member group], a hit on anything else counts too.
        #[constant]
        const EVENT_IMPACT: i64 = 4;

        #[func]
        pub(crate) fn get_group(&self) -> Option<Gd<ThrongGroupND>> {
            live(self.group_node)
        }

        #[func]
        fn set_group(&mut self, group: Option<Gd<ThrongGroupND>>) {
            self.group_node = group.as_ref().map(Gd::instance_id);
        }
    }
}

#[twins]
impl ThrongSoundsND {
    fn check(&mut self, name: &str) -> bool {
        let space = self.space();
        let ranges = check_ranges(&[
            ("max_count", self.max_count as f64, 0.0, 64.0),
            ("max_distance", space.metres(self.max_distance).into(), 0.0, 1e4),
            ("interval", self.interval, 0.0, 10.0),
            ("volume_db", self.volume_db, -80.0, 24.0),
        ]);
        let valid = to_choice("event", self.event, "EVENT", &EVENTS).and(space.explained(ranges));
        report(&self.base(), name, valid).is_some()
    }

    /// Listens to the ticks of its world.
    fn join(&mut self) {
        let world = self.find_world();
        if self.listening.as_ref().map(|own| own.0) == world.as_ref().map(|world| world.instance_id()) {
            return;
        }
        if let Some((old, callable)) = self.listening.take()
            && let Some(mut old) = live::<Node>(Some(old))
        {
            old.disconnect("ticked", &callable);
        }
        let Some(mut world) = world else { return };
        let node = self.base().clone();
        let id = node.instance_id();
        let callable = Callable::from_linked_fn("listen", &node, move |_| {
            if let Some(mut this) = live::<Self>(Some(id)) {
                this.bind_mut().listen();
            }
        });
        world.connect("ticked", &callable);
        self.listening = Some((world.instance_id(), callable));
    }

    /// Where a sound is due after this tick, and the tick.
    fn sound_due(&self, center: Vec3) -> Option<(Vec3, u64)> {
        let world = ThrongWorldND::handle(live(self.listening.as_ref().map(|own| own.0))?);
        let driver = world.dyn_bind();
        let sim = driver.sim();
        let interval = self.interval * f64::from(sim.settings().tick_rate);
        if self.last_played.is_some_and(|last| (sim.tick().abs_diff(last) as f64) < interval) {
            return None;
        }
        let group = match self.group_node {
            Some(node) => Some(driver.group_id(node)?),
            None => None,
        };
        let place = nearest_event(sim, EVENTS[self.event as usize], group, center)?;
        (place.distance(center) <= self.space().metres(self.max_distance)).then_some((place, sim.tick()))
    }

    fn listen(&mut self) {
        let Some(stream) = self.stream.clone().filter(|_| self.base().is_inside_tree()) else { return };
        let space = self.space();
        let Some((place, tick)) = self.sound_due(space.position_of(&self.base())) else { return };
        let Some(mut player) = self.player_for(space.vector(place)) else { return };
        self.last_played = Some(tick);
        if player.get_stream().as_ref() != Some(&stream) {
            player.set_stream(&stream);
        }
        player.set_volume_db(self.volume_db as f32);
        player.set_bus(&self.bus);
        player.set_global_position(space.vector(place));
        player.play();
        self.base_mut().emit_signal("played", vslice![player]);
    }

    /// An idle player, a new one, or the farthest if that is farther than `place`.
    fn player_for(&mut self, place: VectorN) -> Option<Gd<AudioStreamPlayerND>> {
        self.players.retain(|player| player.lookup_validity());
        let players = self.players.iter().take(self.max_count as usize);
        let players = Vec::from_iter(players.filter_map(|&id| live::<AudioStreamPlayerND>(Some(id))));
        if let Some(idle) = players.iter().find(|player| !player.is_playing()) {
            return Some(idle.clone());
        }
        if players.len() < self.max_count as usize {
            let mut player = AudioStreamPlayerND::new_alloc();
            player.set_as_top_level(true);
            self.players.push(player.instance_id());
            self.base_mut().add_child_ex(&player).internal(InternalMode::BACK).done();
            return Some(player);
        }
        let center = self.base().get_global_position();
        let distance = |player: &Gd<AudioStreamPlayerND>| player.get_global_position().distance_to(center);
        let farthest = players.into_iter().max_by(|a, b| distance(a).total_cmp(&distance(b)));
        farthest.filter(|player| distance(player) > place.distance_to(center))
    }
}

#[twins]
#[godot_api]
impl INodeND for ThrongSoundsND {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

    fn on_notification(&mut self, what: NotificationND) {
        match what {
            NotificationND::ENTER_TREE if !Engine::singleton().is_editor_hint() => {
                self.enlist();
                self.join();
            }
            NotificationND::PREDELETE => self.leave(),
            _ => {}
        }
    }
}
