//! A copy of a game's material that also animates, tints and flashes, and that follows the original's changes.

use std::collections::HashMap;

use godot::classes::base_material_3d::Flags;
use godot::classes::{BaseMaterial3D, CanvasItemMaterial, Material, Shader, ShaderMaterial};

use super::standard::{canvas_code, spatial_code};
use crate::prelude::*;

const SPATIAL: &str = include_str!("../../../../godot/addons/throng/shaders/throng.gdshaderinc");
const CANVAS: &str = include_str!("../../../../godot/addons/throng/shaders/throng_2d.gdshaderinc");
/// The most passes after a material's own.
const PASSES: usize = 4;

/// Shaders by their code, so that each is compiled once.
#[derive(Default)]
pub struct Shaders(HashMap<String, Gd<Shader>>);

impl Shaders {
    pub fn material(&mut self, code: &str) -> Gd<ShaderMaterial> {
        let shader = self.0.entry(code.to_owned()).or_insert_with(|| {
            let mut shader = Shader::new_gd();
            shader.set_code(code);
            shader
        });
        let mut material = ShaderMaterial::new_gd();
        material.set_shader(&*shader);
        material
    }
}

pub struct PatchedMaterial {
    pub source: Option<Gd<Material>>,
    pub copy: Gd<ShaderMaterial>,
    /// Whether it uses the mesh's vertex colours.
    pub has_colors: bool,
    /// The source's code, and each of its uniforms with its last value.
    code: String,
    uniforms: Vec<(StringName, Variant)>,
    next: Option<Box<PatchedMaterial>>,
    /// Whether no more passes are followed after it.
    is_last: bool,
}

fn as_kind<T: Inherits<Material>>(source: &Option<Gd<Material>>) -> Option<Gd<T>> {
    source.clone()?.try_cast().ok()
}

/// In 3D a source must be given.
fn code_of(source: &Option<Gd<Material>>) -> String {
    if let Some(shader) = as_kind::<ShaderMaterial>(source).and_then(|material| material.get_shader()) {
        // The copy has no path of its own for includes to start from.
        let (code, folder) = (shader.get_code().to_string(), shader.get_path().get_base_dir());
        let line = |line: &str| match line.trim_start().strip_prefix("#include \"") {
            Some(path) if !path.contains("://") => format!("#include \"{}\n", folder.path_join(path)),
            _ => format!("{line}\n"),
        };
        return code.lines().map(line).collect();
    }
    match as_kind::<BaseMaterial3D>(source) {
        Some(material) => spatial_code(&material),
        None => canvas_code(as_kind::<CanvasItemMaterial>(source).as_deref()),
    }
}

impl PatchedMaterial {
    pub fn new(source: Option<Gd<Material>>, shaders: &mut Shaders) -> Self {
        Self::with_passes(source, shaders, PASSES)
    }

    fn with_passes(source: Option<Gd<Material>>, shaders: &mut Shaders, passes: usize) -> Self {
        let (code, standard) = (code_of(&source), as_kind::<BaseMaterial3D>(&source));
        let has_colors = standard
            .map_or(mentions(&blank_comments(&code), "COLOR"), |it| it.get_flag(Flags::ALBEDO_FROM_VERTEX_COLOR));
        let mut copy = shaders.material(&complete(&code));
        let next = source.as_ref().and_then(|source| source.get_next_pass()).filter(|_| passes > 0);
        let next = next.map(|next| Box::new(Self::with_passes(Some(next), shaders, passes - 1)));
        next.iter().for_each(|next| copy.set_next_pass(&next.copy));
        source.iter().for_each(|source| copy.set_render_priority(source.get_render_priority()));
        let declared = as_kind::<ShaderMaterial>(&source).and_then(|material| material.get_shader());
        let names = match declared {
            Some(shader) => Vec::from_iter(
                shader
                    .get_shader_uniform_list()
                    .iter_shared()
                    .filter_map(|uniform| Some(uniform.try_to::<VarDictionary>().ok()?.get("name")?.to_string())),
            ),
            None => code
                .lines()
                .filter_map(|line| Some(line.strip_prefix("uniform ")?.split([' ', ';']).nth(1)?.into()))
                .collect(),
        };
        let names = names.iter().filter(|name| !name.starts_with("throng_"));
        let uniforms = names.map(|name| (name.into(), Variant::nil())).collect();
        let mut patched = Self { source, copy, has_colors, code, uniforms, next, is_last: passes == 0 };
        patched.follow();
        patched
    }

