//! Gathers a shader's code, and notes each option of the material that is read for it.

use godot::classes::Material;

use crate::prelude::*;

const FILTERS: [&str; 6] =
    ["nearest", "linear", "nearest_mipmap", "linear_mipmap", "nearest_mipmap_anisotropic", "linear_mipmap_anisotropic"];

/// The properties that a material's code was made from, each with the value that it had.
#[derive(Default)]
pub struct Options(Vec<(StringName, Variant)>);

impl Options {
    /// Whether `material` would still give the same code. That is far cheaper to tell than the code is to make.
    pub fn hold_for(&self, material: &Material) -> bool {
        self.0.iter().all(|(name, value)| material.get(name) == *value)
    }
}

/// Which of a mesh's coordinates a texture is read with.
#[derive(Clone, Copy)]
pub enum Uv {
    First,
    Second,
}

impl Uv {
    /// What its properties' names begin with.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::First => "uv1",
            Self::Second => "uv2",
        }
    }

    pub fn built_in(self) -> &'static str {
        match self {
            Self::First => "UV",
            Self::Second => "UV2",
        }
    }
}

pub struct Code {
    material: Gd<Material>,
    options: Options,
    globals: Vec<String>,
    /// The statements of the function that is being written.
    body: String,
}

impl Code {
    pub fn new(material: &Gd<Material>) -> Self {
        Self { material: material.clone(), options: Options::default(), globals: Vec::new(), body: String::new() }
    }

    pub fn is_class(&self, class: &str) -> bool {
        self.material.is_class(class)
    }

    /// The value of a switch or an enum. It is 0 if this Godot has no such property.
    pub fn number(&mut self, name: &str) -> i64 {
        let name = StringName::from(name);
        let value = self.material.get(&name);
        let number = value.try_to::<i64>().unwrap_or_else(|_| value.booleanize().into());
        if !value.is_nil() && self.options.0.iter().all(|known| known.0 != name) {
            self.options.0.push((name, value));
        }
        number
    }

    pub fn is_on(&mut self, name: &str) -> bool {
        self.number(name) != 0
    }

    /// The one of `words` that the enum `name` chooses.
    pub fn pick<'a>(&mut self, name: &str, words: &[&'a str]) -> &'a str {
        words.get(self.number(name) as usize).unwrap_or(&words[0])
    }

    pub fn is_triplanar(&mut self, uv: Uv) -> bool {
        self.is_on(&format!("{}_triplanar", uv.prefix()))
    }

    /// The coordinates that the switch `name` chooses.
    pub fn uv_of(&mut self, name: &str) -> Uv {
        if self.is_on(name) { Uv::Second } else { Uv::First }
    }

    /// Adds a declaration, unless it is there.
    pub fn global(&mut self, text: &str) {
        if self.globals.iter().all(|known| known != text) {
            self.globals.push(text.to_owned());
        }
    }

    pub fn uniforms(&mut self, uniforms: &[&str]) {
        for uniform in uniforms {
            self.global(&format!("uniform {uniform};"));
        }
    }

    /// Declares the texture `name`.
    pub fn sampler(&mut self, name: &str, hints: &str) {
        let filter = self.pick("texture_filter", &FILTERS);
        let repeat = self.pick("texture_repeat", &["disable", "enable"]);
        self.uniforms(&[&format!("sampler2D {name} : {hints}, filter_{filter}, repeat_{repeat}")]);
    }

    /// Declares the texture `name`, and gives the expression that reads it in `fragment`.
    pub fn texel(&mut self, name: &str, hints: &str, uv: Uv) -> String {
        self.sampler(name, hints);
        let prefix = uv.prefix();
        if self.is_triplanar(uv) {
            format!("from_three_sides({name}, {prefix}_place, {prefix}_weights)")
        } else {
            format!("texture({name}, {prefix})")
        }
    }

    /// Likewise for the one channel of it that the material chooses.
    pub fn channel(&mut self, name: &str, uv: Uv) -> String {
        let texel = self.texel(name, "hint_default_white", uv);
        match self.pick(&format!("{name}_channel"), &["r", "g", "b", "a", "grey"]) {
            "grey" => format!("dot({texel}.rgb, vec3(1.0 / 3.0))"),
            channel => format!("{texel}.{channel}"),
        }
    }

    pub fn add(&mut self, statements: &str) {
        self.body += statements;
        self.body.push('\n');
    }

    pub fn take_body(&mut self) -> String {
        std::mem::take(&mut self.body)
    }

    /// The declarations, a line for each uniform, and all that was read.
    pub fn finish(self) -> (String, Options) {
        (self.globals.join("\n") + "\n", self.options)
    }
}
