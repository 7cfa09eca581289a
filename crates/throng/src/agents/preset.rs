//! Sets of steering settings that go together.

use super::GroupSettings;

/// A way of moving in a crowd. It sets nothing that is measured in metres, so it suits bodies of any size and speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// The defaults: agents pack closely, and flock a little.
    Horde,
    /// Agents look far ahead, keep a little apart, and do not flock.
    Squad,
    /// Agents keep a time gap, so that they flow as people do.
    Pedestrian,
}

impl Preset {
    /// Each one, by its name.
    pub const NAMED: &[(&str, Self)] =
        &[("horde", Self::Horde), ("squad", Self::Squad), ("pedestrian", Self::Pedestrian)];
}

impl GroupSettings {
    /// Sets `separation`, `alignment`, `cohesion`, `look_ahead`, `time_gap` and `avoids_congestion`.
    pub fn apply_preset(&mut self, preset: Preset) {
        let usual = Self::default();
        let apart = Self { alignment: 0.0, cohesion: 0.0, ..usual.clone() };
        let chosen = match preset {
            Preset::Horde => usual,
            Preset::Squad => Self { separation: 1.25, look_ahead: 1.5, ..apart },
            Preset::Pedestrian => Self { look_ahead: 1.5, time_gap: 0.6, ..apart },
        };
        let Self { separation, alignment, cohesion, look_ahead, time_gap, avoids_congestion, .. } = chosen;
        *self = Self { separation, alignment, cohesion, look_ahead, time_gap, avoids_congestion, ..self.clone() };
    }
}
