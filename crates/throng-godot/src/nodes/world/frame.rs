//! Ticking and drawing on demand.

use crate::driver;
use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// Runs [param ticks] ticks now, even while paused, and returns when they are done. Each tick first reads the
    /// targets' positions, and emits its signals afterwards. A call from a handler of those signals is refused. A co-op
    /// client runs only the ticks that it has received from its host.
    #[func(gd_self)]
    fn step(this: Gd<Self>, #[opt(default = 1)] ticks: i64) {
        if !driver::refuses_thread(this.upcast_ref(), this.upcast_ref(), "step") {
            driver::step(Self::handle(this), ticks);
        }
    }

    /// Culls every group and kind of projectile now, and sends what is visible to the renderer. The world does this
    /// automatically just before a frame is rendered, if the world or a camera has changed.
    #[func]
    fn update_drawing(&mut self) {
        if !self.driver.refuses_thread("update_drawing") {
            self.driver.redraw();
        }
    }
}
