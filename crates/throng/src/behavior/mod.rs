//! Behaviour as data: its definition, its compiled tables and each agent's mind. And deciding: each moving agent, at
//! its group's interval, chooses a goal and how to get there. That writes an intent and moves nothing.

mod chase;
mod condition;
mod definition;
mod mind;
mod presets;
mod program;

pub(crate) use condition::{Span, Term, Test};
pub use definition::{Action, Behavior, Character, Need, Place, State, Transition};
pub(crate) use mind::{Cause, Hold, Mind, Minds, Stage, Troupe};
pub(crate) use program::{Program, Step, position};

use crate::agents::{Body, Flags, Groups, SteeringState};
use crate::intent::Intent;
use crate::level::Level;
use crate::nav::{Goals, Nav};
use crate::spatial::ROWS_PER_PIECE;
use crate::time::Tick;

/// What deciding reads.
pub(crate) struct Situation<'a> {
    pub level: &'a Level,
    pub groups: &'a Groups,
    pub goals: &'a Goals,
    pub nav: &'a Nav,
    pub tick: Tick,
}

/// Whether an agent would still choose as it last did. One that would not must not rest: the change came while it was
/// awake, so nothing would wake it.
pub(crate) fn is_decided(situation: &Situation, body: &Body, steering: &SteeringState) -> bool {
    let (goal, intent) = chase::choose(situation, body, steering);
    let stays = |intent| intent == Intent::Hold;
    body.flags.has(Flags::ASLEEP)
        || (goal == steering.goal
            && stays(intent) == stays(steering.intent)
            && (intent == steering.intent || steering.intent != Intent::Direct))
}

/// Decides for one piece of rows.
pub(crate) fn decide(situation: &Situation, bodies: &[Body], steerings: &mut [SteeringState]) {
    // Listed first, without a branch, because which rows are due cannot be predicted.
    let (mut due, mut count) = ([0_u16; ROWS_PER_PIECE], 0);
    for (row, steering) in steerings.iter_mut().enumerate() {
        due[count % ROWS_PER_PIECE] = row as u16;
        count += usize::from(steering.think == 0);
        steering.think = steering.think.saturating_sub(1);
    }
    for &row in &due[..count] {
        let (body, steering) = (&bodies[usize::from(row)], &mut steerings[usize::from(row)]);
        // Agents spawned together come to think on different ticks.
        let interval = u32::from(situation.groups[body.group].think_ticks);
        steering.think = (interval - 1 - (situation.tick as u32).wrapping_add(steering.slot) % interval) as u16;
        let (goal, intent) = chase::choose(situation, body, steering);
        if intent != steering.intent {
            steering.nav_cache.forget();
        }
        (steering.goal, steering.intent) = (goal, intent);
    }
}
