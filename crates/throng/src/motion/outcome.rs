//! What an eventful step came to: whether the agent attacks, has arrived, is stuck or may rest.

use glam::{Vec3, Vec3Swizzles};

use super::block::{Block, State};
use super::blockade::report_guard;
use super::{Report, Scene, travel};
use crate::agents::{Body, Flags, Gait, GroupSettings, SteeringState};
use crate::id::GoalId;
use crate::intent::{BOARDING, Intent, Status, crowd};
use crate::level::Crossing;
use crate::math::{Direction, Purpose, Random, clamp, floor, max};
use crate::nav::{Flow, Goal, Kind};
use crate::spatial::distance_to_body;

/// An agent has got somewhere if it is more than this many steps of its mark from it.
const MARK_STEPS: f32 = 4.0;
/// With nothing in its way and a point to itself, it has arrived within this many radii.
const EXACTLY: f32 = 0.3;
/// A slow agent looks for a wall this many cells beyond its own body.
const LOOK_AHEAD: usize = 3;
const SHOVED: u8 = 1;
/// One that stands is jostled from the root of this many metres a second on.
const JOSTLED: f32 = 1e-4;
/// How many times a second a pedestrian that stands in a crowd looks whether it is wedged.
const UNWEDGING: f32 = 1.0;

/// What the lanes found out about one agent.
pub(super) struct Outcome<'a> {
    pub block: &'a Block,
    pub lane: usize,
    /// The least [`Body::quiet`] of itself and those that it touches, before this step.
    pub quiet: u8,
    /// The crowd left it next to no room.
    pub blocked: bool,
    /// It made no headway, for whatever reason.
    pub held_up: bool,
    pub still: bool,
    /// It has somewhere to go.
    pub wants: bool,
    /// It has, and neither the crowd nor a missing tile explains it if it does not get there.
    pub trying: bool,
    /// Its target may be within attack range.
    pub in_reach: bool,
    /// It is time to take stock of its move order.
    pub reviews: bool,
}

