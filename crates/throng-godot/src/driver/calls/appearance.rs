//! Each agent's clip, tint, size, parts and flash.

use std::collections::BTreeMap;

use throng::view::{Dress, Ending};
use throng::{AgentId, Command};

use crate::driver::Driver;
use crate::driver::registry::node_of;
use crate::model::find_clip;
use crate::prelude::*;

impl Driver {
    pub fn play_clip(&mut self, ids: PackedInt64Array, clip: GString, ending: i64, speed: f64) {
        if self.refuses_thread("play_clip") {
            return;
        }
        self.refresh_drawing();
        let name = clip.to_string();
        let living = to_ids(&ids).into_iter().filter_map(|id| Some((id, self.sim.group_of(id)?)));
        let clips: Result<Vec<_>, _> =
            living.map(|(id, group)| find_clip(self.render.clips_of(group), &name).map(|clip| (id, clip))).collect();
        let ending = to_choice("ending", ending, "CLIP", &[Ending::Return, Ending::Loop, Ending::Hold]);
        let asked = check_ranges(&[("speed", speed, 0.0, 1000.0)]).map_err(|error| error.to_string()).and(ending);
        let asked = asked.and_then(|ending| Ok((ending, clips?)));
        let Some((ending, clips)) = self.report("play_clip", asked) else { return };
        for (id, clip) in clips {
            self.render.looks.play(&self.sim, id, clip, ending, speed as f32);
        }
        self.changed = true;
    }

    pub fn stop_clip(&mut self, ids: PackedInt64Array) {
        for id in to_ids(&ids) {
            self.render.looks.stop(&self.sim, id);
        }
        self.changed = true;
    }

    pub fn get_clips(&self, ids: PackedInt64Array) -> PackedStringArray {
        let render = &self.render;
        let name = |id| render.clips_of(self.sim.group_of(id)?).get(usize::from(render.looks.playing(id)?.0));
        packed_names(to_ids(&ids).into_iter().map(|id| name(id).map_or("", String::as_str)))
    }

    pub fn get_clip_phases(&self, ids: PackedInt64Array) -> PackedFloat32Array {
        packed(to_ids(&ids).into_iter().map(|id| self.render.looks.playing(id).map_or(0.0, |own| own.1)))
    }

    pub fn set_tints(&mut self, ids: PackedInt64Array, tints: PackedColorArray) {
        let tints = Vec::from_iter(tints.as_slice().iter().map(|tint| [tint.r, tint.g, tint.b, tint.a]));
        self.dress("set_tints", &ids, &tints, [0.0, 1000.0], |dress, tint, _| dress.tint = tint);
    }

    pub fn get_tints(&self, ids: PackedInt64Array) -> PackedColorArray {
        packed(self.dresses(&ids).map(|Dress { tint: [r, g, b, a], .. }| Color { r, g, b, a }))
    }

    /// An agent is drawn at its dress's scale times its body's.
    pub fn set_scales(&mut self, ids: PackedInt64Array, scales: PackedFloat32Array, scales_body: bool) {
        if scales_body {
            if self.send("set_scales", Command::SetBodyScales { ids: to_ids(&ids), scales: scales.to_vec() }).is_some()
            {
                let drawn = to_ids(&ids).into_iter().filter(|&id| self.render.looks.dress(id).scale != 1.0);
                self.dress("set_scales", &from_ids(&Vec::from_iter(drawn)), &[[1.0]], [1.0; 2], |dress, _, _| {
                    dress.scale = 1.0
                });
            }
            return;
        }
        self.dress("set_scales", &ids, scales.as_slice().as_chunks().0, [0.0, 1000.0], |dress, [scale], body| {
            dress.scale = scale / body
        });
    }

    pub fn get_scales(&self, ids: PackedInt64Array) -> PackedFloat32Array {
        let scale = |id| self.render.looks.dress(id).scale * self.sim.body_scale(id).unwrap_or(1.0);
        packed(to_ids(&ids).into_iter().map(scale))
    }

    pub fn choose_outfits(&mut self, call: &str, ids: &PackedInt64Array, name: &str, variant: i64) {
        if self.refuses_thread(call) {
            return;
        }
        let mut by_group = BTreeMap::<_, Vec<AgentId>>::new();
        for id in to_ids(ids) {
            if let Some(group) = self.sim.group_of(id) {
                by_group.entry(group).or_default().push(id);
            }
        }
        let change = |(group, ids)| {
            let outfit =
                node_of(&self.registry.groups, group).and_then(|node| self.classes.outfit(node, name, variant));
            Ok(Command::ChangeOutfits { ids, outfit: outfit.ok_or("some of the agents have no group node")?? })
        };
        let changes: Result<Vec<_>, String> = by_group.into_iter().map(change).collect();
        for command in self.report(call, changes).unwrap_or_default() {
            self.send(call, command);
        }
    }

    pub fn set_shader_values(&mut self, ids: PackedInt64Array, values: PackedFloat32Array) {
        let values = values.as_slice().as_chunks().0;
        self.dress("set_shader_values", &ids, values, [-65_000.0, 65_000.0], |dress, [value], _| dress.value = value);
    }

    pub fn get_shader_values(&self, ids: PackedInt64Array) -> PackedFloat32Array {
        packed(self.dresses(&ids).map(|dress| dress.value))
    }

    pub fn flash(&mut self, ids: PackedInt64Array) {
        if self.refuses_thread("flash") {
            return;
        }
        self.refresh_drawing();
        for id in to_ids(&ids) {
            self.render.looks.flash(&self.sim, id);
        }
        self.changed = true;
    }

    fn dresses(&self, ids: &PackedInt64Array) -> impl ExactSizeIterator<Item = Dress> {
        to_ids(ids).into_iter().map(|id| self.render.looks.dress(id))
    }

    /// `set` also gets the scale of the agent's body.
    fn dress<const PARTS: usize>(
        &mut self,
        call: &str,
        ids: &PackedInt64Array,
        values: &[[f32; PARTS]],
        [min, max]: [f64; 2],
        set: impl Fn(&mut Dress, [f32; PARTS], f32),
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
        if self.report(call, valid).is_some() {
            for (id, &value) in to_ids(ids).into_iter().zip(values.iter().cycle()) {
                if let Some(dress) = self.render.looks.dress_mut(&self.sim, id) {
                    set(dress, value, self.sim.body_scale(id).unwrap_or(1.0));
                }
            }
            self.changed = true;
        }
    }
}
