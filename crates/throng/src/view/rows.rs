//! An instance as a row of Godot's `MultiMesh`: a transform, a colour, and four numbers for the shader. This is the
//! processor's twin of what the vertex shader does, for rows that must be sorted and for programs that draw by themselves.
//!
//! Some renderers keep those four as half floats, so the first three are each 15 bits in a form that survives that:
//! the frame; the frame that fades out, or a bob's phase and height; and 5 bits each of the step to the next frame, the
//! fade, and the flash. A fade of 31 means a bob. The fourth is the game's own.

use glam::{Affine2, Affine3A, Vec2, Vec3, Vec3Swizzles};

use super::instance::{Bar, Instance, Motion, playback_of, unpack_dress};
use super::looks::Looks;
use super::overlays::Overlay;
use super::playback::{BOB_TIME, Effect, FULL_BOB, Playback};
use super::style::Style;
use crate::math::{Direction, max, unit};
use crate::world::World;

/// The floats of a row in 3D, of which the first twelve are the transform's three rows.
pub const FLOATS_PER_INSTANCE: usize = 20;
/// The same in 2D, where the transform is two rows. Their unused third numbers hold the agent's y and its slot.
pub const FLOATS_PER_FLAT_INSTANCE: usize = 16;

const BOBS: u32 = 31;
/// A row that is left out when rows are sorted. No slot is below 0.
const BLANK: [f32; FLOATS_PER_FLAT_INSTANCE] = [-1.0; FLOATS_PER_FLAT_INSTANCE];
/// The rows in one piece of parallel work.
const PIECE: usize = 2048;

/// Turns instances into rows, at the time that `looks` was last given.
#[doc(hidden)]
pub struct Expander<'a> {
    pub world: &'a World,
    pub looks: &'a Looks,
    /// In 2D, the pixels to a metre.
    pub unit: Option<f32>,
    /// What [`Looks::instance_bytes`] was when they were written.
    pub instance_bytes: usize,
}

