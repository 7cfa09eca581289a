//! What tells the agents of one group apart: a tint and the parts of the model. Chance goes by the id, so it holds
//! across saves and on every client.

use super::looks::Dress;
use super::style::{MAX_PARTS, Style};
use crate::id::AgentId;
use crate::math::scramble;
use crate::physique::Outfit;

/// One of `count`, for the `choice` with this number.
pub(super) fn pick(id: AgentId, choice: u32, count: usize) -> usize {
    let bits = scramble(scramble(id.slot() ^ choice << 24).wrapping_add(id.generation()));
    ((u64::from(bits) * count as u64) >> 32) as usize
}

impl Style {
    /// `dress` with the tint that chance gives `id`.
    pub(super) fn tinted(&self, id: AgentId, mut dress: Dress) -> Dress {
        if let Some(tint) = self.tints.get(pick(id, 3, self.tints.len())) {
            dress.tint = std::array::from_fn(|channel| dress.tint[channel] * tint[channel]);
        }
        dress
    }

    /// A bit for each part that `id` does not wear.
    pub(super) fn parts_left_off(&self, id: AgentId, outfit: Outfit) -> u32 {
        let (mut all, mut worn) = (0, 0);
        for (number, variants) in (4..).zip(&self.variants) {
            all = variants.choices.iter().fold(all, |all, choice| all | choice);
            worn |= variants.choices.get(pick(id, number, variants.choices.len())).unwrap_or(&0);
        }
        let outfit = outfit.over(Outfit { decided: all, worn });
        outfit.decided & !outfit.worn & ((1 << MAX_PARTS) - 1)
    }
}
