//! Agents' claims on sites: finding one that they can use and reach, holding it, and losing it.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::World;
use crate::agents::{Gait, Movement};
use crate::behavior::{Action, Hold, Place, Stage, Step};
use crate::event::Failure;
use crate::id::{AgentId, SiteId};
use crate::math::{Purpose, Random, lift};
use crate::names::Name;
use crate::nav::{Ends, Graph, Ground, floor_of};
use crate::sites::{News, Offer, Site};

/// How near to its spot an agent must come, in metres.
const NEAR_ENOUGH: f32 = 0.3;
/// Besides one for each vacancy, this many more are woken for a site, since some may not be able to use it.
const SPARE_WAITERS: usize = 3;

impl World {
    /// Makes `site`, which may be none, one of an agent's claims. The caller has seen to it that there is room.
    pub(super) fn hold(&mut self, slot: u32, hold: Hold, site: SiteId) {
        let (id, claims) = (self.store.slots.id(slot), &mut self.minds[slot].claims);
        let old = std::mem::replace(&mut claims[hold as usize], site);
        // An agent counts once at a site, in however many ways it holds it.
        let times = |site| claims.iter().filter(|&&own| own == site).count();
        if old != site && old != SiteId::NONE && times(old) == 0 {
            self.sites.release(old, id);
        }
        if old != site && site != SiteId::NONE && times(site) == 1 {
            self.sites.claim(site, id);
        }
    }

    /// Where an agent is to go to use `site`, and how near; unless it cannot get there.
    pub(super) fn approach(&self, slot: u32, site: &Site) -> Option<(Vec3, f32)> {
        let ((body, steering), settings, level) = (self.store.get(slot), &site.terms.settings, &self.level);
        let group = &self.groups[body.group];
        let graph = Some(&self.nav.networks[group.graph].graph).filter(|graph| graph.is_ready() && !level.is_endless());
        let graph = graph.filter(|_| group.settings.movement != Movement::Fly);
        let own =
            level.cell_at(body.position, steering.cell).filter(|_| matches!(steering.gait, Gait::Walk | Gait::Climb));
        let own = graph.zip(own).filter(|(graph, own)| graph.has((*own).into()));
        let is_reached = |&spot: &Vec3| {
            own.is_none_or(|(graph, own)| {
                floor_of(level, spot).and_then(|floor| graph.joins(own.into(), floor.0.into())) == Some(true)
            })
        };

        let (placed, half) = (settings.placed(site.position), 0.5 * settings.footprint.xz());
        let (spot, center, reach) = if let Some(door) = settings.door.map(|door| placed.transform_point3(door)) {
            (Some(door).filter(is_reached), door, level.frame.cell + group.settings.radius)
        } else if half != Vec2::ZERO {
            // The nearest point of the edge, or else the middle of a side or a corner.
            let edge = half + group.settings.radius + 0.5 * level.frame.cell;
            let from = placed.inverse().transform_point3(body.position).xz();
            let nearest = Some(from.clamp(-edge, edge))
                .filter(|&nearest| nearest != from || (from.abs() - half).max_element() > 0.0);
            let round = [1, 3, 5, 7, 0, 2, 6, 8].map(|at| (Vec2::new((at % 3) as f32, (at / 3) as f32) - 1.0) * edge);
            let mut spots = nearest.into_iter().chain(round).map(|spot| placed.transform_point3(lift(spot, 0.0)));
            (spots.find(is_reached), site.position, half.length() + group.settings.radius)
        } else {
            let dice = Random::new(self.settings.seed, Purpose::Spot, self.store.slots.id(slot).0, site.id.0);
            let spot = site.position + lift(dice.heading() * settings.radius * dice.next().share().sqrt(), 0.0);
            // A spot behind a wall, or off the site's storey, is no use even if there is a way to it.
            let waist = Vec3::Y * 0.5 * level.settings.min_headroom;
            let spot = Some(spot).filter(|&spot| {
                is_reached(&spot) && (level.is_endless() || level.is_clear(site.position + waist, spot + waist))
            });
            (spot.or(Some(site.position).filter(is_reached)), site.position, settings.radius + group.settings.radius)
        };
        // What is left is a site in or beside a wall, such as a tree whose trunk was baked.
        let beside = |&(graph, _): &(&Graph, _)| {
            Ends::new(&Ground::new(level, graph, group.settings.radius), body.position, center, reach, false).is_ok()
        };
        let in_the_open =
            || own.is_some_and(|(graph, _)| floor_of(level, center).is_some_and(|floor| graph.has(floor.0.into())));
        spot.map(|spot| (spot, NEAR_ENOUGH))
            .or_else(|| (!in_the_open() && own.as_ref().is_some_and(beside)).then_some((center, reach)))
    }

