//! Making a large world quick to send.

use super::{SavedState, World};
use crate::motion::{self, Traffic};
use crate::spatial::ROWS_PER_PIECE;

impl World {
    pub(super) fn coarsen(&mut self) {
        let workers = self.runtime.workers.clone();
        let SavedState { tick, groups, store, nav, traffic, .. } = &mut self.state;
        let (movers, groups, level) = (&mut store.movers, &*groups, &self.level);
        let pieces = movers.bodies.chunks_mut(ROWS_PER_PIECE).zip(movers.steerings.chunks_mut(ROWS_PER_PIECE));
        workers.for_each(pieces, |(bodies, steerings)| {
            for (body, steering) in bodies.iter_mut().zip(steerings) {
                motion::coarsen(level, &groups[body.group].settings, body, steering);
            }
        });
        nav.coarsen(*tick, &workers);
        *traffic = Traffic::default();
        self.sort_movers(&workers);
    }
}
