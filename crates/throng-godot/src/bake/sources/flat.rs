//! The walls and costs of 2D nodes.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use godot::classes::{PhysicsBody2D, Shape2D, StaticBody2D, TileData, TileMapLayer, TileSet};
use throng::glam::{IVec2, Vec3, Vec3Swizzles};
use throng::{Bounds, Error, Grid, Role, Terrain, Triangle};

use super::runtime_tiles::RuntimeTiles;
use super::{Filter, Inherited, Sources2D};
use crate::bake::shapes::{polygon, triangles_2d};
use crate::prelude::*;

const PIXELS: Space2D = Space2D { unit: 1.0 };
/// A tile's collision is taken to reach at most this many tiles beyond its own.
const OVERHANG: i32 = 4;

thread_local! {
    /// The maps whose scripts, or whose scene tiles' scripts, are running inside a read. Those may read the scene again.
    static BUSY_MAPS: RefCell<Vec<InstanceId>> = const { RefCell::new(Vec::new()) };
}

/// Does `work`, which runs scripts of `map`, unless those have led here.
fn unless_busy<R>(map: InstanceId, work: impl FnOnce() -> R) -> Option<R> {
    if BUSY_MAPS.with_borrow(|maps| maps.contains(&map)) {
        return None;
    }
    BUSY_MAPS.with_borrow_mut(|maps| maps.push(map));
    let result = work();
    BUSY_MAPS.with_borrow_mut(Vec::pop);
    Some(result)
}

/// Tiles that are scenes become a map's children only at the end of the frame, unless it is asked. Their scripts may
/// change the scene, so that is done before anything is read.
pub(super) fn make_scene_tiles(root: &Gd<Node>) {
    let mut done = HashSet::new();
    while root.is_instance_valid() {
        let below = root.find_children_ex("*").type_("TileMapLayer").owned(false).done();
        let mut maps = Vec::from_iter(below.iter_shared().chain([root.clone()]).map(|node| node.instance_id()));
        maps.retain(|&map| done.insert(map));
        if maps.is_empty() {
            return;
        }
        for id in maps {
            if let Ok(mut map) = Gd::<TileMapLayer>::try_from_instance_id(id) {
                unless_busy(id, || map.update_internals());
            }
        }
    }
}

pub(super) struct TileLayer {
    map: Gd<TileMapLayer>,
    /// The cells that its script changes at run time.
    changed: HashMap<Vector2i, ChangedTile>,
}

struct ChangedTile {
    outline: Vec<Triangle>,
    custom_data: Vec<Variant>,
}

impl TileLayer {
    fn custom_data(&self, cell: Vector2i, layer: i32) -> Option<Variant> {
        match self.changed.get(&cell) {
            Some(tile) => tile.custom_data.get(layer as usize).cloned(),
            None => self.map.get_cell_tile_data(cell).map(|data| data.get_custom_data_by_layer_id(layer)),
        }
    }
}

/// A tile's collision on the physics `layers` of its set.
fn outline_of(data: &TileData, layers: &[i32]) -> Vec<Triangle> {
    let polygons =
        layers.iter().flat_map(|&layer| (0..data.get_collision_polygons_count(layer)).map(move |index| (layer, index)));
    polygons.flat_map(|(layer, index)| polygon(&data.get_collision_polygon_points(layer, index))).collect()
}

fn changed_tiles(
    map: &Gd<TileMapLayer>,
    tiles: &Gd<TileSet>,
    cells: &[Vector2i],
    layers: &[i32],
) -> HashMap<Vector2i, ChangedTile> {
    let Some(mut runtime) = RuntimeTiles::of(map, tiles) else { return HashMap::new() };
    let read = |data: &TileData| ChangedTile {
        outline: outline_of(data, layers),
        custom_data: (0..tiles.get_custom_data_layers_count()).map(|it| data.get_custom_data_by_layer_id(it)).collect(),
    };
    cells.iter().filter_map(|&cell| Some((cell, runtime.read(cell, &map.get_cell_tile_data(cell)?, read)?))).collect()
}

