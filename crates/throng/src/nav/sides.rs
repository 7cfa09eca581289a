//! The sides of a roof or a fort: the sectors that border on what keeps a body from its goal.

use glam::{Vec3, Vec3Swizzles};

use super::graph::Graph;
use crate::agents::Movement;
use crate::level::{Area, Level};

/// A side is at most this many metres from the goal.
const FARTHEST: f32 = 32.0;
const MOST_SIDES: usize = 64;
/// The line from a side to the goal is tried at points this many cells apart.
const SAMPLE: f32 = 6.0;

/// The sectors that are joined to `nearest`, which is `least` from `goal`, and are not much farther. There are none
/// unless they lie round the goal.
pub(super) fn round(level: &Level, graph: &Graph, goal: Vec3, nearest: u32, least: f32) -> Vec<u32> {
    if graph.class.movement == Movement::Fly || least > FARTHEST {
        return Vec::new();
    }
    let range = (2.0 * least + 2.0).min(FARTHEST);
    let islands = &graph.islands().of_sector;
    let around = graph.islands().bounds[islands[nearest as usize] as usize];
    if around.nearest(goal).xz() != goal.xz() {
        return Vec::new();
    }
    let is_joined = |sector: u32| islands[sector as usize] == islands[nearest as usize];
    // Otherwise a body could still get nearer.
    let is_last_before_goal = |sector: u32, start: Vec3| {
        let samples = (start.xz().distance(goal.xz()) * level.frame.scale / SAMPLE) as u32 + 1;
        (1..=samples).all(|sample| {
            let column = level.frame.column(start.lerp(goal, sample as f32 / samples as f32));
            let mut sectors = level.floors_in(column).filter_map(|(cell, _)| graph.sector(cell.into()));
            sectors.all(|other| other == sector || !is_joined(other))
        })
    };
    let is_side = |&sector: &u32| {
        let start = graph.sectors[sector as usize].bounds.nearest(goal);
        is_joined(sector) && start.distance(goal) <= range && is_last_before_goal(sector, start)
    };
    let column = level.frame.column(goal);
    let area = Area { min: column, max: column }.grown((range * level.frame.scale) as i32 + 1);
    let sectors = level.frame.chunks_in(area).flat_map(|chunk| graph.parts[chunk as usize].ids.iter().copied());
    sectors.filter(is_side).take(MOST_SIDES).collect()
}
