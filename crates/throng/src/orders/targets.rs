//! Targets, and telling agents what to head for.

use glam::Vec3;

use super::{Target, World};
use crate::agents::{Flags, Gait};
use crate::error::{Error, check, check_position};
use crate::id::{GoalId, TargetId};
use crate::intent::{Intent, Status};
use crate::nav::Kind;

/// Resting agents are woken when a target has moved this many metres.
const NOTICED: f32 = 0.2;

impl Target {
    /// Refuses a position or a radius outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        check_position("a target's position", self.position)?;
        crate::agents::check_team(self.team)?;
        check("priority", self.priority, 0.0, (GoalId::PRIORITIES - 1).into())?;
        check("a target's radius", self.radius, 0.0, Self::MAX_RADIUS.into())
    }
}

impl World {
    pub(super) fn create_target(&mut self, target: Target) -> Result<TargetId, Error> {
        target.validate()?;
        let id = TargetId(self.goals.add(Kind::Target, target.position, target.radius, &self.level)?);
        self.goals[id.0].source = self.new_source();
        self.change_target(id, target).map(|()| id)
    }

    pub(super) fn change_target(&mut self, id: TargetId, target: Target) -> Result<(), Error> {
        target.validate()?;
        let id = self.goals.target(id)?;
        let regrouped = (self.goals[id].team, self.goals[id].priority) != (target.team, target.priority);
        if regrouped {
            self.goals.outdate(id);
        }
        let goal = &mut self.goals[id];
        let changed = regrouped || (goal.enabled, goal.radius) != (target.enabled, target.radius);
        (goal.team, goal.priority) = (target.team, target.priority);
        let is_new = !goal.enabled || goal.announced.is_none();
        (goal.enabled, goal.radius) = (target.enabled, target.radius);
        if std::mem::replace(&mut goal.position, target.position) != target.position || changed {
            let floor = goal.floor;
            goal.locate(&self.level);
            // A small step may still be one to another floor, which changes every route.
            goal.announced = goal.announced.filter(|_| floor.is_some() == goal.floor.is_some());
        }
        goal.take_aim();
        if changed || (target.enabled && goal.announced.is_none_or(|last| last.distance(target.position) >= NOTICED)) {
            goal.announced = Some(target.position);
            self.goals.outdate(id);
            self.announce(id, target.position);
            if target.enabled {
                self.alarm(target.position, is_new);
            }
        }
        Ok(())
    }

    pub(super) fn remove_target(&mut self, id: TargetId) -> Result<(), Error> {
        let id = self.goals.target(id)?;
        if self.goals[id].users > 0 {
            let ordered = self.store.slots.used().filter(|&slot| self.store.get(slot).0.order == id);
            Vec::from_iter(ordered).into_iter().for_each(|slot| self.release(slot));
        }
        self.announce(id, self.goals[id].position);
        // The id may soon name something else.
        for steering in self.store.movers.steerings.iter_mut().filter(|steering| steering.goal == id) {
            (steering.goal, steering.intent, steering.think) = (GoalId::ANY, Intent::Hold, 0);
        }
        self.forget(id);
        Ok(())
    }

    pub(super) fn set_hostile(&mut self, teams: [u8; 2], hostile: bool) -> Result<(), Error> {
        teams.into_iter().try_for_each(crate::agents::check_team)?;
        self.goals.set_hostile(teams, hostile);
        for (id, position) in Vec::from_iter(self.goals.of(GoalId::ANY).map(|(id, goal)| (id, goal.position))) {
            self.announce(id, position);
            self.alarm(position, true);
        }
        Ok(())
    }

    /// Wakes the resting agents that a change of the target `id` concerns.
    fn announce(&mut self, id: GoalId, position: Vec3) {
        self.store.wake_watchers(|body| body.order == id || body.order == GoalId::ANY);
        let chasers = self.groups.peopled().filter(|group| group.chases);
        let range = chasers.fold(0.0, |range, group| group.settings.target_range.max(range));
        if range > 0.0 {
            self.store.wake_near(position, range, |body| {
                let settings = &self.groups[body.group].settings;
                self.groups[body.group].chases
                    && !body.flags.has(Flags::ROUTED)
                    && body.order == GoalId::ANY
                    && body.position.distance(position) <= settings.target_range
            });
        }
    }

    /// Makes an agent chase a target, or with [`GoalId::ANY`] do as its group does.
    pub(super) fn order(&mut self, slot: u32, order: GoalId) {
        self.interrupt(slot, true);
        // Repeating an order changes nothing, so a script may give it every frame.
        if self.store.body(slot).order == order && !self.store.body(slot).flags.has(Flags::ROUTED) {
            return;
        }
        self.dismiss(slot);
        let (body, steering) = self.store.wake(slot);
        body.order = order;
        body.flags.set(Flags::ASLEEP | Flags::RESIGNED, false);
        (steering.goal, steering.intent, steering.think) = (order, Intent::Hold, 0);
        steering.nav_cache.forget();
        steering.status = if order == GoalId::ANY { Status::Idle } else { Status::Moving };
        self.goals.count(order, (order != GoalId::ANY).into(), 0);
    }

    pub(super) fn forget(&mut self, id: GoalId) {
        self.goals.remove(id);
        self.nav.forget(id);
    }

    pub(super) fn set_flag(&mut self, slot: u32, flag: u16, on: bool) {
        let before = *self.store.get(slot).0;
        // A scene that stands in for an agent is all that moves it.
        let stays = flag == Flags::ASLEEP && !on && before.marks & crate::agents::Body::SWAPPED != 0;
        if before.flags.has(flag) != on && !stays {
            self.wake_behind(&before);
            let (body, steering) = self.store.wake(slot);
            body.flags.set(flag, on);
            steering.think = 0;
            if on && !body.flags.has(Flags::KNOCKED) {
                steering.kinematics.drive =
                    Vec3::Y * steering.kinematics.drive.y.min(0.0) * f32::from(steering.gait == Gait::Fall);
            }
        }
    }
}
