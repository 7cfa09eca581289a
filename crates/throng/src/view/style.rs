//! How the agents of one group are drawn.

use glam::{Affine3A, Vec2, Vec3};

use super::overlays::Overlay;
use crate::id::GroupId;

/// The most frames of a model, or pictures of a sheet, that a row can name.
pub const MAX_FRAMES: u32 = 1 << 15;
/// The most levels of detail.
pub const MAX_DETAILS: usize = 6;

/// One animation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clip {
    /// How long it plays.
    pub seconds: f32,
    /// In 3D, its first frame, and the evenly spaced steps from there to its last.
    pub first: u32,
    /// See [`Self::first`].
    pub steps: u32,
    /// The speed over the ground that it shows, or 0 if that is not known.
    pub speed: f32,
    /// In 2D, its pictures for each of 1, 2, 4 or 8 directions, clockwise from the right.
    pub reels: Vec<Reel>,
}

/// The pictures of a clip in one direction.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reel {
    /// Each picture's number, with the share of the clip at which it ends.
    pub pictures: Vec<(u16, f32)>,
    /// Whether they are flipped.
    pub mirrored: bool,
}

/// What an agent can be seen to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Act {
    /// It stands.
    Idle,
    /// It walks or flies.
    Move,
    /// It is on a wall or a ladder.
    Climb,
    /// It strikes.
    Attack,
    /// It has died.
    Death,
    /// It falls or leaps.
    Fall,
    /// It has come down.
    Land,
    /// It was hurt.
    Hit,
    /// It is stunned.
    Stun,
    /// It moves sideways or backwards.
    Strafe,
    /// It presses against a crowd.
    Press,
}

/// The most parts of a model that can be chosen for each agent.
pub const MAX_PARTS: usize = 24;

/// Parts of a model, of which each agent wears one by chance.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variants {
    /// For each alternative, a bit for each of its parts. One with none is a chance to wear nothing.
    pub choices: Vec<u32>,
}

/// Who has a health bar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bars {
    /// Nobody.
    #[default]
    None,
    /// Those who have lost health.
    Hurt,
    /// Everybody.
    All,
}

/// How one group is drawn. Lengths are in metres and times in seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct Style {
    /// The group.
    pub group: GroupId,
    /// Applied to the model before the agent's own transform, which stands on the origin and faces -z. In 2D the model
    /// lies along x and z, in pixels, and faces +x.
    pub model: Affine3A,
    /// How far the model reaches from the agent's feet, and how high.
    pub reach: f32,
    /// See [`Self::reach`].
    pub top: f32,
    /// What each agent's own tint is multiplied by.
    pub tint: [f32; 4],
    /// The share by which agents differ in size.
    pub scale_variation: f32,
    /// Each agent's tint is multiplied by one of these, by chance.
    pub tints: Vec<[f32; 4]>,
    /// The parts that agents differ in. They wear all others.
    pub variants: Vec<Variants>,
    /// How long the flash of a hit lasts. At 0 hits do not flash.
    pub flash_time: f32,

    /// With none, it only bobs.
    pub clips: Vec<Clip>,
    /// The clip of each [`Act`], up to its death.
    pub acts: [Option<u16>; 5],
    /// Those of the rest.
    pub more_acts: [Option<u16>; 6],
    /// Clips that replace those for standing and for moving, in the behaviour's state of that name.
    pub states: Vec<(String, [Option<u16>; 2])>,
    /// How long one clip takes to fade into the next.
    pub fade_time: f32,
    /// The speed at which the clip for moving plays as it was made. At 0 it is the clip's own, or else the group's.
    pub clip_speed: f32,
    /// How long the dead lie after their clip.
    pub corpse_time: f32,
    /// How long they then take to sink into the ground, or in 2D to fade.
    pub corpse_fade: f32,
    /// Bobs in a second.
    pub bob_rate: f32,

    /// Whether any are drawn.
    pub is_shown: bool,
    /// Whether agents out of view are left out.
    pub culls: bool,
    /// Whether those behind walls are too.
    pub occludes: bool,
    /// Where each level of detail after the first begins, ascending.
    pub details: Vec<f32>,
    /// Beyond this agents are not drawn.
    pub draw_distance: f32,
    /// Beyond this they bob in place of animating, and beyond the second so do those deep in a crowd.
    pub animation_distances: [f32; 2],
    /// Unseen agents within this of the view are drawn for their shadows. At 0 none are.
    pub shadow_range: f32,

    /// In 2D, whether each agent is turned the way that it faces.
    pub turns: bool,
    /// In 2D, the size of each picture of the sheet, which scales the model.
    pub pictures: Vec<Vec2>,
    /// In 2D, the layers that are drawn with each agent, if its rows are sorted.
    pub overlays: Vec<Overlay>,

    /// Who has a health bar.
    pub bars: Bars,
    /// Where a bar's middle is from the agent's feet, and its width and height.
    pub bar_place: (Vec3, Vec2),
    /// The colour of a bar.
    pub bar_color: [f32; 4],
}

impl Style {
    /// Every agent of `group`, with no clips.
    pub fn new(group: GroupId) -> Self {
        Self {
            group,
            model: Affine3A::IDENTITY,
            reach: 2.0,
            top: 2.0,
            tint: [1.0; 4],
            scale_variation: 0.0,
            tints: Vec::new(),
            variants: Vec::new(),
            flash_time: 0.15,
            clips: Vec::new(),
            acts: [None; 5],
            more_acts: [None; 6],
            states: Vec::new(),
            fade_time: 0.2,
            clip_speed: 0.0,
            corpse_time: 0.5,
            corpse_fade: 0.0,
            bob_rate: 2.5,
            is_shown: true,
            culls: true,
            occludes: false,
            details: Vec::new(),
            draw_distance: f32::INFINITY,
            animation_distances: [80.0, 30.0],
            shadow_range: 0.0,
            turns: true,
            pictures: Vec::new(),
            overlays: Vec::new(),
            bars: Bars::None,
            bar_place: (Vec3::Y * 2.0, Vec2::new(0.8, 0.1)),
            bar_color: [0.9, 0.15, 0.1, 1.0],
        }
    }

    /// Its batches: one for each level of detail, and a last for shadows alone.
    pub fn batches(&self) -> usize {
        self.details.len() + 2
    }

    /// What a moment adds to the phase of a bob, which wraps with the number.
    #[doc(hidden)]
    pub fn bob_step(&self) -> u32 {
        (self.bob_rate * (1 << 20) as f32) as u32
    }

    /// Whether a pose that was made for it holds for `other` too.
    pub(super) fn animates_as(&self, other: &Self) -> bool {
        (self.group, &self.clips, self.acts, self.more_acts, self.clip_speed)
            == (other.group, &other.clips, other.acts, other.more_acts, other.clip_speed)
    }

    #[inline]
    pub(super) fn clip_of(&self, act: Act) -> Option<u16> {
        self.acts.get(act as usize).copied().unwrap_or_else(|| self.more_acts[act as usize - self.acts.len()])
    }

    /// Whether its agents differ by more than the first three texels of an instance can say.
    pub(super) fn has_variety(&self) -> bool {
        !self.tints.is_empty() || !self.variants.is_empty() || !self.overlays.is_empty() || self.corpse_fade > 0.0
    }
}
