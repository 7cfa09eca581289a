//! The linear scan that discovery must agree with.

use throng::glam::{DVec3, Vec3};
use throng::{SiteId, Weights, World};

/// The available sites in the order that they were added, each with its position, risk, comfort distance and priority.
pub struct Scan {
    sites: Vec<(SiteId, DVec3, [f64; 3])>,
    weights: Weights,
}

impl Scan {
    /// With a `good`, only sites that hold some are available.
    pub fn new(world: &World, ids: &[SiteId], good: &str) -> Self {
        let available = ids.iter().filter_map(|&id| {
            let (site, settings) = world.site(id).map(|site| (site, site.settings()))?;
            let free = settings.loaded && settings.enabled && site.holders().len() < settings.capacity as usize;
            let values = [settings.risk, settings.comfort, settings.priority].map(f64::from);
            (free && (good.is_empty() || site.stock(good) > 0.0)).then_some((id, site.position().as_dvec3(), values))
        });
        Self { sites: available.collect(), weights: world.settings().weights }
    }

    pub fn find(&self, from: Vec3) -> Option<SiteId> {
        let (mut best, mut least, weights) = (None, f64::INFINITY, self.weights);
        for &(id, position, [risk, comfort, priority]) in &self.sites {
            let distance = position.distance(from.as_dvec3());
            let score =
                distance + f64::from(weights.risk) * risk + f64::from(weights.comfort) * (distance - comfort).max(0.0)
                    - f64::from(weights.priority) * priority;
            if score < least {
                (best, least) = (Some(id), score);
            }
        }
        best
    }
}
