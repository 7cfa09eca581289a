//! Finding agents by shape. None of it changes the simulation's future.

use godot::classes::Viewport;
use throng::{Filter, GroupId, Shape, Sweep};

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// The agents whose bodies touch a {sphere|circle}, ascending by id.
    ///
    /// Every query takes a [param filter] with any of: [code]groups[/code], an array of groups; [code]team[/code];
    /// [code]hostile_to[/code], a team, for those that it would attack, which pickups are not; and [code]walls[/code], true to leave out those
    /// that a wall{ or a floor|} hides.
    #[func]
    fn query_radius(
        &self,
        center: VectorN,
        radius: f32,
        #[opt(default = Options::default())] filter: Options,
    ) -> PackedInt64Array {
        self.find_within(center, radius, self.filter(&filter.0))
    }

    /// The [param count] agents whose {feet|centres} are nearest to [param center], nearest first and then by id; only
    /// those within [param max_distance], unless that is 0.
    #[func]
    fn query_nearest(
        &self,
        center: VectorN,
        #[opt(default = 1)] count: i64,
        #[opt(default = 0.0)] max_distance: f32,
        #[opt(default = Options::default())] filter: Options,
    ) -> PackedInt64Array {
        self.find_nearest(center, count, max_distance, self.filter(&filter.0))
    }

    /// The agents whose bodies touch {an upright box|a rectangle}, turned by [param rotation] radians{ about y|}.
    /// They are ascending by id.
    #[func]
    fn query_box(
        &self,
        center: VectorN,
        size: VectorN,
        #[opt(default = 0.0)] rotation: f32,
        #[opt(default = Options::default())] filter: Options,
    ) -> PackedInt64Array {
        let (center, size, angle) = (self.space.aloft(center), self.space.point(size), rotation * SpaceND::TURN);
        self.find("query_box", Ok(Shape::Box { center, size, rotation: angle }), self.filter(&filter.0))
    }

    /// The agents whose bodies are within [param distance] of [param origin], in a cone that is [param degrees] wide in
    /// all and points in [param direction]. They are ascending by id.
    #[func]
    fn query_cone(
        &self,
        origin: VectorN,
        direction: VectorN,
        distance: f32,
        degrees: f32,
        #[opt(default = Options::default())] filter: Options,
    ) -> PackedInt64Array {
        let (apex, direction) = (self.space.aloft(origin), SpaceND { unit: 1.0 }.point(direction));
        let cone = Shape::Cone { apex, direction, range: distance / self.space.unit, degrees };
        self.find("query_cone", Ok(cone), self.filter(&filter.0))
    }

    /// The agents that a line meets, in the order that it does. One of no length finds those that hold its point.
    #[func]
    fn query_ray(
        &self,
        from: VectorN,
        to: VectorN,
        #[opt(default = Options::default())] filter: Options,
    ) -> PackedInt64Array {
        let sweep = self.sweep("query_ray", [from, to], 0.0, self.filter(&filter.0));
        packed(sweep.hits.iter().map(|hit| hit.0.0 as i64))
    }

    /// Like [method query_ray], for a {sphere|circle} that is swept along the line.
    #[func]
    fn query_sweep(
        &self,
        from: VectorN,
        to: VectorN,
        radius: f32,
        #[opt(default = Options::default())] filter: Options,
    ) -> PackedInt64Array {
        let sweep = self.sweep("query_sweep", [from, to], radius, self.filter(&filter.0));
        packed(sweep.hits.iter().map(|hit| hit.0.0 as i64))
    }

    /// The first thing that a line meets, as its [code]position[/code] and the agent's [code]id[/code], which is 0 for a
    /// wall. Empty if it meets nothing. Walls stop it unless [param filter] says otherwise.
    #[func]
    fn intersect_ray(
        &self,
        from: VectorN,
        to: VectorN,
        #[opt(default = Options::default())] filter: Options,
    ) -> VarDictionary {
        let unsaid = !filter.0.contains_key("walls");
        let filter = self.filter(&filter.0).map(|filter| Filter { walls: filter.walls || unsaid, ..filter });
        let Sweep { hits, wall, .. } = self.sweep("intersect_ray", [from, to], 0.0, filter);
        let first = hits.first().map(|hit| (hit.0.0 as i64, hit.1)).or(wall.map(|share| (0, share)));
        first.map(|(id, share)| vdict! { "id" => id, "position" => from.lerp(to, share) }).unwrap_or_default()
    }

    /// The agents whose middles are seen in [param rect] of the world's viewport, ascending by id. The rectangle may be
    /// dragged in any direction. [param filter] may name another [code]viewport[/code].
    #[func]
    fn query_screen_rect(&self, rect: Rect2, #[opt(default = Options::default())] filter: Options) -> PackedInt64Array {
        let mut options = filter.0.duplicate_shallow();
        let viewport = match options.remove("viewport") {
            Some(given) => given.try_to::<Gd<Viewport>>().map_err(|_| format!("viewport is {given:?}; use a Viewport")),
            None => self.base().get_viewport().ok_or("the world is not in the tree; name a viewport".into()),
        };
        let seen = viewport.and_then(|viewport| self.space.seen(&viewport, rect));
        let shape = seen.and_then(|seen| seen.map(Shape::Frustum).ok_or("the viewport has no camera".into()));
        in_2d! { options.remove("walls"); }
        self.find("query_screen_rect", shape, self.filter(&options))
    }
}

