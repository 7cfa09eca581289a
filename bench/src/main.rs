//! Measures Throng's side of the benchmarks. `cargo xtask bench` runs it, and each run prints one line of JSON.

mod colony;
mod crowds;
mod growth;
mod instructions;
mod net;
mod pictures;

use std::time::Instant;

use serde_json::{Value, json};
use throng::glam::Vec3;
use throng::{Bounds, Command, Destination, Edit, FloorPoints, Order, SimdLevel, World};
use throng_bench::map::Map;
use throng_bench::{heap, samples, scenes};

#[global_allocator]
static HEAP: heap::Counting = heap::Counting::new();

/// Runs `ticks` ticks and returns the median, in nanoseconds.
fn median_tick(world: &mut World, ticks: usize) -> f64 {
    let mut times: Vec<_> = (0..ticks).map(|_| time_tick(world)).collect();
    median(&mut times)
}

fn time_tick(world: &mut World) -> f64 {
    let start = Instant::now();
    world.step();
    start.elapsed().as_nanos() as f64
}

fn median(times: &mut [f64]) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn peers(count: usize) -> Value {
    let mut world = scenes::peers(count);
    let distance = |world: &World| -> f64 {
        world
            .agents(&[])
            .into_iter()
            .filter_map(|id| world.agent(id))
            .map(|agent| f64::from(agent.position.length()))
            .sum()
    };
    let before = distance(&world);
    let tick = median_tick(&mut world, 60);
    json!({
        "ns_per_agent": tick / count as f64,
        "metres_gained": (before - distance(&world)) / count as f64,
        "hash": format!("{:016x}", world.checksum()),
        "simd": SimdLevel::best().name(),
        "phases": format!("{:?}", world.stats().timings),
    })
}

/// The heap that 100,000 agents add to the `peers` level once they have run, fields and working memory included.
fn memory() -> Value {
    const COUNT: usize = 100_000;
    let mut world = scenes::peers(COUNT);
    median_tick(&mut world, 60);
    let (with_agents, level) = (HEAP.bytes(), world.level().expect("the scene has a level").clone());
    drop(world);
    let mut empty = World::new();
    empty.add_group(throng::GroupSettings::default()).expect("valid settings");
    empty.set_level(level);
    json!({
        "state_bytes_per_agent": World::STATE_BYTES_PER_AGENT,
        "total_bytes_per_agent": (with_agents - HEAP.bytes()) as f64 / COUNT as f64,
    })
}

/// The heap that a stored level takes once a world has loaded it, with a walker's graph and no fields.
fn loaded(path: &str) -> Value {
    let (bytes, mut world) = (std::fs::read(path).expect("it is there"), World::new());
    world.add_group(throng::GroupSettings::default()).expect("valid settings");
    let (before, start) = (HEAP.bytes(), Instant::now());
    let level = throng::Level::from_bytes(&bytes, 0).expect("it is a level");
    let (cells, floor_cells) = (HEAP.bytes() - before, level.stats().floor_cells);
    world.set_level(level);
    json!({
        "terrain_floor_cells": floor_cells,
        "terrain_cells_mb": cells as f64 / 1_048_576.0,
        "terrain_mb": (HEAP.bytes() - before) as f64 / 1_048_576.0,
        "terrain_load_s": start.elapsed().as_secs_f64(),
    })
}

/// The median tick of each world, with 1,000 agents active in both. They take turns of ten ticks, so that a noisy
/// moment falls on both.
fn alone_and_among(mut worlds: [World; 2]) -> [f64; 2] {
    let mut times = [Vec::new(), Vec::new()];
    worlds.iter_mut().for_each(|world| _ = median_tick(world, 60));
    for _ in 0..60 {
        for (world, times) in worlds.iter_mut().zip(&mut times) {
            times.extend((0..10).map(|_| time_tick(world)));
            assert_eq!(world.stats().active, 1000);
        }
    }
    times.map(|mut times| median(&mut times))
}

fn resting() -> Value {
    let [alone, among] = alone_and_among([0, 1_000_000].map(scenes::among_resting));
    json!({ "alone_us": alone / 1e3, "among_us": among / 1e3, "resting_cost": among / alone })
}

