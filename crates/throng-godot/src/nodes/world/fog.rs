//! The fog of war and the minimap, as scripts use them.

use godot::classes::ImageTexture;

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// A texture with a pixel for each cell of a team's fog: black where it is unexplored, grey where it is explored, and
    /// white where it is seen. The world keeps it up to date. It covers [method get_fog_rect].
    #[func]
    fn get_fog_texture(&mut self, #[opt(default = 0)] team: i64) -> Option<Gd<ImageTexture>> {
        self.driver.get_fog_texture(team)
    }

    /// What the fog covers{, in x and z|}: the level, or with none 512 cells each way round the origin.
    #[func]
    fn get_fog_rect(&mut self) -> Rect2 {
        self.driver.get_fog_rect()
    }

    /// What a team knows of each position, as one of the [code]FOG[/code] constants.
    #[func]
    fn get_fog_states(&mut self, positions: PackedVectorNArray, #[opt(default = 0)] team: i64) -> PackedInt32Array {
        self.driver.get_fog_states(&self.space().points(&positions), team)
    }

    /// Fills [param texture] with [param size] pixels that show the agents in [param area]{, which is in x and z|}. The
    /// keys of [param colors] are teams' numbers or groups, and a later one covers an earlier. Those that are hidden, or
    /// that the fog keeps from [member fog_viewer], are left out. It looks at every agent, so call it a few times a second.
    #[func]
    fn draw_minimap(&mut self, texture: Option<Gd<ImageTexture>>, area: Rect2, size: Vector2i, colors: VarDictionary) {
        self.driver.draw_minimap(texture, area, size, &colors);
    }
}
