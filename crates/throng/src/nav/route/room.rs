//! What a walker that is under way asks of the ground: how much room there is, and whether its route can be amended.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{Corner, Ground, Leg};
use crate::level::Crossing;
use crate::math::lift;
use crate::nav::{Congestion, floor_of};

/// A route is tried for congestion at points this many cells apart.
const SAMPLE: f32 = 2.0;

impl Ground<'_> {
    /// Whether the middle of a body gets from `from` to `to` in a straight line, give or take `rise` in height.
    pub fn leads(&self, from: Vec3, to: Vec3, rise: f32) -> bool {
        let frame = &self.level.frame;
        let end =
            floor_of(self.level, from).and_then(|(cell, from)| self.trace(cell, frame.flat(from), frame.flat(to)));
        end.is_some_and(|end| (self.level.floor(end).height - to.y).abs() <= rise + 2.0 * self.level.settings.max_step)
    }

    /// How far a body of `radius` can go from `from` along `way`, up to `most`, clear of walls and of dearer floors.
    pub fn room(&self, from: Vec3, way: Vec2, radius: f32, most: f32) -> f32 {
        let Some((mut cell, from)) = floor_of(self.level, from) else { return 0.0 };
        let (frame, length) = (&self.level.frame, most + radius);
        let cost = self.cost(cell);
        for (way, share) in Crossing::new(frame.flat(from), frame.flat(from + lift(way * length, 0.0))) {
            match self.step(cell, way).filter(|&next| self.cost(next) <= cost) {
                None => return (share * length - radius).max(0.0),
                Some(next) if self.is_tight(next) && !self.is_tight(cell) => {
                    return (share * length - 0.5 * radius).clamp(0.0, most);
                }
                Some(next) => cell = next,
            }
        }
        most
    }

    /// Makes a route's last leg lead from `position` to `goal`, if that way is plain.
    pub fn move_end(&self, corners: &mut [Corner], position: Vec3, goal: Vec3) -> Option<()> {
        let [.., before, last] = corners else { return None };
        let start = Corner { position, round: 0, onward: Leg::Walk };
        let end = Corner { position: self.level.on_floor(self.level.floor_under(goal)?, goal), ..*last };
        let (from, to) = (self.point(&start)?, self.point(&end)?);
        self.plainly_between(&from, &to, [from.cell, to.cell]).filter(|walk| walk.squeezes == 0)?;
        *before = start;
        *last = end;
        Some(())
    }

    /// The cost in metres from `position` along `corners`, with each stretch times its congestion.
    pub fn congested_cost(&self, congestion: &Congestion, position: Vec3, corners: &[Corner]) -> f32 {
        let mut from = position;
        let mut cost = 0.0;
        for corner in corners {
            let length = from.xz().distance(corner.position.xz());
            let samples = (length * self.level.frame.scale / SAMPLE) as u32 + 1;
            for sample in 0..samples {
                let point = from.lerp(corner.position, (sample as f32 + 0.5) / samples as f32);
                let rate = self.level.floor_under(point + Vec3::Y).map_or(1.0, |cell| {
                    let factor = self.graph.sector(cell.into()).map_or(1.0, |sector| congestion.factor(sector));
                    factor * f32::from(self.cost(cell))
                });
                cost += rate * length / samples as f32;
            }
            from = corner.position;
        }
        cost
    }
}
