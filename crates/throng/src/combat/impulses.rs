//! Blasts, and throwing agents.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::CombatContext;
use super::arena::body_of;
use crate::agents::{Body, DamageType, Flags, Gait, check_damage};
use crate::error::{Error, check, check_position, check_vector};
use crate::event::Victim;
use crate::id::{AgentId, TargetId};
use crate::math::{lift, limit};
use crate::spatial::{Cylinder, Shape};

/// The highest speed that impulses add up to, in metres a second.
pub(super) const MAX_IMPULSE: f32 = 1000.0;
/// An upward impulse of this many metres a second lifts a walker off the floor.
pub(super) const TAKE_OFF: f32 = 0.5;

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

impl Blast {
    /// Its sphere, unless a number is out of range.
    pub(crate) fn sphere(&self) -> Result<Shape, Error> {
        check_position("center", self.center)?;
        check("falloff", self.falloff, 0.0, 1.0)?;
        let sphere = Shape::Sphere { center: self.center, radius: self.radius };
        sphere.validate().map(|()| sphere)
    }

    /// The share of its effect that reaches `body`.
    fn strength_at(&self, body: Cylinder) -> f32 {
        1.0 - self.falloff * body.distance(self.center) / self.radius.max(f32::MIN_POSITIVE)
    }
}

/// What a blast does at its middle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Explosion {
    /// The damage.
    pub amount: f32,
    /// Its type.
    pub damage_type: DamageType,
    /// The speed at which it throws a body of mass 1 outwards.
    pub speed: f32,
    /// And upwards.
    pub lift: f32,
    /// Whether it hits breakable obstacles too.
    pub hits_obstacles: bool,
}

impl CombatContext<'_> {
    pub fn impulse(&mut self, ids: &[AgentId], velocity: Vec3) -> Result<(), Error> {
        check_vector("velocity", velocity, MAX_IMPULSE)?;
        self.for_living(ids, |context, slot| context.knock(slot, velocity));
        Ok(())
    }

    pub fn impulse_blast(&mut self, blast: Blast, ids: &[AgentId], speed: f32, upwards: f32) -> Result<(), Error> {
        check("speed", speed, (-MAX_IMPULSE).into(), MAX_IMPULSE.into())?;
        check("lift", upwards, (-MAX_IMPULSE).into(), MAX_IMPULSE.into())?;
        self.for_blast(blast, ids, |context, slot, strength| {
            context.knock(slot, lift(context.way_out_of(blast, slot) * speed, upwards) * strength);
        });
        Ok(())
    }

    /// Hurts and throws `ids`, and hits those of `targets` that it reaches.
    pub fn explode(
        &mut self,
        blast: Blast,
        (ids, targets): (&[AgentId], &[TargetId]),
        Explosion { amount, damage_type, speed, lift: upwards, hits_obstacles }: Explosion,
        source: i64,
    ) -> Result<(), Error> {
        check_damage(amount)?;
        check("speed", speed, 0.0, MAX_IMPULSE.into())?;
        check("lift", upwards, 0.0, MAX_IMPULSE.into())?;
        let harm = self.harm(source, damage_type);
        self.for_blast(blast, ids, |context, slot, strength| {
            let mass = context.group_of(slot).mass.max(0.1);
            let thrown = lift(context.way_out_of(blast, slot) * speed, upwards) * strength / mass;
            if thrown != Vec3::ZERO {
                context.knock(slot, thrown);
            }
            context.hurt(slot, amount * strength, &harm);
        });
        let eye = self.level.eye_at(blast.center);
        for &target in targets {
            let body = body_of(&self.goals[target.0]);
            let is_exposed = || !blast.walls || self.level.can_hit(eye, body.middle(), body.radius);
            if body.distance(blast.center) <= blast.radius && is_exposed() {
                self.attack(Victim::Target(target), body.feet, amount * blast.strength_at(body), &harm);
            }
        }
        if hits_obstacles {
            for key in self.combat.barriers.near(blast.center, blast.radius) {
                let Some(barrier) = self.combat.barriers.get(key) else { continue };
                let part = barrier.nearest(blast.center, self.level);
                let is_exposed = || !blast.walls || self.level.can_hit(eye, part.middle(), part.radius);
                if part.distance(blast.center) <= blast.radius && is_exposed() {
                    self.attack(Victim::Obstacle(key), part.middle(), amount * blast.strength_at(part), &harm);
                }
            }
        }
        Ok(())
    }

    /// The direction from the middle of `blast` to an agent. One at the very middle goes backwards.
    fn way_out_of(&self, blast: Blast, slot: u32) -> Vec2 {
        let (body, steering) = self.store.get(slot);
        (body.position - blast.center).xz().normalize_or(-steering.kinematics.facing.xz())
    }

    /// Calls `action` with each of `ids`, and the share of `blast` that reaches it.
    fn for_blast(&mut self, blast: Blast, ids: &[AgentId], mut action: impl FnMut(&mut Self, u32, f32)) {
        self.for_living(ids, |context, slot| {
            let body = context.store.shape(slot, context.store.body(slot), context.groups);
            action(context, slot, blast.strength_at(body));
        });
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
