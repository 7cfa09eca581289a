//! A save or a replay gives back the same world, and no bytes can harm the one that reads them.

use throng::{Command, Error, Level, Recorder, Replay, World};
use throng_bench::decoders::{founded, level, live, seal, sections};
use throng_bench::scenes::{MARKET, Site};

fn on(level: &Level) -> World {
    let mut world = World::new();
    world.apply(Command::SetLevel(Some(Box::new(level.clone())))).unwrap();
    world
}

/// A new world that has loaded a save of `world`.
pub fn reloaded(world: &World, level: &Level) -> World {
    let mut new = on(level);
    assert!(new.load(&world.save(&[])).unwrap().exact);
    new
}

fn village_at(tick: u64) -> World {
    let mut world = founded();
    live(&mut world, tick, None);
    world
}

/// The bytes of a recording from tick 20 to 220, and the checksum after each tick.
fn recording() -> (Vec<u8>, Vec<u64>) {
    let mut world = village_at(20);
    let (mut recorder, mut sums) = (Recorder::new(&world, 64, b"notes").unwrap(), vec![world.checksum(); 21]);
    for _ in 0..200 {
        live(&mut world, 1, Some(&mut recorder));
        sums.push(world.checksum());
    }
    (recorder.to_bytes(), sums)
}

#[test]
fn a_village_that_is_loaded_at_every_tick_lives_the_same_day() {
    let (mut steady, mut loaded, level) = (founded(), founded(), level());
    for tick in 0..1000 {
        loaded = reloaded(&loaded, &level);
        [&mut steady, &mut loaded].into_iter().for_each(|world| live(world, 1, None));
        assert_eq!(loaded.checksum(), steady.checksum(), "at tick {tick}");
        assert_eq!(format!("{:?}", loaded.events()), format!("{:?}", steady.events()));
    }
    assert!(loaded.save(&[]) == steady.save(&[]));
}

/// All that the durable part promises, as text.
fn lasting(world: &World) -> Vec<String> {
    let agent = |id| {
        let (agent, life, own) = (world.agent(id).unwrap(), world.life(id).unwrap(), world.standing(id).unwrap());
        let values = Vec::from_iter(world.values_of(id).into_iter().map(|value| value.1));
        let (body, growth) =
            ((agent.group, agent.health, agent.moving), (own.level, own.experience, own.effects, own.last_hit));
        format!("{id:?} {body:?} {growth:?} {values:.3?} {:?}", (life.job, life.home, life.workplace, life.cargo))
    };
    let site = |id| {
        let site = world.site(id).unwrap();
        format!("{id:?} {:?} {:?} {:.3} {:.3}", site.position(), site.settings(), site.progress(), site.stock("food"))
    };
    let rest = format!(
        "{:?}",
        (world.tick(), world.date(), world.projectile_count(), Vec::from_iter(world.keys()), world.settings())
    );
    world.agents(&[]).into_iter().map(agent).chain(world.sites("").into_iter().map(site)).chain([rest]).collect()
}

#[test]
fn the_durable_part_alone_gives_the_same_village_which_lives_on() {
    for tick in [5, 61, 150, 420, 777] {
        let (mut saved, mut world) = (village_at(tick), on(&level()));
        let loaded = world.load(&World::without_resume(&saved.save(b"mine")).unwrap()).unwrap();
        assert_eq!((loaded.exact, &loaded.notes[..]), (false, &b"mine"[..]));
        lasting(&world).into_iter().zip(lasting(&saved)).for_each(|(found, wanted)| assert_eq!(found, wanted));
        assert_eq!(world.level().unwrap().to_bytes(), saved.level().unwrap().to_bytes());
        for id in saved.agents(&[]) {
            assert!(world.agent(id).unwrap().position.distance(saved.agent(id).unwrap().position) < 0.5);
        }
        let (mut stops, mut work, mut flowed) = (0, 0, false);
        for _ in 0..1000 {
            world.step();
            (stops, work) = (stops + world.events().waypoints.len(), work + world.events().completed.len());
            flowed |= world.stats().pipes_flowing > 0;
        }
        // In the end raiders kill the patrol, in either world.
        let own_stops: usize = (0..1000).map(|_| saved.step().waypoints.len()).sum();
        assert!(own_stops >= 3 || tick > 150, "at {tick} the patrol is dead already");
        assert!((stops >= 3 || own_stops < 3) && work > 0 && flowed, "at {tick}: {stops} waypoints, {work} harvests");
    }
}

/// Changes the sections of a save of the village, which must then load from its durable part.
fn assert_falls_back(change: impl FnOnce(&mut Vec<Vec<u8>>)) {
    let (saved, mut world) = (village_at(150), on(&level()));
    let mut parts = sections(&saved.save(&[]));
    change(&mut parts);
    assert!(!world.load(&seal(b"THRNGSAV", &parts)).unwrap().exact);
    assert_eq!(lasting(&world), lasting(&saved));
    world.step();
}

