//! Resting and sleeping agents are not stepped, and fields cost only what is in use.

use throng::glam::Vec3;
use throng::{Command, Status, Target, WorldSettings};
use throng_bench::scenes::{self, Site, lattice};

use crate::{Stage, v, walker};

#[test]
fn a_resting_crowd_wakes_when_its_target_moves() {
    let mut stage = Stage::new(&Site::ground(60.0));
    let ids = stage.spawn(walker(), lattice([-5.0, 0.0, -5.0], 10, 100, 1.0));
    let target = stage.world.add_target(Target::at(Vec3::ZERO)).unwrap();
    assert!(stage.run_until(30.0, |world| world.stats().resting == 100));
    stage.run(3.0);
    assert_eq!((stage.world.stats().active, stage.world.stats().field_bytes), (0, 0));
    stage.world.apply(Command::SetTarget(target, Target::at(v(22.0, 0.0, 0.0)))).unwrap();
    stage.run(12.0);
    assert!(stage.positions(&ids).iter().all(|at| at.x > 10.0));
}

#[test]
fn a_sleeper_is_in_nobodys_way_and_damage_wakes_it() {
    let mut stage = Stage::new(&Site::ground(60.0));
    let ids = stage.spawn(walker(), [v(0.0, 0.0, -5.0), v(0.0, 0.0, -9.0)]);
    stage.world.add_target(Target::at(v(0.0, 0.0, 0.0))).unwrap();
    stage.world.apply(Command::SetSleeping { ids: vec![ids[0]], sleeping: true }).unwrap();
    stage.run(3.0);
    assert_eq!((stage.agent(ids[0]).position, stage.agent(ids[0]).status), (v(0.0, 0.0, -5.0), Status::Asleep));
    assert!(stage.agent(ids[1]).attacking && stage.agent(ids[1]).position.x.abs() < 0.01);
    assert_eq!(stage.world.stats().asleep, 1);
    stage.world.apply(Command::Damage { ids: vec![ids[0]], amount: 1.0, source: 0 }).unwrap();
    assert!(stage.run_until(4.0, |world| world.agent(ids[0]).unwrap().attacking));
}

#[test]
fn fields_keep_up_with_a_running_target_within_their_memory_limit() {
    let mut stage = Stage::new(&scenes::courtyard());
    stage.world.apply(Command::Configure(WorldSettings { field_memory_mb: 1, ..WorldSettings::default() })).unwrap();
    stage.spawn(walker(), lattice([-29.0, 0.0, -12.0], 30, 150, 2.0));
    let target = stage.world.add_target(Target::at(Vec3::ZERO)).unwrap();
    let mut oldest = 0;
    for tick in 0..300 {
        stage.world.apply(Command::SetTarget(target, Target::at(v(-20.0 + tick as f32 / 12.0, 0.0, 6.0)))).unwrap();
        stage.world.step();
        oldest = oldest.max(stage.world.field_age(30.0));
        assert!(stage.world.stats().field_bytes < 1 << 20);
    }
    assert!((10..=30).contains(&oldest), "{oldest} ticks");
}

#[test]
fn no_agent_rests_through_a_target_that_came_while_it_was_settling() {
    for delay in 20..40 {
        let mut world = Site::ground(30.0).world();
        let group = world.add_group(throng::GroupSettings { target_interval: 2.0, ..walker() }).unwrap();
        let id = world.spawn(group, [v(-8.0, 0.0, 0.0)]).unwrap().ids[0];
        (0..delay).for_each(|_| _ = world.step());
        world.add_target(Target::at(Vec3::ZERO)).unwrap();
        (0..360).for_each(|_| _ = world.step());
        assert!(world.agent(id).unwrap().attacking, "after {delay} ticks");
    }
}
