//! Recording and replaying, as scripts use them.

use godot::global::Error as Code;

use crate::driver;
use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Whether scripts may change the simulation. This is false on a co-op client and while a replay plays, although
    /// the world still emits its signals. [ThrongReplicator] says what a client may request from its host.
    #[func]
    fn is_authority(&mut self) -> bool {
        self.driver.is_authority()
    }

    /// Starts to record a replay in memory. The recording holds every change to the world, with a snapshot now and
    /// another every [param snapshot_interval] seconds. [method seek_replay] plays forward from the last snapshot
    /// before the tick that it seeks. Taking a snapshot is as slow as [method save_state].
    #[func]
    fn start_recording(&mut self, #[opt(default = 60.0)] snapshot_interval: f64) {
        self.driver.start_recording(snapshot_interval);
    }

    /// Whether the world is recording a replay. See [method start_recording].
    #[func]
    fn is_recording(&mut self) -> bool {
        self.driver.is_recording()
    }

    /// Writes the replay that has been recorded so far to a file, as safely as [method save_to_file] does. The
    /// recording goes on.
    #[func]
    fn save_recording(&mut self, path: GString) -> Code {
        self.driver.save_recording(&path)
    }

    /// Ends the recording, and returns the replay as bytes for [method play_replay].
    #[func]
    fn stop_recording(&mut self) -> PackedByteArray {
        self.driver.stop_recording()
    }

    /// Starts to play a replay from [method stop_recording]. The world, with its level, is replaced by the recorded
    /// world at its first tick. Each tick then plays the next recorded tick.
    ///
    /// Nodes are matched to the recording by [method get_key]. They show their part of it, and cannot change the
    /// simulation. After an error, the world is unchanged.
    #[func]
    fn play_replay(&mut self, bytes: PackedByteArray) -> Code {
        if self.driver.refuses_thread("play_replay") {
            return Code::ERR_UNAVAILABLE;
        }
        self.driver.play_replay(bytes.as_slice())
    }

    /// Like [method play_replay], for a file that [method save_recording] wrote.
    #[func]
    fn play_replay_file(&mut self, path: GString) -> Code {
        if self.driver.refuses_thread("play_replay_file") {
            return Code::ERR_UNAVAILABLE;
        }
        self.driver.play_replay_file(&path)
    }

    /// Jumps forwards or backwards to a tick of the replay. No signals are emitted for the ticks in between.
    #[func]
    fn seek_replay(&mut self, tick: i64) -> Code {
        if self.driver.refuses_thread("seek_replay") {
            return Code::ERR_UNAVAILABLE;
        }
        self.driver.seek_replay(tick)
    }

    /// Ends the replay. The simulation goes on from the present tick, as it does after [method load_state].
    #[func(gd_self)]
    fn stop_replay(this: Gd<Self>) {
        if !driver::refuses_thread(this.upcast_ref(), this.upcast_ref(), "stop_replay") {
            driver::stop_replay(Self::handle(this));
        }
    }

    /// Describes the replay that is playing, or returns an empty dictionary if there is none. [code]first_tick[/code]
    /// and [code]last_tick[/code] give its range. [code]exact[/code] is false if it was recorded by another version of
    /// the simulation. [code]diverged[/code] is the first tick at which the world differed from the recording, or -1.
    #[func]
    fn get_replay_info(&mut self) -> VarDictionary {
        self.driver.replay_info()
    }
}
