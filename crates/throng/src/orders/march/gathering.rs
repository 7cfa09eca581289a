//! Starting a march: its path, and who takes which place.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::path::{Extent, MarchPath};
use super::{ALIKE, Build, Column, March, Member, UNLIMITED, mirrored, trail};
use crate::nav::Leg;
use crate::orders::{Guidance, OrderContext, formation};
use crate::time::ticks;

/// The share of its slowest member's speed that a march makes, so that those who lag can catch up.
const PACE: f32 = 0.85;
/// In metres a second.
const LEAST_SPEED: f32 = 0.01;
/// The seconds that a march waits for half of its members to finish their earlier orders.
const PATIENCE: f32 = 2.0;

impl OrderContext<'_> {
    /// Gives a march a new column, once the member in its middle has a route with no link or drop ahead.
    pub(super) fn gather(&mut self, march: &mut March) {
        let has_waited = self.tick.saturating_sub(march.began) >= ticks(PATIENCE, self.settings.tick_rate).into();
        if march.members.len() < 2 || (2 * march.members.len() <= march.rank.marchers as usize && !has_waited) {
            return;
        }
        let Some(guide) = middlemost(&march.members, |member| self.store.body(member.slot).position) else { return };
        if self.orders.moves[guide.slot].guidance == Guidance::March {
            self.set_out(guide.slot);
        }
        let Some(mut points) = self.way_ahead(guide.slot) else {
            // The new way has a link or a drop, which each member takes by itself.
            if self.orders.moves[guide.slot].guidance == Guidance::Route && march.column.take().is_some() {
                self.dismiss(march);
            }
            return;
        };
        let Some(pivot) = middlemost(&march.members, |member| self.place_of(member)).map(|own| self.place_of(&own))
        else {
            return;
        };
        march.members.sort_by_key(|member| member.slot);
        march.members.dedup_by_key(|member| member.slot);
        self.note_offsets(march, pivot);
        let build = self.build_of(march);
        self.move_last_point(&mut points, pivot, guide.slot);

        let facing = march.rank.facing;
        let mut path = MarchPath::new(&points, self.ground_of(build.widest).as_ref(), build.extent, facing);
        // A short step is taken without wheeling twice.
        let is_short = path.length < build.extent.reach;
        let front = if march.rank.keeps_facing || is_short { facing } else { path.ahead(0.0) };
        if front.dot(facing) < ALIKE {
            self.deal_places(march, front, pivot);
        }
        // The path is that of whoever has the pivot's place, or the ranks would first step aside.
        let leader = march.members.iter().find(|member| member.offset == Vec2::ZERO).unwrap_or(&guide).slot;
        if leader != guide.slot {
            points.reverse();
            self.move_last_point(&mut points, self.store.body(leader).position, guide.slot);
            points.reverse();
            path = MarchPath::new(&points, self.ground_of(build.widest).as_ref(), build.extent, facing);
        }
        for member in &mut march.members {
            member.limit = UNLIMITED;
            member.falls = if march.column.is_some() { 0 } else { member.falls };
        }
        let progress = if is_short { path.length } else { trail(self.settings_of(leader), build.speed) };
        let (planned, revision) = (self.tick, self.level.revision());
        march.column =
            Some(Column { path, planned, is_stale: false, revision, pivot, progress, front, is_new: true, build });
    }

    /// Makes a way end at `end`, if an agent can get there straight from one of its last two points.
    fn move_last_point(&self, points: &mut Vec<Vec3>, end: Vec3, slot: u32) {
        let leads = |from: Vec3| self.ground_of(slot).is_none_or(|ground| ground.leads(from, end, 0.0));
        match points[..] {
            [.., before, ref mut last] if leads(before) => *last = end,
            [.., last] if leads(last) => points.push(end),
            _ => {}
        }
    }

    /// The rest of an agent's way, if that is all on foot.
    fn way_ahead(&self, slot: u32) -> Option<Vec<Vec3>> {
        let order = &self.orders.moves[slot];
        let position = self.store.body(slot).position;
        match order.guidance {
            Guidance::Straight => Some(vec![position, order.waypoint.position]),
            Guidance::Route => {
                let mut rest = order.route.clone();
                rest.corners.drain(..(order.corner as usize).saturating_sub(1));
                rest.corners[0].position = position;
                let is_on_foot = rest.corners.iter().all(|corner| corner.onward == Leg::Walk);
                is_on_foot.then(|| Some(self.ground_of(slot)?.drape(&rest)))?.filter(|points| !points.is_empty())
            }
            _ => None,
        }
    }

    /// Gives the front row to those who are foremost along `front`.
    pub(super) fn deal_places(&mut self, march: &mut March, front: Vec2, pivot: Vec3) {
        let starts = Vec::from_iter(march.members.iter().map(|member| self.store.body(member.slot).position));
        let places = march.members.iter().map(|member| self.place_of(member)).collect();
        let dealt = formation::deal_again(&starts, front, places, march.rank.facing);
        let changes = march.members.iter().zip(dealt).filter(|(member, place)| self.place_of(member) != *place);
        let changes = Vec::from_iter(changes.map(|(member, place)| (member.slot, place)));
        for &(slot, _) in &changes {
            self.leave_destination(slot);
        }
        for (slot, place) in changes {
            self.orders.moves[slot].waypoint.position = place;
            self.join_destination(slot);
            if self.orders.moves[slot].guidance != Guidance::March {
                self.set_out(slot);
            }
        }
        self.note_offsets(march, pivot);
    }

    fn note_offsets(&self, march: &mut March, pivot: Vec3) {
        for member in &mut march.members {
            member.offset = mirrored(march.rank.facing).rotate((self.place_of(member) - pivot).xz());
        }
    }

    /// Brings a column's build up to date with its members and their groups.
    pub(super) fn measure_members(&self, march: &mut March) {
        let build = self.build_of(march);
        if let Some(column) = march.column.as_mut().filter(|_| !march.members.is_empty()) {
            column.build = build;
        }
    }

    fn build_of(&self, march: &March) -> Build {
        let mut build = Build { extent: Extent { radius: 0.0, reach: 0.0 }, speed: 1000.0, widest: 0 };
        for member in &march.members {
            let settings = self.settings_of(member.slot);
            let top = if march.rank.keeps_facing { settings.speed.min(settings.strafe_speed) } else { settings.speed };
            build.extent.reach = build.extent.reach.max(member.offset.length() + settings.radius);
            // One that cannot keep any pace is left behind.
            if top > LEAST_SPEED {
                build.speed = build.speed.min(PACE * top);
            }
            if settings.radius > build.extent.radius {
                build.extent.radius = settings.radius;
                build.widest = member.slot;
            }
        }
        build
    }
}

/// The member whose point is nearest to the mean of all their points.
fn middlemost(members: &[Member], point: impl Fn(&Member) -> Vec3) -> Option<Member> {
    let middle = formation::mean(members.iter().map(&point));
    members.iter().min_by_key(|member| point(member).xz().distance_squared(middle).to_bits()).copied()
}
