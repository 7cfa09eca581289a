//! What single agents have that queries and drawing must know of.

use serde::{Deserialize, Serialize};

use super::{Cylinder, Store};
use crate::agents::{Body, Groups, Roster, Slots};
use crate::error::{Invalid, require};
use crate::physique::{Outfit, check_scale};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Features {
    /// What its body is multiplied by, for whatever looks for it or hits it.
    scales: Roster<f32>,
    /// At least the greatest of those.
    largest: f32,
    pub hidden: Roster<()>,
    pub outfits: Roster<Outfit>,
}

impl Features {
    #[inline]
    pub fn has_scales(&self) -> bool {
        !self.scales.is_empty()
    }

    #[inline]
    pub fn scale(&self, slot: u32) -> f32 {
        self.scales.get(slot).copied().unwrap_or(1.0)
    }

    #[inline]
    pub fn outfit(&self, slot: u32) -> Outfit {
        self.outfits.get(slot).copied().unwrap_or_default()
    }

    pub fn set_scale(&mut self, slot: u32, scale: f32) {
        self.largest = if self.has_scales() { self.largest.max(scale) } else { scale };
        self.scales.set(slot, (scale != 1.0).then_some(scale));
    }

    /// The most that any body is scaled by.
    #[inline]
    pub fn largest_scale(&self) -> f32 {
        if self.has_scales() { self.largest.max(1.0) } else { 1.0 }
    }

    #[inline]
    pub fn forget(&mut self, slot: u32) {
        self.scales.remove(slot);
        self.hidden.remove(slot);
        self.outfits.remove(slot);
    }

    pub(super) fn validate(&self, slots: &Slots) -> Result<(), Invalid> {
        require(check_scale(self.largest_scale()).is_ok(), "the largest scale is in range")?;
        self.scales.validate(slots, |&scale| check_scale(scale).is_ok() && scale <= self.largest)?;
        self.hidden.validate(slots, |()| true)?;
        self.outfits.validate(slots, |_| true)
    }
}

impl Store {
    /// The `body` of the agent in `slot`, as rays and blows meet it.
    #[inline]
    pub fn shape(&self, slot: u32, body: &Body, groups: &Groups) -> Cylinder {
        let shape = Cylinder::of(body.position, &groups[body.group].settings);
        match self.features.scales.get(slot) {
            Some(scale) => Cylinder { radius: shape.radius * scale, height: shape.height * scale, ..shape },
            None => shape,
        }
    }

    /// At least the radius of every such shape.
    #[inline]
    pub fn widest(&self, groups: &Groups) -> f32 {
        groups.max_radius() * self.features.largest_scale()
    }
}