impl Outcome<'_> {
    #[inline(never)]
    pub fn apply(&self, scene: &Scene, body: &mut Body, steering: &mut SteeringState, report: &mut Report) {
        let (group, goal) = (&scene.groups[body.group].settings, &scene.goals[steering.goal]);
        let (block, lane, falls) = (self.block, self.lane, steering.gait == Gait::Fall);
        travel::tip(scene, body.position, steering);
        if body.flags.has(Flags::KNOCKED) {
            let carried = steering.kinematics.drive.length() > block.speed[lane] + block.traits.still_speed()[lane];
            body.flags.set(Flags::KNOCKED, carried || falls);
        }
        let reaches = self.in_reach && attacks(scene, body, steering, report);
        body.flags
            .set(Flags::ATTACKING, reaches || (steering.goal == GoalId::ENEMY && block.has(lane, Flags::ATTACKING)));
        let has_move_order = (steering.goal == GoalId::OWN
            || (goal.kind == Kind::Point && body.order == steering.goal))
            && (matches!(steering.status, Status::Moving | Status::Blocked)
                || (steering.status == Status::NoRoute && goal.radius > 0.0))
            && !body.flags.has(Flags::ARRIVED);
        if has_move_order && !falls && self.has_arrived(scene, group, body, steering) {
            report.arrivals.push(steering.slot);
        } else if has_move_order && steering.status == Status::NoRoute && self.quiet + 1 >= scene.cadence.rest {
            // Its field has brought it as near as it can, and that is short of the goal's edge.
            report.strays.push(steering.slot);
        } else if steering.intent == Intent::Route
            && steering.gait == Gait::Walk
            && self.is_astray(scene, group, body, steering)
        {
            report.strays.push(steering.slot);
        } else if self.reviews && block.unmet[lane] > 0.0 && block.goal.pace()[lane] > 0.0 {
            report.crowded.push(steering.slot);
        }

        // A crowd cannot all reach the one cell at which a link starts.
        if self.held_up && steering.intent == Intent::Field {
            let graph = &scene.network_of(&scene.groups[body.group], steering.slot).graph;
            report.boarding.extend(
                graph.has_passage_near(scene.level, body.position, BOARDING * group.radius).then_some(steering.slot),
            );
        }
        self.check_headway(scene, group, body, steering, report);
        if body.has_mark(Body::BRACED) {
            // One that holds a post never stalls, so its mark is free to say that it was shoved.
            let was_shoved = steering.mark[0] == SHOVED;
            if body.flags.has(Flags::PUSHED | Flags::KNOCKED) {
                steering.mark[0] = SHOVED;
            } else if was_shoved && self.still && !falls {
                steering.mark[0] = 0;
                report.displaced.push(steering.slot);
            }
        }

        let flags = body.flags;
        if steering.think == 0 && !self.wants && flags.has(Flags::ROUTED) && body.velocity.length_squared() > JOSTLED {
            report.jostled.push(steering.slot);
        }
        steering.status = if falls {
            Status::Falling
        } else if flags.has(Flags::ASLEEP) {
            Status::Asleep
        } else if flags.has(Flags::HELD) {
            Status::Held
        } else if flags.has(Flags::ARRIVED) && (self.blocked || !self.wants) && !flags.has(Flags::STRANDED) {
            Status::Arrived
        } else if steering.stall >= scene.cadence.stall[0] {
            Status::Stuck
        } else {
            steering.status
        };
        report.stuck += u32::from(steering.status == Status::Stuck);

        let content = self.blocked || !self.wants || flags.has(Flags::ARRIVED);
        let poised = block.turning >> lane & 1 == 0 && (steering.gait != Gait::Walk || steering.up == Direction::UP);
        if self.still && content && poised && !falls {
            body.quiet = match block.has(lane, Flags::UNSETTLED) {
                // It may not rest yet, and is no stir either. Those that it woke would need their tiles built in turn.
                true => self.quiet.min(scene.cadence.rest.saturating_sub(2)),
                false => (self.quiet + 1).min(scene.cadence.rest),
            };
        }
        // People shove too gently to break an arch at a door, so one of them works itself free.
        if group.time_gap > 0.0 && self.still && steering.status == Status::Blocked {
            let chance = Random::new(scene.seed, Purpose::Part, steering.slot.into(), scene.tick).share();
            let is_due = chance < UNWEDGING * scene.cadence.seconds || body.quiet >= scene.cadence.rest;
            if is_due && is_wedged(scene, group, body) {
                body.quiet = 0;
                steering.stall = scene.cadence.stall[0] + 1;
            }
        }
        // Arrival spreads back through a queue from agent to agent, so none may rest before it has.
        let may_rest = scene.resting_enabled && !(has_move_order && scene.goals[body.order].arrived > 0);
        if (flags.has(Flags::ASLEEP) && !falls) || (may_rest && body.quiet >= scene.cadence.rest) {
            // One that is out of every target's range is woken by the target coming near, and needs no watching.
            let seeks = body.order != GoalId::ANY || (scene.groups[body.group].chases && group.target_range == 0.0);
            let done = flags.has(Flags::ASLEEP | Flags::ROUTED)
                || (flags.has(Flags::ARRIVED) && steering.status == Status::Arrived);
            let watches = !done && (seeks || steering.goal != GoalId::ANY);
            report.settled.push((steering.slot, watches));
            if steering.status == Status::Blocked {
                report_guard(scene, body, steering.slot, report);
            }
        }
    }

    /// Marks where a stall began. At its limit, ends it if the agent has got anywhere since; and if it has not even
    /// after an escape, and has no field to lead it, reports it lost.
    fn check_headway(
        &self,
        scene: &Scene,
        group: &GroupSettings,
        body: &mut Body,
        steering: &mut SteeringState,
        report: &mut Report,
    ) {
        let ([stuck, freed], in_a_crowd) = (scene.cadence.stall, self.block.carry[self.lane] > 0.0);
        // Jostled out of the crowd that it had settled for, one with no route closes up again.
        if !in_a_crowd && !self.still && !body.flags.has(Flags::ARRIVED) {
            body.flags.set(Flags::RESIGNED, false);
        }
        if !self.wants && !self.trying && steering.stall < stuck {
            steering.stall = 0;
        }
        if steering.stall != 1 && steering.stall < stuck {
            return;
        }
        let speed = if steering.gait == Gait::Climb { group.climb_speed.min(group.speed) } else { group.speed };
        let progress = clamp(speed * self.block.pace[self.lane].min(1.0) * 0.25, 0.01, 2.0 * group.radius);
        let here = (body.position * (MARK_STEPS / progress)).to_array().map(|part| floor(part) as u8);
        let steps =
            (0..3).map(|axis| (here[axis].wrapping_sub(steering.mark[axis]) as i8).unsigned_abs()).max().unwrap_or(0);
        // One that could only get a little nearer to where it need not be is not stuck, and settles for where it is.
        let is_hemmed_in = in_a_crowd || self.block.unmet[self.lane] > 0.0;
        let may_resign = (body.flags.has(Flags::ARRIVED) || (body.flags.has(Flags::STRANDED) && is_hemmed_in))
            && steering.gait != Gait::Fall;
        let moved = f32::from(steps) > if may_resign { 1.0 } else { MARK_STEPS };
        if may_resign && steering.stall == stuck && !moved {
            body.flags.set(Flags::RESIGNED, true);
            steering.stall = 0;
        }
        if steering.stall >= freed && !moved {
            let guided = self.block.has(self.lane, State::flow(Flow::KNOWN))
                && !self.block.has(self.lane, State::flow(Flow::SQUEEZED));
            if steering.gait == Gait::Fall || (!guided && steering.gait != Gait::Fly) {
                report.lost.push(steering.slot);
            }
        }
        if steering.stall == 1 || steering.stall >= freed || (steering.stall == stuck && moved) {
            (steering.stall, steering.mark) = (2, here);
        }
    }

    /// Whether a wall is between an agent and where its route leads next, or it is stuck for any other reason.
    fn is_astray(&self, scene: &Scene, group: &GroupSettings, body: &Body, steering: &SteeringState) -> bool {
        let (level, target) = (scene.level, &scene.steering_targets[steering.slot as usize]);
        let walled = || {
            let cell = level.cell_at(body.position, steering.cell)?;
            let line = Crossing::new(level.frame.flat(body.position), level.frame.flat(target.aim.spot()));
            let mut line = line.take(LOOK_AHEAD + (2.0 * group.radius * level.frame.scale) as usize);
            Some(line.try_fold(cell, |cell, (way, _)| level.step(cell, way)).is_none())
        };
        let stuck = steering.stall == scene.cadence.stall[1] - 1 && !body.flags.has(Flags::ARRIVED);
        stuck || (self.reviews && self.wants && !target.drops && walled() == Some(true))
    }

    /// Whether an agent sent to a point is there: in the disc that those before it fill, or held up by one of them.
    fn has_arrived(&self, scene: &Scene, group: &GroupSettings, body: &Body, steering: &SteeringState) -> bool {
        let (distance, direction) = (self.block.distance[self.lane], self.block.direction.get(self.lane));
        let (goal, own) = (&scene.goals[body.order], &scene.steering_targets[steering.slot as usize].aim);
        let aim = if steering.goal == GoalId::OWN { own } else { &goal.aim };
        let radii = if body.flags.has(Flags::ONWARD) {
            // A whole party turns for its next stop without each going to the very middle.
            *own.crowd()
        } else if body.order == GoalId::OWN && *aim.radius() == 0.0 && !self.held_up {
            EXACTLY
        } else {
            crowd(goal.arrived + 1)
        };
        // A point beside a wall is as near as the body can come to it.
        let disc = group.radius * radii
            + if body.flags.has(Flags::STRANDED) {
                group.radius + 0.5 * aim.radius() + scene.level.frame.cell * scene.level.settings.flight_factor as f32
            } else if self.held_up {
                group.radius + scene.level.frame.cell.min(group.radius)
            } else {
                0.0
            };
        let waist = Vec3::Y * 0.5 * scene.level.settings.min_headroom;
        let flies_over = steering.gait == Gait::Fly && !scene.level.has_height();
        let in_solid = *aim.radius() > 0.0 && goal.floor.is_none();
        let in_view = || flies_over || in_solid || scene.level.is_clear(body.position + waist, aim.spot() + waist);
        if !aim.is_on_the_way() && distance <= disc + aim.radius() && in_view() {
            return true;
        }
        let distance = goal.ground.distance(body.position) - goal.radius;

        let given_up =
            distance <= 2.0 * disc || self.quiet >= scene.cadence.rest / 2 || steering.stall >= scene.cadence.stall[0];
        if !self.held_up || !given_up || goal.arrived == 0 {
            return false;
        }
        let (reach, mut touches) = (2.5 * group.radius, false);
        let look = |other: &Body| {
            let offset = other.position - body.position;
            let ahead = offset.dot(direction) > 0.0 && offset.length() < reach;
            touches |= other.order == body.order && other.flags.has(Flags::ARRIVED) && ahead;
        };
        visit_near(scene, body, reach, look);
        touches
    }
}

