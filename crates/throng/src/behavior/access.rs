//! Where an agent must stand to use a site, and whether it can get there.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::BehaviorContext;
use crate::agents::{Gait, Groups, Movement};
use crate::level::{Cell, Level};
use crate::math::{Purpose, Random, lift};
use crate::nav::{Ends, Graph, Ground, Nav, floor_of};
use crate::sites::Site;
use crate::spatial::Store;

/// How near to its spot an agent must come, in metres.
const NEAR_ENOUGH: f32 = 0.3;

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
    /// An agent's graph and its cell on that, if the graph can say where it can go.
    fn footing(&self, slot: u32) -> Option<(&Graph, Cell)> {
        let (body, steering) = self.store.get(slot);
        let group = &self.groups[body.group];
        let graph = &self.nav.networks[group.graph].graph;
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
            let waist = Vec3::Y * 0.5 * level.settings.min_headroom;
            let is_usable =
                is_reached(&spot) && (level.is_endless() || level.is_clear(site.position + waist, spot + waist));
            let spot = if is_usable { Some(spot) } else { Some(site.position).filter(is_reached) };
            (spot, site.position, settings.radius + radius)
        };
        if let Some(spot) = spot {
            return Some((spot, NEAR_ENOUGH));
        }
        // What is left is a site in or beside a wall, such as a tree whose trunk was baked.
        let (graph, _) = footing?;
        let is_in_the_open = floor_of(level, center).is_some_and(|(floor, _)| graph.has(floor.into()));
        let can_get_beside =
            || Ends::new(&Ground::new(level, graph, radius), body.position, center, reach, false).is_ok();
        (!is_in_the_open && can_get_beside()).then_some((center, reach))
    }

    /// The floor at `point`, if the agent can get there.
    pub(super) fn reachable_floor(&self, slot: u32, point: Vec3) -> Option<Vec3> {
        let (body, steering) = self.store.get(slot);
        if self.level.is_endless() || steering.gait == Gait::Fly {
            return Some(point);
        }
        let (cell, spot) = self.level.nearest_floor(point, 2.0, |_| true)?;
        let graph = &self.nav.networks[self.groups[body.group].graph].graph;
        if !graph.is_ready() {
            // A route will tell, once the graph is mended.
            return graph.is_built().then_some(spot);
        }
        let own = self.level.cell_at(body.position, steering.cell);
        let own = own.filter(|&own| steering.gait != Gait::Fall && graph.has(own.into()));
        own.is_none_or(|own| graph.joins(own.into(), cell.into()) == Some(true)).then_some(spot)
    }
}
