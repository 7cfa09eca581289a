//! `ThrongPlatformND`.

use std::collections::HashMap;

use godot::classes::Engine;
use throng::glam::{Vec2, Vec3, Vec3Swizzles};
use throng::{Command, Fixture, Outcome, Platform};

use crate::driver::no_world;
use crate::nodes::prelude::*;

fn usual() -> Platform {
    Platform::between(Vec3::ZERO, Vec3::ZERO)
}

#[twins]
member_class_nd! {
    /// A moving platform, such as a {lift or a |}ferry. Its deck goes back and forth between the node's position and
    /// [member end].
    ///
    /// Routes and flow fields use platforms. Agents wait for the deck, get on while there is room, and get off at the
    /// other stop. Each stop is the centre of the deck{'s top|}. A stop needs a floor under the deck, or within
    /// {1 m|1 × [member ThrongWorld2D.pixels_per_unit]} of its edge.
    ///
    /// The node itself stays at the first stop, and moves its children with the deck. Give it a {mesh|sprite}, and an
    /// [AnimatableBodyND] to carry the player. Its children are not baked into the level. The deck's position depends
    /// only on the world's tick, so it is the same after a load and on every co-op peer.
    pub struct ThrongPlatformND {
        /// Where each child is while the deck is at the first stop.
        rests: HashMap<InstanceId, VectorN>,
    }
    properties {
        /// The platform's second stop, in the node's local space. The first stop is the node's position.
        #[export]
        end, set_end: VectorN = VectorN::UP * 3.0, in metres;
        /// The deck's size along the node's x axis, in {metres|pixels}. It is at most
        /// {12 m|12 × [member ThrongWorld2D.pixels_per_unit]}.
        #[export(range = (0.1, 12.0, 0.01, suffix = "m"))]
        width, set_width: f64 = decimal(usual().size.x), in metres;
        /// The deck's size along the node's {z|y} axis, in {metres|pixels}. It is at most
        /// {12 m|12 × [member ThrongWorld2D.pixels_per_unit]}.
        #[export(range = (0.1, 12.0, 0.01, suffix = "m"))]
        depth, set_depth: f64 = decimal(usual().size.y), in metres;
        /// The deck's average speed between its stops, in {metres|pixels} per second.
        #[export(range = (0.01, 100.0, 0.01, suffix = "m/s"))]
        speed, set_speed: f64 = decimal(usual().speed), in metres;
        /// The seconds that the deck waits at each stop.
        #[export(range = (0.1, 60.0, 0.1, or_greater, suffix = "s"))]
        wait_time, set_wait_time: f64 = decimal(usual().wait);
        /// Whether the platform runs. Turning it off drops the agents that are on it.
        #[export]
        enabled, set_enabled: bool = true;
    }
    impl {
        /// Puts agents on the deck while there is room, and returns the ones that are aboard. They ride back and forth,
        /// and attack what comes in range. Once they are sent somewhere, they get off at the next stop.
        #[func]
        fn board(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
            let aboard = self.joined().and_then(|(mut world, platform)| {
                world.dyn_bind_mut().apply(Command::Board { ids: to_ids(&ids), platform })
            });
            match report(&self.base(), "board", aboard) {
                Some(Outcome::Aboard(ids)) => from_ids(&ids),
                _ => PackedInt64Array::new(),
            }
        }

        /// The global position at which the centre of the deck is drawn in this frame.
        #[func]
        fn get_deck_position(&mut self) -> VectorN {
            self.deck().unwrap_or_else(|| SpaceND::global_transform(&self.base()).origin)
        }
    }
}

#[twins]
impl ThrongPlatformND {
    pub(crate) fn fixture(&self) -> Result<Fixture, String> {
        let space = self.space();
        let placed = SpaceND::global_transform(&self.base());
        let mut platform = Platform::between(space.point(placed.origin), space.point(placed * self.end));
        platform.size = Vec2::new(space.metres(self.width), space.metres(self.depth));
        platform.axis = space.affine(placed).transform_vector3(Vec3::X).xz().normalize_or(Vec2::X);
        platform.speed = space.metres(self.speed);
        platform.wait = self.wait_time as f32;
        Ok(Fixture::Platform(platform))
    }

    /// Its world and its key there.
    fn joined(&mut self) -> Result<(WorldHandle, u32), String> {
        let world = self.find_world().ok_or(no_world(SpaceND::DIMENSION))?;
        let key = world.dyn_bind().fixture_key(self.base().instance_id());
        Ok((world, key.ok_or("it is not running; enable it, and add it to the tree")?))
    }

    fn deck(&mut self) -> Option<VectorN> {
        let (world, key) = self.joined().ok()?;
        let driver = world.dyn_bind();
        Some(self.space().vector(driver.sim().platform_position(key, driver.blend())?))
    }

    fn notice(&mut self, what: NotificationND) {
        match what {
            NotificationND::READY if !Engine::singleton().is_editor_hint() => {
                self.base_mut().set_process_internal(true);
                self.base_mut().set_physics_process_internal(true);
            }
            NotificationND::INTERNAL_PROCESS => self.move_children(false),
            NotificationND::INTERNAL_PHYSICS_PROCESS => self.move_children(true),
            _ => {}
        }
    }

    /// Physics bodies carry what stands on them only if they are moved in a physics step.
    fn move_children(&mut self, is_physics_step: bool) {
        let Some(deck) = self.deck() else { return };
        let shift = self.base().to_local(deck);
        self.rests.retain(|child, _| child.lookup_validity());
        for child in self.base().get_children().iter_shared() {
            if child.is_class("PhysicsBodyND") == is_physics_step
                && let Ok(mut child) = child.try_cast::<NodeND>()
            {
                let rest = *self.rests.entry(child.instance_id()).or_insert_with(|| child.get_position());
                let _unbound = self.base_mut();
                child.set_position(rest + shift);
            }
        }
    }
}

#[twins]
crate::nodes::fixtures::fixture_nd!(ThrongPlatformND, notices: notice);
