//! Places to spawn a group where the player does not see it.

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongGroupND {
    /// Returns up to [param count] random spawn points, between [param min_distance] and [param max_distance] from
    /// [param center]. Each is on a floor from which the group's agents can walk to the centre. With
    /// [param off_screen], no point is visible in the group's viewport.
    ///
    /// Fewer points are returned if most of that ring is unusable. The points change with each tick and each spawn.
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

    /// Teleports stragglers back to the action, and returns their ids. A straggler is an agent of this group that is
    /// off screen, and farther than [param distance] from [param center]. Each goes to a point between
    /// [param min_distance] and [param max_distance] from the centre, chosen as in [method get_spawn_points].
    ///
    /// The call looks at every agent, so make it about once a second.
    #[func]
    fn recycle(&mut self, center: VectorN, distance: f64, min_distance: f64, max_distance: f64) -> PackedInt64Array {
        self.handle().recycle(self.space().point(center), distance, [min_distance, max_distance])
    }
}
