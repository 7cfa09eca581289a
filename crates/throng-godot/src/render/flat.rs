//! Drawing in 2D. Each group is a layer, but those that sort by y share one for each z index, with one atlas.

use godot::classes::{CanvasItem, Mesh, MultiMesh, ShaderMaterial, Texture2D};
use throng::GroupId;
use throng::glam::Vec2;
use throng::view::{FLOATS_PER_FLAT_INSTANCE as FLOATS, Sorter, Style};

use super::cameras::cameras_2d;
use super::cuts::Cuts;
use super::material::{PatchedMaterial, Shaders};
use super::meshes::{flat_mesh, rectangle};
use super::sheet::{Sprites, pack};
use super::{Appearance2D, AssetRevision, Batch2D, Group2D, Place2D, RenderState, Scene2D, cast_clips};
use crate::prelude::*;

/// Health bars are drawn this far in front of the world.
const BARS_Z: i32 = 100;

#[derive(Default)]
pub(crate) struct Renderer2D {
    layers: Vec<Layer>,
    /// For each group that is drawn, the properties of its node that it was last read with.
    canvases: Vec<Canvas>,
    bars: Option<(Batch2D, Gd<ShaderMaterial>)>,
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
    /// A sorted layer has one between each two things that it is sorted with, and its rows before they are sorted.
    batches: Vec<Batch2D>,
    unsorted: Vec<f32>,
    place: Option<Place2D>,
}

impl Canvas {
    fn of(node: &Node2D) -> Self {
        let sorted_at = node.is_y_sort_enabled().then(|| node.get_z_index());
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
                .then(|| report(&group.node, "its sprites", Sprites::of(&group.sprites)));
            let mut sprites = sprites.flatten().unwrap_or_default();
            let numbers = sprites.clips.iter_mut().flat_map(|clip| &mut clip.reels).flat_map(|reel| &mut reel.pictures);
            numbers.for_each(|picture| picture.0 = picture.0.wrapping_add(pictures.len() as u16));
            pictures.append(&mut sprites.pictures);
            members.push((place, sprites));
        }
        let packed = (!pictures.is_empty()).then(|| report(&first.node, "its sprites", pack(&pictures))).flatten();
        let mut patched = PatchedMaterial::new(first.node.get_material(), shaders);
        let (mesh, texture, sizes) = match packed {
            Some([atlas, places]) => {
                patched.set("throng_pictures", &places.to_variant());
                patched.set("throng_has_pictures", &true.to_variant());
                let sizes = pictures.iter().map(|picture| picture.size.to_vector2().to_array().into());
                (rectangle(Vector2::ONE), Some(atlas), sizes.collect())
            }
            None => {
                let plain = || flat_mesh(first.sprites.texture.as_ref(), first.sprites.radius);
                (first.mesh.clone().unwrap_or_else(plain), first.sprites.texture.clone(), Vec::new())
            }
        };
        Self {
            key,
            members,
            sizes,
            mesh,
            texture,
            material: patched,
            batches: Vec::new(),
            unsorted: Vec::new(),
            place: None,
        }
    }

    fn style(&self, sprites: &Sprites, group: &Appearance2D, color: Color) -> Style {
        let mut style = group.style.clone();
        let own = sprites.clips.iter().flat_map(|clip| &clip.reels);
        let size = own.flat_map(|reel| &reel.pictures).filter_map(|picture| self.sizes.get(usize::from(picture.0)));
        let half = size.fold(Vec2::ZERO, |most, &size| most.max(size / 2.0));
        let mesh = self.mesh.get_aabb();
        let half = Vector2::from_array(half.to_array()).coord_max(Vector2::new(mesh.size.x, mesh.size.y));
        let bounds = group.mesh_transform * Rect2::new(-half, half * 2.0);
        style.reach = bounds.position.abs().coord_max(bounds.end().abs()).length() / group.space.unit;
        style.model = Space2D { unit: 1.0 }.affine(group.mesh_transform);
        style.clips = sprites.clips.clone();
        style.pictures = self.sizes.clone();
        style.tint = [color.r, color.g, color.b, color.a];
        report(&group.node, "clips", cast_clips(&mut style, &sprites.names, &group.clips));
        style
    }

    fn batch(&mut self, number: usize) -> &mut Batch2D {
        self.batches.resize_with(self.batches.len().max(number + 1), || Batch2D::new(true));
        self.batches[number].set_mesh(&self.mesh);
        &mut self.batches[number]
    }

    /// Sorts its rows into a batch between each two `cuts` that have any between them. Returns the bytes uploaded.
    fn show_sorted(&mut self, sorter: &mut Sorter, cuts: &[f32], bounds: Rect2) -> usize {
        let rows = std::mem::take(&mut self.unsorted);
        let place = self.place;
        let mut first = 0;
        let mut used = 0;
        let mut bytes = 0;
        for (band, count) in sorter.sort(&rows, cuts).into_iter().enumerate().filter(|band| band.1 > 0) {
            let y = match (cuts.get(band.wrapping_sub(1)), cuts.get(band)) {
                (Some(above), Some(below)) => 0.5 * (above + below),
                (above, below) => above.map_or(below.map_or(0.0, |y| y - 16.0), |y| y + 16.0),
            };
            let batch = self.batch(used);
            sorter.copy(&rows, first, count, batch.rows(count));
            bytes += batch.upload(bounds);
            first += count;
            used += 1;
            batch.show(place.map(|place| Place2D { y, ..place }), bounds);
        }
        for batch in self.batches.iter_mut().skip(used) {
            batch.rows(0);
            batch.upload(bounds);
            batch.hide();
        }
        self.unsorted = rows;
        bytes
    }
}

