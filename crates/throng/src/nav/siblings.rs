//! Making the graph of a class from that of a similar one. They differ only near walls and under low ceilings.

use std::collections::BTreeSet;

use super::class::Class;
use super::graph::Graph;
use super::openings::SEEN_GAP;
use super::patch::Patch;
use crate::agents::Movement;
use crate::level::{Chunk, Floor, Level, MAX_RUN};
use crate::math::SimdLevel;
use crate::workers::{Spares, Workers};

impl Class {
    /// How unlike `other` it is, unless neither's graph can be made from the other's.
    fn distance(&self, other: &Self) -> Option<(bool, u8, u8)> {
        // The floors know of walls only so far.
        let is_local = self.width == other.width || i32::from(self.width.max(other.width)) <= SEEN_GAP;
        (self == other || (self.movement == other.movement && self.movement != Movement::Fly && is_local))
            .then(|| (!self.is_as_wide_as(other), self.width.abs_diff(other.width), self.height.abs_diff(other.height)))
    }

    /// Whether `chunk` may have other sectors or portals for it than for `other`.
    fn differs_in(&self, other: &Self, chunk: &Chunk) -> bool {
        let between = self.height.min(other.height)..self.height.max(other.height);
        let is_near_wall = |floor: &Floor| floor.nearest_wall().is_some() || (0..4).any(|way| floor.run(way) < MAX_RUN);
        let heeds_walls = !self.is_as_wide_as(other);
        (heeds_walls && !chunk.walls.items.is_empty())
            || chunk.has_floor(|floor| {
                floor.usable() && (between.contains(&floor.headroom) || (heeds_walls && is_near_wall(floor)))
            })
    }
}

impl Graph {
    /// A graph for `class`. It is finished if one of `others` differs from it in at most `most` chunks, and else has
    /// those that differ to mend.
    pub(super) fn like<'a>(
        class: Class,
        others: impl Iterator<Item = &'a Self>,
        level: &Level,
        (most, simd): (usize, SimdLevel),
        patches: &Spares<Patch>,
        workers: &Workers,
    ) -> Self {
        let mut graph = Self::new(class, level, simd);
        let near =
            others.filter(|other| other.is_built()).filter_map(|other| Some((class.distance(&other.class)?, other)));
        let Some((_, sibling)) = near.min_by_key(|(distance, _)| *distance) else { return graph };
        let is_alike = class.is_as_wide_as(&sibling.class) && class.height == sibling.class.height;
        let (own, other) = (&class.permit, &sibling.class.permit);
        let differing = (0..).zip(&level.chunks).filter(|&(number, chunk)| {
            (!is_alike && class.differs_in(&sibling.class, chunk)) || own.differs_in(other, level.surfaces_of(number))
        });
        let most_mended = most.max(level.chunks.len() / 2);
        let differing = BTreeSet::from_iter(differing.map(|(number, _)| number).take(most_mended + 1));
        if differing.len() <= most_mended {
            graph.parts.clone_from(&sibling.parts);
            graph.sectors.clone_from(&sibling.sectors);
            graph.free.clone_from(&sibling.free);
            graph.stale.clone_from(&sibling.stale);
            graph.built = sibling.built;
            graph.mend_or_defer(level, differing, &[], most, patches, workers);
        }
        graph
    }
}

#[cfg(test)]
mod tests {
    use glam::{Affine3A, Vec3};

    use super::*;
    use crate::agents::GroupSettings;
    use crate::level::{BakeSettings, Geometry, Role, shapes};
    use crate::math::{Purpose, Random};

    /// Each sector with the ways into it, by their places and not their numbers.
    fn outline(graph: &Graph) -> Vec<String> {
        let name = |id: u32| (graph.sectors[id as usize].size, graph.sectors[id as usize].bounds);
        let describe = |&id: &u32| {
            let portals = graph.sectors[id as usize].portals.iter();
            let mut ways =
                Vec::from_iter(portals.map(|way| format!("{:?}", (name(way.from), way.bounds, way.toll, way.one_way))));
            ways.sort();
            format!("{:?} {ways:?}", name(id))
        };
        let of_chunk = |parts: &super::super::graph::Parts| {
            format!("{} {:?} {:?}", parts.open, parts.of_node, Vec::from_iter(parts.ids.iter().map(describe)))
        };
        graph.parts.iter().map(of_chunk).collect()
    }

    #[test]
    fn a_graph_from_a_sibling_is_the_one_that_a_whole_build_gives() {
        let mut geometry = Geometry::default();
        let mut add =
            |size, at| geometry.add(&shapes::cuboid(size), Affine3A::from_translation(at), Role::Solid).unwrap();
        add(Vec3::new(48.0, 1.0, 48.0), Vec3::NEG_Y * 0.5);
        for number in 0..24 {
            let dice = |part| Random::new(5, Purpose::Part, number, part).share();
            let lift = if number % 2 == 0 { 1.0 } else { 2.0 + 1.5 * dice(4) };
            add(
                Vec3::new(0.5 + 4.0 * dice(0), 2.0, 0.5 + 4.0 * dice(1)),
                Vec3::new(-20.0 * dice(2), lift, 20.0 * dice(3)),
            );
        }
        let level = Level::bake(&geometry, &BakeSettings::default()).unwrap();
        let (patches, workers, simd) = (Spares::default(), Workers::inline(), SimdLevel::best());
        for movement in [Movement::Walk, Movement::Climb] {
            let graphs = [(0.4, 1.8), (0.4, 0.0), (0.0, 1.2), (1.5, 2.4), (0.45, 1.8)].map(|(radius, height)| {
                let body = GroupSettings { movement, radius, height, ..GroupSettings::default() };
                let mut graph = Graph::new(Class::new(&body, &level), &level, simd);
                graph.build(&level, usize::MAX, &patches, &workers);
                graph
            });
            for (whole, sibling) in graphs.iter().flat_map(|whole| graphs.iter().map(move |sibling| (whole, sibling))) {
                let made = Graph::like(whole.class, [sibling].into_iter(), &level, (1000, simd), &patches, &workers);
                assert!(
                    made.is_ready() && outline(&made) == outline(whole),
                    "{:?} from {:?}",
                    whole.class,
                    sibling.class
                );
            }
        }
    }
}
