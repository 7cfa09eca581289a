//! Needs that spread between neighbours. Only an agent that passes one on does any work for it.

use glam::Vec3Swizzles;
use smallvec::SmallVec;

use super::conditions::Span;
use super::scheduling::Watch;
use super::{BehaviorContext, Inputs, Need, Program};

/// The seconds from one passing on to the next.
const PULSE: f32 = 1.0;

impl BehaviorContext<'_> {
    /// Passes on an agent's needs if that is due, and tells `watch` when it next is.
    pub(super) fn spread_needs(&mut self, slot: u32, program: &Program, watch: &mut Watch) {
        let Some((agent, group)) = self.behavior_of(slot) else { return };
        let (now, mut catching) = (self.clock.now, SmallVec::<[&Need; 2]>::new());
        for (value, need) in program.needs.iter().enumerate().filter(|(_, need)| need.spread != 0.0) {
            let span = Span(need.spread_from, f64::MAX);
            if span.holds(group.value(agent, value, now)) {
                catching.push(need);
            } else if let Some(time) = group.crosses(agent, value, span, now) {
                watch.at_time(time);
            }
        }
        if catching.is_empty() {
            return;
        }
        let (due, pulse) = (self.behaviors.extras(slot).next_spread, self.settings.ticks(PULSE).max(1));
        if due <= self.tick {
            // Its turn may have come a little late.
            let last = if self.tick - due < 2 * pulse { due.saturating_sub(pulse) } else { self.tick - pulse };
            let hours =
                (self.tick - last) as f64 / f64::from(self.settings.tick_rate) * self.settings.hours_per_second();
            self.behaviors.extras_mut(slot).next_spread = self.tick + pulse;
            for need in catching {
                self.pass_on(slot, need, need.spread * hours);
            }
        }
        watch.at_tick(self.behaviors.extras(slot).next_spread);
    }

    /// Each neighbour that has a need of the same name gains `dose`.
    fn pass_on(&mut self, slot: u32, need: &Need, dose: f64) {
        let (position, now) = (self.store.body(slot).position, self.clock.now);
        let mut near = Vec::new();
        self.store.near(position.xz(), need.spread_range, |body, steering| {
            if steering.slot != slot && body.position.distance(position) <= need.spread_range {
                near.push((steering.slot, body.position));
            }
        });
        near.sort_unstable_by_key(|other| other.0);
        self.add_effort(near.len() / 4);
        for (other, place) in near {
            let Some((agent, group)) = self.behavior_of(other) else { continue };
            let Some(value) = group.program.needs.iter().position(|own| own.name == need.name) else { continue };
            let before = group.value(agent, value, now);
            let after = (before + dose).clamp(0.0, group.program.needs[value].max);
            if after != before
                && self.access().is_in_sight(position, place)
                && let Some((agent, group)) = self.behaviors.of_mut(other, self.store.slots.group(other))
            {
                group.set(agent, value, after, now);
                self.notify(other, Inputs::VALUES);
            }
        }
    }
}
