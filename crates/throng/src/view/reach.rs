//! Where a group can go from a point, floor by floor.

use std::collections::BTreeMap;

use glam::{IVec2, Vec3};

use crate::agents::Movement;
use crate::error::{Error, check_position};
use crate::id::GroupId;
use crate::level::Cell;
use crate::nav::{Airspace, Class, Node, floor_of};
use crate::world::World;

/// In a level of more columns, only every second, third or so is looked at.
const MOST_COLUMNS: i64 = 1 << 20;
/// Floors whose heights differ by less are shown as one strip.
const EVEN: f32 = 0.02;
/// The blocks of air over a floor that are tried for a flyer. The lowest may hold the floor itself.
const BLOCKS_ABOVE: i32 = 3;

/// Whether a group can get to a floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// A way leads there.
    Reached,
    /// Its body fits there, but no way leads there.
    CutOff,
    /// Its body does not fit there, or it is not admitted.
    Barred,
}

/// A row of even floors along x that are alike in their [`Reach`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Strip {
    /// Its corner with the least x and z.
    pub corner: Vec3,
    /// Its size along x.
    pub length: f32,
    /// Its size along z.
    pub width: f32,
    /// Whether the group can get there.
    pub reach: Reach,
}

/// All the floors of the world's level, by whether `group` can get to each from the floor at `from`.
pub fn reach(world: &World, group: GroupId, from: Vec3) -> Result<Vec<Strip>, Error> {
    check_position("from", from)?;
    let (level, settings) = (&world.level, &world.state.groups.get(group)?.settings);
    if level.is_endless() {
        return Ok(Vec::new());
    }
    let air = Airspace::new(level);
    let flies = settings.movement == Movement::Fly;
    if flies && (air.layers == 0 || !level.has_height()) {
        return Ok(strips(world, |_| Reach::Reached));
    }
    world.state.nav.with_graph(level, Class::new(settings, level), &world.runtime.workers, |graph, _| {
        let node_of = |cell: Cell| {
            if !flies {
                return Some(Node::from(cell)).filter(|&node| graph.has(node));
            }
            let block = air.block(level.position(cell));
            (0..BLOCKS_ABOVE).filter_map(|up| air.node(block.with_y(block.y + up))).find(|&node| graph.has(node))
        };
        let ground = floor_of(level, from).map_or(from, |floor| floor.1);
        let start = level.nearest_floor(ground, 2.0 + settings.radius, |cell| node_of(cell).is_some());
        let start = start.and_then(|(cell, _)| node_of(cell)).ok_or(Error::NoFloorNear { position: from })?;
        let mut is_reached = BTreeMap::new();
        Ok(strips(world, |cell| {
            let Some(node) = node_of(cell) else { return Reach::Barred };
            let joins = || graph.joins(start, node) == Some(true);
            if *is_reached.entry(graph.sector(node)).or_insert_with(joins) { Reach::Reached } else { Reach::CutOff }
        }))
    })
}

fn strips(world: &World, mut reach_of: impl FnMut(Cell) -> Reach) -> Vec<Strip> {
    let (level, frame) = (&world.level, &world.level.frame);
    let area = frame.whole();
    let columns = (area.max - area.min + 1).as_i64vec2().element_product();
    let stride = (columns / MOST_COLUMNS).isqrt() as usize + 1;
    let width = stride as f32 * frame.cell;
    let mut strips = Vec::<Strip>::new();
    for z in (area.min.y..=area.max.y).step_by(stride) {
        // The strips that reach the last column, and those that reach this one.
        let (mut open, mut next) = (Vec::<usize>::new(), Vec::new());
        for column in (area.min.x..=area.max.x).step_by(stride).map(|x| IVec2::new(x, z)) {
            for (cell, floor) in level.floors_in(column).filter(|(_, floor)| floor.usable()) {
                let reach = reach_of(cell);
                let goes_on = |strip: &Strip| strip.reach == reach && (strip.corner.y - floor.height).abs() < EVEN;
                let place = open.iter().copied().find(|&place| goes_on(&strips[place])).unwrap_or(strips.len());
                if place == strips.len() {
                    let corner = crate::math::lift(frame.center(column) - 0.5 * frame.cell, floor.height);
                    strips.push(Strip { corner, length: 0.0, width, reach });
                }
                strips[place].length += width;
                next.push(place);
            }
            std::mem::swap(&mut open, &mut next);
            next.clear();
        }
    }
    strips
}
