//! Experience, levels and multipliers, as scripts use them.

use throng::{Command, Stat};

use crate::nodes::prelude::*;

const STATS: [Stat; 4] = [Stat::Health, Stat::Damage, Stat::Speed, Stat::AttackRate];

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Each agent's level, which starts at 0. A dead id reads as -1.
    #[func]
    fn get_agent_levels(&self, ids: PackedInt64Array) -> PackedInt32Array {
        let level = |id| self.sim.standing(to_id(id)).map(|own| own.level).or_else(|| Some(self.remains(id)?.level));
        packed(ids.as_slice().iter().map(|&id| level(id).map_or(-1, |level| level as i32)))
    }

    /// Puts agents at a level from 0 to 10,000, at no cost. They keep their share of their health.
    #[func]
    fn set_agent_level(&mut self, ids: PackedInt64Array, level: i64) {
        if let Some(level) = report(&self.base(), "set_agent_level", to_count("level", level)) {
            self.send("set_agent_level", Command::SetLevels { ids: to_ids(&ids), level });
        }
    }

    /// The experience that each agent has not spent.
    #[func]
    fn get_experience(&self, ids: PackedInt64Array) -> PackedFloat64Array {
        self.rate(&ids, 0.0, |own| own.experience)
    }

    /// Gives each agent experience, as a kill does.
    #[func]
    fn add_experience(&mut self, ids: PackedInt64Array, amount: f64) {
        self.send("add_experience", Command::AddExperience { ids: to_ids(&ids), amount });
    }

    /// The experience that each agent's next level costs.
    #[func]
    fn get_upgrade_costs(&self, ids: PackedInt64Array) -> PackedFloat64Array {
        self.rate(&ids, 0.0, |own| own.upgrade_cost)
    }

    /// Has each agent buy one level, if it can. With [member ThrongGroupND.auto_upgrade] they do so by themselves.
    #[func]
    fn upgrade(&mut self, ids: PackedInt64Array) {
        self.send("upgrade", Command::Upgrade(to_ids(&ids)));
    }

    /// Each agent's most health, with its level and multiplier.
    #[func]
    fn get_max_healths(&self, ids: PackedInt64Array) -> PackedFloat32Array {
        self.rate(&ids, 0.0, |own| own.max_health)
    }

    /// Multiplies one of the [code]STAT[/code] constants by [param factor], on top of what the level does and in place
    /// of any earlier factor.
    #[func]
    fn set_multiplier(&mut self, ids: PackedInt64Array, stat: i64, factor: f32) {
        if let Some(stat) = report(&self.base(), "set_multiplier", to_choice("stat", stat, "STAT", &STATS)) {
            self.send("set_multiplier", Command::SetMultiplier { ids: to_ids(&ids), stat, factor });
        }
    }

    /// What each agent's level and multiplier together scale one of the [code]STAT[/code] constants by.
    #[func]
    fn get_stat_factors(&self, ids: PackedInt64Array, stat: i64) -> PackedFloat32Array {
        let stat = report(&self.base(), "get_stat_factors", to_choice("stat", stat, "STAT", &STATS));
        self.rate(&ids, 0.0, |own| stat.map_or(0.0, |stat| own.factors[stat as usize]))
    }
}
