//! How one agent differs in body from the rest of its group: its scale, and the parts that it wears.

use serde::{Deserialize, Serialize};

use crate::error::{Error, check};

/// The parts of its model that were chosen for an agent, a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outfit {
    /// The parts about which there is a choice. The rest are left to chance.
    pub decided: u32,
    /// Those of them that it wears.
    pub worn: u32,
}

impl Outfit {
    /// Its own choices, and those of `other` about the remaining parts.
    pub(crate) fn over(self, other: Self) -> Self {
        Self { decided: self.decided | other.decided, worn: self.worn & self.decided | other.worn & !self.decided }
    }
}

pub(crate) fn check_scale(scale: f32) -> Result<(), Error> {
    check("the scale of a body", scale, 0.01, 32.0)
}
