//! What only a 2D level has: a grid of cells that scripts can address.

use throng::glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use throng::{Bounds, Edit, Error, Geometry, Grid, Level, Terrain};

use crate::bake::sources::{Filter, Sources2D};
use crate::bake::{Failure, Order, Recipe};
use crate::driver::Graphs;
use crate::nodes::prelude::*;

const PIXELS: Space2D = Space2D { unit: 1.0 };
/// Geometry that reaches less than this share of a cell into a cell does not make the grid larger.
const GRAZE: f32 = 1.0 / 256.0;
/// That of the FNV hash.
const HASH_FACTOR: u64 = 0x100_0000_01b3;

#[godot_api(secondary)]
impl ThrongLevel2D {
    /// Makes the level a grid of [param size] cells, with no bake. Cell (0, 0) starts at the level's origin. The call
    /// blocks until the level is ready.
    ///
    /// [param costs] holds one value for each cell, row by row. Values from 1 to 255 multiply the pathfinding cost. 0
    /// is a wall, as is everything outside the grid.
    #[func]
    fn set_grid(&mut self, size: Vector2i, costs: PackedByteArray) {
        let grid = Grid { origin: Vec2::ZERO, cell_size: 0.0, size: IVec2::new(size.x, size.y), costs: costs.to_vec() };
        let laid = self.lay(grid);
        report(&self.base(), "set_grid", laid);
    }

    /// Sets the pathfinding cost of one cell at once, from 1 to 255. A cost of 0 makes the cell a wall, and moves any
    /// agent out of it.
    #[func]
    fn set_cell_cost(&mut self, cell: Vector2i, cost: i64) {
        self.paint_cells("set_cell_cost", &[cell], cost);
    }

    /// Like [method set_cell_cost], for many cells in one edit. If any cell is outside the level, the whole call is
    /// refused. A variable that you pass as [param cells] must be typed as [code]Array[Vector2i][/code].
    #[func]
    fn set_cells_cost(&mut self, cells: Array<Vector2i>, cost: i64) {
        self.paint_cells("set_cells_cost", &Vec::from_iter(cells.iter_shared()), cost);
    }

    /// The present pathfinding cost of a cell, including obstacles, doors and zones. A wall, or a cell outside the
    /// level, reads as 0.
    #[func]
    fn get_cell_cost(&self, cell: Vector2i) -> i64 {
        self.get_cost(self.get_cell_position(cell))
    }

    /// The cell that holds the global [param position].
    #[func]
    fn get_cell_at(&self, position: Vector2) -> Vector2i {
        let (origin, side) = self.lattice();
        ((position - origin) / side).floor().to_vector2i()
    }

    /// The global position of the middle of [param cell].
    #[func]
    fn get_cell_position(&self, cell: Vector2i) -> Vector2 {
        let (origin, side) = self.lattice();
        origin + (cell.to_vector2() + Vector2::splat(0.5)) * side
    }
}

/// `cells` as a few rectangles, each by its first and last cell. They are fewer to record and to send.
fn blocks_of(cells: &[Vector2i]) -> Vec<[Vector2i; 2]> {
    let mut cells = cells.to_vec();
    cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
    cells.dedup();
    let runs = cells.chunk_by(|a, b| a.y == b.y && a.x + 1 == b.x);
    let mut runs = Vec::from_iter(runs.map(|run| [run[0], run[run.len() - 1]]));
    runs.sort_unstable_by_key(|[first, last]| (first.x, last.x, first.y));
    let stacks = runs.chunk_by(|a, b| (a[0].x, a[1].x) == (b[0].x, b[1].x) && a[0].y + 1 == b[0].y);
    let mut blocks = Vec::from_iter(stacks.map(|stack| [stack[0][0], stack[stack.len() - 1][1]]));
    // A rectangle may reach out of the level, but these by themselves may not.
    if blocks.len() < cells.len() {
        let across = [cells.iter().min_by_key(|cell| cell.x), cells.iter().max_by_key(|cell| cell.x)];
        blocks.splice(..0, across.into_iter().chain([cells.first(), cells.last()]).flatten().map(|&cell| [cell; 2]));
    }
    blocks
}

