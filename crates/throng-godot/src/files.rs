//! Reading and writing saves and replays.

use godot::classes::file_access::ModeFlags;
use godot::classes::{DirAccess, FileAccess};
use godot::global::{Error as Code, error_string};
use godot::obj::EngineEnum;
use godot::prelude::*;

pub fn read(path: &GString) -> Result<PackedByteArray, String> {
    let mut file = FileAccess::open(path, ModeFlags::READ).ok_or_else(|| format!("{path} cannot be opened"))?;
    if file.get_length() > throng::MAX_STORED_BYTES as u64 {
        return Err(format!("{path} is over the limit of {} MB", throng::MAX_STORED_BYTES >> 20));
    }
    let length = file.get_length() as i64;
    Ok(file.get_buffer(length))
}

/// If the game crashes meanwhile, the file holds either all of `bytes` or what it held before.
pub fn write(path: &GString, bytes: &[u8]) -> Result<(), String> {
    let partial = GString::from(&format!("{path}.{}.tmp", std::process::id()));
    let mut code = write_new(&partial, bytes);
    if code == Code::OK {
        code = DirAccess::rename_absolute(&partial, path);
    }
    if code == Code::OK {
        return Ok(());
    }
    if FileAccess::file_exists(&partial) {
        DirAccess::remove_absolute(&partial);
    }
    Err(format!("{path} cannot be written: {}", error_string(code.ord().into())))
}

fn write_new(path: &GString, bytes: &[u8]) -> Code {
    let Some(mut file) = FileAccess::open(path, ModeFlags::WRITE) else { return FileAccess::get_open_error() };
    let is_stored = file.store_buffer(&PackedByteArray::from(bytes));
    file.flush();
    // A full disk may show only in the length.
    let is_whole = is_stored && file.get_length() == bytes.len() as u64;
    file.close();
    if is_whole { Code::OK } else { Code::ERR_FILE_CANT_WRITE }
}
