//! Experience, levels and multipliers, as scripts use them.

use throng::Command;

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Each agent's level, which starts at 0. A dead id reads as -1.
    #[func]
    fn get_agent_levels(&mut self, ids: PackedInt64Array) -> PackedInt32Array {
        self.driver.get_agent_levels(ids)
    }

    /// Puts agents at a level from 0 to 10,000, at no cost. They keep their share of their health.
    #[func]
    fn set_agent_level(&mut self, ids: PackedInt64Array, level: i64) {
        self.driver.set_agent_level(ids, level);
    }

    /// The experience that each agent has not spent.
    #[func]
    fn get_experience(&mut self, ids: PackedInt64Array) -> PackedFloat64Array {
        self.driver.get_experience(ids)
    }

    /// Gives each agent experience, as a kill does.
    #[func]
    fn add_experience(&mut self, ids: PackedInt64Array, amount: f64) {
        self.driver.send("add_experience", Command::AddExperience { ids: to_ids(&ids), amount });
    }

    /// The experience that each agent's next level costs.
    #[func]
    fn get_upgrade_costs(&mut self, ids: PackedInt64Array) -> PackedFloat64Array {
        self.driver.get_upgrade_costs(ids)
    }

    /// Has each agent buy one level, if it can. With [member ThrongGroupND.auto_upgrade] they do so by themselves.
    #[func]
    fn upgrade(&mut self, ids: PackedInt64Array) {
        self.driver.send("upgrade", Command::Upgrade(to_ids(&ids)));
    }

    /// Each agent's most health, with its level and multiplier.
    #[func]
    fn get_max_healths(&mut self, ids: PackedInt64Array) -> PackedFloat32Array {
        self.driver.get_max_healths(ids)
    }

    /// Multiplies one of the [code]STAT[/code] constants by [param factor], on top of what the level does and in place
    /// of any earlier factor.
    #[func]
    fn set_multiplier(&mut self, ids: PackedInt64Array, stat: i64, factor: f32) {
        self.driver.set_multiplier(ids, stat, factor);
    }

    /// What each agent's level and multiplier together scale one of the [code]STAT[/code] constants by.
    #[func]
    fn get_stat_factors(&mut self, ids: PackedInt64Array, stat: i64) -> PackedFloat32Array {
        self.driver.get_stat_factors(ids, stat)
    }
}
