//! Moving across columns. Every gait moves sideways through here, one border at a time, which is why walls hold.

use glam::{BVec2, IVec2, Vec2, Vec3};

use crate::level::Frame;
use crate::math::{floor, max};

/// The longest single step, in cells. Below 1, so that a step meets at most one border along each axis.
pub(super) const STRIDE: f32 = 0.9;
/// The nearest that a position comes to a border it may not cross, in cells.
pub(super) const SKIN: f32 = 1.0 / 64.0;

/// Moves `position` by `delta` on the ground plane and returns along which axes it was stopped. `cross` is asked at
/// each border, with the way across, and answers with the state beyond it or with none for a wall.
#[inline(always)]
pub(super) fn slide<T: Copy>(
    frame: &Frame,
    position: &mut Vec3,
    delta: Vec2,
    state: &mut T,
    cross: impl Fn(T, usize) -> Option<T>,
) -> BVec2 {
    let steps = (max(delta.x.abs(), delta.y.abs()) * frame.scale * (1.0 / STRIDE)) as u32 + 1;
    let mut step = if steps == 1 { delta } else { delta / steps as f32 };
    let mut stopped = BVec2::FALSE;
    for _ in 0..steps {
        let from = frame.column(*position);
        let next = *position + Vec3::new(step.x, 0.0, step.y);
        let flat = frame.flat(next);
        let within = flat - from.as_vec2();
        if max((within.x - 0.5).abs(), (within.y - 0.5).abs()) < 0.5 - SKIN {
            *position = next;
            continue;
        }
        let moved = IVec2::new(floor(flat.x), floor(flat.y)) - from;
        let ways = [usize::from(step.x > 0.0), 2 + usize::from(step.y > 0.0)];
        // What lies beyond the border along an axis: nothing to ask about, a state, or a wall.
        let beyond = |axis: usize| {
            let at_border = (within[axis] - 0.5) * step[axis].signum() >= 0.5 - SKIN && step[axis] != 0.0;
            at_border.then(|| cross(*state, ways[axis]).filter(|_| moved[axis].abs() <= 1))
        };
        let (x, z) = (beyond(0), beyond(1));
        let mut open = BVec2::new(!matches!(x, Some(None)), !matches!(z, Some(None)));
        stopped |= !open;
        match (x.flatten().filter(|_| moved.x != 0), z.flatten().filter(|_| moved.y != 0)) {
            // A corner is cut only if both ways round it are open.
            (Some(x), Some(z)) => match cross(x, ways[1]).filter(|_| cross(z, ways[0]).is_some()) {
                Some(corner) => *state = corner,
                None if step.x.abs() >= step.y.abs() => (*state, open.y) = (x, false),
                None => (*state, open.x) = (z, false),
            },
            (Some(next), None) | (None, Some(next)) => *state = next,
            (None, None) => {}
        }
        position.x = if open.x { next.x } else { position.x };
        position.z = if open.y { next.z } else { position.z };
        step = Vec2::select(stopped, Vec2::ZERO, step);
    }
    stopped
}
