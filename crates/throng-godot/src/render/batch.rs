//! One MultiMesh, which is one draw call for each surface.

use godot::classes::canvas_item::TextureFilter;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::rendering_server::{CanvasItemTextureFilter, InstanceFlags, ShadowCastingSetting};
use godot::classes::{CanvasItem, Mesh, MultiMesh, RenderingServer};

use crate::prelude::*;

/// Where and how a 3D batch is shown.
#[derive(Clone, Copy, PartialEq)]
pub struct Place3D {
    pub scenario: Rid,
    pub layers: u32,
    pub shadows: ShadowCastingSetting,
    pub material: Rid,
}

impl Place3D {
    /// That of what `node` draws, if it is to be seen.
    pub fn of(node: &Node3D, layers: u32, casts_shadows: bool) -> Option<Self> {
        let world = (node.is_inside_tree() && node.is_visible_in_tree()).then(|| node.get_world_3d())??;
        let shadows = if casts_shadows { ShadowCastingSetting::ON } else { ShadowCastingSetting::OFF };
        Some(Self { scenario: world.get_scenario(), layers, shadows, material: Rid::Invalid })
    }
}

/// The same in 2D, where a batch is a canvas item under that of a node.
#[derive(Clone, Copy, PartialEq)]
pub struct Place2D {
    pub parent: Rid,
    /// The parent's global transform, which the batch undoes.
    pub undone: Transform2D,
    /// The global y at which it is sorted, and otherwise its place among the parent's children.
    pub y: f32,
    pub index: i32,
    pub z: i32,
    pub texture: Rid,
    pub material: Rid,
    pub filter: CanvasItemTextureFilter,
    pub lights: i32,
    pub layers: u32,
}

impl Place2D {
    /// That of what `node` draws under `parent`, if it is to be seen.
    pub fn of(node: &Node2D, parent: &Node2D) -> Option<Self> {
        let undone = (node.is_inside_tree() && node.is_visible_in_tree()).then(|| Space2D::global_transform(parent))?;
        let above = std::iter::successors(node.get_parent(), |node| node.get_parent());
        let filters = above.map_while(|node| Some(node.try_cast::<CanvasItem>().ok()?.get_texture_filter()));
        let filter =
            [node.get_texture_filter()].into_iter().chain(filters).find(|&own| own != TextureFilter::PARENT_NODE);
        (undone.determinant() != 0.0).then(|| Self {
            parent: parent.get_canvas_item(),
            undone,
            y: undone.origin.y,
            index: -1,
            z: 0,
            texture: Rid::Invalid,
            material: Rid::Invalid,
            filter: CanvasItemTextureFilter::from_ord(filter.map_or(0, EngineEnum::ord)),
            lights: node.get_light_mask(),
            layers: node.get_visibility_layer(),
        })
    }
}

/// What a batch's rows hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Transforms,
    /// After each transform, a colour and four numbers.
    Rich,
    /// Transforms that change nothing, since the vertex shader places each.
    Placeholders,
}

#[twins]
pub struct BatchND {
    multimesh: Gd<MultiMesh>,
    /// The instance or canvas item that shows it.
    item: Rid,
    shown: Option<(PlaceND, RegionND)>,
    buffer: PackedFloat32Array,
    /// The floats of a row, and the rows in use.
    floats: usize,
    count: usize,
}

#[twins]
impl BatchND {
    pub fn new(layout: Layout) -> Self {
        let is_rich = layout == Layout::Rich;
        let (mut multimesh, mut server) = (MultiMesh::new_gd(), RenderingServer::singleton());
        multimesh.set_transform_format(TransformFormat::TRANSFORM_ND);
        multimesh.set_use_colors(is_rich);
        multimesh.set_use_custom_data(is_rich);
        in_3d! {
            let (item, floats) = (server.instance_create(), 12);
            server.instance_set_base(item, multimesh.get_rid());
            server.instance_geometry_set_flag(item, InstanceFlags::USE_BAKED_LIGHT, false);
            // Godot 4.4 would interpolate what `raise` sets.
            if server.has_method("instance_set_interpolated") {
                server.call("instance_set_interpolated", vslice![item, false]);
            }
        }
        in_2d! {
            let (item, floats) = (server.canvas_item_create(), 8);
            server.canvas_item_set_interpolated(item, false);
        }
        let floats = floats + 8 * usize::from(is_rich);
        Self { multimesh, item, shown: None, buffer: Default::default(), floats, count: 0 }
    }

    pub fn multimesh(&self) -> Gd<MultiMesh> {
        self.multimesh.clone()
    }

    pub fn set_mesh(&mut self, mesh: &Gd<Mesh>) {
        if self.multimesh.get_mesh().as_ref() != Some(mesh) {
            self.multimesh.set_mesh(mesh);
        }
    }

