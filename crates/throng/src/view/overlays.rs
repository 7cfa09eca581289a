//! The pictures that are drawn with a 2D agent's own: clothes, hair, the good that it carries.
//!
//! Which variant of each an agent shows is a field of a few bits, in the word that holds a 3D model's parts.

use glam::Vec2;

use super::style::{Clip, MAX_PARTS, Style};
use super::variety::pick;
use crate::id::AgentId;
use crate::physique::Outfit;

/// One layer of pictures.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overlay {
    /// Each has a clip for each of its style's. One with no reels shows nothing.
    pub variants: Vec<Vec<Clip>>,
    /// With any, an agent shows the variant with the place of the good in its hands, and none otherwise.
    pub goods: Vec<String>,
    /// How far it lies from the agent's own picture, in pixels. It is mirrored with that.
    pub offset: Vec2,
    /// Whether it lies behind that picture.
    pub is_behind: bool,
    /// Whether it takes the agent's own tint.
    pub is_tinted: bool,
}

/// Where in the word one layer's variant is.
#[derive(Clone, Copy, Debug)]
pub struct VariantField {
    shift: u32,
    mask: u32,
}

impl VariantField {
    /// Those of layers with these numbers of variants, and whether each goes by goods; unless they do not all fit.
    pub fn lay_out(layers: impl IntoIterator<Item = (usize, bool)>) -> Option<Vec<Self>> {
        let mut end = 0;
        let field = |(variants, has_goods): (usize, bool)| {
            let (shift, width) = (end, (variants + usize::from(has_goods)).next_power_of_two().ilog2());
            end += width;
            (end as usize <= MAX_PARTS).then(|| Self { shift, mask: (1 << width) - 1 })
        };
        layers.into_iter().map(field).collect()
    }

    /// The choice of `variant` for an agent.
    pub fn outfit(self, variant: u32) -> Outfit {
        Outfit { decided: self.mask << self.shift, worn: (variant & self.mask) << self.shift }
    }

    pub(super) fn read(self, word: u32) -> usize {
        (word >> self.shift & self.mask) as usize
    }
}

impl Style {
    /// It has none if they do not fit.
    pub(super) fn variant_fields(&self) -> Vec<VariantField> {
        let layers = self.overlays.iter().map(|overlay| (overlay.variants.len(), !overlay.goods.is_empty()));
        VariantField::lay_out(layers).unwrap_or_default()
    }

    /// The variants that `id` shows while it has `good` in its hands. The one after the last is none.
    pub(super) fn variants_shown(&self, fields: &[VariantField], id: AgentId, outfit: Outfit, good: &str) -> u32 {
        let layers = (4..).zip(&self.overlays).zip(fields);
        layers.fold(0, |word, ((number, overlay), field)| {
            let count = overlay.variants.len();
            word | if overlay.goods.is_empty() {
                let chance = field.outfit(pick(id, number, count) as u32);
                outfit.over(chance).worn & chance.decided
            } else {
                field.outfit(overlay.goods.iter().position(|own| own == good).unwrap_or(count) as u32).worn
            }
        })
    }
}
