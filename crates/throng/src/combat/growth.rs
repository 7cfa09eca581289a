//! Experience, levels and multipliers, and the health and speed that follow from them.

use super::{CombatContext, Record};
use crate::agents::{Body, MAX_LEVEL, Stat, entry};
use crate::error::{Error, check};
use crate::id::AgentId;

pub(super) const MAX_EXPERIENCE: f64 = 1e15;
/// The most that an agent's speed is multiplied by.
pub(super) const MAX_PACE: f32 = 100.0;

impl CombatContext<'_> {
    /// Changes an agent's record. It keeps its share of its health.
    fn change_record(&mut self, slot: u32, change: impl FnOnce(&mut Record)) {
        let before = self.max_health(slot);
        change(self.combat.record_mut(slot));
        let after = self.max_health(slot);
        if after != before {
            let health = &mut self.store.slots.healths[slot as usize];
            *health = (*health / before * after).max(f32::MIN_POSITIVE);
        }
        self.update_pace(slot);
    }

    /// Brings an agent's health and speed in line with its group's new settings.
    pub fn refit(&mut self, slot: u32) {
        let most = self.max_health(slot);
        let health = &mut self.store.slots.healths[slot as usize];
        *health = health.min(most);
        self.update_pace(slot);
    }

    /// Tells `motion` how fast an agent may go now.
    pub(super) fn update_pace(&mut self, slot: u32) {
        let record = self.combat.record(slot);
        let body = self.store.body(slot);
        let own = record.factor(Stat::Speed, &self.groups[body.group].settings.growth).min(MAX_PACE);
        let pace = own * (1.0 - record.slow.at(self.tick)) * (1.0 - record.stun.at(self.tick));
        let old = if body.has_mark(Body::PACED) { self.combat.paces[slot as usize] } else { 1.0 };
        if pace != old {
            *entry(&mut self.combat.paces, slot) = pace;
            self.store.wake(slot).0.set_mark(Body::PACED, pace != 1.0);
        }
    }

    pub fn set_levels(&mut self, ids: &[AgentId], level: u32) -> Result<(), Error> {
        check("level", level, 0.0, MAX_LEVEL.into())?;
        self.for_living(ids, |context, slot| context.change_record(slot, |record| record.level = level));
        Ok(())
    }

    pub fn set_multiplier(&mut self, ids: &[AgentId], stat: Stat, factor: f32) -> Result<(), Error> {
        check("multiplier", factor, if stat == Stat::Health { 1e-3 } else { 0.0 }, 1e6)?;
        self.for_living(ids, |context, slot| {
            context.change_record(slot, |record| record.multipliers[stat as usize] = factor);
        });
        Ok(())
    }

    pub fn add_experience(&mut self, ids: &[AgentId], amount: f64) -> Result<(), Error> {
        check("the amount of experience", amount, 0.0, MAX_EXPERIENCE)?;
        self.for_living(ids, |context, slot| context.earn(slot, amount));
        Ok(())
    }

    pub(super) fn earn(&mut self, slot: u32, experience: f64) {
        let record = self.combat.record_mut(slot);
        record.experience = (record.experience + experience).min(MAX_EXPERIENCE);
        let group = self.group_of(slot);
        if group.growth.automatic && !group.pickup {
            self.upgrade(slot, MAX_LEVEL);
        }
    }

    /// Buys up to `most` levels with an agent's experience.
    pub fn upgrade(&mut self, slot: u32, most: u32) {
        let growth = &self.group_of(slot).growth;
        let Record { level: before, mut experience, .. } = *self.combat.record(slot);
        let mut level = before;
        while level < MAX_LEVEL.min(before + most) && experience >= growth.cost_at(level) {
            experience -= growth.cost_at(level);
            level += 1;
        }
        if level > before {
            self.change_record(slot, |record| {
                record.level = level;
                record.experience = experience;
            });
            self.events.promotions.push((self.store.slots.id(slot), level));
        }
    }
}
