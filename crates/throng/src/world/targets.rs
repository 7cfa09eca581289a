//! Adding, changing and removing targets, which concerns orders and behaviours alike.

use super::World;
use crate::agents::check_team;
use crate::error::Error;
use crate::id::{GoalId, TargetId};
use crate::nav::Kind;
use crate::orders::Target;

impl World {
    pub(super) fn create_target(&mut self, target: Target) -> Result<TargetId, Error> {
        target.validate()?;
        let id = self.state.goals.add(Kind::Target, target.position, target.radius, &self.level)?;
        self.state.goals[id].source = self.state.combat.new_source();
        self.change_target(TargetId(id), target)?;
        Ok(TargetId(id))
    }

    pub(super) fn change_target(&mut self, id: TargetId, target: Target) -> Result<(), Error> {
        target.validate()?;
        let id = self.state.goals.target(id)?;
        let is_new = !self.state.goals[id].enabled || self.state.goals[id].announced.is_none();
        let is_noticed = self.orders().change_target(id, target);
        if is_noticed && target.enabled {
            self.behavior().notify_of_target(target.position, is_new);
        }
        Ok(())
    }

    pub(super) fn remove_target(&mut self, id: TargetId) -> Result<(), Error> {
        let id = self.state.goals.target(id)?;
        if self.state.goals[id].users > 0 {
            let store = &self.state.store;
            for slot in Vec::from_iter(store.slots.used().filter(|&slot| store.body(slot).order == id)) {
                self.behavior().release(slot);
            }
        }
        self.orders().remove_target(id);
        Ok(())
    }

    pub(super) fn set_hostile(&mut self, teams: [u8; 2], hostile: bool) -> Result<(), Error> {
        teams.into_iter().try_for_each(check_team)?;
        self.state.goals.set_hostile(teams, hostile);
        for (id, position) in Vec::from_iter(self.state.goals.of(GoalId::ANY).map(|(id, goal)| (id, goal.position))) {
            self.orders().announce(id);
            self.behavior().notify_of_target(position, true);
        }
        Ok(())
    }

    /// Whether setting the target `id` to `target` would change nothing.
    pub fn is_target(&self, id: TargetId, target: &Target) -> bool {
        let Ok(id) = self.state.goals.target(id) else { return false };
        let goal = &self.state.goals[id];
        Target::of(goal) == *target && (goal.announced.is_some() || !goal.enabled)
    }

    /// Where a target is, and how.
    pub fn target(&self, id: TargetId) -> Result<Target, Error> {
        Ok(Target::of(&self.state.goals[self.state.goals.target(id)?]))
    }

    /// Every target, enabled or not, ascending.
    pub fn targets(&self) -> impl Iterator<Item = (TargetId, Target)> {
        self.state.goals.targets().iter().map(|&id| (TargetId(id), Target::of(&self.state.goals[id])))
    }

    /// The negative number that stands for a target wherever a source does.
    pub fn target_source(&self, id: TargetId) -> Result<i64, Error> {
        Ok(self.state.goals[self.state.goals.target(id)?].source)
    }

    /// Whether two teams are enemies.
    pub fn is_hostile(&self, teams: [u8; 2]) -> Result<bool, Error> {
        teams.into_iter().try_for_each(check_team)?;
        Ok(self.state.goals.hostile_teams(teams[0]) >> teams[1] & 1 != 0)
    }
}
