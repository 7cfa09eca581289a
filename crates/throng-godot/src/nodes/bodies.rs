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
    /// A pool of physics bodies that are lent to agents. An agent with one blocks characters, pushes rigid bodies, and is
    /// seen by rays and areas. The collider that those report is this node, and [method get_agent] gives the agent.
    ///
    /// By itself it lends them to the agents nearest to each [ThrongPropND], and to each [ThrongTargetND] under a
    /// character or a rigid body. Sleepers, pickups and swapped agents get none.
    pub struct ThrongBodiesND {
        #[init(val = BodyPool::new(AgentBodyND::create))]
        pool: BodyPool,
    }
    properties {
        /// How many bodies it has, up to 4,096.
        #[export(range = (0.0, 4096.0))]
        max_count, set_max_count: i64 = 100;
        /// How far from the edge of a player or a prop agents get a body by themselves. At 0 none do.
        #[export(range = (0.0, 100.0, 0.1, suffix = "m"))]
        auto_range, set_auto_range: f64 = 3.0, in metres;
        /// The physics layers that its bodies are in.
        #[export(flags_nd_physics)]
        collision_layer, set_collision_layer: u32 = 1;
        /// The layers that stop its bodies. It must hold those of the players and props.
        #[export(flags_nd_physics)]
        collision_mask, set_collision_mask: u32 = 1;
    }
    impl {}
}

#[twins]
#[godot_api(secondary)]
impl ThrongBodiesND {
    /// Lends bodies to agents until [method recall] or their death, ahead of those who have one for being near. Returns
    /// the agents that have one now, which are the first ones if the pool is full.
    #[func]
    fn lend(&mut self, ids: PackedInt64Array) -> PackedInt64Array {
        let Some(world) = self.require_world("lend") else { return Default::default() };
        let limits = self.limits();
        from_ids(&self.pool.pin(world.dyn_bind().driver(), limits, to_ids(&ids)))
    }

    /// Like [method lend], for the agents whose {feet|centres} are within [param radius], nearest first.
    #[func]
    fn lend_radius(&mut self, center: VectorN, radius: f64) -> PackedInt64Array {
        let Some(world) = self.require_world("lend_radius") else { return Default::default() };
        let space = self.space();
        let near =
            world.dyn_bind().sim().query_nearest(space.point(center), MAX_BODIES as usize, space.metres(radius), &[]);
        let near = report(&self.base(), "lend_radius", space.explained(near));
        self.lend(from_ids(&near.unwrap_or_default()))
    }

    /// Ends what [method lend] began. An agent near a player or a prop may keep its body for that.
    #[func]
    fn recall(&mut self, ids: PackedInt64Array) {
        self.pool.unpin(&to_ids(&ids));
        if let Some(world) = self.require_world("recall") {
            let limits = self.limits();
            self.pool.share_out(world.dyn_bind().driver(), limits);
        }
    }

    /// The agents that have a body, ascending.
    #[func]
    fn get_agents(&self) -> PackedInt64Array {
        self.pool.agents()
    }

    /// The agent that has [param body], such as the [code]rid[/code] of a ray's result; or 0.
    #[func]
    fn get_agent(&self, body: Rid) -> i64 {
        self.pool.agent_of(body).map_or(0, |id| id.0 as i64)
    }

    /// The body of an agent, or an invalid [RID].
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
