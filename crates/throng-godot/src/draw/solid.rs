//! Drawing in 3D: for each group, a batch for each level of detail and one for shadows.

use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{Material, Mesh, MultiMesh, QuadMesh, ShaderMaterial, StandardMaterial3D};
use throng::GroupId;
use throng::view::{Clip, MAX_DETAILS, Style};

use super::coat::{Coat, Shaders};
use super::eyes::eyes_3d;
use super::meshes::{capsule, coated};
use super::{Batch3D, Common, Mark, Place3D, Scene3D, cast_clips};
use crate::prelude::*;

#[derive(Default)]
pub(crate) struct Drawing3D {
    pub common: Common,
    /// One for each group on the roll.
    kits: Vec<Kit>,
    bars: Option<Batch3D>,
}

#[derive(Default)]
struct Kit {
    /// For each level of detail.
    meshes: Vec<Gd<Mesh>>,
    coats: Vec<Coat>,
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

impl Kit {
    fn dress(&mut self, group: &ThrongGroup3D, shaders: &mut Shaders) {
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
        let (mut coats, plain) = (Vec::<Coat>::new(), grey());
        let mut coat = |own: Option<Gd<Material>>| {
            let has_code = |it: &Gd<Material>| {
                it.clone()
                    .try_cast::<ShaderMaterial>()
                    .map_or(it.is_class("BaseMaterial3D"), |it| it.get_shader().is_some())
            };
            let source = Some(group.material.clone().or(own).filter(has_code).unwrap_or(plain.clone()));
            let place = coats.iter().position(|coat| coat.source == source).unwrap_or(coats.len());
            coats.extend((place == coats.len()).then(|| Coat::new(source, shaders)));
            (coats[place].copy.clone().upcast(), coats[place].has_colors)
        };
        self.meshes = meshes.iter().map(|mesh| coated(mesh, &mut coat)).collect();
        coats.iter_mut().for_each(|coat| uniforms.iter().for_each(|(name, value)| coat.set(name, value)));
        self.coats = coats;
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
        for coat in &mut self.coats {
            coat.set("throng_bob", &(up * group.bob_height as f32).to_variant());
            coat.set("throng_flash_color", &group.flash_color.to_variant());
        }
        self.batches.resize_with(style.batches(), || Batch3D::new(true));
        let meshes = self.meshes[..=style.details.len()].iter().chain(self.meshes.last());
        self.batches.iter_mut().zip(meshes).for_each(|(batch, mesh)| batch.set_mesh(mesh));
        style
    }
}

impl Drawing3D {
    /// Reads again whatever has changed in `groups`.
    pub fn refresh(&mut self, groups: &[(Gd<ThrongGroup3D>, GroupId)]) {
        let mark = |(node, id): &(Gd<ThrongGroup3D>, GroupId)| {
            let (group, node) = (node.bind(), node.instance_id());
            let revision = group.model.as_ref().map_or(0, |model| model.bind().revision);
            Mark {
                node,
                id: *id,
                dressed: (group.dressed, revision),
                styled: 2 * group.styled + u64::from(group.is_shown()),
            }
        };
        let (roll, common) = (Vec::from_iter(groups.iter().map(mark)), &mut self.common);
        if roll == common.roll {
            return;
        }
        let kits = std::mem::take(&mut self.kits).into_iter().zip(common.looks.styles().to_vec());
        let (mut known, mut styles) = (Vec::from_iter(common.roll.drain(..).zip(kits)), Vec::new());
        for (mark, (node, id)) in roll.iter().zip(groups) {
            let (before, rest) = known.extract_if(.., |known| known.0.node == mark.node).next().unzip();
            let (mut kit, style) = rest.map_or((Kit::default(), None), |(kit, style)| (kit, Some(style)));
            if before.is_none_or(|before| before.dressed != mark.dressed) {
                kit.dress(&node.bind(), &mut common.shaders);
            }
            styles.push(style.filter(|_| before == Some(*mark)).unwrap_or_else(|| kit.style(&node.bind(), *id)));
            self.kits.push(kit);
        }
        common.looks.set_styles(styles);
        (common.names, common.roll, common.is_stale) =
            (self.kits.iter().map(|kit| kit.names.clone()).collect(), roll, true);
    }

    pub fn draw(&mut self, groups: &[(Gd<ThrongGroup3D>, GroupId)], scene: &Scene3D) {
        self.refresh(groups);
        for (kit, mark) in self.kits.iter_mut().zip(&mut self.common.roll) {
            mark.dressed.0 += u64::from(!kit.coats.iter_mut().all(Coat::follow));
        }
        self.refresh(groups);
        let common = &mut self.common;
        for (kit, (node, _)) in self.kits.iter_mut().zip(groups) {
            let group = node.bind();
            let place = Place3D::of(&group.base(), group.layers, group.cast_shadow);
            common.is_stale |= std::mem::replace(&mut kit.place, place) != place;
        }
        if !(common.is_due(eyes_3d(scene.node)) | scene.changed) {
            return;
        }
        let counts = common.frame.sift(scene.sim, &mut common.looks, &common.eyes, scene.blend).to_vec();
        let bars = self.bars.get_or_insert_with(|| {
            let (mut batch, mut quad) = (Batch3D::new(true), QuadMesh::new_gd());
            quad.set_material(&common.shaders.material(include_str!("bar_3d.gdshader")));
            batch.set_mesh(&quad.upcast());
            batch
        });
        let batches = self.kits.iter_mut().flat_map(|kit| &mut kit.batches).chain([&mut *bars]);
        let mut rows = Vec::from_iter(batches.zip(&counts).map(|(batch, &count)| batch.rows(count)));
        common.frame.write(scene.sim, &common.looks, &mut rows);

        let (bounds, mut counts) = (scene.space.region(scene.bounds), counts.iter());
        (common.drawn, common.uploaded) = (0, bars.upload(bounds));
        bars.show(Place3D::of(scene.node, u32::MAX >> 12, false), bounds);
        for Kit { batches, place, .. } in &mut self.kits {
            let last = batches.len() - 1;
            for ((number, batch), count) in batches.iter_mut().enumerate().zip(&mut counts) {
                let shadows =
                    |place: Place3D| if number == last { ShadowCastingSetting::SHADOWS_ONLY } else { place.shadows };
                common.uploaded += batch.upload(bounds);
                common.drawn += if number == last { 0 } else { *count };
                batch.show(place.map(|place| Place3D { shadows: shadows(place), ..place }), bounds);
            }
        }
    }

    pub fn hide(&mut self) {
        self.kits.iter_mut().flat_map(|kit| &mut kit.batches).chain(&mut self.bars).for_each(Batch3D::hide);
        self.common.is_stale = true;
    }

    pub fn multimeshes(&self, id: GroupId) -> Array<Gd<MultiMesh>> {
        let kits = self.kits.iter().zip(&self.common.roll).filter(|(_, mark)| mark.id == id);
        kits.flat_map(|(kit, _)| &kit.batches).map(Batch3D::multimesh).collect()
    }
}
