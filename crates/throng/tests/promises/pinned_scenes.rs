//! Seven long scenes keep their hashes, and between them use every command.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::LazyLock;

use throng::net::Request;
use throng::{Command, Edit, Error, Events, SimdLevel, Victim, World};
use throng_bench::scenes::{BATTLE, COLONY, FLAT, HORDE, MARKET, ROUTES, SIEGE, Scene};
use twox_hash::XxHash3_64;

use crate::variants;

/// For each of [`SCENES`], the hash of its run and that of its last save. A change of the first needs a new
/// `SIMULATION_VERSION`, and a change of the second alone a new version of the format.
const PINNED: [Hashes; 7] = [
    Hashes { run: 0xaecf0651f7eae702, save: 0xbfc8b124e336dbcc }, // horde
    Hashes { run: 0x2582edd7bdf8a75a, save: 0xa379a341a6062ebf }, // routes
    Hashes { run: 0x8d94029c05f9b14f, save: 0x68ab708c0f4d4451 }, // colony
    Hashes { run: 0x8deb8923624def52, save: 0x3974cc3aeab9404e }, // battle
    Hashes { run: 0x66a3c87733f5a636, save: 0x0b481f163f54663b }, // flat
    Hashes { run: 0xad5d0f6a8467444c, save: 0x218c13755ecbfa9e }, // siege
    Hashes { run: 0x4550e447559ee720, save: 0xf1c66119765eb996 }, // market
];

/// Each scene, and what must happen in it.
const SCENES: [(&Scene, &str); 7] = [
    (&HORDE, "deaths, arrivals, attacking, climbing, status Falling, status Asleep, status Held, status Swapped"),
    (
        &ROUTES,
        "arrivals, waypoints, deaths, climbing, status OnLink, status WaitingForRoute, status NoRoute, \
         failure NoRoute, failure InsideWall, failure OutsideLevel",
    ),
    (
        &COLONY,
        "completed, depleted, stocks, dropped, deaths, hidden, interrupted, status Busy, status WaitingForSite, \
         failure NoSiteFree, failure SiteGone, failure Disturbed, state working, state eating, state sleeping, \
         state chopping, state hauling, state milling, state building, state dining, state snacking, state napping, \
         state strolling, state visiting, state fleeing, state summoned",
    ),
    (
        &BATTLE,
        "deaths, swings, casts, impacts, overflows, fired, promotions, collected, hits on targets, hits on obstacles, \
         slowed, burning, status Stunned, status Fighting, state guarding, state charging, state retreating, \
         state recovering, state ordered",
    ),
    (&FLAT, "deaths, impacts, collected, hits on targets, arrivals, waypoints, status OnLink, state strolling"),
    (
        &SIEGE,
        "deaths, landings, falls, expired, critical hits, hits on obstacles, piled, following, riding, \
         failure LeaderGone, state listening, state fighting",
    ),
    (
        &MARKET,
        "completed, heaps, spent, removed stocks, deaths, following, riding, status Queuing, status Asleep, \
         state dining, state snacking, state resting, state talking, state baking, state hauling, state farming, \
         state tending, state ill, state littering",
    ),
];

/// The ticks between readings of every agent.
const READINGS: u64 = 15;

/// Each scene on one thread.
static RUNS: LazyLock<[Run; 7]> = LazyLock::new(|| SCENES.map(|(scene, _)| play(scene, Conditions::default())));

#[derive(Clone, Copy, Default)]
struct Hashes {
    run: u64,
    save: u64,
}

/// What no hash may depend on.
#[derive(Clone, Copy, Default)]
struct Conditions {
    threads: Option<u32>,
    simd: Option<SimdLevel>,
    reload_at: Option<u64>,
}

#[derive(Default)]
struct Run {
    hashes: Hashes,
    /// The hash of the run after each tick.
    trail: Vec<u64>,
    /// How often each thing happened, or was seen in a reading.
    counts: BTreeMap<String, usize>,
    /// The numbers of the variants that it used.
    commands: BTreeSet<u32>,
    edits: BTreeSet<u32>,
    refusals: Vec<String>,
}

impl Run {
    fn count(&mut self, what: &str, times: usize) {
        if times > 0 {
            *self.counts.entry(what.into()).or_default() += times;
        }
    }

