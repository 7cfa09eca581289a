//! Saving and loading, as scripts use them.

use godot::global::Error as Code;
use throng::view::Dress;
use throng::{AgentId, Command, Loaded};

use crate::files;
use crate::nodes::prelude::*;

/// The most keys that a warning lists.
const LISTED: usize = 20;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// The whole simulation, and agents' tints, scales and shader values. Of the level it holds only the edits. It
    /// returns when that is done, and changes nothing.
    #[func]
    fn save_state(&mut self) -> PackedByteArray {
        self.start_threads();
        self.sim.save(&self.notes()).into()
    }

    /// Becomes what [method save_state] returned, and goes on exactly as that world did. The level must be the one that
    /// it began with. After an error, which gives the reason, the world is as it was.
    ///
    /// Nodes find their part by [method get_key], and then their own properties apply, so a save still loads after a
    /// change of stats. Put targets back where they were yourself. What has no node is named in a warning and in
    /// [method get_load_report].
    #[func(gd_self)]
    fn load_state(mut this: Gd<Self>, bytes: PackedByteArray) -> Code {
        let loaded = this.bind_mut().load(bytes.as_slice());
        let Some(members) = report(&this, "load_state", loaded) else { return Code::ERR_INVALID_DATA };
        Self::take_over(&this, members);
        let missing = Vec::from_iter(this.bind().unmatched().into_iter().map(|stray| stray.0));
        if !missing.is_empty() {
            let (listed, more) = (
                missing[..missing.len().min(LISTED)].join(", "),
                if missing.len() > LISTED { " and more" } else { "" },
            );
            godot_warn!(
                "{}: load_state: no node has the key {listed}{more}; add those, or call discard_unmatched.",
                describe(&this)
            );
        }
        Code::OK
    }

    /// Writes [method save_state] to a file, which after any failure or crash holds either this save or the last.
    #[func]
    fn save_to_file(&mut self, path: GString) -> Code {
        let written = files::write(&path, self.save_state().as_slice());
        report(&self.base(), "save_to_file", written).map_or(Code::ERR_FILE_CANT_WRITE, |()| Code::OK)
    }

    /// Like [method load_state], from a file.
    #[func(gd_self)]
    fn load_from_file(this: Gd<Self>, path: GString) -> Code {
        report(&this, "load_from_file", files::read(&path))
            .map_or(Code::ERR_FILE_CANT_READ, |bytes| Self::load_state(this.clone(), bytes))
    }

    /// How the last load went. [code]exact[/code] is false if the save was of another version of the simulation, and the
    /// world was rebuilt from its durable part. [code]missing[/code] has the keys that still have no node, and
    /// [code]added[/code] those of the nodes that the save did not have.
    #[func]
    fn get_load_report(&self) -> VarDictionary {
        vdict! {
            "exact" => self.is_exact,
            "missing" => &self.unmatched().iter().map(|stray| GString::from(&stray.0)).collect::<PackedStringArray>(),
            "added" => &self.keys.added.iter().map(GString::from).collect::<PackedStringArray>(),
        }
    }
}

#[twins]
impl ThrongWorldND {
    /// What a save holds beside the simulation: a version, and the dresses.
    pub(super) fn notes(&self) -> Vec<u8> {
        postcard::to_stdvec(&(1_u32, self.render.looks.dressed(&self.sim))).expect("these are plain numbers")
    }

    fn load(&mut self, bytes: &[u8]) -> Result<Vec<InstanceId>, String> {
        match () {
            () if self.replay.is_some() => Err("a replay is playing; call stop_replay first"),
            () if self.follows() => Err("it is a client; load on the host, which sends the result"),
            () if self.recorder.is_some() => Err("it is recording; call stop_recording first"),
            () => Ok(()),
        }?;
        self.start_threads();
        let loaded = self.sim.load(bytes);
        self.sharing.host.iter_mut().filter(|_| loaded.is_ok()).for_each(throng::net::Host::restart);
        self.space.told(loaded).map(|loaded| self.settle_in(loaded))
    }

    /// Follows its simulation having been replaced, and returns its members.
    pub(super) fn settle_in(&mut self, loaded: Loaded) -> Vec<InstanceId> {
        (self.announced, self.changed, self.loads, self.is_exact) =
            (self.sim.date(), true, self.loads + 1, loaded.exact);
        self.turns = self.sim.clock_turns();
        let (looks, notes) =
            (&mut self.render.looks, postcard::from_bytes::<(u32, Vec<(AgentId, Dress)>)>(&loaded.notes));
        looks.clear();
        for (id, dress) in notes.ok().filter(|notes| notes.0 == 1).map(|notes| notes.1).unwrap_or_default() {
            looks.dress_mut(&self.sim, id).into_iter().for_each(|own| *own = dress);
        }
        self.match_nodes()
    }

    /// Has the world's and its `members`' own properties apply to a simulation that has come from elsewhere.
    pub(super) fn take_over(this: &Gd<Self>, members: Vec<InstanceId>) {
        let mut this = this.clone();
        let mut world = this.bind_mut();
        let saved = world.sim.settings().clone();
        (world.seed, world.clock_paused) = (saved.seed as i64, saved.clock_speed == 0.0 && world.clock_speed != 0.0);
        world.clock_speed = if world.clock_paused { world.clock_speed } else { saved.clock_speed };
        world.accept("load_state");
        let swapped = world.sim.puppets();
        world.arsenal.puppets.retain(|id, puppet| swapped.contains(id) || puppet.discard());
        for id in swapped {
            if world.get_agent_node(id.0 as i64).is_none() {
                world.send("load_state", Command::SetPuppet(id, false));
            }
        }
        drop(world);
        // Groups name projectiles and each other, so all must be there before any is sent again.
        member::rally(members.clone());
        let groups = Vec::from_iter(members.into_iter().filter_map(|node| live::<ThrongGroupND>(Some(node))));
        groups.iter().for_each(|group| group.clone().bind_mut().be_dismissed());
        member::rally(groups.iter().map(Gd::instance_id).collect());
    }
}
