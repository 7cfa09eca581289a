//! The things that agents head for: targets, and the points that several were sent to or that need a field.

use std::ops::{Index, IndexMut};

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::target_trees::{Mark, TargetTrees};
use crate::agents::{Critical, TEAMS};
use crate::error::{Error, Invalid, require};
use crate::id::{GoalId, TargetId};
use crate::intent::{Aim, crowd};
use crate::level::{Area, Cell, Level};
use crate::math::tree::Nearest;
use crate::math::{Bounds, are_distinct, is_length, is_position};

const MAX_TARGETS: usize = 1024;
/// This many are searched sooner than their range is narrowed.
const FEW_TARGETS: usize = 8;
const MAX_POINTS: usize = 60_000;
/// A goal that is in or beside a wall counts as standing on a floor this many metres away at most.
const FLOOR_REACH: f32 = 1.0;
/// A target that seems to go faster than this many metres a second was put elsewhere.
pub(crate) const FASTEST: f32 = 50.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kind {
    #[default]
    Free,
    Target,
    Point,
    /// A spot beside an obstacle that is to be broken.
    Breach,
    /// The place of an agent or a target that others follow.
    Leader,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Goal {
    pub kind: Kind,
    pub enabled: bool,
    /// A target's team and priority, and what its damage is credited to.
    pub team: u8,
    pub priority: u8,
    pub source: i64,
    pub critical: Critical,
    pub vision_range: f32,
    pub position: Vec3,
    pub radius: f32,
    /// The floor that it stands on or hovers over, and the spot on that floor, or else its position.
    pub floor: Option<Cell>,
    pub ground: Vec3,
    /// If a target is inside a solid, such as its own building, how far that reaches. Baking thickens it.
    pub girth: f32,
    /// Rises whenever fields that lead to it go out of date.
    pub version: u32,
    /// Agents that were ordered to it, and how many of those have arrived.
    pub users: u32,
    pub arrived: u32,
    /// Where it was when resting agents were last woken on its account.
    pub announced: Option<Vec3>,
    /// All this as a step needs it. [`Self::take_aim`] keeps it true.
    pub aim: Aim<f32>,
    /// A target's velocity on the ground plane, and where it was when that was last measured.
    pub velocity: Vec2,
    trail: Option<Vec2>,
}

/// The floor that `point` is on or over, and the spot on it. Baking thickens walls, so there it may be beside one.
pub(crate) fn floor_of(level: &Level, point: Vec3) -> Option<(Cell, Vec3)> {
    let under = level.floor_under(point).map(|cell| (cell, level.on_floor(cell, point)));
    under.or_else(|| level.has_height().then(|| level.nearest_floor(point, FLOOR_REACH, |_| true)).flatten())
}

impl Goal {
    pub fn locate(&mut self, level: &Level) {
        let beside = || {
            (self.kind == Kind::Target && level.is_flat())
                .then(|| level.nearest_floor(self.position, FLOOR_REACH, |_| true))
        };
        let found = floor_of(level, self.position).or_else(|| beside().flatten());
        let open = if level.is_endless() { self.position.with_y(0.0) } else { self.position };
        (self.floor, self.ground) = (found.map(|(cell, _)| cell), found.map_or(open, |(_, spot)| spot));
        let middle = self.position.with_y(self.position.y.max(self.ground.y + 0.9));
        self.girth =
            if self.kind == Kind::Target { level.girth(middle, 1.5 * (self.radius + level.frame.cell)) } else { 0.0 };
        self.take_aim();
    }

    pub fn take_aim(&mut self) {
        let air = self.position.y.max(self.ground.y);
        // The spot beside a building is on its edge already.
        let beside = if self.girth > 0.0 { (self.ground - self.position).with_y(0.0).length() } else { 0.0 };
        self.aim = match self.kind {
            Kind::Target if self.enabled => Aim::at_target(self.ground, air, (self.radius - beside).max(0.0)),
            Kind::Breach => Aim::at_target(self.ground, air, 0.0),
            Kind::Point | Kind::Leader => Aim::at_stop(self.ground, air, self.radius, crowd(self.arrived + 1)),
            _ => Aim::default(),
        };
    }

    fn validate(&self, level: &Level) -> Result<(), Invalid> {
        require(self.team < TEAMS && self.priority < GoalId::PRIORITIES, "a goal's team and priority are in range")?;
        let places = [self.position, self.ground, self.announced.unwrap_or_default(), self.aim.spot()];
        require(places.into_iter().all(is_position), "a goal's position is in range")?;
        let lengths = [self.radius, self.girth, *self.aim.radius(), self.aim.air().abs(), *self.aim.crowd()];
        require(lengths.into_iter().all(is_length), "a goal's lengths are in range")?;
        require(self.critical.validate().is_ok() && is_length(self.vision_range), "a target's traits are in range")?;
        require(self.velocity.length() <= FASTEST, "a goal's velocity is in range")?;
        require(self.floor.is_none_or(|cell| level.has_floor(cell)), "a goal's floor is in the level")?;
        let kind = match self.kind {
            Kind::Target if self.enabled => 1.0,
            Kind::Breach => 1.0,
            Kind::Point | Kind::Leader => -1.0,
            Kind::Target | Kind::Free => 0.0,
        };
        require(*self.aim.kind() == kind && *self.aim.pace() == 0.0, "a goal's aim is of its kind")?;
        require(self.kind != Kind::Free || !self.enabled, "a free goal is not enabled")
    }
}

/// Of the entries below [`GoalId::FIRST`] only the versions count.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Goals {
    goals: Vec<Goal>,
    free: Vec<GoalId>,
    /// Every target, enabled or not, ascending.
    targets: Vec<GoalId>,
    /// For each team, those that it is hostile to.
    hostility: [u32; TEAMS as usize],
    #[serde(skip)]
    trees: TargetTrees,
    /// Whether the trees hold the targets as they are.
    #[serde(skip)]
    is_indexed: bool,
}

