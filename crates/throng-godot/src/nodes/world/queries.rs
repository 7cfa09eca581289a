//! Finding agents by shape. None of it changes the simulation's future.

use throng::Shape;

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// The agents whose bodies touch a {sphere|circle}, sorted by id.
    ///
    /// Every query takes a [param filter] dictionary, which may have any of these keys:
    ///
    /// [code]groups[/code]: an array of group nodes. Only their agents are found.
    ///
    /// [code]team[/code]: a team's number. Only that team's agents are found.
    ///
    /// [code]hostile_to[/code]: a team's number. Only the agents that this team would attack are found, which excludes
    /// pickups.
    ///
    /// [code]seen_by[/code]: a team's number. Enemies in that team's fog of war are left out.
    ///
    /// [code]walls[/code]: if true, agents are left out when a wall{ or a floor|} blocks the line of sight to them.
    #[func]
    fn query_radius(
        &mut self,
        center: VectorN,
        radius: f32,
        #[opt(default = Options::default())] filter: Options,
    ) -> PackedInt64Array {
        self.driver.query_radius(self.space().aloft(center), radius, &filter.0)
    }

    /// Up to [param count] agents whose {feet|centres} are nearest to [param center], nearest first. Ties are sorted by
    /// id. Agents beyond [param max_distance] are left out, and 0 means no limit. [method query_radius] describes
    /// [param filter].
    #[func]
    fn query_nearest(
        &mut self,
        center: VectorN,
        #[opt(default = 1)] count: i64,
        #[opt(default = 0.0)] max_distance: f32,
        #[opt(default = Options::default())] filter: Options,
    ) -> PackedInt64Array {
        self.driver.query_nearest(self.space().point(center), count, max_distance, &filter.0)
    }

    /// The agents whose bodies touch {an upright box|a rectangle}, sorted by id. The shape is turned by
    /// [param rotation] radians{ about the y axis|}. [method query_radius] describes [param filter].
    #[func]
    fn query_box(
        &mut self,
        center: VectorN,
        size: VectorN,
        #[opt(default = 0.0)] rotation: f32,
        #[opt(default = Options::default())] filter: Options,
    ) -> PackedInt64Array {
        let space = self.space();
        let shape =
            Shape::Box { center: space.aloft(center), size: space.point(size), rotation: rotation * SpaceND::TURN };
        self.driver.query_shape("query_box", shape, &filter.0)
    }

    /// The agents whose bodies are in a cone, sorted by id. The cone starts at [param origin], points along
    /// [param direction] and reaches as far as [param distance]. [param degrees] is its full width.
    /// [method query_radius] describes [param filter].
    #[func]
    fn query_cone(
        &mut self,
        origin: VectorN,
        direction: VectorN,
        distance: f32,
        degrees: f32,
        #[opt(default = Options::default())] filter: Options,
    ) -> PackedInt64Array {
        let space = self.space();
        let direction = SpaceND { unit: 1.0 }.point(direction);
        let cone = Shape::Cone { apex: space.aloft(origin), direction, range: distance / space.unit, degrees };
        self.driver.query_shape("query_cone", cone, &filter.0)
    }

    /// All agents that the line from [param from] to [param to] hits, in the order that it hits them. A line of zero
    /// length finds the agents whose bodies contain that point. [method query_radius] describes [param filter].
    #[func]
    fn query_ray(
        &mut self,
        from: VectorN,
        to: VectorN,
        #[opt(default = Options::default())] filter: Options,
    ) -> PackedInt64Array {
        self.driver.query_sweep("query_ray", [self.space().aloft(from), self.space().aloft(to)], 0.0, &filter.0)
    }

    /// All agents that a {sphere|circle} hits as it is swept from [param from] to [param to], in the order that it hits
    /// them. [method query_radius] describes [param filter].
    #[func]
    fn query_sweep(
        &mut self,
        from: VectorN,
        to: VectorN,
        radius: f32,
        #[opt(default = Options::default())] filter: Options,
    ) -> PackedInt64Array {
        self.driver.query_sweep("query_sweep", [self.space().aloft(from), self.space().aloft(to)], radius, &filter.0)
    }

    /// Casts a ray, and returns the first agent or wall that it hits. The dictionary has the hit's
    /// [code]position[/code] and the agent's [code]id[/code], which is 0 for a wall. It is empty if the ray hits
    /// nothing. [param filter] takes the keys of [method query_radius], but [code]walls[/code] defaults to true.
    #[func]
    fn intersect_ray(
        &mut self,
        from: VectorN,
        to: VectorN,
        #[opt(default = Options::default())] filter: Options,
    ) -> VarDictionary {
        let first = self.driver.intersect_ray([self.space().aloft(from), self.space().aloft(to)], &filter.0);
        first.map(|(id, share)| vdict! { "id" => id, "position" => from.lerp(to, share) }).unwrap_or_default()
    }

    /// Box selection: the agents whose centres appear inside [param rect] in the world's viewport, sorted by id. The
    /// rectangle may be dragged in any direction. [param filter] takes the keys of [method query_radius], and
    /// [code]viewport[/code] to use another [Viewport].
    #[func]
    fn query_screen_rect(
        &mut self,
        rect: Rect2,
        #[opt(default = Options::default())] filter: Options,
    ) -> PackedInt64Array {
        self.driver.query_screen_rect(rect, &filter.0)
    }
}
