//! Teams, weapons and effects, as scripts use them.

use throng::{Blast, Command, Effects};

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Makes two teams enemies or friends. Teams are numbered from 0 to 31. By default each team is hostile to every
    /// other team, but not to itself.
    #[func]
    fn set_hostile(&mut self, team: i64, other_team: i64, hostile: bool) {
        self.driver.set_hostile(team, other_team, hostile);
    }

    /// Whether two teams are enemies.
    #[func]
    fn is_hostile(&mut self, team: i64, other_team: i64) -> bool {
        self.driver.is_hostile(team, other_team)
    }

    /// Orders agents to stay where they are and attack what comes in range, until [method release] or another order. An
    /// enemy cannot push past them unless it is twice as heavy. Friends go round them. An agent that is shoved or
    /// thrown off its post walks back.
    #[func]
    fn hold_position(&mut self, ids: PackedInt64Array) {
        self.driver.send("hold_position", Command::Hold(to_ids(&ids)));
    }

    /// Like [method damage], but skips the agents that [param weapon] has already hit in the last [param delay]
    /// seconds. [param weapon] is a name of your choice. Returns the agents that were hit. An aura can call this on
    /// every frame.
    #[func]
    fn hit(
        &mut self,
        ids: PackedInt64Array,
        amount: f32,
        weapon: GString,
        delay: f32,
        #[opt(default = 0)] source: i64,
        #[opt(default = "")] r#type: GString,
    ) -> PackedInt64Array {
        self.driver.hit(ids, amount, (weapon, delay), source, &r#type)
    }

    /// Damages every agent in a {sphere|circle}, of any team, unless a wall shields it. Each agent is also thrown
    /// outwards {and upwards |}at [param speed] divided by its mass, even if it is killed. The damage and the knockback
    /// both fade to nothing at the edge.
    ///
    /// [param filter] takes the keys of [method query_radius], but [code]walls[/code] defaults to true. Add
    /// [code]"targets": true[/code] to hit targets too, and [code]"obstacles": true[/code] to hit breakable obstacles.
    /// [code]"type"[/code] names the damage type.
    #[func]
    fn explode(
        &mut self,
        center: VectorN,
        radius: f32,
        amount: f32,
        #[opt(default = 0.0)] speed: f32,
        #[opt(default = 0)] source: i64,
        #[opt(default = Options::default())] filter: Options,
    ) {
        let blast = Blast { walls: true, ..self.blast(center, radius, 1.0) };
        self.driver.explode(blast, amount, speed / self.space().unit, source, &filter.0);
    }

    /// Adds [param amount] to each agent's health, up to its maximum.
    #[func]
    fn heal(&mut self, ids: PackedInt64Array, amount: f32) {
        self.driver.send("heal", Command::Heal { ids: to_ids(&ids), amount });
    }

    /// Slows agents for [param seconds]. [param share] is the fraction of their speed that they lose, from 0 to 1. An
    /// agent that already has a stronger slow keeps that one instead.
    #[func]
    fn slow(&mut self, ids: PackedInt64Array, share: f32, seconds: f32) {
        self.driver.afflict("slow", &ids, Effects { slow: share, slow_time: seconds, ..Effects::default() }, 0);
    }

    /// Keeps agents from walking and attacking for [param seconds].
    #[func]
    fn stun(&mut self, ids: PackedInt64Array, seconds: f32) {
        self.driver.afflict("stun", &ids, Effects { stun_time: seconds, ..Effects::default() }, 0);
    }

    /// Deals damage over time: [param per_second] each second, for [param seconds]. An agent that already has a
    /// stronger burn keeps that one instead. [param source] and [param type] are as in [method damage], but armour does
    /// not reduce a burn.
    #[func]
    fn burn(
        &mut self,
        ids: PackedInt64Array,
        per_second: f32,
        seconds: f32,
        #[opt(default = 0)] source: i64,
        #[opt(default = "")] r#type: GString,
    ) {
        if let Some(burn_type) = self.driver.report("burn", to_damage_type(&r#type)) {
            let effects = Effects { burn: per_second, burn_time: seconds, burn_type, ..Effects::default() };
            self.driver.afflict("burn", &ids, effects, source);
        }
    }

    /// Each agent's status effects, as a bit mask of the [code]EFFECT[/code] constants.
    #[func]
    fn get_effects(&mut self, ids: PackedInt64Array) -> PackedInt32Array {
        self.driver.get_effects(ids)
    }

    /// The enemy that each agent is fighting. A positive number is an agent's id. A negative number is a node, which
    /// [method get_source_node] returns. 0 means no enemy, or an obstacle.
    #[func]
    fn get_enemies(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        self.driver.get_enemies(ids)
    }

    /// The source of the last damage that each agent took, or 0 for none. Sources are numbered as in
    /// [signal agents_damaged].
    #[func]
    fn get_last_hits(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        self.driver.get_last_hits(ids)
    }

    /// The node behind a [param source] of damage. For a negative source, that is a target or a tower. For an agent's
    /// id, it is the node that the agent is swapped for. Returns null if there is no such node, or if it has been
    /// freed.
    #[func]
    fn get_source_node(&mut self, source: i64) -> Option<Gd<NodeND>> {
        live(self.driver.source_node(source)).or_else(|| self.get_agent_node(source))
    }
}
