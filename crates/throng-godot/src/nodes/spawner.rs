//! `ThrongSpawnerND`.

use throng::glam::Affine3A;

use crate::driver::{Progress, SpawnerSample, Waves};
use crate::nodes::prelude::*;

#[twins]
member_class_nd! {
    /// Spawns a group's agents in a region, at once, at a rate or in waves, with no script.
    ///
    /// The region is a {box|rectangle} round this node, and moves with it. Agents appear at random points on the
    /// region's floor from which they can walk to the spawner. {Flyers appear in the open air above any floor.|}
    ///
    /// Times are in seconds of game time, so a paused world spawns nothing. A save holds each spawner's progress. In
    /// co-op only the host's spawners spawn and emit signals.
    pub struct ThrongSpawnerND {
        /// The group whose agents are spawned. If empty, it is the group that this node is a child of.
        #[export]
        #[var(get, set)]
        group: PhantomVar<Option<Gd<ThrongGroupND>>>,
        group_node: Option<InstanceId>,
    }
    properties {
        /// Whether the spawner runs. While this is off, the spawner keeps its progress and its timers stand still.
        #[export]
        enabled, set_enabled: bool = true;
        /// The number of agents in the first wave. One spawner adds at most 4,096 agents in a tick.
        #[export(range = (1.0, 10_000.0, 1.0, or_greater))]
        count, set_count: i64 = 100;
        /// The agents that are spawned in a second. At 0 a whole wave appears at once.
        #[export(range = (0.0, 1000.0, 0.1, or_greater, suffix = "/s"))]
        rate, set_rate: f64 = 0.0;
        /// Spawning pauses while the group has this many living agents, whoever spawned them. 0 is no limit.
        #[export(range = (0.0, 10_000.0, 1.0, or_greater))]
        max_alive, set_max_alive: i64 = 0;

        /// The sides of the region. {A floor counts if it lies between the box's bottom and top.|}
        #[export_group(name = "Region")]
        #[export]
        size, set_size: VectorN = in_3d! { Vector3::new(20.0, 4.0, 20.0) } in_2d! { Vector2::splat(20.0) }, in metres;
        /// No agent appears nearer to the spawner than this. Use it for a spawner that is a child of the player.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        min_distance, set_min_distance: f64 = 0.0;
        /// Whether agents appear only where the viewport's camera does not show them.
        #[export]
        off_screen, set_off_screen: bool = false;

        /// The number of waves. At 0 waves come without end.
        #[export_group(name = "Waves")]
        #[export(range = (0.0, 100.0, 1.0, or_greater))]
        waves, set_waves: i64 = 1;
        /// The number of agents by which each wave is larger than the last.
        #[export(range = (0.0, 1000.0, 1.0, or_greater))]
        wave_growth, set_wave_growth: i64 = 0;
        /// The time before the first wave.
        #[export(range = (0.0, 600.0, 0.1, or_greater, suffix = "s"))]
        delay, set_delay: f64 = 0.0;
        /// The time from the last spawn of one wave to the start of the next.
        #[export(range = (0.0, 600.0, 0.1, or_greater, suffix = "s"))]
        wave_interval, set_wave_interval: f64 = 10.0;
        /// Whether [member wave_interval] counts only while the group has no living agents.
        #[export]
        waits_for_deaths, set_waits_for_deaths: bool = false;
    }
    impl {
        /// A wave has begun. The first [param wave] is 1.
        #[signal]
        fn wave_started(wave: i64);
        /// The spawner added these agents in the last tick.
        #[signal]
        fn spawned(ids: PackedInt64Array);
        /// The last agent of the last wave has been spawned.
        #[signal]
        fn finished();

        /// The number of waves that have begun.
        #[func]
        fn get_wave(&mut self) -> i64 {
            self.progress().wave as i64
        }

        /// Whether the last agent of the last wave has been spawned.
        #[func]
        fn is_finished(&mut self) -> bool {
            self.progress().is_finished(self.waves as u64)
        }

        /// Starts again from [member delay] and the first wave. The agents that were spawned stay.
        #[func]
        fn restart(&mut self) {
            let node = self.base().instance_id();
            if let Some(mut world) = self.join() {
                world.dyn_bind_mut().set_spawner_progress(node, Progress::default());
            }
        }

        #[func]
        fn get_group(&self) -> Option<Gd<ThrongGroupND>> {
            live(self.group_node)
        }

        #[func]
        fn set_group(&mut self, group: Option<Gd<ThrongGroupND>>) {
            self.group_node = group.as_ref().map(Gd::instance_id);
        }
    }
}

#[twins]
impl ThrongSpawnerND {
    fn check(&mut self, name: &str) -> bool {
        let sides = self.size.to_array().map(|side| ("each part of size", f64::from(side), 1e-3, 1e6));
        let ranges = [
            ("count", self.count as f64, 1.0, 1e7),
            ("rate", self.rate, 0.0, 1e7),
            ("max_alive", self.max_alive as f64, 0.0, 1e7),
            ("min_distance", self.min_distance, 0.0, 1e5),
            ("waves", self.waves as f64, 0.0, 1e9),
            ("wave_growth", self.wave_growth as f64, 0.0, 1e7),
            ("delay", self.delay, 0.0, 1e9),
            ("wave_interval", self.wave_interval, 0.0, 1e9),
        ];
        report(&self.base(), name, check_ranges(&sides).and(check_ranges(&ranges))).is_some()
    }

    /// The group that it was given, or else its parent.
    pub(crate) fn spawned_group(&self) -> Option<Gd<ThrongGroupND>> {
        self.get_group().or_else(|| self.base().get_parent()?.try_cast().ok())
    }

    /// None while it does not run.
    pub(crate) fn sample(&self, is_world_in_tree: bool) -> Option<SpawnerSample> {
        let (node, space) = (self.base(), self.space());
        let runs = self.enabled && (node.is_inside_tree() || !is_world_in_tree);
        let size = SpaceND { unit: 1.0 }.point(self.size);
        runs.then(|| SpawnerSample {
            group: self.spawned_group().as_ref().map(Gd::instance_id),
            waves: Waves {
                count: self.count as u64,
                growth: self.wave_growth as u64,
                rate: self.rate,
                waves: self.waves as u64,
                delay: self.delay,
                interval: self.wave_interval,
                waits_for_deaths: self.waits_for_deaths,
                max_alive: self.max_alive as u64,
            },
            placed: space.affine(SpaceND::global_transform(&node)) * Affine3A::from_scale(size),
            clearing: space.metres(self.min_distance),
            off_screen: self.off_screen,
        })
    }

    fn progress(&mut self) -> Progress {
        let node = self.base().instance_id();
        self.join().map(|world| world.dyn_bind().spawner_progress(node)).unwrap_or_default()
    }

    fn join(&mut self) -> Option<WorldHandle> {
        let mut world = self.find_world()?;
        world.dyn_bind_mut().register_spawner(&self.base().clone().upcast());
        Some(world)
    }
}

#[twins]
#[godot_api]
impl INodeND for ThrongSpawnerND {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

    fn on_notification(&mut self, what: NotificationND) {
        match what {
            NotificationND::ENTER_TREE => {
                self.enlist();
                self.join();
            }
            NotificationND::PARENTED => _ = self.join(),
            NotificationND::PREDELETE => self.leave(),
            _ => {}
        }
    }
}
