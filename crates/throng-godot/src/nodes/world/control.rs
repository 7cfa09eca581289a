//! Changing an agent's group, following, carrying, and moves that take over from steering.

use throng::Command;

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Moves agents to another group, whose behaviour they then start. Each agent keeps its id, position, facing,
    /// order, level and fraction of its maximum health. It also keeps the needs and fields that the new group has under
    /// the same name.
    #[func]
    fn set_group(&mut self, ids: PackedInt64Array, group: Option<Gd<ThrongGroupND>>) {
        self.driver.set_group(&ids, group.filter(Gd::is_instance_valid).as_ref().map(Gd::instance_id));
    }

    /// Orders agents to stay within [param radius] of [param leader], which is an agent's id or a target's
    /// [method ThrongTargetND.get_source]. They fight the enemies that they notice within [param leash] of the leader,
    /// and then come back. A leash of 0 uses their group's [member ThrongGroupND.leash_range].
    ///
    /// The order lasts until [method release] or another order, or until the leader dies or is removed. An order that
    /// would make agents follow each other in a ring is refused.
    #[func]
    fn follow(&mut self, ids: PackedInt64Array, leader: i64, radius: f64, #[opt(default = 0.0)] leash: f64) {
        let [radius, leash] = [radius, leash].map(|length| self.space().metres(length));
        self.driver.send("follow", Command::Follow { ids: to_ids(&ids), leader, radius, leash });
    }

    /// The leader that each agent follows, as given to [method follow], or 0 for none.
    #[func]
    fn get_leaders(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        packed(to_ids(&ids).into_iter().map(|id| self.driver.sim().leader_of(id).unwrap_or(0)))
    }

    /// Makes agents ride on the agent [param carrier]. [param offset] is measured from the carrier's {feet|centre} and
    /// turns with the carrier, whose forward is {-Z|+X}. A rider attacks what comes in range, and can be hit. It gets
    /// off on [method detach] or [method teleport], or when its carrier dies.
    #[func]
    fn attach(&mut self, ids: PackedInt64Array, carrier: i64, #[opt(default = VectorN::ZERO)] offset: VectorN) {
        in_2d! { let offset = offset.orthogonal(); }
        let offset = self.space().point(offset);
        self.driver.send("attach", Command::Attach { ids: to_ids(&ids), carrier: to_id(carrier), offset });
    }

    /// Takes agents off their carrier or their platform, at their present position.
    #[func]
    fn detach(&mut self, ids: PackedInt64Array) {
        self.driver.send("detach", Command::Detach(to_ids(&ids)));
    }

    /// The id of the carrier that each agent rides on, or 0 for none. See [method attach].
    #[func]
    fn get_carriers(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        packed(to_ids(&ids).into_iter().map(|id| self.driver.sim().carrier_of(id).map_or(0, |id| id.0 as i64)))
    }

    /// 1 for each agent that is in a pile of agents or on top of one, and 0 for the rest. See
    /// [constant ThrongGroupND.MOVEMENT_PILE].
    #[func]
    fn get_piled(&mut self, ids: PackedInt64Array) -> PackedByteArray {
        packed(to_ids(&ids).into_iter().map(|id| self.driver.sim().is_piled(id).into()))
    }

    /// Overrides agents' steering with fixed velocities for [param seconds], or for the next tick if that is 0.
    /// [param velocities] holds one for each id, or one for all. Walls and other agents still stop them.
    /// {An upward velocity throws a walker into the air.|}
    #[func]
    fn set_velocities(
        &mut self,
        ids: PackedInt64Array,
        velocities: PackedVectorNArray,
        #[opt(default = 0.0)] seconds: f32,
    ) {
        let velocities = self.space().points(&velocities);
        self.driver.send("set_velocities", Command::SetVelocities { ids: to_ids(&ids), velocities, seconds });
    }

    /// Makes agents leap to [param positions], which holds one point for each id, or one for all.
    /// [signal agents_landed] reports the landing, and the agents then go on as before.
    ///
    /// {The arc peaks [param height] metres above its higher end.|In 2D a leap is a dash, which walls stop.}
    /// {A height of 0 means a quarter of the leap's length.|A greater [param height] makes the dash slower.}
    #[func]
    fn leap(&mut self, ids: PackedInt64Array, positions: PackedVectorNArray, #[opt(default = 0.0)] height: f64) {
        let (positions, height) = (self.space().points(&positions), self.space().metres(height));
        self.driver.send("leap", Command::Leap { ids: to_ids(&ids), positions, height });
    }

    /// Makes agents run straight to [param positions], which holds one point for each id, or one for all. [param speed]
    /// is in {metres|pixels} per second, and 0 uses the group's [member ThrongGroupND.attack_charge_speed]. A wall, a
    /// stun or an impulse ends the charge early. [signal agents_landed] reports the end, and the agents then go on as
    /// before.
    #[func]
    fn charge(&mut self, ids: PackedInt64Array, positions: PackedVectorNArray, #[opt(default = 0.0)] speed: f64) {
        let (positions, speed) = (self.space().points(&positions), self.space().metres(speed));
        self.driver.send("charge", Command::Charge { ids: to_ids(&ids), positions, speed });
    }

    /// Makes a noise that agents within [param radius] hear, even through walls. Idle agents that have an attack go to
    /// investigate. The behaviour condition [code]heard[/code] is true for three seconds. If [param source] is an
    /// agent, a target or a tower, only its enemies react.
    #[func]
    fn make_noise(&mut self, position: VectorN, radius: f64, #[opt(default = 0)] source: i64) {
        let (position, radius) = (self.space().point(position), self.space().metres(radius));
        self.driver.send("make_noise", Command::MakeNoise { position, radius, source });
    }

    /// 1 for each agent that can see [param position], and 0 for the rest. The position must be in the agent's line of
    /// sight, and within its group's [member ThrongGroupND.aggro_range] and [member ThrongGroupND.sight_angle].
    #[func]
    fn can_see(&mut self, ids: PackedInt64Array, position: VectorN) -> PackedByteArray {
        self.driver.can_see(&ids, self.space().aloft(position))
    }
}