#[test]
fn a_resume_part_that_cannot_be_read_falls_back_to_the_durable_part() {
    for section in 3..6 {
        assert_falls_back(|parts| parts[section].truncate(20));
    }
    assert_falls_back(|parts| parts.truncate(5));
}

#[test]
fn a_resume_part_that_disagrees_with_itself_falls_back_to_the_durable_part() {
    let earlier = sections(&village_at(5).save(&[]));
    for section in [3, 5] {
        assert_falls_back(|parts| parts[section] = earlier[section].clone());
    }
}

#[test]
fn a_resume_part_of_another_version_falls_back_to_the_durable_part() {
    assert_falls_back(|parts| {
        // In CBOR a small number is one byte, which follows its key.
        let key = parts[0].windows(7).position(|bytes| bytes == b"\x66resume").unwrap();
        parts[0][key + 7] = 23;
    });
}

#[test]
fn a_saved_condition_that_is_now_refused_loads_with_a_warning() {
    let mut saved = on(&level());
    let group = saved.add_group(crate::walker()).unwrap();
    let states = ["a", "b"].map(|name| throng::State::new(name, throng::Action::Wait)).to_vec();
    let character = Box::new(crate::yard::behavior(states, &[("a", "b", "job is xtis")]).into());
    saved.apply(Command::SetCharacter(group, character)).unwrap();
    let mut parts = sections(&World::without_resume(&saved.save(&[])).unwrap());
    let name = parts[0].windows(4).position(|bytes| bytes == b"xtis").unwrap();
    parts[0][name] = b'\'';
    let loaded = on(&level()).load(&seal(b"THRNGSAV", &parts)).unwrap();
    assert!(matches!(&loaded.warnings[..], [warning] if warning.contains("job is \"'tis\"")), "{:?}", loaded.warnings);
}

#[test]
fn a_save_loads_on_to_a_map_that_has_its_edits_already_and_no_others() {
    let (bare, wall) =
        (Site::ground(40.0).block([15.0, 0.0, 15.0], [16.0, 3.0, 16.0]), ([-1.0, 0.0, -3.0], [1.0, 2.0, 3.0]));
    let built = bare.clone().block(wall.0, wall.1);
    let mut played = bare.world();
    let region = throng::Bounds::of([crate::v(-2.0, -1.0, -4.0), crate::v(2.0, 3.0, 4.0)]);
    played.apply(Command::Edit(throng::Edit::Rebake { region, geometry: built.geometry.clone() })).unwrap();
    let group = played.add_group(crate::walker()).unwrap();
    played.apply(Command::Spawn { group, positions: vec![crate::v(-5.0, 0.0, 0.0)] }).unwrap();
    played.apply(Command::MoveTo { ids: played.agents(&[]), position: crate::v(5.0, 0.0, 0.0) }).unwrap();
    let mut restored = reloaded(&played, &built.bake());
    let mut other = built.block([-15.0, 0.0, -15.0], [-14.0, 2.0, -14.0]).world();
    assert_eq!(other.load(&played.save(&[])), Err(Error::WrongLevel));
    for _ in 0..200 {
        played.step();
        restored.step();
    }
    assert_eq!(restored.checksum(), played.checksum());
}

