//! Random points on a connected floor of a level.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::class::Class;
use super::footing::beside;
use super::goals::floor_of;
use super::graph::Graph;
use super::patch::cells;
use crate::agents::GroupSettings;
use crate::error::{Error, check, check_position};
use crate::level::{Cell, Level};
use crate::math::{Purpose, Random, SimdLevel, lift};
use crate::workers::{Spares, Workers};

/// The most points in one call.
const MAX_POINTS: f64 = 16_000_000.0;
/// A point is on the floor that is within this many metres of the ground under it.
const REACH: f32 = 2.0;

/// A part of a level's floor that a walker can cross both ways, ready to draw points from.
pub struct FloorPoints {
    level: Level,
    graph: Arc<Graph>,
    island: Option<u32>,
    /// Each chunk with any of that floor, and the number of its cells in that chunk and all before.
    chunks: Vec<(u32, u64)>,
    /// The cells, chunk by chunk, each as its column in the chunk and its index.
    cells: Vec<(u8, u16)>,
}

impl FloorPoints {
    /// Finds the largest such floor for a body of the default size, clear of walls; or, if that fits nowhere, for any body. Blocks.
    pub fn new(level: &Level) -> Result<Self, Error> {
        let workers = Workers::new(0)?;
        let tiny = GroupSettings { radius: 0.01, height: 0.01, ..GroupSettings::default() };
        let mut found = [GroupSettings::default(), tiny].into_iter().map(|body| Self::for_body(level, &body, &workers));
        found.find(|points| !points.cells.is_empty()).ok_or(Error::NoFloor)
    }

    fn for_body(level: &Level, body: &GroupSettings, workers: &Workers) -> Self {
        let mut graph = Graph::new(Class::new(body, level), level, SimdLevel::best());
        graph.build(level, usize::MAX, &Spares::default(), workers);
        let islands = &graph.islands().of_sector;
        let mut sizes = vec![0_u64; islands.len()];
        graph
            .sectors
            .iter()
            .zip(islands)
            .for_each(|(sector, &island)| sizes[island as usize] += u64::from(sector.size));
        let largest = (0..sizes.len() as u32).rev().max_by_key(|&island| sizes[island as usize]);
        Self::of_island(level, &Arc::new(graph), largest)
    }

    /// The floor of the same level that `point` is on, or nothing if that is this one. Blocks if it is another.
    pub fn other_at(&self, point: Vec3) -> Result<Option<Self>, Error> {
        check_position("the point", point)?;
        let ground = floor_of(&self.level, point).map_or(point, |(_, spot)| spot);
        let sector = beside(&self.level, &self.graph, ground, REACH).and_then(|cell| self.graph.sector(cell.into()));
        let island = sector.map(|sector| self.graph.islands().of_sector[sector as usize]);
        if island.is_some() && island == self.island {
            return Ok(None);
        }
        let other = island.map(|_| Self::of_island(&self.level, &self.graph, island));
        other.filter(|other| !other.cells.is_empty()).map(Some).ok_or(Error::NoFloorNear { position: point })
    }

    fn of_island(level: &Level, graph: &Arc<Graph>, island: Option<u32>) -> Self {
        let islands = &graph.islands().of_sector;
        let mut points =
            Self { level: level.clone(), graph: graph.clone(), island, chunks: Vec::new(), cells: Vec::new() };
        for chunk in 0..level.chunks.len() as u32 {
            let on_it =
                |cell: &Cell| graph.sector((*cell).into()).is_some_and(|id| Some(islands[id as usize]) == island);
            let clear = cells(level, &graph.class, chunk)
                .filter(on_it)
                .filter(|&cell| !graph.class.is_tight(level.floor(cell)));
            points.cells.extend(clear.map(|cell| (crate::level::local(cell.column) as u8, cell.index as u16)));
            if points.cells.len() as u64 > points.chunks.last().map_or(0, |last| last.1) {
                points.chunks.push((chunk, points.cells.len() as u64));
            }
        }
        points
    }

    /// The revision of the level that it was found in.
    pub fn revision(&self) -> u64 {
        self.level.revision()
    }

    /// The floor's area in square metres.
    pub fn area(&self) -> f32 {
        self.cells.len() as f32 * self.level.frame.cell * self.level.frame.cell
    }

    /// `count` points spread evenly at random over the floor. The same `seed` gives the same points.
    pub fn sample(&self, count: usize, seed: u64) -> Result<Vec<Vec3>, Error> {
        check("count", count as f64, 0.0, MAX_POINTS)?;
        let frame = &self.level.frame;
        let point = |number: usize| {
            let random = Random::new(seed, Purpose::FloorPoint, number as u64, 0);
            let pick = random.below(self.cells.len() as u64);
            let chunk = self.chunks[self.chunks.partition_point(|&(_, end)| end <= pick)].0;
            let (column, index) = self.cells[pick as usize];
            let column = frame.corner(chunk) + crate::level::offset(column.into());
            let within = Vec2::new(random.next().signed(), random.next().next().signed()) * 0.45 * frame.cell;
            self.level.on_floor(Cell { column, chunk, index: index.into() }, lift(frame.center(column) + within, 0.0))
        };
        Ok((0..count).map(point).collect())
    }
}
