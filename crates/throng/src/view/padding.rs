//! Culling for all that a camera will see if it goes on moving as it does, so that one answer lasts until the next tick.

use glam::{Vec3, Vec4};

use super::eye::Eye;

/// A camera is expected to move up to this many times as far as it would at its present pace.
const SAFETY: f32 = 1.5;
/// The most frames that it is followed ahead.
const MOST_FRAMES: u32 = 4;
/// It may stray from that by this many radians, metres, and share of its zoom.
pub(super) const TURN: f32 = 0.01;
pub(super) const TRAVEL: f32 = 0.1;
const ZOOM: f32 = 0.03;
/// One that would turn or travel farther than this is culled for on every frame.
const WIDEST: [f32; 2] = [0.3, 4.0];

/// How each side of each camera's view is expected to move. Empty if none is.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct Padding(Vec<[Vec4; 6]>);

impl Padding {
    fn between(before: &[Eye], after: &[Eye]) -> Self {
        let change =
            |(before, after): (&Eye, &Eye)| std::array::from_fn(|side| after.planes[side] - before.planes[side]);
        Self(if before == after { Vec::new() } else { before.iter().zip(after).map(change).collect() })
    }

    /// The sides that the view of camera `number` will have at the end.
    #[inline(always)]
    pub(super) fn later_sides(&self, number: usize, eye: &Eye) -> Option<[Vec4; 6]> {
        let changes = self.0.get(number)?;
        Some(std::array::from_fn(|side| eye.planes[side] + changes[side]))
    }

    /// How far `point` is inside all that camera `number` may see; negative outside.
    pub(super) fn depth(&self, number: usize, eye: &Eye, point: Vec3) -> f32 {
        let Some(later) = self.later_sides(number, eye) else { return eye.depth(point) };
        let depths = eye
            .planes
            .iter()
            .zip(later)
            .map(|(now, later)| now.dot(point.extend(1.0)).max(later.dot(point.extend(1.0))));
        depths.fold(f32::MAX, f32::min) + TURN * point.distance(eye.position) + TRAVEL
    }

    /// Whether `after` has moved from `before` as expected.
    fn covers(&self, before: &[Eye], after: &[Eye]) -> bool {
        let covers = |((before, after), expected): ((&Eye, &Eye), &[Vec4; 6])| {
            let is_side_covered = |side: usize| {
                let [change, expected] =
                    [after.planes[side] - before.planes[side], expected[side]].map(|it| scaled(it, before));
                let share = (change.dot(expected) / expected.length_squared().max(1e-9)).clamp(0.0, 1.0);
                let strayed = change - expected * share;
                strayed.truncate().length() <= 1.0 && strayed.w.abs() <= 1.0
            };
            (after.zoom - before.zoom).abs() <= ZOOM * before.zoom && (0..6).all(is_side_covered)
        };
        let are_alike = before.len() == after.len() && before.len() == self.0.len();
        before == after || (are_alike && before.iter().zip(after).zip(&self.0).all(covers))
    }
}

/// The change of a side as a turn about `eye` and a shift, each over what is allowed for straying.
fn scaled(change: Vec4, eye: &Eye) -> Vec4 {
    (change.truncate() / TURN).extend(change.dot(eye.position.extend(1.0)) / TRAVEL)
}

/// Follows the cameras from frame to frame, and says when agents must be culled again.
#[doc(hidden)]
#[derive(Default)]
pub struct CullingSchedule {
    /// What was last culled for.
    culled: Vec<Eye>,
    padding: Padding,
    /// The cameras of the last frame, and how far they had moved in it.
    last: Vec<Eye>,
    motion: Padding,
    /// The frames since the world last changed, and between its last two changes.
    frames: u32,
    interval: u32,
}

impl CullingSchedule {
    pub fn note_frame(&mut self, eyes: &[Eye]) {
        self.motion = Padding::between(&self.last, eyes);
        eyes.clone_into(&mut self.last);
        self.frames = self.frames.saturating_add(1);
    }

    pub fn note_change(&mut self) {
        self.interval = std::mem::take(&mut self.frames);
    }

    /// Whether all that `eyes` see was kept by the last culling.
    pub fn covers(&self, eyes: &[Eye]) -> bool {
        self.padding.covers(&self.culled, eyes)
    }

    /// What lasts for `frames` more frames, unless the cameras move too fast for that.
    fn padding_for(&self, frames: u32) -> Option<Padding> {
        let factor = SAFETY * frames.min(MOST_FRAMES) as f32;
        let padding = Padding(self.motion.0.iter().map(|changes| changes.map(|change| change * factor)).collect());
        let is_slight = |(changes, eye): (&[Vec4; 6], &Eye)| {
            let is_slight = |&change: &Vec4| {
                change.truncate().length() <= WIDEST[0] && scaled(change, eye).w.abs() * TRAVEL <= WIDEST[1]
            };
            changes.iter().all(is_slight)
        };
        (frames > 0 && padding.0.iter().zip(&self.last).all(is_slight)).then_some(padding)
    }

    /// Whether culling before the cameras have moved in this frame is likely to last.
    pub fn can_cull_early(&self) -> bool {
        self.padding_for(self.interval).is_some()
    }

    /// Returns the padding to cull with. If it `is_early`, the cameras have yet to move in this frame.
    pub fn begin(&mut self, eyes: &[Eye], is_early: bool) -> Padding {
        eyes.clone_into(&mut self.culled);
        let frames = (self.interval + u32::from(is_early)).saturating_sub(self.frames.saturating_add(1));
        self.padding = self.padding_for(frames).unwrap_or_default();
        self.padding.clone()
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;

    /// A camera with a square view, after `frame` frames of walking and turning.
    fn eye_at(frame: u32, turn: f32) -> Eye {
        let position = Vec3::new(500.0 + 0.08 * frame as f32, 2.0, -300.0);
        let rotation = Quat::from_rotation_y(turn * frame as f32);
        let normals = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::X, Vec3::Y];
        let normals = normals.map(|side| rotation * (side + Vec3::Z).normalize());
        Eye { planes: normals.map(|normal| normal.extend(-normal.dot(position))), position, parallel: None, zoom: 1.0 }
    }

    /// How often 60 frames are culled, if the world changes on every third.
    fn cullings(turn: f32) -> usize {
        let mut schedule = CullingSchedule::default();
        let mut culled = (eye_at(0, turn), Padding::default());
        let is_culled = |frame: u32| {
            let eye = eye_at(frame, turn);
            schedule.note_frame(&[eye]);
            if frame.is_multiple_of(3) {
                schedule.note_change();
            }
            let is_due = frame.is_multiple_of(3) || !schedule.covers(&[eye]);
            if is_due {
                culled = (eye, schedule.begin(&[eye], false));
            }
            let (before, padding) = &culled;
            let points = (0..600).map(|step| eye.position + Quat::from_rotation_y(step as f32) * Vec3::Z * step as f32);
            for point in points.filter(|&point| eye.depth(point) >= 0.0) {
                assert!(padding.depth(0, before, point) > -1e-3);
            }
            is_due
        };
        (0..66).map(is_culled).skip(6).filter(|&is_culled| is_culled).count()
    }

    #[test]
    fn a_steady_camera_is_culled_for_once_a_tick_and_misses_nothing() {
        assert_eq!([0.0, 0.015, 0.3].map(cullings), [20, 20, 60]);
    }
}
