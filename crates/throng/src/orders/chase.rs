//! The chase: head for the ordered goal or the nearest target, straight if the way is clear and by field if not.

use glam::Vec3;

use super::Situation;
use crate::agents::{Body, Flags, Gait, GroupSettings, SteeringState};
use crate::id::GoalId;
use crate::intent::Intent;
use crate::level::{Cell, Crossing, Level};
use crate::nav::{Flow, Goal, Graph};

/// Whatever its direct range, an agent goes straight for the last stretch: this many metres before it stops.
const LAST_STRETCH: f32 = 1.5;
/// The height of the eyes, as a share of the body's.
const EYES: f32 = 0.75;

#[inline]
pub(super) fn choose(situation: &Situation, body: &Body, steering: &SteeringState) -> (GoalId, Intent) {
    let Situation { level, goals, .. } = situation;
    let group = &situation.groups[body.group];
    let settings = &group.settings;
    let unordered = body.order == GoalId::ANY;
    let range = if settings.target_range > 0.0 { settings.target_range } else { f32::MAX };
    let nearest = if body.flags.has(Flags::GONE | Flags::ASLEEP) || (unordered && !group.chases) {
        None
    } else if unordered {
        goals.best_hunted(
            settings.team,
            body.position,
            goals.range_beside(steering.goal, settings.team, body.position, range),
        )
    } else {
        goals[body.order].enabled.then_some(body.order)
    };
    let Some(nearest) = nearest else { return (GoalId::ANY, Intent::Hold) };
    if body.flags.has(Flags::HELD) {
        return (nearest, Intent::Hold);
    }

    let network = &situation.nav.networks[situation.groups.graph_for(group, steering.slot)];
    let is_direct = |goal: GoalId| is_direct(level, &network.graph, settings, body, steering, &goals[goal]);
    if is_direct(nearest) {
        return (nearest, Intent::Direct);
    }
    // The field that it follows knows which target is nearest by route, and has told it.
    let told = steering.intent == Intent::Field && steering.nav_cache.bits & Flow::KNOWN != 0;
    let is_peer = |goal: &Goal| goals.is_hunted(goal, settings.team) && goal.priority == goals[nearest].priority;
    let by_route = Some(steering.goal).filter(|&goal| unordered && told && is_peer(&goals[goal]));
    match by_route.filter(|&goal| goal != nearest) {
        Some(goal) => (goal, if is_direct(goal) { Intent::Direct } else { Intent::Field }),
        None => (nearest, Intent::Field),
    }
}

/// Whether `goal` is near, in sight, and really to be reached in a straight line.
fn is_direct(
    level: &Level,
    graph: &Graph,
    group: &GroupSettings,
    body: &Body,
    steering: &SteeringState,
    goal: &Goal,
) -> bool {
    if level.is_endless() || (steering.gait == Gait::Fly && level.is_flat()) {
        return true;
    }
    let aim = if steering.gait == Gait::Fly { goal.position.max(goal.ground) } else { goal.ground };
    let distance = aim.distance(body.position);
    let last_stretch = group.radius + goal.radius + group.attack_range + LAST_STRETCH;
    if distance > last_stretch && distance > group.direct_range {
        return false;
    }
    let is_open = |end: Cell| graph.is_open_between(level, level.frame.column(body.position), end.column);
    if steering.gait == Gait::Walk && graph.is_ready() && goal.floor.is_some_and(is_open) {
        return true;
    }
    let eyes = Vec3::Y * group.height * EYES;
    if distance > last_stretch && !level.in_sight(body.position + eyes, aim + eyes) {
        return false;
    }
    match steering.gait {
        Gait::Walk => graph.is_ready() && can_walk_straight(level, graph, group, body.position, steering, goal),
        Gait::Fly => {
            let side = (aim - body.position).cross(Vec3::Y).normalize_or_zero() * group.radius * 0.75;
            let lift = Vec3::Y * group.height * 0.5;
            let clear = |offset: Vec3| level.is_clear(body.position + lift + offset, aim + lift);
            clear(Vec3::ZERO) && (distance <= last_stretch || (clear(side) && clear(-side)))
        }
        Gait::Climb | Gait::Fall => false,
    }
}

fn can_walk_straight(
    level: &Level,
    graph: &Graph,
    group: &GroupSettings,
    from: Vec3,
    steering: &SteeringState,
    goal: &Goal,
) -> bool {
    let (frame, Some(end)) = (&level.frame, goal.floor) else { return false };
    let Some(start) = level.cell_at(from, steering.cell) else { return false };
    // Either end may be against a wall, and the body stops short of the goal.
    let slack = (group.radius * frame.scale) as i32 + 1;
    let at_an_end = |cell: Cell, end: Cell| (cell.column - end.column).abs().max_element() <= slack;
    // Across dearer ground than it must tread anyway, the field may know a cheaper way.
    let cost_of = |cell: Cell| graph.class.cost(level, cell, level.floor(cell));
    let cost = cost_of(start).min(cost_of(end));
    let is_plain = |cell: Cell| cost_of(cell) <= cost && !graph.class.is_tight(level.floor(cell));
    let has_room =
        |&cell: &Cell| at_an_end(cell, end) || (graph.has(cell.into()) && (is_plain(cell) || at_an_end(cell, start)));
    let mut line = Crossing::new(frame.flat(from), frame.flat(goal.ground));
    line.try_fold(start, |cell, (way, _)| level.step(cell, way).filter(has_room)) == Some(end)
}
