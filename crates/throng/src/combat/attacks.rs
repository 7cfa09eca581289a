//! Attacks landing.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{CombatContext, Enemy, Shooter, Sighting};
use crate::agents::{AttackKind, Blow, Gait, Stat};
use crate::event::{Attacked, Cast, Collected, Victim};
use crate::id::{AgentId, GoalId, TargetId};
use crate::math::lift;
use crate::spatial::Cylinder;

/// A swing reaches this many metres farther than its range, so that an enemy at the very edge does not always escape.
const FOLLOW_THROUGH: f32 = 0.1;

impl CombatContext<'_> {
    /// An agent's attack lands. The line to its enemy `is_known` to be clear, or else is yet to be tried.
    pub(super) fn strike(&mut self, slot: u32, sighting: Sighting, is_known: bool) {
        let id = self.store.slots.id(slot);
        let (body, steering) = self.store.get(slot);
        let group = &self.groups[body.group].settings;
        let own = Cylinder::of(body.position, group);
        let from = if steering.gait == Gait::Climb { own.feet } else { own.middle() };
        let power = self.combat.record(slot).factor(Stat::Damage, &group.growth);
        let is_clear = || is_known || self.arena().is_exposed(from, sighting.enemy, sighting.body);
        match group.attack.kind {
            AttackKind::Projectile => {
                if let Some(kind) = group.attack.projectile
                    && is_clear()
                {
                    self.shoot(kind, from, sighting, Shooter { team: group.team, source: id.0 as i64, power });
                }
            }
            AttackKind::Cast => {
                if is_clear() {
                    let victim = sighting.enemy.source(self.goals);
                    self.events.casts.push(Cast { id, victim, position: sighting.body.feet });
                }
            }
            AttackKind::None | AttackKind::Melee | AttackKind::Contact => self.swing(slot, sighting, from, power),
        }
    }

    /// Hits every enemy in an agent's range and arc.
    fn swing(&mut self, slot: u32, sighting: Sighting, from: Vec3, power: f32) {
        let mut victims = std::mem::take(&mut self.scratch.victims);
        let id = self.store.slots.id(slot);
        let (body, steering) = self.store.get(slot);
        let group = &self.groups[body.group].settings;
        let own = Cylinder::of(body.position, group);
        let all_round = group.attack.kind == AttackKind::Contact || steering.gait == Gait::Climb;
        let cosine = Vec2::from_angle((0.5 * group.attack.arc).to_radians()).x;
        let facing = steering.kinematics.facing.xz();
        let reach = group.attack_range + FOLLOW_THROUGH;
        let arena = self.arena();
        let mut sweep = |enemy: Enemy, body: Cylinder| {
            let towards = (body.feet - own.feet).xz();
            let is_ahead = all_round || facing.dot(towards) >= cosine * towards.length() * facing.length() - 0.05;
            if enemy != Enemy::Agent(id) && own.gap(body) <= reach && is_ahead && arena.is_exposed(from, enemy, body) {
                victims.push(enemy);
            }
        };
        let (around, hostile) = (reach + own.radius + 0.5 * own.height, self.goals.hostile_teams(group.team));
        let is_heaped = self.combat.threats.is_heaped(own.feet, around, hostile, || self.groups.min_radius());
        if is_heaped {
            arena.enemies_in_heap(own, around, group.team, &mut sweep);
        } else {
            arena.enemies_near(own.middle(), around, group.team, &mut sweep);
        }
        if is_heaped || matches!(sighting.enemy, Enemy::Barrier(_)) {
            sweep(sighting.enemy, sighting.body);
        }
        victims.sort_unstable();
        victims.dedup();
        let blow = group.attack.blow;
        for enemy in victims.drain(..) {
            self.land(enemy, &blow, power, id.0 as i64, from);
        }
        self.scratch.victims = victims;
    }

    /// `blow` hits `enemy` from the side of `from`, with its damage times `power`.
    pub(super) fn land(&mut self, enemy: Enemy, blow: &Blow, power: f32, source: i64, from: Vec3) {
        let amount = (blow.damage * power).min(f32::MAX);
        let victim = match enemy {
            Enemy::None => return,
            Enemy::Agent(id) => return self.land_on_agent(id, blow, amount, source, from),
            Enemy::Target(id) => Victim::Target(TargetId(id)),
            Enemy::Barrier(key) => Victim::Obstacle(key),
        };
        self.events.attacks.push(Attacked { victim, amount, source });
    }

    fn land_on_agent(&mut self, id: AgentId, blow: &Blow, amount: f32, source: i64, from: Vec3) {
        let Some(slot) = self.store.slots.find(id) else { return };
        self.hurt(slot, amount, source);
        if self.store.slots.find(id).is_none() {
            return;
        }
        self.afflict(slot, &blow.effects, source);
        if blow.knockback > 0.0 {
            let speed = blow.knockback / self.group_of(slot).mass.max(0.1);
            let away = (self.store.body(slot).position - from).xz().normalize_or(Vec2::X);
            self.knock(slot, lift(away * speed, 0.0));
        }
    }

    /// An agent has the target that it chases in range: it attacks, or if it is a pickup is collected.
    pub fn reach_target(&mut self, slot: u32) {
        let (body, steering) = self.store.get(slot);
        let group = &self.groups[body.group].settings;
        if !group.pickup {
            self.enlist(slot);
        } else if steering.goal > GoalId::ENEMY {
            // It is worth the value of the agent that dropped it, or else its own.
            let carried = self.combat.record(slot).experience;
            let experience = if carried > 0.0 { carried } else { group.growth.value };
            let id = self.store.slots.id(slot);
            self.events.collected.push(Collected { id, target: TargetId(steering.goal), experience });
            self.leave_remains(slot);
            self.remove_agent(slot);
        }
    }
}
