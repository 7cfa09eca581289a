//! The enabled targets, arranged for finding the nearest.

use std::cmp::Reverse;
use std::ops::Range;

use glam::Vec3;

use super::Goal;
use crate::id::GoalId;
use crate::math::tree::{Point, arrange};

#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub id: GoalId,
    pub team: u8,
    pub priority: u8,
    position: Vec3,
}

impl Mark {
    pub fn new(id: GoalId, goal: &Goal) -> Self {
        Self { id, team: goal.team, priority: goal.priority, position: goal.position }
    }
}

impl Point for Mark {
    #[inline(always)]
    fn position(&self) -> Vec3 {
        self.position
    }

    #[inline(always)]
    fn rank(&self) -> u32 {
        self.id.0.into()
    }
}

/// A tree for each priority and team, from the highest priority down.
#[derive(Clone, Default)]
pub(super) struct TargetTrees {
    marks: Vec<Mark>,
    trees: Vec<Range<usize>>,
}

impl TargetTrees {
    pub fn rebuild(&mut self, marks: impl Iterator<Item = Mark>) {
        self.marks.clear();
        self.marks.extend(marks);
        self.marks.sort_unstable_by_key(|mark| (Reverse(mark.priority), mark.team, mark.id));
        self.trees.clear();
        let mut first = 0;
        for tree in self.marks.chunk_by_mut(|a, b| (a.priority, a.team) == (b.priority, b.team)) {
            arrange(tree);
            self.trees.push(first..first + tree.len());
            first += tree.len();
        }
    }

    /// Those of `teams`, which has a bit for each. None is empty.
    #[inline]
    pub fn of(&self, teams: u32) -> impl Iterator<Item = &[Mark]> {
        self.trees.iter().map(|tree| &self.marks[tree.clone()]).filter(move |tree| teams >> tree[0].team & 1 != 0)
    }
}
