//! One chunk unpacked for one class, as plain nodes and links. Sectors and tiles are built from patches, which is how
//! walkers, climbers and flyers share that code.

use glam::{Vec3, Vec3Swizzles};

use super::class::{Airspace, Class, Node};
use crate::agents::Movement;
use crate::level::{COLUMNS, Cell, Floor, Level, SIDE, WAYS, WAYS_3D, local, offset};
use crate::math::lift;

/// Stands for no link.
pub(super) const NONE: u32 = u32::MAX;

/// What a node is like underfoot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Footing {
    Open,
    /// A floor on which the body overlaps a wall.
    Tight,
    Wall,
}

/// A link that leaves the chunk, or is one-way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Exit {
    pub from: u32,
    pub way: usize,
    pub drop: bool,
    pub to: Node,
    /// Where `to` is, and what it is like.
    pub position: Vec3,
    pub footing: Footing,
}

#[derive(Default)]
pub(super) struct Patch {
    pub positions: Vec<Vec3>,
    pub footings: Vec<Footing>,
    /// What each node multiplies the cost of a way by.
    pub costs: Vec<u8>,
    /// Two-way links within the chunk, whether or not the class fits at either end.
    pub links: Vec<[u32; 6]>,
    pub exits: Vec<Exit>,
    /// The distance between neighbours, in metres.
    pub spacing: f32,
}

impl Patch {
    pub fn load(&mut self, level: &Level, class: &Class, chunk: u32) {
        self.positions.clear();
        self.footings.clear();
        self.costs.clear();
        self.links.clear();
        self.exits.clear();
        match class.movement {
            Movement::Fly => self.load_air(&Airspace::new(level), chunk),
            _ => self.load_surface(level, class, chunk),
        }
        if class.permit.has_costs_in(level.surfaces_of(chunk)) {
            for (index, cost) in (0..).zip(&mut self.costs) {
                *cost = class.permit.cost(level.surface(chunk, index), *cost);
            }
        }
    }

    fn load_surface(&mut self, level: &Level, class: &Class, chunk: u32) {
        self.spacing = level.frame.cell;
        let climbs = class.movement == Movement::Climb;
        let footing = |cell| match level.wall(cell) {
            Some(_) => Footing::Wall,
            None if class.is_tight(level.floor(cell)) => Footing::Tight,
            None => Footing::Open,
        };
        let data = &level.chunks[chunk as usize];
        let holds = if climbs && !data.walls.items.is_empty() { Holds::new(level, class, chunk) } else { Holds::ANY };
        let corner = level.frame.corner(chunk);
        let add = |patch: &mut Self, cell: Cell, floor: Option<Floor>| {
            let height = if climbs { level.layer_of(cell) } else { 0 };
            let (mut links, column) = ([NONE; 6], local(cell.column));
            let ways = match floor {
                Some(floor) if !floor.usable() => 0,
                _ if climbs && !data.walls.range(column).is_empty() => 6,
                _ => 4,
            };
            for (way, link) in links.iter_mut().enumerate().take(ways) {
                let layer = floor.and_then(|floor| floor.links.get(way)?.as_step());
                if let Some(layer) =
                    layer.filter(|_| (offset(column) + WAYS[way]).as_uvec2().max_element() < SIDE as u32)
                {
                    *link = (data.spans.range(local(cell.column + WAYS[way])).start + layer) as u32;
                    continue;
                }
                let to = if layer.is_some() {
                    level.step(cell, way)
                } else if climbs {
                    holds.may_lead(column, height, way).then(|| level.climb(cell, way)).flatten()
                } else {
                    level.drop_from(cell, way)
                };
                let (Some(to), drop) = (to, layer.is_none() && !climbs) else { continue };
                if to.chunk == chunk && !drop {
                    *link = to.index;
                } else {
                    let (position, footing) = (level.position(to), footing(to));
                    patch.exits.push(Exit { from: cell.index, way, drop, to: to.into(), position, footing });
                }
            }
            patch.push(level.position(cell), footing(cell), floor.map_or(1, |floor| floor.cost), links);
        };
        for column in 0..COLUMNS {
            let at = corner + offset(column);
            let is_inner = (offset(column) - 1).as_uvec2().max_element() < SIDE as u32 - 2;
            let has_walls = climbs && !data.walls.range(column).is_empty();
            for index in data.spans.range(column) {
                let floor = data.floor(index);
                match floor.filter(|floor| is_inner && !has_walls && floor.usable() && floor.steps_every_way()) {
                    // Most floors have four steps within the chunk.
                    Some(floor) => {
                        let mut links = [NONE; 6];
                        for (way, link) in floor.links.into_iter().enumerate() {
                            let next = data.spans.range(local(at + WAYS[way])).start;
                            links[way] = (next + link.as_step().unwrap_or(0)) as u32;
                        }
                        let footing = if class.is_tight(floor) { Footing::Tight } else { Footing::Open };
                        self.push(lift(level.frame.center(at), floor.height), footing, floor.cost, links);
                    }
                    None => add(self, Cell { column: at, chunk, index: index as u32 }, floor),
                }
            }
        }
        if climbs && !data.walls.items.is_empty() {
            for (column, index) in data.walls.places() {
                add(
                    self,
                    Cell { column: corner + offset(column), chunk, index: (index + data.floor_count()) as u32 },
                    None,
                );
            }
        }
    }

