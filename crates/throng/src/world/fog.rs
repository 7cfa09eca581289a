//! Fog of war: for each team that has one, the cells of a grid that it sees and that it has ever seen.
//!
//! Of all who look from one cell, the one that sees farthest stands for the rest. What is seen from an eye is traced
//! once and kept, so a refresh mostly joins rows of bits. Tracing has a budget, and a view that waits for it shows what
//! was seen there before.

use std::collections::BTreeMap;

use glam::{IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::fog_views::{FARTHEST, LOOKED_AT, ViewKey, Views};
use super::{SavedState, World};
use crate::agents::{Body, EYE_HEIGHT, Flags, TEAMS};
use crate::combat::body_of;
use crate::error::{Error, Invalid, check_position, require};
use crate::id::{AgentId, GoalId};
use crate::level::Level;
use crate::math::lift;
use crate::time::per_tick;

/// The seconds between refreshes.
const REFRESH: f32 = 0.2;
/// The most cells along a side, and those that cover the endless plane round its origin.
const MOST_CELLS: f32 = 2048.0;
const PLANE_CELLS: u32 = 512;
/// The height of an eye is rounded up to this many metres.
const EYE_STEP: f32 = 0.5;
/// The cells that are traced in a sixtieth of a second.
const TRACE_BUDGET: usize = 6000;

/// Where the cells of the fog lie on the ground plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FogGrid {
    /// The corner of the first cell.
    pub origin: Vec2,
    /// The side of a cell.
    pub cell: f32,
    /// How many there are along x and z.
    pub size: UVec2,
}

impl FogGrid {
    fn over(level: &Level, cell: f32) -> Self {
        if level.is_endless() {
            return Self {
                origin: Vec2::splat(-0.5 * PLANE_CELLS as f32 * cell),
                cell,
                size: UVec2::splat(PLANE_CELLS),
            };
        }
        let bounds = level.frame.bounds();
        let extent = (bounds.max - bounds.min).xz();
        let cell = cell.max(extent.max_element() / MOST_CELLS);
        let size = (extent / cell).ceil().clamp(Vec2::ONE, Vec2::splat(MOST_CELLS)).as_uvec2();
        Self { origin: bounds.min.xz(), cell, size }
    }

    #[inline]
    fn cell_at(&self, point: Vec3) -> Option<UVec2> {
        let place = (point.xz() - self.origin) / self.cell;
        (place.cmpge(Vec2::ZERO) & place.cmplt(self.size.as_vec2())).all().then(|| place.as_uvec2())
    }

    pub(super) fn middle(&self, cell: IVec2) -> Vec2 {
        self.origin + (cell.as_vec2() + 0.5) * self.cell
    }

    /// The words of a row of bits.
    fn stride(&self) -> usize {
        self.size.x.div_ceil(64) as usize
    }

    fn words(&self) -> usize {
        self.stride() * self.size.y as usize
    }

    /// Visits each word that the `rows` of a view from `cell` have bits in.
    fn for_words(&self, cell: UVec2, rows: &[u64], mut visit: impl FnMut(usize, u64)) {
        let (stride, left) = (self.stride() as i32, cell.x as i32 - FARTHEST);
        for (z, &row) in (cell.y as i32 - rows.len() as i32 / 2..).zip(rows).filter(|(_, row)| **row != 0) {
            let bits = u128::from(row) << left.rem_euclid(64);
            for (word, bits) in (left.div_euclid(64)..).zip([bits as u64, (bits >> 64) as u64]) {
                if bits != 0 && (0..stride).contains(&word) && (0..self.size.y as i32).contains(&z) {
                    visit((z * stride + word) as usize, bits);
                }
            }
        }
    }

    #[inline]
    fn has(&self, bits: &[u64], cell: UVec2) -> bool {
        bits[cell.y as usize * self.stride() + cell.x as usize / 64] >> (cell.x % 64) & 1 != 0
    }
}

/// What a team knows of a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Visibility {
    /// It has never seen it.
    Unexplored,
    /// It has, but does not now.
    Explored,
    /// It sees it.
    Seen,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Fog {
    pub grid: FogGrid,
    /// The bits of what each team sees, and has explored.
    pub teams: BTreeMap<u8, [Vec<u64>; 2]>,
    /// Rises whenever any of them changes.
    pub revision: u64,
    pub views: Views,
}

impl Fog {
    /// A team with no fog sees all.
    #[inline]
    pub fn sees(&self, team: u8, point: Vec3) -> bool {
        let sees = |[seen, _]: &[Vec<u64>; 2]| self.grid.cell_at(point).is_some_and(|cell| self.grid.has(seen, cell));
        self.teams.get(&team).is_none_or(sees)
    }

    /// A snapshot has no views.
    pub fn update_snapshot(&self, copy: &mut Self) {
        copy.grid = self.grid;
        copy.teams.clone_from(&self.teams);
        copy.revision = self.revision;
    }

