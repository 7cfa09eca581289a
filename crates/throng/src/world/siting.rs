//! Adding, changing and removing sites and pipes, and scripts' dealings with them.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::World;
use crate::behavior::Hold;
use crate::error::{Error, check, check_position};
use crate::event::Failure;
use crate::id::{AgentId, PipeId, SiteId};
use crate::level::{Fixture, Geometry, Role, shapes};
use crate::sites::{MAX_AMOUNT, Pipe, SiteSettings, Terms, amount, units};

const UNKNOWN: Error = Error::Unknown { what: "site" };

fn footprint(settings: &SiteSettings, position: Vec3) -> Result<Option<Fixture>, Error> {
    check_position("a site's position", position)?;
    let (mut geometry, size) = (Geometry::default(), settings.footprint);
    if size != Vec3::ZERO {
        let standing = settings.placed(position) * Affine3A::from_translation(Vec3::Y * 0.5 * size.y);
        geometry.add(&shapes::cuboid(size), standing, Role::Solid)?;
    }
    Ok((size != Vec3::ZERO).then_some(Fixture::Obstacle(geometry)))
}

impl World {
    pub(super) fn create_sites(&mut self, settings: SiteSettings, positions: &[Vec3]) -> Result<Vec<SiteId>, Error> {
        if !settings.key.is_empty() && positions.len() != 1 {
            return Err(Error::BadSite { reason: "a key names one site; add sites with keys one at a time" });
        }
        if let Some(id) = self.sites.keyed(&settings.key) {
            return self.change_sites(vec![(id, positions[0], Some(settings))]).map(|()| vec![id]);
        }
        if self.sites.len() + positions.len() > SiteId::SLOTS {
            return Err(Error::TooMany { what: "sites", limit: SiteId::SLOTS });
        }
        self.key_changes += u64::from(!settings.key.is_empty());
        let terms = Terms::new(settings, &mut self.names)?;
        let solids =
            positions.iter().map(|&position| footprint(&terms.settings, position)).collect::<Result<Vec<_>, _>>()?;
        let ids =
            Vec::from_iter(positions.iter().map(|&position| self.sites.add(terms.clone(), position, self.clock.now)));
        self.set_footprints(ids.iter().copied().zip(solids).filter(|solid| solid.1.is_some()).collect());
        Ok(ids)
    }

    pub(super) fn change_sites(&mut self, changes: Vec<(SiteId, Vec3, Option<SiteSettings>)>) -> Result<(), Error> {
        let (mut checked, mut keys) = (Vec::<(SiteId, Vec3, Arc<Terms>, _)>::new(), std::collections::BTreeSet::new());
        for (id, position, settings) in changes {
            let Some(site) = self.sites.get(id) else { continue };
            let terms = match (settings, checked.last()) {
                (Some(settings), Some(last)) if settings == last.2.settings => last.2.clone(),
                (Some(settings), _) if settings != site.terms.settings => Terms::new(settings, &mut self.names)?,
                _ => site.terms.clone(),
            };
            let key = &terms.settings.key;
            if self.sites.keyed(key).is_some_and(|owner| owner != id) || (!key.is_empty() && !keys.insert(key.clone()))
            {
                return Err(Error::BadSite { reason: "another site has that key; give each its own" });
            }
            let solid = footprint(&terms.settings, position)?;
            checked.push((id, position, terms, solid));
        }
        let mut solids = Vec::new();
        for (id, position, terms, solid) in checked {
            let Some(site) = self.sites.get(id) else { continue };
            let (old, new, from) = (&site.terms.clone().settings, &terms.clone().settings, site.position);
            if from == position && old == new {
                continue;
            }
            let shape = |own: &SiteSettings| (own.footprint, own.rotation, own.door, own.radius, own.hides);
            let moved = from != position || shape(old) != shape(new);
            solids.extend((moved && (old.footprint != Vec3::ZERO || solid.is_some())).then_some((id, solid)));
            self.sites.set(id, terms, position, self.clock.now);
            if !(new.enabled && new.loaded) || old.kind != new.kind {
                self.turn_out(id, Some(Failure::SiteGone));
            } else if moved {
                self.turn_out(id, None);
            }
            self.evict(id, new.capacity as usize);
        }
        self.set_footprints(solids);
        Ok(())
    }

    pub(super) fn remove_sites(&mut self, ids: &[SiteId]) {
        let mut solids = Vec::new();
        for &id in ids {
            let Some(site) = self.sites.get(id) else { continue };
            solids.extend((site.terms.settings.footprint != Vec3::ZERO).then_some((id, None)));
            self.evict(id, 0);
            self.alert_watchers(id);
            self.sites.remove(id);
        }
        self.set_footprints(solids);
    }

    /// Returns the change that there was room or stock for.
    pub(super) fn change_stock(&mut self, id: SiteId, good: &str, change: f64) -> Result<f64, Error> {
        check("the amount", change, -MAX_AMOUNT, MAX_AMOUNT)?;
        let site = self.sites.get(id).ok_or(UNKNOWN)?;
        if good.is_empty() {
            return Err(Error::BadSite { reason: "the good has no name; give it one" });
        }
        let (count, good) = (site.stocks.len(), self.names.add(good)?);
        check("the number of goods at a site", (count + usize::from(site.stock(good).is_none())) as f64, 0.0, 1024.0)?;
        Ok(units(self.sites.stock(id, good, amount(change), self.clock.now)))
    }

    pub(super) fn set_progress(&mut self, id: SiteId, hours: f64) -> Result<(), Error> {
        check("progress", hours, 0.0, 1e9)?;
        let needed = self.sites.get(id).ok_or(UNKNOWN)?.terms.settings.work;
        self.sites.set_progress(id, if needed > 0.0 { hours.min(needed) } else { hours }, self.clock.now);
        Ok(())
    }

    /// Returns whether the site had room.
    pub(super) fn claim_for_script(&mut self, id: SiteId, holder: AgentId) -> Result<bool, Error> {
        let (vacant, slot) = (self.sites.get(id).ok_or(UNKNOWN)?.vacancies() > 0, self.store.slots.find(holder));
        match slot {
            Some(slot)
                if self.minds.all.get(slot as usize).is_some_and(|mind| mind.claims[Hold::Script as usize] == id) =>
            {
                return Ok(true);
            }
            Some(slot) if vacant => {
                self.minds.reserve(self.store.slots.len());
                self.hold(slot, Hold::Script, id);
            }
            None if vacant && holder == AgentId::NONE => self.sites.claim(id, holder),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn release_for_script(&mut self, id: SiteId, holder: AgentId) {
        match self.store.slots.find(holder) {
            Some(slot)
                if self.minds.all.get(slot as usize).is_some_and(|mind| mind.claims[Hold::Script as usize] == id) =>
            {
                self.hold(slot, Hold::Script, SiteId::NONE);
            }
            None if holder == AgentId::NONE => drop(self.sites.release(id, holder)),
            _ => {}
        }
    }

    pub(super) fn lay_pipe(&mut self, pipe: &Pipe) -> Result<PipeId, Error> {
        check("rate", pipe.rate, 0.0, MAX_AMOUNT)?;
        pipe.ends.into_iter().try_for_each(|end| self.sites.get(end).map(drop).ok_or(UNKNOWN))?;
        if pipe.ends[0] == pipe.ends[1] || pipe.good.is_empty() {
            return Err(Error::BadSite { reason: "a pipe needs two different sites and the name of a good" });
        }
        let good = self.names.add(&pipe.good)?;
        Ok(self.sites.add_pipe(pipe, good))
    }
}
