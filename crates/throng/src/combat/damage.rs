//! Health: damage, healing and death.

use glam::Vec3;
use twox_hash::XxHash3_64;

use super::{Combat, CombatContext};
use crate::agents::{Critical, DamageType, Flags, Gait, check_damage};
use crate::behavior::Inputs;
use crate::error::{Error, check};
use crate::event::{Attacked, Damage, Death, Hit, Remains, Victim};
use crate::id::{AgentId, TowerId};
use crate::math::{Purpose, Random};
use crate::names::{Name, check_name};
use crate::time::Tick;
use crate::workers::Workers;

/// The ticks between sweeps for the weapons' delays that have run out.
const REHIT_SWEEP: Tick = 64;

/// The seconds for which a hit is to blame for a fall.
const BLAMED_FOR: f32 = 10.0;

/// All of some damage but its amount and its victims.
#[derive(Clone, Copy)]
pub(crate) struct Harm {
    pub source: i64,
    kind: DamageType,
    name: Name,
    critical: Critical,
    /// Armour does not stop a burn.
    is_burn: bool,
}

impl Combat {
    /// Now and then forgets the hits that no longer keep a weapon from hitting again.
    pub fn expire_rehits(&mut self, tick: Tick) {
        if tick.is_multiple_of(REHIT_SWEEP) {
            self.rehits.retain(|_, until| *until > tick);
        }
    }
}

