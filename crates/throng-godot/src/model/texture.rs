//! Frames as texels, and the meshes that read them.
//!
//! A frame is one texel for each vertex. Frames follow one another along rows of [`WIDTH`] and through the layers of a
//! texture array, whose sides are within what every device must offer.

use std::fmt::{self, Display};

use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, ImporterMesh, Material, Mesh};
use godot::obj::EngineBitfield;
use throng::Bounds;
use throng::glam::Vec3;
use throng::view::skinning::{Texels, Vertex};
use throng::view::{Clip, MAX_FRAMES};

use super::stored::Baked;
use super::surface::Surface;
use crate::prelude::*;

pub const WIDTH: usize = 2048;
/// The bytes of a texel: four half floats of offset from the first frame; and the folded normal and tangent.
pub const TEXELS: [usize; 2] = [8, 4];
const CUSTOM_SHIFT: u64 = 13;
/// The share of a model's size by which its second mesh may stray from its first. Each later one may stray farther.
const BLUR: f32 = 0.04;

#[derive(Clone, Copy, PartialEq)]
pub struct Size {
    pub vertices: usize,
    pub frames: usize,
}

impl Size {
    /// The layers of each texture, and the rows of each layer.
    pub fn shape(self) -> [usize; 2] {
        let rows = (self.vertices * self.frames).div_ceil(WIDTH).max(1);
        [rows.div_ceil(WIDTH), rows.div_ceil(rows.div_ceil(WIDTH))]
    }

    pub fn texels(self) -> usize {
        self.shape().iter().product::<usize>() * WIDTH
    }

    fn bytes(self) -> usize {
        self.texels() * (TEXELS[0] + TEXELS[1])
    }

    pub fn to_dictionary(self) -> VarDictionary {
        vdict! { "vertices" => self.vertices as i64, "frames" => self.frames as i64, "bytes" => self.bytes() as i64 }
    }

    pub fn check(self, megabytes: f64) -> Result<(), String> {
        let remedy = "choose fewer clips_to_bake, or lower frame_rate";
        if self.frames > MAX_FRAMES as usize {
            Err(format!("{self} is over the limit of {MAX_FRAMES} frames; {remedy}"))
        } else if self.bytes() as f64 > megabytes * 1_048_576.0 {
            Err(format!("{self} is over its memory_limit of {megabytes} MB; raise that, {remedy}"))
        } else {
            Ok(())
        }
    }
}

impl Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{:.1} MB for {} frames of {} vertices",
            self.bytes() as f64 / 1_048_576.0,
            self.frames,
            self.vertices
        )
    }
}

/// A bake under way.
pub struct AnimationTexture {
    size: Size,
    texels: Texels,
    names: Vec<String>,
    clips: Vec<Clip>,
}

impl AnimationTexture {
    pub fn new(size: Size) -> Self {
        let [offsets, directions] = TEXELS.map(|bytes| Vec::with_capacity(bytes * size.texels()));
        Self { size, texels: Texels { offsets, directions, ..Texels::default() }, names: Vec::new(), clips: Vec::new() }
    }

    /// Starts a clip, of which one frame more than `steps` must follow.
    pub fn begin(&mut self, name: String, seconds: f32, steps: u32, speed: f32) {
        let first = self.clips.last().map_or(0, |last| last.first + last.steps + 1);
        self.clips.push(Clip { seconds, first, steps, speed, reels: Vec::new() });
        self.names.push(name);
    }

    pub fn add(&mut self, frame: &[Vertex]) {
        self.texels.add(frame);
    }

    /// `surfaces` are those whose vertices the frames held, in order.
    pub fn finish<'a>(self, surfaces: impl Iterator<Item = &'a Surface>, levels: usize) -> Result<Baked, String> {
        let Some(bounds) = self.texels.bounds.filter(|_| !self.texels.has_overflowed) else {
            return Err(
                "a vertex is not finite, or moves more than 65,000 units; mend the clip or scale the scene down".into(),
            );
        };
        let (mut merged, mut first) = (Vec::<Merged>::new(), 0);
        for surface in surfaces {
            let place = merged.iter().position(|own| own.material == surface.material).unwrap_or(merged.len());
            if place == merged.len() {
                merged.push(Merged { material: surface.material.clone(), members: Vec::new() });
            }
            merged[place].members.push((first, surface));
            first += surface.vertices.len();
        }
        let meshes = meshes_of(&merged, &self.texels.first_frame, levels);
        let texels = [self.texels.offsets, self.texels.directions].into_iter().zip(TEXELS).map(|(mut bytes, each)| {
            bytes.resize(each * self.size.texels(), 0);
            PackedByteArray::from(bytes)
        });
        Baked::new(self.size, texels.collect(), meshes, Space3D::USUAL.region(bounds), self.names, self.clips)
    }
}

