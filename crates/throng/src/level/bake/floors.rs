//! Floors: the tops of spans that are gentle enough and have headroom, and the steps and drops between them.

use std::sync::Arc;

use glam::Vec3;

use super::vicinity::Vicinity;
use crate::level::Level;
use crate::level::chunk::{Border, Floor, HEADROOM_STEPS, Span};
use crate::level::fixture::PlacedZone;
use crate::level::frame::{COLUMNS, WAYS, offset};
use crate::math::{floor_small, lift, max, min};

/// Heights that differ by less than this share of a cell count as equal, whatever the rounding of stored slopes.
const LEVEL: f32 = 0.04;

pub(super) fn find(level: &Level, chunk: u32) -> Arc<[Floor]> {
    let (spans, frame) = (&level.chunks[chunk as usize].spans, &level.frame);
    let (zones, corner) = (Vec::from_iter(level.zones_in(chunk).cloned()), frame.corner(chunk));
    let floor = |column: usize, index: usize| {
        let span = spans.items[index];
        let above = spans.items[..spans.range(column).end].get(index + 1);
        let room = above.map_or(f32::INFINITY, |above| above.bottom - span.top);
        let mut floor = Floor {
            height: span.top,
            slope: span.slope,
            headroom: -floor_small(-min(room * frame.scale * HEADROOM_STEPS, 255.0)) as u8,
            cost: span.cost
                * u8::from(level.settings.passes.floors && span.gentle && room >= level.settings.min_headroom),
            ..Floor::NONE
        };
        if floor.usable() {
            // The span's top is the surface's highest corner.
            floor = floor.lowered(frame.cell);
            floor.cost = cost(&zones, lift(frame.center(corner + offset(column)), floor.height), span.cost);
        }
        floor
    };
    let mut floors = Vec::with_capacity(spans.items.len());
    for column in 0..COLUMNS {
        floors.extend(spans.range(column).map(|index| floor(column, index)));
    }
    floors.into()
}

/// The cost of a floor at `position`, whose `own` counts outside all `zones` that have one.
pub(super) fn cost(zones: &[PlacedZone], position: Vec3, own: u8) -> u8 {
    zones.iter().rev().find_map(|placed| placed.zone.cost.filter(|_| placed.holds(position))).map_or(own, u8::from)
}

/// A copy of the floors of `chunk`, which `change` is given if there are any.
pub(super) fn changed(level: &Level, chunk: u32, change: impl FnOnce(&Vicinity, &mut [Floor])) -> Arc<[Floor]> {
    let mut floors = level.chunks[chunk as usize].floors.clone();
    if !floors.is_empty() {
        change(&Vicinity::of(level, chunk), Arc::make_mut(&mut floors));
    }
    floors
}

pub(super) fn link(level: &Level, chunk: u32) -> Arc<[Floor]> {
    changed(level, chunk, |vicinity, floors| {
        link_where(level, vicinity, floors, |_| true);
        if level.settings.passes.dangling {
            super::dangling::floors(floors);
        }
    })
}

/// Links again what may have led down to a dangling floor. No step leads to one, and a wall stays a wall.
pub(super) fn relink(level: &Level, chunk: u32) -> Arc<[Floor]> {
    let leads_down = |link: Border| link.as_step().is_none() && link != Border::WALL;
    let floors = &level.chunks[chunk as usize].floors;
    if !floors.iter().any(|floor| floor.links.into_iter().any(leads_down)) {
        return floors.clone();
    }
    changed(level, chunk, |vicinity, floors| link_where(level, vicinity, floors, leads_down))
}

fn link_where(level: &Level, vicinity: &Vicinity, floors: &mut [Floor], is_due: impl Fn(Border) -> bool) {
    let mut floors = floors.iter_mut();
    for column in (0..COLUMNS).map(offset) {
        let spans = vicinity.column(column).0;
        if spans.is_empty() {
            continue;
        }
        let beside = WAYS.map(|step| vicinity.column(column + step));
        for ((layer, span), floor) in spans.iter().enumerate().zip(&mut floors).filter(|(_, floor)| floor.usable()) {
            let room = [span.top, spans.get(layer + 1).map_or(f32::INFINITY, |above| above.bottom)];
            for (way, next) in beside.into_iter().enumerate() {
                if is_due(floor.links[way]) {
                    floor.links[way] = link_towards(level, next, (layer, floor), room, way);
                }
            }
        }
    }
}

/// What `floor`, which has empty space from `bottom` to `top`, meets in the next column along `way`. A step always has
/// a step back.
#[inline(always)]
fn link_towards(
    level: &Level,
    (spans, floors): (&[Span], &[Floor]),
    (layer, floor): (usize, &Floor),
    [bottom, top]: [f32; 2],
    way: usize,
) -> Border {
    let settings = &level.settings;
    let to_edge = WAYS[way].as_vec2() * level.frame.cell * 0.5;
    let step = settings.max_step + LEVEL * level.frame.cell;
    let edge = floor.height_at(to_edge);

    // Most floors go on at the same place in the next column, with no room under it.
    if let (Some(span), Some(next)) = (spans.get(layer), floors.get(layer)) {
        let ceiling = spans.get(layer + 1).map_or(top, |above| min(above.bottom, top));
        if (span.bottom - bottom < settings.min_headroom)
            & (ceiling - max(span.top, bottom) >= settings.min_headroom)
            & next.usable()
            & ((next.height_at(-to_edge) - edge).abs() <= step)
        {
            return Border::step(layer);
        }
    }
    let mut link = Border::WALL;
    // Each gap of the next column, from the one under its first span to the one under the sky.
    for gap in 0..=spans.len() {
        let below = gap.checked_sub(1);
        let low = below.map_or(f32::NEG_INFINITY, |below| spans[below].top);
        let high = spans.get(gap).map_or(f32::INFINITY, |above| above.bottom);
        if min(high, top) - max(low, bottom) < settings.min_headroom {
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
