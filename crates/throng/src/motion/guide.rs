//! The part of a step that chases pointers, one agent at a time: reading its floor, and its field.

use glam::{IVec2, IVec3, Vec3};

use super::block::{Block, State};
use super::{Report, Scene};
use crate::agents::{Body, Flags, Gait, Pilot};
use crate::id::GoalId;
use crate::intent::Intent;
use crate::level::{Cell, Floor};
use crate::math::{Purpose, Random, lift, unit};
use crate::nav::{Airspace, Flow, Network, Node, Request};

impl Block {
    /// The cell that `lane` is on, if it walks or climbs.
    #[inline(always)]
    pub fn cell(&self, lane: usize, pilot: &Pilot) -> Option<Cell> {
        let column = IVec2::new(self.column[0][lane], self.column[1][lane]);
        let chunk = u32::try_from(self.chunk[lane]).ok().filter(|_| matches!(pilot.gait, Gait::Walk | Gait::Climb))?;
        Some(Cell { column, chunk, index: pilot.cell })
    }

    /// What it reads for an agent that does not walk is never used.
    #[inline(always)]
    pub fn read_floor(&mut self, scene: &Scene, lane: usize, pilot: &Pilot) {
        let floors = scene.level.chunks.get(self.chunk[lane] as usize).map_or(&[][..], |chunk| &chunk.floors);
        let floor = floors.get(pilot.cell as usize).unwrap_or(&Floor::NONE);
        (self.height[lane], self.shape[lane], self.runs[lane]) = (floor.height, floor.shape(), floor.runs.into());
    }

    #[inline(always)]
    pub fn guide(&mut self, scene: &Scene, lane: usize, body: &Body, pilot: &Pilot, report: &mut Report) {
        let escaping = pilot.stall >= scene.timing.stall[0];
        let mut state =
            u32::from(body.flags.0) | State::WALKS << pilot.gait as u32 | (State::ESCAPING * u32::from(escaping));
        self.slot[lane] = pilot.slot;
        let cell = self.cell(lane, pilot);
        let mut direction = Vec3::ZERO;
        if pilot.intent == Intent::Field && pilot.gait != Gait::Fall && !body.flags.has(Flags::GONE) {
            let network = &scene.nav.networks[scene.groups[body.group].graph];
            let node = cell.map(Node::from).or_else(|| flyer_node(scene, network, body, pilot));
            let read = node.and_then(|node| network.field(body.order)?.follow(node, body.position, scene.tick));
            let (bits, settled);
            (direction, bits, settled) = read.unwrap_or((Vec3::ZERO, 0, false));
            state |= State::flow(bits) | (State::UNSETTLED * u32::from(!settled));
            state |= if bits & Flow::END == 0 { State::GUIDED } else { State::DIRECT };
            if bits & Flow::KNOWN == 0 {
                self.state[lane] = state;
                return self.improvise(scene, lane, body, pilot, read.is_none(), report);
            }
        } else {
            state |= State::DIRECT * u32::from((pilot.intent == Intent::Direct) & (pilot.gait != Gait::Fall));
        }
        self.state[lane] = state;
        self.direction.set(lane, direction);
        if escaping {
            self.veer(scene, lane, pilot);
        }
    }

    /// Guides an agent whose field says nothing here: it is `waiting` for its tile, or is off its class's graph.
    #[cold]
    fn improvise(
        &mut self,
        scene: &Scene,
        lane: usize,
        body: &Body,
        pilot: &Pilot,
        waiting: bool,
        report: &mut Report,
    ) {
        let group = &scene.groups[body.group];
        let network = &scene.nav.networks[group.graph];
        let (node, field) =
            (network.graph.node_of(scene.level, &group.settings, body.position, pilot), network.field(body.order));
        let straight = scene.goals[pilot.goal].ground - body.position;
        let mut guess = straight;
        match node.filter(|_| waiting) {
            Some(node) => {
                let request = Request { graph: group.graph as u16, order: body.order, chunk: node.chunk };
                if field.is_none_or(|field| !field.has_asked(node.chunk)) && report.requests.last() != Some(&request) {
                    report.requests.push(request);
                }
                guess = field
                    .and_then(|field| field.anchor(&network.graph, node))
                    .map_or(straight, |anchor| anchor - body.position);
                self.state[lane] |= State::flow(Flow::WAITING);
            }
            // Outside the level there is nothing to wait for.
            None if waiting => self.state[lane] &= !State::UNSETTLED,
            None => {}
        }
        let direction = match (pilot.gait, self.cell(lane, pilot)) {
            (Gait::Fly, _) if waiting => guess,
            (Gait::Fly, _) => {
                nearest_block(scene, network, body.order, body.position + Vec3::Y * group.settings.height * 0.5)
                    .unwrap_or(straight)
            }
            (Gait::Walk, Some(cell)) => {
                let wall = scene.level.floor(cell).nearest_wall().filter(|_| !waiting);
                wall.map_or(guess.with_y(0.0), |wall| lift(-wall.as_vec2(), 0.0))
            }
            _ => Vec3::ZERO,
        };
        self.direction.set(lane, direction);
        if self.has(lane, State::ESCAPING) {
            self.veer(scene, lane, pilot);
        }
    }

    /// Turns a stuck agent aside, the same way for the whole of one escape.
    #[cold]
    fn veer(&mut self, scene: &Scene, lane: usize, pilot: &Pilot) {
        let began = scene.tick.wrapping_sub(pilot.stall.into());
        let aside = lift(Random::new(scene.seed, Purpose::Escape, pilot.slot.into(), began).heading(), 0.0);
        self.direction.set(lane, unit(self.direction.get(lane)) + aside * 0.9);
    }
}

#[inline(never)]
fn flyer_node(scene: &Scene, network: &Network, body: &Body, pilot: &Pilot) -> Option<Node> {
    network.graph.node_of(scene.level, &scene.groups[body.group].settings, body.position, pilot)
}

/// The way for a flyer in a block that is partly solid: to an open block that it can see, and on from there.
fn nearest_block(scene: &Scene, network: &Network, order: GoalId, middle: Vec3) -> Option<Vec3> {
    let air = Airspace::new(scene.level);
    let (own, mut best, mut least) = (air.block(middle), None, f32::INFINITY);
    for offset in (0..27).map(|index| IVec3::new(index % 3, index / 3 % 3, index / 9) - 1) {
        let Some(node) = air.node(own + offset).filter(|&node| network.graph.has(node)) else { continue };
        let center = air.center(own + offset);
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
