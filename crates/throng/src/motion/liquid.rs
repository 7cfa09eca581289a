//! The numbers by which a packed crowd flows.
//!
//! Pressure crosses one body in a steering, so a lower rate needs springier and less damped bodies to look the same.
//! The numbers for 30 and 20 steerings a second are fitted to the trials of `throng_bench::trials` at 60.

/// Each number is for one steering.
pub(super) struct Liquid {
    /// What a group's stiffness is multiplied by.
    pub firmness: f32,
    /// The share of a push that is kept as drift. Past about 2, a packed crowd shakes itself apart.
    pub carry: f32,
    /// The share of drift that is lost, in a crowd and out of it.
    pub drag: f32,
    pub lone_drag: f32,
    /// What `carry` and `drag` are multiplied by among a stream that comes against it. A springy crowd locks at a crossing.
    pub cautious_carry: f32,
    pub cautious_drag: f32,
    /// The drift gained by leaning, in radii a second.
    pub lean: f32,
    /// The most drift that leaning may come to, as a share of the speed.
    pub max_drift: f32,
    /// An agent leans less as its deepest overlap nears this many radii, over a range of this many.
    pub crush: f32,
    pub crush_range: f32,
}

impl Liquid {
    /// For steerings that are `seconds` apart.
    pub fn new(seconds: f32) -> Self {
        let frames = (seconds * 60.0).min(4.0);
        // From the values at 60, 30 and 20 steerings a second.
        let by_rate = |[quick, middling, slow]: [f32; 3]| match frames {
            ..=2.0 => quick + (middling - quick) * (frames - 1.0).max(0.0),
            _ => middling + (slow - middling) * (frames - 2.0).min(1.0),
        };
        Self {
            firmness: by_rate([1.0, 1.04, 1.06]),
            carry: by_rate([0.4, 1.3, 1.9]),
            drag: frames * by_rate([0.04, 0.023, 0.009]),
            lone_drag: 1.0 - libm::powf(0.8, frames),
            cautious_carry: by_rate([1.0, 1.0, 0.75]),
            cautious_drag: by_rate([1.0, 1.0, 3.0]),
            lean: frames * by_rate([0.18, 0.118, 0.116]),
            max_drift: by_rate([0.4, 0.47, 0.67]),
            crush: by_rate([0.5, 0.69, 0.6]),
            crush_range: by_rate([0.2, 0.15, 0.25]),
        }
    }
}
