//! Where an agent must stand to use a site, and whether it can get there.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::BehaviorContext;
use crate::agents::{Gait, Groups, Movement};
use crate::event::Failure;
use crate::level::{Cell, Level};
use crate::math::{Purpose, Random, lift};
use crate::nav::{Ends, Graph, Ground, Nav, Query, RouteRequest, floor_of};
use crate::sites::Site;
use crate::spatial::Store;

/// How near to its spot an agent must come, in metres.
const NEAR_ENOUGH: f32 = 0.3;
/// A route counts as this many evaluations, and one more for each so many steps of its search.
const ROUTE_WORK: usize = 4;
const STEPS_PER_WORK: usize = 16;

/// What these questions read.
pub(crate) struct SiteAccess<'a> {
    pub level: &'a Level,
    pub groups: &'a Groups,
    pub store: &'a Store,
    pub nav: &'a Nav,
    pub seed: u64,
}

impl BehaviorContext<'_> {
    pub(super) fn access(&self) -> SiteAccess<'_> {
        SiteAccess {
            level: self.level,
            groups: self.groups,
            store: self.store,
            nav: self.nav,
            seed: self.settings.seed,
        }
    }
}

impl SiteAccess<'_> {
    fn graph(&self, slot: u32) -> &Graph {
        &self.nav.networks[self.groups.graph_for(&self.groups[self.store.slots.group(slot)], slot)].graph
    }

    /// Whether no wall is between the waists of two who stand at these points.
    pub(super) fn is_in_sight(&self, from: Vec3, to: Vec3) -> bool {
        let waist = Vec3::Y * 0.5 * self.level.settings.min_headroom;
        self.level.is_endless() || self.level.is_clear(from + waist, to + waist)
    }

    pub(super) fn admits(&self, slot: u32, point: Vec3) -> bool {
        self.graph(slot).class.permit.admits(self.level.surface_under(point))
    }

    /// An agent's graph and its cell on that, if the graph can say where it can go.
    fn footing(&self, slot: u32) -> Option<(&Graph, Cell)> {
        let (body, steering) = self.store.get(slot);
        let group = &self.groups[body.group];
        let graph = self.graph(slot);
        let is_grounded = group.settings.movement != Movement::Fly && matches!(steering.gait, Gait::Walk | Gait::Climb);
        if !is_grounded || !graph.is_ready() || self.level.is_endless() {
            return None;
        }
        let cell = self.level.cell_at(body.position, steering.cell)?;
        graph.has(cell.into()).then_some((graph, cell))
    }

    /// Where an agent is to go to use `site`, and how near; unless it cannot get there.
    pub fn approach(&self, slot: u32, site: &Site) -> Option<(Vec3, f32)> {
        let level = self.level;
        let body = self.store.body(slot);
        let radius = self.groups[body.group].settings.radius;
        let settings = &site.terms.settings;
        let footing = self.footing(slot);
        let is_reached = |&spot: &Vec3| {
            footing.is_none_or(|(graph, own)| {
                floor_of(level, spot).and_then(|(floor, _)| graph.joins(own.into(), floor.into())) == Some(true)
            })
        };

        let placed = settings.placed(site.position);
        let half = 0.5 * settings.footprint.xz();
        let (spot, center, reach) = if let Some(door) = settings.door.map(|door| placed.transform_point3(door)) {
            (Some(door).filter(is_reached), door, level.frame.cell + radius)
        } else if half != Vec2::ZERO {
            // The nearest point of the edge, or else the middle of a side or a corner.
            let edge = half + radius + 0.5 * level.frame.cell;
            let from = placed.inverse().transform_point3(body.position).xz();
            let nearest = Some(from.clamp(-edge, edge))
                .filter(|&nearest| nearest != from || (from.abs() - half).max_element() > 0.0);
            let round = [1, 3, 5, 7, 0, 2, 6, 8].map(|at| (Vec2::new((at % 3) as f32, (at / 3) as f32) - 1.0) * edge);
            let mut spots = nearest.into_iter().chain(round).map(|spot| placed.transform_point3(lift(spot, 0.0)));
            (spots.find(is_reached), site.position, half.length() + radius)
        } else {
            let dice = Random::new(self.seed, Purpose::Spot, self.store.slots.id(slot).0, site.id.0);
            let spot = site.position + lift(dice.heading() * settings.radius * dice.next().share().sqrt(), 0.0);
            // A spot behind a wall, or off the site's storey, is no use even if there is a way to it.
            let is_usable = is_reached(&spot) && self.is_in_sight(site.position, spot);
            let spot = if is_usable { Some(spot) } else { Some(site.position).filter(is_reached) };
            (spot, site.position, settings.radius + radius)
        };
        if let Some(spot) = spot {
            return Some((spot, NEAR_ENOUGH));
        }
        // What is left is a site in or beside a wall, such as a tree whose trunk was baked.
        let (graph, _) = footing?;
        let is_in_the_open =
            floor_of(level, center).is_some_and(|(floor, _)| graph.has(floor.into())) || !self.admits(slot, center);
        let can_get_beside =
            || Ends::new(&Ground::new(level, graph, radius), body.position, center, reach, false).is_ok();
        (!is_in_the_open && can_get_beside()).then_some((center, reach))
    }

    /// The same, for any agent that comes from the same side.
    pub(super) fn entrance(&self, slot: u32, site: &Site) -> Option<(Vec3, f32)> {
        let (spot, near) = self.approach(slot, site)?;
        let is_open = site.terms.settings.door.is_none() && site.terms.settings.footprint == Vec3::ZERO;
        Some(if near > NEAR_ENOUGH {
            (spot, near)
        } else if is_open {
            (site.position, site.terms.settings.radius)
        } else {
            (spot, 0.0)
        })
    }

    /// What keeps an agent from a site to which it has no approach.
    pub(super) fn barrier(&self, slot: u32, site: &Site) -> Failure {
        let settings = &site.terms.settings;
        let entrance = settings.placed(site.position).transform_point3(settings.door.unwrap_or_default());
        let is_open_to_others = |(own, cell): (&Graph, Cell)| {
            let Some((floor, _)) = self.level.nearest_floor(entrance, 2.0, |_| true) else { return false };
            let mut others = self.nav.networks.iter().map(|network| &*network.graph);
            others.any(|other| {
                other.is_ready()
                    && other.class.differs_by_permit(&own.class)
                    && other.joins(cell.into(), floor.into()) == Some(true)
            })
        };
        let is_barred = !self.admits(slot, entrance) || self.footing(slot).is_some_and(is_open_to_others);
        if is_barred { Failure::NoAccess } else { Failure::SiteUnreachable }
    }

    /// The length of an agent's way from `from` to `site`, if there is one; and the work of finding that.
    pub fn way_to(&self, slot: u32, from: Vec3, site: &Site) -> (Option<f32>, usize) {
        let Some((goal, reach)) = self.entrance(slot, site) else { return (None, 0) };
        let (length, work) = self.way_between(slot, from, (goal, reach), usize::MAX);
        (length.map(|length| length + goal.distance(site.position)), work)
    }

    /// The same to within a reach of a point, in `limit` steps. For one that needs no route, it is the straight line.
    pub(super) fn way_between(&self, slot: u32, from: Vec3, goal: (Vec3, f32), limit: usize) -> (Option<f32>, usize) {
        let radius = self.groups[self.store.slots.group(slot)].settings.radius;
        match self.footing(slot).filter(|(graph, _)| graph.class.movement == Movement::Walk) {
            Some((graph, _)) => length_of_way(self.nav, &Ground::new(self.level, graph, radius), from, goal, limit),
            None => (Some(from.distance(goal.0)), 0),
        }
    }

    /// Whether an agent could walk in a straight line between two points. That is far sooner known than a route.
    pub(super) fn can_walk_straight(&self, slot: u32, from: Vec3, to: Vec3) -> bool {
        let radius = self.groups[self.store.slots.group(slot)].settings.radius;
        self.footing(slot).filter(|(graph, _)| graph.class.movement == Movement::Walk).is_none_or(|(graph, _)| {
            let ground = Ground::new(self.level, graph, radius);
            Ends::new(&ground, from, to, 0.0, false).is_ok_and(|ends| ends.are_in_line(&ground))
        })
    }

    /// The floor right at `point`, if the agent can get there.
    pub(super) fn standing_place(&self, slot: u32, point: Vec3) -> Option<Vec3> {
        self.reachable_floor(slot, point).filter(|spot| spot.xz().distance(point.xz()) < 0.05)
    }

    /// The floor at `point`, if the agent can get there.
    pub(super) fn reachable_floor(&self, slot: u32, point: Vec3) -> Option<Vec3> {
        let (body, steering) = self.store.get(slot);
        if self.level.is_endless() || steering.gait == Gait::Fly {
            return Some(point);
        }
        let (cell, spot) = self.level.nearest_floor(point, 2.0, |_| true)?;
        let graph = self.graph(slot);
        if !graph.is_ready() {
            // A route will tell, once the graph is mended.
            return graph.is_built().then_some(spot);
        }
        let own = self.level.cell_at(body.position, steering.cell);
        let own = own.filter(|&own| steering.gait != Gait::Fall && graph.has(own.into()));
        own.is_none_or(|own| graph.joins(own.into(), cell.into()) == Some(true)).then_some(spot)
    }
}

/// The length of the route from `start` to `goal`, which may end within `reach` of it; and the work of finding that.
pub(crate) fn length_of_way(
    nav: &Nav,
    ground: &Ground,
    start: Vec3,
    (goal, reach): (Vec3, f32),
    limit: usize,
) -> (Option<f32>, usize) {
    nav.questions.with(|scratch| {
        let mut query =
            Query::new(RouteRequest { start, goal, reach, ..RouteRequest::default() }, std::mem::take(scratch));
        let route = query.advance(ground, None, limit).and_then(|answer| answer.route);
        let length = route.and_then(|route| {
            let (first, last) = (route.corners.first()?.position, route.corners.last()?.position);
            Some(start.distance(first) + route.length_from(0) + last.distance(goal))
        });
        let work = ROUTE_WORK + query.work / STEPS_PER_WORK;
        *scratch = query.scratch;
        (length, work)
    })
}
