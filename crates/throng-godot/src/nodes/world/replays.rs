//! Recording and replaying, as scripts use them.

use godot::global::Error as Code;

use crate::driver;
use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Whether scripts may change the simulation. They may not on a co-op client or while a replay plays, although its
    /// signals come as ever. See [ThrongReplicator] for what a client may ask for.
    #[func]
    fn is_authority(&mut self) -> bool {
        self.driver.is_authority()
    }

    /// Starts to keep every change in memory, with a snapshot now and after every [param snapshot_interval] seconds.
    /// Seeking plays on from the last snapshot. Taking one is as slow as [method save_state].
    #[func]
    fn start_recording(&mut self, #[opt(default = 60.0)] snapshot_interval: f64) {
        self.driver.start_recording(snapshot_interval);
    }

    /// Whether it is recording.
    #[func]
    fn is_recording(&mut self) -> bool {
        self.driver.is_recording()
    }

    /// Writes the recording so far to a file, as [method save_to_file] does, and goes on.
    #[func]
    fn save_recording(&mut self, path: GString) -> Code {
        self.driver.save_recording(&path)
    }

    /// Ends the recording and returns it.
    #[func]
    fn stop_recording(&mut self) -> PackedByteArray {
        self.driver.stop_recording()
    }

    /// Becomes the recorded world at its first tick, level and all. Each tick then plays the next recorded one. Nodes
    /// show their part by [method get_key], and change nothing. After an error the world is as it was.
    #[func]
    fn play_replay(&mut self, bytes: PackedByteArray) -> Code {
        if self.driver.refuses_thread("play_replay") {
            return Code::ERR_UNAVAILABLE;
        }
        self.driver.play_replay(bytes.as_slice())
    }

    /// Like [method play_replay], from a file.
    #[func]
    fn play_replay_file(&mut self, path: GString) -> Code {
        if self.driver.refuses_thread("play_replay_file") {
            return Code::ERR_UNAVAILABLE;
        }
        self.driver.play_replay_file(&path)
    }

    /// Goes to a tick of the replay, forwards or back, with no signals for those between.
    #[func]
    fn seek_replay(&mut self, tick: i64) -> Code {
        if self.driver.refuses_thread("seek_replay") {
            return Code::ERR_UNAVAILABLE;
        }
        self.driver.seek_replay(tick)
    }

    /// Ends the replay. The world goes on from where it is, as after [method load_state].
    #[func(gd_self)]
    fn stop_replay(this: Gd<Self>) {
        if !driver::refuses_thread(this.upcast_ref(), this.upcast_ref(), "stop_replay") {
            driver::stop_replay(Self::handle(this));
        }
    }

    /// The replay's [code]first_tick[/code] and [code]last_tick[/code]; whether it is [code]exact[/code], which one of
    /// another version of the simulation is not; and the tick that it first [code]diverged[/code] at, or -1. Empty if
    /// none is playing.
    #[func]
    fn get_replay_info(&mut self) -> VarDictionary {
        self.driver.replay_info()
    }
}
