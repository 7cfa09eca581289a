//! A group's attack and levels, as the simulation takes them.

use throng::{Attack, AttackKind, Command, GroupId, GroupSettings, Growth};

use crate::nodes::prelude::*;
use crate::resources::{to_blow, to_victim_choice};

const KINDS: [AttackKind; 5] =
    [AttackKind::None, AttackKind::Melee, AttackKind::Contact, AttackKind::Projectile, AttackKind::Cast];

#[twins]
impl ThrongGroupND {
    pub(super) fn attack(&self) -> Result<Attack, String> {
        let space = self.space();
        Ok(Attack {
            kind: to_choice("attack_kind", self.attack_kind, "ATTACK", &KINDS)?,
            blow: to_blow(self.attack_damage, space.metres(self.attack_knockback), &self.attack_effects),
            projectile: None,
            wind_up: self.attack_wind_up as f32,
            cooldown: self.attack_cooldown as f32,
            arc: self.attack_arc as f32,
            strafe: self.attack_strafe as f32,
            choice: to_victim_choice(self.attack_choice)?,
            aggro_range: space.metres(self.aggro_range),
            leash: space.metres(self.leash_range),
            obstacles: self.attacks_obstacles,
        })
    }

    pub(super) fn growth(&self) -> Result<Growth, String> {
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

    /// Warns once of a group that is to fire and has nothing to.
    pub(crate) fn check_arms(&mut self) {
        let lacks = self.attack_kind == Self::ATTACK_PROJECTILE && self.get_projectiles().is_none();
        if !std::mem::replace(&mut self.is_unarmed, lacks) && lacks {
            godot_warn!("{}: its attacks fire nothing; set its `projectiles`.", describe(&self.base()));
        }
    }

    /// Gives `world` the `settings`, with the nodes that they name, unless it has them already.
    pub(super) fn send_settings(&self, world: &mut ThrongWorldND, id: GroupId, mut settings: GroupSettings) {
        settings.attack.projectile = world.projectile_id(self.projectiles_node);
        settings.drops = self.drops_node.and_then(|node| world.group_id(node));
        if world.sim().group(id) != Ok(&settings) {
            report(&self.base(), "changing it", world.apply(Command::SetGroup(id, settings)));
        }
    }
}
