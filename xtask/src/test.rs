//! `cargo xtask test`.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use crate::godot::{Godot, run_checked};
use crate::shell::{self, cargo, root};
use crate::{addon, demo, export, lint, platforms, tour};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Stage {
    /// The Rust tests.
    Rust,
    /// The crate in a program of its own, from its package and from git.
    Crate,
    /// rustfmt, clippy, the listing of the Rust API, actionlint, gdlint and Godot's check of typed scripts.
    Lint,
    /// The GDScript tests, headless and with real frames, and the editor's.
    Godot,
    /// The demos' scripted runs, and the horde's on the levels of the test data.
    Demo,
    /// The zip in an empty project, and its export.
    Package,
    /// The headless GDScript tests, which compile the shaders too, with the library that is in the addon already. It runs
    /// only when it is named.
    Library,
    /// The simulation under Wine, Node and QEMU, and the addon's build for other platforms. It runs only when it is named.
    Platforms,
    /// The README's example, exported and run under Wine and in Chromium. It runs only when it is named.
    Exports,
}

#[derive(clap::Args)]
pub struct Options {
    /// Runs these stages alone.
    #[arg(value_enum)]
    stages: Vec<Stage>,
    /// Of the stage `rust` or `godot`, runs only the tests that have this in their name or their file's. Of `platforms`,
    /// only the targets.
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// Tests the fully optimised addon, which users get, in place of the quick one.
    #[arg(long)]
    full: bool,
}

/// What the stages that run Godot need. It is found and built when the first of them begins.
struct Engine {
    godot: Godot,
    library: PathBuf,
}

impl Engine {
    fn prepare(build: addon::Build) -> Result<Self> {
        let godot = Godot::find()?;
        ensure!(godot.version >= (4, 5), "the tests need Godot 4.5 or later, to catch its errors; set GODOT to one");
        Ok(Self { godot, library: addon::build(build)? })
    }
}

pub fn run(options: &Options) -> Result<()> {
    let build = if options.full { addon::Build::Full } else { addon::Build::Quick };
    match (&options.stages[..], &options.only) {
        ([Stage::Rust], Some(name)) => some_rust_tests(name),
        ([Stage::Godot], Some(name)) => some_godot_tests(&Engine::prepare(build)?.godot, name),
        ([Stage::Platforms], Some(name)) => platforms::check(name),
        (_, Some(_)) => bail!("--only needs one stage, which is rust, godot or platforms"),
        ([], None) => run_all(build),
        (stages, None) => run_stages(stages, build),
    }
}

fn run_stages(stages: &[Stage], build: addon::Build) -> Result<()> {
    let prepared = OnceCell::new();
    let engine = || match prepared.get() {
        Some(engine) => Ok(engine),
        None => Engine::prepare(build).map(|engine| prepared.get_or_init(|| engine)),
    };
    for &stage in stages {
        let start = Instant::now();
        match stage {
            Stage::Rust => rust_tests(),
            Stage::Crate => export::crate_alone(),
            Stage::Lint => lint::run(&engine()?.godot),
            Stage::Godot => godot_tests(&engine()?.godot),
            Stage::Demo => demos(&engine()?.godot),
            Stage::Package => export::addon(&engine()?.godot, &engine()?.library),
            Stage::Library => run_checked(headless_tests(&Godot::find()?), true).map(drop),
            Stage::Platforms => platforms::check(""),
            Stage::Exports => tour::check(),
        }?;
        println!("{stage:?} passed in {} s.", start.elapsed().as_secs());
    }
    Ok(())
}

/// The other stages leave a core idle for much of their time, so the Rust tests run beside them.
fn run_all(build: addon::Build) -> Result<()> {
    let log = shell::target().join("rust-stage.log");
    let mut beside = start_beside(&["test", "rust"], File::create(&log)?)?;
    println!("The stage rust is running beside the rest, and writing to {}.", log.display());
    let result = run_stages(&[Stage::Godot, Stage::Demo, Stage::Package, Stage::Lint, Stage::Crate], build);
    println!("Waiting for the stage rust.");
    let status = beside.wait()?;
    print!("{}", String::from_utf8_lossy(&fs::read(&log)?));
    result?;
    ensure!(status.success(), "the stage rust failed");
    Ok(())
}

/// Starts this program again, at a low priority, since some of Godot's tests go by the real clock.
fn start_beside(arguments: &[&str], log: File) -> Result<Child> {
    let program = std::env::current_exe()?;
    let mut command = match shell::on_path("nice") {
        Some(nice) => {
            let mut command = Command::new(nice);
            command.args(["-n", "19"]).arg(program);
            command
        }
        None => Command::new(program),
    };
    Ok(command.args(arguments).stdout(log.try_clone()?).stderr(log).spawn()?)
}

