//! Attacks landing.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::arena::body_of;
use super::{CombatContext, Enemy, Harm, Shooter, Sighting};
use crate::agents::{AttackKind, Blow, Gait, Stat};
use crate::event::{Cast, Collected, Victim};
use crate::id::{AgentId, GoalId, TargetId};
use crate::math::lift;
use crate::spatial::Cylinder;

/// A swing reaches this many metres farther than its range, so that an enemy at the very edge does not always escape.
const FOLLOW_THROUGH: f32 = 0.1;
/// The share of an explosion's damage that is lost by its rim.
const EXPLOSION_FALLOFF: f32 = 0.5;

/// A blow that reaches every enemy near a point.
#[derive(Clone, Copy)]
pub(super) struct Splash {
    pub center: Vec3,
    pub radius: f32,
    pub falloff: f32,
}

impl CombatContext<'_> {
    /// An agent's attack lands. The `line` to its enemy is known, or else is yet to be tried.
    pub(super) fn strike(&mut self, slot: u32, sighting: Sighting, is_known: bool) {
        let id = self.store.slots.id(slot);
        let (body, steering) = self.store.get(slot);
        let group = &self.groups[body.group].settings;
        let own = Cylinder::of(body.position, group);
        let from = if steering.gait == Gait::Climb { own.feet } else { own.middle() };
        let power = self.combat.record(slot).factor(Stat::Damage, &group.growth);
        let line = || match sighting.line {
            Some(line) if is_known => Some(line),
            _ => self.arena().line_to(from, own, sighting.enemy, sighting.body),
        };
        match group.attack.kind {
            AttackKind::Projectile => {
                if let Some(kind) = group.attack.projectile
                    && let Some(line) = line()
                {
                    let ends = line.ends(from, own, sighting.body);
                    self.shoot(kind, ends, sighting, Shooter { team: group.team, source: id.0 as i64, power });
                }
            }
            AttackKind::Cast => {
                if line().is_some() {
                    let victim = sighting.enemy.source(self.goals);
                    self.events.casts.push(Cast { id, victim, position: sighting.body.feet });
                }
            }
            AttackKind::Leap | AttackKind::Charge => self.rush_at(slot, sighting),
            AttackKind::Explode => {
                self.slam(slot, EXPLOSION_FALLOFF);
                if self.store.slots.find(id).is_some() {
                    self.kill(slot, id.0 as i64);
                }
            }
            AttackKind::None | AttackKind::Melee | AttackKind::Contact => self.swing(slot, sighting, from, power),
        }
    }

    /// Hits every enemy in an agent's area.
    pub(super) fn slam(&mut self, slot: u32, falloff: f32) {
        let body = self.store.body(slot);
        let group = &self.groups[body.group].settings;
        let center = Cylinder::of(body.position, group).middle();
        let splash = Splash { center, radius: group.radius + group.attack.area, falloff };
        let power = self.combat.record(slot).factor(Stat::Damage, &group.growth);
        let shooter = Shooter { team: group.team, source: self.store.slots.id(slot).0 as i64, power };
        let (blow, enemy) = (group.attack.blow, self.combat.enemy_of(slot, body));
        let harm = self.harm(shooter.source, blow.damage_type);
        let is_near = |(body, _): (Cylinder, _)| body.distance(center) <= splash.radius;
        if matches!(enemy, Enemy::Barrier(_)) && self.arena().find(enemy, shooter.team, center).is_some_and(is_near) {
            self.land(enemy, &blow, power, &harm, center);
        }
        self.splash(splash, Enemy::Agent(self.store.slots.id(slot)), &blow, shooter, &harm);
    }

    /// Lands `blow` on each enemy in `splash` that no wall shields, other than `spared`.
    pub(super) fn splash(&mut self, splash: Splash, spared: Enemy, blow: &Blow, shooter: Shooter, harm: &Harm) {
        let Splash { center, radius, falloff } = splash;
        let mut splashed = std::mem::take(&mut self.scratch.splashed);
        let arena = self.arena();
        arena.enemies_near(center, radius, shooter.team, |other, body| {
            let share = body.distance(center) / radius;
            if other != spared && share <= 1.0 && arena.is_exposed(center, other, body) {
                splashed.push((other, 1.0 - falloff * share));
            }
        });
        splashed.sort_unstable_by_key(|&(other, _)| other);
        for (other, share) in splashed.drain(..) {
            self.land(other, blow, shooter.power * share, harm, center);
        }
        self.scratch.splashed = splashed;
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
            let is_open = || arena.line_to(from, own, enemy, body).is_some();
            if enemy != Enemy::Agent(id) && own.gap(body) <= reach && is_ahead && is_open() {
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
        let harm = self.harm(id.0 as i64, blow.damage_type);
        for enemy in victims.drain(..) {
            self.land(enemy, &blow, power, &harm, from);
        }
        self.scratch.victims = victims;
    }

    /// `blow` hits `enemy` from the side of `from`, with its damage times `power`.
    pub(super) fn land(&mut self, enemy: Enemy, blow: &Blow, power: f32, harm: &Harm, from: Vec3) {
        let amount = (blow.damage * power).min(f32::MAX);
        match enemy {
            Enemy::None => {}
            Enemy::Agent(id) => self.land_on_agent(id, blow, amount, harm, from),
            Enemy::Target(id) => self.attack(Victim::Target(TargetId(id)), body_of(&self.goals[id]).feet, amount, harm),
            Enemy::Barrier(key) => {
                let part = self.combat.barriers.get(key).map(|barrier| barrier.nearest(from, self.level));
                self.attack(Victim::Obstacle(key), part.map_or(from, Cylinder::middle), amount, harm);
            }
        }
    }

    /// It is thrown first, so that its corpse is too.
    fn land_on_agent(&mut self, id: AgentId, blow: &Blow, amount: f32, harm: &Harm, from: Vec3) {
        let Some(slot) = self.store.slots.find(id) else { return };
        if blow.knockback > 0.0 {
            let speed = blow.knockback / self.group_of(slot).mass.max(0.1);
            let away = (self.store.body(slot).position - from).xz().normalize_or(Vec2::X);
            self.knock(slot, lift(away * speed, 0.0));
        }
        self.hurt(slot, amount, harm);
        if self.store.slots.find(id).is_some() {
            self.afflict(slot, &blow.effects, harm.source);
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
