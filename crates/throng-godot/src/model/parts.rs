//! The meshes of a model that can be chosen for each agent.

use throng::view::{MAX_PARTS, Variants};

use crate::prelude::*;

/// The meshes that a bake was made from. Their vertices are numbered one mesh after another.
#[derive(Default)]
pub struct Parts {
    pub names: Vec<String>,
    /// For each, the number after that of its last vertex.
    pub ends: Vec<i32>,
}

impl Parts {
    pub fn add(&mut self, name: String, vertices: usize) {
        self.names.push(name);
        self.ends.push(self.ends.last().unwrap_or(&0) + vertices as i32);
    }

    /// For the vertex shader.
    pub fn uniform(&self) -> Variant {
        packed((0..MAX_PARTS).map(|part| self.ends.get(part).copied().unwrap_or(i32::MAX))).to_variant()
    }
}

/// A bit for each of the parts that has this `name`.
pub fn find_part(names: &[String], name: &str) -> Result<u32, String> {
    let places = Vec::from_iter((0..names.len()).filter(|&place| names[place] == name));
    match places.last() {
        Some(&last) if last < MAX_PARTS => Ok(places.iter().map(|place| 1 << place).sum()),
        Some(_) => {
            Err(format!("only a model's first {MAX_PARTS} meshes can be chosen; move \"{name}\" up in its scene"))
        }
        None if names.is_empty() => {
            Err(format!("there is no part \"{name}\", or any other; bake the model from a scene"))
        }
        None => Err(format!("there is no part \"{name}\"; use one of: {}", names.join(", "))),
    }
}

/// A group's `variants`, for a model whose parts have these `names`.
pub fn read_variants(names: &[String], lists: &VarArray) -> Result<Vec<Variants>, String> {
    let mut all = Vec::new();
    for list in lists.iter_shared() {
        let wrong = |_| format!("an element of variants is {list:?}; use an array of the names of parts");
        let mut choices = Vec::new();
        for name in list.try_to_relaxed::<PackedStringArray>().map_err(wrong)?.as_slice() {
            choices.push(if name.is_empty() { 0 } else { find_part(names, &name.to_string())? });
        }
        all.push(Variants { choices });
    }
    Ok(all)
}
