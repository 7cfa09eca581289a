//! Sorting 2D rows from back to front.

use super::rows::FLOATS_PER_FLAT_INSTANCE as FLOATS;

/// Working memory for the sort.
#[derive(Default)]
pub struct Sorter {
    /// For each row: its y, its agent's slot, and its place.
    keys: Vec<(u64, u32)>,
}

impl Sorter {
    /// Orders `rows` by their agents' y, and equals by their slots, so that they never swap from frame to frame. Returns
    /// how many lie before each of the ascending `cuts`, counting from the cut before, and how many after the last.
    pub fn sort(&mut self, rows: &[f32], cuts: &[f32]) -> Vec<usize> {
        let key = |row: &[f32; FLOATS]| u64::from(ordered(row[2])) << 32 | row[6] as u64;
        self.keys.clear();
        self.keys.extend(rows.as_chunks().0.iter().map(key).zip(0..));
        self.keys.sort_unstable_by_key(|key| key.0);
        let ends = cuts.iter().map(|&cut| self.keys.partition_point(|key| ((key.0 >> 32) as u32) < ordered(cut)));
        let mut start = 0;
        ends.chain([self.keys.len()]).map(|end| end - std::mem::replace(&mut start, end)).collect()
    }

    /// Copies `count` of the same `rows` into `band`, in their order from the `first`.
    pub fn copy(&self, rows: &[f32], first: usize, count: usize, band: &mut [f32]) {
        let rows: &[[f32; FLOATS]] = rows.as_chunks().0;
        for (key, row) in self.keys[first..first + count].iter().zip(band.as_chunks_mut().0) {
            *row = rows[key.1 as usize];
        }
    }
}

/// A whole number that sorts as `number` does.
fn ordered(number: f32) -> u32 {
    let bits = (number + 0.0).to_bits();
    if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }
}
