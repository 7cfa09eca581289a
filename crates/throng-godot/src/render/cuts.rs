//! The heights at which other things are sorted among 2D agents.

use std::collections::HashMap;

use godot::classes::tile_set::TileShape;
use godot::classes::{CanvasItem, TileMapLayer, TileSet, TileSetAtlasSource};

use super::scenery::Scenery;
use crate::prelude::*;

/// A tile set is read again after this many frames.
const FRAMES: u32 = 120;
/// The most rows of one tile map that cut the crowd.
const MAX_ROWS: usize = 4096;
/// Things this many pixels farther than half a view outside it do not cut it.
const MARGIN: f32 = 512.0;

#[derive(Default)]
pub struct Cuts {
    /// Each tile set's different sorting origins.
    origins: HashMap<InstanceId, Vec<i32>>,
    frames: u32,
    scenery: Option<Scenery>,
}

impl Cuts {
    /// The global y of all that the engine sorts together with the children of `node`, ascending; of tiles, those in
    /// `seen`.
    pub fn find(&mut self, node: &Gd<Node2D>, seen: Option<Rect2>) -> Vec<f32> {
        self.frames += 1;
        if self.frames.is_multiple_of(FRAMES) {
            self.origins.clear();
        }
        let own = node.is_inside_tree().then(|| node.clone().upcast::<CanvasItem>());
        let chain = std::iter::successors(own, |item| item.get_parent()?.try_cast().ok());
        let Some(root) = chain.take_while(|item| item.is_y_sort_enabled()).last() else {
            self.scenery = None;
            return Vec::new();
        };
        let mut scenery =
            self.scenery.take().filter(|known| known.is_under(&root)).unwrap_or_else(|| Scenery::new(root));
        scenery.update();
        // One that is far above or below the view is before or behind all that is in it.
        let is_near = |y: &f32| seen.is_none_or(|seen| (y - seen.center().y).abs() < seen.size.y + MARGIN);
        let mut cuts = Vec::from_iter(scenery.heights().filter(is_near));
        if let Some(seen) = seen {
            scenery
                .tile_maps()
                .filter(|map| map.is_visible_in_tree())
                .for_each(|map| self.add_rows(&map, seen, &mut cuts));
        }
        self.scenery = Some(scenery);
        cuts.retain(|cut| cut.is_finite());
        cuts.sort_unstable_by(f32::total_cmp);
        cuts.dedup();
        cuts
    }

    fn add_rows(&mut self, layer: &TileMapLayer, seen: Rect2, cuts: &mut Vec<f32>) {
        let (Some(tiles), placed) = (layer.get_tile_set(), layer.get_global_transform()) else { return };
        let origins = self.origins.entry(tiles.instance_id()).or_insert_with(|| origins_of(&tiles));
        let shares = if tiles.get_tile_shape() == TileShape::SQUARE { 1.0 } else { 4.0 };
        let (step, seen) = (placed.b.y.abs() * tiles.get_tile_size().y as f32 / shares, seen.grow(0.5 * seen.size.y));
        for origin in origins.iter().filter(|_| step > 0.0) {
            let first =
                layer.map_to_local(Vector2i::ZERO) + Vector2::DOWN * (origin + layer.get_y_sort_origin()) as f32;
            let (first, last) = ((placed * first).y, seen.end().y);
            let skipped = ((seen.position.y - first) / step).floor();
            cuts.extend((0..MAX_ROWS).map(|row| first + (skipped + row as f32) * step).take_while(|&y| y < last));
        }
    }
}

fn origins_of(tiles: &TileSet) -> Vec<i32> {
    let sources = (0..tiles.get_source_count()).filter_map(|index| tiles.get_source(tiles.get_source_id(index)));
    let mut origins = vec![0];
    for source in sources.filter_map(|source| source.try_cast::<TileSetAtlasSource>().ok()) {
        for tile in (0..source.get_tiles_count()).map(|index| source.get_tile_id(index)) {
            let kinds =
                (0..source.get_alternative_tiles_count(tile)).map(|index| source.get_alternative_tile_id(tile, index));
            origins
                .extend(kinds.filter_map(|kind| source.get_tile_data(tile, kind)).map(|data| data.get_y_sort_origin()));
        }
    }
    origins.sort_unstable();
    origins.dedup();
    origins
}
