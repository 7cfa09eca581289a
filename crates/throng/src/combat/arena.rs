//! The read-only view in which turns and flights are planned, on any number of threads.

use glam::{Vec3, Vec3Swizzles};

use super::sight::{self, Line};
use super::{Combat, Enemy};
use crate::agents::{Body, Groups};
use crate::id::GoalId;
use crate::level::Level;
use crate::nav::{Goal, Goals, Nav};
use crate::orders::Orders;
use crate::spatial::{Cylinder, Store};
use crate::time::Tick;

/// The enabled targets, sorted for finding those near a point.
#[derive(Default)]
pub(crate) struct TargetIndex {
    by_x: Vec<(f32, GoalId)>,
    /// The largest of their radii.
    widest: f32,
}

impl TargetIndex {
    pub fn refresh(&mut self, goals: &Goals) {
        self.by_x.clear();
        self.by_x.extend(goals.of(GoalId::ANY).map(|(id, goal)| (goal.position.x, id)));
        self.by_x.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        self.widest = self.by_x.iter().fold(0.0, |most, &(_, id)| goals[id].radius.max(most));
    }
}

/// What fighting reads.
#[derive(Clone, Copy)]
pub(crate) struct Arena<'a> {
    pub level: &'a Level,
    pub groups: &'a Groups,
    pub goals: &'a Goals,
    pub store: &'a Store,
    pub nav: &'a Nav,
    pub orders: &'a Orders,
    pub combat: &'a Combat,
    pub targets: &'a TargetIndex,
    pub tick: Tick,
    pub tick_rate: u32,
}

/// A target is at least this many metres tall.
const TARGET_HEIGHT: f32 = 1.8;

pub(crate) fn body_of(target: &Goal) -> Cylinder {
    let feet = target.position.with_y(target.ground.y.max(target.position.y - TARGET_HEIGHT));
    Cylinder {
        feet,
        radius: target.radius.max(target.girth),
        height: TARGET_HEIGHT.max(target.position.y - feet.y + target.radius),
    }
}

/// Whether one of the `hostile` teams can attack `body`.
#[inline]
pub(crate) fn is_prey(groups: &Groups, body: &Body, hostile: u32) -> bool {
    let group = &groups[body.group].settings;
    hostile >> group.team & 1 != 0 && !group.pickup && !body.has_mark(Body::HIDDEN)
}

impl Arena<'_> {
    /// The body and the velocity of `enemy`, if it is still there and hostile to `team`. Of an obstacle it is the part
    /// nearest to `from`.
    #[inline]
    pub fn find(&self, enemy: Enemy, team: u8, from: Vec3) -> Option<(Cylinder, Vec3)> {
        match enemy {
            Enemy::None => None,
            Enemy::Agent(id) => {
                let slot = self.store.slots.find(id)?;
                let body = self.store.body(slot);
                let shape = self.store.shape(slot, body, self.groups);
                is_prey(self.groups, body, self.goals.hostile_teams(team)).then_some((shape, body.velocity))
            }
            Enemy::Target(id) => {
                let goal = Some(&self.goals[id]).filter(|goal| self.goals.is_hunted(goal, team))?;
                Some((body_of(goal), crate::math::lift(goal.velocity, 0.0)))
            }
            Enemy::Barrier(key) => Some((self.combat.barriers.get(key)?.nearest(from, self.level), Vec3::ZERO)),
        }
    }

    /// Whether nothing solid is between `from` and the middle of `enemy`.
    #[inline]
    pub fn is_exposed(&self, from: Vec3, enemy: Enemy, body: Cylinder) -> bool {
        self.level.can_hit(from, body.middle(), enemy.solid_radius(body))
    }

    /// The first line that is clear from the body `own`, which strikes from `from`, to `enemy`.
    #[inline]
    pub fn line_to(&self, from: Vec3, own: Cylinder, enemy: Enemy, body: Cylinder) -> Option<Line> {
        sight::line_to(self.level, from, own, enemy, body)
    }

    /// Visits each agent and target hostile to `team` that may be within `reach` of `center`.
    pub fn enemies_near(&self, center: Vec3, reach: f32, team: u8, mut visit: impl FnMut(Enemy, Cylinder)) {
        let hostile = self.goals.hostile_teams(team);
        if self.groups.prey() & hostile != 0 {
            self.store.near(center.xz(), reach + self.store.widest(self.groups), |body, steering| {
                if is_prey(self.groups, body, hostile) {
                    let shape = self.store.shape(steering.slot, body, self.groups);
                    if shape.distance(center) <= reach {
                        visit(Enemy::Agent(self.store.slots.id(steering.slot)), shape);
                    }
                }
            });
        }
        self.targets_near(center, reach, team, visit);
    }

    /// Like [`Self::enemies_near`], among agents that stand on each other. It visits only as many as would have room
    /// within `reach` of `own`, roughly the nearest.
    pub fn enemies_in_heap(&self, own: Cylinder, reach: f32, team: u8, mut visit: impl FnMut(Enemy, Cylinder)) {
        let across = reach / self.groups.min_radius() + 1.0;
        let mut left = (across * across) as usize;
        let widest = reach + self.store.widest(self.groups);
        self.combat.threats.each(own.feet, widest, self.goals.hostile_teams(team), |seen, _| {
            let enemy = Enemy::Agent(self.store.slots.id(seen.slot));
            if let Some((body, _)) = self.find(enemy, team, own.middle()) {
                visit(enemy, body);
            }
            left = left.saturating_sub(1);
            if left == 0 { -1.0 } else { widest }
        });
        self.targets_near(own.middle(), reach, team, visit);
    }

    /// The same for targets alone. With their walls, buildings count as up to half as wide again.
    #[inline]
    pub fn targets_near(&self, center: Vec3, reach: f32, team: u8, mut visit: impl FnMut(Enemy, Cylinder)) {
        let TargetIndex { by_x, widest } = self.targets;
        let wide = reach + 1.5 * (widest + self.level.frame.cell);
        let first = by_x.partition_point(|&(x, _)| x < center.x - wide);
        for &(_, id) in by_x[first..].iter().take_while(|&&(x, _)| x <= center.x + wide) {
            let goal = &self.goals[id];
            if (goal.position.z - center.z).abs() <= wide && self.goals.is_hunted(goal, team) {
                visit(Enemy::Target(id), body_of(goal));
            }
        }
    }
}
