//! `ThrongLevel3D`: its properties, and its tie to its world.

mod baking;
mod data;
mod reads;
mod sources;

use baking::Job;
pub(crate) use data::ThrongLevelData;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, INode3D, Node3D, Os};
use godot::prelude::*;
use throng::{BakeSettings, FloorPoints, Geometry, Level, Passes};

use crate::convert::{describe, report, to_count};
use crate::member::{self, Membership};
use crate::properties::{checked_class, decimal};
use crate::world::ThrongWorld3D;

const STALE: &str = "The bake is older than its geometry or settings. Bake again.";
const UNBAKED: &str = "It has not been baked. Select it and press Bake Level, or call bake() from a script.";

fn usual() -> BakeSettings {
    BakeSettings::default()
}

checked_class! {
    /// The ground that agents move on: its descendants' collision, baked into cells.
    ///
    /// Put it under a [ThrongWorld3D] with the map under it, then press [b]Bake Level[/b] in the editor or call
    /// [method bake]. Static bodies, CSG and [GridMap] are read. The bake is in global space, so bake again after moving
    /// the level. A world uses the level that was baked or added last.
    #[derive(GodotClass)]
    #[class(init, tool, base = Node3D)]
    pub struct ThrongLevel3D {
        base: Base<Node3D>,
        pub(crate) membership: Membership,
        /// The bake, and whether it came from `data` and not from baking.
        level: Option<Level>,
        loaded: bool,
        /// Whether `bake_started` is going out.
        starting: bool,
        floor: Option<FloorPoints>,
        /// Triangles from scripts.
        extra: Geometry,
        job: Option<Job>,
        /// What the editor last found, and why the last bake failed.
        stale: bool,
        pub(crate) failure: String,
        /// The world that it is the level of. If empty: the world above it, or else the tree's only one.
        #[export]
        #[var(get, set)]
        world: PhantomVar<Option<Gd<ThrongWorld3D>>>,
    }
    properties {
        /// The bake. Baking replaces it; save it to a file of its own to keep it out of the scene's.
        #[export]
        data, set_data: Option<Gd<ThrongLevelData>> = None;
        /// The side of a cell. Keep it under about a third of the narrowest door. Halving it takes four times the memory.
        #[export(range = (0.01, 4.0, 0.01, or_greater, suffix = "m"))]
        cell_size, set_cell_size: f64 = decimal(usual().cell_size);
        /// A bake that would need more is refused before it starts, with a cell size that would fit.
        #[export(range = (1.0, 65_536.0, suffix = "MB"))]
        memory_limit, set_memory_limit: i64 = usual().memory_limit_mb.into();

        /// The node whose branch is baked. If empty, the level's own.
        #[export_group(name = "Sources")]
        #[export]
        source_root, set_source_root: NodePath = NodePath::default();
        /// Whether to bake static bodies' shapes, and the collision of CSG and [GridMap].
        #[export]
        use_collision, set_use_collision: bool = true;
        /// Whether to bake visible meshes, whatever their collision.
        #[export]
        use_meshes, set_use_meshes: bool = false;
        /// Only collision on these layers is baked.
        #[export(flags_3d_physics)]
        collision_mask, set_collision_mask: i64 = u32::MAX.into();
        /// Each body on these layers is a door, which [method set_door_open] takes out of the level and puts back.
        #[export(flags_3d_physics)]
        dynamic_mask, set_dynamic_mask: i64 = 0;
        /// Only what is in this box, in the level's own space, is baked. With no size, everything is.
        #[export]
        bounds, set_bounds: Aabb = Aabb::default();

        /// The steepest floor.
        #[export_group(name = "Floors")]
        #[export(range = (0.0, 75.0, 0.1, suffix = "°"))]
        max_slope, set_max_slope: f64 = decimal(usual().max_slope);
        /// The least room above a floor. Each group also needs room for its own height.
        #[export(range = (0.01, 10.0, 0.01, or_greater, suffix = "m"))]
        min_headroom, set_min_headroom: f64 = decimal(usual().min_headroom);
        /// The highest step. On stairs it must cover the rise over one whole cell.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
        max_step, set_max_step: f64 = decimal(usual().max_step);
        /// The deepest drop that a walker takes by choice.
        #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m"))]
        max_drop, set_max_drop: f64 = decimal(usual().max_drop);

        /// Cells along the side of a block of the sight grid.
        #[export_group(name = "Coarse Grids")]
        #[export(enum = (One = 1, Two = 2, Four = 4, Eight = 8, Sixteen = 16))]
        sight_factor, set_sight_factor: i64 = usual().sight_factor.into();
        /// Cells along the side of a block of the flight grid. Flyers are sure to find an opening two blocks wide.
        #[export(enum = (One = 1, Two = 2, Four = 4, Eight = 8, Sixteen = 16))]
        flight_factor, set_flight_factor: i64 = usual().flight_factor.into();

        /// Makes every cell that a triangle touches solid.
        #[export_group(name = "Passes", prefix = "pass_")]
        #[export]
        pass_rasterize, set_pass_rasterize: bool = true;
        /// Makes the insides of closed solids solid. A room is never filled.
        #[export]
        pass_fill, set_pass_fill: bool = true;
        /// Finds the floors. Without it only flyers can spawn.
        #[export]
        pass_floors, set_pass_floors: bool = true;
        /// Finds the walls and ceilings that climbers use. Turn it off to save memory if nothing climbs.
        #[export]
        pass_walls, set_pass_walls: bool = true;
        /// Averages each wall cell's normal with its neighbours'.
        #[export]
        pass_climb_smoothing, set_pass_climb_smoothing: bool = true;
        /// Bridges gaps of one cell in a wall.
        #[export]
        pass_climb_correction, set_pass_climb_correction: bool = true;
        /// Joins the tops of walls to floors.
        #[export]
        pass_ledges, set_pass_ledges: bool = true;
        /// Removes floor and wall cells that lead nowhere.
        #[export]
        pass_dangling, set_pass_dangling: bool = true;
        /// Keeps doors apart so that they can open. Without it they are baked shut.
        #[export]
        pass_dynamic, set_pass_dynamic: bool = true;
        /// Builds the sight grid. Without it nothing blocks sight.
        #[export]
        pass_sight, set_pass_sight: bool = true;
        /// Builds the flight grid. Without it flyers head straight for their goal.
        #[export]
        pass_flight, set_pass_flight: bool = true;
    }
    impl {
        /// A bake is about to read the scene. This is the time to call [method add_triangles].
        #[signal]
        fn bake_started();
        /// A bake that [method bake_async] started has ended, with [constant OK] or the error that it failed with.
        #[signal]
        fn bake_finished(error: i32);

        #[func]
        fn get_world(&self) -> Option<Gd<ThrongWorld3D>> {
            member::live(self.membership.chosen)
        }

        #[func]
        fn set_world(&mut self, world: Option<Gd<ThrongWorld3D>>) {
            self.membership.chosen = world.as_ref().map(Gd::instance_id);
            self.join();
        }
    }
}

