//! Each agent's clip, tint, size, parts and flash, as scripts use them.

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Makes agents play one of their group's animation clips from its start. [param ending] is one of the
    /// [code]CLIP[/code] constants, and [param speed] multiplies the playback speed. If any agent's group lacks the
    /// clip, no agent plays it.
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

    /// Stops a clip that [method play_clip] started. The agents go back to choosing their clips automatically.
    #[func]
    fn stop_clip(&mut self, ids: PackedInt64Array) {
        self.driver.stop_clip(ids);
    }

    /// The name of each agent's animation clip, or "" for none. That is the clip that the agent was last drawn with, or
    /// that [method play_clip] has given it since. The clip of an agent that is out of view is not kept up to date.
    #[func]
    fn get_clips(&mut self, ids: PackedInt64Array) -> PackedStringArray {
        self.driver.get_clips(ids)
    }

    /// How far each agent has played the clip that [method get_clips] names, from 0 to 1.
    #[func]
    fn get_clip_phases(&mut self, ids: PackedInt64Array) -> PackedFloat32Array {
        self.driver.get_clip_phases(ids)
    }

    /// Sets the tint that each agent's colour is multiplied by. [param tints] holds one colour for each id, or one for
    /// all.
    #[func]
    fn set_tints(&mut self, ids: PackedInt64Array, tints: PackedColorArray) {
        self.driver.set_tints(ids, tints);
    }

    /// Each agent's tint, as set by [method set_tints].
    #[func]
    fn get_tints(&mut self, ids: PackedInt64Array) -> PackedColorArray {
        self.driver.get_tints(ids)
    }

    /// Draws agents larger or smaller. [param scales] holds one factor for each id, or one for all.
    ///
    /// With [param body], the hitbox for rays, queries and attacks is scaled too. The scale must then be from 0.01 to
    /// 32, and it is saved and sent to co-op clients. For walking and avoidance, agents always keep their group's size.
    #[func]
    fn set_scales(&mut self, ids: PackedInt64Array, scales: PackedFloat32Array, #[opt(default = false)] body: bool) {
        self.driver.set_scales(ids, scales, body);
    }

    /// Hides agents and their health bars, or shows them again. Hidden agents are left off the minimap too. They move
    /// and fight as before.
    #[func]
    fn set_hidden(&mut self, ids: PackedInt64Array, hidden: bool) {
        self.driver.send("set_hidden", throng::Command::SetHidden { ids: to_ids(&ids), hidden });
    }

    in_3d! {
        /// Shows or hides one part of these agents' model, overriding their group's [member ThrongGroup3D.variants].
        /// [param part] is a name from [method ThrongModel.get_part_names]. If any agent's model lacks the part, no
        /// agent changes.
        #[func]
        fn set_part_visible(&mut self, ids: PackedInt64Array, part: GString, visible: bool) {
            self.driver.choose_outfits("set_part_visible", &ids, &part.to_string(), visible.into());
        }
    }

    in_2d! {
        /// Chooses the picture that agents show in one of their group's [member ThrongGroup2D.sprite_layers].
        /// [param layer] is the layer's name, and [param variant] is an index into its
        /// [member ThrongSpriteLayer.variants]. If any agent's group lacks the layer or the variant, no agent changes.
        #[func]
        fn set_variant(&mut self, ids: PackedInt64Array, layer: GString, variant: i64) {
            self.driver.choose_outfits("set_variant", &ids, &layer.to_string(), variant);
        }
    }

    /// Each agent's scale, as set by [method set_scales].
    #[func]
    fn get_scales(&mut self, ids: PackedInt64Array) -> PackedFloat32Array {
        self.driver.get_scales(ids)
    }

    /// Gives each agent a number for your own shader, which reads it as [code]throng_value[/code] or
    /// [code]INSTANCE_CUSTOM.w[/code]. [param values] holds one number for each id, or one for all.
    /// {|In a group that sorts by y, the Compatibility renderer keeps only three digits of the number.}
    #[func]
    fn set_shader_values(&mut self, ids: PackedInt64Array, values: PackedFloat32Array) {
        self.driver.set_shader_values(ids, values);
    }

    /// Each agent's number from [method set_shader_values].
    #[func]
    fn get_shader_values(&mut self, ids: PackedInt64Array) -> PackedFloat32Array {
        self.driver.get_shader_values(ids)
    }

    /// Makes agents flash in their group's [member ThrongGroupND.flash_color], as they do when they are hit.
    #[func]
    fn flash(&mut self, ids: PackedInt64Array) {
        self.driver.flash(ids);
    }
}
