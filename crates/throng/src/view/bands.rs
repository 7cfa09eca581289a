//! Sorting 2D rows from back to front.

use super::rows::FLOATS_PER_FLAT_INSTANCE as FLOATS;

/// Working memory for the sort.
#[derive(Default)]
pub struct Sorter {
    /// For each agent: its y and its slot, the place of its first row, and how many it has.
    keys: Vec<(u64, u32, u32)>,
    /// The places of the rows, in order.
    order: Vec<u32>,
}

impl Sorter {
    /// Orders `rows` by their agents' y, and equals by their slots, so that they never swap from frame to frame. Returns
    /// how many lie before each of the ascending `cuts`, counting from the cut before, and how many after the last.
    ///
    /// The rows of one agent stay together, and those with a slot below 0 are left out.
    pub fn sort(&mut self, rows: &[f32], cuts: &[f32]) -> Vec<usize> {
        self.keys.clear();
        for (place, row) in (0..).zip(rows.as_chunks::<FLOATS>().0).filter(|(_, row)| row[6] >= 0.0) {
            let key = u64::from(ordered(row[2])) << 32 | row[6] as u64;
            match self.keys.last_mut() {
                Some((last, first, count)) if *last == key && *first + *count == place => *count += 1,
                _ => self.keys.push((key, place, 1)),
            }
        }
        self.keys.sort_unstable_by_key(|key| key.0);
        self.order.clear();
        let ends = cuts.iter().map(|&cut| self.keys.partition_point(|key| ((key.0 >> 32) as u32) < ordered(cut)));
        let mut start = 0;
        let band = |end| {
            let before = self.order.len();
            for &(_, first, count) in &self.keys[std::mem::replace(&mut start, end)..end] {
                self.order.extend(first..first + count);
            }
            self.order.len() - before
        };
        ends.chain([self.keys.len()]).map(band).collect()
    }

    /// Copies `count` of the same `rows` into `band`, in their order from the `first`.
    pub fn copy(&self, rows: &[f32], first: usize, count: usize, band: &mut [f32]) {
        let rows: &[[f32; FLOATS]] = rows.as_chunks().0;
        for (&place, row) in self.order[first..first + count].iter().zip(band.as_chunks_mut().0) {
            *row = rows[place as usize];
        }
    }
}

/// A whole number that sorts as `number` does.
fn ordered(number: f32) -> u32 {
    let bits = (number + 0.0).to_bits();
    if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }
}
