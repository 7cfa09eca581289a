//! `ThrongDebug2D` and `ThrongDebug3D`.

mod marks;

use godot::classes::base_material_3d::{CullMode, Flags, ShadingMode};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{
    BoxMesh, Mesh, MultiMesh, MultiMeshInstance2D, MultiMeshInstance3D, PrismMesh, StandardMaterial3D,
};
use marks::Mark;
use throng::glam::{Affine3A, Vec3};
use throng::view::{self, VoxelKind};

use crate::nodes::prelude::*;
use crate::render::meshes::fan;

/// It draws at most this many cells from itself, and this many routes.
const MOST_CELLS: f32 = 400.0;
const MOST_ROUTES: usize = 256;
/// Seconds between redraws.
const INTERVAL: f64 = 0.25;
const KINDS: [VoxelKind; 6] =
    [VoxelKind::Solid, VoxelKind::Floor, VoxelKind::Wall, VoxelKind::Door, VoxelKind::Sight, VoxelKind::Flight];

#[twins]
checked_class! {
    /// Shows a level's cells, or a group's field, sectors or routes, round itself.
    /// Move it about, or make it a child of the player.
    ///
    /// Cells show in the editor too. A field exists only during play, and only where agents are following it.
    #[derive(GodotClass)]
    #[class(init, tool, base = NodeND)]
    pub struct ThrongDebugND {
        base: Base<NodeND>,
        canvas: Option<Gd<MultiMeshInstanceND>>,
        /// Seconds until the next redraw.
        wait: f64,
        level_id: Option<InstanceId>,
        group_id: Option<InstanceId>,
        /// The level whose cells are shown.
        #[export]
        #[var(get, set)]
        level: PhantomVar<Option<Gd<ThrongLevelND>>>,
        /// The group whose field, sectors or routes are shown.
        #[export]
        #[var(get, set)]
        group: PhantomVar<Option<Gd<ThrongGroupND>>>,
    }
    properties {
        /// What to show, as one of the [code]VIEW[/code] constants.
        #[export(enum = (Solids, Floors, Walls, Doors, Sight, Flight, Field, Sectors, Routes))]
        view, set_view: i64 = Self::VIEW_FLOORS;
        /// How far from itself it draws cells, along each axis. It stops at 400 cells.
        #[export(range = (1.0, 100.0, 0.1, or_greater, suffix = "m"))]
        radius, set_radius: f64 = 16.0 * f64::from(SpaceND::USUAL.unit);
    }
    impl {
        /// {The solid stretches of each column.|The walls.}
        #[constant]
        const VIEW_SOLIDS: i64 = 0;
        /// The floors{, each tilted to its slope|}.
        #[constant]
        const VIEW_FLOORS: i64 = 1;
        /// {The cells that can be climbed, coloured by their normal.|Nothing, in 2D.}
        #[constant]
        const VIEW_WALLS: i64 = 2;
        /// What shut doors and obstacles fill.
        #[constant]
        const VIEW_DOORS: i64 = 3;
        /// {The solid blocks of the sight grid.|Nothing, in 2D.}
        #[constant]
        const VIEW_SIGHT: i64 = 4;
        /// {The solid blocks of the flight grid.|Nothing, in 2D.}
        #[constant]
        const VIEW_FLIGHT: i64 = 5;
        /// The way that [member group] goes from each cell: green to a target, red if there is no route.
        #[constant]
        pub(crate) const VIEW_FIELD: i64 = 6;
        /// The floors that [member group] fits on, with a colour for each sector.
        #[constant]
        const VIEW_SECTORS: i64 = 7;
        /// The last 256 routes that the cache has served to bodies of the size of [member group].
        #[constant]
        const VIEW_ROUTES: i64 = 8;

        #[func]
        pub(crate) fn get_level(&self) -> Option<Gd<ThrongLevelND>> {
            live(self.level_id)
        }

        #[func]
        fn set_level(&mut self, level: Option<Gd<ThrongLevelND>>) {
            (self.level_id, self.wait) = (level.as_ref().map(Gd::instance_id), 0.0);
        }

        #[func]
        pub(crate) fn get_group(&self) -> Option<Gd<ThrongGroupND>> {
            live(self.group_id)
        }

        #[func]
        fn set_group(&mut self, group: Option<Gd<ThrongGroupND>>) {
            (self.group_id, self.wait) = (group.as_ref().map(Gd::instance_id), 0.0);
        }
    }
}

#[twins]
impl ThrongDebugND {
    fn accept(&mut self, name: &str) -> bool {
        self.wait = 0.0;
        let valid = (0..=Self::VIEW_ROUTES).contains(&self.view) && (1.0..=1e6).contains(&self.radius);
        let advice = "use one of the VIEW constants, and a radius from 1 to 1,000,000";
        report(&self.base(), name, valid.then_some(()).ok_or(advice)).is_some()
    }

