//! Saving and loading, and what follows when the simulation has been replaced.

use godot::global::Error as Code;
use throng::view::{Dress, Looks};
use throng::{AgentId, Loaded, World};

use super::background::Ahead;
use super::signals::Announced;
use super::spawners::{Spawners, StoredSpawners};
use super::{Driver, WorldHandle, refuses_thread, rejoin};
use crate::files;
use crate::prelude::*;

/// The most keys that a warning lists.
const LISTED: usize = 20;
const NOTES_VERSION: u32 = 2;

/// What a save holds beside the simulation, after a version.
#[derive(Default)]
struct Notes<'a> {
    /// Agents' tints, scales and shader values.
    dresses: Vec<(AgentId, Dress)>,
    /// Version 1 has none.
    spawners: StoredSpawners,
    /// The events of a tick whose signals had not gone out, if there was one.
    unheard: &'a [u8],
}

pub(super) fn notes(looks: &Looks, spawners: &Spawners, sim: &World) -> Vec<u8> {
    postcard::to_stdvec(&(NOTES_VERSION, looks.dressed(sim), spawners.stored())).expect("these are plain values")
}

fn read_notes(notes: &[u8]) -> Option<Notes<'_>> {
    let ((version, dresses), rest) = postcard::take_from_bytes::<(u32, _)>(notes).ok()?;
    let (spawners, unheard) = match version {
        1 => (StoredSpawners::default(), rest),
        NOTES_VERSION => postcard::take_from_bytes(rest).ok()?,
        _ => return None,
    };
    Some(Notes { dresses, spawners, unheard })
}

pub fn load_state(mut world: WorldHandle, bytes: &[u8]) -> Code {
    if refuses_thread(&world, &world, "load_state") {
        return Code::ERR_UNAVAILABLE;
    }
    let loaded = world.dyn_bind_mut().load(bytes);
    let Some(members) = report(&world, "load_state", loaded) else { return Code::ERR_INVALID_DATA };
    take_over(&mut world, members);
    world.dyn_bind().warn_of_unmatched();
    Code::OK
}

pub fn load_from_file(world: WorldHandle, path: &GString) -> Code {
    let Some(bytes) = report(&world, "load_from_file", files::read(path)) else { return Code::ERR_FILE_CANT_READ };
    load_state(world, bytes.as_slice())
}

/// Has the world's and its `members`' own properties apply to a simulation that has come from elsewhere.
pub fn take_over(world: &mut WorldHandle, mut members: Vec<InstanceId>) {
    world.dyn_bind_mut().adopt_simulation();
    world.dyn_bind_mut().match_swapped();
    let classes = world.dyn_bind().classes;
    // Groups name projectiles and each other, so all must be there before any group is sent again.
    rejoin(members.clone());
    members.retain(|&node| classes.reset_group(node));
    rejoin(members);
}

impl Driver {
    pub fn save_state(&mut self) -> PackedByteArray {
        self.start_threads();
        self.send_removals();
        self.finish_tick();
        let mut notes = notes(&self.render.looks, &self.spawners, &self.sim);
        if self.has_finished_early() {
            notes.extend(self.sim.unheard(self.announced.before));
        }
        self.sim.save(&notes).into()
    }

    pub fn save_to_file(&mut self, path: &GString) -> Code {
        let written = files::write(path, self.save_state().as_slice());
        self.report("save_to_file", written).map_or(Code::ERR_FILE_CANT_WRITE, |()| Code::OK)
    }

    pub fn load_report(&self) -> VarDictionary {
        let missing: PackedStringArray = self.unmatched().iter().map(|(key, _)| GString::from(key)).collect();
        let added: PackedStringArray = self.keys.added.iter().map(GString::from).collect();
        vdict! { "exact" => self.is_load_exact, "missing" => &missing, "added" => &added }
    }

    /// Returns the members.
    fn load(&mut self, bytes: &[u8]) -> Result<Vec<InstanceId>, String> {
        if self.authority.playback().is_some() {
            return Err("a replay is playing; call stop_replay first".into());
        }
        if self.follows() {
            return Err("it is a client; load on the host, which sends the result".into());
        }
        if self.is_recording() {
            return Err("it is recording; call stop_recording first".into());
        }
        self.start_threads();
        self.send_removals();
        self.finish_tick();
        let loaded = self.space.explained(self.sim.world().load(bytes))?;
        if let Some(host) = self.authority.host_mut() {
            host.restart();
        }
        Ok(self.follow_load(&loaded))
    }

    /// Follows its simulation having been replaced, and returns its members.
    pub(super) fn follow_load(&mut self, loaded: &Loaded) -> Vec<InstanceId> {
        self.announced = Announced::now(&self.sim);
        self.changed = true;
        self.loads += 1;
        self.ahead = None;
        self.is_load_exact = loaded.exact;
        loaded.warnings.iter().for_each(|warning| self.warn(warning));
        self.render.looks.clear();
        let Notes { dresses, spawners, unheard } = read_notes(&loaded.notes).unwrap_or_default();
        self.spawners.load(spawners);
        for (id, saved) in dresses {
            if let Some(dress) = self.render.looks.dress_mut(&self.sim, id) {
                *dress = saved;
            }
        }
        let members = self.match_nodes();
        if let Some(before) = self.sim.world().recall_unheard(unheard) {
            self.announced = Announced::at(before, &self.sim);
            self.ahead = Some(Ahead::Finished(self.emissions()));
        }
        members
    }

    fn warn_of_unmatched(&self) {
        let missing = Vec::from_iter(self.unmatched().into_iter().map(|(key, _)| key));
        if missing.is_empty() {
            return;
        }
        let listed = missing[..missing.len().min(LISTED)].join(", ");
        let more = if missing.len() > LISTED { " and more" } else { "" };
        self.warn(&format!("load_state: no node has the key {listed}{more}; add those, or call discard_unmatched"));
    }
}
