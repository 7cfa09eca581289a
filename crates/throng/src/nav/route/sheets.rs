//! A chunk's floors as bitmaps. Over plain ground, a line is checked against those a row at a time, and not walked cell
//! by cell.

use glam::{IVec2, Vec2, Vec2Swizzles};

use super::Ground;
use crate::level::{COLUMNS, Level, SIDE, WAYS, offset};
use crate::math::floor;
use crate::nav::Graph;

/// In a row's word, the low half has a bit for each cell that is not plain, and the high half for each that is shut.
const SHUT: u32 = 0xffff_0000;
/// The bits after the point of a place along a row.
const FRACTION: u32 = 20;

/// A column is shut if the body fits on none of its floors. It is plain if it has one floor, of the sheet's cost, on
/// which the body has room, and which has a step to each neighbour that is not shut.
#[derive(Clone)]
pub(crate) struct Sheet {
    /// Its rows along x, and those along z.
    rows: [[u32; SIDE as usize]; 2],
    cost: u8,
}

impl Sheet {
    pub fn new(level: &Level, graph: &Graph, chunk: u32) -> Self {
        let is_shut = |column: IVec2| !level.floors_in(column).any(|(cell, _)| graph.has(cell.into()));
        let mut sheet = Self { rows: [[0; _]; 2], cost: 0 };
        for place in (0..COLUMNS).map(offset) {
            let column = level.frame.corner(chunk) + place;
            let mut floors = level.floors_in(column);
            let only = floors.next().filter(|(cell, _)| floors.next().is_none() && graph.has((*cell).into()));
            let is_plain = only.is_some_and(|(cell, floor)| {
                let cost = graph.class.cost(level, cell, floor);
                sheet.cost = if sheet.cost == 0 { cost } else { sheet.cost };
                let is_joined = |way: usize| floor.links[way].as_step().is_some() || is_shut(column + WAYS[way]);
                cost == sheet.cost && !graph.class.is_tight(floor) && (0..4).all(is_joined)
            });
            let marks = u32::from(!is_plain) | u32::from(only.is_none() && is_shut(column)) << SIDE;
            sheet.rows[0][place.y as usize] |= marks << place.x;
            sheet.rows[1][place.x as usize] |= marks << place.y;
        }
        sheet
    }
}

/// What the sheets say of a line.
pub(super) enum Verdict {
    /// It and its margin are over plain floors, all of this cost.
    Plain(u8),
    Shut,
    /// It has to be walked.
    Unsure,
}

impl Ground<'_> {
    /// Checks the band of the margin's width on either side of a line. Points are in cells.
    pub(super) fn sweep(&self, from: Vec2, to: Vec2) -> Verdict {
        // From here on x is along the rows, in which the line goes farther, and y is across them.
        let line = (to - from).abs();
        let (axis, mut ends) = if line.x >= line.y { (0, [from, to]) } else { (1, [from.yx(), to.yx()]) };
        if ends[0].y > ends[1].y {
            ends.reverse();
        }
        let ([start, end], line) = (ends, ends[1] - ends[0]);
        let cell = |point: Vec2| IVec2::new(floor(point.x), floor(point.y));
        let (low, high) = (start.min(end) - self.margin, start.max(end) + self.margin);
        let (first, last, chunks) = (cell(low), cell(high), self.level.frame.chunks);
        let (size, strides) = if axis == 0 { (chunks, [1, chunks.x]) } else { (chunks.yx(), [chunks.x, 1]) };
        if first.min_element() < 0 || last.cmpge(size * SIDE).any() || line.x == 0.0 {
            return Verdict::Unsure;
        }
        // Only a walk can judge an end's own cell, and those round it if the margin reaches into them.
        let doubt = i32::from([first, last] != [cell(start.min(end)), cell(start.max(end))]);

        let slope = line.x / line.y.max(1e-6);
        let half = self.margin * line.length() / line.x.abs();
        let (mut cost, mut is_plain) = (0, true);
        // Where the band enters a row and where it leaves it, in fixed point.
        let fixed = |cells: f32| (f64::from(cells) * f64::from(1 << FRACTION)) as i64;
        let [enters, leaves] =
            [-half, 1.0 + half].map(|across| fixed(start.x + (first.y as f32 - start.y + across) * slope));
        let (mut ends_in_row, step) = ([enters.min(leaves), enters.max(leaves)], fixed(slope));
        for y in first.y..last.y + 1 {
            let [left, right] = ends_in_row.map(|x| (x >> FRACTION).max(first.x.into()).min(last.x.into()) as i32);
            ends_in_row = ends_in_row.map(|x| x + step);
            for x in left >> 4..(right >> 4) + 1 {
                let sheet = self.graph.sheet(self.level, (x * strides[0] + (y >> 4) * strides[1]) as u32);
                let cells = (2 << (right - x * SIDE).min(SIDE - 1)) - (1 << (left - x * SIDE).max(0));
                let marks = sheet.rows[axis][(y & (SIDE - 1)) as usize] & (cells * 0x1_0001_u32);
                if marks & SHUT != 0 {
                    let shut = IVec2::new(x * SIDE + (marks >> SIDE).trailing_zeros() as i32, y);
                    let is_beside = |end: Vec2| (shut - cell(end)).abs().max_element() <= doubt;
                    return if ends.into_iter().any(is_beside) { Verdict::Unsure } else { Verdict::Shut };
                }
                is_plain &= marks == 0 && (cost == 0 || cost == sheet.cost);
                cost = sheet.cost;
            }
        }
        if is_plain { Verdict::Plain(cost) } else { Verdict::Unsure }
    }
}

