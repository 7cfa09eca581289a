//! Small trials of how a crowd moves: how soon it gets where it is going, and how much its bodies overlap meanwhile.

use throng::glam::{Quat, Vec3};
use throng::{AgentId, Command, Destination, GroupSettings, Order, Target, Trip, World, WorldSettings};

use crate::scenes::{Site, lattice};

/// Agents are looked at this often, in seconds.
const SAMPLE: f32 = 0.2;
/// An agent is home within this many metres of its goal.
const HOME: f32 = 2.0;
/// Two bodies overlap if their centres are nearer than this share of their width.
const OVERLAP: f32 = 0.8;
/// A trial is given up after this many seconds.
const PATIENCE: f32 = 200.0;

/// What a trial found.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub seconds: f32,
    /// The share of agents that overlap a neighbour.
    pub overlap: f32,
}

/// A trial. The seed moves the starting places a little.
pub type Trial = fn(&WorldSettings) -> Outcome;

pub const TRIALS: [(&str, Trial); 11] = [
    ("two_blocks", |settings| cross(Site::ground(120.0), 2, 20.0, 10, settings)),
    ("four_blocks", |settings| cross(Site::ground(120.0), 4, 25.0, 10, settings)),
    ("corridor", |settings| cross(gap(30.0, 5.0), 2, 28.0, 10, settings)),
    ("door", |settings| cross(gap(0.5, 2.0), 2, 15.0, 10, settings)),
    ("crossroads", |settings| cross(crossroads(), 4, 24.0, 8, settings)),
    ("ring", ring),
    ("funnel", |settings| stream(gap(1.0, 3.0), Vec3::X * 45.0, settings)),
    ("corner", |settings| stream(corner(), Vec3::Z * 48.0, settings)),
    ("pile", pile),
    ("blocked_door", blocked_door),
    ("giant", giant),
];

/// A wall across the x axis, with one way through.
fn gap(length: f32, width: f32) -> Site {
    let (x, z) = (length / 2.0, width / 2.0);
    Site::ground(100.0).block([-x, 0.0, -50.0], [x, 4.0, -z]).block([-x, 0.0, z], [x, 4.0, 50.0])
}

fn crossroads() -> Site {
    let mut site = Site::ground(80.0);
    for (x, z) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
        for (near, far) in [(1.5, 12.0), (11.0, 40.0)] {
            let ends = [Vec3::new(x * near, 0.0, z * near), Vec3::new(x * far, 4.0, z * far)];
            site = site.block(ends[0].min(ends[1]).into(), ends[0].max(ends[1]).into());
        }
    }
    site
}

/// Open ground, and a street 10 m wide that leads from it to the origin and turns there towards +z.
fn corner() -> Site {
    Site::ground(100.0)
        .block([-12.0, 0.0, -50.0], [50.0, 4.0, -5.0])
        .block([5.0, 0.0, -5.0], [50.0, 4.0, 50.0])
        .block([-12.0, 0.0, 5.0], [-5.0, 4.0, 50.0])
}

struct Crowd {
    world: World,
    ids: Vec<AgentId>,
}

impl Crowd {
    fn new(site: &Site, starts: &[Vec3], settings: &WorldSettings) -> Self {
        let mut world = site.world();
        world.apply(Command::Configure(settings.clone())).expect("valid settings");
        let group = world.add_group(GroupSettings::default()).expect("valid settings");
        let nudge = |place: usize| Quat::from_rotation_y((place as u64 * (7 + settings.seed)) as f32) * Vec3::X * 0.02;
        let starts = Vec::from_iter(starts.iter().enumerate().map(|(place, &start)| start + nudge(place)));
        let ids = world.spawn(group, starts).expect("valid points").ids;
        Self { world, ids }
    }

    fn seconds(&self) -> f32 {
        self.world.tick() as f32 / self.world.settings().tick_rate as f32
    }

    /// Runs to the next sample, and returns where everyone is.
    fn advance(&mut self) -> Vec<Vec3> {
        for _ in 0..(SAMPLE * self.world.settings().tick_rate as f32).round() as u32 {
            self.world.step();
        }
        self.ids.iter().map(|&id| self.world.agent(id).expect("nobody dies").position).collect()
    }

    /// The time so far, and the overlap at the next sample.
    fn outcome_now(&mut self) -> Outcome {
        let (seconds, places) = (self.seconds(), self.advance());
        let overlaps = (0..places.len()).filter(|&agent| overlaps_another(&places, agent)).count();
        Outcome { seconds, overlap: overlaps as f32 / places.len() as f32 }
    }

    /// Runs until `share` of the agents have been home. Overlap is counted among the others.
    fn run(&mut self, share: f32, is_home: impl Fn(usize, Vec3) -> bool) -> Outcome {
        let mut away = Vec::from_iter(0..self.ids.len());
        let (mut samples, mut overlaps) = (0, 0);
        while away.len() as f32 > (1.0 - share) * self.ids.len() as f32 && self.seconds() < PATIENCE {
            let places = self.advance();
            away.retain(|&agent| !is_home(agent, places[agent]));
            samples += away.len();
            overlaps += away.iter().filter(|&&agent| overlaps_another(&places, agent)).count();
        }
        Outcome { seconds: self.seconds(), overlap: overlaps as f32 / samples as f32 }
    }
}

