//! Running other programs, and installing them.

use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the checkout")
}

/// Where cargo builds.
pub fn target() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), |folder| root().join(folder))
}

/// The cargo that started this program.
pub fn own_cargo() -> OsString {
    std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into())
}

pub fn cargo(arguments: &str) -> Command {
    let mut command = in_checkout(own_cargo());
    command.args(arguments.split(' '));
    command
}

pub fn in_checkout(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root());
    // What `cargo run` sets for this program would make build scripts run again whenever cargo is called by hand.
    let ours = std::env::vars_os().map(|(name, _)| name).filter(|name| {
        name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    });
    ours.for_each(|name| _ = command.env_remove(name));
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("could not start {}", command.get_program().display()))?;
    ensure!(status.success(), "{} ended with {status}", describe(command));
    Ok(())
}

/// Like [`run`], for cargo. Where that shows no progress bar, this says twice a minute that it is still `doing` it.
pub fn run_with_progress(command: &mut Command, doing: &str) -> Result<()> {
    let start = Instant::now();
    let (running, end) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while !std::io::stderr().is_terminal()
                && end.recv_timeout(Duration::from_secs(30)) == Err(RecvTimeoutError::Timeout)
            {
                eprintln!("{doing}: {} s so far.", start.elapsed().as_secs());
            }
        });
        let result = run(command);
        drop(running);
        result
    })
}

/// Runs `command` and returns what it printed on standard output.
pub fn read(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("could not start {}", command.get_program().display()))?;
    ensure!(output.status.success(), "{} ended with {}", describe(command), output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn succeeds(command: &mut Command) -> bool {
    command.stdout(Stdio::null()).stderr(Stdio::null()).status().is_ok_and(|status| status.success())
}

pub fn describe(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    format!("`{}`", words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" "))
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    let name = format!("{program}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(&name)).find(|path| path.is_file())
}

pub fn is_debian() -> bool {
    std::fs::read_to_string("/etc/os-release").is_ok_and(|release| release.lines().any(|line| line == "ID=debian"))
}

pub fn is_root() -> Result<bool> {
    Ok(read(Command::new("id").arg("-u"))?.trim() == "0")
}

/// Installs Debian's `packages`, or elsewhere says what is needed.
pub fn install(packages: &[&str]) -> Result<()> {
    ensure!(is_debian(), "install your system's equivalent of these Debian packages: {}", packages.join(" "));
    let is_root = is_root()?;
    let apt = || {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]).stdout(std::io::stderr());
        command
    };
    eprintln!("Installing {}.", packages.join(", "));
    run(apt().arg("update"))?;
    run(apt().args(["install", "-y"]).args(packages))
}

/// Installs Debian's `packages`, unless `program` is on PATH.
pub fn require(program: &str, packages: &[&str]) -> Result<()> {
    if on_path(program).is_some() { Ok(()) } else { install(packages) }
}

/// The files under `folder`, sorted, leaving out all that is hidden.
pub fn all_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        match entry?.path() {
            path if path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.')) => {}
            path if path.is_dir() => found.extend(all_files(&path)?),
            path => found.push(path),
        }
    }
    found.sort();
    Ok(found)
}

/// Those of them with `extension`.
pub fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    Ok(all_files(folder)?.into_iter().filter(|path| path.extension().is_some_and(|own| own == extension)).collect())
}

/// The folder of programs of conda-forge's `packages`, which it installs under the target folder; unless there is no
/// micromamba.
pub fn conda(name: &str, packages: &[&str]) -> Result<Option<PathBuf>> {
    let home = target().join(name);
    if !home.join("bin").is_dir() {
        let Some(micromamba) = on_path("micromamba") else { return Ok(None) };
        run(Command::new(micromamba)
            .args(["create", "-y", "-q", "-c", "conda-forge", "-p"])
            .arg(&home)
            .args(packages))?;
    }
    Ok(Some(home.join("bin")))
}

/// The folder of programs of PyPI's `packages`, which it installs in a Python environment under the target folder.
pub fn python_tools(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let (home, wanted) = (target().join(name), packages.join(" "));
    let (programs, record) = (home.join(if cfg!(windows) { "Scripts" } else { "bin" }), home.join("installed.txt"));
    if std::fs::read_to_string(&record).ok().as_ref() != Some(&wanted) {
        let python = if cfg!(windows) { "python" } else { "python3" };
        if !succeeds(Command::new(python).args(["-c", "import venv, ensurepip"])) {
            install(&["python3", "python3-venv"])?;
        }
        run(Command::new(python).args(["-m", "venv", "--clear"]).arg(&home))?;
        run(Command::new(programs.join("pip"))
            .args(["install", "--quiet", "--disable-pip-version-check"])
            .args(packages))?;
        std::fs::write(record, wanted)?;
    }
    Ok(programs)
}

/// Runs a cargo command that builds one program, with `flags` for that program alone, and returns where it is.
pub fn executable(cargo: &mut Command, flags: &[&str]) -> Result<PathBuf> {
    let messages = read(cargo.args(["--message-format", "json-render-diagnostics", "--"]).args(flags))?;
    let program = messages.lines().rev().find_map(|line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    });
    program.context("cargo built no program")
}
