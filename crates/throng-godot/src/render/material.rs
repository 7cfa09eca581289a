//! Copies of a game's material that also place, animate, tint and flash, and that follow the original's changes.

use std::collections::HashMap;

use godot::classes::base_material_3d::Flags;
use godot::classes::shader::Mode;
use godot::classes::{BaseMaterial3D, Material, Shader, ShaderInclude, ShaderMaterial};

use super::shader_text::{Flattened, Patch, complete, mentions, needs_sorting, samplers_of};
use super::standard::{Options, canvas_code, spatial_code};
use crate::prelude::*;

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
    /// One for each batch, since each has instances of its own.
    pub copies: Vec<Gd<ShaderMaterial>>,
    /// Whether it uses the mesh's vertex colours.
    pub has_colors: bool,
    /// Whether it blends by alpha and writes no depth.
    pub needs_sorting: bool,
    /// What the source's code was made from.
    recipe: Recipe,
    uniforms: Vec<Uniform>,
    priority: i32,
    next: Option<Box<PatchedMaterial>>,
    /// Whether no more passes are followed after it.
    is_last: bool,
}

/// One of the source's uniforms.
struct Uniform {
    name: StringName,
    last: Variant,
    /// Whether it is a texture, for which the shader may have a default.
    is_texture: bool,
}

/// All that a material's code depends on.
enum Recipe {
    /// The texts of a shader and of its includes, which share their storage with the engine's.
    Texts {
        own: GString,
        includes: Vec<(Gd<ShaderInclude>, GString)>,
    },
    Options(Options),
}

impl Recipe {
    fn holds_for(&self, source: &Gd<Material>) -> bool {
        match (self, shader_of(&Some(source.clone()))) {
            (Self::Texts { own, includes }, Some(shader)) => {
                shader.get_code() == *own && includes.iter().all(|(include, text)| include.get_code() == *text)
            }
            (Self::Options(options), None) => options.hold_for(source),
            _ => false,
        }
    }
}

fn as_kind<T: Inherits<Material>>(source: &Option<Gd<Material>>) -> Option<Gd<T>> {
    source.clone()?.try_cast().ok()
}

fn shader_of(source: &Option<Gd<Material>>) -> Option<Gd<Shader>> {
    as_kind::<ShaderMaterial>(source)?.get_shader()
}

/// In 3D a source must be given.
fn code_of(source: &Option<Gd<Material>>) -> (String, Recipe) {
    if let Some(shader) = shader_of(source) {
        let Flattened { code, includes } = Flattened::new(&shader);
        let includes = includes.into_iter().map(|include| (include.clone(), include.get_code())).collect();
        return (code, Recipe::Texts { own: shader.get_code(), includes });
    }
    let (code, options) = match source {
        Some(material) if material.is_class("BaseMaterial3D") => spatial_code(material),
        _ => canvas_code(source.as_ref().filter(|material| material.is_class("CanvasItemMaterial"))),
    };
    (code, Recipe::Options(options))
}

/// Whether `material` has code that can be patched for a mesh.
pub fn is_spatial(material: &Gd<Material>) -> bool {
    match shader_of(&Some(material.clone())) {
        Some(shader) => shader.get_mode() == Mode::SPATIAL,
        None => material.is_class("BaseMaterial3D"),
    }
}

/// Only a mesh is drawn with further passes.
fn next_pass_of(material: &Gd<Material>) -> Option<Gd<Material>> {
    material.get_next_pass().filter(|next| is_spatial(material) && is_spatial(next))
}

/// A visual shader keeps its nodes' textures as these, and not in the material.
fn default_texture(shader: &Shader, name: &StringName) -> Variant {
    let all = (0..).map_while(|index| shader.get_default_texture_parameter_ex(name).index(index).done());
    let all = VarArray::from_iter(all.map(|texture| texture.to_variant()));
    if all.len() > 1 { all.to_variant() } else { all.front().unwrap_or_default() }
}

