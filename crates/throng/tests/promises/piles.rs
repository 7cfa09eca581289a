//! A swarm piles up against a wall and pours over it, and nobody enters a wall on the way.

use proptest::prelude::*;
use throng::glam::{Affine3A, Quat, Vec3};
use throng::{AgentId, Command, Movement, Role, Target, World, WorldSettings, shapes};
use throng_bench::scenes::{Site, lattice};

use crate::{Stage, cases, moving_by, v};

/// `count` pilers on the near side of `site`'s wall along z = 0, with a target behind it.
fn swarm(site: &Site, count: usize) -> (Stage, Vec<AgentId>) {
    let mut stage = Stage::new(site);
    stage.apply(Command::Configure(WorldSettings { tick_rate: 30, ..WorldSettings::default() }));
    stage.world.add_target(Target::at(v(0.0, 0.0, 30.0))).unwrap();
    let columns = (count as f32).sqrt() as usize;
    let corner = [-0.4 * columns as f32, 0.0, -9.0 - 0.8 * columns as f32];
    let ids = stage.spawn(moving_by(Movement::Pile), lattice(corner, columns, count, 0.8));
    (stage, ids)
}

fn wall(height: f32) -> Site {
    Site::ground(100.0).block([-50.0, 0.0, 0.0], [50.0, height, 2.0])
}

fn count_over(world: &World) -> usize {
    world.agents(&[]).into_iter().filter(|&id| world.agent(id).unwrap().position.z > 5.0).count()
}

fn top(world: &World) -> f32 {
    let piled = world.agents(&[]).into_iter().filter(|&id| world.is_piled(id));
    piled.map(|id| world.agent(id).unwrap().position.y).fold(0.0, f32::max)
}

#[test]
fn two_thousand_get_over_a_wall_that_fifty_cannot() {
    let (mut few, _) = swarm(&wall(10.0), 50);
    few.run(60.0);
    assert_eq!(count_over(&few.world), 0);
    assert!((2.0..8.0).contains(&top(&few.world)), "{}", top(&few.world));
    let (mut many, _) = swarm(&wall(10.0), 2000);
    let is_over = many.run_until(90.0, |world| world.tick().is_multiple_of(30) && count_over(world) >= 1100);
    assert!(
        is_over,
        "{} are over, and {} piled to {}",
        count_over(&many.world),
        many.world.piled_count(),
        top(&many.world)
    );
    assert_eq!(many.world.validate(), Ok(()));
}

#[test]
fn a_pile_collapses_when_its_base_is_shot_out() {
    let (mut stage, ids) = swarm(&wall(30.0), 400);
    stage.run(40.0);
    let before = top(&stage.world);
    assert!(before > 6.0, "{before}");
    let base = ids.into_iter().filter(|&id| stage.agent(id).position.y < 3.0).collect();
    stage.apply(Command::Damage { ids: base, amount: 1e3, source: 0 });
    stage.run(1.5);
    assert!(top(&stage.world) < before - 2.5, "from {before} to {}", top(&stage.world));
}

#[test]
fn a_pile_breaks_up_when_its_goal_is_on_its_own_side() {
    let (mut stage, ids) = swarm(&wall(30.0), 200);
    stage.run(25.0);
    assert!(stage.world.piled_count() > 150, "{}", stage.world.piled_count());
    stage.apply(Command::MoveTo { ids: ids.clone(), position: v(20.0, 0.0, -25.0) });
    stage.run(20.0);
    assert!(stage.positions(&ids).iter().all(|own| own.y == 0.0 && own.z < -12.0));
    assert_eq!(stage.world.piled_count(), 0);
}

#[test]
fn a_swarm_that_is_sent_on_to_a_roof_piles_up_to_it() {
    let (mut stage, ids) = swarm(&Site::ground(100.0).block([-12.0, 0.0, 0.0], [12.0, 5.0, 24.0]), 400);
    stage.apply(Command::MoveTo { ids, position: v(0.0, 5.0, 12.0) });
    let arrivals = stage.gather(60.0, |events| events.arrivals.clone());
    assert!(arrivals.len() > 250, "{}", arrivals.len());
    assert!(stage.positions(&arrivals).iter().all(|own| own.y == 5.0));
}

proptest! {
    #![proptest_config(cases(6))]

    /// The stage checks every agent against the triangles on every tick.
    #[test]
    fn nobody_in_a_pile_enters_a_wall(
        height in 2.0_f32..5.0,
        thickness in 0.2_f32..3.0,
        turn in -0.15_f32..0.15,
        pillar in -4.0_f32..4.0,
        ledge in 6.0_f32..12.0,
    ) {
        let placed = Affine3A::from_rotation_translation(Quat::from_rotation_y(turn), Vec3::Y * 0.5 * height);
        let site = Site::ground(70.0)
            .mesh(&shapes::cuboid(v(80.0, height, thickness)), placed, Role::Solid)
            .block([pillar, 0.0, -4.0], [pillar + 1.0, 9.0, -3.0])
            .block([ledge - 4.0, 2.5, -5.0], [ledge, 2.8, 0.0]);
        let (mut stage, ids) = swarm(&site, 300);
        stage.run(12.0);
        stage.apply(Command::Impulse { ids: ids.into_iter().step_by(5).collect(), velocity: v(3.0, 2.0, 9.0) });
        stage.run(28.0);
        prop_assert!(count_over(&stage.world) > 150, "{}", count_over(&stage.world));
        prop_assert_eq!(stage.world.validate(), Ok(()));
    }
}

#[test]
fn a_piler_that_is_thrown_over_a_wall_takes_its_post_there() {
    let mut stage = Stage::new(&wall(2.0));
    let ids = stage.spawn(moving_by(Movement::Pile), [v(0.0, 0.0, -4.0)]);
    stage.apply(Command::Hold(ids.clone()));
    stage.apply(Command::Leap { ids: ids.clone(), positions: vec![v(0.0, 0.0, 6.0)], height: 5.0 });
    stage.run(6.0);
    assert_eq!(stage.world.validate(), Ok(()));
    assert_eq!((stage.agent(ids[0]).status, stage.agent(ids[0]).position.z > 2.0), (throng::Status::Idle, true));
}