impl Default for Goals {
    fn default() -> Self {
        let hostility = std::array::from_fn(|team| !(1 << team));
        Self {
            goals: vec![Goal::default(); GoalId::FIRST],
            free: Vec::new(),
            targets: Vec::new(),
            hostility,
            trees: TargetTrees::default(),
            is_indexed: false,
        }
    }
}

impl Goals {
    pub fn add(&mut self, kind: Kind, position: Vec3, radius: f32, level: &Level) -> Result<GoalId, Error> {
        let points = self.goals.len() - GoalId::FIRST - self.free.len() - self.targets.len();
        match kind {
            Kind::Target if self.targets.len() == MAX_TARGETS => {
                Err(Error::TooMany { what: "targets", limit: MAX_TARGETS })
            }
            Kind::Point | Kind::Breach | Kind::Leader if points >= MAX_POINTS => {
                Err(Error::TooMany { what: "ordered points", limit: MAX_POINTS })
            }
            _ => Ok(()),
        }?;
        let id = self.free.pop().unwrap_or_else(|| {
            self.goals.push(Goal::default());
            GoalId(self.goals.len() as u16 - 1)
        });
        self[id] = Goal { kind, enabled: true, position, radius, version: self[id].version, ..Goal::default() };
        self[id].locate(level);
        if kind == Kind::Target {
            self.targets.insert(self.targets.partition_point(|&other| other < id), id);
        }
        self.outdate(id);
        Ok(id)
    }

    /// Changes how many agents have `id` as their order, and how many of those have arrived.
    pub fn count(&mut self, id: GoalId, users: i32, arrived: i32) {
        let goal = &mut self.goals[id.index()];
        (goal.users, goal.arrived) = (goal.users.wrapping_add_signed(users), goal.arrived.wrapping_add_signed(arrived));
        goal.take_aim();
    }

    pub fn remove(&mut self, id: GoalId) {
        self.outdate(id);
        self[id] = Goal { version: self[id].version, ..Goal::default() };
        self.targets.retain(|&other| other != id);
        self.free.push(id);
    }

    /// Says that the fields which lead to `id` must be searched again.
    pub fn outdate(&mut self, id: GoalId) {
        self.goals[id.index()].version = self[id].version.wrapping_add(1);
        if let Goal { kind: Kind::Target, team, priority, .. } = self[id] {
            let foes = self.hostile_teams(team);
            (0..TEAMS)
                .filter(|hunter| foes >> hunter & 1 != 0)
                .for_each(|team| self.outdate(GoalId::hunt(team, priority)));
        }
    }

    /// The teams that `team` is hostile to, a bit for each.
    #[inline]
    pub fn hostile_teams(&self, team: u8) -> u32 {
        self.hostility[usize::from(team % TEAMS)]
    }

    pub fn set_hostile(&mut self, teams: [u8; 2], hostile: bool) {
        for (own, other) in [(teams[0], teams[1]), (teams[1], teams[0])] {
            self.hostility[usize::from(own)] = self.hostile_teams(own) & !(1 << other) | u32::from(hostile) << other;
            (0..GoalId::PRIORITIES).for_each(|priority| self.outdate(GoalId::hunt(own, priority)));
        }
    }

