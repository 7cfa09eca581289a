//! `ThrongDebug3D`.

use godot::classes::base_material_3d::{CullMode, Flags, ShadingMode};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::notify::Node3DNotification;
use godot::classes::{BoxMesh, INode3D, Mesh, MultiMesh, MultiMeshInstance3D, Node3D, PrismMesh, StandardMaterial3D};
use godot::prelude::*;
use throng::glam::{Affine3A, Quat, Vec3};
use throng::view::{self, Arrow, Voxel, VoxelKind};

use crate::convert::{packed, report, to_vec3};
use crate::group::ThrongGroup3D;
use crate::level::ThrongLevel3D;
use crate::member::live;
use crate::properties::checked_class;

/// Seconds between redraws.
const INTERVAL: f64 = 0.25;
const KINDS: [VoxelKind; 6] =
    [VoxelKind::Solid, VoxelKind::Floor, VoxelKind::Wall, VoxelKind::Door, VoxelKind::Sight, VoxelKind::Flight];

checked_class! {
    /// Shows a level's cells or a group's flow field round itself. Move it about, or make it a child of the player.
    ///
    /// Cells show in the editor too. A field exists only during play, and only where agents are following it.
    #[derive(GodotClass)]
    #[class(init, tool, base = Node3D)]
    pub struct ThrongDebug3D {
        base: Base<Node3D>,
        canvas: Option<Gd<MultiMeshInstance3D>>,
        /// Seconds until the next redraw.
        wait: f64,
        level_id: Option<InstanceId>,
        group_id: Option<InstanceId>,
        /// The level whose cells are shown.
        #[export]
        #[var(get, set)]
        level: PhantomVar<Option<Gd<ThrongLevel3D>>>,
        /// The group whose field is shown.
        #[export]
        #[var(get, set)]
        group: PhantomVar<Option<Gd<ThrongGroup3D>>>,
    }
    properties {
        /// What to show, as one of the [code]VIEW[/code] constants.
        #[export(enum = (Solids, Floors, Walls, Doors, Sight, Flight, Field))]
        view, set_view: i64 = Self::VIEW_FLOORS;
        /// How far from itself it draws, along x and z.
        #[export(range = (1.0, 100.0, 0.1, suffix = "m"))]
        radius, set_radius: f64 = 16.0;
    }
    impl {
        /// The solid stretches of each column.
        #[constant]
        const VIEW_SOLIDS: i64 = 0;
        /// The floors, each tilted to its slope.
        #[constant]
        const VIEW_FLOORS: i64 = 1;
        /// The cells that can be climbed, coloured by their normal.
        #[constant]
        const VIEW_WALLS: i64 = 2;
        /// What shut doors fill.
        #[constant]
        const VIEW_DOORS: i64 = 3;
        /// The solid blocks of the sight grid.
        #[constant]
        const VIEW_SIGHT: i64 = 4;
        /// The solid blocks of the flight grid.
        #[constant]
        const VIEW_FLIGHT: i64 = 5;
        /// The way that [member group] goes from each cell: green to a target, red if there is no route.
        #[constant]
        const VIEW_FIELD: i64 = 6;

        #[func]
        fn get_level(&self) -> Option<Gd<ThrongLevel3D>> {
            live(self.level_id)
        }

        #[func]
        fn set_level(&mut self, level: Option<Gd<ThrongLevel3D>>) {
            (self.level_id, self.wait) = (level.as_ref().map(Gd::instance_id), 0.0);
        }

        #[func]
        fn get_group(&self) -> Option<Gd<ThrongGroup3D>> {
            live(self.group_id)
        }

        #[func]
        fn set_group(&mut self, group: Option<Gd<ThrongGroup3D>>) {
            (self.group_id, self.wait) = (group.as_ref().map(Gd::instance_id), 0.0);
        }
    }
}

/// A unit mesh's transform and colour.
type Mark = (Affine3A, Vec3);

