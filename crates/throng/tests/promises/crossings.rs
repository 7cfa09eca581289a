//! Crowds get past each other, use the room that there is, and with the pedestrian preset flow as people do.

use throng::glam::Vec3;
use throng::{Command, Destination, GroupSettings, Order};
use throng_bench::scenes::{Site, lattice};
use throng_bench::trials::{self, Setup, Trial};

use crate::{Stage, v, walker};

/// Each has another tick rate, speed, count and width.
fn variants() -> impl Iterator<Item = Setup> {
    (1..=5).map(Setup::variant)
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f32>() / values.len() as f32
}

#[test]
fn two_who_meet_step_aside_early_and_hardly_slow() {
    for setup in variants() {
        let pair = trials::pair(&setup);
        assert!(pair.nearest >= 0.98 && pair.sidestep >= 2.0 && pair.least_speed >= 0.75, "{pair:?}");
    }
    assert!(trials::pair(&Setup::default()).least_speed >= 0.85);
}

#[test]
fn without_look_ahead_they_meet_before_they_step_aside() {
    let setup = Setup { group: GroupSettings { look_ahead: 0.0, ..walker() }, ..Setup::default() };
    assert!(trials::pair(&setup).sidestep < 1.5);
}

#[test]
fn streams_cross_soon_and_with_little_overlap() {
    let limits: [(&str, Trial, f32, f32); 6] = [
        ("two blocks", trials::two_blocks, 2.0, 0.02),
        ("four blocks", trials::four_blocks, 2.5, 0.02),
        ("ring", trials::ring, 1.6, 0.02),
        ("corridor", trials::corridor, 2.0, 0.05),
        ("door", trials::door, 5.0, 0.1),
        ("crossroads", trials::crossroads, 4.5, 0.1),
    ];
    for (name, trial, delay, overlap) in limits {
        let outcomes = Vec::from_iter(variants().map(|setup| trial(&setup)));
        assert!(outcomes.iter().all(|outcome| outcome.delay < 1.5 * delay), "{name}: {outcomes:?}");
        assert!(mean(outcomes.iter().map(|outcome| outcome.delay)) <= delay, "{name}: {outcomes:?}");
        assert!(mean(outcomes.iter().map(|outcome| outcome.overlap)) <= overlap, "{name}: {outcomes:?}");
    }
}

#[test]
fn a_bend_costs_little_of_a_streets_flow() {
    let share = |setup: Setup| trials::street_flow(&setup, true) / trials::street_flow(&setup, false);
    let [usual, varied] = [share(Setup::default()), mean(variants().take(3).map(share))];
    assert!(usual >= 0.8 && varied >= 0.7, "{usual}, {varied}");
}

#[test]
fn a_queue_spills_to_a_gate_unless_its_group_is_told_not_to() {
    for mut setup in variants().take(3) {
        let heeding = trials::two_doors(&setup);
        setup.group.avoids_congestion = false;
        let heedless = trials::two_doors(&setup);
        assert!(heeding.seconds <= 45.0 && heeding.gate_share > 0.5, "{heeding:?}");
        assert!(heedless.seconds > 1.3 * heeding.seconds && heedless.gate_share < 0.3, "{heedless:?}");
    }
}

/// A wall across the x axis with a door at 0 and another at 14 m.
fn two_ways() -> Site {
    let wall = |site: Site, [from, to]: [f32; 2]| site.block([-0.5, 0.0, from], [0.5, 4.0, to]);
    [[-40.0, -1.0], [1.0, 12.0], [16.0, 40.0]].into_iter().fold(Site::ground(80.0), wall)
}

#[test]
fn walkers_with_routes_of_their_own_spill_too_and_do_not_swing_between_two_ways() {
    let mut stage = Stage::new(&two_ways());
    let starts = lattice([-30.0, 0.0, -12.0], 20, 400, 1.0);
    let ids = stage.spawn(walker(), starts.clone());
    let goals = starts.iter().map(|start| *start + v(48.0, 0.0, 0.0)).collect();
    stage.apply(Command::Send { ids: ids.clone(), destination: Destination::Each(goals), order: Order::default() });
    let mut crossed_at = vec![None; ids.len()];
    let mut walked = vec![0.0; ids.len()];
    let are_through = stage.run_until(36.0, |world| {
        for ((&id, crossed), walked) in ids.iter().zip(&mut crossed_at).zip(&mut walked) {
            let agent = world.agent(id).unwrap();
            *crossed = crossed.or((agent.position.x > 0.0).then_some(agent.position.z));
            *walked += if crossed.is_none() { agent.velocity.z.abs() / 60.0 } else { 0.0 };
        }
        crossed_at.iter().all(Option::is_some)
    });
    let by_second = crossed_at.iter().flatten().filter(|&&z| z > 8.0).count();
    assert!(
        are_through && by_second > 100,
        "{:?}, {by_second}",
        Vec::from_iter(ids.iter().map(|&id| stage.agent(id).position).filter(|at| at.x < 0.0))
    );
    let swung = walked.iter().filter(|&&sideways| sideways > 45.0).count();
    assert!(swung < 20, "{swung}");
}

