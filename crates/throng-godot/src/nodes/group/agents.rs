//! Spawning a group's agents, and finding them.

use godot::init::is_main_thread;

use crate::driver::is_foreign;
use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongGroupND {
    /// Spawns an agent at a global position, and returns its id. If the agent cannot be placed, reports an error and
    /// returns 0.
    ///
    /// The agent snaps to a floor within {2 m|2 × [member ThrongWorld2D.pixels_per_unit]}.
    /// {Otherwise it falls, if there is a floor below. |}A flyer stays where it is put. The agent faces along
    /// [param facing], or in a random direction if that is zero.
    #[func]
    fn spawn(&mut self, position: VectorN, #[opt(default = VectorN::ZERO)] facing: VectorN) -> i64 {
        self.handle().spawn("spawn", vec![self.space().point(position)], self.space().point(facing))[0]
    }

    /// Spawns an agent at each position, like [method spawn]. Returns an id for each position, which is 0 where the
    /// spawn was refused. If any position is not finite, the whole call is refused.
    #[func]
    fn spawn_many(
        &mut self,
        positions: PackedVectorNArray,
        #[opt(default = VectorN::ZERO)] facing: VectorN,
    ) -> PackedInt64Array {
        self.handle().spawn("spawn_many", self.space().points(&positions), self.space().point(facing))
    }

    /// The ids of the group's living agents, in ascending order.
    #[func]
    fn get_agents(&mut self) -> PackedInt64Array {
        self.handle().agents()
    }

    /// How many of the group's agents are alive.
    #[func]
    fn get_agent_count(&mut self) -> i64 {
        self.join().map_or(0, |(world, id)| world.dyn_bind().sim().group_count(id) as i64)
    }

    /// Like [method ThrongWorldND.query_radius], but finds only this group's agents.
    #[func]
    fn query_radius(&mut self, center: VectorN, radius: f32) -> PackedInt64Array {
        self.handle().query_radius(self.space().aloft(center), radius)
    }

    /// Like [method ThrongWorldND.query_nearest], but finds only this group's agents.
    #[func]
    fn query_nearest(
        &mut self,
        center: VectorN,
        #[opt(default = 1)] count: i64,
        #[opt(default = 0.0)] max_distance: f32,
    ) -> PackedInt64Array {
        self.handle().query_nearest(self.space().point(center), count, max_distance)
    }

    /// Like [method ThrongWorldND.find_route], for a walker with this group's body size and [member access]. Any thread
    /// may call this method.
    #[func(gd_self)]
    fn find_route(
        mut this: Gd<Self>,
        from: VectorN,
        to: VectorN,
        #[opt(default = false)] shortest: bool,
    ) -> PackedVectorNArray {
        // Another thread must let go of the group before it waits for the world.
        let home = if is_main_thread() { None } else { this.clone().bind_mut().membership.find(this.upcast_ref()) };
        let joined = home.filter(|world| is_foreign(world)).and_then(|mut world| {
            let id = world.dyn_bind_mut().group_id(this.instance_id());
            Some((world, id?))
        });
        let group = if joined.is_some() { this.bind_mut().handle_in(joined) } else { this.bind_mut().handle() };
        let space = SpaceND::of(group.space);
        space.vectors(&group.find_route(space.point(from), space.point(to), shortest))
    }
}
