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
        // Each column's solid stretches, with a cell more at either end.
        let (mut stretches, mut starts, mut nearby) = (Vec::new(), vec![0], Vec::new());
        for column in area.columns() {
            let layers = level.spans(column).map(|span| span.layers(frame));
            stretches
                .extend(layers.map(|own| [own.start - 1, own.end].map(|layer| (layer - first_layer).max(0) as usize)));
            starts.push(stretches.len());
        }
        for place in (1..WIDTH - 1).flat_map(|z| (1..WIDTH - 1).map(move |x| z * WIDTH + x)) {
            nearby.clear();
            [place - WIDTH, place, place + WIDTH]
                .into_iter()
                .for_each(|row| nearby.extend(&stretches[starts[row - 1]..starts[row + 2]]));
            window.find_candidates(place * layers, &mut nearby);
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

    /// Of the column that starts at `base`, the empty cells in any of the stretches `nearby`.
    fn find_candidates(&mut self, base: usize, nearby: &mut [[usize; 2]]) {
        nearby.sort_unstable_by_key(|stretch| stretch[0]);
        let mut next = 0;
        for &mut [first, last] in nearby {
            self.candidates
                .extend((base + first.max(next)..base + last + 1).filter(|&at| self.marks[at] & Mark::AIR != 0));
            next = next.max(last + 1);
        }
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
        let (mut all, mut rooms) = (self.walls().peekable(), [const { Vec::new() }; 6]);
        Stacks::build(|local, walls| {
            let column = self.corner + MARGIN + offset(local);
            let base = self.index(column, self.first_layer);
            rooms.iter_mut().for_each(Vec::clear);
            while let Some(at) = all.next_if(|&at| at < base + self.layers) {
                let Some(place) = at.checked_sub(base) else { continue };
                let mut room = MAX_RUN + 1;
                for way in (0..6).filter(|&way| self.faces(at, way)) {
                    if rooms[way].is_empty() {
                        self.measure(level, column, way ^ 1, &mut rooms[way]);
                    }
                    room = room.min(rooms[way][place]);
                }
                let normal = Direction::new(self.normals[at].normalize_or(Vec3::Y));
                walls.push(Wall { layer: (self.first_layer + place as i32) as u16, normal, room });
            }
        })
    }

    /// For each of its layers in `column`, the empty cells in a row from there along `way`.
    fn measure(&self, level: &Level, column: IVec2, way: usize, rooms: &mut Vec<u8>) {
        rooms.resize(self.layers, MAX_RUN + 1);
        // Nearer solids come later, and so count.
        for distance in (0..=MAX_RUN).rev() {
            let along = WAYS_3D[way] * i32::from(distance);
            for layers in level.spans(column + IVec2::new(along.x, along.z)).map(|span| span.layers(&level.frame)) {
                let place = |layer: i32| (layer - along.y - self.first_layer).clamp(0, self.layers as i32) as usize;
                rooms[place(layers.start)..place(layers.end)].fill(distance);
            }
        }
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
