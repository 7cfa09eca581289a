//! Places to spawn a group where the player does not see it.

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
        let group = self.handle();
        let space = self.space();
        space.vectors(&group.spawn_points(space.point(center), count, [min_distance, max_distance], off_screen))
    }

    /// Moves its agents that are off screen and farther than [param distance] from [param center] to points like those of
    /// [method get_spawn_points], and returns them. It looks at every agent, so call it about once a second.
    #[func]
    fn recycle(&mut self, center: VectorN, distance: f64, min_distance: f64, max_distance: f64) -> PackedInt64Array {
        self.handle().recycle(self.space().point(center), distance, [min_distance, max_distance])
    }
}
