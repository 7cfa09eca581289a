//! Waiting in line for a site. The order is that of arriving, so nobody holds a place from afar.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::actions::Acted;
use super::scheduling::Watch;
use super::{BehaviorContext, Claim, CompiledState, Stage};
use crate::event::Failure;
use crate::id::SiteId;
use crate::math::lift;
use crate::orders::Waypoint;
use crate::sites::{Role, Site};

/// From one in a line to the next, in radii.
const SPACING: f32 = 2.4;
/// How near to the end of a line an agent must come to join it, and to its own spot, in metres.
const JOINING: f32 = 1.5;
const STANDING: f32 = 0.2;
/// The seconds between two looks of one in a line for a site that is free.
const PATIENCE: f32 = 10.0;
/// A line goes straight on if it can. These are the turns that it tries.
const TURNS: [Vec2; 5] = {
    let half = std::f32::consts::FRAC_1_SQRT_2;
    [Vec2::X, Vec2::new(half, half), Vec2::new(half, -half), Vec2::Y, Vec2::NEG_Y]
};

impl BehaviorContext<'_> {
    /// Where the one at `place` in the line of its site stands.
    fn spot_in_line(&mut self, slot: u32, place: usize) -> Option<Vec3> {
        let (id, revision) = (self.behaviors[slot].site, self.level.revision());
        let site = self.sites.get(id)?;
        if site.visitors.as_ref().is_none_or(|own| own.spots.is_empty() || own.revision != revision) {
            let spots = self.lay_out_line(slot, site);
            let visitors = self.sites.get_mut(id)?.visitors_mut();
            (visitors.spots, visitors.revision) = (spots, revision);
        }
        let spots = &self.sites.get(id)?.visitors.as_ref()?.spots;
        spots.get(place).or(spots.last()).copied()
    }

    /// It bends at walls, and is shorter where there is no room.
    fn lay_out_line(&self, slot: u32, site: &Site) -> Vec<Vec3> {
        let (settings, access) = (&site.terms.settings, self.access());
        let placed = settings.placed(site.position);
        let own_way = [Some(settings.queue_direction), settings.door]
            .into_iter()
            .flatten()
            .find_map(|way| way.xz().try_normalize());
        let own_way = own_way.unwrap_or(Vec2::Y);
        let half = 0.5 * settings.footprint.xz();
        let edge = if half == Vec2::ZERO { settings.radius } else { (half / own_way.abs()).min_element() };
        let step = SPACING * self.groups[self.store.slots.group(slot)].settings.radius.max(0.1);
        let mut way = placed.transform_vector3(lift(own_way, 0.0)).xz();
        let start = placed.transform_point3(settings.door.unwrap_or(lift(own_way * edge, 0.0)));
        let entrance = || access.entrance(slot, site).map(|(entrance, _)| entrance);
        let Some(mut last) = access
            .standing_place(slot, start + lift(way * step, 0.0))
            .filter(|&first| half != Vec2::ZERO || access.is_in_sight(site.position, first))
            .or_else(entrance)
        else {
            return Vec::new();
        };
        let mut spots = vec![last];
        while spots.len() < settings.queue_length as usize {
            let is_free = |spot: &Vec3| {
                access.is_in_sight(last, *spot) && spots.iter().all(|other| other.distance(*spot) > 0.8 * step)
            };
            let mut ways = TURNS.into_iter().map(|turn| turn.rotate(way));
            let next = ways.find_map(|way| {
                Some((way, access.standing_place(slot, last + lift(way * step, 0.0)).filter(is_free)?))
            });
            let Some(next) = next else { break };
            (way, last) = next;
            spots.push(last);
        }
        spots
    }

    pub(super) fn walk_to_line(&mut self, slot: u32) -> Acted {
        let length = self.sites.get(self.behaviors[slot].site).map_or(0, |site| site.line().len());
        let end = self.spot_in_line(slot, length).and_then(|end| self.access().reachable_floor(slot, end));
        // One who cannot get to where others stand joins from the site itself.
        let end = end.or_else(|| Some(self.access().approach(slot, self.sites.get(self.behaviors[slot].site)?)?.0));
        self.walk_to(slot, end.ok_or(Failure::NoRoute)?, JOINING);
        Ok(())
    }

    pub(super) fn join_line(&mut self, slot: u32) -> Acted {
        let (id, site) = (self.store.slots.id(slot), self.behaviors[slot].site);
        self.sites.get_mut(site).ok_or(Failure::SiteGone)?.visitors_mut().line.push(id);
        self.set_stage(slot, Stage::Queuing);
        self.behaviors[slot].spot = Vec3::ZERO;
        self.serve(site);
        Ok(())
    }

    /// Lets the first in a line use their site while it has room, and the rest move up.
    pub(super) fn serve(&mut self, id: SiteId) {
        while let Some(site) = self.sites.get_mut(id).filter(|site| site.vacancies() > 0 && !site.line().is_empty()) {
            let first = site.visitors_mut().line.remove(0);
            let Some(slot) = self.store.slots.find(first) else { continue };
            self.claim_as(slot, Claim::Visit, id, Role::User);
            let sent = self.go_to_site(slot);
            self.fail_on_error(slot, sent);
        }
        self.move_up(id);
    }

    /// One in a line goes to another site that has a place for it, if it could have walked there in the time that it has waited.
    pub(super) fn reconsider_line(&mut self, slot: u32, state: &CompiledState, watch: &mut Watch) -> Acted {
        let (waited, patience) = (self.tick - self.behaviors[slot].entered_tick, self.settings.ticks(PATIENCE));
        watch.at_tick(self.tick + patience);
        if waited < patience {
            return Ok(());
        }
        let speed = self.groups[self.store.slots.group(slot)].settings.speed;
        let mut quest = self.quest_for(slot, state);
        quest.wanted.range = quest.wanted.range.min(speed * waited as f32 / self.settings.tick_rate as f32);
        let is_free = |site: &Site| site.id != self.behaviors[slot].site && site.turns_to_wait() == 0.0;
        let check =
            |site: &Site| if is_free(site) { self.check_usable(slot, state, site) } else { Err(Failure::NoSiteFree) };
        let Some(plan) = self.find(slot, &quest, check) else { return Ok(()) };
        self.stop_acting(slot, Stage::Fresh);
        self.start(slot, state, plan)
    }

    /// Whether others wait for the place that an agent has on a visit.
    pub(super) fn holds_up_a_line(&self, slot: u32) -> bool {
        let agent = &self.behaviors[slot];
        agent.claims[Claim::Visit as usize] == agent.site
            && agent.times_held(agent.site, Role::User) == 1
            && self.sites.get(agent.site).is_some_and(|site| !site.line().is_empty())
    }

    pub(super) fn leave_line(&mut self, slot: u32) {
        let (id, site) = (self.store.slots.id(slot), self.behaviors[slot].site);
        if let Some(site) = self.sites.get_mut(site) {
            site.visitors_mut().line.retain(|&other| other != id);
        }
        self.move_up(site);
    }

    fn move_up(&mut self, id: SiteId) {
        for place in 0..self.sites.get(id).map_or(0, |site| site.line().len()) {
            let Some(slot) = self.sites.get(id).and_then(|site| self.store.slots.find(site.line()[place])) else {
                continue;
            };
            let spot = self.spot_in_line(slot, place).filter(|&spot| spot != self.behaviors[slot].spot);
            if let Some(spot) = spot.filter(|&spot| self.access().reachable_floor(slot, spot).is_some()) {
                self.behaviors[slot].spot = spot;
                self.step_to_spot(slot);
            }
        }
    }

    pub(super) fn step_to_spot(&mut self, slot: u32) {
        let agent = &mut self.behaviors[slot];
        agent.move_result = None;
        let waypoint = Waypoint { position: agent.spot, radius: STANDING, party: 1, ..Waypoint::default() };
        self.orders().send_to(slot, waypoint);
    }

    /// One who has reached its spot looks along the line.
    pub(super) fn stand_in_line(&mut self, slot: u32) {
        let (id, agent) = (self.store.slots.id(slot), &self.behaviors[slot]);
        let Some(site) = self.sites.get(agent.site) else { return };
        let ahead = site.line().iter().position(|&other| other == id).and_then(|place| place.checked_sub(1));
        let ahead = ahead.and_then(|place| site.visitors.as_ref()?.spots.get(place).copied());
        let way = (ahead.unwrap_or(site.position) - agent.spot).xz();
        self.orders().stand(slot);
        self.turn_to(slot, way);
    }
}
