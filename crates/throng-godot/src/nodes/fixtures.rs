//! Obstacles, links and zones: nodes that change a level for as long as they are in the tree.

use std::num::NonZeroU8;

use godot::classes::{Shape2D, Shape3D};
use throng::glam::{Affine3A, Vec3};
use throng::{Fixture, Geometry, Link, LinkKind, Role, Zone, ZoneRules, shapes};

#[twins]
use crate::bake::shapes::triangles_nd;
use crate::nodes::prelude::*;

/// A 2D box is this many metres tall, which holds the floor.
const FLAT_HEIGHT: f32 = 2.0;

/// Has a class `join` whenever it enters the tree or moves. When it exits and when it is freed, it calls `leave` or the
/// two that are named. A third is told of every notification.
#[twins]
macro_rules! placed_nd {
    ($class:ident) => {
        $crate::nodes::fixtures::placed_nd!($class, leave, leave);
    };
    ($class:ident, $exit:ident, $free:ident $(, $notice:ident)?) => {
        #[godot_api]
        impl INodeND for $class {
            fn get_configuration_warnings(&self) -> PackedStringArray {
                self.warnings()
            }

            fn on_notification(&mut self, what: NotificationND) {
                $(self.$notice(what);)?
                match what {
                    NotificationND::ENTER_TREE => {
                        self.enlist();
                        // Its own moves are told at once, and its parents' at the end of the frame.
                        self.base_mut().set_notify_local_transform(true);
                        self.base_mut().set_notify_transform(true);
                        self.join();
                    }
                    NotificationND::PARENTED
                    | NotificationND::TRANSFORM_CHANGED
                    | NotificationND::LOCAL_TRANSFORM_CHANGED => self.join(),
                    NotificationND::EXIT_TREE | NotificationND::UNPARENTED => self.$exit(),
                    NotificationND::PREDELETE => self.$free(),
                    _ => {}
                }
            }
        }
    };
}

#[twins]
pub(crate) use placed_nd;

/// Keeps a class's `fixture()` in its world while it is `enabled` and in the tree. `breaks` names what gives its cost of
/// breaking, if it has one.
#[twins]
macro_rules! fixture_nd {
    ($class:ident $(, breaks: $breakable:ident)? $(, notices: $notice:ident)?) => {
        impl $class {
            fn check(&mut self, name: &str) -> bool {
                let placed = self.place();
                report(&self.base(), name, placed).is_some()
            }

            fn join(&mut self) {
                if !self.refuses_thread("placing it") {
                    self.check("placing it");
                }
            }

            /// Leaves when its whole branch is out of the tree. By then its world knows if it has gone too.
            fn leave_with_branch(&mut self) {
                let mut node = self.base().clone();
                // In the editor it has joined nothing, and the bindings warn of a closure that is connected there.
                if !node.is_inside_tree() || godot::classes::Engine::singleton().is_editor_hint() {
                    return self.leave();
                }
                let id = node.instance_id();
                let leave = Callable::from_linked_fn("leave", &node, move |_| {
                    if let Some(mut this) = live::<Self>(Some(id)) {
                        this.bind_mut().leave();
                    }
                });
                node.connect_flags("tree_exited", &leave, godot::classes::object::ConnectFlags::ONE_SHOT);
            }

            fn place(&mut self) -> Result<(), String> {
                let world = self.find_world();
                let node = self.base().clone();
                let fixture = self.fixture()?;
                self.space().explained(fixture.validate())?;
                match world.filter(|world| node.is_inside_tree() || !world.is_inside_tree()) {
                    Some(mut world) if !self.enabled => {
                        world.dyn_bind_mut().disable_fixture(node.instance_id());
                        Ok(())
                    }
                    Some(mut world) => {
                        world.dyn_bind_mut().register_fixture(node.instance_id(), fixture)?;
                        $(world.dyn_bind_mut().set_breakable(node.instance_id(), self.$breakable());)?
                        Ok(())
                    }
                    None => {
                        self.leave();
                        Ok(())
                    }
                }
            }
        }

        $crate::nodes::fixtures::placed_nd!($class, leave_with_branch, leave $(, $notice)?);
    };
}

#[twins]
pub(crate) use fixture_nd;

/// Takes the cube of side 1 to a box of `size` round `node`.
#[twins]
fn box_nd(node: &NodeND, size: VectorN, space: SpaceND) -> Result<Affine3A, String> {
    if !(size.is_finite() && size.to_array().iter().all(|&side| side > 0.0)) {
        return Err(format!("size is {size}; each part must be a finite number above 0"));
    }
    #[allow(unused_mut, reason = "only a flat box needs a height")]
    let mut size = SpaceND { unit: 1.0 }.point(size);
    in_2d! { size.y = FLAT_HEIGHT; }
    Ok(space.affine(SpaceND::global_transform(node)) * Affine3A::from_scale(size))
}

