//! Finding agents by shape. None of it changes the simulation's future.

use throng::Shape;

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// The agents whose bodies touch a {sphere|circle}, ascending by id.
    ///
    /// Every query takes a [param filter] with any of: [code]groups[/code], an array of groups; [code]team[/code];
    /// [code]hostile_to[/code], a team, for those that it would attack, which pickups are not; [code]seen_by[/code], a team,
    /// to leave out the enemies that its fog of war hides; and [code]walls[/code], true to leave out those
    /// that a wall{ or a floor|} hides.
    #[func]
    fn query_radius(
        &mut self,
        center: VectorN,
        radius: f32,
        #[opt(default = Options::default())] filter: Options,
    ) -> PackedInt64Array {
        self.driver.query_radius(self.space().aloft(center), radius, &filter.0)
    }

    /// The [param count] agents whose {feet|centres} are nearest to [param center], nearest first and then by id; only
    /// those within [param max_distance], unless that is 0.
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

    /// The agents whose bodies touch {an upright box|a rectangle}, turned by [param rotation] radians{ about y|}.
    /// They are ascending by id.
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

    /// The agents whose bodies are within [param distance] of [param origin], in a cone that is [param degrees] wide in
    /// all and points in [param direction]. They are ascending by id.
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

    /// The agents that a line meets, in the order that it does. One of no length finds those that hold its point.
    #[func]
    fn query_ray(
        &mut self,
        from: VectorN,
        to: VectorN,
        #[opt(default = Options::default())] filter: Options,
    ) -> PackedInt64Array {
        self.driver.query_sweep("query_ray", [self.space().aloft(from), self.space().aloft(to)], 0.0, &filter.0)
    }

    /// Like [method query_ray], for a {sphere|circle} that is swept along the line.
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

    /// The first thing that a line meets, as its [code]position[/code] and the agent's [code]id[/code], which is 0 for a
    /// wall. Empty if it meets nothing. Walls stop it unless [param filter] says otherwise.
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

    /// The agents whose middles are seen in [param rect] of the world's viewport, ascending by id. The rectangle may be
    /// dragged in any direction. [param filter] may name another [code]viewport[/code].
    #[func]
    fn query_screen_rect(
        &mut self,
        rect: Rect2,
        #[opt(default = Options::default())] filter: Options,
    ) -> PackedInt64Array {
        self.driver.query_screen_rect(rect, &filter.0)
    }
}
