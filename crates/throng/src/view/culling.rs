//! Choosing who is drawn and in which batch, eight agents at a time.

use std::mem::offset_of;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use glam::Vec4;

use super::eye::Eye;
use super::looks::Looks;
use super::padding::{self, Padding};
use super::style::{Bars, Style};
use crate::agents::{Body, Flags};
use crate::math::lanes::{LANES, Row, bits, filled, gather, load, map_lanes};
use crate::math::prefetch_whole;

/// Agents farther than this many metres cast no shadow into the view.
const SHADOWS_END: f32 = 120.0;
/// An agent is drawn up to about this many metres from where the last tick left it.
const TRAVEL: f32 = 0.5;

/// What is to be done with one agent: its batch, and above that these flags.
#[derive(Clone, Copy)]
pub(super) struct Pick(pub u32);

impl Pick {
    /// It is too far away to be animated.
    pub const FROZEN: u32 = 1 << 28;
    /// It may have a health bar.
    pub const BAR: u32 = 1 << 29;
    /// A wall may hide it. It then still casts its shadow, if it `SHADES`.
    pub const OCCLUDES: u32 = 1 << 30;
    pub const SHADES: u32 = 1 << 31;
    const NONE: u32 = u32::MAX;

    #[inline(always)]
    pub fn batch(self) -> usize {
        (self.0 % Self::FROZEN) as usize
    }

    #[inline(always)]
    pub fn has(self, flags: u32) -> bool {
        self.0 & flags != 0
    }
}

/// The picks of eight rows that lie together, of which at least one was kept.
#[derive(Clone, Copy)]
pub(super) struct Picks {
    pub first: usize,
    /// A bit for each lane that is drawn.
    pub kept: u8,
    pub picks: [u32; LANES],
}

/// How the agents of one group are culled.
pub(super) struct Rule<'a> {
    pub style: &'a Style,
    /// The most that any of them is scaled by, and how far from its feet it is then seen.
    pub scale: f32,
    pub reach: f32,
    /// A camera sees them if its mask has one of these.
    pub layers: u32,
    first_batch: u32,
}

impl Rule<'_> {
    pub fn shadow_batch(&self) -> u32 {
        self.first_batch + self.style.details.len() as u32 + 1
    }
}

pub(super) struct Culler<'a> {
    pub eyes: &'a [Eye],
    pub masks: &'a [u32],
    /// For each group that is shown.
    pub rules: Vec<Option<Rule<'a>>>,
    /// For each group, its agents' pick if there is no camera.
    whole: Vec<u32>,
    /// Nobody who is farther than this outside every view is drawn.
    margin: f32,
    pub padding: &'a Padding,
}

/// For each camera, how far eight agents are inside its view, and the square of how far they seem.
pub(super) type Measures = Vec<[Row; 2]>;

impl<'a> Culler<'a> {
    pub fn new(looks: &'a Looks, eyes: &'a [Eye], masks: &'a [u32], padding: &'a Padding) -> Self {
        let mut rules = Vec::from_iter(looks.places.iter().map(|_| None));
        let mut first_batch = 0;
        let mut margin = 0.0_f32;
        for (place, style) in looks.styles.iter().enumerate() {
            if style.is_shown && looks.place_of(style.group) == place {
                let scale = looks.largest_scale(style.group) * (1.0 + style.scale_variation);
                let reach = style.reach * scale + TRAVEL;
                margin = if style.culls { margin.max(reach + style.shadow_range) } else { f32::INFINITY };
                rules[style.group.index()] =
                    Some(Rule { style, scale, reach, layers: looks.layers_of(place), first_batch });
            }
            first_batch += style.batches() as u32;
        }
        let whole = |rule: &Rule| rule.first_batch | if rule.style.bars == Bars::None { 0 } else { Pick::BAR };
        let whole = rules.iter().map(|rule| rule.as_ref().map_or(Pick::NONE, whole)).collect();
        Self { eyes, masks, rules, whole, margin, padding }
    }

    /// Adds to `kept` the picks of `bodies`. Returns the flags of all that are drawn.
    #[inline(always)]
    pub fn cull<S: Simd>(&self, simd: S, bodies: &[Body], measures: &mut Measures, kept: &mut Vec<Picks>) -> Pick {
        let mut flags = u32x8::splat(simd, 0);
        measures.resize(self.eyes.len(), Default::default());
        for (number, rows) in bodies.chunks(LANES).enumerate() {
            prefetch_whole(rows, 8 * LANES..9 * LANES);
            let mut spare = None;
            let lanes = filled(rows, &mut spare);
            if !self.measure(simd, lanes, measures) {
                continue;
            }
            let picks = self.pick(simd, lanes, measures);
            let is_kept = picks.simd_ne(Pick::NONE);
            if is_kept.any_true() {
                flags = is_kept.select(flags | picks, flags);
                let lanes = is_kept.to_bitmask() as u8 & u8::MAX >> (LANES - rows.len());
                kept.push(Picks { first: number * LANES, kept: lanes, picks: picks.to_array() });
            }
        }
        Pick(flags.to_array().into_iter().fold(0, |all, own| all | own))
    }

