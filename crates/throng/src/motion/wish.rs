//! Turns an agent's intent into a direction and a speed for this tick.

use glam::{IVec3, Vec2, Vec3, Vec3Swizzles};

use super::{Report, Scene};
use crate::agents::{Body, Flags, Gait, Group, GroupSettings, Pilot};
use crate::id::GoalId;
use crate::intent::{Intent, Status};
use crate::level::{Cell, Floor};
use crate::math::{Purpose, Random, clamp, lift, max, min, unit};
use crate::nav::{Airspace, Flow, Goal, Guide, Kind, Network, Request};

/// An agent stops at this share of its attack range from a target.
const STOP_RANGE: f32 = 0.6;
/// The most that aiming to one side of a goal may turn it, as a tangent. That makes a way at most 2% longer.
const MAX_AIM: f32 = 0.2;
/// The offset of its aim fades in over this many metres beyond its direct range.
const AIM_FADE: f32 = 10.0;
/// Nearing its stop, an agent covers this share of the distance left in a second, if its brakes allow.
const APPROACH: f32 = 6.0;
/// A loose disc of agents has a radius of this many of theirs, times the root of their number.
const PACKING: f32 = 1.15;

#[derive(Clone, Copy)]
pub(super) struct Wish {
    /// Of unit length, or zero.
    pub direction: Vec3,
    pub speed: f32,
    /// From the feet to the goal, and the length of that. Infinite with no goal.
    pub to_goal: Vec3,
    pub distance: f32,
    /// What its status is, unless the crowd or a wall says otherwise.
    pub status: Status,
    /// The flags of [`Flow`].
    pub bits: u8,
    /// Whether it will wish the same until a goal moves or the level changes.
    pub settled: bool,
    /// The cell that it walks or climbs on.
    pub cell: Option<Cell>,
}

impl Wish {
    pub const NONE: Self = Self {
        direction: Vec3::ZERO,
        speed: 0.0,
        to_goal: Vec3::ZERO,
        distance: f32::INFINITY,
        status: Status::Idle,
        bits: 0,
        settled: true,
        cell: None,
    };
}

#[inline(always)]
pub(super) fn wish(scene: &Scene, group: &Group, body: &Body, pilot: &Pilot, report: &mut Report) -> Wish {
    let settings = &group.settings;
    let cell = matches!(pilot.gait, Gait::Walk | Gait::Climb)
        .then(|| scene.level.cell_at(body.position, pilot.cell))
        .flatten();
    let goal = &scene.goals[pilot.goal];
    if !goal.enabled {
        return Wish { cell, ..Wish::NONE };
    }
    let flies = pilot.gait == Gait::Fly;
    let to_goal =
        if flies { goal.position.with_y(max(goal.position.y, goal.ground.y)) } else { goal.ground } - body.position;
    let distance = to_goal.length();
    let speed = if pilot.gait == Gait::Climb { settings.climb_speed } else { settings.speed };
    let wish = Wish { to_goal, distance, speed, cell, status: Status::Moving, ..Wish::NONE };
    let straight = || unit(if flies { to_goal } else { to_goal.with_y(0.0) });
    match pilot.intent {
        // Those that have arrived make room for more by closing up to a disc, and stay wherever in it they are.
        _ if body.flags.has(Flags::ARRIVED) && distance <= crowd_radius(settings, goal) => {
            return Wish { speed: 0.0, status: Status::Arrived, ..wish };
        }
        Intent::Field if pilot.gait != Gait::Fall => {}
        Intent::Direct if pilot.gait != Gait::Fall => return approach(scene, settings, goal, straight(), wish),
        _ => return Wish { speed: 0.0, status: Status::Idle, ..wish },
    }

    let network = &scene.nav.networks[group.graph];
    let guide = follow_field(scene, group, body, pilot, cell, report);
    let routed = guide.bits & Flow::NO_ROUTE == 0;
    let status = if routed { Status::Moving } else { Status::NoRoute };
    let wish = Wish { direction: guide.direction, bits: guide.bits, settled: guide.settled, status, ..wish };
    if guide.bits & (Flow::KNOWN | Flow::END) != Flow::KNOWN {
        return match (guide.bits & Flow::END != 0, routed) {
            (true, true) => approach(scene, settings, goal, straight(), wish),
            (true, false) => Wish { direction: straight(), speed: 0.0, ..wish },
            _ => improvise(scene, network, settings, body, pilot, &guide, straight(), wish),
        };
    }

    // Each agent aims to its own side of a far goal, in the open, so that a horde arrives as a front and not a line.
    let floor = cell.filter(|_| pilot.gait == Gait::Walk).map(|cell| scene.level.floor(cell));
    let in_the_open = (pilot.gait != Gait::Climb)
        & floor.is_none_or(|floor: &Floor| floor.wall == [0; 2])
        & (guide.bits & Flow::EDGE == 0);
    let fade =
        clamp((distance - settings.direct_range) * (1.0 / AIM_FADE), 0.0, 1.0) * f32::from(u8::from(in_the_open));
    let side = Random::new(scene.seed, Purpose::Aim, pilot.slot.into(), 0).signed();
    let aim = side * min(settings.aim_spread * fade / max(distance, 1.0), MAX_AIM);
    let Vec3 { x, y, z } = guide.direction;
    Wish { direction: Vec3::new(x - z * aim, y, z + x * aim), ..wish }
}

