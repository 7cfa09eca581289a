//! One good at one site. Amounts are whole millionths, so moving them about loses nothing.

use serde::{Deserialize, Serialize};

use crate::error::{Invalid, require};
use crate::names::Name;
use crate::time::{HOUR, Millis};

pub(crate) type Amount = i64;

pub(crate) const UNIT: Amount = 1_000_000;
pub(crate) const MAX_AMOUNT: f64 = 1e12;
/// Above any amount, since [`MAX_AMOUNT`] is enforced only as exactly as an `f32` can. Four of these can be added up.
pub(super) const AMOUNT_BOUND: Amount = 2 * MAX_AMOUNT as Amount * UNIT;

pub(crate) fn amount(units: f64) -> Amount {
    (units * UNIT as f64).round() as Amount
}

pub(crate) fn units(amount: Amount) -> f64 {
    amount as f64 / UNIT as f64
}

/// What a flow of `rate` an hour has carried between two times. The parts of any stretch add up to its whole.
pub(crate) fn flow(rate: Amount, from: Millis, to: Millis) -> Amount {
    let total = |time: Millis| i128::from(rate) * i128::from(time) / i128::from(HOUR);
    (total(to) - total(from)).min(amount(MAX_AMOUNT).into()) as Amount
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stock {
    pub good: Name,
    /// What there was at `since`.
    base: Amount,
    since: Millis,
    pub limit: Amount,
    /// In an hour.
    pub regrowth: Amount,
    /// What agents on their way have claimed of it, and of the room for it.
    pub outgoing: Amount,
    pub incoming: Amount,
    /// Whether its last change was a loss.
    pub is_falling: bool,
}

impl Stock {
    pub fn new(good: Name) -> Self {
        Self {
            good,
            base: 0,
            since: 0,
            limit: amount(MAX_AMOUNT),
            regrowth: 0,
            outgoing: 0,
            incoming: 0,
            is_falling: false,
        }
    }

    #[inline]
    pub fn at(&self, now: Millis) -> Amount {
        if self.is_growing() {
            (self.base + flow(self.regrowth, self.since, now.max(self.since))).min(self.limit)
        } else {
            self.base
        }
    }

    /// Whether it had room to grow when it last changed.
    pub fn is_growing(&self) -> bool {
        self.regrowth > 0 && self.base < self.limit
    }

    pub fn add(&mut self, change: Amount, now: Millis) {
        (self.base, self.since) = (self.at(now) + change, now.max(self.since));
        self.is_falling = if change == 0 { self.is_falling } else { change < 0 };
    }

    /// The least that is worth coming for: a whole unit of what grows back, and any of what does not.
    pub fn least(&self) -> Amount {
        if self.regrowth > 0 { UNIT.min(self.limit).max(1) } else { 1 }
    }

    /// What nobody has claimed, if that is worth coming for; otherwise 0.
    #[inline]
    pub fn spare(&self, now: Millis) -> Amount {
        Some(self.at(now) - self.outgoing).filter(|&spare| spare >= self.least()).unwrap_or(0)
    }

    /// The room that nobody has claimed.
    pub fn room(&self, now: Millis) -> Amount {
        (self.limit - self.at(now) - self.incoming).max(0)
    }

    /// When it will have grown to `level`, if it is under that and ever will.
    pub fn reaches(&self, level: Amount, now: Millis) -> Option<Millis> {
        let missing =
            Some(level - self.at(now)).filter(|&missing| missing > 0 && level <= self.limit && self.regrowth > 0)?;
        let carried = i128::from(self.regrowth) * i128::from(now) / i128::from(HOUR) + i128::from(missing);
        ((carried as u128 * u128::from(HOUR)).div_ceil(self.regrowth as u128)).try_into().ok()
    }

    pub(super) fn validate(&self, now: Millis) -> Result<(), Invalid> {
        let amounts = [self.base, self.limit, self.regrowth];
        require(amounts.iter().all(|amount| (0..AMOUNT_BOUND).contains(amount)), "a stock's amounts are in range")?;
        let claimed = [self.outgoing, self.incoming];
        let is_in_range = claimed.iter().all(|amount| (-AMOUNT_BOUND..AMOUNT_BOUND).contains(amount));
        require(is_in_range, "what is claimed of a stock is in range")?;
        require(self.since <= now, "a stock last changed in the past")
    }
}
