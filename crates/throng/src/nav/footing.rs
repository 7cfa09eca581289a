//! Finding the floor that a body fits on, from a point that may be beside it.

use std::collections::BTreeSet;

use glam::Vec3;

use super::frontier::Frontier;
use super::graph::Graph;
use super::patch::cells;
use crate::level::{Cell, Level};

/// The most floors looked at for a way out of a tight spot.
const MAX_WALK: usize = 4096;
/// And for one out of a zone that does not admit the agent.
const MAX_WALK_OUT: usize = 65_536;

/// The floors from `start` to the nearest that `accept` takes, in at most `steps` steps and so never through a wall.
/// No step leads off a wall cell.
pub(crate) fn way_to(level: &Level, start: Cell, steps: usize, accept: impl Fn(Cell) -> bool) -> Option<Vec<Cell>> {
    // Each with the one before it, and its steps.
    let mut found = vec![(start, 0, 0)];
    let mut seen = BTreeSet::new();
    for at in 0..if level.has_surfaces() { MAX_WALK_OUT } else { MAX_WALK } {
        let &(cell, _, taken) = found.get(at)?;
        if accept(cell) {
            let back = std::iter::successors(Some(at), |&at| (at > 0).then(|| found[at].1));
            let mut way: Vec<Cell> = back.map(|at| found[at].0).collect();
            way.reverse();
            return Some(way);
        }
        let next =
            (0..4).filter(|_| taken < steps && level.wall(cell).is_none()).filter_map(|way| level.step(cell, way));
        found.extend(next.filter(|next| seen.insert((next.chunk, next.index))).map(|next| (next, at, taken + 1)));
    }
    None
}

/// The first step from `start` towards a floor that `accept` takes, within `steps` steps. A straight way is tried first,
/// since a whole crowd may be asking.
pub(crate) fn step_towards(level: &Level, start: Cell, steps: usize, accept: impl Fn(Cell) -> bool) -> Option<Cell> {
    let mut ends = [Some(start).filter(|&start| level.wall(start).is_none()); 4];
    for _ in 0..steps {
        for (way, end) in ends.iter_mut().enumerate() {
            *end = end.and_then(|cell| level.step(cell, way));
            if end.is_some_and(&accept) {
                return level.step(start, way);
            }
        }
    }
    // Between walls the way out may be round a corner.
    let is_confined = ends.iter().filter(|end| end.is_none()).count() > 1;
    is_confined.then(|| way_to(level, start, steps, accept)?.get(1).copied())?
}

/// The floor within `reach` of `point` that the body fits on: one where it is clear of walls if there is any.
pub(super) fn beside(level: &Level, graph: &Graph, point: Vec3, reach: f32) -> Option<Cell> {
    let own = level.floor_at(point).or_else(|| Some(level.nearest_floor(point, reach, |_| true)?.0))?;
    let (steps, fits) = ((reach * level.frame.scale) as usize, |cell: Cell| graph.has(cell.into()));
    let clear = way_to(level, own, steps, |cell| fits(cell) && !graph.class.is_tight(level.floor(cell)));
    clear.or_else(|| way_to(level, own, steps, fits))?.pop()
}

/// The floor nearest to `goal` that can be reached from `sector`, which `start` is in. Of equals, the nearer to
/// `start`.
pub(super) fn nearest_reachable(level: &Level, graph: &Graph, sector: u32, start: Vec3, goal: Vec3) -> Option<Cell> {
    let (islands, mut frontier) = (graph.islands(), Frontier::default());
    let reached = islands.beyond(sector);
    for (id, sector) in (0..).zip(&graph.sectors) {
        if sector.size > 0 && reached.contains(&islands.of_sector[id as usize]) {
            frontier.push(sector.bounds.nearest(goal).distance(goal), id);
        }
    }
    let (mut best, mut least) = (None, f32::INFINITY);
    while let Some((_, id)) = frontier.pop().filter(|&(distance, _)| distance < least) {
        let chunk = graph.sectors[id as usize].chunk;
        for cell in cells(level, &graph.class, chunk).filter(|&cell| graph.sector(cell.into()) == Some(id)) {
            let position = level.position(cell);
            let squeeze = f32::from(graph.class.is_tight(level.floor(cell))) * f32::from(graph.class.width);
            let aside = position.distance(start) / (position.distance(start) + 100.0);
            let score = position.distance(goal) + (squeeze + 0.5 * aside) * level.frame.cell;
            if score < least {
                (best, least) = (Some(cell), score);
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use glam::Affine3A;

    use super::*;
    use crate::level::{BakeSettings, Geometry, Role, shapes};

    #[test]
    fn a_climber_on_a_wall_has_a_way_only_to_where_it_is() {
        let mut geometry = Geometry::default();
        for size in [Vec3::new(6.0, 1.0, 6.0), Vec3::new(1.0, 8.0, 1.0)] {
            geometry.add(&shapes::cuboid(size), Affine3A::IDENTITY, Role::Solid).unwrap();
        }
        let (level, point) = (Level::bake(&geometry, &BakeSettings::default()).unwrap(), Vec3::new(0.6, 2.0, 0.1));
        let wall = level.wall_at(level.frame.column(point), level.frame.layer(point.y)).unwrap();
        assert_eq!(way_to(&level, wall, 5, |cell| cell != wall), None);
        assert_eq!(way_to(&level, wall, 5, |_| true), Some(vec![wall]));
    }
}
