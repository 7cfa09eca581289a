//! Finding agents by shape. Points are in metres, and lengths in the scene's units.

use godot::classes::Viewport;
use throng::glam::Vec3;
use throng::{Filter, GroupId, Shape, Sweep};

use crate::driver::Driver;
use crate::prelude::*;

/// A filter, or why a script's is none.
type ParsedFilter = Result<Filter, String>;

impl Driver {
    pub fn query_shape(&self, call: &str, shape: Shape, filter: &VarDictionary) -> PackedInt64Array {
        self.find(call, Ok(shape), self.parse_filter(filter))
    }

    pub fn query_radius(&self, center: Vec3, radius: f32, filter: &VarDictionary) -> PackedInt64Array {
        self.find_within(center, radius, self.parse_filter(filter))
    }

    pub fn query_nearest(
        &self,
        center: Vec3,
        count: i64,
        max_distance: f32,
        filter: &VarDictionary,
    ) -> PackedInt64Array {
        self.find_nearest(center, count, max_distance, self.parse_filter(filter))
    }

    pub fn query_sweep(&self, call: &str, ends: [Vec3; 2], radius: f32, filter: &VarDictionary) -> PackedInt64Array {
        let sweep = self.sweep(call, ends, radius, self.parse_filter(filter));
        packed(sweep.hits.iter().map(|(id, _)| id.0 as i64))
    }

    /// The first agent that a line meets, or 0 for a wall; and the share of the line that lies before it.
    pub fn intersect_ray(&self, ends: [Vec3; 2], filter: &VarDictionary) -> Option<(i64, f32)> {
        let mut parsed = self.parse_filter(filter);
        if !filter.contains_key("walls")
            && let Ok(parsed) = &mut parsed
        {
            parsed.walls = true;
        }
        let Sweep { hits, wall, .. } = self.sweep("intersect_ray", ends, 0.0, parsed);
        hits.first().map(|&(id, share)| (id.0 as i64, share)).or(wall.map(|share| (0, share)))
    }

    pub fn query_screen_rect(&self, rect: Rect2, filter: &VarDictionary) -> PackedInt64Array {
        if self.refuses_thread("query_screen_rect") {
            return PackedInt64Array::new();
        }
        let mut options = filter.duplicate_shallow();
        let viewport = match options.remove("viewport") {
            Some(given) => given.try_to::<Gd<Viewport>>().map_err(|_| format!("viewport is {given:?}; use a Viewport")),
            None => self.node().get_viewport().ok_or("the world is not in the tree; name a viewport".into()),
        };
        let seen = viewport.and_then(|viewport| self.space.seen(&viewport, rect));
        let shape = seen.and_then(|seen| seen.map(Shape::Frustum).ok_or("the viewport has no camera".into()));
        if self.space.is_2d() {
            options.remove("walls");
        }
        self.find("query_screen_rect", shape, self.parse_filter(&options))
    }

    fn parse_filter(&self, options: &VarDictionary) -> ParsedFilter {
        self.parse_filter_with(options, &[])
    }

    /// The caller reads the keys that are its `own`.
    pub(super) fn parse_filter_with(&self, options: &VarDictionary, own: &[&str]) -> ParsedFilter {
        let mut filter = Filter::default();
        for (key, value) in options.iter_shared() {
            let team =
                || value.try_to().map_err(|_| format!("{key} is {value:?}; use a team's number")).and_then(to_team);
            match to_text("a key of filter", &key)?.as_str() {
                "groups" => filter.groups = Some(self.parse_groups(&value)?),
                "team" => filter.team = Some(team()?),
                "hostile_to" => filter.hostile_to = Some(team()?),
                "seen_by" => filter.seen_by = Some(team()?),
                "walls" => filter.walls = to_switch("walls", &value)?,
                key if own.contains(&key) => {}
                _ => {
                    let known = [own, &["groups", "team", "seen_by", "hostile_to"]].concat().join(", ");
                    return Err(format!("filter has the key \"{key}\"; use {known} or walls"));
                }
            }
        }
        Ok(filter)
    }

    /// A group that is not in this world has no agents in it.
    fn parse_groups(&self, value: &Variant) -> Result<Vec<GroupId>, String> {
        let wrong = || format!("groups is {value:?}; use an array of {}", self.space.dimension.class("ThrongGroup"));
        let array = value.try_to::<AnyArray>().map_err(|_| wrong())?;
        let nodes: Option<Vec<InstanceId>> = array.iter_shared().map(|node| self.classes.group_in(&node)).collect();
        Ok(nodes.ok_or_else(wrong)?.into_iter().filter_map(|node| self.group_id(node)).collect())
    }

    fn find(&self, call: &str, shape: Result<Shape, String>, filter: ParsedFilter) -> PackedInt64Array {
        let found = shape.and_then(|shape| self.space.explained(self.sim.query(&shape, &filter?)));
        from_ids(&self.report(call, found).unwrap_or_default())
    }

    fn sweep(&self, call: &str, [from, to]: [Vec3; 2], radius: f32, filter: ParsedFilter) -> Sweep {
        let radius = radius / self.space.unit;
        let met = filter.and_then(|filter| self.space.explained(self.sim.sweep(from, to, radius, &filter)));
        self.report(call, met).unwrap_or_default()
    }

    pub(super) fn find_within(&self, center: Vec3, radius: f32, filter: ParsedFilter) -> PackedInt64Array {
        self.find("query_radius", Ok(Shape::Sphere { center, radius: radius / self.space.unit }), filter)
    }

    pub(super) fn find_nearest(
        &self,
        center: Vec3,
        count: i64,
        max_distance: f32,
        filter: ParsedFilter,
    ) -> PackedInt64Array {
        let range = if max_distance == 0.0 { f32::MAX } else { max_distance / self.space.unit };
        let found = to_count("count", count)
            .and_then(|count| self.space.explained(self.sim.query_nearest_by(center, count as usize, range, &filter?)));
        from_ids(&self.report("query_nearest", found).unwrap_or_default())
    }
}
