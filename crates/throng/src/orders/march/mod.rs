//! Marches: formations that keep their shape on the way.
//!
//! Each member has an ordinary move order to its place. A march takes the route of the one in the middle as its
//! [path], and steers every member that can see its station there. The others keep to their own routes. At the end
//! the ranks wheel to their facing, and each member goes on to its place by itself.

mod gathering;
mod leading;
mod path;

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use path::{Extent, MarchPath};
use serde::{Deserialize, Serialize};

use super::destinations::DRIFT;
use super::{Guidance, MoveOrders, OrderContext, Rank, Waypoint};
use crate::agents::{Flags, GroupSettings, Movement};
use crate::error::{Invalid, require};
use crate::intent::APPROACH;
use crate::math::{is_length, is_position};
use crate::nav::{Ground, Revision};
use crate::time::{Tick, ticks};

/// A march whose end has drifted keeps to its path until that is this many seconds old.
const REPLAN_AFTER: f32 = 1.5;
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
    /// How far ahead of the pivot its place is, and how far to the right.
    offset: Vec2,
    /// How far along the path it can see.
    limit: f32,
    falls: u8,
}

/// A march that is under way.
#[derive(Clone, Serialize, Deserialize)]
struct Column {
    path: MarchPath,
    /// When the path was made, and whether it leads to the end of an earlier order.
    planned: Tick,
    is_stale: bool,
    /// The level's, when the path was last measured.
    revision: Revision,
    /// The place at which the path ends. The ranks wheel about it.
    pivot: Vec3,
    /// How far the pivot has come, and the way that the ranks face.
    progress: f32,
    front: Vec2,
    /// Whether its members have yet to look for their stations.
    is_new: bool,
    build: Build,
}

/// What a column needs to know of its members' bodies.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Build {
    extent: Extent,
    speed: f32,
    /// The member with the widest body.
    widest: u32,
}

impl March {
    /// The column, if there is one and `slot` is in it.
    fn column_of(&self, slot: u32) -> Option<&Column> {
        self.column.as_ref().filter(|_| self.members.binary_search_by_key(&slot, |member| member.slot).is_ok())
    }
}

impl Marches {
    pub(super) fn validate(&self, moves: &MoveOrders) -> Result<(), Invalid> {
        for march in self.0.values() {
            let is_possible = |member: &Member| {
                (member.slot as usize) < moves.all.len()
                    && member.limit.abs() <= UNLIMITED
                    && is_length(member.offset.length())
            };
            require(march.members.iter().all(is_possible), "a march's member has a slot")?;
            require(march.rank.facing.length() < 1.01, "a march's facing is a direction")?;
            if let Some(column) = &march.column {
                let is_in_range =
                    is_position(column.pivot) && is_length(column.progress) && column.front.length() < 1.01;
                require(is_in_range, "a march lies in range")?;
                let Build { extent, speed, widest } = column.build;
                let has_size = extent.radius > 0.0 && [extent.radius, extent.reach, speed].into_iter().all(is_length);
                require(has_size && march.column_of(widest).is_some(), "a march's build is in range")?;
                require(march.members.is_sorted_by(|a, b| a.slot < b.slot), "a column's members are in order")?;
                column.path.validate()?;
            }
        }
        Ok(())
    }
}