fn uniforms_of(source: &Option<Gd<Material>>, code: &str) -> Vec<Uniform> {
    let textures = Vec::from_iter(samplers_of(code));
    let mut names: Vec<String> = match shader_of(source) {
        Some(shader) => {
            let name = |uniform: Variant| Some(uniform.try_to::<VarDictionary>().ok()?.get("name")?.to_string());
            shader.get_shader_uniform_list().iter_shared().filter_map(name).collect()
        }
        None => {
            let name = |line: &str| Some(line.strip_prefix("uniform ")?.split([' ', ';']).nth(1)?.into());
            code.lines().filter_map(name).collect()
        }
    };
    // A shader does not list the textures that it has a default for.
    names.extend(textures.iter().map(|&name| name.to_owned()));
    names.sort();
    names.dedup();
    names.retain(|name| !name.starts_with("throng_"));
    let uniform = |name: &String| Uniform {
        name: name.into(),
        last: Variant::nil(),
        is_texture: textures.contains(&name.as_str()),
    };
    names.iter().map(uniform).collect()
}

impl PatchedMaterial {
    pub fn new(source: Option<Gd<Material>>, patch: Patch, batches: usize, shaders: &mut Shaders) -> Self {
        Self::with_passes(source, patch, batches, shaders, PASSES)
    }

    fn with_passes(
        source: Option<Gd<Material>>,
        patch: Patch,
        batches: usize,
        shaders: &mut Shaders,
        passes: usize,
    ) -> Self {
        let (code, recipe) = code_of(&source);
        let has_colors = match as_kind::<BaseMaterial3D>(&source) {
            Some(standard) => standard.get_flag(Flags::ALBEDO_FROM_VERTEX_COLOR),
            None => mentions(&code, "COLOR"),
        };
        let next = source.as_ref().and_then(next_pass_of).filter(|_| passes > 0);
        let next = next.map(|next| Box::new(Self::with_passes(Some(next), patch, batches, shaders, passes - 1)));
        let completed = complete(&code, patch);
        let mut copies = Vec::new();
        for batch in 0..batches {
            let mut copy = shaders.material(&completed);
            if let Some(next) = &next {
                copy.set_next_pass(&next.copies[batch]);
            }
            copies.push(copy);
        }
        let uniforms = uniforms_of(&source, &code);
        let mut patched = Self {
            source,
            copies,
            has_colors,
            needs_sorting: needs_sorting(&code),
            recipe,
            uniforms,
            priority: 0,
            next,
            is_last: passes == 0,
        };
        patched.follow();
        patched
    }

    /// Sets one of Throng's uniforms, in every copy and pass.
    pub fn set(&mut self, name: &str, value: &Variant) {
        for copy in &mut self.copies {
            copy.set_shader_parameter(name, value);
        }
        if let Some(next) = &mut self.next {
            next.set(name, value);
        }
    }

    /// Its copy for `batch`, and those of its later passes.
    pub fn passes(&self, batch: usize) -> impl Iterator<Item = Gd<ShaderMaterial>> {
        std::iter::successors(Some(self), |pass| pass.next.as_deref()).map(move |pass| pass.copies[batch].clone())
    }

    /// Takes the source's values. Returns false if it has changed so much that new copies are needed.
    pub fn follow(&mut self) -> bool {
        let Some(source) = &self.source else { return true };
        let custom = as_kind::<ShaderMaterial>(&self.source);
        let shader = shader_of(&self.source);
        for Uniform { name, last, is_texture } in &mut self.uniforms {
            let mut value =
                custom.as_ref().map_or_else(|| source.get(&*name), |custom| custom.get_shader_parameter(&*name));
            if let Some(shader) = shader.as_ref().filter(|_| *is_texture && value.is_nil()) {
                value = default_texture(shader, name);
            }
            if value != *last {
                for copy in &mut self.copies {
                    copy.set_shader_parameter(&*name, &value);
                }
                // A script may change an array in place.
                *last = value.try_to::<AnyArray>().map_or(value, |array| array.duplicate_shallow().to_variant());
            }
        }
        let priority = source.get_render_priority();
        if std::mem::replace(&mut self.priority, priority) != priority {
            for copy in &mut self.copies {
                copy.set_render_priority(priority);
            }
        }
        let next = next_pass_of(source).filter(|_| !self.is_last);
        self.next.as_mut().map_or(next.is_none(), |own| own.source == next && own.follow())
            && self.recipe.holds_for(source)
    }
}
