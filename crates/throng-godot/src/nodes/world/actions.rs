//! What scripts can do to agents.

use throng::{Blast, Command};

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Removes agents, without a signal.
    #[func]
    fn despawn(&mut self, ids: PackedInt64Array) {
        self.driver.send("despawn", Command::Despawn(to_ids(&ids)));
    }

    /// Puts each agent at its own position, by the rules of [method ThrongGroupND.spawn]. One that cannot go there
    /// stays, and is reported.
    #[func]
    fn teleport(&mut self, ids: PackedInt64Array, positions: PackedVectorNArray) {
        self.driver.teleport(&ids, self.space().points(&positions));
    }

    /// Turns agents at once. There is a direction for each id, or one for all; {its height does not count, and |}zero leaves
    /// an agent as it is. One that walks or fights then turns as that needs.
    #[func]
    fn set_facings(&mut self, ids: PackedInt64Array, facings: PackedVectorNArray) {
        self.driver.set_facings(&ids, &self.space().points(&facings));
    }

    /// Takes [param amount] from each agent's health at once, and wakes sleepers. Those that die are gone at once, and
    /// come in [signal agents_died] with the next tick, along with [param source]. An agent's id as the source
    /// gives it the kill and draws the victim's anger. It may also be the [code]get_source()[/code] of a target or a tower.
    /// The victim's [member ThrongGroupND.armor] and its resistance to [param type] take off their part.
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

    /// Damages every agent whose body touches a {sphere|circle}, through walls too. By the rim, the share [param falloff] of
    /// [param amount] is lost: 0 is even, and 1 fades to nothing.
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

    /// Adds [param velocity] to each agent's, whatever its mass, up to 1,000 m/s.
    /// {It can throw a walker into the air or over an edge, and knocks a climber off its wall.|}
    #[func]
    fn apply_impulse(&mut self, ids: PackedInt64Array, velocity: VectorN) {
        self.driver
            .send("apply_impulse", Command::Impulse { ids: to_ids(&ids), velocity: self.space().point(velocity) });
    }

    /// Throws every agent whose body touches a {sphere|circle} away from its centre at [param speed]. A negative speed pulls.
    /// {[param lift] throws them upwards too.|[param lift] has no effect in 2D.} [param falloff] is as in [method damage_radius].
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

    /// Makes agents chase one target, however far it is, until [method release] or until the target is removed.
    #[func]
    fn chase(&mut self, ids: PackedInt64Array, target: Option<Gd<ThrongTargetND>>) {
        self.driver.chase(&ids, target.filter(Gd::is_instance_valid).as_ref().map(Gd::instance_id));
    }

    /// Ends orders such as [method move_to] and [method chase], so that agents do as their group does.
    #[func]
    fn release(&mut self, ids: PackedInt64Array) {
        self.driver.send("release", Command::Release(to_ids(&ids)));
    }

    /// Sets the [code]moving[/code] flag. Cleared, it holds an agent where it is, as an obstacle that the crowd cannot
    /// shift. It still falls, feels impulses, and attacks what comes in range.
    #[func]
    fn set_moving(&mut self, ids: PackedInt64Array, moving: bool) {
        self.driver.send("set_moving", Command::SetMoving { ids: to_ids(&ids), moving });
    }

    /// Puts agents to sleep or wakes them. A sleeper costs no time and is in nobody's way. Queries still find it, and
    /// damage, impulses and new orders wake it.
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
