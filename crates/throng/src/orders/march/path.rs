//! The line that a march follows, with the room on each side of it.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::error::{Invalid, require};
use crate::math::{clamp, is_length, is_position, lift};
use crate::nav::Ground;

const MOST_SAMPLES: f32 = 4096.0;
/// Before a gap the room shrinks by this many metres for each metre ahead, and after it grows so.
const FUNNEL: f32 = 0.6;
/// Room is looked for this many metres to each side at most. That much counts as any amount.
const WIDEST: f32 = 48.0;
const OPEN: f32 = 1e5;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Sample {
    position: Vec3,
    /// The unit direction of the line, smoothed.
    ahead: Vec2,
    /// To the left and to the right.
    room: [f32; 2],
}

/// Distances along it count from the start of the route. It goes on straight beyond both ends.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct MarchPath {
    samples: Vec<Sample>,
    /// The distance between two samples, that of the first before the start, and the length of the route.
    pub step: f32,
    before: f32,
    pub length: f32,
    /// The samples before this one have their room. The rest are measured as the march comes near.
    measured: usize,
}

/// The size of what marches.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Extent {
    /// The widest body's radius, and the distance of the farthest place from the line's end.
    pub radius: f32,
    pub reach: f32,
}

impl MarchPath {
    /// The path through `points`. With no `ground` nothing is in the way.
    pub fn new(points: &[Vec3], ground: Option<&Ground>, extent: Extent, fallback: Vec2) -> Self {
        let length: f32 = points.windows(2).map(|leg| leg[0].xz().distance(leg[1].xz())).sum();
        // Close enough that no wall lies between two of them unseen.
        let finest = ground.map_or(extent.reach, |ground| ground.level.frame.cell).max(extent.radius);
        let coarsest = finest.max((length + 2.0 * extent.reach) / MOST_SAMPLES);
        let legs = (length / coarsest).ceil().max(1.0);
        let step = (length / legs).max(0.5 * coarsest);
        let mut positions = resample(points, length / legs, legs as usize);

        let window = ((0.5 * extent.reach / step) as usize).max(2);
        let last = positions.len() - 1;
        let way = |from: usize, to: usize| (positions[to] - positions[from]).xz().normalize_or(fallback);
        let (backwards, forwards) = (-way(0, window.min(last)), way(last.saturating_sub(window), last));
        let beyond = |end: Vec3, way: Vec2| {
            let room = ground.map_or(extent.reach, |ground| ground.room(end, way, extent.radius, extent.reach));
            (1..=(room / step).ceil() as usize).map(move |count| end + lift(way * room.min(count as f32 * step), 0.0))
        };
        let head = Vec::from_iter(beyond(positions[0], backwards).rev());
        let tail = beyond(positions[last], forwards);
        let before = head.len();
        positions.splice(..0, head);
        positions.extend(tail);

        let sample = |(index, &position): (usize, &Vec3)| {
            let [from, to] = [index.saturating_sub(window), (index + window).min(positions.len() - 1)];
            let ahead = match index {
                _ if index <= before => -backwards,
                _ if index >= before + last => forwards,
                _ => (positions[to] - positions[from]).xz().normalize_or(forwards),
            };
            Sample { position, ahead, room: [OPEN; 2] }
        };
        let samples = positions.iter().enumerate().map(sample).collect();
        Self { samples, step, before: before as f32 * step, length: legs * step, measured: 0 }
    }

