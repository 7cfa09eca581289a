//! `ThrongEffects`, and the other parts of an attack that groups, towers and projectiles share.

use throng::{Blow, Choice, Effects};

use super::note_edit;
use crate::prelude::*;

checked_class! {
    /// What lasts after a hit. Each effect replaces one of its kind that is no stronger. Changes during play take effect
    /// with the next tick.
    #[derive(GodotClass)]
    #[class(init, tool, base = Resource)]
    pub struct ThrongEffects {
        base: Base<Resource>,
    }
    properties {
        /// The share of its speed that the victim loses.
        #[export(range = (0.0, 1.0, 0.01))]
        slow, set_slow: f64 = 0.0;
        /// For how long.
        #[export(range = (0.0, 60.0, 0.01, or_greater, suffix = "s"))]
        slow_time, set_slow_time: f64 = 1.0;
        /// How long it neither walks nor attacks.
        #[export(range = (0.0, 60.0, 0.01, or_greater, suffix = "s"))]
        stun_time, set_stun_time: f64 = 0.0;
        /// The damage that it takes in a second.
        #[export(range = (0.0, 100.0, 0.1, or_greater))]
        burn, set_burn: f64 = 0.0;
        /// For how long.
        #[export(range = (0.0, 60.0, 0.01, or_greater, suffix = "s"))]
        burn_time, set_burn_time: f64 = 1.0;
    }
    impl {}
}

impl ThrongEffects {
    fn effects(&self) -> Effects {
        let [slow, slow_time, stun_time, burn, burn_time] =
            [self.slow, self.slow_time, self.stun_time, self.burn, self.burn_time].map(|number| number as f32);
        Effects { slow, slow_time, stun_time, burn, burn_time }
    }

    fn accept(&mut self, name: &str) -> bool {
        let valid = self.effects().validate().map_err(|error| godot_error!("ThrongEffects: {name}: {error}."));
        valid.is_ok() && note_edit()
    }
}

pub(crate) fn to_blow(damage: f64, knockback: f32, effects: &Option<Gd<ThrongEffects>>) -> Blow {
    let effects = effects.as_ref().map(|effects| effects.bind().effects()).unwrap_or_default();
    Blow { damage: damage as f32, knockback, effects }
}

pub(crate) fn to_victim_choice(choice: i64) -> Result<Choice, String> {
    to_choice("the choice", choice, "CHOICE", &[Choice::Nearest, Choice::Weakest, Choice::Strongest])
}
