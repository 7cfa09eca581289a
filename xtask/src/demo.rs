//! `cargo xtask demo`.

use std::path::{PathBuf, absolute};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::godot::{self, Godot};
use crate::platform::Platform;
use crate::project::Project;
use crate::{addon, shell};

const LOOPBACK: &str = "127.0.0.1";

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Name {
    /// A horde chases you through a town.
    #[default]
    Horde,
    /// Thousands cross a maze while you draw walls.
    Maze,
    /// Farmers, woodcutters and scholars live their days.
    Colony,
    /// In 2D, you hold out against 20,000 with ever more weapons.
    Survivors,
    /// You hold a fort with squads, against a swarm that piles over its walls.
    Siege,
    /// Measures this machine with hordes of 500 to 250,000, or up to --agents.
    Benchmark,
}

impl Name {
    fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Its scene, within the project.
    fn scene(self) -> String {
        format!("demos/{0}/{0}.tscn", self.word())
    }
}

#[derive(clap::Args)]
pub struct Export {
    #[arg(value_enum)]
    name: Name,
    /// One of linux, linux-arm64, windows and web.
    #[arg(long, value_name = "PLATFORM", value_enum, hide_possible_values = true)]
    target: Platform,
    /// A release template, in place of the one that is installed in Godot.
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
    /// Takes the libraries in this folder, in place of building them. The editor needs this machine's too.
    #[arg(long, value_name = "FOLDER")]
    libraries: Option<PathBuf>,
}

#[derive(Default, clap::Args)]
pub struct Options {
    #[arg(value_enum, default_value_t)]
    pub name: Name,
    /// Plays a scripted run with no window and prints its figures, as it does anyway with no display.
    #[arg(long)]
    pub headless: bool,
    /// Plays the scripted run and saves its last frame, as PNG or JPEG.
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,
    /// How many agents. Each demo has its own default.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=2_000_000))]
    pub agents: Option<u32>,
    /// A .glb, .gltf or .obj file to use in place of the town. Y is up and units are metres.
    #[arg(long, value_name = "FILE")]
    pub level: Option<PathBuf>,
    /// An animated .glb or .gltf character for the horde's walkers.
    #[arg(long, value_name = "FILE")]
    pub character: Option<PathBuf>,
    /// Hosts the horde or the siege for others to join, on this address of the machine's own. `0.0.0.0` is all of them.
    #[arg(long, value_name = "ADDRESS[:PORT]", num_args = 0..=1, default_missing_value = LOOPBACK)]
    pub host: Option<String>,
    /// Joins a hosted game, which must have the same --agents and --level.
    #[arg(long, value_name = "ADDRESS[:PORT]", num_args = 0..=1, default_missing_value = LOOPBACK, conflicts_with = "host")]
    pub join: Option<String>,
    /// Joins in the corrected mode, for a machine that is too slow to simulate the horde.
    #[arg(long, requires = "join")]
    pub corrected: bool,
}

impl Options {
    pub fn command(&self, godot: &Godot) -> Result<Command> {
        let unseen = self.headless || !godot::has_display();
        let mut command = match (unseen, &self.screenshot) {
            (true, Some(_)) => godot.offscreen()?,
            (true, None) if self.host.is_some() || self.join.is_some() => godot.in_real_time(),
            (true, None) => godot.headless(),
            (false, _) => godot.windowed(),
        };
        command.args([&format!("res://{}", self.name.scene()), "--"]);
        if let Some(agents) = self.agents {
            command.arg("--agents").arg(agents.to_string());
        }
        for (option, path) in
            [("--level", &self.level), ("--character", &self.character), ("--screenshot", &self.screenshot)]
        {
            if let Some(path) = path {
                command.arg(option).arg(absolute(path)?);
            }
        }
        for (option, address) in [("--host", &self.host), ("--join", &self.join)] {
            command.args(address.iter().flat_map(|address| [option, address]));
        }
        command.args(self.corrected.then_some("--corrected"));
        Ok(command)
    }
}

pub fn run(options: &Options) -> Result<()> {
    let is_shared = options.host.is_some() || options.join.is_some();
    ensure!(
        matches!(options.name, Name::Horde | Name::Siege) || !is_shared,
        "only the horde and siege demos take --host and --join"
    );
    for file in options.level.iter().chain(&options.character) {
        ensure!(options.name == Name::Horde, "only the horde demo takes --level and --character");
        ensure!(file.is_file(), "there is no file at {}", file.display());
    }
    if let Some(screenshot) = &options.screenshot {
        ensure!(
            absolute(screenshot)?.parent().is_some_and(|folder| folder.is_dir()),
            "there is no folder for {}",
            screenshot.display()
        );
    }
    let godot = Godot::find()?;
    addon::build(if options.name == Name::Benchmark { addon::Build::Full } else { addon::Build::Quick })?;
    shell::run(&mut options.command(&godot)?)
}

pub fn export(options: &Export) -> Result<()> {
    let godot = Godot::find()?;
    let libraries = match &options.libraries {
        Some(folder) => shell::all_files(folder)?,
        None if options.target == Platform::host()? => vec![addon::build(addon::Build::Full)?],
        None => vec![addon::build(addon::Build::Quick)?, addon::build_for(options.target)?],
    };
    let project = Project::new(&godot, libraries, &options.name.scene())?;
    project.copy("demos")?;
    let folder =
        shell::target().join("games").join(format!("{}-{:?}", options.name.word(), options.target).to_lowercase());
    println!("{}", project.export(options.target, options.template.as_deref(), &folder)?.display());
    Ok(())
}
