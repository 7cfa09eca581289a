//! Saving and loading, and replays.
//!
//! A save has six sections. The first three are the [`durable`] part, which every later release reads. The others are
//! the [`resume`] part, the simulation's own memory, which gives the same future to a build with the same layout.

mod capture;
mod durable;
mod extras;
mod migration;
mod rebuild;
mod rebuild_orders;
mod replay;
mod resume;

use durable::Setup;
pub use replay::{Recorder, Replay};

use crate::error::Error;
use crate::event::Events;
use crate::packing::{Envelope, MAX_STORED_BYTES, pack, to_postcard};
use crate::time::{Date, millis};
use crate::versions::{self, SIMULATION_VERSION};
use crate::world::{BaseLevel, MAX_FIXTURE_KEY, SavedState, World};

const SAVE: Envelope = Envelope { what: "save", magic: b"THRNGSAV", version: versions::SAVE };
/// How hard sections are compressed.
const EFFORT: u8 = 2;
const DURABLE_SECTIONS: usize = 3;

/// What loading found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loaded {
    /// Whether the world has the future of the one that was saved. Otherwise it was rebuilt from the save's durable
    /// part: the save is of another version or bake, or the rest of it could not be used.
    pub exact: bool,
    /// What the game gave to [`World::save`].
    pub notes: Vec<u8>,
    /// What an older save holds that would be refused today. It was loaded with the meaning that it had.
    pub warnings: Vec<String>,
}

impl World {
    /// The whole world as bytes, with the game's own `notes`. Of the level it holds only the edits. Blocks.
    pub fn save(&self, notes: &[u8]) -> Vec<u8> {
        self.save_with_effort(notes, EFFORT)
    }

    pub(crate) fn save_with_effort(&self, notes: &[u8], effort: u8) -> Vec<u8> {
        let settled = self.state.orders.backlog.has_orders().then(|| self.with_orders_given());
        let settled = settled.as_ref().unwrap_or(self);
        let writers: [&(dyn Fn() -> Vec<u8> + Sync); 5] = [
            &|| capture::setup_and_lists(settled, notes),
            &|| pack(&capture::agents(self, settled), effort),
            &|| pack(&resume::rows(self), effort),
            &|| pack(&resume::navigation(&self.state), effort - 1),
            &|| pack(&resume::remainder(&self.state), effort),
        ];
        // A replica has no future of its own.
        let writers = if self.overlay.is_replica() { &writers[..2] } else { &writers };
        SAVE.seal(&self.runtime.workers.map(writers, |write| write()))
    }

    /// A copy in which every order has reached its agents, as the durable part has it.
    fn with_orders_given(&self) -> Self {
        let mut copy = self.fork();
        for slot in self.state.store.slots.used() {
            copy.behavior().give_waiting_orders(slot);
        }
        copy
    }

    /// What a game that has not heard of the last tick keeps in a save's notes: that tick's events, and the date
    /// `before` it.
    #[doc(hidden)]
    pub fn unheard(&self, before: Date) -> Vec<u8> {
        let events = self.events();
        to_postcard(&(before.0, &events.deaths, &events.remains, versions::RESUME, events))
    }

    /// Makes those the last tick's events again, and returns the date. From another version only the deaths are read.
    #[doc(hidden)]
    pub fn recall_unheard(&mut self, bytes: &[u8]) -> Option<Date> {
        let ((before, deaths, remains, version), rest) = postcard::take_from_bytes::<(u64, _, _, u32)>(bytes).ok()?;
        let events = if version == versions::RESUME { postcard::from_bytes(rest).ok()? } else { Events::default() };
        self.events = Events { deaths, remains, ..events };
        // One tick passes less than a day.
        Some(Date(before.clamp(self.date().0.saturating_sub(millis(24.0)), self.date().0)))
    }

    /// Becomes the world that [`Self::save`] wrote, which must have begun with this level, or have been edited into it.
    /// Its threads stay. After an error it is as it was. Blocks.
    pub fn load(&mut self, bytes: &[u8]) -> Result<Loaded, Error> {
        self.load_onto(bytes, self.base.clone())
    }

