//! One trial of each decoder, on a valid sample that `noise` has changed. The seeded tests and the fuzz targets share
//! them. Changes go in behind the checksum, which would otherwise refuse them all. Each returns whether it was read.

use std::hint::black_box;
use std::sync::LazyLock;

use throng::net::{Client, Mode};
use throng::{Command, Level, Recorder, Replay, World};

use crate::decoders::{self, founded, live, seal, sections};
use crate::party::{Party, Weather};

static LEVEL: LazyLock<Level> = LazyLock::new(decoders::level);

/// Every five bytes of `noise` make one change: to which part, where, how, and with what.
pub fn mutate(parts: &mut [Vec<u8>], noise: &[u8]) {
    for &[part, low, high, how, byte] in noise.as_chunks().0 {
        let part = &mut parts[usize::from(part) % parts.len()];
        let place = (usize::from(u16::from_le_bytes([low, high])) + (usize::from(how / 12) << 16)) % part.len().max(1);
        match (how % 12, part.get_mut(place)) {
            (0, _) | (_, None) => part.insert(place, byte),
            (1, _) => part.truncate(place),
            (2, _) => _ = part.remove(place),
            (3..7, Some(own)) => *own = byte,
            (_, Some(own)) => *own ^= 1 << (byte % 8),
        }
    }
}

fn empty() -> World {
    let mut world = World::new();
    // A changed value may be safe to step with, and yet lead to one that is out of range.
    world.validate_ticks(false);
    world.apply(Command::SetLevel(Some(Box::new(LEVEL.clone())))).expect("it cannot be refused");
    world
}

/// A baked level, flat or solid. One that is read must also carry agents.
pub fn level(noise: &[u8]) -> bool {
    static PAYLOADS: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
        let solid = crate::scenes::Site::ground(3.0).door(0, [0.0; 3], [0.5, 2.0, 1.0]).bake();
        [&*LEVEL, &solid].map(|level| lz4_flex::decompress_size_prepended(&level.to_bytes()[20..]).expect("it is LZ4"))
    });
    let mut payload = [PAYLOADS[noise.len() % 2].clone()];
    mutate(&mut payload, noise);
    let packed = lz4_flex::compress_prepend_size(&payload[0]);
    let checksum = twox_hash::XxHash3_64::oneshot(&packed).to_le_bytes();
    let bytes = [&b"THRNGLVL"[..], &1_u32.to_le_bytes(), &checksum, &packed].concat();
    let Ok(level) = Level::from_bytes(&bytes, 1) else { return false };
    let mut world = World::new();
    let group = world.add_group(Default::default()).expect("valid settings");
    let points = throng::FloorPoints::new(&level).and_then(|floor| floor.sample(4, 0)).unwrap_or_default();
    world.set_level(level);
    _ = points.first().map(|&point| world.add_target(throng::Target::at(point)));
    _ = world.spawn(group, points);
    (0..3).for_each(|_| _ = world.step());
    true
}

static SAVE: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let mut world = founded();
    live(&mut world, 200, None);
    sections(&world.save(&[]))
});

/// Runs a world for some ticks, reads it as a game does, and saves it.
fn exercise(world: &mut World) {
    for _ in 0..12 {
        world.step();
    }
    for id in world.agents(&[]) {
        black_box((world.agent(id), world.life(id), world.standing(id), world.values_of(id), world.route_of(id)));
    }
    world.save(&[]);
}

/// A whole save. Returns whether its resume part was used.
pub fn save(noise: &[u8]) -> bool {
    let (mut parts, mut world) = (SAVE.clone(), empty());
    mutate(&mut parts, noise);
    let is_exact = world.load(&seal(b"THRNGSAV", &parts)).is_ok_and(|loaded| loaded.exact);
    exercise(&mut world);
    is_exact
}

