//! Adding, changing and removing sites, which concerns the level and the agents that have claimed them.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::World;
use crate::error::{Error, check_position};
use crate::id::SiteId;
use crate::level::{Fixture, Geometry, Role, shapes};
use crate::sites::{SiteSettings, Terms};

/// A change to a site that has been checked.
struct SiteChange {
    id: SiteId,
    position: Vec3,
    terms: Arc<Terms>,
    footprint: Option<Fixture>,
}

fn footprint(settings: &SiteSettings, position: Vec3) -> Result<Option<Fixture>, Error> {
    check_position("a site's position", position)?;
    let size = settings.footprint;
    if size == Vec3::ZERO {
        return Ok(None);
    }
    let mut geometry = Geometry::default();
    let standing = settings.placed(position) * Affine3A::from_translation(Vec3::Y * 0.5 * size.y);
    geometry.add(&shapes::cuboid(size), standing, Role::Solid)?;
    Ok(Some(Fixture::Obstacle(geometry)))
}

impl World {
    pub(super) fn create_sites(&mut self, settings: SiteSettings, positions: &[Vec3]) -> Result<Vec<SiteId>, Error> {
        let has_key = !settings.key.is_empty();
        if has_key && positions.len() != 1 {
            return Err(Error::BadSite { reason: "a key names one site; add sites with keys one at a time" });
        }
        if let Some(id) = self.state.sites.keyed(&settings.key) {
            self.change_sites(vec![(id, positions[0], Some(settings))])?;
            return Ok(vec![id]);
        }
        if self.state.sites.len() + positions.len() > SiteId::SLOTS {
            return Err(Error::TooMany { what: "sites", limit: SiteId::SLOTS });
        }
        if has_key {
            self.runtime.key_changes += 1;
        }
        let terms = Terms::new(settings, &mut self.state.names)?;
        let footprints: Result<Vec<_>, _> = positions.iter().map(|&at| footprint(&terms.settings, at)).collect();
        let footprints = footprints?;
        let now = self.state.clock.now;
        let ids = Vec::from_iter(positions.iter().map(|&position| self.state.sites.add(terms.clone(), position, now)));
        self.set_footprints(ids.iter().copied().zip(footprints).filter(|(_, footprint)| footprint.is_some()).collect());
        Ok(ids)
    }

    pub(super) fn change_sites(&mut self, changes: Vec<(SiteId, Vec3, Option<SiteSettings>)>) -> Result<(), Error> {
        let mut footprints = Vec::new();
        for SiteChange { id, position, terms, footprint } in self.check_site_changes(changes)? {
            let Some(site) = self.state.sites.get(id) else { continue };
            let old = &site.terms.settings;
            let new = &terms.settings;
            if site.position == position && old == new {
                continue;
            }
            let shape = |own: &SiteSettings| {
                (own.footprint, own.rotation, own.door, own.radius, own.hides, own.queue_length, own.queue_direction)
            };
            let has_moved = site.position != position || shape(old) != shape(new) || old.slots != new.slots;
            let is_gone = !new.enabled
                || !new.loaded
                || old.kind != new.kind
                || (new.capacity == 0 && old.capacity > 0 && old.queue_length > 0);
            let capacity = new.capacity as usize;
            if has_moved && (old.footprint != Vec3::ZERO || footprint.is_some()) {
                footprints.push((id, footprint));
            }
            self.state.sites.set(id, terms, position, self.state.clock.now);
            let mut behavior = self.behavior();
            if is_gone {
                behavior.turn_out(id);
            } else if has_moved {
                behavior.follow_site(id);
            }
            behavior.evict(id, capacity);
        }
        self.set_footprints(footprints);
        Ok(())
    }

    fn check_site_changes(
        &mut self,
        changes: Vec<(SiteId, Vec3, Option<SiteSettings>)>,
    ) -> Result<Vec<SiteChange>, Error> {
        let mut checked = Vec::<SiteChange>::new();
        let mut keys = BTreeSet::new();
        for (id, position, settings) in changes {
            let Some(site) = self.state.sites.get(id) else { continue };
            let terms = match (settings, checked.last()) {
                (Some(settings), Some(last)) if settings == last.terms.settings => last.terms.clone(),
                (Some(settings), _) if settings != site.terms.settings => Terms::new(settings, &mut self.state.names)?,
                _ => site.terms.clone(),
            };
            let key = &terms.settings.key;
            let is_taken = self.state.sites.keyed(key).is_some_and(|owner| owner != id);
            if is_taken || (!key.is_empty() && !keys.insert(key.clone())) {
                return Err(Error::BadSite { reason: "another site has that key; give each its own" });
            }
            let footprint = footprint(&terms.settings, position)?;
            checked.push(SiteChange { id, position, terms, footprint });
        }
        Ok(checked)
    }

    pub(super) fn remove_sites(&mut self, ids: &[SiteId]) {
        let mut footprints = Vec::new();
        for &id in ids {
            let Some(site) = self.state.sites.get(id) else { continue };
            if site.terms.settings.footprint != Vec3::ZERO {
                footprints.push((id, None));
            }
            self.behavior().remove_site(id);
        }
        self.set_footprints(footprints);
    }
}