    /// Returns whether any of them may be seen.
    #[inline(always)]
    fn measure<S: Simd>(&self, simd: S, bodies: [&Body; LANES], measures: &mut Measures) -> bool {
        let mut is_any_near = self.eyes.is_empty();
        for (number, (eye, measure)) in self.eyes.iter().zip(measures).enumerate() {
            let [x, y, z, _] = gather(simd, bodies, offset_of!(Body, position));
            let (dx, dy, dz) = (x - eye.position.x, y - eye.position.y, z - eye.position.z);
            let squared = dx * dx + dy * dy + dz * dz;
            let mut depth = f32x8::splat(simd, f32::MAX);
            if let Some(later) = self.padding.later_sides(number, eye) {
                for (now, later) in eye.planes.iter().zip(&later) {
                    depth = depth.min(inside([x, y, z], now).max(inside([x, y, z], later)));
                }
                depth += squared.sqrt() * padding::TURN + padding::TRAVEL;
            } else {
                for plane in &eye.planes {
                    depth = depth.min(inside([x, y, z], plane));
                }
            }
            let squared = if eye.parallel.is_some() { f32x8::splat(simd, 1.0) } else { squared };
            *measure = [depth.to_array(), (squared * (eye.zoom * eye.zoom)).to_array()];
            is_any_near |= depth.simd_ge(-self.margin).any_true();
        }
        is_any_near
    }

    #[inline(always)]
    fn pick<S: Simd>(&self, simd: S, bodies: [&Body; LANES], measures: &Measures) -> u32x8<S> {
        let [_, _, kin, tags] = gather(simd, bodies, offset_of!(Body, wish));
        let (groups, tags) = (bits(kin) & 0xffff, bits(tags));
        let is_drawn = (tags & (u32::from(Flags::GONE) | u32::from(Body::HIDDEN | Body::SWAPPED) << 24)).simd_eq(0);
        let is_buried = (tags & u32::from(Body::BURIED) << 24).simd_ne(0);
        let mut picks = u32x8::splat(simd, Pick::NONE);
        if measures.is_empty() {
            let unseen = |body: &Body| self.whole.get(body.group.index()).copied().unwrap_or(Pick::NONE);
            return is_drawn.select(u32x8::load_array(simd, map_lanes(bodies, unseen)), picks);
        }
        let mut left = is_drawn.to_bitmask();
        while left != 0 {
            let group = bodies[left.trailing_zeros() as usize % LANES].group;
            let own = is_drawn & groups.simd_eq(u32::from(group.0));
            left &= !own.to_bitmask();
            if let Some(Some(rule)) = self.rules.get(group.index()) {
                picks = own.select(self.pick_by(simd, rule, is_buried, measures), picks);
            }
        }
        picks
    }

    /// The picks of eight agents, as if `rule` were that of all.
    #[inline(always)]
    fn pick_by<S: Simd>(&self, simd: S, rule: &Rule, is_buried: mask32x8<S>, measures: &Measures) -> u32x8<S> {
        let (style, none) = (rule.style, u32x8::splat(simd, 0));
        let mut nearest = f32x8::splat(simd, f32::INFINITY);
        let mut shades = mask32x8::splat(simd, false);
        for ([depth, farness], mask) in measures.iter().zip(self.masks) {
            if mask & rule.layers == 0 {
                continue;
            }
            let depth = if style.culls { load(simd, depth) + rule.reach } else { f32x8::splat(simd, 0.0) };
            let farness = load(simd, farness);
            let in_range = farness.simd_le(style.draw_distance * style.draw_distance);
            nearest = (in_range & depth.simd_ge(0.0)).select(nearest.min(farness), nearest);
            if style.shadow_range > 0.0 {
                shades |= in_range & depth.simd_gt(-style.shadow_range) & farness.simd_lt(SHADOWS_END * SHADOWS_END);
            }
        }
        let mut picks = none + rule.first_batch;
        for distance in &style.details {
            picks += nearest.simd_gt(distance * distance).select(none + 1, none);
        }
        let [far, crowded] = style.animation_distances;
        let is_far = nearest.simd_gt(far * far);
        picks |= (is_far | nearest.simd_gt(crowded * crowded) & is_buried).select(none + Pick::FROZEN, none);
        if style.bars != Bars::None {
            picks |= is_far.select(none, none + Pick::BAR);
        }
        if style.occludes {
            picks |= shades.select(none + (Pick::OCCLUDES | Pick::SHADES), none + Pick::OCCLUDES);
        }
        nearest.simd_lt(f32::INFINITY).select(picks, shades.select(none + rule.shadow_batch(), none + Pick::NONE))
    }
}

#[inline(always)]
fn inside<S: Simd>([x, y, z]: [f32x8<S>; 3], plane: &Vec4) -> f32x8<S> {
    x * plane.x + y * plane.y + z * plane.z + plane.w
}
