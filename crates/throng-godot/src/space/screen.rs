//! What a viewport shows, as a part of the simulation's space.

use godot::classes::Viewport;
use godot::prelude::*;
use throng::Frustum;
use throng::glam::Vec3;

use super::{Space2D, Space3D};

/// The corners of `rect` in order round it. It is at least a pixel wide and high.
fn corners(rect: Rect2) -> Result<[Vector2; 4], String> {
    if !rect.is_finite() {
        return Err(format!("rect is {rect}; use finite numbers"));
    }
    let (middle, half) = (rect.center(), rect.size.abs().coord_max(Vector2::ONE) * 0.5);
    Ok([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| middle + half * Vector2::new(x, y)))
}

impl Space3D {
    /// What is seen in `rect` of `viewport`; nothing if that has no camera.
    pub fn seen(self, viewport: &Viewport, rect: Rect2) -> Result<Option<Frustum>, String> {
        let (corners, Some(camera)) = (corners(rect)?, viewport.get_camera_3d()) else { return Ok(None) };
        let depths = [camera.get_near(), camera.get_far()];
        let corner = |index: usize| self.point(camera.project_position(corners[index % 4], depths[index / 4]));
        self.explained(Frustum::new(std::array::from_fn(corner))).map(Some)
    }
}

impl Space2D {
    /// What is seen in `rect` of `viewport`.
    pub fn seen(self, viewport: &Viewport, rect: Rect2) -> Result<Option<Frustum>, String> {
        let (corners, to_screen) = (corners(rect)?, viewport.get_canvas_transform());
        if to_screen.determinant() == 0.0 {
            return Ok(None);
        }
        let heights = [Vec3::Y * 100.0, Vec3::Y * -100.0];
        let corner = |index: usize| self.point(to_screen.affine_inverse() * corners[index % 4]) + heights[index / 4];
        self.explained(Frustum::new(std::array::from_fn(corner))).map(Some)
    }
}