    fn note(&mut self, command: &Command) {
        let bytes = postcard::to_stdvec(command).unwrap();
        let (number, fields) = postcard::take_from_bytes::<u32>(&bytes).unwrap();
        self.commands.insert(number);
        // The table of policies and the requests agree.
        match Request::of(command.clone()) {
            Ok(request) => assert_eq!(request.command().policy(), command.policy()),
            Err(error) => assert_eq!(error == Error::HostOnly, !command.policy().requestable),
        }
        if matches!(command, Command::Edit(_)) {
            self.edits.insert(postcard::take_from_bytes::<u32>(fields).unwrap().0);
        }
    }

    fn count_events(&mut self, events: &Events) {
        let lengths = [
            ("deaths", events.deaths.len()),
            ("swings", events.swings.len()),
            ("casts", events.casts.len()),
            ("collected", events.collected.len()),
            ("promotions", events.promotions.len()),
            ("impacts", events.impacts.len()),
            ("overflows", events.overflows.len()),
            ("fired", events.fired.len()),
            ("arrivals", events.arrivals.len()),
            ("waypoints", events.waypoints.len()),
            ("dropped", events.dropped.len()),
            ("stocks", events.stocks.len()),
            ("depleted", events.depleted.len()),
            ("completed", events.completed.len()),
            ("heaps", events.heaps.len()),
            ("spent", events.spent.len()),
            ("removed stocks", events.removed_stocks.len()),
            ("landings", events.landings.len()),
            ("falls", events.falls.len()),
            ("expired", events.expired.len()),
            ("critical hits", events.hits.iter().filter(|hit| hit.is_critical).count()),
        ];
        for (what, times) in lengths {
            self.count(what, times);
        }
        for attack in &events.attacks {
            let on_target = matches!(attack.victim, Victim::Target(_));
            self.count(if on_target { "hits on targets" } else { "hits on obstacles" }, 1);
        }
        for failed in &events.failures {
            self.count(&format!("failure {:?}", failed.reason), 1);
        }
        for entered in &events.entered {
            self.count(&format!("state {}", entered.state), entered.ids.len());
        }
    }

    /// Adds to `text` what a game can read of each agent and the checksum leaves out.
    fn read_agents(&mut self, world: &World, text: &mut String) {
        for id in world.agents(&[]) {
            let agent = world.agent(id).unwrap();
            let life = world.life(id).unwrap();
            let standing = world.standing(id).unwrap();
            write!(text, "{:?}", (agent.status, agent.failure, agent.goal, agent.attacking)).unwrap();
            write!(text, "{:?}", (life.state, life.reason, life.failure, life.interrupted, life.hidden)).unwrap();
            write!(text, "{:?}", (life.home.0, life.workplace.0, life.site.0, life.destination.0)).unwrap();
            write!(text, "{:?}", (standing.foe, standing.last_hit, standing.effects)).unwrap();

            self.count(&format!("status {:?}", agent.status), 1);
            if let Some(failure) = life.failure {
                self.count(&format!("failure {failure:?}"), 1);
            }
            let marks = [
                ("attacking", agent.attacking),
                ("climbing", agent.climbing),
                ("hidden", life.hidden),
                ("interrupted", life.interrupted),
                ("slowed", standing.effects[0]),
                ("burning", standing.effects[2]),
                ("piled", world.is_piled(id)),
                ("following", world.leader_of(id).is_some()),
                ("riding", world.carrier_of(id).is_some()),
            ];
            for (what, holds) in marks {
                self.count(what, usize::from(holds));
            }
        }
    }
}

