//! Giving a crowded corner a wider berth. All routes round one wall share its corner, and would queue there in single
//! file.

use glam::Vec3;

use super::join::Place;
use super::{Corner, Ground, Leg, Point};

/// Only a corner within this many metres is moved, and the way after it is kept from this many cells on.
const NEAR: f32 = 14.0;
const REJOIN: f32 = 16.0;

impl Ground<'_> {
    /// For a body at `position` that heads for corner `index`: drops that corner if it can see past it, or else moves
    /// it away from its wall, by the first of `steps` if that is to the right and the second if not. Streams that meet
    /// then keep to their own sides. Returns whether the route has changed; it then leads from `position` to `index`.
    pub fn widen(&self, corners: &mut Vec<Corner>, index: usize, position: Vec3, steps: [f32; 2]) -> Option<()> {
        let &[before, own, after] = corners.get(index.checked_sub(1)?..index + 2)? else { return None };
        if [before, own].iter().any(|corner| corner.onward != Leg::Walk) || own.position.distance(position) > NEAR {
            return None;
        }
        let (from, corner) = (self.point(&Corner { position, ..before })?, self.point(&own)?);
        let share = REJOIN * self.level.frame.cell / own.position.distance(after.position);
        let to = if share < 0.5 { self.point_at(corners, Place(index, share))? } else { self.point(&after)? };
        let floors = [from.cell, corner.cell];
        let is_plain = |from: &Point, to: &Point| self.plainly_between(from, to, floors).is_some();
        let wider = if is_plain(&from, &to) {
            None
        } else {
            let (into, out) = ((corner.at - from.at).normalize_or_zero(), (to.at - corner.at).normalize_or_zero());
            let step = steps[usize::from(into.perp_dot(out) > 0.0)] * self.level.frame.scale;
            let at =
                self.level.frame.flat(self.position(corner.cell, corner.at + (into - out).try_normalize()? * step));
            let wider = Point { cell: self.walk::<true>(corner.cell, corner.at, at)?.end, at, ..corner };
            Some(Some(wider).filter(|wider| step > 0.0 && is_plain(&from, wider) && is_plain(wider, &to))?)
        };
        let points = wider.into_iter().chain((share < 0.5).then_some(to));
        corners[index - 1] = Corner { position, round: 0, onward: Leg::Walk };
        corners.splice(index..=index, points.map(|point| self.corner(&point)));
        corners[index].round = 0;
        (index + 1..corners.len().min(index + 3)).for_each(|index| self.fit_curve(corners, index));
        Some(())
    }
}
