//! `ThrongProjectilesND`.

use godot::classes::{Material, Mesh, MultiMesh, Texture2D};
use throng::{ProjectileId, ProjectileSettings, view};

use crate::driver;
use crate::nodes::prelude::*;
use crate::render::Layout;
use crate::render::meshes::{ball, flat_mesh};
#[twins]
use crate::render::{BatchND, PlaceND, SceneND};
use crate::resources::{ThrongEffects, to_blow};

fn usual() -> ProjectileSettings {
    ProjectileSettings::default()
}

#[twins]
member_class_nd! {
    /// One kind of projectile: a pool that the world flies and draws in one batch.
    ///
    /// Scripts [method fire] them, and so do groups and towers that name this node. Each is swept along its way, so at
    /// any speed it hits what is hostile to whoever fired it in order, and stops at walls. Changes apply to those in
    /// flight too. The node's own transform has no effect.
    pub struct ThrongProjectilesND {
        batch: Option<BatchND>,
        /// The mesh transform that its rows were last written with.
        drawn_with: Option<throng::glam::Affine3A>,
    }
    properties {
        /// The team of those that scripts fire.
        #[export(range = (0.0, 31.0))]
        team, set_team: i64 = 0;
        /// The most that fly at once, up to 1,000,000. More are not fired, and come in [signal overflowed].
        #[export(range = (0.0, 1_000_000.0))]
        max_count, set_max_count: i64 = usual().capacity.into();

        /// The speed at which it is fired.
        #[export_group(name = "Flight")]
        #[export(range = (0.01, 200.0, 0.01, or_greater, suffix = "m/s"))]
        speed, set_speed: f64 = decimal(usual().speed), in metres;
        /// The radius within which it hits bodies. Walls stop its middle.
        #[export(range = (0.0, 16.0, 0.01, suffix = "m"))]
        radius, set_radius: f64 = decimal(usual().radius), in metres;
        /// How long it flies at most.
        #[export(range = (0.01, 60.0, 0.01, or_greater, suffix = "s"))]
        lifetime, set_lifetime: f64 = decimal(usual().lifetime);
        /// Its acceleration. Agents and towers allow for it when they aim.
        #[export]
        gravity, set_gravity: VectorN = VectorN::ZERO;
        /// How fast it turns towards its victim.
        #[export(range = (0.0, 3600.0, 1.0, or_greater, suffix = "°/s"))]
        homing, set_homing: f64 = 0.0;
        /// How far a homing one with no victim looks for one.
        #[export(range = (0.0, 100.0, 0.1, suffix = "m"))]
        homing_range, set_homing_range: f64 = decimal(usual().homing_range), in metres;

        /// The health that a hit takes. An agent's level and multiplier scale it.
        #[export_group(name = "Hits")]
        #[export(range = (0.0, 1000.0, 0.1, or_greater))]
        damage, set_damage: f64 = decimal(usual().blow.damage);
        /// The type of that damage. See [member ThrongGroupND.resistances].
        #[export]
        damage_type, set_damage_type: GString = GString::new();
        /// The speed at which it throws a body of mass 1.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        knockback, set_knockback: f64 = 0.0;
        /// The slow, stun and burn that it leaves.
        #[export]
        effects, set_effects: Option<Gd<ThrongEffects>> = None;
        /// How many bodies it passes through, hitting each once. The next one stops it.
        #[export(range = (0.0, 1000.0))]
        pierce, set_pierce: i64 = 0;
        /// Wherever it hits or ends, it also hits every enemy this near that no wall shields.
        #[export(range = (0.0, 100.0, 0.1, suffix = "m"))]
        area_radius, set_area_radius: f64 = 0.0;
        /// The share of that damage which is lost by the rim.
        #[export(range = (0.0, 1.0, 0.01))]
        area_falloff, set_area_falloff: f64 = decimal(usual().falloff);

        /// What each looks like, centred on the origin and flying towards {-Z|+X}. If empty,
        /// {|its texture, or else }a {ball|disc} of its radius.
        #[export_group(name = "Drawing")]
        #[export]
        mesh, set_mesh: Option<Gd<Mesh>> = None;
        /// Moves [member mesh] before it is drawn.
        #[export]
        mesh_transform, set_mesh_transform: TransformND = TransformND::IDENTITY;
        in_3d! {
            /// Replaces the mesh's own materials.
            #[export]
            material, set_material: Option<Gd<Material>> = None;
            /// Whether they cast shadows.
            #[export]
            cast_shadow, set_cast_shadow: bool = false;
        }
        in_2d! {
            /// Each one's picture. The node's [member CanvasItem.material] and [member CanvasItem.modulate] apply.
            #[export]
            texture, set_texture: Option<Gd<Texture2D>> = None;
        }
    }
    impl {
        /// Projectiles hit [param victims] in this tick, each in the order of its flight. A victim is a source as in
        /// [signal ThrongWorldND.agents_damaged], or 0 for a wall and for a burst at the end of a flight. Those who are
        /// only in a burst's area are not listed.
        #[signal]
        fn hit(victims: PackedInt64Array, positions: PackedVectorNArray);
        /// [param count] were not fired since the last tick, because [member max_count] were in flight.
        #[signal]
        fn overflowed(count: i64);
    }
}

#[twins]
#[godot_api(secondary)]
impl ThrongProjectilesND {
    /// Fires one, and returns whether there was room. Its damage carries [param source].
    #[func]
    fn fire(&mut self, origin: VectorN, direction: VectorN, #[opt(default = 0)] source: i64) -> bool {
        self.launch("fire", &[origin], &[direction], source) == 1
    }

