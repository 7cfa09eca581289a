//! Finding, installing and running Godot.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::shell::{self, root};

/// The oldest version that loads the addon.
const OLDEST: (u32, u32) = (4, 4);
/// A test that takes longer than this has hung, and so has a checked run with no tests.
const PATIENCE: Duration = Duration::from_secs(600);
/// How many of a failed run's last lines its error repeats.
const LAST_LINES: usize = 30;
/// Between these two lines the test runner judges errors itself, since tests provoke some on purpose.
const JUDGED: [&str; 2] = ["== test begins", "== test ends"];
/// Software drivers cannot do the first. Debian's release template says the second whenever a `BoneAttachment3D` leaves
/// the tree.
const HARMLESS: [&str; 2] = ["Could not set V-Sync mode", "Signal: 'skeleton_updated', callable: ''"];

const ADVICE: &str = "Download the standard build of Godot 4.6 from https://godotengine.org/download, then put it on \
                      PATH as `godot` or set GODOT to the path of its executable.";

pub struct Godot {
    program: PathBuf,
    pub version: (u32, u32),
}

impl Godot {
    /// The one that `GODOT` names, or else one on PATH, or else on Debian a private copy.
    pub fn find() -> Result<Self> {
        if let Some(program) = std::env::var_os("GODOT").filter(|program| !program.is_empty()) {
            return Self::at(program.into()).context("GODOT does not name a usable Godot");
        }
        // Debian stable's own `godot3` or an old `godot` must not keep a newer one from being used.
        let mut on_path = ["godot", "godot4"].into_iter().filter_map(shell::on_path);
        if let Some(found) =
            on_path.find_map(|program| Self::at(program).inspect_err(|error| eprintln!("{error}")).ok())
        {
            return Ok(found);
        }
        ensure!(shell::is_debian(), "Godot was not found. {ADVICE}");
        let folder = shell::read(Command::new("bash").arg(root().join("tools/install-godot")));
        Self::at(
            PathBuf::from(folder.with_context(|| format!("Godot could not be installed. {ADVICE}"))?.trim())
                .join("godot"),
        )
    }

    fn at(program: PathBuf) -> Result<Self> {
        let printed = shell::read(Command::new(&program).args(["--headless", "--version"]))?;
        let printed = printed.lines().last().unwrap_or_default();
        let mut numbers = printed.split('.').map_while(|part| part.parse().ok());
        match numbers.next().zip(numbers.next()).filter(|&version| version >= OLDEST) {
            Some(version) => Ok(Self { program, version }),
            None => bail!("{} is version {printed}, and Throng needs 4.4 or later. {ADVICE}", program.display()),
        }
    }

    /// Godot with no display, in another project.
    pub fn headless_in(&self, project: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["--headless", "--path"]).arg(project);
        command
    }

    /// The release template that `GODOT_TEMPLATE` names, or else the one of a private copy.
    pub fn template(&self) -> Option<PathBuf> {
        let private = self.program.parent().map(|folder| folder.join("../root/usr/bin/godot-template-release"));
        std::env::var_os("GODOT_TEMPLATE").map(PathBuf::from).or(private).filter(|file| file.is_file())
    }

    fn in_project(&self, mut command: Command) -> Command {
        command.arg("--path").arg(root().join("godot"));
        command
    }

    /// Godot on the user's own display.
    pub fn windowed(&self) -> Command {
        self.in_project(Command::new(&self.program))
    }

    /// Godot with no display, whose frames take their time.
    pub fn in_real_time(&self) -> Command {
        self.headless_in(&root().join("godot"))
    }

    pub fn headless(&self) -> Command {
        let mut command = self.in_real_time();
        command.args(["--fixed-fps", "60"]);
        command
    }

    /// Godot drawing real frames: on Linux into a virtual display, which needs no GPU.
    pub fn offscreen(&self) -> Result<Command> {
        let mut command = self.windowed();
        if cfg!(target_os = "linux") {
            command = on_virtual_display(&command)?;
        }
        command.args(["--audio-driver", "Dummy"]);
        Ok(command)
    }
}