impl Sources2D {
    pub(super) fn add_node(&mut self, node: &Gd<Node>, _: Inherited, filter: Filter) -> Result<Inherited, Error> {
        match_class! { node.clone(),
            body @ PhysicsBody2D => {
                let (layers, is_static) = (body.get_collision_layer(), body.clone().try_cast::<StaticBody2D>().is_ok());
                let door = self.door_for(node, layers, filter)?;
                if filter.collision && (door.is_some() || (is_static && layers & filter.layers != 0)) {
                    self.add_body(&body.clone().upcast(), Space2D::global_transform(&body), door.unwrap_or(Role::Solid))?;
                }
            },
            map @ TileMapLayer => {
                if let Some(tiles) = map.get_tile_set().filter(|_| map.is_enabled()) {
                    self.add_layer(map, &tiles, filter)?;
                }
            },
            _ => {}
        }
        Ok(Inherited::default())
    }

    pub(super) fn add_shape(
        &mut self,
        shape: Option<Gd<Shape2D>>,
        transform: Transform2D,
        role: Role,
    ) -> Result<(), Error> {
        let triangles = shape.as_ref().and_then(triangles_2d);
        triangles.map_or(Ok(()), |triangles| self.geometry.add(&triangles, PIXELS.affine(transform), role))
    }

    fn add_layer(&mut self, map: Gd<TileMapLayer>, tiles: &Gd<TileSet>, filter: Filter) -> Result<(), Error> {
        let layers = 0..tiles.get_physics_layers_count();
        let layers =
            Vec::from_iter(layers.filter(|&layer| tiles.get_physics_layer_collision_layer(layer) & filter.layers != 0));
        let cells = cells_of(&map, filter.tiles_near);
        let changed = unless_busy(map.instance_id(), || changed_tiles(&map, tiles, &cells, &layers));
        let layer = TileLayer { map, changed: changed.unwrap_or_default() };
        if filter.collision && layer.map.is_collision_enabled() {
            self.add_tiles(&layer, &cells, &layers)?;
        }
        self.tile_layers.push(layer);
        Ok(())
    }

    fn add_tiles(&mut self, layer: &TileLayer, cells: &[Vector2i], layers: &[i32]) -> Result<(), Error> {
        let map = &layer.map;
        let mut outlines = HashMap::new();
        let mut triangles = Vec::new();
        for &cell in cells {
            let Some(data) = map.get_cell_tile_data(cell) else { continue };
            let outline: &Vec<_> = match layer.changed.get(&cell) {
                Some(tile) => &tile.outline,
                None => outlines.entry(data.instance_id()).or_insert_with(|| outline_of(&data, layers)),
            };
            if outline.is_empty() {
                continue;
            }
            let sign = |flipped: bool| if flipped { -1.0 } else { 1.0 };
            let flips = Vec3::new(sign(map.is_cell_flipped_h(cell)), 1.0, sign(map.is_cell_flipped_v(cell)));
            let (transposed, center) = (map.is_cell_transposed(cell), PIXELS.point(map.map_to_local(cell)));
            let place =
                |corner: Vec3| if transposed { Vec3::new(corner.z, 0.0, corner.x) } else { corner } * flips + center;
            triangles.extend(outline.iter().map(|triangle| triangle.map(place)));
        }
        self.geometry.add(&triangles, PIXELS.affine(Space2D::global_transform(map)), Role::Solid)
    }

    /// The box round all walls and tiles.
    pub fn bounds(&self) -> Bounds {
        self.tile_layers.iter().fold(self.geometry.bounds(), |bounds, TileLayer { map, .. }| {
            let half = map.get_tile_set().map_or(Vector2::ZERO, |tiles| tiles.get_tile_size().to_vector2() * 0.5);
            let centers =
                Bounds::of(map.get_used_cells().iter_shared().map(|cell| PIXELS.point(map.map_to_local(cell))));
            let (own, placed) = (centers.grown(PIXELS.point(half)), PIXELS.affine(Space2D::global_transform(map)));
            let corners = [own.min, own.max, own.min.with_x(own.max.x), own.max.with_x(own.min.x)];
            corners
                .into_iter()
                .filter(|_| !centers.is_empty())
                .map(|corner| placed.transform_point3(corner))
                .fold(bounds, Bounds::with)
        })
    }

