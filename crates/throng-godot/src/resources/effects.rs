//! `ThrongEffects`, and the other parts of an attack that groups, towers and projectiles share.

use throng::{Blow, Choice, Critical, Effects};

use super::note_edit;
use crate::prelude::*;

checked_class! {
    /// The status effects that a hit applies to its victim: a slow, a stun and a burn. A new effect replaces an active
    /// effect of the same kind, unless the active one is stronger. Changes during play take effect with the next tick.
    #[derive(GodotClass)]
    #[class(init, tool, base = Resource)]
    pub struct ThrongEffects {
        base: Base<Resource>,
    }
    properties {
        /// The fraction of its speed that the victim loses, from 0 to 1. 0 means no slow.
        #[export(range = (0.0, 1.0, 0.01))]
        slow, set_slow: f64 = 0.0;
        /// How long the slow lasts, in seconds.
        #[export(range = (0.0, 60.0, 0.01, or_greater, suffix = "s"))]
        slow_time, set_slow_time: f64 = 1.0;
        /// How long the victim is stunned, in seconds. A stunned agent neither walks nor attacks. 0 means no stun.
        #[export(range = (0.0, 60.0, 0.01, or_greater, suffix = "s"))]
        stun_time, set_stun_time: f64 = 0.0;
        /// Damage over time: the damage that the victim takes each second. 0 means no burn.
        #[export(range = (0.0, 100.0, 0.1, or_greater))]
        burn, set_burn: f64 = 0.0;
        /// How long the burn lasts, in seconds.
        #[export(range = (0.0, 60.0, 0.01, or_greater, suffix = "s"))]
        burn_time, set_burn_time: f64 = 1.0;
        /// The damage type of the burn, such as "fire". The victim's [member ThrongGroup3D.resistances] reduce damage
        /// by type. If empty, the damage is untyped.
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
