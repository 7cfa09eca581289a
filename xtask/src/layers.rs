//! The test that modules import only from the layers below them, which docs/architecture.md lists.

use crate::shell::{self, root};

/// The modules in the first column of the table under `heading`, from the top. Within a row too, one may import from
/// those after it.
fn layers(heading: &str) -> Vec<String> {
    let page = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let section = page.lines().skip_while(|line| *line != heading);
    let rows = section.skip_while(|line| !line.starts_with('|')).take_while(|line| line.starts_with('|'));
    rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).map(String::from).collect()
}

/// What follows each `crate::` in `text`, comments aside.
fn imports(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    code.flat_map(|line| line.split("crate::").skip(1))
}

/// Each import in `text`, a file of `module`, that comes from above it or hides where it comes from.
fn faults<'a>(module: &str, text: &'a str, layers: &[String]) -> Vec<&'a str> {
    let own = layers.iter().position(|name| name == module).unwrap_or_else(|| panic!("{module} is not listed"));
    let is_fault = |path: &&str| {
        let first = path.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap();
        !layers[own..].iter().any(|name| name == first)
    };
    imports(text).filter(is_fault).collect()
}

fn check(source: &str, heading: &str) {
    let layers = layers(heading);
    let source = root().join(source);
    let mut found = Vec::new();
    for file in shell::files(&source, "rs").unwrap().into_iter().filter(|file| !file.ends_with("lib.rs")) {
        let path = file.strip_prefix(&source).unwrap();
        let module = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let text = std::fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests").next().unwrap();
        found.extend(
            faults(module, code, &layers).into_iter().map(|fault| format!("{}: crate::{fault}", path.display())),
        );
    }
    assert!(found.is_empty(), "these do not name a module below their own:\n{}", found.join("\n"));
}

#[test]
fn the_simulations_modules_import_only_from_below() {
    check("crates/throng/src", "## The simulation's layers");
}

#[test]
fn the_addons_modules_import_only_from_below() {
    check("crates/throng-godot/src", "## The addon's layers");
}

#[test]
fn an_import_from_above_is_found_even_through_the_crates_root() {
    let layers = ["world", "orders", "math"].map(String::from);
    let text =
        "use crate::math::lift;\nuse crate::world::World;\nuse crate::World;\nuse crate::{world};\n// crate::world";
    assert_eq!(faults("orders", text, &layers), ["world::World;", "World;", "{world};"]);
}
