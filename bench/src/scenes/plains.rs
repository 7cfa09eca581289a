//! Crowds on flat ground, for measuring the cost of an agent.

use throng::glam::Vec3;
use throng::{Command, GroupSettings, Target, World, WorldSettings};

use super::{Site, lattice};

/// Agents for each square metre.
const DENSITY: f32 = 1.2;

/// `count` agents at 1.2 a square metre that converge on the middle of a flat level, with resting off. Every peer
/// starts from the same square lattice.
pub fn peers(count: usize) -> World {
    let (columns, spacing) = ((count as f32).sqrt().ceil() as usize, 1.0 / DENSITY.sqrt());
    let half = (columns - 1) as f32 * spacing / 2.0;
    let mut world = Site::ground(2.0 * half + 10.0).world();
    // As the peers do, every agent steers on every tick.
    let settings = WorldSettings { resting: false, steering_rate: 60, ..WorldSettings::default() };
    world.apply(Command::Configure(settings)).expect("valid settings");
    let group = world.add_group(GroupSettings::default()).expect("valid settings");
    world.add_target(Target::at(Vec3::ZERO)).expect("a valid target");
    assert_eq!(
        world.spawn(group, lattice([-half, 0.0, -half], columns, count, spacing)).expect("valid points").refused,
        0
    );
    world
}

/// 1,000 agents that run down 100 aisles, with `resting` others at rest on a 1 m lattice between and round the aisles.
/// Each runner passes resting agents 1.5 m away on both sides. The resting are at rest when this returns.
pub fn among_resting(resting: usize) -> World {
    const AISLES: usize = 100;
    let mut world = Site::ground(1220.0).world();
    world
        .apply(Command::Configure(WorldSettings { max_agents: 2_000_000, ..WorldSettings::default() }))
        .expect("valid settings");
    let idle = world.add_group(GroupSettings { chases: false, ..GroupSettings::default() }).expect("valid settings");
    // Every twelve metres, two lines of the lattice are left out.
    let spots = lattice([-600.0, 0.0, -500.0], 1200, resting * 6 / 5, 1.0);
    let spots: Vec<_> = spots.into_iter().filter(|spot| (spot.x + 600.0) % 12.0 < 10.0).collect();
    world.spawn(idle, spots).expect("valid points");
    while world.stats().active > 0 {
        world.step();
    }
    assert_eq!(world.stats().resting, resting);

    let runner = GroupSettings { direct_range: 1000.0, target_interval: 2.0, ..GroupSettings::default() };
    let runners = world.add_group(runner).expect("valid settings");
    world.apply(Command::Prepare).expect("it cannot be refused");
    for aisle in 0..AISLES {
        let x = -589.5 + 12.0 * aisle as f32;
        let ids = world.spawn(runners, lattice([x, 0.0, -40.0], 1, 1000 / AISLES, 2.0)).expect("valid points").ids;
        world.apply(Command::MoveTo { ids, position: Vec3::new(x, 0.0, 40.0) }).expect("a valid point");
    }
    world
}
