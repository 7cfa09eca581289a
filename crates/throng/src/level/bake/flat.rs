//! Flat levels. Each column holds one span, a floor or a wall, so a few bit scans do the work of all the floor passes.

use std::sync::Arc;

use glam::IVec2;

use super::clearance::NEAREST;
use crate::level::chunk::{Border, Floor, MAX_RUN, Span, Stacks};
use crate::level::frame::{Area, COLUMNS, SIDE, local};
use crate::level::{Layout, Level};
use crate::math::lift;

/// The heights of the underside of a flat level and of the tops of its walls. Its floor is at 0.
pub(in crate::level) const HEIGHTS: [f32; 2] = [-1.0, 4.0];

/// A chunk's walls as bits: its rows, and then its columns.
pub(in crate::level) type WallBits = [[u16; SIDE as usize]; 2];

/// The span of a cell. Cost 0 is a wall.
pub(in crate::level) fn span(cost: u8) -> Span {
    Span { bottom: HEIGHTS[0], top: if cost == 0 { HEIGHTS[1] } else { 0.0 }, slope: [0; 2], gentle: cost != 0, cost }
}

/// `fixed`, with a wall in each column where any of `props` has a span.
pub(in crate::level) fn covered<'a>(
    fixed: &Stacks<Span>,
    props: impl Iterator<Item = &'a Stacks<Span>>,
) -> Stacks<Span> {
    let mut spans = fixed.clone();
    let cells = Arc::make_mut(&mut spans.items);
    props.flat_map(Stacks::places).for_each(|(column, _)| cells[column] = span(0));
    spans
}

/// Brings the bits of a flat level up to date with its spans in `areas`. It comes before [`derive`].
pub(in crate::level) fn note_walls(level: &mut Level, areas: &[Area]) {
    let Layout::Flat { walls, .. } = &mut level.layout else { return };
    for chunk in areas.iter().flat_map(|&area| level.frame.chunks_in(area)) {
        let mut bits = WallBits::default();
        for (column, span) in level.chunks[chunk as usize].spans.items.iter().enumerate() {
            let (x, z, wall) = (column % 16, column / 16, u16::from(span.cost == 0));
            bits[0][z] |= wall << x;
            bits[1][x] |= wall << z;
        }
        walls[chunk as usize] = bits;
    }
}

/// Derives again the floors that depend on the spans of `changed`.
pub(super) fn derive(level: &mut Level, changed: Area) {
    let frame = level.frame;

    // A cell is seen from all round as the nearest wall, and from farther along its row and column as the end of a run.
    let (near, run) = (changed.grown(NEAREST), i32::from(MAX_RUN));
    let arms = [IVec2::X, IVec2::Y].map(|axis| Area { min: changed.min - axis * run, max: changed.max + axis * run });
    for chunk in frame.chunks_in(changed.grown(run)) {
        let (area, zones) = (frame.chunk_area(chunk), Vec::from_iter(level.zones_in(chunk).cloned()));
        let due = [near, arms[0], arms[1]].map(|due| due.intersection(area));
        if due.iter().all(|due| due.is_empty()) {
            continue;
        }
        let window = Window::around(level, area.min);
        let data = &mut level.chunks[chunk as usize];
        if data.floors.is_empty() {
            data.floors = vec![Floor::NONE; COLUMNS].into();
        }
        let floors = Arc::make_mut(&mut data.floors);
        let beyond = due[1..].iter().flat_map(|arm| arm.columns()).filter(|&column| !near.contains(column));
        for column in due[0].columns().chain(beyond) {
            let cost = data.spans.items[local(column)].cost;
            floors[local(column)] = match cost {
                0 => Floor { height: HEIGHTS[1], ..Floor::NONE },
                _ => {
                    window.floor(column - area.min, super::floors::cost(&zones, lift(frame.center(column), 0.0), cost))
                }
            };
        }
    }
}

/// The walls of a chunk and of the eight round it. Outside the level all is wall.
struct Window {
    rows: [u64; 48],
    /// The columns that pass through the middle chunk.
    columns: [u64; 16],
}

