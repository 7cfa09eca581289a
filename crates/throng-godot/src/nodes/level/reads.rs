//! What scripts can ask of a baked level.

use throng::Level;
use throng::glam::Vec3;

use crate::bake::{Floor, bake_info};
use crate::nodes::prelude::*;

/// The error of a call that needs a bake.
pub(super) fn not_baked() -> &'static str {
    if godot::init::is_main_thread() {
        "the level is not baked; call bake() first, or wait for bake_finished"
    } else {
        "the level has no bake that this thread may use"
    }
}

#[twins]
#[godot_api(secondary)]
impl ThrongLevelND {
    /// Whether the level has a bake{| or a grid} for agents to move on.
    #[func]
    fn is_baked(&self) -> bool {
        self.level.is_some()
    }

    /// Returns [param count] random points, spread evenly over the floor and clear of walls. The same [param seed]
    /// gives the same points.
    ///
    /// A walker can get from [param connected_to] to each point and back, so pass the player's position. Without that
    /// argument, the largest connected floor is used, which may be the space outside a walled dungeon.
    ///
    /// The first call after a bake or an edit blocks while it finds the floor.
    #[func]
    fn get_random_points(
        &mut self,
        count: i64,
        #[opt(default = 0)] seed: i64,
        #[opt(default = VectorN::INF)] connected_to: VectorN,
    ) -> PackedVectorNArray {
        let points = to_count("count", count).and_then(|count| {
            let floor = self.floor()?;
            let space = SpaceND::of(floor.space);
            let point = (connected_to != VectorN::INF).then(|| space.point(connected_to));
            floor.sample(count, seed, point).map(|points| space.vectors(&points))
        });
        report(&self.base(), "get_random_points", points).unwrap_or_default()
    }

    /// The area in square {metres|pixels} of the largest connected floor.
    #[func]
    fn get_floor_area(&mut self) -> f32 {
        let area = self.floor().map(|floor| floor.area());
        report(&self.base(), "get_floor_area", area).unwrap_or_default()
    }

    /// The pathfinding cost multiplier of the floor {under|at} [param position], or 0 if there is no floor to stand on.
    #[func]
    pub(super) fn get_cost(&self, position: VectorN) -> i64 {
        self.read_at("get_cost", position, Level::cost_at).into()
    }

    /// The speed multiplier of the floor {under|at} [param position]. A group's [member ThrongGroupND.terrain_speeds]
    /// can override it.
    #[func]
    fn get_speed(&self, position: VectorN) -> f64 {
        decimal(self.read_at("get_speed", position, Level::terrain_at).speed)
    }

    /// The terrain number of the floor {under|at} [param position], or 0 for none. See [member ThrongZoneND.terrain].
    #[func]
    fn get_terrain(&self, position: VectorN) -> i64 {
        self.read_at("get_terrain", position, Level::terrain_at).kind.into()
    }

    /// Returns a dictionary that describes the bake. It has the numbers of [code]floor_cells[/code], climbable
    /// [code]wall_cells[/code] and [code]doors[/code], the [code]bytes[/code] of memory, and the global
    /// [code]bounds[/code]. It is empty if the level is not baked.
    #[func]
    fn get_bake_info(&self) -> VarDictionary {
        self.with_level(|level, space| bake_info(level, space.erased())).unwrap_or_default()
    }
}

#[twins]
impl ThrongLevelND {
    fn read_at<R: Default>(&self, call: &str, position: VectorN, read: fn(&Level, Vec3) -> R) -> R {
        let finite = position.is_finite().then_some(()).ok_or("position is not finite; use finite numbers");
        let value = finite
            .and_then(|()| self.with_level(|level, space| read(level, space.point(position))).ok_or_else(not_baked));
        report(&self.base(), call, value).unwrap_or_default()
    }

    fn floor(&mut self) -> Result<&mut Floor, String> {
        let known = self.floor.take();
        let found = self.with_level(|level, space| Floor::find(known, level, space.erased()));
        Ok(self.floor.insert(found.ok_or_else(not_baked)??))
    }
}
