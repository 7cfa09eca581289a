//! Recording and replaying, as scripts use them.

use godot::global::Error as Code;
use throng::{Recorder, Replay};

use super::signals::Emission;
use crate::files;
use crate::nodes::prelude::*;

const NO_REPLAY: &str = "no replay is playing; call play_replay first";
const NO_RECORDING: &str = "it is not recording; call start_recording first";

pub(super) struct Playing {
    replay: Replay,
    has_ended: bool,
}

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Whether scripts may change the simulation. They may not on a co-op client or while a replay plays, although its
    /// signals come as ever. See [ThrongReplicator] for what a client may ask for.
    #[func]
    fn is_authority(&self) -> bool {
        !self.follows() && !self.sharing.wants_a_host()
    }

    /// Starts to keep every change in memory, with a snapshot now and after every [param snapshot_interval] seconds.
    /// Seeking plays on from the last snapshot. Taking one is as slow as [method save_state].
    #[func]
    fn start_recording(&mut self, #[opt(default = 60.0)] snapshot_interval: f64) {
        self.start_threads();
        let ticks = (snapshot_interval * f64::from(self.sim.settings().tick_rate)).ceil() as u64;
        let recorder = match () {
            () if self.recorder.is_some() => Err("it is recording already; call stop_recording first".to_owned()),
            () if self.replay.is_some() => Err("a replay is playing; call stop_replay first".to_owned()),
            () if self.follows() => Err("a client cannot record; record on the host".to_owned()),
            () => self.space.told(
                check_ranges(&[("snapshot_interval", snapshot_interval, 0.01, 1e6)])
                    .and_then(|()| Recorder::new(&self.sim, ticks, &self.notes())),
            ),
        };
        if let Some(recorder) = report(&self.base(), "start_recording", recorder) {
            self.recorder = Some(recorder);
        }
    }

    /// Whether it is recording.
    #[func]
    fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    /// Writes the recording so far to a file, as [method save_to_file] does, and goes on.
    #[func]
    fn save_recording(&self, path: GString) -> Code {
        let written =
            self.recorder.as_ref().ok_or(NO_RECORDING.to_owned()).and_then(|it| files::write(&path, &it.to_bytes()));
        report(&self.base(), "save_recording", written).map_or(Code::ERR_FILE_CANT_WRITE, |()| Code::OK)
    }

    /// Ends the recording and returns it.
    #[func]
    fn stop_recording(&mut self) -> PackedByteArray {
        let recorder = self.recorder.take().ok_or(NO_RECORDING);
        report(&self.base(), "stop_recording", recorder).map(|recorder| recorder.to_bytes().into()).unwrap_or_default()
    }

    /// Becomes the recorded world at its first tick, level and all. Each tick then plays the next recorded one. Nodes
    /// show their part by [method get_key], and change nothing. After an error the world is as it was.
    #[func]
    fn play_replay(&mut self, bytes: PackedByteArray) -> Code {
        self.start_threads();
        let idle = match () {
            () if self.recorder.is_some() => Err("it is recording; call stop_recording first".to_owned()),
            () if self.sharing.is_on() => Err("it is shared in co-op; stop its replicator first".to_owned()),
            () => Ok(()),
        };
        let replay = idle.and_then(|()| {
            let mut replay = self.space.told(Replay::from_bytes(bytes.as_slice()))?;
            self.space.told(replay.seek(&mut self.sim, replay.ticks()[0])).map(|()| replay)
        });
        let Some(replay) = report(&self.base(), "play_replay", replay) else { return Code::ERR_INVALID_DATA };
        if !replay.is_exact() {
            godot_warn!(
                "{}: play_replay: it is of another version of the simulation, and will drift between its snapshots.",
                describe(&self.base())
            );
        }
        self.replay = Some(Playing { replay, has_ended: false });
        self.follow_replay(true);
        Code::OK
    }

    /// Like [method play_replay], from a file.
    #[func]
    fn play_replay_file(&mut self, path: GString) -> Code {
        let bytes = report(&self.base(), "play_replay_file", files::read(&path));
        bytes.map_or(Code::ERR_FILE_CANT_READ, |bytes| self.play_replay(bytes))
    }

    /// Goes to a tick of the replay, forwards or back, with no signals for those between.
    #[func]
    fn seek_replay(&mut self, tick: i64) -> Code {
        let sought = self.replay.as_mut().ok_or(NO_REPLAY.to_owned()).and_then(|Playing { replay, has_ended }| {
            let [first, last] = replay.ticks().map(|tick| tick as f64);
            self.space.told(
                check_ranges(&[("tick", tick as f64, first, last)])
                    .and_then(|()| replay.seek(&mut self.sim, tick as u64)),
            )?;
            *has_ended = false;
            Ok(())
        });
        self.follow_replay(true);
        report(&self.base(), "seek_replay", sought).map_or(Code::ERR_INVALID_PARAMETER, |()| Code::OK)
    }

    /// Ends the replay. The world goes on from where it is, as after [method load_state].
    #[func(gd_self)]
    fn stop_replay(mut this: Gd<Self>) {
        if this.bind_mut().replay.take().is_some() {
            let members = this.bind_mut().match_nodes();
            Self::take_over(&this, members);
        }
    }

    /// The replay's [code]first_tick[/code] and [code]last_tick[/code]; whether it is [code]exact[/code], which one of
    /// another version of the simulation is not; and the tick that it first [code]diverged[/code] at, or -1. Empty if
    /// none is playing.
    #[func]
    fn get_replay_info(&self) -> VarDictionary {
        let info = |Playing { replay, .. }: &Playing| {
            vdict! {
                "first_tick" => replay.ticks()[0] as i64,
                "last_tick" => replay.ticks()[1] as i64,
                "exact" => replay.is_exact(),
                "diverged" => replay.divergence().map_or(-1, |tick| tick as i64),
            }
        };
        self.replay.as_ref().map(info).unwrap_or_default()
    }
}

