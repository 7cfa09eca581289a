//! Culling for a view that is a little wider than a camera's, so that one answer lasts until the next tick.

use super::eye::Eye;

/// A view is padded for this many times the motion that is expected.
const SAFETY: f32 = 1.5;
/// The most frames that it is padded for.
const MOST_FRAMES: u32 = 4;
/// A camera that needs more than this is culled for on every frame. Agents appear half a metre before they come round
/// a corner, so a camera cannot go much farther unnoticed.
const WIDEST: Padding = Padding { turn: 0.15, travel: 0.75, zoom: 0.05 };

/// How far cameras may move.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Padding {
    /// In radians, in metres, and as a share of the zoom.
    pub(super) turn: f32,
    pub(super) travel: f32,
    zoom: f32,
}

impl Padding {
    const BOUNDLESS: Self = Self { turn: f32::MAX, travel: f32::MAX, zoom: f32::MAX };

    /// The least with which `before` sees all that `after` does.
    fn between(before: &[Eye], after: &[Eye]) -> Self {
        if before.len() != after.len() {
            return Self::BOUNDLESS;
        }
        let mut padding = Self::default();
        for (before, after) in before.iter().zip(after) {
            for (old, new) in before.planes.iter().zip(after.planes) {
                let change = new - *old;
                padding.turn = padding.turn.max(change.truncate().length());
                padding.travel = padding.travel.max(change.dot(before.position.extend(1.0)).abs());
            }
            padding.travel = padding.travel.max(before.position.distance(after.position));
            padding.zoom = padding.zoom.max((after.zoom - before.zoom).abs() / before.zoom.max(1e-6));
        }
        padding
    }

    fn covers(self, other: Self) -> bool {
        self.turn >= other.turn && self.travel >= other.travel && self.zoom >= other.zoom
    }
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
        self.padding.covers(Padding::between(&self.culled, eyes))
    }

    /// What lasts for `frames` more frames, unless the cameras move too fast for that.
    fn padding_for(&self, frames: u32) -> Option<Padding> {
        let Padding { turn, travel, zoom } = self.motion;
        let factor = SAFETY * frames.min(MOST_FRAMES) as f32;
        // Rounding moves the planes of a camera that only turns, and turns those of one that only moves.
        let least = if self.motion == Padding::default() { 0.0 } else { 1e-3 };
        let padding = Padding { turn: turn * factor + least, travel: travel * factor + 20.0 * least, zoom: zoom * factor };
        (frames > 0 && WIDEST.covers(padding)).then_some(padding)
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
        self.padding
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
            let (before, padding) = culled;
            let points = (0..600).map(|step| eye.position + Quat::from_rotation_y(step as f32) * Vec3::Z * step as f32);
            for point in points.filter(|&point| eye.depth(point) >= 0.0) {
                assert!(before.depth(point) + padding.turn * point.distance(before.position) + padding.travel > -1e-3);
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
