//! Questions about routes, answered at once. None of them changes the world's future, or its cache.

use glam::Vec3;

use super::World;
use crate::agents::GroupSettings;
use crate::error::{Error, check, check_position};
use crate::level::{Edit, Level};
use crate::nav::{Cache, Class, Ends, Graph, Ground, Query, RouteRequest, floor_of};

/// A walk that is asked about.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Trip {
    /// Where it starts.
    pub from: Vec3,
    /// Where it ends.
    pub to: Vec3,
    /// The radius of the body. 0 fits wherever there is floor.
    pub radius: f32,
    /// The height of the body, likewise.
    pub height: f32,
}

impl Trip {
    /// A trip for a body of no size.
    pub fn new(from: Vec3, to: Vec3) -> Self {
        Self { from, to, ..Self::default() }
    }

    fn is_possible(&self, level: &Level, graph: &Graph) -> bool {
        Ends::new(&Ground::new(level, graph, self.radius), self.from, self.to, 0.0, false).is_ok()
    }
}

impl World {
    /// The points of the route that a walker would take, with both ends; or none, if there is no route. With `shortest`
    /// it searches every cell, which is many times slower. Blocks, the more so for a size that no group has.
    pub fn find_route(&self, trip: &Trip, shortest: bool) -> Result<Vec<Vec3>, Error> {
        self.find_route_with(trip, 0, shortest)
    }

    /// The same for a walker with this `access`.
    pub fn find_route_with(&self, trip: &Trip, access: u32, shortest: bool) -> Result<Vec<Vec3>, Error> {
        let route = self.ask_about(trip, access, |graph, cache| {
            let ground = Ground::new(&self.level, graph, trip.radius);
            let request = RouteRequest { start: trip.from, goal: trip.to, shortest, ..RouteRequest::default() };
            let route = self.state.nav.questions.with(|scratch| {
                let mut query = Query::new(request, std::mem::take(scratch));
                let answer = query.advance(&ground, cache, usize::MAX);
                *scratch = query.scratch;
                answer?.route
            });
            route.map(|route| ground.drape(&route)).unwrap_or_default()
        })?;
        Ok(match route {
            Some(points) if points.len() == 1 => vec![points[0]; 2],
            Some(points) => points,
            None => vec![trip.from.with_y(0.0), trip.to.with_y(0.0)],
        })
    }

    /// Whether there is a route. It needs no search.
    pub fn is_reachable(&self, trip: &Trip) -> Result<bool, Error> {
        self.is_reachable_with(trip, 0)
    }

    /// The same for a walker with this `access`.
    pub fn is_reachable_with(&self, trip: &Trip, access: u32) -> Result<bool, Error> {
        Ok(self.ask_about(trip, access, |graph, _| trip.is_possible(&self.level, graph))?.unwrap_or(true))
    }

    /// Whether there would be no route after `edit`, which is not made.
    pub fn would_cut_off(&self, trip: &Trip, edit: &Edit) -> Result<bool, Error> {
        let cut = self.ask_about(trip, 0, |graph, _| {
            let mut level = self.level.clone();
            let change = level.apply(edit, &self.runtime.workers)?;
            Ok(!trip.is_possible(&level, &self.state.nav.foresee(&level, graph, &change, &self.runtime.workers)))
        });
        cut?.unwrap_or(Ok(false))
    }

    /// The number of the sector that a walker of this size is in at `point`, if it fits there. Edits renumber sectors.
    pub fn sector_at(&self, point: Vec3, radius: f32, height: f32) -> Result<Option<u32>, Error> {
        let sector = |graph: &Graph, _: Option<&Cache>| graph.sector(floor_of(&self.level, point)?.0.into());
        Ok(self.ask_about(&Trip { from: point, to: point, radius, height }, 0, sector)?.flatten())
    }

    /// What `read` makes of the graph for the trip's body; or none, on the endless plane.
    pub(super) fn ask_about<R>(
        &self,
        trip: &Trip,
        access: u32,
        read: impl FnOnce(&Graph, Option<&Cache>) -> R,
    ) -> Result<Option<R>, Error> {
        [("from", trip.from), ("to", trip.to)].into_iter().try_for_each(|(name, end)| check_position(name, end))?;
        check("radius", trip.radius, 0.0, 16.0)?;
        check("height", trip.height, 0.0, 100.0)?;
        let body = GroupSettings { radius: trip.radius, height: trip.height, access, ..GroupSettings::default() };
        let answer =
            || self.state.nav.with_graph(&self.level, Class::new(&body, &self.level), &self.runtime.workers, read);
        Ok((!self.level.is_endless()).then(answer))
    }
}
