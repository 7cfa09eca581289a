//! What is seen from each eye that lifts the fog. A view is traced once, in its turn, and again after an edit near it.

use std::collections::{BTreeMap, VecDeque};

use glam::{IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::FogGrid;
use crate::error::{Invalid, require};
use crate::level::{Area, Level};
use crate::math::{is_position, lift};
use crate::workers::Workers;

/// The farthest that anyone sees, in cells. A row of what it sees is then one word.
pub(super) const FARTHEST: i32 = 31;
/// A cell is seen if the point this many metres above its middle is.
pub(super) const LOOKED_AT: f32 = 1.0;
/// Past this many views, those that are not wanted are forgotten.
const KEPT: usize = 8192;

/// A cell, the bits of an eye in it, and those of a range in cells.
pub(super) type ViewKey = ([u32; 2], [u32; 3], u32);

#[derive(Clone, Serialize, Deserialize)]
struct View {
    /// For each row in range of the eye, a bit for each cell from [`FARTHEST`] to its left.
    rows: Vec<u64>,
    is_stale: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Views {
    traced: BTreeMap<ViewKey, View>,
    /// Those that are to be traced, each with the team that wants it.
    waiting: VecDeque<(u8, ViewKey)>,
}

fn range_of(key: &ViewKey) -> f32 {
    f32::from_bits(key.2)
}

impl Views {
    /// The rows of a view, if it has ever been traced.
    pub(super) fn rows(&self, key: &ViewKey) -> Option<&[u64]> {
        self.traced.get(key).map(|view| &view.rows[..])
    }

    /// The rows that it would have with no walls.
    pub(super) fn disc(key: &ViewKey) -> Vec<u64> {
        let range = range_of(key);
        let row = |z: i32| {
            let half = (range * range - (z * z) as f32).max(0.0).sqrt() as i32;
            ((1 << (2 * half + 1)) - 1) << (FARTHEST - half)
        };
        (-(range as i32)..=range as i32).map(row).collect()
    }

    /// Lists those of the `wanted` that need tracing. The teams take turns.
    pub(super) fn want(&mut self, wanted: &[(u8, Vec<ViewKey>)]) {
        let mut waiting = Vec::new();
        for (team, keys) in wanted {
            let due = keys.iter().filter(|key| self.traced.get(key).is_none_or(|view| view.is_stale));
            waiting.extend(due.enumerate().map(|(turn, &key)| (turn, *team, key)));
        }
        waiting.sort_unstable();
        self.waiting = waiting.into_iter().map(|(_, team, key)| (team, key)).collect();
        let keys = wanted.iter().flat_map(|(_, keys)| keys);
        if self.traced.len() > KEPT.max(2 * keys.clone().count()) {
            self.traced = keys.filter_map(|key| self.traced.remove_entry(key)).collect();
        }
    }

    /// Traces those that wait, until about `budget` cells have been looked at. Returns them.
    pub(super) fn trace(
        &mut self,
        level: &Level,
        grid: &FogGrid,
        budget: usize,
        workers: &Workers,
    ) -> Vec<(u8, ViewKey)> {
        let mut due = Vec::new();
        let mut cells = 0;
        while cells < budget
            && let Some((team, key)) = self.waiting.pop_front()
        {
            cells += (std::f32::consts::PI * range_of(&key) * range_of(&key)) as usize + 1;
            due.push((team, key));
        }
        if !due.is_empty() {
            let views = workers.map(&due, |&(_, key)| View { rows: trace(level, grid, key), is_stale: false });
            self.traced.extend(due.iter().map(|&(_, key)| key).zip(views));
        }
        due
    }

    /// Has those traced again that the cells of `area` may have a part in.
    pub fn outdate(&mut self, level: &Level, grid: &FogGrid, area: Area) {
        let space = level.frame.space_over(area);
        for (key, view) in &mut self.traced {
            let middle = lift(grid.middle(UVec2::from(key.0).as_ivec2()), 0.0);
            view.is_stale |= space.nearest(middle).xz().distance(middle.xz()) <= (range_of(key) + 2.0) * grid.cell;
        }
    }

    pub(super) fn validate(&self, grid: &FogGrid) -> Result<(), Invalid> {
        let is_possible = |key: &ViewKey| {
            UVec2::from(key.0).cmplt(grid.size).all()
                && is_position(key.1.map(f32::from_bits).into())
                && (0.0..=FARTHEST as f32).contains(&range_of(key))
        };
        let mut keys = self.traced.keys().chain(self.waiting.iter().map(|(_, key)| key));
        require(keys.all(is_possible), "a view lies in its fog")?;
        require(self.traced.values().all(|view| view.rows.len() <= 2 * FARTHEST as usize + 1), "a view is in range")
    }
}

/// Whether the cell with this `middle` is seen from `eye`. A wall's own cell is, if the line ends in that.
fn is_in_sight(level: &Level, eye: Vec3, middle: Vec2, half_cell: f32) -> bool {
    let level_with_eye = lift(middle, if level.is_flat() { 0.0 } else { eye.y });
    let gap = level.gap(level.frame.column(level_with_eye), level_with_eye.y);
    let height = match gap {
        Some(gap) if gap.bottom.is_finite() => (gap.bottom + LOOKED_AT).min(0.5 * (gap.bottom + gap.top)),
        Some(_) => eye.y,
        None => level.lowest_open(level_with_eye) + LOOKED_AT,
    };
    let to = lift(middle, height);
    let ends_in_it = |share: f32| (eye.lerp(to, share).xz() - middle).abs().max_element() <= 1.01 * half_cell;
    level.cast(eye, to).is_none_or(|share| gap.is_none() && ends_in_it(share))
}

fn trace(level: &Level, grid: &FogGrid, (cell, eye, range): ViewKey) -> Vec<u64> {
    let (cell, eye, range) = (UVec2::from(cell).as_ivec2(), Vec3::from(eye.map(f32::from_bits)), f32::from_bits(range));
    let is_seen = |offset: IVec2| {
        let other = cell + offset;
        offset.as_vec2().length_squared() <= range * range
            && other.cmpge(IVec2::ZERO).all()
            && other.cmplt(grid.size.as_ivec2()).all()
            && (offset == IVec2::ZERO || is_in_sight(level, eye, grid.middle(other), 0.5 * grid.cell))
    };
    let reach = range as i32;
    let row =
        |z: i32| (-reach..=reach).filter(|&x| is_seen(IVec2::new(x, z))).fold(0, |row, x| row | 1 << (x + FARTHEST));
    (-reach..=reach).map(row).collect()
}
