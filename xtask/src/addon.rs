//! Building the addon.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::fs;

use anyhow::{Context, Result};

use crate::shell::{self, root};

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    /// What users get.
    Full,
    /// The same simulation, with the code that connects it to Godot not optimised. See .cargo/quick.toml.
    Quick,
}

/// Returns where the library is.
pub fn build(build: Build) -> Result<std::path::PathBuf> {
    let mut cargo = shell::cargo("build --release --package throng-godot");
    if build == Build::Quick {
        cargo.args(["--config", ".cargo/quick.toml"]);
    }
    shell::run_with_progress(&mut cargo, "Building the addon")?;
    let addon = root().join("godot/addons/throng");
    let built = shell::target().join(format!("release/{DLL_PREFIX}throng_godot{DLL_SUFFIX}"));
    let installed = addon.join(format!("bin/{DLL_PREFIX}throng.{OS}.{ARCH}{DLL_SUFFIX}"));
    fs::create_dir_all(addon.join("bin"))?;
    let library = fs::read(&built).with_context(|| format!("could not read {}", built.display()))?;
    if fs::read(&installed).ok().as_ref() != Some(&library) {
        // Writing into a library that an open editor has loaded would crash that editor.
        let fresh = installed.with_extension(format!("{}.new", std::process::id()));
        fs::copy(&built, &fresh).with_context(|| format!("could not copy {}", built.display()))?;
        fs::rename(&fresh, &installed).context("could not replace the addon's library; close Godot and try again")?;
    }
    fs::copy(root().join("LICENSE"), addon.join("LICENSE"))?;

    // Without this list a game does not load the addon, and the first import crashes as it ends.
    let list = root().join("godot/.godot/extension_list.cfg");
    if !list.exists() {
        fs::create_dir_all(root().join("godot/.godot"))?;
        fs::write(list, "res://addons/throng/throng.gdextension\n")?;
    }
    Ok(installed)
}
