//! Rasterize: every column that a triangle touches becomes solid over the heights that the triangle has there.
//!
//! Nothing is sampled, so no wall is too thin to hold.

use std::ops::Range;

use glam::{DVec2, DVec3, IVec2, Vec2, Vec3Swizzles};

use super::merge::Piece;
use crate::level::chunk::{SLOPE_STEPS, Span};
use crate::level::frame::{Area, Frame, GRAZE, SIDE, local};
use crate::level::{BakeSettings, Triangle};
use crate::math::{Bounds, max, min};

/// The part of one chunk that lies within the bake's bounds.
pub(super) struct Canvas<'a> {
    pub frame: &'a Frame,
    pub area: Area,
    heights: [f32; 2],
    /// The steepest rise that can be stood on.
    max_rise: f64,
}

impl<'a> Canvas<'a> {
    pub fn new(frame: &'a Frame, chunk: u32, bounds: Bounds, settings: &BakeSettings) -> Self {
        let graze = GRAZE * frame.cell;
        let inner = Area { min: frame.column(bounds.min + graze), max: frame.column(bounds.max - graze) };
        let inner = Area { min: inner.min.min(inner.max), max: inner.min.max(inner.max) };
        Self {
            frame,
            area: frame.chunk_area(chunk).intersection(inner),
            heights: [bounds.min.y - graze, bounds.max.y + graze],
            max_rise: libm::tan(f64::from(settings.max_slope).to_radians()) + 1e-4,
        }
    }

    /// The corners with x and z in cells from the frame's origin, and y still in metres.
    pub fn project(&self, triangle: &Triangle) -> [DVec3; 3] {
        let (origin, cell) = (self.frame.origin.as_dvec3().with_y(0.0), f64::from(self.frame.cell));
        triangle.map(|corner| (corner.as_dvec3() - origin) / DVec3::new(cell, 1.0, cell))
    }

    /// Adds the part of `span` that lies within the bounds. A top that the bounds cut off is no floor.
    #[inline(always)]
    pub fn push(&self, column: IVec2, span: Span, pieces: &mut Vec<Piece>) {
        let [low, high] = self.heights;
        if span.top >= low && span.bottom <= high {
            let gentle = span.gentle && span.top <= high;
            let span = Span { bottom: max(span.bottom, low), top: min(span.top, high), gentle, ..span };
            pieces.push((local(column) as u8, span));
        }
    }
}

/// Every column that anything within `bounds` could make solid.
pub(super) fn columns_of(bounds: Bounds, frame: &Frame) -> Area {
    let margin = frame.cell * 0.125;
    // Height does not count: triangles above or below the bounds still say which space is inside a solid.
    if bounds.min.x > bounds.max.x || bounds.min.z > bounds.max.z {
        return Area::EMPTY;
    }
    Area { min: frame.column(bounds.min - margin), max: frame.column(bounds.max + margin) }
}

/// False only if `triangle` passes `chunk` by more than a cell, seen from above.
pub(super) fn may_reach(triangle: &Triangle, frame: &Frame, chunk: u32) -> bool {
    let space = frame.space_over(frame.chunk_area(chunk).grown(1));
    let (low, high) = (space.min.xz().as_dvec2(), space.max.xz().as_dvec2());
    let corners = triangle.map(|corner| corner.xz().as_dvec2() - 0.5 * (low + high));
    (0..3).all(|edge| {
        let across = (corners[(edge + 1) % 3] - corners[edge]).perp();
        let sides = DVec3::from_array(corners.map(|corner| corner.dot(across)));
        let reach = 0.5 * (high - low).dot(across.abs());
        sides.min_element() <= reach && sides.max_element() >= -reach
    })
}

