//! Finding agents by shape, and places to spawn them. Nothing here changes the world's future.

use std::ops::Range;

use glam::{Vec3, Vec3Swizzles};

use super::World;
use crate::agents::{Body, GroupSettings};
use crate::combat::is_prey;
use crate::error::{Error, check, check_position};
use crate::id::{AgentId, GroupId};
use crate::level::Cell;
use crate::math::{Purpose, Random, lift};
use crate::nav::{Class, floor_of};
use crate::spatial::Shape;

/// How many points are tried for each that is asked for, and besides those.
const TRIES: [usize; 2] = [16, 256];
/// The fewest tries that are made at a time, and those in one piece of parallel work.
const FEWEST_TRIES: usize = 16;
const PIECE: usize = 2048;
/// The most spawn points that may be asked for at once.
const MAX_POINTS: usize = 1_000_000;

/// Which agents a query finds. The default finds all.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Filter {
    /// Only those of these groups.
    pub groups: Option<Vec<GroupId>>,
    /// Only those of this team.
    pub team: Option<u8>,
    /// Only those that this team would attack: no friends, no pickups, and none inside a site.
    pub hostile_to: Option<u8>,
    /// Only those that no wall or floor hides.
    pub walls: bool,
    /// Only those that the fog of war does not hide from this team.
    pub seen_by: Option<u8>,
}

/// What a ray or a swept sphere meets.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sweep {
    /// The agents in the order that they are met and then by id, each with the share of the way at which it is.
    pub hits: Vec<(AgentId, f32)>,
    /// The share at which a wall ends it, if the filter asks for walls.
    pub wall: Option<f32>,
}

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

impl World {
    fn matcher(&self, filter: &Filter) -> Result<impl Fn(&Body) -> bool, Error> {
        filter.team.into_iter().chain(filter.hostile_to).try_for_each(crate::agents::check_team)?;
        filter.seen_by.map(|team| self.visibility(team, Vec3::ZERO)).transpose()?;
        Ok(|body: &Body| {
            filter.groups.as_ref().is_none_or(|groups| groups.contains(&body.group))
                && filter.team.is_none_or(|team| self.state.groups[body.group].settings.team == team)
                && filter
                    .hostile_to
                    .is_none_or(|team| is_prey(&self.state.groups, body, self.state.goals.hostile_teams(team)))
                && filter.seen_by.is_none_or(|team| !self.is_fogged(team, body))
        })
    }

    /// The agents in `shape`, ascending. Walls hide those whose middles cannot be seen from its centre or apex.
    pub fn query(&self, shape: &Shape, filter: &Filter) -> Result<Vec<AgentId>, Error> {
        shape.validate()?;
        Ok(self.state.store.ids_in(
            shape,
            &self.state.groups,
            filter.walls.then_some(&self.level),
            self.matcher(filter)?,
        ))
    }

    /// The `count` agents whose feet are nearest to `center` and within `range` of it; nearest first, and then by id.
    pub fn query_nearest_by(
        &self,
        center: Vec3,
        count: usize,
        range: f32,
        filter: &Filter,
    ) -> Result<Vec<AgentId>, Error> {
        check_position("center", center)?;
        check("max_distance", range, 0.0, f32::MAX.into())?;
        let (takes, eye) = (self.matcher(filter)?, self.level.eye_at(center));
        let middle = |body: &Body, slot| self.state.store.shape(slot, body, &self.state.groups).middle();
        let accept =
            |body: &Body, slot| takes(body) && !(filter.walls && self.level.cast(eye, middle(body, slot)).is_some());
        Ok(self.state.store.nearest(center, count, range, accept))
    }

    /// The agents of `groups` (of all, if it is empty) whose bodies touch a sphere, ascending.
    pub fn query_radius(&self, center: Vec3, radius: f32, groups: &[GroupId]) -> Result<Vec<AgentId>, Error> {
        self.query(&Shape::Sphere { center, radius }, &among(groups))
    }

    /// The `count` agents of `groups` (of all, if it is empty) whose feet are nearest to `center` and within `range` of
    /// it; nearest first, and then by id.
    pub fn query_nearest(
        &self,
        center: Vec3,
        count: usize,
        range: f32,
        groups: &[GroupId],
    ) -> Result<Vec<AgentId>, Error> {
        self.query_nearest_by(center, count, range, &among(groups))
    }

    /// What a ball meets on its way from `from` to `to`. With no radius it is a ray. It passes pickups, unless the
    /// filter names their group.
    pub fn sweep(&self, from: Vec3, to: Vec3, radius: f32, filter: &Filter) -> Result<Sweep, Error> {
        check_position("from", from).and(check_position("to", to)).and(check("radius", radius, 0.0, 1000.0))?;
        let (takes, wall) = (self.matcher(filter)?, filter.walls.then(|| self.level.cast(from, to)).flatten());
        let (way, mut hits) = (to - from, Vec::new());
        self.state.store.along(
            from,
            way * wall.unwrap_or(1.0),
            radius + self.state.store.widest(&self.state.groups),
            |body, steering| {
                let own = self.state.store.shape(steering.slot, body, &self.state.groups);
                let is_solid = || filter.groups.is_some() || !self.state.groups[body.group].settings.pickup;
                let met = own
                    .meets(from, way, radius)
                    .filter(|&share| takes(body) && is_solid() && wall.is_none_or(|wall| share < wall));
                let hidden = |&share: &f32| filter.walls && self.level.cast(from + way * share, own.middle()).is_some();
                hits.extend(
                    met.filter(|share| !hidden(share)).map(|share| (self.state.store.slots.id(steering.slot), share)),
                );
            },
        );
        hits.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        Ok(Sweep { hits, wall })
    }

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
        let tries = count * TRIES[0] + TRIES[1];
        let point = |number: usize| {
            let dice = Random::new(seed, Purpose::Spot, number as u64, 0);
            let distance = (inner * inner + (outer * outer - inner * inner) * dice.next().share()).sqrt();
            let point = lift(center.xz() + dice.heading() * distance, 0.0);
            (point.abs().max_element() <= crate::error::MAX_COORDINATE).then_some(point)
        };
        let walker =
            GroupSettings { movement: crate::agents::Movement::Walk, ..self.state.groups.get(group)?.settings.clone() };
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

fn among(groups: &[GroupId]) -> Filter {
    Filter { groups: (!groups.is_empty()).then(|| groups.to_vec()), ..Filter::default() }
}
