//! Changing an agent's group, following, carrying, and moves that take over from steering.

use throng::Command;

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Moves agents to another group. Each keeps its id, place, facing, order, level, share of health, and the needs and
    /// fields whose names that group has too. It starts that group's behaviour.
    #[func]
    fn set_group(&mut self, ids: PackedInt64Array, group: Option<Gd<ThrongGroupND>>) {
        self.driver.set_group(&ids, group.filter(Gd::is_instance_valid).as_ref().map(Gd::instance_id));
    }

    /// Makes agents keep within [param radius] of [param leader], which is an agent's id or a target's
    /// [method ThrongTargetND.get_source]. They fight what they notice within [param leash] of it, and come back. At 0
    /// that is their group's [member ThrongGroupND.leash_range]. It lasts until [method release], another order, or the
    /// leader's end. A ring of followers is refused.
    #[func]
    fn follow(&mut self, ids: PackedInt64Array, leader: i64, radius: f64, #[opt(default = 0.0)] leash: f64) {
        let [radius, leash] = [radius, leash].map(|length| self.space().metres(length));
        self.driver.send("follow", Command::Follow { ids: to_ids(&ids), leader, radius, leash });
    }

    /// Whom each agent follows, or 0.
    #[func]
    fn get_leaders(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        packed(to_ids(&ids).into_iter().map(|id| self.driver.sim().leader_of(id).unwrap_or(0)))
    }

    /// Has the agent [param carrier] carry agents at [param offset] from its {feet|centre}, where it faces {-Z|+X}. A rider
    /// attacks what comes in range, and can be hit. It gets off at [method detach], a teleport, or its carrier's death.
    #[func]
    fn attach(&mut self, ids: PackedInt64Array, carrier: i64, #[opt(default = VectorN::ZERO)] offset: VectorN) {
        in_2d! { let offset = offset.orthogonal(); }
        let offset = self.space().point(offset);
        self.driver.send("attach", Command::Attach { ids: to_ids(&ids), carrier: to_id(carrier), offset });
    }

    /// Lets agents off their carrier or their platform, where they are.
    #[func]
    fn detach(&mut self, ids: PackedInt64Array) {
        self.driver.send("detach", Command::Detach(to_ids(&ids)));
    }

    /// The agent that each is attached to, or 0.
    #[func]
    fn get_carriers(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        packed(to_ids(&ids).into_iter().map(|id| self.driver.sim().carrier_of(id).map_or(0, |id| id.0 as i64)))
    }

    /// 1 for each agent that is in a pile or on one. See [constant ThrongGroupND.MOVEMENT_PILE].
    #[func]
    fn get_piled(&mut self, ids: PackedInt64Array) -> PackedByteArray {
        packed(to_ids(&ids).into_iter().map(|id| self.driver.sim().is_piled(id).into()))
    }

    /// Sets agents' velocities for [param seconds], or at 0 for the next tick. There is one for each id, or one for all.
    /// Walls and other bodies still stop them. {An upward part throws a walker into the air.|}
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

    /// Makes agents leap to [param positions], of which there is one for each id or one for all. They come in
    /// [signal agents_landed], and then go on as before. {The arc rises by [param height] above its higher end. At 0 that is a quarter of its length.|In 2D a leap is a dash that walls stop, and a greater [param height] makes it slower.}
    #[func]
    fn leap(&mut self, ids: PackedInt64Array, positions: PackedVectorNArray, #[opt(default = 0.0)] height: f64) {
        let (positions, height) = (self.space().points(&positions), self.space().metres(height));
        self.driver.send("leap", Command::Leap { ids: to_ids(&ids), positions, height });
    }

    /// Like [method leap], in a straight run at [param speed]. At 0 that is the group's
    /// [member ThrongGroupND.attack_charge_speed]. A wall, a stun or an impulse ends it.
    #[func]
    fn charge(&mut self, ids: PackedInt64Array, positions: PackedVectorNArray, #[opt(default = 0.0)] speed: f64) {
        let (positions, speed) = (self.space().points(&positions), self.space().metres(speed));
        self.driver.send("charge", Command::Charge { ids: to_ids(&ids), positions, speed });
    }

    /// Makes a noise that agents within [param radius] hear, through walls too. Armed ones that are idle go to look, and
    /// the condition [code]heard[/code] holds for three seconds. If [param source] is an agent, a target or a tower, only
    /// its enemies heed it.
    #[func]
    fn make_noise(&mut self, position: VectorN, radius: f64, #[opt(default = 0)] source: i64) {
        let (position, radius) = (self.space().point(position), self.space().metres(radius));
        self.driver.send("make_noise", Command::MakeNoise { position, radius, source });
    }

    /// 1 for each agent that has [param position] within its group's [member ThrongGroupND.aggro_range] and
    /// [member ThrongGroupND.sight_angle], with no wall between.
    #[func]
    fn can_see(&mut self, ids: PackedInt64Array, position: VectorN) -> PackedByteArray {
        self.driver.can_see(&ids, self.space().aloft(position))
    }
}
