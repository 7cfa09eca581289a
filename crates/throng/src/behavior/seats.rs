//! An agent's own place at its site: a slot if the site has one free, and going back there after a shove.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::actions::Acted;
use super::{Action, BehaviorContext, Claim, Stage};
use crate::agents::{Flags, Gait};
use crate::event::Failure;
use crate::id::AgentId;
use crate::motion;
use crate::sites::Role;

/// How near to its slot an agent comes, in metres.
const AT_SLOT: f32 = 0.15;
/// It goes back from this far off a slot or its spot in a line, and from this far off any other spot.
const OFF_SLOT: f32 = 0.6;
const OFF_SPOT: f32 = 1.0;

impl BehaviorContext<'_> {
    /// Sets out for the site that it has claimed.
    pub(super) fn go_to_site(&mut self, slot: u32) -> Acted {
        let site = self.sites.get(self.behaviors[slot].site).ok_or(Failure::NoSite)?;
        let approach = self.access().approach(slot, site).ok_or(Failure::NoRoute)?;
        let (spot, near) = self.take_seat(slot).unwrap_or(approach);
        self.behaviors[slot].spot = Vec3::ZERO;
        self.walk_to(slot, spot, near);
        Ok(())
    }

    /// Gives a user of a site the first free slot that it can get to. Returns where to go for that, and how near.
    #[inline]
    pub(super) fn take_seat(&mut self, slot: u32) -> Option<(Vec3, f32)> {
        let agent = &self.behaviors[slot];
        let site = self.sites.get(agent.site).filter(|site| !site.terms.settings.slots.is_empty())?;
        if agent.times_held(site.id, Role::User) == 0 || agent.role(Claim::Visit) == Role::Hauler {
            return None;
        }
        let (id, placed) = (self.store.slots.id(slot), site.terms.settings.placed(site.position));
        let taken = site.visitors.as_ref().map_or(&[][..], |visitors| &visitors.seats);
        let is_free = |seat: usize| taken.get(seat).is_none_or(|&user| user == AgentId::NONE || user == id);
        let seats = site.terms.settings.slots.iter().enumerate().filter(|(seat, _)| is_free(*seat));
        let (seat, point) = seats.map(|(seat, own)| (seat, placed.transform_point3(own.position))).next()?;
        let spot = self.access().standing_place(slot, point).map(|spot| (spot, AT_SLOT));
        let spot = spot.or_else(|| self.access().approach(slot, site))?;
        let site = site.id;
        self.give_up_seat(slot);
        let seats = &mut self.sites.get_mut(site)?.visitors_mut().seats;
        seats.resize(seats.len().max(seat + 1), AgentId::NONE);
        seats[seat] = id;
        self.behaviors[slot].seat = seat as u16 + 1;
        Some(spot)
    }

    /// An agent has reached its slot. A sleeper lies exactly there, even on top of a bed that it cannot walk on.
    pub(super) fn settle(&mut self, slot: u32, sleeps: bool) {
        let agent = &self.behaviors[slot];
        let Some(site) = self.sites.get(agent.site) else { return };
        let Some(seat) = site.terms.settings.slots.get(usize::from(agent.seat) - 1) else { return };
        let placed = site.terms.settings.placed(site.position);
        let (point, way) = (placed.transform_point3(seat.position), placed.transform_vector3(seat.facing).xz());
        let way = if way == Vec2::ZERO { (site.position - point).xz() } else { way };
        if sleeps {
            self.put_on_floor(slot, point);
        }
        self.turn_to(slot, way);
    }

    pub(super) fn put_on_floor(&mut self, slot: u32, point: Vec3) {
        let settings = &self.groups[self.store.slots.group(slot)].settings;
        let placing = motion::keep_place(self.level, settings, point, Gait::Walk).filter(|own| own.gait != Gait::Fall);
        if let Some(placing) = placing.filter(|own| self.access().admits(slot, own.position)) {
            self.orders().put(slot, placing);
        }
    }

    pub(super) fn turn_to(&mut self, slot: u32, way: Vec2) {
        if let Some(way) = way.try_normalize() {
            self.orders().face(slot, way);
        }
    }

    pub(super) fn give_up_seat(&mut self, slot: u32) {
        let agent = &mut self.behaviors[slot];
        let seat = usize::from(std::mem::take(&mut agent.seat)).checked_sub(1);
        if let Some(user) = seat.and_then(|seat| self.sites.get_mut(agent.site)?.visitors_mut().seats.get_mut(seat)) {
            *user = AgentId::NONE;
        }
    }

    /// A sleeper who lies where it could not walk to gets up where it lay down from.
    pub(super) fn get_up(&mut self, slot: u32) {
        let (body, spot) = (self.store.body(slot), self.behaviors[slot].spot);
        let reach = self.sites.get(self.behaviors[slot].site).map(|site| site.terms.settings.footprint.length());
        let is_on_bed =
            reach.is_some_and(|reach| (OFF_SLOT..=reach + 2.0 * OFF_SPOT).contains(&body.position.distance(spot)));
        if is_on_bed && body.flags.has(Flags::ASLEEP) && !body.flags.has(Flags::KNOCKED | Flags::CARRIED) {
            self.put_on_floor(slot, spot);
        }
    }

    /// An agent that stands has been moved by others. It does no work until it is back.
    pub fn return_if_displaced(&mut self, slot: u32) {
        let Some(agent) = self.behaviors.get(slot) else { return };
        let is_in_line = agent.stage == Stage::Queuing && agent.role(Claim::Visit) == Role::Queuer;
        if !(is_in_line || (agent.stage == Stage::Doing && agent.present))
            || self.action_of(slot) == Some(Action::Script)
        {
            return;
        }
        let (body, spot) = (self.store.body(slot), agent.spot);
        let has_own_place = is_in_line || agent.seat > 0;
        let slack = if has_own_place { OFF_SLOT } else { OFF_SPOT + self.crowd_at(agent.site, slot) };
        if body.position.distance(spot) <= slack || body.flags.has(Flags::ASLEEP | Flags::HELD | Flags::CARRIED) {
            return;
        }
        if !is_in_line {
            self.stop_working(slot);
            let agent = &mut self.behaviors[slot];
            (agent.present, agent.arrived, agent.until) = (false, false, 0);
            self.walk_to(slot, spot, if has_own_place { AT_SLOT } else { 0.5 * slack });
            self.schedule(slot);
        } else if spot != Vec3::ZERO && self.orders.moves.get(slot).is_none() {
            self.step_to_spot(slot);
        }
    }
}
