//! The fog of war and the minimap, as scripts use them.

use godot::classes::ImageTexture;

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// A texture of a team's fog of war, with one pixel for each fog cell. Black is unexplored, grey is explored, and
    /// white is seen now. The texture covers [method get_fog_rect], and the world keeps it up to date.
    #[func]
    fn get_fog_texture(&mut self, #[opt(default = 0)] team: i64) -> Option<Gd<ImageTexture>> {
        self.driver.get_fog_texture(team)
    }

    /// The rectangle that the fog of war covers{, in global x and z|}. That is the whole level. With no level, it is a
    /// square of 512 fog cells a side, centred on the origin.
    #[func]
    fn get_fog_rect(&mut self) -> Rect2 {
        self.driver.get_fog_rect()
    }

    /// The state of a team's fog of war at each position, as one of the [code]FOG[/code] constants.
    #[func]
    fn get_fog_states(&mut self, positions: PackedVectorNArray, #[opt(default = 0)] team: i64) -> PackedInt32Array {
        self.driver.get_fog_states(&self.space().points(&positions), team)
    }

    /// Draws a minimap of the agents in [param area] into [param texture], which becomes [param size] pixels large.
    /// {The area is in global x and z.|}
    ///
    /// [param colors] maps team numbers or group nodes to colours, and later entries are drawn over earlier ones.
    /// Agents are left out if they are hidden, or if the fog of war hides them from [member fog_viewer].
    ///
    /// The call looks at every agent, so make it only a few times a second.
    #[func]
    fn draw_minimap(&mut self, texture: Option<Gd<ImageTexture>>, area: Rect2, size: Vector2i, colors: VarDictionary) {
        self.driver.draw_minimap(texture, area, size, &colors);
    }
}