impl Expander<'_> {
    /// The place of the style of `batch`, unless it is that of the bars.
    fn place_of(&self, batch: usize) -> Option<usize> {
        let mut batches = 0;
        self.looks.styles.iter().position(|style| {
            batches += style.batches();
            batch < batches
        })
    }

    /// The rows that [`Self::expand_layers`] writes for each instance of `batch`.
    pub fn layers_of(&self, batch: usize) -> usize {
        self.place_of(batch).map_or(1, |place| 1 + self.looks.styles[place].overlays.len())
    }

    /// Like [`Self::expand`] in 2D, with each agent's overlays, from back to front. The rows that it does not need come
    /// last, and are blank.
    pub fn expand_layers(&self, batch: usize, instances: &[u8], rows: &mut [f32]) {
        let layers = self.layers_of(batch);
        let Some((place, unit)) = self.place_of(batch).zip(self.unit).filter(|_| layers > 1) else {
            return self.expand(batch, instances, rows);
        };
        self.in_pieces(instances, rows, layers, |instance, rows| self.layered(place, instance, unit, rows));
    }

    /// Writes a row for each of the `instances` of `batch`, as far as there is room.
    pub fn expand(&self, batch: usize, instances: &[u8], rows: &mut [f32]) {
        let place = self.place_of(batch);
        match (place, self.unit) {
            (Some(place), None) => {
                self.each(instances, rows, |instance| self.solid(&self.looks.styles[place], instance))
            }
            (Some(place), Some(unit)) => self.each(instances, rows, |instance| self.flat(place, instance, unit)),
            (None, None) => self.each(instances, rows, |instance| self.solid_bar(instance)),
            (None, Some(unit)) => self.each(instances, rows, |instance| self.flat_bar(instance, unit)),
        }
    }

    fn each<const FLOATS: usize>(
        &self,
        bytes: &[u8],
        rows: &mut [f32],
        row: impl Fn(&Instance) -> [f32; FLOATS] + Sync,
    ) {
        self.in_pieces(bytes, rows, 1, |instance, own| own[0] = row(instance));
    }

    /// Has `write` fill `count` rows for each instance.
    fn in_pieces<const FLOATS: usize>(
        &self,
        bytes: &[u8],
        rows: &mut [f32],
        count: usize,
        write: impl Fn(&Instance, &mut [[f32; FLOATS]]) + Sync,
    ) {
        let size = self.instance_bytes;
        let pieces = bytes.chunks(PIECE * size).zip(rows.as_chunks_mut().0.chunks_mut(PIECE * count));
        self.world.runtime.workers.for_each(pieces, |(bytes, rows)| {
            let mut instance = Instance::default();
            for (bytes, own) in bytes.chunks_exact(size).zip(rows.chunks_exact_mut(count)) {
                bytemuck::bytes_of_mut(&mut instance)[..size].copy_from_slice(bytes);
                write(&instance, own);
            }
        });
    }

    /// The position and the facing at the moment that is drawn.
    fn between(&self, motion: &Motion) -> (Vec3, Vec3) {
        let time = self.looks.time();
        let facing = motion.facing.get().lerp(motion.last_facing.get(), time.lag * time.tick_rate);
        (motion.position - motion.velocity * time.lag, facing)
    }

    /// Its colour, and the numbers for the shader, from the first two and the step and fade of the third.
    fn rest(&self, style: &Style, instance: &Instance, [frame, second, step, fade]: [u32; 4]) -> [f32; 8] {
        let is_dressed = self.instance_bytes == size_of::<Instance>();
        let (tint, value) = if is_dressed { unpack_dress(instance[3]) } else { ([1.0; 4], 0.0) };
        let flash = match Motion::unpack(instance).flash {
            0 => 0,
            left => (left as f32 - 31.0 + 31.0 * self.looks.time().lag / max(style.flash_time, 1e-3)).min(31.0) as u32,
        };
        let [r, g, b, a] = std::array::from_fn(|channel| tint[channel] * style.tint[channel]);
        [r, g, b, a, encode(frame), encode(second), encode(step | fade << 5 | flash << 10), value]
    }

    fn solid(&self, style: &Style, instance: &Instance) -> [f32; FLOATS_PER_INSTANCE] {
        let motion = Motion::unpack(instance);
        let (position, facing) = self.between(&motion);
        let up = unit(Direction::from_word(motion.up_or_slot).get());
        let right = facing.cross(up).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
        let [x, y, z] = [right, up, right.cross(up)].map(|axis| axis * motion.scale);
        let playback = playback_of(instance);
        let frame = playback.frame(self.looks.now);
        let [second, fade] = self.effect(style, &playback, motion.bob_offset);
        joined(
            transform([x, y, z, position], &style.model),
            self.rest(style, instance, [frame / 32, second, frame % 32, fade]),
        )
    }

    /// The second number for the shader, and the fade.
    fn effect(&self, style: &Style, playback: &Playback, bob_offset: u32) -> [u32; 2] {
        let now = self.looks.now;
        let height = match playback.effect {
            Effect::None => return [0, 0],
            Effect::Fade { frame, start } => {
                return [frame, ((1.0 - start.share_of(style.fade_time, now)) * 30.0 + 0.5) as u32];
            }
            Effect::Swell { start } => (start.share_of(BOB_TIME, now) * FULL_BOB as f32) as u32,
            Effect::Subside { start } => ((1.0 - start.share_of(BOB_TIME, now)) * FULL_BOB as f32) as u32,
            Effect::Bob { height } => height,
        };
        [((now.wrapping_mul(style.bob_step()) >> 22) + bob_offset) & 1023 | height << 10, BOBS]
    }

    fn flat(&self, place: usize, instance: &Instance, unit: f32) -> [f32; FLOATS_PER_FLAT_INSTANCE] {
        let style = &self.looks.styles[place];
        let motion = Motion::unpack(instance);
        let (position, facing) = self.between(&motion);
        let playback = playback_of(instance);
        let picture = self.looks.reels[place].picture(playback.frames, playback.phase(self.looks.now));
        let x = if style.turns { facing.xz().normalize_or(Vec2::X) } else { Vec2::X } * motion.scale;
        let axes = [if picture.is_mirrored { -x } else { x }, x.perp(), position.xz() * unit];
        let mut row = flat_transform(axes, &style.model, picture.size);
        row[2] = axes[2].y;
        row[6] = motion.up_or_slot as f32;
        joined(row, self.rest(style, instance, [picture.number, 0, 0, 0]))
    }

    fn layered(&self, place: usize, instance: &Instance, unit: f32, rows: &mut [[f32; FLOATS_PER_FLAT_INSTANCE]]) {
        let (style, reels) = (&self.looks.styles[place], &self.looks.reels[place]);
        let (own, playback) = (self.flat(place, instance, unit), playback_of(instance));
        let (phase, variants) = (playback.phase(self.looks.now), f32::from_bits(instance[3][3]) as u32);
        let body = reels.picture(playback.frames, phase);
        // The axes of a pixel of the agent's own picture, and its middle.
        let [x, y] = [0, 1].map(|axis| Vec2::new(own[axis], own[axis + 4]) / body.size[axis]);
        let middle = Vec2::new(own[3], own[7]);
        let layer = |(number, overlay): (usize, &Overlay)| {
            let picture = reels.picture(reels.companion(number, variants, playback.frames)?, phase);
            let width = if picture.is_mirrored == body.is_mirrored { picture.size.x } else { -picture.size.x };
            let (mut row, origin) = (own, middle + x * overlay.offset.x + y * overlay.offset.y);
            for (first, axis) in [(0, x * width), (1, y * picture.size.y), (3, origin)] {
                [row[first], row[first + 4]] = axis.to_array();
            }
            if !overlay.is_tinted {
                row[8..11].copy_from_slice(&style.tint[..3]);
            }
            row[12] = encode(picture.number);
            Some(row)
        };
        let side = |is_behind| style.overlays.iter().enumerate().filter(move |own| own.1.is_behind == is_behind);
        let mut shown = side(true).filter_map(layer).chain([own]).chain(side(false).filter_map(layer));
        rows.fill_with(|| shown.next().unwrap_or(BLANK));
    }

    /// A bar's first number for the shader is the share of it that is full.
    fn solid_bar(&self, instance: &Instance) -> [f32; FLOATS_PER_INSTANCE] {
        let Bar { middle, velocity, share, color: [r, g, b, a], size } = Bar::unpack(instance);
        let axes = [Vec3::X * size.x, Vec3::Y * size.y, Vec3::Z, middle - velocity * self.looks.time().lag];
        joined(transform(axes, &Affine3A::IDENTITY), [r, g, b, a, share, 0.0, 0.0, 0.0])
    }

    fn flat_bar(&self, instance: &Instance, unit: f32) -> [f32; FLOATS_PER_FLAT_INSTANCE] {
        let Bar { middle, velocity, share, color: [r, g, b, a], size } = Bar::unpack(instance);
        let axes = [Vec2::X, Vec2::Y, (middle - velocity * self.looks.time().lag).xz() * unit];
        joined(flat_transform(axes, &Affine3A::IDENTITY, size * unit), [r, g, b, a, share, 0.0, 0.0, 0.0])
    }
}

