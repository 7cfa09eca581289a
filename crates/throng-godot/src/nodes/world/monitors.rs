//! A world's figures, for scripts.

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Returns a dictionary of performance statistics. The debugger's Monitors tab shows the same figures under
    /// "Throng". Keys that end in [code]_ms[/code] are in milliseconds, and keys that end in [code]_mb[/code] are in
    /// megabytes.
    ///
    /// Counts of agents: [code]active[/code], [code]resting[/code], [code]asleep[/code] and [code]stuck[/code].
    ///
    /// The last tick: [code]tick_ms[/code] in total, with the phases [code]wake_ms[/code], [code]decide_ms[/code],
    /// [code]field_build_ms[/code], [code]move_ms[/code] and [code]index_ms[/code].
    ///
    /// Drawing the last frame: [code]draw_ms[/code], the number of agents [code]drawn[/code], and
    /// [code]uploaded_mb[/code].
    ///
    /// Pathfinding: [code]route_ms[/code], [code]routes_waiting[/code], [code]routes_cached[/code],
    /// [code]route_mb[/code], and [code]field_mb[/code] for flow fields. [code]routes_searched[/code] and
    /// [code]routes_shared[/code] are running totals.
    ///
    /// Behaviours: [code]think_ms[/code], the number of evaluations as [code]thoughts[/code], and
    /// [code]pipes_flowing[/code].
    ///
    /// Combat: [code]fight_ms[/code], the number of agents [code]fighting[/code], and the number of
    /// [code]projectiles[/code].
    ///
    /// [code]game_speed[/code] is the recent average of game seconds per real second.
    #[func]
    fn get_stats(&mut self) -> VarDictionary {
        self.driver.get_stats()
    }
}
