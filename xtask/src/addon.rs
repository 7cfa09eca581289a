//! Building the addon.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::platform::Platform;
use crate::shell::{self, root};
use crate::toolchain::{self, Toolchain};

const COMPILE: &str = "rustc --release --package throng-godot";

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    /// What users get.
    Full,
    /// The same simulation, with the code that connects it to Godot not optimised. See .cargo/quick.toml.
    Quick,
}

#[derive(clap::Args)]
pub struct Options {
    /// Builds for these platforms, in place of this machine alone.
    #[arg(long = "target", value_name = "PLATFORM", value_enum, num_args = 1..)]
    targets: Vec<Platform>,
}

impl Options {
    /// Builds what users get, and returns where the libraries are.
    pub fn build(&self) -> Result<Vec<PathBuf>> {
        if self.targets.is_empty() {
            return Ok(vec![build(Build::Full)?]);
        }
        self.targets.iter().map(|&platform| build_for(platform)).collect()
    }
}

/// Builds for this machine with its own linker, and returns where the library is.
pub fn build(build: Build) -> Result<PathBuf> {
    let platform = Platform::host()?;
    compile(shell::cargo(COMPILE), platform, build)?;
    install(&shell::target().join("release").join(platform.built_name()), platform, build)
}

/// Builds what users of `platform` get, and returns where the library is.
pub fn build_for(platform: Platform) -> Result<PathBuf> {
    install(&link(platform, Build::Full)?, platform, Build::Full)
}

/// Builds for any machine of `platform`, and returns where the library is, with its symbols.
pub fn link(platform: Platform, build: Build) -> Result<PathBuf> {
    let mut libraries = Vec::new();
    for triple in platform.triples() {
        let toolchain = Toolchain::for_addon(triple)?;
        compile(toolchain.cargo(COMPILE)?, platform, build)?;
        libraries.push(toolchain.release_folder().join(platform.built_name()));
    }
    if let [only] = &libraries[..] {
        return Ok(only.clone());
    }
    let universal = shell::target().join(platform.built_name());
    shell::run(toolchain::lipo()?.arg("-create").args(libraries).arg("-output").arg(&universal))?;
    Ok(universal)
}

fn compile(mut cargo: Command, platform: Platform, build: Build) -> Result<()> {
    if build == Build::Quick {
        cargo.args(["--config", ".cargo/quick.toml"]);
    }
    match platform {
        // Above -O1 the linker runs Binaryen, and conda-forge's is too old for its Emscripten. Rust has optimised already.
        Platform::Web => {
            cargo.args(["--", "-Clink-arg=-sSIDE_MODULE=2", "-Clink-arg=--profiling-funcs", "-Clink-arg=-O1"])
        }
        // Otherwise it is known by its path on this machine. Godot's export for iOS gives it a longer name.
        Platform::Macos | Platform::Ios => cargo.arg("--").arg(format!(
            "-Clink-arg=-Wl,-headerpad_max_install_names,-install_name,@rpath/{}",
            platform.shipped_name()
        )),
        // Debuggers look for the symbols under this name.
        Platform::Windows | Platform::WindowsArm64 if cfg!(target_env = "msvc") => {
            cargo.arg("--").arg(format!("-Clink-arg=/PDBALTPATH:{}", platform.shipped_name().replace(".dll", ".pdb")))
        }
        _ => &mut cargo,
    };
    shell::run_with_progress(&mut cargo, "Building the addon")
}

/// Puts a library into the addon, and returns where it is.
fn install(built: &Path, platform: Platform, build: Build) -> Result<PathBuf> {
    let addon = root().join("godot/addons/throng");
    let installed = addon.join("bin").join(platform.shipped_name());
    fs::create_dir_all(addon.join("bin"))?;
    let library = if build == Build::Full { strip(built, platform)? } else { built.into() };
    let bytes = fs::read(&library).with_context(|| format!("could not read {}", library.display()))?;
    if fs::read(&installed).ok() != Some(bytes) {
        // Writing into a library that an open editor has loaded would crash that editor.
        let fresh = installed.with_extension(format!("{}.new", std::process::id()));
        fs::copy(&library, &fresh).with_context(|| format!("could not copy {}", library.display()))?;
        fs::rename(&fresh, &installed).context("could not replace the addon's library; close Godot and try again")?;
    }
    fs::copy(root().join("LICENSE"), addon.join("LICENSE"))?;
    crate::godot::list_addon(&root().join("godot"))?;
    Ok(installed)
}

/// Keeps a library's symbols in target/symbols/, and returns where it is without them.
fn strip(built: &Path, platform: Platform) -> Result<PathBuf> {
    let kept = shell::target().join("symbols").join(platform.shipped_name());
    fs::create_dir_all(shell::target().join("symbols"))?;
    // Microsoft's linker has put them apart already.
    if built.with_extension("pdb").is_file() {
        fs::copy(built.with_extension("pdb"), kept.with_extension("pdb"))?;
        return Ok(built.into());
    }
    fs::copy(built, kept)?;
    let flag = match platform {
        Platform::Macos | Platform::Ios => "--discard-all",
        Platform::Web => "--remove-section=name",
        _ => "--strip-all",
    };
    let stripped = built.with_extension("stripped");
    shell::run(toolchain::objcopy()?.arg(flag).arg(built).arg(&stripped))?;
    Ok(stripped)
}
