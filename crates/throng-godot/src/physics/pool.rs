//! A pool of physics bodies, and which agents have one.

use std::collections::{BTreeMap, BTreeSet};

use throng::{Agent, AgentId, Status, World};

use super::body::{Body, Step};
use crate::driver::{Driver, Mover};
use crate::prelude::*;

/// An agent that has a body counts as this many metres nearer, so that bodies do not change hands to and fro.
const LOYALTY: f32 = 0.75;

#[derive(Clone, Copy)]
pub struct PoolLimits {
    pub count: usize,
    /// How many metres from the edge of a player or a prop agents get a body by themselves.
    pub range: f32,
}

pub struct BodyPool {
    create_body: fn() -> Box<dyn Body>,
    lent: BTreeMap<AgentId, Box<dyn Body>>,
    spare: Vec<Box<dyn Body>>,
    /// Those that a script has asked for.
    pinned: BTreeSet<AgentId>,
    /// The world that those ids are of.
    world: Option<InstanceId>,
    /// Its tick when the nearest were last chosen, unless they must be chosen again.
    chosen_at: Option<u64>,
}

/// The agent, if it is one that is in anybody's way.
fn solid(sim: &World, id: AgentId) -> Option<Agent> {
    let agent = sim.agent(id).filter(|agent| !matches!(agent.status, Status::Asleep | Status::Swapped))?;
    sim.group(agent.group).is_ok_and(|group| !group.pickup).then_some(agent)
}

impl BodyPool {
    pub fn new(create_body: fn() -> Box<dyn Body>) -> Self {
        Self {
            create_body,
            lent: BTreeMap::new(),
            spare: Vec::new(),
            pinned: BTreeSet::new(),
            world: None,
            chosen_at: None,
        }
    }

    /// Forgets the ids of any other world.
    pub fn set_world(&mut self, world: Option<InstanceId>) {
        if world != self.world {
            self.lent.clear();
            self.pinned.clear();
            self.world = world;
            self.chosen_at = None;
        }
    }

    /// Has the next physics step choose the nearest again.
    pub fn invalidate(&mut self) {
        self.chosen_at = None;
    }

    /// Takes every body out of the physics space until the next step.
    pub fn withdraw_all(&mut self) {
        for body in self.lent.values_mut() {
            body.withdraw();
        }
    }

    pub fn agents(&self) -> PackedInt64Array {
        packed(self.lent.keys().map(|id| id.0 as i64))
    }

    pub fn agent_of(&self, rid: Rid) -> Option<AgentId> {
        self.lent.iter().find(|(_, body)| body.rid() == rid).map(|(&id, _)| id)
    }

    pub fn body_of(&self, id: AgentId) -> Option<Rid> {
        self.lent.get(&id).map(|body| body.rid())
    }

    /// Gives bodies to `ids` ahead of the nearest, and returns those that have one now.
    pub fn pin(&mut self, driver: &Driver, limits: PoolLimits, mut ids: Vec<AgentId>) -> Vec<AgentId> {
        let sim = driver.sim();
        self.pinned.retain(|&id| sim.is_alive(id));
        ids.retain(|&id| {
            if self.pinned.len() < limits.count && solid(sim, id).is_some() {
                self.pinned.insert(id);
            }
            self.pinned.contains(&id)
        });
        self.share_out(driver, limits);
        ids
    }

    /// It takes effect when bodies are next shared out.
    pub fn unpin(&mut self, ids: &[AgentId]) {
        for id in ids {
            self.pinned.remove(id);
        }
    }

    /// Decides who has a body.
    pub fn share_out(&mut self, driver: &Driver, limits: PoolLimits) {
        let sim = driver.sim();
        self.pinned.retain(|&id| sim.is_alive(id));
        let pinned = self.pinned.iter().copied().filter(|&id| solid(sim, id).is_some());
        let mut chosen = BTreeSet::new();
        for id in pinned.chain(self.nearest(sim, &driver.movers(), limits.range)) {
            if chosen.len() < limits.count {
                chosen.insert(id);
            }
        }
        for (_, mut body) in self.lent.extract_if(.., |id, _| !chosen.contains(id)) {
            body.withdraw();
            self.spare.push(body);
        }
        for id in chosen {
            self.lent.entry(id).or_insert_with(|| self.spare.pop().unwrap_or_else(self.create_body));
        }
        self.spare.truncate(limits.count - self.lent.len());
        self.chosen_at = Some(sim.tick());
    }

    /// The agents within `range` of `movers`, with those who most need a body first.
    fn nearest(&self, sim: &World, movers: &[Mover], range: f32) -> Vec<AgentId> {
        let mut ranked = Vec::new();
        for &Mover { center, radius, .. } in movers.iter().filter(|_| range > 0.0) {
            for id in sim.query_radius(center, radius + range + LOYALTY, &[]).unwrap_or_default() {
                let Some(agent) = solid(sim, id) else { continue };
                let edges = radius + sim.group(agent.group).map_or(0.0, |group| group.radius);
                let gap = (agent.position - center).with_y(0.0).length() - edges;
                let gap = gap - if self.lent.contains_key(&id) { LOYALTY } else { 0.0 };
                if gap <= range {
                    ranked.push((gap, id));
                }
            }
        }
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        ranked.into_iter().map(|near| near.1).collect()
    }

    /// Steers each body after its agent for one physics step.
    pub fn follow(&mut self, driver: &Driver, limits: PoolLimits, step: Step) {
        let sim = driver.sim();
        if self.chosen_at != Some(sim.tick()) || !self.lent.keys().all(|&id| sim.is_alive(id)) {
            self.share_out(driver, limits);
        }
        for (&id, body) in &mut self.lent {
            if let Some(agent) = sim.agent(id)
                && let Ok(group) = sim.group(agent.group)
            {
                body.follow(&agent, group, driver.space(), step);
            }
        }
    }
}
