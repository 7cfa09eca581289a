//! Marches: formations that keep their shape on the way.
//!
//! Each member has an ordinary move order to its place. A march takes the route of the one in the middle as its
//! [path](super::march_path), and steers every member that can see its station there. The others keep to their own
//! routes. At the end the ranks wheel to their facing, and each member goes on to its place by itself.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::follow::ALL_THE_WAY;
use super::march_path::{Extent, MarchPath};
use super::{Guidance, MoveOrders, OrderContext, Rank, formation};
use crate::agents::{Flags, Gait, GroupSettings, Movement};
use crate::error::{Invalid, require};
use crate::id::GoalId;
use crate::intent::{APPROACH, Aim, SteeringTarget, crowd};
use crate::math::{clamp, is_length, is_position};
use crate::nav::{Ground, Leg, Revision};
use crate::time::{Tick, ticks};

/// The share of its slowest member's speed that a march makes, so that those who lag can catch up.
const PACE: f32 = 0.85;
/// It slows from a mean lag of the first of these many radii, down to [`SLOWEST`] at the second.
const LAG: [f32; 2] = [1.0, 6.0];
const SLOWEST: f32 = 0.3;
/// In metres a second.
const LEAST_SPEED: f32 = 0.01;
/// While the others are in place, a member that lags by this many radii has places dealt again, at every so many looks.
const OUT_OF_PLACE: f32 = 2.0;
const LOOKS_IN_A_DEAL: Tick = 4;
/// It halts while more than this share of its members fight.
const FIGHTING: f32 = 0.25;
/// The seconds between a member's checks that it can see its station.
const LOOK_EVERY: f32 = 0.25;
/// One that cannot looks for a point of the path at up to this many steps before it.
const LOOK_BACK: usize = 32;
/// A station may be higher or lower than the path by this share of the ranks' width, but never by a storey.
const SIDE_SLOPE: f32 = 0.25;
const MOST_RISE: f32 = 1.25;
/// A member that has been stuck this often stays on its own route.
const MOST_FALLS: u8 = 3;
/// The seconds that a march waits for half of its members to finish their earlier orders.
const PATIENCE: f32 = 2.0;
/// Directions with a cosine above this, about 20°, need no wheel and no new deal of places.
const ALIKE: f32 = 0.94;
const UNLIMITED: f32 = 1e7;

/// By the order that sent each.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Marches(BTreeMap<u32, March>);

#[derive(Clone, Serialize, Deserialize)]
struct March {
    members: Vec<Member>,
    rank: Rank,
    began: Tick,
    /// None while it gathers.
    column: Option<Column>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Member {
    slot: u32,
    /// How far along the path it can see.
    limit: f32,
    falls: u8,
}

/// A march that is under way.
#[derive(Clone, Serialize, Deserialize)]
struct Column {
    path: MarchPath,
    /// The level's, when the path was last measured.
    revision: Revision,
    /// The place at which the path ends. The ranks wheel about it.
    pivot: Vec3,
    /// How far the pivot has come, and the way that the ranks face.
    progress: f32,
    front: Vec2,
    /// Whether its members have yet to look for their stations.
    is_new: bool,
}

/// How a column is laid out in one tick.
struct Layout {
    /// Turns the offset of a place from the pivot into how far ahead and to the right its station is.
    turn: Vec2,
    flanks: [f32; 2],
    extent: Extent,
    speed: f32,
    /// The member with the widest body.
    widest: u32,
}

impl Marches {
    pub(super) fn validate(&self, moves: &MoveOrders) -> Result<(), Invalid> {
        for march in self.0.values() {
            let is_possible =
                |member: &Member| (member.slot as usize) < moves.all.len() && member.limit.abs() <= UNLIMITED;
            require(march.members.iter().all(is_possible), "a march's member has a slot")?;
            require(march.rank.facing.length() < 1.01, "a march's facing is a direction")?;
            if let Some(column) = &march.column {
                let is_in_range =
                    is_position(column.pivot) && is_length(column.progress) && column.front.length() < 1.01;
                require(is_in_range, "a march lies in range")?;
                column.path.validate()?;
            }
        }
        Ok(())
    }
}

impl OrderContext<'_> {
    /// Adds an agent to the march of its new waypoint, if that has one.
    pub(super) fn enlist(&mut self, slot: u32) {
        let waypoint = self.orders.moves[slot].waypoint;
        if waypoint.rank.marchers > 0 && !self.needs_a_field(slot) {
            let new = || March { members: Vec::new(), rank: waypoint.rank, began: self.tick, column: None };
            let march = self.orders.marches.0.entry(waypoint.order_id).or_insert_with(new);
            march.members.push(Member { slot, limit: UNLIMITED, falls: 0 });
        }
    }