impl Renderer2D {
    /// Reads again whatever has changed in `groups`.
    pub fn refresh(&mut self, state: &mut RenderState, groups: &[(impl Group2D, GroupId)]) {
        let stamps = Vec::from_iter(groups.iter().map(|(group, id)| group.stamp(*id)));
        let canvases = Vec::from_iter(groups.iter().map(|(group, _)| Canvas::of(group.node())));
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
            layer.batch(0);
            for (place, sprites) in &layer.members {
                styles[*place] = layer.style(sprites, &appearances[*place], canvases[*place].color);
                state.names[*place] = sprites.names.clone();
            }
            self.layers.push(layer);
        }
        state.looks.set_styles(styles);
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
                material: layer.material.copy.get_rid(),
                z: if layer.key.sorts { node.get_z_index() } else { 0 },
                index: if layer.key.sorts { node.get_index() } else { place.index },
                ..place
            });
            state.is_stale |= std::mem::replace(&mut layer.place, place) != place || layer.key.sorts;
        }
        if !(state.is_due(cameras) | scene.changed) {
            return;
        }
        let counts = state.frame.sift(scene.sim, &mut state.looks, &state.cameras, scene.blend).to_vec();
        let (bars, material) = self.bars.get_or_insert_with(|| {
            let mut batch = Batch2D::new(true);
            batch.set_mesh(&rectangle(Vector2::ONE));
            (batch, state.shaders.material(include_str!("bar_2d.gdshader")))
        });
        // Each group has two batches, of which the second is for shadows and so is empty.
        let mut rows = Vec::from_iter(counts.iter().map(|_| <&mut [f32]>::default()));
        for Layer { key, members, batches, unsorted, .. } in &mut self.layers {
            let count = members.iter().map(|member| counts[2 * member.0]).sum();
            unsorted.resize(if key.sorts { count * FLOATS } else { 0 }, 0.0);
            let mut all = if key.sorts { &mut unsorted[..] } else { batches[0].rows(count) };
            for &(place, _) in members.iter() {
                rows[2 * place] = all.split_off_mut(..counts[2 * place] * FLOATS).unwrap_or_default();
            }
        }
        rows[counts.len() - 1] = bars.rows(counts[counts.len() - 1]);
        state.frame.write_flat(scene.sim, &state.looks, scene.space.unit, &mut rows);

        let bounds = scene.space.region(scene.bounds);
        state.drawn = counts[..counts.len() - 1].iter().sum();
        state.uploaded = bars.upload(bounds);
        let place = Place2D::of(scene.node, scene.node);
        bars.show(place.map(|place| Place2D { z: BARS_Z, material: material.get_rid(), ..place }), bounds);
        let cuts =
            if self.layers.iter().any(|layer| layer.key.sorts) { self.cuts.find(scene.node, seen) } else { Vec::new() };
        for layer in &mut self.layers {
            if layer.key.sorts {
                state.uploaded += layer.show_sorted(&mut self.sorter, &cuts, bounds);
            } else {
                state.uploaded += layer.batches[0].upload(bounds);
                layer.batches[0].show(layer.place, bounds);
            }
        }
    }

    pub fn hide(&mut self, state: &mut RenderState) {
        let bars = self.bars.as_mut().map(|bars| &mut bars.0);
        self.layers.iter_mut().flat_map(|layer| &mut layer.batches).chain(bars).for_each(Batch2D::hide);
        state.is_stale = true;
    }

    pub fn multimeshes(&self, state: &RenderState, id: GroupId) -> Array<Gd<MultiMesh>> {
        let layers = self.layers.iter().filter(|layer| layer.members.iter().any(|it| state.stamps[it.0].id == id));
        layers.flat_map(|layer| &layer.batches).map(Batch2D::multimesh).collect()
    }
}
