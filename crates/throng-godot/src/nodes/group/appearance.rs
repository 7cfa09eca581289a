//! What a group's agents look like, as the renderer takes it.

use godot::classes::{Engine, MultiMesh};
use throng::glam::{Vec2, Vec3};
use throng::view::{Bars, Style};
use throng::{GroupId, Outfit};

use crate::model::{find_part, read_variants};
use crate::nodes::prelude::*;
use crate::render::{
    Appearance2D, Appearance3D, AssetRevision, Group2D, Group3D, Place3D, SpriteSource, Sprites, Stamp,
    check_clip_keys, read_clips,
};
use crate::resources::{choose_variant, read_layers};

const BARS: [Bars; 3] = [Bars::None, Bars::Hurt, Bars::All];
/// The properties that meshes, materials and atlases are made from.
const ASSETS: &[&str] = &[
    "model",
    "mesh",
    "material",
    "detail_meshes",
    "radius",
    "height",
    "pixels_per_unit",
    "sprite_frames",
    "texture",
    "hframes",
    "vframes",
    "animations",
    "frame_rate",
    "facing",
    "sprite_layers",
];

#[twins]
#[godot_api(secondary)]
impl ThrongGroupND {
    /// The batches that draw the group's agents.
    /// {There is one for each LOD level, and a last one for shadows alone.|There is one, unless the group sorts by y.}
    /// {|A sorted group returns the batches of all the groups that it is sorted with.}
    #[func(gd_self)]
    fn _get_multimeshes(this: Gd<Self>) -> Array<Gd<MultiMesh>> {
        Self::batches(this).into_iter().map(|batch| batch.0).collect()
    }

    /// What the vertex shader makes of each batch of [method _get_multimeshes] at the time that was last drawn, as a
    /// [MultiMesh]'s buffer.
    #[func(gd_self)]
    fn _get_rows(this: Gd<Self>) -> Array<PackedFloat32Array> {
        Self::batches(this).into_iter().map(|batch| batch.1).collect()
    }

    /// The names of the animation clips that the group's agents can play.
    #[func]
    fn get_clip_names(&self) -> PackedStringArray {
        self.clip_names().iter().map(GString::from).collect()
    }
}

#[twins]
impl ThrongGroupND {
    fn batches(mut this: Gd<Self>) -> Vec<(Gd<MultiMesh>, PackedFloat32Array)> {
        let joined = this.bind_mut().join();
        joined.map(|(mut world, id)| world.dyn_bind_mut().batches(id)).unwrap_or_default()
    }

    fn is_shown(&self) -> bool {
        !self.base().is_inside_tree() || self.base().is_visible_in_tree()
    }

    /// All of its style that does not depend on what it is drawn with.
    fn style(&self, id: GroupId) -> Style {
        let space = self.space();
        let Color { r, g, b, a } = self.bar_color;
        in_3d! { let bar = Vec3::Y * space.metres(self.height + self.bar_lift); }
        in_2d! { let bar = Vec3::NEG_Z * space.metres(self.radius + self.bar_lift); }
        self.with_own(Style {
            is_shown: self.is_shown(),
            scale_variation: self.scale_variation as f32,
            flash_time: self.flash_time as f32,
            clip_speed: space.metres(self.clip_speed),
            corpse_time: self.corpse_time as f32,
            corpse_fade: self.corpse_fade as f32,
            tints: self.tints.as_slice().iter().map(|tint| [tint.r, tint.g, tint.b, tint.a]).collect(),
            culls: self.culling,
            bars: BARS[self.health_bars as usize],
            bar_place: (bar, Vec2::new(space.metres(self.bar_width), space.metres(self.bar_height))),
            bar_color: [r, g, b, a],
            ..Style::new(id)
        })
    }

    pub(crate) fn check_clip_keys(&self) -> Result<(), String> {
        if self.clips.is_empty() { Ok(()) } else { check_clip_keys(&self.clips, &self.state_names()) }
    }

    /// What the editor says of its model and of the clips that it names.
    pub(crate) fn model_warning(&self) -> Option<String> {
        in_3d! {
            if self.model.as_ref().is_some_and(|model| model.bind().is_outdated()) {
                return Some("Its model has changed since it was baked. Open the Model and press Bake.".into());
            }
        }
        let names = if self.clips.is_empty() { Vec::new() } else { self.clip_names() };
        read_clips(&names, &self.clips).err().map(|error| format!("Its Clips cannot be used: {error}."))
    }

    /// Before a tick, reports a key of `clips` that no behaviour has come for.
    pub(crate) fn report_clip_keys(&mut self) {
        if std::mem::take(&mut self.are_clips_unchecked) {
            report(&self.base(), "clips", self.check_clip_keys());
        }
    }