    /// Sets one of the include's uniforms.
    pub fn set(&mut self, name: &str, value: &Variant) {
        self.copy.set_shader_parameter(name, value);
        self.next.iter_mut().for_each(|next| next.set(name, value));
    }

    /// Takes the source's values. Returns false if it has changed so much that a new copy is needed.
    pub fn follow(&mut self) -> bool {
        let (Some(source), custom) = (&self.source, as_kind::<ShaderMaterial>(&self.source)) else { return true };
        for (name, last) in &mut self.uniforms {
            let value =
                custom.as_ref().map_or_else(|| source.get(&*name), |custom| custom.get_shader_parameter(&*name));
            if value != *last {
                self.copy.set_shader_parameter(&*name, &value);
                *last = value;
            }
        }
        let next = source.get_next_pass().filter(|_| !self.is_last);
        self.next.as_mut().map_or(next.is_none(), |own| own.source == next && own.follow())
            && code_of(&self.source) == self.code
    }
}

/// `code` with spaces in place of its comments, so that places in the one are places in the other.
fn blank_comments(code: &str) -> String {
    let (mut blank, mut rest) = (String::new(), code);
    while let Some(letter) = rest.chars().next() {
        let until = |end: &str, more| rest.find(end).map_or(rest.len(), |place| place + more);
        let (length, is_comment) = if rest.starts_with("//") {
            (until("\n", 0), true)
        } else if rest.starts_with("/*") {
            (until("*/", 2), true)
        } else if rest.starts_with("#include") {
            (until("\n", 0), false)
        } else {
            (letter.len_utf8(), false)
        };
        if is_comment {
            blank.extend(std::iter::repeat_n(' ', length))
        } else {
            blank += &rest[..length]
        }
        rest = &rest[length..];
    }
    blank
}

fn mentions(code: &str, name: &str) -> bool {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| word == name)
}

/// Where the body of the function `name` begins and ends.
fn body_of(code: &str, name: &str) -> Option<[usize; 2]> {
    let is_defined = |&(place, _): &(usize, &str)| {
        code[..place].trim_end().ends_with("void") && code[place + name.len()..].trim_start().starts_with('(')
    };
    let place = code.match_indices(name).find(is_defined)?.0;
    let (start, mut depth) = (place + code[place..].find('{')? + 1, 1);
    let closes = |letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        depth == 0
    };
    Some([start, start + code[start..].find(closes)?])
}

/// `code` with whatever it lacks of the include and its macros.
fn complete(code: &str) -> String {
    let blank = blank_comments(code);
    let (lacks, is_spatial) = (|name: &str| !mentions(&blank, name), !mentions(&blank, "canvas_item"));
    let needs_tangents = is_spatial && !(lacks("NORMAL_MAP") && lacks("TANGENT") && lacks("BINORMAL"));
    let poses = if needs_tangents { "\n\tTHRONG_VERTEX;\n\tTHRONG_TANGENTS;\n" } else { "\n\tTHRONG_VERTEX;\n" };
    let tints = if is_spatial && lacks("COLOR") && lacks("THRONG_TINT") { "\n\tTHRONG_TINT;" } else { "" };
    let flashes = if lacks("THRONG_FLASH") && lacks("throng_flash") { "\n\tTHRONG_FLASH;\n" } else { "\n" };
    let into = |name: &str, end: usize, lines: &str| match body_of(&blank, name) {
        Some(body) => (body[end], lines.to_owned()),
        None => (code.len(), format!("\nvoid {name}() {{{lines}}}\n")),
    };
    let mut insertions = vec![into("fragment", 1, &[tints, flashes].concat())];
    insertions.extend(lacks("THRONG_VERTEX").then(|| into("vertex", 0, poses)));
    let header = blank.find("shader_type").and_then(|start| Some(start + blank[start..].find(';')? + 1));
    insertions.extend(header.map(|header| (header, format!("\n{}", if is_spatial { SPATIAL } else { CANVAS }))));
    insertions.sort_by_key(|insertion| std::cmp::Reverse(insertion.0));
    let mut code = code.to_owned();
    insertions.iter().for_each(|(place, lines)| code.insert_str(*place, lines));
    code
}
