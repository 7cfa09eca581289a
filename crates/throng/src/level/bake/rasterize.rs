//! Rasterize: every column that a triangle touches becomes solid over the heights that the triangle has there.
//!
//! Nothing is sampled, so no wall is too thin to hold.

use std::ops::RangeInclusive;

use glam::{DVec3, IVec2, Vec2};

use super::merge::Piece;
use crate::level::chunk::{SLOPE_STEPS, Span};
use crate::level::frame::{Area, Frame, GRAZE, local};
use crate::level::{BakeSettings, Triangle};
use crate::math::Bounds;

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
    pub fn push(&self, column: IVec2, span: Span, pieces: &mut Vec<Piece>) {
        let [low, high] = self.heights;
        if span.top >= low && span.bottom <= high {
            let gentle = span.gentle && span.top <= high;
            let span = Span { bottom: span.bottom.max(low), top: span.top.min(high), gentle, ..span };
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
    let slope = if normal.y == 0.0 { [0; 2] } else { slope.to_array().map(|part| part.round() as i8) };

    let whole = Polygon::new(&canvas.project(triangle));
    let area = canvas.area;
    for z in whole.cells(2, normal.z, area.min.y..=area.max.y) {
        let row = whole.within(2, z);
        for x in row.cells(0, normal.x, area.min.x..=area.max.x) {
            let [bottom, top] = row.within(0, x).extent(1).map(|y| y as f32);
            if bottom <= top {
                canvas.push(IVec2::new(x, z), Span { bottom, top, slope, gentle, cost: 1 }, pieces);
            }
        }
    }
}

/// A triangle cut by up to four planes.
#[derive(Clone, Copy)]
struct Polygon {
    corners: [DVec3; 8],
    count: usize,
}

impl Polygon {
    fn new(corners: &[DVec3]) -> Self {
        let mut polygon = Self { corners: [DVec3::ZERO; 8], count: 0 };
        corners.iter().for_each(|&corner| polygon.push(corner));
        polygon
    }

    fn push(&mut self, corner: DVec3) {
        if let Some(free) = self.corners.get_mut(self.count) {
            *free = corner;
            self.count += 1;
        }
    }

    fn extent(&self, axis: usize) -> [f64; 2] {
        let parts = self.corners[..self.count].iter().map(|corner| corner[axis]);
        parts.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], part| [low.min(part), high.max(part)])
    }

    /// The cells along `axis` that the polygon reaches into. One lying on a border belongs to the cell behind it.
    fn cells(&self, axis: usize, normal: f64, among: RangeInclusive<i32>) -> RangeInclusive<i32> {
        let ([low, high], graze) = (self.extent(axis), f64::from(GRAZE));
        let (mut first, mut last) = ((low + graze).floor() as i32, (high - graze).floor() as i32);
        if first > last && self.count > 0 {
            first = if normal > 0.0 { last } else { first };
            last = first;
        }
        first.max(*among.start())..=last.min(*among.end())
    }

    /// The part in cell number `cell` along `axis`, or all of it if it only grazes that cell's border.
    fn within(&self, axis: usize, cell: i32) -> Self {
        let ([low, high], start) = (self.extent(axis), f64::from(cell));
        if high - low <= 2.0 * f64::from(GRAZE) {
            return *self;
        }
        self.cut(|corner| corner[axis] - start).cut(|corner| start + 1.0 - corner[axis])
    }

    /// The part where `depth` is not negative.
    fn cut(&self, depth: impl Fn(DVec3) -> f64) -> Self {
        let mut kept = Self::new(&[]);
        let corners = &self.corners[..self.count];
        for (&from, &to) in corners.last().into_iter().chain(corners).zip(corners) {
            let (before, after) = (depth(from), depth(to));
            if before * after < 0.0 {
                kept.push(from + (to - from) * (before / (before - after)));
            }
            if after >= 0.0 {
                kept.push(to);
            }
        }
        kept
    }
}