    /// Refuses a bad value of the property `name`, and otherwise tells the drawing that it has changed.
    pub(super) fn check_appearance(&mut self, name: &str) -> Result<(), String> {
        let ranges = [
            ("scale_variation", self.scale_variation, 0.0, 0.9),
            ("flash_time", self.flash_time, 0.0, 10.0),
            ("clip_speed", self.clip_speed, 0.0, 1e6),
            ("corpse_time", self.corpse_time, 0.0, 3600.0),
            ("corpse_fade", self.corpse_fade, 0.0, 3600.0),
            ("bar_width", self.bar_width, 0.0, 1e6),
            ("bar_height", self.bar_height, 0.0, 1e6),
            ("bar_lift", self.bar_lift, -1e6, 1e6),
        ];
        check_ranges(&ranges).map_err(|error| error.to_string()).and(self.check_own(name))?;
        to_choice("health_bars", self.health_bars, "BARS", &BARS)?;
        for part in self.tints.as_slice().iter().flat_map(|tint| [tint.r, tint.g, tint.b, tint.a]) {
            check_ranges(&[("a part of a tint", part.into(), 0.0, 1000.0)]).map_err(|error| error.to_string())?;
        }
        if !self.mesh_transform.is_finite() {
            return Err("mesh_transform is not finite; use finite numbers".into());
        }
        if name == "clips" && !Engine::singleton().is_editor_hint() {
            read_clips(&self.clip_names(), &self.clips)?;
            // A script may give the behaviour next.
            self.are_clips_unchecked = self.behavior.is_none();
            if self.behavior.is_some() {
                self.check_clip_keys()?;
            }
        }
        if ASSETS.contains(&name) {
            self.asset_revision += 1;
        }
        self.style_revision += 1;
        Ok(())
    }
}

impl ThrongGroup3D {
    /// The choice to wear a `part` of its model, or with 0 not to.
    pub(crate) fn outfit(&self, part: &str, variant: i64) -> Result<Outfit, String> {
        let decided = find_part(&self.part_names(), part)?;
        Ok(Outfit { decided, worn: if variant == 0 { 0 } else { decided } })
    }

    pub(crate) fn part_names(&self) -> Vec<String> {
        self.model.as_ref().map(|model| model.bind().part_names()).unwrap_or_default()
    }

    fn clip_names(&self) -> Vec<String> {
        self.model.iter().flat_map(|model| model.bind().get_clip_names().to_vec()).map(String::from).collect()
    }

    fn with_own(&self, style: Style) -> Style {
        Style {
            fade_time: self.fade_time as f32,
            variants: self
                .model
                .as_ref()
                .and_then(|_| report(&self.base(), "variants", read_variants(&self.part_names(), &self.variants)))
                .unwrap_or_default(),
            bob_rate: self.bob_rate as f32,
            occludes: self.occlusion,
            details: self.detail_distances.to_vec(),
            draw_distance: if self.draw_distance == 0.0 { f32::INFINITY } else { self.draw_distance as f32 },
            animation_distances: [self.animation_distance as f32, self.crowd_animation_distance as f32],
            shadow_range: if self.cast_shadow { self.shadow_range as f32 } else { 0.0 },
            ..style
        }
    }

    fn check_own(&mut self, name: &str) -> Result<(), String> {
        if name == "model"
            && !Engine::singleton().is_editor_hint()
            && let Some(model) = &mut self.model
        {
            model.bind_mut().bake_if_needed();
        }
        if name == "variants" && self.model.is_some() && !Engine::singleton().is_editor_hint() {
            read_variants(&self.part_names(), &self.variants)?;
        }
        let distances = self.detail_distances.as_slice();
        if !distances.is_sorted() || distances.iter().any(|distance| distance.is_nan() || *distance < 0.0) {
            return Err(format!("detail_distances is {distances:?}; use ascending numbers from 0"));
        }
        let ranges = [
            ("fade_time", self.fade_time, 0.0, 10.0),
            ("animation_distance", self.animation_distance, 0.0, 1e9),
            ("crowd_animation_distance", self.crowd_animation_distance, 0.0, 1e9),
            ("bob_height", self.bob_height, 0.0, 100.0),
            ("bob_rate", self.bob_rate, 0.0, 30.0),
            ("draw_distance", self.draw_distance, 0.0, 1e9),
            ("shadow_range", self.shadow_range, 0.0, 1e9),
        ];
        check_ranges(&ranges).map_err(|error| error.to_string())
    }
}

