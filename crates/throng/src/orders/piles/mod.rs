//! Piles: a swarm with no route climbs on its own bodies to get over a wall.
//!
//! A pile is a grid of stacks of agents, which behaves as a heap of sand does. A newcomer runs up to the stack that is
//! nearest to the wall's top. From there it vaults the wall if it can, and otherwise slides down until the slope holds it.
//! A stack that loses its foot sinks, and its neighbours slide into the hole.
//!
//! | File | Job |
//! | --- | --- |
//! | `stacks` | The grid, and what it knows of the level |
//! | `joining` | Who joins a pile, and who leaves |
//! | `climbing` | Moving on a pile and in it |

mod climbing;
mod joining;
mod stacks;

use glam::Vec3;
use serde::{Deserialize, Serialize};
pub(crate) use stacks::Piles;
use stacks::Spot;

use super::{Carriage, OrderContext};
use crate::agents::Movement;
use crate::math::is_position;

/// The seconds between two looks at each agent that may join a pile or leave it, and between two surveys of the ways up.
const REVIEW: f32 = 0.1;
const SURVEY: f32 = 0.25;
/// A pile pours for this many seconds after each vault.
const POURS: f32 = 1.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Piled {
    /// The stack that it is in, or is heading for.
    spot: Spot,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Stage {
    Climbing,
    Sliding,
    Settled,
    /// It goes up to the height of this point on the wall's top, and then across to it.
    Vaulting(Vec3),
}

impl Piled {
    pub(super) fn is_possible(&self) -> bool {
        self.spot.is_possible() && !matches!(self.stage, Stage::Vaulting(top) if !is_position(top))
    }
}

impl OrderContext<'_> {
    /// Whether an agent's group forms piles in this level.
    pub(super) fn piles(&self, slot: u32) -> bool {
        self.groups[self.store.slots.group(slot)].settings.movement == Movement::Pile && self.level.has_height()
    }

    fn piled(&self) -> Vec<(u32, Piled)> {
        let piled = |(slot, carriage): (u32, &Carriage)| match *carriage {
            Carriage::Piled(piled) => Some((slot, piled)),
            _ => None,
        };
        self.orders.carried.iter().filter_map(piled).collect()
    }

    pub(super) fn run_piles(&mut self) {
        let has_pilers = self.groups.peopled().any(|group| group.settings.movement == Movement::Pile);
        if !(has_pilers && self.level.has_height()) && self.orders.piles.is_empty() {
            return;
        }
        let review = self.settings.ticks(REVIEW);
        self.reroute_the_landed();
        let piled = self.piled();
        self.orders.piles.count_runners(&piled);
        self.admit_to_piles(review);
        if self.tick.is_multiple_of(self.settings.ticks(SURVEY)) {
            self.orders.piles.find_ways_up(self.tick.saturating_sub(self.settings.ticks(POURS)));
            self.stir_piles();
        }
        if self.tick.is_multiple_of(review) {
            self.topple_piles();
        }
        // Before anyone settles, so that nobody is moved twice.
        self.hold_stacks();
        for (slot, piled) in self.piled() {
            let is_due = (self.tick + u64::from(slot)).is_multiple_of(4 * review);
            if !self.leaves_pile(slot, piled, is_due) && piled.stage != Stage::Settled {
                self.run_on_pile(slot, piled);
            }
        }
    }
}
