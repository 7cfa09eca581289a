//! `ThrongBodiesND`.

mod proxy;

use std::collections::{BTreeMap, BTreeSet};

use godot::classes::Engine;

#[twins]
use proxy::ProxyND;
use proxy::Setting;

use throng::{Agent, AgentId, Status, World};

use crate::driver::{self, Mover};
use crate::nodes::prelude::*;

const MAX_BODIES: i64 = 4096;
/// An agent that has a body counts as this many metres nearer, so that bodies do not change hands to and fro.
const LOYALTY: f32 = 0.75;

#[twins]
member_class_nd! {
    /// A pool of physics bodies that are lent to agents. An agent with one blocks characters, pushes rigid bodies, and is
    /// seen by rays and areas. The collider that those report is this node, and [method get_agent] gives the agent.
    ///
    /// By itself it lends them to the agents nearest to each [ThrongPropND], and to each [ThrongTargetND] under a
    /// character or a rigid body. Sleepers, pickups and swapped agents get none.
    pub struct ThrongBodiesND {
        lent: BTreeMap<AgentId, ProxyND>,
        spare: Vec<ProxyND>,
        /// Those that a script has asked for.
        pinned: BTreeSet<AgentId>,
        /// The world that those ids are of, and its tick when the nearest were last chosen.
        chosen_at: Option<(InstanceId, u64)>,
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
        let Some(world) = self.home("lend") else { return Default::default() };
        let (world, mut served) = (world.dyn_bind(), to_ids(&ids));
        self.pinned.retain(|&id| world.sim().is_alive(id));
        served.retain(|&id| {
            let fits = self.pinned.len() < self.max_count as usize && solid(world.sim(), id).is_some();
            self.pinned.contains(&id) || fits && self.pinned.insert(id)
        });
        self.share_out(&world);
        from_ids(&served)
    }

    /// Like [method lend], for the agents whose {feet|centres} are within [param radius], nearest first.
    #[func]
    fn lend_radius(&mut self, center: VectorN, radius: f64) -> PackedInt64Array {
        let Some(world) = self.home("lend_radius") else { return Default::default() };
        let space = self.space();
        let near =
            world.dyn_bind().sim().query_nearest(space.point(center), MAX_BODIES as usize, space.metres(radius), &[]);
        let near = report(&self.base(), "lend_radius", space.explained(near));
        self.lend(from_ids(&near.unwrap_or_default()))
    }

    /// Ends what [method lend] began. An agent near a player or a prop may keep its body for that.
    #[func]
    fn recall(&mut self, ids: PackedInt64Array) {
        to_ids(&ids).iter().for_each(|id| _ = self.pinned.remove(id));
        self.home("recall").into_iter().for_each(|world| self.share_out(&world.dyn_bind()));
    }

    /// The agents that have a body, ascending.
    #[func]
    fn get_agents(&self) -> PackedInt64Array {
        packed(self.lent.keys().map(|id| id.0 as i64))
    }

    /// The agent that has [param body], such as the [code]rid[/code] of a ray's result; or 0.
    #[func]
    fn get_agent(&self, body: Rid) -> i64 {
        self.lent.iter().find(|(_, proxy)| proxy.body == body).map_or(0, |(id, _)| id.0 as i64)
    }

    /// The body of an agent, or an invalid [RID].
    #[func]
    fn get_body(&self, id: i64) -> Rid {
        self.lent.get(&to_id(id)).map_or(Rid::Invalid, |proxy| proxy.body)
    }
}

/// The agent, if it is one that is in anybody's way.
fn solid(sim: &World, id: AgentId) -> Option<Agent> {
    let agent = sim.agent(id).filter(|agent| !matches!(agent.status, Status::Asleep | Status::Swapped))?;
    sim.group(agent.group).is_ok_and(|group| !group.pickup).then_some(agent)
}

