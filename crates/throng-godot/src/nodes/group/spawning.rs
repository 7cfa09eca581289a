//! Places to spawn a group where the player does not see it.

use throng::glam::Vec3;
use throng::{Command, Frustum, Ring};

use crate::nodes::membership::Host;
use crate::nodes::prelude::*;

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
            let world = world.bind();
            let ring = self.ring(&world, center, [min_distance, max_distance]);
            self.space().told(world.sim().spawn_points(id, ring, count, |point| self.is_unseen(view, point)))
        });
        self.space().vectors(&report(&self.base(), "get_spawn_points", points).unwrap_or_default())
    }

    /// Moves its agents that are off screen and farther than [param distance] from [param center] to points like those of
    /// [method get_spawn_points], and returns them. It looks at every agent, so call it about once a second.
    #[func]
    fn recycle(&mut self, center: VectorN, distance: f64, min_distance: f64, max_distance: f64) -> PackedInt64Array {
        let moved = self.join().ok_or(ThrongWorldND::MISSING.to_owned()).and_then(|(mut world, id)| {
            let (space, view, mut world) = (self.space(), self.view()?, world.bind_mut());
            let (ring, unseen) =
                (self.ring(&world, center, [min_distance, max_distance]), |point| self.is_unseen(view, point));
            let moves = space.told(world.sim().recycling(id, ring, space.metres(distance), unseen))?;
            let ids = Vec::from_iter(moves.iter().map(|&(id, _)| id));
            world.apply(Command::Teleport(moves)).map(|_| ids)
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

    fn ring(&self, world: &ThrongWorldND, center: VectorN, radii: [f64; 2]) -> Ring {
        world.sim().ring(self.space().point(center), radii.map(|radius| self.space().metres(radius)))
    }
}
