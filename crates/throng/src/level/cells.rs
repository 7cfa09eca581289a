//! Getting from one floor or wall cell to the next.

use glam::{IVec2, Vec3};

use super::Level;
use super::chunk::{Cell, Floor, Wall};
use super::frame::{DOWN, UP, WAYS, local};
use crate::math::lift;

impl Level {
    /// The floor numbered `layer` from the bottom of `column`.
    #[inline(always)]
    fn floor_in(&self, column: IVec2, layer: usize) -> Option<Cell> {
        let chunk = self.frame.chunk(column)?;
        let first = self.chunks[chunk as usize].spans.range(local(column)).start;
        Some(Cell { column, chunk, index: (first + layer) as u32 })
    }

    /// The tops of all spans in `column`, from the bottom up, usable or not.
    pub(crate) fn floors_in(&self, column: IVec2) -> impl Iterator<Item = (Cell, Floor)> {
        self.frame.chunk(column).into_iter().flat_map(move |chunk| {
            let data = &self.chunks[chunk as usize];
            let cell = move |index: usize| Some((Cell { column, chunk, index: index as u32 }, data.floor(index)?));
            data.spans.range(local(column)).filter_map(cell)
        })
    }

    /// The cell numbered `index` in the chunk under `position`, which must be in that cell's column.
    #[inline(always)]
    pub(crate) fn cell_at(&self, position: Vec3, index: u32) -> Option<Cell> {
        let column = self.frame.column(position);
        Some(Cell { column, chunk: self.frame.chunk(column)?, index })
    }

    /// The number of the lowest floor in the column of `position`, or of the next column's if it has none.
    pub(crate) fn first_cell(&self, position: Vec3) -> u32 {
        self.floor_in(self.frame.column(position), 0).map_or(0, |cell| cell.index)
    }

    /// Whether `cell` is a floor of its column, usable or not.
    pub(crate) fn has_floor(&self, cell: Cell) -> bool {
        if self.frame.chunk(cell.column) != Some(cell.chunk) {
            return false;
        }
        self.chunks[cell.chunk as usize].spans.range(local(cell.column)).contains(&(cell.index as usize))
    }

    /// Whether `cell` is a wall cell of its column.
    pub(crate) fn has_wall(&self, cell: Cell) -> bool {
        if self.frame.chunk(cell.column) != Some(cell.chunk) {
            return false;
        }
        let chunk = &self.chunks[cell.chunk as usize];
        let wall = (cell.index as usize).checked_sub(chunk.floor_count());
        wall.is_some_and(|wall| chunk.walls.range(local(cell.column)).contains(&wall))
    }

    /// The highest point of the floor `cell`.
    #[inline]
    pub(crate) fn top_of(&self, cell: Cell) -> f32 {
        self.chunks[cell.chunk as usize].span(cell.index as usize).top
    }

    /// `cell` must be a floor.
    #[inline(always)]
    pub(crate) fn floor(&self, cell: Cell) -> Floor {
        self.chunks[cell.chunk as usize].floor(cell.index as usize).expect("the cell is a floor")
    }

    /// The wall that `cell` is, if it is not a floor.
    #[inline]
    pub(crate) fn wall(&self, cell: Cell) -> Option<&Wall> {
        let chunk = &self.chunks[cell.chunk as usize];
        chunk.walls.items.get((cell.index as usize).checked_sub(chunk.floor_count())?)
    }

    /// The floor that a walker on the floor `cell` reaches by one step along `way`.
    #[inline(always)]
    pub(crate) fn step(&self, cell: Cell, way: usize) -> Option<Cell> {
        self.floor_in(cell.column + WAYS[way], self.floor(cell).links[way].as_step()?)
    }

    /// The floor that a walker on the floor `cell` reaches by dropping off along `way`.
    pub(crate) fn drop_from(&self, cell: Cell, way: usize) -> Option<Cell> {
        self.floor_in(cell.column + WAYS[way], self.floor(cell).links[way].as_drop()?)
    }

    /// The layer of a wall cell, or the first empty layer over a floor.
    #[inline]
    pub(crate) fn layer_of(&self, cell: Cell) -> i32 {
        match self.wall(cell) {
            Some(wall) => wall.layer.into(),
            None => self.frame.layer_above(self.top_of(cell)),
        }
    }

    /// The middle of a floor's surface or of a wall cell.
    #[inline(always)]
    pub(crate) fn position(&self, cell: Cell) -> Vec3 {
        let y = self.wall(cell).map_or_else(|| self.floor(cell).height, |wall| self.frame.height(wall.layer.into()));
        lift(self.frame.center(cell.column), y)
    }

    #[inline]
    pub(crate) fn wall_at(&self, column: IVec2, layer: i32) -> Option<Cell> {
        let chunk = self.frame.chunk(column)?;
        let data = &self.chunks[chunk as usize];
        let range = data.walls.range(local(column));
        let found = data.walls.items[range.clone()].binary_search_by_key(&layer, |wall| wall.layer.into()).ok()?;
        Some(Cell { column, chunk, index: (data.floor_count() + range.start + found) as u32 })
    }

    /// The cell that a climber reaches from `cell` along any of the six ways. It can always come back.
    pub(crate) fn climb(&self, cell: Cell, way: usize) -> Option<Cell> {
        let layer = self.layer_of(cell);
        let floor_at = |column, layer| {
            self.floors_in(column).find(|&(cell, floor)| floor.usable() && self.layer_of(cell) == layer)
        };
        let ledges = self.settings.passes.ledges;
        match (self.wall(cell), way) {
            (_, UP) => self.wall_at(cell.column, layer + 1).filter(|_| !self.is_solid(cell.column, layer)),
            (None, DOWN) => None,
            (None, _) => self.step(cell, way).or_else(|| {
                let open = ledges && !self.is_solid(cell.column, layer);
                self.wall_at(cell.column + WAYS[way], layer).filter(|_| open)
            }),
            (Some(_), DOWN) => self.wall_at(cell.column, layer - 1).or_else(|| {
                Some(floor_at(cell.column, layer - 1).filter(|_| !self.is_solid(cell.column, layer - 1))?.0)
            }),
            (Some(_), _) => self.wall_at(cell.column + WAYS[way], layer).or_else(|| {
                let (top, floor) = floor_at(cell.column + WAYS[way], layer).filter(|_| ledges)?;
                (floor.links[way ^ 1].as_step().is_none() && !self.is_solid(top.column, layer)).then_some(top)
            }),
        }
    }

    fn is_solid(&self, column: IVec2, layer: i32) -> bool {
        self.spans(column).any(|span| span.layers(&self.frame).contains(&layer))
    }
}