#[twins]
member_class_nd! {
    /// A solid object that is placed during play, such as a wall, a tower or a crate. It changes the world's level with
    /// no new bake, so the world needs a level.
    ///
    /// The obstacle is solid from the moment that it enters the tree, so set its position first. Every cell that it
    /// touches becomes solid, and agents there are moved out. Each move edits the level, so obstacles suit things that
    /// stand still.
    ///
    /// [method ThrongWorldND.would_cut_off] says beforehand whether an obstacle would block every route.
    pub struct ThrongObstacleND {}
    properties {
        /// The size of the obstacle's box, in {metres|pixels}. The box is centred on the node.
        #[export]
        size, set_size: VectorN = VectorN::ONE, in metres;
        /// A shape to use instead of the box of [member size]. After changing the shape itself, assign it again.
        #[export]
        shape, set_shape: Option<Gd<ShapeND>> = None;
        /// Whether the obstacle is solid. A disabled obstacle has no effect on the level.
        #[export]
        enabled, set_enabled: bool = true;
        /// Whether agents attack the obstacle when it leaves them with no route. The obstacle emits [signal attacked],
        /// and your script decides when it falls.
        #[export]
        breakable, set_breakable: bool = false;
        /// The longest detour that walkers take to avoid a [member breakable] obstacle, in {metres|pixels}. If going
        /// round adds more than this, they attack the obstacle. At 0 they take any detour.
        #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "m"))]
        break_cost, set_break_cost: f64 = 0.0;
    }
    impl {
        /// The obstacle was hit in this tick, for a total of [param damage]. [param sources] and [param amounts] list
        /// each hit, as in [signal ThrongWorldND.agents_damaged]. An obstacle has no health of its own, so free it once
        /// it has taken enough damage.
        #[signal]
        fn attacked(damage: f64, sources: PackedInt64Array, amounts: PackedFloat32Array);
    }
}

#[twins]
impl ThrongObstacleND {
    fn cost_of_breaking(&self) -> Option<f32> {
        self.breakable.then(|| self.space().metres(self.break_cost))
    }

    pub(crate) fn width(&self) -> Option<f32> {
        let Some(shape) = &self.shape else { return Some(self.size.x) };
        let bounds = throng::Bounds::of_triangles(&triangles_nd(shape)?);
        Some(bounds.max.x - bounds.min.x)
    }

    pub(crate) fn fixture(&self) -> Result<Fixture, String> {
        let space = self.space();
        check_ranges(&[("break_cost", self.break_cost, 0.0, 1e6 * f64::from(space.unit))])
            .map_err(|error| error.to_string())?;
        let mut geometry = Geometry::default();
        let (triangles, transform) = match &self.shape {
            Some(shape) => {
                let triangles = triangles_nd(shape).ok_or("that shape has no end or no inside; use another")?;
                (triangles, space.affine(SpaceND::global_transform(&self.base())))
            }
            None => (shapes::cuboid(Vec3::ONE), box_nd(&self.base(), self.size, space)?),
        };
        space.explained(geometry.add(&triangles, transform, Role::Solid)).map(|()| Fixture::Obstacle(geometry))
    }
}

#[twins]
member_class_nd! {
    /// An off-mesh link, such as a ladder, a jump or a teleporter. It leads from the node's position to [member end],
    /// with no need for floor in between.
    ///
    /// Routes and flow fields both use links. Each end must be within {1 m|1 × [member ThrongWorld2D.pixels_per_unit]}
    /// of a floor that the agent's body fits on. An agent on a link passes through anything in its way. A world holds
    /// up to 4,096 links.
    pub struct ThrongLinkND {}
    properties {
        /// The point that the link leads to, in the node's local space.
        #[export]
        end, set_end: VectorN = VectorN::UP * 3.0, in metres;
        /// How agents cross the link, as one of the [code]KIND[/code] constants.
        #[export(enum = (Ladder, Jump, Teleport, Ballistic))]
        kind, set_kind: i64 = Self::KIND_LADDER;
        /// Whether agents can also cross the link backwards, from [member end] to the node's position.
        #[export]
        bidirectional, set_bidirectional: bool = true;
        /// The extra pathfinding cost of crossing the link, as a distance in {metres|pixels}. It is added to the link's
        /// length. A teleporter counts as having no length.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        cost, set_cost: f64 = 0.0;
        /// The link admits only agents whose [member ThrongGroupND.access] shares a bit with this mask. At 0 it admits
        /// all agents.
        #[export(flags_nd_navigation)]
        access, set_access: i64 = 0;
        /// Whether agents can use the link.
        #[export]
        enabled, set_enabled: bool = true;
    }
    impl {
        /// Agents climb across at their group's [member ThrongGroupND.climb_speed].
        /// {The path is vertical at the lower end, and level at the upper end.|}
        #[constant]
        const KIND_LADDER: i64 = 0;
        /// Agents jump across at their group's [member ThrongGroupND.speed]{, in an arc|}.
        #[constant]
        const KIND_JUMP: i64 = 1;
        /// Agents teleport across in one tick.
        #[constant]
        const KIND_TELEPORT: i64 = 2;
        /// Agents cross
        /// {in a jump whose arc and time follow [member ThrongWorld3D.gravity]|in the time that a jump would take},
        /// whatever their group's speed.
        #[constant]
        const KIND_BALLISTIC: i64 = 3;
    }
}

