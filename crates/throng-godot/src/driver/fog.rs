//! The fog of war and the minimap, as textures.

use std::collections::BTreeMap;

use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture};
use throng::glam::{UVec2, Vec2, Vec3};
use throng::{GroupId, Minimap};

use super::Driver;
use crate::prelude::*;

#[derive(Default)]
pub(super) struct FogTextures {
    /// Those that scripts have asked for, by team.
    textures: BTreeMap<u8, Gd<ImageTexture>>,
    /// The count of loads and the fog's revision that they show.
    shown: (u64, u64),
}

fn fill(texture: &mut Gd<ImageTexture>, size: UVec2, format: Format, bytes: Vec<u8>) {
    let Some(image) = Image::create_from_data(size.x as i32, size.y as i32, false, format, &bytes.into()) else {
        return;
    };
    if texture.get_size().to_vector2i() == image.get_size() && texture.get_format() == format {
        texture.update(&image);
    } else {
        texture.set_image(&image);
    }
}

impl Driver {
    /// The team from which the fog hides enemies on this screen.
    pub(super) fn viewer(&self) -> Option<u8> {
        u8::try_from(self.run.fog_viewer).ok().filter(|team| self.sim.settings().fog_teams >> team & 1 != 0)
    }

    /// Before a frame, brings the textures and who is hidden up to date.
    pub(super) fn follow_fog(&mut self) {
        let viewer = self.viewer();
        self.changed |= viewer != self.render.looks.viewer();
        self.render.looks.set_viewer(viewer);
        let (grid, revision) = self.sim.fog_grid();
        if std::mem::replace(&mut self.fog.shown, (self.loads, revision)) == (self.loads, revision) {
            return;
        }
        self.changed |= viewer.is_some();
        for (&team, texture) in &mut self.fog.textures {
            match self.sim.fog_image(team) {
                Ok(bytes) => fill(texture, grid.size, Format::L8, bytes),
                Err(_) => fill(texture, UVec2::ONE, Format::L8, vec![u8::MAX]),
            }
        }
    }

    pub fn get_fog_texture(&mut self, team: i64) -> Option<Gd<ImageTexture>> {
        if self.refuses_thread("get_fog_texture") {
            return None;
        }
        let known = to_team(team).and_then(|team| self.space.explained(self.sim.visibility(team, Vec3::ZERO)));
        self.report("get_fog_texture", known)?;
        let texture = self.fog.textures.entry(team as u8).or_insert_with(|| {
            self.fog.shown.0 = u64::MAX;
            ImageTexture::new_gd()
        });
        let texture = texture.clone();
        self.follow_fog();
        Some(texture)
    }

    pub fn get_fog_rect(&self) -> Rect2 {
        let grid = self.sim.fog_grid().0;
        let [origin, size] = [grid.origin, grid.size.as_vec2() * grid.cell].map(|metres| metres * self.space.unit);
        Rect2::from_components(origin.x, origin.y, size.x, size.y)
    }

    pub fn get_fog_states(&self, positions: &[Vec3], team: i64) -> PackedInt32Array {
        let states = to_team(team).and_then(|team| {
            let states = positions.iter().map(|&position| self.sim.visibility(team, position).map(|own| own as i32));
            self.space.explained(states.collect())
        });
        self.report("get_fog_states", states).unwrap_or_else(|| vec![0; positions.len()]).into()
    }

    pub fn draw_minimap(&self, texture: Option<Gd<ImageTexture>>, area: Rect2, size: Vector2i, colors: &VarDictionary) {
        if self.refuses_thread("draw_minimap") {
            return;
        }
        let size = UVec2::from(size.to_array().map(|side| side.max(0) as u32));
        let area = [area.position, area.end()].map(|corner| Vec2::new(corner.x, corner.y) / self.space.unit);
        let drawn = self.minimap_colors(colors).and_then(|colors| {
            let mut texture = texture.ok_or("texture is null; give an ImageTexture.new()")?;
            let pixels = self.sim.minimap(&Minimap { area, size, colors, seen_by: self.viewer() });
            fill(&mut texture, size, Format::RGBA8, self.space.explained(pixels)?);
            Ok(())
        });
        self.report("draw_minimap", drawn);
    }

    fn minimap_colors(&self, colors: &VarDictionary) -> Result<Vec<(GroupId, [u8; 4])>, String> {
        let mut all = Vec::new();
        for (key, color) in colors.iter_shared() {
            let color: Color = color.try_to().map_err(|_| format!("a value of colors is {color:?}; use a Color"))?;
            let bytes = [color.r8(), color.g8(), color.b8(), color.a8()];
            if let Some(node) = self.classes.group_in(&key) {
                all.extend(self.group_id(node).map(|group| (group, bytes)));
                continue;
            }
            let team = key.try_to().map_err(|_| format!("a key of colors is {key:?}; use a team's number or a group"));
            let team = to_team(team?)?;
            let groups = self.registry.groups.iter().map(|group| group.1);
            all.extend(groups.filter(|&id| self.sim.group(id).is_ok_and(|own| own.team == team)).map(|id| (id, bytes)));
        }
        Ok(all)
    }
}
