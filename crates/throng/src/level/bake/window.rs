//! A chunk and a margin round it as whole cells, for the passes that find where climbers can be.

use glam::{IVec2, Vec3};

use crate::level::Level;
use crate::level::chunk::{Cell, MAX_RUN, Span, Stacks, Wall};
use crate::level::frame::{Area, DOWN, SIDE, WAYS_3D, offset};
use crate::math::Direction;

/// Columns of margin. Each pass reads one cell further than the one before it, and none reads past the window.
const MARGIN: i32 = 3;
const WIDTH: usize = (SIDE + 2 * MARGIN) as usize;

/// What is known of a cell.
pub(super) struct Mark;

impl Mark {
    pub const SOLID: u8 = 1;
    /// The first empty cell over a usable floor.
    pub const FLOOR: u8 = 2;
    /// Empty, with something solid further down and no floor of its own: a climber may be put here.
    pub const AIR: u8 = 4;
    pub const WALL: u8 = 8;
    /// Empty, and so close over a floor that whatever is solid beside it is a step or a slope.
    pub const LOW: u8 = 16;
}

pub(super) struct Window {
    corner: IVec2,
    first_layer: i32,
    layers: usize,
    marks: Vec<u8>,
    /// For each wall cell, which way is away from its surface; of any length.
    pub normals: Vec<Vec3>,
    /// The empty cells within one cell of something to climb, not on the window's edge.
    pub candidates: Vec<usize>,
}

impl Window {
    /// The window round `chunk`, unless the chunk has plain ground alone.
    pub fn around(level: &Level, chunk: u32) -> Option<Self> {
        let (frame, inner) = (&level.frame, level.frame.chunk_area(chunk));
        let area = inner.grown(MARGIN);
        if level.chunks[chunk as usize].floors.is_empty() || inner.grown(1).columns().all(|at| is_plain(level, at)) {
            return None;
        }
        let lowest = area.columns().filter_map(|column| level.spans(column).next());
        let highest = area.columns().filter_map(|column| level.spans(column).next_back());
        let first_layer = lowest.map(|span| span.layers(frame).end).min()? - 2;
        let layers = (highest.map(|span| span.layers(frame).end).max()? + 3 - first_layer) as usize;
        let cells = WIDTH * WIDTH * layers;
        let (marks, normals) = (vec![0; cells], vec![Vec3::ZERO; cells]);
        let mut window = Self { corner: area.min, first_layer, layers, marks, normals, candidates: Vec::new() };
        area.columns().for_each(|column| window.draw(level, column));
        for column in area.grown(-1).columns() {
            window.find_candidates(level, column);
        }
        Some(window)
    }

    fn index(&self, column: IVec2, layer: i32) -> usize {
        let at = column - self.corner;
        (at.y as usize * WIDTH + at.x as usize) * self.layers + (layer - self.first_layer).max(0) as usize
    }

    fn draw(&mut self, level: &Level, column: IVec2) {
        let end = self.index(column, self.first_layer) + self.layers;
        for (span, (cell, floor)) in level.spans(column).zip(level.floors_in(column)) {
            let layers = span.layers(&level.frame);
            let (start, above) = (self.index(column, layers.start), self.index(column, layers.end));
            self.marks[start..above].fill(Mark::SOLID);
            self.marks[above..end].fill(Mark::AIR);
            if floor.usable() {
                let low = (walkable_height(level, cell) - layers.end).max(0) as usize;
                self.marks[above..end.min(above + low)].fill(Mark::AIR | Mark::LOW);
                self.marks[above] = Mark::FLOOR | self.marks[above] & Mark::LOW;
            }
        }
    }

    fn find_candidates(&mut self, level: &Level, column: IVec2) {
        let start = self.candidates.len();
        let nearby = Area::at(column).grown(1).columns().flat_map(|near| level.spans(near));
        for layers in nearby.map(|span| span.layers(&level.frame)) {
            let cells = self.index(column, layers.start - 1)..=self.index(column, layers.end);
            self.candidates.extend(cells.filter(|&at| self.marks[at] & Mark::AIR != 0));
        }
        let mut found = self.candidates.split_off(start);
        found.sort_unstable();
        found.dedup();
        self.candidates.append(&mut found);
    }

    /// Whether the cell has any of `marks`.
    #[inline]
    pub fn is(&self, at: usize, marks: u8) -> bool {
        self.marks[at] & marks != 0
    }

