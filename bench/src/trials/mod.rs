//! Small trials of how a crowd moves: how soon it gets where it is going, and how much its bodies overlap meanwhile.

mod crossings;
mod crowd;
mod film;
mod people;
mod streams;

use std::cell::RefCell;
use std::rc::Rc;

pub use crossings::{HOME, Pair, corridor, crossroads, door, four_blocks, held_line, pair, ring, two_blocks};
pub use crowd::{Crowd, PATIENCE, SAMPLE};
pub use film::Film;
pub use people::{door_flow, walking_speed};
pub use streams::{Doors, blocked_door, funnel, giant, pile, street_flow, surround, two_doors};
use throng::{GroupSettings, Preset, WorldSettings};

/// What a trial is run with.
#[derive(Clone)]
pub struct Setup {
    /// Its seed also moves the starting places a little.
    pub world: WorldSettings,
    pub group: GroupSettings,
    /// What the number of agents along a side is multiplied by, and the width of each way.
    pub size: f32,
    pub width: f32,
    /// The last trial that was run with it.
    pub film: Rc<RefCell<Film>>,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            world: WorldSettings::default(),
            group: GroupSettings::default(),
            size: 1.0,
            width: 1.0,
            film: Rc::default(),
        }
    }
}

impl Setup {
    /// One of a cycle of setups with other tick rates, speeds, counts and widths. Larger crowds have wider ways.
    pub fn variant(seed: u64) -> Self {
        let pick = |values: &[f32]| values[seed as usize % values.len()];
        let [size, width] = [[1.0, 1.0], [0.8, 1.0], [1.1, 1.25], [1.0, 1.125], [0.9, 1.0]][seed as usize % 5];
        let tick_rate = pick(&[60.0, 30.0, 60.0, 20.0]) as u32;
        let world = WorldSettings { seed, tick_rate, ..WorldSettings::default() };
        let group = GroupSettings { speed: pick(&[4.0, 3.0, 4.5]), ..GroupSettings::default() };
        Self { world, group, size, width, film: Rc::default() }
    }

    /// The body and the free speed of the people in published experiments.
    pub fn for_people(mut self) -> Self {
        self.group = GroupSettings { radius: 0.2, speed: 1.34, ..self.group };
        self.group.apply_preset(Preset::Pedestrian);
        self
    }

    fn count(&self, usual: usize) -> usize {
        (usual as f32 * self.size).round() as usize
    }
}

/// What a trial found.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub seconds: f32,
    /// That over the time which the slowest agent would take alone, where each has a goal of its own.
    pub delay: f32,
    /// The share of agents that overlap a neighbour.
    pub overlap: f32,
}

pub type Trial = fn(&Setup) -> Outcome;

pub const TRIALS: [(&str, Trial); 10] = [
    ("two_blocks", two_blocks),
    ("four_blocks", four_blocks),
    ("corridor", corridor),
    ("door", door),
    ("crossroads", crossroads),
    ("ring", ring),
    ("funnel", funnel),
    ("pile", pile),
    ("blocked_door", blocked_door),
    ("giant", giant),
];
