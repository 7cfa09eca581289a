//! An agent on a link, which carries it from one end to the other.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::agents::GroupSettings;
use crate::id::AgentId;
use crate::level::LinkKind;

/// A jump rises by this share of its width, and half its height, over the line between its ends.
const ARC: f32 = 0.25;
/// The least speed on a link in metres a second, so that an agent never hangs on one for good.
const CREEP: f32 = 0.1;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Ride {
    pub id: AgentId,
    pub kind: LinkKind,
    pub ends: [Vec3; 2],
    /// In metres.
    pub gone: f32,
}

impl Ride {
    /// Goes on for `seconds` and returns where that is, unless it is the end. A `flat` level has no room for an arc.
    pub fn advance(&mut self, group: &GroupSettings, seconds: f32, flat: bool) -> Option<Vec3> {
        let [from, to] = self.ends;
        let (across, rise) = (from.xz().distance(to.xz()), (to.y - from.y).abs());
        match self.kind {
            LinkKind::Teleport => None,
            LinkKind::Jump => {
                self.gone += group.speed.max(CREEP) * seconds;
                let (share, top) = (self.gone / from.distance(to), if flat { 0.0 } else { ARC * across + 0.5 * rise });
                (share < 1.0).then(|| from.lerp(to, share) + Vec3::Y * (4.0 * top * share * (1.0 - share)))
            }
            LinkKind::Ladder => {
                self.gone += group.climb_speed.max(CREEP) * seconds;
                let (bend, first) = if to.y > from.y { (from.with_y(to.y), rise) } else { (to.with_y(from.y), across) };
                let second = across + rise - first;
                match self.gone - first {
                    past if past < 0.0 => Some(from.lerp(bend, self.gone / first)),
                    past => (past < second).then(|| bend.lerp(to, past / second)),
                }
            }
        }
    }
}
