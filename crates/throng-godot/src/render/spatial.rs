//! Drawing in 3D: for each group, a batch for each level of detail and one for shadows.

use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{Material, Mesh, MultiMesh, QuadMesh, ShaderMaterial, StandardMaterial3D};
use throng::GroupId;
use throng::view::{Clip, MAX_DETAILS, Style};

use super::cameras::cameras_3d;
use super::material::{PatchedMaterial, Shaders};
use super::meshes::{capsule, with_materials};
use super::{Appearance3D, Batch3D, Group3D, Place3D, RenderState, Scene3D, cast_clips};
use crate::prelude::*;

#[derive(Default)]
pub(crate) struct Renderer3D {
    /// One for each group that is drawn.
    groups: Vec<DrawnGroup>,
    bars: Option<Batch3D>,
}

#[derive(Default)]
struct DrawnGroup {
    /// For each level of detail.
    meshes: Vec<Gd<Mesh>>,
    materials: Vec<PatchedMaterial>,
    clips: Vec<Clip>,
    names: Vec<String>,
    /// What comes before the group's `mesh_transform`, and all that the meshes reach.
    placed: Transform3D,
    bounds: Aabb,
    batches: Vec<Batch3D>,
    place: Option<Place3D>,
}

/// What the engine draws a surface with that has no material.
fn grey() -> Gd<Material> {
    let mut material = StandardMaterial3D::new_gd();
    material.set_albedo(Color::from_rgb(0.8, 0.8, 0.8));
    material.set_roughness(0.8);
    material.upcast()
}

impl DrawnGroup {
    fn load(&mut self, group: &Appearance3D, shaders: &mut Shaders) {
        let mut model = group.model.clone();
        let mut model = model.as_mut().map(Gd::bind_mut);
        let fitting = model.as_mut().and_then(|model| report(&group.node, "model", model.fitting()));
        let (meshes, uniforms) = if let Some(fitting) = fitting {
            self.clips = fitting.clips;
            self.names = fitting.names;
            self.placed = fitting.placed;
            self.bounds = fitting.bounds;
            (fitting.meshes, fitting.uniforms)
        } else {
            let mut meshes = Vec::from_iter(group.meshes.iter().take(MAX_DETAILS).cloned());
            let mut lift = 0.0;
            if meshes.is_empty() {
                meshes.push(capsule(group.radius, group.height));
                lift = 0.5 * group.height;
            }
            self.clips = Vec::new();
            self.names = Vec::new();
            self.placed = Transform3D::IDENTITY.translated(Vector3::UP * lift);
            self.bounds = meshes[0].get_aabb();
            (meshes, Vec::new())
        };
        let mut materials = Vec::<PatchedMaterial>::new();
        let plain = grey();
        let mut patch = |own: Option<Gd<Material>>| {
            let has_code = |it: &Gd<Material>| {
                it.clone()
                    .try_cast::<ShaderMaterial>()
                    .map_or(it.is_class("BaseMaterial3D"), |it| it.get_shader().is_some())
            };
            let source = Some(group.material.clone().or(own).filter(has_code).unwrap_or(plain.clone()));
            let place = materials.iter().position(|patched| patched.source == source).unwrap_or(materials.len());
            if place == materials.len() {
                materials.push(PatchedMaterial::new(source, shaders));
            }
            (materials[place].copy.clone().upcast(), materials[place].has_colors)
        };
        self.meshes = meshes.iter().map(|mesh| with_materials(mesh, &mut patch)).collect();
        materials.iter_mut().for_each(|patched| uniforms.iter().for_each(|(name, value)| patched.set(name, value)));
        self.materials = materials;
    }

    fn style(&mut self, group: &Appearance3D) -> Style {
        let mut style = group.style.clone();
        let placed = group.mesh_transform * self.placed;
        let bounds = placed * self.bounds;
        let scale = placed.basis.col_c().length();
        style.model = to_affine(placed);
        style.reach = bounds.position.abs().coord_max(bounds.end().abs()).length();
        style.top = bounds.end().y.max(0.1);
        style.details.truncate(self.meshes.len() - 1);
        style.clips = self.clips.iter().map(|clip| Clip { speed: clip.speed * scale, ..clip.clone() }).collect();
        report(&group.node, "clips", cast_clips(&mut style, &self.names, &group.clips));

        let up = if placed.basis.determinant() == 0.0 { Vector3::ZERO } else { placed.basis.inverse() * Vector3::UP };
        for patched in &mut self.materials {
            patched.set("throng_bob", &(up * group.bob_height).to_variant());
            patched.set("throng_flash_color", &group.flash_color.to_variant());
        }
        self.batches.resize_with(style.batches(), || Batch3D::new(true));
        let meshes = self.meshes[..=style.details.len()].iter().chain(self.meshes.last());
        self.batches.iter_mut().zip(meshes).for_each(|(batch, mesh)| batch.set_mesh(mesh));
        style
    }
}

