//! What a co-op client's world shows that its own simulation does not hold. Reads use it, and `net` fills it.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::World;
use crate::combat::{PredictedShots, Shot};
use crate::event::Failure;
use crate::id::{ProjectileId, TargetId};
use crate::intent::Status;

#[derive(Default)]
pub(crate) struct Overlay {
    /// In a corrected client's world, what the host last said of the agent in each slot.
    pub reported: Option<Vec<Reported>>,
    pub predicted: PredictedShots,
}

/// What only the host knows of an agent.
#[derive(Clone)]
pub(crate) struct Reported {
    pub status: Status,
    pub attacking: bool,
    pub pushed: bool,
    pub purpose: Purpose,
    pub failure: Option<Failure>,
    /// Whether it is slowed, stunned and burning.
    pub effects: [bool; 3],
}

impl Default for Reported {
    fn default() -> Self {
        Self {
            status: Status::Idle,
            attacking: false,
            pushed: false,
            purpose: Purpose::default(),
            failure: None,
            effects: [false; 3],
        }
    }
}

/// What an agent heads for, and whom it fights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Purpose {
    pub target: Option<TargetId>,
    /// Where it is heading, if that is no target.
    pub point: Option<Vec3>,
    /// Numbered like a source.
    pub enemy: i64,
}

impl Overlay {
    /// Whether the world is a corrected client's, in which nothing thinks, steers or fights.
    #[inline]
    pub fn is_replica(&self) -> bool {
        self.reported.is_some()
    }

    #[inline]
    pub fn reported(&self, slot: u32) -> Option<&Reported> {
        self.reported.as_ref()?.get(slot as usize)
    }

    pub fn reported_mut(&mut self, slot: u32) -> Option<&mut Reported> {
        self.reported.as_mut()?.get_mut(slot as usize)
    }
}

impl World {
    /// Whether a client is showing shots that the simulation does not have.
    #[doc(hidden)]
    pub fn has_echoes(&self) -> bool {
        !self.overlay.predicted.is_empty()
    }

    /// The shots of one kind that are to be seen.
    pub(crate) fn shown_shots(&self, kind: ProjectileId) -> impl Iterator<Item = &Shot> {
        self.overlay.predicted.shown(kind, &self.state.combat, self.state.tick)
    }

    pub(crate) fn fly_predicted_shots(&mut self) {
        let mut predicted = std::mem::take(&mut self.overlay.predicted);
        predicted.fly(&self.combat().arena());
        self.overlay.predicted = predicted;
    }
}
