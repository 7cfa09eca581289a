//! Where a stream bears when another comes against it: to the right. That makes lanes, and a roundabout at a crossing.

use glam::Vec2;

use super::Scene;
use super::block::Block;
use crate::level::MAX_RUN;
use crate::math::{clamp, floor_small, max, min};

/// The opposition just ahead at which a stream begins to bear, and how much more makes it do so fully.
const LEAST_OPPOSITION: f32 = 1.3;
const FULL_OPPOSITION: f32 = 5.8;
/// In the open it bears this far for a stream just ahead, and for one far ahead. Each is the tangent of half the angle.
const NEAR_TURN: f32 = 0.5;
const FAR_TURN: f32 = 0.28;
/// Between walls it bears this much for each share of the width that it is left of its lane, within these limits.
const LANE: f32 = 0.85;
const LANE_GAIN: f32 = 6.0;
const LEAST_LANE_TURN: f32 = 0.27;
const MOST_LANE_TURN: f32 = 0.95;

/// The walls round an agent.
pub(super) struct Walls {
    /// The way to the nearest, in metres, or zero.
    pub nearest: Vec2,
    /// For each of the level's ways, the whole cells to a wall in four bits, and the rest of its own cell.
    runs: u32,
    beyond: [f32; 4],
}

impl Walls {
    #[inline(always)]
    pub fn of(scene: &Scene, block: &Block, lane: usize) -> Self {
        let [.., x, z] = block.shape[lane].to_le_bytes();
        let frame = &scene.level.frame;
        let at = frame.flat(block.position.get(lane));
        let inside = at - Vec2::new(floor_small(at.x) as f32, floor_small(at.y) as f32);
        let nearest = Vec2::new(f32::from(x as i8), f32::from(z as i8)) * frame.cell;
        Self { nearest, runs: block.runs[lane], beyond: [inside.x, 1.0 - inside.x, inside.y, 1.0 - inside.y] }
    }

    /// Where it is across a way that has a wall near, from 0 at the left to 1 at the right.
    #[inline(always)]
    fn place_across(&self, wish: Vec2) -> Option<f32> {
        let right = wish.perp();
        let way =
            if right.x.abs() > right.y.abs() { usize::from(right.x > 0.0) } else { 2 + usize::from(right.y > 0.0) };
        let room = |way: usize| (self.runs >> (4 * way) & u32::from(MAX_RUN)) as f32 + self.beyond[way];
        let (right, left) = (room(way), room(way ^ 1));
        (min(left, right) < f32::from(MAX_RUN)).then(|| left / (left + right))
    }
}

/// The turn from `wish` that an agent's stream takes, as the tangent of half the angle, and how much of a stream it
/// meets, from 0 to 1. `opposition` is what lies just ahead, and `oncoming` how much of a stream it meets far ahead.
#[inline(always)]
pub(super) fn of_stream(wish: Vec2, opposition: f32, oncoming: f32, walls: &Walls) -> (f32, f32) {
    let near = clamp((opposition - LEAST_OPPOSITION) / FULL_OPPOSITION, 0.0, 1.0);
    let strength = max(near, oncoming);
    if strength == 0.0 {
        return (0.0, 0.0);
    }
    let half = match walls.place_across(wish) {
        Some(across) => {
            let turn = (LANE - across) * LANE_GAIN;
            strength * clamp(turn, LEAST_LANE_TURN, MOST_LANE_TURN)
        }
        None => max(near * NEAR_TURN, oncoming * FAR_TURN),
    };
    (half, strength)
}