    /// A member is stuck, or walled off from its station.
    pub(super) fn fall_out(&mut self, slot: u32) {
        let march = self.orders.marches.0.get_mut(&self.orders.moves[slot].waypoint.order_id);
        if let Some(member) = march.and_then(|march| {
            let place = march.members.binary_search_by_key(&slot, |member| member.slot).ok();
            let place = place.or_else(|| march.members.iter().rposition(|member| member.slot == slot))?;
            march.members.get_mut(place)
        }) {
            member.falls = member.falls.saturating_add(1);
        }
        self.set_out(slot);
    }

    /// Moves every march on by a tick.
    pub fn advance_marches(&mut self) {
        let mut marches = std::mem::take(&mut self.orders.marches);
        marches.0.retain(|&order_id, march| {
            march.members.retain(|member| self.is_marching(member.slot, order_id));
            if march.column.is_none() {
                march.column = self.gather(march);
            }
            let goes_on = march.members.len() > usize::from(march.column.is_some()) && self.lead(march, order_id);
            if !goes_on {
                self.dismiss(march);
            }
            goes_on
        });
        self.orders.marches = marches;
    }

    fn is_marching(&self, slot: u32, order_id: u32) -> bool {
        self.orders.moves.get(slot).is_some_and(|order| order.waypoint.order_id == order_id && order.failure.is_none())
            && !self.store.body(slot).flags.has(Flags::ARRIVED)
    }

    fn settings_of(&self, slot: u32) -> &GroupSettings {
        &self.groups[self.store.slots.group(slot)].settings
    }

    fn place_of(&self, member: &Member) -> Vec3 {
        self.orders.moves[member.slot].waypoint.position
    }