/// Shows `look` each agent, moving or resting, that may be within `reach` of `body`.
#[inline(always)]
fn visit_near(scene: &Scene, body: &Body, reach: f32, mut look: impl FnMut(&Body)) {
    scene.grid.near(scene.bodies, body.position.xz(), reach, |row| look(&scene.bodies[row]));
    scene.resting.near(body.position.xz(), reach, false, |bucket, _| bucket.bodies.iter().for_each(&mut look));
}

/// Whether those in an agent's way press against it, and none is one that it queues behind.
#[cold]
fn is_wedged(scene: &Scene, group: &GroupSettings, body: &Body) -> bool {
    let (reach, mut presses, mut queues) = (3.0 * group.radius, false, false);
    let look = |other: &Body| {
        let offset = other.position - body.position;
        if offset.length() < reach && offset.xz().dot(body.wish) > 0.25 * offset.length() {
            let stays = other.is_firm() || other.flags.has(Flags::ARRIVED);
            presses = true;
            queues |= stays || offset.xz().dot(other.wish) >= 0.0;
        }
    };
    visit_near(scene, body, reach, look);
    presses && !queues && !body.flags.has(Flags::ARRIVED | Flags::STRANDED)
}

/// Whether an agent has the target that it chases in range. If so, it is reported to attack or to be collected.
pub(super) fn attacks(scene: &Scene, body: &Body, steering: &SteeringState, report: &mut Report) -> bool {
    let (group, goal) = (&scene.groups[body.group], &scene.goals[steering.goal]);
    let reaches = goal.kind == Kind::Target && can_attack(scene, &group.settings, body.position, steering.gait, goal);
    if reaches && (group.settings.pickup || group.is_armed()) {
        report.attackers.push(steering.slot);
    }
    reaches
}

/// Whether the target is within attack range of the body, with nothing solid between.
fn can_attack(scene: &Scene, group: &GroupSettings, feet: Vec3, gait: Gait, goal: &Goal) -> bool {
    let from = if gait == Gait::Climb { feet } else { feet + Vec3::Y * group.height * 0.5 };
    let to = goal.position.with_y(max(goal.position.y, goal.ground.y + 0.5 * scene.level.settings.min_headroom));
    distance_to_body(goal.position, feet, group) <= goal.radius + group.attack_range
        && scene.level.can_hit(from, to, goal.radius)
}
