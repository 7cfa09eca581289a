//! Setting a group's steering properties together.

use throng::{GroupSettings, Preset};

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongGroupND {
    /// Applies a preset for flocking and avoidance. It sets [member separation], [member alignment], [member cohesion],
    /// [member look_ahead], [member time_gap] and [member avoids_congestion]. Sizes and speeds stay as they are.
    ///
    /// [code]"horde"[/code] restores the defaults, with which agents pack closely. With [code]"squad"[/code], agents
    /// look farther ahead and do not flock. With [code]"pedestrian"[/code], they also keep a time gap, and flow as
    /// people do.
    #[func]
    fn apply_preset(&mut self, name: GString) {
        let preset = Preset::NAMED.iter().find(|preset| name == preset.0).ok_or_else(|| {
            let known = Vec::from_iter(Preset::NAMED.iter().map(|preset| preset.0)).join(", ");
            format!("there is no preset \"{name}\"; use one of {known}")
        });
        let Some(&(_, preset)) = report(&self.base(), "apply_preset", preset) else { return };
        let mut settings = GroupSettings::default();
        settings.apply_preset(preset);
        self.set_separation(decimal(settings.separation));
        self.set_alignment(decimal(settings.alignment));
        self.set_cohesion(decimal(settings.cohesion));
        self.set_look_ahead(decimal(settings.look_ahead));
        self.set_time_gap(decimal(settings.time_gap));
        self.set_avoids_congestion(settings.avoids_congestion);
    }
}
