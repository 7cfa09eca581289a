//! `instructions`: what small scenes cost under callgrind, beside a committed baseline. The counts do not depend on
//! what else the machine is doing, but they do on the compiler and on the vector instructions that valgrind offers.

use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::Figures;
use crate::shell;

const SCENES: [&str; 6] = ["crowd", "horde", "battle", "routes", "colony", "drawing"];
const BASELINE: &str = "bench/instructions.json";
/// The highest ratio to the baseline that passes.
const LIMIT: f64 = 1.02;
/// How many scenes run at once.
const JOBS: usize = 2;

/// Counts each scene of `program`, which is throng-bench. `THRONG_WRITE_BASELINE=1` makes the counts the baseline.
pub fn run(program: &Path) -> Result<Figures> {
    if shell::on_path("valgrind").is_none() {
        shell::install(&["valgrind"])?;
    }
    let counts = count_all(program)?;
    let path = shell::root().join(BASELINE);
    if std::env::var("THRONG_WRITE_BASELINE").is_ok_and(|value| value == "1") {
        let baseline = Figures::from_iter(counts.iter().map(|&(scene, count)| (scene.to_owned(), Value::from(count))));
        std::fs::write(&path, serde_json::to_string_pretty(&baseline)? + "\n")?;
    }
    let text = std::fs::read_to_string(&path).with_context(|| format!("could not read {BASELINE}"))?;
    let baseline: Figures = serde_json::from_str(&text)?;

    let mut figures = Figures::new();
    let mut faults = Vec::new();
    for (scene, count) in counts {
        let Some(usual) = baseline.get(scene).and_then(Value::as_f64) else {
            eprintln!("{scene:<10} {count:>14}");
            faults.push(format!("{scene} has no baseline"));
            continue;
        };
        let ratio = count as f64 / usual;
        eprintln!("{scene:<10} {count:>14} {ratio:>8.4}");
        if ratio > LIMIT {
            faults.push(format!("{scene} takes {:.1}% more instructions than its baseline", (ratio - 1.0) * 100.0));
        }
        figures.insert(format!("{scene}_instructions"), json!(count));
        figures.insert(format!("{scene}_ratio"), json!(ratio));
    }
    ensure!(faults.is_empty(), "{}. THRONG_WRITE_BASELINE=1 writes {BASELINE} anew", faults.join("; "));
    Ok(figures)
}

/// Each scene with its count, in the order of [`SCENES`].
fn count_all(program: &Path) -> Result<Vec<(&'static str, u64)>> {
    let next = AtomicUsize::new(0);
    let work = || -> Result<Vec<(&'static str, u64)>> {
        let mut counts = Vec::new();
        while let Some(&scene) = SCENES.get(next.fetch_add(1, Ordering::Relaxed)) {
            eprintln!("Counting {scene}.");
            counts.push((scene, count(program, scene)?));
        }
        Ok(counts)
    };
    let shares = std::thread::scope(|scope| {
        let jobs = [(); JOBS].map(|()| scope.spawn(work));
        jobs.map(|job| job.join().expect("counting does not panic"))
    });
    let mut counts = Vec::new();
    for share in shares {
        counts.extend(share?);
    }
    counts.sort_by_key(|&(scene, _)| SCENES.iter().position(|&own| own == scene));
    Ok(counts)
}

fn count(program: &Path, scene: &str) -> Result<u64> {
    let folder = tempfile::tempdir()?;
    let profile = folder.path().join("callgrind.out");
    let mut command = Command::new("valgrind");
    command.args(["--quiet", "--tool=callgrind", "--collect-atstart=no", "--toggle-collect=*counted_work*"]);
    command.arg(format!("--callgrind-out-file={}", profile.display()));
    command.arg(program).args(["instructions", scene]);
    shell::read(&mut command)?;

    let text = std::fs::read_to_string(&profile)?;
    let total = text.lines().find_map(|line| line.strip_prefix("totals:")).context("callgrind wrote no total")?;
    let total: u64 = total.trim().parse()?;
    ensure!(total > 0, "callgrind found no counted_work in {}; build it with its symbols", program.display());
    Ok(total)
}
