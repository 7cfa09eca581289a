//! What the editor's previews and debugger tab ask of a world. None of it is public.

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Lets nodes join this world in the editor.
    #[func]
    fn _make_preview(&mut self) {
        self.driver.is_preview = true;
    }

    /// Goes on with a count of all agents, and with a heat map of [param area]. Empty until the count is complete.
    #[func]
    fn _survey(&mut self, area: Rect2) -> VarDictionary {
        self.driver.survey(area)
    }

    /// A square picture of the floor in [param area], with a byte for each pixel. Empty with no level.
    #[func]
    fn _get_floor_map(&mut self, area: Rect2) -> PackedByteArray {
        self.driver.floor_map(area)
    }
}
