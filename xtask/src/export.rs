//! The tests of what users get, each outside the checkout: the zip in an empty project, and the crate in a program.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::godot::{Godot, run_checked};
use crate::platform::Platform;
use crate::project::Project;
use crate::shell::{self, root};

/// The lines of the first code block in `file` that opens with `fence`.
fn example(file: &str, fence: &str) -> Result<Vec<String>> {
    let text = fs::read_to_string(root().join(file))?;
    let lines = text.lines().skip_while(|line| *line != fence).skip(1).take_while(|line| !line.ends_with("```"));
    Some(Vec::from_iter(lines.map(String::from))).filter(|lines| !lines.is_empty()).context("there is no example")
}

/// A new project with the tests in godot/tests/exported, and the README's example for them to run.
pub fn example_project<'a>(godot: &'a Godot, libraries: Vec<PathBuf>, scene: &str) -> Result<Project<'a>> {
    let project = Project::new(godot, libraries, &format!("tests/exported/{scene}.tscn"))?;
    project.copy("tests/exported")?;
    project.copy("tests/rigs.gd")?;
    let head = "extends Node3D\nvar map: Node3D\nvar player: Node3D\nfunc _ready() -> void:\n\t";
    project.write("example.gd", &(head.to_owned() + &example("README.md", "```gdscript")?.join("\n\t")))?;
    Ok(project)
}

/// Runs the README's example and a baked character in a new project, and again once that has been exported.
pub fn addon(godot: &Godot, library: &Path) -> Result<()> {
    let project = example_project(godot, vec![library.into()], "main")?;
    let notices = fs::read_to_string(project.path().join("addons/throng/THIRD-PARTY-NOTICES.txt"))?;
    ensure!(
        ["godot-core v", "rayon v", "Permission is hereby"].iter().all(|it| notices.contains(it)),
        "notices are missing"
    );
    let prepare = ["--script", "res://tests/exported/prepare.gd"];
    for arguments in [&prepare[..], &["--import"], &prepare] {
        project.run(arguments)?;
    }
    ensure!(project.run(&[])?.iter().any(|line| line == "passed in the editor's build"), "the unzipped addon failed");

    let Some(template) = godot.template().filter(|_| cfg!(target_os = "linux")) else {
        println!("skipped: the exported game, which needs Linux and a release template in GODOT_TEMPLATE");
        return Ok(());
    };
    let folder = tempfile::tempdir()?;
    let mut command = Command::new(project.export(Platform::host()?, Some(&template), folder.path())?);
    command.arg("--headless").env("GODOT_SILENCE_ROOT_WARNING", "1");
    ensure!(run_checked(command, true)?.iter().any(|line| line == "passed in the export"), "the exported game failed");
    Ok(())
}

/// Runs the crate's own example from its package, and from a git repository.
pub fn crate_alone() -> Result<()> {
    shell::run(&mut shell::cargo("package --package throng --allow-dirty --no-verify --quiet"))?;
    let (folder, name) = (tempfile::tempdir()?, format!("throng-{}", env!("CARGO_PKG_VERSION")));
    let archive = shell::target().join(format!("package/{name}.crate"));
    shell::run(Command::new("tar").arg("-xzf").arg(archive).arg("-C").arg(folder.path()))?;
    run_example(folder.path(), &format!("path = {:?}", folder.path().join(name)))?;
    if !root().join(".git").exists() {
        println!("skipped: the crate from git, since this is no clone");
        return Ok(());
    }
    run_example(folder.path(), &format!("git = {:?}", format!("file://{}", root().display())))
}

fn run_example(folder: &Path, source: &str) -> Result<()> {
    let (program, lines) = (folder.join("program"), example("crates/throng/src/lib.rs", "//! ```")?);
    let body = Vec::from_iter(lines.iter().map(|line| line.trim_start_matches(['/', '!', ' ', '#']))).join("\n");
    fs::create_dir_all(program.join("src"))?;
    fs::write(program.join("src/main.rs"), format!("fn main() -> Result<(), throng::Error> {{\n{body}\n}}\n"))?;
    let package =
        "[package]\nname = \"horde\"\nedition = \"2024\"\n\n[profile.dev]\ndebug = false\nincremental = false\n";
    fs::write(program.join("Cargo.toml"), format!("{package}\n[dependencies]\nthrong = {{ {source} }}\n"))?;
    shell::run(shell::cargo("run --quiet --target-dir").arg(shell::target().join("outside")).current_dir(program))?;
    println!("passed: a horde outside the checkout, with throng = {{ {source} }}");
    Ok(())
}
