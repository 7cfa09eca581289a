//! `ThrongBodiesND`.

use godot::classes::Engine;

use crate::driver;
use crate::nodes::prelude::*;
#[twins]
use crate::physics::AgentBodyND;
use crate::physics::{BodyPool, PoolLimits, Step};

const MAX_BODIES: i64 = 4096;

#[twins]
member_class_nd! {
    /// A pool of physics bodies that are lent to agents, which otherwise have none. An agent with a body blocks
    /// characters, pushes rigid bodies, and is detected by ray casts and areas. Those report this node as the collider,
    /// and [method get_agent] gives the agent.
    ///
    /// The pool automatically lends bodies to the agents nearest to each [ThrongPropND], and to each [ThrongTargetND]
    /// under a character body or a rigid body. Sleeping agents, pickups and swapped agents get no body.
    pub struct ThrongBodiesND {
        #[init(val = BodyPool::new(AgentBodyND::create))]
        pool: BodyPool,
    }
    properties {
        /// The number of physics bodies in the pool, up to 4,096.
        #[export(range = (0.0, 4096.0))]
        max_count, set_max_count: i64 = 100;
        /// Agents within this distance of the edge of a player or a prop get a physics body automatically. The distance
        /// is in {metres|pixels}, and 0 turns automatic lending off.
        #[export(range = (0.0, 100.0, 0.1, suffix = "m"))]
        auto_range, set_auto_range: f64 = 3.0, in metres;
        /// The physics layers that the agents' bodies are in.
        #[export(flags_nd_physics)]
        collision_layer, set_collision_layer: u32 = 1;
        /// The physics layers that the agents' bodies collide with. Include the layers of your players and props.
        #[export(flags_nd_physics)]
        collision_mask, set_collision_mask: u32 = 1;
    }
    impl {}
}

#[twins]
#[godot_api(secondary)]
impl ThrongBodiesND {
    /// Gives agents a physics body until [method recall] or their death. These agents come before the ones within
    /// [member auto_range]. Returns the agents that now have a body. If the pool runs out, those are the first of
    /// [param ids].
    #[func]
    fn lend(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        let Some(world) = self.require_world("lend") else { return Default::default() };
        let limits = self.limits();
        from_ids(&self.pool.pin(world.dyn_bind().driver(), limits, to_ids(&ids)))
    }

    /// Like [method lend], for the agents whose {feet|centres} are within [param radius] of [param center], nearest
    /// first.
    #[func]
    fn lend_radius(&mut self, center: VectorN, radius: f64) -> PackedInt64Array {
        let Some(world) = self.require_world("lend_radius") else { return Default::default() };
        let space = self.space();
        let near =
            world.dyn_bind().sim().query_nearest(space.point(center), MAX_BODIES as usize, space.metres(radius), &[]);
        let near = report(&self.base(), "lend_radius", space.explained(near));
        self.lend(from_ids(&near.unwrap_or_default()))
    }

    /// Takes back the bodies that [method lend] or [method lend_radius] gave. An agent within [member auto_range] of a
    /// player or a prop may still keep its body.
    #[func]
    fn recall(&mut self, ids: PackedInt64Array) {
        self.pool.unpin(&to_ids(&ids));
        if let Some(world) = self.require_world("recall") {
            let limits = self.limits();
            self.pool.share_out(world.dyn_bind().driver(), limits);
        }
    }

    /// The ids of the agents that have a physics body, in ascending order.
    #[func]
    fn get_agents(&self) -> PackedInt64Array {
        self.pool.agents()
    }

    /// The id of the agent that has the physics body [param body], or 0 for none. Pass the [code]rid[/code] of a ray
    /// cast's result, for example.
    #[func]
    fn get_agent(&self, body: Rid) -> i64 {
        self.pool.agent_of(body).map_or(0, |id| id.0 as i64)
    }

    /// An agent's physics body, or an invalid [RID] if it has none.
    #[func]
    fn get_body(&self, id: i64) -> Rid {
        self.pool.body_of(to_id(id)).unwrap_or(Rid::Invalid)
    }
}

#[twins]
impl ThrongBodiesND {
    fn check(&mut self, name: &str) -> bool {
        let space = self.space();
        let range = f64::from(space.metres(self.auto_range));
        let valid = check_ranges(&[
            ("max_count", self.max_count as f64, 0.0, MAX_BODIES as f64),
            ("auto_range", range, 0.0, 100.0),
        ]);
        if name.starts_with("collision") {
            self.pool.withdraw_all();
        }
        self.pool.invalidate();
        report(&self.base(), name, space.explained(valid)).is_some()
    }

    fn join(&mut self) {
        self.find_world();
    }

    /// Its world. The ids of any other are forgotten.
    fn pool_world(&mut self) -> Option<WorldHandle> {
        if self.refuses_thread("reaching its world") {
            return None;
        }
        let world = self.find_world();
        self.pool.set_world(world.as_ref().map(|world| world.instance_id()));
        world
    }

    fn require_world(&mut self, call: &str) -> Option<WorldHandle> {
        let world = self.pool_world().ok_or(driver::no_world(SpaceND::DIMENSION));
        report(&self.base(), call, world)
    }

    fn limits(&self) -> PoolLimits {
        PoolLimits { count: self.max_count as usize, range: self.space().metres(self.auto_range) }
    }

    fn follow_agents(&mut self) {
        let Some(world) = self.pool_world() else { return };
        let node = self.base().clone();
        let Some(physics) = node.get_world_nd() else { return };
        let driver = world.dyn_bind();
        let movers = driver.movers();
        let step = Step {
            owner: node.instance_id(),
            space: physics.get_space(),
            layer: self.collision_layer,
            mask: self.collision_mask,
            movers: &movers,
            seconds: (node.get_physics_process_delta_time() as f32).max(1e-4),
        };
        let limits = self.limits();
        self.pool.follow(driver.driver(), limits, step);
    }
}

#[twins]
#[godot_api]
impl INodeND for ThrongBodiesND {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

    fn on_notification(&mut self, what: NotificationND) {
        match what {
            NotificationND::ENTER_TREE => {
                self.enlist();
                self.join();
                self.base_mut().set_physics_process_internal(!Engine::singleton().is_editor_hint());
            }
            NotificationND::INTERNAL_PHYSICS_PROCESS => self.follow_agents(),
            NotificationND::EXIT_TREE => self.pool.withdraw_all(),
            NotificationND::PREDELETE => self.leave(),
            _ => {}
        }
    }
}
