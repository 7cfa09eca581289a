//! Sending agents somewhere, and asking about routes.

use throng::glam::Vec3;
use throng::{Command, Destination, Fixture, Order, Trip};

use crate::driver::Driver;
use crate::prelude::*;

pub const MOVE_QUEUED: i64 = 1;
pub const MOVE_NEARBY: i64 = 2;
pub const MOVE_ATTACKING: i64 = 4;
pub const MOVE_KEEP_SHAPE: i64 = 8;
pub const MOVE_KEEP_FACING: i64 = 16;
const OF_FORMATIONS: i64 = MOVE_KEEP_SHAPE | MOVE_KEEP_FACING;

/// The arguments that all move orders share, as a script gave them.
#[derive(Clone, Copy)]
pub struct MoveOptions {
    pub radius: f64,
    pub flags: i64,
    pub priority: i64,
}

impl MoveOptions {
    fn to_order(self, destination: &Destination, space: Space) -> Result<Order, String> {
        let Self { radius, flags, priority } = self;
        if flags & !(MOVE_QUEUED | MOVE_NEARBY | MOVE_ATTACKING | OF_FORMATIONS) != 0 {
            return Err(format!("flags is {flags}; combine the MOVE constants"));
        }
        if flags & OF_FORMATIONS != 0 && !matches!(destination, Destination::Ranks(_)) {
            return Err("MOVE_KEEP_SHAPE and MOVE_KEEP_FACING are for formations; call move_in_formation".to_owned());
        }
        let priority =
            i8::try_from(priority).map_err(|_| format!("priority is {priority}; use a number from -128 to 127"))?;
        Ok(Order {
            radius: space.metres(radius),
            priority,
            queued: flags & MOVE_QUEUED != 0,
            nearby: flags & MOVE_NEARBY != 0,
            fights: flags & MOVE_ATTACKING != 0,
        })
    }
}

impl Driver {
    pub fn order_move(
        &mut self,
        call: &str,
        ids: &PackedInt64Array,
        destination: Result<Destination, String>,
        options: MoveOptions,
    ) {
        let sent = destination.and_then(|destination| {
            let order = options.to_order(&destination, self.space)?;
            self.apply_for(call, Command::Send { ids: to_ids(ids), destination, order })
        });
        self.report(call, sent);
    }

    pub fn chase(&mut self, ids: &PackedInt64Array, target: Option<InstanceId>) {
        let target = target.and_then(|target| self.target_id(target));
        let missing = "that target is not in this world; add it to the tree, or set its `world`";
        if let Some(target) = self.report("chase", target.ok_or(missing)) {
            self.send("chase", Command::Chase { ids: to_ids(ids), target });
        }
    }

    pub fn set_group(&mut self, ids: &PackedInt64Array, group: Option<InstanceId>) {
        let group = group.and_then(|group| self.group_id(group));
        let missing = "that group is not in this world; add it to the tree, or set its `world`";
        if let Some(group) = self.report("set_group", group.ok_or(missing)) {
            self.send("set_group", Command::Regroup { ids: to_ids(ids), group });
        }
    }

    pub fn teleport(&mut self, ids: &PackedInt64Array, positions: Vec<Vec3>) {
        if ids.len() != positions.len() {
            let error =
                format!("there are {} ids and {} positions; give one position for each id", ids.len(), positions.len());
            self.show_error("teleport", &error);
            return;
        }
        let node = self.node();
        self.place(&node, "teleport", Command::Teleport(to_ids(ids).into_iter().zip(positions).collect()));
    }

    pub fn set_facings(&mut self, ids: &PackedInt64Array, facings: &[Vec3]) {
        if ids.len() != facings.len() && facings.len() != 1 {
            let counts = format!("there are {} ids and {} facings", ids.len(), facings.len());
            return self.show_error("set_facings", &format!("{counts}; give one for each id, or one for all"));
        }
        self.send(
            "set_facings",
            Command::SetFacings(to_ids(ids).into_iter().zip(facings.iter().copied().cycle()).collect()),
        );
    }

    pub fn find_route(&self, trip: &Trip, access: u32, shortest: bool) -> Vec<Vec3> {
        self.answer("find_route", self.sim.find_route_with(trip, access, shortest))
    }

    /// Whether `trip` would have no route if the node `obstacle` were `fixture`.
    pub fn would_cut_off(&self, trip: &Trip, obstacle: InstanceId, fixture: Fixture) -> Result<bool, String> {
        self.space.explained(self.sim.would_cut_off(trip, &self.fixture_edit(obstacle, fixture)))
    }
}
