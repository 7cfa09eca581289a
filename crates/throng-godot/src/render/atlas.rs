//! Packing the pictures of several groups into one atlas, with their normal maps, specular maps and mipmaps.

use std::collections::HashMap;

use godot::classes::image::Format;
use godot::classes::{CanvasTexture, Image, ImageTexture, Texture2D};
use throng::view::MAX_FRAMES;

use super::instances::float_image;
use super::sheet::Picture;
use crate::prelude::*;

/// The longest side of an atlas, and the clear pixels between its pictures.
const MAX_SIDE: i32 = 8192;
const GAP: i32 = 2;
/// With mipmaps, pictures start on a grid of this many pixels and lie as far apart, so that smaller levels do not mix them.
const MIPMAP_GRID: i32 = 16;
/// The pictures in a row of the texture of places. The shader has this number too.
const PLACES_WIDTH: usize = 256;
const UNMADE: &str = "the atlas could not be made";
const UNREADABLE: &str = "a texture's pixels cannot be read; use one that holds an image";

pub struct Atlas {
    pub texture: Gd<Texture2D>,
    /// Where each picture is in it.
    pub places: Gd<ImageTexture>,
}

/// The images of one texture, which have one size.
struct Maps {
    color: Gd<Image>,
    normal: Option<Gd<Image>>,
    specular: Option<Gd<Image>>,
}

impl Maps {
    fn of(picture: &Picture) -> Option<Self> {
        let Some(texture) = &picture.texture else {
            return Some(Self { color: disc(picture.size.x)?, normal: None, specular: None });
        };
        let color = readable(texture)?;
        let lit = as_canvas_texture(texture);
        let fitted = |map: Option<Gd<Texture2D>>| {
            let mut image = readable(&map?)?;
            image.resize(color.get_width(), color.get_height());
            Some(image)
        };
        let normal = fitted(lit.as_ref().and_then(|lit| lit.get_normal_texture()));
        let specular = fitted(lit.as_ref().and_then(|lit| lit.get_specular_texture()));
        Some(Self { color, normal, specular })
    }
}

fn as_canvas_texture(texture: &Gd<Texture2D>) -> Option<Gd<CanvasTexture>> {
    texture.clone().try_cast().ok()
}

pub fn has_normal_map(texture: &Gd<Texture2D>) -> bool {
    as_canvas_texture(texture).is_some_and(|lit| lit.get_normal_texture().is_some())
}

/// Where the pictures go, on shelves.
struct Plan {
    size: Vector2i,
    corners: Vec<Vector2i>,
    /// How far each picture's edge is repeated outwards.
    border: i32,
}

impl Plan {
    fn new(pictures: &[Picture], grid: i32) -> Self {
        let gap = grid.max(GAP);
        let on_grid = |length: i32| (length + grid - 1) / grid * grid;
        let room = |picture: &Picture| Vector2i::new(on_grid(picture.size.x + gap), on_grid(picture.size.y + gap));
        let area: f64 = pictures.iter().map(room).map(|room| f64::from(room.x) * f64::from(room.y)).sum();
        let widest = pictures.iter().map(|picture| room(picture).x + gap).max().unwrap_or(1);
        let width = on_grid(widest.max(((area.sqrt() * 1.1) as i32).min(MAX_SIDE)));
        let mut order = Vec::from_iter(0..pictures.len());
        order.sort_by_key(|&place| -pictures[place].size.y);
        let mut corners = vec![Vector2i::ZERO; pictures.len()];
        let mut next = Vector2i::splat(gap);
        let mut height = gap;
        for place in order {
            let room = room(&pictures[place]);
            if next.x + room.x > width {
                next = Vector2i::new(gap, height);
            }
            corners[place] = next;
            height = height.max(next.y + room.y);
            next.x += room.x;
        }
        Self { size: Vector2i::new(width, height), corners, border: grid / 2 }
    }

    fn fits(&self) -> bool {
        self.size.x.max(self.size.y) <= MAX_SIDE
    }

    /// One map of the atlas, from that of each picture which has one.
    fn paint(&self, pictures: &[Picture], images: &[Option<&Gd<Image>>], absent: Color) -> Result<Gd<Image>, String> {
        let mut atlas = Image::create_empty(self.size.x, self.size.y, false, Format::RGBA8).ok_or(UNMADE)?;
        atlas.fill(absent);
        for ((picture, &corner), image) in pictures.iter().zip(&self.corners).zip(images) {
            let Some(image) = *image else { continue };
            atlas.blit_rect(image, picture.region, corner + picture.offset);
            if self.border > 0 {
                repeat_edges(&mut atlas, Rect2i::new(corner, picture.size), self.border);
            }
        }
        Ok(atlas)
    }

    fn places(&self, pictures: &[Picture]) -> Option<Gd<ImageTexture>> {
        let mut floats = Vec::new();
        for (picture, corner) in pictures.iter().zip(&self.corners) {
            floats.extend((corner.to_vector2() / self.size.to_vector2()).to_array());
            floats.extend((picture.size.to_vector2() / self.size.to_vector2()).to_array());
        }
        floats.resize(floats.len().next_multiple_of(4 * PLACES_WIDTH), 0.0);
        let bytes = PackedFloat32Array::from(floats).to_byte_array();
        ImageTexture::create_from_image(&float_image(PLACES_WIDTH, &bytes)?)
    }
}

