//! Walkers go for the breakable obstacle in their way: if they have no route, or if breaking it costs less than that.

use glam::Vec3;

use super::{Arena, Breach, Combat, CombatContext, SiegeTarget};
use crate::agents::{Body, Flags, Gait, Group, Movement, SteeringState};
use crate::behavior::CombatReads;
use crate::error::Error;
use crate::event::Failure;
use crate::id::{GoalId, GroupId};
use crate::intent::Stance;
use crate::level::{Cell, Fixture};
use crate::nav::{Kind, way_to};
use crate::orders::Guidance;

const MAX_BREACHES: usize = 256;
/// The most breaches that are looked for at a time.
const SEARCHES: usize = 4;
/// Walkers this many metres from the one that found a breach share it.
const SHARED_WITHIN: f32 = 32.0;
/// Points this many metres apart count as one siege target.
const SAME_TARGET: f32 = 8.0;
/// A besieger looks for its obstacle from this many metres beyond its sight.
const NEARING: f32 = 8.0;
/// A walker looks this many metres along its straight line for an obstacle, at one review in so many.
pub(super) const SIEGE_REACH: f32 = 32.0;
const LOOKS: u64 = 3;
/// The most obstacles in a row that are weighed against going round.
const LAYERS: usize = 4;

/// An agent that heads for a breach, or fights on its way there.
struct Besieger {
    breach: GoalId,
    slot: u32,
    is_engaged: bool,
}

fn besieges(group: &Group) -> bool {
    group.is_armed() && group.settings.attack.obstacles && group.settings.movement == Movement::Walk
}

impl Combat {
    pub fn is_breakable(&self, key: u32) -> bool {
        self.barriers.get(key).is_some()
    }

    /// Says whether agents may attack `fixture`, which is the one with this key.
    pub fn set_breakable(&mut self, key: u32, fixture: Option<&Fixture>, breakable: bool) -> Result<(), Error> {
        let Some(Fixture::Obstacle(geometry)) = fixture else { return Err(Error::Unknown { what: "obstacle" }) };
        if breakable {
            self.barriers.insert(key, geometry);
        } else {
            self.barriers.remove(key);
        }
        Ok(())
    }

    /// The fixture with this key has changed or gone. An obstacle that was breakable stays so.
    pub fn follow_fixture(&mut self, key: u32, fixture: Option<&Fixture>) {
        match fixture {
            Some(Fixture::Obstacle(geometry)) if self.is_breakable(key) => self.barriers.insert(key, geometry),
            _ => self.barriers.remove(key),
        }
    }
}

impl Arena<'_> {
    /// Whether one who was heading for `chased` still has a reason to attack an obstacle.
    pub(super) fn may_break(&self, key: u32, chased: GoalId) -> bool {
        let barriers = &self.combat.barriers;
        let is_shortcut = |barrier: &super::barrier::Barrier| {
            barrier.cost > 0.0 && !barriers.has_new_gap(barrier.center(), SIEGE_REACH)
        };
        self.goals[chased].kind == Kind::Breach || barriers.get(key).is_some_and(is_shortcut)
    }

    /// The obstacle on a walker's straight line to where it wants to go, if it has no other way or that costs more.
    pub(super) fn barrier_in_the_way(&self, slot: u32, chased: GoalId) -> Option<u32> {
        let (body, steering) = self.store.get(slot);
        let group = Some(&self.groups[body.group]).filter(|group| besieges(group) && steering.gait == Gait::Walk)?;
        let waist = Vec3::Y * (0.5 * group.settings.height).min(0.9);
        let from = body.position + waist;
        let first_in_the_way = |from: Vec3, to: Vec3| {
            let face = from.lerp(to, self.level.cast(from, to)?);
            Some((self.combat.barriers.at(face, self.level), face))
        };
        if self.goals[chased].kind == Kind::Breach {
            let to = match self.combat.breaches.iter().find(|breach| breach.goal == chased)?.target {
                SiegeTarget::Target(id) => self.goals[id].ground,
                SiegeTarget::Point(point) => point,
            };
            let (key, face) = first_in_the_way(from, from.move_towards(to + waist, SIEGE_REACH))?;
            // One that stands free is in nobody's way.
            let beyond = self.level.leave_solid(face.move_towards(to + waist, 0.1 * self.level.frame.cell), to + waist);
            return key.filter(|_| !self.can_walk_to(body, steering, beyond));
        }
        let (to, way_round) = self.way_round(body, steering, chased)?;
        let to = to + waist;
        let mut saved = way_round - from.distance(to);
        if saved <= 0.0 {
            return None;
        }
        let (first, mut face) = first_in_the_way(from, from.move_towards(to, SIEGE_REACH))?;
        let mut key = first;
        for _ in 0..LAYERS {
            saved -= self.combat.barriers.get(key?).map(|barrier| barrier.cost).filter(|&cost| cost > 0.0)?;
            let beyond = self.level.leave_solid(face.move_towards(to, 0.1 * self.level.frame.cell), to);
            let Some(next) = first_in_the_way(beyond, to) else { return first.filter(|_| saved > 0.0) };
            (key, face) = next;
        }
        None
    }

    /// Whether a route leads a walker to the floor beside `point`.
    fn can_walk_to(&self, body: &Body, steering: &SteeringState, point: Vec3) -> bool {
        let graph = &self.nav.networks[self.groups.graph_for(&self.groups[body.group], steering.slot)].graph;
        let fitting = |cell| way_to(self.level, cell, graph.class.width.into(), |cell| graph.has(cell.into()))?.pop();
        let from = self.level.cell_at(body.position, steering.cell).and_then(fitting);
        let ends = from.zip(self.level.floor_under(point).and_then(fitting)).filter(|_| graph.is_ready());
        ends.is_some_and(|(from, to)| graph.joins(from.into(), to.into()) == Some(true))
    }

    /// Where a walker wants to go, and about how long its way there is.
    fn way_round(&self, body: &Body, steering: &SteeringState, chased: GoalId) -> Option<(Vec3, f32)> {
        if let Some(order) = self.orders.moves.get(steering.slot).filter(|order| order.guidance == Guidance::Route) {
            let next = order.corner as usize;
            let way = body.position.distance(order.route.corners[next].position) + order.route.length_from(next);
            return Some((order.waypoint.position, way));
        }
        let goal = Some(&self.goals[chased]).filter(|goal| goal.enabled)?;
        let group = &self.groups[body.group];
        let network = Some(&self.nav.networks[self.groups.graph_for(group, steering.slot)])
            .filter(|network| network.graph.is_ready())?;
        let field = network.field(self.goals.field_for(body.order, group.settings.team, chased))?;
        let cell = self.level.cell_at(body.position, steering.cell)?;
        Some((goal.ground, field.distance(&network.graph, cell.into(), body.position)?))
    }
}