#[twins]
impl ThrongBodiesND {
    fn check(&mut self, name: &str) -> bool {
        let (range, space) = (self.space().metres(self.auto_range).into(), self.space());
        let valid = check_ranges(&[
            ("max_count", self.max_count as f64, 0.0, MAX_BODIES as f64),
            ("auto_range", range, 0.0, 100.0),
        ]);
        if name.starts_with("collision") {
            self.lent.values_mut().for_each(ProxyND::withdraw);
        }
        self.chosen_at = self.chosen_at.map(|(world, _)| (world, u64::MAX));
        report(&self.base(), name, space.explained(valid)).is_some()
    }

    fn join(&mut self) {
        self.find_world();
    }

    /// Its world. The ids of any other are forgotten.
    fn settle(&mut self) -> Option<WorldHandle> {
        let world = self.find_world();
        if world.as_ref().map(|world| world.instance_id()) != self.chosen_at.map(|chosen| chosen.0) {
            (self.lent, self.pinned) = Default::default();
            self.chosen_at = world.as_ref().map(|world| (world.instance_id(), u64::MAX));
        }
        world
    }

    fn home(&mut self, call: &str) -> Option<WorldHandle> {
        let world = self.settle().ok_or(driver::no_world(SpaceND::DIMENSION));
        report(&self.base(), call, world)
    }

    /// The agents near `movers`, with those who most need a body first.
    fn nearest(&self, sim: &World, movers: &[Mover]) -> Vec<AgentId> {
        let (range, mut ranked) = (self.space().metres(self.auto_range), Vec::new());
        for &Mover { center, radius, .. } in movers.iter().filter(|_| range > 0.0) {
            for id in sim.query_radius(center, radius + range + LOYALTY, &[]).unwrap_or_default() {
                let Some(agent) = solid(sim, id) else { continue };
                let edges = radius + sim.group(agent.group).map_or(0.0, |group| group.radius);
                let gap = (agent.position - center).with_y(0.0).length() - edges;
                let gap = gap - if self.lent.contains_key(&id) { LOYALTY } else { 0.0 };
                ranked.extend((gap <= range).then_some((gap, id)));
            }
        }
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        ranked.into_iter().map(|near| near.1).collect()
    }

    /// Decides who has a body.
    fn share_out(&mut self, world: &Driver) {
        let (sim, size, mut chosen) = (world.sim(), self.max_count as usize, BTreeSet::new());
        self.pinned.retain(|&id| sim.is_alive(id));
        let pinned = self.pinned.iter().copied().filter(|&id| solid(sim, id).is_some());
        for id in pinned.chain(self.nearest(sim, &world.movers())) {
            chosen.extend((chosen.len() < size).then_some(id));
        }
        for (_, mut proxy) in self.lent.extract_if(.., |id, _| !chosen.contains(id)) {
            proxy.withdraw();
            self.spare.push(proxy);
        }
        for id in chosen {
            self.lent.entry(id).or_insert_with(|| self.spare.pop().unwrap_or_else(ProxyND::new));
        }
        self.spare.truncate(size - self.lent.len());
        self.chosen_at = Some((world.node_id(), sim.tick()));
    }

    fn keep_up(&mut self) {
        let (Some(world), node) = (self.settle(), self.base().clone()) else { return };
        let (world, space) = (world.dyn_bind(), self.space());
        let (sim, Some(physics)) = (world.sim(), node.get_world_nd()) else { return };
        if self.chosen_at.is_some_and(|chosen| chosen.1 != sim.tick()) || !self.lent.keys().all(|&id| sim.is_alive(id))
        {
            self.share_out(&world);
        }
        let setting = Setting {
            owner: node.instance_id(),
            space: physics.get_space(),
            layer: self.collision_layer,
            mask: self.collision_mask,
            movers: &world.movers(),
            seconds: (node.get_physics_process_delta_time() as f32).max(1e-4),
        };
        for (agent, proxy) in self.lent.iter_mut().filter_map(|(&id, proxy)| Some((sim.agent(id)?, proxy))) {
            sim.group(agent.group).into_iter().for_each(|group| proxy.follow(&agent, group, space, setting));
        }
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
            NotificationND::INTERNAL_PHYSICS_PROCESS => self.keep_up(),
            NotificationND::EXIT_TREE => self.lent.values_mut().for_each(ProxyND::withdraw),
            NotificationND::PREDELETE => self.leave(),
            _ => {}
        }
    }
}