    /// Like [`Self::load`], with `base` in place of its own level.
    fn load_onto(&mut self, bytes: &[u8], base: BaseLevel) -> Result<Loaded, Error> {
        let opened = SAVE.open(bytes)?;
        if opened.sections.iter().map(|section| section.size).sum::<usize>() > MAX_STORED_BYTES {
            return Err(SAVE.bad("it unpacks to more than the limit of 2,000 MB"));
        }
        let (durable, resume) = opened.sections.split_at_checked(DURABLE_SECTIONS).ok_or(SAVE.damaged())?;
        let mut durable = migration::read(opened.version, durable).ok_or(SAVE.damaged())?;
        let notes = std::mem::take(&mut durable.lists.notes);
        let setup = &durable.setup;
        // A later baker may make other cells of the same geometry. That is the same level, but navigation is made anew.
        let [source_hash, cells_hash] = setup.level;
        let has_same_cells = base.hash() == cells_hash
            || setup.unchanged.is_some_and(|hash| base.hash_beside(&setup.changes) == Some(hash));
        if !has_same_cells && base.source_hash() != source_hash {
            return Err(Error::WrongLevel);
        }

        let has_same_layout = setup.simulation == SIMULATION_VERSION && setup.resume == versions::RESUME;
        if has_same_cells && has_same_layout && !resume.is_empty() {
            let mut world = self.laid_out(base.clone(), setup)?;
            if resume::read(&mut world, resume, &durable).is_some() {
                *self = world;
                return Ok(Loaded { exact: true, notes, warnings: Vec::new() });
            }
        }
        let mut world = self.laid_out(base, setup)?;
        let characters = durable.setup.groups.iter_mut().map(|group| &mut group.2);
        let warnings = characters.flat_map(crate::behavior::quote_refused_names).collect();
        rebuild::rebuild(&mut world, durable).map_err(|error| Error::BadSave(error.into()))?;
        *self = world;
        Ok(Loaded { exact: false, notes, warnings })
    }

    /// An empty world on `base`, with the edits and the fixtures of `setup`.
    fn laid_out(&self, base: BaseLevel, setup: &Setup) -> Result<Self, Error> {
        let mut world = self.blank();
        if let Some(level) = &base.level {
            world.level = level.changed(&setup.changes, &self.runtime.workers).ok_or(SAVE.damaged())?;
        }
        world.base = base;
        for (key, fixture, _) in &setup.fixtures {
            if fixture.validate().is_err() || *key > MAX_FIXTURE_KEY {
                return Err(SAVE.damaged());
            }
            world.state.fixtures.insert(*key, fixture.clone());
        }
        world.furnish(0);
        Ok(world)
    }

    /// A save without its resume part. It is smaller, and loads as if it were older.
    #[doc(hidden)]
    pub fn without_resume(bytes: &[u8]) -> Result<Vec<u8>, Error> {
        let opened = SAVE.open(bytes)?;
        let durable = opened.sections.iter().take(DURABLE_SECTIONS).map(|section| Some(pack(&section.unpack()?, 6)));
        let envelope = Envelope { version: opened.version, ..SAVE };
        Ok(envelope.seal(&durable.collect::<Option<Vec<_>>>().ok_or(SAVE.damaged())?))
    }

    /// A copy of all that a save holds, for another thread to save.
    pub(crate) fn fork(&self) -> Self {
        self.fork_with(self.state.clone())
    }

    /// A copy with no agents or projectiles, for another thread to save for a corrected client.
    pub(crate) fn fork_without_agents(&self) -> Self {
        let state = &self.state;
        let mut groups = state.groups.clone();
        groups.forget_agents();
        let mut copy = self.fork_with(SavedState {
            settings: state.settings.clone(),
            tick: state.tick,
            keys: state.keys.clone(),
            fixtures: state.fixtures.clone(),
            groups,
            goals: state.goals.clone(),
            behaviors: state.behaviors.without_agents(),
            combat: state.combat.without_agents(),
            clock: state.clock.clone(),
            names: state.names.clone(),
            sites: state.sites.clone(),
            ..SavedState::default()
        });
        copy.overlay.reported = Some(Vec::new());
        copy
    }

    fn fork_with(&self, state: SavedState) -> Self {
        Self { state, level: self.level.clone(), base: self.base.clone(), ..Self::new() }
    }

    /// Becomes an empty world on the level that it began with, whatever state it is in.
    pub(crate) fn clear(&mut self) -> Loaded {
        let level = self.base.level.take();
        *self = self.blank();
        self.replace_level(level);
        Loaded { exact: false, notes: Vec::new(), warnings: Vec::new() }
    }
}
