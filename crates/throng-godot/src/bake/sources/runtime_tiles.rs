//! The tile data that a map's script changes at run time. The engine keeps its own result to itself, so the script is
//! asked again, with a copy.

use godot::classes::{Engine, PlaceholderTexture2D, TileData, TileMapLayer, TileSet, TileSetAtlasSource};

use crate::prelude::*;

const CHOOSE: &str = "_use_tile_data_runtime_update";
const UPDATE: &str = "_tile_data_runtime_update";
/// `PROPERTY_USAGE_STORAGE`.
const STORED: i64 = 2;

pub struct RuntimeTiles {
    /// The map, or the `TileMap` that it is a layer of.
    scripted: Gd<Node>,
    /// What comes before a call's other arguments: a `TileMap`'s number for the layer.
    leading: Vec<Variant>,
    /// Tile data has layers only as part of a set, so copies are made in this one.
    _set: Gd<TileSet>,
    source: Gd<TileSetAtlasSource>,
}

/// Copies the stored properties, but for those whose names begin with one of `left_out`.
fn copy_properties(from: &Object, to: &mut Object, left_out: &[&str]) {
    for property in from.get_property_list().iter_shared() {
        let name = property.get_or_nil("name").to_string();
        let is_stored = property.get_or_nil("usage").try_to::<i64>().is_ok_and(|usage| usage & STORED != 0);
        if is_stored && !left_out.iter().any(|start| name.starts_with(start)) {
            to.set(&name, &from.get(&name));
        }
    }
}

impl RuntimeTiles {
    /// None unless a script that is running may change the tiles of `map`.
    pub fn of(map: &Gd<TileMapLayer>, tiles: &Gd<TileSet>) -> Option<Self> {
        let holder = map.get_parent().filter(|parent| parent.is_class("TileMap") && !map.has_method(CHOOSE));
        let leading =
            Vec::from_iter(holder.as_ref().map(|_| map.get_index_ex().include_internal(true).done().to_variant()));
        let scripted = holder.unwrap_or_else(|| map.clone().upcast());
        let is_running = scripted.get_script()?.is_tool() || !Engine::singleton().is_editor_hint();
        if !is_running || !scripted.has_method(CHOOSE) || !scripted.has_method(UPDATE) {
            return None;
        }
        let mut set = TileSet::new_gd();
        copy_properties(tiles, &mut set, &["sources/", "pattern_", "tile_proxies/", "script"]);
        let mut source = TileSetAtlasSource::new_gd();
        let mut texture = PlaceholderTexture2D::new_gd();
        texture.set_size(source.get_texture_region_size().to_vector2());
        source.set_use_texture_padding(false);
        source.set_texture(&texture);
        source.create_tile(Vector2i::ZERO);
        set.add_source(&source);
        Some(Self { scripted, leading, _set: set, source })
    }

    fn call(&mut self, method: &str, arguments: &[Variant]) -> Option<Variant> {
        let arguments = [&self.leading[..], arguments].concat();
        self.scripted.is_instance_valid().then(|| self.scripted.try_call(method, &arguments).ok())?
    }

    /// What `read` finds in the changed `data` of `cell`, if the script changes that cell.
    pub fn read<R>(&mut self, cell: Vector2i, data: &Gd<TileData>, read: impl FnOnce(&TileData) -> R) -> Option<R> {
        if !self.call(CHOOSE, vslice![cell])?.booleanize() {
            return None;
        }
        let alternative = self.source.create_alternative_tile(Vector2i::ZERO);
        let mut copy = self.source.get_tile_data(Vector2i::ZERO, alternative)?;
        copy_properties(data, &mut copy, &["script"]);
        self.call(UPDATE, vslice![cell, copy]);
        let found = read(&copy);
        self.source.remove_alternative_tile(Vector2i::ZERO, alternative);
        Some(found)
    }
}
