//! One agent as the vertex shader reads it: three or four texels of four floats, which hold for a whole tick.
//!
//! | Texel | Content |
//! | --- | --- |
//! | 0 | The position at the last tick. The scale, with a random number in its lowest ten bits. |
//! | 1 | For each axis: the velocity in the high half, then a byte of the facing and one of the facing before. The way up, or in 2D the slot, and above it the flash. |
//! | 2 | The [`Playback`] |
//! | 3 | Only if some agent is dressed: the tint as four short floats, the game's value, and the parts that it does not wear, or in 2D its variants |
//!
//! A health bar has its middle and the share of it that is full; the velocity; and its colour, width and height.

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use glam::{Vec2, Vec3};

use super::looks::Dress;
use super::playback::{Playback, from_word, to_word, to_words};
use crate::math::Direction;
use crate::math::lanes::{LANES, Wide3, bits, transpose};

pub(super) type Texel = [u32; 4];
pub(super) type Instance = [Texel; 4];

/// The high half of `number`, in a word that is a normal float whatever its low half holds.
#[inline(always)]
fn short(number: f32) -> u32 {
    ((number + 1e-20).to_bits().wrapping_add(0x8000)) & 0xffff_0000
}

fn from_short(word: u32) -> f32 {
    let number = f32::from_bits(word & 0xffff_0000);
    if number.abs() < 1e-19 { 0.0 } else { number }
}

#[inline(always)]
fn pack_color([r, g, b, a]: [f32; 4]) -> [u32; 2] {
    [short(r) | short(g) >> 16, short(b) | short(a) >> 16]
}

fn unpack_color([first, second]: [u32; 2]) -> [f32; 4] {
    [first, first << 16, second, second << 16].map(from_short)
}

fn vector([x, y, z, _]: Texel) -> Vec3 {
    Vec3::from_array([x, y, z].map(f32::from_bits))
}

/// Where an agent is and how it moves.
#[derive(Clone, Copy)]
pub(super) struct Motion {
    pub position: Vec3,
    pub velocity: Vec3,
    pub facing: Direction,
    pub last_facing: Direction,
    /// In 3D the bytes of a direction.
    pub up_or_slot: u32,
    /// 0 for none, or else 31 more than the 31sts of it that are left at the last tick.
    pub flash: u32,
    pub scale: f32,
    /// Where in its bob it is at moment 0, out of 1,024.
    pub bob_offset: u32,
}

impl Motion {
    #[inline(always)]
    pub fn pack(&self) -> [Texel; 2] {
        let Vec3 { x, y, z } = self.position;
        let along = |axis: usize| {
            let [facing, last] = [self.facing.0[axis], self.last_facing.0[axis]];
            short(self.velocity[axis]) | u32::from(facing as u8) << 8 | u32::from(last as u8)
        };
        [
            [x.to_bits(), y.to_bits(), z.to_bits(), self.scale.to_bits() & !1023 | self.bob_offset],
            [along(0), along(1), along(2), to_word(self.up_or_slot | self.flash << 24)],
        ]
    }

    pub fn unpack(&[place, motion, ..]: &Instance) -> Self {
        let [x, y, z, up_or_slot] = motion;
        Self {
            position: vector(place),
            velocity: Vec3::from_array([x, y, z].map(from_short)),
            facing: Direction([x, y, z].map(|word| (word >> 8) as i8)),
            last_facing: Direction([x, y, z].map(|word| word as i8)),
            up_or_slot: up_or_slot & 0xff_ffff,
            flash: from_word(up_or_slot) >> 24,
            scale: f32::from_bits(place[3] & !1023),
            bob_offset: place[3] & 1023,
        }
    }
}

/// Eight of [`Motion`]. A direction is the low three bytes of a word.
pub(super) struct Motions<S: Simd> {
    pub position: Wide3<S>,
    pub velocity: Wide3<S>,
    pub facing: u32x8<S>,
    pub last_facing: u32x8<S>,
    pub up_or_slot: u32x8<S>,
    pub flash: u32x8<S>,
    pub scale: f32x8<S>,
    pub bob_offset: u32x8<S>,
}

impl<S: Simd> Motions<S> {
    /// What [`Motion::pack`] gives for each.
    #[inline(always)]
    pub fn pack(&self, simd: S) -> [[Texel; 2]; LANES] {
        let Wide3 { x, y, z } = self.position;
        let payload = self.up_or_slot | self.flash << 24;
        let words = [
            bits(x),
            bits(y),
            bits(z),
            bits(self.scale) & !1023 | self.bob_offset,
            self.along(self.velocity.x, 0),
            self.along(self.velocity.y, 8),
            self.along(self.velocity.z, 16),
            to_words(payload),
        ];
        let mut rows = [[0.0; LANES]; LANES];
        for (row, words) in rows.iter_mut().zip(words) {
            *row = words.bitcast::<f32x8<S>>().to_array();
        }
        bytemuck::cast(transpose(simd, rows.each_ref()))
    }

