//! Checking that the graphs fit their level, and that the fields and requests fit their graphs.

use super::class::Airspace;
use super::goals::Goals;
use super::graph::{Graph, NO_SECTOR, Parts};
use super::{Nav, Network, Revision};
use crate::agents::{Groups, Movement};
use crate::error::{Invalid, require};
use crate::id::GoalId;
use crate::level::{COLUMNS, Level};
use crate::math::{Bounds, are_distinct, is_position};

/// The graphs that have been found valid. Checking one takes longer than many ticks, and most ticks change none.
#[derive(Default)]
pub(crate) struct Checked {
    graphs: Vec<Edition>,
}

/// Differs whenever a graph does, since only building and edits change one.
#[derive(PartialEq)]
struct Edition {
    number: u32,
    built: usize,
    stale: usize,
    revision: Revision,
}

impl Checked {
    /// Notes the graphs of `nav` as they are now.
    pub fn note(&mut self, nav: &Nav, level: &Level) {
        self.graphs.clear();
        self.graphs.extend(nav.networks.iter().map(|network| network.graph.edition(level)));
    }
}

impl Nav {
    /// A graph that was loaded must have had [`Graph::finish_loading`]. The graphs in `checked` are passed over.
    pub fn validate(&self, level: &Level, groups: &Groups, goals: &Goals, checked: &Checked) -> Result<(), Invalid> {
        let used = Vec::from_iter(groups.iter().flat_map(|group| super::graphs_of(group, level)));
        for &(class, graph) in &used {
            let own = self.networks.get(graph).map(|network| network.graph.class);
            require(own == Some(class), "a group has a graph of its class")?;
        }
        for (index, network) in self.networks.iter().enumerate() {
            require(used.iter().any(|&(_, graph)| graph == index), "a graph serves a group")?;
            network.validate(level, goals, self.loan.map(|loan| loan.borrower), checked)?;
        }
        for request in &self.requests {
            require(usize::from(request.graph) < self.networks.len(), "a tile is asked of a graph")?;
            require(goals.contains(request.order), "a tile is asked for a known goal")?;
            require((request.chunk as usize) < level.chunks.len(), "a tile is asked for a chunk of the level")?;
        }
        require(self.bytes < usize::MAX / 2, "the fields' bytes are in range")?;
        self.cache.validate(level)
    }
}

impl Network {
    fn validate(
        &self,
        level: &Level,
        goals: &Goals,
        borrower: Option<GoalId>,
        checked: &Checked,
    ) -> Result<(), Invalid> {
        if !checked.graphs.contains(&self.graph.edition(level)) {
            self.graph.validate(level)?;
        }
        self.congestion.validate(&self.graph)?;
        require(self.fields.is_empty() || self.graph.is_built(), "only a graph that is built has fields")?;
        let placed = self.places.iter().filter(|&&place| place != u32::MAX).count();
        let borrows = borrower.is_some_and(|goal| self.field(goal).is_some_and(|field| field.order != goal));
        require(placed == self.fields.len() + usize::from(borrows), "a graph places no more than its fields")?;
        for (place, field) in self.fields.iter().enumerate() {
            require(self.places.get(field.order.index()) == Some(&(place as u32)), "a field is found by its goal")?;
            field.validate(level, &self.graph, goals)?;
        }
        Ok(())
    }
}

impl Graph {
    fn edition(&self, level: &Level) -> Edition {
        Edition { number: self.number, built: self.built, stale: self.stale.len(), revision: level.revision() }
    }

    /// Where the class fits is taken on trust. A false answer gives poor ways, but safe ones.
    fn validate(&self, level: &Level) -> Result<(), Invalid> {
        let chunks = level.chunks.len();
        let lengths = [self.parts.len(), self.tables.len(), self.charted.0.len()];
        require(lengths == [chunks; 3], "a graph covers its level's chunks")?;
        require(self.built <= 2 * chunks, "a graph is built no further than its level")?;
        let flies = self.class.movement == Movement::Fly;
        require(!flies || self.layers == Airspace::new(level).layers, "a flyer's graph is as tall as its level")?;
        let may_be_stale = |&last: &u32| self.is_built() && (last as usize) < chunks;
        require(self.stale.last().is_none_or(may_be_stale), "a stale chunk has been built")?;
        self.history.validate(level)?;
        for (chunk, parts) in self.parts.iter().enumerate() {
            let nodes = if self.stale.contains(&(chunk as u32)) {
                parts.nodes as usize
            } else if chunk < self.built {
                self.nodes_in(level, chunk)
            } else {
                0
            };
            self.validate_parts(parts, chunk, nodes)?;
        }
        self.validate_sectors()?;
        self.validate_passages(level)
    }

