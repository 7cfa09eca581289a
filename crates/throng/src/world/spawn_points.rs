//! Places to spawn agents at. Nothing here changes the world's future.

use std::ops::Range;

use glam::{Affine3A, Vec3, Vec3Swizzles};

use super::World;
use crate::agents::{GroupSettings, Movement};
use crate::error::{Error, MAX_COORDINATE, check, check_position};
use crate::id::{AgentId, GroupId};
use crate::level::Cell;
use crate::math::{Purpose, Random, lift};
use crate::nav::{Class, floor_of};

/// How many points are tried for each that is asked for, and besides those.
const TRIES: [usize; 2] = [16, 256];
/// The fewest tries that are made at a time, and those in one piece of parallel work.
const FEWEST_TRIES: usize = 16;
const PIECE: usize = 2048;
/// The most spawn points that may be asked for at once.
const MAX_POINTS: usize = 1_000_000;

/// A ring to spawn in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ring {
    /// Its middle, which a walker must be able to reach from each point.
    pub center: Vec3,
    /// Its inner and outer radius.
    pub radii: [f32; 2],
    /// Where the randomness starts from.
    pub seed: u64,
}

/// A box to spawn in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SpawnBox {
    /// What takes the cube of side 1 round the origin to the box. A walker must be able to reach its middle.
    pub placed: Affine3A,
    /// No point is nearer than this to its middle, on the ground plane.
    pub clearing: f32,
    /// Where the randomness starts from.
    pub seed: u64,
}

impl World {
    /// Up to `count` random points in `ring` that `accept` takes, on floors from which a walker with the body of `group`
    /// can reach its middle. There are fewer if most of the ring is no use.
    pub fn spawn_points(
        &self,
        group: GroupId,
        ring: Ring,
        count: usize,
        accept: impl Fn(Vec3) -> bool,
    ) -> Result<Vec<Vec3>, Error> {
        self.find_spawn_points(group, ring, count, &accept)
    }

    /// Like [`Self::spawn_points`], on the floors in a box. A flyer's points are in the open air over any floor.
    pub fn spawn_points_in(
        &self,
        group: GroupId,
        region: SpawnBox,
        count: usize,
        accept: &dyn Fn(Vec3) -> bool,
    ) -> Result<Vec<Vec3>, Error> {
        let SpawnBox { placed, clearing, seed } = region;
        let (center, size) = (Vec3::from(placed.translation), Vec3::from(placed.matrix3.abs() * glam::Vec3A::ONE));
        check_position("center", center).and(check_position("size", size))?;
        check("count", count as f64, 0.0, MAX_POINTS as f64).and(check("min_distance", clearing, 0.0, 1e5))?;
        let point = |number: usize| {
            let dice = Random::new(seed, Purpose::Spot, number as u64, 0);
            let shares = Vec3::new(dice.share(), dice.next().share(), dice.next().next().share());
            let point = placed.transform_point3(shares - 0.5);
            let is_usable = point.xz().distance(center.xz()) >= clearing && point.abs().max_element() <= MAX_COORDINATE;
            is_usable.then_some(point)
        };
        let body = &self.state.groups.get(group)?.settings;
        if body.movement == Movement::Fly {
            let level = &self.level;
            let is_over_floor = |point: Vec3| match level.has_height() {
                true => level.floor_heights(point).any(|height| height <= point.y),
                false => level.is_endless() || level.frame.chunk(level.frame.column(point)).is_some(),
            };
            let is_open = |&point: &Vec3| {
                let is_clear = !level.is_buried(point) && !level.is_buried(point + Vec3::Y * 0.5 * body.height);
                is_over_floor(point) && is_clear && accept(point)
            };
            return Ok((0..tries_for(count)).filter_map(point).filter(is_open).take(count).collect());
        }
        let is_inside = |spot: Vec3| !self.level.has_height() || (spot.y - center.y).abs() <= 0.5 * size.y;
        self.floors_at(group, center, count, &|number| Some(point(number)?.with_y(0.0)), &|spot| {
            (self.level.is_endless() || is_inside(spot)) && accept(spot)
        })
    }

    /// Not generic, so that it is compiled here and not in each caller.
    fn find_spawn_points(
        &self,
        group: GroupId,
        ring: Ring,
        count: usize,
        accept: &dyn Fn(Vec3) -> bool,
    ) -> Result<Vec<Vec3>, Error> {
        let Ring { center, radii: [inner, outer], seed } = ring;
        check_position("center", center).and(check("count", count as f64, 0.0, MAX_POINTS as f64))?;
        check("min_distance", inner, 0.0, 1e5).and(check("max_distance", outer, inner.into(), 1e5))?;
        let point = |number: usize| {
            let dice = Random::new(seed, Purpose::Spot, number as u64, 0);
            let distance = (inner * inner + (outer * outer - inner * inner) * dice.next().share()).sqrt();
            let point = lift(center.xz() + dice.heading() * distance, 0.0);
            (point.abs().max_element() <= MAX_COORDINATE).then_some(point)
        };
        self.floors_at(group, center, count, &point, accept)
    }

