//! A 2D style's reels as one table, in which the vertex shader finds an agent's picture.

use glam::Vec2;

use super::style::{Reel, Style};

/// Each reel is an entry with its length and whether it is mirrored, and then one for each picture: its number, the
/// share of the clip at which it ends, and its size. The first reel is for agents with no clip.
#[derive(Default)]
pub(super) struct ReelTable {
    pub entries: Vec<[f32; 4]>,
    /// For each clip, the place of its reel for each of eight directions.
    places: Vec<[u32; 8]>,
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
        for clip in &style.clips {
            let places = Vec::from_iter(clip.reels.iter().map(|reel| table.add(style, reel)));
            table.places.push(std::array::from_fn(|way| places.get(way * places.len() / 8).copied().unwrap_or(0)));
        }
        table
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
