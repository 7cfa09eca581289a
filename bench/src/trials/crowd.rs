//! A world with one crowd in it, and what is measured of that.

use std::cell::RefCell;
use std::rc::Rc;

use throng::glam::{Quat, Vec3};
use throng::{AgentId, Command, GroupSettings, Target, World};

use super::{Film, Outcome, Setup};
use crate::scenes::{Site, lattice};

/// Agents are looked at this often, in seconds.
pub const SAMPLE: f32 = 0.2;
/// A trial is given up after this many seconds.
pub const PATIENCE: f32 = 150.0;

pub struct Crowd {
    pub world: World,
    pub ids: Vec<AgentId>,
    film: Rc<RefCell<Film>>,
}

impl Crowd {
    /// With no `site` it is on the endless plane.
    pub fn new(site: Option<&Site>, starts: &[Vec3], setup: &Setup) -> Self {
        Self::in_world(site.map_or_else(World::new, Site::world), starts, setup)
    }

    pub fn in_world(mut world: World, starts: &[Vec3], setup: &Setup) -> Self {
        world.apply(Command::Configure(setup.world.clone())).expect("valid settings");
        let group = world.add_group(setup.group.clone()).expect("valid settings");
        world.apply(Command::Prepare).expect("it cannot be refused");
        let turn = |place: usize| Quat::from_rotation_y((place as u64 * (7 + setup.world.seed)) as f32);
        let nudged = starts.iter().enumerate().map(|(place, &start)| start + turn(place) * Vec3::X * 0.02);
        let ids = world.spawn(group, Vec::from_iter(nudged)).expect("valid points").ids;
        let film = Film { radius: setup.group.radius, level: world.level().cloned(), ..Film::default() };
        setup.film.replace(film);
        let crowd = Self { world, ids, film: setup.film.clone() };
        crowd.record();
        crowd
    }

    pub fn chase(&mut self, position: Vec3) {
        self.world.add_target(Target::at(position)).expect("a valid target");
    }

    pub fn seconds(&self) -> f32 {
        self.world.tick() as f32 / self.world.settings().tick_rate as f32
    }

    pub fn places(&self) -> Vec<Vec3> {
        self.ids.iter().map(|&id| self.world.agent(id).expect("nobody dies").position).collect()
    }

    /// Runs to the next sample, and returns where everyone is.
    pub fn advance(&mut self) -> Vec<Vec3> {
        for _ in 0..(SAMPLE * self.world.settings().tick_rate as f32).round() as u32 {
            self.world.step();
        }
        self.record()
    }

    /// Adds a frame to the film, and returns it.
    pub(super) fn record(&self) -> Vec<Vec3> {
        let places = self.places();
        self.film.borrow_mut().frames.push(places.clone());
        places
    }

    /// The time so far, and the overlap at the next sample.
    pub(super) fn outcome_now(&mut self) -> Outcome {
        let seconds = self.seconds();
        let places = self.advance();
        let overlaps = self.film.borrow().overlaps(&places).into_iter().filter(|&overlaps| overlaps).count();
        Outcome { seconds, delay: f32::NAN, overlap: overlaps as f32 / places.len() as f32 }
    }

    /// Runs until `share` of the agents have been home. Overlap is counted among the others.
    pub(super) fn run(&mut self, share: f32, is_home: impl Fn(usize, Vec3) -> bool) -> Outcome {
        let mut away = Vec::from_iter(0..self.ids.len());
        while away.len() as f32 > (1.0 - share) * self.ids.len() as f32 && self.seconds() < PATIENCE {
            let places = self.advance();
            away.retain(|&agent| !is_home(agent, places[agent]));
        }
        self.film.borrow().outcome(is_home)
    }

    pub(super) fn set_goals(&mut self, goals: &[Vec3]) {
        self.film.borrow_mut().goals = goals.to_vec();
    }

    /// Agents a second that come to be `past`, from the first tenth of them to the last.
    pub(super) fn flow(&mut self, is_past: impl Fn(Vec3) -> bool) -> f32 {
        let mut until = |share: f32| loop {
            let past = self.advance().into_iter().filter(|&place| is_past(place)).count() as f32;
            if past >= share * self.ids.len() as f32 || self.seconds() >= PATIENCE {
                break (past, self.seconds());
            }
        };
        let first = until(0.1);
        let last = until(0.9);
        (last.0 - first.0) / (last.1 - first.1).max(SAMPLE)
    }
}

pub(super) fn idler() -> GroupSettings {
    GroupSettings { chases: false, ..GroupSettings::default() }
}

/// Places round `center`, in `columns` along x and `rows` along z.
pub(super) fn block(center: Vec3, columns: usize, rows: usize, spacing: f32) -> Vec<Vec3> {
    let half = |count: usize| (count - 1) as f32 * spacing / 2.0;
    lattice([center.x - half(columns), 0.0, center.z - half(rows)], columns, columns * rows, spacing)
}

/// Flat ground that reaches `x` and `z` either way from the origin.
pub(super) fn ground(x: f32, z: f32) -> Site {
    Site::default().block([-x, -1.0, -z], [x, 0.0, z])
}

/// A wall across the x axis, with one way through.
pub(super) fn gap(length: f32, width: f32) -> Site {
    let x = length / 2.0;
    let z = width / 2.0;
    ground(50.0, 24.0).block([-x, 0.0, -24.0], [x, 4.0, -z]).block([-x, 0.0, z], [x, 4.0, 24.0])
}