    /// The word of one axis, whose byte in a direction begins at the bit `shift`.
    #[inline(always)]
    fn along(&self, velocity: f32x8<S>, shift: u32) -> u32x8<S> {
        (bits(velocity + 1e-20) + 0x8000) & 0xffff_0000
            | (self.facing >> shift & 0xff) << 8
            | self.last_facing >> shift & 0xff
    }
}

#[inline(always)]
pub(super) fn pack_direction(Direction([x, y, z]): Direction) -> u32 {
    u32::from_le_bytes([x as u8, y as u8, z as u8, 0])
}

pub(super) fn playback_of(instance: &Instance) -> Playback {
    Playback::from_words(instance[2])
}

#[inline(always)]
pub(super) fn pack_dress(dress: &Dress, parts_left_off: u32) -> Texel {
    let [first, second] = pack_color(dress.tint);
    [first, second, dress.value.to_bits(), (parts_left_off as f32).to_bits()]
}

/// The tint and the game's value.
pub(super) fn unpack_dress([first, second, value, _]: Texel) -> ([f32; 4], f32) {
    (unpack_color([first, second]), f32::from_bits(value))
}

pub(super) struct Bar {
    pub middle: Vec3,
    pub velocity: Vec3,
    pub share: f32,
    pub color: [f32; 4],
    pub size: Vec2,
}

impl Bar {
    pub fn pack(&self) -> Instance {
        let texel = |vector: Vec3, last: f32| vector.extend(last).to_array().map(f32::to_bits);
        let [first, second] = pack_color(self.color);
        let look = [first, second, self.size.x.to_bits(), self.size.y.to_bits()];
        [texel(self.middle, self.share), texel(self.velocity, 0.0), look, [0; 4]]
    }

    pub fn unpack(&[place, motion, [first, second, width, height], _]: &Instance) -> Self {
        Self {
            middle: vector(place),
            velocity: vector(motion),
            share: f32::from_bits(place[3]),
            color: unpack_color([first, second]),
            size: Vec2::new(f32::from_bits(width), f32::from_bits(height)),
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::math::{Purpose, Random, SimdLevel};

    #[inline(always)]
    fn in_lanes<S: Simd>(simd: S, all: &[Motion; LANES]) -> [[Texel; 2]; LANES] {
        let floats = |get: fn(&Motion) -> f32| f32x8::load_array(simd, all.each_ref().map(get));
        let words = |get: fn(&Motion) -> u32| u32x8::load_array(simd, all.each_ref().map(get));
        let motions = Motions {
            position: Wide3 {
                x: floats(|it| it.position.x),
                y: floats(|it| it.position.y),
                z: floats(|it| it.position.z),
            },
            velocity: Wide3 {
                x: floats(|it| it.velocity.x),
                y: floats(|it| it.velocity.y),
                z: floats(|it| it.velocity.z),
            },
            facing: words(|it| pack_direction(it.facing)),
            last_facing: words(|it| pack_direction(it.last_facing)),
            up_or_slot: words(|it| it.up_or_slot),
            flash: words(|it| it.flash),
            scale: floats(|it| it.scale),
            bob_offset: words(|it| it.bob_offset),
        };
        motions.pack(simd)
    }

    #[test]
    fn lanes_pack_as_one_agent_does() {
        for round in 0..50 {
            let all: [Motion; LANES] = std::array::from_fn(|lane| {
                let dice = |number: u64| Random::new(round, Purpose::Spot, lane as u64, number);
                let vector = |first: u64| Vec3::new(dice(first).signed(), dice(first + 1).signed(), 0.0);
                Motion {
                    position: vector(0) * 900.0,
                    velocity: vector(2) * 30.0,
                    facing: Direction::from_word(dice(4).bits() as u32),
                    last_facing: Direction::from_word(dice(5).bits() as u32),
                    up_or_slot: dice(6).below(1 << 24) as u32,
                    flash: dice(7).below(63) as u32,
                    scale: 0.1 + dice(8).share(),
                    bob_offset: dice(9).below(1024) as u32,
                }
            });
            for level in SimdLevel::available() {
                assert_eq!(dispatch!(level.level, simd => in_lanes(simd, &all)), all.map(|own| own.pack()));
            }
        }
    }
}
