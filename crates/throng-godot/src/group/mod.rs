//! `ThrongGroup3D`.

mod batch;

pub(crate) use batch::Batch;
use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, INode3D, Material, Mesh, MultiMesh, Node3D};
use godot::prelude::*;
use throng::{GroupId, GroupSettings, Movement};

use crate::convert::{from_ids, report, to_points, to_vec3};
use crate::member::{self, Membership, NO_WORLD};
use crate::properties::{checked_class, decimal};
use crate::world::ThrongWorld3D;

fn usual() -> GroupSettings {
    GroupSettings::default()
}

checked_class! {
    /// One kind of agent: its body, how it moves and how it is drawn. Every property can be changed during play.
    ///
    /// Put it under a [ThrongWorld3D], and call [method spawn] or [method spawn_many]. Positions are global and are the
    /// agents' feet; the group's own transform has no effect. Freeing a group despawns its agents.
    #[derive(GodotClass)]
    #[class(init, tool, base = Node3D)]
    pub struct ThrongGroup3D {
        base: Base<Node3D>,
        pub(crate) membership: Membership,
        batch: Option<Batch>,
        /// The world that its agents live in. If empty: the world above it, or else the tree's only one.
        #[export]
        #[var(get, set)]
        world: PhantomVar<Option<Gd<ThrongWorld3D>>>,
    }
    properties {
        /// How its agents get about: [constant MOVEMENT_WALK], [constant MOVEMENT_CLIMB] or [constant MOVEMENT_FLY].
        #[export(enum = (Walk, Climb, Fly))]
        movement, set_movement: i64 = Self::MOVEMENT_WALK;

        /// The radius of the body, an upright cylinder. At most 16 m.
        #[export_group(name = "Body")]
        #[export(range = (0.01, 16.0, 0.01, suffix = "m"))]
        radius, set_radius: f64 = decimal(usual().radius);
        /// The height of the body. An agent does not go where it has no headroom.
        #[export(range = (0.01, 100.0, 0.01, suffix = "m"))]
        height, set_height: f64 = decimal(usual().height);
        /// The lighter of two agents gives way more. One of twice the mass walks on regardless, and parts the others.
        #[export(range = (0.001, 1000.0, 0.001, or_greater, exp, suffix = "kg"))]
        mass, set_mass: f64 = decimal(usual().mass);
        /// The health of a new agent.
        #[export(range = (1.0, 1000.0, 0.1, or_greater))]
        max_health, set_max_health: f64 = decimal(usual().max_health);

        /// Top speed straight ahead.
        #[export_group(name = "Speeds")]
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        speed, set_speed: f64 = decimal(usual().speed);
        /// Top speed sideways and backwards, as while it turns or faces its target.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        strafe_speed, set_strafe_speed: f64 = decimal(usual().strafe_speed);
        /// Top speed of its own while a heavier agent shoves it.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        pushed_speed, set_pushed_speed: f64 = decimal(usual().pushed_speed);
        /// Top speed on a wall.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        climb_speed, set_climb_speed: f64 = decimal(usual().climb_speed);
        /// Top speed of a fall.
        #[export(range = (0.1, 100.0, 0.1, or_greater, suffix = "m/s"))]
        fall_speed, set_fall_speed: f64 = decimal(usual().fall_speed);
        /// How fast it gains speed, and how fast an impulse wears off. It brakes three times as fast.
        #[export(range = (0.01, 200.0, 0.01, or_greater, suffix = "m/s²"))]
        acceleration, set_acceleration: f64 = decimal(usual().acceleration);
        /// How fast it turns.
        #[export(range = (1.0, 3600.0, 1.0, or_greater, suffix = "°/s"))]
        turn_rate, set_turn_rate: f64 = decimal(usual().turn_rate);

        /// How far it notices other agents. Bodies that touch always notice each other. A longer range costs time.
        #[export_group(name = "Flocking")]
        #[export(range = (0.0, 32.0, 0.01, suffix = "m"))]
        neighbor_radius, set_neighbor_radius: f64 = decimal(usual().neighbor_radius);
        /// How firmly it keeps out of other bodies. At 0 it walks through them.
        #[export(range = (0.0, 2.0, 0.01))]
        separation, set_separation: f64 = decimal(usual().separation);
        /// How far it turns towards its neighbours' direction.
        #[export(range = (0.0, 1.0, 0.01))]
        alignment, set_alignment: f64 = decimal(usual().alignment);
        /// How far it turns towards the middle of its neighbours.
        #[export(range = (0.0, 1.0, 0.01))]
        cohesion, set_cohesion: f64 = decimal(usual().cohesion);

        /// Whether it chases the nearest target when it has no order. Otherwise it idles.
        #[export_group(name = "Targeting")]
        #[export]
        chases, set_chases: bool = usual().chases;
        /// Targets farther than this in a straight line are ignored. 0 is no limit.
        #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "m"))]
        target_range, set_target_range: f64 = decimal(usual().target_range);
        /// The time between choosing a target, and between checks of the line to it.
        #[export(range = (0.0, 60.0, 0.01, suffix = "s"))]
        target_interval, set_target_interval: f64 = decimal(usual().target_interval);
        /// Within this distance it steers at its goal's live position, if it sees it and can get there that way.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        direct_range, set_direct_range: f64 = decimal(usual().direct_range);
        /// Within this distance of a target's edge it faces the target and not its travel.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        face_range, set_face_range: f64 = decimal(usual().face_range);
        /// Within this distance from its own edge to its target's, it stops and is attacking.
        #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
        attack_range, set_attack_range: f64 = decimal(usual().attack_range);
        /// The most that it aims to one side of a far goal, so that a horde does not form a line.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        aim_spread, set_aim_spread: f64 = decimal(usual().aim_spread);

        /// What each agent looks like, standing on the origin and facing -Z. If empty, a capsule of the body's size.
        #[export_group(name = "Drawing")]
        #[export]
        mesh, set_mesh: Option<Gd<Mesh>> = None;
        /// Moves [member mesh] before it is drawn, for one that is centred or faces another way.
        #[export]
        mesh_transform, set_mesh_transform: Transform3D = Transform3D::IDENTITY;
        /// Replaces the mesh's own materials.
        #[export]
        material, set_material: Option<Gd<Material>> = None;
        /// Whether its agents cast shadows, which draws them all again for each light.
        #[export]
        cast_shadow, set_cast_shadow: bool = true;
    }
    impl {
        /// On floors, up steps and down drops.
        #[constant]
        const MOVEMENT_WALK: i64 = 0;
        /// On floors, walls and ceilings.
        #[constant]
        const MOVEMENT_CLIMB: i64 = 1;
        /// Through the air.
        #[constant]
        const MOVEMENT_FLY: i64 = 2;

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

#[godot_api(secondary)]
impl ThrongGroup3D {
    /// Spawns an agent and returns its id, or reports why not and returns 0.
    ///
    /// It snaps to a floor within 2 m, or else falls if there is a floor below. A flyer stays where it is put.
    #[func]
    fn spawn(&mut self, position: Vector3) -> i64 {
        self.spawn_at("spawn", vec![to_vec3(position)])[0]
    }

    /// Spawns an agent at each position, like [method spawn]. The ids line up with the positions, with 0 for each that
    /// was refused. One position that is not finite refuses them all.
    #[func]
    fn spawn_many(&mut self, positions: PackedVector3Array) -> PackedInt64Array {
        self.spawn_at("spawn_many", to_points(&positions))
    }

    /// The ids of its living agents, ascending.
    #[func]
    fn get_agents(&mut self) -> PackedInt64Array {
        self.join().map(|(world, id)| from_ids(&world.bind().sim().agents(&[id]))).unwrap_or_default()
    }

    /// How many of its agents are alive.
    #[func]
    fn get_agent_count(&mut self) -> i64 {
        self.join().map_or(0, |(world, id)| world.bind().sim().group_count(id) as i64)
    }

    /// Like [method ThrongWorld3D.query_radius], among its own agents.
    #[func]
    fn query_radius(&mut self, center: Vector3, radius: f32) -> PackedInt64Array {
        self.join().map(|(world, id)| world.bind().find_within(center, radius, &[id])).unwrap_or_default()
    }

    /// Like [method ThrongWorld3D.query_nearest], among its own agents.
    #[func]
    fn query_nearest(
        &mut self,
        center: Vector3,
        #[opt(default = 1)] count: i64,
        #[opt(default = 0.0)] max_distance: f32,
    ) -> PackedInt64Array {
        self.join().map(|(world, id)| world.bind().find_nearest(center, count, max_distance, &[id])).unwrap_or_default()
    }

    /// The [MultiMesh] that draws its agents, in no fixed order. The world writes it every frame.
    #[func]
    fn get_multimesh(&mut self) -> Gd<MultiMesh> {
        self.batch().multimesh()
    }
}

impl ThrongGroup3D {
    fn settings(&self) -> Result<GroupSettings, String> {
        let kinds = [Movement::Walk, Movement::Climb, Movement::Fly];
        let movement = usize::try_from(self.movement).ok().and_then(|index| kinds.get(index));
        let settings = GroupSettings {
            movement: *movement
                .ok_or_else(|| format!("movement is {}; use one of the MOVEMENT constants", self.movement))?,
            radius: self.radius as f32,
            height: self.height as f32,
            mass: self.mass as f32,
            max_health: self.max_health as f32,
            speed: self.speed as f32,
            strafe_speed: self.strafe_speed as f32,
            pushed_speed: self.pushed_speed as f32,
            climb_speed: self.climb_speed as f32,
            fall_speed: self.fall_speed as f32,
            acceleration: self.acceleration as f32,
            turn_rate: self.turn_rate as f32,
            neighbor_radius: self.neighbor_radius as f32,
            separation: self.separation as f32,
            alignment: self.alignment as f32,
            cohesion: self.cohesion as f32,
            chases: self.chases,
            target_range: self.target_range as f32,
            target_interval: self.target_interval as f32,
            direct_range: self.direct_range as f32,
            face_range: self.face_range as f32,
            attack_range: self.attack_range as f32,
            aim_spread: self.aim_spread as f32,
        };
        if !self.mesh_transform.is_finite() {
            return Err("mesh_transform is not finite; use finite numbers".into());
        }
        settings.validate().map(|()| settings).map_err(|error| error.to_string())
    }

    fn accept(&mut self, name: &str) -> bool {
        let Some(settings) = report(&self.base(), name, self.settings()) else { return false };
        if self.batch.is_some() {
            self.dress();
        }
        if let Some((mut world, id)) = self.join() {
            world.bind_mut().send(name, throng::Command::SetGroup(id, settings));
        }
        true
    }

    /// Its world and its id there.
    pub(crate) fn join(&mut self) -> Option<(Gd<ThrongWorld3D>, GroupId)> {
        let node = self.base().clone();
        let mut world = self.membership.join(&node)?;
        let added = world.bind_mut().admit_group(node.instance_id(), || self.settings().unwrap_or_default());
        report(&node, "joining its world", added).map(|id| (world, id))
    }

    fn spawn_at(&mut self, call: &str, positions: Vec<throng::glam::Vec3>) -> PackedInt64Array {
        let (count, joined) = (positions.len(), self.join());
        let placed = report(&self.base(), call, joined.ok_or(NO_WORLD)).and_then(|(mut world, group)| {
            world.bind_mut().place(&self.base(), call, throng::Command::Spawn { group, positions })
        });
        from_ids(&placed.unwrap_or_else(|| vec![throng::AgentId::NONE; count]))
    }

    pub(crate) fn batch(&mut self) -> &mut Batch {
        if self.batch.is_none() {
            self.batch = Some(Batch::new());
            self.dress();
        }
        self.batch.as_mut().expect("it was just made")
    }

    /// Adding a child runs scripts' handlers, so it is done here and never while the world is drawing.
    fn show_batch(&mut self) {
        if let Some(node) = (!Engine::singleton().is_editor_hint()).then(|| self.batch().new_node()).flatten() {
            self.dress();
            self.base_mut().add_child_ex(&node).internal(InternalMode::BACK).done();
        }
    }

    fn dress(&mut self) {
        let body = [self.radius as f32, self.height as f32];
        if let Some(batch) = &mut self.batch {
            batch.dress(self.mesh.as_ref(), self.mesh_transform, body, self.material.as_ref(), self.cast_shadow);
        }
    }
}

#[godot_api]
impl INode3D for ThrongGroup3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                member::enlist(&mut self.base_mut());
                self.show_batch();
                self.join();
            }
            Node3DNotification::PREDELETE => {
                let id = self.base().instance_id();
                self.membership.leave(id);
            }
            _ => {}
        }
    }
}