impl ThrongLevel3D {
    fn settings(&self) -> Result<BakeSettings, String> {
        if !self.bounds.is_finite() {
            return Err("bounds is not finite; use finite numbers, or no size for automatic bounds".into());
        }
        let settings = BakeSettings {
            cell_size: self.cell_size as f32,
            max_slope: self.max_slope as f32,
            min_headroom: self.min_headroom as f32,
            max_step: self.max_step as f32,
            max_drop: self.max_drop as f32,
            sight_factor: to_count("sight_factor", self.sight_factor)?,
            flight_factor: to_count("flight_factor", self.flight_factor)?,
            memory_limit_mb: to_count("memory_limit", self.memory_limit)?,
            passes: Passes {
                rasterize: self.pass_rasterize,
                fill: self.pass_fill,
                floors: self.pass_floors,
                walls: self.pass_walls,
                climb_smoothing: self.pass_climb_smoothing,
                climb_correction: self.pass_climb_correction,
                ledges: self.pass_ledges,
                dangling: self.pass_dangling,
                dynamic: self.pass_dynamic,
                sight: self.pass_sight,
                flight: self.pass_flight,
            },
        };
        settings.validate().map(|()| settings).map_err(|error| error.to_string())
    }

    fn accept(&mut self, name: &str) -> bool {
        if name != "data" {
            return report(&self.base(), name, self.settings()).is_some();
        }
        let loaded = self.data.as_ref().map(|data| Level::from_bytes(data.bind().bytes.as_slice(), 0)).transpose();
        let Some(level) = report(&self.base(), name, loaded) else { return false };
        self.loaded = level.is_some();
        self.install(level, true);
        true
    }