impl OrderContext<'_> {
    /// Passes an agent's march to the order of `next`, if that ends so near that the path is still of use. So a script
    /// may move the end on every tick. Returns whether the march goes on leading the agent.
    pub(in crate::orders) fn redirect_march(&mut self, slot: u32, next: &Waypoint) -> bool {
        let order = &self.orders.moves[slot];
        let (last, marches) = (order.waypoint, &mut self.orders.marches.0);
        let is_alike = last.rank.marchers == next.rank.marchers && last.rank.keeps_facing == next.rank.keeps_facing;
        if !is_alike {
            return false;
        }
        let is_led = order.guidance == Guidance::March;
        if let Some(march) = marches.get(&next.order_id) {
            return is_led && march.column_of(slot).is_some();
        }
        let is_near = |column: &Column| column.pivot.distance(next.position) <= DRIFT + column.build.extent.reach;
        if !marches.get(&last.order_id).and_then(|march| march.column_of(slot)).is_some_and(is_near) {
            return false;
        }
        let Some(mut march) = marches.remove(&last.order_id) else { return false };
        march.rank = next.rank;
        if let Some(column) = &mut march.column {
            column.is_stale = true;
        }
        marches.insert(next.order_id, march);
        is_led
    }

    /// Adds an agent to the march of its new waypoint, if that has one.
    pub(in crate::orders) fn enlist(&mut self, slot: u32) {
        let waypoint = self.orders.moves[slot].waypoint;
        if waypoint.rank.marchers > 0 && !self.needs_a_field(slot) {
            let new = || March { members: Vec::new(), rank: waypoint.rank, began: self.tick, column: None };
            let march = self.orders.marches.0.entry(waypoint.order_id).or_insert_with(new);
            let member = Member { slot, offset: Vec2::ZERO, limit: UNLIMITED, falls: 0 };
            match (&mut march.column, march.members.binary_search_by_key(&slot, |member| member.slot)) {
                (None, _) => march.members.push(member),
                (Some(_), Ok(_)) => {}
                // It has no station until the march is planned again.
                (Some(column), Err(place)) => {
                    march.members.insert(place, Member { falls: leading::MOST_FALLS, ..member });
                    column.is_stale = true;
                }
            }
        }
    }

    /// A member is stuck, or walled off from its station.
    pub(in crate::orders) fn fall_out(&mut self, slot: u32) {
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
        self.release_left_out(&marches);
        marches.0.retain(|&order_id, march| {
            let count = march.members.len();
            march.members.retain(|member| self.is_marching(member.slot, order_id));
            if march.members.len() != count && march.column.is_some() {
                self.measure_members(march);
            }
            // It cannot tell what is in its way meanwhile.
            if self.nav.is_mending() && march.members.iter().any(|member| self.has_stale_graph(member.slot)) {
                return true;
            }
            if march.column.as_ref().is_none_or(|column| self.is_outdated(column)) {
                self.gather(march);
            }
            let goes_on = march.members.len() > usize::from(march.column.is_some()) && self.lead(march, order_id);
            if !goes_on {
                self.dismiss(march);
            }
            goes_on
        });
        self.orders.marches = marches;
    }

    /// Lets those go on by themselves whose march has passed to an order that leaves them out.
    fn release_left_out(&mut self, marches: &Marches) {
        for (&order_id, march) in
            marches.0.iter().filter(|(_, march)| march.column.as_ref().is_some_and(|c| c.is_stale))
        {
            for &Member { slot, .. } in &march.members {
                let order = &self.orders.moves[slot];
                let own = order.waypoint.order_id;
                if order.guidance == Guidance::March && own != order_id && !marches.0.contains_key(&own) {
                    self.set_out(slot);
                }
            }
        }
    }

    fn is_outdated(&self, column: &Column) -> bool {
        let is_old = self.tick.saturating_sub(column.planned) >= ticks(REPLAN_AFTER, self.settings.tick_rate).into();
        column.is_stale && (is_old || column.progress >= column.path.length)
    }

    fn is_marching(&self, slot: u32, order_id: u32) -> bool {
        self.orders.moves.get(slot).is_some_and(|order| order.waypoint.order_id == order_id && order.failure.is_none())
            && !self.store.body(slot).flags.has(Flags::ARRIVED)
    }

    fn has_stale_graph(&self, slot: u32) -> bool {
        self.nav.networks[self.network_of(slot)].graph.is_stale()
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
        let graph = &self.nav.networks[self.network_of(slot)].graph;
        let meets_walls = group.settings.movement != Movement::Fly && !self.level.is_endless() && graph.is_ready();
        meets_walls.then(|| self.nav.ground(self.level, group, self.network_of(slot)))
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

/// How far behind a station that moves at `speed` a body keeps.
fn trail(settings: &GroupSettings, speed: f32) -> f32 {
    (speed / APPROACH).max(speed * speed / (2.0 * settings.acceleration))
}

/// `way` mirrored in the x axis. To rotate by it undoes a rotation by `way`.
fn mirrored(way: Vec2) -> Vec2 {
    Vec2::new(way.x, -way.y)
}
