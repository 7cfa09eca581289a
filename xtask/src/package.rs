//! `cargo xtask package`: the zip that Godot's Asset Library takes.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use zip::write::SimpleFileOptions;

use crate::shell::{self, root};
use crate::{addon, notices};

const ADDON: &str = "addons/throng";
/// The Asset Library of Godot 4.4 to 4.6 drops a zip's top folder if nothing lies beside it, so this file does.
const NOTE: (&str, &str) =
    ("throng-readme.txt", "Throng is in addons/throng. It needs no enabling. You may delete this file.\n");

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    #[command(flatten)]
    build: addon::Options,
    /// Takes the libraries in this folder, which were built elsewhere, in place of building this machine's.
    #[arg(long, value_name = "FOLDER", conflicts_with = "targets")]
    libraries: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let libraries = match &options.libraries {
        Some(folder) => shell::all_files(folder).with_context(|| format!("cannot read {}", folder.display()))?,
        None => options.build.build()?,
    };
    zip(libraries, &shell::target()).map(drop)
}

/// Packs the addon with `libraries` into `folder`, and returns where the zip is.
pub fn zip(libraries: Vec<PathBuf>, folder: &Path) -> Result<PathBuf> {
    let source = root().join("godot").join(ADDON);
    ensure!(!libraries.is_empty(), "that folder has no libraries");
    let (manifest, mut entries) = (fs::read_to_string(source.join("throng.gdextension"))?, Vec::new());
    for library in libraries {
        let name = format!("bin/{}", library.file_name().unwrap_or_default().display());
        ensure!(manifest.contains(&format!("\"{name}\"")), "throng.gdextension names no {name}");
        entries.push((name, fs::read(library)?));
    }
    for file in shell::all_files(&source)? {
        let name = file.strip_prefix(&source)?.to_string_lossy().replace('\\', "/");
        if !name.starts_with("bin/") && name != "LICENSE" {
            entries.push((name, fs::read(file)?));
        }
    }
    // It keeps the editor's tools out of exported games.
    entries.push(("editor/.gdignore".into(), Vec::new()));
    entries.push(("LICENSE".into(), fs::read(root().join("LICENSE"))?));
    entries.push(("THIRD-PARTY-NOTICES.txt".into(), notices::text()?.into_bytes()));
    entries.sort();

    fs::create_dir_all(folder)?;
    let path = folder.join(format!("throng-{}.zip", env!("CARGO_PKG_VERSION")));
    let mut zip = zip::ZipWriter::new(File::create(&path)?);
    for (name, bytes) in entries {
        zip.start_file(format!("{ADDON}/{name}"), SimpleFileOptions::default())?;
        zip.write_all(&bytes)?;
    }
    zip.start_file(NOTE.0, SimpleFileOptions::default())?;
    zip.write_all(NOTE.1.as_bytes())?;
    zip.finish()?;
    println!("{} ({:.1} MB)", path.display(), fs::metadata(&path)?.len() as f64 / 1_048_576.0);
    Ok(path)
}
