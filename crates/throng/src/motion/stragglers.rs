//! Finding the walkers that a crowd holds up, for the survey of congestion.

use glam::{Vec2, Vec3Swizzles};

use super::blockade::report_guard;
use super::{Report, Scene};
use crate::agents::{Body, Flags, Gait, SteeringState};
use crate::nav::Straggler;

/// A walker straggles below this share of its speed.
const STRAGGLING: f32 = 0.8;
/// And below this one it may have been stopped.
const STOPPED: f32 = 0.3;

/// Reports those of some rows that have just been stepped.
pub(super) fn list(scene: &Scene, bodies: &[Body], steerings: &[SteeringState], report: &mut Report) {
    for (body, steering) in bodies.iter().zip(steerings) {
        let settings = &scene.groups[body.group].settings;
        let pace = if body.has_mark(Body::PACED) { scene.paces[steering.slot as usize] } else { 1.0 };
        let mut speed = settings.speed * pace;
        if scene.level.has_surfaces()
            && let Some(cell) = scene.level.cell_at(body.position, steering.cell)
        {
            speed *= scene.terrain_speed(body, steering, cell.chunk);
        }
        let made = body.velocity.xz().dot(body.wish);
        let is_going = body.wish != Vec2::ZERO && steering.gait == Gait::Walk && !body.flags.has(Flags::GONE);
        if made >= STRAGGLING * speed || !is_going || speed <= 0.0 {
            continue;
        }
        if made < STOPPED * speed {
            report_guard(scene, body, steering.slot, report);
        }
        if let Some(cell) = scene.level.cell_at(body.position, steering.cell) {
            let width = 2.0 * settings.radius * scene.level.frame.scale;
            report.stragglers.push(Straggler {
                node: cell.into(),
                area: width * width,
                headway: made.max(0.0) / speed,
            });
        }
    }
}
