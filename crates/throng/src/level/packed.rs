//! Terrain in seven bytes a cell. No two of its chunks are alike, so they cannot be shared, but each column holds one
//! span, and its floors differ in little but height and slope.

use std::sync::Arc;

use super::chunk::{Floor, Span, Stacks};
use super::frame::{COLUMNS, SIDE};

/// The steps in a metre. Terrain is baked to whole ones, outwards, so that packing it loses nothing.
const STEPS: f32 = 256.0;
/// With more kinds than this, packing would save little.
const MAX_KINDS: usize = 128;

/// All of a cell but its heights and its slope.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Kind {
    floor: Floor,
    /// Whether the floor's middle is below the span's top, by its slope.
    is_lowered: bool,
    gentle: bool,
    cost: u8,
}

#[derive(Clone, Copy, Debug, Default)]
struct Column {
    /// In steps above the chunk's base.
    bottom: u16,
    top: u16,
    slope: [i8; 2],
}

#[derive(Debug)]
pub(crate) struct Packed {
    base: f32,
    cell: f32,
    columns: [Column; COLUMNS],
    kind_of: [u8; COLUMNS],
    kinds: Box<[Kind]>,
}

/// Whether each column holds one span, and most lie at another height than both their neighbours before them.
fn is_terrain(spans: &Stacks<Span>) -> bool {
    let (side, tops) = (SIDE as usize, |column: usize| spans.items[column].top);
    let is_uneven = |&column: &usize| tops(column) != tops(column - 1) && tops(column) != tops(column - side);
    spans.has_one_each() && (side..COLUMNS).filter(is_uneven).count() > COLUMNS / 4
}

/// Thickens `spans` to whole steps if they are terrain, within `heights`.
pub(super) fn round(spans: &mut Stacks<Span>, [low, high]: [f32; 2]) {
    if is_terrain(spans) {
        for span in Arc::make_mut(&mut spans.items) {
            span.bottom = ((span.bottom * STEPS).floor() / STEPS).max(low) + 0.0;
            span.top = ((span.top * STEPS).ceil() / STEPS).min(high) + 0.0;
        }
    }
}

impl Packed {
    /// Nothing, unless they are terrain and would come back exactly.
    pub fn new(spans: &Stacks<Span>, floors: &[Floor], cell: f32) -> Option<Self> {
        let base = is_terrain(spans).then(|| spans.items.iter().map(|span| span.bottom).fold(f32::MAX, f32::min))?;
        let (mut columns, mut kind_of, mut kinds) = ([Column::default(); COLUMNS], [0; COLUMNS], Vec::new());
        for (place, (span, floor)) in spans.items.iter().zip(floors).enumerate() {
            let [bottom, top] = [span.bottom, span.top].map(|height| ((height - base) * STEPS) as u16);
            let (is_lowered, floor) = (floor.height != span.top, Floor { height: 0.0, slope: [0; 2], ..*floor });
            let kind = Kind { floor, is_lowered, gentle: span.gentle, cost: span.cost };
            let number = kinds.iter().rposition(|known| *known == kind).unwrap_or(kinds.len());
            if number == kinds.len() {
                kinds.push(kind);
            }
            (columns[place], kind_of[place]) = (Column { bottom, top, slope: span.slope }, number as u8);
        }
        let packed = (kinds.len() <= MAX_KINDS).then(|| Self { base, cell, columns, kind_of, kinds: kinds.into() })?;
        (0..COLUMNS).all(|at| packed.span(at) == spans.items[at] && packed.floor(at) == floors[at]).then_some(packed)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.kinds)
    }

    fn height(&self, steps: u16) -> f32 {
        self.base + f32::from(steps) * (1.0 / STEPS)
    }

    fn kind(&self, column: usize) -> &Kind {
        &self.kinds[usize::from(self.kind_of[column])]
    }

    pub fn span(&self, column: usize) -> Span {
        let (Column { bottom, top, slope }, &Kind { gentle, cost, .. }) = (self.columns[column], self.kind(column));
        Span { bottom: self.height(bottom), top: self.height(top), slope, gentle, cost }
    }

    pub fn floor(&self, column: usize) -> Floor {
        let (Column { top, slope, .. }, kind) = (self.columns[column], self.kind(column));
        let floor = Floor { height: self.height(top), slope, ..kind.floor };
        if kind.is_lowered { floor.lowered(self.cell) } else { floor }
    }

    /// Its floors with no height or slope, each at least once.
    pub fn kinds_of_floor(&self) -> impl Iterator<Item = &Floor> {
        self.kinds.iter().map(|kind| &kind.floor)
    }

    /// A floor with no height or slope, and its slope.
    pub fn parts(&self, column: usize) -> (&Floor, &[i8; 2]) {
        (&self.kind(column).floor, &self.columns[column].slope)
    }
}
