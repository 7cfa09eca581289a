//! Moving agents to another group, and the end of a lifetime.

use super::{CombatContext, Enemy};
use crate::behavior::CombatReads;
use crate::id::GroupId;

impl CombatContext<'_> {
    /// It keeps its share of its health, its level and its effects. Its fight ends with its next turn, and
    /// it stops chasing a target that is now its friend.
    pub fn regroup(&mut self, slot: u32, group: GroupId) {
        if self.store.slots.group(slot) == group {
            return;
        }
        let before = self.max_health(slot);
        let [team, new_team] = [self.group_of(slot).team, self.groups[group].settings.team];
        let chased = &self.goals[self.store.body(slot).order];
        let becomes_friend = self.goals.is_hunted(chased, team) && !self.goals.is_hunted(chased, new_team);
        if becomes_friend {
            self.behavior().release(slot);
        }
        self.behavior().regroup(slot, group);
        self.disarm_rush(slot);
        self.scale_health(slot, [before, self.max_health(slot)]);
        self.update_pace(slot);
        if let Some(fighter) = self.combat.fighters.get_mut(slot as usize) {
            fighter.enemy = Enemy::None;
            fighter.lands = 0;
        }
        self.events.regrouped.push(self.store.slots.id(slot));
    }

    /// Removes this tick's share of those whose lifetime is over.
    pub(super) fn end_lifetimes(&mut self) {
        for slot in self.orders.births.share(self.tick, self.combat.scan_period(self.settings)) {
            let lifetime = self.group_of(slot).lifetime;
            let is_over = |&born: &u64| self.tick.saturating_sub(born) >= self.settings.ticks(lifetime);
            if lifetime == 0.0 {
                self.orders.births.remove(slot);
            } else if self.orders.births.get(slot).is_some_and(is_over) {
                self.events.expired.push((self.store.slots.id(slot), self.store.body(slot).position));
                self.remove_agent(slot);
            }
        }
    }
}