/// A number below 32,768 as a float that is exact in half precision.
#[inline(always)]
fn encode(number: u32) -> f32 {
    f32::from_bits(((number & 0x3fff) + (120 << 10)) << 13 | (number >> 14) << 31)
}

#[inline(always)]
fn joined<const FRONT: usize, const ALL: usize>(transform: [f32; FRONT], rest: [f32; 8]) -> [f32; ALL] {
    std::array::from_fn(|place| if place < FRONT { transform[place] } else { rest[place - FRONT] })
}

/// The rows of the transform with these columns, after `model`.
#[inline(always)]
pub(super) fn transform(columns: [Vec3; 4], model: &Affine3A) -> [f32; 12] {
    bytemuck::cast(after(columns, &rows_of(model)))
}

/// The three rows of a transform, which are worked on four numbers at a time.
type Rows = [[f32; 4]; 3];

#[inline(always)]
fn rows_of(model: &Affine3A) -> Rows {
    let columns = model.to_cols_array_2d();
    [0, 1, 2].map(|row| columns.map(|column| column[row]))
}

#[inline(always)]
fn after([x, y, z, origin]: [Vec3; 4], model: &Rows) -> Rows {
    let row = |row: usize| blend([(x[row], 0), (y[row], 1), (z[row], 2)], origin[row], model);
    [row(0), row(1), row(2)]
}

/// The sum of these shares of these rows of `model`, moved by `shift`.
#[inline(always)]
fn blend<const N: usize>(shares: [(f32, usize); N], shift: f32, model: &Rows) -> [f32; 4] {
    let mut sum = [0.0, 0.0, 0.0, shift];
    for (share, row) in shares {
        sum.iter_mut().zip(model[row]).for_each(|(sum, part)| *sum += share * part);
    }
    sum
}

/// The same in 2D, for a model that is first stretched to `size`.
#[inline(always)]
pub(super) fn flat_transform([x, y, origin]: [Vec2; 3], model: &Affine3A, size: Vec2) -> [f32; 8] {
    let model = Affine2::from_cols(model.x_axis.xz() * size.x, model.z_axis.xz() * size.y, model.w_axis.xz());
    let [x, y, w] = (Affine2::from_cols(x, y, origin) * model).to_cols_array_2d();
    [x[0], y[0], 0.0, w[0], x[1], y[1], 0.0, w[1]]
}
