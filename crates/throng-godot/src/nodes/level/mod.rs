//! `ThrongLevelND`: its properties, and its tie to its world.

mod baking;

mod edits;
mod flat;
mod reads;

mod spatial;

use godot::classes::{Engine, Os};
use throng::{BakeSettings, Grid, Level};

use crate::bake::{Floor, Job, ScriptTriangles};
use crate::driver::Graphs;
use crate::nodes::prelude::*;
use crate::resources::ThrongLevelData;

const STALE: &str = "The bake is older than its geometry or settings. Bake again.";
const UNBAKED: &str = "It has not been baked. Select it and press Bake Level, or call bake() from a script.";

fn usual() -> BakeSettings {
    BakeSettings::default()
}

#[twins]
member_class_nd! {
    /// The ground that agents move on, which serves as their navigation map. It is
    /// {baked into cells from the collision shapes of its descendants|a grid of walls and costs}.
    ///
    /// Put the level under a [ThrongWorldND], and put your map under the level. Then press [b]Bake Level[/b] in the
    /// editor, or call [method bake]. The bake reads static
    /// bodies{, CSG and [GridMap] nodes| and [TileMapLayer] nodes of any tile shape}.
    /// {|Alternatively, call [method set_grid], which needs no bake.}
    ///
    /// The bake is in global space, so bake again after moving the level. A world uses the level that was baked or
    /// added last.
    pub struct ThrongLevelND {
        /// The bake in the scene's own units, and whether it came from `data` and not from baking.
        level: Option<Level>,
        loaded: bool,
        /// Whether `bake_started` is going out, or the scene is being read after it.
        starting: bool,
        floor: Option<Floor>,
        in_3d! {
            /// Triangles from scripts.
            extra: ScriptTriangles,
        }
        in_2d! {
            /// The grid from a script.
            grid: Option<Grid>,
        }
        job: Option<Job>,
        /// What the editor last found, and why the last bake failed.
        stale: bool,
        pub(crate) failure: String,
    }
    properties {
        /// The result of the last bake. Baking replaces it. Save it to a file of its own to keep it out of the scene
        /// file.
        #[export]
        data, set_data: Option<Gd<ThrongLevelData>> = None;
        in_3d! {
            /// The width of one cell of the bake, in metres. Keep it under about a third of the narrowest door. Halving
            /// it takes four times the memory.
            #[export(range = (0.01, 4.0, 0.01, or_greater, suffix = "m"))]
            cell_size, set_cell_size: f64 = decimal(usual().cell_size);
            /// The most memory that the bake may take, in megabytes. A larger bake is refused before it starts, and the
            /// error suggests a [member cell_size] that would fit.
            #[export(range = (1.0, 65_536.0, suffix = "MB"))]
            memory_limit, set_memory_limit: i64 = usual().memory_limit_mb.into();
        }
        in_2d! {
            /// The width of one cell of the grid, in pixels. Every cell that a wall touches becomes a wall. With square
            /// tiles, use the tile's size. With any other tile shape, use a quarter of the tile's shorter side.
            #[export(range = (1.0, 256.0, 0.1, or_greater, suffix = "px"))]
            cell_size, set_cell_size: f64 = 32.0;
        }

        /// The node that is baked, along with its descendants. If empty, the level's own descendants are baked.
        #[export_group(name = "Sources")]
        #[export]
        source_root, set_source_root: NodePath = NodePath::default();
        in_3d! {
            /// Whether to bake static bodies' shapes, and the collision of CSG and [GridMap].
            #[export]
            use_collision, set_use_collision: bool = true;
            /// Whether to bake visible meshes, whatever their collision.
            #[export]
            use_meshes, set_use_meshes: bool = false;
        }
        in_2d! {
            /// The name of the [TileSet]'s custom data layer that holds each tile's pathfinding cost, from 1 to 255. A
            /// tile with the default of 0 keeps the cost of what is under it. A tile with a negative cost is a wall.
            #[export]
            cost_layer, set_cost_layer: GString = "cost".into();
            /// The name of the [TileSet]'s custom data layer that holds each tile's speed multiplier, which works like
            /// [member ThrongZone2D.speed]. A tile with 0 keeps the speed of what is under it. If empty, no speeds are
            /// read.
            #[export]
            speed_layer, set_speed_layer: GString = GString::new();
            /// The name of the [TileSet]'s custom data layer that holds each tile's terrain number, which works like
            /// [member ThrongZone2D.terrain]. A tile with 0 keeps the terrain of what is under it. If empty, no
            /// terrains are read.
            #[export]
            terrain_layer, set_terrain_layer: GString = GString::new();
        }
        /// Only collision shapes on these physics layers are baked.
        #[export(flags_nd_physics)]
        collision_mask, set_collision_mask: i64 = u32::MAX.into();
        /// Each body on these physics layers is baked as a door, which [method set_door_open] can open and shut during
        /// play.
        #[export(flags_nd_physics)]
        dynamic_mask, set_dynamic_mask: i64 = 0;
        /// Only what is inside this {box|rectangle} is baked. It is relative to the level's origin. If its size is
        /// zero, everything is baked.
        #[export]
        bounds, set_bounds: RegionND = RegionND::default();

        in_3d! {
            /// The steepest slope that counts as a floor, in degrees.
            #[export_group(name = "Floors")]
            #[export(range = (0.0, 75.0, 0.1, suffix = "°"))]
            max_slope, set_max_slope: f64 = decimal(usual().max_slope);
            /// The least clearance that a floor needs above it, in metres. Each group also needs room for its own
            /// [member ThrongGroup3D.height].
            #[export(range = (0.01, 10.0, 0.01, or_greater, suffix = "m"))]
            min_headroom, set_min_headroom: f64 = decimal(usual().min_headroom);
            /// The highest step that a walker can go up, in metres. On stairs, it must cover the rise over one whole
            /// cell.
            #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
            max_step, set_max_step: f64 = decimal(usual().max_step);
            /// The deepest drop that a walker goes down by choice, in metres.
            #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m"))]
            max_drop, set_max_drop: f64 = decimal(usual().max_drop);

            /// The coarseness of the line-of-sight grid: the number of cells along each side of one of its blocks.
            #[export_group(name = "Coarse Grids")]
            #[export(enum = (One = 1, Two = 2, Four = 4, Eight = 8, Sixteen = 16))]
            sight_factor, set_sight_factor: i64 = usual().sight_factor.into();
            /// The coarseness of the grid that flyers navigate by: the number of cells along each side of one of its
            /// blocks. Flyers are sure to find an opening that is two blocks wide.
            #[export(enum = (One = 1, Two = 2, Four = 4, Eight = 8, Sixteen = 16))]
            flight_factor, set_flight_factor: i64 = usual().flight_factor.into();

            /// Whether the bake makes every cell that a triangle touches solid.
            #[export_group(name = "Passes", prefix = "pass_")]
            #[export]
            pass_rasterize, set_pass_rasterize: bool = true;
            /// Whether the bake makes the inside of each closed mesh solid. A room, whose faces point inwards, is never
            /// filled.
            #[export]
            pass_fill, set_pass_fill: bool = true;
            /// Whether the bake finds the floors. Without this pass, only flyers can spawn.
            #[export]
            pass_floors, set_pass_floors: bool = true;
            /// Whether the bake finds the walls and ceilings that climbers use. If no agent climbs, turn this off to
            /// save memory.
            #[export]
            pass_walls, set_pass_walls: bool = true;
            /// Whether the bake smooths climbable walls, by averaging each wall cell's normal with its neighbours'.
            #[export]
            pass_climb_smoothing, set_pass_climb_smoothing: bool = true;
            /// Whether the bake bridges gaps of one cell in a climbable wall.
            #[export]
            pass_climb_correction, set_pass_climb_correction: bool = true;
            /// Whether the bake joins the tops of climbable walls to the floors there.
            #[export]
            pass_ledges, set_pass_ledges: bool = true;
            /// Whether the bake removes floor and wall cells that lead nowhere.
            #[export]
            pass_dangling, set_pass_dangling: bool = true;
            /// Whether the bake keeps the doors on [member dynamic_mask] separate, so that they can open. Without this
            /// pass, doors are baked shut for good.
            #[export]
            pass_dynamic, set_pass_dynamic: bool = true;
            /// Whether the bake builds the line-of-sight grid. Without this pass, nothing blocks sight.
            #[export]
            pass_sight, set_pass_sight: bool = true;
            /// Whether the bake builds the grid that flyers navigate by. Without this pass, flyers head straight for
            /// their goal.
            #[export]
            pass_flight, set_pass_flight: bool = true;
        }
    }
    impl {
        /// A bake is about to read the scene.{ This is the time to call [method add_triangles].|}
        #[signal]
        fn bake_started();
        /// A bake that [method bake_async] started has ended. [param error] is [constant OK], or the error that the
        /// bake failed with.
        #[signal]
        fn bake_finished(error: i32);
    }
}

