//! The benchmarks of discovery and of a colony's day.

use std::collections::HashMap;
use std::hint::black_box;
use std::time::Instant;

use serde_json::{Value, json};
use throng::glam::{Vec2, Vec3};
use throng::{
    AgentId, Behavior, Character, Command, FloorPoints, Found, Geometry, Good, Grid, GroupSettings, Level, SiteId,
    SiteSettings, Trip, World, WorldSettings,
};
use throng_bench::map::{self, Map};
use throng_bench::scenes::lattice;
use throng_bench::sites::Scan;

use crate::{alone_and_among, median, median_tick, time_tick};

const QUERIES: usize = 400;
const ROUNDS: usize = 15;
const FARMERS: usize = 100_000;
/// The ticks of the morning rush.
const RUSH: usize = 200;
/// The ticks from 07:00 to 10:00, or a little more.
const MORNING: std::ops::Range<usize> = 1000..4000;

/// Numbers from 0 up to 1.
struct Dice(u64);

impl Dice {
    fn roll(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 40) as f32 / (1 << 24) as f32
    }
}

fn apply(world: &mut World, command: Command) {
    world.apply(command).expect("the scene is valid");
}

/// A square of sites 20 m apart, with the side of that square. An `outlier` lies 100 km off, and wins only near itself.
fn scatter(count: usize, outlier: bool, dice: &mut Dice) -> (World, Vec<SiteId>, f32) {
    let (mut world, columns) = (World::new(), (count - 1).isqrt() + 1);
    for position in lattice([0.0; 3], columns, count, 20.0) {
        let (risk, comfort, priority) = (20.0 * dice.roll(), 10.0 + 50.0 * dice.roll(), 15.0 * dice.roll());
        let settings =
            SiteSettings { risk, comfort, priority, enabled: dice.roll() > 0.1, ..SiteSettings::of_kind("tree") };
        world.add_sites(settings, [position.with_y(10.0 * dice.roll())]).expect("the site is valid");
    }
    if outlier {
        let far = Vec3::new(-100_000.0, 0.0, 0.0);
        let id = world
            .add_sites(SiteSettings { priority: 150_000.0, ..SiteSettings::of_kind("tree") }, [far])
            .expect("the site is valid")[0];
        assert_eq!(world.find_site("tree", far * 0.3, "", None).expect("a valid point").site, Some(id));
    }
    let ids = world.sites("tree");
    (world, ids, 20.0 * columns as f32)
}

/// Finds, claims and releases a site from each point. Returns the nanoseconds for each, and what was found.
fn ask(world: &mut World, points: &[Vec3]) -> (f64, Vec<Found>) {
    let start = Instant::now();
    let found = Vec::from_iter(points.iter().map(|&point| {
        let found = world.find_site("tree", point, "", None).expect("a valid point");
        let site = found.site.expect("some site is available");
        apply(world, Command::Claim(site, AgentId::NONE));
        apply(world, Command::Unclaim(site, AgentId::NONE));
        found
    }));
    (start.elapsed().as_nanos() as f64 / points.len() as f64, found)
}

/// The sizes take turns, and the median round counts. Each round has new points, which are asked for twice: first when
/// the other sizes have emptied the processor's caches, and then again.
pub fn sites() -> Value {
    let mut dice = Dice(1);
    let cases = [(18, false), (180, false), (1800, false), (180_000, false), (180, true), (180_000, true)];
    let mut scenes = cases.map(|(count, outlier)| (scatter(count, outlier, &mut dice), [(); 4].map(|()| Vec::new())));
    let mut mismatches = 0;
    for _ in 0..ROUNDS {
        for ((world, ids, side), figures) in &mut scenes {
            let points = Vec::from_iter((0..QUERIES).map(|_| Vec3::new(dice.roll() * *side, 0.0, dice.roll() * *side)));
            let ((cold, _), (warm, found)) = (ask(world, &points), ask(world, &points));
            let (scan, start) = (Scan::new(world, ids, ""), Instant::now());
            mismatches +=
                points.iter().zip(&found).filter(|(point, found)| black_box(scan.find(**point)) != found.site).count();
            let [scan, scored] =
                [start.elapsed().as_nanos() as f64, found.iter().map(|found| found.scored as f64).sum()]
                    .map(|all| all / QUERIES as f64);
            figures.iter_mut().zip([warm, cold, scan, scored]).for_each(|(figures, figure)| figures.push(figure));
        }
    }
    let medians = scenes.map(|(_, figures)| figures.map(|mut figures| median(&mut figures)));
    let rows = cases.iter().zip(medians).map(|((count, outlier), [warm, cold, scan, scored])| {
        let row = json!({ "query_ns": warm, "uncached_query_ns": cold, "scan_ns": scan, "sites_scored": scored });
        (format!("{count}{}", if *outlier { " and an outlier" } else { "" }), row)
    });
    let growth = |figure: usize| [(3, 1), (5, 4)].map(|(large, small)| medians[large][figure] / medians[small][figure]);
    let ([plain, with_outlier], uncached) = (growth(0), growth(1));
    json!({
        "mismatches": mismatches,
        "growth": plain.max(with_outlier),
        "growth_with_outlier": with_outlier,
        "uncached_growth": uncached[0].max(uncached[1]),
        "sites": Value::Object(rows.collect()),
    })
}

