//! Pictures of a trial from above: its tracks, and a moving one of its bodies.

use std::f32::consts::TAU;
use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use throng::glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use throng_bench::trials::{Film, SAMPLE};

/// The floor, a wall, and then a colour for each direction that agents come from.
const PALETTE: [[u8; 3]; 6] =
    [[250, 249, 245], [90, 90, 96], [213, 94, 0], [0, 114, 178], [0, 158, 115], [204, 121, 167]];
const WALL: u8 = 1;
/// The moving picture has this many frames for each sample.
const IN_BETWEENS: usize = 2;

#[derive(Clone)]
struct Canvas {
    pixels: Vec<u8>,
    size: IVec2,
    corner: Vec2,
    /// Pixels in a metre.
    scale: f32,
}

impl Canvas {
    /// One that shows the whole film, with the level's walls.
    fn new(film: &Film, longest_side: f32) -> Self {
        let points = || film.frames.iter().flatten().map(|point| point.xz());
        let corner = points().fold(Vec2::MAX, Vec2::min) - 2.0;
        let span = points().fold(Vec2::MIN, Vec2::max) + 2.0 - corner;
        let scale = longest_side / span.max_element();
        let size = (span * scale).ceil().as_ivec2();
        let is_wall = |index: i32| {
            let point = corner + IVec2::new(index % size.x, index / size.x).as_vec2() / scale;
            let heights =
                |level: &throng::Level| level.floor_heights(Vec3::new(point.x, 0.0, point.y)).all(|y| y > 1.0);
            film.level.as_ref().is_some_and(heights)
        };
        Self {
            pixels: (0..size.x * size.y).map(|index| WALL * u8::from(is_wall(index))).collect(),
            size,
            corner,
            scale,
        }
    }

    fn disc(&mut self, center: Vec3, radius: f32, colour: u8) {
        let center = (center.xz() - self.corner) * self.scale;
        let radius = (radius * self.scale).max(0.5);
        let low = (center - radius).as_ivec2().max(IVec2::ZERO);
        let high = (center + radius).as_ivec2().min(self.size - 1);
        for pixel in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| IVec2::new(x, y))) {
            if (pixel.as_vec2() + 0.5).distance(center) <= radius {
                self.pixels[(pixel.y * self.size.x + pixel.x) as usize] = colour;
            }
        }
    }
}

fn colour_of(start: Vec3) -> u8 {
    2 + (start.z.atan2(start.x) / TAU * 4.0 + 4.5) as u8 % 4
}

fn write(path: &Path, frames: &[Canvas]) -> Result<(), png::EncodingError> {
    let size = frames[0].size.as_uvec2();
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), size.x, size.y);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(PALETTE.as_flattened());
    encoder.set_compression(png::Compression::High);
    encoder.set_filter(png::Filter::NoFilter);
    if frames.len() > 1 {
        encoder.set_animated(frames.len() as u32, 0)?;
        encoder.set_frame_delay(1, (IN_BETWEENS as f32 / SAMPLE).round() as u16)?;
    }
    let mut writer = encoder.write_header()?;
    frames.iter().try_for_each(|frame| writer.write_image_data(&frame.pixels))?;
    writer.finish()
}

pub fn write_tracks(path: &Path, film: &Film) -> Result<(), png::EncodingError> {
    let mut canvas = Canvas::new(film, 1000.0);
    for pair in film.frames.windows(2) {
        for ((&from, &to), &start) in pair[0].iter().zip(&pair[1]).zip(&film.frames[0]) {
            let dots = (from.distance(to) * canvas.scale) as u32 + 1;
            (0..dots).for_each(|dot| canvas.disc(from.lerp(to, dot as f32 / dots as f32), 0.0, colour_of(start)));
        }
    }
    write(path, &[canvas])
}

/// An animated PNG, at the speed of the game.
pub fn write_film(path: &Path, film: &Film) -> Result<(), png::EncodingError> {
    let empty = Canvas::new(film, 520.0);
    let frame = |number: usize| {
        let mut canvas = empty.clone();
        let [before, after] = [0, 1].map(|later| &film.frames[number / IN_BETWEENS + later]);
        let share = (number % IN_BETWEENS) as f32 / IN_BETWEENS as f32;
        for ((from, &to), &start) in before.iter().zip(after).zip(&film.frames[0]) {
            canvas.disc(from.lerp(to, share), film.radius, colour_of(start));
        }
        canvas
    };
    write(path, &Vec::from_iter((0..(film.frames.len() - 1) * IN_BETWEENS).map(frame)))
}