    /// Fires one from each origin in each direction, and returns how many there was room for. Either array may hold one
    /// for all.
    #[func]
    fn fire_many(
        &mut self,
        origins: PackedVectorNArray,
        directions: PackedVectorNArray,
        #[opt(default = 0)] source: i64,
    ) -> i64 {
        self.launch("fire_many", origins.as_slice(), directions.as_slice(), source) as i64
    }

    /// How many are in flight.
    #[func]
    fn get_count(&mut self) -> i64 {
        self.joined().map_or(0, |(world, id)| world.dyn_bind().sim().projectiles(id).count() as i64)
    }

    /// Where each is, the oldest first.
    #[func]
    fn get_positions(&mut self) -> PackedVectorNArray {
        let Some((world, id)) = self.joined() else { return Default::default() };
        world.dyn_bind().sim().projectiles(id).map(|shot| self.space().vector(shot.0)).collect()
    }

    /// The [MultiMesh] that draws them. The world writes it every frame.
    #[func]
    fn _get_multimesh(&mut self) -> Gd<MultiMesh> {
        self.batch().multimesh()
    }
}

#[twins]
impl ThrongProjectilesND {
    pub(crate) fn settings(&self) -> Result<ProjectileSettings, String> {
        let space = self.space();
        let settings = ProjectileSettings {
            blow: to_blow(self.damage, &self.damage_type, space.metres(self.knockback), &self.effects)?,
            speed: space.metres(self.speed),
            radius: space.metres(self.radius),
            lifetime: self.lifetime as f32,
            gravity: space.point(self.gravity),
            homing: self.homing as f32,
            homing_range: space.metres(self.homing_range),
            pierce: to_count("pierce", self.pierce)?,
            area: space.metres(self.area_radius),
            falloff: self.area_falloff as f32,
            capacity: to_count("max_count", self.max_count)?,
        };
        if !self.mesh_transform.is_finite() {
            return Err("mesh_transform is not finite; use finite numbers".into());
        }
        to_team(self.team).and(space.explained(settings.validate().map(|()| settings)))
    }

    fn check(&mut self, name: &str) -> bool {
        let node = self.base().clone();
        let world = self.find_world();
        let sent = self.settings().and_then(|settings| {
            if ["mesh", "texture", "radius", "material", "joining its world"].contains(&name) {
                self.batch = None;
            }
            world.map(|mut world| world.dyn_bind_mut().register_projectiles(node.instance_id(), settings)).transpose()
        });
        report(&node, name, sent).is_some()
    }

    fn join(&mut self) {
        self.check("joining its world");
    }

    /// Its world and its id there.
    fn joined(&mut self) -> Option<(WorldHandle, ProjectileId)> {
        let node = Some(self.base().instance_id());
        let world = self.find_world()?;
        if world.dyn_bind().projectile_id(node).is_none() {
            self.join();
        }
        let id = world.dyn_bind().projectile_id(node)?;
        Some((world, id))
    }

    fn launch(&mut self, call: &str, origins: &[VectorN], directions: &[VectorN], source: i64) -> usize {
        let joined = self.joined();
        let space = self.space();
        let ray = |from: usize, way: usize| (space.aloft(origins[from]), SpaceND { unit: 1.0 }.point(directions[way]));
        let counts = [origins.len(), directions.len()];
        let fired = driver::fire(joined, SpaceND::DIMENSION, counts, &ray, self.team as u8, source);
        report(&self.base(), call, fired).unwrap_or(0)
    }

    fn hide_batch(&mut self) {
        if let Some(batch) = &mut self.batch {
            batch.hide();
        }
    }

    pub(crate) fn batch(&mut self) -> &mut BatchND {
        let radius = (self.radius as f32).max(0.05 * self.default_scale);
        self.batch.get_or_insert_with(|| {
            in_3d! { let plain = || ball(radius); }
            in_2d! { let plain = || flat_mesh(self.texture.as_ref(), radius); }
            let mut batch = BatchND::new(Layout::Transforms);
            batch.set_mesh(&self.mesh.clone().unwrap_or_else(plain));
            batch
        })
    }

    /// Returns the bytes that it uploaded.
    pub(crate) fn draw(&mut self, id: ProjectileId, scene: &SceneND) -> usize {
        let node = self.base().clone();
        let model = SpaceND { unit: 1.0 }.affine(self.mesh_transform);
        in_3d! {
            let material = self.material.as_ref().map_or(Rid::Invalid, |material| material.get_rid());
            let place = Place3D::of(&node, 1, self.cast_shadow).map(|place| Place3D { material, ..place });
        }
        in_2d! {
            let texture = self.texture.as_ref().map_or(Rid::Invalid, |texture| texture.get_rid());
            let place = Place2D::of(&node, &node).map(|place| Place2D { texture, ..place });
        }
        let is_current = self.drawn_with.replace(model) == Some(model) && self.batch.is_some() && !scene.has_moved;
        let batch = self.batch();
        let bounds = scene.space.region(scene.bounds);
        if is_current {
            batch.show(place, bounds);
            return 0;
        }
        let rows = batch.rows(scene.sim.projectiles(id).count());
        in_3d! { view::write_projectiles(scene.sim, id, scene.blend, model, rows); }
        in_2d! { view::write_flat_projectiles(scene.sim, id, scene.blend, scene.space.unit, model, rows); }
        batch.show(place, bounds);
        batch.upload(bounds)
    }
}

#[twins]
#[godot_api]
impl INodeND for ThrongProjectilesND {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

    fn on_notification(&mut self, what: NotificationND) {
        match what {
            NotificationND::ENTER_TREE => {
                self.enlist();
                self.join();
            }
            NotificationND::PARENTED => self.join(),
            NotificationND::EXIT_TREE => self.hide_batch(),
            NotificationND::PREDELETE => self.leave(),
            _ => {}
        }
    }
}
