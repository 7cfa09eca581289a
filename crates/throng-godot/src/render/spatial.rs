//! Drawing in 3D: for each group, a batch for each level of detail and one for shadows.

use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{Material, Mesh, MultiMesh, QuadMesh, StandardMaterial3D};
use throng::view::{Clip, MAX_DETAILS, Style};
use throng::{GroupId, World};

use super::cameras::cameras_3d;
use super::instances::Instances3D;
use super::lighting::warn_of_lighting;
use super::material::{PatchedMaterial, Shaders, is_spatial};
use super::meshes::{capsule, with_materials};
use super::shader_text::{Feed, Patch, with_instances};
use super::{Appearance3D, Group3D, Place3D, RenderState, Scene3D, cast_clips};
use crate::prelude::*;

#[derive(Default)]
pub(crate) struct Renderer3D {
    /// One for each group that is drawn.
    groups: Vec<DrawnGroup>,
    bars: Option<Instances3D>,
    has_checked_lighting: bool,
}

#[derive(Default)]
struct DrawnGroup {
    materials: Vec<PatchedMaterial>,
    clips: Vec<Clip>,
    names: Vec<String>,
    /// What comes before the group's `mesh_transform`, and all that the meshes reach.
    placed: Transform3D,
    bounds: Aabb,
    /// One for each level of detail that it has a mesh for, and a last for shadows alone.
    batches: Vec<Instances3D>,
    /// How many of those levels are used.
    levels: usize,
    place: Option<Place3D>,
    is_mirrored: bool,
    has_warned_of_sorting: bool,
}

/// What the engine draws a surface with that has no material.
fn grey() -> Gd<Material> {
    let mut material = StandardMaterial3D::new_gd();
    material.set_albedo(Color::from_rgb(0.8, 0.8, 0.8));
    material.set_roughness(0.8);
    material.upcast()
}

