//! The part of a step that chases pointers, one agent at a time: reading its floor, and its field.

use fearless_simd::{Simd, mask32x8, prelude::*, u32x8};
use glam::{IVec2, IVec3, Vec3};
use smallvec::SmallVec;

use super::batch::ROWS_PER_BATCH;
use super::block::{Block, Lanes, State};
use super::{Report, Scene};
use crate::agents::{Body, Flags, Gait, NavCache, SteeringState};
use crate::id::GoalId;
use crate::intent::Intent;
use crate::level::{Cell, Floor};
use crate::math::lanes::{LANES, each};
use crate::math::{Direction, Purpose, Random, lift, prefetch_at, unit, vectorized};
use crate::nav::{Airspace, Flow, Flows, Network, Node, Request, step_towards};

/// A walker in a zone that does not admit it looks for a way out of up to this many steps.
const LOOKS_OUT: usize = 16;

impl Block {
    /// The cell that `lane` is on, if it walks or climbs.
    #[inline(always)]
    pub fn cell(&self, lane: usize, steering: &SteeringState) -> Option<Cell> {
        let column = IVec2::new(self.column[0][lane], self.column[1][lane]);
        let chunk =
            u32::try_from(self.chunk[lane]).ok().filter(|_| matches!(steering.gait, Gait::Walk | Gait::Climb))?;
        Some(Cell { column, chunk, index: steering.cell })
    }

    /// The lanes in which what the agent recalls is too old, so that [`Self::read_again`] must follow.
    #[inline(always)]
    pub fn stale<S: Simd>(&self, simd: S, scene: &Scene) -> Lanes {
        let is_old = (u32x8::load_array_ref(simd, &self.flow) >> 24).simd_lt(u32::from(NavCache::ONE_STEERING));

        ((is_old | self.escapes(simd, scene)) & !self.is(simd, Flags::GONE)).to_bitmask() as Lanes
    }

    #[inline(always)]
    fn escapes<S: Simd>(&self, simd: S, scene: &Scene) -> mask32x8<S> {
        u32x8::load_array_ref(simd, &self.stall).simd_ge(u32::from(scene.cadence.stall[0]))
    }

    /// Completes the state, once all have read what they must.
    #[inline(always)]
    pub fn read_nav_cache<S: Simd>(&mut self, simd: S, scene: &Scene) {
        let (will, none) = (u32x8::load_array_ref(simd, &self.will), u32x8::splat(simd, 0));
        let (gait, intent, recalled) = (will & 0xff, will >> 8 & 0xff, u32x8::load_array_ref(simd, &self.flow) >> 24);
        let goes = intent.simd_ne(Intent::Hold as u32) & gait.simd_ne(Gait::Fall as u32);
        let direct = intent.simd_ge(Intent::Direct as u32) | (recalled & u32::from(Flow::END)).simd_ne(0);
        let state = u32x8::load_array_ref(simd, &self.state)
            | (recalled & u32::from(Flow::FLAGS)) << State::FLOW_SHIFT
            | u32x8::splat(simd, State::WALKS) << gait
            | self.escapes(simd, scene).select(none + State::ESCAPING, none)
            | goes.select(direct.select(none + State::DIRECT, none + State::GUIDED), none);
        self.state = state.to_array();
    }

