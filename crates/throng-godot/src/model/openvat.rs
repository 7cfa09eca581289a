//! Reading an OpenVAT export: a mesh, a texture of offsets from its vertices, and a JSON file of ranges and clips.
//!
//! A vertex finds its column and its first frame's row through UV2. Normals are in a texture of their own, or in the
//! lower half of the same one.

use godot::classes::image::Format;
use godot::classes::{DirAccess, FileAccess, GltfDocument, GltfState, Image, Json, ProjectSettings, ResourceLoader};
use godot::global::Error as Code;
use throng::glam::{Quat, Vec3};
use throng::view::skinning::Vertex;

use super::ThrongModel;
use super::rig::{Part, Rig};
use super::stored::Baked;
use super::texture::{AnimationTexture, Size};
use crate::prelude::*;

/// The rate of an export that names no clips.
const USUAL_RATE: f64 = 24.0;

pub struct Export {
    range: [Vec3; 2],
    clips: Vec<Span>,
    parts: Vec<Part>,
    offsets: Texels,
    normals: Option<Texels>,
    /// Each vertex's column and first row, and how many rows below that its normal is, if it is in the same texture.
    places: Vec<[usize; 2]>,
    packed: Option<usize>,
}

/// A clip, with its frames counted from 0.
struct Span {
    name: String,
    frames: Vec<usize>,
    rate: f64,
}

struct Texels {
    size: [usize; 2],
    floats: PackedFloat32Array,
}

impl Texels {
    fn load(path: &GString) -> Result<Self, String> {
        // The file itself and not its import, which may have been compressed.
        let image = Image::load_from_file(&ProjectSettings::singleton().globalize_path(path));
        let mut image =
            image.filter(|image| !image.is_empty()).ok_or_else(|| format!("{path} cannot be read as an image"))?;
        image.convert(Format::RGBF);
        Ok(Self {
            size: [image.get_width(), image.get_height()].map(|side| side as usize),
            floats: image.get_data().to_float32_array(),
        })
    }

    fn at(&self, [column, row]: [usize; 2], below: usize) -> Vec3 {
        Vec3::from_slice(&self.floats.as_slice()[3 * ((row + below) * self.size[0] + column)..])
    }
}

fn from_blender(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x, vector.z, -vector.y)
}

/// The range of the offsets, the count of frames, and the clips.
fn read_json(path: &GString) -> Result<([Vec3; 2], usize, Vec<Span>), String> {
    let (mut json, text) =
        (Json::new_gd(), FileAccess::file_exists(path).then(|| FileAccess::get_file_as_string(path)));
    if json.parse(&text.ok_or_else(|| format!("there is no file {path}"))?) != Code::OK {
        return Err(format!("{path} is not JSON: {} in line {}", json.get_error_message(), json.get_error_line() + 1));
    }
    let member = |of: &Variant, key: &str| of.try_to::<VarDictionary>().ok()?.get(key);
    let lacks = |what: &str| format!("{path} has no valid {what}; use the JSON file that OpenVAT wrote");
    let number = |of: &Variant, key: &str| member(of, key)?.try_to::<f64>().ok();
    let (all, remap) = (json.get_data(), member(&json.get_data(), "os-remap").ok_or_else(|| lacks("\"os-remap\""))?);
    let corner = |key: &str| {
        let parts = member(&remap, key)?.try_to::<VarArray>().ok()?;
        let parts: Option<Vec<f32>> = parts.iter_shared().map(|part| part.try_to().ok()).collect();
        <[f32; 3]>::try_from(parts?).ok().map(Vec3::from_array)
    };
    let range = corner("Min").zip(corner("Max")).ok_or_else(|| lacks("\"Min\" and \"Max\""))?;
    let frames =
        number(&remap, "Frames").filter(|count| (1.0..=1e6).contains(count)).ok_or_else(|| lacks("\"Frames\""))?;

    let mut clips = Vec::new();
    for (name, clip) in
        member(&all, "animations").and_then(|it| it.try_to::<VarDictionary>().ok()).unwrap_or_default().iter_shared()
    {
        let [first, last] = ["startFrame", "endFrame"].map(|key| number(&clip, key).unwrap_or(f64::NAN));
        let rate = number(&clip, "framerate").unwrap_or(USUAL_RATE);
        if !(1.0 <= first && first <= last && last <= frames && rate > 0.0) {
            return Err(format!(
                "the clip \"{name}\" has frames {first} to {last} at a rate of {rate}, but {path} has {frames} frames; export it again"
            ));
        }
        let mut own = Vec::from_iter(first as usize - 1..last as usize);
        let loops = member(&clip, "looping").is_some_and(|looping| looping.booleanize());
        if loops || own.len() == 1 {
            own.push(own[0]);
        }
        clips.push(Span { name: name.to_string(), frames: own, rate });
    }
    if clips.is_empty() {
        clips.push(Span {
            name: "default".into(),
            frames: (0..frames as usize).chain([0]).collect(),
            rate: USUAL_RATE,
        });
    }
    Ok((range.into(), frames as usize, clips))
}

fn read_mesh(path: &GString) -> Result<Vec<Part>, String> {
    let mut loader = ResourceLoader::singleton();
    if let Some(scene) = loader.exists(path).then(|| loader.load(path)?.try_cast::<PackedScene>().ok()).flatten() {
        return Rig::instantiate(&scene)?.parts();
    }
    let (mut document, state) = (GltfDocument::new_gd(), GltfState::new_gd());
    let root = (document.append_from_file(path, &state) == Code::OK).then(|| document.generate_scene(&state)).flatten();
    Rig::new(root.ok_or_else(|| format!("{path} cannot be read as a scene"))?).parts()
}