/// 100,000 agents on a map are each sent somewhere else, and walls are then built under them, on two threads.
fn errands(path: &str) -> Value {
    const COUNT: usize = 100_000;
    let map = Map::parse(&std::fs::read_to_string(path).expect("the map is there"));
    let mut world = World::new();
    world.set_threads(2).expect("two threads start");
    let group = world.add_group(throng::GroupSettings::default()).expect("valid settings");
    world.set_level(map.level());
    let floor = FloorPoints::new(world.level().expect("it was just set")).expect("the map has a floor");
    let points = |seed| floor.sample(COUNT, seed).expect("the count is within the limit");
    let ids = world.spawn(group, points(1)).expect("valid points").ids;
    median_tick(&mut world, 120);
    let (order, start) =
        (Command::Send { ids, destination: Destination::Each(points(2)), order: Order::default() }, Instant::now());
    world.apply(order).expect("valid points");
    let (order_ms, mut times) = (start.elapsed().as_secs_f64() * 1e3, Vec::new());
    // Until nine in ten have their routes.
    let routed = |world: &World| (world.stats().routes_searched + world.stats().routes_shared) as usize;
    let mut routing = Vec::new();
    while routed(&world) < COUNT * 9 / 10 {
        times.push(time_tick(&mut world) / 1e6);
        routing.push(world.stats().timings.routes.as_secs_f64() * 1e3);
    }
    let routes_per_second = routed(&world) * world.settings().tick_rate as usize / times.len();
    while world.stats().routes_waiting > COUNT / 1000 {
        world.step();
    }
    let mut edited = Vec::from_iter(points(3)[..600].iter().map(|&point| {
        let start = Instant::now();
        world.apply(Command::Edit(Edit::Costs(vec![(Bounds::of([point]), 0)]))).expect("it is on the map");
        world.step();
        start.elapsed().as_secs_f64() * 1e3
    }));
    json!({
        "order_ms": order_ms,
        "routes_per_second": routes_per_second,
        "routing_phase_ms": median(&mut routing),
        "routing_tick_ms": median(&mut times),
        "routing_tick_p99_ms": times[times.len() * 99 / 100],
        "edited_tick_ms": median(&mut edited),
        "edited_tick_p99_ms": edited[edited.len() * 99 / 100],
    })
}

/// The time of a query of 5 m at random points, among 10,000 agents and among 1,000,000, at one to a square metre.
fn queries() -> Value {
    const POINTS: usize = 2000;
    let crowd = |side: usize| {
        let mut world = World::new();
        let group = world.add_group(throng::GroupSettings::default()).expect("valid settings");
        world.spawn(group, scenes::lattice([0.0; 3], side, side * side, 1.0)).expect("valid points");
        world.add_target(throng::Target::at(Vec3::X * -9e3)).expect("a valid target");
        (world, side as f32)
    };
    let (mut worlds, mut times, mut found) = ([100, 1000].map(crowd), [Vec::new(), Vec::new()], [0; 2]);
    for round in 0..31 {
        for (((world, side), times), found) in worlds.iter_mut().zip(&mut times).zip(&mut found) {
            // As in a game, a tick comes between one frame's queries and the next's, and the points are new.
            world.step();
            let share = |number: usize, step: f64| ((round * POINTS + number) as f64 * step).fract() as f32;
            let points =
                (0..POINTS).map(|number| Vec3::new(share(number, 0.754_877_67), 0.0, share(number, 0.569_840_29)));
            let (points, start) =
                (Vec::from_iter(points.map(|point| (point * (*side - 14.0) + 7.0).with_y(0.0))), Instant::now());
            *found += points.iter().map(|&at| world.query_radius(at, 5.0, &[]).expect("valid").len()).sum::<usize>();
            times.push(start.elapsed().as_secs_f64() * 1e6 / POINTS as f64);
        }
    }
    let [few, many] = times.map(|mut times| median(&mut times));
    json!({
        "query_us_at_10k": few,
        "query_us_at_1m": many,
        "found_at_10k": found[0] / (31 * POINTS),
        "found_at_1m": found[1] / (31 * POINTS),
        "query_growth": many / few,
    })
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let result = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["peers", count] => peers(count.parse().expect("the count is a number")),
        ["memory"] => memory(),
        ["resting"] => resting(),
        ["errands", path] => errands(path),
        ["sites"] => colony::sites(),
        ["colony", path] => colony::day(path),
        ["rush", path] => colony::rush(path),
        ["queries"] => queries(),
        ["level", path] => loaded(path),
        ["net", mode, count, path] => {
            let town = throng::Level::from_bytes(&std::fs::read(path).expect("it is there"), 0).expect("it is a level");
            let mode = if mode == "exact" { throng::net::Mode::Exact } else { throng::net::Mode::Corrected };
            net::run(mode, count.parse().expect("the count is a number"), &town)
        }
        ["crossings", folder] => crowds::describe(folder.as_ref()),
        ["crowds", folder] => crowds::run(folder.as_ref()),
        ["growth"] => growth::run(),
        ["sleepers"] => colony::sleepers(),
        ["instructions", scene] => instructions::run(scene),
        ["samples", folder] => json!({ "bytes": samples::write(folder.as_ref()).expect("the folder can be written") }),
        _ => panic!(
            "usage: throng-bench peers COUNT | memory | resting | errands MAP | sites | colony MAP | sleepers \
             | queries | net MODE COUNT LEVEL | level LEVEL | samples FOLDER | instructions SCENE \
             | crossings FOLDER | crowds FOLDER | growth"
        ),
    };
    println!("{result}");
}
