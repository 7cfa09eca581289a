//! Changing a level during play. An edit holds at once, and lasts until the next bake.

use throng::{Command, Edit};

use super::reads::not_baked;
use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongLevelND {
    /// Sets the pathfinding cost of the floors in every cell that the global [param region] overlaps, from 1 to 255. A
    /// cost of 0 {makes those floors unwalkable|turns those cells into walls}, and moves any agents out.
    #[func]
    fn set_region_cost(&mut self, region: RegionND, cost: i64) {
        let edited = to_cost(cost).and_then(|cost| self.edit(|space| Edit::Costs(vec![(space.bounds(region), cost)])));
        report(&self.base(), "set_region_cost", edited);
    }

    /// Sets the speed multiplier and the terrain number of the floors in every cell that the global [param region]
    /// overlaps. They work like [member ThrongZoneND.speed] and [member ThrongZoneND.terrain]. A [param speed] of 1 and
    /// a [param terrain] of 0 make the floors plain again.
    #[func]
    fn set_region_speed(&mut self, region: RegionND, speed: f64, #[opt(default = 0)] terrain: i64) {
        let edited = to_terrain(speed, terrain)
            .and_then(|terrain| self.edit(|space| Edit::Terrain(vec![(space.bounds(region), terrain)])));
        report(&self.base(), "set_region_speed", edited);
    }

    /// Bakes part of the level again, after the scene has changed. The cells {over|in} the global [param region] are
    /// replaced with what the scene has there now. Doors and obstacles stay as they are, and the level grows no wider.
    /// The call blocks while it reads the scene.
    #[func]
    fn rebake_region(&mut self, region: RegionND) {
        let edited = self.read_region(region).map_err(|failure| failure.reason).and_then(|edit| self.edit(edit));
        in_2d! { let edited = edited.and_then(|()| self.repaint_terrain(region)); }
        report(&self.base(), "rebake_region", edited);
    }

    /// Opens or shuts a door at once. [param door] is a body that was baked on a layer of [member dynamic_mask], and
    /// doors start shut.
    ///
    /// Opening removes the door's cells from the level. Shutting puts them back where they were baked, and moves out
    /// any agents in the way. The node itself is not moved.
    #[func]
    fn set_door_open(&mut self, door: Option<Gd<Node>>, open: bool) {
        let opened = self.door_number(door).and_then(|door| self.edit(|_| Edit::Door { door, open }));
        report(&self.base(), "set_door_open", opened);
    }

    /// Locks a door to some agents. While [param door] is open, it admits only agents whose
    /// [member ThrongGroupND.access] shares a bit with [param mask]. A mask of 0 admits all agents.
    #[func]
    fn set_door_access(&mut self, door: Option<Gd<Node>>, mask: i64) {
        let asked = self.door_number(door).and_then(|door| Ok((door, to_count("mask", mask)?)));
        let locked = asked.and_then(|(door, access)| self.edit(|_| Edit::DoorAccess { door, access }));
        report(&self.base(), "set_door_access", locked);
    }

    /// The access mask of [param door], as set by [method set_door_access]. 0 admits all agents.
    #[func]
    fn get_door_access(&self, door: Option<Gd<Node>>) -> i64 {
        let door = report(&self.base(), "get_door_access", self.door_number(door));
        door.and_then(|door| self.with_level(|level, _| level.door_access(door))).unwrap_or_default().into()
    }

    /// Whether [param door] is open.
    #[func]
    fn is_door_open(&self, door: Option<Gd<Node>>) -> bool {
        let door = report(&self.base(), "is_door_open", self.door_number(door));
        door.and_then(|door| self.with_level(|level, _| level.is_door_open(door))).unwrap_or_default()
    }
}

#[twins]
impl ThrongLevelND {
    /// Makes the edit that `make` gives for the level's space: in its world, or with none to its own bake.
    pub(super) fn edit(&mut self, make: impl FnOnce(SpaceND) -> Edit) -> Result<(), String> {
        if self.refuses_thread("editing it") {
            return Ok(());
        }
        self.join();
        let world = self.host();
        let space = world.as_ref().map_or(SpaceND { unit: 1.0 }, |world| SpaceND::of(world.dyn_bind().space()));
        self.apply_edit(world, make(space), space)
    }

    fn apply_edit(&mut self, world: Option<WorldHandle>, mut edit: Edit, space: SpaceND) -> Result<(), String> {
        if let Some(world) = &world
            && let Some(level) = world.dyn_bind().sim().level()
        {
            edit = space.explained(level.rasterize(edit))?;
        }
        match world {
            Some(mut world) => drop(world.dyn_bind_mut().apply(Command::Edit(edit.clone()))?),
            None => space.explained(self.level.as_mut().ok_or_else(not_baked)?.edit(&edit))?,
        }
        in_2d! {
            if let Edit::Costs(boxes) = &edit {
                self.note_costs(boxes, space);
            }
        }
        Ok(())
    }

    pub(crate) fn door_node(&self, number: usize) -> Option<Gd<Node>> {
        self.base().get_node_or_null(&NodePath::from(&self.data.as_ref()?.bind().doors.get(number)?))
    }

    fn door_number(&self, door: Option<Gd<Node>>) -> Result<usize, String> {
        let data = self.data.as_ref().ok_or_else(not_baked)?.bind();
        let is_it = |path: &GString| door.is_some() && self.base().get_node_or_null(&NodePath::from(path)) == door;
        let unknown = "that node is not one of its doors; put the body on a layer of dynamic_mask and bake again";
        Ok(data.doors.as_slice().iter().position(is_it).ok_or(unknown)?)
    }
}
