//! The README's example in Godot's exports for Windows and the web, beside the same game on this machine.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::addon::{self, Build};
use crate::godot::{Godot, on_virtual_display, run_checked};
use crate::platform::Platform;
use crate::{export, platforms, shell};

pub fn check() -> Result<()> {
    let godot = Godot::find()?;
    let template = |name: &str| {
        let advice = || format!("set {name} to an export template; tools/build-templates makes it");
        std::env::var_os(name).map(PathBuf::from).with_context(advice)
    };
    let (windows, web) = (template("GODOT_TEMPLATE_WINDOWS")?, template("GODOT_TEMPLATE_WEB")?);
    let libraries =
        vec![addon::build(Build::Full)?, addon::build_for(Platform::Windows)?, addon::build_for(Platform::Web)?];
    let project = export::example_project(&godot, libraries, "tour")?;
    let folder = shell::target().join("exports");

    let mut wine = platforms::wine()?;
    wine.arg(project.export(Platform::Windows, Some(&windows), &folder.join("windows"))?);
    wine.args(["--audio-driver", "Dummy", "--"]).arg(format!("Z:{}", folder.join("windows.png").display()));
    // The first run saves, and the second loads.
    let mut under_wine = run_checked(on_virtual_display(&wine)?, true)?;
    under_wine.extend(run_checked(on_virtual_display(&wine)?, true)?);

    project.export(Platform::Web, Some(&web), &folder.join("web"))?;
    let in_browser = browse(&folder.join("web"))?;
    let mut here = project.run(&[])?;
    here.extend(project.run(&[])?);

    for (name, lines) in [("Windows", &under_wine), ("the web", &in_browser)] {
        for figure in ["checksum", "after a bake in the background", "loaded"] {
            ensure!(said(lines, figure)? == said(&here, figure)?, "on {name}, `{figure}` differs");
        }
        ensure!(said(lines, "agents cover")?.parse::<f64>()? > 0.05, "on {name}, the horde is not in the picture");
    }
    let [native, browser] = [&here, &in_browser].map(|lines| anyhow::Ok(said(lines, "tick")?.parse::<f64>()?));
    let (native, browser) = (native?, browser?);
    println!(
        "A tick takes {browser:.2} ms in the browser and {native:.2} ms here: {:.1} times as long. The goal is 3.",
        browser / native
    );
    Ok(())
}

/// What follows `name` and a colon.
fn said<'a>(lines: &'a [String], name: &str) -> Result<&'a str> {
    let value = lines.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
    value.with_context(|| format!("the game did not print `{name}`"))
}

/// Opens an export in Chromium until it closes itself, and returns its console's lines.
fn browse(folder: &Path) -> Result<Vec<String>> {
    shell::require("chromium", &["chromium"])?;
    let mut server = Command::new("python3");
    server.args(["-u", "-m", "http.server", "0", "--bind", "127.0.0.1"]).current_dir(folder);
    let mut server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut greeting = String::new();
    BufReader::new(server.stdout.as_mut().context("the server has no output")?).read_line(&mut greeting)?;
    let address = greeting.split(['(', ')']).nth(1).context("the server named no address")?;

    let profile = tempfile::tempdir()?;
    let mut chromium = Command::new("timeout");
    chromium.args(["600", "chromium", "--headless", "--enable-logging=stderr", "--enable-unsafe-swiftshader"]);
    chromium.args([
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    if shell::is_root()? {
        chromium.arg("--no-sandbox");
    }
    let output = chromium.arg(format!("--user-data-dir={}", profile.path().display())).arg(address).output();
    server.kill()?;
    server.wait()?;

    let mut lines = Vec::new();
    for line in String::from_utf8_lossy(&output?.stderr).lines().filter(|line| line.contains(":CONSOLE")) {
        let text = line.split_once('"').map_or(line, |(_, text)| text);
        let text = text.rsplit_once("\", source:").map_or(text, |(text, _)| text);
        println!("{text}");
        ensure!(!text.contains("ERROR") && !text.contains("Uncaught"), "the game failed in the browser");
        lines.push(text.to_owned());
    }
    Ok(lines)
}