/// A filter, or why a script's is none.
type Asked = Result<Filter, String>;

/// The filter that finds one group.
pub(crate) fn only(group: GroupId) -> Asked {
    Ok(Filter { groups: Some(vec![group]), ..Filter::default() })
}

#[twins]
impl ThrongWorldND {
    fn filter(&self, options: &VarDictionary) -> Asked {
        let mut filter = Filter::default();
        for (key, value) in options.iter_shared() {
            let team =
                || value.try_to().map_err(|_| format!("{key} is {value:?}; use a team's number")).and_then(to_team);
            match to_text("a key of filter", &key)?.as_str() {
                "groups" => filter.groups = Some(self.groups_in(&value)?),
                "team" => filter.team = Some(team()?),
                "hostile_to" => filter.hostile_to = Some(team()?),
                "walls" => {
                    filter.walls = value.try_to().map_err(|_| format!("walls is {value:?}; use true or false"))?
                }
                _ => return Err(format!("filter has the key \"{key}\"; use groups, team, hostile_to or walls")),
            }
        }
        Ok(filter)
    }

    /// A group that is not in this world has no agents in it.
    fn groups_in(&self, value: &Variant) -> Result<Vec<GroupId>, String> {
        let wrong = |_| format!("groups is {value:?}; use an array of ThrongGroupND");
        let nodes = value.try_to::<AnyArray>().map_err(wrong)?;
        let nodes: Result<Vec<Gd<ThrongGroupND>>, _> = nodes.iter_shared().map(|node| node.try_to()).collect();
        Ok(nodes.map_err(wrong)?.iter().filter_map(|node| self.group_id(node.instance_id())).collect())
    }

    fn find(&self, call: &str, shape: Result<Shape, String>, filter: Asked) -> PackedInt64Array {
        let found = shape.and_then(|shape| self.space.told(self.sim.query(&shape, &filter?)));
        from_ids(&report(&self.base(), call, found).unwrap_or_default())
    }

    fn sweep(&self, call: &str, ends: [VectorN; 2], radius: f32, filter: Asked) -> Sweep {
        let ([from, to], radius) = (ends.map(|end| self.space.aloft(end)), radius / self.space.unit);
        let met = filter.and_then(|filter| self.space.told(self.sim.sweep(from, to, radius, &filter)));
        report(&self.base(), call, met).unwrap_or_default()
    }

    pub(crate) fn find_within(&self, center: VectorN, radius: f32, filter: Asked) -> PackedInt64Array {
        let sphere = Shape::Sphere { center: self.space.aloft(center), radius: radius / self.space.unit };
        self.find("query_radius", Ok(sphere), filter)
    }

    pub(crate) fn find_nearest(
        &self,
        center: VectorN,
        count: i64,
        max_distance: f32,
        filter: Asked,
    ) -> PackedInt64Array {
        let range = if max_distance == 0.0 { f32::MAX } else { max_distance / self.space.unit };
        let found = to_count("count", count).and_then(|count| {
            self.space.told(self.sim.query_nearest_by(self.space.point(center), count as usize, range, &filter?))
        });
        from_ids(&report(&self.base(), "query_nearest", found).unwrap_or_default())
    }
}