pub(super) fn run(canvas: &Canvas, triangle: &Triangle, pieces: &mut Vec<Piece>) {
    let [a, b, c] = triangle.map(|corner| corner.as_dvec3());
    let normal = (b - a).cross(c - a);
    if normal == DVec3::ZERO {
        return;
    }
    // Which way a triangle is wound does not decide whether it is a floor: many meshes are wound carelessly.
    let rise = if normal.y == 0.0 { DVec3::splat(f64::MAX) } else { -normal.with_y(0.0) / normal.y };
    let gentle = rise.length_squared() <= canvas.max_rise * canvas.max_rise;
    let slope = Vec2::new(rise.x as f32, rise.z as f32) * SLOPE_STEPS;
    let slope = if normal.y == 0.0 {
        [0; 2]
    } else {
        slope.to_array().map(|part| (f64::from(part) + 0.5_f64.copysign(part.into())) as i8)
    };

    let mut corners = canvas.project(triangle);
    for (first, second) in [(0, 1), (1, 2), (0, 1)] {
        if corners[second].z < corners[first].z {
            corners.swap(first, second);
        }
    }
    let ([a, b, c], area) = (corners, canvas.area);
    let sides = [Side::new(a, b), Side::new(b, c), Side::new(a, c)];
    let is_thin = c.z - a.z <= 2.0 * f64::from(GRAZE);
    for z in cells([a.z, c.z], normal.z, area.min.y..area.max.y + 1) {
        // The outline of the part in this row: where the triangle enters it and leaves it, and the corner between.
        let [near, far] = if is_thin { [a.z, c.z] } else { [higher(z.into(), a.z), lower((z + 1).into(), c.z)] };
        let enter = if near > b.z {
            sides[1].at(near)
        } else if near > a.z {
            sides[0].at(near)
        } else {
            a
        };
        let leave = if far < b.z {
            sides[0].at(far)
        } else if far < c.z {
            sides[1].at(far)
        } else {
            c
        };
        let between = if near <= b.z && b.z <= far { b } else { enter };
        let back = if far < c.z { sides[2].at(far) } else { c };
        let outline = [enter, between, leave, back, sides[2].at(near)].map(|corner| corner.truncate());

        let across = extent(outline.map(|corner| corner.x));
        let row = cells(across, normal.x, area.min.x..area.max.x + 1);
        let mut push = |x, [bottom, top]: [f64; 2]| {
            let span = Span { bottom: bottom as f32, top: top as f32, slope, gentle, cost: 1 };
            canvas.push(IVec2::new(x, z), span, pieces);
        };
        let (whole, cell) = (extent(outline.map(|corner| corner.y)), f64::from(row.start));
        let is_in_one =
            across[1] - across[0] <= 2.0 * f64::from(GRAZE) || (across[0] >= cell && across[1] <= cell + 1.0);
        if is_in_one || whole[0] == whole[1] || row.is_empty() {
            row.for_each(|x| push(x, whole));
            continue;
        }
        let mut heights = [[f64::INFINITY, f64::NEG_INFINITY]; SIDE as usize];
        let mut from = outline[4];
        for to in outline {
            if from != to {
                trace(from, to, &row, &mut heights);
            }
            from = to;
        }
        row.zip(&heights).filter(|(_, [bottom, top])| bottom <= top).for_each(|(x, &heights)| push(x, heights));
    }
}

/// A side of a triangle, from its end with the lower z.
struct Side {
    from: DVec3,
    /// For each cell along z.
    change: DVec3,
}

impl Side {
    fn new(from: DVec3, to: DVec3) -> Self {
        Self { from, change: if to.z > from.z { (to - from) / (to.z - from.z) } else { DVec3::ZERO } }
    }

    fn at(&self, z: f64) -> DVec3 {
        self.from + self.change * (z - self.from.z)
    }
}

/// Widens the `heights` of each cell of `row` to those of a line there. Its ends have an x and a height.
#[inline(always)]
fn trace(a: DVec2, b: DVec2, row: &Range<i32>, heights: &mut [[f64; 2]; SIDE as usize]) {
    let (left, right) = if a.x < b.x { (a, b) } else { (b, a) };
    let rise = (right.y - left.y) / (right.x - left.x);
    let at = |x: i32| left.y + rise * (f64::from(x) - left.x);
    // A point on a border is in the cells on both sides.
    let (first, last) = (-floor(-left.x) - 1, floor(right.x));
    let start = first.max(row.start);
    let mut before = if f64::from(start) > left.x { at(start) } else { left.y };
    for x in start..(last + 1).min(row.end) {
        let after = if f64::from(x + 1) < right.x { at(x + 1) } else { right.y };
        let [bottom, top] = &mut heights[(x - row.start) as usize];
        (*bottom, *top) = (lower(*bottom, lower(before, after)), higher(*top, higher(before, after)));
        before = after;
    }
}

/// Those of the cells `among` that something from `low` to `high` reaches into. One lying on a border belongs to the
/// cell behind it.
fn cells([low, high]: [f64; 2], normal: f64, among: Range<i32>) -> Range<i32> {
    let (mut first, mut last) = (floor(low + f64::from(GRAZE)), floor(high - f64::from(GRAZE)));
    if first > last {
        first = if normal > 0.0 { last } else { first };
        last = first;
    }
    first.max(among.start)..(last + 1).min(among.end)
}

fn extent(parts: [f64; 5]) -> [f64; 2] {
    parts.into_iter().fold([parts[0]; 2], |[low, high], part| [lower(low, part), higher(high, part)])
}

/// These three are the helpers of [`crate::math`] in double precision.
fn lower(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

fn higher(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

fn floor(x: f64) -> i32 {
    // Adding 1.5 × 2⁵² leaves the nearest integer in the low bits of the float.
    const RAISE: f64 = 6_755_399_441_055_744.0;
    let x = higher(lower(x, 1e9), -1e9);
    (x + RAISE).to_bits() as i32 - i32::from(x + RAISE - RAISE > x)
}
