//! What a step came to: the agent's status and flags, and whether it has arrived, is stuck or may rest.

use glam::{Vec3, Vec3Swizzles};

use super::wish::{Wish, crowd_radius};
use super::{Mover, Report, Scene};
use crate::agents::{Body, Flags, Gait};
use crate::id::GoalId;
use crate::intent::Status;
use crate::math::{clamp, floor, max};
use crate::nav::{Flow, Goal, Kind};

/// With room for less than this share of its speed, an agent is blocked by the crowd.
const BLOCKED: f32 = 0.3;
/// Making less than this share of its speed along its wish, it is making no headway.
const HEADWAY: f32 = 0.1;
/// Under this share of its top speed it is quiet, within these limits in metres a second.
const QUIET: f32 = 0.025;
const QUIET_SPEEDS: [f32; 2] = [0.01, 0.25];
/// An agent has got somewhere if it is more than this many steps of its mark from it.
const MARK_STEPS: f32 = 4.0;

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
    let on_errand = (goal.kind == Kind::Point) & (wish.status == Status::Moving) & !mover.body.flags.has(Flags::ARRIVED);
    if on_errand && has_arrived(scene, mover, wish, goal, blocked | stalled)
    {
        report.arrivals.push(mover.pilot.slot);
    }

    let wants_to_move = (wish.speed >= 2.0 * quiet_speed(settings.speed)) & (wish.status != Status::Arrived);
    let trying = (wants_to_move & !blocked & (wish.status != Status::WaitingForRoute) & !mover.body.flags.has(Flags::ARRIVED)) | (mover.pilot.gait == Gait::Fall);
    mover.pilot.stall += u16::from(trying | mover.escaping);
    if mover.pilot.stall == 1 || mover.pilot.stall >= scene.timing.stall[0] || !(wants_to_move | trying) {
        check_headway(scene, mover, wish, trying, report);
    }

    let (pilot, flags, stuck) = (&mut *mover.pilot, mover.body.flags, scene.timing.stall[0]);
    pilot.status = if blocked & (wish.status == Status::Moving) { Status::Blocked } else { wish.status };
    if !(still | (pilot.stall >= stuck) | (pilot.gait == Gait::Fall) | flags.has(Flags::ASLEEP | Flags::HELD | Flags::ARRIVED)) {
        mover.body.quiet = 0;
        return;
    }
    pilot.status = match () {
        () if pilot.gait == Gait::Fall => Status::Falling,
        () if flags.has(Flags::ARRIVED) && !flags.has(Flags::ASLEEP | Flags::HELD) => Status::Arrived,
        () if pilot.stall >= stuck => Status::Stuck,
        () if flags.has(Flags::ASLEEP) => Status::Asleep,
        () if flags.has(Flags::HELD) => Status::Held,
        () => pilot.status,
    };
    report.stuck += u32::from(pilot.status == Status::Stuck);

    let content = blocked || !wants_to_move || flags.has(Flags::ARRIVED);
    // Arrival spreads back through a queue from agent to agent, so none may rest before it has.
    let may_rest = scene.resting_enabled && !(on_errand && goal.arrived > 0);
    let upright = pilot.gait != Gait::Walk || pilot.up == crate::math::Direction::UP;
    let quiet = still && content && wish.settled && !turning && upright && pilot.gait != Gait::Fall;
    mover.body.quiet = if quiet { mover.body.quiet.saturating_add(1) } else { 0 };
    let sleeps = flags.has(Flags::ASLEEP) && pilot.gait != Gait::Fall;
    if sleeps || (may_rest && mover.body.quiet >= scene.timing.rest) {
        // One that is out of every target's range is woken by the target coming near, and needs no watching.
        let seeks = mover.body.order != GoalId::ANY || (settings.chases && settings.target_range == 0.0);
        let watches = !flags.has(Flags::ASLEEP | Flags::ARRIVED) && (seeks || pilot.goal != GoalId::ANY);
        report.settled.push((pilot.slot, watches));
    }
}

/// Marks where a stall began. At its limit, ends it if the agent has got anywhere since; and if it has not even after
/// an escape, and has no field to lead it, reports it lost.
fn check_headway(scene: &Scene, mover: &mut Mover, wish: &Wish, trying: bool, report: &mut Report) {
    let (pilot, settings, [stuck, freed]) = (&mut *mover.pilot, &mover.group.settings, scene.timing.stall);
    if !trying && !mover.escaping {
        pilot.stall = 0;
        return;
    }
    let speed = if pilot.gait == Gait::Climb { settings.climb_speed.min(settings.speed) } else { settings.speed };
    let progress = clamp(speed * 0.25, 0.01, 2.0 * settings.radius);
    let here = (mover.body.position * (MARK_STEPS / progress)).to_array().map(|part| floor(part) as u8);
    let moved = (0..3).any(|axis| f32::from(here[axis].wrapping_sub(pilot.mark[axis]) as i8).abs() > MARK_STEPS);
    if pilot.stall >= freed && !moved {
        let unguided = wish.bits & (Flow::KNOWN | Flow::SQUEEZED) != Flow::KNOWN && wish.cell.is_some();
        report.lost.extend((unguided || pilot.gait == Gait::Fall).then_some(pilot.slot));
    }
    if pilot.stall == 1 || pilot.stall >= freed || (pilot.stall == stuck && moved) {
        (pilot.stall, pilot.mark) = (2, here);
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
    let disc = crowd_radius(settings, goal);
    // A point beside a wall is as near as the body can come to it.
    let disc = if held_up { disc + settings.radius + scene.level.frame.cell } else { disc };
    if wish.distance <= disc {
        return scene.level.is_clear(body.position + waist, body.position + wish.to_goal + waist);
    }
    let given_up = wish.distance <= 1.5 * disc || body.quiet >= scene.timing.rest / 2 || mover.pilot.stall >= scene.timing.stall[0];
    if !held_up || !given_up || goal.arrived == 0 {
        return false;
    }
    let (reach, mut touches) = (2.5 * settings.radius, false);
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