    #[inline(always)]
    fn push(&mut self, position: Vec3, footing: Footing, cost: u8, links: [u32; 6]) {
        self.positions.push(position);
        self.footings.push(footing);
        self.costs.push(cost);
        self.links.push(links);
    }

    fn load_air(&mut self, air: &Airspace, chunk: u32) {
        self.spacing = air.side;
        for (from, block) in (0..).zip(air.blocks(chunk)) {
            self.links.push(std::array::from_fn(|way| match air.node(block + WAYS_3D[way]) {
                Some(to) if to.chunk == chunk => to.index,
                Some(to) => {
                    let position = air.center(block + WAYS_3D[way]);
                    self.exits.push(Exit { from, way, drop: false, to, position, footing: Footing::Open });
                    NONE
                }
                None => NONE,
            }));
            self.positions.push(air.center(block));
            self.footings.push(Footing::Open);
            self.costs.push(1);
        }
    }

    /// Which storey of the chunk a node is in. Climbers' and flyers' sectors end at these, to stay compact.
    pub fn band(&self, level: &Level, class: &Class, node: usize) -> i32 {
        let height = self.positions[node].y - level.frame.origin.y + 0.25 * self.spacing;
        i32::from(class.movement != Movement::Walk) * (height / (self.spacing * SIDE as f32)) as i32
    }

    /// Turns the links between two sectors of this chunk into exits.
    pub fn cut(&mut self, chunk: u32, differ: impl Fn(usize, usize) -> bool) {
        for (from, links) in self.links.iter_mut().enumerate() {
            for (way, link) in links.iter_mut().enumerate() {
                if *link != NONE && differ(from, *link as usize) {
                    let index = std::mem::replace(link, NONE);
                    let (position, footing) = (self.positions[index as usize], self.footings[index as usize]);
                    let to = Node { chunk, index };
                    self.exits.push(Exit { from: from as u32, way, drop: false, to, position, footing });
                }
            }
        }
    }
}

/// For each column of a chunk, a bit for each layer in which a climber has a cell, wrapped round at 64. Most ways from a
/// wall lead nowhere, and this tells so sooner than the level.
struct Holds([u64; COLUMNS]);

impl Holds {
    const ANY: Self = Self([u64::MAX; COLUMNS]);

    fn new(level: &Level, class: &Class, chunk: u32) -> Self {
        let mut layers = [0; COLUMNS];
        for cell in cells(level, class, chunk) {
            layers[local(cell.column)] |= 1 << (level.layer_of(cell) & 63);
        }
        Self(layers)
    }

    #[inline(always)]
    fn may_lead(&self, column: usize, layer: i32, way: usize) -> bool {
        let to = offset(column) + WAYS_3D[way].xz();
        to.as_uvec2().max_element() >= SIDE as u32 || self.0[local(to)] >> ((layer + WAYS_3D[way].y) & 63) & 1 != 0
    }
}

/// The cells of `chunk` that a walker or climber has, in the order of their nodes.
pub(super) fn cells<'a>(level: &'a Level, class: &Class, chunk: u32) -> impl Iterator<Item = Cell> + use<'a> {
    let (data, corner) = (&level.chunks[chunk as usize], level.frame.corner(chunk));
    let climbs = class.movement == Movement::Climb && !data.walls.items.is_empty();
    let walls = climbs.then(|| data.walls.places().map(|(column, index)| (column, index + data.floor_count())));
    let places = data.spans.places().chain(walls.into_iter().flatten());
    places.map(move |(column, index)| Cell { column: corner + offset(column), chunk, index: index as u32 })
}
