//! A 2D style's reels as one table, in which the vertex shader finds an agent's picture.

use glam::Vec2;

use super::overlays::VariantField;
use super::style::{Clip, Reel, Style};

/// Each reel is an entry with its length and whether it is mirrored, and then one for each picture: its number, the
/// share of the clip at which it ends, and its size. The first reel is for agents with no clip.
#[derive(Default)]
pub(super) struct ReelTable {
    pub entries: Vec<[f32; 4]>,
    /// For each clip, the place of its reel for each of eight directions.
    places: Vec<[u32; 8]>,
    /// For each overlay: its field, and for each variant the place of the reel that goes with the one at each place.
    pub fields: Vec<VariantField>,
    companions: Vec<Vec<Vec<Option<u32>>>>,
}

/// What a reel shows at one moment.
pub(super) struct Picture {
    pub number: u32,
    pub size: Vec2,
    pub is_mirrored: bool,
}

impl ReelTable {
    pub fn new(style: &Style) -> Self {
        let mut table = Self::default();
        table.add(style, &Reel { pictures: vec![(0, 1.0)], mirrored: false });
        table.places =
            table.add_clips(style, &style.clips).into_iter().map(|own| own.map(|it| it.unwrap_or(0))).collect();
        table.fields = style.variant_fields();
        let length = table.entries.len();
        for overlay in &style.overlays {
            let variants = overlay.variants.iter().map(|clips| {
                let (places, mut companions) = (table.add_clips(style, clips), vec![None; length]);
                companions[0] = places.first().and_then(|first| first[0]);
                for (&own, &place) in table.places.as_flattened().iter().zip(places.as_flattened()).rev() {
                    companions[own as usize] = place;
                }
                companions
            });
            let variants = variants.collect();
            table.companions.push(variants);
        }
        table
    }

    fn add_clips(&mut self, style: &Style, clips: &[Clip]) -> Vec<[Option<u32>; 8]> {
        let add = |clip: &Clip| {
            let places = Vec::from_iter(clip.reels.iter().map(|reel| self.add(style, reel)));
            std::array::from_fn(|way| places.get(way * places.len() / 8).copied())
        };
        clips.iter().map(add).collect()
    }

    /// The place of the reel that an `overlay` shows with the one at `place`, on an agent with these `variants`.
    pub fn companion(&self, overlay: usize, variants: u32, place: u32) -> Option<u32> {
        *self.companions[overlay].get(self.fields.get(overlay)?.read(variants))?.get(place as usize)?
    }

    fn add(&mut self, style: &Style, reel: &Reel) -> u32 {
        let place = self.entries.len() as u32;
        self.entries.push([reel.pictures.len() as f32, f32::from(reel.mirrored), 0.0, 0.0]);
        for &(number, end) in &reel.pictures {
            let size = style.pictures.get(usize::from(number)).copied().unwrap_or(Vec2::ONE);
            self.entries.push([number.into(), end, size.x, size.y]);
        }
        place
    }

    pub fn place_of(&self, clip: u16, direction: u8) -> u32 {
        self.places[usize::from(clip)][usize::from(direction)]
    }

    /// The picture of the reel at `place` when `phase` of its clip has played.
    pub fn picture(&self, place: u32, phase: f32) -> Picture {
        // A corpse may outlast its style's clips.
        let reel = self.entries.get(place as usize..).unwrap_or_default().split_first();
        let shown = reel.and_then(|(&[length, mirrored, ..], rest)| {
            let pictures = rest.get(..length as usize)?;
            let &[number, _, x, y] =
                pictures.get(pictures.partition_point(|own| own[1] <= phase)).or(pictures.last())?;
            Some(Picture { number: number as u32, size: Vec2::new(x, y), is_mirrored: mirrored != 0.0 })
        });
        shown.unwrap_or(Picture { number: 0, size: Vec2::ONE, is_mirrored: false })
    }
}