    /// Makes `level` the bake, here and in the world.
    fn install(&mut self, level: Option<Level>, prepare: bool) {
        (self.level, self.floor, self.stale) = (level, None, false);
        let node = self.base().clone();
        match (self.membership.join(&node), &self.level) {
            (Some(mut world), Some(level)) => world.bind_mut().admit_level(node.instance_id(), level.clone(), prepare),
            (Some(mut world), None) => world.bind_mut().dismiss(node.instance_id()),
            (None, _) => {}
        }
        self.base_mut().update_configuration_warnings();
    }

    /// Its world, which it gives its bake unless that world has a level already.
    pub(crate) fn join(&mut self) -> Option<Gd<ThrongWorld3D>> {
        let node = self.base().clone();
        let mut world = self.membership.join(&node)?;
        if let Some(level) = self.level.as_ref().filter(|_| world.bind().level_node().is_none()) {
            world.bind_mut().admit_level(node.instance_id(), level.clone(), true);
        }
        Some(world)
    }

    /// Runs `read` on the level as it is now, with its doors as the world has them.
    pub(crate) fn with_level<R>(&self, read: impl FnOnce(&Level) -> R) -> Option<R> {
        let world = self
            .membership
            .find(&self.base())
            .filter(|world| world.bind().level_node() == Some(self.base().instance_id()));
        world.as_ref().map(Gd::bind).as_ref().map_or(self.level.as_ref(), |world| world.sim().level()).map(read)
    }

    /// Looks again at whether the bake is out of date, for the editor's warning.
    pub(crate) fn check_staleness(&mut self) {
        let stale = self.level.is_some() && self.is_bake_stale();
        if std::mem::replace(&mut self.stale, stale) != stale {
            self.base_mut().update_configuration_warnings();
        }
    }
}

#[godot_api]
impl INode3D for ThrongLevel3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                member::enlist(&mut self.base_mut());
                // The level that comes last takes over, as when a new scene is added before the old one is freed.
                let id = self.base().instance_id();
                if let (Some(mut world), Some(level)) = (self.join(), &self.level)
                    && world.bind().level_node() != Some(id)
                {
                    world.bind_mut().admit_level(id, level.clone(), true);
                }
            }
            // It reads the whole scene again, which an exported game should not pay for.
            Node3DNotification::READY if self.loaded && Os::singleton().is_debug_build() => {
                self.check_staleness();
                if self.stale && !Engine::singleton().is_editor_hint() {
                    godot_warn!("{}: {STALE}", describe(&self.base()));
                }
            }
            Node3DNotification::EDITOR_POST_SAVE => self.check_staleness(),
            Node3DNotification::PREDELETE => {
                let id = self.base().instance_id();
                self.membership.leave(id);
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let warning = if self.level.is_none() { Some(UNBAKED) } else { self.stale.then_some(STALE) };
        warning.into_iter().map(GString::from).collect()
    }
}
