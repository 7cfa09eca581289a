//! Drawing in 2D. Each group is a layer, but those that sort by y share one for each z index, with one atlas.
//!
//! The vertex shader places a plain layer's agents. A sorted layer's order changes on every frame, so the processor writes
//! its rows.

use godot::classes::{CanvasItem, ImageTexture, Mesh, MultiMesh, ShaderMaterial, Texture2D};
use throng::glam::Vec2;
use throng::view::{Sorter, Style};
use throng::{GroupId, World};

use super::atlas::{Atlas, has_normal_map, pack};
use super::cameras::cameras_2d;
use super::cuts::Cuts;
use super::instances::{Instances2D, float_image};
use super::material::{PatchedMaterial, Shaders};
use super::meshes::{flat_mesh, rectangle};
use super::shader_text::{Feed, Patch, with_instances};
use super::sheet::Sprites;
use super::sorted::SortedRows;
use super::{Appearance2D, AssetRevision, Group2D, Place2D, RenderState, Scene2D, cast_clips};
use crate::prelude::*;

/// Health bars are drawn this far in front of the world.
const BARS_Z: i32 = 100;
/// The entries in a row of a table of reels. The shader has this number too.
const REELS_WIDTH: usize = 256;

#[derive(Default)]
pub(crate) struct Renderer2D {
    layers: Vec<Layer>,
    /// For each group that is drawn, the properties of its node that it was last read with.
    canvases: Vec<Canvas>,
    bars: Option<(Instances2D, Gd<ShaderMaterial>)>,
    cuts: Cuts,
    sorter: Sorter,
}

/// Those of a node's properties that have no setter of ours.
#[derive(Clone, Copy, PartialEq)]
struct Canvas {
    /// Its z index, if it sorts by y.
    sorted_at: Option<i32>,
    material: Option<InstanceId>,
    /// What a sorted one is tinted by, since it is not drawn under its own node.
    color: Color,
    is_shown: bool,
}

/// What a layer was made from.
#[derive(PartialEq)]
struct Key {
    /// Its groups' nodes, with their counts of changes.
    groups: Vec<(InstanceId, AssetRevision)>,
    material: Option<InstanceId>,
    sorts: bool,
}

struct Layer {
    key: Key,
    /// Its groups' places among those that are drawn, each with its sprites.
    members: Vec<(usize, Sprites)>,
    sizes: Vec<Vec2>,
    mesh: Gd<Mesh>,
    texture: Option<Gd<Texture2D>>,
    material: PatchedMaterial,
    output: Output,
    place: Option<Place2D>,
}

enum Output {
    Plain(Instances2D),
    Sorted(SortedRows),
}

impl Canvas {
    fn of(group: &impl Group2D) -> Self {
        let node = group.node();
        let sorted_at = (node.is_y_sort_enabled() || group.has_layers()).then(|| node.get_z_index());
        let above = std::iter::successors(node.get_parent(), |node| node.get_parent())
            .take_while(|node| !node.is_class("ThrongWorld2D"));
        let is_under_it = std::iter::successors(node.get_parent(), |node| node.get_parent())
            .any(|node| node.is_class("ThrongWorld2D"));
        let between =
            above.filter(|_| is_under_it).filter_map(|node| Some(node.try_cast::<CanvasItem>().ok()?.get_modulate()));
        let inherited = sorted_at.map_or(Color::WHITE, |_| between.fold(node.get_modulate(), |all, own| all * own));
        let color = inherited * node.get_self_modulate();
        let is_shown = !node.is_inside_tree() || node.is_visible_in_tree();
        Self { sorted_at, material: node.get_material().as_ref().map(Gd::instance_id), color, is_shown }
    }
}

