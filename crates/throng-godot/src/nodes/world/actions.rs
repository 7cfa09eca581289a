//! What scripts can do to agents.

use throng::{Blast, Command};

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Removes agents from the world, without emitting [signal agents_died].
    #[func]
    fn despawn(&mut self, ids: PackedInt64Array) {
        self.driver.send("despawn", Command::Despawn(to_ids(&ids)));
    }

    /// Moves each agent at once to its own entry in [param positions], by the rules of [method ThrongGroupND.spawn]. An
    /// agent that cannot be placed there stays where it is, and an error is reported.
    #[func]
    fn teleport(&mut self, ids: PackedInt64Array, positions: PackedVectorNArray) {
        self.driver.teleport(&ids, self.space().points(&positions));
    }

    /// Turns agents at once. [param facings] holds one direction for each id, or one for all.
    /// {The y of a direction is ignored. |}A zero vector leaves an agent as it is. An agent turns by itself again when
    /// it walks or fights.
    #[func]
    fn set_facings(&mut self, ids: PackedInt64Array, facings: PackedVectorNArray) {
        self.driver.set_facings(&ids, &self.space().points(&facings));
    }

    /// Takes [param amount] from each agent's health at once, and wakes sleeping agents. The damage is reduced by the
    /// victim's [member ThrongGroupND.armor], and by its resistance to the damage type [param type].
    ///
    /// Agents that die are removed at once. [signal agents_died] reports them with the next tick, along with
    /// [param source].
    ///
    /// If [param source] is an agent's id, that agent gets the kill and draws the victim's aggro. The source may also
    /// be the [code]get_source()[/code] of a target or a tower, or 0 for nobody.
    #[func]
    fn damage(
        &mut self,
        ids: PackedInt64Array,
        amount: f32,
        #[opt(default = 0)] source: i64,
        #[opt(default = "")] r#type: GString,
    ) {
        self.driver.damage(&ids, amount, source, &r#type);
    }

    /// Like [method damage], with an amount for each id.
    #[func]
    fn damage_each(
        &mut self,
        ids: PackedInt64Array,
        amounts: PackedFloat32Array,
        #[opt(default = 0)] source: i64,
        #[opt(default = "")] r#type: GString,
    ) {
        self.driver.damage_each("damage_each", &ids, amounts.to_vec(), source, &r#type);
    }

    /// Damages every agent whose body touches a {sphere|circle}, even through walls. [param falloff] is the fraction of
    /// [param amount] that is lost at the edge: 0 is even damage, and 1 fades to nothing. [param source] and
    /// [param type] are as in [method damage].
    #[func]
    fn damage_radius(
        &mut self,
        center: VectorN,
        radius: f32,
        amount: f32,
        #[opt(default = 1.0)] falloff: f32,
        #[opt(default = 0)] source: i64,
        #[opt(default = "")] r#type: GString,
    ) {
        self.driver.damage_radius(self.blast(center, radius, falloff), amount, source, &r#type);
    }

    /// Adds [param velocity] to each agent's velocity, whatever its mass, as for knockback. The limit is
    /// {1,000 m|1,000 × [member ThrongWorld2D.pixels_per_unit]} per second.
    /// {An impulse can throw a walker into the air or over an edge, and knocks a climber off its wall.|}
    #[func]
    fn apply_impulse(&mut self, ids: PackedInt64Array, velocity: VectorN) {
        self.driver
            .send("apply_impulse", Command::Impulse { ids: to_ids(&ids), velocity: self.space().point(velocity) });
    }

    /// Throws every agent whose body touches a {sphere|circle} away from [param center]. [param speed] is in
    /// {metres|pixels} per second, and a negative speed pulls agents in.
    /// {[param lift] is an upward speed that is added.|[param lift] has no effect in 2D.} [param falloff] is the
    /// fraction of the impulse that is lost at the edge: 0 is even, and 1 fades to nothing.
    #[func]
    fn apply_radial_impulse(
        &mut self,
        center: VectorN,
        radius: f32,
        speed: f32,
        #[opt(default = 0.0)] lift: f32,
        #[opt(default = 1.0)] falloff: f32,
    ) {
        let [speed, lift] = [speed, lift].map(|speed| speed / self.space().unit);
        self.driver.send(
            "apply_radial_impulse",
            Command::ImpulseBlast { blast: self.blast(center, radius, falloff), speed, lift },
        );
    }

    /// Orders agents to chase [param target], however far away it is. The order lasts until [method release], or until
    /// the target is removed.
    #[func]
    fn chase(&mut self, ids: PackedInt64Array, target: Option<Gd<ThrongTargetND>>) {
        self.driver.chase(&ids, target.filter(Gd::is_instance_valid).as_ref().map(Gd::instance_id));
    }

    /// Ends agents' orders, such as [method move_to] and [method chase]. The agents go back to their group's behaviour.
    #[func]
    fn release(&mut self, ids: PackedInt64Array) {
        self.driver.send("release", Command::Release(to_ids(&ids)));
    }

    /// With [param moving] false, holds agents where they are, as obstacles that the crowd cannot push. A held agent
    /// still falls, is moved by impulses, and attacks what comes in range. With [param moving] true, lets agents move
    /// again.
    #[func]
    fn set_moving(&mut self, ids: PackedInt64Array, moving: bool) {
        self.driver.send("set_moving", Command::SetMoving { ids: to_ids(&ids), moving });
    }

    /// Puts agents to sleep, or wakes them. A sleeping agent costs no CPU time and does not block other agents. Queries
    /// still find it. Damage, impulses and new orders wake it.
    #[func]
    fn set_sleeping(&mut self, ids: PackedInt64Array, sleeping: bool) {
        self.driver.send("set_sleeping", Command::SetSleeping { ids: to_ids(&ids), sleeping });
    }
}

#[twins]
impl ThrongWorldND {
    pub(super) fn blast(&self, center: VectorN, radius: f32, falloff: f32) -> Blast {
        Blast { center: self.space().point(center), radius: radius / self.space().unit, falloff, walls: false }
    }
}