fn voxel_mark(Voxel { bounds, normal }: Voxel) -> Mark {
    let (size, center) = (bounds.max - bounds.min, bounds.center());
    if normal == Vec3::ZERO {
        let shade = 0.6 + 0.4 * (bounds.max.y * 0.37).fract().abs();
        return (
            Affine3A::from_scale_rotation_translation(size * Vec3::new(0.9, 1.0, 0.9) + 0.02, Quat::IDENTITY, center),
            Vec3::new(0.9, 0.5, 0.2) * shade,
        );
    }
    let (plate, turn) =
        (Vec3::new(size.x * 0.8, 0.02, size.x * 0.8), Quat::from_rotation_arc(Vec3::Y, normal.normalize()));
    (
        Affine3A::from_scale_rotation_translation(plate, turn, center + normal * 0.03),
        normal * 0.45 + Vec3::new(0.45, 0.45, 0.5),
    )
}

fn arrow_mark(Arrow { position, direction, routed }: Arrow) -> Mark {
    let size = Vec3::new(0.35, 0.9, 0.35) * direction.length();
    let turn = Quat::from_rotation_arc(Vec3::Y, direction.normalize_or(Vec3::Y));
    let color = if routed { Vec3::new(0.1, 0.9, 0.3) } else { Vec3::new(1.0, 0.15, 0.1) };
    (Affine3A::from_scale_rotation_translation(size, turn, position + Vec3::Y * 0.1), color)
}

impl ThrongDebug3D {
    fn accept(&mut self, name: &str) -> bool {
        self.wait = 0.0;
        let valid = (0..=Self::VIEW_FIELD).contains(&self.view) && (1.0..=100.0).contains(&self.radius);
        report(
            &self.base(),
            name,
            valid.then_some(()).ok_or("use one of the VIEW constants, and a radius from 1 to 100"),
        )
        .is_some()
    }

    fn marks(&self) -> Option<Vec<Mark>> {
        let (center, radius) = (to_vec3(self.base().get_global_position()), self.radius as f32);
        if let Some(&kind) = KINDS.get(self.view as usize) {
            let voxels = self.get_level()?.bind().with_level(|level| view::voxels(level, kind, center, radius))?;
            return Some(voxels.into_iter().map(voxel_mark).collect());
        }
        let (world, group) = self.get_group()?.bind_mut().join()?;
        let arrows = view::field_arrows(world.bind().sim(), group, center, radius);
        Some(arrows.into_iter().map(arrow_mark).collect())
    }

    fn redraw(&mut self) {
        let marks = self.marks().unwrap_or_default();
        let mut multimesh = MultiMesh::new_gd();
        multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
        multimesh.set_use_colors(true);
        let mesh: Gd<Mesh> =
            if self.view == Self::VIEW_FIELD { PrismMesh::new_gd().upcast() } else { BoxMesh::new_gd().upcast() };
        multimesh.set_mesh(&mesh);
        multimesh.set_instance_count(marks.len() as i32);
        let rows = Vec::from_iter(marks.iter().flat_map(|(transform, color)| {
            let [x, y, z, w] = transform.to_cols_array_2d();
            [x[0], y[0], z[0], w[0], x[1], y[1], z[1], w[1], x[2], y[2], z[2], w[2], color.x, color.y, color.z, 1.0]
        }));
        if !rows.is_empty() {
            multimesh.set_buffer(&packed(rows.into_iter()));
        }
        let mut canvas = self.canvas.take().unwrap_or_else(|| self.add_canvas());
        canvas.set_multimesh(&multimesh);
        self.canvas = Some(canvas);
    }

    fn add_canvas(&mut self) -> Gd<MultiMeshInstance3D> {
        let mut material = StandardMaterial3D::new_gd();
        material.set_shading_mode(ShadingMode::UNSHADED);
        material.set_cull_mode(CullMode::DISABLED);
        material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
        let mut canvas = MultiMeshInstance3D::new_alloc();
        canvas.set_material_override(&material);
        canvas.set_as_top_level(true);
        canvas.set_cast_shadows_setting(ShadowCastingSetting::OFF);
        canvas.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        self.base_mut().add_child_ex(&canvas).internal(InternalMode::BACK).done();
        canvas
    }
}

#[godot_api]
impl INode3D for ThrongDebug3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => self.base_mut().set_process_internal(true),
            Node3DNotification::INTERNAL_PROCESS if self.base().is_visible_in_tree() => {
                let seconds = self.base().get_process_delta_time();
                self.wait -= seconds;
                if self.wait <= 0.0 {
                    self.wait = INTERVAL;
                    self.redraw();
                }
            }
            _ => {}
        }
    }
}
