//! Finding the best site of one kind: a tree that cuts the ground into 4 × 4 squares wherever sites are many.
//!
//! Each square keeps the least score that any site in it could have, so a search opens only those that could win. A
//! site of huge priority lowers the bounds of the few squares that it lies in, and no others.

use glam::{DVec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::Weights;
use crate::error::{Invalid, require};
use crate::id::SiteId;

const ACROSS: usize = 4;
const SQUARES: usize = ACROSS * ACROSS;
/// A square is cut up when it holds more sites than this, unless its side in metres is under that.
const MOST: usize = 20;
const SMALLEST: f64 = 0.01;
/// The side of the first square.
const FIRST: f64 = 256.0;
/// No square that a tree needs is wider than this, or farther out.
const WIDEST: f64 = 1e12;
/// Bounds are lowered by this share of their terms, which is more than rounding can raise them by.
const SLACK: f32 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub id: SiteId,
    pub position: Vec3,
    pub risk: f32,
    pub comfort: f32,
    pub priority: f32,
    /// What it may offer. A search passes over a site, or a square, that lacks a bit which it asks for.
    pub offers: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
enum Square {
    #[default]
    Empty,
    Sites(Vec<Entry>),
    Cut(#[serde(deserialize_with = "crate::packing::nested")] Box<Node>),
}

/// The bounds of sixteen squares, side by side so that they are scored together.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Node {
    min: [[f32; SQUARES]; 3],
    max: [[f32; SQUARES]; 3],
    /// The least that risk and priority add, and the longest comfort distance.
    bias: [f32; SQUARES],
    comfort: [f32; SQUARES],
    offers: [u64; SQUARES],
    squares: [Square; SQUARES],
    corner: DVec2,
    /// Of each square.
    side: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Index(Option<Box<Node>>);

/// One search, as [`Sites::search`](super::Sites::search) describes it.
pub(super) struct Search<F> {
    pub from: Vec3,
    pub weights: Weights,
    pub wants: u64,
    pub any: u64,
    pub range: f32,
    pub judge: F,
    pub best: (f64, SiteId),
    pub scored: usize,
}

impl Index {
    /// Puts `new` in place of the entry that `id` has at `position`, if it has one. `new` must be there too.
    pub fn set(&mut self, id: SiteId, position: Vec3, new: Option<Entry>, weights: Weights) {
        let at = position.xz().as_dvec2();
        let first =
            || Box::new(Node { corner: (at / FIRST).floor() * FIRST, side: FIRST / ACROSS as f64, ..Node::default() });
        let mut root = self.0.take().unwrap_or_else(first);
        while at.cmplt(root.corner).any() || at.cmpge(root.corner + root.side * ACROSS as f64).any() {
            let side = root.side * ACROSS as f64;
            let corner = root.corner - DVec2::select(at.cmplt(root.corner), DVec2::splat(2.0), DVec2::ONE) * side;
            let mut parent = Box::new(Node { corner, side, ..Node::default() });
            let square = parent.square_at(root.corner + root.side);
            parent.squares[square] = Square::Cut(root);
            parent.bound(square, weights);
            root = parent;
        }
        root.set(id, at, new, weights);
        self.0 = Some(root);
    }

    pub fn search(&self, search: &mut Search<impl FnMut(SiteId, f64) -> Option<f64>>) {
        self.0.iter().for_each(|root| root.search(search));
    }

    pub fn offers(&self) -> u64 {
        self.0.iter().flat_map(|root| root.offers).fold(0, |all, offers| all | offers)
    }

    /// Returns how many entries it holds, all of which `is_true` must take.
    pub fn validate(&self, is_true: &impl Fn(&Entry) -> bool) -> Result<usize, Invalid> {
        let Some(root) = &self.0 else { return Ok(0) };
        require((FIRST / ACROSS as f64..=WIDEST).contains(&root.side), "a tree of sites is of a size in range")?;
        root.validate(is_true)
    }
}

impl Node {
    fn square_at(&self, at: DVec2) -> usize {
        let [x, z] = ((at - self.corner) / self.side).to_array().map(|place| (place as usize).min(ACROSS - 1));
        z * ACROSS + x
    }

    /// Returns whether the bounds of any square have changed.
    fn set(&mut self, id: SiteId, at: DVec2, new: Option<Entry>, weights: Weights) -> bool {
        let square = self.square_at(at);
        let mut sites = match std::mem::take(&mut self.squares[square]) {
            Square::Empty => Vec::new(),
            Square::Sites(sites) => sites,
            Square::Cut(mut node) => {
                let changed = node.set(id, at, new, weights);
                let is_empty = changed && node.offers == [0; SQUARES];
                self.squares[square] = if is_empty { Square::Empty } else { Square::Cut(node) };
                return changed && self.bound(square, weights);
            }
        };
        match (sites.iter().position(|entry| entry.id == id), new) {
            (Some(place), Some(new)) => sites[place] = new,
            (Some(place), None) => drop(sites.swap_remove(place)),
            (None, new) => sites.extend(new),
        }
        self.squares[square] = if sites.len() > MOST && self.side > SMALLEST {
            let corner = self.corner + DVec2::new((square % ACROSS) as f64, (square / ACROSS) as f64) * self.side;
            let mut node = Box::new(Node { corner, side: self.side / ACROSS as f64, ..Node::default() });
            sites
                .into_iter()
                .for_each(|entry| _ = node.set(entry.id, entry.position.xz().as_dvec2(), Some(entry), weights));
            Square::Cut(node)
        } else if sites.is_empty() {
            Square::Empty
        } else {
            Square::Sites(sites)
        };
        self.bound(square, weights)
    }

    fn bounds(&self, square: usize) -> (Vec3, Vec3, f32, f32, u64) {
        let corner = |axes: &[[f32; SQUARES]; 3]| Vec3::new(axes[0][square], axes[1][square], axes[2][square]);
        (corner(&self.min), corner(&self.max), self.bias[square], self.comfort[square], self.offers[square])
    }

    /// Works out the bounds of `square` again, and returns whether they have changed.
    fn bound(&mut self, square: usize, weights: Weights) -> bool {
        type Bounds = (Vec3, Vec3, f32, f32, u64);
        let union = |a: Bounds, b: Bounds| (a.0.min(b.0), a.1.max(b.1), a.2.min(b.2), a.3.max(b.3), a.4 | b.4);
        let of_entry = |entry: &Entry| {
            let (risk, priority) = (weights.risk * entry.risk, weights.priority * entry.priority);
            let bias = risk - priority - SLACK * (risk.abs() + priority.abs());
            (entry.position, entry.position, bias, entry.comfort, entry.offers)
        };
        let new = match &self.squares[square] {
            Square::Empty => None,
            Square::Sites(sites) => sites.iter().map(of_entry).reduce(union),
            Square::Cut(node) => {
                (0..SQUARES).map(|square| node.bounds(square)).filter(|bounds| bounds.4 != 0).reduce(union)
            }
        };
        let (old, new) = (self.bounds(square), new.unwrap_or_default());
        for axis in 0..3 {
            (self.min[axis][square], self.max[axis][square]) = (new.0[axis], new.1[axis]);
        }
        (self.bias[square], self.comfort[square], self.offers[square]) = (new.2, new.3, new.4);
        old != new
    }

    fn search(&self, search: &mut Search<impl FnMut(SiteId, f64) -> Option<f64>>) {
        let Search { from, weights, wants, any, range, .. } = *search;
        let is_wanted = |offers: u64| (offers & wants == wants) & (offers & any != 0);
        let mut least: [f32; SQUARES] = std::array::from_fn(|square| {
            let gap = |axis: usize| {
                crate::math::max(
                    crate::math::max(self.min[axis][square] - from[axis], from[axis] - self.max[axis][square]),
                    0.0,
                )
            };
            let distance = (gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2)).sqrt() * (1.0 - SLACK);
            let far = distance + weights.comfort * crate::math::max(distance - self.comfort[square], 0.0);
            if is_wanted(self.offers[square]) & (distance <= range) {
                far * (1.0 - SLACK) + self.bias[square]
            } else {
                f32::INFINITY
            }
        });
        loop {
            let lowest = least.into_iter().fold(f32::INFINITY, crate::math::min);
            // A square that can only equal the best is still opened: it may hold a site that was added earlier.
            let Some(square) = least.iter().position(|&own| own == lowest) else { return };
            if lowest == f32::INFINITY || f64::from(lowest) > search.best.0 {
                return;
            }
            least[square] = f32::INFINITY;
            match &self.squares[square] {
                Square::Empty => {}
                Square::Cut(node) => node.search(search),
                Square::Sites(sites) => {
                    for entry in sites.iter().filter(|entry| is_wanted(entry.offers)) {
                        let distance = entry.position.as_dvec3().distance(from.as_dvec3());
                        let least = score([entry.risk, entry.comfort, entry.priority], distance, weights);
                        search.scored += 1;
                        if (least, entry.id) < search.best
                            && distance <= range.into()
                            && let Some(score) = (search.judge)(entry.id, least)
                            && (score, entry.id) < search.best
                        {
                            search.best = (score, entry.id);
                        }
                    }
                }
            }
        }
    }

    /// The bounds only steer a search, which ends whatever they are.
    fn validate(&self, is_true: &impl Fn(&Entry) -> bool) -> Result<usize, Invalid> {
        require(self.corner.abs().cmple(DVec2::splat(WIDEST)).all(), "a square of sites lies in range")?;
        let mut entries = 0;
        for square in &self.squares {
            match square {
                Square::Empty => {}
                Square::Sites(sites) => {
                    require(sites.iter().all(is_true), "the index holds what a site offers")?;
                    entries += sites.len();
                }
                Square::Cut(node) => {
                    let is_part = self.side > SMALLEST && node.side == self.side / ACROSS as f64;
                    require(is_part, "a square of sites is cut into its parts")?;
                    entries += node.validate(is_true)?;
                }
            }
        }
        Ok(entries)
    }
}

/// For a site with this risk, comfort distance and priority.
#[inline]
pub(super) fn score(site: [f32; 3], distance: f64, weights: Weights) -> f64 {
    let [risk, comfort, priority] = site.map(f64::from);
    distance + f64::from(weights.risk) * risk + f64::from(weights.comfort) * (distance - comfort).max(0.0)
        - f64::from(weights.priority) * priority
}