fn rust_tests() -> Result<()> {
    shell::run(&mut cargo("test --package throng --test *"))?;
    shell::run(&mut cargo("test --package throng --doc"))?;
    unit_tests()?;
    // Unoptimised, which reuses what this program was built with.
    shell::run(&mut cargo("test --profile dev --package xtask --package throng-twins"))
}

/// They are a second build of the simulation, and take a second to run, so that build is not optimised.
fn unit_tests() -> Result<()> {
    let program = shell::executable(&mut cargo("rustc --package throng --lib --profile test"), &["-Copt-level=0"])?;
    shell::run(Command::new(program).current_dir(root().join("crates/throng")))
}

/// Those in `tests/promises`, which need no second build of the simulation as its unit tests do.
fn some_rust_tests(name: &str) -> Result<()> {
    let tests = || cargo("test --package throng --test promises");
    let listed = shell::read(tests().args([name, "--", "--list"]))?;
    ensure!(listed.contains(": test"), "no test in crates/throng/tests/promises has {name} in its name");
    shell::run(tests().arg(name))
}

/// Makes each world check its state after every tick.
fn validating(mut command: Command) -> Command {
    command.env("THRONG_VALIDATE", "1");
    command
}

fn headless_tests(godot: &Godot) -> Command {
    let mut command = validating(godot.headless());
    command.args(["--script", "res://tests/run.gd", "--"]);
    command
}

fn drawn_tests(godot: &Godot, renderer: &str) -> Result<Command> {
    let mut command = validating(godot.offscreen()?);
    command.args(["--rendering-method", renderer, "--resolution", "480x360", "--fixed-fps", "60"]);
    command.args(["--script", "res://tests/run.gd", "--"]);
    Ok(command)
}

fn godot_tests(godot: &Godot) -> Result<()> {
    run_checked(headless_tests(godot), true)?;
    // With this feature, the project's settings choose the other physics engine.
    let mut jolt = headless_tests(godot);
    jolt.env("GODOT_EDITOR_CUSTOM_FEATURES", "jolt").arg("physics");
    run_checked(jolt, true)?;
    for renderer in ["gl_compatibility", "mobile", "forward_plus"] {
        let mut drawn = drawn_tests(godot, renderer)?;
        drawn.arg("drawing");
        run_checked(drawn, true)?;
    }
    editor_test(godot, "bake")?;
    editor_test(godot, "design")
}

/// Opens one of the scenes in godot/tests/editor, whose script then works the editor.
fn editor_test(godot: &Godot, scene: &str) -> Result<()> {
    // The editor would come back on the screen where its last run ended.
    let _ = fs::remove_file(root().join("godot/.godot/editor/editor_layout.cfg"));
    let mut editor = godot.offscreen()?;
    editor.args(["--editor", "--single-window", "--language", "en", "--resolution", "1600x900", "--position", "0,0"]);
    // The flag keeps the script from working an editor in which a developer opens the scene.
    editor.arg(format!("res://tests/editor/{scene}.tscn")).args(["--", &format!("--test-{scene}")]);
    let passed = run_checked(editor, false)?.into_iter().find(|line| line.ends_with(" 0 failed"));
    println!("editor, {scene}: {}", passed.context("the editor's test did not finish")?);
    Ok(())
}

/// Those that draw run on one renderer.
fn some_godot_tests(godot: &Godot, name: &str) -> Result<()> {
    if name == "editor" {
        return editor_test(godot, "bake").and_then(|()| editor_test(godot, "design"));
    }
    let mut any = false;
    for file in shell::files(&root().join("godot/tests/cases"), "gd")? {
        let topic = file.file_stem().unwrap_or_default().to_string_lossy().trim_start_matches("test_").to_owned();
        let is_whole = topic.contains(name);
        let has_it =
            |line: &str| line.strip_prefix("func ").is_some_and(|own| own.starts_with("test_") && own.contains(name));
        if is_whole || fs::read_to_string(&file)?.lines().any(has_it) {
            let draws = topic.starts_with("drawing");
            let mut command = if draws { drawn_tests(godot, "gl_compatibility")? } else { headless_tests(godot) };
            command.arg(&topic).env("THRONG_ONLY", if is_whole { "" } else { name });
            run_checked(command, true)?;
            any = true;
        }
    }
    ensure!(any, "no test in godot/tests/cases has {name} in its name");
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
    let lines = run_checked(validating(options.command(godot)?), true)?;
    ensure!(
        lines.iter().any(|line| line.starts_with("save: the same future")),
        "a save of the demo has another future"
    );
    let arrivals = lines.iter().find_map(|line| line.strip_prefix("arrivals: ")?.split(' ').next()?.parse().ok());
    arrivals.filter(|&arrivals| arrivals > 0).context("nobody arrived")
}
