//! `ThrongEffects`, and the other parts of an attack that groups, towers and projectiles share.

use throng::{Blow, Choice, Critical, Effects};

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
        /// The type of that damage. See [member ThrongGroup3D.resistances].
        #[export]
        damage_type, set_damage_type: GString = GString::new();
    }
    impl {}
}

impl ThrongEffects {
    fn effects(&self) -> Result<Effects, String> {
        let [slow, slow_time, stun_time, burn, burn_time] =
            [self.slow, self.slow_time, self.stun_time, self.burn, self.burn_time].map(|number| number as f32);
        let burn_type = to_damage_type(&self.damage_type)?;
        let effects = Effects { slow, slow_time, stun_time, burn, burn_time, burn_type };
        effects.validate().map(|()| effects).map_err(|error| error.to_string())
    }

    fn accept(&mut self, name: &str) -> bool {
        let valid = self.effects().map_err(|error| godot_error!("ThrongEffects: {name}: {error}."));
        valid.is_ok() && note_edit()
    }
}

pub(crate) fn to_blow(
    damage: f64,
    damage_type: &GString,
    knockback: f32,
    effects: &Option<Gd<ThrongEffects>>,
) -> Result<Blow, String> {
    let effects = effects.as_ref().map(|effects| effects.bind().effects()).transpose()?.unwrap_or_default();
    Ok(Blow { damage: damage as f32, knockback, effects, damage_type: to_damage_type(damage_type)? })
}

pub(crate) fn to_critical(chance: f64, multiplier: f64) -> Critical {
    Critical { chance: chance as f32, factor: multiplier as f32 }
}

pub(crate) fn to_victim_choice(choice: i64) -> Result<Choice, String> {
    to_choice("the choice", choice, "CHOICE", &[Choice::Nearest, Choice::Weakest, Choice::Strongest])
}
