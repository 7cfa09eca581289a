//! Holding a post: an agent braces where it stands, and goes back there if it is shoved or thrown off.
//!
//! While it is braced it has no move order, and the waypoint in that order's place is its post.

use glam::{Vec2, Vec3Swizzles};

use super::{OrderContext, Rank, Waypoint};
use crate::agents::{Body, Gait};
use crate::level::Level;
use crate::nav::{Guard, Node};
use crate::spatial::Store;

/// Within this many radii of its post it stays where it is.
const NEAR_ENOUGH: f32 = 0.6;
/// Those within this many body widths of the first walker that a guard stops look for another way too.
const WARNED: f32 = 16.0;

impl Waypoint {
    /// A place that an agent goes to by itself, ready to fight. No script hears of its arrival.
    pub fn guard_post(position: glam::Vec3) -> Self {
        Self { position, party: 1, fights: true, is_post: true, ..Self::default() }
    }

    /// The same place, at which it turns to `facing` unless that is zero.
    pub fn facing(self, facing: Vec2) -> Self {
        Self { rank: Rank { facing, ..self.rank }, ..self }
    }

    /// Whether it leads back to a post that is held.
    pub fn is_held_post(&self) -> bool {
        self.is_post && !self.fights
    }
}

/// The floor of an agent, if it holds a post or is held still there.
pub(crate) fn guarded_node(store: &Store, level: &Level, slot: u32) -> Option<Node> {
    let (body, steering) = store.get(slot);
    level
        .cell_at(body.position, steering.cell)
        .filter(|_| body.is_firm() && steering.gait == Gait::Walk)
        .map(Node::from)
}

impl OrderContext<'_> {
    /// A walker is up against a `guard`. From now on its class counts that as congestion, and looks for another way.
    pub fn avoid_guard(&mut self, walker: u32, guard: u32) {
        let Some(node) = guarded_node(self.store, self.level, guard) else { return };
        let (body, group) = (*self.store.body(walker), &self.groups[self.store.slots.group(walker)]);
        if !group.settings.avoids_congestion {
            return;
        }
        let width = 2.0 * group.settings.radius;
        let guard = Guard { id: self.store.slots.id(guard), node, width: width * self.level.frame.scale };
        let mut walkers = vec![walker];
        if self.nav.add_guard(self.network_of(walker), guard) {
            self.store.near(body.position.xz(), WARNED * width, |other, steering| {
                if other.group == body.group && other.wish != Vec2::ZERO && steering.slot != walker {
                    walkers.push(steering.slot);
                }
            });
            for &slot in &walkers {
                self.store.wake(slot);
            }
        }
        for slot in walkers {
            self.seek_detour(slot);
        }
    }

    /// Whether an agent holds a post, or is on its way back to one.
    pub fn has_post(&self, slot: u32) -> bool {
        let is_returning = self.orders.moves.get(slot).is_some_and(|order| order.waypoint.is_held_post());
        is_returning || self.store.body(slot).has_mark(Body::BRACED)
    }

    /// Makes the place where an agent is its post. Repeating that changes nothing.
    pub fn take_post(&mut self, slot: u32) {
        if !self.has_post(slot) {
            let position = self.store.body(slot).position;
            self.brace(slot, Waypoint { position, party: 1, is_post: true, ..Waypoint::default() });
        }
    }

    pub(super) fn brace(&mut self, slot: u32, post: Waypoint) {
        self.stand(slot);
        self.orders.moves.reserve(self.store.slots.len());
        self.orders.moves[slot].waypoint = post;
        let (body, steering) = self.store.get_mut(slot);
        body.set_mark(Body::BRACED, true);
        steering.mark = [0; 3];
    }

    fn is_away_from(&self, slot: u32, post: &Waypoint) -> bool {
        let (body, radius) = (self.store.body(slot), self.groups[self.store.slots.group(slot)].settings.radius);
        let offset = body.position - post.position;
        offset.xz().length() > NEAR_ENOUGH * radius || offset.y.abs() > self.level.settings.max_step
    }

    /// Whether an agent is on its way back to a post, and others still keep it from there.
    pub(super) fn is_off_post(&self, slot: u32) -> bool {
        let post = &self.orders.moves[slot].waypoint;
        post.is_held_post() && self.is_away_from(slot, post)
    }

    /// An agent that was shoved or thrown has come to a stop.
    pub fn return_to_post(&mut self, slot: u32) {
        let Some(post) = self.orders.moves.all.get(slot as usize).map(|order| order.waypoint) else { return };
        if self.store.body(slot).has_mark(Body::BRACED) && self.is_away_from(slot, &post) {
            self.begin(slot, post);
        }
    }
}
