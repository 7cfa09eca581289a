//! How every agent looks, taken once a round for all corrected clients.

use glam::Vec3;

use crate::time::Tick;
use crate::world::{Fact, MAX_MIRRORED, Sight, World};

#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    /// That of the slot's agent, or 0 if it has none.
    pub generation: u32,
    pub position: Vec3,
    pub sight: Sight,
    pub marks: [u32; Fact::KINDS],
}

#[derive(Default)]
pub(super) struct Survey {
    pub tick: Tick,
    /// At each slot.
    pub rows: Vec<Row>,
}

impl Survey {
    pub fn take(&mut self, world: &World) {
        let (slots, rate) = (&world.store.slots, world.settings().tick_rate as f32);
        let seconds = world.tick().saturating_sub(std::mem::replace(&mut self.tick, world.tick())) as f32 / rate;
        self.rows.resize(slots.len().min(MAX_MIRRORED), Row::default());
        world.workers.for_each(self.rows.chunks_mut(4096).enumerate(), |(piece, rows)| {
            for (slot, row) in (piece as u32 * 4096..).zip(rows) {
                let id = slots.id(slot);
                let Some(agent) = world.agent(id) else {
                    row.generation = 0;
                    continue;
                };
                // A crowd jostles, so the mean since the last round foretells more; unless the agent was put elsewhere.
                let mean =
                    Some((agent.position - row.position) / seconds).filter(|_| row.generation == id.generation());
                let velocity = mean.filter(|mean| mean.distance(agent.velocity) < 3.0).unwrap_or(agent.velocity);
                let (sight, marks) = (world.sight_of(slot, &agent, velocity), world.marks_of(slot, &agent));
                *row = Row { generation: id.generation(), position: agent.position, sight, marks };
            }
        });
    }
}
