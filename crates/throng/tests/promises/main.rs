//! One module for each promise. They share a binary so that the scenes are linked once.

mod a_changing_world;
mod access;
mod background;
mod bad_input;
mod bakes;
mod behaviours;
mod bodies_fit;
mod changes_on_every_tick;
mod choosing;
mod claims;
mod closing_in;
mod co_op;
mod combat;
mod company;
mod control;
mod crossings;
mod crowds;
mod damage;
mod decoders;
mod designing;
mod determinism;
mod finding_the_way;
mod fog;
mod formations;
mod hauling;
mod holding;
mod large_calls;
mod only_change_costs;
mod orders;
mod perception;
mod piles;
mod pinned_scenes;
mod platforms;
mod projectiles;
mod queries_are_exact;
mod queues;
mod real_levels;
mod routes;
mod samples;
mod saves;
mod shapes_are_exact;
mod sieges;
mod sites;
mod terrain;
mod variants;
mod walls_hold;
mod yard;

use throng::glam::Vec3;
use throng::{Agent, AgentId, GroupId, GroupSettings, Movement, World};
use throng_bench::oracle::WallWatch;
use throng_bench::scenes::Site;

/// A world that checks its agents against the level's source triangles on every tick.
struct Stage {
    world: World,
    watch: WallWatch,
}

impl Stage {
    fn new(site: &Site) -> Self {
        Self { world: site.world(), watch: WallWatch::new(&site.triangles) }
    }

    fn group(&mut self, settings: GroupSettings) -> GroupId {
        self.world.add_group(settings).unwrap()
    }

    /// Spawns a new group, all of which must be accepted.
    fn spawn(&mut self, settings: GroupSettings, positions: impl Into<Vec<Vec3>>) -> Vec<AgentId> {
        let group = self.group(settings);
        let placed = self.world.spawn(group, positions).unwrap();
        assert_eq!(placed.reason, None);
        placed.ids
    }

    fn run(&mut self, seconds: f32) {
        self.run_until(seconds, |_| false);
    }

    /// Returns whether `done` came true within `seconds`.
    fn run_until(&mut self, seconds: f32, mut done: impl FnMut(&World) -> bool) -> bool {
        (0..(seconds * self.world.settings().tick_rate as f32).round() as u32).any(|_| {
            self.world.step();
            self.watch.check(&self.world);
            done(&self.world)
        })
    }

    fn agent(&self, id: AgentId) -> Agent {
        self.world.agent(id).unwrap()
    }

    fn positions(&self, ids: &[AgentId]) -> Vec<Vec3> {
        ids.iter().map(|&id| self.agent(id).position).collect()
    }
}

fn walker() -> GroupSettings {
    GroupSettings::default()
}

fn moving_by(movement: Movement) -> GroupSettings {
    GroupSettings { movement, ..walker() }
}

fn v(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

/// For each point, the distance to the nearest other one.
fn nearest_neighbors(points: &[Vec3]) -> Vec<f32> {
    let others = |i: usize| points.iter().enumerate().filter(move |&(j, _)| j != i);
    (0..points.len()).map(|i| others(i).map(|(_, other)| other.distance(points[i])).fold(f32::MAX, f32::min)).collect()
}

/// The settings of every property test: seeded, and quick.
fn cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    }
}
