//! Reading and winding the game's clock.

use throng::Command;

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// The day on the game's clock. The first day is 1.
    #[func]
    fn get_day(&mut self) -> i64 {
        self.driver.sim().date().day() as i64
    }

    /// The hour on the game's clock, from 0 to 23.
    #[func]
    fn get_hour(&mut self) -> i64 {
        self.driver.sim().date().hour().into()
    }

    /// The minute on the game's clock, from 0 to 59.
    #[func]
    fn get_minute(&mut self) -> i64 {
        self.driver.sim().date().minute().into()
    }

    /// The hours on the game's clock since the midnight that began day 1. Subtract two readings to get a duration.
    #[func]
    fn get_total_hours(&mut self) -> f64 {
        self.driver.sim().date().hours()
    }

    /// The hours until the game's clock next shows [param time_of_day]. At 22:00, [code]get_hours_until(7)[/code]
    /// returns 9.
    #[func]
    fn get_hours_until(&mut self, time_of_day: f64) -> f64 {
        throng::hours_between(self.driver.sim().date().time_of_day(), time_of_day)
    }

    /// Advances the game's clock by up to 8,760 [param hours] at once, along with needs, work, regrowth and pipes.
    /// Agents then react to the result. They do not act out the time that was skipped.
    #[func]
    fn skip_time(&mut self, hours: f64) {
        self.driver.send("skip_time", Command::SkipTime(hours));
    }
}
