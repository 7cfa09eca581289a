//! What scripts ask of one group: spawning its agents, and finding them. Points are in metres, and lengths in the
//! scene's units.

use throng::glam::Vec3;
use throng::{AgentId, Census, Command, Filter, Frustum, GroupId, Ring, Trip};

use crate::driver::{Driver, WorldHandle, no_world};
use crate::prelude::*;

/// A group's node for the length of one call.
pub struct GroupHandle {
    pub node: Gd<Node>,
    /// Its world and its id there.
    pub joined: Option<(WorldHandle, GroupId)>,
    pub space: Space,
    /// Its body, in metres.
    pub radius: f32,
    pub height: f32,
    pub access: u32,
}

fn only(group: GroupId) -> Filter {
    Filter { groups: Some(vec![group]), ..Filter::default() }
}

impl GroupHandle {
    /// The ids line up with the positions.
    pub fn spawn(self, call: &str, positions: Vec<Vec3>, facing: Vec3) -> PackedInt64Array {
        let count = positions.len();
        let joined = match self.joined {
            None => Err(no_world(self.space.dimension)),
            Some((world, _)) if world.dyn_bind().awaits_a_bake() => {
                Err("the world has no level yet; bake its level first")
            }
            Some(_) if !facing.is_finite() => Err("the facing is not finite; give a direction, or zero"),
            Some(joined) => Ok(joined),
        };
        let mut placed = None;
        if let Some((mut world, group)) = report(&self.node, call, joined) {
            let mut driver = world.dyn_bind_mut();
            placed = driver.place(&self.node, call, Command::Spawn { group, positions });
            driver.note_spawn(group, placed.as_deref().unwrap_or_default());
            if let Some(ids) = placed.as_ref().filter(|_| facing != Vec3::ZERO) {
                driver
                    .send(call, Command::SetFacings(ids.iter().map(|&id| (id, facing.normalize_or_zero())).collect()));
            }
        }
        from_ids(&placed.unwrap_or_else(|| vec![AgentId::NONE; count]))
    }

    pub fn agents(&self) -> PackedInt64Array {
        let Some((world, id)) = &self.joined else { return PackedInt64Array::new() };
        from_ids(&world.dyn_bind().sim.agents(&[*id]))
    }

    pub fn query_radius(&self, center: Vec3, radius: f32) -> PackedInt64Array {
        let Some((world, id)) = &self.joined else { return PackedInt64Array::new() };
        world.dyn_bind().find_within(center, radius, Ok(only(*id)))
    }

    pub fn query_nearest(&self, center: Vec3, count: i64, max_distance: f32) -> PackedInt64Array {
        let Some((world, id)) = &self.joined else { return PackedInt64Array::new() };
        world.dyn_bind().find_nearest(center, count, max_distance, Ok(only(*id)))
    }

    pub fn find_agents(&self, state: &GString, job: &GString, need: &GString, band: &GString) -> PackedInt64Array {
        let Some((world, id)) = &self.joined else { return PackedInt64Array::new() };
        let [state, job, need, band] = [state, job, need, band].map(GString::to_string);
        let census = Census { state: &state, job: &job, band: (&need, &band) };
        let found = world.dyn_bind().sim.census(*id, census);
        from_ids(&report(&self.node, "find_agents", found).unwrap_or_default())
    }

    pub fn find_route(&self, from: Vec3, to: Vec3, shortest: bool) -> Vec<Vec3> {
        let Some((mut world, _)) = report(&self.node, "find_route", self.world()) else { return Vec::new() };
        let trip = Trip { radius: self.radius, height: self.height, ..Trip::new(from, to) };
        world.dyn_bind_mut().find_route(&trip, self.access, shortest)
    }

    /// `distances` are the least and the most from `center`.
    pub fn spawn_points(&self, center: Vec3, count: i64, distances: [f64; 2], off_screen: bool) -> Vec<Vec3> {
        let points = self.world().and_then(|(world, id)| {
            let count = to_count("count", count)? as usize;
            let view = if off_screen { self.view()? } else { None };
            let driver = world.dyn_bind();
            let ring = self.ring(&driver, center, distances);
            self.space.explained(driver.sim.spawn_points(id, ring, count, |point| self.is_unseen(view, point)))
        });
        report(&self.node, "get_spawn_points", points).unwrap_or_default()
    }

    /// Moves the unseen agents beyond `distance` to spawn points, and returns them.
    pub fn recycle(&self, center: Vec3, distance: f64, distances: [f64; 2]) -> PackedInt64Array {
        let moved = self.world().and_then(|(mut world, id)| {
            let view = self.view()?;
            let mut driver = world.dyn_bind_mut();
            let ring = self.ring(&driver, center, distances);
            let moves =
                driver.sim.recycling(id, ring, self.space.metres(distance), |point| self.is_unseen(view, point));
            let moves = self.space.explained(moves)?;
            let ids = Vec::from_iter(moves.iter().map(|&(id, _)| id));
            driver.apply(Command::Teleport(moves)).map(|_| ids)
        });
        from_ids(&report(&self.node, "recycle", moved).unwrap_or_default())
    }

    fn world(&self) -> Result<(WorldHandle, GroupId), String> {
        self.joined.clone().ok_or_else(|| no_world(self.space.dimension).to_owned())
    }

    fn view(&self) -> Result<Option<Frustum>, String> {
        let Some(viewport) = self.node.get_viewport() else { return Ok(None) };
        self.space.seen(&viewport, viewport.get_visible_rect())
    }

    /// Whether no part of an agent with its feet at `point` is in `view`.
    fn is_unseen(&self, view: Option<Frustum>, point: Vec3) -> bool {
        let half = 0.5 * self.height;
        view.is_none_or(|view| !view.holds(point + Vec3::Y * half, half + self.radius))
    }

    fn ring(&self, driver: &Driver, center: Vec3, distances: [f64; 2]) -> Ring {
        driver.sim.ring(center, distances.map(|distance| self.space.metres(distance)))
    }
}