/// The surfaces that share a material and so are drawn as one, each with the number of its first vertex.
struct Merged<'a> {
    material: Option<Gd<Material>>,
    members: Vec<(usize, &'a Surface)>,
}

impl Merged<'_> {
    /// One channel of all its vertices, with `absent` for the members that lack it; nothing if all do.
    fn channel<T: Copy>(&self, read: impl Fn(&Surface) -> &[T], absent: T) -> Option<Vec<T>> {
        let own = |surface| read(surface).iter().copied().chain(std::iter::repeat(absent)).take(surface.vertices.len());
        let any = self.members.iter().any(|member| !read(member.1).is_empty());
        any.then(|| self.members.iter().flat_map(|member| own(member.1)).collect())
    }

    fn arrays(&self, pose: &[Vertex]) -> VarArray {
        let numbers = Vec::from_iter(self.members.iter().flat_map(|&(first, own)| first..first + own.vertices.len()));
        let (mut indices, mut start) = (Vec::new(), 0);
        for (_, surface) in &self.members {
            indices.extend(surface.indices.iter().map(|index| index + start));
            start += surface.vertices.len() as i32;
        }
        let vectors = |read: fn(&Vertex) -> Vec3| {
            packed(numbers.iter().map(|&number| to_vector3(read(&pose[number])))).to_variant()
        };
        let tangent =
            |(side, &number): (f32, &usize)| pose[number].tangent.normalize_or(Vec3::X).extend(side).to_array();
        let tangents = self
            .channel(|own| &own.sides, 1.0)
            .map(|sides| Vec::from_iter(sides.into_iter().zip(&numbers).flat_map(tangent)));
        let uvs = |set: usize| {
            self.channel(|own| &own.uvs[set], Vector2::ZERO).map(|all| PackedArray::from(all).to_variant())
        };
        let channels = [
            (ArrayType::VERTEX, Some(vectors(|vertex| vertex.position))),
            (ArrayType::NORMAL, Some(vectors(|vertex| vertex.normal.normalize_or(Vec3::Y)))),
            (ArrayType::TANGENT, tangents.map(|all| PackedArray::from(all).to_variant())),
            (
                ArrayType::COLOR,
                self.channel(|own| &own.colors, Color::WHITE).map(|all| PackedArray::from(all).to_variant()),
            ),
            (ArrayType::TEX_UV, uvs(0)),
            (ArrayType::TEX_UV2, uvs(1)),
            (ArrayType::CUSTOM0, Some(packed(numbers.iter().map(|&number| number as f32)).to_variant())),
            (ArrayType::INDEX, Some(PackedInt32Array::from(indices).to_variant())),
        ];
        surface_arrays(channels.into_iter().filter_map(|(kind, values)| Some((kind, values?))))
    }
}

/// Up to `levels` meshes. Those with fewer triangles keep all the vertices, of which the renderer runs only the used.
fn meshes_of(merged: &[Merged], pose: &[Vertex], levels: usize) -> Vec<Gd<Mesh>> {
    let (format, mut simplifier) = ((ArrayCustomFormat::R_FLOAT.ord() as u64) << CUSTOM_SHIFT, ImporterMesh::new_gd());
    merged
        .iter()
        .for_each(|own| simplifier.add_surface_ex(PrimitiveType::TRIANGLES, &own.arrays(pose)).flags(format).done());
    if levels > 1 {
        simplifier.generate_lods(60.0, 25.0, &VarArray::new());
    }
    let bounds = Bounds::of(pose.iter().map(|vertex| vertex.position));
    let (mut meshes, mut last) = (Vec::new(), usize::MAX);
    for level in 0..levels as u32 {
        let (mut mesh, mut count) = (ArrayMesh::new_gd(), 0);
        let blur = BLUR * 2.5_f32.powi(level as i32 - 1) * (bounds.max - bounds.min).max_element();
        for (surface, own) in (0..).zip(merged) {
            let mut arrays = simplifier.get_surface_arrays(surface).duplicate_shallow();
            let full = arrays.at(ArrayType::INDEX.ord() as usize).to::<PackedInt32Array>();
            let simpler = (0..simplifier.get_surface_lod_count(surface))
                .filter(|&lod| simplifier.get_surface_lod_size(surface, lod) <= blur)
                .map(|lod| simplifier.get_surface_lod_indices(surface, lod));
            let wanted = full.len() / 3_usize.pow(level);
            let indices = simpler
                .filter(|it| !it.is_empty())
                .chain([full])
                .min_by_key(|it| it.len().abs_diff(wanted))
                .unwrap_or_default();
            count += indices.len();
            arrays.set(ArrayType::INDEX.ord() as usize, &indices.to_variant());
            mesh.add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &arrays)
                .flags(ArrayFormat::from_ord(format))
                .done();
            mesh.surface_set_material(surface, own.material.as_ref());
        }
        if count < last {
            meshes.push(mesh.upcast());
        }
        last = count;
    }
    meshes
}