#[twins]
impl ThrongLinkND {
    fn fixture(&self) -> Result<Fixture, String> {
        let space = self.space();
        let placed = SpaceND::global_transform(&self.base());
        let kind = to_choice(
            "kind",
            self.kind,
            "KIND",
            &[LinkKind::Ladder, LinkKind::Jump, LinkKind::Teleport, LinkKind::Ballistic],
        )?;
        let (start, end) = (space.point(placed.origin), space.point(placed * self.end));
        let link = Link { start, end, kind, both_ways: self.bidirectional, cost: space.metres(self.cost) };
        Ok(match to_count("access", self.access)? {
            0 => Fixture::Link(link),
            access => Fixture::LockedLink(link, access),
        })
    }
}

#[twins]
member_class_nd! {
    /// A box that changes the floors inside it, to make a room, a road or a patch of mud. A zone can set their
    /// pathfinding cost, speed, terrain and access, and give them sectors of their own.
    ///
    /// Where two zones overlap, the one that was placed later applies. A world holds up to 4,096 zones.
    pub struct ThrongZoneND {}
    properties {
        /// The size of the zone's box, in {metres|pixels}. The box is centred on the node.
        #[export]
        size, set_size: VectorN = VectorN::ONE * 4.0, in metres;
        /// The pathfinding cost multiplier of the floors in the zone, from 1 to 255. At 0 the floors keep their own
        /// cost.
        #[export(range = (0.0, 255.0))]
        cost, set_cost: i64 = 0;
        /// Multiplies the speed of walkers in the zone. At 1 the floors keep their own multiplier. Pathfinding ignores
        /// speed, and goes by [member cost] alone.
        #[export(range = (0.05, 10.0, 0.01))]
        speed, set_speed: f64 = 1.0;
        /// A number of your choice for the zone's kind of ground, from 1 to 15. Each group can have its own
        /// [member ThrongGroupND.terrain_costs] and [member ThrongGroupND.terrain_speeds] for that number. At 0 the
        /// floors keep their own terrain.
        #[export(range = (0.0, 15.0))]
        terrain, set_terrain: i64 = 0;
        /// The zone admits only agents whose [member ThrongGroupND.access] shares a bit with this mask. At 0 it admits
        /// all agents. Other agents treat the zone as a wall, but can walk out if they are already inside.
        #[export(flags_nd_navigation)]
        access, set_access: i64 = 0;
        /// Whether pathfinding sectors end at the zone's sides. Cached routes into the zone are then not shared with
        /// routes that end outside it.
        #[export]
        room, set_room: bool = true;
        /// Whether the zone affects the level.
        #[export]
        enabled, set_enabled: bool = true;
    }
    impl {}
}

#[twins]
impl ThrongZoneND {
    fn fixture(&self) -> Result<Fixture, String> {
        let transform = box_nd(&self.base(), self.size, self.space())?;
        let zone = Zone { transform, cost: NonZeroU8::new(to_cost(self.cost)?), room: self.room };
        let rules =
            ZoneRules { access: to_count("access", self.access)?, terrain: to_terrain(self.speed, self.terrain)? };
        Ok(if rules == ZoneRules::default() { Fixture::Zone(zone) } else { Fixture::RuledZone(zone, rules) })
    }
}

#[twins]
fixture_nd!(ThrongObstacleND, breaks: cost_of_breaking);
#[twins]
fixture_nd!(ThrongLinkND);
#[twins]
fixture_nd!(ThrongZoneND);
