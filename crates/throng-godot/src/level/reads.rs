//! What scripts can ask of a baked level, and its doors.

use godot::classes::Node;
use godot::prelude::*;
use throng::{Command, FloorPoints};

use super::ThrongLevel3D;
use crate::convert::{packed, report, to_aabb, to_count, to_vec3, to_vector3};

const NOT_BAKED: &str = "the level is not baked; call bake() first, or wait for bake_finished";

#[godot_api(secondary)]
impl ThrongLevel3D {
    /// Whether there is a bake to move on.
    #[func]
    fn is_baked(&self) -> bool {
        self.level.is_some()
    }

    /// Points spread evenly at random over the largest connected floor, clear of walls, with doors as they were baked.
    /// The same [param seed] gives the same points. The first call after a bake finds that floor, and blocks.
    #[func]
    fn get_random_points(&mut self, count: i64, #[opt(default = 0)] seed: i64) -> PackedVector3Array {
        let points = to_count("count", count)
            .and_then(|count| self.floor()?.sample(count as usize, seed as u64).map_err(|error| error.to_string()));
        packed(report(&self.base(), "get_random_points", points).unwrap_or_default().into_iter().map(to_vector3))
    }

    /// The area in square metres of the floor that [method get_random_points] draws from.
    #[func]
    fn get_floor_area(&mut self) -> f32 {
        let area = self.floor().map(FloorPoints::area);
        report(&self.base(), "get_floor_area", area).unwrap_or_default()
    }

    /// The heights of all floors in the cell column that holds [param position], from the bottom up.
    #[func]
    fn get_floor_heights(&self, position: Vector3) -> PackedFloat32Array {
        let heights = self.with_level(|level| level.floor_heights(to_vec3(position)).collect()).ok_or(NOT_BAKED);
        let finite = position.is_finite().then_some(()).ok_or("position is not finite; use finite numbers");
        report(&self.base(), "get_floor_heights", finite.and(heights)).unwrap_or_default()
    }

    /// The bake's [code]floor_cells[/code], [code]wall_cells[/code], [code]doors[/code], [code]bytes[/code] of memory
    /// and global [code]bounds[/code]. Empty if there is none.
    #[func]
    fn get_bake_info(&self) -> VarDictionary {
        let mut info = VarDictionary::new();
        self.with_level(|level| {
            let stats = level.stats();
            let counts = [
                ("floor_cells", stats.floor_cells),
                ("wall_cells", stats.wall_cells),
                ("doors", level.door_count()),
                ("bytes", stats.bytes),
            ];
            counts.into_iter().for_each(|(name, count)| info.set(name, count as i64));
            info.set("bounds", to_aabb(level.bounds()));
        });
        info
    }

    /// Takes a door's cells out of the level, or puts them back where they were baked, at once. Agents in the way are
    /// moved out. [param door] is a body on [member dynamic_mask]; doors start shut. It does not move the node.
    #[func]
    fn set_door_open(&mut self, door: Option<Gd<Node>>, open: bool) {
        let world = self.join().filter(|world| world.bind().level_node() == Some(self.base().instance_id()));
        let opened = self.door_number(door).and_then(|door| {
            let mut world = world.ok_or("it is not the level of any world; put it under a ThrongWorld3D")?;
            let applied = world.bind_mut().apply(Command::Edit(throng::Edit::Door { door, open }));
            applied.map_err(|error| error.to_string())
        });
        report(&self.base(), "set_door_open", opened);
    }

    /// Whether [param door] is open.
    #[func]
    fn is_door_open(&self, door: Option<Gd<Node>>) -> bool {
        let door = report(&self.base(), "is_door_open", self.door_number(door));
        door.and_then(|door| self.with_level(|level| level.is_door_open(door))).unwrap_or_default()
    }
}

impl ThrongLevel3D {
    fn floor(&mut self) -> Result<&FloorPoints, String> {
        let floor = match self.floor.take() {
            Some(floor) => floor,
            None => FloorPoints::new(self.level.as_ref().ok_or(NOT_BAKED)?).map_err(|error| error.to_string())?,
        };
        Ok(self.floor.insert(floor))
    }

    fn door_number(&self, door: Option<Gd<Node>>) -> Result<usize, String> {
        let data = self.data.as_ref().ok_or(NOT_BAKED)?.bind();
        let is_it = |path: &GString| door.is_some() && self.base().get_node_or_null(&NodePath::from(path)) == door;
        let unknown = "that node is not one of its doors; put the body on a layer of dynamic_mask and bake again";
        Ok(data.doors.as_slice().iter().position(is_it).ok_or(unknown)?)
    }
}