    /// Up to `count` floors that lead to `center` and that `accept` takes, in the columns of `point` for each try.
    fn floors_at(
        &self,
        group: GroupId,
        center: Vec3,
        count: usize,
        point: &(dyn Fn(usize) -> Option<Vec3> + Sync),
        accept: &dyn Fn(Vec3) -> bool,
    ) -> Result<Vec<Vec3>, Error> {
        let tries = tries_for(count);
        let walker = GroupSettings { movement: Movement::Walk, ..self.state.groups.get(group)?.settings.clone() };
        if self.level.is_endless() {
            return Ok((0..tries).filter_map(point).filter(|&point| accept(point)).take(count).collect());
        }
        self.state.nav.with_graph(&self.level, Class::new(&walker, &self.level), &self.runtime.workers, |graph, _| {
            let fits = |cell: Cell| graph.has(cell.into());
            let ground = floor_of(&self.level, center).map_or(center, |floor| floor.1);
            let (goal, _) = self
                .level
                .nearest_floor(ground, 2.0 + walker.radius, fits)
                .ok_or(Error::NoFloorNear { position: center })?;
            // Each with the number of its try, of which one floor is taken.
            let spots_of = |numbers: &Range<usize>| {
                let mut spots = Vec::with_capacity(numbers.len());
                for (number, point) in numbers.clone().filter_map(|number| Some((number, point(number)?))) {
                    for (cell, _) in self.level.floors_in(self.level.frame.column(point)) {
                        if graph.joins(cell.into(), goal.into()) == Some(true) {
                            spots.push((number, self.level.on_floor(cell, point)));
                        }
                    }
                }
                spots
            };
            let mut found = Vec::new();
            let mut tried = 0;
            while found.len() < count && tried < tries {
                let end = tries.min(tried + (count - found.len()).max(FEWEST_TRIES));
                let pieces = Vec::from_iter((tried..end).step_by(PIECE).map(|first| first..end.min(first + PIECE)));
                for spots in self.runtime.workers.map(&pieces, spots_of) {
                    let tries = spots.chunk_by(|a, b| a.0 == b.0);
                    let accepted = tries.filter_map(|floors| floors.iter().map(|own| own.1).find(|&spot| accept(spot)));
                    found.extend(accepted.take(count - found.len()));
                }
                tried = end;
            }
            Ok(found)
        })
    }

    /// A ring whose points change with each tick and each spawn.
    pub fn ring(&self, center: Vec3, radii: [f32; 2]) -> Ring {
        Ring {
            center,
            radii,
            seed: self.state.settings.seed ^ self.state.tick.rotate_left(32) ^ self.agent_count() as u64,
        }
    }

    /// A [`Self::spawn_points`] for each of [`Self::stragglers`], as far as there are any. Both ends must be `unseen`.
    pub fn recycling(
        &self,
        group: GroupId,
        ring: Ring,
        distance: f32,
        unseen: impl Fn(Vec3) -> bool,
    ) -> Result<Vec<(AgentId, Vec3)>, Error> {
        let far = self.stragglers(group, ring.center, distance)?;
        let store = &self.state.store;
        let far = Vec::from_iter(self.reading(&far).filter(|id| unseen(store.body(id.slot()).position)));
        let spots = self.spawn_points(group, ring, far.len().min(MAX_POINTS), unseen)?;
        Ok(far.into_iter().zip(spots).collect())
    }

    /// The agents of `group` that are farther than `distance` from `center`, ascending. It looks at every agent.
    pub fn stragglers(&self, group: GroupId, center: Vec3, distance: f32) -> Result<Vec<AgentId>, Error> {
        check_position("center", center).and(check("distance", distance, 0.0, 1e7))?;
        let rows = self.state.store.rows();
        let far = rows
            .filter(|(body, _)| body.group == group && body.is_drawn() && body.position.distance(center) > distance);
        let mut ids = Vec::from_iter(far.map(|(_, steering)| self.state.store.slots.id(steering.slot)));
        ids.sort_unstable();
        Ok(ids)
    }
}

fn tries_for(count: usize) -> usize {
    count * TRIES[0] + TRIES[1]
}
