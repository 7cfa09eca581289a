//! Types of damage, critical hits, and what a body takes off a hit.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{Error, check};

const MAX_BYTES: usize = 31;
const MAX_RESISTANCES: usize = 64;

/// A name of the game's own for a type of damage, such as `fire`. The default is the empty name.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct DamageType {
    bytes: [u8; MAX_BYTES],
    length: u8,
}

impl DamageType {
    /// Refuses a name of more than 31 bytes.
    pub fn new(name: &str) -> Result<Self, Error> {
        check("the number of bytes in a damage type", name.len() as f64, 0.0, MAX_BYTES as f64)?;
        let mut bytes = [0; MAX_BYTES];
        bytes[..name.len()].copy_from_slice(name.as_bytes());
        Ok(Self { bytes, length: name.len() as u8 })
    }

    /// Its name.
    pub fn as_str(&self) -> &str {
        std::str::from_utf8(&self.bytes[..self.length.into()]).expect("it was made from text")
    }

    /// Whether it is the default.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }
}

impl TryFrom<String> for DamageType {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        Self::new(&name)
    }
}

impl From<DamageType> for String {
    fn from(kind: DamageType) -> Self {
        kind.as_str().into()
    }
}

impl fmt::Debug for DamageType {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(out)
    }
}

/// The critical hits of one source of damage.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Critical {
    /// The share of its hits that are critical.
    pub chance: f32,
    /// What their damage is multiplied by.
    pub factor: f32,
}

impl Default for Critical {
    fn default() -> Self {
        Self { chance: 0.0, factor: 2.0 }
    }
}

impl Critical {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        check("critical_chance", self.chance, 0.0, 1.0)?;
        check("critical_multiplier", self.factor, 0.0, 1000.0)
    }
}

/// What a body takes off a hit: first its armour, and then a share of the rest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Defence {
    /// The damage that each hit loses. A burn is no hit.
    pub armor: f32,
    /// The share of each type that it takes off. Below 0 it takes more.
    pub resistances: Vec<(DamageType, f32)>,
}

impl Defence {
    pub(super) fn validate(&self) -> Result<(), Error> {
        check("armor", self.armor, 0.0, 1e30)?;
        check("the number of resistances", self.resistances.len() as f64, 0.0, MAX_RESISTANCES as f64)?;
        self.resistances.iter().try_for_each(|&(_, share)| check("a resistance", share, -100.0, 1.0))
    }

    /// What is left of `amount` after the resistance to `kind`.
    #[inline]
    pub(crate) fn resist(&self, amount: f32, kind: &DamageType) -> f32 {
        match self.resistances.iter().find(|(own, _)| own == kind) {
            Some((_, share)) => (amount * (1.0 - share)).min(f32::MAX),
            None => amount,
        }
    }
}
