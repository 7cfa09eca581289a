//! Blasts, and throwing agents.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::CombatContext;
use crate::agents::{Body, Flags, Gait, check_damage};
use crate::error::{Error, check, check_position, check_vector};
use crate::id::AgentId;
use crate::math::{lift, limit};
use crate::spatial::{Shape, distance_to_body};

/// The highest speed that impulses add up to, in metres a second.
const MAX_IMPULSE: f32 = 1000.0;
/// An upward impulse of this many metres a second lifts a walker off the floor.
const TAKE_OFF: f32 = 0.5;

/// A sphere whose effect weakens outwards.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blast {
    /// Its middle.
    pub center: Vec3,
    /// It reaches every body that touches the sphere.
    pub radius: f32,
    /// The share of the effect that is lost by the rim, from 0 to 1.
    pub falloff: f32,
    /// Whether walls and floors shield from it.
    pub walls: bool,
}

impl CombatContext<'_> {
    pub fn impulse(&mut self, ids: &[AgentId], velocity: Vec3) -> Result<(), Error> {
        check_vector("velocity", velocity, MAX_IMPULSE)?;
        self.for_living(ids, |context, slot| context.knock(slot, velocity));
        Ok(())
    }

    pub fn damage_blast(&mut self, blast: Blast, amount: f32, source: i64) -> Result<(), Error> {
        check_damage(amount)?;
        self.for_blast(blast, |context, slot, strength| context.hurt(slot, amount * strength, source))
    }

    pub fn impulse_blast(&mut self, blast: Blast, speed: f32, upwards: f32) -> Result<(), Error> {
        check("speed", speed, (-MAX_IMPULSE).into(), MAX_IMPULSE.into())?;
        check("lift", upwards, (-MAX_IMPULSE).into(), MAX_IMPULSE.into())?;
        self.for_blast(blast, |context, slot, strength| {
            context.knock(slot, lift(context.way_out_of(blast, slot) * speed, upwards) * strength);
        })
    }

    pub fn explode(&mut self, blast: Blast, amount: f32, speed: f32, upwards: f32, source: i64) -> Result<(), Error> {
        check_damage(amount)?;
        check("speed", speed, 0.0, MAX_IMPULSE.into())?;
        check("lift", upwards, 0.0, MAX_IMPULSE.into())?;
        self.for_blast(blast, |context, slot, strength| {
            let mass = context.group_of(slot).mass.max(0.1);
            let thrown = lift(context.way_out_of(blast, slot) * speed, upwards) * strength / mass;
            if thrown != Vec3::ZERO {
                context.knock(slot, thrown);
            }
            context.hurt(slot, amount * strength, source);
        })
    }

    /// The direction from the middle of `blast` to an agent. One at the very middle goes backwards.
    fn way_out_of(&self, blast: Blast, slot: u32) -> Vec2 {
        let (body, steering) = self.store.get(slot);
        (body.position - blast.center).xz().normalize_or(-steering.kinematics.facing.xz())
    }

    /// Calls `action` with each agent in `blast`, ascending by id, and the share of the effect that reaches it.
    fn for_blast(&mut self, blast: Blast, mut action: impl FnMut(&mut Self, u32, f32)) -> Result<(), Error> {
        check_position("center", blast.center)?;
        check("falloff", blast.falloff, 0.0, 1.0)?;
        let sphere = Shape::Sphere { center: blast.center, radius: blast.radius };
        sphere.validate()?;
        let ids = self.store.ids_in(&sphere, self.groups, blast.walls.then_some(self.level), |_| true);
        self.for_living(&ids, |context, slot| {
            let distance = distance_to_body(blast.center, context.store.body(slot).position, context.group_of(slot));
            action(context, slot, 1.0 - blast.falloff * distance / blast.radius.max(f32::MIN_POSITIVE));
        });
        Ok(())
    }

    /// Adds to an agent's velocity, which carries it over edges too.
    pub(super) fn knock(&mut self, slot: u32, velocity: Vec3) {
        if self.store.body(slot).has_mark(Body::SWAPPED) {
            return;
        }
        self.behavior().disturb(slot, true);
        let (body, steering) = self.store.wake(slot);
        body.flags.set(Flags::KNOCKED | Flags::STRUCK, true);
        body.flags.set(Flags::RESIGNED, false);
        steering.kinematics.drive = limit(steering.kinematics.drive + velocity, MAX_IMPULSE);
        steering.stall = 0;
        match steering.gait {
            Gait::Walk if velocity.y < TAKE_OFF || self.level.is_flat() => steering.kinematics.drive.y = 0.0,
            Gait::Walk => {
                // On a slope the feet are a little below the top of their span, which is where the air begins.
                if let Some(cell) = self.level.cell_at(body.position, steering.cell) {
                    body.position.y = self.level.top_of(cell);
                }
                steering.gait = Gait::Fall;
            }
            Gait::Climb => steering.gait = Gait::Fall,
            Gait::Fall | Gait::Fly => {}
        }
    }
}
