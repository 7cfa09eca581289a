//! How every agent looks, taken once a round for all corrected clients.

use glam::Vec3;

use super::replica::{MAX_REPLICATED, Property, QuantizedState};
use crate::time::Tick;
use crate::world::World;

#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    /// That of the slot's agent, or 0 if it has none.
    pub generation: u32,
    pub position: Vec3,
    pub state: QuantizedState,
    pub digests: [u32; Property::KINDS],
}

#[derive(Default)]
pub(super) struct Samples {
    pub tick: Tick,
    /// At each slot.
    pub agents: Vec<Sample>,
}

impl Samples {
    pub fn take(&mut self, world: &World) {
        let (slots, rate) = (&world.state.store.slots, world.settings().tick_rate as f32);
        let seconds = world.tick().saturating_sub(std::mem::replace(&mut self.tick, world.tick())) as f32 / rate;
        self.agents.resize(slots.len().min(MAX_REPLICATED), Sample::default());
        world.runtime.workers.for_each(self.agents.chunks_mut(4096).enumerate(), |(piece, samples)| {
            for (slot, sample) in (piece as u32 * 4096..).zip(samples) {
                let id = slots.id(slot);
                let Some(agent) = world.agent(id) else {
                    sample.generation = 0;
                    continue;
                };
                // A crowd jostles, so the mean since the last round foretells more; unless the agent was put elsewhere.
                let mean =
                    Some((agent.position - sample.position) / seconds).filter(|_| sample.generation == id.generation());
                let velocity = mean.filter(|mean| mean.distance(agent.velocity) < 3.0).unwrap_or(agent.velocity);
                let state = QuantizedState::of(&world.state.store, slot, &agent, velocity);
                let digests = Property::digests(&world.state, slot, &agent);
                *sample = Sample { generation: id.generation(), position: agent.position, state, digests };
            }
        });
    }
}
