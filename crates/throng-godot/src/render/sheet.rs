//! A group's sprites: its pictures, and the clips that show them.

use godot::classes::{AtlasTexture, Texture2D};
use throng::view::{Clip, Overlay, Reel};

use super::SpriteSource;
use crate::prelude::*;
use crate::resources::{LayerSource, Look};

/// What may follow a clip's name for each direction, clockwise from the right. The longer come first where they clash.
const SUFFIXES: [(usize, &[&str]); 8] = [
    (1, &["down_right", "south_east", "se"]),
    (3, &["down_left", "south_west", "sw"]),
    (5, &["up_left", "north_west", "nw"]),
    (7, &["up_right", "north_east", "ne"]),
    (0, &["right", "east", "e", "side"]),
    (2, &["down", "south", "s", "front"]),
    (4, &["left", "west", "w"]),
    (6, &["up", "north", "n", "back"]),
];

/// A part of a texture, which lies at `offset` in a picture of `size`. With no texture it is a disc.
#[derive(Clone, PartialEq)]
pub struct Picture {
    pub texture: Option<Gd<Texture2D>>,
    pub region: Rect2i,
    pub offset: Vector2i,
    pub size: Vector2i,
}

impl Picture {
    fn of(texture: Gd<Texture2D>) -> Self {
        let size = texture.get_size().to_vector2i();
        let whole = Self {
            texture: Some(texture.clone()),
            region: Rect2i::new(Vector2i::ZERO, size),
            offset: Vector2i::ZERO,
            size,
        };
        match texture.try_cast::<AtlasTexture>() {
            Ok(part) if part.get_atlas().is_some() && part.get_region().has_area() => {
                let (region, offset) = (part.get_region().to_rect2i(), part.get_margin().position.to_vector2i());
                Self { texture: part.get_atlas(), region, offset, size }
            }
            _ => whole,
        }
    }
}

/// One animation as it was given: its name, and each picture with its seconds.
type Strip = (String, Vec<(Picture, f32)>);

/// A group's pictures, and the clips that number them.
#[derive(Default)]
pub struct Sprites {
    pub pictures: Vec<Picture>,
    pub clips: Vec<Clip>,
    pub names: Vec<String>,
    pub overlays: Vec<Overlay>,
}

fn strips_of(group: &SpriteSource) -> Result<Vec<Strip>, String> {
    if let Some(frames) = &group.sprite_frames {
        let strip = |name: &GString| {
            let (name, mut pictures) = (StringName::from(name), Vec::new());
            for index in 0..frames.get_frame_count(&name) {
                let seconds =
                    frames.get_frame_duration(&name, index) / (frames.get_animation_speed(&name) as f32).max(1e-3);
                pictures.extend(frames.get_frame_texture(&name, index).map(|texture| (Picture::of(texture), seconds)));
            }
            (name.to_string(), pictures)
        };
        let strips =
            Vec::from_iter(frames.get_animation_names().as_slice().iter().map(strip).filter(|it| !it.1.is_empty()));
        return Some(strips).filter(|all| !all.is_empty()).ok_or("sprite_frames has no frames; add some".into());
    }
    let grid = group.grid;
    let side = (2.0 * group.radius).ceil() as i32;
    let disc = Picture {
        texture: None,
        region: Rect2i::from_components(0, 0, side, side),
        offset: Vector2i::ZERO,
        size: Vector2i::splat(side),
    };
    let whole = group.texture.clone().map_or(disc, Picture::of);
    let (size, count) = (whole.region.size / grid, i64::from(grid.x * grid.y));
    let cell = |number: i64| {
        let region = Rect2i::new(
            whole.region.position + size * Vector2i::new(number as i32 % grid.x, number as i32 / grid.x),
            size,
        );
        let picture =
            if count == 1 { whole.clone() } else { Picture { region, size, offset: Vector2i::ZERO, ..whole.clone() } };
        (picture, 1.0 / group.frame_rate)
    };
    let strip = |(name, cells): (Variant, Variant)| {
        let (name, wrong) =
            (to_text("a key of animations", &name)?, format!("use an array of numbers from 0 to {}", count - 1));

        let numbers: Option<Vec<i64>> = match cells.try_to::<AnyArray>() {
            Ok(cells) => cells.iter_shared().map(|cell| cell.try_to().ok()).collect(),
            Err(_) => cells
                .try_to::<PackedInt32Array>()
                .ok()
                .map(|cells| cells.as_slice().iter().map(|&it| it.into()).collect()),
        };
        let numbers = numbers.filter(|all| !all.is_empty() && all.iter().all(|number| (0..count).contains(number)));
        let numbers = numbers.ok_or_else(|| format!("\"{name}\" in animations is {cells}; {wrong}"))?;
        Ok((name, numbers.into_iter().map(cell).collect()))
    };
    match group.animations.is_empty() {
        true => Ok(vec![(if count == 1 { "default" } else { "move" }.into(), (0..count).map(cell).collect())]),
        false => group.animations.iter_shared().map(strip).collect(),
    }
}

