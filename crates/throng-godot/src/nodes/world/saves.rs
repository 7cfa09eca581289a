//! Saving and loading, as scripts use them.

use godot::global::Error as Code;

use crate::driver;
use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Returns a save of the whole simulation, for [method load_state]. The save includes agents' tints, scales and
    /// shader values. It holds the edits to the level, but not the level itself. The call blocks, and changes nothing.
    #[func]
    fn save_state(&mut self) -> PackedByteArray {
        self.driver.save_state()
    }

    /// Replaces the simulation with a save from [method save_state]. The world then goes on exactly as the saved world
    /// would have. The level must be the one that the saved world began with, either with or without the saved edits.
    /// After an error, which gives the reason, the world is unchanged.
    ///
    /// Nodes are matched to the save by [method get_key]. Their present properties then apply, so a save still loads
    /// after you change a group's stats. Move targets back to their saved positions yourself. Saved data that has no
    /// node is named in a warning, and in [method get_load_report].
    #[func(gd_self)]
    fn load_state(this: Gd<Self>, bytes: PackedByteArray) -> Code {
        driver::load_state(Self::handle(this), bytes.as_slice())
    }

    /// Writes the result of [method save_state] to a file. After any failure or crash, the file holds either the new
    /// save or the previous one, whole.
    #[func]
    fn save_to_file(&mut self, path: GString) -> Code {
        self.driver.save_to_file(&path)
    }

    /// Like [method load_state], for a file that [method save_to_file] wrote.
    #[func(gd_self)]
    fn load_from_file(this: Gd<Self>, path: GString) -> Code {
        driver::load_from_file(Self::handle(this), &path)
    }

    /// Describes the last load. [code]exact[/code] is false if the world could not resume exactly, as with a save from
    /// another version of the simulation. The world was then rebuilt from the part of the save that every version
    /// reads. [code]missing[/code] lists the saved keys that still have no node. [code]added[/code] lists the keys of
    /// the nodes that were not in the save. See [method get_key].
    #[func]
    fn get_load_report(&mut self) -> VarDictionary {
        self.driver.load_report()
    }
}
