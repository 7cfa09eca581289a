//! Each agent's clip, tint, size and flash, as scripts use them. None of it changes the simulation.

use throng::view::{Dress, Ending};

use crate::model::find_clip;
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
        self.drawing();
        let (name, common, sim) = (clip.to_string(), &self.render, &self.sim);
        let living = to_ids(&ids).into_iter().filter_map(|id| Some((id, sim.agent(id)?.group)));
        let clips: Result<Vec<_>, _> =
            living.map(|(id, group)| find_clip(common.clips_of(group), &name).map(|clip| (id, clip))).collect();
        let ending = to_choice("ending", ending, "CLIP", &[Ending::Return, Ending::Loop, Ending::Hold]);
        let asked = check_ranges(&[("speed", speed, 0.0, 1000.0)]).map_err(|error| error.to_string()).and(ending);
        let asked = asked.and_then(|ending| Ok((ending, clips?)));
        let Some((ending, clips)) = report(&self.base(), "play_clip", asked) else { return };
        clips.into_iter().for_each(|(id, clip)| self.render.looks.play(&self.sim, id, clip, ending, speed as f32));
        self.changed = true;
    }

    /// Has agents' clips follow what they do again.
    #[func]
    fn stop_clip(&mut self, ids: PackedInt64Array) {
        to_ids(&ids).into_iter().for_each(|id| self.render.looks.stop(&self.sim, id));
        self.changed = true;
    }

    /// The clip that each agent was last drawn in, or was given since; or "". One out of view is not kept up to date.
    #[func]
    fn get_clips(&self, ids: PackedInt64Array) -> PackedStringArray {
        let common = &self.render;
        let name = |id| common.clips_of(self.sim.agent(id)?.group).get(usize::from(common.looks.playing(id)?.0));
        packed(to_ids(&ids).into_iter().map(|id| name(id).map(GString::from).unwrap_or_default()))
    }

    /// The share of that clip which had played, from 0 to 1.
    #[func]
    fn get_clip_phases(&self, ids: PackedInt64Array) -> PackedFloat32Array {
        packed(to_ids(&ids).into_iter().map(|id| self.render.looks.playing(id).map_or(0.0, |own| own.1)))
    }

    /// Multiplies agents' colours. [param tints] holds one for each id, or one for all.
    #[func]
    fn set_tints(&mut self, ids: PackedInt64Array, tints: PackedColorArray) {
        let tints = Vec::from_iter(tints.as_slice().iter().map(|tint| [tint.r, tint.g, tint.b, tint.a]));
        self.dress("set_tints", &ids, &tints, [0.0, 1000.0], |dress, tint| dress.tint = tint);
    }

    /// Each agent's tint.
    #[func]
    fn get_tints(&self, ids: PackedInt64Array) -> PackedColorArray {
        packed(self.dresses(&ids).map(|Dress { tint: [r, g, b, a], .. }| Color { r, g, b, a }))
    }

    /// Draws agents larger or smaller. Their bodies stay as they are. [param scales] holds one for each id, or one for all.
    #[func]
    fn set_scales(&mut self, ids: PackedInt64Array, scales: PackedFloat32Array) {
        self.dress("set_scales", &ids, scales.as_slice().as_chunks().0, [0.0, 1000.0], |dress, [scale]| {
            dress.scale = scale
        });
    }

    /// Each agent's scale.
    #[func]
    fn get_scales(&self, ids: PackedInt64Array) -> PackedFloat32Array {
        packed(self.dresses(&ids).map(|dress| dress.scale))
    }

    /// Gives each agent a number for your own shader, which reads it as [code]throng_value[/code] or
    /// [code]INSTANCE_CUSTOM.w[/code]. The Compatibility renderer keeps three digits of it.
    #[func]
    fn set_shader_values(&mut self, ids: PackedInt64Array, values: PackedFloat32Array) {
        let values = values.as_slice().as_chunks().0;
        self.dress("set_shader_values", &ids, values, [-65_000.0, 65_000.0], |dress, [value]| dress.value = value);
    }

    /// Each agent's number for your shader.
    #[func]
    fn get_shader_values(&self, ids: PackedInt64Array) -> PackedFloat32Array {
        packed(self.dresses(&ids).map(|dress| dress.value))
    }

    /// Makes agents flash, as a hit does.
    #[func]
    fn flash(&mut self, ids: PackedInt64Array) {
        self.drawing();
        to_ids(&ids).into_iter().for_each(|id| self.render.looks.flash(&self.sim, id));
        self.changed = true;
    }
}

#[twins]
impl ThrongWorldND {
    fn dresses(&self, ids: &PackedInt64Array) -> impl ExactSizeIterator<Item = Dress> {
        to_ids(ids).into_iter().map(|id| self.render.looks.dress(id))
    }

    fn dress<const PARTS: usize>(
        &mut self,
        call: &str,
        ids: &PackedInt64Array,
        values: &[[f32; PARTS]],
        [min, max]: [f64; 2],
        set: impl Fn(&mut Dress, [f32; PARTS]),
    ) {
        let valid = match values.len() {
            count if count != 1 && count != ids.len() => {
                Err(format!("there are {} ids and {count} values; give one for each id, or one for all", ids.len()))
            }
            _ => values
                .as_flattened()
                .iter()
                .try_for_each(|&part| check_ranges(&[("a value", part.into(), min, max)]))
                .map_err(|error| error.to_string()),
        };
        if report(&self.base(), call, valid).is_some() {
            for (id, &value) in to_ids(ids).into_iter().zip(values.iter().cycle()) {
                self.render.looks.dress_mut(&self.sim, id).into_iter().for_each(|dress| set(dress, value));
            }
            self.changed = true;
        }
    }
}
