//! How time and memory grow with ten times the ids, sites, claims or edits.

use std::time::Instant;

use serde_json::{Map as Object, Value, json};
use throng::glam::{Affine3A, Vec3};
use throng::{
    AgentId, Bounds, Command, Destination, Edit, Fixture, Geometry, GroupSettings, Link, LinkKind, Order, Role, SiteId,
    SiteSettings, World, Zone, shapes,
};
use throng_bench::map::Map;
use throng_bench::scenes::lattice;

use crate::HEAP;

const SIDE: i32 = 400;
const TRIES: usize = 3;
/// Less memory than this has no growth worth the name.
const LEAST_BYTES: usize = 1 << 18;

/// What is timed: some commands, and the ticks after them.
struct Work {
    commands: Vec<Command>,
    ticks: usize,
}

impl From<Vec<Command>> for Work {
    fn from(commands: Vec<Command>) -> Self {
        Self { commands, ticks: 0 }
    }
}

/// Readies a world for so many of something.
type Case = fn(&mut World, usize) -> Work;

fn places(count: usize) -> Vec<Vec3> {
    let columns = (count - 1).isqrt() + 1;
    lattice([5.5, 0.0, 5.5], columns, count, (SIDE - 12) as f32 / columns as f32)
}

/// So many of the world's 100,000.
fn agents(world: &mut World, count: usize) -> Vec<AgentId> {
    let group = world.add_group(GroupSettings::default()).expect("valid settings");
    world.spawn(group, places(100_000)).expect("valid points").ids[..count].to_vec()
}

fn sites(world: &mut World, count: usize) -> Vec<SiteId> {
    world.add_sites(SiteSettings::of_kind("tree"), places(count)).expect("valid sites")
}

/// So many agents, and one site that has room for all.
fn castle(world: &mut World, count: usize) -> (Vec<AgentId>, SiteId) {
    let settings = SiteSettings { capacity: count as u32, ..SiteSettings::of_kind("home") };
    let site = world.add_sites(settings, [Vec3::new(9.0, 0.0, 9.0)]).expect("a valid site")[0];
    (agents(world, count), site)
}

fn homes(ids: &[AgentId], site: SiteId) -> Command {
    Command::SetHomes(ids.iter().map(|&id| (id, site)).collect())
}

fn fixtures(count: usize, make: impl Fn(Vec3) -> Option<Fixture>) -> Vec<Command> {
    (0..).zip(places(count)).map(|(key, at)| Command::Edit(Edit::Fixture { key, fixture: make(at) })).collect()
}

fn obstacle(at: Vec3) -> Option<Fixture> {
    let mut geometry = Geometry::default();
    geometry.add(&shapes::cuboid(Vec3::splat(2.0)), Affine3A::from_translation(at), Role::Solid).expect("a valid box");
    Some(Fixture::Obstacle(geometry))
}

fn apply_all(world: &mut World, commands: Vec<Command>) {
    for command in commands {
        world.apply(command).expect("the scene is valid");
    }
}

/// Each with the larger of its two counts.
const CASES: [(&str, usize, Case); 12] = [
    ("ids on a patrol of 1,024 points", 100_000, |world, count| {
        let (ids, destination) = (agents(world, count), Destination::Patrol(places(1024)));
        Work { commands: vec![Command::Send { ids, destination, order: Order::default() }], ticks: 20 }
    }),
    ("sites added", 100_000, |_, count| {
        vec![Command::AddSites { settings: SiteSettings::of_kind("tree").into(), positions: places(count) }].into()
    }),
    ("sites removed", 100_000, |world, count| vec![Command::RemoveSites(sites(world, count))].into()),
    ("claims on one site", 100_000, |world, count| {
        let (ids, site) = castle(world, count);
        Vec::from_iter(ids.into_iter().map(|id| Command::Claim(site, id))).into()
    }),
    ("claims ended by a despawn", 100_000, |world, count| {
        let (ids, site) = castle(world, count);
        apply_all(world, vec![homes(&ids, site)]);
        vec![Command::Despawn(ids)].into()
    }),
    ("claims ended with their site", 100_000, |world, count| {
        let (ids, site) = castle(world, count);
        apply_all(world, vec![homes(&ids, site)]);
        vec![Command::RemoveSites(vec![site])].into()
    }),
    ("obstacles placed", 2000, |_, count| fixtures(count, obstacle).into()),
    ("obstacles removed", 2000, |world, count| {
        apply_all(world, fixtures(count, obstacle));
        fixtures(count, |_| None).into()
    }),
    ("zones placed", 2000, |_, count| {
        let zone = |at| Zone { transform: Affine3A::from_translation(at), cost: 3.try_into().ok(), room: false };
        fixtures(count, |at| Some(Fixture::Zone(zone(at)))).into()
    }),
    ("links placed", 2000, |_, count| {
        let link = |start| Link { start, end: start + 2.0 * Vec3::X, kind: LinkKind::Jump, both_ways: true, cost: 0.0 };
        fixtures(count, |at| Some(Fixture::Link(link(at)))).into()
    }),
    ("footprints in one call", 2000, |_, count| {
        let settings = SiteSettings { footprint: Vec3::splat(2.0), ..SiteSettings::of_kind("hut") };
        Work { commands: vec![Command::AddSites { settings: settings.into(), positions: places(count) }], ticks: 20 }
    }),
    ("cells painted in one call", 20_000, |_, count| {
        let cells = places(count).into_iter().map(|at| (Bounds { min: at, max: at }, 3)).collect();
        Work { commands: vec![Command::Edit(Edit::Costs(cells))], ticks: 20 }
    }),
];

/// The least seconds that it takes, and the bytes that the world gains.
fn measure(case: Case, count: usize) -> (f64, usize) {
    let mut least = (f64::INFINITY, 0);
    for _ in 0..TRIES {
        let mut world = Map::open(SIDE, SIDE).world();
        world.add_group(GroupSettings::default()).expect("valid settings");
        let work = case(&mut world, count);
        world.step();
        let before = HEAP.bytes();
        let commands = work.commands.clone();
        let start = Instant::now();
        apply_all(&mut world, commands);
        for _ in 0..work.ticks {
            world.step();
        }
        least = (least.0.min(start.elapsed().as_secs_f64()), HEAP.bytes().saturating_sub(before));
    }
    least
}

pub fn run() -> Value {
    let (mut rows, mut worst) = (Object::new(), (0.0, ""));
    for (title, count, case) in CASES {
        let (few, many) = (measure(case, count / 10), measure(case, count));
        let (time, memory) = (many.0 / few.0, many.1 as f64 / few.1.max(LEAST_BYTES) as f64);
        let (ms, mb) = (many.0 * 1e3, many.1 as f64 / 1e6);
        rows.insert(title.into(), format!("time {time:.1} ({ms:.1} ms), memory {memory:.1} ({mb:.1} MB)").into());
        if time.max(memory) > worst.0 {
            worst = (time.max(memory), title);
        }
    }
    json!({ "worst_growth": worst.0, "worst_growth_of": worst.1, "growth": rows })
}
