//! `ThrongNeed`.

use throng::Need;

use super::{dictionary_of, note_edit};
use crate::prelude::*;

checked_class! {
    /// A value that each agent has, such as food or rest, which changes steadily on the game's clock. The change costs
    /// no CPU time. Add needs to [member ThrongBehavior.needs].
    #[derive(GodotClass)]
    #[class(init, tool, base = Resource)]
    pub struct ThrongNeed {
        base: Base<Resource>,
    }
    properties {
        /// The need's name, by which conditions and scripts refer to it.
        #[export]
        name, set_need_name: GString = GString::new();
        /// The need's highest value. Its lowest value is 0.
        #[export(range = (0.01, 1000.0, 0.01, or_greater))]
        maximum, set_maximum: f64 = 100.0;
        /// The range of a new agent's value, as two fractions of [member maximum] from 0 to 1. Each agent starts
        /// somewhere between x and y.
        #[export]
        initial, set_initial: Vector2 = Vector2::ONE;
        /// How much the need changes per hour of the game's clock. Most needs run down, and so have a negative rate. A
        /// state's [member ThrongState.rates] can override this rate.
        #[export(range = (-100.0, 100.0, 0.01, or_less, or_greater, suffix = "/h"))]
        rate, set_rate: f64 = 0.0;
        /// Names for ranges of the need's value, each with the value at which that range starts:
        /// [code]{"hungry": 0, "fed": 30}[/code]. A condition such as [code]food is hungry[/code] tests the band.
        #[export]
        bands, set_bands: VarDictionary = VarDictionary::new();
        /// Makes the need a weighted sum of other needs and fields, such as a mood:
        /// [code]{"food": 0.6, "fun": 0.4}[/code]. The key [code]always[/code] adds a constant. A derived need cannot
        /// be set. If empty, the need is an ordinary one.
        #[export]
        derived_from, set_derived_from: VarDictionary = VarDictionary::new();

        /// Makes the need contagious, like a disease or a panic. This is how much each neighbour gains per hour from an
        /// agent whose own value is at least [member spread_from]. The neighbour must have a need of the same name. At
        /// 0 the need does not spread.
        #[export_group(name = "Spreading")]
        #[export(range = (-100.0, 100.0, 0.01, or_less, or_greater, suffix = "/h"))]
        spread, set_spread: f64 = 0.0;
        /// The lowest value of the need at which an agent spreads it to its neighbours. [member spread] sets how fast.
        #[export(range = (0.0, 100.0, 0.01, or_greater))]
        spread_from, set_spread_from: f64 = Need::new("", 0.0).spread_from;
        /// How far the need spreads from an agent, in metres. In 2D, a metre is [member ThrongWorld2D.pixels_per_unit]
        /// pixels. Walls stop the spread.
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
