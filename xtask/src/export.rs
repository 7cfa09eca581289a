//! The tests of what users get, each outside the checkout: the zip in an empty project, and the crate in a program.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::godot::{Godot, run_checked};
use crate::package;
use crate::shell::{self, root};

/// The lines of the first code block in `file` that opens with `fence`.
fn example(file: &str, fence: &str) -> Result<Vec<String>> {
    let text = fs::read_to_string(root().join(file))?;
    let lines = text.lines().skip_while(|line| *line != fence).skip(1).take_while(|line| !line.ends_with("```"));
    Some(Vec::from_iter(lines.map(String::from))).filter(|lines| !lines.is_empty()).context("there is no example")
}

/// Runs the README's example and a baked character in a new project, and again once that has been exported.
pub fn addon(godot: &Godot, library: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (project, game) = (folder.path().join("project"), folder.path().join("game"));
    zip::ZipArchive::new(File::open(package::zip(vec![library.into()], folder.path())?)?)?.extract(&project)?;
    let notices = fs::read_to_string(project.join("addons/throng/THIRD-PARTY-NOTICES.txt"))?;
    ensure!(
        ["godot-core v", "rayon v", "Permission is hereby"].iter().all(|it| notices.contains(it)),
        "notices are missing"
    );
    for file in
        shell::all_files(&root().join("godot/tests/exported"))?.iter().chain([&root().join("godot/tests/rigs.gd")])
    {
        fs::copy(file, project.join(file.file_name().unwrap_or_default()))?;
    }
    fs::rename(project.join("project.cfg"), project.join("project.godot"))?;
    let head = "extends Node3D\nvar map: Node3D\nvar player: Node3D\nfunc _ready() -> void:\n\t";
    fs::write(project.join("example.gd"), head.to_owned() + &example("README.md", "```gdscript")?.join("\n\t"))?;
    // With no display, the first import crashes as it ends if it discovers an extension.
    fs::create_dir(project.join(".godot"))?;
    fs::write(project.join(".godot/extension_list.cfg"), "res://addons/throng/throng.gdextension\n")?;

    let in_project = |arguments: &[&str]| {
        let mut command = godot.headless_in(&project);
        command.args(arguments);
        run_checked(command, false)
    };
    let prepare = ["--script", "res://prepare.gd"];
    [&prepare[..], &["--import"], &prepare].into_iter().try_for_each(|arguments| in_project(arguments).map(drop))?;
    ensure!(in_project(&[])?.iter().any(|line| line == "passed in the editor's build"), "the unzipped addon failed");

    let Some(template) = godot.template().filter(|_| cfg!(target_os = "linux")) else {
        println!("skipped: the exported game, which needs Linux and a release template in GODOT_TEMPLATE");
        return Ok(());
    };
    let presets =
        fs::read_to_string(project.join("export_presets.cfg"))?.replace("TEMPLATE", &template.to_string_lossy());
    fs::write(
        project.join("export_presets.cfg"),
        presets.replace("ARCH", &std::env::consts::ARCH.replace("aarch", "arm")),
    )?;
    in_project(&["--export-release", "Linux", &game.to_string_lossy()])?;
    let mut command = Command::new(game);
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