impl CombatContext<'_> {
    /// Halfway between two scans, ends the sieges that are over, and finds those who should join one.
    pub(super) fn lay_sieges(&mut self) {
        let period = self.combat.scan_period(self.settings);
        if !(self.tick + period / 2).is_multiple_of(period) {
            return;
        }
        self.combat.barriers.age_gaps();
        let may_begin = !self.combat.barriers.is_empty() && self.groups.peopled().any(besieges);
        if !may_begin && self.combat.breaches.is_empty() {
            return;
        }
        let mut stranded = Vec::new();
        let mut besiegers = Vec::new();
        let mut lookers = Vec::new();
        let has_costs = self.combat.barriers.costs().next().is_some();
        let near = self.combat.barriers.bounds().grown(Vec3::splat(SIEGE_REACH));
        for (body, steering) in self.store.rows() {
            if body.flags.has(Flags::GONE) || !besieges(&self.groups[body.group]) {
                continue;
            }
            let slot = steering.slot;
            let is_engaged = body.is_engaged();
            let goal = if is_engaged { self.combat.fighters[slot as usize].chased } else { steering.goal };
            let is_besieger = self.goals[goal].kind == Kind::Breach;
            let may_look = !is_engaged && (is_besieger || (has_costs && goal != GoalId::ANY));
            let is_due = || (self.tick / period + u64::from(slot)).is_multiple_of(LOOKS);
            if may_begin && may_look && is_due() && near.nearest(body.position) == body.position {
                lookers.push(slot);
            }
            if is_besieger {
                besiegers.push(Besieger { breach: goal, slot, is_engaged });
            } else if may_begin
                && !is_engaged
                && let Some(target) = self.siege_target(body, steering)
            {
                stranded.push((slot, target));
            }
        }
        self.review_sieges(&besiegers);
        for (slot, delay) in lookers.into_iter().zip((0..period).cycle()) {
            self.enlist_at(slot, self.tick + delay);
        }

        let mut searches = SEARCHES;
        // Those who are looked after first take turns, so that some with no breach to find keep nobody waiting.
        let first = ((self.tick / period).wrapping_mul(7919) % stranded.len().max(1) as u64) as usize;
        for &(slot, target) in stranded[first..].iter().chain(&stranded[..first]) {
            if let Some(breach) = self.breach_for(slot, target, &mut searches) {
                self.orders().besiege(slot, breach);
            }
        }
    }

    /// Ends the sieges that nobody needs any more, and gives a turn to the besiegers who are near their obstacle.
    fn review_sieges(&mut self, besiegers: &[Besieger]) {
        let mut breaches = std::mem::take(&mut self.combat.breaches);
        let over = Vec::from_iter(breaches.extract_if(.., |breach| {
            let is_cut_off = self.ends_of(breach.group, self.goals[breach.goal].position, breach.target).is_some();
            let is_manned = besiegers.iter().any(|besieger| besieger.breach == breach.goal);
            !(is_cut_off && self.combat.is_breakable(breach.key) && is_manned)
        }));
        self.combat.breaches = breaches;
        for &Besieger { breach, slot, is_engaged } in besiegers {
            let body = self.store.body(slot);
            if over.iter().all(|over| over.goal != breach) {
                if body.position.distance(self.goals[breach].position) < self.groups[body.group].sight() + NEARING {
                    self.enlist(slot);
                }
            } else if is_engaged {
                self.combat.fighters[slot as usize].chased = GoalId::ANY;
            } else {
                self.orders().resume(slot, true);
            }
        }
        for breach in over {
            self.orders().remove_goal(breach.goal);
        }
    }

    /// What a walker that is free to lay a siege cannot get to.
    fn siege_target(&self, body: &Body, steering: &SteeringState) -> Option<SiegeTarget> {
        let target = match self.orders.moves.get(steering.slot).filter(|_| body.order != GoalId::ANY) {
            Some(order) if order.failure == Some(Failure::NoRoute) => SiegeTarget::Point(order.waypoint.position),
            None if body.flags.has(Flags::STRANDED) && self.goals[steering.goal].kind == Kind::Target => {
                SiegeTarget::Target(steering.goal)
            }
            None if body.flags.has(Flags::STRANDED) && self.goals[steering.goal].kind == Kind::Leader => {
                SiegeTarget::Point(self.goals[steering.goal].ground)
            }
            _ => return None,
        };
        let is_free = !body.flags.has(Flags::ATTACKING)
            && steering.gait == Gait::Walk
            && matches!(self.stance(steering.slot), Stance::Free | Stance::Only(_));
        is_free.then_some(target)
    }

    /// The floors at `from` and by `target` that a body of `group` fits on, if no way joins them.
    fn ends_of(&self, group: GroupId, from: Vec3, target: SiegeTarget) -> Option<[Cell; 2]> {
        let group = self.groups.get(group).ok()?;
        let graph = &self.nav.networks[group.graph].graph;
        let (to, radius) = match target {
            _ if !graph.is_ready() => return None,
            SiegeTarget::Point(point) => (point, 0.0),
            SiegeTarget::Target(id) if self.goals.is_hunted(&self.goals[id], group.settings.team) => {
                (self.goals[id].ground, self.goals[id].radius)
            }
            SiegeTarget::Target(_) => return None,
        };
        let floor = |point: Vec3, reach: f32| {
            let fits = |cell: Cell| graph.has(cell.into());
            let under = self.level.floor_under(point).filter(|&cell| fits(cell));
            under.or_else(|| Some(self.level.nearest_floor(point, reach + 2.0 * self.level.frame.cell, fits)?.0))
        };
        let ends = [floor(from, 0.5)?, floor(to, radius.min(16.0) + 1.0)?];
        (graph.joins(ends[0].into(), ends[1].into()) == Some(false)).then_some(ends)
    }

    /// A breach that leads an agent to `target`: one that is known, or else a new one if there are `searches` left.
    fn breach_for(&mut self, slot: u32, target: SiegeTarget, searches: &mut usize) -> Option<GoalId> {
        let (body, steering) = self.store.get(slot);
        let Body { group, position: origin, .. } = *body;
        let network = self.groups[group].graph;
        let graph = &self.nav.networks[network].graph;
        let own = self.level.cell_at(origin, steering.cell).filter(|_| graph.is_ready())?;
        let suits = |breach: &&Breach| {
            let is_alike = match (breach.target, target) {
                (SiegeTarget::Point(theirs), SiegeTarget::Point(ours)) => theirs.distance(ours) <= SAME_TARGET,
                (theirs, ours) => theirs == ours,
            };
            let is_reached = |floor: Cell| graph.joins(own.into(), floor.into()) == Some(true);
            is_alike
                && self.groups[breach.group].graph == network
                && self.goals[breach.goal].floor.is_some_and(is_reached)
        };
        let mut known = self.combat.breaches.iter().filter(suits);
        let near = known.clone().find(|breach| breach.origin.distance(origin) <= SHARED_WITHIN);
        if near.is_some() || *searches == 0 || self.combat.breaches.len() == MAX_BREACHES {
            return near.or_else(|| known.next()).map(|breach| breach.goal);
        }
        *searches -= 1;
        let ends = self.ends_of(group, origin, target)?;
        let (key, spot) = self.combat.barriers.choose(self.level, graph, ends)?;
        if let Some(breach) = known.find(|breach| breach.key == key) {
            return Some(breach.goal);
        }
        let goal = self.goals.add(Kind::Breach, spot, 0.0, self.level).ok()?;
        self.combat.breaches.push(Breach { goal, key, target, group, origin });
        Some(goal)
    }
}
