//! Baking some columns of a level again. What they come to is far smaller than the geometry that reaches into them, so
//! that is what a recording or a host sends.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::bake::MAX_HEIGHT;
use super::chunk::Stacks;
use super::format::{StoredSpans, restore, store_solids};
use super::frame::{Area, offset};
use super::{Change, Edit, Frame, Geometry, Level};
use crate::error::Error;
use crate::math::Bounds;
use crate::workers::Workers;

/// The solid spans of a rectangle of a level's columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Columns {
    /// The first column and the last.
    corners: [IVec2; 2],
    /// The height that the level needs for them, in cells.
    layers: i32,
    spans: StoredSpans,
}

impl Level {
    /// The edit that changes this level as `edit` does. A rebake becomes [`Edit::Columns`], and any other stays. Blocks.
    pub fn rasterize(&self, edit: Edit) -> Result<Edit, Error> {
        match edit {
            Edit::Rebake { region, geometry } => {
                self.columns_of(region, &geometry, &Workers::inline()).map(Edit::Columns)
            }
            other => Ok(other),
        }
    }

    pub(super) fn columns_of(&self, region: Bounds, geometry: &Geometry, workers: &Workers) -> Result<Columns, Error> {
        let area = self.columns_under(region)?;
        if !self.has_height() {
            return Err(Error::FlatLevel);
        }
        let (solids, layers) = self.solids_of(&geometry.without_doors(), area, workers)?;
        Ok(Columns { corners: [area.min, area.max], layers, spans: store_solids(&solids) })
    }

    pub(super) fn lay_columns(&mut self, columns: &Columns) -> Result<Change, Error> {
        if !self.has_height() {
            return Err(Error::FlatLevel);
        }
        let area = Area { min: columns.corners[0], max: columns.corners[1] };
        let frame = Frame { layers: columns.layers.max(self.frame.layers), ..self.frame };
        let fits = frame.layers <= MAX_HEIGHT as i32 && columns.corners.iter().all(|&at| frame.whole().contains(at));
        let solids = (fits && !area.is_empty()).then(|| restore(columns.spans.clone(), &frame)).flatten();
        let solids = solids.ok_or(Error::BadLevelData { reason: "the columns are not of this level" })?;
        let chunks = frame.chunks_in(area).map(|chunk| {
            let (old, new) = (self.fixed(chunk), solids.get(&chunk).cloned().unwrap_or_default());
            let source = |column| if area.contains(frame.corner(chunk) + offset(column)) { &new } else { &*old };
            (chunk, Stacks::build(|column, spans| spans.extend(source(column).column(column))))
        });
        self.set_fixed(chunks.collect())?;
        self.frame = frame;
        Ok(Change { areas: vec![area], eases: true, ..Change::default() })
    }
}
