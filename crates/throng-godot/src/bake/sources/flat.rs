//! The walls and costs of 2D nodes.

use std::collections::HashMap;

use godot::classes::{PhysicsBody2D, Shape2D, StaticBody2D, TileData, TileMapLayer, TileSet};
use throng::glam::Vec3;
use throng::{Bounds, Error, Grid, Role, Triangle};

use super::{Filter, Sources2D};
use crate::bake::shapes::{polygon, triangles_2d};
use crate::prelude::*;

const PIXELS: Space2D = Space2D { unit: 1.0 };
/// A tile's collision is taken to reach at most this many tiles beyond its own.
const OVERHANG: i32 = 4;

impl Sources2D {
    pub(super) fn add_node(&mut self, node: &Gd<Node>, _: Option<Role>, filter: Filter) -> Result<Option<Role>, Error> {
        match_class! { node.clone(),
            body @ PhysicsBody2D => {
                let (layers, is_static) = (body.get_collision_layer(), body.clone().try_cast::<StaticBody2D>().is_ok());
                let door = self.door_for(node, layers, filter)?;
                if filter.collision && (door.is_some() || (is_static && layers & filter.layers != 0)) {
                    self.add_body(&body.clone().upcast(), Space2D::global_transform(&body), door.unwrap_or(Role::Solid))?;
                }
            },
            mut map @ TileMapLayer => {
                // Tiles that are scenes become its children only at the end of the frame, unless it is asked.
                map.update_internals();
                if let Some(tiles) = map.get_tile_set().filter(|_| map.is_enabled()) {
                    if filter.collision && map.is_collision_enabled() {
                        self.add_tiles(&map, &tiles, filter)?;
                    }
                    self.tile_maps.push(map);
                }
            },
            _ => {}
        }
        Ok(None)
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

    fn add_tiles(&mut self, map: &Gd<TileMapLayer>, tiles: &Gd<TileSet>, filter: Filter) -> Result<(), Error> {
        let layers = 0..tiles.get_physics_layers_count();
        let layers =
            Vec::from_iter(layers.filter(|&layer| tiles.get_physics_layer_collision_layer(layer) & filter.layers != 0));
        let outline = |data: &Gd<TileData>| -> Vec<Triangle> {
            let polygons = layers
                .iter()
                .flat_map(|&layer| (0..data.get_collision_polygons_count(layer)).map(move |index| (layer, index)));
            polygons.flat_map(|(layer, index)| polygon(&data.get_collision_polygon_points(layer, index))).collect()
        };
        let (mut outlines, mut triangles) = (HashMap::new(), Vec::new());
        for cell in cells_of(map, filter.tiles_near) {
            let Some(data) = map.get_cell_tile_data(cell) else { continue };
            let outline: &Vec<_> = outlines.entry(data.instance_id()).or_insert_with(|| outline(&data));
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
        self.tile_maps.iter().fold(self.geometry.bounds(), |bounds, map| {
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

    /// Gives each cell of `grid` the cost of the last tile over its middle that has one in the custom data `layer`.
    pub fn paint(&self, grid: &mut Grid, layer: &GString) -> Result<(), String> {
        for map in &self.tile_maps {
            let placed = Space2D::global_transform(map);
            let number = map.get_tile_set().map_or(-1, |tiles| tiles.get_custom_data_layer_by_name(layer));
            if number < 0 || placed.determinant() == 0.0 {
                continue;
            }
            let inverse = placed.affine_inverse();
            for (index, cost) in (0..).zip(&mut grid.costs) {
                let at = Vector2i::new(index % grid.size.x, index / grid.size.x).to_vector2() + Vector2::splat(0.5);
                let tile =
                    map.local_to_map(inverse * (Vector2::new(grid.origin.x, grid.origin.y) + at * grid.cell_size));
                let Some(value) = map.get_cell_tile_data(tile).map(|data| data.get_custom_data_by_layer_id(number))
                else {
                    continue;
                };
                let number = value.try_to::<i64>().map(|number| number as f64).or_else(|_| value.try_to::<f64>());
                *cost = match number.ok().or(value.is_nil().then_some(0.0)) {
                    Some(0.0) => *cost,
                    Some(..0.0) => 0,
                    Some(number @ ..=255.0) => number.round().max(1.0) as u8,
                    _ => {
                        let map = describe(map);
                        return Err(format!(
                            "{map}: the \"{layer}\" of the tile at {tile} is {value}; use a number up to 255"
                        ));
                    }
                };
            }
        }
        Ok(())
    }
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
