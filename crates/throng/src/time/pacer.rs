//! How many ticks a frame runs when ticks take real time.

use std::time::Duration;

use super::FrameClock;

/// A tick's typical cost is the median of this many, so that one long tick changes nothing.
const REMEMBERED: usize = 5;
/// The share of its own time that a tick costs when the world becomes overloaded, and when it no longer is. Near 1,
/// catching up takes so many ticks that it makes the next frame as long.
const LOADS: [f64; 2] = [0.95, 0.85];
/// With background ticks, a frame runs further ticks itself if one costs less than this share of it.
const CHEAP: f64 = 0.9;
/// Background ticks overload the world from this share of their own time on, which is above the jitter of frames.
const BACKGROUND_LOAD: f64 = 1.05;
/// The game's speed is a mean over about this many seconds.
const SPEED_WINDOW: f64 = 0.5;

/// One frame.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    /// Its length by the engine's clock, before any time scale.
    pub seconds: f64,
    /// The seconds of game time in one of those.
    pub scale: f64,
    pub tick_rate: u32,
    pub max_ticks: u32,
    /// Whether it must run the ticks that are due whatever they cost, as at a fixed frame rate or on a client.
    pub keeps_ticks: bool,
    pub is_background: bool,
}

/// What a frame is to do.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    pub ticks: u32,
    /// Whether it waits for a tick that is running in the background. If not, it [defers](Pacer::defer) them all.
    pub waits: bool,
    /// Whether it runs ticks itself. If not, it defers all but one that has finished in the background.
    pub blocks: bool,
}

/// A [`FrameClock`] that slows the game evenly when ticks cost more than the time that they cover.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Pacer {
    clock: FrameClock,
    /// Of the last few ticks, in seconds.
    costs: [f64; REMEMBERED],
    is_overloaded: bool,
    /// The seconds from the start of a tick until the next can start.
    turnaround: f64,
    last_frame: f64,
    /// The seconds of game time and of real time, each fading.
    window: [f64; 2],
}

impl Pacer {
    pub fn note_tick(&mut self, cost: Duration) {
        self.costs.rotate_right(1);
        self.costs[0] = cost.as_secs_f64();
    }

    /// Adds to the cost of the last tick.
    pub fn extend_tick(&mut self, cost: Duration) {
        self.costs[0] += cost.as_secs_f64();
    }

    /// The seconds that a tick typically takes. One in the background takes whole frames.
    pub fn turnaround(&self) -> f64 {
        self.turnaround
    }

    /// In seconds.
    fn typical_cost(&self) -> f64 {
        let mut costs = self.costs;
        costs.sort_by(f64::total_cmp);
        costs[REMEMBERED / 2]
    }

    /// Whether the last frame ran the game slowly because of what ticks cost.
    pub fn is_overloaded(&self) -> bool {
        self.is_overloaded
    }

    pub fn plan(&mut self, demand: Demand) -> Plan {
        let Demand { seconds, scale, tick_rate, max_ticks, keeps_ticks, is_background } = demand;
        let cost = self.typical_cost();
        // A hitch does not count as the length of a frame.
        let frame = seconds.min(std::mem::replace(&mut self.last_frame, seconds));
        let waits = !is_background || keeps_ticks || scale > 1.0;
        let blocks = waits || (cost > 0.0 && cost < CHEAP * frame);
        let ticks_a_second = f64::from(tick_rate) * scale.min(1.0);
        if !blocks {
            // A tick that has finished is taken by the next frame.
            self.turnaround = if frame > 0.0 { (cost / frame).ceil() * frame } else { cost };
            let load = self.turnaround * ticks_a_second;
            self.is_overloaded = load > BACKGROUND_LOAD;
            return Plan {
                ticks: self.clock.advance(seconds * scale / load.max(1.0), tick_rate, max_ticks),
                waits,
                blocks,
            };
        }
        self.turnaround = cost;
        self.is_overloaded = !keeps_ticks && cost * ticks_a_second > LOADS[usize::from(self.is_overloaded)];
        let before = self.clock.clone();
        let ticks = self.clock.advance(seconds * scale, tick_rate, max_ticks);
        let most = scale.ceil().max(1.0) as u32;
        if self.is_overloaded && ticks > most {
            // Each frame then shows the same amount of game time.
            self.clock = before;
            return Plan { ticks: most, waits, blocks };
        }
        Plan { ticks, waits, blocks }
    }

