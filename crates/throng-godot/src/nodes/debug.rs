//! `ThrongDebugND`.

use godot::classes::base_material_3d::{CullMode, Flags, ShadingMode};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{MultiMeshInstance2D, MultiMeshInstance3D, StandardMaterial3D};
use throng::view::VoxelKind;

use crate::nodes::prelude::*;
use crate::render::debug::{GroupView, Mark, group_marks, level_marks, multimesh_of};

/// Seconds between redraws.
const INTERVAL: f64 = 0.25;
const KINDS: [VoxelKind; 6] =
    [VoxelKind::Solid, VoxelKind::Floor, VoxelKind::Wall, VoxelKind::Door, VoxelKind::Sight, VoxelKind::Flight];

#[twins]
checked_class! {
    /// Draws debug views round its own position: a level's cells, or a group's flow field, pathfinding sectors or
    /// routes. Move the node about, or make it a child of the player.
    ///
    /// Cells are shown in the editor too. A flow field exists only during play, and only where agents are following it.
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
        /// The group whose flow field, sectors or routes are shown.
        #[export]
        #[var(get, set)]
        group: PhantomVar<Option<Gd<ThrongGroupND>>>,
    }
    properties {
        /// What to show, as one of the [code]VIEW[/code] constants.
        #[export(enum = (Solids, Floors, Walls, Doors, Sight, Flight, Field, Sectors, Routes))]
        view, set_view: i64 = Self::VIEW_FLOORS;
        /// How far from this node cells are drawn along each axis, in {metres|pixels}. The limit is 400 cells.
        #[export(range = (1.0, 100.0, 0.1, or_greater, suffix = "m"))]
        radius, set_radius: f64 = 16.0 * f64::from(SpaceND::USUAL.unit);
    }
    impl {
        /// Shows the level's {solid spans in each column of cells|walls}.
        #[constant]
        const VIEW_SOLIDS: i64 = 0;
        /// Shows the level's floor cells{, each tilted to its slope|}.
        #[constant]
        const VIEW_FLOORS: i64 = 1;
        /// Shows {the cells that can be climbed, coloured by their normal|nothing in 2D}.
        #[constant]
        const VIEW_WALLS: i64 = 2;
        /// Shows the cells that shut doors and obstacles fill.
        #[constant]
        const VIEW_DOORS: i64 = 3;
        /// Shows {the solid blocks of the line-of-sight grid|nothing in 2D}.
        #[constant]
        const VIEW_SIGHT: i64 = 4;
        /// Shows {the solid blocks of the grid that flyers navigate by|nothing in 2D}.
        #[constant]
        const VIEW_FLIGHT: i64 = 5;
        /// Shows the flow field of [member group]: the direction that its agents take from each cell. Green leads to a
        /// target, and red has no route.
        #[constant]
        pub(crate) const VIEW_FIELD: i64 = 6;
        /// Shows the floors that the agents of [member group] fit on, with a colour for each pathfinding sector.
        #[constant]
        const VIEW_SECTORS: i64 = 7;
        /// Shows the last 256 routes that the route cache has served to agents with the body size of [member group].
        #[constant]
        const VIEW_ROUTES: i64 = 8;

        #[func]
        pub(crate) fn get_level(&self) -> Option<Gd<ThrongLevelND>> {
            live(self.level_id)
        }

        #[func]
        fn set_level(&mut self, level: Option<Gd<ThrongLevelND>>) {
            self.level_id = level.as_ref().map(Gd::instance_id);
            self.wait = 0.0;
        }

        #[func]
        pub(crate) fn get_group(&self) -> Option<Gd<ThrongGroupND>> {
            live(self.group_id)
        }

        #[func]
        fn set_group(&mut self, group: Option<Gd<ThrongGroupND>>) {
            self.group_id = group.as_ref().map(Gd::instance_id);
            self.wait = 0.0;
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

    /// The marks, and the space that they are shown in.
    fn marks(&self) -> Option<(Vec<Mark>, SpaceND)> {
        if let Some(&kind) = KINDS.get(self.view as usize) {
            return self.get_level()?.bind().with_level(|level, space| {
                (level_marks(level, kind, space.position_of(&self.base()), space.metres(self.radius)), space)
            });
        }
        let shown = match self.view {
            Self::VIEW_FIELD => GroupView::Field,
            Self::VIEW_SECTORS => GroupView::Sectors,
            _ => GroupView::Routes,
        };
        let (mut world, group) = self.get_group()?.bind_mut().join()?;
        let mut driver = world.dyn_bind_mut();
        let space = SpaceND::of(driver.space());
        Some((
            group_marks(driver.whole_sim(), group, shown, space.position_of(&self.base()), space.metres(self.radius)),
            space,
        ))
    }

    fn redraw(&mut self) {
        let (marks, space) = self.marks().unwrap_or((Vec::new(), SpaceND::USUAL));
        let multimesh = multimesh_of(&marks, space.erased(), self.view == Self::VIEW_FIELD);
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
                    if let Some(canvas) = &mut self.canvas {
                        canvas.set_global_transform(Transform2D::IDENTITY);
                    }
                }
            }
            _ => {}
        }
    }
}
