//! Finding agents by shape. Nothing here changes the world's future.

use glam::Vec3;

use super::World;
use crate::agents::Body;
use crate::combat::is_prey;
use crate::error::{Error, check, check_position};
use crate::id::{AgentId, GroupId};
use crate::spatial::Shape;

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
}

fn among(groups: &[GroupId]) -> Filter {
    Filter { groups: (!groups.is_empty()).then(|| groups.to_vec()), ..Filter::default() }
}