impl Export {
    pub fn open(path: &GString) -> Result<Self, String> {
        let uids = godot::classes::ResourceUid::singleton();
        let id = Some(uids.text_to_id(path)).filter(|&id| uids.has_id(id));
        let path = &id.map_or(path.clone(), |id| uids.get_id_path(id));
        let ((range, frames, clips), folder) = (read_json(path)?, path.get_base_dir());
        let (files, stem) =
            (DirAccess::get_files_at(&folder), path.get_file().to_string().replace("-remap_info.json", ""));
        let find = |endings: &[&str]| {
            let fitting = Vec::from_iter(
                files.as_slice().iter().filter(|file| endings.iter().any(|&end| file.to_lower().ends_with(end))),
            );
            let named = fitting
                .iter()
                .find(|file| endings.iter().any(|end| file.to_string().eq_ignore_ascii_case(&format!("{stem}{end}"))));
            named.or(fitting.first().filter(|_| fitting.len() == 1)).map(|file| folder.path_join(*file))
        };
        let mesh =
            find(&[".glb", ".gltf", ".fbx"]).ok_or_else(|| format!("there is no mesh {stem}.glb in {folder}"))?;
        let texture = find(&["_vat.exr", "_vat.png"])
            .ok_or_else(|| format!("there is no texture {stem}_vat.exr or .png in {folder}"))?;
        let (offsets, parts) = (Texels::load(&texture)?, read_mesh(&mesh)?);
        let normals = find(&["_vnrm.exr", "_vnrm.png"]).as_ref().map(Texels::load).transpose()?;

        let (surfaces, [width, height]) = (parts.iter().flat_map(|part| &part.surfaces), offsets.size);
        if surfaces.clone().any(|surface| surface.uvs[1].is_empty()) {
            return Err(format!("{mesh} has no second UV map; use the mesh that OpenVAT exported"));
        }
        let mismatch = |why: &str| {
            format!("{texture} is {width} by {height} pixels, which does not match {why}; use the files of one export")
        };
        let texels = Vec::from_iter(
            surfaces.flat_map(|it| &it.uvs[1]).map(|&uv| uv * Vector2::new(width as f32, height as f32)),
        );
        let places = Vec::from_iter(texels.iter().map(|texel| texel.to_array().map(|part| part.max(0.0) as usize)));
        let is_off = |texel: &Vector2| texel.to_array().iter().any(|part| (part.fract() - 0.5).abs() > 0.3);
        if texels.iter().any(is_off) || places.iter().any(|place| place[0] >= width) {
            return Err(mismatch(&format!("the UVs of {mesh}")));
        }
        let rows = places.iter().map(|place| place[1] + frames).max().unwrap_or(0);
        let packed = (normals.is_none() && rows <= height / 2).then_some(height / 2);
        // A texture is cut to its frames, or else padded to a power of two.
        let is_tight = height.is_power_of_two() || rows == packed.unwrap_or(height);
        if rows > height || !is_tight || places.iter().any(|place| place[1] % frames != 0) {
            return Err(mismatch(&format!("the {frames} frames of {path}")));
        }
        if normals.as_ref().is_some_and(|normals| normals.size != offsets.size) {
            return Err(mismatch("its texture of normals"));
        }
        Ok(Self { range, clips, parts, offsets, normals, places, packed })
    }

    fn chosen(&self, model: &ThrongModel) -> Result<Vec<&Span>, String> {
        let names = model.chosen(&Vec::from_iter(self.clips.iter().map(|clip| clip.name.clone())))?;
        Ok(names.iter().filter_map(|name| self.clips.iter().find(|clip| clip.name == *name)).collect())
    }

    pub fn size(&self, model: &ThrongModel) -> Result<Size, String> {
        Ok(Size { vertices: self.places.len(), frames: self.chosen(model)?.iter().map(|clip| clip.frames.len()).sum() })
    }

    pub fn bake(&self, model: &ThrongModel, size: Size) -> Result<Baked, String> {
        let (mut recorded, surfaces) = (AnimationTexture::new(size), self.parts.iter().flat_map(|part| &part.surfaces));
        for clip in self.chosen(model)? {
            let steps = clip.frames.len() as u32 - 1;
            recorded.begin(clip.name.clone(), (f64::from(steps) / clip.rate) as f32, steps, 0.0);
            for &frame in &clip.frames {
                let vertices = surfaces.clone().flat_map(|surface| &surface.vertices).zip(&self.places);
                recorded.add(&Vec::from_iter(vertices.map(|(rest, &place)| self.pose(rest, place, frame))));
            }
        }
        recorded.finish(surfaces, model.detail_levels as usize)
    }

    fn pose(&self, rest: &Vertex, place: [usize; 2], frame: usize) -> Vertex {
        let offset = self.range[0] + self.offsets.at(place, frame) * (self.range[1] - self.range[0]);
        let packed = || self.packed.map(|below| self.offsets.at(place, frame + below));
        let normal = self.normals.as_ref().map(|normals| normals.at(place, frame)).or_else(packed);
        let normal = normal.map_or(rest.normal, |normal| from_blender(normal * 2.0 - 1.0)).normalize_or(Vec3::Y);
        let tangent = Quat::from_rotation_arc(rest.normal.normalize_or(Vec3::Y), normal) * rest.tangent;
        Vertex { position: rest.position + from_blender(offset), normal, tangent }
    }
}