    /// Room for `count` rows.
    pub fn rows(&mut self, count: usize) -> &mut [f32] {
        // The whole buffer is uploaded however much is used, so it is kept close to the count.
        let capacity = self.buffer.len() / self.floats;
        if count > capacity || capacity > count + count / 3 + 64 {
            let capacity = count + count / 10 + 16;
            self.multimesh.set_instance_count(capacity as i32);
            self.buffer.resize(capacity * self.floats);
        }
        self.count = count;
        &mut self.buffer.as_mut_slice()[..count * self.floats]
    }

    /// Tells the renderer where the new rows are, which spares it a pass over them.
    fn set_bounds(&mut self, bounds: RegionND) {
        in_2d! {
            let flat = |vector: Vector2| Vector3::new(vector.x, vector.y, 0.0);
            let bounds = Aabb::new(flat(bounds.position), flat(bounds.size) + Vector3::BACK);
        }
        if self.multimesh.get_custom_aabb() != bounds {
            self.multimesh.set_custom_aabb(bounds);
        }
        in_3d! {
            // A lamp keeps its shadow until an instance near it is updated, which new rows in the same bounds are not.
            if self.shown.is_some_and(|shown| shown.0.shadows != ShadowCastingSetting::OFF) {
                RenderingServer::singleton().instance_set_extra_visibility_margin(self.item, 0.0);
            }
        }
    }

    /// Draws the mesh `count` times. Its rows are uploaded only when it has too few.
    pub fn show_placeholders(&mut self, count: usize, bounds: RegionND) {
        self.set_bounds(bounds);
        if count > self.multimesh.get_instance_count() as usize {
            let capacity = count + count / 2 + 64;
            let identity = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];
            self.multimesh.set_instance_count(capacity as i32);
            self.multimesh.set_buffer(&PackedFloat32Array::from(&identity[..self.floats].repeat(capacity)[..]));
        }
        self.count = count;
        self.multimesh.set_visible_instance_count(count as i32);
    }

    /// Hands the rows to the renderer, and returns their bytes.
    pub fn upload(&mut self, bounds: RegionND) -> usize {
        self.set_bounds(bounds);
        if self.count > 0 {
            self.multimesh.set_buffer(&self.buffer);
        }
        self.multimesh.set_visible_instance_count(self.count as i32);
        if self.count > 0 { 4 * self.buffer.len() } else { 0 }
    }

    /// Shows it at `place`, or with none or no rows hides it.
    pub fn show(&mut self, place: Option<PlaceND>, bounds: RegionND) {
        let shown = place.filter(|_| self.count > 0).map(|place| (place, bounds));
        if std::mem::replace(&mut self.shown, shown) != shown {
            self.apply(&mut RenderingServer::singleton());
        }
    }

    pub fn hide(&mut self) {
        self.show(None, RegionND::default());
    }
}

impl Batch3D {
    /// Moves the whole batch up to `height`. That tells its shader the time, and its lights that their shadows have changed.
    pub fn raise(&mut self, height: f32) {
        RenderingServer::singleton()
            .instance_set_transform(self.item, Transform3D::IDENTITY.translated(Vector3::UP * height));
    }

    fn apply(&self, server: &mut RenderingServer) {
        server.instance_set_scenario(self.item, self.shown.map_or(Rid::Invalid, |shown| shown.0.scenario));
        if let Some((place, _)) = self.shown {
            server.instance_set_layer_mask(self.item, place.layers);
            server.instance_geometry_set_cast_shadows_setting(self.item, place.shadows);
            server.instance_geometry_set_material_override(self.item, place.material);
        }
    }
}

impl Batch2D {
    /// The rows in use.
    pub fn written(&self) -> &[f32] {
        &self.buffer.as_slice()[..self.count * self.floats]
    }

    fn apply(&self, server: &mut RenderingServer) {
        let item = self.item;
        server.canvas_item_clear(item);
        let Some((place, bounds)) = self.shown else { return };
        let own = Transform2D::IDENTITY.translated(Vector2::new(0.0, place.y));
        server.canvas_item_set_parent(item, place.parent);
        server.canvas_item_set_transform(item, place.undone.affine_inverse() * own);
        server.canvas_item_set_draw_index(item, place.index);
        server.canvas_item_set_z_index(item, place.z);
        server.canvas_item_set_material(item, place.material);
        server.canvas_item_set_use_parent_material(item, place.material == Rid::Invalid);
        server.canvas_item_set_default_texture_filter(item, place.filter);
        server.canvas_item_set_light_mask(item, place.lights);
        server.canvas_item_set_visibility_layer(item, place.layers);
        // The engine would go on culling by the first rectangle that it found.
        server.canvas_item_set_custom_rect_ex(item, true).rect(own.affine_inverse() * bounds).done();
        server.canvas_item_add_set_transform(item, own.affine_inverse());
        server.canvas_item_add_multimesh_ex(item, self.multimesh.get_rid()).texture(place.texture).done();
    }
}

#[twins]
impl Drop for BatchND {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.item);
    }
}