    /// Leaves `ticks` of the last plan to later frames.
    pub fn defer(&mut self, ticks: u32) {
        self.clock.owed += f64::from(ticks);
        if self.is_overloaded {
            // A debt that is never paid would keep the drawing at the last tick.
            self.clock.owed = self.clock.owed.min(1.0);
        }
    }

    /// How far the frame lies between the last two ticks, from 0 to 1.
    pub fn blend(&self) -> f32 {
        self.clock.blend().min(1.0)
    }

    /// Counts a frame of `real` seconds, in which the drawing moved on by `game` seconds.
    pub fn note_frame(&mut self, game: f64, real: f64) {
        let kept = SPEED_WINDOW / (SPEED_WINDOW + real);
        self.window = [(self.window[0] + game) * kept, (self.window[1] + real) * kept];
    }

    /// The seconds of game time in a real second, lately.
    pub fn game_speed(&self) -> f64 {
        if self.window[1] > 0.0 { self.window[0].max(0.0) / self.window[1] } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME: f64 = 1.0 / 60.0;
    const USUAL: Demand =
        Demand { seconds: FRAME, scale: 1.0, tick_rate: 60, max_ticks: 4, keeps_ticks: false, is_background: false };

    /// The ticks of each of 60 frames at up to 60 FPS, where a tick costs `cost` and the rest of a frame 9 ms.
    fn blocking(pacer: &mut Pacer, demand: Demand, cost: f64) -> Vec<u32> {
        let mut seconds = demand.seconds;
        let frame = |_| {
            let ticks = pacer.plan(Demand { seconds, ..demand }).ticks;
            (0..ticks).for_each(|_| pacer.note_tick(Duration::from_secs_f64(cost)));
            seconds = (f64::from(ticks) * cost + 0.009).max(FRAME);
            pacer.note_frame(f64::from(ticks) * FRAME, seconds);
            ticks
        };
        (0..60).map(frame).collect()
    }

    #[test]
    fn an_overloaded_frame_stays_at_one_tick_and_recovers() {
        let mut pacer = Pacer::default();
        assert_eq!(blocking(&mut pacer, USUAL, 0.017)[4..], [1; 56]);
        assert!(pacer.is_overloaded() && (pacer.game_speed() - FRAME / 0.026).abs() < 0.02);
        blocking(&mut pacer, USUAL, 0.005);
        assert!(!pacer.is_overloaded());
    }

    #[test]
    fn a_hitch_and_one_long_tick_are_caught_up() {
        let mut pacer = Pacer::default();
        blocking(&mut pacer, USUAL, 0.005);
        pacer.note_tick(Duration::from_millis(60));
        assert_eq!(blocking(&mut pacer, Demand { seconds: 4.0 * FRAME, ..USUAL }, 0.005)[0], 4);
    }

    #[test]
    fn fast_forward_and_those_that_must_keep_their_ticks() {
        let last = |demand| blocking(&mut Pacer::default(), demand, 0.02)[59];
        assert_eq!(last(Demand { keeps_ticks: true, ..USUAL }), 4);
        assert_eq!(last(Demand { scale: 3.0, max_ticks: 12, ..USUAL }), 3);
    }

    /// The game time that each of 240 frames at 60 FPS adds, in ticks, when a background tick at 20 Hz costs `cost`.
    fn background(cost: f64) -> Vec<f32> {
        let mut pacer = Pacer::default();
        let (mut ticks, mut started, mut shown) = (0.0, 0.0, 0.0);
        let frame = |frame: u32| {
            let now = f64::from(frame) * FRAME;
            let plan = pacer.plan(Demand { tick_rate: 20, is_background: true, ..USUAL });
            assert!(!plan.waits && !plan.blocks);
            let taken = u32::from(plan.ticks > 0 && now >= started + cost);
            pacer.defer(plan.ticks - taken);
            if taken > 0 {
                pacer.note_tick(Duration::from_secs_f64(cost));
                started = now;
                ticks += 1.0;
            }
            ticks + pacer.blend() - std::mem::replace(&mut shown, ticks + pacer.blend())
        };
        (0..240).map(frame).collect()
    }

    #[test]
    fn long_background_ticks_hold_up_no_frame_and_move_evenly() {
        for (cost, step) in [(0.04, 1.0 / 3.0), (0.09, 1.0 / 6.0)] {
            let steps = background(cost);
            assert!(steps[120..].iter().all(|own| (own - step).abs() < 0.01), "{:?}", &steps[120..]);
        }
    }
}
