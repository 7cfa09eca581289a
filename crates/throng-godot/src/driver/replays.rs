//! Recording a world, and playing a recording.

use godot::global::Error as Code;
use throng::{Recorder, Replay};

use super::authority::Authority;
use super::saves::notes;
use super::signals::Emission;
use super::{Driver, WorldHandle, take_over};
use crate::files;
use crate::prelude::*;

const NO_REPLAY: &str = "no replay is playing; call play_replay first";
const NO_RECORDING: &str = "it is not recording; call start_recording first";

pub(super) struct Playback {
    replay: Replay,
    has_ended: bool,
}

/// Ends the replay. The world goes on from where it is.
pub fn stop_replay(mut world: WorldHandle) {
    if world.dyn_bind().authority.playback().is_none() {
        return;
    }
    world.dyn_bind_mut().authority = Authority::default();
    let members = world.dyn_bind_mut().match_nodes();
    take_over(&mut world, members);
}

impl Driver {
    pub fn start_recording(&mut self, snapshot_interval: f64) {
        self.start_threads();
        self.finish_tick();
        let recorder = self.new_recorder(snapshot_interval);
        if let Some(recorder) = self.report("start_recording", recorder)
            && let Some(local) = self.authority.local_mut()
        {
            local.recorder = Some(recorder);
        }
    }

    fn new_recorder(&self, snapshot_interval: f64) -> Result<Recorder, String> {
        if self.is_recording() {
            return Err("it is recording already; call stop_recording first".into());
        }
        if self.authority.playback().is_some() {
            return Err("a replay is playing; call stop_replay first".into());
        }
        if self.follows() {
            return Err("a client cannot record; record on the host".into());
        }
        self.space.explained(check_ranges(&[("snapshot_interval", snapshot_interval, 0.01, 1e6)]))?;
        let ticks = (snapshot_interval * f64::from(self.sim.settings().tick_rate)).ceil() as u64;
        self.space.explained(Recorder::new(&self.sim, ticks, &notes(&self.render.looks, &self.spawners, &self.sim)))
    }

    pub fn is_recording(&self) -> bool {
        self.authority.recorder().is_some()
    }

    pub fn save_recording(&self, path: &GString) -> Code {
        let written = match self.authority.recorder() {
            Some(recorder) => files::write(path, &recorder.to_bytes()),
            None => Err(NO_RECORDING.to_owned()),
        };
        self.report("save_recording", written).map_or(Code::ERR_FILE_CANT_WRITE, |()| Code::OK)
    }

    pub fn stop_recording(&mut self) -> PackedByteArray {
        self.finish_tick();
        let recorder = self.authority.local_mut().and_then(|local| local.recorder.take()).ok_or(NO_RECORDING);
        self.report("stop_recording", recorder).map(|recorder| recorder.to_bytes().into()).unwrap_or_default()
    }

    pub(super) fn record_tick(&mut self) {
        let Some(recorder) = self.authority.local_mut().and_then(|local| local.recorder.as_mut()) else { return };
        if recorder.has_room() && !recorder.tick(&self.sim, || notes(&self.render.looks, &self.spawners, &self.sim)) {
            self.warn("the recording has reached its limit, and takes no more; call stop_recording");
        }
    }

    pub fn play_replay(&mut self, bytes: &[u8]) -> Code {
        self.start_threads();
        self.finish_tick();
        let replay = self.open_replay(bytes);
        let Some(replay) = self.report("play_replay", replay) else { return Code::ERR_INVALID_DATA };
        if !replay.is_exact() {
            self.warn("play_replay: another version of Throng recorded it, so it will drift between its snapshots");
        }
        self.authority = Authority::Replay(Box::new(Playback { replay, has_ended: false }));
        self.follow_replay(true);
        Code::OK
    }

    pub fn play_replay_file(&mut self, path: &GString) -> Code {
        let Some(bytes) = self.report("play_replay_file", files::read(path)) else { return Code::ERR_FILE_CANT_READ };
        self.play_replay(bytes.as_slice())
    }