    /// Why an agent could not do `step` at `site`.
    pub(super) fn objection(&self, slot: u32, step: &Step, site: &Site) -> Option<Failure> {
        let now = self.clock.now;
        match step.state.action {
            _ if !site.is_present() => Some(Failure::SiteGone),
            Action::Work => self.sites.obstacle_to_work(site, now),
            Action::Take => (site.spare(step.good, now) == 0).then_some(Failure::Empty),
            Action::Eat if step.other_kind == Name::NONE && step.good != Name::NONE => {
                (site.spare(step.good, now) == 0).then_some(Failure::Empty)
            }
            Action::Deliver => (site.room(self.minds[slot].cargo.0, now) == 0).then_some(Failure::Full),
            _ => None,
        }
    }

    /// The best site of `kind` from `from` with room for a claim, that the agent can reach and `accept` takes.
    pub(super) fn discover(
        &mut self,
        slot: u32,
        kind: Name,
        (from, wants): (Vec3, u32),
        accept: impl Fn(&Self, &Site) -> bool,
    ) -> Result<SiteId, Failure> {
        let (avoids, mut tried) = (std::mem::take(&mut self.minds[slot].avoids), 0);
        let usable = |site: &Site| {
            site.id != avoids && accept(self, site) && (tried += 1, self.approach(slot, site)).1.is_some()
        };
        let (found, scored) = self.sites.find(kind, from, wants | Offer::VACANT, usable);
        self.minds.thoughts += scored / 64 + tried / 4;
        found.ok_or_else(|| {
            self.await_site(slot, kind);
            Failure::NoSiteFree
        })
    }

    /// Queues an agent to think again when a site of `kind` has more to offer.
    pub(super) fn await_site(&mut self, slot: u32, kind: Name) {
        if std::mem::replace(&mut self.minds[slot].awaits, kind) != kind {
            let queues = &mut self.minds.waiting;
            queues.resize_with(queues.len().max(usize::from(kind.0) + 1), Default::default);
            let queue = &mut queues[usize::from(kind.0)];
            if queue.len() > 2 * self.minds.all.len() {
                let mut seen = std::collections::BTreeSet::new();
                queue.retain(|&id| self.store.slots.find(id).is_some() && seen.insert(id));
            }
            queue.push_back(self.store.slots.id(slot));
        }
    }

