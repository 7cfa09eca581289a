//! One number for the state of a world.

use twox_hash::XxHash3_64;

use super::World;
use crate::math::hash_in;
use crate::spatial::AHEAD;

impl World {
    /// A hash of the tick, the clock, the projectiles, and the agents' positions and health. It is many times quicker
    /// than [`Self::checksum`], and most differences reach it within a tick.
    #[doc(hidden)]
    pub fn glance(&self) -> u64 {
        let bits = |float: f32| u64::from((float + 0.0).to_bits());
        let place = |point: glam::Vec3| (bits(point.x) << 32 | bits(point.z)) ^ bits(point.y) << 16;
        let places = self.state.store.runs(usize::MAX).flat_map(|run| run.0).map(|body| place(body.position));
        let shots = self.state.combat.shots().map(|shot| place(shot.position));
        let healths = self.state.store.slots.healths.iter().map(|&health| bits(health));
        let counts = [self.state.tick, self.date().0, self.agent_count() as u64, self.level.revision()];
        places.chain(shots).chain(healths).chain(counts).fold(0, hash_in)
    }

    /// A hash of the tick, the clock, the goals, the sites and every agent. Two worlds that have had the same commands
    /// between the same ticks agree on it, on any machine.
    pub fn checksum(&self) -> u64 {
        let mut hash = XxHash3_64::oneshot(&self.state.tick.to_le_bytes());
        let mut absorb = |floats: &[f32], words: &[u32]| {
            // Adding zero makes the two zeros one; which of them a minimum or maximum gives is left open by the
            // hardware.
            let words = floats.iter().map(|float| (float + 0.0).to_bits()).chain(words.iter().copied());
            let mut bytes = [0; 128];
            bytes.chunks_exact_mut(4).zip(words).for_each(|(bytes, word)| bytes.copy_from_slice(&word.to_le_bytes()));
            hash = XxHash3_64::oneshot_with_seed(hash, &bytes);
        };
        absorb(
            &[],
            &[self.level.revision() as u32, self.state.nav.cache.len() as u32, self.state.orders.planner.debt as u32],
        );
        for waiting in self.state.orders.backlog.counts() {
            absorb(&[], &[waiting]);
        }
        for goal in self.state.goals.all() {
            absorb(&goal.position.extend(goal.radius).to_array(), &[goal.enabled.into(), goal.users, goal.arrived]);
        }
        let halves = |number: u64| [number as u32, (number >> 32) as u32];
        let now = self.state.clock.now;
        absorb(&[], [now, self.date().0].map(halves).as_flattened());
        for site in self.state.sites.iter() {
            absorb(
                &site.position.to_array(),
                [site.id.0, site.holders.len() as u64, site.progress(now).to_bits()].map(halves).as_flattened(),
            );
            site.stocks.iter().for_each(|stock| absorb(&[], &halves(stock.at(now) as u64)));
        }
        for shot in self.state.combat.shots() {
            absorb([shot.position, shot.velocity].map(|vector| vector.to_array()).as_flattened(), &[shot.age]);
        }
        self.state.combat.towers.values().for_each(|tower| absorb(&[], &halves(tower.ready)));
        let mut later = self.state.store.slots.used().skip(AHEAD);
        for slot in self.state.store.slots.used() {
            if let Some(later) = later.next() {
                self.state.store.prefetch(later);
            }
            let (body, steering) = self.state.store.get(slot);
            let rest = body.wish.extend(self.state.store.slots.healths[slot as usize]);
            let floats = [
                body.position,
                body.velocity,
                steering.kinematics.drive,
                steering.kinematics.facing,
                steering.kinematics.drift().extend(0.0),
                rest,
            ]
            .map(|vector| vector.to_array());
            let counters = [body.group.0, body.order.0, body.flags.0, steering.goal.0, steering.think, steering.stall]
                .map(u32::from);
            let states =
                u32::from_le_bytes([body.quiet, steering.gait as u8, steering.intent as u8, steering.status as u8]);
            let [a, b, c, d, e, f] = counters;
            absorb(
                floats.as_flattened(),
                &[slot, self.state.store.slots.id(slot).generation(), a, b, c, d, e, f, states],
            );
            if let Some((own, behavior)) = self.state.behaviors.of(slot, body.group) {
                let words = [own.state.into(), own.stage as u64, own.site.0, own.cargo.amount as u64, own.job.0.into()];
                absorb(&[], words.map(halves).as_flattened());
                let extras = self.state.behaviors.extras(slot);
                for goods in extras.pack.iter().chain([&extras.load]).filter(|goods| goods.amount > 0) {
                    absorb(&[], &halves(goods.amount as u64));
                }
                (0..behavior.program.values.len())
                    .for_each(|value| absorb(&[], &halves((behavior.value(own, value, now) + 0.0).to_bits())));
            }
            if let Some(record) =
                self.state.combat.records.get(slot as usize).filter(|&record| *record != Default::default())
            {
                let own = [
                    record.level.into(),
                    record.experience.to_bits(),
                    record.slow.ends,
                    record.stun.ends,
                    record.burn.ends,
                ];
                absorb(&record.multipliers, own.map(halves).as_flattened());
            }
            if let Some(fighter) = self.state.combat.fighters.get(slot as usize).filter(|fighter| fighter.listed) {
                absorb(
                    &[],
                    [fighter.enemy.source(&self.state.goals) as u64, fighter.lands, fighter.ready]
                        .map(halves)
                        .as_flattened(),
                );
            }
            if self.state.store.features.has_scales() {
                absorb(&[self.state.store.features.scale(slot)], &[]);
            }
            if let Some(order) = self.state.orders.moves.get(slot) {
                let later = order.later.as_ref().map_or(0, |later| later.len());
                let words = [order.guidance as u32, order.corner, order.route.corners.len() as u32, later as u32];
                absorb(&order.waypoint.position.extend(order.route.cost).to_array(), &words);
            }
        }
        hash
    }
}
