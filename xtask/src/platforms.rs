//! What a Debian machine can check of other platforms without Godot.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::addon::{self, Build};
use crate::platform::{MINGW, Platform, WASM};
use crate::shell;
use crate::toolchain::Toolchain;

const ARM64: &str = "aarch64-unknown-linux-gnu";
const ARM32: &str = "armv7-unknown-linux-gnueabihf";

/// All that is pinned, and the files that were made on Linux.
const TESTS: [&str; 4] = ["each_scene_keeps", "routes_are_the_same", "one_checksum_holds", "samples::"];
/// Saving and loading, and ticks in the background, which run in place where there are no threads. Under an emulator
/// these take many minutes.
const LONGER_TESTS: [&str; 2] = ["determinism::", "background::"];

/// What comes with Windows 10, apart from the sets that begin with `api-ms-win-core`.
const SYSTEM_DLLS: [&str; 6] = ["bcryptprimitives", "kernel32", "msvcrt", "ntdll", "userenv", "ws2_32"];

/// Checks the targets that have `only` in their name, or in their platform's.
pub fn check(only: &str) -> Result<()> {
    let mut passed = Vec::new();
    for triple in [MINGW, WASM, ARM64, ARM32].into_iter().filter(|triple| triple.contains(only)) {
        run_simulation(triple)?;
        passed.push(format!("the simulation runs on {triple}"));
    }
    let is_chosen = |platform: &Platform| {
        format!("{platform:?}").to_lowercase().contains(only) || platform.triples().iter().any(|it| it.contains(only))
    };
    for platform in [Platform::Windows, Platform::Macos, Platform::Web].into_iter().filter(is_chosen) {
        let library = addon::link(platform, Build::Quick)?;
        if platform == Platform::Windows {
            needs_no_runtime(&library)?;
        }
        passed.push(format!("the addon links for {platform:?}"));
    }
    for platform in [Platform::Android, Platform::Ios].into_iter().filter(is_chosen) {
        shell::run(&mut Toolchain::new(platform.triples()[0])?.cargo("check --release --package throng-godot")?)?;
        passed.push(format!("the addon type-checks for {platform:?}"));
    }
    ensure!(!passed.is_empty(), "no target has {only} in its name");
    for line in passed {
        println!("passed: {line}");
    }
    Ok(())
}

fn run_simulation(triple: &'static str) -> Result<()> {
    let emulated = |gcc: &str, debian: &str, qemu: &str| -> Result<(Toolchain, Command)> {
        let packages = [format!("gcc-{gcc}"), format!("libc6-dev-{debian}-cross")];
        let toolchain = Toolchain::new(triple)?.linking_with_gcc(gcc, &packages.each_ref().map(String::as_str))?;
        shell::require(qemu, &["qemu-user"])?;
        let mut runner = Command::new(qemu);
        runner.arg("-L").arg(format!("/usr/{gcc}"));
        Ok((toolchain, runner))
    };
    let (toolchain, mut runner) = match triple {
        ARM64 => emulated("aarch64-linux-gnu", "arm64", "qemu-aarch64")?,
        ARM32 => emulated("arm-linux-gnueabihf", "armhf", "qemu-arm")?,
        MINGW => (Toolchain::for_addon(triple)?, wine()?),
        _ => {
            let toolchain = Toolchain::for_addon(triple)?;
            let node = toolchain.command("node")?;
            (toolchain, node)
        }
    };
    let mut build = toolchain.cargo("rustc --profile test --package throng --test promises")?;
    // The simulation is optimised all the same.
    let mut flags = vec!["-Copt-level=0"];
    let mut arguments = TESTS.to_vec();
    if triple == MINGW || triple == WASM {
        arguments.extend(LONGER_TESTS);
    }
    if triple == WASM {
        flags.push("-Zpanic-abort-tests");
        flags.extend(["-Clink-arg=-sNODERAWFS", "-Clink-arg=-sALLOW_MEMORY_GROWTH", "-Clink-arg=-sSTACK_SIZE=5MB"]);
        // Tests that abort are otherwise each given a process. The option is unstable, and the script allows it.
        flags.push("-Clink-arg=--pre-js=xtask/src/unstable_options.js");
        arguments.extend(["-Zunstable-options", "--force-run-in-process", "--nocapture"]);
    }
    shell::run(runner.arg(shell::executable(&mut build, &flags)?).args(arguments))
}

/// Wine, with a Windows of its own under the target folder.
pub fn wine() -> Result<Command> {
    shell::require("wine", &["wine", "wine64"])?;
    let prefix = shell::target().join("wine");
    let wine = || {
        let mut command = Command::new("wine");
        command.env("WINEPREFIX", &prefix).env("WINEDEBUG", "-all").env("WINEDLLOVERRIDES", "mscoree,mshtml=");
        command
    };
    // Rust asks this library for random numbers. Windows 10 has it, and Wine 8 has only the function under an older name.
    let library = prefix.join("drive_c/windows/system32/bcryptprimitives.dll");
    if !library.is_file() {
        shell::run(wine().arg("wineboot"))?;
    }
    if !library.is_file() {
        let exports = prefix.join("bcryptprimitives.def");
        fs::write(&exports, "EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")?;
        shell::run(Command::new("x86_64-w64-mingw32-gcc").arg("-shared").arg(exports).arg("-o").arg(library))?;
    }
    Ok(wine())
}

fn needs_no_runtime(library: &Path) -> Result<()> {
    let headers = shell::read(Command::new("x86_64-w64-mingw32-objdump").arg("-p").arg(library))?.to_lowercase();
    let imports = Vec::from_iter(headers.lines().filter_map(|line| line.trim().strip_prefix("dll name: ")));
    let is_in_windows =
        |name: &&str| name.starts_with("api-ms-win-core") || SYSTEM_DLLS.contains(&name.trim_end_matches(".dll"));
    ensure!(!imports.is_empty() && imports.iter().all(is_in_windows), "Windows lacks one of {imports:?}");
    Ok(())
}
