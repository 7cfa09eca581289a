//! Where a route starts and ends, and why there is none.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{Ground, Point, is_over};
use crate::event::Failure;
use crate::level::Cell;
use crate::nav::footing;
use crate::nav::goals::floor_of;

/// A floor this many metres above or below a goal's own, beyond what a slope explains, is not at its edge.
const STOREY: f32 = 1.0;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Ends {
    /// The floors from the start to the first that the body fits on. Mostly those are one.
    pub(super) way_in: Vec<Cell>,
    pub(super) from: Point,
    pub(super) to: Point,
    /// Where `from` and `to` are, exactly.
    pub(super) positions: [Vec3; 2],
    /// Why `to` is only as near to the goal as the body can get.
    pub failure: Option<Failure>,
    /// Whether `to` had to be looked for.
    pub searched: bool,
}

impl Ends {
    /// Whether a straight walk leads from one to the other.
    pub fn are_in_line(&self, ground: &Ground) -> bool {
        ground.between(&self.from, &self.to).is_some()
    }

    /// The goal counts as reached within `reach` of it. If it cannot be, the route may end `nearby`.
    pub fn new(ground: &Ground, start: Vec3, goal: Vec3, reach: f32, nearby: bool) -> Result<Self, Failure> {
        let (level, graph) = (ground.level, ground.graph);
        let fits = |cell: Cell| graph.has(cell.into());
        let (own, spot) = floor_of(level, start).ok_or(Failure::NoRoute)?;
        let way_in = footing::way_to(level, own, usize::MAX, fits).ok_or(Failure::NoRoute)?;
        let first = way_in[way_in.len() - 1];
        let sector = graph.sector(first.into()).ok_or(Failure::NoRoute)?;
        let is_reached = |cell: Cell| graph.sector(cell.into()).is_some_and(|to| graph.islands().joins(sector, to));

        let floor = floor_of(level, goal);
        let exact = floor.and_then(|(cell, spot)| match fits(cell) {
            true => Some((cell, spot)),
            false => footing::way_to(level, cell, graph.class.width.into(), fits)?
                .pop()
                .map(|cell| (cell, level.position(cell))),
        });
        // A building is reached at the side that faces the start.
        let edge = || {
            // Walls are rounded outwards to whole cells, and the body stands clear of them.
            let (center, most) = (
                floor.map_or(goal, |floor| floor.1),
                reach + level.frame.cell * (1.5 + 0.5 * f32::from(graph.class.width)),
            );
            let facing = center + (start - center).with_y(0.0).normalize_or_zero() * reach;
            let accept = |cell| {
                let apart = level.position(cell) - center;
                let same_storey = floor.is_none() || apart.y.abs() <= STOREY + 0.5 * apart.xz().length();
                apart.xz().length() <= most && same_storey && is_reached(cell)
            };
            let cell = level.nearest_floor(facing, 2.0 * most, accept)?.0;
            Some((cell, level.position(cell)))
        };
        let exact = exact.filter(|&(cell, _)| is_reached(cell));
        let end = exact.or_else(|| (reach > 0.0).then(edge).flatten());
        let failure =
            end.is_none().then(|| if floor.is_some() { Failure::NoRoute } else { Failure::of_point(level, goal) });
        let nearest =
            || footing::nearest_reachable(level, graph, sector, start, goal).map(|cell| (cell, level.position(cell)));
        let (last, end) = end.or_else(|| nearby.then(nearest).flatten()).ok_or(failure.unwrap_or(Failure::NoRoute))?;

        let positions = [if first == own { spot } else { level.position(first) }, end];
        let point = |cell, position| Point { at: level.frame.flat(position), ..Point::middle_of(cell) };
        Ok(Self {
            way_in,
            from: point(first, positions[0]),
            to: point(last, end),
            positions,
            failure,
            searched: exact.is_none(),
        })
    }

    /// Whether a route on `ground` can have these ends.
    pub(super) fn are_on(&self, ground: &Ground) -> bool {
        self.from.is_on(ground)
            && self.to.is_on(ground)
            && self.way_in.iter().all(|&cell| ground.level.has_floor(cell))
            && self.positions.iter().all(|&position| is_over(ground.level, position))
    }
}

impl Failure {
    /// Why there is no floor at `point`.
    pub(crate) fn of_point(level: &crate::level::Level, point: Vec3) -> Self {
        let inside = level.bounds().nearest(point).xz() == point.xz();
        let gap = level.gap(level.frame.column(point), point.y);
        if inside && gap.is_none_or(|gap| gap.ground.is_some()) { Self::InsideWall } else { Self::OutsideLevel }
    }
}
