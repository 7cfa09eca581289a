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
    /// A pool of one kind of projectile, which the world simulates and draws in one batch. Scripts call [method fire].
    /// Groups and towers fire from the pool when it is set as their [code]projectiles[/code].
    ///
    /// A projectile hits whatever is hostile to its shooter, in the order that it meets them, and stops at walls.
    /// Collision is swept along the path, so nothing is missed at any speed.
    ///
    /// Changes to the properties also apply to projectiles in flight. The node's own transform has no effect.
    pub struct ThrongProjectilesND {
        batch: Option<BatchND>,
        /// The mesh transform that its rows were last written with.
        drawn_with: Option<throng::glam::Affine3A>,
    }
    properties {
        /// The team of the projectiles that scripts fire, from 0 to 31. Projectiles from a group or a tower have their
        /// shooter's team.
        #[export(range = (0.0, 31.0))]
        team, set_team: i64 = 0;
        /// The most projectiles in flight at once, up to 1,000,000. Further shots are not fired, and
        /// [signal overflowed] reports them.
        #[export(range = (0.0, 1_000_000.0))]
        max_count, set_max_count: i64 = usual().capacity.into();

        /// The speed at which a projectile is fired, in {metres|pixels} per second.
        #[export_group(name = "Flight")]
        #[export(range = (0.01, 200.0, 0.01, or_greater, suffix = "m/s"))]
        speed, set_speed: f64 = decimal(usual().speed), in metres;
        /// The radius within which a projectile hits a body, in {metres|pixels}. Against walls, only the projectile's
        /// centre counts.
        #[export(range = (0.0, 16.0, 0.01, suffix = "m"))]
        radius, set_radius: f64 = decimal(usual().radius), in metres;
        /// The longest that a projectile flies, in seconds.
        #[export(range = (0.01, 60.0, 0.01, or_greater, suffix = "s"))]
        lifetime, set_lifetime: f64 = decimal(usual().lifetime);
        /// The acceleration of a projectile in flight, in {metres|pixels} per second squared. Agents and towers allow
        /// for it when they aim.
        #[export]
        gravity, set_gravity: VectorN = VectorN::ZERO;
        /// How fast a projectile turns towards its victim, in degrees per second. 0 turns homing off.
        #[export(range = (0.0, 3600.0, 1.0, or_greater, suffix = "°/s"))]
        homing, set_homing: f64 = 0.0;
        /// How far a homing projectile with no victim looks for one, in {metres|pixels}.
        #[export(range = (0.0, 100.0, 0.1, suffix = "m"))]
        homing_range, set_homing_range: f64 = decimal(usual().homing_range), in metres;

        /// The damage of one hit. When an agent fires the projectile, that agent's level and damage multiplier scale
        /// the damage.
        #[export_group(name = "Hits")]
        #[export(range = (0.0, 1000.0, 0.1, or_greater))]
        damage, set_damage: f64 = decimal(usual().blow.damage);
        /// The projectiles' damage type, such as "fire". The victim's [member ThrongGroupND.resistances] reduce damage
        /// by type. If empty, the damage is untyped.
        #[export]
        damage_type, set_damage_type: GString = GString::new();
        /// The knockback of a hit: the speed at which it throws a victim of mass 1, in {metres|pixels} per second. The
        /// speed is divided by the victim's mass.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
        knockback, set_knockback: f64 = 0.0;
        /// The status effects that a hit applies to its victim: a slow, a stun and a burn. If empty, there are none.
        #[export]
        effects, set_effects: Option<Gd<ThrongEffects>> = None;
        /// How many bodies a projectile passes through, hitting each once. The next body stops it, so at 0 it stops at
        /// its first hit.
        #[export(range = (0.0, 1000.0))]
        pierce, set_pierce: i64 = 0;
        /// The radius of splash damage, in {metres|pixels}. Wherever a projectile hits or ends its flight, it also hits
        /// every enemy within this radius that no wall shields. 0 means no splash.
        #[export(range = (0.0, 100.0, 0.1, suffix = "m"))]
        area_radius, set_area_radius: f64 = 0.0;
        /// The fraction of the splash damage that is lost at the edge of [member area_radius]. 0 is even damage, and 1
        /// fades to nothing.
        #[export(range = (0.0, 1.0, 0.01))]
        area_falloff, set_area_falloff: f64 = decimal(usual().falloff);

        /// The mesh that each projectile is drawn as. It should be centred on the origin, and point along {-Z|+X}. If
        /// empty, projectiles are drawn as {balls|[member texture], or else as discs} of their [member radius].
        #[export_group(name = "Drawing")]
        #[export]
        mesh, set_mesh: Option<Gd<Mesh>> = None;
        /// A transform that is applied to [member mesh] when it is drawn.
        #[export]
        mesh_transform, set_mesh_transform: TransformND = TransformND::IDENTITY;
        in_3d! {
            /// A material that replaces all the materials of [member mesh]. If empty, the mesh's own are used.
            #[export]
            material, set_material: Option<Gd<Material>> = None;
            /// Whether projectiles cast shadows.
            #[export]
            cast_shadow, set_cast_shadow: bool = false;
        }
        in_2d! {
            /// The picture that each projectile is drawn with. This node's [member CanvasItem.material] and
            /// [member CanvasItem.modulate] apply.
            #[export]
            texture, set_texture: Option<Gd<Texture2D>> = None;
        }
    }
    impl {
        /// Projectiles hit [param victims] in this tick. Each projectile's hits are listed in the order of its flight.
        ///
        /// Victims are numbered like the sources of [signal ThrongWorldND.agents_damaged]. 0 is a wall, or a splash at
        /// the end of a flight. Victims that took only splash damage are not listed.
        #[signal]
        fn hit(victims: PackedInt64Array, positions: PackedVectorNArray);
        /// Since the last tick, [param count] projectiles were not fired, because [member max_count] were already in
        /// flight.
        #[signal]
        fn overflowed(count: i64);
    }
}

#[twins]
#[godot_api(secondary)]
impl ThrongProjectilesND {
    /// Fires one projectile from the global position [param origin]. Returns false if the pool is full. [param source]
    /// becomes the source of the damage, as in [method ThrongWorldND.damage].
    #[func]
    fn fire(&mut self, origin: VectorN, direction: VectorN, #[opt(default = 0)] source: i64) -> bool {
        self.launch("fire", &[origin], &[direction], source) == 1
    }

    /// Fires a projectile for each pair of an origin and a direction, like [method fire]. Either array may hold a
    /// single entry, which is then used for all. Returns how many projectiles the pool had room for.
    #[func]
    fn fire_many(
        &mut self,
        origins: PackedVectorNArray,
        directions: PackedVectorNArray,
        #[opt(default = 0)] source: i64,
    ) -> i64 {
        self.launch("fire_many", origins.as_slice(), directions.as_slice(), source) as i64
    }

    /// How many of this pool's projectiles are in flight.
    #[func]
    fn get_count(&mut self) -> i64 {
        self.joined().map_or(0, |(world, id)| world.dyn_bind().sim().projectiles(id).count() as i64)
    }

    /// The global position of each projectile in flight, oldest first.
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
