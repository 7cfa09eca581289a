//! Adding Throng's code to a game's shader.

use std::ops::Range;

use godot::classes::{ResourceLoader, Shader, ShaderInclude};

use crate::prelude::*;

const SPATIAL: &str = include_str!("../../../../godot/addons/throng/shaders/throng.gdshaderinc");
const CANVAS: &str = include_str!("../../../../godot/addons/throng/shaders/throng_2d.gdshaderinc");
const INSTANCES: &str = include_str!("instances.gdshaderinc");
const PLACE_3D: &str = include_str!("place_3d.gdshaderinc");
const PLACE_2D: &str = include_str!("place_2d.gdshaderinc");

/// The built-ins that would tell of the batch, and what tells the same of the agent.
const OF_THE_AGENT: [(&str, &str); 4] = [
    ("MODEL_MATRIX", "throng_model"),
    ("MODEL_NORMAL_MATRIX", "(mat3(throng_model) * throng_unskew)"),
    ("NODE_POSITION_WORLD", "throng_model[3].xyz"),
    ("NODE_POSITION_VIEW", "(VIEW_MATRIX * throng_model[3]).xyz"),
];

/// Where a shader finds its agents.
#[derive(Clone, Copy, PartialEq)]
pub enum Feed {
    /// In a texture of instances, from which it works out the frame.
    Instances,
    /// In its MultiMesh's rows, which the processor has written for this frame.
    Rows,
}

/// What is added to a shader depends on this.
#[derive(Clone, Copy)]
pub struct Patch {
    pub feed: Feed,
    /// Whether it draws a canvas texture that has one.
    pub has_normal_map: bool,
}

/// A shader with the files that it includes in their places, so that its functions can be found wherever they are.
pub struct Flattened {
    pub code: String,
    pub includes: Vec<Gd<ShaderInclude>>,
}

impl Flattened {
    pub fn new(shader: &Shader) -> Self {
        let mut flattened = Self { code: String::new(), includes: Vec::new() };
        flattened.add(&shader.get_code().to_string(), &shader.get_path(), &mut Vec::new());
        flattened
    }

    /// `open` are the includes that lead to this file.
    fn add(&mut self, code: &str, path: &GString, open: &mut Vec<usize>) {
        for line in blank_comments(code).lines() {
            let named = line.trim_start().strip_prefix("#include").and_then(|rest| rest.split('"').nth(1));
            let file =
                named.map(|file| if file.contains("://") { file.into() } else { path.get_base_dir().path_join(file) });
            let found = file.filter(|file| ResourceLoader::singleton().exists(file));
            match found.and_then(|file| try_load::<ShaderInclude>(&file).ok()) {
                Some(include) => self.include(include, open),
                None => self.code += &format!("{line}\n"),
            }
        }
    }

    fn include(&mut self, include: Gd<ShaderInclude>, open: &mut Vec<usize>) {
        let number = self.includes.iter().position(|known| *known == include).unwrap_or(self.includes.len());
        if number == self.includes.len() {
            self.includes.push(include.clone());
        }
        let code = include.get_code().to_string();
        // Throng's own is added to every shader anyway.
        if open.contains(&number) || code.contains("#define THRONG_INCLUDED") {
            return;
        }
        // The engine includes each file once.
        self.code += &format!("#ifndef THRONG_FILE_{number}\n#define THRONG_FILE_{number}\n");
        open.push(number);
        self.add(&code, &include.get_path(), open);
        open.pop();
        self.code += "#endif\n";
    }
}

