//! What `behavior` asks of `motion`, and how `motion` says it went.

/// How an agent means to move this tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intent {
    /// Stay, and give way when pushed.
    Hold,
    /// Follow the field of its order.
    Field,
    /// Steer straight at its goal's live position.
    Direct,
}

/// Why an agent is doing what it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Status {
    /// It has no order, and no target is in range.
    Idle,
    /// It is on its way.
    Moving,
    /// Its part of the field is not built yet. Meanwhile it heads straight for its goal.
    WaitingForRoute,
    /// Its body cannot reach the goal, so it gets as near as it can.
    NoRoute,
    /// Other agents stand in its way.
    Blocked,
    /// It has made no headway although no agent blocks it, and is working itself free.
    Stuck,
    /// It has reached its target or the point it was ordered to.
    Arrived,
    /// Its `moving` flag is cleared.
    Held,
    /// It is in the air and cannot fly.
    Falling,
    /// It was put to sleep.
    Asleep,
}
