//! Hordes cross levels that were not made for this project, without touching a wall.

use throng::glam::Affine3A;
use throng::{FloorPoints, Role, Target};
use throng_bench::data;
use throng_bench::scenes::Site;

use crate::{Stage, walker};

fn horde_gathers_on(file: &str) {
    let Some(path) = data::find(&format!("levels/recast/{file}")) else { return };
    let site = Site::default().mesh(&data::load_obj(&path), Affine3A::IDENTITY, Role::Solid);
    for seed in 1..=4 {
        let mut stage = Stage::new(&site);
        let floor = FloorPoints::new(stage.world.level().unwrap()).unwrap();
        let ids = stage.spawn(walker(), floor.sample(500, seed).unwrap());
        let goal = floor.sample(1, seed + 100).unwrap()[0];
        stage.world.add_target(Target::at(goal)).unwrap();
        stage.run_until(120.0, |world| world.stats().active == 0);
        let near = throng_bench::oracle::NearestFloor::new(stage.world.level().unwrap(), goal, 500.0);
        let strays: Vec<_> =
            ids.iter().map(|&id| stage.agent(id)).filter(|agent| !near.holds(agent.position)).collect();
        let told: Vec<_> = strays.iter().take(12).map(|agent| (agent.position, agent.status)).collect();
        assert!(
            strays.len() <= 5,
            "seed {seed}: {} did not reach {goal}: {told:?} {:?}",
            strays.len(),
            stage.world.stats()
        );
    }
}

#[test]
fn a_horde_gathers_in_the_dungeon() {
    horde_gathers_on("dungeon.obj");
}

#[test]
fn a_horde_gathers_in_the_navigation_test() {
    horde_gathers_on("nav_test.obj");
}

#[test]
fn a_horde_gathers_on_hills_far_from_the_origin() {
    horde_gathers_on("undulating.obj");
}
