//! `cargo xtask test`.

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::godot::{Godot, run_checked};
use crate::shell::{self, cargo, root};
use crate::{addon, demo, export, listing, platforms};

const GDTOOLKIT: &str = "gdtoolkit==4.5.0";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Stage {
    /// rustfmt, clippy, the listing of the Rust API, actionlint, gdlint and Godot's check of typed scripts.
    Lint,
    /// The Rust tests.
    Rust,
    /// The GDScript tests, headless and with real frames, and the editor's.
    Godot,
    /// The demos' scripted runs, and the horde's on the levels of the test data.
    Demo,
    /// The zip in an empty project and its export, and the crate in a program of its own.
    Package,
    /// A type check for Windows, and the checksum on aarch64 under QEMU. It runs only when it is named.
    Platforms,
}

#[derive(clap::Args)]
pub struct Options {
    /// Runs these stages alone.
    #[arg(value_enum)]
    stages: Vec<Stage>,
}

pub fn run(options: &Options) -> Result<()> {
    let godot = Godot::find()?;
    ensure!(godot.version >= (4, 5), "the tests need Godot 4.5 or later, to catch its errors; set GODOT to one");
    addon::build()?;
    let usual = [Stage::Lint, Stage::Rust, Stage::Godot, Stage::Demo, Stage::Package];
    for &stage in if options.stages.is_empty() { &usual[..] } else { &options.stages } {
        let start = Instant::now();
        match stage {
            Stage::Lint => lint(&godot),
            Stage::Rust => shell::run(&mut cargo("test")),
            Stage::Godot => godot_tests(&godot),
            Stage::Demo => demos(&godot),
            Stage::Package => export::addon(&godot).and_then(|()| export::crate_alone()),
            Stage::Platforms => platforms::check(),
        }?;
        println!("{stage:?} passed in {} s.", start.elapsed().as_secs());
    }
    Ok(())
}

fn lint(godot: &Godot) -> Result<()> {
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
    shell::run(Command::new(gdlint()?).current_dir(root()).args(&scripts))?;
    // The project's settings make an untyped declaration an error.
    for script in scripts.iter().filter(|script| !script.starts_with(root().join("godot/tests"))) {
        let mut command = godot.headless();
        command.args(["--check-only", "--script"]).arg(script);
        run_checked(command, false)?;
    }
    Ok(())
}

/// gdlint, in a Python environment of its own under the target folder.
fn gdlint() -> Result<PathBuf> {
    let home = shell::target().join(GDTOOLKIT.replace("==", "-"));
    let program = |name: &str| home.join(if cfg!(windows) { "Scripts" } else { "bin" }).join(name);
    if !shell::succeeds(Command::new(program("gdlint")).arg("--version")) {
        let python = if cfg!(windows) { "python" } else { "python3" };
        if !shell::succeeds(Command::new(python).args(["-c", "import venv, ensurepip"])) {
            shell::install(&["python3", "python3-venv"])?;
        }
        shell::run(Command::new(python).args(["-m", "venv", "--clear"]).arg(&home))?;
        shell::run(Command::new(program("pip")).args([
            "install",
            "--quiet",
            "--disable-pip-version-check",
            GDTOOLKIT,
        ]))?;
    }
    Ok(program("gdlint"))
}

fn godot_tests(godot: &Godot) -> Result<()> {
    let mut headless = godot.headless();
    headless.args(["--fixed-fps", "60", "--script", "res://tests/run.gd"]);
    run_checked(headless, true)?;
    // With this feature, the project's settings choose the other physics engine.
    let mut jolt = godot.headless();
    jolt.env("GODOT_EDITOR_CUSTOM_FEATURES", "jolt");
    jolt.args(["--fixed-fps", "60", "--script", "res://tests/run.gd", "--", "physics"]);
    run_checked(jolt, true)?;
    for renderer in ["gl_compatibility", "mobile", "forward_plus"] {
        let mut drawn = godot.offscreen()?;
        drawn.args(["--rendering-method", renderer, "--resolution", "480x360", "--fixed-fps", "60"]);
        drawn.args(["--script", "res://tests/run.gd", "--", "drawing"]);
        run_checked(drawn, true)?;
    }
    let mut editor = godot.offscreen()?;
    editor.args(["--editor", "res://tests/editor/bake.tscn", "--", "--test"]);
    let passed = run_checked(editor, false)?.into_iter().find(|line| line.ends_with(" 0 failed"));
    println!("editor: {}", passed.context("the editor's test did not finish")?);
    Ok(())
}