fn play(scene: &Scene, conditions: Conditions) -> Run {
    let mut world = scene.world();
    world.set_threads(conditions.threads.unwrap_or(1)).unwrap();
    world.set_simd_level(conditions.simd.unwrap_or_else(SimdLevel::best));
    let mut run = Run::default();
    for tick in 0..scene.ticks {
        if conditions.reload_at == Some(tick) {
            let bytes = world.save(&[]);
            assert!(world.load(&bytes).unwrap().exact);
        }
        let mut text = String::new();
        for (command, result) in scene.direct(&mut world) {
            run.note(&command);
            match result {
                Ok(outcome) => write!(text, "{outcome:?}").unwrap(),
                Err(error) => run.refusals.push(format!("{}, tick {tick}: {error}", scene.name)),
            }
        }
        world.step();
        write!(text, "{} {:?}", world.checksum(), world.events()).unwrap();
        run.count_events(world.events());
        if tick.is_multiple_of(READINGS) {
            run.read_agents(&world, &mut text);
        }
        run.hashes.run = XxHash3_64::oneshot_with_seed(run.hashes.run, text.as_bytes());
        run.trail.push(run.hashes.run);
    }
    run.hashes.save = XxHash3_64::oneshot(&world.save(b"pinned"));
    run
}

/// Those of the scenes with these `names` that run differently under `conditions`, each with its first such tick.
fn differences(names: &[&str], conditions: impl Fn(&Scene) -> Conditions) -> Vec<(&'static str, usize)> {
    let mut found = Vec::new();
    for (number, (scene, _)) in SCENES.into_iter().enumerate() {
        if names.contains(&scene.name) {
            let run = play(scene, conditions(scene));
            if let Some(tick) = run.trail.iter().zip(&RUNS[number].trail).position(|(own, usual)| own != usual) {
                found.push((scene.name, tick));
            }
        }
    }
    found
}

fn all_names() -> [&'static str; 7] {
    SCENES.map(|(scene, _)| scene.name)
}

#[test]
fn each_scene_keeps_its_hashes() {
    let mut table = String::new();
    let mut changed = Vec::new();
    for (number, name) in all_names().into_iter().enumerate() {
        let Hashes { run, save } = RUNS[number].hashes;
        writeln!(table, "    Hashes {{ run: {run:#018x}, save: {save:#018x} }}, // {name}").unwrap();
        if run != PINNED[number].run {
            changed.push(format!("the run of {name}"));
        } else if save != PINNED[number].save {
            changed.push(format!("the save of {name}"));
        }
    }
    assert!(changed.is_empty(), "changed: {}. The hashes are now:\n{table}", changed.join(", "));
}

#[test]
fn each_scene_does_what_it_is_for() {
    let mut faults = Vec::new();
    for ((scene, wanted), run) in SCENES.iter().zip(RUNS.iter()) {
        faults.extend_from_slice(&run.refusals);
        let missing = Vec::from_iter(wanted.split(", ").filter(|what| !run.counts.contains_key(*what)));
        if !missing.is_empty() {
            faults.push(format!("{} lacks {missing:?}, and has {:?}", scene.name, run.counts));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_scenes_use_every_command_and_every_edit() {
    let mut unused = Vec::new();
    for (number, name) in (0_u32..).zip(variants::of::<Command>()) {
        if !RUNS.iter().any(|run| run.commands.contains(&number)) {
            unused.push(format!("Command::{name}"));
        }
    }
    for (number, name) in (0_u32..).zip(variants::of::<Edit>()) {
        if !RUNS.iter().any(|run| run.edits.contains(&number)) {
            unused.push(format!("Edit::{name}"));
        }
    }
    assert!(unused.is_empty(), "no scene in bench/src/scenes uses {unused:?}");
}

#[test]
fn each_scene_is_the_same_on_three_threads() {
    let found = differences(&all_names(), |_| Conditions { threads: Some(3), ..Conditions::default() });
    assert!(found.is_empty(), "these differ from these ticks on: {found:?}");
}

#[test]
fn each_scene_is_the_same_after_a_save_and_a_load() {
    let halfway = |scene: &Scene| Conditions { reload_at: Some(scene.ticks / 2), ..Conditions::default() };
    let found = differences(&all_names(), halfway);
    assert!(found.is_empty(), "these differ from these ticks on: {found:?}");
}

/// The courtyard's walls give its chunks tables of gates, which the route kernel solves.
#[test]
fn routes_are_the_same_at_every_simd_level() {
    for simd in SimdLevel::available().into_iter().skip(1) {
        let found = differences(&[ROUTES.name], |_| Conditions { simd: Some(simd), ..Conditions::default() });
        assert!(found.is_empty(), "with {}, from this tick on: {found:?}", simd.name());
    }
}
