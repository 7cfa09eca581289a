//! Links, which carry an agent from one end to the other.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{Guidance, OrderContext};
use crate::agents::{Flags, Gait, GroupSettings, Place};
use crate::id::AgentId;
use crate::intent::{BOARDING, Status};
use crate::level::LinkKind;
use crate::motion;
use crate::nav::{Passage, way_to};

/// A jump rises by this share of its width, and half its height, over the line between its ends.
const ARC: f32 = 0.25;
/// The least speed on a link in metres a second, so that an agent never hangs on one for good.
const CREEP: f32 = 0.1;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct LinkRide {
    pub id: AgentId,
    pub kind: LinkKind,
    pub ends: [Vec3; 2],
    /// In metres.
    pub gone: f32,
}

impl LinkRide {
    /// Goes on for `seconds` and returns where that is, unless it is the end. A `flat` level has no room for an arc.
    fn advance(&mut self, group: &GroupSettings, (seconds, gravity): (f32, f32), flat: bool) -> Option<Vec3> {
        let [from, to] = self.ends;
        let (across, rise) = (from.xz().distance(to.xz()), (to.y - from.y).abs());
        match self.kind {
            LinkKind::Teleport | LinkKind::Platform => None,
            LinkKind::Jump | LinkKind::Ballistic => {
                let (length, top) = (from.distance(to), ARC * across + 0.5 * rise);
                // A parabola that rises by `top` over its chord takes this long under gravity.
                let flight = (8.0 * top / gravity).sqrt().max(seconds);
                let speed = if self.kind == LinkKind::Ballistic { length / flight } else { group.speed };
                self.gone += speed.max(CREEP) * seconds;
                let (share, top) = (self.gone / length, if flat { 0.0 } else { top });
                (share < 1.0).then(|| from.lerp(to, share) + Vec3::Y * (4.0 * top * share * (1.0 - share)))
            }
            LinkKind::Ladder => {
                self.gone += group.climb_speed.max(CREEP) * seconds;
                let (bend, first) = if to.y > from.y { (from.with_y(to.y), rise) } else { (to.with_y(from.y), across) };
                let second = across + rise - first;
                match self.gone - first {
                    past if past < 0.0 => Some(from.lerp(bend, self.gone / first)),
                    past => (past < second).then(|| bend.lerp(to, past / second)),
                }
            }
        }
    }
}

impl OrderContext<'_> {
    /// An agent's field leads on by a link from where it stands.
    pub fn board_by_field(&mut self, slot: u32) {
        if let Some(passage) = self.link_ahead(slot) {
            self.board(slot, passage);
        }
    }

    fn link_ahead(&self, slot: u32) -> Option<Passage> {
        let (body, steering) = self.store.get(slot);
        if !matches!(steering.gait, Gait::Walk | Gait::Climb) {
            return None;
        }
        let group = &self.groups[body.group];
        let network = &self.nav.networks[self.groups.graph_for(group, slot)];
        let cell = self.level.cell_at(body.position, steering.cell)?;
        let steps = (BOARDING * group.settings.radius * self.level.frame.scale) as usize + 1;
        let field = self.goals.field_for(body.order, group.settings.team, steering.goal);
        let leads_on = |cell| network.field(field)?.passage(&network.graph, cell);
        let mut way = way_to(self.level, cell, steps, |cell| leads_on(cell).is_some())?;
        leads_on(way.pop()?).copied()
    }

    /// A platform takes its passengers by itself, when it has come.
    pub(super) fn board(&mut self, slot: u32, passage: Passage) {
        if passage.kind == LinkKind::Platform || self.store.body(slot).flags.has(Flags::CARRIED) {
            return;
        }
        let id = self.store.slots.id(slot);
        let (body, steering) = self.store.wake(slot);
        body.flags.set(Flags::CARRIED, true);
        steering.gait = Gait::Fall;
        let kinematics = &mut steering.kinematics;
        kinematics.drive = Vec3::ZERO;
        kinematics.facing = (passage.ends[1] - passage.ends[0]).with_y(0.0).normalize_or(kinematics.facing);
        self.orders.rides.push(LinkRide { id, kind: passage.kind, ends: [body.position, passage.ends[1]], gone: 0.0 });
    }

    /// Moves every agent on a link. They are all among the moving, which are sorted next.
    pub fn ride_links(&mut self) {
        let mut farthest = 0.0;
        let mut rides = std::mem::take(&mut self.orders.rides);
        rides.retain_mut(|ride| self.ride(ride, &mut farthest));
        self.orders.rides = rides;
        self.store.movers.grid.slack += farthest;
    }

    /// Returns whether the ride goes on. `farthest` is the longest move of any.
    fn ride(&mut self, ride: &mut LinkRide, farthest: &mut f32) -> bool {
        let Some(slot) = self.store.slots.find(ride.id) else { return false };
        if !self.store.body(slot).flags.has(Flags::CARRIED) {
            return false;
        }
        if !matches!(self.store.slots.place(slot), Place::Moving { .. }) {
            self.store.wake(slot);
            return true;
        }
        let rate = self.settings.tick_rate as f32;
        let (body, steering) = self.store.wake(slot);
        let group = &self.groups[body.group].settings;
        let before = body.position;
        let on_the_way = ride.advance(group, (1.0 / rate, self.settings.gravity), self.level.is_flat());
        let has_ended = on_the_way.is_none();
        body.position = on_the_way.unwrap_or(ride.ends[1]);
        steering.stall = 0;
        if has_ended {
            body.flags.set(Flags::CARRIED, false);
            steering.kinematics.drive = Vec3::ZERO;
            steering.status = Status::Moving;
            if let Some(placing) = motion::place_anywhere(self.level, group, ride.ends[1]) {
                body.position = placing.position;
                steering.gait = placing.gait;
                steering.cell = placing.cell;
            }
            steering.nav_cache.forget();
        }
        body.velocity = if ride.kind == LinkKind::Teleport { Vec3::ZERO } else { (body.position - before) * rate };
        *farthest = farthest.max((body.position - before).abs().max_element());
        if has_ended && self.orders.moves.get(slot).is_some_and(|order| order.guidance == Guidance::Route) {
            self.orders.moves[slot].alight();
            self.steer(slot);
        }
        !has_ended
    }
}