impl Window {
    fn around(level: &Level, corner: IVec2) -> Self {
        let mut window = Self { rows: [0; 48], columns: [0; 16] };
        let Layout::Flat { walls, .. } = &level.layout else { return window };
        for (x, z) in (0..9).map(|index| (index % 3, index / 3)) {
            let chunk = level.frame.chunk(corner + (IVec2::new(x, z) - 1) * SIDE);
            let [rows, columns] = chunk.map_or([[u16::MAX; 16]; 2], |chunk| walls[chunk as usize]);
            for line in 0..16 {
                window.rows[z as usize * 16 + line] |= u64::from(rows[line]) << (x * SIDE);
                window.columns[line] |= u64::from(columns[line] * u16::from(x == 1)) << (z * SIDE);
            }
        }
        window
    }

    /// The open cell `at` columns from the middle chunk's corner.
    fn floor(&self, at: IVec2, cost: u8) -> Floor {
        // The distances from bit `own` to the nearest set bit at or below it, and at or above it.
        let gaps = |line: u64, own: i32| [(line << (63 - own)).leading_zeros(), (line >> own).trailing_zeros()];
        let (x, z) = (at.x + SIDE, at.y + SIDE);
        let ([west, east], [north, south]) = (gaps(self.rows[z as usize], x), gaps(self.columns[at.x as usize], z));
        let runs = [west, east, north, south].map(|gap| (gap - 1).min(MAX_RUN.into()) as u16);

        let (mut wall, mut least) = ([0; 2], NEAREST * NEAREST + 1);
        for far in 0..=NEAREST {
            if far * far >= least {
                break;
            }
            for dz in [-far, far] {
                let [west, east] = gaps(self.rows[(z + dz) as usize], x).map(|gap| gap as i32);
                let dx = if west <= east { -west } else { east };
                if dx * dx + dz * dz < least {
                    (wall, least) = ([dx as i8, dz as i8], dx * dx + dz * dz);
                }
            }
        }
        Floor {
            height: 0.0,
            links: runs.map(|run| if run == 0 { Border::WALL } else { Border::step(0) }),
            slope: [0; 2],
            wall,
            runs: runs[0] | runs[1] << 4 | runs[2] << 8 | runs[3] << 12,
            headroom: u8::MAX,
            cost,
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;
    use crate::level::frame::WAYS;
    use crate::level::{Edit, Geometry, Grid};
    use crate::math::{Bounds, Purpose, Random};

    #[test]
    fn edited_floors_agree_with_a_scan_of_the_grid() {
        let (size, dice) = (IVec2::new(70, 45), |when| Random::new(1, Purpose::Part, 0, when));
        let mut grid = Grid { origin: Vec2::ZERO, cell_size: 1.0, size, costs: vec![1; 70 * 45] };
        let mut level = Level::flat(&grid, &Geometry::default()).unwrap();
        for edit in 0..60 {
            let (cell, cost) = (dice(edit % 45).below(70 * 45) as i32, 7 * u8::from(edit >= 45));
            grid.costs[cell as usize] = cost;
            let center = lift(IVec2::new(cell % 70, cell / 70).as_vec2() + 0.5, 0.0);
            level.edit(&Edit::Costs(vec![(Bounds::of([center]), cost)])).unwrap();
        }
        let whole = Area { min: IVec2::ZERO, max: size - 1 };
        let cost = |at: IVec2| if whole.contains(at) { grid.costs[(at.y * 70 + at.x) as usize] } else { 0 };
        for at in whole.columns() {
            let floor = level.floors_in(at).next().unwrap().1;
            assert_eq!(floor.cost, cost(at));
            if floor.usable() {
                let run = |way: usize| (1..16).take_while(|&far| cost(at + WAYS[way] * far) != 0).count() as u8;
                assert_eq!([0, 1, 2, 3].map(|way| floor.run(way)), [0, 1, 2, 3].map(run), "{at}");
                let walls = Area::at(at).grown(8).columns().filter(|&other| cost(other) == 0);
                let nearest = walls.map(|wall| wall.distance_squared(at)).filter(|&squared| squared <= 64).min();
                assert_eq!(floor.nearest_wall().map(IVec2::length_squared), nearest, "{at}");
                assert!(floor.nearest_wall().is_none_or(|wall| cost(at + wall) == 0));
            }
        }
    }
}