    /// Makes `id` the next to be given out, unless it is in use.
    pub fn offer(&mut self, id: GoalId) -> Option<()> {
        (GoalId::FIRST..GoalId::FIRST + MAX_TARGETS + MAX_POINTS).contains(&id.index()).then_some(())?;
        self.free.extend((self.goals.len() as u16..=id.0).map(GoalId));
        self.goals.resize_with(self.goals.len().max(id.index() + 1), Goal::default);
        let place = self.free.iter().rposition(|&free| free == id)?;
        self.free[place..].rotate_left(1);
        Some(())
    }

    /// Measures the targets' velocities over the `seconds` since the last call. A game moves them on its own frames,
    /// so one tick says too little.
    pub fn time_targets(&mut self, seconds: f32) {
        for id in &self.targets {
            let goal = &mut self.goals[id.index()];
            let here = goal.position.xz();
            let velocity = (here - goal.trail.replace(here).unwrap_or(here)) / seconds;
            goal.velocity = if velocity.length() <= FASTEST { velocity } else { Vec2::ZERO };
        }
    }

    /// Ascending.
    pub fn targets(&self) -> &[GoalId] {
        &self.targets
    }

    /// Whether `goal` is an enabled target that `team` is hostile to.
    #[inline]
    pub fn is_hunted(&self, goal: &Goal, team: u8) -> bool {
        goal.kind == Kind::Target && goal.enabled && self.hostile_teams(team) >> goal.team & 1 != 0
    }

    /// The field that an agent of `team` with `order` follows to the goal that it has `chosen`.
    #[inline(always)]
    pub fn field_for(&self, order: GoalId, team: u8, chosen: GoalId) -> GoalId {
        match &self[chosen] {
            Goal { kind: Kind::Breach, .. } => chosen,
            goal if order == GoalId::ANY => GoalId::hunt(team, goal.priority),
            _ => order,
        }
    }

    /// Finds the floors of the goals in and beside `area` again, or of all, after the level has changed.
    pub fn relocate(&mut self, level: &Level, area: Option<Area>) {
        let area = area.map(|area| area.grown((FLOOR_REACH * level.frame.scale) as i32 + 1));
        let concerned = |goal: &&mut Goal| {
            goal.kind != Kind::Free && area.is_none_or(|area| area.contains(level.frame.column(goal.position)))
        };
        self.goals[GoalId::FIRST..].iter_mut().filter(concerned).for_each(|goal| goal.locate(level));
    }

    pub fn target(&self, id: TargetId) -> Result<GoalId, Error> {
        self.targets.binary_search(&id.0).map(|_| id.0).map_err(|_| Error::Unknown { what: "target" })
    }

    /// The target that `source` stands for.
    pub fn by_source(&self, source: i64) -> Option<GoalId> {
        self.targets.iter().copied().find(|&id| self[id].source == source)
    }

    /// The enabled goals that `order` may lead to.
    #[inline]
    pub fn of(&self, order: GoalId) -> impl Iterator<Item = (GoalId, &Goal)> {
        let (hunt, any) = (order.as_hunt(), order.index() < GoalId::FIRST);
        let (targets, one) = if any { (&self.targets[..], None) } else { (&[][..], Some(order)) };
        let is_meant =
            move |goal: &Goal| hunt.is_none_or(|hunt| goal.priority == hunt.1 && self.is_hunted(goal, hunt.0));
        targets
            .iter()
            .copied()
            .chain(one)
            .map(|id| (id, &self[id]))
            .filter(move |(_, goal)| goal.enabled && is_meant(goal))
    }

    /// Has the searches for the nearest target see the targets as they are now. Until then they scan.
    pub fn index_targets(&mut self) {
        let enabled = self.targets.iter().map(|&id| (id, &self.goals[id.index()])).filter(|(_, goal)| goal.enabled);
        if !std::mem::replace(&mut self.is_indexed, true) {
            self.trees.rebuild(enabled.map(|(id, goal)| Mark::new(id, goal)));
        }
    }

    /// The nearest target of `teams` within `range`, and the square of its distance. If it goes `by_priority`, only
    /// the highest priority that has one in range counts.
    #[inline]
    fn find(&self, teams: u32, position: Vec3, range: f32, by_priority: bool) -> Option<(GoalId, f32)> {
        if !self.is_indexed {
            return self.scan(teams, position, range, by_priority);
        }
        let mut nearest = Nearest::<Mark>::new(Bounds { min: position, max: position }, range);
        for tree in self.trees.of(teams) {
            if by_priority && nearest.found.is_some_and(|best| best.priority > tree[0].priority) {
                break;
            }
            nearest.search(tree);
        }
        Some((nearest.found?.id, nearest.squared))
    }

