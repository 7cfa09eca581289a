//! Ticking and drawing on demand.

use crate::driver;
use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Runs [param ticks] ticks now, paused or not, and returns when they are done. Each takes the targets' positions
    /// first and emits its signals afterwards. Inside a handler of those signals it is refused. A co-op client runs only
    /// those that have come from its host.
    #[func(gd_self)]
    fn step(this: Gd<Self>, #[opt(default = 1)] ticks: i64) {
        if !driver::refuses_thread(this.upcast_ref(), this.upcast_ref(), "step") {
            driver::step(Self::handle(this), ticks);
        }
    }

    /// Culls every group and kind of projectile, and hands those that are seen to the renderer now. The world does so by
    /// itself just before a frame is rendered, if it or a camera has changed.
    #[func]
    fn update_drawing(&mut self) {
        if !self.driver.refuses_thread("update_drawing") {
            self.driver.redraw();
        }
    }
}
