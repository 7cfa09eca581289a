//! Spawning a group's agents, and finding them.

use crate::nodes::membership::Host;
use crate::nodes::prelude::*;
use crate::nodes::world::finding::only;

#[twins]
#[godot_api(secondary)]
impl ThrongGroupND {
    /// Spawns an agent and returns its id, or reports why not and returns 0.
    ///
    /// It snaps to a floor within 2 {m, or else falls if there is a floor below|units}. A flyer stays where it is put.
    #[func]
    fn spawn(&mut self, position: VectorN) -> i64 {
        self.spawn_at("spawn", &[position].into())[0]
    }

    /// Spawns an agent at each position, like [method spawn]. The ids line up with the positions, with 0 for each that
    /// was refused. One position that is not finite refuses them all.
    #[func]
    fn spawn_many(&mut self, positions: PackedVectorNArray) -> PackedInt64Array {
        self.spawn_at("spawn_many", &positions)
    }

    /// The ids of its living agents, ascending.
    #[func]
    fn get_agents(&mut self) -> PackedInt64Array {
        self.join().map(|(world, id)| from_ids(&world.bind().sim().agents(&[id]))).unwrap_or_default()
    }

    /// How many of its agents are alive.
    #[func]
    fn get_agent_count(&mut self) -> i64 {
        self.join().map_or(0, |(world, id)| world.bind().sim().group_count(id) as i64)
    }

    /// Like [method ThrongWorldND.query_radius], among its own agents.
    #[func]
    fn query_radius(&mut self, center: VectorN, radius: f32) -> PackedInt64Array {
        self.join().map(|(world, id)| world.bind().find_within(center, radius, only(id))).unwrap_or_default()
    }

    /// Like [method ThrongWorldND.query_nearest], among its own agents.
    #[func]
    fn query_nearest(
        &mut self,
        center: VectorN,
        #[opt(default = 1)] count: i64,
        #[opt(default = 0.0)] max_distance: f32,
    ) -> PackedInt64Array {
        self.join()
            .map(|(world, id)| world.bind().find_nearest(center, count, max_distance, only(id)))
            .unwrap_or_default()
    }

    /// Like [method ThrongWorldND.find_route], for a walker with its body.
    #[func]
    fn find_route(&mut self, from: VectorN, to: VectorN, #[opt(default = false)] shortest: bool) -> PackedVectorNArray {
        let joined = self.join().ok_or(ThrongWorldND::MISSING);
        let Some((world, _)) = report(&self.base(), "find_route", joined) else { return Default::default() };
        let world = world.bind();
        world.route_for(
            &throng::Trip { height: self.space().tall(self.height), ..world.trip(from, to, self.radius) },
            shortest,
        )
    }
}

#[twins]
impl ThrongGroupND {
    fn spawn_at(&mut self, call: &str, positions: &PackedVectorNArray) -> PackedInt64Array {
        let (count, unbaked) = (positions.len(), "the world has no level yet; bake its level first");
        let joined = self.join().ok_or(ThrongWorldND::MISSING);
        let joined = joined.and_then(|joined| if joined.0.bind().awaits_a_bake() { Err(unbaked) } else { Ok(joined) });
        let placed = report(&self.base(), call, joined).and_then(|(mut world, group)| {
            let positions = self.space().points(positions);
            world.bind_mut().place(&self.base(), call, throng::Command::Spawn { group, positions })
        });
        from_ids(&placed.unwrap_or_else(|| vec![throng::AgentId::NONE; count]))
    }
}
