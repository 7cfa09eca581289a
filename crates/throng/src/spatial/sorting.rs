//! The counting sort that keeps the moving rows in grid order, on any number of threads.
//!
//! The keys are cut into bands. First each piece of rows lists its rows by band. Then each band collects its rows from
//! all the pieces, and sorts them. Rows keep their order within a cell, so the cuts never show in the result.

use std::ops::Range;

use glam::Vec3;

use super::ROWS_PER_PIECE;
use crate::agents::{Body, Slots, SteeringState};
use crate::math::prefetch;

pub(super) const MOST_BANDS: usize = 64;
/// A band has about this many rows, which stay in the cache while it is sorted.
const ROWS_PER_BAND: usize = 2048;
/// A row is fetched from memory this many rows before it is copied.
const AHEAD: usize = 24;

/// How the keys are cut. The key of empty rows lies in a band after the last.
#[derive(Clone, Copy)]
pub(super) struct Bands {
    pub count: usize,
    shift: u32,
}

impl Bands {
    /// `keys` is a power of two, and at least [`MOST_BANDS`].
    pub fn new(keys: u32, rows: usize) -> Self {
        let count = (rows / ROWS_PER_BAND).next_power_of_two().min(MOST_BANDS);
        Self { count, shift: keys.ilog2() - count.ilog2() }
    }

    pub fn width(self) -> usize {
        1 << self.shift
    }
}

/// What the first pass finds of one piece of rows.
pub(super) struct Piece {
    pub keys: [u32; ROWS_PER_PIECE],
    pub corners: [Vec3; 2],
    /// Its rows by band, and where each band's begin.
    rows: [u16; ROWS_PER_PIECE],
    firsts: [u16; MOST_BANDS + 2],
}

impl Default for Piece {
    fn default() -> Self {
        Self { keys: [0; _], corners: [Vec3::ZERO; 2], rows: [0; _], firsts: [0; _] }
    }
}

impl Piece {
    /// Lists its first `count` rows by band. Most lie in long runs of one band.
    pub fn list(&mut self, count: usize, bands: Bands) {
        let runs = self.keys[..count].chunk_by(|a, b| (a ^ b) >> bands.shift == 0);
        let band_of = |run: &[u32]| (run[0] >> bands.shift) as usize;
        let mut next = [0; MOST_BANDS + 2];
        for run in runs.clone() {
            next[band_of(run) + 1] += run.len() as u16;
        }
        for band in 0..=bands.count {
            next[band + 1] += next[band];
        }
        self.firsts = next;
        let mut first = 0;
        for run in runs {
            let next = &mut next[band_of(run)];
            for (listed, row) in self.rows[usize::from(*next)..][..run.len()].iter_mut().zip(first..) {
                *listed = row;
            }
            *next += run.len() as u16;
            first += run.len() as u16;
        }
    }

    pub fn places(&self, band: usize) -> Range<usize> {
        self.firsts[band].into()..self.firsts[band + 1].into()
    }

    /// Its rows in `band`, each with its key.
    #[inline(always)]
    fn rows_in(&self, band: usize) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        let rows = self.rows[self.places(band)].iter().map(|&row| usize::from(row) % ROWS_PER_PIECE);
        rows.map(|row| (row, self.keys[row] as usize))
    }
}

/// One band's share of the sorted rows.
pub(super) struct Band<'a> {
    pub number: usize,
    pub first_row: usize,
    pub starts: &'a mut [u32],
    pub bodies: &'a mut [Body],
    pub steerings: &'a mut [SteeringState],
    pub slots: &'a mut [u32],
    pub keys: &'a mut [u32],
}

impl Band<'_> {
    /// Fills it from the unsorted rows. Returns the sum over its rows of how many share their key, themselves included.
    pub fn fill(self, pieces: &[Piece], bodies: &[Body], steerings: &[SteeringState], slots: &Slots) -> u64 {
        let (starts, order) = (self.starts, self.slots);
        let within = starts.len() - 1;
        // Count, sum to the end of each key's rows, then fill backwards, which leaves each key's start behind.
        starts.fill(0);
        let mut company = 0;
        for piece in pieces {
            for (_, key) in piece.rows_in(self.number) {
                company += u64::from(2 * starts[key & within] + 1);
                starts[key & within] += 1;
            }
        }
        let mut sum = self.first_row as u32;
        for start in &mut *starts {
            sum += *start;
            *start = sum;
        }
        for (number, piece) in pieces.iter().enumerate().rev() {
            for (row, key) in piece.rows_in(self.number).rev() {
                starts[key & within] -= 1;
                let place = starts[key & within] as usize - self.first_row;
                (order[place], self.keys[place]) = ((number * ROWS_PER_PIECE + row) as u32, key as u32);
            }
        }
        for (place, (body, steering)) in self.bodies.iter_mut().zip(self.steerings).enumerate() {
            if let Some(&later) = order.get(place + AHEAD) {
                prefetch(bodies, later as usize + 1);
                prefetch(steerings, later as usize + 1);
            }
            let from = order[place] as usize;
            let slot = steerings[from].slot;
            *body = bodies[from];
            *steering = steerings[from];
            order[place] = slot;
            slots.set_row(slot, self.first_row + place);
        }
        company
    }
}
