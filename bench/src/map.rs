//! Grid maps with cells of 1 m, and plain answers about them that share no code with the simulation's.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use throng::glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use throng::{Bounds, Command, Edit, Geometry, Grid, Level, World};

#[derive(Clone)]
pub struct Map {
    pub size: IVec2,
    /// Row by row; 0 is a wall.
    pub costs: Vec<u8>,
}

/// One line of a `.scen` file.
pub struct Scenario {
    pub from: Vec3,
    pub to: Vec3,
    /// The published optimum, by eight neighbours.
    pub length: f32,
}

/// The middle of a cell.
pub fn middle(cell: impl Into<IVec2>) -> Vec3 {
    (cell.into().as_vec2() + 0.5).extend(0.0).xzy()
}

pub fn length(route: &[Vec3]) -> f32 {
    route.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

/// `count` evenly spaced scenarios of the text of a `.scen` file.
pub fn scenarios(text: &str, count: usize) -> Vec<Scenario> {
    let lines = Vec::from_iter(text.lines().skip(1).filter(|line| !line.trim().is_empty()));
    let read = |line: &str| {
        let numbers = Vec::from_iter(line.split_whitespace().skip(4).map(|word| word.parse().expect("a number")));
        let cell = |at: usize| middle(Vec2::from_slice(&numbers[at..]).as_ivec2());
        Scenario { from: cell(0), to: cell(2), length: numbers[4] }
    };
    (0..count).map(|index| read(lines[index * (lines.len() - 1) / (count - 1)])).collect()
}

impl Map {
    pub fn open(width: i32, height: i32) -> Self {
        Self { size: IVec2::new(width, height), costs: vec![1; (width * height) as usize] }
    }

    /// Reads the text of a Moving AI `.map` file.
    pub fn parse(text: &str) -> Self {
        let rows = Vec::from_iter(text.lines().skip(4));
        let costs = rows.iter().flat_map(|row| row.bytes()).map(|cell| u8::from(cell == b'.')).collect();
        Self { size: IVec2::new(rows[0].len() as i32, rows.len() as i32), costs }
    }

    /// Gives `cost` to the cells from `min` to `max`, both included.
    pub fn with(mut self, min: [i32; 2], max: [i32; 2], cost: u8) -> Self {
        self.paint(min, max, cost);
        self
    }

    /// Like [`Self::with`], and returns the command that does the same to a world.
    pub fn paint(&mut self, min: [i32; 2], max: [i32; 2], cost: u8) -> Command {
        for y in min[1]..=max[1] {
            self.costs[(y * self.size.x + min[0]) as usize..=(y * self.size.x + max[0]) as usize].fill(cost);
        }
        Command::Edit(Edit::Costs(vec![(Bounds { min: middle(min), max: middle(max) }, cost)]))
    }

    pub fn level(&self) -> Level {
        let grid = Grid { origin: Vec2::ZERO, cell_size: 1.0, size: self.size, costs: self.costs.clone() };
        Level::flat(&grid, &Geometry::default()).expect("the grid is sound")
    }

    pub fn world(&self) -> World {
        let mut world = World::new();
        world.set_level(self.level());
        world
    }

    fn index(&self, cell: IVec2) -> Option<usize> {
        (cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.size).all()).then(|| (cell.y * self.size.x + cell.x) as usize)
    }

    fn cost_of(&self, cell: IVec2) -> u8 {
        self.index(cell).map_or(0, |index| self.costs[index])
    }

    pub fn cost_at(&self, point: Vec3) -> u8 {
        self.cost_of(point.xz().floor().as_ivec2())
    }

    /// The middles of all cells that are not walls.
    pub fn floors(&self) -> Vec<Vec3> {
        let cells = (0..self.size.y).flat_map(|y| (0..self.size.x).map(move |x| IVec2::new(x, y)));
        cells.filter(|&cell| self.cost_of(cell) > 0).map(middle).collect()
    }

    /// The cost of the cheapest way by eight neighbours that cuts no corner, by Dijkstra's search.
    pub fn cheapest(&self, from: Vec3, to: Vec3) -> Option<f32> {
        let [from, to] = [from, to].map(|end| end.xz().floor().as_ivec2());
        let mut least = vec![u64::MAX; self.costs.len()];
        let mut frontier = BinaryHeap::new();
        if self.cost_of(from) > 0 {
            frontier.push(Reverse((0, from.to_array())));
        }
        while let Some(Reverse((cost, cell))) = frontier.pop() {
            let cell = IVec2::from(cell);
            if cell == to {
                return Some(cost as f32 / 1000.0);
            }
            if cost > least[self.index(cell)?] {
                continue;
            }
            for step in (0..9).map(|index| IVec2::new(index % 3, index / 3) - 1).filter(|&step| step != IVec2::ZERO) {
                if [step, step.with_x(0), step.with_y(0)].iter().all(|&step| self.cost_of(cell + step) > 0) {
                    let mean = (f32::from(self.cost_of(cell)) + f32::from(self.cost_of(cell + step))) * 500.0;
                    let onward = cost + (step.as_vec2().length() * mean) as u64;
                    let known = &mut least[self.index(cell + step)?];
                    if onward < *known {
                        *known = onward;
                        frontier.push(Reverse((onward, (cell + step).to_array())));
                    }
                }
            }
        }
        None
    }

    /// Points every 2 cm along `route`, each with the length that it stands for.
    fn samples(route: &[Vec3]) -> impl Iterator<Item = (Vec3, f32)> {
        route.windows(2).flat_map(|leg| {
            let (length, count) = (leg[0].distance(leg[1]), (leg[0].distance(leg[1]) * 50.0) as usize + 1);
            (0..count).map(move |at| (leg[0].lerp(leg[1], (at as f32 + 0.5) / count as f32), length / count as f32))
        })
    }

    /// The length of `route`, with each stretch times the cost of its cell.
    pub fn cost_along(&self, route: &[Vec3]) -> f32 {
        Self::samples(route).map(|(point, length)| f32::from(self.cost_at(point)) * length).sum()
    }

    /// Whether a disc of `radius` that follows `route` overlaps a wall.
    pub fn clips(&self, route: &[Vec3], radius: f32) -> bool {
        Self::samples(route).any(|(point, _)| {
            let [min, max] = [-radius, radius].map(|side| (point.xz() + side).floor().as_ivec2());
            let mut cells = (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| IVec2::new(x, y)));
            let gap = |cell: IVec2| point.xz().clamp(cell.as_vec2(), cell.as_vec2() + 1.0).distance(point.xz());
            cells.any(|cell| self.cost_of(cell) == 0 && gap(cell) <= radius)
        })
    }
}
