//! Reading and writing saves and replays, and finding the editor's scripts.

use std::fs::{self, File};
use std::io::Write;

use godot::classes::file_access::ModeFlags;
use godot::classes::{FileAccess, GDExtensionManager, GDScript};
use godot::prelude::*;

pub fn read(path: &GString) -> Result<PackedByteArray, String> {
    let mut file = FileAccess::open(path, ModeFlags::READ).ok_or_else(|| format!("{path} cannot be opened"))?;
    if file.get_length() > throng::MAX_STORED_BYTES as u64 {
        return Err(format!("{path} is over the limit of {} MB", throng::MAX_STORED_BYTES >> 20));
    }
    let length = file.get_length() as i64;
    Ok(file.get_buffer(length))
}

/// Whatever happens meanwhile, the file then holds either all of `bytes` or what it held before.
///
/// Godot opens the path, so it means what it does to [`read`]. Godot cannot sync a file, or on Windows replace one in
/// one step.
pub fn write(path: &GString, bytes: &[u8]) -> Result<(), String> {
    let suffix = format!(".{}.tmp", std::process::id());
    let opened = FileAccess::open(&format!("{path}{suffix}"), ModeFlags::WRITE);
    let partial = opened.map(|file| file.get_path_absolute().to_string());
    let partial = partial.ok_or_else(|| format!("{path} cannot be written; check that its folder exists"))?;
    let written = File::create(&partial).and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()));
    written.and_then(|()| fs::rename(&partial, partial.trim_end_matches(&suffix))).map_err(|error| {
        _ = fs::remove_file(&partial);
        format!("{path} cannot be written: {error}")
    })
}

/// A script of the addon's `editor` folder. Exported games have none, since Godot is told to ignore that folder.
pub fn editor_script(name: &str) -> Option<Gd<GDScript>> {
    let extensions = GDExtensionManager::singleton().get_loaded_extensions();
    let manifest = extensions.as_slice().iter().find(|path| path.get_file() == "throng.gdextension")?;
    let path = manifest.get_base_dir().path_join("editor").path_join(name);
    FileAccess::file_exists(&path).then(|| try_load(&path).ok())?
}