/// `program` under Xvfb.
pub fn on_virtual_display(program: &Command) -> Result<Command> {
    if shell::on_path("xvfb-run").and(shell::on_path("xauth")).is_none() {
        shell::install(&["xvfb", "xauth"])?;
    }
    let mut command = Command::new("xvfb-run");
    command.args(["-a", "-s", "-screen 0 1600x900x24"]).arg(program.get_program()).args(program.get_args());
    command.envs(program.get_envs().filter_map(|(name, value)| Some((name, value?)))).env_remove("WAYLAND_DISPLAY");
    Ok(command)
}

/// Lists the addon in a project that has never been imported. Without that list a game does not load the addon, and
/// the first import crashes as it ends if there is no display.
pub fn list_addon(project: &Path) -> Result<()> {
    let list = project.join(".godot/extension_list.cfg");
    if !list.exists() {
        fs::create_dir_all(project.join(".godot"))?;
        fs::write(list, "res://addons/throng/throng.gdextension\n")?;
    }
    Ok(())
}

pub fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// Runs Godot and returns its lines. It fails if Godot does, hangs, or prints an error, a warning or a leak report.
pub fn run_checked(command: Command, echo: bool) -> Result<Vec<String>> {
    run_checked_for(command, echo, PATIENCE, &[])
}

/// Like [`run_checked`], for a run that may take up to `patience`, and may print the `expected` warnings.
pub fn run_checked_for(mut command: Command, echo: bool, patience: Duration, expected: &[&str]) -> Result<Vec<String>> {
    let (name, (reader, writer)) = (shell::describe(&command), std::io::pipe()?);
    let mut child = command
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()
        .with_context(|| format!("could not start {name}"))?;
    drop(command);
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(reader).split(b'\n').map_while(Result::ok).try_for_each(|line| sender.send(line))
    });

    let (mut deadline, mut lines) = (Instant::now() + patience, Vec::new());
    while let Ok(line) = receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        let line = String::from_utf8_lossy(&line).trim_end().to_owned();
        if line == JUDGED[0] {
            deadline = Instant::now() + patience;
        }
        if echo && !JUDGED.contains(&line.as_str()) {
            println!("{line}");
        }
        lines.push(line);
    }
    let has_hung = Instant::now() >= deadline;
    if has_hung {
        child.kill()?;
    }
    let (status, complaints) = (child.wait()?, complaints(&lines, expected));
    let failed = !status.success() || !complaints.is_empty();
    if failed && !echo {
        eprintln!("{}", lines.join("\n"));
    }
    let last = lines[lines.len().saturating_sub(LAST_LINES)..].join("\n");
    ensure!(!has_hung, "{name} hung for {} s. Its last lines:\n{last}", patience.as_secs());
    ensure!(status.success(), "{name} ended with {status}. Its last lines:\n{last}");
    ensure!(complaints.is_empty(), "{name} complained:\n{}", complaints.join("\n"));
    Ok(lines)
}

fn complaints<'a>(lines: &'a [String], expected: &[&str]) -> Vec<&'a str> {
    let mut judged = false;
    let complains = |line: &&str| {
        judged = (judged || *line == JUDGED[0]) && *line != JUDGED[1];
        let alarming = ["ERROR", "WARNING", " leaked", "panicked"].iter().any(|word| line.contains(word));
        alarming && !judged && !HARMLESS.iter().chain(expected).any(|words| line.contains(words))
    };
    lines.iter().map(String::as_str).filter(complains).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_count_outside_the_runners_own_judgement() {
        let lines =
            ["ERROR: early", JUDGED[0], "ERROR: provoked", JUDGED[1], "ok", "2 RIDs were leaked"].map(String::from);
        assert_eq!(complaints(&lines, &[]), ["ERROR: early", "2 RIDs were leaked"]);
        assert_eq!(complaints(&lines, &["early"]), ["2 RIDs were leaked"]);
    }

    #[test]
    fn a_count_of_leaks_is_no_leak_report() {
        assert!(complaints(&[r#"{"leaked_mb":0.0,"rids_leaked":0}"#.into()], &[]).is_empty());
    }
}
