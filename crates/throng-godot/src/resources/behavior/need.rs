//! `ThrongNeed`.

use throng::Need;

use super::{dictionary_of, note_edit};
use crate::prelude::*;

checked_class! {
    /// A value such as food or rest, which changes steadily on the game's clock and costs no time meanwhile.
    #[derive(GodotClass)]
    #[class(init, tool, base = Resource)]
    pub struct ThrongNeed {
        base: Base<Resource>,
    }
    properties {
        /// What conditions and scripts call it.
        #[export]
        name, set_need_name: GString = GString::new();
        /// It runs from 0 to this.
        #[export(range = (0.01, 1000.0, 0.01, or_greater))]
        maximum, set_maximum: f64 = 100.0;
        /// A new agent's value is a share of the maximum between these two.
        #[export]
        initial, set_initial: Vector2 = Vector2::ONE;
        /// What it gains in an hour, unless a state says otherwise. Most needs lose.
        #[export(range = (-100.0, 100.0, 0.01, or_less, or_greater, suffix = "/h"))]
        rate, set_rate: f64 = 0.0;
        /// Names for its ranges, each with the value at which it starts: [code]{"hungry": 0, "fed": 30}[/code].
        #[export]
        bands, set_bands: VarDictionary = VarDictionary::new();
        /// With any entry it is a sum, such as a mood: of other needs and fields, each times its weight, and of the weight
        /// of [code]always[/code]. [code]{"food": 0.6, "fun": 0.4}[/code]. It cannot be set.
        #[export]
        derived_from, set_derived_from: VarDictionary = VarDictionary::new();

        /// What each neighbour gains in an hour from an agent whose own value is at least [member spread_from], as with a
        /// disease or a panic. The neighbour must have a need of the same name.
        #[export_group(name = "Spreading")]
        #[export(range = (-100.0, 100.0, 0.01, or_less, or_greater, suffix = "/h"))]
        spread, set_spread: f64 = 0.0;
        /// See [member spread].
        #[export(range = (0.0, 100.0, 0.01, or_greater))]
        spread_from, set_spread_from: f64 = Need::new("", 0.0).spread_from;
        /// How far it spreads. Walls stop it.
        #[export(range = (0.0, 100.0, 0.1, suffix = "m"))]
        spread_range, set_spread_range: f64 = Need::new("", 0.0).spread_range.into();
    }
    impl {}
}

impl ThrongNeed {
    fn accept(&mut self, _: &str) -> bool {
        self.base().clone().set_name(&self.name);
        note_edit()
    }

    pub(super) fn of(need: &Need) -> Gd<Self> {
        let [least, most] = need.initial.map(|value| (value / need.max) as f32);
        Gd::from_init_fn(|base| Self {
            base,
            name: (&need.name).into(),
            maximum: need.max,
            initial: Vector2::new(least, most),
            rate: need.rate,
            bands: dictionary_of(&need.bands),
            derived_from: dictionary_of(&need.derived_from),
            spread: need.spread,
            spread_from: need.spread_from,
            spread_range: decimal(need.spread_range),
        })
    }

    pub(super) fn define(&self) -> Result<Need, String> {
        if !self.initial.to_array().iter().all(|share| (0.0..=1.0).contains(share)) {
            return Err(format!("initial is {}; use two shares of the maximum, from 0 to 1", self.initial));
        }
        Ok(Need {
            name: self.name.to_string(),
            max: self.maximum,
            initial: self.initial.to_array().map(|share| decimal(share) * self.maximum),
            rate: self.rate,
            bands: to_pairs("bands", &self.bands)?,
            derived_from: to_pairs("derived_from", &self.derived_from)?,
            spread: self.spread,
            spread_from: self.spread_from,
            spread_range: self.spread_range as f32,
        })
    }
}
