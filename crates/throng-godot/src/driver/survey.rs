//! What the editor's debugger tab is told of a whole world: counts by state, a heat map, and the floor under it.

use std::collections::BTreeMap;

use godot::classes::EngineDebugger;
use throng::glam::{Vec2, Vec3Swizzles};
use throng::{AgentId, Bounds, GroupId, Status};

use super::registry::node_of;
use super::{Driver, FAILURE_NONE};
use crate::files;
use crate::prelude::*;

/// The cells along each side of the heat map, and the pixels along each side of the floor's picture.
const HEAT_SIDE: usize = 128;
const FLOOR_SIDE: usize = 256;
/// The agents that one call looks at, so that watching a game does not change its frame times.
const SLICE: usize = 4096;

/// The agents of one group and state that have the same status and failure.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    group: GroupId,
    state: String,
    status: i32,
    failure: i32,
}

/// A pass over all agents that is under way.
#[derive(Default)]
pub(super) struct Survey {
    waiting: Vec<AgentId>,
    area: Rect2,
    /// For each row, how many agents it has, and one of them.
    rows: BTreeMap<Row, (i64, AgentId)>,
    /// For each cell, its agents and those of them that are stuck or have no route.
    heat: Vec<[f32; 2]>,
    /// The box round the agents.
    bounds: Option<Bounds>,
}

/// Starts the game's end of the debugger tab, if the game was run from the editor.
pub(super) fn attach_probe() {
    if EngineDebugger::singleton().is_active()
        && let Some(mut probe) = files::editor_script("debugger/probe.gd")
    {
        probe.call("attach", &[]);
    }
}

impl Driver {
    /// Looks at some more agents. The result is empty until all have been seen, and the next call then starts again.
    /// `area` is on the ground plane, in the scene's units.
    pub fn survey(&mut self, area: Rect2) -> VarDictionary {
        if self.survey.heat.is_empty() {
            let heat = vec![[0.0; 2]; HEAT_SIDE * HEAT_SIDE];
            self.survey = Survey { waiting: self.sim.agents(&[]), area, heat, ..Survey::default() };
        }
        let Survey { waiting, area, rows, heat, bounds } = &mut self.survey;
        let [corner, size] = [area.position, area.size].map(|it| Vec2::new(it.x, it.y) / self.space.unit);
        let mut counts = BTreeMap::<(GroupId, &str, i32, i32), (i64, AgentId)>::new();
        for id in self.sim.reading(&waiting.split_off(waiting.len().saturating_sub(SLICE))) {
            let Some((agent, life)) = self.sim.agent(id).zip(self.sim.life(id)) else { continue };
            let failure = agent.failure.or(life.failure).map_or(FAILURE_NONE, |failure| failure as i32);
            counts.entry((agent.group, life.state, agent.status as i32, failure)).or_insert((0, id)).0 += 1;
            let own = Bounds { min: agent.position, max: agent.position };
            *bounds = Some(bounds.map_or(own, |bounds| bounds.union(own)));
            let share = (agent.position.xz() - corner) / size;
            if share.cmpge(Vec2::ZERO).all() && share.cmplt(Vec2::ONE).all() && !life.hidden {
                let cell = (share * HEAT_SIDE as f32).as_uvec2();
                let [all, stuck] = &mut heat[cell.y as usize * HEAT_SIDE + cell.x as usize];
                *all += 1.0;
                *stuck += f32::from(matches!(agent.status, Status::Stuck | Status::NoRoute));
            }
        }
        for ((group, state, status, failure), (count, id)) in counts {
            rows.entry(Row { group, state: state.to_owned(), status, failure }).or_insert((0, id)).0 += count;
        }
        if waiting.is_empty() { self.finish_survey() } else { VarDictionary::new() }
    }

    fn finish_survey(&mut self) -> VarDictionary {
        let Survey { area, rows, heat, bounds, .. } = std::mem::take(&mut self.survey);
        let row = |(row, (count, id)): (Row, (i64, AgentId))| {
            vdict! {
                "group" => node_of(&self.registry.groups, row.group).map_or(0, InstanceId::to_i64),
                "state" => &*row.state,
                "status" => row.status,
                "failure" => row.failure,
                "count" => count,
                "id" => id.0 as i64,
            }
        };
        let Bounds { min, max } =
            self.sim.level().map(|level| level.bounds()).or(bounds).unwrap_or(Bounds::of([Default::default()]));
        let [min, max] = [min, max].map(|corner| Vector2::new(corner.x, corner.z) * self.space.unit);
        vdict! {
            "rows" => &rows.into_iter().map(row).collect::<Array<VarDictionary>>(),
            "area" => area,
            "side" => HEAT_SIDE as i64,
            "heat" => &packed(heat.into_flattened().into_iter()),
            "bounds" => Rect2::from_position_end(min, max),
        }
    }

    /// A square picture of `area`, row by row: 0 for no floor, and from 1 to 255 by the height of the top floor.
    pub fn floor_map(&self, area: Rect2) -> PackedByteArray {
        let Some(level) = self.sim.level().filter(|_| area.is_finite()) else { return PackedByteArray::new() };
        let Bounds { min, max } = level.bounds();
        let shade = |pixel: usize| {
            let share = Vector2::new((pixel % FLOOR_SIDE) as f32 + 0.5, (pixel / FLOOR_SIDE) as f32 + 0.5);
            let point = (area.position + area.size * share / FLOOR_SIDE as f32) / self.space.unit;
            let top = level.floor_heights(throng::glam::Vec3::new(point.x, 0.0, point.y)).reduce(f32::max);
            top.map_or(0, |top| (255.0 * (top - min.y) / (max.y - min.y)).max(1.0) as u8)
        };
        packed((0..FLOOR_SIDE * FLOOR_SIDE).map(shade))
    }
}
