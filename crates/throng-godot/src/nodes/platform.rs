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
    /// A {lift, a ferry or a |ferry or a }moving platform: a deck that goes to and fro between its own position and [member end].
    ///
    /// Routes and flow fields use it. Agents wait for it, get on as far as it has room, and get off at the other stop.
    /// Each stop is the middle of the deck{'s top|}, and needs a floor under it or within 1 {m|unit} of its edge.
    ///
    /// The node stays at the first stop, and moves its children with the deck. Give it a {mesh|sprite}, and an
    /// [AnimatableBodyND] to carry the player. Its children are not baked. Where the deck is follows from the world's
    /// tick, so it is the same after a load and on every peer.
    pub struct ThrongPlatformND {
        /// Where each child is while the deck is at the first stop.
        rests: HashMap<InstanceId, VectorN>,
    }
    properties {
        /// The second stop, in its own space.
        #[export]
        end, set_end: VectorN = VectorN::UP * 3.0, in metres;
        /// The deck's side along its own x, up to 12 {m|units}.
        #[export(range = (0.1, 12.0, 0.01, suffix = "m"))]
        width, set_width: f64 = decimal(usual().size.x), in metres;
        /// Its other side.
        #[export(range = (0.1, 12.0, 0.01, suffix = "m"))]
        depth, set_depth: f64 = decimal(usual().size.y), in metres;
        /// Its mean speed.
        #[export(range = (0.01, 100.0, 0.01, suffix = "m/s"))]
        speed, set_speed: f64 = decimal(usual().speed), in metres;
        /// How long it stays at each stop.
        #[export(range = (0.1, 60.0, 0.1, or_greater, suffix = "s"))]
        wait_time, set_wait_time: f64 = decimal(usual().wait);
        /// Whether it runs. Turning it off drops those on it.
        #[export]
        enabled, set_enabled: bool = true;
    }
    impl {
        /// Puts agents on the deck as far as it has room, and returns those that are on it. They ride to and fro, and
        /// attack what comes in range. Once they are sent somewhere, they get off at the next stop.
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

        /// Where the middle of the deck is drawn in this frame, in global space.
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