#[cfg(test)]
mod tests {
    use super::super::line::LONG;
    use super::*;
    use crate::agents::GroupSettings;
    use crate::level::{Geometry, Grid};
    use crate::math::{Purpose, Random, SimdLevel};
    use crate::nav::Class;
    use crate::workers::{Spares, Workers};

    #[test]
    fn a_verdict_agrees_with_the_walk() {
        let [plain, shut, _] = compare_verdicts(70, 120);
        assert!(plain > 2000 && shut > 2000, "{plain} and {shut}");
        let [.., pieced] = compare_verdicts(200, 1500);
        assert!(pieced > 500, "{pieced}");
    }

    /// On a grid with three odd cells in `rarity`. Returns how many lines were plain, shut, and walked in pieces.
    fn compare_verdicts(size: u32, rarity: u64) -> [u32; 3] {
        let dice = |number: u32, what: u64| Random::new(3, Purpose::Whim, number.into(), what);
        let cost = |cell: u32| match dice(cell, 0).below(rarity) {
            0 | 1 => 0,
            2 => 3,
            _ => 1,
        };
        let costs = (0..size * size).map(cost).collect();
        let grid = Grid { origin: Vec2::ZERO, cell_size: 1.0, size: IVec2::splat(size as i32), costs };
        let level = Level::flat(&grid, &Geometry::default()).unwrap();
        let mut graph = Graph::new(Class::new(&GroupSettings::default(), &level), &level, SimdLevel::best());
        graph.build(&level, usize::MAX, &Spares::default(), &Workers::inline());
        let ground = Ground::new(&level, &graph, 0.4);
        let (mut plain, mut shut, mut pieced) = (0, 0, 0);
        for line in 0..20_000 {
            // Every second line goes between the middles of cells.
            let part = |what| match dice(line, what).below(u64::from(size) * 64) as f32 / 64.0 {
                part if line % 2 == 0 => part.floor() + 0.5,
                part => part + 0.003,
            };
            let (from, to) = (Vec2::new(part(1), part(2)), Vec2::new(part(3), part(4)));
            let Some((start, _)) = level.floors_in(from.as_ivec2()).find(|(cell, _)| graph.has((*cell).into())) else {
                continue;
            };
            let walk = ground.walk::<false>(start, from, to);
            match ground.sweep(from, to) {
                Verdict::Plain(cost) => {
                    plain += 1;
                    let walk = walk.unwrap_or_else(|| panic!("{from} to {to} is shut"));
                    assert!((walk.cost - f32::from(cost) * from.distance(to)).abs() < 0.01 && walk.squeezes == 0);
                }
                Verdict::Shut => {
                    shut += 1;
                    let wider = Ground::new(&level, &graph, 0.45);
                    assert!(wider.walk::<true>(start, from, to).is_none(), "{from} to {to} is open");
                }
                Verdict::Unsure => {
                    if let Some(pieces) = ground.walk_where_unsure(start, from, to) {
                        pieced += u32::from(from.distance(to) >= LONG);
                        let walk = walk.unwrap_or_else(|| panic!("{from} to {to} is shut"));
                        assert!(pieces.end == walk.end && (pieces.cost - walk.cost).abs() < 0.02);
                    } else {
                        let wider = Ground::new(&level, &graph, 0.45);
                        assert!(wider.walk::<true>(start, from, to).is_none(), "{from} to {to} is open");
                    }
                }
            }
        }
        [plain, shut, pieced]
    }
}
