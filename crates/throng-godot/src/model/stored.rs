//! A finished bake, and the dictionary that it is stored as. Its texels are plain compressed bytes, which no importer or
//! exporter changes.

use godot::classes::file_access::CompressionMode;
use godot::classes::image::Format;
use godot::classes::mesh::ArrayType;
use godot::classes::{Image, Mesh, Texture2DArray};
use half::f16;
use throng::view::{Clip, MAX_DETAILS};

use super::parts::Parts;
use super::texture::{Size, TEXELS, WIDTH};
use crate::prelude::*;

const MAGIC: &str = "THRNGMDL";
const VERSION: i64 = 1;
const DAMAGED: &str = "the bake is damaged; bake it again";

pub struct Baked {
    pub size: Size,
    /// The positions and the normals, compressed.
    texels: Vec<PackedByteArray>,
    pub meshes: Vec<Gd<Mesh>>,
    /// What any frame reaches.
    pub bounds: Aabb,
    pub names: Vec<String>,
    pub clips: Vec<Clip>,
    pub parts: Parts,
    /// Each is made when it is first needed.
    textures: Vec<Gd<Texture2DArray>>,
    positions: Option<PackedByteArray>,
}

impl Baked {
    pub fn new(
        size: Size,
        texels: Vec<PackedByteArray>,
        meshes: Vec<Gd<Mesh>>,
        bounds: Aabb,
        names: Vec<String>,
        clips: Vec<Clip>,
    ) -> Result<Self, String> {
        let texels: Result<_, _> = texels.iter().map(|bytes| bytes.compress(CompressionMode::ZSTD)).collect();
        let texels = texels.map_err(|_| "the frames could not be compressed")?;
        Ok(Self {
            size,
            texels,
            meshes,
            bounds,
            names,
            clips,
            parts: Parts::default(),
            textures: Vec::new(),
            positions: None,
        })
    }

    pub fn to_dictionary(&self) -> VarDictionary {
        let each = |read: fn(&Clip) -> f32| packed(self.clips.iter().map(read));
        vdict! {
            "magic" => MAGIC,
            "version" => VERSION,
            "checksum" => self.checksum(),
            "vertices" => self.size.vertices as i64,
            "positions" => &self.texels[0],
            "normals" => &self.texels[1],
            "meshes" => &self.meshes.iter().map(Gd::to_variant).collect::<VarArray>(),
            "bounds" => self.bounds,
            "names" => &self.names.iter().map(GString::from).collect::<PackedStringArray>(),
            "seconds" => &each(|clip| clip.seconds),
            "speeds" => &each(|clip| clip.speed),
            "steps" => &packed(self.clips.iter().map(|clip| clip.steps as i32)),
            "part_names" => &self.parts.names.iter().map(GString::from).collect::<PackedStringArray>(),
            "part_ends" => &PackedInt32Array::from(&self.parts.ends[..]),
        }
    }

    pub fn from_dictionary(data: &VarDictionary) -> Result<Self, String> {
        fn read<T: FromGodot>(data: &VarDictionary, key: &str) -> Result<T, String> {
            data.get(key).and_then(|value| value.try_to().ok()).ok_or_else(|| DAMAGED.into())
        }
        (read::<GString>(data, "magic").is_ok_and(|magic| magic == MAGIC))
            .then_some(())
            .ok_or("it is not a baked model")?;
        let version: i64 = read(data, "version")?;
        if version != VERSION {
            return Err(format!(
                "the bake has format {version}, and this version of Throng reads {VERSION}; update Throng"
            ));
        }
        let [seconds, speeds]: [PackedFloat32Array; 2] = [read(data, "seconds")?, read(data, "speeds")?];
        let (steps, mut frames) = (read::<PackedInt32Array>(data, "steps")?, 0_u32);
        let clips = Vec::from_iter(steps.as_slice().iter().zip(seconds.as_slice()).zip(speeds.as_slice()).map(
            |((&steps, &seconds), &speed)| {
                let (first, steps) = (frames, steps as u32);
                frames = first.saturating_add(steps).saturating_add(1);
                Clip { seconds, first, steps, speed, reels: Vec::new() }
            },
        ));
        let meshes: Option<Vec<_>> =
            read::<VarArray>(data, "meshes")?.iter_shared().map(|mesh| mesh.try_to().ok()).collect();
        let meshes = meshes.filter(|meshes| (1..=MAX_DETAILS).contains(&meshes.len())).ok_or(DAMAGED)?;
        let names = Vec::from_iter(read::<PackedStringArray>(data, "names")?.as_slice().iter().map(GString::to_string));
        let size = Size { vertices: read::<i32>(data, "vertices")?.max(0) as usize, frames: frames as usize };
        let is_whole = !clips.is_empty() && clips.len() == names.len() && clips.iter().all(|clip| clip.seconds > 0.0);
        (is_whole && size.vertices > 0 && size.check(2000.0).is_ok()).then_some(()).ok_or(DAMAGED)?;
        let (texels, bounds) = (vec![read(data, "positions")?, read(data, "normals")?], read(data, "bounds")?);
        // A bake may have no parts.
        let parts = Parts {
            names: read::<PackedStringArray>(data, "part_names")
                .unwrap_or_default()
                .as_slice()
                .iter()
                .map(GString::to_string)
                .collect(),
            ends: read::<PackedInt32Array>(data, "part_ends").unwrap_or_default().to_vec(),
        };
        let baked = Self { size, texels, meshes, bounds, names, clips, parts, textures: Vec::new(), positions: None };
        (read(data, "checksum") == Ok(baked.checksum())).then_some(baked).ok_or_else(|| DAMAGED.into())
    }

