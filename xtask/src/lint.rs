//! The `lint` stage of the tests.

use std::process::Command;

use anyhow::Result;

use crate::godot::{Godot, run_checked};
use crate::listing;
use crate::shell::{self, cargo, root};

const GDTOOLKIT: &str = "gdtoolkit==4.5.0";

pub fn run(godot: &Godot) -> Result<()> {
    for (tool, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if !shell::succeeds(cargo(tool).arg("--version")) {
            shell::run(Command::new("rustup").args(["component", "add", component]))?;
        }
    }
    shell::run(&mut cargo("fmt --all --check"))?;
    // In release, which reuses the bindings' generator and macros from the addon's build.
    shell::run(&mut cargo("clippy --release --workspace --all-targets -- --deny warnings"))?;
    listing::check()?;
    shell::run(&mut cargo("fmt --check --manifest-path fuzz/Cargo.toml"))?;
    let installed = || shell::conda("actionlint", &["actionlint"]).map(|folder| Some(folder?.join("actionlint")));
    match shell::on_path("actionlint").map_or_else(installed, |program| Ok(Some(program)))? {
        Some(program) => {
            shell::run(Command::new(program).args(shell::files(&root().join(".github/workflows"), "yml")?))?
        }
        None => println!("skipped: actionlint, which needs to be on PATH, or micromamba to install it"),
    }
    let scripts = shell::files(&root().join("godot"), "gd")?;
    let gdlint = shell::python_tools("gdtoolkit", &[GDTOOLKIT])?.join("gdlint");
    shell::run(Command::new(gdlint).current_dir(root()).args(&scripts))?;
    // The project's settings make an untyped declaration an error.
    let mut command = godot.headless();
    command.args(["--script", "res://tests/check_scripts.gd", "--"]);
    for script in scripts.iter().filter(|script| !script.starts_with(root().join("godot/tests"))) {
        command.arg(format!("res://{}", script.strip_prefix(root().join("godot"))?.display()).replace('\\', "/"));
    }
    run_checked(command, false)?;
    Ok(())
}
