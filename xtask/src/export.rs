//! The test of an exported game: a character is imported with the default settings, baked, exported and checked.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::godot::{Godot, run_checked};
use crate::shell::{self, root};

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let (from, to) = entry.map(|entry| (entry.path(), to.join(entry.file_name())))?;
        if from.is_dir() { copy_folder(&from, &to)? } else { _ = fs::copy(from, to)? }
    }
    Ok(())
}

pub fn test(godot: &Godot) -> Result<()> {
    let Some(template) = godot.template().filter(|_| cfg!(target_os = "linux")) else {
        println!("skipped: the exported game, which needs Linux and a release template in GODOT_TEMPLATE");
        return Ok(());
    };
    let folder = shell::target().join("exported");
    let (project, game) = (folder.join("project"), folder.join("game"));
    let _ = fs::remove_dir_all(&folder);
    copy_folder(&root().join("godot/tests/exported"), &project)?;
    copy_folder(&root().join("godot/addons"), &project.join("addons"))?;
    fs::copy(root().join("godot/tests/rigs.gd"), project.join("rigs.gd"))?;
    fs::remove_file(project.join(".gdignore"))?;
    fs::rename(project.join("project.cfg"), project.join("project.godot"))?;
    fs::create_dir(project.join(".godot"))?;
    fs::write(project.join(".godot/extension_list.cfg"), "res://addons/throng/throng.gdextension\n")?;
    let presets = fs::read_to_string(project.join("export_presets.cfg"))?;
    let presets = presets.replace("TEMPLATE", &template.to_string_lossy());
    fs::write(
        project.join("export_presets.cfg"),
        presets.replace("ARCH", std::env::consts::ARCH).replace("aarch", "arm"),
    )?;

    let prepare = ["--script", "res://prepare.gd"];
    for arguments in [&prepare[..], &["--import"], &prepare, &["--export-release", "Linux", &game.to_string_lossy()]] {
        let mut command = godot.headless_in(&project);
        command.args(arguments);
        run_checked(command, false)?;
    }
    let mut command = Command::new(game);
    command.arg("--headless").env("GODOT_SILENCE_ROOT_WARNING", "1");
    ensure!(run_checked(command, true)?.iter().any(|line| line == "exported: passed"), "the exported game failed");
    Ok(())
}
