//! Holding a post: an agent braces where it stands, and goes back there if it is shoved or thrown off.
//!
//! While it is braced it has no move order, and the waypoint in that order's place is its post.

use glam::Vec3Swizzles;

use super::{OrderContext, Waypoint};
use crate::agents::Body;

/// Within this many radii of its post it stays where it is.
const NEAR_ENOUGH: f32 = 0.6;

impl Waypoint {
    /// Whether it leads back to a post that is held.
    pub fn is_held_post(&self) -> bool {
        self.is_post && !self.fights
    }
}

impl OrderContext<'_> {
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
