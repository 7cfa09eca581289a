//! The cameras that look at a world.

use godot::classes::Viewport;
use godot::classes::camera_3d::ProjectionType;
use throng::glam::{Vec3, Vec4};
use throng::view::Eye;

use crate::prelude::*;

/// Half the height of the view of a camera at its default zoom, a metre away.
const USUAL_VIEW: f32 = 0.767;

/// Every viewport that shows the same world of the engine's as `node`.
#[twins]
fn viewports_nd(node: &NodeND) -> Vec<Gd<Viewport>> {
    if !node.is_inside_tree() {
        return Vec::new();
    }
    let (all, own) = (node.get_tree().get_nodes_in_group("_viewports"), node.get_world_nd());
    all.iter_shared()
        .filter_map(|node| node.try_cast::<Viewport>().ok())
        .filter(|it| it.find_world_nd() == own)
        .collect()
}

/// Each camera's view, and the layers that it sees.
#[derive(Default, PartialEq)]
pub struct Cameras {
    pub eyes: Vec<Eye>,
    pub masks: Vec<u32>,
}

impl FromIterator<(Eye, u32)> for Cameras {
    fn from_iter<I: IntoIterator<Item = (Eye, u32)>>(cameras: I) -> Self {
        let (eyes, masks) = cameras.into_iter().unzip();
        Self { eyes, masks }
    }
}

pub fn cameras_3d(node: &Node3D) -> Cameras {
    let cameras = viewports_3d(node).into_iter().filter_map(|viewport| viewport.get_camera_3d());
    let cameras = cameras.filter_map(|camera| {
        let planes =
            Vec::from_iter(camera.get_frustum().iter_shared().map(|plane| (-to_vec3(plane.normal)).extend(plane.d)));
        let (placed, is_parallel) =
            (camera.get_camera_transform(), camera.get_projection() == ProjectionType::ORTHOGONAL);
        let view = if is_parallel { 0.5 * camera.get_size() } else { (0.5 * camera.get_fov()).to_radians().tan() };
        let eye = Eye {
            planes: planes.try_into().ok()?,
            position: to_vec3(placed.origin),
            parallel: is_parallel.then(|| -to_vec3(placed.basis.col_c())),
            zoom: view / USUAL_VIEW,
        };
        Some((eye, camera.get_cull_mask()))
    });
    cameras.collect()
}

/// Also gives a rectangle that holds all that they see.
pub fn cameras_2d(node: &Node2D, space: Space2D) -> (Cameras, Option<Rect2>) {
    let (own, mut all) = (node.get_viewport(), None::<Rect2>);
    let cameras = viewports_2d(node).into_iter().filter_map(|viewport| {
        let to_screen =
            if Some(&viewport) == own.as_ref() { node.get_canvas_transform() } else { viewport.get_canvas_transform() };
        let seen =
            (to_screen.determinant() != 0.0).then(|| to_screen.affine_inverse() * viewport.get_visible_rect())?;
        all = Some(all.map_or(seen, |all| all.merge(seen)));
        let [low, high] = [seen.position, seen.end()].map(|corner| space.point(corner));
        let sides = [(Vec3::X, -low.x), (Vec3::NEG_X, high.x), (Vec3::Z, -low.z), (Vec3::NEG_Z, high.z)];
        let planes = std::array::from_fn(|side| Vec4::from(sides[side % 4]));
        let eye = Eye { planes, position: (low + high) / 2.0, parallel: Some(Vec3::NEG_Y), zoom: 0.0 };
        Some((eye, viewport.get_canvas_cull_mask()))
    });
    (cameras.collect(), all)
}
