//! Saving and loading.
//!
//! A save has six sections. The first three are [`durable`](super::durable): the setup, the lists and the agents. The
//! others are the simulation's own memory, which only the same simulation version reads: the agents' rows, navigation,
//! and all the rest.

use std::sync::OnceLock;

use super::durable::{Lists, SavedAgent, Setup};
use super::{SIMULATION_VERSION, World};
use crate::agents::{Body, Flags, ROW_BYTES, row_from_bytes, row_to_bytes};
use crate::behavior::Minds;
use crate::combat::{Combat, Pool};
use crate::error::Error;
use crate::level::Level;
use crate::packing::{Envelope, MAX_STORED_BYTES, Section, add_cbor, from_planes, pack, to_planes, to_postcard};

const SAVE: Envelope = Envelope { what: "save", magic: b"THRNGSAV", version: 1 };
const EFFORT: u8 = 2;

/// A level as it was given, before any edit.
pub(super) struct Base {
    pub level: Option<Level>,
    hash: OnceLock<u64>,
}

impl Base {
    pub fn new(level: Option<Level>) -> Self {
        Self { level, hash: OnceLock::new() }
    }

    fn copy(&self) -> Self {
        Self { level: self.level.clone(), hash: self.hash().into() }
    }

    pub fn source(&self) -> u64 {
        self.level.as_ref().map_or(0, Level::source_hash)
    }

    pub fn hash(&self) -> u64 {
        *self.hash.get_or_init(|| self.level.as_ref().map_or(0, Level::hash))
    }
}

/// What loading found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loaded {
    /// Whether the world has the future of the one that was saved. Otherwise the save is of another simulation version or bake,
    /// and the world was rebuilt from its durable part.
    pub exact: bool,
    /// What the game gave to [`World::save`].
    pub notes: Vec<u8>,
}

/// All of a world that is neither its level, its rows, navigation nor working memory.
macro_rules! remainder {
    ($world:ident $(, $borrow:tt)?) => {
        (
            ($($borrow)? $world.settings, $($borrow)? $world.tick, $($borrow)? $world.keys, $($borrow)? $world.fixtures),
            ($($borrow)? $world.groups, $($borrow)? $world.store, $($borrow)? $world.goals, $($borrow)? $world.errands),
            ($($borrow)? $world.combat, $($borrow)? $world.clock, $($borrow)? $world.names, $($borrow)? $world.sites),
            ($($borrow)? $world.minds, $($borrow)? $world.meetings, $($borrow)? $world.convoys, $($borrow)? $world.audit),
            ($($borrow)? $world.rides, $($borrow)? $world.pending, $($borrow)? $world.stuck),
        )
    };
}

impl World {
    /// The whole world as bytes, with the game's own `notes`. Of the level it holds only the edits. Blocks.
    pub fn save(&self, notes: &[u8]) -> Vec<u8> {
        let section = |&number: &usize| match number {
            0 => {
                let ((setup, lists), mut bytes) = (self.durable(notes), Vec::new());
                add_cbor(&mut bytes, &setup);
                [pack(&bytes, EFFORT), pack(&to_postcard(&lists), EFFORT)].concat()
            }
            1 => {
                let living = self.store.rows().filter(|row| !row.0.flags.has(Flags::GONE));
                let agents = Vec::from_iter(living.map(|(body, steering)| self.saved_agent(body, steering).to_bytes()));
                pack(&to_planes(agents.as_flattened().as_flattened(), SavedAgent::BYTES), EFFORT)
            }
            2 => {
                let rows = Vec::from_iter(self.store.rows().map(|(body, steering)| row_to_bytes(body, steering)));
                pack(&to_planes(rows.as_flattened(), ROW_BYTES), EFFORT)
            }
            3 => pack(&to_postcard(&(&self.nav, &self.planner)), 1),
            _ => pack(&to_postcard(&(remainder!(self, &), self.store.lengths())), EFFORT),
        };
        // A mirror has no future of its own.
        SAVE.seal(&self.workers.map(if self.shadows.is_some() { &[0, 1] } else { &[0, 1, 2, 3, 4] }, section))
    }