    /// The same, without the trees.
    #[cold]
    fn scan(&self, teams: u32, position: Vec3, range: f32, by_priority: bool) -> Option<(GoalId, f32)> {
        let targets = self.of(GoalId::ANY).filter(|(_, goal)| teams >> goal.team & 1 != 0);
        let near = targets.map(|(id, goal)| (id, goal.position.distance_squared(position)));
        near.filter(|&(_, squared)| squared <= range * range)
            .min_by_key(|&(id, squared)| (by_priority.then_some(!self[id].priority), squared.to_bits()))
    }

    /// The target hostile to `team` that is nearest to `position`, and the distance to it.
    pub fn nearest_hunted(&self, team: u8, position: Vec3) -> Option<(GoalId, f32)> {
        self.find(self.hostile_teams(team), position, f32::MAX, false).map(|(id, squared)| (id, squared.sqrt()))
    }

    /// Of those within `range`, the nearest of the highest priority.
    #[inline]
    pub fn best_hunted(&self, team: u8, position: Vec3, range: f32) -> Option<GoalId> {
        Some(self.find(self.hostile_teams(team), position, range, true)?.0)
    }

    /// `range`, or less if no target beyond the `known` one can be better. That spares a search among many most of its work.
    #[inline]
    pub fn range_beside(&self, known: GoalId, team: u8, position: Vec3, range: f32) -> f32 {
        if self.targets.len() <= FEW_TARGETS {
            return range;
        }
        let goal = &self[known];
        let is_foremost =
            self.is_indexed && self.trees.of(u32::MAX).next().is_some_and(|tree| tree[0].priority == goal.priority);
        if is_foremost && self.is_hunted(goal, team) {
            range.min(goal.position.distance(position) * 1.001 + 1e-3)
        } else {
            range
        }
    }

    pub fn has_target_within(&self, position: Vec3, range: f32) -> bool {
        self.find(u32::MAX, position, range, false).is_some()
    }

    pub fn all(&self) -> &[Goal] {
        &self.goals[GoalId::FIRST..]
    }

    /// One more than the highest id that can be indexed.
    pub fn len(&self) -> usize {
        self.goals.len()
    }

    /// Whether `id` can be indexed. It may be free, or name no one place.
    pub fn contains(&self, id: GoalId) -> bool {
        id.index() < self.len()
    }

    /// Checks all but the counts of users, which follow from the agents.
    pub fn validate(&self, level: &Level) -> Result<(), Invalid> {
        let lengths = GoalId::FIRST..=GoalId::FIRST + MAX_TARGETS + MAX_POINTS;
        require(lengths.contains(&self.len()), "the goals are within their limits")?;
        require(self.goals[..GoalId::FIRST].iter().all(|goal| goal.kind == Kind::Free), "the first goals are free")?;
        for goal in &self.goals {
            goal.validate(level)?;
        }

        let count = |kind: Kind| self.all().iter().filter(|goal| goal.kind == kind).count();
        let is_of = |id: GoalId, kind: Kind| id.index() >= GoalId::FIRST && self.contains(id) && self[id].kind == kind;
        require(self.targets.len() <= MAX_TARGETS, "the targets are within their limit")?;
        require(self.targets.is_sorted_by(|a, b| a < b), "the targets ascend")?;
        require(self.targets.iter().all(|&id| is_of(id, Kind::Target)), "a listed target is a target")?;
        require(self.targets.len() == count(Kind::Target), "every target is listed")?;
        require(are_distinct(self.free.iter().map(|id| id.index()), self.len()), "a free goal is listed once")?;
        require(self.free.iter().all(|&id| is_of(id, Kind::Free)), "a goal that is listed as free is free")?;
        require(self.free.len() == count(Kind::Free), "every free goal is listed")
    }
}

impl Index<GoalId> for Goals {
    type Output = Goal;

    #[inline(always)]
    fn index(&self, id: GoalId) -> &Goal {
        &self.goals[id.index()]
    }
}

impl IndexMut<GoalId> for Goals {
    fn index_mut(&mut self, id: GoalId) -> &mut Goal {
        let goal = &mut self.goals[id.index()];
        self.is_indexed &= !matches!(goal.kind, Kind::Target | Kind::Free);
        goal
    }
}