fn idler() -> GroupSettings {
    GroupSettings { chases: false, ..GroupSettings::default() }
}

fn overlaps_another(places: &[Vec3], agent: usize) -> bool {
    let least = OVERLAP * 2.0 * GroupSettings::default().radius;
    places.iter().filter(|place| place.distance_squared(places[agent]) < least * least).count() > 1
}

fn square(center: Vec3, side: usize, spacing: f32) -> Vec<Vec3> {
    let half = (side - 1) as f32 * spacing / 2.0;
    lattice([center.x - half, 0.0, center.z - half], side, side * side, spacing)
}

/// Each agent goes to the place of the one half the list away.
fn swap(site: &Site, starts: &[Vec3], settings: &WorldSettings) -> Outcome {
    let mut crowd = Crowd::new(site, starts, settings);
    let mut goals = starts.to_vec();
    goals.rotate_left(starts.len() / 2);
    assert!(crowd.world.is_reachable(&Trip::new(starts[0], goals[0])).expect("a valid trip"));
    let (ids, destination) = (crowd.ids.clone(), Destination::Each(goals.clone()));
    crowd.world.apply(Command::Send { ids, destination, order: Order::default() }).expect("valid points");
    crowd.run(1.0, |agent, place| place.distance(goals[agent]) < HOME)
}

/// Squares of agents round the origin change places with those opposite.
fn cross(site: Site, squares: usize, distance: f32, side: usize, settings: &WorldSettings) -> Outcome {
    let center = |number: usize| Quat::from_rotation_y(std::f32::consts::TAU * number as f32 / squares as f32);
    let starts = (0..squares).flat_map(|number| square(center(number) * Vec3::X * distance, side, 1.2));
    swap(&site, &Vec::from_iter(starts), settings)
}

fn ring(settings: &WorldSettings) -> Outcome {
    const COUNT: usize = 250;
    let start = |number: usize| Quat::from_rotation_y(std::f32::consts::TAU * number as f32 / COUNT as f32) * Vec3::X;
    swap(&Site::ground(120.0), &Vec::from_iter((0..COUNT).map(|number| start(number) * 45.0)), settings)
}

/// 900 chase a target, until nine in ten are 10 m on from the origin.
fn stream(site: Site, target: Vec3, settings: &WorldSettings) -> Outcome {
    let mut crowd = Crowd::new(&site, &square(Vec3::X * -30.0, 30, 1.0), settings);
    crowd.world.add_target(Target::at(target)).expect("a valid target");
    crowd.run(0.9, |_, place| place.dot(target.normalize()) > 10.0 && place.x > -5.0)
}

/// 100 chase a target through a door that idlers stand in.
fn blocked_door(settings: &WorldSettings) -> Outcome {
    let mut crowd = Crowd::new(&gap(0.5, 2.0), &square(Vec3::X * -12.0, 10, 1.0), settings);
    let idlers = crowd.world.add_group(idler());
    crowd.world.spawn(idlers.expect("valid settings"), lattice([-1.8, 0.0, -0.4], 5, 10, 0.8)).expect("valid points");
    crowd.world.add_target(Target::at(Vec3::X * 25.0)).expect("a valid target");
    crowd.run(1.0, |_, place| place.x > 0.0)
}

/// A heavy body 6 m wide wades through 324 idlers.
fn giant(settings: &WorldSettings) -> Outcome {
    let mut crowd = Crowd::new(&Site::ground(80.0), &square(Vec3::ZERO, 18, 0.9), settings);
    let world = &mut crowd.world;
    world
        .apply(Command::SetGroup(world.agent(crowd.ids[0]).expect("it lives").group, idler()))
        .expect("valid settings");
    let giants = world.add_group(GroupSettings { mass: 200.0, radius: 3.0, ..GroupSettings::default() });
    let giant = world.spawn(giants.expect("valid settings"), [Vec3::X * -20.0]).expect("a valid point").ids[0];
    world.add_target(Target::at(Vec3::X * 35.0)).expect("a valid target");
    while crowd.world.agent(giant).expect("it lives").position.x < 15.0 && crowd.seconds() < PATIENCE {
        crowd.advance();
    }
    crowd.outcome_now()
}

/// 900 close in on a target, until all are at rest.
fn pile(settings: &WorldSettings) -> Outcome {
    let mut crowd = Crowd::new(&Site::ground(100.0), &square(Vec3::X * -25.0, 30, 1.2), settings);
    crowd.world.add_target(Target::at(Vec3::ZERO)).expect("a valid target");
    crowd.advance();
    while crowd.world.stats().active > 0 && crowd.seconds() < PATIENCE {
        crowd.advance();
    }
    crowd.outcome_now()
}