/// Two fields near each other, and five homes from which each is 50 to 200 m by route.
fn hamlet(world: &World, fields: &mut impl Iterator<Item = Vec3>, dice: &mut Dice) -> ([Vec3; 2], Vec<Vec3>) {
    let commute = |from: Vec3, to: Vec3| {
        let trip = Trip { from, to, radius: 0.4, height: 1.8 };
        map::length(&world.find_route(&trip, false).expect("valid points"))
    };
    loop {
        let first = fields.next().expect("the map has room");
        let mut near = |most: f32| {
            let offset = (Vec2::new(dice.roll(), dice.roll()) * 2.0 - 1.0) * most;
            ((first + Vec3::new(offset.x, 0.0, offset.y)) * 0.5).floor() * 2.0 + Vec3::new(1.0, 0.0, 1.0)
        };
        let second = near(30.0);
        let fits = |&home: &Vec3| {
            [first, second]
                .iter()
                .all(|&field| home.distance(field) <= 200.0 && (50.0..=200.0).contains(&commute(home, field)))
        };
        let homes = Vec::from_iter((0..40).map(|_| near(200.0)).filter(fits).take(5));
        if homes.len() == 5 {
            return ([first, second], homes);
        }
    }
}

fn town(path: &str) -> (World, Vec<AgentId>) {
    let Map { size, costs } = Map::parse(&std::fs::read_to_string(path).expect("the map is there"));
    let level = Level::flat(&Grid { origin: Vec2::ZERO, cell_size: 2.0, size, costs }, &Geometry::default())
        .expect("a valid map");
    let (mut world, floor) = (World::new(), FloorPoints::new(&level).expect("the map has a floor"));
    world.set_threads(2).expect("two threads start");
    apply(&mut world, Command::Configure(WorldSettings { tick_rate: 20, ..WorldSettings::default() }));
    let group = world.add_group(GroupSettings::default()).expect("valid settings");
    let reported = ["working", "eating", "sleeping"].map(String::from).to_vec();
    apply(&mut world, Command::SetCharacter(group, Box::new(Character { reported, ..Behavior::farmer().into() })));
    world.set_level(level);

    let (mut points, mut dice) = (floor.sample(FARMERS, 1).expect("a valid count").into_iter(), Dice(2));
    let (fields, homes): (Vec<_>, Vec<_>) = (0..FARMERS / 20).map(|_| hamlet(&world, &mut points, &mut dice)).unzip();
    let (fields, homes) = (fields.concat(), homes.concat());
    let beds = Vec::from_iter(
        homes.iter().flat_map(|&home| lattice((home - Vec3::new(0.45, 0.0, 0.45)).to_array(), 2, 4, 0.9)),
    );
    let crop = SiteSettings {
        capacity: 10,
        radius: 4.0,
        work: 30.0,
        outputs: vec![("food".into(), 12.0)],
        output_kind: "store".into(),
        ..SiteSettings::of_kind("field")
    };
    let store = SiteSettings { goods: vec![Good::new("food", 500.0)], ..SiteSettings::of_kind("store") };
    let house = SiteSettings { capacity: 4, hides: true, ..SiteSettings::of_kind("home") };
    let [_, fields, homes] = [(store, fields.iter().copied().step_by(10).collect()), (crop, fields), (house, homes)]
        .map(|(settings, positions): (_, Vec<_>)| world.add_sites(settings, positions).expect("the sites are valid"));
    let ids = world.spawn(group, beds).expect("valid points").ids;
    let share =
        |sites: &[SiteId], each: usize| ids.iter().enumerate().map(|(index, &id)| (id, sites[index / each])).collect();
    apply(&mut world, Command::SetHomes(share(&homes, 4)));
    apply(&mut world, Command::SetWorkplaces(share(&fields, 10)));
    (world, ids)
}

/// The first of the morning's ticks in which most are `moving`.
fn start_of_rush(moving: &[usize]) -> usize {
    let starts = MORNING.start..MORNING.end - RUSH;
    starts.max_by_key(|&first| moving[first..first + RUSH].iter().sum::<usize>()).expect("there is a morning")
}

/// The morning rush alone, on two threads.
pub fn rush(path: &str) -> Value {
    let (mut world, _) = town(path);
    let ticks = (0..MORNING.end).map(|_| (time_tick(&mut world) / 1e6, world.stats().active));
    let (mut times, moving): (Vec<_>, Vec<_>) = ticks.unzip();
    let first = start_of_rush(&moving);
    json!({
        "tick_ms": median(&mut times[first..first + RUSH]),
        "moving_share": moving[first..first + RUSH].iter().sum::<usize>() as f64 / (RUSH * FARMERS) as f64,
    })
}

