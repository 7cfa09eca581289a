//! The samples of a save, a replay and packets in crates/throng/tests/samples. A release writes them once, and every
//! later one must read them.

pub mod description;
pub mod exchange;

use std::path::Path;

use throng::{Recorder, SIMULATION_VERSION};

use crate::scenes::HAMLET;

/// The game's own bytes in the save and the replay.
pub const NOTES: &[u8] = b"the game's notes";
/// The ticks that the saved world is run on for, with no commands.
pub const SEQUEL: u64 = 100;
/// The replay's first tick, and the ticks between its snapshots. It ends with the world of the save.
pub const REPLAY_START: u64 = 100;
const SNAPSHOTS: u64 = 64;

/// Writes the samples, and returns their size in bytes.
pub fn write(folder: &Path) -> std::io::Result<usize> {
    let mut files = save_and_replay();
    files.extend(exchange::record());
    std::fs::create_dir_all(folder)?;
    for (name, bytes) in &files {
        std::fs::write(folder.join(name), bytes)?;
    }
    Ok(files.iter().map(|file| file.1.len()).sum())
}

/// A file's name and its contents.
type File = (&'static str, Vec<u8>);

fn text_file(name: &'static str, lines: &[String]) -> File {
    (name, (lines.join("\n") + "\n").into_bytes())
}

fn save_and_replay() -> Vec<File> {
    let mut world = HAMLET.world();
    HAMLET.run_to(&mut world, REPLAY_START);
    let mut recorder = Recorder::new(&world, SNAPSHOTS, NOTES).expect("the interval is sound");
    while world.tick() < HAMLET.ticks {
        for (command, _) in HAMLET.direct_strictly(&mut world) {
            recorder.note(command);
        }
        world.step();
        recorder.tick(&world, || NOTES.to_vec());
    }
    let stats = world.stats();
    let has_routes = world.agents(&[]).into_iter().any(|id| !world.route_of(id).is_empty());
    assert!(has_routes && stats.projectiles > 0 && stats.fighting > 0, "the sample is too quiet: {stats:?}");

    let mut files = vec![
        ("save.bin", world.save(NOTES)),
        ("replay.bin", recorder.to_bytes()),
        text_file("values.txt", &description::values(&world)),
        text_file("settings.txt", &description::settings(&world)),
        text_file("positions.txt", &description::positions(&world)),
        text_file("states.txt", &description::states(&world)),
    ];
    let mut figures = vec![format!("simulation {SIMULATION_VERSION}"), format!("checksum {}", world.checksum())];
    for _ in 0..SEQUEL {
        world.step();
    }
    figures.push(format!("sequel {}", world.checksum()));
    files.push(text_file("figures.txt", &figures));
    files
}
