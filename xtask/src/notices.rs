//! The licences of the crates that are compiled into the addon.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::shell::{self, cargo};

const OPENING: &str =
    "Throng's libraries hold Rust's standard library (MIT OR Apache-2.0; https://github.com/rust-lang/rust)
and the crates below, unchanged. The source of each is at the address given. The texts that they come with follow.\n\n";

/// The name and version of each crate that the addon needs on any system.
fn linked() -> Result<BTreeSet<String>> {
    let tree =
        shell::read(&mut cargo("tree --package throng-godot --edges normal,no-proc-macro --prefix none --target all"))?;
    Ok(tree.lines().map(|line| Vec::from_iter(line.split(' ').take(2)).join(" ")).collect())
}

pub fn text() -> Result<String> {
    let metadata: Value = serde_json::from_str(&shell::read(&mut cargo("metadata --format-version 1"))?)?;
    let (linked, mut text, mut licences) = (linked()?, OPENING.to_owned(), BTreeMap::<String, Vec<String>>::new());
    for package in metadata["packages"].as_array().context("cargo listed no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        if !linked.contains(&name) || package["source"].is_null() {
            continue;
        }
        writeln!(text, "{name}: {}; {}", field("license"), field("repository"))?;
        let folder = Path::new(field("manifest_path")).parent().context("a crate has no folder")?;
        for file in std::fs::read_dir(folder)?.filter_map(|entry| Some(entry.ok()?.path())).collect::<BTreeSet<_>>() {
            let title = file.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
            if file.is_file() && ["LICENSE", "LICENCE", "COPYING", "NOTICE"].iter().any(|word| title.starts_with(word))
            {
                licences
                    .entry(String::from_utf8_lossy(&std::fs::read(file)?).trim().to_owned())
                    .or_default()
                    .push(name.clone());
            }
        }
    }
    text += "\nThe Mozilla Public License 2.0 is at https://mozilla.org/MPL/2.0/.\n";
    for (licence, crates) in licences {
        writeln!(text, "\n{}\n{}\n\n{licence}", "=".repeat(80), crates.join(", "))?;
    }
    Ok(text)
}