    /// A copy with no agents or projectiles, for another thread to save.
    pub(crate) fn fork_setting(&self) -> Self {
        let (mut groups, mut combat) = (self.groups.clone(), Combat::default());
        groups.iter_mut().for_each(|group| (group.count, group.hidden) = (0, 0));
        let empty = |pool: &Pool| Pool { settings: pool.settings.clone(), shots: Vec::new(), refused: 0 };
        combat.pools = self.combat.pools.iter().map(|pool| pool.as_ref().map(empty)).collect();
        (combat.towers, combat.barriers) = (self.combat.towers.clone(), self.combat.barriers.clone());
        combat.sources = self.combat.sources;
        let minds = Minds { troupes: self.minds.troupes.clone(), ..Minds::default() };
        Self {
            settings: self.settings.clone(),
            keys: self.keys.clone(),
            fixtures: self.fixtures.clone(),
            goals: self.goals.clone(),
            clock: self.clock.clone(),
            names: self.names.clone(),
            sites: self.sites.clone(),
            shadows: Some(Vec::new()),
            tick: self.tick,
            groups,
            combat,
            minds,
            ..self.fork_level()
        }
    }

    /// A copy of all that a save holds, for another thread to save.
    pub(crate) fn fork(&self) -> Self {
        let mut copy = Self { nav: self.nav.clone(), planner: self.planner.clone(), ..self.fork_level() };
        let (a, b, c, d, e) = remainder!(self, &);
        macro_rules! cloned {
            ($tuple:ident $($place:tt)*) => { ($($tuple.$place.to_owned(),)*) };
        }
        remainder!(copy) =
            (cloned!(a 0 1 2 3), cloned!(b 0 1 2 3), cloned!(c 0 1 2 3), cloned!(d 0 1 2 3), cloned!(e 0 1 2));
        copy
    }

    fn fork_level(&self) -> Self {
        Self { level: self.level.clone(), base: self.base.copy(), ..Self::new() }
    }

    /// Becomes an empty world on the level that it began with, whatever state it is in.
    pub(crate) fn clear(&mut self) -> Loaded {
        let workers = std::mem::replace(&mut self.workers, crate::workers::Workers::INLINE);
        let level = self.base.level.clone();
        *self = Self { workers, simd: self.simd, ..Self::new() };
        self.replace_level(level);
        Loaded { exact: false, notes: Vec::new() }
    }

    /// Becomes the world that [`Self::save`] wrote, which must have begun with the same level. Its threads stay. After
    /// an error it is as it was. Blocks.
    pub fn load(&mut self, bytes: &[u8]) -> Result<Loaded, Error> {
        self.load_onto(bytes, None)
    }