impl ThrongLevel2D {
    /// The corner of cell (0, 0), and the side of a cell: those of the bake, if there is one.
    fn lattice(&self) -> (Vector2, f32) {
        let origin = Space2D::global_transform(&self.base()).origin;
        let Some(level) = &self.level else { return (origin, self.cell_size as f32) };
        let (corner, side) = (PIXELS.vector(level.bounds().min), level.settings().cell_size);
        (corner + ((origin - corner) / side).round() * side, side)
    }

    fn lay(&mut self, grid: Grid) -> Result<(), String> {
        let grid = Grid { origin: PIXELS.position_of(&self.base()).xz(), cell_size: self.cell_size as f32, ..grid };
        let level = PIXELS.explained(Level::flat(&grid, &Geometry::default()))?;
        self.install(Some(level), Graphs::AtOnce)?;
        self.data = None;
        self.loaded = false;
        self.grid = Some(grid);
        Ok(())
    }

    /// Lays a script's grid again, with the costs that it has now, if the level's origin or cell size has changed.
    pub(super) fn follow_origin(&mut self) -> Result<(), String> {
        let place = (PIXELS.position_of(&self.base()).xz(), self.cell_size as f32);
        self.grid.clone().filter(|grid| (grid.origin, grid.cell_size) != place).map_or(Ok(()), |grid| self.lay(grid))
    }

    fn paint_cells(&mut self, call: &str, cells: &[Vector2i], cost: i64) {
        let blocks = Vec::from_iter(blocks_of(cells).iter().map(|ends| ends.map(|cell| self.get_cell_position(cell))));
        let edited = to_cost(cost).and_then(|cost| {
            self.edit(|space| {
                Edit::Costs(blocks.iter().map(|ends| (Bounds::of(ends.map(|end| space.point(end))), cost)).collect())
            })
        });
        report(&self.base(), call, edited);
    }

    /// Keeps a script's grid in step with an edit that was made in `space`.
    pub(super) fn note_costs(&mut self, boxes: &[(Bounds, u8)], space: Space2D) {
        let Some(grid) = &mut self.grid else { return };
        for &(bounds, cost) in boxes {
            let [min, max] =
                [bounds.min, bounds.max].map(|corner| (corner.xz() * space.unit - grid.origin) / grid.cell_size);
            let (min, max) = (min.floor().as_ivec2().max(IVec2::ZERO), max.ceil().as_ivec2().min(grid.size));
            for y in (min.y..max.y).filter(|_| min.x < max.x) {
                grid.costs[(y * grid.size.x + min.x) as usize..(y * grid.size.x + max.x) as usize].fill(cost);
            }
        }
    }

    /// The open cells of the lattice with a corner at `origin` that cover `bounds`.
    fn cover(bounds: Bounds, origin: Vector2, cell_size: f32) -> Result<Grid, Error> {
        let origin = Vec2::new(origin.x, origin.y);
        let [min, max] = [bounds.min, bounds.max].map(|corner| (corner.xz() - origin) / cell_size);
        let first = (min + GRAZE).floor();
        let size = ((max - GRAZE).ceil() - first).as_ivec2().max(IVec2::ONE);
        Ok(Grid { origin: origin + first * cell_size, cell_size, size, costs: vec![1; Grid::cells_in(size)?] })
    }

