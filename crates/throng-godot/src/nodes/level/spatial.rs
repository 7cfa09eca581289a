//! What only a 3D level has: its settings, triangles from scripts, and floors above one another.

use throng::{BakeSettings, Bounds, Edit, Passes, Role};

use super::reads::not_baked;
use crate::bake::sources::{Filter, Sources3D};
use crate::bake::{Failure, Order, Recipe, ScriptTriangles};
use crate::nodes::prelude::*;

#[godot_api(secondary)]
impl ThrongLevel3D {
    /// Adds triangles to every later bake, for ground that has no collision nodes, such as Terrain3D's. [param faces]
    /// holds three corners for each triangle, clockwise as seen from outside. [param transform] takes them to global
    /// space. The triangles are not saved with the scene, but the bake is.
    ///
    /// Triangles that are added from a handler of [signal bake_started] replace the ones that such handlers added for
    /// the previous bake.
    #[func]
    fn add_triangles(
        &mut self,
        faces: PackedVector3Array,
        #[opt(default = Transform3D::IDENTITY)] transform: Transform3D,
    ) {
        let added = match faces.len() {
            count if count % 3 != 0 => Err(format!("there are {count} corners; give three for each triangle")),
            _ => self
                .extra
                .room(self.starting)
                .add(&to_triangles(&faces), to_affine(transform), Role::Solid)
                .map_err(|error| error.to_string()),
        };
        report(&self.base(), "add_triangles", added);
    }

    /// Removes all triangles that [method add_triangles] added, so that later bakes leave them out.
    #[func]
    fn clear_triangles(&mut self) {
        self.extra = ScriptTriangles::default();
    }

    /// The heights of all floors in the cell column that holds [param position], from the bottom up.
    #[func]
    fn get_floor_heights(&self, position: Vector3) -> PackedFloat32Array {
        let heights =
            self.with_level(|level, _| level.floor_heights(to_vec3(position)).collect()).ok_or_else(not_baked);
        let finite = position.is_finite().then_some(()).ok_or("position is not finite; use finite numbers");
        report(&self.base(), "get_floor_heights", finite.and(heights)).unwrap_or_default()
    }
}

impl ThrongLevel3D {
    fn settings(&self) -> Result<BakeSettings, String> {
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

    pub(super) fn check_settings(&self) -> Result<(), String> {
        self.settings().map(drop)
    }

    pub(super) fn read_scene(&mut self) -> Result<Order, Failure> {
        let (layers, door_layers) = (self.collision_mask as u32, self.dynamic_mask as u32);
        let filter =
            Filter { collision: self.use_collision, meshes: self.use_meshes, layers, door_layers, tiles_near: None };
        let Sources3D { mut geometry, doors } = self.gather(filter)?;
        if self.bounds.size != Vector3::ZERO {
            let placed = Space3D::global_transform(&self.base());
            geometry.clip = Some(Bounds::of((0..8).map(|corner| to_vec3(placed * self.bounds.get_corner(corner)))));
        }
        let settings = self.settings().map_err(Failure::invalid)?;
        let source_hash = (!self.extra.is_empty()).then(|| geometry.fingerprint(&settings));
        self.extra.add_to(&mut geometry);
        Ok(Order { geometry, recipe: Recipe::Solid(settings), doors: self.paths_to(&doors), source_hash })
    }

    pub(super) fn read_region(&mut self, region: Aabb) -> Result<impl FnOnce(Space3D) -> Edit + use<>, Failure> {
        let (region, cell) = (Space3D::USUAL.bounds(region), self.cell_size as f32);
        let columns = region.grown(throng::glam::Vec3::new(cell, 2.0 * throng::MAX_COORDINATE, cell));
        let geometry = self.read_scene()?.geometry.near(columns);
        Ok(move |_| Edit::Rebake { region, geometry })
    }
}