    /// Finds and claims the site for `step`. `known` is the one that the agent had just now, which it prefers.
    pub(super) fn choose_site(&mut self, slot: u32, step: &Step, known: SiteId) -> Result<SiteId, Failure> {
        let (from, place) = (self.store.get(slot).0.position, step.state.place);
        let wants = if step.state.action == Action::Take { Offer::good(step.good) } else { 0 };
        let suits = |world: &Self, site: &Site| world.objection(slot, step, site).is_none();
        if place == Place::Nearest {
            let has_room = |site: &Site| site.vacancies() > 0 || self.minds[slot].claims.contains(&site.id);
            let known = self.sites.get(known).filter(|site| has_room(site));
            let id = if step.kind == Name::NONE {
                let site = known.ok_or(Failure::NoSite)?;
                self.objection(slot, step, site).map_or(Ok(site.id), Err)?
            } else {
                let kept = known.filter(|site| {
                    site.terms.kind == step.kind && suits(self, site) && self.approach(slot, site).is_some()
                });
                kept.map(|site| Ok(site.id)).unwrap_or_else(|| self.discover(slot, step.kind, (from, wants), suits))?
            };
            self.hold(slot, Hold::Visit, id);
            return Ok(id);
        }
        let hold = if place == Place::Home { Hold::Home } else { Hold::Workplace };
        let own = self.sites.get(self.minds[slot].site_at(place));
        // It gives up a place of its own choosing that is no more use to it.
        let is_lost = |site: &Site| {
            let is_other = !site.terms.settings.enabled || (step.kind != Name::NONE && site.terms.kind != step.kind);
            is_other || (site.work.finished && step.state.action == Action::Work) || self.approach(slot, site).is_none()
        };
        if own.is_none_or(|site| self.minds[slot].adopted[hold as usize] && is_lost(site)) {
            self.hold(slot, hold, SiteId::NONE);
            let from = self.sites.get(self.minds[slot].site_at(Place::Home)).map_or(from, |home| home.position);
            let id = if step.kind == Name::NONE {
                Err(Failure::NoSite)
            } else {
                self.discover(slot, step.kind, (from, wants), suits)
            }?;
            self.hold(slot, hold, id);
            self.minds[slot].adopted[hold as usize] = true;
        }
        let site = self.sites.get(self.minds[slot].site_at(place)).ok_or(Failure::NoSite)?;
        self.objection(slot, step, site).map_or(Ok(site.id), Err)
    }

    fn holders_of(&self, id: SiteId) -> Vec<u32> {
        self.sites
            .get(id)
            .into_iter()
            .flat_map(|site| &site.holders)
            .filter_map(|&holder| self.store.slots.find(holder))
            .collect()
    }

    /// Stops all that are using a site, or are on their way to. With no `failure` they set out for it again.
    pub(super) fn turn_out(&mut self, id: SiteId, failure: Option<Failure>) {
        for slot in self.holders_of(id) {
            let mind = &self.minds[slot];
            match failure {
                Some(failure) if mind.site == id || mind.incoming.0 == id => self.upset(slot, failure),
                None if mind.site == id && mind.stage != Stage::Failed => {
                    self.minds[slot].present = false;
                    self.restart(slot);
                }
                _ => {}
            }
        }
    }

    /// Ends the latest claims on a site, until `keep` are left.
    pub(super) fn evict(&mut self, id: SiteId, keep: usize) {
        while let Some(&holder) = self.sites.get(id).and_then(|site| site.holders.get(keep..)?.last()) {
            let Some(slot) = self.store.slots.find(holder) else {
                self.sites.release(id, holder);
                continue;
            };
            if self.minds[slot].site == id || self.minds[slot].incoming.0 == id {
                self.upset(slot, Failure::SiteGone);
            }
            for hold in Hold::ALL {
                if self.minds[slot].claims[hold as usize] == id {
                    self.hold(slot, hold, SiteId::NONE);
                }
            }
            self.prod(slot);
        }
    }

    pub(super) fn alert_watchers(&mut self, id: SiteId) {
        let watchers = self.sites.get_mut(id).map(|site| std::mem::take(&mut site.watchers)).unwrap_or_default();
        self.for_living(&watchers, |world, slot| {
            world.minds[slot].watching.iter_mut().filter(|own| **own == id).for_each(|own| *own = SiteId::NONE);
            world.prod(slot);
        });
    }

