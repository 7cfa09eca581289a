//! Damage and impulses.

use glam::{Vec3, Vec3Swizzles};

use super::{Blast, World};
use crate::agents::{Flags, Gait};
use crate::error::{Error, check, check_position, check_vector};
use crate::event::Death;
use crate::id::AgentId;
use crate::math::{lift, limit};
use crate::spatial::distance_to_body;

/// The highest speed that impulses add up to, in metres a second.
const MAX_IMPULSE: f32 = 1000.0;
/// An upward impulse of this many metres a second lifts a walker off the floor.
const TAKE_OFF: f32 = 0.5;

fn check_amount(amount: f32) -> Result<(), Error> {
    check("the amount of damage", amount, 0.0, 1e38)
}

impl World {
    pub(super) fn damage(&mut self, ids: &[AgentId], amount: f32, source: i64) -> Result<(), Error> {
        check_amount(amount)?;
        self.for_living(ids, |world, slot| world.hurt(slot, amount, source));
        Ok(())
    }

    pub(super) fn damage_blast(&mut self, blast: Blast, amount: f32, source: i64) -> Result<(), Error> {
        check_amount(amount)?;
        self.for_blast(blast, |world, slot, strength| world.hurt(slot, amount * strength, source))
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
            let (body, pilot) = world.store.get(slot);
            let away = (body.position - blast.center).xz().normalize_or(-pilot.effort.facing.xz());
            world.knock(slot, lift(away * speed, upwards) * strength);
        })
    }

    /// Calls `action` with each agent in `blast`, ascending by id, and the share of the effect that reaches it.
    fn for_blast(&mut self, blast: Blast, mut action: impl FnMut(&mut Self, u32, f32)) -> Result<(), Error> {
        check_position("center", blast.center)?;
        check("falloff", blast.falloff, 0.0, 1.0)?;
        let ids = self.query_radius(blast.center, blast.radius, &[])?;
        self.for_living(&ids, |world, slot| {
            let body = world.store.get(slot).0;
            let distance = distance_to_body(blast.center, body.position, &world.groups[body.group].settings);
            action(world, slot, 1.0 - blast.falloff * distance / blast.radius.max(f32::MIN_POSITIVE));
        });
        Ok(())
    }

    fn hurt(&mut self, slot: u32, amount: f32, source: i64) {
        let id = self.store.slots.id(slot);
        let health = &mut self.store.slots.healths[slot as usize];
        *health -= amount;
        if *health <= 0.0 {
            self.pending.deaths.push(Death { id, position: self.store.get(slot).0.position, source });
            self.despawn(slot);
        } else {
            self.disturb(slot, false);
        }
    }

    fn knock(&mut self, slot: u32, velocity: Vec3) {
        self.disturb(slot, true);
        let (body, pilot) = self.store.rouse(slot);
        body.flags.set(Flags::KNOCKED | Flags::STRUCK, true);
        body.flags.set(Flags::RESIGNED, false);
        (pilot.effort.drive, pilot.stall) = (limit(pilot.effort.drive + velocity, MAX_IMPULSE), 0);
        match pilot.gait {
            Gait::Walk if velocity.y < TAKE_OFF || self.level.is_flat() => pilot.effort.drive.y = 0.0,
            Gait::Walk => {
                // On a slope the feet are a little below the top of their span, which is where the air begins.
                let top = self.level.cell_at(body.position, pilot.cell).map(|cell| self.level.top_of(cell));
                (body.position.y, pilot.gait) = (top.unwrap_or(body.position.y), Gait::Fall);
            }
            Gait::Climb => pilot.gait = Gait::Fall,
            Gait::Fall | Gait::Fly => {}
        }
    }
}
