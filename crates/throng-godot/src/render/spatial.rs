//! Drawing in 3D: for each group, a batch for each level of detail and one for shadows.

use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{Material, Mesh, MultiMesh, QuadMesh, ShaderMaterial, StandardMaterial3D};
use throng::GroupId;
use throng::view::{Clip, MAX_DETAILS, Style};

use super::cameras::cameras_3d;
use super::material::{PatchedMaterial, Shaders};
use super::meshes::{capsule, with_materials};
use super::{Batch3D, Place3D, RenderState, Scene3D, Stamp, cast_clips};
use crate::nodes::prelude::*;

#[derive(Default)]
pub(crate) struct Renderer3D {
    pub state: RenderState,
    /// One for each group that is drawn.
    drawn: Vec<GroupMeshes>,
    bars: Option<Batch3D>,
}

#[derive(Default)]
struct GroupMeshes {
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

impl GroupMeshes {
    fn load(&mut self, group: &ThrongGroup3D, shaders: &mut Shaders) {
        let mut model = group.model.clone();
        let mut model = model.as_mut().map(Gd::bind_mut);
        let fitting = model.as_mut().and_then(|model| report(&group.base(), "model", model.fitting()));
        let ([radius, height], own) = (group.body(), group.mesh.iter().cloned());
        let own = Vec::from_iter(own.chain(group.detail_meshes.iter_shared().flatten()).take(MAX_DETAILS));
        let (meshes, uniforms);
        (meshes, uniforms, self.clips, self.names, self.placed, self.bounds) = match (fitting, own.first()) {
            (Some(it), _) => (it.meshes, it.uniforms, it.clips, it.names, it.placed, it.bounds),
            (None, first) => {
                let lift = Vector3::UP * if first.is_none() { 0.5 * height } else { 0.0 };
                let meshes = if first.is_none() { vec![capsule(radius, height)] } else { own.clone() };
                let bounds = meshes[0].get_aabb();
                (meshes, Vec::new(), Vec::new(), Vec::new(), Transform3D::IDENTITY.translated(lift), bounds)
            }
        };
        let (mut materials, plain) = (Vec::<PatchedMaterial>::new(), grey());
        let mut patch = |own: Option<Gd<Material>>| {
            let has_code = |it: &Gd<Material>| {
                it.clone()
                    .try_cast::<ShaderMaterial>()
                    .map_or(it.is_class("BaseMaterial3D"), |it| it.get_shader().is_some())
            };
            let source = Some(group.material.clone().or(own).filter(has_code).unwrap_or(plain.clone()));
            let place = materials.iter().position(|patched| patched.source == source).unwrap_or(materials.len());
            materials.extend((place == materials.len()).then(|| PatchedMaterial::new(source, shaders)));
            (materials[place].copy.clone().upcast(), materials[place].has_colors)
        };
        self.meshes = meshes.iter().map(|mesh| with_materials(mesh, &mut patch)).collect();
        materials.iter_mut().for_each(|patched| uniforms.iter().for_each(|(name, value)| patched.set(name, value)));
        self.materials = materials;
    }

    fn style(&mut self, group: &ThrongGroup3D, id: GroupId) -> Style {
        let (placed, mut style) = (group.mesh_transform * self.placed, group.style(id));
        let (bounds, scale) = (placed * self.bounds, placed.basis.col_c().length());
        style.model = to_affine(placed);
        style.reach = bounds.position.abs().coord_max(bounds.end().abs()).length();
        style.top = bounds.end().y.max(0.1);
        style.details.truncate(self.meshes.len() - 1);
        style.clips = self.clips.iter().map(|clip| Clip { speed: clip.speed * scale, ..clip.clone() }).collect();
        report(&group.base(), "clips", cast_clips(&mut style, &self.names, &group.clips));

        let up = if placed.basis.determinant() == 0.0 { Vector3::ZERO } else { placed.basis.inverse() * Vector3::UP };
        for patched in &mut self.materials {
            patched.set("throng_bob", &(up * group.bob_height as f32).to_variant());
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
    pub fn refresh(&mut self, groups: &[(Gd<ThrongGroup3D>, GroupId)]) {
        let stamp = |(node, id): &(Gd<ThrongGroup3D>, GroupId)| {
            let (group, node) = (node.bind(), node.instance_id());
            let revision = group.model.as_ref().map_or(0, |model| model.bind().revision);
            Stamp {
                node,
                id: *id,
                assets: (group.asset_revision, revision),
                style: 2 * group.style_revision + u64::from(group.is_shown()),
            }
        };
        let (stamps, state) = (Vec::from_iter(groups.iter().map(stamp)), &mut self.state);
        if stamps == state.stamps {
            return;
        }
        let drawn = std::mem::take(&mut self.drawn).into_iter().zip(state.looks.styles().to_vec());
        let (mut known, mut styles) = (Vec::from_iter(state.stamps.drain(..).zip(drawn)), Vec::new());
        for (stamp, (node, id)) in stamps.iter().zip(groups) {
            let (before, rest) = known.extract_if(.., |known| known.0.node == stamp.node).next().unzip();
            let (mut own, style) = rest.map_or((GroupMeshes::default(), None), |(own, style)| (own, Some(style)));
            if before.is_none_or(|before| before.assets != stamp.assets) {
                own.load(&node.bind(), &mut state.shaders);
            }
            styles.push(style.filter(|_| before == Some(*stamp)).unwrap_or_else(|| own.style(&node.bind(), *id)));
            self.drawn.push(own);
        }
        state.looks.set_styles(styles);
        (state.names, state.stamps, state.is_stale) =
            (self.drawn.iter().map(|own| own.names.clone()).collect(), stamps, true);
    }

    pub fn draw(&mut self, groups: &[(Gd<ThrongGroup3D>, GroupId)], scene: &Scene3D) {
        self.refresh(groups);
        for (own, stamp) in self.drawn.iter_mut().zip(&mut self.state.stamps) {
            stamp.assets.0 += u64::from(!own.materials.iter_mut().all(PatchedMaterial::follow));
        }
        self.refresh(groups);
        let state = &mut self.state;
        for (own, (node, _)) in self.drawn.iter_mut().zip(groups) {
            let group = node.bind();
            let place = Place3D::of(&group.base(), group.layers, group.cast_shadow);
            state.is_stale |= std::mem::replace(&mut own.place, place) != place;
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
        let batches = self.drawn.iter_mut().flat_map(|own| &mut own.batches).chain([&mut *bars]);
        let mut rows = Vec::from_iter(batches.zip(&counts).map(|(batch, &count)| batch.rows(count)));
        state.frame.write(scene.sim, &state.looks, &mut rows);

        let (bounds, mut counts) = (scene.space.region(scene.bounds), counts.iter());
        (state.drawn, state.uploaded) = (0, bars.upload(bounds));
        bars.show(Place3D::of(scene.node, u32::MAX >> 12, false), bounds);
        for GroupMeshes { batches, place, .. } in &mut self.drawn {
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

    pub fn hide(&mut self) {
        self.drawn.iter_mut().flat_map(|own| &mut own.batches).chain(&mut self.bars).for_each(Batch3D::hide);
        self.state.is_stale = true;
    }

    pub fn multimeshes(&self, id: GroupId) -> Array<Gd<MultiMesh>> {
        let drawn = self.drawn.iter().zip(&self.state.stamps).filter(|(_, stamp)| stamp.id == id);
        drawn.flat_map(|(own, _)| &own.batches).map(Batch3D::multimesh).collect()
    }
}
