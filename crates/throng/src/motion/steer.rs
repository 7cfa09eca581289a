//! Turns eight agents' wishes, and what their neighbours allow, into new velocities and facings.
//!
//! A packed crowd, in which nobody has room to walk, flows like a thick liquid instead: each agent leans gently towards
//! its goal and keeps some of every push as drift. That carries pressure across the crowd with little overlap, so it
//! spreads evenly round its goal, and drag brings it to a stop.

use fearless_simd::{Simd, f32x8, prelude::*};

use super::crowd::{Crowd, SLIP, Subjects};
use crate::math::lanes::{Row, Rows, Wide3, load};

/// Slowing down by choice is this many times quicker than speeding up.
const BRAKING: f32 = 3.0;
/// Other things being equal agents pass on the right, which parts two that meet exactly head-on.
const KEEP_RIGHT: f32 = 1.15;

/// Slipping past is not worth it below this share of the agent's speed, which keeps a hemmed-in agent from dithering.
const LEAST_SLIP: f32 = 0.3;
/// The share of a push that is kept as drift.
pub(super) const CARRY: f32 = 0.4;
/// The share of drift that is lost each tick, in a crowd and out of it.
const DRAG: f32 = 0.04;
const LONE_DRAG: f32 = 0.2;
/// The drift gained each tick by leaning, in radii; and the most drift that this may come to, as a share of the speed.
const LEAN: f32 = 0.003;
const MAX_DRIFT: f32 = 0.3;
/// An agent leans less as its deepest overlap nears this many radii, over a range of this many.
const CRUSH: f32 = 0.5;
const CRUSH_RANGE: f32 = 0.2;

/// What steering needs of the eight agents besides their [`Subjects`].
#[derive(Clone, Default)]
pub(super) struct Controls {
    /// The wish in space.
    pub direction: Rows,
    pub drive: Rows,
    pub drift: [Row; 2],
    pub facing: Rows,
    /// It turns towards `look` plus `travel` times its new drive.
    pub look: Rows,
    pub travel: Row,
    /// The cosine and sine of the most that it may turn.
    pub turn: [Row; 2],
    /// The most that its drive may gain in this tick.
    pub acceleration: Row,
    /// 1 if it may brake harder than that, and 0 while an impulse carries it.
    pub grip: Row,
    pub strafe_speed: Row,
    pub pushed_speed: Row,
    /// Boid weights, per unit of mean velocity and of mean offset.
    pub alignment: Row,
    pub cohesion: Row,
    /// The share of its overlap that it undoes in this tick, and the most that this may move it.
    pub stiffness: Row,
    pub max_push: Row,
}

#[derive(Clone, Default)]
pub(super) struct Steering {
    pub drive: Rows,
    pub facing: Rows,
    /// How far the crowd moves it in this tick.
    pub push: Rows,
    pub drift: [Row; 2],
    /// The least [`crate::agents::Body::quiet`] among those that it touches.
    pub quiet: Row,
    /// The speed that it has room for straight ahead.
    pub allowed: Row,
    /// One bit for each lane.
    pub pushed: u8,
    pub stacked: u8,
    pub turning: u8,
    pub touching: u8,
}

#[inline(always)]
pub(super) fn steer<S: Simd>(simd: S, us: &Subjects, controls: &Controls, crowd: &Crowd<S>, dt: f32) -> Steering {
    let zero = f32x8::splat(simd, 0.0);
    let (direction, drive, facing) =
        (controls.direction.load(simd), controls.drive.load(simd), controls.facing.load(simd));

    let run = load(simd, &us.speed);
    let strafe = load(simd, &controls.strafe_speed).min(run);
    let speed = strafe + (run - strafe) * (facing.dot(direction) * 1.1).max(zero).min(1.0);
    let speed = crowd.pushed.select(speed.min(load(simd, &controls.pushed_speed)), speed);

    let share = crowd.count.max(1.0).recip();
    let (alignment, cohesion) = (load(simd, &controls.alignment) * share, load(simd, &controls.cohesion) * share);
    let flock = Wide3 {
        x: crowd.velocity[0] * alignment + crowd.offset[0] * cohesion,
        y: zero,
        z: crowd.velocity[1] * alignment + crowd.offset[1] * cohesion,
    };
    // However the flock goes, the agent's own wish stays the larger part.
    let heading = (direction + flock.limit(f32x8::splat(simd, 0.9))).unit();

    // What it has no room to do straight ahead, it does to the freer side.
    let [ahead, right, left] = crowd.blocks;
    let allowed = speed / (speed * ahead).max(1.0);
    let goes_right = right.simd_le(left * KEEP_RIGHT);
    let side = goes_right.select(right, left);
    let slip = (speed - allowed) * ((speed * side).max(1.0).recip() - LEAST_SLIP).max(zero) * (1.0 / (1.0 - LEAST_SLIP));
    let (wish_x, wish_z) = (load(simd, &us.wish[0]), load(simd, &us.wish[1]));
    let (along, across) = (slip * SLIP[0], goes_right.select(slip, -slip) * SLIP[1]);
    let desired =
        heading * allowed + Wide3 { x: wish_x * along - wish_z * across, y: zero, z: wish_z * along + wish_x * across };

    let change = desired - drive;
    let braking = change.dot(drive).simd_lt(zero).select(load(simd, &controls.grip) * (BRAKING - 1.0), zero);
    let drive = drive + change.limit(load(simd, &controls.acceleration) * (braking + 1.0));

    let wanted = (controls.look.load(simd) + drive * load(simd, &controls.travel)).unit();
    let (cosine, agreement) = (load(simd, &controls.turn[0]), facing.dot(wanted));
    // The nudge gives an about-turn a side to go round by.
    let nudge = Wide3 { x: facing.y - facing.z, y: zero, z: facing.x } * f32x8::splat(simd, 1e-3);
    let tangent = (wanted - facing * agreement + nudge).unit();
    let turning = agreement.simd_lt(cosine);
    let turned = (facing * cosine + tangent * load(simd, &controls.turn[1])).unit();

    let push = (crowd.overlap * load(simd, &controls.stiffness)).limit(load(simd, &controls.max_push));
    let (touching, radius) = (crowd.depth.simd_gt(zero), load(simd, &us.radius));
    let uncrushed = ((radius * CRUSH - crowd.depth) / (radius * CRUSH_RANGE)).max(zero).min(1.0);
    let lean = (radius * LEAN).min((speed - allowed) * (MAX_DRIFT * DRAG * dt)) * uncrushed;
    let kept = touching.select(f32x8::splat(simd, 1.0 - DRAG), f32x8::splat(simd, 1.0 - LONE_DRAG));
    let drift_x = load(simd, &controls.drift[0]) * kept + push.x * CARRY + wish_x * lean;
    let drift_z = load(simd, &controls.drift[1]) * kept + push.z * CARRY + wish_z * lean;
    // Left to fade for ever, it would turn denormal and slow.
    let drifts = (drift_x.abs() + drift_z.abs()).simd_gt(1e-7);

    Steering {
        drift: [drifts.select(drift_x, zero).to_array(), drifts.select(drift_z, zero).to_array()],
        quiet: crowd.quiet.to_array(),
        touching: touching.to_bitmask() as u8,
        drive: drive.store(),
        facing: Wide3::select(turning, turned, wanted).store(),
        push: push.store(),
        allowed: allowed.to_array(),
        pushed: crowd.pushed.to_bitmask() as u8,
        stacked: crowd.stacked.simd_gt(1.5).to_bitmask() as u8,
        turning: turning.to_bitmask() as u8,
    }
}
