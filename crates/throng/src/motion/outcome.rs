//! What a step came to: the agent's status and flags, and whether it has arrived, is stuck or may rest.

use glam::{Vec3, Vec3Swizzles};

use super::wish::Wish;
use super::{Mover, Report, Scene};
use crate::agents::{Body, Flags, Gait};
use crate::id::GoalId;
use crate::intent::Status;
use crate::math::{clamp, max};
use crate::nav::{Flow, Goal, Kind};

/// With room for less than this share of its speed, an agent is blocked by the crowd.
const BLOCKED: f32 = 0.3;
/// Making less than this share of its speed along its wish, it is making no headway.
const HEADWAY: f32 = 0.1;
/// Under this share of its top speed it is quiet, within these limits in metres a second.
const QUIET: f32 = 0.05;
const QUIET_SPEEDS: [f32; 2] = [0.01, 0.25];
/// Agents ordered to a point have arrived within the root of their number times this many radii: a loose disc.
const PACKING: f32 = 1.15;

/// The speed under which an agent with a top speed of `speed` counts as still.
#[inline(always)]
pub(super) fn quiet_speed(speed: f32) -> f32 {
    clamp(speed * QUIET, QUIET_SPEEDS[0], QUIET_SPEEDS[1])
}

/// `allowed` is the speed that the crowd left room for, and `turning` whether it has yet to face the way it wants.
#[inline(always)]
pub(super) fn conclude(
    scene: &Scene,
    mover: &mut Mover,
    wish: &Wish,
    allowed: f32,
    turning: bool,
    report: &mut Report,
) {
    let (settings, goal) = (&mover.group.settings, &scene.goals[mover.pilot.goal]);
    let blocked = allowed < BLOCKED * wish.speed;
    let stalled =
        !blocked & (mover.body.velocity.dot(wish.direction) < HEADWAY * wish.speed) & (wish.status != Status::Arrived);
    let still = mover.body.velocity.length_squared() < quiet_speed(settings.speed) * quiet_speed(settings.speed);

    let in_reach = wish.distance
        <= settings.radius + goal.radius + settings.attack_range + settings.height + goal.position.y - goal.ground.y
            + 1.0;
    mover.body.flags.set(Flags::ATTACKING, (goal.kind == Kind::Target) & in_reach && can_attack(scene, mover, goal));
    if goal.kind == Kind::Point
        && wish.status == Status::Moving
        && has_arrived(scene, mover, wish, goal, blocked | stalled)
    {
        report.arrivals.push(mover.pilot.slot);
    }

    let (pilot, flags) = (&mut *mover.pilot, mover.body.flags);
    pilot.status = if blocked & (wish.status == Status::Moving) { Status::Blocked } else { wish.status };
    let usual = !(stalled
        | still
        | mover.escaping
        | (pilot.gait == Gait::Fall)
        | flags.has(Flags::ASLEEP | Flags::HELD | Flags::ARRIVED));
    if usual {
        (pilot.quiet, pilot.stall) = (0, pilot.stall.saturating_sub(1));
        return;
    }

    // A stall counts double, so that going to and fro on one spot adds up too. Past the limit it times the escape.
    let [stuck, freed] = scene.timing.stall;
    let stalled = (stalled && wish.status != Status::WaitingForRoute)
        || (pilot.gait == Gait::Fall && mover.body.velocity.y.abs() < 0.01);
    pilot.stall = if mover.escaping || stalled { pilot.stall + 2 } else { pilot.stall.saturating_sub(1) };
    if pilot.stall >= freed {
        pilot.stall = 0;
        if pilot.gait == Gait::Fall || wish.bits & (Flow::KNOWN | Flow::SQUEEZED) != Flow::KNOWN && wish.cell.is_some()
        {
            report.lost.push(pilot.slot);
        }
    }
    pilot.status = match () {
        () if pilot.stall >= stuck => Status::Stuck,
        () if pilot.gait == Gait::Fall => Status::Falling,
        () if flags.has(Flags::ASLEEP) => Status::Asleep,
        () if flags.has(Flags::HELD) => Status::Held,
        () if flags.has(Flags::ARRIVED) => Status::Arrived,
        () => pilot.status,
    };
    report.stuck += u32::from(pilot.status == Status::Stuck);

    let content = blocked || wish.speed < 2.0 * quiet_speed(settings.speed) || wish.status == Status::Arrived;
    let upright = pilot.gait != Gait::Walk || pilot.up == crate::math::Direction::UP;
    let quiet = still && content && wish.settled && !turning && upright && pilot.gait != Gait::Fall;
    pilot.quiet = if quiet { pilot.quiet.saturating_add(1) } else { 0 };
    let sleeps = flags.has(Flags::ASLEEP) && pilot.gait != Gait::Fall;
    if sleeps || (scene.resting_enabled && pilot.quiet >= scene.timing.rest) {
        // One that is out of every target's range is woken by the target coming near, and needs no watching.
        let seeks = mover.body.order != GoalId::ANY || (settings.chases && settings.target_range == 0.0);
        let watches = !flags.has(Flags::ASLEEP | Flags::ARRIVED) && (seeks || pilot.goal != GoalId::ANY);
        report.settled.push((pilot.slot, watches));
    }
}

/// Whether the target is within attack range of the body, with nothing solid between.
#[cold]
fn can_attack(scene: &Scene, mover: &Mover, goal: &Goal) -> bool {
    let (settings, feet) = (&mover.group.settings, mover.body.position);
    let waist = Vec3::Y * settings.height * 0.5;
    let from = if mover.pilot.gait == Gait::Climb { feet } else { feet + waist };
    let to = goal.position.with_y(max(goal.position.y, goal.ground.y + 0.5 * scene.level.settings.min_headroom));
    goal.enabled
        && crate::spatial::distance_to_body(goal.position, feet, settings) <= goal.radius + settings.attack_range
        && scene.level.is_clear(from, to)
}

/// Whether an agent ordered to a point is there: within the disc that those before it fill, or held up by one of them.
#[inline]
fn has_arrived(scene: &Scene, mover: &Mover, wish: &Wish, goal: &Goal, held_up: bool) -> bool {
    let (settings, body) = (&mover.group.settings, &*mover.body);
    let waist = Vec3::Y * 0.5 * scene.level.settings.min_headroom;
    let disc = settings.radius * max(PACKING * (goal.arrived as f32).sqrt(), 1.0);
    // A point beside a wall is as near as the body can come to it.
    let disc = if held_up { disc + settings.radius + scene.level.frame.cell } else { disc };
    if wish.distance <= disc {
        return scene.level.is_clear(body.position + waist, body.position + wish.to_goal + waist);
    }
    if !held_up || goal.arrived == 0 || body.velocity.dot(wish.direction) > HEADWAY * wish.speed {
        return false;
    }
    let (reach, mut touches) = (2.0 * settings.radius + 0.05, false);
    let mut look = |other: &Body| {
        let ahead = (other.position - body.position).dot(wish.direction) > 0.0;
        touches |= other.order == body.order
            && other.flags.has(Flags::ARRIVED)
            && ahead
            && other.position.distance(body.position) < reach;
    };
    scene.grid.near(scene.bodies, body.position.xz(), reach, |row| look(&scene.bodies[row]));
    scene.resting.near(body.position.xz(), reach, false, |bucket, _| bucket.bodies.iter().for_each(&mut look));
    touches
}
