//! The simulation's settings that a group's properties make.

use throng::{Attack, AttackKind, Defence, GroupSettings, Growth, Movement, Senses};

use crate::nodes::prelude::*;
use crate::resources::{to_blow, to_critical, to_victim_choice};

const MOVEMENTS: [Movement; 4] = [Movement::Walk, Movement::Climb, Movement::Fly, Movement::Pile];
const ATTACK_KINDS: [AttackKind; 8] = [
    AttackKind::None,
    AttackKind::Melee,
    AttackKind::Contact,
    AttackKind::Projectile,
    AttackKind::Cast,
    AttackKind::Leap,
    AttackKind::Charge,
    AttackKind::Explode,
];

/// A dictionary of terrains and the values that `read` takes.
fn by_terrain<T>(
    name: &str,
    entries: &VarDictionary,
    read: impl Fn(&str, &Variant) -> Result<T, String>,
) -> Result<Vec<(u8, T)>, String> {
    let entry = |(terrain, value): (Variant, Variant)| {
        let terrain = to_terrain(1.0, to_whole(&format!("a key of {name}"), &terrain)?)?.kind;
        Ok((terrain, read(&format!("{terrain} in {name}"), &value)?))
    };
    entries.iter_shared().map(entry).collect()
}

#[twins]
impl ThrongGroupND {
    pub(super) fn settings(&self) -> Result<GroupSettings, String> {
        let space = self.space();
        let settings = GroupSettings {
            movement: to_choice("movement", self.movement, "MOVEMENT", &MOVEMENTS)?,
            radius: space.metres(self.radius),
            height: space.tall(self.height),
            mass: self.mass as f32,
            max_health: self.max_health as f32,
            speed: space.metres(self.speed),
            strafe_speed: space.metres(self.strafe_speed),
            pushed_speed: space.metres(self.pushed_speed),
            climb_speed: space.metres(self.climb_speed),
            fall_speed: space.metres(self.fall_speed),
            acceleration: space.metres(self.acceleration),
            turn_rate: self.turn_rate as f32,
            neighbor_radius: space.metres(self.neighbor_radius),
            separation: self.separation as f32,
            alignment: self.alignment as f32,
            cohesion: self.cohesion as f32,
            chases: self.chases,
            target_range: space.metres(self.target_range),
            target_interval: self.target_interval as f32,
            direct_range: space.metres(self.direct_range),
            face_range: space.metres(self.face_range),
            attack_range: space.metres(self.attack_range),
            aim_spread: space.metres(self.aim_spread),
            imperfection: self.imperfection as f32,
            team: to_team(self.team)?,
            attack: self.attack()?,
            growth: self.growth()?,
            pickup: self.pickup,
            drops: None,
            look_ahead: self.look_ahead as f32,
            time_gap: self.time_gap as f32,
            avoids_congestion: self.avoids_congestion,
            defence: self.defence()?,
            senses: self.senses(),
            lifetime: self.lifetime as f32,
            access: to_count("access", self.access)?,
            terrain_costs: by_terrain("terrain_costs", &self.terrain_costs, |name, cost| {
                to_byte(name, to_whole(name, cost)?)
            })?,
            terrain_speeds: by_terrain("terrain_speeds", &self.terrain_speeds, |name, speed| {
                Ok(to_number(name, speed)? as f32)
            })?,
        };

        space.explained(settings.validate().map(|()| settings))
    }

    fn attack(&self) -> Result<Attack, String> {
        let space = self.space();
        Ok(Attack {
            kind: to_choice("attack_kind", self.attack_kind, "ATTACK", &ATTACK_KINDS)?,
            blow: to_blow(
                self.attack_damage,
                &self.attack_damage_type,
                space.metres(self.attack_knockback),
                &self.attack_effects,
            )?,
            projectile: None,
            wind_up: self.attack_wind_up as f32,
            cooldown: self.attack_cooldown as f32,
            arc: self.attack_arc as f32,
            strafe: self.attack_strafe as f32,
            choice: to_victim_choice(self.attack_choice)?,
            aggro_range: space.metres(self.aggro_range),
            leash: space.metres(self.leash_range),
            obstacles: self.attacks_obstacles,
            critical: to_critical(self.critical_chance, self.critical_multiplier),
            area: space.metres(self.attack_radius),
            charge_speed: space.metres(self.attack_charge_speed),
            keep_distance: space.metres(self.keep_distance),
        })
    }

    fn growth(&self) -> Result<Growth, String> {
        if !(0..16).contains(&self.scaled_stats) {
            return Err(format!("scaled_stats is {}; use a number from 0 to 15", self.scaled_stats));
        }
        Ok(Growth {
            value: self.experience_value,
            exponent: self.level_exponent as f32,
            scaled: std::array::from_fn(|stat| self.scaled_stats >> stat & 1 != 0),
            cost: self.upgrade_cost,
            cost_growth: self.upgrade_cost_growth,
            automatic: self.auto_upgrade,
        })
    }

    fn defence(&self) -> Result<Defence, String> {
        let mut resistances = Vec::new();
        for (name, share) in to_pairs("resistances", &self.resistances)? {
            resistances.push((to_damage_type(&name)?, share as f32));
        }
        Ok(Defence { armor: self.armor as f32, resistances })
    }

    fn senses(&self) -> Senses {
        Senses {
            sight_angle: self.sight_angle as f32,
            alarm_radius: self.space().metres(self.alarm_radius),
            search_time: self.search_time as f32,
            retaliates: self.retaliates,
            vision_range: self.space().metres(self.vision_range),
        }
    }
}