impl Layer {
    fn new(key: Key, places: &[usize], groups: &[Appearance2D], shaders: &mut Shaders) -> Self {
        let first = &groups[places[0]];
        let mut pictures = Vec::new();
        let mut members = Vec::new();
        for &place in places {
            let group = &groups[place];
            let sprites = (key.sorts || group.needs_atlas)
                .then(|| report(&group.node, "its sprites", Sprites::layered(&group.sprites, &group.layers)));
            let mut sprites = sprites.flatten().unwrap_or_default();
            sprites.move_pictures_to(&mut pictures);
            members.push((place, sprites));
        }
        let packed = (!pictures.is_empty()).then(|| report(&first.node, "its sprites", pack(&pictures))).flatten();
        let feed = if key.sorts { Feed::Rows } else { Feed::Instances };
        let drawn = packed.as_ref().map(|atlas| &atlas.texture).or(first.sprites.texture.as_ref());
        let patch = Patch { feed, has_normal_map: drawn.is_some_and(has_normal_map) };
        let mut patched = PatchedMaterial::new(first.node.get_material(), patch, 1, shaders);
        let (mesh, texture, sizes) = match packed {
            Some(Atlas { texture, places }) => {
                patched.set("throng_pictures", &places.to_variant());
                patched.set("throng_has_pictures", &true.to_variant());
                let sizes = pictures.iter().map(|picture| picture.size.to_vector2().to_array().into());
                (rectangle(Vector2::ONE), Some(texture), sizes.collect())
            }
            None => {
                let plain = || flat_mesh(first.sprites.texture.as_ref(), first.sprites.radius);
                (first.mesh.clone().unwrap_or_else(plain), first.sprites.texture.clone(), Vec::new())
            }
        };
        let output = if key.sorts {
            Output::Sorted(SortedRows::new(mesh.clone()))
        } else {
            let mut instances = Instances2D::new(patched.passes(0).collect());
            instances.batch.set_mesh(&mesh);
            Output::Plain(instances)
        };
        Self { key, members, sizes, mesh, texture, material: patched, output, place: None }
    }

    fn style(&self, sprites: &Sprites, group: &Appearance2D, color: Color) -> Style {
        let mut style = group.style.clone();
        let variants = sprites.overlays.iter().flat_map(|overlay| overlay.variants.iter().flatten());
        let own = sprites.clips.iter().chain(variants).flat_map(|clip| &clip.reels);
        let size = own.flat_map(|reel| &reel.pictures).filter_map(|picture| self.sizes.get(usize::from(picture.0)));
        let half = size.fold(Vec2::ZERO, |most, &size| most.max(size / 2.0))
            + sprites.overlays.iter().fold(Vec2::ZERO, |most, overlay| most.max(overlay.offset.abs()));
        let mesh = self.mesh.get_aabb();
        let half = Vector2::from_array(half.to_array()).coord_max(Vector2::new(mesh.size.x, mesh.size.y));
        let bounds = group.mesh_transform * Rect2::new(-half, half * 2.0);
        style.reach = bounds.position.abs().coord_max(bounds.end().abs()).length() / group.space.unit;
        style.model = Space2D { unit: 1.0 }.affine(group.mesh_transform);
        style.clips = sprites.clips.clone();
        style.overlays = sprites.overlays.clone();
        style.pictures = self.sizes.clone();
        style.tint = [color.r, color.g, color.b, color.a];
        report(&group.node, "clips", cast_clips(&mut style, &sprites.names, &group.clips, &group.states));
        style
    }

    /// Gives the vertex shader the style of its one group.
    fn set_uniforms(&mut self, style: &Style, reels: &[[f32; 4]], group: &Appearance2D) {
        let Transform2D { a, b, origin } = group.mesh_transform;
        let [x, y, origin] = [a, b, origin].map(|axis| Vector3::new(axis.x, axis.y, 0.0));
        let mut table = PackedByteArray::from_iter(reels.as_flattened().iter().flat_map(|part| part.to_le_bytes()));
        table.resize(table.len().next_multiple_of(16 * REELS_WIDTH));
        let table = float_image(REELS_WIDTH, &table).and_then(|image| ImageTexture::create_from_image(&image));
        for (name, value) in [
            ("throng_reels", table.to_variant()),
            ("throng_mesh_transform", Transform3D::from_cols(x, y, Vector3::BACK, origin).to_variant()),
            ("throng_group_tint", Vector4::from_array(style.tint).to_variant()),
            ("throng_unit", group.space.unit.to_variant()),
            ("throng_turns", style.turns.to_variant()),
            ("throng_times", Vector2::splat(style.flash_time.max(1e-3)).to_variant()),
        ] {
            self.material.set(name, &value);
        }
    }
}

