//! One number for the state of a world.

use twox_hash::XxHash3_64;

use super::World;

/// Raised with every change that gives the same commands a different checksum.
pub const SIMULATION_VERSION: u32 = 1;

impl World {
    /// A hash of the tick, the clock, the projectiles, and the agents' positions and health. It is many times quicker
    /// than [`Self::checksum`], and most differences reach it within a tick.
    #[doc(hidden)]
    pub fn glance(&self) -> u64 {
        let bits = |float: f32| u64::from((float + 0.0).to_bits());
        let place = |point: glam::Vec3| (bits(point.x) << 32 | bits(point.z)) ^ bits(point.y) << 16;
        let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let places = self.store.runs(usize::MAX).flat_map(|run| run.0).map(|body| place(body.position));
        let shots = self.combat.pools.iter().flatten().flat_map(|pool| &pool.shots).map(|shot| place(shot.position));
        let healths = self.store.slots.healths.iter().map(|&health| bits(health));
        let counts = [self.tick, self.date().0, self.agent_count() as u64, self.level.revision()];
        places.chain(shots).chain(healths).chain(counts).fold(0, mix)
    }

    /// A hash of the tick, the clock, the goals, the sites and every agent. Two worlds that have had the same commands
    /// between the same ticks agree on it, on any machine.
    pub fn checksum(&self) -> u64 {
        let mut hash = XxHash3_64::oneshot(&self.tick.to_le_bytes());
        let mut absorb = |floats: &[f32], words: &[u32]| {
            // Adding zero makes the two zeros one; which of them a minimum or maximum gives is left open by the
            // hardware.
            let words = floats.iter().map(|float| (float + 0.0).to_bits()).chain(words.iter().copied());
            let mut bytes = [0; 128];
            bytes.chunks_exact_mut(4).zip(words).for_each(|(bytes, word)| bytes.copy_from_slice(&word.to_le_bytes()));
            hash = XxHash3_64::oneshot_with_seed(hash, &bytes);
        };
        absorb(&[], &[self.level.revision() as u32, self.nav.cache.len() as u32, self.planner.debt as u32]);
        for goal in self.goals.all() {
            absorb(&goal.position.extend(goal.radius).to_array(), &[goal.enabled.into(), goal.users, goal.arrived]);
        }
        let halves = |number: u64| [number as u32, (number >> 32) as u32];
        let now = self.clock.now;
        absorb(&[], [now, self.date().0].map(halves).as_flattened());
        for site in self.sites.iter() {
            absorb(
                &site.position.to_array(),
                [site.id.0, site.holders.len() as u64, site.progress(now).to_bits()].map(halves).as_flattened(),
            );
            site.stocks.iter().for_each(|stock| absorb(&[], &halves(stock.at(now) as u64)));
        }
        for shot in self.combat.pools.iter().flatten().flat_map(|pool| &pool.shots) {
            absorb([shot.position, shot.velocity].map(|vector| vector.to_array()).as_flattened(), &[shot.age]);
        }
        self.combat.towers.values().for_each(|tower| absorb(&[], &halves(tower.ready)));
        for slot in self.store.slots.used() {
            let (body, steering) = self.store.get(slot);
            let rest = body.wish.extend(self.store.slots.healths[slot as usize]);
            let floats = [
                body.position,
                body.velocity,
                steering.kinematics.drive,
                steering.kinematics.facing,
                steering.kinematics.drift.extend(0.0),
                rest,
            ]
            .map(|vector| vector.to_array());
            let counters = [body.group.0, body.order.0, body.flags.0, steering.goal.0, steering.think, steering.stall]
                .map(u32::from);
            let states =
                u32::from_le_bytes([body.quiet, steering.gait as u8, steering.intent as u8, steering.status as u8]);
            let [a, b, c, d, e, f] = counters;
            absorb(floats.as_flattened(), &[slot, self.store.slots.id(slot).generation(), a, b, c, d, e, f, states]);
            if let Some((mind, troupe)) = self.minds.get(slot).zip(self.minds.troupe(body.group)) {
                let own = [mind.state.into(), mind.stage as u64, mind.site.0, mind.cargo.1 as u64, mind.job.0.into()];
                absorb(&[], own.map(halves).as_flattened());
                (0..troupe.program.values.len())
                    .for_each(|value| absorb(&[], &halves((troupe.value(mind, value, now) + 0.0).to_bits())));
            }
            if let Some(record) = self.combat.records.get(slot as usize).filter(|&record| *record != Default::default())
            {
                let own =
                    [record.level.into(), record.experience.to_bits(), record.slow.1, record.stun.1, record.burn.1];
                absorb(&record.multipliers, own.map(halves).as_flattened());
            }
            if let Some(fighter) = self.combat.fighters.get(slot as usize).filter(|fighter| fighter.listed) {
                absorb(
                    &[],
                    [self.source_of(fighter.foe) as u64, fighter.lands, fighter.ready].map(halves).as_flattened(),
                );
            }
            if let Some(errand) = self.errands.get(slot) {
                let later = errand.later.as_ref().map_or(0, |later| later.stops.len());
                let words = [errand.means as u32, errand.corner, errand.route.corners.len() as u32, later as u32];
                absorb(&errand.stop.position.extend(errand.route.cost).to_array(), &words);
            }
        }
        hash
    }
}