impl ThrongLevel2D {
    const IS_FLAT: bool = true;
}

impl ThrongLevel3D {
    const IS_FLAT: bool = false;
}

#[twins]
impl ThrongLevelND {
    fn check(&mut self, name: &str) -> bool {
        let checked = match name {
            "data" => self.load(),
            _ if self.bounds.is_finite() => self.check_settings(),
            _ => Err("bounds is not finite; use finite numbers, or no size for automatic bounds".into()),
        };
        report(&self.base(), name, checked).is_some()
    }

    fn load(&mut self) -> Result<(), String> {
        let loaded =
            self.data.as_ref().map(|data| Level::from_bytes(data.bind().get_bytes().as_slice(), 0)).transpose();
        let level = self.space().explained(loaded)?;
        if level.as_ref().is_some_and(|level| level.grid_size().is_some() != Self::IS_FLAT) {
            return Err("that bake is not of a ThrongLevelND; bake again".into());
        }
        self.install(level, Graphs::AtOnce)?;
        self.loaded = self.level.is_some();
        Ok(())
    }

    /// Makes `level` the bake, here and in the world.
    fn install(&mut self, level: Option<Level>, graphs: Graphs) -> Result<(), String> {
        let node = self.base().instance_id();
        match (self.find_world(), &level) {
            (Some(mut world), Some(level)) => world.dyn_bind_mut().register_level(node, level, graphs)?,
            (Some(mut world), None) => world.dyn_bind_mut().register_unbaked_level(node),
            (None, _) => {}
        }
        self.level = level;
        self.floor = None;
        self.stale = false;
        in_2d! { self.grid = None; }
        self.base_mut().update_configuration_warnings();
        Ok(())
    }