impl Renderer2D {
    /// Reads again whatever has changed in `groups`.
    pub fn refresh(&mut self, state: &mut RenderState, groups: &[(impl Group2D, GroupId)]) {
        let stamps = Vec::from_iter(groups.iter().map(|(group, id)| group.stamp(*id)));
        let canvases = Vec::from_iter(groups.iter().map(|(group, _)| Canvas::of(group)));
        if stamps == state.stamps && canvases == self.canvases {
            return;
        }
        let appearances = Vec::from_iter(groups.iter().map(|(group, id)| group.appearance(*id)));
        let mut known = std::mem::take(&mut self.layers);
        let mut styles = Vec::from_iter(groups.iter().map(|group| Style::new(group.1)));
        state.names = vec![Vec::new(); groups.len()];
        for (first, canvas) in canvases.iter().enumerate() {
            let shares = |&place: &usize| {
                place == first || canvas.sorted_at.is_some() && canvases[place].sorted_at == canvas.sorted_at
            };
            let places = Vec::from_iter((0..groups.len()).filter(shares));
            if places[0] != first {
                continue;
            }
            let assets = places.iter().map(|&place| (stamps[place].node, stamps[place].assets)).collect();
            let key = Key { groups: assets, material: canvas.material, sorts: canvas.sorted_at.is_some() };
            let kept = known.extract_if(.., |layer| layer.key == key).next();
            let mut layer = kept.unwrap_or_else(|| Layer::new(key, &places, &appearances, &mut state.shaders));
            layer.members.iter_mut().zip(places).for_each(|(member, place)| member.0 = place);
            layer.material.set("throng_flash_color", &appearances[first].flash_color.to_variant());
            for (place, sprites) in &layer.members {
                styles[*place] = layer.style(sprites, &appearances[*place], canvases[*place].color);
                state.names[*place] = sprites.names.clone();
            }
            self.layers.push(layer);
        }
        state.looks.set_styles(styles);
        for layer in self.layers.iter_mut().filter(|layer| !layer.key.sorts) {
            let place = layer.members[0].0;
            layer.set_uniforms(&state.looks.styles()[place], state.looks.reel_table(place), &appearances[place]);
        }
        state.stamps = stamps;
        state.is_stale = true;
        self.canvases = canvases;
    }

    pub fn draw(&mut self, state: &mut RenderState, groups: &[(impl Group2D, GroupId)], scene: &Scene2D) {
        let before = self.layers.len();
        self.layers.retain_mut(|layer| layer.material.follow());
        if self.layers.len() < before {
            self.canvases.clear();
        }
        self.refresh(state, groups);
        let (cameras, seen) = cameras_2d(scene.node, scene.space);
        for layer in &mut self.layers {
            let shown = layer.members.iter().find(|member| self.canvases[member.0].is_shown);
            let node: &Node2D = groups[shown.unwrap_or(&layer.members[0]).0].0.node();
            let place = Place2D::of(node, if layer.key.sorts { scene.node } else { node }).map(|place| Place2D {
                texture: layer.texture.as_ref().map_or(Rid::Invalid, |texture| texture.get_rid()),
                material: layer.material.copies[0].get_rid(),
                z: if layer.key.sorts { node.get_z_index() } else { 0 },
                index: if layer.key.sorts { node.get_index() } else { place.index },
                ..place
            });
            state.is_stale |= std::mem::replace(&mut layer.place, place) != place;
        }
        let bounds = scene.space.region(scene.bounds);
        state.uploaded = 0;
        state.looks.set_time(scene.sim, scene.blend);
        if state.is_due(cameras, scene.changed) {
            self.hand_over(state, scene);
        }
        let mut cuts = None;
        for layer in &mut self.layers {
            match &mut layer.output {
                Output::Plain(instances) => instances.set_time(state.looks.time()),
                Output::Sorted(rows) => {
                    let cuts = cuts.get_or_insert_with(|| self.cuts.find(scene.node, seen));
                    rows.expand(scene.sim, &state.looks, scene.space.unit);
                    state.uploaded += rows.show(&mut self.sorter, cuts, layer.place, bounds);
                }
            }
        }
        if let Some((bars, _)) = &mut self.bars {
            bars.set_time(state.looks.time());
        }
    }

