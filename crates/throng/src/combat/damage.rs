//! Damage and impulses.

use glam::{Vec3, Vec3Swizzles};

use super::{Blast, Filter, World};
use crate::agents::{Flags, Gait, check_damage};
use crate::combat::entry;
use crate::error::{Error, check, check_position, check_vector};
use crate::event::{Damage, Death, Remains};
use crate::id::AgentId;
use crate::math::{lift, limit};
use crate::spatial::{Shape, distance_to_body};

/// The highest speed that impulses add up to, in metres a second.
const MAX_IMPULSE: f32 = 1000.0;
/// An upward impulse of this many metres a second lifts a walker off the floor.
const TAKE_OFF: f32 = 0.5;

impl super::Command {
    /// A [`Self::Explode`] with the usual lift, which is half its speed.
    pub fn explode(blast: Blast, amount: f32, speed: f32, source: i64) -> Self {
        Self::Explode { blast, amount, speed, lift: 0.5 * speed.abs(), source }
    }
}

impl World {
    pub(super) fn damage(&mut self, ids: &[AgentId], amount: f32, source: i64) -> Result<(), Error> {
        check_damage(amount)?;
        self.for_living(ids, |world, slot| world.hurt(slot, amount, source));
        Ok(())
    }

    pub(super) fn damage_blast(&mut self, blast: Blast, amount: f32, source: i64) -> Result<(), Error> {
        check_damage(amount)?;
        self.for_blast(blast, |world, slot, strength| world.hurt(slot, amount * strength, source))
    }

    pub(super) fn explode(
        &mut self,
        blast: Blast,
        amount: f32,
        [speed, upwards]: [f32; 2],
        source: i64,
    ) -> Result<(), Error> {
        check_damage(amount).and(check("speed", speed, 0.0, MAX_IMPULSE.into()))?;
        check("lift", upwards, 0.0, MAX_IMPULSE.into())?;
        self.for_blast(blast, |world, slot, strength| {
            let (body, steering) = world.store.get(slot);
            let away = (body.position - blast.center).xz().normalize_or(-steering.kinematics.facing.xz());
            let thrown = lift(away * speed, upwards) * strength / world.groups[body.group].settings.mass.max(0.1);
            if thrown != Vec3::ZERO {
                world.knock(slot, thrown);
            }
            world.hurt(slot, amount * strength, source);
        })
    }

    /// Damages those of `ids` that `weapon` has not hit in the last `delay` seconds, and returns them.
    pub(super) fn hit(
        &mut self,
        ids: &[AgentId],
        amount: f32,
        source: i64,
        weapon: &str,
        delay: f32,
    ) -> Result<Vec<AgentId>, Error> {
        check_damage(amount).and(check("delay", delay, 0.0, 3600.0))?;
        let (weapon, again, mut hit) = (self.names.add(weapon)?, self.after(delay), Vec::new());
        self.for_living(ids, |world, slot| {
            let until = world.combat.rehits.entry((weapon, world.store.slots.id(slot))).or_default();
            if *until <= world.tick {
                *until = again;
                hit.push(world.store.slots.id(slot));
                world.hurt(slot, amount, source);
            }
        });
        Ok(hit)
    }

    pub(super) fn heal(&mut self, ids: &[AgentId], amount: f32) -> Result<(), Error> {
        check("the amount of healing", amount, 0.0, 1e38)?;
        self.for_living(ids, |world, slot| {
            let (most, health) = (world.max_health(slot), &mut world.store.slots.healths[slot as usize]);
            *health = most.min(*health + amount);
            world.prod(slot);
        });
        Ok(())
    }

    pub(super) fn impulse(&mut self, ids: &[AgentId], velocity: Vec3) -> Result<(), Error> {
        check_vector("velocity", velocity, MAX_IMPULSE)?;
        self.for_living(ids, |world, slot| world.knock(slot, velocity));
        Ok(())
    }

    pub(super) fn impulse_blast(&mut self, blast: Blast, speed: f32, upwards: f32) -> Result<(), Error> {
        check("speed", speed, (-MAX_IMPULSE).into(), MAX_IMPULSE.into())?;
        check("lift", upwards, (-MAX_IMPULSE).into(), MAX_IMPULSE.into())?;
        self.for_blast(blast, |world, slot, strength| {
            let (body, steering) = world.store.get(slot);
            let away = (body.position - blast.center).xz().normalize_or(-steering.kinematics.facing.xz());
            world.knock(slot, lift(away * speed, upwards) * strength);
        })
    }

