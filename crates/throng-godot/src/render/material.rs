//! Copies of a game's material that also place, animate, tint and flash, and that follow the original's changes.

use std::collections::HashMap;

use godot::classes::base_material_3d::Flags;
use godot::classes::{BaseMaterial3D, CanvasItemMaterial, Material, Shader, ShaderInclude, ShaderMaterial};

use super::shader_text::{Feed, Flattened, complete, mentions};
use super::standard::{canvas_code, canvas_options, spatial_code, spatial_options};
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
    /// What the source's code was made from.
    recipe: Recipe,
    includes: Vec<Gd<ShaderInclude>>,
    /// Each of the source's uniforms with its last value.
    uniforms: Vec<(StringName, Variant)>,
    next: Option<Box<PatchedMaterial>>,
    /// Whether no more passes are followed after it.
    is_last: bool,
}

/// All that a material's code depends on. It is far cheaper to read than the code is to make.
#[derive(PartialEq)]
enum Recipe {
    /// The texts of a shader and of its includes, which share their storage with the engine's.
    Texts(Vec<GString>),
    Options(Vec<i32>),
}

impl Recipe {
    fn of(source: &Option<Gd<Material>>, includes: &[Gd<ShaderInclude>]) -> Self {
        if let Some(shader) = shader_of(source) {
            return Self::Texts(
                [shader.get_code()].into_iter().chain(includes.iter().map(|it| it.get_code())).collect(),
            );
        }
        Self::Options(match as_kind::<BaseMaterial3D>(source) {
            Some(material) => spatial_options(&material),
            None => canvas_options(as_kind::<CanvasItemMaterial>(source).as_deref()),
        })
    }
}

fn as_kind<T: Inherits<Material>>(source: &Option<Gd<Material>>) -> Option<Gd<T>> {
    source.clone()?.try_cast().ok()
}

fn shader_of(source: &Option<Gd<Material>>) -> Option<Gd<Shader>> {
    as_kind::<ShaderMaterial>(source)?.get_shader()
}

/// In 3D a source must be given.
fn code_of(source: &Option<Gd<Material>>) -> Flattened {
    if let Some(shader) = shader_of(source) {
        return Flattened::new(&shader);
    }
    let code = match as_kind::<BaseMaterial3D>(source) {
        Some(material) => spatial_code(&material),
        None => canvas_code(as_kind::<CanvasItemMaterial>(source).as_deref()),
    };
    Flattened { code, includes: Vec::new() }
}

fn uniforms_of(source: &Option<Gd<Material>>, code: &str) -> Vec<String> {
    match shader_of(source) {
        Some(shader) => {
            let name = |uniform: Variant| Some(uniform.try_to::<VarDictionary>().ok()?.get("name")?.to_string());
            shader.get_shader_uniform_list().iter_shared().filter_map(name).collect()
        }
        None => {
            let name = |line: &str| Some(line.strip_prefix("uniform ")?.split([' ', ';']).nth(1)?.into());
            code.lines().filter_map(name).collect()
        }
    }
}

impl PatchedMaterial {
    pub fn new(source: Option<Gd<Material>>, feed: Feed, batches: usize, shaders: &mut Shaders) -> Self {
        Self::with_passes(source, feed, batches, shaders, PASSES)
    }

    fn with_passes(
        source: Option<Gd<Material>>,
        feed: Feed,
        batches: usize,
        shaders: &mut Shaders,
        passes: usize,
    ) -> Self {
        let Flattened { code, includes } = code_of(&source);
        let has_colors = match as_kind::<BaseMaterial3D>(&source) {
            Some(standard) => standard.get_flag(Flags::ALBEDO_FROM_VERTEX_COLOR),
            None => mentions(&code, "COLOR"),
        };
        let next = source.as_ref().and_then(|source| source.get_next_pass()).filter(|_| passes > 0);
        let next = next.map(|next| Box::new(Self::with_passes(Some(next), feed, batches, shaders, passes - 1)));
        let completed = complete(&code, feed);
        let mut copies = Vec::new();
        for batch in 0..batches {
            let mut copy = shaders.material(&completed);
            if let Some(next) = &next {
                copy.set_next_pass(&next.copies[batch]);
            }
            if let Some(source) = &source {
                copy.set_render_priority(source.get_render_priority());
            }
            copies.push(copy);
        }
        let names = uniforms_of(&source, &code).into_iter().filter(|name| !name.starts_with("throng_"));
        let uniforms = names.map(|name| (StringName::from(&name), Variant::nil())).collect();
        let recipe = Recipe::of(&source, &includes);
        let mut patched = Self { source, copies, has_colors, recipe, includes, uniforms, next, is_last: passes == 0 };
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
        for (name, last) in &mut self.uniforms {
            let value =
                custom.as_ref().map_or_else(|| source.get(&*name), |custom| custom.get_shader_parameter(&*name));
            if value != *last {
                for copy in &mut self.copies {
                    copy.set_shader_parameter(&*name, &value);
                }
                *last = value;
            }
        }
        let next = source.get_next_pass().filter(|_| !self.is_last);
        self.next.as_mut().map_or(next.is_none(), |own| own.source == next && own.follow())
            && Recipe::of(&self.source, &self.includes) == self.recipe
    }
}
