//! A new Godot project that has the addon from its zip, and exporting it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use tempfile::TempDir;

use crate::godot::{Godot, run_checked};
use crate::platform::Platform;
use crate::{package, shell};

pub struct Project<'a> {
    godot: &'a Godot,
    folder: TempDir,
}

impl<'a> Project<'a> {
    /// With these `libraries`, one of which must be this machine's, and with `scene` as its main scene.
    pub fn new(godot: &'a Godot, libraries: Vec<PathBuf>, scene: &str) -> Result<Self> {
        let (folder, zips) = (tempfile::tempdir()?, tempfile::tempdir()?);
        zip::ZipArchive::new(File::open(package::zip(libraries, zips.path())?)?)?.extract(&folder)?;
        let project = Self { godot, folder };
        let settings = fs::read_to_string(shell::root().join("godot/project.godot"))?;
        project.write("project.godot", &settings.replace("demos/horde/horde.tscn", scene))?;
        crate::godot::list_addon(project.folder.path())?;
        Ok(project)
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        Ok(fs::write(self.place_for(Path::new(name))?, text)?)
    }

    /// Copies a file or a folder of the checkout's project to the same place in this one.
    pub fn copy(&self, name: &str) -> Result<()> {
        let (ours, source) = (shell::root().join("godot"), shell::root().join("godot").join(name));
        for file in if source.is_dir() { shell::all_files(&source)? } else { vec![source] } {
            fs::copy(&file, self.place_for(file.strip_prefix(&ours)?)?)?;
        }
        Ok(())
    }

    fn place_for(&self, name: &Path) -> Result<PathBuf> {
        fs::create_dir_all(self.path().join(name.parent().unwrap_or(name)))?;
        Ok(self.path().join(name))
    }

    /// Runs the editor's build on it with no display, and returns what that printed.
    pub fn run(&self, arguments: &[&str]) -> Result<Vec<String>> {
        let mut command = self.godot.headless_in(self.path());
        command.args(arguments);
        run_checked(command, false)
    }

    /// Exports it into `folder`, and returns its program or its page. With no `template`, Godot's installed one is used.
    pub fn export(&self, platform: Platform, template: Option<&Path>, folder: &Path) -> Result<PathBuf> {
        let (system, name, options) = match platform {
            Platform::Linux => ("Linux", "game", "binary_format/architecture=\"x86_64\""),
            Platform::LinuxArm64 => ("Linux", "game", "binary_format/architecture=\"arm64\""),
            Platform::Windows => ("Windows Desktop", "game.exe", "application/modify_resources=false"),
            Platform::Web => ("Web", "index.html", "variant/extensions_support=true\nvariant/thread_support=false"),
            _ => bail!("this exports for Linux, Windows and the web; export for {platform:?} in the editor"),
        };
        let template = template.map(std::path::absolute).transpose()?.unwrap_or_default();
        let preset = format!(
            "[preset.0]\nname=\"Game\"\nplatform=\"{system}\"\nrunnable=true\nexport_filter=\"all_resources\"\n\
             include_filter=\"\"\nexclude_filter=\"\"\n\
             [preset.0.options]\ncustom_template/release={template:?}\n{options}\n"
        );
        self.write("export_presets.cfg", &preset)?;
        fs::create_dir_all(folder)?;
        let game = std::path::absolute(folder.join(name))?;
        self.run(&["--export-release", "Game", &game.to_string_lossy()])?;
        Ok(game)
    }
}
