//! The way round agents that stand close together: to the nearer end of their block, or to the nearest free place
//! round a large target.

use glam::{Vec2, Vec3Swizzles};

use super::Scene;
use super::look::Looker;
use crate::agents::{Body, Flags, GroupSettings};
use crate::id::GoalId;
use crate::math::lift;

/// After this many looks on a detour, which is about twelve seconds, an agent goes straight on.
pub(super) const MOST_LOOKS: u8 = 96;
/// The most bodies by which a block is followed to either side, and by which a ring round a target is.
const BLOCK_STEPS: usize = 40;
const RING_STEPS: usize = 14;
/// The cosine of the widest turn, about 115°. One that is on its way along a block does not turn back for this.
const WIDEST: f32 = -0.42;
/// An attacker stands if it has less than this share of its speed.
const SLOW: f32 = 0.3;
/// The end of a block is passed at this many times the distance at which bodies touch.
const BERTH: f32 = 1.4;
/// In radii beyond where attackers stop: how deep their ring is, where one makes for a place in it, where it passes on
/// the way to that, and where it passes to go farther round.
const RING_DEPTH: f32 = 2.0;
const PLACE_OUTSIDE: f32 = 1.2;
const PASSING_OUTSIDE: f32 = 1.4;
const FLANKING_OUTSIDE: f32 = 5.4;

/// Holds whenever [`stands`] does.
#[inline(always)]
pub(super) fn may_stand(looker: &Looker, other: &Body) -> bool {
    other.wish == Vec2::ZERO || other.flags.has(Flags::ARRIVED) || (looker.is_closing_in && is_in_ring(looker, other))
}

#[inline(always)]
fn is_in_ring(looker: &Looker, other: &Body) -> bool {
    let ring = looker.stop + RING_DEPTH * looker.group.radius;
    (other.position.xz() - looker.body.position.xz()).distance_squared(looker.to_goal) < ring * ring
}

/// Whether `other` is staying where it is, and is not merely ahead of the looker at a point that they share.
#[inline(always)]
pub(super) fn stands(looker: &Looker, other: &Body, theirs: &GroupSettings) -> bool {
    let slow = SLOW * theirs.speed;
    if looker.is_closing_in && is_in_ring(looker, other) && other.velocity.length_squared() <= slow * slow {
        return true;
    }
    let shares_goal = other.order == looker.body.order && other.order.index() >= GoalId::FIRST;
    (other.wish == Vec2::ZERO || other.flags.has(Flags::ARRIVED)) && !shares_goal
}

/// The turn that takes an agent past the block which `first` is in, unless there is no way round. It keeps to the
/// side of its present `swerve` unless the other is much shorter.
pub(super) fn find(scene: &Scene, looker: &Looker, first: &Body, swerve: i8) -> Option<Vec2> {
    let position = looker.body.position.xz();
    if !looker.is_closing_in && is_among_standers(scene, looker, position + looker.to_goal) {
        return None;
    }
    let mut best = None;
    let mut shortest = f32::INFINITY;
    for side in [1.0, -1.0] {
        let Some(corner) = corner(scene, looker, first, side) else { continue };
        let way = corner - position;
        let turn = looker.local(way).normalize_or(Vec2::X);
        let is_kept = side * f32::from(swerve) > 0.0;
        let length = way.length() + way.distance(looker.to_goal) - f32::from(is_kept) * looker.group.radius;
        if length < shortest && (turn.x > WIDEST || (is_kept && !looker.is_closing_in)) {
            shortest = length;
            best = Some(turn);
        }
    }
    best
}

fn is_among_standers(scene: &Scene, looker: &Looker, point: Vec2) -> bool {
    let mut is_among = false;
    looker.others_near(
        scene,
        point,
        4.0 * looker.group.radius,
        |other| may_stand(looker, other),
        |other, theirs| {
            is_among |= stands(looker, other, theirs);
        },
    );
    is_among
}

/// The point to head for, to pass the block on the right if `side` is 1 and on the left if it is -1.
fn corner(scene: &Scene, looker: &Looker, first: &Body, side: f32) -> Option<Vec2> {
    let position = looker.body.position.xz();
    let radius = looker.group.radius;
    // Seen from the target, the looker's right is the other way round.
    let (pivot, turning) = if looker.is_closing_in { (position + looker.to_goal, -side) } else { (position, side) };
    let mut end = first;
    for _ in 0..if looker.is_closing_in { RING_STEPS } else { BLOCK_STEPS } {
        let from = end.position.xz();
        let end_radius = scene.groups[end.group].settings.radius;
        let mut next = end;
        let is_further = |other: &Body| {
            turning * (from - pivot).perp_dot(other.position.xz() - pivot) > 0.0 && may_stand(looker, other)
        };
        looker.others_near(scene, from, end_radius + 3.0 * radius, is_further, |other, theirs| {
            let too_narrow = end_radius + theirs.radius + 2.0 * radius;
            let is_beyond = turning * (next.position.xz() - pivot).perp_dot(other.position.xz() - pivot) > 0.0;
            if is_beyond && other.position.xz().distance(from) < too_narrow && stands(looker, other, theirs) {
                next = other;
            }
        });
        if turning * (first.position.xz() - pivot).perp_dot(next.position.xz() - pivot) < 0.0 {
            // The block goes more than half way round.
            return None;
        }
        if std::ptr::eq(next, end) {
            let outwards = (from - pivot).normalize_or_zero();
            let beside = from + outwards.perp() * (turning * (end_radius + radius) * BERTH);
            let corner = if looker.is_closing_in { round_the_ring(looker, beside - pivot, side) } else { beside };
            return has_room(scene, end, beside, radius).then_some(corner);
        }
        end = next;
    }
    None
}

/// Where to head to reach the place that lies `outwards` from the target, outside those who are round it already.
fn round_the_ring(looker: &Looker, outwards: Vec2, side: f32) -> Vec2 {
    let position = looker.body.position.xz();
    let place = looker.to_goal + outwards.normalize_or_zero() * (looker.stop + PLACE_OUTSIDE * looker.group.radius);
    if place.dot(outwards) < 0.0 {
        return position + place;
    }
    position + tangent(looker, side, PASSING_OUTSIDE) * place.length()
}

/// The turn that takes an agent on round its target, on the side of its `swerve`.
pub(super) fn farther_round(looker: &Looker, swerve: i8) -> Vec2 {
    looker.local(tangent(looker, if swerve < 0 { -1.0 } else { 1.0 }, FLANKING_OUTSIDE))
}

/// The direction that passes a target on `side`, that many `radii` outside those who are round it.
fn tangent(looker: &Looker, side: f32, radii: f32) -> Vec2 {
    let sine = ((looker.stop + radii * looker.group.radius) / looker.to_goal.length().max(1e-6)).min(1.0);
    looker.to_goal.normalize_or_zero().rotate(Vec2::new((1.0 - sine * sine).sqrt(), side * sine))
}

/// Whether no wall keeps a body of `radius` from being at `point`, beside `end`.
fn has_room(scene: &Scene, end: &Body, point: Vec2, radius: f32) -> bool {
    let level = scene.level;
    let beyond = point + (point - end.position.xz()).normalize_or_zero() * 0.5 * radius;
    let leads = |cell: crate::level::Cell| level.leads_straight(end.position, cell.index, lift(beyond, end.position.y));
    level.is_endless() || level.floor_under(end.position).is_some_and(leads)
}
