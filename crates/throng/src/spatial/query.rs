//! Exact queries over moving, resting and sleeping agents alike.

use std::hint::black_box;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::grid::padded;
use super::{Cylinder, Movers, Shape, Store};
use crate::agents::{Body, Flags, GroupSettings, Groups, SteeringState};
use crate::id::AgentId;
use crate::level::Level;

/// The distance from `point` to the upright cylinder of an agent with its feet at `feet`.
#[inline]
pub(crate) fn distance_to_body(point: Vec3, feet: Vec3, group: &GroupSettings) -> f32 {
    Cylinder::of(feet, group).distance(point)
}

impl Movers {
    /// Visits each sorted row whose feet may be within `reach` of `center` on the ground plane, once.
    pub fn near(&self, center: Vec2, reach: f32, visit: impl FnMut(usize)) {
        self.grid.near(&self.bodies, center, reach, visit);
    }
}

impl super::Grid {
    /// Visits runs that hold every row within `reach` of `center`, among others.
    #[inline]
    pub fn runs_near(&self, center: Vec2, reach: f32, visit: impl FnMut(std::ops::Range<usize>)) {
        self.runs(self.cells_round(center, reach), visit);
    }

    /// About how many rows those are, to judge by the line through `center`.
    #[inline]
    pub fn estimate(&self, center: Vec2, reach: f32) -> f32 {
        let (low, high) = (self.cell_of(center - Vec2::X * reach), self.cell_of(center + Vec2::X * reach));
        self.first_run(low.y, low.x, high.x).len() as f32 * (high.x.abs_diff(low.x) as f32 + 1.0)
    }

    /// [`Movers::near`], for a caller that has borrowed the rows apart.
    pub fn near(&self, bodies: &[Body], center: Vec2, reach: f32, mut visit: impl FnMut(usize)) {
        let most = padded(center, reach);
        self.runs_near(center, reach, |rows| {
            for (row, body) in rows.clone().zip(&bodies[rows]) {
                if (body.position.xz() - center).abs().cmple(Vec2::splat(most)).all() && !body.flags.has(Flags::GONE) {
                    visit(row);
                }
            }
        });
    }
}

impl Store {
    /// The agents in `shape` that `accept` takes, ascending. `walls` hide those whose middles cannot be seen from its
    /// centre or apex.
    #[inline]
    pub fn ids_in(
        &self,
        shape: &Shape,
        groups: &Groups,
        walls: Option<&Level>,
        accept: impl Fn(&Body) -> bool,
    ) -> Vec<AgentId> {
        let touches = shape.test();
        let (middle, reach) = shape.square();
        let view = walls.map(|level| (level, level.eye_at(shape.origin())));
        let takes = |body: &Body, own: Cylinder| {
            touches(own) && accept(body) && view.is_none_or(|(level, eye)| level.cast(eye, own.middle()).is_none())
        };
        let reach = reach + self.widest(groups);
        if !self.features.has_scales() {
            return self.ids_near(middle, reach, |body| {
                takes(body, Cylinder::of(body.position, &groups[body.group].settings))
            });
        }
        let mut found = Vec::new();
        self.near(middle, reach, |body, steering| {
            if takes(body, self.shape(steering.slot, body, groups)) {
                found.push(self.slots.id(steering.slot));
            }
        });
        found.sort_unstable();
        found
    }