pub fn pack(pictures: &[Picture]) -> Result<Atlas, String> {
    // A disc has no texture, and is told by its size.
    let key = |picture: &Picture| picture.texture.as_ref().map(Gd::instance_id).ok_or(picture.size.x);
    let tight = Plan::new(pictures, 1);
    if !tight.fits() || pictures.len() > MAX_FRAMES as usize {
        let Vector2i { x: width, y: height } = tight.size;
        return Err(format!(
            "{} pictures need an atlas of {width} by {height} pixels; use at most {MAX_FRAMES} that fit in {MAX_SIDE} by {MAX_SIDE}",
            pictures.len()
        ));
    }
    let mut sources = HashMap::new();
    for picture in pictures {
        sources.entry(key(picture)).or_insert_with(|| Maps::of(picture));
    }
    let maps = pictures.iter().map(|picture| sources[&key(picture)].as_ref());
    let maps: Vec<&Maps> = maps.collect::<Option<_>>().ok_or(UNREADABLE)?;
    let has_mipmaps = maps.iter().any(|maps| maps.color.has_mipmaps());
    let plan = has_mipmaps.then(|| Plan::new(pictures, MIPMAP_GRID)).filter(Plan::fits).unwrap_or(tight);
    let upload = |mut image: Gd<Image>| {
        if has_mipmaps {
            image.generate_mipmaps();
        }
        ImageTexture::create_from_image(&image).map(Gd::upcast::<Texture2D>).ok_or(UNMADE)
    };

    let colors = Vec::from_iter(maps.iter().map(|maps| Some(&maps.color)));
    let mut color = plan.paint(pictures, &colors, Color::TRANSPARENT_BLACK)?;
    // Filtering blends a picture's edge with the clear pixels beside it, which must not darken it.
    color.fix_alpha_edges();
    let mut texture = upload(color)?;
    if let Some(first) = pictures.iter().find_map(|picture| as_canvas_texture(picture.texture.as_ref()?)) {
        let mut lit = CanvasTexture::new_gd();
        lit.set_diffuse_texture(&texture);
        lit.set_specular_color(first.get_specular_color());
        lit.set_specular_shininess(first.get_specular_shininess());
        lit.set_texture_filter(first.get_texture_filter());
        let normals = Vec::from_iter(maps.iter().map(|maps| maps.normal.as_ref()));
        if normals.iter().any(Option::is_some) {
            lit.set_normal_texture(&upload(plan.paint(pictures, &normals, Color::from_rgb(0.5, 0.5, 1.0))?)?);
        }
        let speculars = Vec::from_iter(maps.iter().map(|maps| maps.specular.as_ref()));
        if speculars.iter().any(Option::is_some) {
            lit.set_specular_texture(&upload(plan.paint(pictures, &speculars, Color::WHITE)?)?);
        }
        texture = lit.upcast();
    }
    Ok(Atlas { texture, places: plan.places(pictures).ok_or(UNMADE)? })
}

/// Repeats the outermost pixels of `area` for `border` pixels round it, as a texture of its own would be sampled.
fn repeat_edges(atlas: &mut Gd<Image>, area: Rect2i, border: i32) {
    let source = atlas.clone();
    let Rect2i { position, size } = area;
    let left = Rect2i::new(position, Vector2i::new(1, size.y));
    let right = Rect2i::new(position + Vector2i::new(size.x - 1, 0), left.size);
    let top = Rect2i::from_components(position.x - border, position.y, size.x + 2 * border, 1);
    let bottom = Rect2i::new(top.position + Vector2i::new(0, size.y - 1), top.size);
    let edges = [(left, Vector2i::LEFT), (right, Vector2i::RIGHT), (top, Vector2i::UP), (bottom, Vector2i::DOWN)];
    for (edge, outwards) in edges {
        for step in 1..=border {
            atlas.blit_rect(&source, edge, edge.position + outwards * step);
        }
    }
}

fn readable(texture: &Gd<Texture2D>) -> Option<Gd<Image>> {
    let mut image = Image::new_gd();
    image.copy_from(&texture.get_image()?);
    if image.is_compressed() {
        image.decompress();
    }
    image.convert(Format::RGBA8);
    Some(image)
}

fn disc(side: i32) -> Option<Gd<Image>> {
    let middle = 0.5 * side as f32;
    let depth = |pixel: i32| {
        middle - (Vector2i::new(pixel % side, pixel / side).to_vector2() + Vector2::splat(0.5 - middle)).length()
    };
    let pixels = (0..side * side).flat_map(|pixel| [255, 255, 255, (depth(pixel) * 255.0 + 127.0) as u8]);
    Image::create_from_data(side, side, false, Format::RGBA8, &pixels.collect::<Vec<_>>().into())
}
