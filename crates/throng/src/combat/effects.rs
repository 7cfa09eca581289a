//! Slows, stuns and burns.

use super::{CombatContext, Effect};
use crate::agents::Effects;
use crate::error::Error;
use crate::id::AgentId;
use crate::time::Tick;

/// A burn deals out its damage at this interval, in seconds.
const BURN_INTERVAL: f32 = 0.25;

impl CombatContext<'_> {
    pub fn afflict_all(&mut self, ids: &[AgentId], effects: &Effects, source: i64) -> Result<(), Error> {
        effects.validate()?;
        self.for_living(ids, |context, slot| context.afflict(slot, effects, source));
        Ok(())
    }

    pub(super) fn afflict(&mut self, slot: u32, effects: &Effects, source: i64) {
        if effects.slow_time == 0.0 && effects.stun_time == 0.0 && effects.burn_time == 0.0 {
            return;
        }
        let effect = |strength, time: f32| Effect { strength, ends: if time > 0.0 { self.after(time) } else { 0 } };
        let slow = effect(effects.slow, effects.slow_time);
        let stun = effect(1.0, effects.stun_time);
        let burn = effect(effects.burn, effects.burn_time);
        let burn_type = self.name_of(effects.burn_type);
        let record = self.combat.record_mut(slot);
        record.slow.renew(slow, self.tick);
        if record.burn.renew(burn, self.tick) {
            record.burner = source;
            record.burn_type = burn_type;
        }
        let is_stunned_anew = record.stun.renew(stun, self.tick);
        if !record.afflicted {
            record.afflicted = true;
            self.combat.afflicted.push(self.store.slots.id(slot));
        }
        if is_stunned_anew && let Some(fighter) = self.combat.fighters.get_mut(slot as usize) {
            fighter.lands = 0;
        }
        self.update_pace(slot);
    }

    /// Lets burns burn, and effects end.
    pub(super) fn wear_effects(&mut self) {
        let interval = self.settings.ticks(BURN_INTERVAL);
        let mut afflicted = std::mem::take(&mut self.combat.afflicted);
        afflicted.retain(|&id| self.store.slots.find(id).is_some_and(|slot| self.wear(slot, interval)));
        self.combat.afflicted = afflicted;
    }

    /// Returns whether any of an agent's effects goes on.
    fn wear(&mut self, slot: u32, interval: Tick) -> bool {
        let tick = self.tick;
        let record = &mut self.combat.records[slot as usize];
        record.embers += record.burn.at(tick) / self.settings.tick_rate as f32;
        let is_due = tick + 1 >= record.burn.ends || (tick + u64::from(slot)).is_multiple_of(interval);
        let damage = if record.embers > 0.0 && is_due { std::mem::take(&mut record.embers) } else { 0.0 };
        let burner = record.burner;
        let burn_type = record.burn_type;
        let goes_on = record.effects().iter().any(|effect| effect.ends > tick);
        record.afflicted = goes_on;
        if !goes_on || record.slow.ends == tick || record.stun.ends == tick {
            self.update_pace(slot);
        }
        if damage > 0.0 {
            self.hurt(slot, damage, &self.burn_harm(burner, burn_type));
        }
        goes_on
    }
}