    pub fn validate(&self) -> Result<(), Invalid> {
        self.views.validate(&self.grid)?;
        let FogGrid { origin, cell, size } = self.grid;
        let is_laid = cell > 0.0 && cell.is_finite() && origin.is_finite() && size.max_element() <= MOST_CELLS as u32;
        let fits = |(&team, bits): (&u8, &[Vec<u64>; 2])| {
            team < TEAMS && bits.iter().all(|own| own.len() == self.grid.words())
        };
        require(self.teams.is_empty() || (is_laid && self.teams.iter().all(fits)), "the fog has its cells")
    }
}

/// Someone who lifts the fog.
#[derive(Clone, Copy)]
struct Lookout {
    eye: Vec3,
    range: f32,
}

impl World {
    /// The agents, targets and towers of `team` that see anything.
    fn lookouts(&self, team: u8, mut visit: impl FnMut(Lookout)) {
        let SavedState { groups, store, goals, combat, .. } = &self.state;
        let sight = |group: &crate::agents::Group| {
            let own = &group.settings;
            if own.team == team && !own.pickup {
                (own.senses.vision_range, EYE_HEIGHT * own.height)
            } else {
                (0.0, 0.0)
            }
        };
        let sights = Vec::from_iter(groups.all().iter().map(sight));
        if groups.peopled().any(|group| sight(group).0 > 0.0) {
            for body in store.runs(usize::MAX).flat_map(|run| run.0) {
                let (range, height) = sights[body.group.index()];
                if range > 0.0 && !body.flags.has(Flags::GONE) {
                    visit(Lookout { eye: body.position + Vec3::Y * height, range });
                }
            }
        }
        for (_, goal) in goals.of(GoalId::ANY).filter(|(_, goal)| goal.team == team && goal.vision_range > 0.0) {
            let body = body_of(goal);
            visit(Lookout {
                eye: self.clear_of_walls(body.feet + Vec3::Y * (EYE_HEIGHT * body.height)),
                range: goal.vision_range,
            });
        }
        for tower in combat.towers.values().map(|tower| &tower.settings) {
            if tower.team == team && tower.enabled && tower.vision_range > 0.0 {
                visit(Lookout {
                    eye: self.clear_of_walls(self.level.eye_at(tower.position)),
                    range: tower.vision_range,
                });
            }
        }
    }

    /// A building looks from its roof, or on a flat level from beside it.
    fn clear_of_walls(&self, eye: Vec3) -> Vec3 {
        if !self.level.is_buried(eye) {
            eye
        } else if self.level.is_flat() {
            self.level.nearest_floor(eye.with_y(0.0), 16.0, |_| true).map_or(eye, |floor| floor.1)
        } else {
            eye.with_y(self.level.lowest_open(eye) + LOOKED_AT)
        }
    }

    /// It looks from the middle of its fog cell; or if a wall is between, from that of its cell of the level.
    fn view_of(&self, grid: &FogGrid, cell: UVec2, Lookout { eye, range }: Lookout) -> ViewKey {
        let level = &self.level;
        let rounded = if level.has_height() { (eye.y / EYE_STEP).ceil() * EYE_STEP } else { LOOKED_AT };
        let own = level.frame.center(level.frame.column(eye));
        let eyes = [lift(grid.middle(cell.as_ivec2()), rounded), lift(own, rounded)];
        let eye = eyes.into_iter().find(|&other| level.cast(eye, other).is_none()).unwrap_or(eye);
        (cell.to_array(), eye.to_array().map(f32::to_bits), (range / grid.cell).min(FARTHEST as f32).to_bits())
    }

    fn views_of(&self, grid: &FogGrid, team: u8) -> Vec<ViewKey> {
        let mut places = crate::math::Lookup::default();
        let mut best: Vec<(UVec2, Lookout)> = Vec::new();
        self.lookouts(team, |own| {
            let Some(cell) = grid.cell_at(own.eye) else { return };
            let place = places.get_or_insert_with(u64::from(cell.y) << 32 | u64::from(cell.x), || best.len() as u32);
            match best.get_mut(place as usize) {
                Some((_, known)) if (own.range, own.eye.y) > (known.range, known.eye.y) => *known = own,
                Some(_) => {}
                None => best.push((cell, own)),
            }
        });
        // Towers and targets come first, in case not all can be traced at once.
        best.into_iter().rev().map(|(cell, own)| self.view_of(grid, cell, own)).collect()
    }

