//! Saving and loading, as scripts use them.

use godot::global::Error as Code;

use crate::driver;
use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// The whole simulation, and agents' tints, scales and shader values. Of the level it holds only the edits. It
    /// returns when that is done, and changes nothing.
    #[func]
    fn save_state(&mut self) -> PackedByteArray {
        self.driver.save_state()
    }

    /// Becomes what [method save_state] returned, and goes on exactly as that world did. The level must be the one that
    /// it began with, or that with its edits made. After an error, which gives the reason, the world is as it was.
    ///
    /// Nodes find their part by [method get_key], and then their own properties apply, so a save still loads after a
    /// change of stats. Put targets back where they were yourself. What has no node is named in a warning and in
    /// [method get_load_report].
    #[func(gd_self)]
    fn load_state(this: Gd<Self>, bytes: PackedByteArray) -> Code {
        driver::load_state(Self::handle(this), bytes.as_slice())
    }

    /// Writes [method save_state] to a file, which after any failure or crash holds either this save or the last.
    #[func]
    fn save_to_file(&mut self, path: GString) -> Code {
        self.driver.save_to_file(&path)
    }

    /// Like [method load_state], from a file.
    #[func(gd_self)]
    fn load_from_file(this: Gd<Self>, path: GString) -> Code {
        driver::load_from_file(Self::handle(this), &path)
    }

    /// How the last load went. [code]exact[/code] is false if the save was of another version of the simulation, and the
    /// world was rebuilt from its durable part. [code]missing[/code] has the keys that still have no node, and
    /// [code]added[/code] those of the nodes that the save did not have.
    #[func]
    fn get_load_report(&mut self) -> VarDictionary {
        self.driver.load_report()
    }
}