/// A save's durable part.
pub fn durable(noise: &[u8]) -> bool {
    let (mut parts, mut world) = (SAVE[..3].to_vec(), empty());
    mutate(&mut parts, noise);
    let opens = world.load(&seal(b"THRNGSAV", &parts)).is_ok();
    exercise(&mut world);
    opens
}

/// A replay, which is played to its end in its second stretch.
pub fn replay(noise: &[u8]) -> bool {
    static REPLAY: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
        let mut world = founded();
        let mut recorder = Recorder::new(&world, 38, &[]).expect("a valid interval");
        live(&mut world, 43, Some(&mut recorder));
        (0..8).for_each(|number| recorder.note(decoders::deed(&world, number)));
        sections(&recorder.to_bytes())
    });
    let (mut parts, mut world) = (REPLAY.clone(), World::new());
    mutate(&mut parts, noise);
    let Ok(mut replay) = Replay::from_bytes(&seal(b"THRNGRPL", &parts)) else { return false };
    replay.seek(&mut world, 5).and(replay.seek(&mut world, 43)).is_ok()
}

/// Every packet of a short visit to the village, from its host and from its client.
fn visit(mode: Mode) -> [Vec<Vec<u8>>; 2] {
    let mut party = Party::new(founded(), Weather::default());
    for frame in 0..75 {
        decoders::village(&party.world).into_iter().for_each(|command| _ = party.apply(command));
        let target = party.world.targets().next().expect("the village has a target");
        if frame == 20 {
            let guest = party.invite(2, mode, Some(LEVEL.clone()));
            (guest.down.tapped, guest.up.tapped) = (Some(Vec::new()), Some(Vec::new()));
            party.host.set_owner(target.0, Some(2));
        }
        for guest in party.guests.iter_mut().filter(|guest| guest.client.has_joined()) {
            guest.client.set_position(target.0, target.1.position * 0.99);
            let command = decoders::deed(&guest.world, frame);
            guest.client.request(&mut guest.world, command).expect("it has joined");
        }
        party.run(1);
    }
    let guest = party.guests.remove(0);
    [guest.down.tapped, guest.up.tapped].map(Option::unwrap_or_default)
}

static VISITS: LazyLock<[[Vec<Vec<u8>>; 2]; 2]> = LazyLock::new(|| [Mode::Exact, Mode::Corrected].map(visit));

/// What a host sends, in either mode. Returns whether the client was still following at the end.
pub fn client(noise: &[u8]) -> bool {
    let mode = noise.len() % 2;
    let (mut packets, mut world) = (VISITS[mode][0].clone(), World::new());
    let mut client = Client::new([Mode::Exact, Mode::Corrected][mode], 1000);
    client.set_level(&mut world, Some(Box::new(LEVEL.clone())));
    mutate(&mut packets, noise);
    for packet in &packets {
        client.receive(packet);
        client.step(&mut world);
        client.send(&world, 0.05);
        // A game reads its world too.
        for id in world.query_radius(throng::glam::Vec3::splat(12.0), 30.0, &[]).expect("a valid query") {
            black_box((world.agent(id), world.life(id), world.standing(id), world.values_of(id)));
        }
    }
    let has_joined = client.has_joined();
    client.close(&mut world);
    world.step();
    has_joined
}

/// What a client sends. Returns whether any request was carried out.
pub fn host(noise: &[u8]) -> bool {
    let (mut packets, mut party) = (VISITS[noise.len() % 2][1].clone(), Party::new(empty(), Weather::default()));
    party.world.load(&seal(b"THRNGSAV", &SAVE)).expect("a valid save");
    party.host.set_owner(party.world.targets().next().expect("the village has a target").0, Some(2));
    mutate(&mut packets, noise);
    let mut is_hurt = false;
    for packet in &packets {
        party.host.receive(2, packet);
        party.frame(|_, _, events| is_hurt |= events.damage.iter().any(|hit| hit.source == 2));
    }
    is_hurt
}
