//! Rounding a route's corners with Hermite curves, each as wide as the walls allow.

use glam::{Vec3, Vec3Swizzles};

use super::{Corner, Ground, Leg, Point};

/// The straight pieces that a curve is followed in.
const PIECES: usize = 4;
/// The widest curve reaches this many metres, or cells if that is more, before and after its corner.
const WIDEST: f32 = 2.0;
/// A curve that does not fit is halved this many times before the corner is left sharp.
const HALVINGS: usize = 4;
/// A turn whose cosine is above this needs no curve: about 6°.
const STRAIGHT: f32 = 0.995;

/// How a route turns at one corner.
pub(crate) struct Bend {
    points: [Vec3; PIECES + 1],
    count: usize,
    /// How far the curve reaches along each leg, and the cosine of the turn.
    pub reach: f32,
    pub cosine: f32,
}

impl Bend {
    pub fn at(corners: &[Corner], index: usize) -> Self {
        let corner = corners[index];
        let mut bend = Self { points: [corner.position; PIECES + 1], count: 1, reach: 0.0, cosine: -1.0 };
        let (Some(before), Some(after)) = (corners[..index].last(), corners.get(index + 1)) else { return bend };
        let legs = [corner.position - before.position, after.position - corner.position];
        let lengths = legs.map(|leg| leg.xz().length().max(1e-6));
        bend.cosine = legs[0].xz().dot(legs[1].xz()) / (lengths[0] * lengths[1]);
        if corner.round > 0 {
            bend.reach = 0.5 * lengths[0].min(lengths[1]) * f32::from(corner.round) / f32::from(u16::MAX);
            let [into, out] = [0, 1].map(|leg| legs[leg] * (bend.reach / lengths[leg]));
            // With tangents of twice the reach it stays within the triangle of its corner and its two ends.
            let point = |piece| hermite([-into, out], [into * 2.0, out * 2.0], piece as f32 / PIECES as f32);
            (bend.points, bend.count) = (std::array::from_fn(|piece| corner.position + point(piece)), PIECES + 1);
        }
        bend
    }

    /// The corner itself if it is sharp.
    pub fn points(&self) -> &[Vec3] {
        &self.points[..self.count]
    }
}

fn hermite(ends: [Vec3; 2], tangents: [Vec3; 2], t: f32) -> Vec3 {
    let (towards_end, rest) = (t * t * (3.0 - 2.0 * t), 1.0 - t);
    ends[0] * (1.0 - towards_end) + ends[1] * towards_end + (tangents[0] * rest - tangents[1] * t) * (t * rest)
}

impl Ground<'_> {
    /// Gives corner `index` the widest curve that is no nearer to a wall, and on no dearer floor, than the corner.
    pub(super) fn fit_curve(&self, corners: &mut [Corner], index: usize) {
        corners[index].round = 0;
        let walked = index > 0 && corners[index - 1..=index].iter().all(|corner| corner.onward == Leg::Walk);
        if !walked || index + 1 == corners.len() || Bend::at(corners, index).cosine > STRAIGHT {
            return;
        }
        let Some(point) = self.point(&corners[index]) else { return };
        let legs =
            [index - 1, index + 1].map(|other| corners[other].position.xz().distance(corners[index].position.xz()));
        let share = (2.0 * WIDEST * self.level.frame.cell.max(1.0) / legs[0].min(legs[1])).min(1.0);
        let own = f32::from(self.cost(point.cell)) + 1e-3;
        for halvings in 0..HALVINGS {
            corners[index].round = (share * f32::from(u16::MAX)) as u16 >> halvings;
            let curve = self.round(&point, &Bend::at(corners, index));
            if curve.is_some_and(|(dearest, squeezed)| dearest <= own && (!squeezed || self.is_tight(point.cell))) {
                return;
            }
        }
        corners[index].round = 0;
    }

    /// Follows the curve round `corner`, if it is clear. Returns the highest mean cost of any piece, and whether the
    /// body overlaps a wall on it.
    pub(super) fn round(&self, corner: &Point, bend: &Bend) -> Option<(f32, bool)> {
        let points = bend.points.map(|point| self.level.frame.flat(point));
        let (mut cell, mut dearest, mut squeezed) = (self.trace(corner.cell, corner.at, points[0])?, 0.0_f32, false);
        for piece in points[..bend.count].windows(2) {
            let walk = self.walk::<true>(cell, piece[0], piece[1])?;
            dearest = dearest.max(walk.cost / piece[0].distance(piece[1]).max(1e-6));
            (cell, squeezed) = (walk.end, squeezed || walk.squeezes > 0);
        }
        Some((dearest, squeezed))
    }
}
