//! Finding and installing the compilers and linkers for other platforms.

use std::env::consts::OS;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::platform::{MINGW, WASM};
use crate::shell;

/// Godot's web templates are built with Emscripten 4.
const EMSCRIPTEN: &str = "emscripten=4.0.9";
const ZIGBUILD: [&str; 2] = ["cargo-zigbuild==0.22.3", "ziglang==0.15.2"];
/// The oldest that Godot's own Linux builds run on.
const GLIBC: &str = "2.28";
/// Android 7, the oldest that Godot 4.6 runs on.
const ANDROID_API: u32 = 24;

/// Cargo, ready to compile for one target.
pub struct Toolchain {
    triple: &'static str,
    /// Folders of programs, which come before those on PATH.
    folders: Vec<PathBuf>,
    variables: Vec<(String, OsString)>,
    cargo: OsString,
    /// Whether the standard library is built from its source.
    builds_std: bool,
    links_with_zig: bool,
}

impl Toolchain {
    /// One that compiles for `triple`, and has no linker yet.
    pub fn new(triple: &'static str) -> Result<Self> {
        let mut this = Self {
            triple,
            folders: Vec::new(),
            variables: Vec::new(),
            cargo: shell::own_cargo(),
            builds_std: false,
            links_with_zig: false,
        };
        let rustup = |arguments: [&str; 3]| shell::succeeds(Command::new("rustup").args(arguments));
        // The web's ready-made standard library unwinds.
        if triple != WASM && (sysroot()?.join("lib/rustlib").join(triple).is_dir() || rustup(["target", "add", triple]))
        {
            return Ok(this);
        }
        this.builds_std = true;
        this.set("RUSTC_BOOTSTRAP", "1");
        if !sysroot()?.join("lib/rustlib/src").is_dir() && !rustup(["component", "add", "rust-src"]) {
            let version = env!("CARGO_PKG_RUST_VERSION");
            let packages = [format!("rust={version}"), format!("rust-src={version}")];
            let programs = shell::conda(&format!("rust-src-{version}"), &packages.each_ref().map(String::as_str))?;
            let programs = programs.with_context(|| format!("Rust for {triple} needs rustup or micromamba"))?;
            // Only these two, since the folder also has a C compiler and a linker for its own system.
            this.cargo = programs.join("cargo").into();
            this.set("CARGO", this.cargo.clone());
            this.set("RUSTC", programs.join("rustc"));
        }
        Ok(this)
    }

    /// With the linker that the addon is made with.
    pub fn for_addon(triple: &'static str) -> Result<Self> {
        let is_apple_host = cfg!(target_os = "macos");
        ensure!(cfg!(windows) || !triple.ends_with("msvc"), "only Windows builds for {triple}");
        ensure!(is_apple_host || !triple.ends_with("ios"), "only macOS builds for iOS, with Xcode");
        if triple.ends_with("android") {
            let ndk =
                std::env::var_os("ANDROID_NDK_HOME").context("set ANDROID_NDK_HOME to the Android NDK's folder")?;
            let host = if is_apple_host { "darwin" } else { OS };
            let script = if cfg!(windows) { ".cmd" } else { "" };
            let clang = format!("toolchains/llvm/prebuilt/{host}-x86_64/bin/{triple}{ANDROID_API}-clang{script}");
            let clang = Path::new(&ndk).join(clang);
            ensure!(clang.is_file(), "the NDK has no {}", clang.display());
            return Ok(Self::new(triple)?.linking_with(clang));
        }
        let mut this = Self::new(triple)?;
        if triple == MINGW {
            return this.linking_with_gcc("x86_64-w64-mingw32", &["gcc-mingw-w64-x86-64"]);
        } else if triple == WASM && shell::on_path("emcc").is_none() {
            let programs = shell::conda("emscripten", &[EMSCRIPTEN])?;
            this.folders.push(programs.context("the web needs Emscripten 4 on PATH, or micromamba to install it")?);
        } else if triple.ends_with("linux-gnu") || (triple.ends_with("darwin") && !is_apple_host) {
            this.folders.push(shell::python_tools("zigbuild", &ZIGBUILD)?);
            this.links_with_zig = true;
        }
        Ok(this)
    }

    /// With Debian's cross compiler of this `prefix`, from these `packages`.
    pub fn linking_with_gcc(self, prefix: &str, packages: &[&str]) -> Result<Self> {
        let gcc = format!("{prefix}-gcc");
        shell::require(&gcc, packages)?;
        Ok(self.linking_with(gcc))
    }

    fn linking_with(mut self, linker: impl Into<OsString>) -> Self {
        self.set(&format!("CARGO_TARGET_{}_LINKER", self.triple.to_uppercase().replace('-', "_")), linker);
        self
    }

    fn set(&mut self, variable: &str, value: impl Into<OsString>) {
        self.variables.push((variable.into(), value.into()));
    }

    /// Build scripts run again whenever the compiler or `RUSTC_BOOTSTRAP` changes, so each kind has a folder of its own.
    fn target_folder(&self) -> PathBuf {
        shell::target().join(if self.builds_std { "platforms" } else { "cross" })
    }

    /// Where a release build ends up.
    pub fn release_folder(&self) -> PathBuf {
        self.target_folder().join(self.triple).join("release")
    }

    /// A program that runs with this toolchain's folders and variables.
    pub fn command(&self, program: impl Into<PathBuf>) -> Result<Command> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths(self.folders.iter().cloned().chain(std::env::split_paths(&path)))?;
        let mut command = shell::in_checkout(program.into());
        command.env("PATH", path).envs(self.variables.iter().cloned());
        Ok(command)
    }

    /// Cargo with `arguments`, the first of which is its command.
    pub fn cargo(&self, arguments: &str) -> Result<Command> {
        let cargo = if self.links_with_zig { "cargo-zigbuild".into() } else { self.cargo.clone() };
        let mut command = self.command(cargo)?;
        command.args(arguments.split(' ')).arg("--target-dir").arg(self.target_folder()).arg("--target");
        if self.links_with_zig && self.triple.ends_with("linux-gnu") {
            command.arg(format!("{}.{GLIBC}", self.triple));
        } else {
            command.arg(self.triple);
        }
        if self.builds_std {
            command.arg(if self.triple == WASM { "-Zbuild-std=std,panic_abort" } else { "-Zbuild-std" });
        }
        Ok(command)
    }
}

fn sysroot() -> Result<PathBuf> {
    Ok(shell::read(Command::new("rustc").args(["--print", "sysroot"]))?.trim().into())
}

/// LLVM's objcopy, which comes with Rust and reads the libraries of every platform.
pub fn objcopy() -> Result<Command> {
    let libraries = shell::read(Command::new("rustc").args(["--print", "target-libdir"]))?;
    let mut command = Command::new(Path::new(libraries.trim()).with_file_name("bin").join("rust-objcopy"));
    // Where it finds LLVM.
    command.env(
        if cfg!(target_os = "macos") { "DYLD_FALLBACK_LIBRARY_PATH" } else { "LD_LIBRARY_PATH" },
        sysroot()?.join("lib"),
    );
    Ok(command)
}

/// What joins libraries for macOS into a universal one.
pub fn lipo() -> Result<Command> {
    if let Some(program) = ["lipo", "llvm-lipo"].into_iter().find_map(shell::on_path) {
        return Ok(Command::new(program));
    }
    let programs = shell::conda("llvm-tools", &["llvm-tools"])?;
    Ok(Command::new(programs.context("macOS needs llvm-lipo on PATH, or micromamba to install it")?.join("llvm-lipo")))
}
