//! Health: damage, healing and death.

use twox_hash::XxHash3_64;

use super::{Combat, CombatContext};
use crate::agents::check_damage;
use crate::behavior::Inputs;
use crate::error::{Error, check};
use crate::event::{Damage, Death, Remains};
use crate::id::AgentId;
use crate::names::check_name;
use crate::time::Tick;
use crate::workers::Workers;

/// The ticks between sweeps for the weapons' delays that have run out.
const REHIT_SWEEP: Tick = 64;

impl Combat {
    /// Now and then forgets the hits that no longer keep a weapon from hitting again.
    pub fn expire_rehits(&mut self, tick: Tick) {
        if tick.is_multiple_of(REHIT_SWEEP) {
            self.rehits.retain(|_, until| *until > tick);
        }
    }
}

impl CombatContext<'_> {
    pub fn damage(&mut self, ids: &[AgentId], amount: f32, source: i64) -> Result<(), Error> {
        check_damage(amount)?;
        self.for_living(ids, |context, slot| context.hurt(slot, amount, source));
        Ok(())
    }

    /// Damages those of `ids` that `weapon` has not hit in the last `delay` seconds, and returns them.
    pub fn hit(
        &mut self,
        ids: &[AgentId],
        amount: f32,
        source: i64,
        weapon: &str,
        delay: f32,
    ) -> Result<Vec<AgentId>, Error> {
        self.take_hits(ids, amount, weapon, delay, |context, slot| context.hurt(slot, amount, source))
    }

    /// Calls `strike` for those of `ids` that `weapon` may hit now, and returns them. It may not again for `delay`.
    pub fn take_hits(
        &mut self,
        ids: &[AgentId],
        amount: f32,
        weapon: &str,
        delay: f32,
        strike: impl Fn(&mut Self, u32),
    ) -> Result<Vec<AgentId>, Error> {
        check_damage(amount)?;
        check("delay", delay, 0.0, 3600.0)?;
        check_name(weapon)?;
        // A game may name each bullet, so nothing is kept of a name but its hash, until the delay is over.
        let weapon = XxHash3_64::oneshot(weapon.as_bytes());
        let again = self.after(delay);
        let mut hit = Vec::new();
        self.for_living(ids, |context, slot| {
            let id = context.store.slots.id(slot);
            let until = context.combat.rehits.entry((weapon, id)).or_default();
            if *until <= context.tick {
                *until = again;
                hit.push(id);
                strike(context, slot);
            }
        });
        Ok(hit)
    }

    pub fn heal(&mut self, ids: &[AgentId], amount: f32) -> Result<(), Error> {
        check("the amount of healing", amount, 0.0, 1e38)?;
        self.for_living(ids, |context, slot| {
            let most = context.max_health(slot);
            let health = &mut context.store.slots.healths[slot as usize];
            *health = most.min(*health + amount);
            context.behavior().notify(slot, Inputs::HEALING);
        });
        Ok(())
    }

    pub(super) fn max_health(&self, slot: u32) -> f32 {
        self.combat.max_health(slot, self.group_of(slot))
    }

    /// The slot may hold another agent afterwards.
    pub(super) fn hurt(&mut self, slot: u32, amount: f32, source: i64) {
        if self.group_of(slot).pickup {
            return;
        }
        let before = self.store.slots.healths[slot as usize];
        let left = (before - amount).max(0.0);
        self.store.slots.healths[slot as usize] = left;
        if left < before {
            self.events.damage.push(Damage { id: self.store.slots.id(slot), amount: before - left, source });
        }
        if left == 0.0 {
            return self.kill(slot, source);
        }
        let record = self.combat.record_mut(slot);
        record.last_hit = source;
        record.after_last_hit = self.tick + 1;
        self.behavior().disturb(slot, false);
        let attacker = AgentId(source as u64);
        if self.store.slots.find(attacker).is_some() {
            self.provoke(slot, attacker);
        }
    }

    fn kill(&mut self, slot: u32, source: i64) {
        let position = self.store.body(slot).position;
        let value = self.group_of(slot).growth.value;
        let drops = self.group_of(slot).drops;
        self.events.deaths.push(Death { id: self.store.slots.id(slot), position, source });
        self.leave_remains(slot);
        self.remove_agent(slot);
        if let Some(killer) = self.store.slots.find(AgentId(source as u64)) {
            self.earn(killer, value);
        }
        if let Some(group) = drops
            && let Ok(placed) = self.behavior().spawn_all(group, &[position], &Workers::inline())
        {
            self.for_living(&placed.ids, |context, pickup| context.earn(pickup, value));
        }
    }

    pub(super) fn leave_remains(&mut self, slot: u32) {
        let (body, steering) = self.store.get(slot);
        let values = self.behaviors.values(slot, body.group, self.clock.now);
        self.events.remains.push(Remains {
            id: self.store.slots.id(slot),
            group: body.group,
            level: self.combat.record(slot).level,
            values: values.map(|(name, value)| (name.to_owned(), value)).collect(),
            position: body.position,
            facing: steering.kinematics.facing,
            was_drawn: body.is_drawn(),
        });
    }

    /// Removes an agent with no event. Each layer forgets it, and hands it to the one below.
    pub fn remove_agent(&mut self, slot: u32) {
        if let Some(fighter) = self.combat.fighters.get_mut(slot as usize) {
            *fighter = Default::default();
        }
        if let Some(record) = self.combat.records.get_mut(slot as usize) {
            *record = Default::default();
        }
        self.behavior().remove_agent(slot);
    }
}