    /// Calls `take` with each cell of `grid` and the number other than 0 that a tile over its middle has in the custom
    /// data `layer`, the lowest tile first. It returns whether the number is one of those that `wanted` describes.
    fn read_numbers(
        &self,
        grid: &Grid,
        (layer, wanted): (&GString, &str),
        mut take: impl FnMut(usize, f64) -> bool,
    ) -> Result<(), String> {
        for tiles in &self.tile_layers {
            let map = &tiles.map;
            let placed = Space2D::global_transform(map);
            let number = map.get_tile_set().map_or(-1, |tiles| tiles.get_custom_data_layer_by_name(layer));
            if number < 0 || placed.determinant() == 0.0 {
                continue;
            }
            let inverse = placed.affine_inverse();
            for index in 0..grid.costs.len() {
                let tile = map.local_to_map(inverse * PIXELS.vector(middle_of(grid, index)));
                let Some(value) = tiles.custom_data(tile, number).filter(|value| !value.is_nil()) else { continue };
                if !to_number("", &value).is_ok_and(|number| number == 0.0 || take(index, number)) {
                    return Err(format!(
                        "{}: the \"{layer}\" of the tile at {tile} is {value}; use {wanted}",
                        describe(map)
                    ));
                }
            }
        }
        Ok(())
    }

    /// Gives each cell of `grid` the cost of the last tile over its middle that has one in the custom data `layer`.
    pub fn paint(&self, grid: &mut Grid, layer: &GString) -> Result<(), String> {
        let mut costs = grid.costs.clone();
        self.read_numbers(grid, (layer, "a number up to 255"), |index, cost| {
            costs[index] = if cost < 0.0 { 0 } else { cost.round().max(1.0) as u8 };
            cost <= 255.0
        })?;
        grid.costs = costs;
        Ok(())
    }

    /// The same for speeds and terrains, as runs of equal cells along the rows. There are none if no layer is named.
    pub fn terrains(&self, grid: &Grid, speeds: &GString, kinds: &GString) -> Result<Vec<(Bounds, Terrain)>, String> {
        if speeds.is_empty() && kinds.is_empty() {
            return Ok(Vec::new());
        }
        let mut all = vec![Terrain::default(); grid.costs.len()];
        if !speeds.is_empty() {
            self.read_numbers(grid, (speeds, "a number from 0.05 to 10"), |index, speed| {
                to_terrain(speed, 0).map(|own| all[index].speed = own.speed).is_ok()
            })?;
        }
        if !kinds.is_empty() {
            self.read_numbers(grid, (kinds, "a whole number up to 15"), |index, kind| {
                kind.fract() == 0.0 && to_terrain(1.0, kind as i64).map(|own| all[index].kind = own.kind).is_ok()
            })?;
        }
        let mut end = 0;
        let runs = all.chunks(grid.size.x as usize).flat_map(|row| row.chunk_by(Terrain::eq)).map(|run| {
            end += run.len();
            (Bounds::of([end - run.len(), end - 1].map(|index| middle_of(grid, index))), run[0])
        });
        Ok(runs.collect())
    }
}

/// The middle of the cell of `grid` with this `index`.
fn middle_of(grid: &Grid, index: usize) -> Vec3 {
    let cell = IVec2::new(index as i32 % grid.size.x, index as i32 / grid.size.x);
    (grid.origin + (cell.as_vec2() + 0.5) * grid.cell_size).extend(0.0).xzy()
}

/// The cells of `map` that may matter `near` a rectangle, or all, in an order that saving the scene does not change.
fn cells_of(map: &Gd<TileMapLayer>, near: Option<Rect2>) -> Vec<Vector2i> {
    let placed = Space2D::global_transform(map);
    let Some(near) = near.filter(|_| placed.determinant() != 0.0) else {
        let mut cells = Vec::from_iter(map.get_used_cells().iter_shared());
        cells.sort_by_key(|cell| (cell.y, cell.x));
        return cells;
    };
    let corners = [Vector2::ZERO, Vector2::RIGHT, Vector2::DOWN, Vector2::ONE];
    let cells = corners.map(|corner| map.local_to_map(placed.affine_inverse() * (near.position + near.size * corner)));
    let area = cells.into_iter().fold(Rect2i::new(cells[0], Vector2i::ZERO), Rect2i::expand).grow(OVERHANG);
    let area = area.intersect(map.get_used_rect()).unwrap_or_default();
    (area.position.y..area.end().y)
        .flat_map(|y| (area.position.x..area.end().x).map(move |x| Vector2i::new(x, y)))
        .collect()
}