    /// Calls `action` with each agent in `blast`, ascending by id, and the share of the effect that reaches it.
    fn for_blast(&mut self, blast: Blast, mut action: impl FnMut(&mut Self, u32, f32)) -> Result<(), Error> {
        check_position("center", blast.center)?;
        check("falloff", blast.falloff, 0.0, 1.0)?;
        let filter = Filter { walls: blast.walls, ..Filter::default() };
        let ids = self.query(&Shape::Sphere { center: blast.center, radius: blast.radius }, &filter)?;
        self.for_living(&ids, |world, slot| {
            let body = world.store.get(slot).0;
            let distance = distance_to_body(blast.center, body.position, &world.groups[body.group].settings);
            action(world, slot, 1.0 - blast.falloff * distance / blast.radius.max(f32::MIN_POSITIVE));
        });
        Ok(())
    }

    /// The slot may hold another agent afterwards.
    pub(super) fn hurt(&mut self, slot: u32, amount: f32, source: i64) {
        if self.groups[self.store.slots.groups[slot as usize]].settings.pickup {
            return;
        }
        let (id, health) = (self.store.slots.id(slot), &mut self.store.slots.healths[slot as usize]);
        let before = std::mem::replace(health, (*health - amount).max(0.0));
        let (left, attacker) = (*health, AgentId(source as u64));
        self.pending.damage.extend((left < before).then_some(Damage { id, amount: before - left, source }));
        if left == 0.0 {
            return self.kill(slot, source);
        }
        let last_hit = &mut entry(&mut self.combat.records, slot).last_hit;
        *last_hit = (source, self.tick + 1);
        self.disturb(slot, false);
        if self.is_alive(attacker) {
            self.provoke(slot, attacker);
        }
    }

    fn kill(&mut self, slot: u32, source: i64) {
        let (id, body) = (self.store.slots.id(slot), *self.store.body(slot));
        let (value, drops) = (self.groups[body.group].settings.growth.value, self.groups[body.group].settings.drops);
        self.pending.deaths.push(Death { id, position: body.position, source });
        self.leave_remains(slot);
        self.despawn(slot);
        self.for_living(&[AgentId(source as u64)], |world, killer| world.earn(killer, value));
        let dropped = drops.and_then(|group| self.spawn_agents(group, &[body.position]).ok());
        self.for_living(&dropped.unwrap_or_default().ids, |world, slot| world.earn(slot, value));
    }

    pub(super) fn leave_remains(&mut self, slot: u32) {
        let (id, (body, steering)) = (self.store.slots.id(slot), self.store.get(slot));
        let values = self.values_of(id).into_iter().map(|value| (value.0.to_owned(), value.1)).collect();
        let (level, facing) = (self.combat.record(slot).level, steering.kinematics.facing);
        let (group, position, was_drawn) = (body.group, body.position, body.is_drawn());
        self.pending.remains.push(Remains { id, group, level, values, position, facing, was_drawn });
    }

    /// Of those who have died since the last tick, in that order.
    pub(crate) fn pending_remains(&self) -> &[Remains] {
        &self.pending.remains
    }

    pub(super) fn knock(&mut self, slot: u32, velocity: Vec3) {
        if self.store.body(slot).marks & crate::agents::Body::SWAPPED != 0 {
            return;
        }
        self.disturb(slot, true);
        let (body, steering) = self.store.wake(slot);
        body.flags.set(Flags::KNOCKED | Flags::STRUCK, true);
        body.flags.set(Flags::RESIGNED, false);
        (steering.kinematics.drive, steering.stall) = (limit(steering.kinematics.drive + velocity, MAX_IMPULSE), 0);
        match steering.gait {
            Gait::Walk if velocity.y < TAKE_OFF || self.level.is_flat() => steering.kinematics.drive.y = 0.0,
            Gait::Walk => {
                // On a slope the feet are a little below the top of their span, which is where the air begins.
                let top = self.level.cell_at(body.position, steering.cell).map(|cell| self.level.top_of(cell));
                (body.position.y, steering.gait) = (top.unwrap_or(body.position.y), Gait::Fall);
            }
            Gait::Climb => steering.gait = Gait::Fall,
            Gait::Fall | Gait::Fly => {}
        }
    }
}