    /// The cell next to `at` along one of the six ways.
    #[inline]
    pub fn next(&self, at: usize, way: usize) -> usize {
        let stride = [self.layers, self.layers * WIDTH, 1][way / 2];
        if way.is_multiple_of(2) { at - stride } else { at + stride }
    }

    pub fn around_cell(&self, at: usize) -> impl Iterator<Item = usize> {
        (0..6).map(move |way| self.next(at, way))
    }

    /// Whether there is something to climb next to the empty cell `at` along `way`.
    #[inline]
    pub fn faces(&self, at: usize, way: usize) -> bool {
        self.is(self.next(at, way), Mark::SOLID) && !(way < DOWN && self.is(at, Mark::LOW))
    }

    pub fn walls(&self) -> impl Iterator<Item = usize> {
        self.candidates.iter().copied().filter(|&at| self.is(at, Mark::WALL))
    }

    /// Makes a wall cell of each candidate that is not one yet and for which `normal` gives a normal.
    pub fn add_walls(&mut self, normal: impl Fn(&Self, usize) -> Option<Vec3>) {
        let free = self.candidates.iter().filter(|&&at| !self.is(at, Mark::WALL));
        let found: Vec<_> = free.filter_map(|&at| Some((at, normal(self, at)?))).collect();
        for (at, normal) in found {
            self.marks[at] |= Mark::WALL;
            self.normals[at] = normal;
        }
    }

    pub fn remove_wall(&mut self, at: usize) {
        self.marks[at] &= !Mark::WALL;
    }

    /// The wall cells of the chunk itself.
    pub fn into_walls(self, level: &Level) -> Stacks<Wall> {
        Stacks::build(|local, walls| {
            let column = self.corner + MARGIN + offset(local);
            for layer in self.first_layer..self.first_layer + self.layers as i32 {
                let at = self.index(column, layer);
                if self.is(at, Mark::WALL) {
                    let faces = (0..6).filter(|&way| self.faces(at, way));
                    let room = faces.map(|way| room(level, column, layer, way ^ 1)).min().unwrap_or(MAX_RUN + 1);
                    let normal = Direction::new(self.normals[at].normalize_or(Vec3::Y));
                    walls.push(Wall { layer: layer as u16, normal, room });
                }
            }
        })
    }
}

/// Whether `column` holds nothing, or one floor with no wall or drop beside it.
fn is_plain(level: &Level, column: IVec2) -> bool {
    let mut floors = level.floors_in(column);
    let open = |cell: Cell, way: usize| {
        level.floor(cell).links[way].as_step().is_some()
            || level.spans(column + crate::level::WAYS[way]).next().is_none()
    };
    floors.next().is_none_or(|(cell, _)| floors.next().is_none() && (0..4).all(|way| open(cell, way)))
}

/// The first layer above every floor that the floor `cell` steps to, straight or round a corner. Beside a wall it is
/// the floor's own layer, so that the wall is climbable from its foot.
fn walkable_height(level: &Level, cell: Cell) -> i32 {
    let own = level.layer_of(cell);
    let reached = Area::at(cell.column).grown(1).columns().map(|column| {
        let [x, z] = (column - cell.column).to_array();
        let ways = [(x != 0).then(|| usize::from(x > 0)), (z != 0).then(|| 2 + usize::from(z > 0))];
        let walked = ways.into_iter().flatten().try_fold(cell, |at, way| level.step(at, way));
        let rises = |span: Span| span.layers(&level.frame).contains(&own);
        walked.map(|at| level.layer_of(at)).or_else(|| (!level.spans(column).any(rises)).then_some(own))
    });
    reached.collect::<Option<Vec<_>>>().and_then(|layers| layers.into_iter().max()).unwrap_or(own)
}

/// The empty cells in a row from (`column`, `layer`) along `way`.
fn room(level: &Level, column: IVec2, layer: i32, way: usize) -> u8 {
    let is_empty = |distance: i32| {
        let along = WAYS_3D[way] * distance;
        !level
            .spans(column + IVec2::new(along.x, along.z))
            .any(|span| span.layers(&level.frame).contains(&(layer + along.y)))
    };
    (0..=i32::from(MAX_RUN)).take_while(|&distance| is_empty(distance)).count() as u8
}
