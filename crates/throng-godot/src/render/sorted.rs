//! The rows of a 2D layer that sorts by y, in a batch between each two things that it is sorted with.

use godot::classes::Mesh;
use throng::World;
use throng::view::{Expander, FLOATS_PER_FLAT_INSTANCE as FLOATS, Looks, Sorter};

use super::{Batch2D, Layout, Place2D};
use crate::prelude::*;

pub struct SortedRows {
    mesh: Gd<Mesh>,
    /// For each of the layer's groups, the number of its batch and its instances.
    instances: Vec<(usize, Vec<u8>)>,
    instance_bytes: usize,
    unsorted: Vec<f32>,
    bands: Vec<Batch2D>,
}

impl SortedRows {
    pub fn new(mesh: Gd<Mesh>) -> Self {
        let mut rows = Self { mesh, instances: Vec::new(), instance_bytes: 1, unsorted: Vec::new(), bands: Vec::new() };
        rows.reserve_band(0);
        rows
    }

    pub fn bands(&self) -> &[Batch2D] {
        &self.bands
    }

    fn reserve_band(&mut self, number: usize) {
        if number == self.bands.len() {
            let mut band = Batch2D::new(Layout::Rich);
            band.set_mesh(&self.mesh);
            self.bands.push(band);
        }
    }

    /// Room for the instances of each of `batches`, which are a number and a count.
    pub fn rooms(
        &mut self,
        batches: impl ExactSizeIterator<Item = (usize, usize)>,
        instance_bytes: usize,
    ) -> impl Iterator<Item = (usize, &mut [u8])> {
        self.instance_bytes = instance_bytes;
        self.instances.resize_with(batches.len(), Default::default);
        self.instances.iter_mut().zip(batches).map(move |((number, bytes), (batch, count))| {
            *number = batch;
            bytes.resize(count * instance_bytes, 0);
            (batch, &mut bytes[..])
        })
    }

    /// Works out its rows for this frame.
    pub fn expand(&mut self, world: &World, looks: &Looks, unit: f32) {
        let expander = Expander { world, looks, unit: Some(unit), instance_bytes: self.instance_bytes };
        let floats = |batch, bytes: &[u8]| bytes.len() / self.instance_bytes * expander.layers_of(batch) * FLOATS;
        self.unsorted.resize(self.instances.iter().map(|(batch, bytes)| floats(*batch, bytes)).sum(), 0.0);
        let mut rows = &mut self.unsorted[..];
        for (batch, bytes) in &self.instances {
            expander.expand_layers(*batch, bytes, rows.split_off_mut(..floats(*batch, bytes)).unwrap_or_default());
        }
    }

    /// Sorts its rows into a band between each two `cuts` that have any between them. Returns the bytes uploaded.
    pub fn show(&mut self, sorter: &mut Sorter, cuts: &[f32], place: Option<Place2D>, bounds: Rect2) -> usize {
        let mut first = 0;
        let mut used = 0;
        let mut bytes = 0;
        for (gap, count) in sorter.sort(&self.unsorted, cuts).into_iter().enumerate().filter(|gap| gap.1 > 0) {
            let y = match (cuts.get(gap.wrapping_sub(1)), cuts.get(gap)) {
                (Some(above), Some(below)) => 0.5 * (above + below),
                (above, below) => above.map_or(below.map_or(0.0, |y| y - 16.0), |y| y + 16.0),
            };
            self.reserve_band(used);
            let band = &mut self.bands[used];
            sorter.copy(&self.unsorted, first, count, band.rows(count));
            bytes += band.upload(bounds);
            band.show(place.map(|place| Place2D { y, ..place }), bounds);
            first += count;
            used += 1;
        }
        for band in &mut self.bands[used..] {
            band.rows(0);
            band.upload(bounds);
            band.hide();
        }
        bytes
    }

    pub fn hide(&mut self) {
        self.bands.iter_mut().for_each(Batch2D::hide);
    }
}
