//! What only some agents with a behaviour have. It lies at the agent's slot, in a column that grows when it is needed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::habits::Timetable;
use super::waiting::Waits;
use super::{Behaviors, Cargo};
use crate::id::AgentId;
use crate::names::Name;
use crate::time::Tick;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Extras {
    /// The goods that it carries besides the one in its hands.
    pub pack: Vec<Cargo>,
    /// What it is hauling.
    pub load: Cargo,
    /// Whom it meets, rescues or is rescued by.
    pub partner: AgentId,
    /// Unless it is its behaviour's.
    pub timetable: Option<Arc<Timetable>>,
    /// For those jobs in which it differs from its behaviour.
    pub priorities: Option<Arc<Vec<(Name, u8)>>>,
    pub waits: Waits,
    /// The first tick at which it next passes values on.
    pub next_spread: Tick,
}

static NONE: Extras = Extras {
    pack: Vec::new(),
    load: Cargo { good: Name::NONE, amount: 0 },
    partner: AgentId::NONE,
    timetable: None,
    priorities: None,
    waits: Waits::NONE,
    next_spread: 0,
};

impl Behaviors {
    #[inline]
    pub fn extras(&self, slot: u32) -> &Extras {
        self.extras.get(slot as usize).unwrap_or(&NONE)
    }

    pub fn extras_mut(&mut self, slot: u32) -> &mut Extras {
        self.agents.grow_to(slot as usize + 1);
        self.extras.entry(slot)
    }
}