#[twins]
impl ThrongWorldND {
    pub(super) fn record_tick(&mut self) {
        let Some(mut recorder) = self.recorder.take() else { return };
        if recorder.has_room() && !recorder.tick(&self.sim, || self.notes()) {
            godot_warn!(
                "{}: the recording has reached its limit, and takes no more; call stop_recording.",
                describe(&self.base())
            );
        }
        self.recorder = Some(recorder);
    }

    /// Ties the nodes again, if the replay has loaded a snapshot or `has_changed` a key.
    fn follow_replay(&mut self, has_changed: bool) {
        match self.replay.as_mut().map(|playing| playing.replay.take_loaded()) {
            Some(Some(loaded)) => drop(self.settle_in(loaded)),
            Some(None) if has_changed => drop(self.match_nodes()),
            _ => {}
        }
    }

    pub(super) fn play_tick(&mut self) -> Vec<Emission> {
        let Some(mut playing) = self.replay.take_if(|playing| !playing.has_ended) else { return Vec::new() };
        self.begin_tick();
        let (keys, was_astray) = (self.sim.key_changes(), playing.replay.divergence().is_some());
        let stepped = playing.replay.step(&mut self.sim);
        let has_stepped = report(&self.base(), "playing a replay", stepped) == Some(true);
        playing.has_ended = !has_stepped || self.sim.tick() >= playing.replay.ticks()[1];
        let (has_ended, diverged) = (playing.has_ended, playing.replay.divergence().filter(|_| !was_astray));
        self.replay = Some(playing);
        self.follow_replay(keys != self.sim.key_changes());
        let (node, mut signals) = (self.base().instance_id(), if has_stepped { self.end_tick() } else { Vec::new() });
        signals.extend(diverged.map(|tick| Emission {
            node,
            signal: "replay_diverged",
            arguments: vec![(tick as i64).to_variant()],
        }));
        signals.extend(has_ended.then(|| Emission { node, signal: "replay_finished", arguments: Vec::new() }));
        signals
    }
}
