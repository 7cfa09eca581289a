//! Instance buffers for projectiles.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

use super::rows::{flat_transform, transform};
use crate::id::ProjectileId;
use crate::world::World;

/// Writes a transform of twelve floats for each projectile of one kind, with -z the way that it flies. `model` is applied first.
pub fn write_projectiles(world: &World, id: ProjectileId, blend: f32, model: Affine3A, floats: &mut [f32]) {
    for ((position, velocity), instance) in between(world, id, blend).zip(floats.as_chunks_mut().0) {
        let back = -velocity.normalize_or(Vec3::X);
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        *instance = transform([right, back.cross(right), back, position], &model);
    }
}

/// Like [`write_projectiles`], seen from above with `unit` pixels to the metre, and with +x the way that it flies.
pub fn write_flat_projectiles(
    world: &World,
    id: ProjectileId,
    blend: f32,
    unit: f32,
    model: Affine3A,
    floats: &mut [f32],
) {
    for ((position, velocity), instance) in between(world, id, blend).zip(floats.as_chunks_mut().0) {
        let way = velocity.xz().normalize_or(Vec2::X);
        *instance = flat_transform([way, way.perp(), position.xz() * unit], &model, Vec2::ONE);
    }
}

/// Each one's position between the last two ticks, and its velocity.
fn between(world: &World, id: ProjectileId, blend: f32) -> impl Iterator<Item = (Vec3, Vec3)> {
    let lag = (1.0 - blend) / world.settings().tick_rate as f32;
    let shots = world.shown_shots(id);
    shots.map(move |shot| (shot.position - shot.velocity * if shot.age == 0 { 0.0 } else { lag }, shot.velocity))
}
