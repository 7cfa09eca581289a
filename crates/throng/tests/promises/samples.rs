//! What a release wrote can still be read. `throng-bench samples FOLDER` made the files in tests/samples, and they are
//! never made again.

use std::collections::BTreeSet;
use std::path::Path;

use throng::{AgentId, Loaded, Replay, SIMULATION_VERSION, World};
use throng_bench::samples::exchange::{self, CLIENTS, Packet};
use throng_bench::samples::{NOTES, REPLAY_START, SEQUEL, description};
use throng_bench::scenes::HAMLET;

use crate::v;

/// In every version, a client's first packet has its kind, the magic and the session in this many bytes. Then come the
/// versions of the protocol and of the simulation, in a byte each.
const BEFORE_VERSIONS: usize = 9;
/// The first byte of a host's refusal, in every version.
const REFUSED: u8 = 1;

fn bytes(name: &str) -> Vec<u8> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name);
    std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn lines(name: &str) -> Vec<String> {
    String::from_utf8(bytes(name)).unwrap().lines().map(String::from).collect()
}

fn figure(name: &str) -> u64 {
    lines("figures.txt").iter().find_map(|line| line.strip_prefix(name)?.trim().parse().ok()).unwrap()
}

fn is_same_simulation() -> bool {
    figure("simulation") == u64::from(SIMULATION_VERSION)
}

/// The samples have the first layout of the resume part.
fn can_resume() -> bool {
    is_same_simulation() && throng::RESUME_VERSION == 1
}

fn load(save: &[u8]) -> (World, Loaded) {
    let mut world = HAMLET.world();
    let loaded = world.load(save).unwrap();
    assert_eq!(loaded.notes, NOTES);
    (world, loaded)
}

#[track_caller]
fn assert_lines(found: &[String], file: &str) {
    let wanted = lines(file);
    for (number, (found, wanted)) in found.iter().zip(&wanted).enumerate() {
        assert_eq!(found, wanted, "line {} of {file}", number + 1);
    }
    assert_eq!(found.len(), wanted.len(), "the lines of {file}");
}

/// Whether the `Debug` text `found` has every field of `wanted`, in order and with its value.
fn has_fields(found: &str, wanted: &str) -> bool {
    let separators = [',', '{', '}'];
    let mut fields = found.split(separators).map(str::trim);
    wanted.split(separators).map(str::trim).all(|wanted| fields.any(|field| field == wanted))
}

fn assert_durable_values(mut world: World) {
    assert_lines(&description::values(&world), "values.txt");

    let settings = description::settings(&world);
    let wanted = lines("settings.txt");
    assert_eq!(settings.len(), wanted.len());
    for (found, wanted) in settings.iter().zip(&wanted) {
        assert!(has_fields(found, wanted), "{found}\nwas saved as\n{wanted}");
    }

    for line in lines("positions.txt") {
        let words = Vec::from_iter(line.split(' '));
        let position = world.agent(AgentId(words[0].parse().unwrap())).unwrap().position;
        let saved = v(words[1].parse().unwrap(), position.y, words[2].parse().unwrap());
        assert!(position.distance(saved) < 0.5, "{line} is at {position}");
    }

    // Every agent has a turn to think within 20 ticks.
    let mut unseen = BTreeSet::from_iter(lines("states.txt"));
    for _ in 0..25 {
        for line in description::states(&world) {
            unseen.remove(&line);
        }
        world.step();
    }
    assert!(unseen.is_empty(), "these did not go back to their states: {unseen:?}");
}

#[test]
fn the_save_loads_exactly_while_the_simulation_is_the_same() {
    let (mut world, loaded) = load(&bytes("save.bin"));
    assert_eq!(loaded.exact, can_resume());
    if loaded.exact {
        assert_eq!(world.checksum(), figure("checksum"));
        for _ in 0..SEQUEL {
            world.step();
        }
        assert_eq!(world.checksum(), figure("sequel"));
    }
}

#[test]
fn the_save_gives_every_durable_value() {
    assert_durable_values(load(&bytes("save.bin")).0);
}

#[test]
fn its_durable_part_alone_gives_them_too() {
    let (world, loaded) = load(&World::without_resume(&bytes("save.bin")).unwrap());
    assert!(!loaded.exact);
    assert_durable_values(world);
}

#[test]
fn the_replay_plays_to_its_end() {
    let mut replay = Replay::from_bytes(&bytes("replay.bin")).unwrap();
    assert_eq!(replay.ticks(), [REPLAY_START, HAMLET.ticks]);
    assert_eq!(replay.is_exact(), can_resume());
    let mut world = World::new();
    replay.seek(&mut world, REPLAY_START).unwrap();
    assert_eq!(replay.take_loaded().unwrap().notes, NOTES);
    while replay.step(&mut world).unwrap() {}
    assert_eq!(world.tick(), HAMLET.ticks);
    if replay.is_exact() {
        assert_eq!(replay.divergence(), None);
        assert_eq!(world.checksum(), figure("checksum"));
    }
}

fn from_host() -> Vec<Packet> {
    exchange::packets(&bytes("from_host.bin"))
}

fn from_clients() -> Vec<Packet> {
    exchange::packets(&bytes("from_clients.bin"))
}

/// Whether a new client greets with the versions that the recorded one did.
fn is_same_protocol() -> bool {
    let (peer, mode) = CLIENTS[0];
    let new = exchange::play_client(peer, mode, &[]).sent.swap_remove(0).bytes;
    let recorded = from_clients().swap_remove(0).bytes;
    assert_eq!(new[..BEFORE_VERSIONS], recorded[..BEFORE_VERSIONS]);
    new[BEFORE_VERSIONS..][..2] == recorded[BEFORE_VERSIONS..][..2]
}

#[track_caller]
fn assert_packets(sent: &[Packet], recorded: &[Packet]) {
    for (sent, recorded) in sent.iter().zip(recorded) {
        assert!(sent == recorded, "a packet of frame {} with peer {} has changed", recorded.frame, recorded.peer);
    }
    assert_eq!(sent.len(), recorded.len(), "the number of packets");
}

#[test]
fn new_clients_make_the_recorded_worlds_of_the_hosts_packets() {
    // A host of another version sends them none of these; the next test sees to that.
    if !is_same_protocol() {
        return;
    }
    let transcripts = CLIENTS.map(|(peer, mode)| exchange::play_client(peer, mode, &from_host()));
    let log = Vec::from_iter(transcripts.iter().flat_map(|transcript| transcript.log.clone()));
    assert_lines(&log, "clients.txt");
    for ((peer, _), transcript) in CLIENTS.into_iter().zip(&transcripts) {
        let mut recorded = from_clients();
        recorded.retain(|packet| packet.peer == peer);
        assert_packets(&transcript.sent, &recorded);
    }
}

#[test]
fn a_new_host_takes_the_recorded_requests_or_refuses_another_version() {
    let transcript = exchange::play_host(&from_clients());
    if is_same_protocol() {
        assert_lines(&transcript.log, "host.txt");
        assert_packets(&transcript.sent, &from_host());
    } else {
        assert!(transcript.log.is_empty(), "{:#?}", transcript.log);
        assert_eq!(transcript.sent[0].bytes[0], REFUSED);
    }
}
