//! Swapped agents: those that a node stands in for.

use throng::{Agent, AgentId, Command};

use super::Driver;
use crate::prelude::*;

pub(super) struct SwappedAgent {
    node: InstanceId,
    /// Whether the world made the node, and so frees it.
    is_own: bool,
    /// Whether the agent has died, which leaves the node to the game.
    has_died: bool,
}

impl SwappedAgent {
    fn free_own_node(&self) {
        if self.is_own
            && !self.has_died
            && let Some(mut node) = live::<Node>(Some(self.node))
        {
            node.queue_free();
        }
    }
}

impl Driver {
    /// The node that stands in for an agent, unless that has been freed.
    pub fn swapped_node(&self, id: AgentId) -> Option<InstanceId> {
        self.swapped.get(&id).map(|swapped| swapped.node).filter(|node| node.lookup_validity())
    }

    /// The agent that `node` stands in for.
    pub fn swapped_agent(&self, node: InstanceId) -> Option<AgentId> {
        self.swapped.iter().find(|(_, swapped)| swapped.node == node).map(|(&id, _)| id)
    }

    /// The agent, or an error if it cannot be swapped.
    pub fn swappable(&self, call: &str, id: i64) -> Option<Agent> {
        let agent = if self.swapped_node(to_id(id)).is_some() {
            Err(format!("agent {id} is swapped already; call swap_back first"))
        } else {
            self.sim.agent(to_id(id)).ok_or_else(|| format!("{id} names no living agent"))
        };
        self.report(call, agent)
    }

    /// Ties the agent to `node`, and returns it as it was.
    pub fn swap(&mut self, call: &str, id: i64, node: InstanceId, is_own: bool) -> Option<Agent> {
        let agent = self.swappable(call, id)?;
        if !self.follows() {
            self.send(call, Command::SetPuppet(to_id(id), true))?;
        }
        self.swapped.insert(to_id(id), SwappedAgent { node, is_own, has_died: false });
        Some(agent)
    }

    pub fn swap_back(&mut self, id: AgentId) {
        self.move_to_swapped_node(id);
        let Some(swapped) = self.swapped.remove(&id) else { return };
        if !self.follows() {
            self.send("swap_back", Command::SetPuppet(id, false));
        }
        swapped.free_own_node();
    }

    fn move_to_swapped_node(&mut self, id: AgentId) {
        if !self.follows()
            && let Some(position) = self.swapped.get(&id).and_then(|swapped| self.space.position_of(swapped.node))
            && self.sim.agent(id).is_some_and(|agent| agent.position != position)
        {
            _ = self.apply(Command::Teleport(vec![(id, position)]));
        }
    }

    /// Moves each swapped agent to its node, or swaps it back if that has been freed.
    pub(super) fn sync_swapped(&mut self) {
        for id in Vec::from_iter(self.swapped.keys().copied()) {
            if !self.sim.is_alive(id) {
                continue;
            }
            if self.swapped_node(id).is_some() {
                self.move_to_swapped_node(id);
            } else {
                self.swap_back(id);
            }
        }
    }

    /// Forgets the nodes of agents whose deaths have been announced, or that were despawned.
    pub(super) fn forget_dead_swapped(&mut self) {
        let events = self.sim.events();
        self.swapped.retain(|&id, swapped| {
            let has_just_died = events.remains_of(id).is_some();
            swapped.has_died |= has_just_died;
            let stays = self.sim.is_alive(id) || has_just_died;
            if !stays {
                swapped.free_own_node();
            }
            stays
        });
    }

    /// After a load, keeps only the swaps that both the simulation and a node still have.
    pub(super) fn match_swapped(&mut self) {
        let loaded = self.sim.puppets();
        self.swapped.retain(|id, swapped| {
            let stays = loaded.contains(id);
            if !stays {
                swapped.free_own_node();
            }
            stays
        });
        for id in loaded {
            if self.swapped_node(id).is_none() {
                self.send("load_state", Command::SetPuppet(id, false));
            }
        }
    }
}
