//! A number that changes steadily for a while. Sums of them tell when one score will pass another.

use super::conditions::Span;
use crate::time::{HOUR, Millis};

const NEVER: Millis = Millis::MAX;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Trend {
    pub value: f64,
    /// In an hour.
    pub rate: f64,
    /// When that rate ends.
    ends: Millis,
}

impl Trend {
    pub fn new(value: f64, rate: f64) -> Self {
        Self { value, rate, ends: NEVER }
    }

    pub fn steady(value: f64) -> Self {
        Self::new(value, 0.0)
    }

    pub fn plus(self, weight: f64, other: Self) -> Self {
        Self {
            value: self.value + weight * other.value,
            rate: self.rate + weight * other.rate,
            ends: self.ends.min(other.ends),
        }
    }

    pub fn raised(self, by: f64) -> Self {
        Self { value: self.value + by, ..self }
    }

    /// The same, held from 0 to `max`.
    pub fn within(self, max: f64, now: Millis) -> Self {
        let value = self.value.clamp(0.0, max);
        let limit = if self.rate > 0.0 { max } else { 0.0 };
        if value != self.value {
            Self { value, rate: 0.0, ends: self.ends.min(self.passes(value, now)) }
        } else if value == limit {
            Self { rate: 0.0, ..self }
        } else {
            Self { ends: self.ends.min(self.passes(limit, now)), ..self }
        }
    }

    /// The first moment at which it is beyond `level`, at its present rate.
    fn passes(self, level: f64, now: Millis) -> Millis {
        let hours = (level - self.value) / self.rate;
        if self.rate != 0.0 && hours >= 0.0 {
            now.saturating_add((hours * HOUR as f64) as Millis).saturating_add(1)
        } else {
            NEVER
        }
    }

    /// When it next passes an end of `span` or changes its rate, unless it never does.
    pub fn crosses(self, span: Span, now: Millis) -> Option<Millis> {
        Some(self.passes(span.0, now).min(self.passes(span.1, now)).min(self.ends)).filter(|&time| time < NEVER)
    }
}
