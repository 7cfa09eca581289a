//! Rigid bodies and characters of the game's, which push the agents that they touch.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::CombatContext;
use crate::agents::Flags;
use crate::error::{Error, check, check_position, check_vector};
use crate::math::lift;
use crate::spatial::Cylinder;

/// Agents come this share of their radius near a prop, so that the physics bodies that they carry press on it.
const NEAREST: f32 = 0.75;
/// The share of an overlap that is undone in a tick.
const FIRMNESS: f32 = 0.35;
/// A gain of more than this many metres a second throws an agent.
const THROWN: f32 = 2.0;

/// A rigid body or a character, as an upright cylinder.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prop {
    /// Its middle.
    pub center: Vec3,
    /// Its radius.
    pub radius: f32,
    /// Its whole height.
    pub height: f32,
    /// Its velocity.
    pub velocity: Vec3,
    /// Its mass, in the unit of the groups'.
    pub mass: f32,
}

impl Prop {
    /// Refuses a number outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        check_position("a prop's position", self.center)?;
        check_vector("a prop's velocity", self.velocity, 1000.0)?;
        check("radius", self.radius, 0.0, 100.0).and(check("height", self.height, 0.0, 1000.0))?;
        check("mass", self.mass, 0.001, 1e9)
    }
}

impl CombatContext<'_> {
    /// Each agent that a prop touches is moved clear, and takes on speed as in a collision with no bounce.
    pub fn shove(&mut self, props: &[Prop]) -> Result<(), Error> {
        props.iter().try_for_each(Prop::validate)?;
        let mut touched = std::mem::take(&mut self.scratch.slots);
        for prop in props {
            let shape =
                Cylinder { feet: prop.center - Vec3::Y * 0.5 * prop.height, radius: prop.radius, height: prop.height };
            self.store.near(prop.center.xz(), prop.radius + self.groups.max_radius(), |body, steering| {
                let group = &self.groups[body.group].settings;
                let own = Cylinder { radius: group.radius * NEAREST, ..Cylinder::of(body.position, group) };
                let is_solid = !body.flags.has(Flags::ASLEEP | Flags::HELD | Flags::CARRIED) && !group.pickup;
                if is_solid && shape.gap(own) == 0.0 {
                    touched.push(steering.slot);
                }
            });
            for slot in touched.drain(..) {
                self.push_clear(slot, prop);
            }
        }
        self.scratch.slots = touched;
        Ok(())
    }

    fn push_clear(&mut self, slot: u32, prop: &Prop) {
        let (body, steering) = self.store.wake(slot);
        let group = &self.groups[body.group].settings;
        let offset = (body.position - prop.center).xz();
        let away = offset.normalize_or(Vec2::X);
        let depth = prop.radius + group.radius * NEAREST - offset.length();
        let kinematics = &mut steering.kinematics;
        let (drift, least) = (kinematics.drift(), depth * FIRMNESS * self.settings.tick_rate as f32);
        kinematics.set_drift(drift + away * (least - drift.dot(away)).max(0.0));
        let gain = (prop.velocity - kinematics.drive).xz().dot(away).max(0.0) * prop.mass / (prop.mass + group.mass);
        if gain > THROWN && prop.velocity.xz().dot(away) > THROWN {
            self.knock(slot, lift(away * gain, 0.0));
        } else {
            kinematics.drive += lift(away * gain, 0.0);
        }
    }
}
