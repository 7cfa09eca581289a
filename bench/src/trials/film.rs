//! Where every agent of a trial was at each sample, and what that shows.

use throng::Level;
use throng::glam::Vec3;

use super::{Outcome, SAMPLE};

/// Two bodies overlap if their centres are nearer than this share of their width.
const OVERLAP: f32 = 0.8;

#[derive(Clone, Default)]
pub struct Film {
    pub radius: f32,
    pub level: Option<Level>,
    /// Empty unless each agent has a goal of its own.
    pub goals: Vec<Vec3>,
    /// The first is of the start.
    pub frames: Vec<Vec<Vec3>>,
}

impl Film {
    /// Its length, and the overlap among those who have not yet been home.
    pub fn outcome(&self, is_home: impl Fn(usize, Vec3) -> bool) -> Outcome {
        let mut away = Vec::from_iter(0..self.frames[0].len());
        let mut samples = 0;
        let mut overlapping = 0;
        for places in &self.frames[1..] {
            away.retain(|&agent| !is_home(agent, places[agent]));
            let overlaps = self.overlaps(places);
            samples += away.len();
            overlapping += away.iter().filter(|&&agent| overlaps[agent]).count();
        }
        let seconds = (self.frames.len() - 1) as f32 * SAMPLE;
        Outcome { seconds, delay: f32::NAN, overlap: overlapping as f32 / samples as f32 }
    }

    /// For each of `places`, whether it overlaps another.
    pub(super) fn overlaps(&self, places: &[Vec3]) -> Vec<bool> {
        let least = OVERLAP * 2.0 * self.radius;
        let mut order = Vec::from_iter(0..places.len());
        order.sort_by(|&a, &b| places[a].x.total_cmp(&places[b].x));
        let mut overlaps = vec![false; places.len()];
        for (rank, &one) in order.iter().enumerate() {
            for &other in order[rank + 1..].iter().take_while(|&&other| places[other].x - places[one].x < least) {
                if places[one].distance(places[other]) < least {
                    overlaps[one] = true;
                    overlaps[other] = true;
                }
            }
        }
        overlaps
    }
}
