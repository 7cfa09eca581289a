//! Taking agents along links.

use glam::Vec3;

use super::World;
use crate::agents::{Flags, Gait};
use crate::intent::{BOARDING, Status};
use crate::level::LinkKind;
use crate::motion;
use crate::nav::{Passage, way_to};
use crate::orders::{Means, Ride};

impl World {
    /// An agent's field leads on by a link from where it stands.
    pub(super) fn board_by_field(&mut self, slot: u32) {
        let (body, steering) = self.store.get(slot);
        let network = &self.nav.networks[self.groups[body.group].graph];
        let cell = self
            .level
            .cell_at(body.position, steering.cell)
            .filter(|_| matches!(steering.gait, Gait::Walk | Gait::Climb));
        let steps = (BOARDING * self.groups[body.group].settings.radius * self.level.frame.scale) as usize + 1;
        let field = self.goals.field_for(body.order, self.groups[body.group].settings.team, steering.goal);
        let leads_on = |cell| network.field(field)?.passage(&network.graph, cell);
        let way = cell.and_then(|cell| way_to(&self.level, cell, steps, |cell| leads_on(cell).is_some()));
        let passage = way.and_then(|mut way| leads_on(way.pop()?));
        passage.copied().into_iter().for_each(|passage| self.board(slot, passage));
    }

    pub(super) fn board(&mut self, slot: u32, passage: Passage) {
        let (id, (body, steering)) = (self.store.slots.id(slot), self.store.wake(slot));
        body.flags.set(Flags::CARRIED, true);
        (steering.gait, steering.kinematics.drive) = (Gait::Fall, Vec3::ZERO);
        steering.kinematics.facing =
            (passage.ends[1] - passage.ends[0]).with_y(0.0).normalize_or(steering.kinematics.facing);
        self.rides.push(Ride { id, kind: passage.kind, ends: [body.position, passage.ends[1]], gone: 0.0 });
    }

    /// Moves every agent on a link. They are all among the moving, which are sorted next.
    pub(super) fn ride(&mut self) {
        let (mut rides, rate) = (std::mem::take(&mut self.rides), self.settings.tick_rate as f32);
        rides.retain_mut(|ride| {
            let Some(slot) =
                self.store.slots.find(ride.id).filter(|&slot| self.store.get(slot).0.flags.has(Flags::CARRIED))
            else {
                return false;
            };
            let (body, steering) = self.store.wake(slot);
            let (group, before) = (&self.groups[body.group].settings, body.position);
            let on_the_way = ride.advance(group, 1.0 / rate, self.level.is_flat());
            (body.position, steering.stall) = (on_the_way.unwrap_or(ride.ends[1]), 0);
            if on_the_way.is_none() {
                body.flags.set(Flags::CARRIED, false);
                (steering.kinematics.drive, steering.status) = (Vec3::ZERO, Status::Moving);
                if let Some(placing) = motion::place_anywhere(&self.level, group, ride.ends[1]) {
                    (body.position, steering.gait, steering.cell) = (placing.position, placing.gait, placing.cell);
                }
                steering.nav_cache.forget();
            }
            body.velocity = if ride.kind == LinkKind::Teleport { Vec3::ZERO } else { (body.position - before) * rate };
            if on_the_way.is_none() && self.errands.get(slot).is_some_and(|errand| errand.means == Means::Route) {
                self.errands[slot].alight();

                self.steer(slot);
            }
            on_the_way.is_some()
        });
        self.rides = rides;
    }
}
