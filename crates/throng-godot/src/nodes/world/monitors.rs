//! A world's figures, for scripts.

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Counts of agents that are [code]active[/code], [code]resting[/code], [code]asleep[/code] and [code]stuck[/code];
    /// the last tick's time as [code]tick_ms[/code], and its phases as [code]wake_ms[/code], [code]decide_ms[/code],
    /// [code]field_build_ms[/code], [code]move_ms[/code] and [code]index_ms[/code]; [code]draw_ms[/code] for the
    /// last frame, with the agents [code]drawn[/code] and [code]uploaded_mb[/code];
    /// and [code]field_mb[/code]. For routes: [code]route_ms[/code], [code]routes_waiting[/code],
    /// [code]routes_cached[/code], [code]route_mb[/code], and the totals [code]routes_searched[/code] and
    /// [code]routes_shared[/code]. For behaviours: [code]think_ms[/code], [code]thoughts[/code] and
    /// [code]pipes_flowing[/code]. For combat: [code]fight_ms[/code], [code]fighting[/code] and
    /// [code]projectiles[/code]. [code]game_speed[/code] is the seconds of game time that have lately passed in a real
    /// second. The debugger's Monitors tab shows the same under "Throng".
    #[func]
    fn get_stats(&mut self) -> VarDictionary {
        self.driver.get_stats()
    }
}