    /// Refreshes the fog if that is due, or if the teams or the cells are no longer those that it has.
    pub(crate) fn lift_fog(&mut self) {
        let SavedState { settings, tick, fog, .. } = &mut self.state;
        if settings.fog_teams == 0 && fog.teams.is_empty() {
            return;
        }
        let grid = FogGrid::over(&self.level, settings.fog_cell_size);
        let teams = Vec::from_iter((0..TEAMS).filter(|team| settings.fog_teams >> team & 1 != 0));
        let is_laid = fog.grid == grid && fog.teams.keys().eq(&teams);
        let budget = per_tick(TRACE_BUDGET, settings.tick_rate);
        if is_laid && !tick.is_multiple_of(settings.ticks(REFRESH)) {
            return self.trace_views(budget);
        }
        if fog.grid != grid {
            fog.teams.clear();
            fog.views = Views::default();
        }
        fog.teams.retain(|team, _| teams.contains(team));
        fog.grid = grid;
        fog.revision += u64::from(!is_laid);
        let wanted = Vec::from_iter(teams.into_iter().map(|team| (team, self.views_of(&grid, team))));
        let fog = &mut self.state.fog;
        fog.views.want(&wanted);
        fog.views.trace(&self.level, &grid, 2 * budget, &self.runtime.workers);
        for (team, keys) in &wanted {
            fog.show(*team, keys);
        }
    }

    /// Traces views that wait, and adds them to what their teams see.
    fn trace_views(&mut self, budget: usize) {
        let Fog { grid, teams, revision, views } = &mut self.state.fog;
        for (team, key) in views.trace(&self.level, grid, budget, &self.runtime.workers) {
            let (Some([seen, explored]), Some(rows)) = (teams.get_mut(&team), views.rows(&key)) else { continue };
            grid.for_words(key.0.into(), rows, |word, bits| {
                *revision += u64::from(bits & !seen[word] != 0);
                seen[word] |= bits;
                explored[word] |= bits;
            });
        }
    }

    fn fog_of(&self, team: u8) -> Result<&[Vec<u64>; 2], Error> {
        self.state.fog.teams.get(&team).ok_or(Error::NoFog { team })
    }

    /// Where the fog's cells lie, and a number that changes whenever any of them does.
    pub fn fog_grid(&self) -> (FogGrid, u64) {
        (self.state.fog.grid, self.state.fog.revision)
    }

    /// What `team` knows of `position`. Outside the grid all is unexplored.
    pub fn visibility(&self, team: u8, position: Vec3) -> Result<Visibility, Error> {
        check_position("position", position)?;
        let (grid, [seen, explored]) = (&self.state.fog.grid, self.fog_of(team)?);
        Ok(match grid.cell_at(position) {
            Some(cell) if grid.has(seen, cell) => Visibility::Seen,
            Some(cell) if grid.has(explored, cell) => Visibility::Explored,
            _ => Visibility::Unexplored,
        })
    }

    /// A byte for each cell, row by row: 0 if `team` has never seen it, 255 if it sees it now, and otherwise 128.
    pub fn fog_image(&self, team: u8) -> Result<Vec<u8>, Error> {
        let (grid, [seen, explored]) = (&self.state.fog.grid, self.fog_of(team)?);
        let cells = (0..grid.size.y).flat_map(|z| (0..grid.size.x).map(move |x| UVec2::new(x, z)));
        Ok(cells.map(|cell| 127 * u8::from(grid.has(seen, cell)) + 128 * u8::from(grid.has(explored, cell))).collect())
    }

    /// Whether the fog keeps `body` from `team`. It hides only enemies.
    #[inline]
    pub(crate) fn is_fogged(&self, team: u8, body: &Body) -> bool {
        let own = self.state.groups[body.group].settings.team;
        self.state.goals.hostile_teams(team) >> own & 1 != 0 && !self.state.fog.sees(team, body.position)
    }

    /// Whether `id` lives, and neither [`Command::SetHidden`](super::Command) nor the fog keeps it from `team`.
    pub fn is_shown_to(&self, id: AgentId, team: Option<u8>) -> bool {
        self.state.store.slots.find(id).is_some_and(|slot| self.shows(self.state.store.body(slot), slot, team))
    }

    #[inline]
    pub(crate) fn shows(&self, body: &Body, slot: u32, team: Option<u8>) -> bool {
        !self.state.store.features.hidden.has(slot) && !team.is_some_and(|team| self.is_fogged(team, body))
    }
}

impl Fog {
    /// Makes the views with these `keys` all that `team` sees.
    fn show(&mut self, team: u8, keys: &[ViewKey]) {
        let words = self.grid.words();
        let [seen, explored] = self.teams.entry(team).or_insert_with(|| [vec![0; words], vec![0; words]]);
        let mut now = vec![0_u64; words];
        for key in keys {
            match self.views.rows(key) {
                Some(rows) => self.grid.for_words(key.0.into(), rows, |word, bits| now[word] |= bits),
                None => {
                    self.grid.for_words(key.0.into(), &Views::disc(key), |word, bits| now[word] |= bits & seen[word])
                }
            }
        }
        explored.iter_mut().zip(&now).for_each(|(explored, now)| *explored |= now);
        self.revision += u64::from(*seen != now);
        *seen = now;
    }
}
