//! Experience, levels and multipliers, as scripts use them.

use throng::Command;

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Each agent's experience level, which starts at 0. A dead id reads as -1.
    #[func]
    fn get_agent_levels(&mut self, ids: PackedInt64Array) -> PackedInt32Array {
        self.driver.get_agent_levels(ids)
    }

    /// Sets agents' experience level, from 0 to 10,000, without spending experience. Each agent keeps the same fraction
    /// of its maximum health.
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

    /// Makes each agent level up once, if it has enough experience to spend. With [member ThrongGroupND.auto_upgrade],
    /// agents do this automatically.
    #[func]
    fn upgrade(&mut self, ids: PackedInt64Array) {
        self.driver.send("upgrade", Command::Upgrade(to_ids(&ids)));
    }

    /// Each agent's maximum health, including the effect of its level and of [method set_multiplier].
    #[func]
    fn get_max_healths(&mut self, ids: PackedInt64Array) -> PackedFloat32Array {
        self.driver.get_max_healths(ids)
    }

    /// Multiplies one stat of these agents by [param factor], as for a buff. [param stat] is one of the
    /// [code]STAT[/code] constants. The factor applies on top of the agent's level, and replaces any earlier factor for
    /// that stat.
    #[func]
    fn set_multiplier(&mut self, ids: PackedInt64Array, stat: i64, factor: f32) {
        self.driver.set_multiplier(ids, stat, factor);
    }

    /// The total factor on one stat of each agent, from its level and [method set_multiplier] together. [param stat] is
    /// one of the [code]STAT[/code] constants.
    #[func]
    fn get_stat_factors(&mut self, ids: PackedInt64Array, stat: i64) -> PackedFloat32Array {
        self.driver.get_stat_factors(ids, stat)
    }
}
