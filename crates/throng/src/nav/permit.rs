//! What a class makes of surfaces: which it may enter, and what their terrain costs it.

use serde::{Deserialize, Serialize};

use crate::agents::GroupSettings;
use crate::level::{Surface, Surfaces, Terrain};

const KINDS: usize = Terrain::KINDS as usize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Permit {
    access: u32,
    /// A bit for each kind of terrain that it cannot enter.
    shunned: u16,
    /// For each kind, its own cost or 0; and whether it has any.
    costs: [u8; KINDS],
    pub(super) has_costs: bool,
}

impl Permit {
    pub(super) fn new(group: &GroupSettings) -> Self {
        let mut permit = Self { access: group.access, ..Self::default() };
        for &(kind, cost) in &group.terrain_costs {
            permit.costs[usize::from(kind) % KINDS] = cost;
            permit.shunned |= u16::from(cost == 0) << (usize::from(kind) % KINDS);
            permit.has_costs |= cost > 0;
        }
        permit
    }

    /// Whether it may pass what has this `mask`.
    #[inline]
    pub fn opens(&self, mask: u32) -> bool {
        mask == 0 || mask & self.access != 0
    }

    fn shuns(&self, surface: &Surface) -> bool {
        self.shunned >> surface.terrain.kind & 1 != 0
    }

    #[inline]
    pub fn admits(&self, surface: Option<&Surface>) -> bool {
        surface.is_none_or(|surface| !self.shuns(surface) && surface.locks.iter().all(|&mask| self.opens(mask)))
    }

    /// Whether it may step from one surface to another. One that was put where it is not admitted may move on there.
    pub fn may_enter(&self, from: Option<&Surface>, to: Option<&Surface>) -> bool {
        let is_no_worse = |(from, to): (&Surface, &Surface)| {
            (!self.shuns(to) || self.shuns(from))
                && to.locks.iter().all(|mask| self.opens(*mask) || from.locks.contains(mask))
        };
        self.admits(to) || from.zip(to).is_some_and(is_no_worse)
    }

    /// Whether some floor of a chunk does not admit it.
    #[inline]
    pub fn is_barred_in(&self, surfaces: Option<&Surfaces>) -> bool {
        surfaces.is_some_and(|surfaces| surfaces.kinds.iter().any(|surface| !self.admits(Some(surface))))
    }

    /// What a floor costs it, whose cost for others is `usual`.
    #[inline]
    pub(super) fn cost(&self, surface: Option<&Surface>, usual: u8) -> u8 {
        let own = self.costs_of(surface);
        if own > 0 && usual > 0 { own } else { usual }
    }

    /// Whether it and `other` treat some floor of a chunk differently.
    pub(super) fn differs_in(&self, other: &Self, surfaces: Option<&Surfaces>) -> bool {
        let treats = |permit: &Self, surface| (permit.admits(surface), permit.costs_of(surface));
        let differs = |surface| treats(self, Some(surface)) != treats(other, Some(surface));
        surfaces.is_some_and(|surfaces| surfaces.kinds.iter().any(differs))
    }

    fn costs_of(&self, surface: Option<&Surface>) -> u8 {
        surface.map_or(0, |surface| self.costs[usize::from(surface.terrain.kind)])
    }

    /// Whether it has a cost of its own for some floor of a chunk.
    pub(super) fn has_costs_in(&self, surfaces: Option<&Surfaces>) -> bool {
        self.has_costs && surfaces.is_some_and(|all| all.kinds.iter().any(|surface| self.costs_of(Some(surface)) > 0))
    }
}
