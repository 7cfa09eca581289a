//! Floors: the tops of spans that are gentle enough and have headroom, and the steps and drops between them.

use glam::{IVec2, Vec3};

use crate::level::Level;
use crate::level::chunk::{Border, Floor, HEADROOM_STEPS};
use crate::level::fixture::PlacedZone;
use crate::level::frame::{WAYS, local, offset};
use crate::math::lift;

/// Heights that differ by less than this share of a cell count as equal, whatever the rounding of stored slopes.
const LEVEL: f32 = 0.04;

pub(super) fn find(level: &Level, chunk: u32) -> Vec<Floor> {
    let (spans, frame) = (&level.chunks[chunk as usize].spans, &level.frame);
    let zones = Vec::from_iter(level.zones_in(chunk).cloned());
    let floor = |(column, index): (usize, usize)| {
        let span = spans.items[index];
        let above = spans.items[..spans.range(column).end].get(index + 1);
        let room = above.map_or(f32::INFINITY, |above| above.bottom - span.top);
        let mut floor = Floor {
            height: span.top,
            slope: span.slope,
            headroom: (room * frame.scale * HEADROOM_STEPS).ceil() as u8,
            cost: span.cost
                * u8::from(level.settings.passes.floors && span.gentle && room >= level.settings.min_headroom),
            ..Floor::NONE
        };
        if floor.usable() {
            // The span's top is the surface's highest corner.
            floor = floor.lowered(frame.cell);
            floor.cost =
                cost(&zones, lift(frame.center(frame.corner(chunk) + offset(column)), floor.height), span.cost);
        }
        floor
    };
    spans.places().map(floor).collect()
}

/// The cost of a floor at `position`, whose `own` counts outside all `zones` that have one.
pub(super) fn cost(zones: &[PlacedZone], position: Vec3, own: u8) -> u8 {
    zones.iter().rev().find_map(|placed| placed.zone.cost.filter(|_| placed.holds(position))).map_or(own, u8::from)
}

pub(super) fn link(level: &Level, chunk: u32) -> Vec<Floor> {
    let (data, corner) = (&level.chunks[chunk as usize], level.frame.corner(chunk));
    let mut floors = data.floors.to_vec();
    for (column, index) in data.spans.places().filter(|&(_, index)| data.floors[index].usable()) {
        let above = data.spans.items[..data.spans.range(column).end].get(index + 1);
        let room = [data.spans.items[index].top, above.map_or(f32::INFINITY, |above| above.bottom)];
        let link = |way| link_towards(level, corner + offset(column), &data.floors[index], room, way);
        floors[index].links = std::array::from_fn(link);
    }
    floors
}

/// What `floor`, which has empty space from `bottom` to `top`, meets along `way`. A step always has a step back.
fn link_towards(level: &Level, column: IVec2, floor: &Floor, [bottom, top]: [f32; 2], way: usize) -> Border {
    let (settings, next) = (&level.settings, column + WAYS[way]);
    let Some(chunk) = level.frame.chunk(next) else { return Border::CLIFF };
    let chunk = &level.chunks[chunk as usize];
    let (spans, floors) = (chunk.spans.column(local(next)), &chunk.floors[chunk.spans.range(local(next))]);
    let to_edge = WAYS[way].as_vec2() * level.frame.cell * 0.5;
    let step = settings.max_step + LEVEL * level.frame.cell;
    let edge = floor.height_at(to_edge);

    let mut link = Border::WALL;
    // Each gap of the next column, from the one under its first span to the one under the sky.
    for gap in 0..=spans.len() {
        let below = gap.checked_sub(1);
        let low = below.map_or(f32::NEG_INFINITY, |below| spans[below].top);
        let high = spans.get(gap).map_or(f32::INFINITY, |above| above.bottom);
        if high.min(top) - low.max(bottom) < settings.min_headroom {
            continue;
        }
        let ground = below.filter(|&below| floors[below].usable());
        let rise = ground.map_or(low, |ground| floors[ground].height_at(-to_edge)) - edge;
        match ground {
            Some(ground) if rise.abs() <= step => return Border::step(ground),
            Some(ground) if rise < 0.0 && -rise <= settings.max_drop => link = Border::drop(ground),
            _ if rise < 0.0 && link == Border::WALL => link = Border::CLIFF,
            _ => {}
        }
    }
    link
}