/// What turns `basis` into that of its normals. Like the engine, it leaves one alone that is nearly uniform.
fn unskew(basis: Basis) -> Basis {
    let scales = basis.to_cols().map(Vector3::length);
    let longest = scales.into_iter().fold(0.0, f32::max);
    if basis.determinant() == 0.0 || scales.iter().all(|&scale| scale >= 0.9 * longest) {
        return Basis::IDENTITY;
    }
    let inverse = basis.inverse();
    inverse * inverse.transposed()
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
        self.make_batches(&meshes, group, shaders);
        for patched in &mut self.materials {
            for (name, value) in &uniforms {
                patched.set(name, value);
            }
        }
    }

    fn make_batches(&mut self, meshes: &[Gd<Mesh>], group: &Appearance3D, shaders: &mut Shaders) {
        let plain = grey();
        let patch = Patch { feed: Feed::Instances, has_normal_map: false };
        let materials = &mut self.materials;
        materials.clear();
        self.batches.clear();
        for (number, mesh) in meshes.iter().chain(meshes.last()).enumerate() {
            let mut passes = Vec::new();
            let copy = with_materials(mesh, |own| {
                let source = Some(group.material.clone().or(own).filter(is_spatial).unwrap_or(plain.clone()));
                let place = materials.iter().position(|patched| patched.source == source).unwrap_or(materials.len());
                if place == materials.len() {
                    materials.push(PatchedMaterial::new(source, patch, meshes.len() + 1, shaders));
                }
                passes.extend(materials[place].passes(number));
                (materials[place].copies[number].clone().upcast(), materials[place].has_colors)
            });
            let mut instances = Instances3D::new(passes);
            instances.batch.set_mesh(&copy);
            self.batches.push(instances);
        }
    }

    /// A batch is drawn in the order of its instances, where Godot draws meshes that blend from the back to the front.
    fn warn_of_sorting(&mut self, node: InstanceId) {
        let count: usize = self.batches[..self.levels].iter().map(Instances3D::count).sum();
        if self.has_warned_of_sorting || count < 2 || !self.materials.iter().any(|patched| patched.needs_sorting) {
            return;
        }
        self.has_warned_of_sorting = true;
        if let Some(group) = live::<Node>(Some(node)) {
            godot_warn!(
                "{}: its material uses alpha blending, and agents that overlap are not sorted by depth; use alpha \
                 scissor, alpha hash or the depth pre-pass.",
                describe(&group)
            );
        }
    }

    /// The batches of its style, in order.
    fn used(&mut self) -> impl Iterator<Item = &mut Instances3D> {
        let (levels, rest) = self.batches.split_at_mut(self.levels);
        levels.iter_mut().chain(rest.last_mut())
    }

    fn style(&mut self, group: &Appearance3D) -> Style {
        let mut style = group.style.clone();
        let placed = group.mesh_transform * self.placed;
        let bounds = placed * self.bounds;
        let scale = placed.basis.col_c().length();
        style.model = to_affine(placed);
        style.reach = bounds.position.abs().coord_max(bounds.end().abs()).length();
        style.top = bounds.end().y.max(0.1);
        style.details.truncate(self.batches.len() - 2);
        style.clips = self.clips.iter().map(|clip| Clip { speed: clip.speed * scale, ..clip.clone() }).collect();
        report(&group.node, "clips", cast_clips(&mut style, &self.names, &group.clips, &group.states));

        let determinant = placed.basis.determinant();
        let was_mirrored = std::mem::replace(&mut self.is_mirrored, determinant < 0.0);
        if self.is_mirrored && !was_mirrored {
            let group = describe(&group.node);
            godot_warn!("{group}: its mesh_transform mirrors, so agents are drawn inside out; mirror the mesh itself.");
        }
        let up = if determinant == 0.0 { Vector3::ZERO } else { placed.basis.inverse() * Vector3::UP };
        for patched in &mut self.materials {
            patched.set("throng_bob", &(up * group.bob_height).to_variant());
            patched.set("throng_bob_step", &(style.bob_step() as i32).to_variant());
            patched.set("throng_flash_color", &group.flash_color.to_variant());
            patched
                .set("throng_times", &Vector2::new(style.flash_time.max(1e-3), style.fade_time.max(1e-4)).to_variant());
            patched.set("throng_mesh_transform", &placed.to_variant());
            patched.set("throng_unskew", &unskew(placed.basis).to_variant());
        }
        self.levels = style.details.len() + 1;
        let shadows = self.batches.len() - 1;
        for unused in &mut self.batches[self.levels..shadows] {
            unused.batch.hide();
        }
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
        for (drawn, stamp) in self.groups.iter_mut().zip(&mut state.stamps) {
            if !drawn.materials.iter_mut().all(PatchedMaterial::follow) {
                stamp.assets.group = stamp.assets.group.wrapping_sub(1);
            }
        }
        self.refresh(state, groups);
        for (drawn, (group, _)) in self.groups.iter_mut().zip(groups) {
            let place = group.place();
            state.is_stale |= std::mem::replace(&mut drawn.place, place) != place;
        }
        state.uploaded = 0;
        if state.is_due(cameras_3d(scene.node), scene.changed) {
            self.hand_over(state, scene);
        } else if scene.has_moved {
            state.looks.set_time(scene.sim, scene.blend);
        } else {
            return;
        }
        for instances in self.groups.iter_mut().flat_map(DrawnGroup::used).chain(&mut self.bars) {
            instances.set_time(state.looks.time());
        }
    }

    /// Culls the agents, and gives the renderer those that are seen.
    fn hand_over(&mut self, state: &mut RenderState, scene: &Scene3D) {
        let layers = self.groups.iter().map(|drawn| drawn.place.map_or(u32::MAX, |place| place.layers)).collect();
        let counts = state.cull(scene.sim, layers, scene.blend);
        let bars = self.bars.get_or_insert_with(|| {
            let material = state.shaders.material(&with_instances(include_str!("bar_3d.gdshader")));
            let mut quad = QuadMesh::new_gd();
            quad.set_material(&material);
            let mut bars = Instances3D::new(vec![material]);
            bars.batch.set_mesh(&quad.upcast());
            bars
        });
        let batches = self.groups.iter_mut().flat_map(DrawnGroup::used).chain([&mut *bars]);
        let size = state.looks.instance_bytes();
        let mut rooms = Vec::from_iter(batches.zip(counts).map(|(instances, count)| instances.room(count, size)));
        state.frame.write_instances(scene.sim, &state.looks, false, &mut rooms);

        let bounds = scene.space.region(scene.bounds);
        state.drawn = 0;
        state.uploaded = bars.upload(bounds);
        bars.batch.show(Place3D::of(scene.node, u32::MAX >> 12, false), bounds);
        for (drawn, stamp) in self.groups.iter_mut().zip(&state.stamps) {
            drawn.warn_of_sorting(stamp.node);
            let (levels, mut place) = (drawn.levels, drawn.place);
            for (number, instances) in drawn.used().enumerate() {
                if number < levels {
                    state.drawn += instances.count();
                } else if let Some(place) = &mut place {
                    place.shadows = ShadowCastingSetting::SHADOWS_ONLY;
                }
                state.uploaded += instances.upload(bounds);
                instances.batch.show(place, bounds);
            }
        }
        let is_seen = state.drawn > 0 && !state.cameras.eyes.is_empty();
        if is_seen && !std::mem::replace(&mut self.has_checked_lighting, true) {
            let places = self.groups.iter().filter_map(|drawn| drawn.place);
            warn_of_lighting(scene.node, places.fold(0, |layers, place| layers | place.layers));
        }
    }

    pub fn hide(&mut self, state: &mut RenderState) {
        for instances in self.groups.iter_mut().flat_map(|own| &mut own.batches).chain(&mut self.bars) {
            instances.batch.hide();
        }
        state.is_stale = true;
    }

    /// Each batch of a group, with its rows at the time that was last drawn.
    pub fn batches(
        &mut self,
        state: &RenderState,
        sim: &World,
        _: Space3D,
        id: GroupId,
    ) -> Vec<(Gd<MultiMesh>, PackedFloat32Array)> {
        let all =
            self.groups.iter_mut().zip(&state.stamps).flat_map(|(own, stamp)| own.used().map(|it| (stamp.id, it)));
        let own = all.enumerate().filter(|(_, (group, _))| *group == id);
        own.map(|(number, (_, it))| (it.batch.multimesh(), state.rows_of(sim, None, number, it.written()))).collect()
    }
}