    /// Finds what a lane is to read, without waiting for it to come from memory.
    #[inline(always)]
    pub fn locate<'a>(&self, scene: &Scene<'a>, lane: usize, body: &Body, steering: &SteeringState) -> Reading<'a> {
        let cell = self.cell(lane, steering);
        let floor = cell.and_then(|cell| scene.level.chunks[cell.chunk as usize].locate(cell.index as usize));
        let follow_field = || {
            let network = scene.network_of(&scene.groups[body.group], steering.slot);
            let field = network.field(field_of(scene, body, steering))?;
            field.follow(cell.map(Node::from).or_else(|| flyer_node(scene, network, body, steering))?, scene.tick)
        };
        let flow = if steering.intent == Intent::Field { follow_field() } else { None };
        let (floor, slope) = floor.unwrap_or((&Floor::NONE, &[0; 2]));
        Reading { floor, slope, flow }
    }

    #[inline(always)]
    pub fn read_again(
        &mut self,
        scene: &Scene,
        lane: usize,
        reading: &Reading,
        (body, steering): (&Body, &mut SteeringState),
        report: &mut Report,
    ) {
        let (mut state, mut direction, mut bits) =
            (self.state[lane] & !u32::from(Flags::UNSETTLED), Direction::default(), 0);
        if let Some((flows, flow, settled)) = reading.flow {
            let flow =
                flow.copied().unwrap_or_else(|| Flow { direction: flows.straight(body.position), bits: flows.bits });
            (direction, bits) = (flow.direction, flow.bits & Flow::FLAGS);
            let leads_to = flows.goal(flow.bits);
            if body.order == GoalId::ANY && bits & Flow::KNOWN != 0 && *scene.goals[leads_to].aim.kind() > 0.0 {
                steering.goal = leads_to;
            }
            state |= u32::from(Flags::UNSETTLED) * u32::from(!settled);
        } else if steering.intent == Intent::Route && scene.steering_targets[steering.slot as usize].drops {
            bits = Flow::EDGE;
        }
        let mut steerings = scene.cadence.field_reads;
        if bits & Flow::PASSAGE == Flow::PASSAGE {
            report.boarding.push(steering.slot);
            (bits, steerings, state) = (bits & !Flow::PASSAGE, 0, state | u32::from(Flags::UNSETTLED));
        }
        if bits & Flow::KNOWN == 0 && steering.intent == Intent::Field && steering.gait != Gait::Fall {
            let waiting;
            (direction, waiting) = self.improvise(scene, lane, body, steering, reading.flow.is_none(), report);
            if waiting {
                (state, steerings) = (state | u32::from(Flags::UNSETTLED) | State::flow(Flow::WAITING), 0);
            }
        }
        if steering.stall >= scene.cadence.stall[0] {
            (direction, steerings) = (veer(scene, steering, direction), 0);
        }
        let (shape, runs) =
            (Floor { slope: *reading.slope, ..*reading.floor }.shape().to_le_bytes(), reading.floor.runs.to_le_bytes());
        let nav_cache = NavCache { shape, runs, direction, bits: bits | (steerings * NavCache::ONE_STEERING) };
        let [x, y, z] = direction.0.map(|part| part as u8);
        (self.state[lane], self.flow[lane]) = (state, u32::from_le_bytes([x, y, z, nav_cache.bits]));
        (self.shape[lane], self.runs[lane]) = (u32::from_le_bytes(shape), reading.floor.runs.into());
        steering.nav_cache = nav_cache;
    }

    /// Guides an agent whose field says nothing here: its tile is `unbuilt`, or it is off its class's graph. Returns
    /// the way, and whether it is waiting for that tile.
    #[cold]
    fn improvise(
        &self,
        scene: &Scene,
        lane: usize,
        body: &Body,
        steering: &SteeringState,
        unbuilt: bool,
        report: &mut Report,
    ) -> (Direction, bool) {
        let group = &scene.groups[body.group];
        let network = scene.network_of(group, steering.slot);
        let order = field_of(scene, body, steering);
        let (straight, field) = (scene.goals[steering.goal].ground - body.position, network.field(order));
        let awaited = network.graph.node_of(scene.level, &group.settings, body.position, steering).filter(|_| unbuilt);
        let mut guess = straight;
        if let Some(node) = awaited {
            let request =
                Request { graph: scene.groups.graph_for(group, steering.slot) as u16, order, chunk: node.chunk };
            if field.is_none_or(|field| !field.has_asked(node.chunk)) && report.requests.last() != Some(&request) {
                report.requests.push(request);
            }
            guess = field
                .and_then(|field| field.anchor(&network.graph, node))
                .map_or(straight, |anchor| anchor - body.position);
        }
        let direction = match (steering.gait, self.cell(lane, steering)) {
            (Gait::Fly, _) if unbuilt => guess,
            (Gait::Fly, _) => {
                nearest_block(scene, network, order, body.position + Vec3::Y * group.settings.height * 0.5)
                    .unwrap_or(straight)
            }
            (Gait::Walk, Some(cell))
                if !network.graph.class.permit.admits(scene.level.surface(cell.chunk, cell.index)) =>
            {
                let next = step_towards(scene.level, cell, LOOKS_OUT, |cell| network.graph.has(cell.into()));
                next.map_or(straight, |next| scene.level.position(next) - body.position).with_y(0.0)
            }
            (Gait::Walk, Some(cell)) => {
                let wall = scene.level.floor(cell).nearest_wall().filter(|_| !unbuilt);
                wall.map_or(guess.with_y(0.0), |wall| lift(-wall.as_vec2(), 0.0))
            }
            _ => Vec3::ZERO,
        };
        (Direction::new(unit(direction)), awaited.is_some())
    }
}