    /// Like [`Self::load`], with `level` in place of its own if that is given.
    pub(crate) fn load_onto(&mut self, bytes: &[u8], level: Option<Option<Level>>) -> Result<Loaded, Error> {
        let sections = SAVE.open(bytes)?;
        if sections.iter().map(|section| section.size).sum::<usize>() > MAX_STORED_BYTES {
            return Err(SAVE.bad("it unpacks to more than the limit of 2,000 MB"));
        }
        let [setup, lists, agents, resume @ ..] = &sections[..] else { return Err(SAVE.damaged()) };
        let setup: Setup =
            setup.unpack().and_then(|bytes| ciborium::from_reader(&bytes[..]).ok()).ok_or(SAVE.damaged())?;
        let mut world = Self::new();
        world.base = level.map_or_else(|| self.base.copy(), Base::new);
        // A later baker may make other cells of the same geometry. That is the same level, but navigation is made anew.
        let is_same = world.base.hash() == setup.level[1];
        if !is_same && world.base.source() != setup.level[0] {
            return Err(Error::WrongLevel);
        }
        let mut lists: Lists =
            lists.unpack().and_then(|bytes| postcard::from_bytes(&bytes).ok()).ok_or(SAVE.damaged())?;
        let agents =
            agents.unpack().and_then(|planes| from_planes(&planes, SavedAgent::BYTES)).ok_or(SAVE.damaged())?;
        let agents = Vec::from_iter(agents.as_chunks().0.as_chunks().0.iter().map(SavedAgent::from_bytes));
        let loaded = Loaded {
            exact: is_same && setup.simulation == SIMULATION_VERSION && !resume.is_empty(),
            notes: std::mem::take(&mut lists.notes),
        };

        std::mem::swap(&mut world.workers, &mut self.workers);
        let made = world.lay_out(&setup).ok_or(SAVE.damaged()).and_then(|()| match loaded.exact {
            true => world.resume_from(resume, &setup, &agents).ok_or(SAVE.damaged()),
            false => world.rebuild(setup, lists, &agents).map_err(|error| Error::BadSave(error.into())),
        });
        made.inspect_err(|_| std::mem::swap(&mut world.workers, &mut self.workers))?;
        *self = Self { simd: self.simd, ..world };
        Ok(loaded)
    }

    /// A save without what only its own simulation version reads. It is smaller, and loads as if it were older.
    #[doc(hidden)]
    pub fn without_resume(bytes: &[u8]) -> Result<Vec<u8>, Error> {
        let durable = SAVE.open(bytes)?.into_iter().take(3).map(|section| Some(pack(&section.unpack()?, 6)));
        Ok(SAVE.seal(&durable.collect::<Option<Vec<_>>>().ok_or(SAVE.damaged())?))
    }

    /// The level as it was given, before any edit.
    pub(crate) fn base_level(&self) -> (Option<&Level>, u64) {
        (self.base.level.as_ref(), self.base.hash())
    }

    fn lay_out(&mut self, setup: &Setup) -> Option<()> {
        if let Some(base) = &self.base.level {
            self.level = base.changed(&setup.changes, &self.workers)?;
        }
        for (key, fixture, _) in &setup.fixtures {
            (fixture.validate().is_ok() && *key < super::terrain::FOOTPRINTS - 1024).then_some(())?;
            self.fixtures.insert(*key, fixture.clone());
        }
        self.furnish(0);
        Some(())
    }

    /// Puts its fixtures from the key `first` on in its level.
    fn furnish(&mut self, first: u32) {
        self.level.furnish(self.fixtures.range(first..).map(|(&key, fixture)| (key, Some(fixture))), &self.workers);
    }

    fn resume_from(&mut self, sections: &[Section], setup: &Setup, agents: &[SavedAgent]) -> Option<()> {
        let [rows, nav, rest] = <[_; 3]>::try_from(self.workers.map(sections, |section| section.unpack())).ok()?;
        let lengths: Vec<u32>;
        (self.nav, self.planner) = postcard::from_bytes(&nav?).ok()?;
        (remainder!(self), lengths) = postcard::from_bytes(&rest?).ok()?;
        let (rows, mut agents) = (from_planes(&rows?, ROW_BYTES)?, agents.iter());
        let rows = rows.as_chunks().0.iter().map(|bytes| {
            let (mut body, mut steering): (Body, _) = row_from_bytes(bytes)?;
            if !body.flags.has(Flags::GONE) {
                let agent = agents.next()?;
                (body.position, steering.slot) = (agent.position, agent.slot);
            }
            Some((body, steering))
        });
        self.store.refill(&lengths, rows)?;
        self.fixtures.values().all(|fixture| fixture.validate().is_ok()).then_some(())?;
        self.furnish(super::terrain::FOOTPRINTS);
        self.level.resume_at(Some(&setup.changes));
        self.nav.networks.iter_mut().for_each(|network| network.graph.forget_tables());
        self.sites.share_terms();
        Some(())
    }
}
