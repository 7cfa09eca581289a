//! Replacing and changing the level under the agents.

use std::sync::{Arc, OnceLock};

use super::World;
use crate::error::{Error, check};
use crate::id::SiteId;
use crate::level::{Change, Changes, Edit, Fixture, Level};
use crate::nav::{Groundwork, Nav};
use crate::orders::RouteValidation;

/// Fixtures with keys from this on are sites' footprints.
pub(crate) const FOOTPRINTS: u32 = 1 << 31;
pub(crate) const MAX_FIXTURE_KEY: u32 = FOOTPRINTS - 1024;

/// A level as it was given, before any edit.
pub(crate) struct BaseLevel {
    pub level: Option<Level>,
    hash: OnceLock<u64>,
    chunk_hashes: Arc<OnceLock<Vec<u64>>>,
}

/// A copy has its hash, so that no copy works that out again.
impl Clone for BaseLevel {
    fn clone(&self) -> Self {
        Self { level: self.level.clone(), hash: self.hash().into(), chunk_hashes: self.chunk_hashes.clone() }
    }
}

impl BaseLevel {
    pub fn new(level: Option<Level>) -> Self {
        Self { level, hash: OnceLock::new(), chunk_hashes: Arc::default() }
    }

    /// The hash of what it was made from, or 0 for no level.
    pub fn source_hash(&self) -> u64 {
        self.level.as_ref().map_or(0, Level::source_hash)
    }

    /// Takes the hash of `other`, and none of its cells.
    pub fn copy_hash(&mut self, other: &Self) {
        self.hash = other.hash.clone();
    }

    /// The hash of the cells that `changes` leave as they are, if they replace any.
    pub fn hash_beside(&self, changes: &Changes) -> Option<u64> {
        let level = self.level.as_ref().filter(|_| changes.chunks().next().is_some())?;
        Some(level.hash_beside(changes, self.chunk_hashes.get_or_init(|| level.chunk_hashes())))
    }

    /// The hash of its cells, or 0 for no level.
    pub fn hash(&self) -> u64 {
        *self.hash.get_or_init(|| self.level.as_ref().map_or(0, Level::hash))
    }
}

impl World {
    pub(crate) fn replace_level(&mut self, level: Option<Level>) {
        self.lay_bare(level);
        self.furnish(0);
        self.assign_graphs();
        self.place_all_again();
    }

    /// The same with its graphs built at once. They are built without the fixtures, which then count as one edit.
    pub(super) fn replace_level_prepared(&mut self, level: Level) {
        self.lay_bare(Some(level));
        self.assign_graphs();
        self.state.nav.build_on(std::mem::take(&mut self.runtime.groundwork), &self.level);
        self.prepare(false);
        let change = self.furnish(0);
        self.state.nav.repair(&self.level, &change, self.state.tick, &self.runtime.workers);
        self.place_all_again();
    }

    /// What a bake in the background can work out beforehand for [`Command::SetPreparedLevel`](super::Command).
    #[doc(hidden)]
    pub fn groundwork(&self) -> Groundwork {
        Groundwork::new(&self.state.groups)
    }

    /// Keeps that for the next such command.
    #[doc(hidden)]
    pub fn offer_groundwork(&mut self, groundwork: Groundwork) {
        self.runtime.groundwork = groundwork;
    }

    fn lay_bare(&mut self, level: Option<Level>) {
        self.base = BaseLevel::new(level.clone());
        self.level = level.unwrap_or_else(Level::plane);
        self.level.resume_at(None);
        self.state.nav = Nav::default();
        self.runtime.checked = Default::default();
        self.runtime.copied_level = None;
        self.state.nav.set_simd_level(self.runtime.simd);
        self.state.orders.validation = RouteValidation::default();
        self.state.fog.views = Default::default();
    }

    fn place_all_again(&mut self) {
        self.state.goals.relocate(&self.level, None);
        self.place_again(None);
        self.state.orders.piles = Default::default();
        self.lift_fog();
    }

    /// Puts its fixtures from the key `first` on in its level.
    pub(crate) fn furnish(&mut self, first: u32) -> Change {
        let fixtures = self.state.fixtures.range(first..).map(|(&key, fixture)| (key, Some(fixture)));
        self.level.furnish(fixtures, &self.runtime.workers)
    }