    /// Of the texels, and of the numbers that say where a frame lies in them.
    fn checksum(&self) -> i64 {
        let counts = self.clips.iter().map(|clip| clip.steps).chain([self.size.vertices as u32]);
        let counts = Vec::from_iter(counts.flat_map(u32::to_le_bytes));
        let parts = [&counts[..], self.texels[0].as_slice(), self.texels[1].as_slice()];
        parts.into_iter().fold(0, twox_hash::XxHash3_64::oneshot_with_seed) as i64
    }

    fn unpack(&self, which: usize) -> Result<PackedByteArray, String> {
        let length = self.size.texels() * TEXELS[which];
        let bytes = self.texels[which].decompress(length, CompressionMode::ZSTD).ok();
        bytes.filter(|bytes| bytes.len() == length).ok_or_else(|| DAMAGED.into())
    }

    /// What the shader's include needs.
    pub fn uniforms(&mut self) -> Result<Vec<(&'static str, Variant)>, String> {
        let [layers, rows] = self.size.shape();
        for (which, format) in [Format::RGBAH, Format::RGBA8].into_iter().enumerate().skip(self.textures.len()) {
            let (bytes, each, mut texture) =
                (self.unpack(which)?, rows * WIDTH * TEXELS[which], Texture2DArray::new_gd());
            let layer = |layer| {
                Image::create_from_data(
                    WIDTH as i32,
                    rows as i32,
                    false,
                    format,
                    &bytes.subarray(layer * each..(layer + 1) * each),
                )
            };
            texture.create_from_images(&(0..layers).filter_map(layer).collect::<Array<_>>());
            self.textures.push(texture);
        }
        Ok(vec![
            ("throng_positions", self.textures[0].to_variant()),
            ("throng_normals", self.textures[1].to_variant()),
            ("throng_vertex_count", (self.size.vertices as i64).to_variant()),
            ("throng_layer_rows", (rows as i64).to_variant()),
            ("throng_part_ends", self.parts.uniform()),
        ])
    }

    /// Each vertex, by its number, as the shader would place it.
    pub fn vertices(&mut self, clip: &Clip, seconds: f32) -> Result<PackedVector3Array, String> {
        let positions = self.positions.take().map_or_else(|| self.unpack(0), Ok)?;
        let (texels, count) = (self.positions.insert(positions).as_slice().as_chunks::<8>().0, self.size.vertices);
        let step = (seconds / clip.seconds).clamp(0.0, 1.0) * clip.steps as f32;
        let offset = |step: u32, vertex: usize| {
            let texel = texels[(clip.first + step.min(clip.steps)) as usize * count + vertex];
            Vector3::from_array([0, 2, 4].map(|byte| f16::from_le_bytes([texel[byte], texel[byte + 1]]).to_f32()))
        };
        let (mut all, mesh) = (vec![Vector3::ZERO; count], &self.meshes[0]);
        for arrays in (0..mesh.get_surface_count()).map(|surface| mesh.surface_get_arrays(surface)) {
            let rests =
                arrays.at(ArrayType::VERTEX.ord() as usize).try_to::<PackedVector3Array>().map_err(|_| DAMAGED)?;
            let numbers =
                arrays.at(ArrayType::CUSTOM0.ord() as usize).try_to::<PackedFloat32Array>().map_err(|_| DAMAGED)?;
            for (&rest, vertex) in rests.as_slice().iter().zip(numbers.as_slice().iter().map(|&number| number as usize))
            {
                let own = all.get_mut(vertex).ok_or(DAMAGED)?;
                *own = rest + offset(step as u32, vertex).lerp(offset(step as u32 + 1, vertex), step.fract());
            }
        }
        Ok(all.into())
    }
}