    /// Measures the room as far ahead as it matters to ranks whose pivot is at `distance`, where that is not known yet.
    pub fn measure(&mut self, ground: &Ground, extent: Extent, distance: f32) {
        let most = (2.0 * extent.reach).min(WIDEST);
        let end = self.locate(distance + extent.reach + most / FUNNEL).0 + 2;
        let narrowing = FUNNEL * self.step;
        for index in self.measured..end {
            let Sample { position, ahead, .. } = self.samples[index];
            for (side, way) in [-ahead.perp(), ahead.perp()].into_iter().enumerate() {
                let found = ground.room(position, way, extent.radius, most);
                let behind = index.checked_sub(1).map_or(OPEN, |last| self.samples[last].room[side] + narrowing);
                let mut room = behind.min(if found < most { found } else { OPEN });
                self.samples[index].room[side] = room;
                for earlier in self.samples[..index].iter_mut().rev() {
                    room += narrowing;
                    if earlier.room[side] <= room {
                        break;
                    }
                    earlier.room[side] = room;
                }
            }
        }
        self.measured = self.measured.max(end);
    }

    /// After an edit, has the room measured again from `distance` on.
    pub fn forget_room(&mut self, distance: f32) {
        self.measured = self.measured.min(self.locate(distance).0);
    }

    /// Whether the route can still be walked from `distance` on.
    pub fn is_open(&self, ground: &Ground, distance: f32) -> bool {
        let [first, last] = [distance.max(0.0), self.length].map(|distance| self.locate(distance).0);
        let is_floor = |sample: &Sample| ground.leads(sample.position, sample.position, 0.0);
        self.samples[first.min(last)..=last].iter().all(is_floor)
    }

    /// The sample before `distance`, and the share of the way to the next.
    #[inline]
    fn locate(&self, distance: f32) -> (usize, f32) {
        let place = clamp((distance + self.before) / self.step, 0.0, (self.samples.len() - 1) as f32);
        let index = (place as usize).min(self.samples.len() - 2);
        (index, place - index as f32)
    }

    pub fn ahead(&self, distance: f32) -> Vec2 {
        let (index, share) = self.locate(distance);
        self.samples[index].ahead.lerp(self.samples[index + 1].ahead, share).normalize_or(self.samples[index].ahead)
    }

    /// The point that is `offset` along it and to its right. A rank that spans `flanks` moves aside or closes up to fit.
    #[inline]
    pub fn station(&self, offset: Vec2, [leftmost, rightmost]: [f32; 2]) -> Vec3 {
        let (index, share) = self.locate(offset.x);
        let (first, second) = (&self.samples[index], &self.samples[index + 1]);
        let [left, right] = [0, 1].map(|side| first.room[side] + (second.room[side] - first.room[side]) * share);
        let width = rightmost - leftmost;
        let scale = if left + right < width { (left + right) / width } else { 1.0 };
        let edge = (leftmost * scale).min(right - width * scale).max(-left);
        let aside = first.ahead.lerp(second.ahead, share).perp() * (edge + (offset.y - leftmost) * scale);
        first.position.lerp(second.position, share) + lift(aside, 0.0)
    }

    pub fn validate(&self) -> Result<(), Invalid> {
        let is_possible = |sample: &Sample| {
            is_position(sample.position) && sample.ahead.length() < 1.01 && sample.room.into_iter().all(is_length)
        };
        require(self.samples.len() >= 2 && self.samples.iter().all(is_possible), "a march's path lies in range")?;
        require(self.measured <= self.samples.len(), "a march's path is measured no farther than it goes")?;
        require(
            self.step > 1e-4 && [self.step, self.before, self.length].into_iter().all(is_length),
            "a march's path has a length",
        )
    }
}

/// The ends of `legs` stretches of length `step` along `points`.
fn resample(points: &[Vec3], step: f32, legs: usize) -> Vec<Vec3> {
    let mut positions = Vec::with_capacity(legs + 1);
    let mut start = 0.0;
    for leg in points.windows(2) {
        let length = leg[0].xz().distance(leg[1].xz());
        while positions.len() < legs && positions.len() as f32 * step < start + length {
            positions.push(leg[0].lerp(leg[1], (positions.len() as f32 * step - start) / length));
        }
        start += length;
    }
    positions.resize(legs + 1, points[points.len() - 1]);
    positions
}