    /// Culls the agents, and gives the renderer those that are seen in plain layers.
    fn hand_over(&mut self, state: &mut RenderState, scene: &Scene2D) {
        let mut masks = vec![u32::MAX; state.looks.styles().len()];
        for layer in &self.layers {
            for member in &layer.members {
                masks[member.0] = layer.place.map_or(u32::MAX, |place| place.layers);
            }
        }
        let counts = state.cull(scene.sim, masks, scene.blend);
        let size = state.looks.instance_bytes();
        let (bars, material) = self.bars.get_or_insert_with(|| {
            let material = state.shaders.material(&with_instances(include_str!("bar_2d.gdshader")));
            let mut bars = Instances2D::new(vec![material.clone()]);
            bars.batch.set_mesh(&rectangle(Vector2::ONE));
            (bars, material)
        });
        let mut rooms = Vec::from_iter(counts.iter().map(|_| <&mut [u8]>::default()));
        for Layer { members, output, .. } in &mut self.layers {
            let batches = members.iter().map(|member| batch_of(member.0));
            match output {
                Output::Plain(instances) => {
                    let batch = batch_of(members[0].0);
                    rooms[batch] = instances.room(counts[batch], size);
                }
                Output::Sorted(rows) => {
                    for (batch, room) in rows.rooms(batches.map(|batch| (batch, counts[batch])), size) {
                        rooms[batch] = room;
                    }
                }
            }
        }
        let last = counts.len() - 1;
        rooms[last] = bars.room(counts[last], size);
        state.frame.write_instances(scene.sim, &state.looks, true, &mut rooms);

        let bounds = scene.space.region(scene.bounds);
        state.drawn = counts[..last].iter().sum();
        state.uploaded = bars.upload(bounds);
        bars.set("throng_unit", &scene.space.unit.to_variant());
        let place = Place2D::of(scene.node, scene.node);
        bars.batch.show(place.map(|place| Place2D { z: BARS_Z, material: material.get_rid(), ..place }), bounds);
        for layer in &mut self.layers {
            if let Output::Plain(instances) = &mut layer.output {
                state.uploaded += instances.upload(bounds);
                instances.batch.show(layer.place, bounds);
            }
        }
    }

    pub fn hide(&mut self, state: &mut RenderState) {
        for layer in &mut self.layers {
            match &mut layer.output {
                Output::Plain(instances) => instances.batch.hide(),
                Output::Sorted(rows) => rows.hide(),
            }
        }
        if let Some((bars, _)) = &mut self.bars {
            bars.batch.hide();
        }
        state.is_stale = true;
    }

    /// Each batch of a group's layer, with its rows at the time that was last drawn.
    pub fn batches(
        &mut self,
        state: &RenderState,
        sim: &World,
        space: Space2D,
        id: GroupId,
    ) -> Vec<(Gd<MultiMesh>, PackedFloat32Array)> {
        let layer = self.layers.iter().find(|layer| layer.members.iter().any(|it| state.stamps[it.0].id == id));
        match layer.map(|layer| (&layer.output, batch_of(layer.members[0].0))) {
            Some((Output::Plain(instances), batch)) => {
                vec![(instances.batch.multimesh(), state.rows_of(sim, Some(space.unit), batch, instances.written()))]
            }
            Some((Output::Sorted(rows), _)) => {
                rows.bands().iter().map(|it| (it.multimesh(), it.written().into())).collect()
            }
            None => Vec::new(),
        }
    }
}

/// Each group has two batches, of which the second is for shadows and so is empty.
fn batch_of(place: usize) -> usize {
    2 * place
}
