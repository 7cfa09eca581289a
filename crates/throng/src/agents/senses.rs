//! How the agents of a group notice enemies.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::error::{Error, check};

/// The height of the eyes, and of the head that others see, as a share of the body's.
pub(crate) const EYE_HEIGHT: f32 = 0.9;

/// What a group notices. How far it sees is [`Attack::aggro_range`](crate::Attack::aggro_range).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Senses {
    /// The whole width of its view, in degrees. In a fight it looks all round.
    pub sight_angle: f32,
    /// When it begins a fight or is hit, those of its team within this many metres hear of it.
    pub alarm_radius: f32,
    /// The seconds for which it looks round where it last saw an enemy, or heard something. At 0 it does not go after
    /// an enemy that it has lost.
    pub search_time: f32,
    /// Whether it turns on a target that hits it, as it does on an agent.
    pub retaliates: bool,
    /// How far it lifts its team's fog of war.
    pub vision_range: f32,
}

impl Default for Senses {
    fn default() -> Self {
        Self { sight_angle: 360.0, alarm_radius: 0.0, search_time: 0.0, retaliates: false, vision_range: 12.0 }
    }
}

impl Senses {
    pub(super) fn validate(&self) -> Result<(), Error> {
        check("sight_angle", self.sight_angle, 0.0, 360.0)?;
        check("alarm_radius", self.alarm_radius, 0.0, 100.0)?;
        check("search_time", self.search_time, 0.0, 3600.0)?;
        check("vision_range", self.vision_range, 0.0, 1000.0)
    }

    /// Whether what lies at `offset` is within the view of one that has this `facing`.
    #[inline]
    pub(crate) fn is_in_view(&self, facing: Vec2, offset: Vec2) -> bool {
        self.sight_angle >= 360.0 || {
            let cosine = Vec2::from_angle((0.5 * self.sight_angle).to_radians()).x;
            facing.dot(offset) >= cosine * offset.length() * facing.length()
        }
    }
}
