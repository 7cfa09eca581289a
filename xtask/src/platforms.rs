//! What a Debian machine can check of other platforms: that the addon type-checks for Windows, and that the simulation
//! gives the pinned checksum on aarch64.

use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{self, root};

const WINDOWS: &str = "x86_64-pc-windows-msvc";
const ARM: &str = "aarch64-unknown-linux-gnu";
const LINKER: &str = "aarch64-linux-gnu-gcc";

pub fn check() -> Result<()> {
    let version = env!("CARGO_PKG_RUST_VERSION");
    let packages =
        ["rust".into(), format!("rust-std-{WINDOWS}"), format!("rust-std-{ARM}")].map(|it| format!("{it}={version}"));
    let programs = shell::conda(&format!("rust-{version}"), &packages.each_ref().map(String::as_str))?;
    let programs = programs.context("this needs micromamba, to install Rust with those targets")?;
    if shell::on_path("qemu-aarch64").and(shell::on_path(LINKER)).is_none() {
        shell::install(&["qemu-user", "gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"])?;
    }
    let cargo = |arguments: String| {
        let mut command = Command::new(programs.join("cargo"));
        command.current_dir(root()).args(arguments.split(' ')).env("RUSTC", programs.join("rustc"));
        command.env("CARGO_TARGET_DIR", shell::target().join("platforms"));
        command.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", LINKER);
        command.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER", "qemu-aarch64 -L /usr/aarch64-linux-gnu");
        command
    };
    shell::run(&mut cargo(format!("check --package throng-godot --target {WINDOWS}")))?;
    shell::run(&mut cargo(format!("test --package throng --test promises --target {ARM} one_checksum_holds")))
}
