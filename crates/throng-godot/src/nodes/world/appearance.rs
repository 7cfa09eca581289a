//! Each agent's clip, tint, size, parts and flash, as scripts use them.

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Has agents play one of their group's clips from its start, at [param speed] times its own. [param ending] is one
    /// of the [code]CLIP[/code] constants. If any of their groups lacks the clip, none plays it.
    #[func]
    fn play_clip(
        &mut self,
        ids: PackedInt64Array,
        clip: GString,
        #[opt(default = 0)] ending: i64,
        #[opt(default = 1.0)] speed: f64,
    ) {
        self.driver.play_clip(ids, clip, ending, speed);
    }

    /// Has agents' clips follow what they do again.
    #[func]
    fn stop_clip(&mut self, ids: PackedInt64Array) {
        self.driver.stop_clip(ids);
    }

    /// The clip that each agent was last drawn in, or was given since; or "". One out of view is not kept up to date.
    #[func]
    fn get_clips(&mut self, ids: PackedInt64Array) -> PackedStringArray {
        self.driver.get_clips(ids)
    }

    /// The share of that clip which had played, from 0 to 1.
    #[func]
    fn get_clip_phases(&mut self, ids: PackedInt64Array) -> PackedFloat32Array {
        self.driver.get_clip_phases(ids)
    }

    /// Multiplies agents' colours. [param tints] holds one for each id, or one for all.
    #[func]
    fn set_tints(&mut self, ids: PackedInt64Array, tints: PackedColorArray) {
        self.driver.set_tints(ids, tints);
    }

    /// Each agent's tint.
    #[func]
    fn get_tints(&mut self, ids: PackedInt64Array) -> PackedColorArray {
        self.driver.get_tints(ids)
    }

    /// Draws agents larger or smaller. [param scales] holds one for each id, or one for all.
    ///
    /// With [param body], rays, queries and attacks meet them at that size too, from 0.01 to 32, and the scale is saved
    /// and reaches clients. They still walk and crowd at their group's size.
    #[func]
    fn set_scales(&mut self, ids: PackedInt64Array, scales: PackedFloat32Array, #[opt(default = false)] body: bool) {
        self.driver.set_scales(ids, scales, body);
    }

    /// Keeps agents from being drawn, with their health bars, and leaves them off the minimap. They act as before.
    #[func]
    fn set_hidden(&mut self, ids: PackedInt64Array, hidden: bool) {
        self.driver.send("set_hidden", throng::Command::SetHidden { ids: to_ids(&ids), hidden });
    }

    in_3d! {
        /// Shows or hides one of the [method ThrongModel.get_part_names] on agents, whatever their group's
        /// [member ThrongGroup3D.variants] gave them. If any of their models lacks the part, none changes.
        #[func]
        fn set_part_visible(&mut self, ids: PackedInt64Array, part: GString, visible: bool) {
            self.driver.choose_outfits("set_part_visible", &ids, &part.to_string(), visible.into());
        }
    }

    in_2d! {
        /// Has agents show the [param variant] with this index, of the one of their group's
        /// [member ThrongGroup2D.sprite_layers] that is called [param layer]. If any of their groups lacks it, none changes.
        #[func]
        fn set_variant(&mut self, ids: PackedInt64Array, layer: GString, variant: i64) {
            self.driver.choose_outfits("set_variant", &ids, &layer.to_string(), variant);
        }
    }

    /// Each agent's scale.
    #[func]
    fn get_scales(&mut self, ids: PackedInt64Array) -> PackedFloat32Array {
        self.driver.get_scales(ids)
    }

    /// Gives each agent a number for your own shader, which reads it as [code]throng_value[/code] or
    /// [code]INSTANCE_CUSTOM.w[/code].{| For a group that sorts by y, the Compatibility renderer keeps three digits of it.}
    #[func]
    fn set_shader_values(&mut self, ids: PackedInt64Array, values: PackedFloat32Array) {
        self.driver.set_shader_values(ids, values);
    }

    /// Each agent's number for your shader.
    #[func]
    fn get_shader_values(&mut self, ids: PackedInt64Array) -> PackedFloat32Array {
        self.driver.get_shader_values(ids)
    }

    /// Makes agents flash, as a hit does.
    #[func]
    fn flash(&mut self, ids: PackedInt64Array) {
        self.driver.flash(ids);
    }
}