    pub(super) fn assign_graphs(&mut self) {
        self.state.nav.assign(&mut self.state.groups, &self.level, &self.runtime.workers);
    }

    /// Finishes the graphs, and if it is `for_routes` the tables that routes need.
    pub(super) fn prepare(&mut self, for_routes: bool) {
        self.state.nav.prepare(&self.level, for_routes, self.state.tick, &self.runtime.workers);
    }

    pub(super) fn edit(&mut self, edit: Edit) -> Result<(), Error> {
        match edit {
            Edit::Fixture { key, .. } => check("a fixture's key", key, 0.0, MAX_FIXTURE_KEY.into())?,
            _ if self.level.is_endless() => return Err(Error::NoLevel),
            _ => {}
        }
        let change = self.level.apply(&edit, &self.runtime.workers)?;
        if let Edit::Fixture { key, fixture } = edit {
            self.keep_fixture(key, fixture);
        }
        self.follow_change(&change);
        Ok(())
    }

    /// Places or removes sites' footprints, in one edit.
    pub(super) fn set_footprints(&mut self, footprints: Vec<(SiteId, Option<Fixture>)>) {
        if footprints.is_empty() {
            return;
        }
        let key = |id: SiteId| FOOTPRINTS + id.slot() as u32;
        let fixtures = footprints.iter().map(|(id, fixture)| (key(*id), fixture.as_ref()));
        let change = self.level.furnish(fixtures, &self.runtime.workers);
        for (id, fixture) in footprints {
            self.keep_fixture(key(id), fixture);
        }
        self.follow_change(&change);
    }

    /// Lists the platforms among fixtures that were put in place all at once.
    pub(crate) fn list_platforms(&mut self) {
        let platform = |(&key, fixture): (&u32, &Fixture)| match *fixture {
            Fixture::Platform(platform) => Some((key, platform)),
            _ => None,
        };
        self.state.orders.platforms = self.state.fixtures.range(..FOOTPRINTS).filter_map(platform).collect();
    }

    fn keep_fixture(&mut self, key: u32, fixture: Option<Fixture>) {
        match fixture {
            Some(Fixture::Platform(platform)) => self.state.orders.platforms.insert(key, platform),
            _ => self.state.orders.platforms.remove(&key),
        };
        self.state.combat.follow_fixture(key, fixture.as_ref());
        match fixture {
            Some(fixture) => self.state.fixtures.insert(key, fixture),
            None => self.state.fixtures.remove(&key),
        };
    }

    fn follow_change(&mut self, change: &Change) {
        if change.areas.is_empty() && change.relinked.is_empty() {
            return;
        }
        self.state.nav.repair(&self.level, change, self.state.tick, &self.runtime.workers);
        for &area in &change.areas {
            self.orders().follow_edit(area, change);
            let fog = &mut self.state.fog;
            fog.views.outdate(&self.level, &fog.grid, area);
        }
        self.state.store.wake_watchers(|_| true);
    }

    /// The fixture with this key, and whether agents may attack it.
    pub fn fixture(&self, key: u32) -> Option<(&Fixture, bool)> {
        Some((self.state.fixtures.get(&key)?, self.state.combat.is_breakable(key)))
    }

    /// What [`Command::SetBreakCost`](super::Command) has set, if the obstacle with this key is breakable.
    pub fn break_cost(&self, key: u32) -> Option<f32> {
        Some(self.state.combat.barriers.get(key)?.cost)
    }

    /// The middle of the deck of the platform with this key, `blend` of the way between the last two ticks.
    pub fn platform_position(&self, key: u32, blend: f32) -> Option<glam::Vec3> {
        let Fixture::Platform(platform) = self.state.fixtures.get(&key)? else { return None };
        let ticks = (self.state.tick as f64 - 1.0 + f64::from(blend)).max(0.0);
        Some(platform.position_at(ticks / f64::from(self.state.settings.tick_rate)))
    }

    /// A key above those of all its fixtures.
    pub fn next_fixture_key(&self) -> u32 {
        self.state.fixtures.range(..FOOTPRINTS).next_back().map_or(0, |(key, _)| key + 1)
    }
}