#[test]
fn bad_saves_are_refused_with_their_reason_and_change_nothing() {
    let (mut world, bytes) = (village_at(30), village_at(60).save(&[]));
    let (before, changed) = (world.save(&[]), |place: usize| {
        let mut bytes = bytes.clone();
        bytes[place] ^= 64;
        bytes
    });
    let mut huge = seal(b"THRNGSAV", &[vec![0; 10]]);
    huge[20..24].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    let checksum = twox_hash::XxHash3_64::oneshot(&huge[20..]);
    huge[12..20].copy_from_slice(&checksum.to_le_bytes());
    let cases = [
        (Vec::new(), "other kind"),
        (recording().0, "other kind"),
        (bytes[..10].into(), "cut short"),
        (bytes[..bytes.len() - 1].into(), "cut short"),
        (changed(900), "damaged"),
        (changed(8), "newer version"),
        (huge, "over the limit"),
        (Site::ground(9.0).world().save(&[]), "another level"),
        (World::new().save(&[]), "another level"),
    ];
    for (bytes, reason) in cases {
        let error = world.load(&bytes).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
    assert!(world.save(&[]) == before);
}

#[test]
fn a_replay_plays_and_seeks_to_the_recorded_worlds() {
    let ((bytes, sums), mut world) = (recording(), World::new());
    let mut replay = Replay::from_bytes(&bytes).unwrap();
    assert_eq!((replay.ticks(), replay.is_exact()), ([20, 220], true));
    replay.seek(&mut world, 20).unwrap();
    assert_eq!(replay.take_loaded().unwrap().notes, b"notes");
    while replay.step(&mut world).unwrap() {
        assert_eq!(world.checksum(), sums[world.tick() as usize]);
    }
    assert_eq!((world.tick(), replay.divergence(), replay.take_loaded()), (220, None, None));
    for tick in [83, 84, 85, 220, 21, 212] {
        replay.seek(&mut world, tick).unwrap();
        assert_eq!(world.checksum(), sums[tick as usize]);
    }
    assert!(matches!(replay.seek(&mut world, 221), Err(Error::OutOfRange { .. })));
}

#[test]
fn a_replay_names_the_first_tick_that_differs_and_catches_up() {
    let ((bytes, sums), mut world) = (recording(), World::new());
    let mut replay = Replay::from_bytes(&bytes).unwrap();
    replay.seek(&mut world, 50).unwrap();
    world.apply(Command::Damage { ids: world.agents(&[])[..1].into(), amount: 0.5, source: 0 }).unwrap();
    while replay.step(&mut world).unwrap() {
        assert_eq!(world.checksum() == sums[world.tick() as usize], world.tick() > 84);
    }
    assert_eq!(replay.divergence(), Some(51));
}

/// `section` with the number after the word "simulation" in its CBOR lowered.
fn as_older(section: &mut [u8]) {
    let place = section.windows(10).position(|word| word == b"simulation").unwrap() + 10;
    section[place] -= 1;
}

#[test]
fn a_replay_of_another_simulation_version_says_so_and_catches_up_at_each_snapshot() {
    let mut parts = sections(&recording().0);
    as_older(&mut parts[0]);
    for save in parts[2..].iter_mut().step_by(2) {
        let mut own = sections(save);
        as_older(&mut own[0]);
        *save = seal(b"THRNGSAV", &own);
    }
    let (mut replay, mut world) = (Replay::from_bytes(&seal(b"THRNGRPL", &parts)).unwrap(), World::new());
    replay.seek(&mut world, 20).unwrap();
    let mut loads = Vec::new();
    while replay.step(&mut world).unwrap() {
        loads.extend(replay.take_loaded().map(|loaded| (world.tick(), loaded.exact)));
    }
    assert_eq!((replay.is_exact(), loads), (false, [21, 85, 149, 213].map(|tick| (tick, false)).into()));
    assert_eq!(world.agents(&[])[..15], village_at(220).agents(&[])[..15]);
}

#[test]
fn the_durable_part_keeps_unreported_deaths_and_what_an_agent_with_no_behaviour_carries() {
    let mut world = World::new();
    let group = world.add_group(crate::walker()).unwrap();
    let ids = world.spawn(group, [crate::v(0.0, 0.0, 0.0), crate::v(5.0, 0.0, 0.0)]).unwrap().ids;
    world.apply(Command::SetJob { ids: ids.clone(), job: "porter".into() }).unwrap();
    world.apply(Command::SetCargo { ids: ids[..1].into(), good: "wood".into(), amount: 3.0 }).unwrap();
    world.apply(Command::Damage { ids: ids[1..].into(), amount: 1000.0, source: 7 }).unwrap();
    let mut later = World::new();
    assert!(!later.load(&World::without_resume(&world.save(&[])).unwrap()).unwrap().exact);
    assert_eq!(later.life(ids[0]).map(|life| (life.job, life.cargo)), Some(("porter", ("wood", 3.0))));
    assert_eq!(Vec::from_iter(later.step().deaths.iter().map(|death| (death.id, death.source))), [(ids[1], 7)]);
}

/// A save names its level by this, so a level that a game bakes as it runs must keep it in every release.
#[test]
fn the_fingerprint_of_a_bake_never_changes() {
    assert_eq!(
        Site::ground(8.0).block([0.0; 3], [1.0; 3]).geometry.fingerprint(&Default::default()),
        7415998955407477483
    );
}

#[test]
fn a_market_keeps_its_goods_rights_and_habits_in_the_durable_part_and_its_future_in_the_whole() {
    let level = (MARKET.level)();
    let kept = |world: &World| {
        let agent = |id| {
            let goods = Vec::from_iter(world.goods_of(id));
            format!("{:?}", (id, goods, world.access_of(id), world.timetable_of(id), world.priorities_of(id)))
        };
        let site = |id| {
            format!(
                "{:?}",
                world.site(id).map(|site| (["wheat", "bread"].map(|good| site.stock(good)), site.settings()))
            )
        };
        let level = world.level().unwrap();
        let ground =
            format!("{:?}", (level.door_access(0), [15.5, 22.0].map(|z| level.terrain_at(crate::v(28.0, 0.0, z)))));
        Vec::from_iter(
            world.agents(&[]).into_iter().map(agent).chain(world.sites("").into_iter().map(site)).chain([ground]),
        )
    };
    let (mut steady, mut loaded) = (MARKET.world(), MARKET.world());
    for tick in (7..MARKET.ticks).step_by(37) {
        [&mut steady, &mut loaded].into_iter().for_each(|world| MARKET.run_to(world, tick));
        assert_eq!(loaded.checksum(), steady.checksum(), "at tick {tick}");
        loaded = reloaded(&loaded, &level);
        let mut durable = on(&level);
        durable.load(&World::without_resume(&steady.save(&[])).unwrap()).unwrap();
        assert_eq!(kept(&durable), kept(&steady), "at tick {tick}");
        (0..5).for_each(|_| _ = durable.step());
    }
}
