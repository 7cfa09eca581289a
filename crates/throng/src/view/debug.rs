//! A level's cells and sectors, a field's directions and the cached routes, for debug drawing.

use glam::Vec3;

use crate::id::{GoalId, GroupId};
use crate::level::{Area, Level};
use crate::math::{Bounds, lift};
use crate::nav::Flow;
use crate::world::World;

/// What a [`Voxel`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VoxelKind {
    /// The solid stretches of each column.
    Solid,
    /// The places to stand.
    Floor,
    /// The places to climb.
    Wall,
    /// What shut doors and obstacles fill.
    Door,
    /// The solid blocks of the sight grid.
    Sight,
    /// The solid blocks of the flight grid.
    Flight,
}

/// A box to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Voxel {
    /// The space it takes.
    pub bounds: Bounds,
    /// Which way a floor or wall faces; otherwise zero.
    pub normal: Vec3,
}

/// The way that a field leads from one place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Arrow {
    /// The place.
    pub position: Vec3,
    /// The way, as long as the distance between places.
    pub direction: Vec3,
    /// Whether the way reaches a target.
    pub routed: bool,
}

fn columns_round(level: &Level, center: Vec3, radius: f32) -> Area {
    let frame = &level.frame;
    Area { min: frame.column(center - radius), max: frame.column(center + radius) }.intersection(frame.whole())
}

/// The voxels of one kind whose columns are within `radius` of `center` along x and z.
pub fn voxels(level: &Level, kind: VoxelKind, center: Vec3, radius: f32) -> Vec<Voxel> {
    let (frame, mut found) = (&level.frame, Vec::new());
    for column in columns_round(level, center, radius).columns() {
        let Some(number) = frame.chunk(column) else { continue };
        let (chunk, local) = (&level.chunks[number as usize], crate::level::local(column));
        let corner = frame.center(column) - frame.cell * 0.5;
        let mut add = |[bottom, top]: [f32; 2], cells: u32, normal| {
            let bounds = Bounds { min: lift(corner, bottom), max: lift(corner + frame.cell * cells as f32, top) };
            found.push(Voxel { bounds, normal });
        };
        let heights = |layers: [u16; 2], factor: u32| {
            layers.map(|layer| frame.origin.y + (u32::from(layer) * factor) as f32 * frame.cell)
        };
        match kind {
            VoxelKind::Solid => level.spans(column).for_each(|span| add([span.bottom, span.top], 1, Vec3::ZERO)),
            VoxelKind::Door => level
                .props_in(number)
                .flat_map(|door| door.column(local))
                .for_each(|span| add([span.bottom, span.top], 1, Vec3::ZERO)),
            VoxelKind::Floor => {
                for (_, floor) in level.floors_in(column).filter(|(_, floor)| floor.usable()) {
                    add([floor.height; 2], 1, lift(-floor.gradient(), 1.0).normalize());
                }
            }
            VoxelKind::Wall => {
                chunk
                    .walls
                    .column(local)
                    .iter()
                    .for_each(|wall| add(heights([wall.layer, wall.layer + 1], 1), 1, wall.normal.get()));
            }
            VoxelKind::Sight | VoxelKind::Flight => {
                let (blocks, factor) = match kind {
                    VoxelKind::Sight => (&chunk.sight, level.settings.sight_factor),
                    _ => (&chunk.flight, level.settings.flight_factor),
                };
                blocks.column(local).iter().for_each(|&layers| add(heights(layers, factor), factor, Vec3::ZERO));
            }
        }
    }
    found
}

/// The field that `group` chases targets by, in the chunks within `radius` of `center` where it has been built.
pub fn field_arrows(world: &World, group: GroupId, center: Vec3, radius: f32) -> Vec<Arrow> {
    let (level, Ok(group)) = (&world.level, world.state.groups.get(group)) else { return Vec::new() };
    let network = &world.state.nav.networks[group.graph];
    let mut hunts = (0..GoalId::PRIORITIES).rev().map(|priority| GoalId::hunt(group.settings.team, priority));
    let Some(field) = hunts.find_map(|hunt| network.field(hunt)) else { return Vec::new() };
    let mut arrows = Vec::new();
    for chunk in level.frame.chunks_in(columns_round(level, center, radius)) {
        network.graph.for_nodes(level, chunk, |node, position, spacing| {
            if let Some(guide) = field.peek(node, position).filter(|guide| guide.bits & Flow::KNOWN != 0) {
                arrows.push(Arrow {
                    position,
                    direction: guide.direction * spacing,
                    routed: guide.bits & Flow::NO_ROUTE == 0,
                });
            }
        });
    }
    arrows
}

/// A floor, and the sector that it is in.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SectorCell {
    /// Its middle.
    pub position: Vec3,
    /// The number of its sector.
    pub sector: u32,
}

/// The floors or blocks that `group` fits on, in the chunks within `radius` of `center`.
pub fn sectors(world: &World, group: GroupId, center: Vec3, radius: f32) -> Vec<SectorCell> {
    let Ok(group) = world.state.groups.get(group) else { return Vec::new() };
    let (level, graph, mut cells) = (&world.level, &world.state.nav.networks[group.graph].graph, Vec::new());
    for chunk in level.frame.chunks_in(columns_round(level, center, radius)) {
        graph.for_nodes(level, chunk, |node, position, _| {
            cells.extend(graph.sector(node).map(|sector| SectorCell { position, sector }))
        });
    }
    cells
}

/// Up to `most` of the cached routes that `group` can be served, the latest used first.
pub fn cached_routes(world: &World, group: GroupId, most: usize) -> Vec<Vec<Vec3>> {
    let Ok(group) = world.state.groups.get(group) else { return Vec::new() };
    let ground = world.state.nav.ground(&world.level, group, group.graph);
    let open = world
        .state
        .nav
        .cache
        .routes()
        .filter(|&(graph, route)| graph == ground.graph.number && ground.is_open(route, 0));
    open.take(most).map(|(_, route)| ground.drape(route)).collect()
}