    /// Reads a replay, and takes the simulation to its first tick.
    fn open_replay(&mut self, bytes: &[u8]) -> Result<Replay, String> {
        if self.is_recording() {
            return Err("it is recording; call stop_recording first".into());
        }
        if self.sharing.is_on() {
            return Err("it is shared in co-op; stop its replicator first".into());
        }
        let mut replay = self.space.explained(Replay::from_bytes(bytes))?;
        let [first, _] = replay.ticks();
        self.space.explained(replay.seek(self.sim.world(), first))?;
        Ok(replay)
    }

    pub fn seek_replay(&mut self, tick: i64) -> Code {
        let sought = self.seek(tick);
        self.follow_replay(true);
        self.report("seek_replay", sought).map_or(Code::ERR_INVALID_PARAMETER, |()| Code::OK)
    }

    fn seek(&mut self, tick: i64) -> Result<(), String> {
        let playback = self.authority.playback_mut().ok_or(NO_REPLAY)?;
        let [first, last] = playback.replay.ticks().map(|tick| tick as f64);
        self.space.explained(check_ranges(&[("tick", tick as f64, first, last)]))?;
        self.space.explained(playback.replay.seek(self.sim.world(), tick as u64))?;
        playback.has_ended = false;
        Ok(())
    }

    pub fn replay_info(&self) -> VarDictionary {
        let Some(Playback { replay, .. }) = self.authority.playback() else { return VarDictionary::new() };
        vdict! {
            "first_tick" => replay.ticks()[0] as i64,
            "last_tick" => replay.ticks()[1] as i64,
            "exact" => replay.is_exact(),
            "diverged" => replay.divergence().map_or(-1, |tick| tick as i64),
        }
    }

    /// Ties the nodes again, if the replay has loaded a snapshot or changed a key.
    fn follow_replay(&mut self, have_keys_changed: bool) {
        let Some(playback) = self.authority.playback_mut() else { return };
        if let Some(loaded) = playback.replay.take_loaded() {
            self.follow_load(&loaded);
        } else if have_keys_changed {
            self.match_nodes();
        }
    }

    pub(super) fn replay_tick(&mut self) -> Vec<Emission> {
        if self.authority.playback().is_none_or(|playback| playback.has_ended) {
            return Vec::new();
        }
        self.begin_tick();
        let Some(playback) = self.authority.playback_mut() else { return Vec::new() };
        let key_changes = self.sim.key_changes();
        let had_diverged = playback.replay.divergence().is_some();
        let stepped = playback.replay.step(self.sim.world());
        let has_stepped = matches!(stepped, Ok(true));
        let has_ended = !has_stepped || self.sim.tick() >= playback.replay.ticks()[1];
        playback.has_ended = has_ended;
        let diverged = playback.replay.divergence().filter(|_| !had_diverged);
        self.report("playing a replay", stepped);
        self.follow_replay(key_changes != self.sim.key_changes());

        let mut signals = if has_stepped { self.end_tick() } else { Vec::new() };
        if let Some(tick) = diverged {
            let arguments = vec![(tick as i64).to_variant()];
            signals.push(Emission::new(self.node, "replay_diverged", arguments));
        }
        if has_ended {
            let finished = Emission::new(self.node, "replay_finished", Vec::new());
            signals.push(Emission { prelude: Some(Self::close_replay), ..finished });
        }
        signals
    }

    /// Plays the calls that followed a replay's last tick. That tick's signals have gone out, as they had then.
    fn close_replay(&mut self) {
        let key_changes = self.sim.key_changes();
        let Some(playback) = self.authority.playback_mut() else { return };
        if self.sim.tick() == playback.replay.ticks()[1] {
            let closed = playback.replay.step(self.sim.world());
            self.report("playing a replay", closed);
            self.changed = true;
            self.follow_replay(key_changes != self.sim.key_changes());
        }
    }
}
