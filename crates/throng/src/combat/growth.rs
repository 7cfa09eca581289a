//! What changes an agent's stats: experience, levels, multipliers and timed effects.

use super::World;
use crate::agents::{Body, Effects, MAX_LEVEL, Stat};
use crate::combat::{Lasting, Record, entry};
use crate::error::{Error, check};
use crate::id::AgentId;

/// A burn deals out its damage at this interval, in seconds.
const BURNS: f32 = 0.25;

impl World {
    pub(crate) fn max_health(&self, slot: u32) -> f32 {
        let group = &self.groups[self.store.slots.groups[slot as usize]].settings;
        (group.max_health * self.combat.record(slot).factor(Stat::Health, &group.growth)).clamp(1e-6, 1e38)
    }

    /// Changes an agent's record. It keeps its share of its health.
    fn regrade(&mut self, slot: u32, change: impl FnOnce(&mut Record)) {
        let before = self.max_health(slot);
        change(entry(&mut self.combat.records, slot));
        let (after, health) = (self.max_health(slot), &mut self.store.slots.healths[slot as usize]);
        if after != before {
            *health = (*health / before * after).max(f32::MIN_POSITIVE);
        }
        self.repace(slot);
    }

    /// Tells `motion` how fast an agent may go now.
    pub(super) fn repace(&mut self, slot: u32) {
        let (record, body) = (self.combat.record(slot), self.store.body(slot));
        let own = record.factor(Stat::Speed, &self.groups[body.group].settings.growth).min(100.0);
        let pace = own * (1.0 - record.slow.at(self.tick)) * (1.0 - record.stun.at(self.tick));
        if pace != if body.marks & Body::PACED == 0 { 1.0 } else { self.combat.paces[slot as usize] } {
            *entry(&mut self.combat.paces, slot) = pace;
            let body = self.store.wake(slot).0;
            body.marks = body.marks & !Body::PACED | (Body::PACED * u8::from(pace != 1.0));
        }
    }

    pub(super) fn set_levels(&mut self, ids: &[AgentId], level: u32) -> Result<(), Error> {
        check("level", level, 0.0, MAX_LEVEL.into())?;
        self.for_living(ids, |world, slot| world.regrade(slot, |record| record.level = level));
        Ok(())
    }

    pub(super) fn set_multiplier(&mut self, ids: &[AgentId], stat: Stat, factor: f32) -> Result<(), Error> {
        check("multiplier", factor, if stat == Stat::Health { 1e-3 } else { 0.0 }, 1e6)?;
        self.for_living(ids, |world, slot| world.regrade(slot, |record| record.multipliers[stat as usize] = factor));
        Ok(())
    }

    /// What a pickup gives: the value of the agent that dropped it, or else its own.
    pub(super) fn worth(&self, slot: u32) -> f64 {
        let own = self.groups[self.store.slots.groups[slot as usize]].settings.growth.value;
        Some(self.combat.record(slot).experience).filter(|&carried| carried > 0.0).unwrap_or(own)
    }

    pub(super) fn earn(&mut self, slot: u32, experience: f64) {
        let record = entry(&mut self.combat.records, slot);
        record.experience = (record.experience + experience).min(1e15);
        let group = &self.groups[self.store.slots.groups[slot as usize]].settings;
        if group.growth.automatic && !group.pickup {
            self.upgrade(slot, MAX_LEVEL);
        }
    }

    /// Buys up to `most` levels with an agent's experience.
    pub(super) fn upgrade(&mut self, slot: u32, most: u32) {
        let growth = &self.groups[self.store.slots.groups[slot as usize]].settings.growth;
        let Record { level: before, mut experience, .. } = *self.combat.record(slot);
        let mut level = before;
        while level < MAX_LEVEL.min(before + most) && experience >= growth.cost_at(level) {
            (experience, level) = (experience - growth.cost_at(level), level + 1);
        }
        if level > before {
            self.regrade(slot, |record| (record.level, record.experience) = (level, experience));
            self.pending.promotions.push((self.store.slots.id(slot), level));
        }
    }

    pub(super) fn afflict(&mut self, slot: u32, effects: &Effects, source: i64) {
        if *effects == Effects::default() {
            return;
        }
        let lasting = |strength, time: f32| Lasting(strength, if time > 0.0 { self.after(time) } else { 0 });
        let [slow, stun, burn] = [
            lasting(effects.slow, effects.slow_time),
            lasting(1.0, effects.stun_time),
            lasting(effects.burn, effects.burn_time),
        ];
        let (record, tick) = (entry(&mut self.combat.records, slot), self.tick);
        record.slow.renew(slow, tick);
        if record.burn.renew(burn, tick) {
            record.burner = source;
        }
        if record.stun.renew(stun, tick) {
            self.combat.fighters.get_mut(slot as usize).into_iter().for_each(|fighter| fighter.lands = 0);
        }
        if !std::mem::replace(&mut record.afflicted, true) {
            self.combat.afflicted.push(self.store.slots.id(slot));
        }
        self.repace(slot);
    }

    /// Lets burns burn, and effects end.
    pub(super) fn wear_effects(&mut self) {
        let (mut afflicted, period) = (std::mem::take(&mut self.combat.afflicted), self.after(BURNS) - self.tick);
        afflicted.retain(|&id| {
            let Some(slot) = self.store.slots.find(id) else { return false };
            let (record, tick) = (&mut self.combat.records[slot as usize], self.tick);
            record.embers += record.burn.at(tick) / self.settings.tick_rate as f32;
            let flares =
                record.embers > 0.0 && (tick + 1 >= record.burn.1 || (tick + u64::from(slot)).is_multiple_of(period));
            let (embers, burner) = (flares.then(|| std::mem::take(&mut record.embers)), record.burner);
            let (ends, stays) =
                ([record.slow.1, record.stun.1].contains(&tick), [record.slow, record.stun, record.burn]);
            record.afflicted = stays.iter().any(|effect| effect.1 > tick);
            let stays = record.afflicted;
            if ends || !stays {
                self.repace(slot);
            }
            embers.into_iter().for_each(|amount| self.hurt(slot, amount, burner));
            stays
        });
        self.combat.afflicted = afflicted;
    }
}