/// The radius of the loose disc that the agents which have arrived at `goal` fill.
#[inline]
pub(super) fn crowd_radius(group: &GroupSettings, goal: &Goal) -> f32 {
    group.radius * PACKING * (goal.arrived as f32 + 1.0).sqrt()
}

/// Reads the field, and asks for the tile if nobody has.
#[inline(always)]
fn follow_field(
    scene: &Scene,
    group: &Group,
    body: &Body,
    pilot: &Pilot,
    cell: Option<Cell>,
    report: &mut Report,
) -> Guide {
    let network = &scene.nav.networks[group.graph];
    let node =
        cell.map(Into::into).or_else(|| network.graph.node_of(scene.level, &group.settings, body.position, pilot));
    let Some(node) = node else { return Guide { waiting: false, settled: true, ..Guide::NONE } };
    let guide = network
        .field(body.order)
        .map_or(Guide::NONE, |field| field.follow(&network.graph, node, body.position, scene.tick));
    let request = Request { graph: group.graph as u16, order: body.order, chunk: node.chunk };
    if guide.unasked && report.requests.last() != Some(&request) {
        report.requests.push(request);
    }
    guide
}

/// Straight at the goal, slowing to a stop beside it.
#[inline(always)]
fn approach(scene: &Scene, group: &GroupSettings, goal: &Goal, direction: Vec3, wish: Wish) -> Wish {
    let stop =
        if goal.kind == Kind::Target { group.radius + goal.radius + group.attack_range * STOP_RANGE } else { 0.0 };
    let left = max(wish.distance - stop, 0.0);
    let speed = min(left * min(APPROACH, 0.5 / scene.dt), (2.0 * group.acceleration * left).sqrt());
    let there = goal.kind == Kind::Target && left <= group.attack_range * (1.0 - STOP_RANGE) + 0.1 * group.radius;
    Wish {
        direction,
        speed: min(wish.speed, speed),
        status: if there { Status::Arrived } else { Status::Moving },
        ..wish
    }
}

/// The wish of an agent whose field says nothing here: its tile is not built yet, or it is off its class's graph.
#[cold]
#[expect(clippy::too_many_arguments, reason = "the rare end of `wish`, kept out of line")]
fn improvise(
    scene: &Scene,
    network: &Network,
    group: &GroupSettings,
    body: &Body,
    pilot: &Pilot,
    guide: &Guide,
    straight: Vec3,
    wish: Wish,
) -> Wish {
    let guess = if guide.goal == GoalId::ANY { straight } else { guide.direction };
    let status = if guide.waiting { Status::WaitingForRoute } else { Status::Moving };
    let direction = match (pilot.gait, wish.cell) {
        (Gait::Fly, _) if guide.waiting => guess,
        (Gait::Fly, _) => {
            nearest_block(scene, network, body, body.position + Vec3::Y * group.height * 0.5).unwrap_or(straight)
        }
        (Gait::Walk, Some(cell)) => match scene.level.floor(cell).nearest_wall().filter(|_| !guide.waiting) {
            Some(wall) => lift(-wall.as_vec2().normalize(), 0.0),
            None => unit(guess.with_y(0.0)),
        },
        _ => return Wish { speed: 0.0, status, ..wish },
    };
    Wish { direction, status, ..wish }
}

/// The way for a flyer in a block that is partly solid: to an open block that it can see, and on from there.
fn nearest_block(scene: &Scene, network: &Network, body: &Body, middle: Vec3) -> Option<Vec3> {
    let air = Airspace::new(scene.level);
    let (own, mut best) = (air.block(middle), None);
    let mut least = f32::INFINITY;
    for offset in (0..27).map(|index| IVec3::new(index % 3, index / 3 % 3, index / 9) - 1) {
        let Some(node) = air.node(own + offset).filter(|&node| network.graph.has(node)) else { continue };
        let center = air.center(own + offset);
        let onward =
            network.field(body.order).map_or(Vec3::ZERO, |field| field.peek(&network.graph, node, center).direction);
        // A block whose flow leads on past this one is better than one that leads back here.
        let score = center.distance(middle) - 0.5 * air.side * onward.dot(unit(center - middle));
        if score < least && scene.level.is_clear(middle, center) {
            (best, least) = (Some(unit(center - middle)), score);
        }
    }
    best
}

/// `direction` on the ground plane at unit length, or zero if it is nearly upright.
#[inline(always)]
pub(super) fn flatten(direction: Vec3) -> Vec2 {
    let length = direction.xz().length();
    direction.xz() * if length > 0.1 { 1.0 / length } else { 0.0 }
}
