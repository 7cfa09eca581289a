//! Teams, weapons and effects, as scripts use them.

use throng::{Blast, Command, Effects};

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Makes two teams enemies or friends. At first each of the 32 is hostile to every other, and none to itself.
    #[func]
    fn set_hostile(&mut self, team: i64, other_team: i64, hostile: bool) {
        self.driver.set_hostile(team, other_team, hostile);
    }

    /// Whether two teams are enemies.
    #[func]
    fn is_hostile(&mut self, team: i64, other_team: i64) -> bool {
        self.driver.is_hostile(team, other_team)
    }

    /// Makes agents stay where they are and attack what comes in range, until [method release] or another order.
    /// Enemies cannot push past them unless they are twice as heavy, and friends go round. One that is shoved or thrown
    /// off its post returns.
    #[func]
    fn hold_position(&mut self, ids: PackedInt64Array) {
        self.driver.send("hold_position", Command::Hold(to_ids(&ids)));
    }

    /// Like [method damage], but spares the agents that [param weapon] has hit in the last [param delay] seconds.
    /// Returns those that it hit. An aura can call it on every frame.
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

    /// Damages every agent in a {sphere|circle} that no wall shields, of any team, and throws it outwards
    /// {and upwards |}at [param speed] over its mass. Both fade to nothing at the rim. The killed are thrown too.
    ///
    /// [param filter] is that of [method query_radius], with [code]walls[/code] true unless it says otherwise. With
    /// [code]"targets": true[/code] targets are hit too, and with [code]"obstacles": true[/code] breakable obstacles.
    /// [code]"type"[/code] names the type of the damage.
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

    /// Gives health back, up to each agent's most.
    #[func]
    fn heal(&mut self, ids: PackedInt64Array, amount: f32) {
        self.driver.send("heal", Command::Heal { ids: to_ids(&ids), amount });
    }

    /// Takes [param share] of agents' speed, from 0 to 1, for [param seconds]. A stronger slow stays in its place.
    #[func]
    fn slow(&mut self, ids: PackedInt64Array, share: f32, seconds: f32) {
        self.driver.afflict("slow", &ids, Effects { slow: share, slow_time: seconds, ..Effects::default() }, 0);
    }

    /// Keeps agents from walking and attacking for [param seconds].
    #[func]
    fn stun(&mut self, ids: PackedInt64Array, seconds: f32) {
        self.driver.afflict("stun", &ids, Effects { stun_time: seconds, ..Effects::default() }, 0);
    }

    /// Damages agents by [param per_second] for [param seconds]. A stronger burn stays in its place.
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

    /// What each agent suffers from, as a sum of the [code]EFFECT[/code] constants.
    #[func]
    fn get_effects(&mut self, ids: PackedInt64Array) -> PackedInt32Array {
        self.driver.get_effects(ids)
    }

    /// Whom each agent fights, as a source: an agent's id, or a negative number for [method get_source_node]. 0 is
    /// nobody, or an obstacle.
    #[func]
    fn get_enemies(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        self.driver.get_enemies(ids)
    }

    /// The source of the last damage to each agent, or 0.
    #[func]
    fn get_last_hits(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        self.driver.get_last_hits(ids)
    }

    /// The target or tower that a negative [param source] stands for, or the node that an agent is swapped for.
    /// Otherwise, or if that has been freed, null.
    #[func]
    fn get_source_node(&mut self, source: i64) -> Option<Gd<NodeND>> {
        live(self.driver.source_node(source)).or_else(|| self.get_agent_node(source))
    }
}