    /// The level as an agent finds it, unless nothing can be in its way.
    fn ground_of(&self, slot: u32) -> Option<Ground<'_>> {
        let group = &self.groups[self.store.slots.group(slot)];
        let graph = &self.nav.networks[group.graph].graph;
        let meets_walls = group.settings.movement != Movement::Fly && !self.level.is_endless() && graph.is_ready();
        meets_walls.then(|| self.nav.ground(self.level, group))
    }

    /// Starts a march, once the member in its middle has a route with no link or drop ahead.
    fn gather(&mut self, march: &mut March) -> Option<Column> {
        let has_waited = self.tick.saturating_sub(march.began) >= ticks(PATIENCE, self.settings.tick_rate).into();
        if march.members.len() < 2 || (2 * march.members.len() <= march.rank.marchers as usize && !has_waited) {
            return None;
        }
        let middle = formation::mean(march.members.iter().map(|member| self.place_of(member)));
        let apart = |member: &&Member| self.place_of(member).xz().distance_squared(middle).to_bits();
        let guide = *march.members.iter().min_by_key(apart)?;
        let points = self.way_ahead(guide.slot)?;
        march.members.sort_by_key(|member| member.slot);
        march.members.dedup_by_key(|member| member.slot);

        let pivot = self.place_of(&guide);
        let facing = march.rank.facing;
        let Layout { extent, widest, speed, .. } = self.lay_out(march, pivot, Vec2::X);
        let path = MarchPath::new(&points, self.ground_of(widest).as_ref(), extent, facing);
        // A short step is taken without wheeling twice.
        let is_short = path.length < extent.reach;
        let front = if march.rank.keeps_facing || is_short { facing } else { path.ahead(0.0) };
        if front.dot(facing) < ALIKE {
            self.deal_places(march, front);
        }
        let progress = if is_short { path.length } else { trail(self.settings_of(guide.slot), speed) };
        Some(Column { path, revision: self.level.revision(), pivot, progress, front, is_new: true })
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
    fn deal_places(&mut self, march: &March, front: Vec2) {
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
            self.set_out(slot);
        }
    }

    fn lay_out(&self, march: &March, pivot: Vec3, turn: Vec2) -> Layout {
        let extent = Extent { radius: 0.0, reach: 0.0 };
        let mut layout = Layout { turn, flanks: [0.0; 2], extent, speed: 1000.0, widest: 0 };
        for member in &march.members {
            let settings = self.settings_of(member.slot);
            let offset = turn.rotate((self.place_of(member) - pivot).xz());
            let top = if march.rank.keeps_facing { settings.speed.min(settings.strafe_speed) } else { settings.speed };
            layout.flanks = [layout.flanks[0].min(offset.y), layout.flanks[1].max(offset.y)];
            layout.extent.reach = layout.extent.reach.max(offset.length() + settings.radius);
            // One that cannot keep any pace is left behind.
            if top > LEAST_SPEED {
                layout.speed = layout.speed.min(PACE * top);
            }
            if settings.radius > layout.extent.radius {
                layout.extent.radius = settings.radius;
                layout.widest = member.slot;
            }
        }
        layout
    }

    /// Steers the members, and moves the column on. Returns whether the march lasts.
    fn lead(&mut self, march: &mut March, order_id: u32) -> bool {
        let Some(mut column) = march.column.take() else { return true };
        let mirrored = |way: Vec2| Vec2::new(way.x, -way.y);
        let ahead = column.path.ahead(column.progress);
        let turn = mirrored(ahead).rotate(column.front).rotate(mirrored(march.rank.facing));
        let layout = self.lay_out(march, column.pivot, turn);
        let period = Tick::from(ticks(LOOK_EVERY, self.settings.tick_rate));
        let is_due = |number: u32| (self.tick + Tick::from(number)).is_multiple_of(period);
        if column.revision != self.level.revision()
            && is_due(order_id)
            && let Some(ground) = self.ground_of(layout.widest)
        {
            if !column.path.is_open(&ground, column.progress) {
                self.dismiss(march);
                return true;
            }
            column.path.measure(&ground, layout.extent);
            column.revision = self.level.revision();
        }

        let (mut lag, mut worst, mut led, mut fighting) = (0.0, 0.0_f32, 0.0_f32, 0.0);
        let is_new = std::mem::take(&mut column.is_new);
        for member in &mut march.members {
            let looks = is_new || (self.tick + Tick::from(member.slot)).is_multiple_of(period);
            if self.store.body(member.slot).is_engaged() {
                fighting += 1.0;
            } else if let Some(own) = self.steer_member(member, &column, &layout, looks) {
                lag += own;
                worst = worst.max(own);
                led += 1.0;
            }
        }
        let [lag, worst] = [lag / led.max(1.0), worst].map(|metres| metres / layout.extent.radius);
        // A gap mixes the ranks. One that cannot get back through them takes the place where it is.
        let is_mixed = lag < LAG[0] && worst > OUT_OF_PLACE && led == march.members.len() as f32;
        if is_mixed
            && (self.tick + Tick::from(order_id)).is_multiple_of(LOOKS_IN_A_DEAL * period)
            && column.is_straight(&layout)
        {
            self.deal_places(march, column.front);
            column.is_new = true;
        }
        let haste = (LAG[1] - lag) / (LAG[1] - LAG[0]);
        let halts = fighting > FIGHTING * march.members.len() as f32;
        let stride =
            if halts { 0.0 } else { layout.speed * clamp(haste, SLOWEST, 1.0) / self.settings.tick_rate as f32 };
        let goes_on = column.advance(stride, layout.extent.reach, march.rank);
        march.column = Some(column);
        goes_on
    }

    /// Points a member at its station, or as near to that as it can see. Returns how far it lags, if the march leads it.
    fn steer_member(&mut self, member: &mut Member, column: &Column, layout: &Layout, looks: bool) -> Option<f32> {
        let slot = member.slot;
        let (body, steering) = self.store.get(slot);
        let (position, goal) = (body.position, steering.goal);
        let is_led = self.orders.moves[slot].guidance == Guidance::March;
        let is_able = !body.flags.has(Flags::HELD | Flags::ASLEEP | Flags::CARRIED) && steering.gait != Gait::Fall;
        if !is_able || !(is_led || (looks && member.falls < MOST_FALLS)) {
            return None;
        }
        let offset = layout.turn.rotate((self.place_of(member) - column.pivot).xz()) + Vec2::X * column.progress;
        let station = column.path.station(offset, layout.flanks);
        if looks {
            let Some(limit) = self.sight(member, column, offset, layout) else {
                if is_led {
                    self.set_out(slot);
                }
                return None;
            };
            member.limit = limit;
        }
        let order = &mut self.orders.moves[slot];
        let rank = order.waypoint.rank;
        if !is_led {
            order.guidance = Guidance::March;
            order.route.corners = Vec::new();
            order.ticket = None;
        }
        if !is_led || goal != GoalId::OWN {
            self.steer(slot);
        }
        let spot = if offset.x <= member.limit {
            station
        } else {
            column.path.station(offset.with_x(member.limit), layout.flanks)
        };
        let distance = station.xz().distance(position.xz());
        let facing_range = if rank.keeps_facing { ALL_THE_WAY } else { 0.0 };
        let aim = Aim::at_stop(spot.with_y(position.y), position.y, 0.0, crowd(1));
        self.orders.moves.steering_targets[slot as usize] =
            SteeringTarget { aim, facing: rank.facing, facing_range, ..SteeringTarget::default() };
        if distance > 0.25 * layout.extent.radius {
            self.store.wake(slot);
        }
        Some((distance - trail(self.settings_of(slot), layout.speed)).max(0.0))
    }

    /// How far along the path a member can head, in the file of its station at `offset`.
    fn sight(&self, member: &Member, column: &Column, offset: Vec2, layout: &Layout) -> Option<f32> {
        let Some(ground) = self.ground_of(member.slot) else { return Some(UNLIMITED) };
        let position = self.store.body(member.slot).position;
        let sees = |&distance: &f32| {
            let station = column.path.station(offset.with_x(distance), layout.flanks);
            ground.leads(position, station, (SIDE_SLOPE * (layout.flanks[1] - layout.flanks[0])).min(MOST_RISE))
        };
        if sees(&offset.x) {
            return Some(UNLIMITED);
        }
        let step = 2.0 * column.path.step;
        let farthest = offset.x.min(member.limit + 0.25 * LOOK_BACK as f32 * step);
        (1..=LOOK_BACK).map(|back| farthest - back as f32 * step).find(sees)
    }

    /// Lets each member that a march leads go on by itself.
    fn dismiss(&mut self, march: &March) {
        for member in &march.members {
            if self.orders.moves[member.slot].guidance != Guidance::March {
                continue;
            }
            let position = self.store.body(member.slot).position;
            let place = self.place_of(member);
            let is_near = position.distance(place) < 16.0 * self.settings_of(member.slot).radius;
            if is_near && self.ground_of(member.slot).is_none_or(|ground| ground.leads(position, place, 0.0)) {
                self.orders.moves[member.slot].guidance = Guidance::Straight;
                self.steer(member.slot);
            } else {
                self.set_out(member.slot);
            }
        }
    }
}

impl Column {
    fn is_straight(&self, layout: &Layout) -> bool {
        let reach = layout.extent.reach;
        self.path.ahead(self.progress - reach).dot(self.path.ahead(self.progress + reach)) > 0.995
    }

    /// Goes `stride` along the path, and at its end wheels the outer file, which is `reach` away, that far. Returns
    /// whether there was anything left to do.
    fn advance(&mut self, stride: f32, reach: f32, rank: Rank) -> bool {
        if self.progress < self.path.length {
            self.progress = (self.progress + stride).min(self.path.length);
            if !rank.keeps_facing {
                self.front = self.path.ahead(self.progress);
            }
            return true;
        }
        let side = if self.front.perp_dot(rank.facing) < 0.0 { -1.0 } else { 1.0 };
        self.front =
            (self.front + self.front.perp() * (side * stride / reach).clamp(-0.3, 0.3)).normalize_or(rank.facing);
        self.front.dot(rank.facing) < ALIKE
    }
}

/// How far behind a station that moves at `speed` a body keeps.
fn trail(settings: &GroupSettings, speed: f32) -> f32 {
    (speed / APPROACH).max(speed * speed / (2.0 * settings.acceleration))
}