/// A strip's name without its direction, and that direction.
fn split(name: &str) -> (&str, Option<usize>) {
    let ends = |suffix: &str| {
        let (rest, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
        rest.strip_suffix(['_', '-', ' ']).filter(|_| end.replace(['-', ' '], "_").eq_ignore_ascii_case(suffix))
    };
    let found = SUFFIXES
        .iter()
        .find_map(|(way, suffixes)| Some((suffixes.iter().find_map(|suffix| ends(suffix))?, Some(*way))));
    found.unwrap_or((name, None))
}

impl Sprites {
    pub fn of(group: &SpriteSource) -> Result<Self, String> {
        let (strips, mut sprites) = (strips_of(group)?, Self::default());
        for (name, _) in strips.iter().map(|strip| split(&strip.0)) {
            if sprites.names.iter().any(|known| known == name) {
                continue;
            }
            let own = strips.iter().filter(|strip| split(&strip.0).0 == name);
            let own = Vec::from_iter(own.map(|strip| (split(&strip.0).1, &strip.1)));
            let offered = |test: fn(usize) -> bool| own.iter().any(|strip| strip.0.is_some_and(test));
            let count = if let Some(count) = group.directions {
                count
            } else if offered(|way| way % 2 == 1) {
                8
            } else if offered(|way| way % 4 == 2) {
                4
            } else {
                2
            };
            let reels = (0..8).step_by(8 / count).map(|way| {
                // Each strip serves as drawn or mirrored, and one with no direction faces right.
                let offers = own.iter().flat_map(|strip| [false, true].map(|mirrored| (strip, mirrored)));
                let turn = |drawn: usize, mirrored| (way + 8 - if mirrored { (12 - drawn) % 8 } else { drawn }) % 8;
                let cost = |&(strip, mirrored): &(&(Option<usize>, _), bool)| {
                    let turn = turn(strip.0.unwrap_or(0), mirrored);
                    (turn.min(8 - turn), mirrored, strip.0.is_none())
                };
                let (strip, mirrored) = offers.min_by_key(cost).expect("the name came from a strip");
                sprites.reel(strip.1, mirrored)
            });
            let (reels, seconds) = (reels.collect(), own[0].1.iter().map(|picture| picture.1).sum::<f32>().max(1e-3));
            sprites.clips.push(Clip { seconds, reels, ..Clip::default() });
            sprites.names.push(name.to_owned());
        }
        Ok(sprites)
    }

    /// With the `layers` that go with them.
    pub fn layered(group: &SpriteSource, layers: &[LayerSource]) -> Result<Self, String> {
        let mut sprites = Self::of(group)?;
        for layer in layers {
            let variants =
                layer.variants.iter().map(|look| sprites.add_variant(group, look)).collect::<Result<_, _>>()?;
            let &LayerSource { offset, is_behind, is_tinted, .. } = layer;
            let (goods, offset) = (layer.goods.clone(), offset.to_array().into());
            sprites.overlays.push(Overlay { variants, goods, offset, is_behind, is_tinted });
        }
        Ok(sprites)
    }

    /// Takes in the pictures of `look`, and returns its clip for each of the group's own.
    fn add_variant(&mut self, group: &SpriteSource, look: &Look) -> Result<Vec<Clip>, String> {
        let is_sheet = |texture: &Gd<Texture2D>| {
            group.sprite_frames.is_none()
                && group.texture.as_ref().is_some_and(|own| own.get_size() == texture.get_size())
        };
        let source = match look {
            Look::Nothing => return Ok(Vec::new()),
            Look::Frames(frames) => SpriteSource { sprite_frames: Some(frames.clone()), ..group.clone() },
            Look::Texture(sheet) if is_sheet(sheet) => SpriteSource { texture: Some(sheet.clone()), ..group.clone() },
            Look::Texture(still) => {
                let Reel { pictures, .. } = self.reel(&[(Picture::of(still.clone()), 1.0)], false);
                let beside = |own: &Reel| Reel { pictures: pictures.clone(), mirrored: own.mirrored };
                let clip = |own: &Clip| Clip { reels: own.reels.iter().map(beside).collect(), ..Clip::default() };
                return Ok(self.clips.iter().map(clip).collect());
            }
        };
        let mut variant = Self::of(&source)?;
        variant.move_pictures_to(&mut self.pictures);
        let clip = |name: &String| Some(variant.clips[variant.names.iter().position(|own| own == name)?].clone());
        let clips = Vec::from_iter(self.names.iter().map(clip));
        if clips.iter().all(Option::is_none) {
            return Err(format!(
                "a variant of a layer has none of the group's animations; name one of: {}",
                self.names.join(", ")
            ));
        }
        Ok(clips.into_iter().map(Option::unwrap_or_default).collect())
    }

    /// Puts its pictures after those in `all`, and numbers them so.
    pub fn move_pictures_to(&mut self, all: &mut Vec<Picture>) {
        let variants = self.overlays.iter_mut().flat_map(|overlay| overlay.variants.iter_mut().flatten());
        let reels = self.clips.iter_mut().chain(variants).flat_map(|clip| &mut clip.reels);
        reels
            .flat_map(|reel| &mut reel.pictures)
            .for_each(|picture| picture.0 = picture.0.wrapping_add(all.len() as u16));
        all.append(&mut self.pictures);
    }

    fn reel(&mut self, strip: &[(Picture, f32)], mirrored: bool) -> Reel {
        let (all, mut time) = (strip.iter().map(|picture| picture.1).sum::<f32>().max(1e-6), 0.0);
        let pictures = strip.iter().map(|(picture, seconds)| {
            let place = self.pictures.iter().position(|known| known == picture).unwrap_or(self.pictures.len());
            if place == self.pictures.len() {
                self.pictures.push(picture.clone());
            }
            time += seconds;
            (place as u16, time / all)
        });
        Reel { pictures: pictures.collect(), mirrored }
    }
}