    /// Its world, which it gives its bake unless that world has a level already.
    fn join(&mut self) -> Option<WorldHandle> {
        self.enter(false)
    }

    fn enter(&mut self, takes_over: bool) -> Option<WorldHandle> {
        let node = self.base().instance_id();
        let mut world = self.find_world()?;
        let present = world.dyn_bind().level_node();
        match &self.level {
            Some(level) if present.is_none() || (takes_over && present != Some(node)) => {
                let admitted = world.dyn_bind_mut().register_level(node, level, Graphs::AtOnce);
                self.floor = None;
                report(&self.base(), "joining its world", admitted);
            }
            Some(_) => {}
            None => world.dyn_bind_mut().register_unbaked_level(node),
        }
        Some(world)
    }

    /// The world that it is the level of now.
    fn host(&self) -> Option<WorldHandle> {
        let node = self.base();
        let world = self.membership.find(&node).filter(|_| !self.refuses_thread("reaching its world"));
        world.filter(|world| world.dyn_bind().level_node() == Some(node.instance_id()))
    }

    /// Runs `read` on the level as it has been edited, and the space that that is in.
    pub(crate) fn with_level<R>(&self, read: impl FnOnce(&Level, SpaceND) -> R) -> Option<R> {
        if self.refuses_thread("reaching its world") {
            return None;
        }
        let world = self.host();
        let driver = world.as_ref().map(|world| world.dyn_bind());
        let (level, space) = match &driver {
            Some(driver) => (driver.sim().level()?, SpaceND::of(driver.space())),
            None => (self.level.as_ref()?, SpaceND { unit: 1.0 }),
        };
        Some(read(level, space))
    }

    pub(crate) fn bake_warning(&self) -> Option<&str> {
        if self.level.is_none() { Some(UNBAKED) } else { self.stale.then_some(STALE) }
    }

    /// Looks again at whether the bake is out of date, for the editor's warning.
    pub(crate) fn check_staleness(&mut self) {
        let stale = self.level.is_some() && self.is_bake_stale();
        if std::mem::replace(&mut self.stale, stale) != stale {
            self.base_mut().update_configuration_warnings();
        }
    }
}

#[twins]
#[godot_api]
impl INodeND for ThrongLevelND {
    fn on_notification(&mut self, what: NotificationND) {
        match what {
            NotificationND::ENTER_TREE => {
                self.enlist();
                in_2d! {
                    let laid = self.follow_origin();
                    report(&self.base(), "entering the tree", laid);
                }
                // The level that comes last takes over, as when a new scene is added before the old one is freed.
                self.enter(true);
            }
            // It reads the whole scene again, which an exported game should not pay for.
            NotificationND::READY if self.loaded && Os::singleton().is_debug_build() => {
                self.check_staleness();
                if self.stale && !Engine::singleton().is_editor_hint() {
                    godot_warn!("{}: {STALE}", describe(&self.base()));
                }
            }
            NotificationND::EDITOR_POST_SAVE => self.check_staleness(),
            NotificationND::PREDELETE => self.leave(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}
