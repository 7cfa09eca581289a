//! Prints a line for each public item in rustdoc's JSON. It is apart from xtask so that no other task compiles its
//! dependencies.
//!
//! Given anything but a JSON file it stands in for rustdoc, and lets that write JSON on a stable toolchain. Allowing
//! that for all of cargo would make build scripts run again.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    match &arguments[..] {
        [file] if Path::new(file).extension().is_some_and(|extension| extension == "json") => {
            for item in public_api::Builder::from_rustdoc_json(file).omit_blanket_impls(true).build()?.items() {
                // `#[serde(default)]` adds a bound on the type itself, which is no change for a caller.
                let line = item.to_string();
                println!("{}", line.split_once(" where throng::").map_or(&*line, |(unbounded, _)| unbounded));
            }
        }
        _ => {
            let status = Command::new("rustdoc").args(arguments).env("RUSTC_BOOTSTRAP", "1").status()?;
            ensure!(status.success(), "rustdoc ended with {status}");
        }
    }
    Ok(())
}
