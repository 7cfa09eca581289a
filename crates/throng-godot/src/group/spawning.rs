//! Places to spawn a group where the player does not see it.

use throng::glam::Vec3;
use throng::{Command, Frustum, GroupId, Ring};

use crate::member::Host;
use crate::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongGroupND {
    /// Up to [param count] random points between two distances from [param center], on floors from which its agents can
    /// walk there. With [param off_screen], its viewport shows none of them. There are fewer if most of the ring is no
    /// use. The points change with each tick and each spawn.
    #[func]
    fn get_spawn_points(
        &mut self,
        center: VectorN,
        count: i64,
        min_distance: f64,
        max_distance: f64,
        #[opt(default = true)] off_screen: bool,
    ) -> PackedVectorNArray {
        let points = self.join().ok_or(ThrongWorldND::MISSING.to_owned()).and_then(|(world, id)| {
            let (count, view) = (to_count("count", count)? as usize, if off_screen { self.view()? } else { None });
            self.spots(&world.bind(), id, (center, [min_distance, max_distance]), count, view)
        });
        self.space().vectors(&report(&self.base(), "get_spawn_points", points).unwrap_or_default())
    }

    /// Moves its agents that are off screen and farther than [param distance] from [param center] to points like those of
    /// [method get_spawn_points], and returns them. It looks at every agent, so call it about once a second.
    #[func]
    fn recycle(&mut self, center: VectorN, distance: f64, min_distance: f64, max_distance: f64) -> PackedInt64Array {
        let moved = self.join().ok_or(ThrongWorldND::MISSING.to_owned()).and_then(|(mut world, id)| {
            let (space, view, mut world) = (self.space(), self.view()?, world.bind_mut());
            let mut far = space.told(world.sim().stragglers(id, space.point(center), space.metres(distance)))?;
            far.retain(|&id| world.sim().agent(id).is_some_and(|agent| self.is_unseen(view, agent.position)));
            let spots =
                self.spots(&world, id, (center, [min_distance, max_distance]), far.len().min(1_000_000), view)?;
            far.truncate(spots.len());
            world.apply(Command::Teleport(far.iter().copied().zip(spots).collect())).map(|_| far)
        });
        from_ids(&report(&self.base(), "recycle", moved).unwrap_or_default())
    }
}

#[twins]
impl ThrongGroupND {
    fn view(&self) -> Result<Option<Frustum>, String> {
        let viewport = self.base().get_viewport();
        viewport.map_or(Ok(None), |viewport| self.space().seen(&viewport, viewport.get_visible_rect()))
    }

    /// Whether no part of an agent with its feet at `point` is in `view`.
    fn is_unseen(&self, view: Option<Frustum>, point: Vec3) -> bool {
        let (half, radius) = (0.5 * self.space().tall(self.height), self.space().metres(self.radius));
        view.is_none_or(|view| !view.holds(point + Vec3::Y * half, half + radius))
    }

    fn spots(
        &self,
        world: &ThrongWorldND,
        id: GroupId,
        (center, radii): (VectorN, [f64; 2]),
        count: usize,
        view: Option<Frustum>,
    ) -> Result<Vec<Vec3>, String> {
        let (space, sim) = (self.space(), world.sim());
        let seed = sim.settings().seed ^ sim.tick().rotate_left(32) ^ sim.agent_count() as u64;
        let ring = Ring { center: space.point(center), radii: radii.map(|radius| space.metres(radius)), seed };
        space.told(sim.spawn_points(id, ring, count, |point| self.is_unseen(view, point)))
    }
}
