//! Attacks landing.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::World;
use crate::agents::{AttackKind, Blow, Gait, Stat};
use crate::combat::{Foe, Sighting};
use crate::event::{Attacked, Cast, Collected, Victim};
use crate::id::{GoalId, TargetId};
use crate::math::lift;
use crate::spatial::Cylinder;

/// A swing reaches this many metres farther than its range, so that an enemy at the very edge does not always escape.
const FOLLOW_THROUGH: f32 = 0.1;

impl World {
    /// An agent's attack lands. The line to its enemy `is_known` to be clear, or else is yet to be tried.
    pub(super) fn strike(&mut self, slot: u32, sighting: Sighting, is_known: bool) {
        let (id, (body, steering)) = (self.store.slots.id(slot), self.store.get(slot));
        let (group, arena) = (&self.groups[body.group].settings, self.arena());
        let (attack, own, source) = (&group.attack, Cylinder::of(body.position, group), id.0 as i64);
        let from = if steering.gait == Gait::Climb { own.feet } else { own.middle() };
        let power = self.combat.record(slot).factor(Stat::Damage, &group.growth);
        if matches!(attack.kind, AttackKind::Projectile | AttackKind::Cast) {
            if !is_known && !arena.is_exposed(from, sighting.foe, sighting.body) {
                return;
            }
            let (victim, position) = (self.source_of(sighting.foe), sighting.body.feet);
            return match attack.projectile.filter(|_| attack.kind == AttackKind::Projectile) {
                Some(kind) => self.shoot(kind, from, sighting, (group.team, source, power)),
                None => self.pending.casts.extend((attack.kind == AttackKind::Cast).then_some(Cast {
                    id,
                    victim,
                    position,
                })),
            };
        }
        let all_round = attack.kind == AttackKind::Contact || steering.gait == Gait::Climb;
        let (cosine, facing) = (Vec2::from_angle((0.5 * attack.arc).to_radians()).x, steering.kinematics.facing.xz());
        let (blow, reach) = (attack.blow, group.attack_range + FOLLOW_THROUGH);
        let mut victims = std::mem::take(&mut self.combat.victims);
        let arena = self.arena();
        let mut sweep = |foe: Foe, body: Cylinder| {
            let towards = (body.feet - own.feet).xz();
            let ahead = all_round || facing.dot(towards) >= cosine * towards.length() * facing.length() - 0.05;
            let hit = foe != Foe::Agent(id) && own.gap(body) <= reach && ahead && arena.is_exposed(from, foe, body);
            victims.extend(hit.then_some(foe));
        };
        arena.foes_near(own.middle(), reach + own.radius + 0.5 * own.height, group.team, &mut sweep);
        if matches!(sighting.foe, Foe::Barrier(_)) {
            sweep(sighting.foe, sighting.body);
        }
        victims.sort_unstable();
        victims.drain(..).for_each(|foe| self.land(foe, &blow, power, source, from));
        self.combat.victims = victims;
    }

    /// What damage from `foe` would be credited to.
    pub(super) fn source_of(&self, foe: Foe) -> i64 {
        match foe {
            Foe::Agent(id) => id.0 as i64,
            Foe::Target(id) => self.goals[id].source,
            Foe::None | Foe::Barrier(_) => 0,
        }
    }

    /// `blow` hits `foe` from the side of `from`, with its damage times `power`.
    pub(super) fn land(&mut self, foe: Foe, blow: &Blow, power: f32, source: i64, from: Vec3) {
        let amount = (blow.damage * power).min(f32::MAX);
        let victim = match foe {
            Foe::None => return,
            Foe::Target(id) => Victim::Target(TargetId(id)),
            Foe::Barrier(key) => Victim::Obstacle(key),
            Foe::Agent(id) => {
                self.for_living(&[id], |world, slot| world.hurt(slot, amount, source));
                return self.for_living(&[id], |world, slot| {
                    world.afflict(slot, &blow.effects, source);
                    if blow.knockback > 0.0 {
                        let body = world.store.body(slot);
                        let speed = blow.knockback / world.groups[body.group].settings.mass.max(0.1);
                        world.knock(slot, lift((body.position - from).xz().normalize_or(Vec2::X) * speed, 0.0));
                    }
                });
            }
        };
        self.pending.attacks.push(Attacked { victim, amount, source });
    }

    /// An agent has the target that it chases in range: it attacks, or if it is a pickup is collected.
    pub(super) fn reach_target(&mut self, slot: u32) {
        let (id, (body, steering)) = (self.store.slots.id(slot), self.store.get(slot));
        if !self.groups[body.group].settings.pickup {
            self.enlist(slot);
        } else if steering.goal > GoalId::ENEMY {
            let (target, experience) = (TargetId(steering.goal), self.worth(slot));
            self.pending.collected.push(Collected { id, target, experience });
            self.leave_remains(slot);
            self.despawn(slot);
        }
    }
}