    /// How many nodes the level gives its class in `chunk`.
    fn nodes_in(&self, level: &Level, chunk: usize) -> usize {
        let data = &level.chunks[chunk];
        match self.class.movement {
            Movement::Walk | Movement::Pile => data.floor_count(),
            Movement::Climb => data.floor_count() + data.walls.items.len(),
            Movement::Fly => {
                let air = Airspace::new(level);
                (air.across * air.across * air.layers) as usize
            }
        }
    }

    fn validate_parts(&self, parts: &Parts, chunk: usize, nodes: usize) -> Result<(), Invalid> {
        let count = parts.ids.len();
        require(parts.nodes as usize == nodes, "a graph has the nodes of its level")?;
        // Both are numbered in sixteen bits.
        require(count.max(parts.exits.len()) < usize::from(u16::MAX), "a chunk's sectors and exits can be numbered")?;
        let is_divided = if parts.of_node.is_empty() {
            count == nodes.min(1)
        } else {
            parts.of_node.len() == nodes
                && parts.of_node.iter().all(|&part| part == NO_SECTOR || usize::from(part) < count)
        };
        require(is_divided, "a node is in a sector of its chunk, or in none")?;
        let may_be_open = self.class.movement != Movement::Fly && parts.of_node.is_empty() && nodes == COLUMNS;
        require(may_be_open || !parts.open, "an open chunk is one whole floor")?;
        for &id in &parts.ids {
            let sector = self.sectors.get(id as usize);
            let is_own = sector.is_some_and(|sector| sector.chunk as usize == chunk && sector.size > 0);
            require(is_own, "a chunk's sectors lie in it")?;
        }
        for exit in &parts.exits {
            require((exit.from.max(exit.to) as usize) < self.sectors.len(), "an exit joins two sectors")?;
            let portals = &self.sectors[exit.to as usize].portals;
            let has_portal = portals.iter().any(|portal| portal.from == exit.from && portal.bounds == exit.bounds);
            require(has_portal || !self.is_ready(), "an exit is a portal of the sector that it leads to")?;
        }
        Ok(())
    }

    fn validate_sectors(&self) -> Result<(), Invalid> {
        let count = self.sectors.len();
        let ids = self.parts.iter().flat_map(|parts| &parts.ids).chain(&self.free).map(|&id| id as usize);
        let is_listed_once = ids.clone().count() == count && are_distinct(ids, count);
        require(is_listed_once, "a sector is either in one chunk or free")?;
        require(self.free.iter().all(|&id| self.sectors[id as usize].size == 0), "a free sector has no nodes")?;
        for sector in &self.sectors {
            require(sector.center.is_finite() && is_finite(sector.bounds), "a sector's bounds are finite")?;
            require(is_cost(sector.cost), "a sector's cost is in range")?;
            for portal in &sector.portals {
                require((portal.from as usize) < count, "a portal comes from a sector")?;
                require(is_finite(portal.bounds) && is_cost(portal.toll), "a portal's numbers are in range")?;
            }
        }
        Ok(())
    }

    fn validate_passages(&self, level: &Level) -> Result<(), Invalid> {
        let may_have_any = self.is_ready() && self.class.movement != Movement::Fly;
        require(may_have_any || self.passages.is_empty(), "only a finished graph of floors has passages")?;
        require(self.passages.is_sorted_by_key(|passage| passage.cells[0].chunk), "passages are ordered by chunk")?;
        for passage in &self.passages {
            for (cell, sector) in passage.cells.into_iter().zip(passage.sectors) {
                let is_on_sector = level.has_floor(cell) && self.sector(cell.into()) == Some(sector);
                require(is_on_sector, "a passage's ends are floors of its sectors")?;
            }
            let is_in_range = passage.ends.into_iter().all(is_position) && is_cost(passage.cost);
            require(is_in_range, "a passage's numbers are in range")?;
        }
        Ok(())
    }
}

fn is_finite(bounds: Bounds) -> bool {
    bounds.min.is_finite() && bounds.max.is_finite()
}

fn is_cost(cost: f32) -> bool {
    (0.0..f32::INFINITY).contains(&cost)
}