impl ThrongGroup2D {
    pub(crate) fn part_names(&self) -> Vec<String> {
        Vec::new()
    }

    /// The choice of a `variant` of one of its layers.
    pub(crate) fn outfit(&self, layer: &str, variant: i64) -> Result<Outfit, String> {
        choose_variant(&read_layers(&self.sprite_layers)?, layer, variant)
    }

    fn is_animated(&self) -> bool {
        self.sprite_frames.is_some() || self.hframes * self.vframes > 1
    }

    fn clip_names(&self) -> Vec<String> {
        if !self.is_animated() {
            return Vec::new();
        }
        Sprites::of(&self.sprite_source()).map(|sprites| sprites.names).unwrap_or_default()
    }

    fn sprite_source(&self) -> SpriteSource {
        let automatic = (!self.is_animated()).then_some(1);
        SpriteSource {
            sprite_frames: self.sprite_frames.clone(),
            texture: self.texture.clone(),
            grid: Vector2i::new(self.hframes as i32, self.vframes as i32),
            animations: self.animations.clone(),
            frame_rate: self.frame_rate as f32,
            directions: [automatic, Some(1), Some(1), Some(2), Some(4), Some(8)][self.facing as usize],
            radius: self.radius as f32,
        }
    }

    fn with_own(&self, style: Style) -> Style {
        Style {
            turns: self.facing == Self::FACING_ROTATE || (self.facing == Self::FACING_AUTO && !self.is_animated()),
            ..style
        }
    }

    fn check_own(&mut self, name: &str) -> Result<(), String> {
        if name == "sprite_layers" && !Engine::singleton().is_editor_hint() {
            read_layers(&self.sprite_layers)?;
        }
        let ranges = [
            ("hframes", self.hframes as f64, 1.0, 256.0),
            ("vframes", self.vframes as f64, 1.0, 256.0),
            ("frame_rate", self.frame_rate, 0.01, 1000.0),
        ];
        to_choice("facing", self.facing, "FACING", &[(); 6])
            .and(check_ranges(&ranges).map_err(|error| error.to_string()))
    }
}

impl Group3D for Gd<ThrongGroup3D> {
    fn stamp(&self, id: GroupId) -> Stamp {
        let group = self.bind();
        let model = group.model.as_ref().map_or(0, |model| model.bind().revision);
        Stamp {
            node: self.instance_id(),
            id,
            assets: AssetRevision { group: group.asset_revision, model },
            style: 2 * group.style_revision + u64::from(group.is_shown()),
        }
    }

    fn place(&self) -> Option<Place3D> {
        let group = self.bind();
        Place3D::of(self.upcast_ref::<Node3D>(), group.layers, group.cast_shadow)
    }

    fn appearance(&self, id: GroupId) -> Appearance3D {
        let group = self.bind();
        let meshes = group.mesh.iter().cloned().chain(group.detail_meshes.iter_shared().flatten()).collect();
        Appearance3D {
            node: self.clone().upcast(),
            style: group.style(id),
            radius: group.radius as f32,
            height: group.height as f32,
            model: group.model.clone(),
            meshes,
            material: group.material.clone(),
            mesh_transform: group.mesh_transform,
            clips: group.clips.clone(),
            states: group.state_names(),
            flash_color: group.flash_color,
            bob_height: group.bob_height as f32,
        }
    }
}

impl Group2D for Gd<ThrongGroup2D> {
    fn stamp(&self, id: GroupId) -> Stamp {
        let group = self.bind();
        let assets = AssetRevision { group: group.asset_revision, model: 0 };
        Stamp { node: self.instance_id(), id, assets, style: group.style_revision }
    }

    fn node(&self) -> &Node2D {
        self.upcast_ref()
    }

    fn has_layers(&self) -> bool {
        !self.bind().sprite_layers.is_empty()
    }

    fn appearance(&self, id: GroupId) -> Appearance2D {
        let group = self.bind();
        // The renderer knows only the whole of a texture.
        let is_part = group.mesh.is_none() && group.texture.as_ref().is_some_and(|it| it.is_class("AtlasTexture"));
        Appearance2D {
            node: self.clone().upcast(),
            style: group.style(id),
            space: group.space(),
            sprites: group.sprite_source(),
            layers: report(&group.base(), "sprite_layers", read_layers(&group.sprite_layers)).unwrap_or_default(),
            needs_atlas: group.is_animated() || group.facing >= ThrongGroup2D::FACING_FLIP || is_part,
            mesh: group.mesh.clone(),
            mesh_transform: group.mesh_transform,
            clips: group.clips.clone(),
            states: group.state_names(),
            flash_color: group.flash_color,
        }
    }
}