impl Renderer3D {
    /// Reads again whatever has changed in `groups`.
    pub fn refresh(&mut self, state: &mut RenderState, groups: &[(impl Group3D, GroupId)]) {
        let stamps = Vec::from_iter(groups.iter().map(|(group, id)| group.stamp(*id)));
        if stamps == state.stamps {
            return;
        }
        let drawn = std::mem::take(&mut self.groups).into_iter().zip(state.looks.styles().to_vec());
        let mut known = Vec::from_iter(state.stamps.drain(..).zip(drawn));
        let mut styles = Vec::new();
        for (stamp, (group, id)) in stamps.iter().zip(groups) {
            let (before, rest) = known.extract_if(.., |known| known.0.node == stamp.node).next().unzip();
            let (mut drawn, style) = rest.map_or((DrawnGroup::default(), None), |(drawn, style)| (drawn, Some(style)));
            if let Some(style) = style.filter(|_| before == Some(*stamp)) {
                styles.push(style);
            } else {
                let appearance = group.appearance(*id);
                if before.is_none_or(|before| before.assets != stamp.assets) {
                    drawn.load(&appearance, &mut state.shaders);
                }
                styles.push(drawn.style(&appearance));
            }
            self.groups.push(drawn);
        }
        state.looks.set_styles(styles);
        state.names = self.groups.iter().map(|drawn| drawn.names.clone()).collect();
        state.stamps = stamps;
        state.is_stale = true;
    }

    pub fn draw(&mut self, state: &mut RenderState, groups: &[(impl Group3D, GroupId)], scene: &Scene3D) {
        self.refresh(state, groups);
        for (drawn, stamp) in self.groups.iter_mut().zip(&mut state.stamps) {
            if !drawn.materials.iter_mut().all(PatchedMaterial::follow) {
                stamp.assets.group += 1;
            }
        }
        self.refresh(state, groups);
        for (drawn, (group, _)) in self.groups.iter_mut().zip(groups) {
            let place = group.place();
            state.is_stale |= std::mem::replace(&mut drawn.place, place) != place;
        }
        if !(state.is_due(cameras_3d(scene.node)) | scene.changed) {
            return;
        }
        let counts = state.frame.sift(scene.sim, &mut state.looks, &state.cameras, scene.blend).to_vec();
        let bars = self.bars.get_or_insert_with(|| {
            let (mut batch, mut quad) = (Batch3D::new(true), QuadMesh::new_gd());
            quad.set_material(&state.shaders.material(include_str!("bar_3d.gdshader")));
            batch.set_mesh(&quad.upcast());
            batch
        });
        let batches = self.groups.iter_mut().flat_map(|own| &mut own.batches).chain([&mut *bars]);
        let mut rows = Vec::from_iter(batches.zip(&counts).map(|(batch, &count)| batch.rows(count)));
        state.frame.write(scene.sim, &state.looks, &mut rows);

        let bounds = scene.space.region(scene.bounds);
        let mut counts = counts.iter();
        state.drawn = 0;
        state.uploaded = bars.upload(bounds);
        bars.show(Place3D::of(scene.node, u32::MAX >> 12, false), bounds);
        for DrawnGroup { batches, place, .. } in &mut self.groups {
            let last = batches.len() - 1;
            for ((number, batch), count) in batches.iter_mut().enumerate().zip(&mut counts) {
                let shadows =
                    |place: Place3D| if number == last { ShadowCastingSetting::SHADOWS_ONLY } else { place.shadows };
                state.uploaded += batch.upload(bounds);
                state.drawn += if number == last { 0 } else { *count };
                batch.show(place.map(|place| Place3D { shadows: shadows(place), ..place }), bounds);
            }
        }
    }

    pub fn hide(&mut self, state: &mut RenderState) {
        self.groups.iter_mut().flat_map(|own| &mut own.batches).chain(&mut self.bars).for_each(Batch3D::hide);
        state.is_stale = true;
    }

    pub fn multimeshes(&self, state: &RenderState, id: GroupId) -> Array<Gd<MultiMesh>> {
        let drawn = self.groups.iter().zip(&state.stamps).filter(|(_, stamp)| stamp.id == id);
        drawn.flat_map(|(own, _)| &own.batches).map(Batch3D::multimesh).collect()
    }
}