/// From 06:00 to 06:00 on two threads, and the morning rush on one.
pub fn day(path: &str) -> Value {
    let (mut world, ids) = town(path);
    // For each farmer: whether it was in its field to work, and whether it ate at home.
    let mut deeds: HashMap<AgentId, (bool, bool)> = HashMap::new();
    let is_at = |world: &World, id: AgentId, site: SiteId| {
        let (agent, site) = (world.agent(id).expect("nobody dies"), world.site(site).expect("no site is removed"));
        agent.position.distance(site.position()) <= site.settings().radius + 3.0
    };
    let (mut times, mut moving, mut phases) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..20 * 1200 {
        times.push(time_tick(&mut world) / 1e6);
        moving.push(world.stats().active);
        phases.push(world.stats().timings);
        for entered in &world.events().entered {
            for &id in &entered.ids {
                let (life, deeds) = (world.life(id).expect("nobody dies"), deeds.entry(id).or_default());
                deeds.0 |= entered.state == "working" && is_at(&world, id, life.workplace);
                deeds.1 |= entered.state == "eating" && life.hidden && is_at(&world, id, life.home);
            }
        }
    }
    let slept = |id: AgentId| {
        world.life(id).is_some_and(|life| life.state == "sleeping" && life.hidden && is_at(&world, id, life.home))
    };
    let lived = ids.iter().filter(|&&id| deeds.get(&id) == Some(&(true, true)) && slept(id)).count();
    let first = start_of_rush(&moving);
    let rush = median(&mut times[first..first + RUSH].to_vec());
    // The same morning again, which is the same at any number of threads.
    let (mut alone, _) = town(path);
    for _ in 0..first {
        alone.step();
    }
    alone.set_threads(1).expect("a valid count");
    let on_one_thread = median_tick(&mut alone, RUSH) / 1e6;
    let phase = |get: fn(&throng::Timings) -> std::time::Duration| {
        median(&mut Vec::from_iter(phases[first..first + RUSH].iter().map(|own| get(own).as_secs_f64() * 1e3)))
    };
    let (mean, middle) = (times.iter().sum::<f64>() / times.len() as f64, median(&mut times));
    let worst = &times[times.len() - times.len() / 1000..];
    json!({
        "agents": ids.len(),
        "tick_ms": rush,
        "one_thread_tick_ms": on_one_thread,
        "rush_moving_share": moving[first..first + RUSH].iter().sum::<usize>() as f64 / (RUSH * FARMERS) as f64,
        "rush_think_ms": phase(|own| own.think),
        "rush_route_ms": phase(|own| own.routes),
        "rush_move_ms": phase(|own| own.movement + own.decide),
        "rush_index_ms": phase(|own| own.index + own.wake),
        "day_mean_ms": mean,
        "day_median_ms": middle,
        "worked_share": lived as f64 / FARMERS as f64,
        "worst_over_rush_median": worst.iter().sum::<f64>() / worst.len() as f64 / rush,
    })
}

/// 1,000 farmers who walk all night through a town of `count` others, who sleep in homes for four.
fn night(count: usize) -> World {
    let mut world = Map::open(2048, 2048).world();
    apply(
        &mut world,
        Command::Configure(WorldSettings {
            max_agents: 2_000_000,
            think_budget: 1_000_000,
            route_budget: 100_000_000,
            ..WorldSettings::default()
        }),
    );
    apply(&mut world, Command::SetTimeOfDay(22.0));
    let group = world.add_group(GroupSettings::default()).expect("valid settings");
    apply(&mut world, Command::SetCharacter(group, Box::new(Behavior::farmer().into())));
    apply(&mut world, Command::Prepare);
    let places = lattice([20.0, 0.0, 20.0], 500, count / 4, 4.0);
    let beds = Vec::from_iter(
        places.iter().flat_map(|&home| lattice((home - Vec3::new(0.45, 0.0, 0.45)).to_array(), 2, 4, 0.9)),
    );
    let house = SiteSettings { capacity: 4, hides: true, ..SiteSettings::of_kind("home") };
    let (homes, ids) = (
        world.add_sites(house.clone(), places).expect("valid sites"),
        world.spawn(group, beds).expect("valid points").ids,
    );
    apply(
        &mut world,
        Command::SetHomes(ids.into_iter().enumerate().map(|(index, id)| (id, homes[index / 4])).collect()),
    );
    while world.stats().asleep < count || world.stats().thoughts > 0 {
        world.step();
    }
    (0..120).for_each(|_| _ = world.step());
    let starts = lattice([100.0, 0.0, 100.0], 100, 1000, 3.0);
    let homes = world
        .add_sites(house, Vec::from_iter(starts.iter().map(|&start| start + Vec3::Z * 200.0)))
        .expect("valid sites");
    let ids = world.spawn(group, starts).expect("valid points").ids;
    apply(&mut world, Command::SetHomes(ids.into_iter().zip(homes).collect()));
    world
}

pub fn sleepers() -> Value {
    let [alone, among] = alone_and_among([0, 1_000_000].map(night));
    json!({ "awake_alone_us": alone / 1e3, "awake_among_sleepers_us": among / 1e3, "sleepers_cost": among / alone })
}