/// `code` with spaces in place of its comments, and the same line ends on every system.
fn blank_comments(code: &str) -> String {
    let code = code.replace("\r\n", "\n");
    let (mut blank, mut rest) = (String::new(), code.as_str());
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

fn is_between_words(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
}

pub fn mentions(code: &str, name: &str) -> bool {
    code.split(is_between_words).any(|word| word == name)
}

/// Whether what `code` draws depends on the order in which overlapping agents are drawn.
pub fn needs_sorting(code: &str) -> bool {
    let cures = [
        "ALPHA_SCISSOR_THRESHOLD",
        "ALPHA_HASH_SCALE",
        "depth_prepass_alpha",
        "depth_draw_always",
        "blend_add",
        "blend_sub",
        "blend_mul",
    ];
    mentions(code, "ALPHA") && !cures.iter().any(|cure| mentions(code, cure))
}

/// The names of the textures that `code` declares.
pub fn samplers_of(code: &str) -> impl Iterator<Item = &str> {
    code.split(';').filter(|statement| mentions(statement, "uniform")).filter_map(|statement| {
        let words = statement.split(is_between_words).skip_while(|word| *word != "uniform");
        let mut words = words.skip_while(|word| !word.trim_start_matches(['i', 'u']).starts_with("sampler"));
        words.next();
        words.find(|word| word.starts_with(|letter: char| !letter.is_numeric()))
    })
}

fn replace_word(code: &str, name: &str, with: &str) -> String {
    let replace = |piece: &str| {
        let word = piece.strip_suffix(is_between_words).unwrap_or(piece);
        if word == name { piece.replacen(name, with, 1) } else { piece.to_owned() }
    };
    code.split_inclusive(is_between_words).map(replace).collect()
}

/// The body of each function called `name`. The preprocessor may choose among several.
fn bodies_of(code: &str, name: &str) -> Vec<Range<usize>> {
    let is_defined = |&(place, _): &(usize, &str)| {
        code[..place].trim_end().ends_with("void") && code[place + name.len()..].trim_start().starts_with('(')
    };
    let body = |(place, _): (usize, &str)| {
        let start = place + code[place..].find('{')? + 1;
        let mut depth = 1;
        let closes = |letter| {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            depth == 0
        };
        Some(start..start + code[start..].find(closes)?)
    };
    code.match_indices(name).filter(is_defined).filter_map(body).collect()
}

/// Puts statements and directives at the start and the end of the function `name`. It is added if it is not there, or if
/// the preprocessor leaves it out.
fn surround(code: &mut String, name: &str, first: &[&str], last: &[&str]) {
    let line = |line: &&str| if line.starts_with('#') { format!("\n{line}") } else { format!("\n\t{line};") };
    let [first, last] = [first, last].map(|lines| String::from_iter(lines.iter().map(line)));
    let fallback = format!("\n#ifndef THRONG_HAS_{name}\nvoid {name}() {{\n}}\n#endif\n");
    if !mentions(code, &format!("THRONG_HAS_{name}")) {
        for body in bodies_of(code, name).into_iter().rev() {
            code.insert_str(body.end + 1, &format!("\n#define THRONG_HAS_{name}\n"));
        }
        *code += &fallback;
    }
    for body in bodies_of(code, name).into_iter().rev() {
        code.insert_str(body.end, &format!("{last}\n"));
        code.insert_str(body.start, &format!("{first}\n"));
    }
}

/// Defines `macro_name` wherever the preprocessor keeps the render mode `mode`.
fn define_with_mode(code: &mut String, mode: &str, macro_name: &str) {
    let ends = Vec::from_iter(code.match_indices(mode).filter_map(|(place, _)| Some(place + code[place..].find(';')?)));
    for end in ends.into_iter().rev() {
        code.insert_str(end + 1, &format!("\n#define {macro_name}\n"));
    }
}

fn after_shader_type(mut code: String, globals: &[&str]) -> String {
    if let Some(end) = code.find("shader_type").and_then(|start| Some(start + code[start..].find(';')? + 1)) {
        code.insert_str(end, &format!("\n{}", blank_comments(&globals.concat())));
    }
    code
}

/// A health bar's shader, with what it needs to read its instances.
pub fn with_instances(code: &str) -> String {
    after_shader_type(code.to_owned(), &[INSTANCES])
}

/// `code`, which has no comments or includes, with all that places, animates, tints and flashes an agent.
pub fn complete(code: &str, patch: Patch) -> String {
    let has = |name: &str| mentions(code, name);
    let is_spatial = !has("canvas_item");
    let mut finish = Vec::new();
    if is_spatial && !has("COLOR") && !has("THRONG_TINT") {
        finish.push("THRONG_TINT");
    }
    if !has("THRONG_FLASH") && !has("throng_flash") {
        finish.push("THRONG_FLASH");
    }
    let needs_tangents = is_spatial && (has("NORMAL_MAP") || has("TANGENT") || has("BINORMAL"));
    let posing: &[&str] = if needs_tangents { &["THRONG_VERTEX", "THRONG_TANGENTS"] } else { &["THRONG_VERTEX"] };

    let mut code = code.to_owned();
    surround(&mut code, "fragment", &[], &finish);
    if !is_spatial && (patch.has_normal_map || has("NORMAL_MAP")) {
        code = with_turned_normals(code);
    }
    if patch.feed == Feed::Instances {
        return placed(code, is_spatial, posing);
    }
    if !has_own_posing(&code) {
        surround(&mut code, "vertex", posing, &[]);
    }
    after_shader_type(code, &[CANVAS])
}

/// The engine turns and mirrors a 2D normal with the canvas item, which is the whole batch. This adds the agent's part.
fn with_turned_normals(mut code: String) -> String {
    let turn = if mentions(&code, "NORMAL_MAP") {
        "NORMAL_MAP.xy = mat2(throng_axes.xy, throng_axes.zw) * ((NORMAL_MAP.xy - 0.5) * vec2(1.0, -1.0)) * vec2(1.0, -1.0) + 0.5"
    } else {
        "NORMAL.xy = mat2(throng_axes.xy, throng_axes.zw) * NORMAL.xy"
    };
    let axes = "throng_axes = vec4(normalize(MODEL_MATRIX[0].xy), normalize(MODEL_MATRIX[1].xy))";
    surround(&mut code, "vertex", &[axes], &[]);
    surround(&mut code, "fragment", &[], &[turn]);
    after_shader_type(code, &["varying flat vec4 throng_axes;\n"])
}

fn has_own_posing(code: &str) -> bool {
    mentions(code, "THRONG_VERTEX")
}

/// Makes `vertex` read its agent's instance. To the game's code it seems that the renderer has placed the agent.
fn placed(mut code: String, is_spatial: bool, posing: &[&str]) -> String {
    const IF_IN_WORLD: &str = "#if defined(THRONG_IN_WORLD) && !defined(THRONG_SKIPS_TRANSFORM)";
    const IF_LOCAL: &str = "#if !defined(THRONG_IN_WORLD) && !defined(THRONG_SKIPS_TRANSFORM)";
    let is_in_world = mentions(&code, "world_vertex_coords");
    define_with_mode(&mut code, "world_vertex_coords", "THRONG_IN_WORLD");
    define_with_mode(&mut code, "skip_vertex_transform", "THRONG_SKIPS_TRANSFORM");
    for (built_in, own) in OF_THE_AGENT.into_iter().chain([("INSTANCE_CUSTOM", "throng_custom")]) {
        code = replace_word(&code, built_in, own);
    }
    let mut outside = code.clone();
    for body in bodies_of(&code, "vertex").into_iter().rev() {
        outside.replace_range(body, "");
    }
    let is_shared = mentions(&outside, "throng_model");

    let mut first = vec!["THRONG_PLACE"];
    first.push(if is_shared { "throng_model = throng_placed" } else { "mat4 throng_model = throng_placed" });
    if is_in_world && is_spatial {
        // A pose is in the model's own space, so it cannot wait for the place that the game gave it.
        code = replace_word(&replace_word(&code, "THRONG_VERTEX", ""), "THRONG_TANGENTS", "");
        first.extend([IF_IN_WORLD, "THRONG_TO_LOCAL", "#endif"]);
    }
    if !has_own_posing(&code) {
        first.extend(posing);
    }
    if is_in_world {
        first.extend([IF_IN_WORLD, "THRONG_TO_WORLD"]);
        if posing.len() > 1 {
            first.push("THRONG_TANGENTS_TO_WORLD");
        }
        first.push("#endif");
    }
    let last: &[&str] = if is_spatial { &[] } else { &[IF_LOCAL, "THRONG_TO_WORLD", "#endif"] };
    surround(&mut code, "vertex", &first, last);

    let (include, place) = if is_spatial { (SPATIAL, PLACE_3D) } else { (CANVAS, PLACE_2D) };
    let include = replace_word(include, "INSTANCE_CUSTOM", "throng_custom");
    let varying = if is_shared { "varying flat mat4 throng_model;\n" } else { "" };
    after_shader_type(code, &[&include, INSTANCES, place, varying])
}