    /// The marks, and how many of the scene's units make one of theirs.
    fn marks(&self) -> Option<(Vec<Mark>, f32)> {
        let round = |space: SpaceND, cell: f32| {
            (space.position_of(&self.base()), space.metres(self.radius).min(MOST_CELLS * cell))
        };
        if let Some(&kind) = KINDS.get(self.view as usize) {
            return self.get_level()?.bind().with_level(|level, space| {
                let (center, radius) = round(space, level.settings().cell_size);
                let is_ground = |voxel: &view::Voxel| {
                    level.grid_size().is_some() && voxel.bounds.max.y <= 0.0 && kind != VoxelKind::Floor
                };
                let voxels = view::voxels(level, kind, center, radius).into_iter().filter(|voxel| !is_ground(voxel));
                (voxels.map(marks::voxel).collect(), space.unit)
            });
        }
        let (world, group) = self.get_group()?.bind_mut().join()?;
        let world = world.dyn_bind();
        let (sim, cell) = (world.sim(), world.sim().level()?.settings().cell_size);
        let (center, radius) = round(SpaceND::of(world.space()), cell);
        let marks = match self.view {
            Self::VIEW_FIELD => view::field_arrows(sim, group, center, radius).into_iter().map(marks::arrow).collect(),
            Self::VIEW_SECTORS => {
                view::sectors(sim, group, center, radius).into_iter().map(|floor| marks::sector(floor, cell)).collect()
            }
            _ => view::cached_routes(sim, group, MOST_ROUTES).iter().flat_map(|route| marks::route(route)).collect(),
        };
        Some((marks, world.space().unit))
    }

    fn redraw(&mut self) {
        let (marks, unit) = self.marks().unwrap_or_default();
        let mut multimesh = MultiMesh::new_gd();
        multimesh.set_transform_format(TransformFormat::TRANSFORM_ND);
        multimesh.set_use_colors(true);
        multimesh.set_mesh(&Self::mesh(self.view == Self::VIEW_FIELD));
        multimesh.set_instance_count(marks.len() as i32);
        let rows = marks.iter().flat_map(|&(transform, color)| {
            let scaled = Affine3A::from_scale(Vec3::splat(unit)) * transform;
            Self::row(scaled, self.view == Self::VIEW_FIELD).into_iter().chain(color.extend(1.0).to_array())
        });
        if !marks.is_empty() {
            multimesh.set_buffer(&packed(Vec::from_iter(rows).into_iter()));
        }
        let mut canvas = self.canvas.take().unwrap_or_else(|| {
            let mut canvas = Self::new_canvas();
            canvas.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
            self.base_mut().add_child_ex(&canvas).internal(InternalMode::BACK).done();
            canvas
        });
        canvas.set_multimesh(&multimesh);
        self.canvas = Some(canvas);
    }
}

impl ThrongDebug3D {
    fn mesh(arrows: bool) -> Gd<Mesh> {
        if arrows { PrismMesh::new_gd().upcast() } else { BoxMesh::new_gd().upcast() }
    }

    fn row(transform: Affine3A, _: bool) -> [f32; 12] {
        let [x, y, z, w] = transform.to_cols_array_2d();
        [x[0], y[0], z[0], w[0], x[1], y[1], z[1], w[1], x[2], y[2], z[2], w[2]]
    }

    fn new_canvas() -> Gd<MultiMeshInstance3D> {
        let mut material = StandardMaterial3D::new_gd();
        material.set_shading_mode(ShadingMode::UNSHADED);
        material.set_cull_mode(CullMode::DISABLED);
        material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
        let mut canvas = MultiMeshInstance3D::new_alloc();
        canvas.set_material_override(&material);
        canvas.set_as_top_level(true);
        canvas.set_cast_shadows_setting(ShadowCastingSetting::OFF);
        canvas
    }
}

impl ThrongDebug2D {
    fn mesh(arrows: bool) -> Gd<Mesh> {
        let corners: &[_] = match arrows {
            true => &[(-0.5, -0.5), (0.5, -0.5), (0.0, 0.5)],
            false => &[(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)],
        };
        fan(&Vec::from_iter(corners.iter().map(|&(x, y)| Vector2::new(x, y))), Vector2::ONE)
    }

    /// A mark seen from above. An arrow points along its own y.
    fn row(transform: Affine3A, arrow: bool) -> [f32; 8] {
        let [x, y, z, w] = transform.to_cols_array_2d();
        let [x, z] = if arrow { [[y[2] * 0.5, 0.0, -y[0] * 0.5], y] } else { [x, z] };
        [x[0], z[0], 0.0, w[0], x[2], z[2], 0.0, w[2]]
    }

    fn new_canvas() -> Gd<MultiMeshInstance2D> {
        MultiMeshInstance2D::new_alloc()
    }
}

#[twins]
#[godot_api]
impl INodeND for ThrongDebugND {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

    fn on_notification(&mut self, what: NotificationND) {
        match what {
            NotificationND::ENTER_TREE => self.base_mut().set_process_internal(true),
            NotificationND::INTERNAL_PROCESS if self.base().is_visible_in_tree() => {
                let seconds = self.base().get_process_delta_time();
                self.wait -= seconds;
                if self.wait <= 0.0 {
                    self.wait = INTERVAL;
                    self.redraw();
                }
                in_2d! {
                    // Its marks are in global space.
                    self.canvas.iter_mut().for_each(|canvas| canvas.set_global_transform(Transform2D::IDENTITY));
                }
            }
            _ => {}
        }
    }
}
