//! Lending each layer the parts of a world that it may touch.

use super::World;
use crate::behavior::{BehaviorContext, SiteAccess};
use crate::combat::CombatContext;
use crate::orders::OrderContext;

impl World {
    #[inline]
    pub(crate) fn orders(&mut self) -> OrderContext<'_> {
        let state = &mut self.state;
        OrderContext {
            settings: &state.settings,
            tick: state.tick,
            level: &self.level,
            groups: &mut state.groups,
            store: &mut state.store,
            goals: &mut state.goals,
            nav: &mut state.nav,
            orders: &mut state.orders,
            events: &mut state.pending,
            listener: &mut state.behaviors,
        }
    }

    #[inline]
    pub(crate) fn behavior(&mut self) -> BehaviorContext<'_> {
        let state = &mut self.state;
        BehaviorContext {
            settings: &state.settings,
            tick: state.tick,
            level: &self.level,
            groups: &mut state.groups,
            store: &mut state.store,
            goals: &mut state.goals,
            nav: &mut state.nav,
            orders: &mut state.orders,
            events: &mut state.pending,
            behaviors: &mut state.behaviors,
            clock: &mut state.clock,
            names: &mut state.names,
            sites: &mut state.sites,
            trace: &mut self.runtime.trace,
            combat: &state.combat,
            effort: Default::default(),
            is_replica: self.overlay.is_replica(),
        }
    }

    #[inline]
    pub(crate) fn combat(&mut self) -> CombatContext<'_> {
        let state = &mut self.state;
        CombatContext {
            settings: &state.settings,
            tick: state.tick,
            level: &self.level,
            groups: &mut state.groups,
            store: &mut state.store,
            goals: &mut state.goals,
            nav: &mut state.nav,
            orders: &mut state.orders,
            events: &mut state.pending,
            behaviors: &mut state.behaviors,
            clock: &mut state.clock,
            names: &mut state.names,
            sites: &mut state.sites,
            trace: &mut self.runtime.trace,
            combat: &mut state.combat,
            scratch: &mut self.scratch.combat,
            is_replica: self.overlay.is_replica(),
        }
    }

    pub(super) fn site_access(&self) -> SiteAccess<'_> {
        let state = &self.state;
        SiteAccess {
            level: &self.level,
            groups: &state.groups,
            store: &state.store,
            nav: &state.nav,
            seed: state.settings.seed,
        }
    }
}
