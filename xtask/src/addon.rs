//! Building the addon.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::fs;

use anyhow::{Context, Result};

use crate::shell::{self, root};

/// Returns where the library is.
pub fn build() -> Result<std::path::PathBuf> {
    shell::run(&mut shell::cargo("build --release --package throng-godot"))?;
    let addon = root().join("godot/addons/throng");
    let built = shell::target().join(format!("release/{DLL_PREFIX}throng_godot{DLL_SUFFIX}"));
    let installed = addon.join(format!("bin/{DLL_PREFIX}throng.{OS}.{ARCH}{DLL_SUFFIX}"));
    fs::create_dir_all(addon.join("bin"))?;
    // Writing into a library that an open editor has loaded would crash that editor.
    let fresh = installed.with_extension("new");
    fs::copy(&built, &fresh).with_context(|| format!("could not copy {}", built.display()))?;
    fs::rename(&fresh, &installed).context("could not replace the addon's library; close Godot and try again")?;
    fs::copy(root().join("LICENSE"), addon.join("LICENSE"))?;

    // Without this list a game does not load the addon, and the first import crashes as it ends.
    fs::create_dir_all(root().join("godot/.godot"))?;
    fs::write(root().join("godot/.godot/extension_list.cfg"), "res://addons/throng/throng.gdextension\n")?;
    Ok(installed)
}