fn demos(godot: &Godot) -> Result<()> {
    let benchmark =
        demo::Options { name: demo::Name::Benchmark, headless: true, agents: Some(500), ..Default::default() };
    let figures = run_checked(benchmark.command(godot)?, true)?.into_iter().rfind(|line| line.starts_with(['{', '[']));
    serde_json::from_str::<serde_json::Value>(&figures.context("the benchmark demo printed no JSON")?)?;
    for &name in demo::Name::value_variants().iter().filter(|&&name| name != demo::Name::Benchmark) {
        let picture = shell::target().join(format!("{name:?}.png"));
        let _ = std::fs::remove_file(&picture);
        play(godot, |options| {
            (options.name, options.agents, options.screenshot) = (name, Some(2000), Some(picture.clone()))
        })?;
        ensure!(picture.is_file(), "the demo saved no screenshot");
    }

    match Some(root().join("../shared/data/characters/kenney/character.glb")).filter(|file| file.is_file()) {
        None => println!("skipped: the horde with a character of ../shared/data, which is not there"),
        character => _ = play(godot, |options| (options.character, options.agents) = (character, Some(500)))?,
    }
    let Ok(levels) = shell::files(&root().join("../shared/data/levels/recast"), "obj") else {
        println!("skipped: the demo on ../shared/data/levels/recast, which is not there");
        return Ok(());
    };
    for level in levels {
        println!("{}", level.file_name().unwrap_or_default().display());
        let arrivals = play(godot, |options| options.level = Some(level))?;
        ensure!(arrivals >= 495, "only {arrivals} of 500 arrived");
    }
    Ok(())
}

/// Plays a scripted run and returns its arrivals.
fn play(godot: &Godot, change: impl FnOnce(&mut demo::Options)) -> Result<u32> {
    let mut options = demo::Options { headless: true, ..demo::Options::default() };
    change(&mut options);
    let lines = run_checked(options.command(godot)?, true)?;
    ensure!(
        lines.iter().any(|line| line.starts_with("save: the same future")),
        "a save of the demo has another future"
    );
    let arrivals = lines.iter().find_map(|line| line.strip_prefix("arrivals: ")?.split(' ').next()?.parse().ok());
    arrivals.filter(|&arrivals| arrivals > 0).context("nobody arrived")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rows of modules in docs/architecture.md. Within a row, one may import from those after it.
    #[test]
    fn the_simulations_modules_import_only_from_below() {
        let page = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
        let rows =
            page.lines().skip_while(|line| !line.starts_with("| Modules")).take_while(|line| line.starts_with('|'));
        let order = Vec::from_iter(rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)));
        let source = root().join("crates/throng/src");
        for file in shell::files(&source, "rs").unwrap().into_iter().filter(|file| !file.ends_with("lib.rs")) {
            let module =
                file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
            let own = order.iter().position(|&name| name == module).unwrap_or_else(|| panic!("{module} is not listed"));
            let text = std::fs::read_to_string(&file).unwrap();
            for path in text
                .lines()
                .filter(|line| !line.trim().starts_with("//"))
                .flat_map(|line| line.split("crate::").skip(1))
            {
                let imported = path.split(|letter: char| !letter.is_ascii_lowercase()).next().unwrap();
                assert!(!order[..own].contains(&imported), "{} imports {imported}", file.display());
            }
        }
    }
}
