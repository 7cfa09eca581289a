//! Teams, weapons and effects, as scripts use them.

use throng::{Blast, Command, Effects, Outcome, Standing};

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Makes two teams enemies or friends. At first each of the 32 is hostile to every other, and none to itself.
    #[func]
    fn set_hostile(&mut self, team: i64, other_team: i64, hostile: bool) {
        if let Some(teams) = self.teams("set_hostile", team, other_team) {
            self.send("set_hostile", Command::SetHostile { teams, hostile });
        }
    }

    /// Whether two teams are enemies.
    #[func]
    fn is_hostile(&self, team: i64, other_team: i64) -> bool {
        self.teams("is_hostile", team, other_team).is_some_and(|teams| self.sim.is_hostile(teams) == Ok(true))
    }

    /// Makes agents stay where they are and attack what comes in range, until [method release] or another order.
    #[func]
    fn hold_position(&mut self, ids: PackedInt64Array) {
        self.send("hold_position", Command::Hold(to_ids(&ids)));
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
    ) -> PackedInt64Array {
        match self.send("hit", Command::Hit { ids: to_ids(&ids), amount, source, weapon: weapon.to_string(), delay }) {
            Some(Outcome::Hit(hit)) => from_ids(&hit),
            _ => PackedInt64Array::new(),
        }
    }

    /// Damages every agent in a {sphere|circle} that no wall shields, of any team, and throws it outwards
    /// {and upwards |}at [param speed] over its mass. Both fade to nothing at the rim.
    #[func]
    fn explode(
        &mut self,
        center: VectorN,
        radius: f32,
        amount: f32,
        #[opt(default = 0.0)] speed: f32,
        #[opt(default = 0)] source: i64,
    ) {
        let (blast, speed) = (Blast { walls: true, ..self.blast(center, radius, 1.0) }, speed / self.space.unit);
        self.send("explode", Command::explode(blast, amount, speed, source));
    }

    /// Gives health back, up to each agent's most.
    #[func]
    fn heal(&mut self, ids: PackedInt64Array, amount: f32) {
        self.send("heal", Command::Heal { ids: to_ids(&ids), amount });
    }

    /// Takes [param share] of agents' speed, from 0 to 1, for [param seconds]. A stronger slow stays in its place.
    #[func]
    fn slow(&mut self, ids: PackedInt64Array, share: f32, seconds: f32) {
        self.afflict("slow", &ids, Effects { slow: share, slow_time: seconds, ..Effects::default() }, 0);
    }

    /// Keeps agents from walking and attacking for [param seconds].
    #[func]
    fn stun(&mut self, ids: PackedInt64Array, seconds: f32) {
        self.afflict("stun", &ids, Effects { stun_time: seconds, ..Effects::default() }, 0);
    }

    /// Damages agents by [param per_second] for [param seconds]. A stronger burn stays in its place.
    #[func]
    fn burn(&mut self, ids: PackedInt64Array, per_second: f32, seconds: f32, #[opt(default = 0)] source: i64) {
        self.afflict("burn", &ids, Effects { burn: per_second, burn_time: seconds, ..Effects::default() }, source);
    }

    /// What each agent suffers from, as a sum of the [code]EFFECT[/code] constants.
    #[func]
    fn get_effects(&self, ids: PackedInt64Array) -> PackedInt32Array {
        let flags = [Self::EFFECT_SLOW, Self::EFFECT_STUN, Self::EFFECT_BURN];
        self.rate(&ids, 0, |own| own.effects.iter().zip(flags).map(|(&has, flag)| i32::from(has) * flag).sum())
    }

    /// Whom each agent fights, as a source: an agent's id, or a negative number for [method get_source_node]. 0 is
    /// nobody, or an obstacle.
    #[func]
    fn get_enemies(&self, ids: PackedInt64Array) -> PackedInt64Array {
        self.rate(&ids, 0, |own| own.foe)
    }

    /// The source of the last damage to each agent, or 0.
    #[func]
    fn get_last_hits(&self, ids: PackedInt64Array) -> PackedInt64Array {
        self.rate(&ids, 0, |own| own.last_hit)
    }

    /// The target or tower that a negative [param source] stands for, or the node that an agent is swapped for.
    /// Otherwise, or if that has been freed, null.
    #[func]
    fn get_source_node(&self, source: i64) -> Option<Gd<NodeND>> {
        live(self.arsenal.sources.get(&source).copied()).or_else(|| self.get_agent_node(source))
    }
}

#[twins]
impl ThrongWorldND {
    fn teams(&self, call: &str, team: i64, other: i64) -> Option<[u8; 2]> {
        report(&self.base(), call, to_team(team).and_then(|team| Ok([team, to_team(other)?])))
    }

    fn afflict(&mut self, call: &str, ids: &PackedInt64Array, effects: Effects, source: i64) {
        self.send(call, Command::Afflict { ids: to_ids(ids), effects, source });
    }

    /// Like `read`, for what an agent has from fighting.
    pub(super) fn rate<T: godot::meta::PackedElement + Copy>(
        &self,
        ids: &PackedInt64Array,
        dead: T,
        get: impl Fn(Standing) -> T,
    ) -> PackedArray<T> {
        packed(ids.as_slice().iter().map(|&id| self.sim.standing(to_id(id)).map_or(dead, &get)))
    }
}
