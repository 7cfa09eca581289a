//! The stacks of every pile, and what each knows of the level round it.

use std::collections::{BTreeMap, VecDeque};

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{Piled, Stage};
use crate::error::{Invalid, require};
use crate::id::AgentId;
use crate::level::{Level, WAYS};
use crate::math::{is_position, lift};
use crate::orders::{Carriage, Orders};
use crate::time::Tick;

/// The sides that a stack can have, in metres. Bodies of about one size share a pile.
const SIDES: [f32; 7] = [0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0];
/// In sides: what an agent adds to a stack's height, and the most by which that may exceed a neighbour's.
const LAYER: f32 = 0.7;
const STEEPEST: f32 = 1.45;
/// In sides too: how far from its middle an agent lies, and how far from there a wall may be.
const SCATTER: f32 = 0.28;
const WALL_REACH: f32 = 1.6;
/// Floors that are this many metres apart in height never share a stack.
const STOREY: f32 = 1.0;
pub(super) const NO_WAY_UP: u16 = u16::MAX;

/// The middle of a stack's floor.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Spot {
    pub floor: Vec3,
    /// Its place among the sides.
    size: u8,
}

type Key = (u8, i32, i32, i32);

impl Spot {
    /// The spots for a body of `radius` that can be walked to from `feet`, the nearest first.
    pub fn near(level: &Level, feet: Vec3, radius: f32) -> impl Iterator<Item = Self> {
        let size =
            SIDES.iter().position(|&side| side >= (1.8 * radius).max(level.frame.cell)).unwrap_or(SIDES.len() - 1);
        let side = SIDES[size];
        let middle = ((feet.xz() / side).floor() + 0.5) * side;
        let towards = (feet.xz() - middle).signum() * side;
        let middles = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|step| middle + step * towards);
        middles
            .into_iter()
            .filter_map(move |to| Some(Self { floor: lift(to, level.walk_to(feet, to)?), size: size as u8 }))
    }

    pub fn side(self) -> f32 {
        SIDES[usize::from(self.size)]
    }

    pub fn layer(self) -> f32 {
        LAYER * self.side()
    }

    fn key(self) -> Key {
        let cell = (self.floor / Vec3::new(self.side(), STOREY, self.side())).floor().as_ivec3();
        (self.size, cell.x, cell.z, cell.y)
    }

    /// The floor at `offset`, if that can be walked to.
    fn reach(self, level: &Level, offset: Vec2) -> Option<Vec3> {
        let to = self.floor.xz() + offset;
        Some(lift(to, level.walk_to(self.floor, to)?))
    }

    /// The next spot along an axis, if that can be walked to.
    pub fn beside(self, level: &Level, way: Vec2) -> Option<Self> {
        Some(Self { floor: self.reach(level, way * self.side())?, ..self })
    }

    pub fn is_possible(self) -> bool {
        is_position(self.floor) && usize::from(self.size) < SIDES.len()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Stack {
    pub spot: Spot,
    /// From the bottom up.
    pub members: Vec<u32>,
    /// The unit direction in which its pile means to go.
    pub heading: Vec2,
    /// Where its members lie, in turns.
    pub berths: [Vec3; 4],
    ceiling: f32,
    pub neighbors: [Option<Spot>; 4],
    /// The top of the wall that it leans on.
    pub crest: Option<Vec3>,
    /// How many stacks it is from the best place to get over.
    pub steps: u16,
    /// Whether agents are getting over there.
    pub pours: bool,
    pub next_vault: Tick,
    /// How many are on their way across its top.
    pub runners: u16,
}

/// The top of a wall that is within `reach` of `feet` in the unit direction `way`.
pub(super) fn crest_ahead(level: &Level, feet: Vec3, way: Vec2, reach: f32) -> Option<Vec3> {
    let from = feet + Vec3::Y * (level.settings.max_step + level.frame.cell);
    let to = from + lift(way * reach, 0.0);
    let inside = from.lerp(to, level.cast(from, to)?) + lift(way * 0.25 * level.frame.cell, 0.0);
    let top = level.lowest_open(inside);
    (top > from.y).then_some(inside.with_y(top)).filter(|&top| is_position(top))
}

impl Stack {
    fn survey(level: &Level, spot: Spot, heading: Vec2) -> Self {
        let side = spot.side();
        let corners = [Vec2::new(1.0, 1.0), Vec2::new(-1.0, -1.0), Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)];
        let berths = corners.map(|corner| spot.reach(level, corner * SCATTER * side).unwrap_or(spot.floor));
        let ceiling_over = |feet: Vec3| level.gap(level.frame.column(feet), level.lowest_open(feet)).map(|gap| gap.top);
        let ways = WAYS.map(|way| way.as_vec2());
        let neighbors = ways.map(|way| spot.beside(level, way));
        let walled = ways.into_iter().zip(neighbors).filter(|(way, next)| next.is_none() && way.dot(heading) > 0.25);
        let crests = walled.filter_map(|(way, _)| crest_ahead(level, spot.floor, way, WALL_REACH * side));
        Self {
            spot,
            members: Vec::new(),
            heading,
            berths,
            ceiling: berths.into_iter().filter_map(ceiling_over).fold(f32::MAX, f32::min),
            neighbors,
            crest: crests.min_by(|a, b| a.y.total_cmp(&b.y)),
            steps: NO_WAY_UP,
            pours: false,
            next_vault: 0,
            runners: 0,
        }
    }

    /// The height at which the next agent would stand.
    pub fn top(&self) -> f32 {
        self.spot.floor.y + self.members.len() as f32 * self.spot.layer()
    }

    pub fn has_room(&self, height: f32) -> bool {
        self.members.is_empty() || self.top() + height <= self.ceiling
    }

    /// How far its top is below its wall's.
    fn shortfall(&self) -> Option<f32> {
        Some(self.crest?.y - self.top())
    }

    fn is_possible(&self) -> bool {
        let spots = self.neighbors.iter().flatten().chain([&self.spot]).all(|spot| spot.is_possible());
        let points = self.berths.into_iter().chain(self.crest).all(is_position);
        spots && points && self.heading.length() < 1.01 && !self.ceiling.is_nan()
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Piles {
    pub(super) stacks: BTreeMap<Key, Stack>,
    /// Those who have jumped from a pile or a wall, and are to find a new way where they land.
    pub(super) airborne: Vec<AgentId>,
}

impl Piles {
    pub fn is_empty(&self) -> bool {
        self.stacks.is_empty() && self.airborne.is_empty()
    }

    pub(super) fn get(&self, spot: Spot) -> Option<&Stack> {
        self.stacks.get(&spot.key())
    }

    /// The stack at `spot`, which is begun with this `heading` if there is none.
    pub(super) fn at(&mut self, level: &Level, spot: Spot, heading: Vec2) -> &mut Stack {
        self.stacks.entry(spot.key()).or_insert_with(|| Stack::survey(level, spot, heading))
    }

    pub(super) fn top_at(&self, spot: Spot) -> f32 {
        self.get(spot).map_or(spot.floor.y, Stack::top)
    }

    pub(in crate::orders) fn withdraw(&mut self, slot: u32, piled: &Piled) {
        if let Some(stack) = self.stacks.get_mut(&piled.spot.key()).filter(|_| piled.stage == Stage::Settled) {
            stack.members.retain(|&member| member != slot);
        }
    }

    /// The neighbour to which an agent would slide from the height `top` on `stack`. Of equals, `turn` chooses.
    pub(super) fn slide_from(&self, stack: &Stack, top: f32, turn: usize) -> Option<Spot> {
        let neighbors = (0..4).filter_map(|way| stack.neighbors[(way + turn) % 4]);
        let (lowest, height) = neighbors.map(|spot| (spot, self.top_at(spot))).min_by(|a, b| a.1.total_cmp(&b.1))?;
        (top - height > STEEPEST * stack.spot.side()).then_some(lowest)
    }

    /// Whether no neighbour would slide on to `stack` if it lost its uppermost agent.
    pub(super) fn can_spare(&self, stack: &Stack) -> bool {
        let limit = stack.top() - stack.spot.layer() + STEEPEST * stack.spot.side();
        stack.neighbors.iter().flatten().all(|&spot| self.top_at(spot) <= limit)
    }

    pub(super) fn count_runners(&mut self, piled: &[(u32, Piled)]) {
        self.stacks.values_mut().for_each(|stack| stack.runners = 0);
        for (_, own) in piled.iter().filter(|(_, own)| own.stage != Stage::Settled) {
            self.add_runner(own.spot);
        }
    }

    pub(super) fn add_runner(&mut self, spot: Spot) {
        if let Some(stack) = self.stacks.get_mut(&spot.key()) {
            stack.runners = stack.runners.saturating_add(1);
        }
    }

    /// Forgets the stacks that are empty. In each pile, counts the steps to the stacks that have been vaulted from
    /// `since` that tick, or else to the one that is nearest to its wall's top.
    pub(super) fn find_ways_up(&mut self, since: Tick) {
        self.stacks.retain(|_, stack| !stack.members.is_empty());
        let pouring = self.stacks.iter().filter(|(_, stack)| stack.next_vault > since).map(|(&key, _)| key).collect();
        // A summit stays one until another is clearly higher, or the pile would wander along its wall.
        let rank =
            |stack: &Stack| Some(stack.shortfall()? - if stack.steps == 0 { 2.0 * stack.spot.side() } else { 0.0 });
        let mut summits = Vec::from_iter(self.stacks.iter().filter_map(|(&key, stack)| Some((rank(stack)?, key))));
        summits.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.stacks.values_mut().for_each(|stack| stack.steps = NO_WAY_UP);
        self.count_steps(pouring, true);
        for (_, summit) in summits {
            self.count_steps(vec![summit], false);
        }
    }

    fn count_steps(&mut self, summits: Vec<Key>, pours: bool) {
        let mut queue = VecDeque::from_iter(summits.into_iter().map(|key| (key, 0)));
        while let Some((key, steps)) = queue.pop_front() {
            if let Some(stack) = self.stacks.get_mut(&key).filter(|stack| stack.steps == NO_WAY_UP) {
                stack.steps = steps;
                stack.pours = pours;
                let further = (steps + 1).min(NO_WAY_UP - 1);
                queue.extend(stack.neighbors.iter().flatten().map(|spot| (spot.key(), further)));
            }
        }
    }
}

impl Orders {
    pub(in crate::orders) fn validate_piles(&self) -> Result<(), Invalid> {
        let key_of = |carriage: &Carriage| match carriage {
            Carriage::Piled(piled) if piled.stage == Stage::Settled => Some(piled.spot.key()),
            _ => None,
        };
        let mut members = Vec::new();
        for (key, stack) in &self.piles.stacks {
            require(stack.is_possible() && stack.spot.key() == *key, "a stack is in range")?;
            let is_in_it = |&slot: &u32| self.carried.get(slot).and_then(key_of) == Some(*key);
            require(stack.members.iter().all(is_in_it), "a stack's members have settled in it")?;
            members.extend_from_slice(&stack.members);
        }
        members.sort_unstable();
        let settled = self.carried.iter().filter(|(_, carriage)| key_of(carriage).is_some()).count();
        require(members.len() == settled && members.is_sorted_by(|a, b| a < b), "a settled agent is in one stack")
    }
}
