//! Shader code that looks as one of Godot's own materials does. The engine keeps the code that it makes to itself.
//!
//! Each uniform has the name of the material's property that it follows. Options are read by name too, so those of a
//! later Godot than the bindings know work, and are off in an earlier one.

mod code;
mod fragment;
mod modes;
mod vertex;

use code::Code;
pub use code::Options;
use godot::classes::Material;

use crate::prelude::*;

/// The code of a `BaseMaterial3D`, and the options that it was made from.
pub fn spatial_code(material: &Gd<Material>) -> (String, Options) {
    let mut code = Code::new(material);
    let modes = modes::spatial(&mut code);
    vertex::write(&mut code);
    let vertex = code.take_body();
    fragment::write(&mut code);
    let fragment = code.take_body();
    let (globals, options) = code.finish();
    let functions = format!("void vertex() {{\n{vertex}}}\nvoid fragment() {{\n{fragment}}}\n");
    (format!("shader_type spatial;\n{modes}{globals}{functions}"), options)
}

/// Likewise of a `CanvasItemMaterial`, or of none.
pub fn canvas_code(material: Option<&Gd<Material>>) -> (String, Options) {
    let Some(material) = material else { return ("shader_type canvas_item;\n".into(), Options::default()) };
    let mut code = Code::new(material);
    let blend = code.pick("blend_mode", &["mix", "add", "sub", "mul", "premul_alpha"]);
    let light = code.pick("light_mode", &["", ", unshaded", ", light_only"]);
    (format!("shader_type canvas_item;\nrender_mode blend_{blend}{light};\n"), code.finish().1)
}
