//! `soak`: an hour of random calls, with the heap in use measured from inside the process.

use std::process::Command;

use anyhow::{Result, ensure};

use super::{Figures, script_in};
use crate::godot::Godot;
use crate::shell;

pub fn run(godot: &Godot) -> Result<Figures> {
    ensure!(cfg!(all(target_os = "linux", target_env = "gnu")), "the soak asks glibc for the heap in use");
    shell::require("cc", &["gcc"])?;
    let folder = tempfile::tempdir()?;
    let (source, library) = (shell::root().join("bench/heap_in_use.c"), folder.path().join("heap_in_use.so"));
    shell::run(Command::new("cc").args(["-O2", "-shared", "-fPIC", "-pthread"]).arg(source).arg("-o").arg(&library))?;
    let mut command = godot.headless();
    command.env("LD_PRELOAD", library).env("THRONG_HEAP_FOLDER", folder.path());
    script_in(command, "soak", &[])
}