    /// Passes on what has happened at sites.
    pub(super) fn spread_news(&mut self) {
        let mut news = std::mem::take(&mut self.sites.news);
        for (id, news) in news.drain(..) {
            let Some(site) = self.sites.get(id) else { continue };
            let is_worker = |&slot: &u32| self.minds[slot].hands > 0 && self.minds[slot].site == id;
            match news {
                News::Stock => self.alert_watchers(id),
                News::Eased => self.wake_waiters(id),
                News::Completed => {
                    for slot in Vec::from_iter(self.holders_of(id).into_iter().filter(is_worker)) {
                        self.minds[slot].done = true;
                        self.prod(slot);
                    }
                }
                News::Stalled => {
                    let failure = self.sites.obstacle_to_work(site, self.clock.now);
                    for slot in Vec::from_iter(self.holders_of(id).into_iter().filter(is_worker)) {
                        match failure {
                            Some(Failure::Finished) => self.finish(slot),
                            Some(failure) => self.upset(slot, failure),
                            None => {}
                        }
                    }
                }
            }
        }
        news.append(&mut self.sites.news);
        self.sites.news = news;
    }

    /// Lets those who failed at a site of their own try again, and the first few who queue for its kind.
    fn wake_waiters(&mut self, id: SiteId) {
        let Some(site) = self.sites.get(id).filter(|site| site.is_present()) else { return };
        let (kind, mut left) = (site.terms.kind, site.vacancies().min(1024) + SPARE_WAITERS);
        let tenants = site.holders.iter().filter_map(|&holder| self.store.slots.find(holder));
        let mut woken = Vec::from_iter(tenants.filter(|&slot| self.minds[slot].retry > self.tick));
        while let Some(waiter) =
            self.minds.waiting.get_mut(usize::from(kind.0)).filter(|_| left > 0).and_then(|queue| queue.pop_front())
        {
            if let Some(slot) = self.store.slots.find(waiter).filter(|&slot| self.minds[slot].awaits == kind) {
                (self.minds[slot].awaits, left) = (Name::NONE, left - 1);
                woken.push(slot);
            }
        }
        for slot in woken {
            self.minds[slot].retry = 0;
            self.prod(slot);
        }
    }

    /// Gives agents a home or a workplace each, or none; all or nothing.
    pub(super) fn assign(&mut self, hold: Hold, pairs: &[(AgentId, SiteId)]) -> Result<(), crate::Error> {
        let living = pairs.iter().filter_map(|&(id, site)| Some((self.store.slots.find(id)?, site)));
        let wanted = std::collections::BTreeMap::from_iter(living);
        let mut counts = std::collections::BTreeMap::<SiteId, i64>::new();
        self.minds.reserve(self.store.slots.len());
        for (&slot, &site) in &wanted {
            let mut claims = self.minds[slot].claims;
            let (had, old) = (claims.contains(&site), std::mem::replace(&mut claims[hold as usize], site));
            *counts.entry(old).or_default() -= i64::from(!claims.contains(&old));
            *counts.entry(site).or_default() += i64::from(!had);
        }
        for (&id, &more) in counts.iter().filter(|&(&id, &more)| id != SiteId::NONE && more > 0) {
            let site = self.sites.get(id).ok_or(crate::Error::Unknown { what: "site" })?;
            let capacity = site.terms.settings.capacity;
            if site.holders.len() as i64 + more > capacity.into() {
                return Err(crate::Error::SiteFull { capacity });
            }
        }
        wanted.into_iter().for_each(|(slot, site)| self.reassign(slot, hold, site));
        Ok(())
    }

    pub(super) fn reassign(&mut self, slot: u32, hold: Hold, site: SiteId) {
        let old = self.minds[slot].claims[hold as usize];
        if old != site && old != SiteId::NONE && self.minds[slot].site == old {
            self.restart(slot);
            (self.minds[slot].site, self.minds[slot].present) = (SiteId::NONE, false);
        }
        self.hold(slot, hold, site);
        (self.minds[slot].adopted[hold as usize], self.minds[slot].retry) = (false, 0);
        self.prod(slot);
    }
}
