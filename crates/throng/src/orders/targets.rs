//! Targets, and waking the agents that a change of one concerns.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::OrderContext;
use crate::agents::{Critical, Flags, check_team};
use crate::error::{Error, check, check_position};
use crate::id::GoalId;
use crate::nav::Goal;

/// Resting agents are woken when a target has moved this many metres.
pub(super) const NOTICED: f32 = 0.2;

/// The state of a target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default = "Target::at_origin")]
pub struct Target {
    /// Where it is: at its feet or anywhere above them.
    pub position: Vec3,
    /// Agents stop short of this.
    pub radius: f32,
    /// A disabled target is ignored.
    pub enabled: bool,
    /// Groups of hostile teams chase and attack it.
    pub team: u8,
    /// From 0 to 7. Of the targets in range, agents go for one of the highest.
    pub priority: u8,
    /// The critical hits of all damage that is credited to it.
    pub critical: Critical,
    /// How far it lifts its team's fog of war.
    pub vision_range: f32,
}

impl Target {
    /// The largest radius.
    pub const MAX_RADIUS: f32 = 1000.0;

    /// An enabled target of the default size.
    pub fn at(position: Vec3) -> Self {
        Self {
            position,
            radius: 0.5,
            enabled: true,
            team: 0,
            priority: 0,
            critical: Critical::default(),
            vision_range: 20.0,
        }
    }

    fn at_origin() -> Self {
        Self::at(Vec3::ZERO)
    }

    /// Refuses a position or a radius outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        check_position("a target's position", self.position)?;
        check_team(self.team)?;
        self.critical.validate()?;
        check("vision_range", self.vision_range, 0.0, 1000.0)?;
        check("priority", self.priority, 0.0, (GoalId::PRIORITIES - 1).into())?;
        check("a target's radius", self.radius, 0.0, Self::MAX_RADIUS.into())
    }

    pub(crate) fn of(goal: &Goal) -> Self {
        let Goal { position, radius, enabled, team, priority, critical, vision_range, .. } = *goal;
        Self { position, radius, enabled, team, priority, critical, vision_range }
    }
}

impl OrderContext<'_> {
    /// Changes a target. Returns whether the change is enough for agents to have been told of it.
    pub fn change_target(&mut self, id: GoalId, target: Target) -> bool {
        let regrouped = (self.goals[id].team, self.goals[id].priority) != (target.team, target.priority);
        if regrouped {
            self.goals.outdate(id);
        }
        let goal = &mut self.goals[id];
        let changed = regrouped || (goal.enabled, goal.radius) != (target.enabled, target.radius);
        let moved = goal.position != target.position;
        goal.team = target.team;
        goal.priority = target.priority;
        goal.critical = target.critical;
        goal.vision_range = target.vision_range;
        goal.enabled = target.enabled;
        goal.radius = target.radius;
        goal.position = target.position;
        if moved || changed {
            let had_floor = goal.floor.is_some();
            goal.locate(self.level);
            // A small step may still be one to another floor, which changes every route.
            if had_floor != goal.floor.is_some() {
                goal.announced = None;
            }
        }
        goal.take_aim();
        let has_gone_far = goal.announced.is_none_or(|last| last.distance(target.position) >= NOTICED);
        let is_noticed = changed || (target.enabled && has_gone_far);
        if is_noticed {
            goal.announced = Some(target.position);
            self.goals.outdate(id);
            self.announce(id);
        }
        is_noticed
    }

    /// Removes a target that no agent is ordered to chase.
    pub fn remove_target(&mut self, id: GoalId) {
        self.announce(id);
        self.turn_from(id);
        self.remove_goal(id);
    }

    /// Removes a goal with its fields.
    pub fn remove_goal(&mut self, id: GoalId) {
        self.goals.remove(id);
        self.nav.forget(id);
    }

    /// Wakes the resting agents that a change of the target `id` concerns.
    pub fn announce(&mut self, id: GoalId) {
        self.store.wake_watchers(|body| body.order == id || body.order == GoalId::ANY);
        let position = self.goals[id].position;
        let chasers = self.groups.peopled().filter(|group| group.chases);
        let range = chasers.fold(0.0, |range, group| group.settings.target_range.max(range));
        if range > 0.0 {
            self.store.wake_near(position, range, |body| {
                let group = &self.groups[body.group];
                group.chases
                    && !body.flags.has(Flags::ROUTED)
                    && body.order == GoalId::ANY
                    && body.position.distance(position) <= group.settings.target_range
            });
        }
    }
}
