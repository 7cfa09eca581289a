//! Reading and winding the game's clock.

use throng::Command;

use crate::nodes::prelude::*;

#[twins]
#[godot_api(secondary)]
impl ThrongWorldND {
    /// The day on the game's clock, from 1.
    #[func]
    fn get_day(&mut self) -> i64 {
        self.driver.sim().date().day() as i64
    }

    /// The hour, from 0 to 23.
    #[func]
    fn get_hour(&mut self) -> i64 {
        self.driver.sim().date().hour().into()
    }

    /// The minute, from 0 to 59.
    #[func]
    fn get_minute(&mut self) -> i64 {
        self.driver.sim().date().minute().into()
    }

    /// The hours since the midnight that began day 1. Subtract two readings for a duration.
    #[func]
    fn get_total_hours(&mut self) -> f64 {
        self.driver.sim().date().hours()
    }

    /// The hours until it is next [param time_of_day]: 9 from 22:00 to 7.
    #[func]
    fn get_hours_until(&mut self, time_of_day: f64) -> f64 {
        throng::hours_between(self.driver.sim().date().time_of_day(), time_of_day)
    }

    /// Lets up to 8,760 [param hours] pass at once for needs, work, regrowth and pipes. Agents then act on how things
    /// are, and not on what they have missed.
    #[func]
    fn skip_time(&mut self, hours: f64) {
        self.driver.send("skip_time", Command::SkipTime(hours));
    }
}