    pub(super) fn read_scene(&mut self) -> Result<Order, Failure> {
        let sources = self.gather(self.filter())?;
        let origin = Space2D::global_transform(&self.base()).origin;
        let chosen = Rect2::new(origin + self.bounds.position, self.bounds.size);
        let bounds = if chosen.size == Vector2::ZERO { sources.bounds() } else { PIXELS.bounds(chosen) };
        if bounds.is_empty() {
            return Err(Error::NoGeometry.into());
        }
        let mut grid = Self::cover(bounds, origin, self.cell_size as f32)?;
        sources.paint(&mut grid, &self.cost_layer).map_err(Failure::invalid)?;
        let mut terrains = sources.terrains(&grid, &self.speed_layer, &self.terrain_layer).map_err(Failure::invalid)?;
        terrains.retain(|run| run.1 != Terrain::default());
        let Sources2D { geometry, doors, .. } = sources;
        let source_hash = terrains.iter().fold(grid.fingerprint(&geometry), |hash, (run, terrain)| {
            let parts = [run.min.x, run.max.x, run.min.z, terrain.speed, terrain.kind.into()];
            parts.iter().fold(hash, |hash, part| hash.wrapping_mul(HASH_FACTOR) ^ u64::from(part.to_bits()))
        });
        Ok(Order {
            geometry,
            recipe: Recipe::Flat(grid, terrains),
            doors: self.paths_to(&doors),
            source_hash: Some(source_hash),
        })
    }

    /// The open cells of the level that `region` reaches into, and what the scene has near them.
    fn gather_region(&mut self, region: Rect2) -> Result<(Grid, Sources2D), Failure> {
        let ((origin, side), whole) = (self.lattice(), self.level.as_ref().ok_or(Error::NoLevel)?.bounds());
        let inside = PIXELS.bounds(region).intersection(whole);
        if inside.is_empty() || !region.is_finite() {
            return Err(Failure::invalid(
                PIXELS.explain(&Error::OutsideLevel { position: PIXELS.point(region.center()) }),
            ));
        }
        let sources = self.gather(Filter { tiles_near: Some(PIXELS.region(inside).grow(side)), ..self.filter() })?;
        Ok((Self::cover(inside, origin, side)?, sources))
    }

    /// Gives the cells in `region` the speeds and terrains that their tiles have now, if those are read.
    pub(super) fn repaint_terrain(&mut self, region: Rect2) -> Result<(), String> {
        if self.speed_layer.is_empty() && self.terrain_layer.is_empty() {
            return Ok(());
        }
        let (grid, sources) = self.gather_region(region).map_err(|failure| failure.reason)?;
        let runs = sources.terrains(&grid, &self.speed_layer, &self.terrain_layer)?;
        self.edit(|space| {
            let scaled =
                |(run, terrain): (Bounds, _)| (Bounds::of([run.min / space.unit, run.max / space.unit]), terrain);
            Edit::Terrain(runs.into_iter().map(scaled).collect())
        })
    }

    /// The cost that the scene now gives each cell in `region`.
    pub(super) fn read_region(&mut self, region: Rect2) -> Result<impl FnOnce(Space2D) -> Edit + use<>, Failure> {
        let (mut grid, sources) = self.gather_region(region)?;
        let (side, whole) = (grid.cell_size, self.level.as_ref().ok_or(Error::NoLevel)?.bounds());
        sources.paint(&mut grid, &self.cost_layer).map_err(Failure::invalid)?;
        let part = Level::flat(&grid, &sources.geometry.without_doors())?;
        Ok(move |space: Space2D| {
            let cells = (0..grid.costs.len() as i32).map(|index| IVec2::new(index % grid.size.x, index / grid.size.x));
            let middles = cells.map(|cell| (grid.origin + (cell.as_vec2() + 0.5) * side).extend(0.0).xzy());
            let middles = middles.filter(|&middle| whole.nearest(middle) == middle);
            Edit::Costs(middles.map(|middle: Vec3| (Bounds::of([middle / space.unit]), part.cost_at(middle))).collect())
        })
    }

    pub(super) fn filter(&self) -> Filter {
        let (layers, door_layers) = (self.collision_mask as u32, self.dynamic_mask as u32);
        Filter { collision: true, layers, door_layers, ..Filter::default() }
    }

    pub(super) fn check_settings(&mut self) -> Result<(), String> {
        if !(0.1..=1000.0).contains(&self.cell_size) {
            return Err(format!("cell_size is {}; use a number from 0.1 to 1000", self.cell_size));
        }
        self.follow_origin()
    }
}