impl CombatContext<'_> {
    /// Damage of this `kind`, with the critical hits of its `source`.
    #[inline]
    pub fn harm(&mut self, source: i64, kind: DamageType) -> Harm {
        let critical = if source < 0 {
            let tower = self.combat.towers.get(&TowerId(source)).map(|tower| tower.settings.critical);
            tower.or_else(|| Some(self.goals[self.goals.by_source(source)?].critical))
        } else {
            self.store.slots.find(AgentId(source as u64)).map(|slot| self.group_of(slot).attack.critical)
        };
        Harm { source, kind, name: self.name_of(kind), critical: critical.unwrap_or_default(), is_burn: false }
    }

    pub(super) fn burn_harm(&self, source: i64, name: Name) -> Harm {
        let kind = DamageType::new(self.names.text(name)).unwrap_or_default();
        Harm { source, kind, name, critical: Critical::default(), is_burn: true }
    }

    /// Once the world holds all the names that it can, a new type is reported as none.
    #[inline]
    pub(super) fn name_of(&mut self, kind: DamageType) -> Name {
        if kind.is_empty() { Name::NONE } else { self.names.add(kind.as_str()).unwrap_or_default() }
    }

    /// There is an amount for each id, or one for all.
    pub fn damage(&mut self, ids: &[AgentId], amounts: &[f32], source: i64, kind: DamageType) -> Result<(), Error> {
        if amounts.len() != 1 && amounts.len() != ids.len() {
            return Err(Error::UnequalValues { ids: ids.len(), values: amounts.len() });
        }
        amounts.iter().try_for_each(|&amount| check_damage(amount))?;
        let harm = self.harm(source, kind);
        for (place, (&id, &amount)) in ids.iter().zip(amounts.iter().cycle()).enumerate() {
            self.store.prefetch_after(ids, place);
            if let Some(slot) = self.store.slots.find(id) {
                self.hurt(slot, amount, &harm);
            }
        }
        Ok(())
    }

    /// Damages those of `ids` that `weapon` has not hit in the last `delay` seconds, and returns them.
    pub fn hit(
        &mut self,
        ids: &[AgentId],
        amount: f32,
        (source, kind): (i64, DamageType),
        weapon: &str,
        delay: f32,
    ) -> Result<Vec<AgentId>, Error> {
        let harm = self.harm(source, kind);
        self.take_hits(ids, amount, weapon, delay, |context, slot| context.hurt(slot, amount, &harm))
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

    /// A hit on `victim` before any defence. It may be critical.
    #[inline]
    fn roll(&self, victim: i64, position: Vec3, amount: f32, harm: &Harm) -> Hit {
        let Critical { chance, factor } = harm.critical;
        let occasion = self.tick ^ (self.events.hits.len() as u64) << 40;
        let is_critical = chance > 0.0
            && Random::new(self.settings.seed, Purpose::Critical, victim as u64, occasion).share() < chance;
        let amount = if is_critical { (amount * factor).min(f32::MAX) } else { amount };
        Hit { victim, amount, taken: 0.0, source: harm.source, kind: harm.name, position, is_critical, is_fatal: false }
    }

    /// Hits a target or an obstacle, whose health the game keeps.
    pub(super) fn attack(&mut self, victim: Victim, position: Vec3, amount: f32, harm: &Harm) {
        let number = if let Victim::Target(id) = victim { self.goals[id.0].source } else { 0 };
        let hit = self.roll(number, position, amount, harm);
        self.events.attacks.push(Attacked { victim, amount: hit.amount, source: harm.source });
        self.events.hits.push(hit);
    }

    /// The slot may hold another agent afterwards.
    pub(super) fn hurt(&mut self, slot: u32, amount: f32, harm: &Harm) {
        let group = self.group_of(slot);
        if group.pickup {
            return;
        }
        let (id, source) = (self.store.slots.id(slot), harm.source);
        let hit = self.roll(id.0 as i64, self.store.body(slot).position, amount, harm);
        let pierced = if harm.is_burn { hit.amount } else { (hit.amount - group.defence.armor).max(0.0) };
        let dealt = group.defence.resist(pierced, &harm.kind);
        let before = self.store.slots.healths[slot as usize];
        let left = (before - dealt).max(0.0);
        self.store.slots.healths[slot as usize] = left;
        if left < before {
            self.events.damage.push(Damage { id, amount: before - left, source });
        }
        if amount > 0.0 {
            self.events.hits.push(Hit { amount: dealt, taken: before - left, is_fatal: left == 0.0, ..hit });
        }
        if left == 0.0 {
            return self.kill(slot, source);
        }
        let record = self.combat.record_mut(slot);
        record.last_hit = source;
        record.after_last_hit = self.tick + 1;
        self.behavior().disturb(slot, false);
        self.react_to_hit(slot, source);
    }

    /// An agent is where it cannot get on from, unless it has just been collected.
    pub fn recover(&mut self, slot: u32) {
        if !self.store.slots.is_used(slot) || self.store.body(slot).flags.has(Flags::CARRIED) {
            return;
        }
        if crate::motion::has_fallen_out(self.level, self.store.body(slot).position) {
            self.fall_out(slot);
        } else {
            self.orders().rescue(slot);
        }
    }

    /// If falling out of the level kills an agent, whoever has just hit it is to blame.
    fn fall_out(&mut self, slot: u32) {
        self.events.falls.push((self.store.slots.id(slot), self.store.body(slot).position));
        if !self.settings.falls_kill {
            return self.orders().rescue(slot);
        }
        let record = self.combat.record(slot);
        let is_recent = self.tick < record.after_last_hit + self.settings.ticks(BLAMED_FOR);
        self.kill(slot, if is_recent { record.last_hit } else { 0 });
    }

    pub(super) fn kill(&mut self, slot: u32, source: i64) {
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
        let is_thrown = body.flags.has(Flags::KNOCKED) || steering.gait == Gait::Fall;
        self.events.remains.push(Remains {
            id: self.store.slots.id(slot),
            group: body.group,
            level: self.combat.record(slot).level,
            values: values.map(|(name, value)| (name.to_owned(), value)).collect(),
            position: body.position,
            facing: steering.kinematics.facing,
            was_drawn: body.is_drawn() && !self.store.features.hidden.has(slot),
            velocity: if is_thrown { steering.kinematics.drive } else { Vec3::ZERO },
            scale: Some(self.store.features.scale(slot)).filter(|&scale| scale != 1.0),
            outfit: self.store.features.outfit(slot),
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
        self.combat.rushes.remove(slot);
        self.combat.awareness.remove(slot);
        self.behavior().remove_agent(slot);
    }
}