#[inline(always)]
fn field_of(scene: &Scene, body: &Body, steering: &SteeringState) -> GoalId {
    scene.goals.field_for(body.order, scene.groups[body.group].settings.team, steering.goal)
}

/// Where an agent's floor and flow are.
#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    floor: &'a Floor,
    slope: &'a [i8; 2],
    flow: Option<(&'a Flows, Option<&'a Flow>, bool)>,
}

/// Turns a stuck agent aside, the same way for the whole of one escape.
#[cold]
fn veer(scene: &Scene, steering: &SteeringState, direction: Direction) -> Direction {
    let began = scene.cadence.round.wrapping_sub(steering.stall.into());
    let aside = lift(Random::new(scene.seed, Purpose::Escape, steering.slot.into(), began).heading(), 0.0);
    Direction::new(unit(direction.get() + aside * 0.9))
}

#[inline(never)]
fn flyer_node(scene: &Scene, network: &Network, body: &Body, steering: &SteeringState) -> Option<Node> {
    network.graph.node_of(scene.level, &scene.groups[body.group].settings, body.position, steering)
}

/// The way for a flyer in a block that is partly solid: to an open block that it can see, and on from there.
fn nearest_block(scene: &Scene, network: &Network, order: GoalId, middle: Vec3) -> Option<Vec3> {
    let air = Airspace::new(scene.level);
    let (own, mut best, mut least) = (air.block(middle), None, f32::INFINITY);
    // Its own and the nearer ones first, which mostly rule out the rest.
    const AROUND: [u8; 27] =
        [13, 16, 12, 14, 4, 22, 10, 15, 17, 7, 25, 3, 5, 21, 23, 9, 11, 1, 19, 6, 8, 24, 26, 0, 2, 18, 20];
    for offset in AROUND.into_iter().map(i32::from).map(|index| IVec3::new(index % 3, index / 3 % 3, index / 9) - 1) {
        let center = air.center(own + offset);
        if center.distance_squared(middle) >= (least + 0.5 * air.side) * (least + 0.5 * air.side) {
            continue;
        }
        let Some(node) = air.node(own + offset).filter(|&node| network.graph.has(node)) else { continue };
        let onward =
            network.field(order).and_then(|field| field.peek(node, center)).map_or(Vec3::ZERO, |guide| guide.direction);
        // A block whose flow leads on past this one is better than one that leads back here.
        let score = center.distance(middle) - 0.5 * air.side * onward.dot(unit(center - middle));
        if score < least && scene.level.is_clear(middle, center) {
            (best, least) = (Some(center - middle), score);
        }
    }
    best
}

/// One for each stale row of a batch.
pub(super) type Readings<'a> = SmallVec<[Reading<'a>; ROWS_PER_BATCH]>;

/// Finds the floor and the flow of each of the `stale` rows, and starts to fetch them from memory.
#[inline(never)]
pub(super) fn locate_stale<'a>(
    scene: &Scene<'a>,
    blocks: &[Block],
    stale: u64,
    (bodies, steerings): (&[Body], &[SteeringState]),
    readings: &mut Readings<'a>,
) {
    readings.clear();
    for row in each(stale) {
        let reading = blocks[row / LANES].locate(scene, row % LANES, &bodies[row], &steerings[row]);
        prefetch_at(reading.floor);
        if let Some((_, Some(flow), _)) = reading.flow {
            prefetch_at(flow);
        }
        readings.push(reading);
    }
}

/// Reads the floor and the field again for the `stale` rows.
#[inline(never)]
pub(super) fn read_level_and_fields<S: Simd>(
    simd: S,
    scene: &Scene,
    blocks: &mut [Block],
    (stale, readings): (u64, &[Reading]),
    bodies: &[Body],
    steerings: &mut [SteeringState],
    report: &mut Report,
) {
    vectorized!(simd, {
        for (reading, row) in readings.iter().zip(each(stale)) {
            blocks[row / LANES].read_again(scene, row % LANES, reading, (&bodies[row], &mut steerings[row]), report);
        }
    })
}
