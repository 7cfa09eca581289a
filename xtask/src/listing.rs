//! The listing of the Rust API, which the `public-api` crate makes from rustdoc's JSON.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell::{self, cargo, root};

const LISTING: &str = "crates/throng/tests/public_api.txt";

/// Fails if rustdoc warns, or the `throng` crate's API is not as listed. With `THRONG_WRITE_API=1` it adds what is new
/// to the listing. It never takes a line out.
pub fn check() -> Result<()> {
    shell::run(&mut cargo("build --package list-api"))?;
    let lister = shell::target().join(format!("debug/list-api{}", std::env::consts::EXE_SUFFIX));
    // In release, which reuses what clippy has checked.
    let mut rustdoc =
        cargo("rustdoc --release --package throng -- --deny warnings -Zunstable-options --output-format=json");
    shell::run(rustdoc.env("RUSTDOC", &lister))?;
    let printed = shell::read(Command::new(&lister).arg(shell::target().join("doc/throng.json")))?;
    let found = BTreeSet::from_iter(printed.lines());
    let text = fs::read_to_string(root().join(LISTING))?;
    let mut listed = BTreeSet::from_iter(text.lines());
    if std::env::var_os("THRONG_WRITE_API").is_some_and(|value| value == "1") {
        listed.extend(&found);
        fs::write(root().join(LISTING), String::from_iter(listed.iter().map(|line| format!("{line}\n"))))?;
    }
    let gone = listed.difference(&found).map(|line| format!("removed or changed: {line}"));
    let new = found.difference(&listed).map(|line| format!("not listed, so run this with THRONG_WRITE_API=1: {line}"));
    let faults = Vec::from_iter(gone.chain(new));
    ensure!(faults.is_empty(), "the Rust API is not as {LISTING} has it:\n{}", faults.join("\n"));
    Ok(())
}