    /// Visits each agent whose feet may be within `reach` of `center` on the ground plane, once.
    pub fn near<'a>(&'a self, center: Vec2, reach: f32, mut visit: impl FnMut(&'a Body, &'a SteeringState)) {
        self.movers.near(center, reach, |row| visit(&self.movers.bodies[row], &self.movers.steerings[row]));
        self.resting.near(center, padded(center, reach), true, |bucket, _| {
            bucket.bodies.iter().zip(&bucket.steerings).for_each(|(body, steering)| visit(body, steering));
        });
    }

    /// Those of [`Self::near`] that `accept` takes, ascending.
    #[inline]
    pub fn ids_near(&self, center: Vec2, reach: f32, accept: impl Fn(&Body) -> bool) -> Vec<AgentId> {
        let (Movers { bodies, steerings, order, .. }, mut found) = (&self.movers, Vec::with_capacity(128));
        self.warm(center, reach);
        self.movers.near(center, reach, |row| {
            if accept(&bodies[row]) {
                // A world that was loaded or copied has not sorted yet.
                found.push(AgentId(order.get(row).map_or_else(|| steerings[row].slot, |&slot| slot).into()));
            }
        });
        self.resting.near(center, padded(center, reach), true, |bucket, _| {
            let taken = bucket.bodies.iter().zip(&bucket.steerings).filter(|(body, _)| accept(body));
            found.extend(taken.map(|(_, steering)| AgentId(steering.slot.into())));
        });
        // In a large world each of these reads misses the cache, and in a loop of their own they overlap.
        found.iter_mut().for_each(|id| *id = self.slots.id(id.0 as u32));
        found.sort_unstable();
        found
    }

    /// Brings the moving rows near `center` into the cache. These reads do not wait for one another.
    fn warm(&self, center: Vec2, reach: f32) {
        let Movers { grid, bodies, order, .. } = &self.movers;
        let [low, high] = grid.cells_round(center, reach);
        if reach < 8.0 * grid.cell {
            let mut lines = [const { 0..0 }; 18];
            lines.iter_mut().zip(low.y..=high.y).for_each(|(line, z)| *line = grid.first_run(z, low.x, high.x));
            // First one row of each line, which finds its pages, and then the rest.
            let firsts = lines.iter().filter(|line| !line.is_empty()).map(|line| line.start);
            let touch = |all, row: usize| all ^ u32::from(bodies[row].flags.0) ^ order.get(row).unwrap_or(&0);
            black_box(firsts.clone().fold(0, touch));
            let generation = |row: usize| self.slots.generations().get(*order.get(row)? as usize);
            black_box(firsts.filter_map(generation).fold(0, |all, generation| all ^ generation));
            black_box(lines.iter().fold(0, |all, line| line.clone().fold(all, touch)));
        }
    }

    /// Visits each agent whose feet may be within `reach` of the line from `from` along `way`, on the ground plane, once.
    #[inline]
    pub fn along(&self, from: Vec3, way: Vec3, reach: f32, mut visit: impl FnMut(&Body, &SteeringState)) {
        let (from, way, length) = (from.xz(), way.xz(), way.xz().length());
        let pieces = (length / (4.0 + 2.0 * reach)) as usize + 1;
        if pieces == 1 || pieces > self.slots.alive() / 8 {
            return self.near(from + 0.5 * way, reach + 0.5 * way.abs().max_element(), visit);
        }
        let (step, half) = (way / pieces as f32, 0.55 * length / pieces as f32 + length * 1e-6);
        for piece in 0..pieces {
            self.near(from + step * (piece as f32 + 0.5), reach + half, |body, steering| {
                let beside = ((body.position.xz() - from).dot(step) / step.length_squared()) as usize;
                if beside.min(pieces - 1) == piece {
                    visit(body, steering);
                }
            });
        }
    }

    /// The `count` agents that `accept` takes with feet nearest to `center` and within `range`; nearest first, and
    /// then by id.
    pub fn nearest(&self, center: Vec3, count: usize, range: f32, accept: impl Fn(&Body, u32) -> bool) -> Vec<AgentId> {
        let mut found: Vec<(f32, AgentId)> = Vec::new();
        let mut reach = 2.0 * self.movers.grid.cell;
        loop {
            found.clear();
            let mut seen = 0;
            self.near(center.xz(), reach.min(range), |body, steering| {
                seen += 1;
                let distance = body.position.distance(center);
                if distance <= range && accept(body, steering.slot) {
                    found.push((distance, self.slots.id(steering.slot)));
                }
            });
            let certain = found.iter().filter(|(distance, _)| *distance <= reach).count();
            if certain >= count || reach >= range || seen == self.slots.alive() {
                break;
            }
            reach *= 2.0;
        }
        let order = |a: &(f32, AgentId), b: &(f32, AgentId)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
        if found.len() > count {
            found.select_nth_unstable_by(count, order);
            found.truncate(count);
        }
        found.sort_unstable_by(order);
        found.into_iter().map(|(_, id)| id).collect()
    }
}
