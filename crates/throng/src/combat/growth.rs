//! Experience, levels and multipliers, and the health and speed that follow from them.

use std::collections::BTreeMap;

use super::{CombatContext, Record};
use crate::agents::{Body, Growth, MAX_LEVEL, Stat, entry};
use crate::error::{Error, check};
use crate::id::{AgentId, GroupId};

pub(super) const MAX_EXPERIENCE: f64 = 1e15;
/// The most that an agent's speed is multiplied by.
pub(super) const MAX_PACE: f32 = 100.0;

/// What a group's levels cost from level 0, as far as has been needed. It lets one call promote many agents far.
#[derive(Default)]
struct Prices(Vec<u64>);

impl Prices {
    /// The level that `experience` buys from `level`, and what is left.
    fn spend(&mut self, growth: &Growth, level: u32, experience: f64) -> (u32, f64) {
        let (totals, from) = (&mut self.0, level as usize);
        if totals.is_empty() {
            totals.push(0);
        }
        let affords = |totals: &[u64], total: u64| total - totals[from] <= experience as u64;
        for last in totals.len() - 1..MAX_LEVEL as usize {
            if last > from && !affords(totals, totals[last]) {
                break;
            }
            // A price that nobody can pay is cut, so that the sum has room.
            totals.push(totals[last] + growth.cost_at(last as u32).min(MAX_EXPERIENCE + 1.0) as u64);
        }
        let bought = totals[from + 1..].partition_point(|&total| affords(totals, total));
        (level + bought as u32, experience - (totals[from + bought] - totals[from]) as f64)
    }
}

/// What an agent's experience buys.
struct Promotion {
    /// Its group, level, experience and multiplier of health.
    before: (GroupId, u32, f64, f32),
    level: u32,
    experience: f64,
    /// The most health that it could have, and can now.
    healths: [f32; 2],
}

impl CombatContext<'_> {
    /// Changes an agent's record. It keeps its share of its health.
    fn change_record(&mut self, slot: u32, change: impl FnOnce(&mut Record)) {
        let before = self.max_health(slot);
        change(self.combat.record_mut(slot));
        self.scale_health(slot, [before, self.max_health(slot)]);
        self.update_pace(slot);
    }

    /// An agent keeps its share of its health when the most that it can have changes.
    pub(super) fn scale_health(&mut self, slot: u32, [before, after]: [f32; 2]) {
        if after != before {
            let health = &mut self.store.slots.healths[slot as usize];
            *health = (*health / before * after).max(f32::MIN_POSITIVE);
        }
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
        let mut prices = BTreeMap::<GroupId, Prices>::new();
        let slots = &self.store.slots;
        let end = ids.iter().filter_map(|&id| slots.find(id)).max().map_or(0, |last| last as usize + 1);
        self.combat.records.grow_to(end);
        // Agents that lie together in a list mostly stand alike.
        let mut last: Option<Promotion> = None;
        for &id in ids {
            let Some(slot) = self.store.slots.find(id).filter(|&slot| self.gain(slot, amount)) else { continue };
            let group = self.store.slots.group(slot);
            let record = self.combat.record(slot);
            let before = (group, record.level, record.experience, record.multipliers[Stat::Health as usize]);
            let promotion = last.take().filter(|last| last.before == before).unwrap_or_else(|| {
                let settings = self.group_of(slot);
                let prices = prices.entry(group).or_default();
                let (level, experience) = prices.spend(&settings.growth, record.level, record.experience);
                let healths = [record, &Record { level, ..record.clone() }].map(|own| own.max_health(settings));
                Promotion { before, level, experience, healths }
            });
            self.apply_promotion(slot, &promotion);
            last = Some(promotion);
        }
        Ok(())
    }

    fn apply_promotion(&mut self, slot: u32, &Promotion { level, experience, healths, .. }: &Promotion) {
        let record = self.combat.record_mut(slot);
        if level == record.level {
            return;
        }
        record.level = level;
        record.experience = experience;
        self.scale_health(slot, healths);
        if self.group_of(slot).growth.scaled[Stat::Speed as usize] {
            self.update_pace(slot);
        }
        self.events.promotions.push((self.store.slots.id(slot), level));
    }

    pub(super) fn earn(&mut self, slot: u32, experience: f64) {
        if self.gain(slot, experience) {
            self.upgrade(slot, MAX_LEVEL);
        }
    }

    /// Returns whether the agent spends its experience by itself.
    fn gain(&mut self, slot: u32, experience: f64) -> bool {
        let record = self.combat.record_mut(slot);
        record.experience = (record.experience + experience).min(MAX_EXPERIENCE);
        let group = self.group_of(slot);
        group.growth.automatic && !group.pickup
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
        self.promote(slot, (level, experience));
    }

    /// Gives an agent a `level`, if that is higher than its own, and leaves it with `experience`.
    fn promote(&mut self, slot: u32, (level, experience): (u32, f64)) {
        if level > self.combat.record(slot).level {
            self.change_record(slot, |record| {
                record.level = level;
                record.experience = experience;
            });
            self.events.promotions.push((self.store.slots.id(slot), level));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_prices_buy_what_paying_for_each_level_in_turn_does() {
        for (cost, cost_growth) in [(10.0, 1.0), (7.5, 1.13), (1.0, 100.0), (1e15, 2.0)] {
            let (growth, mut prices) = (Growth { cost, cost_growth, ..Growth::default() }, Prices::default());
            for from in [3, 0, 500, MAX_LEVEL - 1, MAX_LEVEL] {
                for given in [0.0, 9.99, 1234.56, 1e9, MAX_EXPERIENCE] {
                    let (mut level, mut left) = (from, given);
                    while level < MAX_LEVEL && left >= growth.cost_at(level) {
                        (left, level) = (left - growth.cost_at(level), level + 1);
                    }
                    assert_eq!(
                        prices.spend(&growth, from, given),
                        (level, left),
                        "{cost} {cost_growth} {from} {given}"
                    );
                }
            }
        }
    }
}