#[test]
fn a_horde_goes_round_a_block_that_stands() {
    let mut stage = Stage::new(&Site::ground(100.0));
    let posts = lattice([-3.0, 0.0, -6.0], 8, 120, 0.85);
    let block = stage.spawn(GroupSettings { chases: false, ..walker() }, posts.clone());
    stage.apply(Command::Hold(block.clone()));
    let ids = stage.spawn(walker(), lattice([-30.0, 0.0, -5.0], 10, 100, 1.1));
    stage.world.add_target(throng::Target::at(Vec3::X * 40.0)).unwrap();
    let are_past = stage.run_until(22.0, |world| ids.iter().all(|&id| world.agent(id).unwrap().position.x > 8.0));
    assert!(are_past, "{:?}", Vec::from_iter(stage.positions(&ids).into_iter().filter(|at| at.x <= 8.0)));
    let shoved = mean(stage.positions(&block).iter().zip(posts).map(|(now, post)| now.distance(post)));
    assert!(shoved < 0.5, "{shoved}");
}

#[track_caller]
fn assert_within_30_percent(found: [f32; 3], measured: [f32; 3]) {
    assert!(found.iter().zip(measured).all(|(found, measured)| (found / measured - 1.0).abs() <= 0.3), "{found:?}");
}

fn people() -> impl Iterator<Item = Setup> {
    variants().take(3).map(|setup| Setup { size: 1.0, ..setup }.for_people())
}

/// Seyfried and others, "New insights into pedestrian flow through bottlenecks", Transportation Science 43(3), 2009.
#[test]
fn pedestrians_pass_doors_as_people_do() {
    for setup in people() {
        assert_within_30_percent([0.8, 1.0, 1.2].map(|width| trials::door_flow(&setup, width)), [1.29, 1.90, 2.36]);
    }
}

/// Weidmann's curve, for a free speed of 1.34 m/s.
#[test]
fn pedestrians_slow_in_a_crowd_as_people_do() {
    for setup in people() {
        assert_within_30_percent(
            [1.0, 2.0, 3.0].map(|density| trials::walking_speed(&setup, density)),
            [1.06, 0.61, 0.33],
        );
    }
}

#[test]
fn a_queue_spills_to_a_gate_on_a_flat_level_of_any_usual_cell_size() {
    for cell_size in [0.25, 0.5, 1.0] {
        let side = (128.0 / cell_size) as i32;
        let is_floor = |cell: i32| {
            let [x, z] = [cell % side, cell / side].map(|along| along as f32 * cell_size - 64.0);
            !(4.0..6.0).contains(&x) || (4.0..6.0).contains(&z) || (24.0..32.0).contains(&z)
        };
        let costs = (0..side * side).map(|cell| is_floor(cell).into()).collect();
        let grid = throng::Grid { origin: [-64.0; 2].into(), cell_size, size: [side; 2].into(), costs };
        let mut world = throng::World::new();
        world.set_level(throng::Level::flat(&grid, &Default::default()).unwrap());
        let group = world.add_group(walker()).unwrap();
        let ids = world.spawn(group, lattice([-35.0, 0.0, -10.0], 30, 900, 1.0)).unwrap().ids;
        world.add_target(throng::Target::at(v(50.0, 0.0, 5.0))).unwrap();
        for _ in 0..42 * 60 {
            world.step();
        }
        let left = ids.iter().filter(|&&id| world.agent(id).unwrap().position.x < 6.0).count();
        assert!(left <= 45, "{left} at cells of {cell_size} m");
    }
}

#[test]
fn pedestrians_never_lock_a_door_that_takes_one_at_a_time() {
    use throng_bench::scenes::{Site, lattice};
    let site = Site::ground(44.0).block([-22.0, 0.0, -0.5], [-0.4, 4.0, 0.5]).block([0.4, 0.0, -0.5], [22.0, 4.0, 0.5]);
    for count in [120, 160, 200] {
        let mut stage = crate::Stage::new(&site);
        let ids = stage.spawn(Setup::default().for_people().group, lattice([-3.15, 0.0, 5.5], 10, count, 0.7));
        stage.apply(throng::Command::MoveTo { ids: ids.clone(), position: crate::v(0.0, 0.0, -14.0) });
        let are_through = |world: &throng::World| ids.iter().all(|&id| world.agent(id).unwrap().position.z < 0.0);
        assert!(stage.run_until(2.0 * count as f32, are_through), "{count}");
    }
}
