//! A batch whose agents the vertex shader places. They are handed over as a texture when the world or a camera has
//! changed, and on any other frame it takes only the time.

use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, ShaderMaterial};
use throng::view::DrawTime;

#[twins]
use super::BatchND;
use super::batch::Layout;
use crate::prelude::*;

/// The texels in a row, which hold a whole number of instances of either size. The shader has this number too.
const WIDTH: usize = 1536;
const ROW_BYTES: usize = WIDTH * 16;
/// The most rows that desktop graphics cards offer.
const MAX_ROWS: usize = 16_384;

/// A texture of floats with the `bytes`, which fill its rows.
pub fn float_image(width: usize, bytes: &PackedByteArray) -> Option<Gd<Image>> {
    Image::create_from_data(width as i32, (bytes.len() / (16 * width)) as i32, false, Format::RGBAF, bytes)
}

#[twins]
pub struct InstancesND {
    pub batch: BatchND,
    /// Those that draw it, later passes included.
    materials: Vec<Gd<ShaderMaterial>>,
    texture: Gd<ImageTexture>,
    bytes: PackedByteArray,
    count: usize,
    instance_bytes: usize,
    /// What the materials were last told: the size of an instance, and the time.
    told: Option<(usize, DrawTime)>,
    names: [StringName; 2],
}

#[twins]
impl InstancesND {
    pub fn new(materials: Vec<Gd<ShaderMaterial>>) -> Self {
        Self {
            batch: BatchND::new(Layout::Placeholders),
            materials,
            texture: ImageTexture::new_gd(),
            bytes: PackedByteArray::new(),
            count: 0,
            instance_bytes: 0,
            told: None,
            names: ["throng_last_tick", "throng_clock"].map(StringName::from),
        }
    }

    /// Its instances, and the size of each.
    pub fn written(&self) -> (&[u8], usize) {
        (&self.bytes.as_slice()[..self.count * self.instance_bytes], self.instance_bytes)
    }

    /// Room for `count` instances.
    pub fn room(&mut self, count: usize, instance_bytes: usize) -> &mut [u8] {
        self.count = count.min(MAX_ROWS * ROW_BYTES / instance_bytes);
        self.instance_bytes = instance_bytes;
        // The whole texture is uploaded however much is used, so it is kept close to the count.
        let needed = (self.count * instance_bytes).div_ceil(ROW_BYTES);
        let rows = self.bytes.len() / ROW_BYTES;
        if needed > rows || rows > needed + needed / 3 + 1 {
            self.bytes.resize((needed + needed / 10).min(MAX_ROWS) * ROW_BYTES);
        }
        &mut self.bytes.as_mut_slice()[..self.count * instance_bytes]
    }

    /// Hands the instances to the renderer, and returns their bytes.
    pub fn upload(&mut self, bounds: RegionND) -> usize {
        self.batch.show_placeholders(self.count, bounds);
        let image = if self.count > 0 { float_image(WIDTH, &self.bytes) } else { None };
        let Some(image) = image else { return 0 };
        let height = self.texture.get_height();
        if height == image.get_height() {
            self.texture.update(&image);
        } else {
            self.texture.set_image(&image);
        }
        if height == 0 {
            self.set("throng_instances", &self.texture.to_variant());
        }
        self.bytes.len()
    }

    pub fn set(&mut self, name: &str, value: &Variant) {
        for material in &mut self.materials {
            material.set_shader_parameter(name, value);
        }
    }

    pub fn set_time(&mut self, time: DrawTime) {
        if self.count == 0 {
            return;
        }
        in_3d! {
            self.batch.raise(time.frame_clock);
            let time = DrawTime { frame_clock: 0.0, lag: 0.0, ..time };
        }
        let before = self.told.replace((self.instance_bytes, time));
        if before.is_none_or(|before| before.0 != self.instance_bytes) {
            self.set("throng_texels", &(self.instance_bytes as i64 / 16).to_variant());
        }
        if before.is_none_or(|before| before.1 != time) {
            let clock = Vector3::new(time.tick_rate, time.tick_clock, time.frame_clock);
            let values = [(time.last_tick as i32).to_variant(), clock.to_variant()];
            for material in &mut self.materials {
                for (name, value) in self.names.iter().zip(&values) {
                    material.set_shader_parameter(name, value);
                }
            }
        }
    }
}

impl Instances3D {
    pub fn count(&self) -> usize {
        self.count
    }
}
