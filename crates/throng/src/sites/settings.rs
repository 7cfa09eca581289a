//! What a game says about a site.

use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::stock::MAX_AMOUNT;
use crate::error::{Error, check, check_vector};
use crate::names::check_name;

/// The most goods at a site, and in a recipe.
pub(super) const MAX_GOODS: usize = 256;
/// The most slots of a site, and its longest line.
const MAX_PLACES: f64 = 256.0;

/// A good that a site holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default = "Good::unnamed")]
pub struct Good {
    /// What it is.
    pub name: String,
    /// How much there is at first.
    pub amount: f64,
    /// The most that there is room for.
    pub limit: f64,
    /// How much grows back in an hour, up to the limit.
    pub regrowth: f64,
}

impl Good {
    /// The largest amount, and the limit of a good that has none.
    pub const MOST: f64 = MAX_AMOUNT;

    /// An amount with no limit, which does not regrow.
    pub fn new(name: &str, amount: f64) -> Self {
        Self { name: name.into(), amount, limit: Self::MOST, regrowth: 0.0 }
    }

    fn unnamed() -> Self {
        Self::new("", 0.0)
    }
}

/// A home, a field, a tree, a store or a desk. Lengths are in metres, and hours are on the game's clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default = "SiteSettings::of_no_kind")]
pub struct SiteSettings {
    /// What agents and scripts look for it by.
    pub kind: String,
    /// Adding a site with the key of one that is there already loads that one, with the state that it had.
    pub key: String,
    /// How many claims it takes at once.
    pub capacity: u32,
    /// With no footprint and no door, agents spread out over this.
    pub radius: f32,
    /// The sides of a solid box that stands on it, or zero.
    pub footprint: Vec3,
    /// The angle in radians by which its footprint and door are turned about y.
    pub rotation: f32,
    /// Where it is used from, from its own position.
    pub door: Option<Vec3>,
    /// Whether those who use it are undrawn and in nobody's way meanwhile.
    pub hides: bool,
    /// Counts against it in discovery.
    pub risk: f32,
    /// Distance beyond this counts against it once more.
    pub comfort: f32,
    /// Counts for it.
    pub priority: f32,
    /// Whether the game lets it be used.
    pub enabled: bool,
    /// Whether its part of the world is streamed in. Only then is it found and used, but it lives on.
    pub loaded: bool,
    /// Its stocks. Any other good can be added to it too.
    pub goods: Vec<Good>,
    /// The hours of one worker that complete it. At 0 progress only adds up, and its recipe never runs.
    pub work: f64,
    /// Whether work starts again once it is complete.
    pub repeats: bool,
    /// What a completion takes from its stocks.
    pub inputs: Vec<(String, f64)>,
    /// What a completion makes.
    pub outputs: Vec<(String, f64)>,
    /// Outputs go to the best site of this kind that has room, and not into its own stocks.
    pub output_kind: String,
    /// The goods that haulers bring it. With any, agents put no others there, and haulers take none of its places.
    pub accepts: Vec<String>,
    /// The most of all goods together that there is room for. 0 is no limit.
    pub stock_capacity: f64,
    /// Haulers bring a good only while it holds less than this share of its limit.
    pub refill_below: f64,
    /// How many haulers it takes at once, in places of their own. 0 is no such limit.
    pub haul_capacity: u32,
    /// How many may wait in line for it.
    pub queue_length: u32,
    /// The way that the line runs. At zero it runs out from the door, or else along z.
    pub queue_direction: Vec3,
    /// Where its users stand or lie.
    pub slots: Vec<SiteSlot>,
    /// Whether it is removed once it is empty, as goods on the ground are.
    pub temporary: bool,
}

/// A place for one user of a site, in the site's own space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SiteSlot {
    /// Where its feet are.
    pub position: Vec3,
    /// The way that it faces. At zero it faces the site.
    pub facing: Vec3,
}

impl SiteSettings {
    /// The kind of the sites that hold goods which lie on the ground.
    pub const GROUND: &str = "ground";

    pub(crate) fn of_a_heap() -> Self {
        Self { temporary: true, radius: 0.3, ..Self::of_kind(Self::GROUND) }
    }

    fn of_no_kind() -> Self {
        Self::of_kind("")
    }

    /// A site for one, with nothing in it.
    pub fn of_kind(kind: &str) -> Self {
        Self {
            kind: kind.into(),
            key: String::new(),
            capacity: 1,
            radius: 1.0,
            footprint: Vec3::ZERO,
            rotation: 0.0,
            door: None,
            hides: false,
            risk: 0.0,
            comfort: 0.0,
            priority: 0.0,
            enabled: true,
            loaded: true,
            goods: Vec::new(),
            work: 0.0,
            repeats: true,
            inputs: Vec::new(),
            outputs: Vec::new(),
            output_kind: String::new(),
            accepts: Vec::new(),
            stock_capacity: 0.0,
            refill_below: 1.0,
            haul_capacity: 0,
            queue_length: 0,
            queue_direction: Vec3::ZERO,
            slots: Vec::new(),
            temporary: false,
        }
    }

    /// Refuses a setting outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        let refuse = |reason| Err(Error::BadSite { reason });
        self.names().chain([&*self.key]).try_for_each(check_name)?;
        check("radius", self.radius, 0.0, 1000.0)?;
        check("rotation", self.rotation, -1e6, 1e6)?;
        check_vector("footprint", self.footprint, 1000.0)?;
        check_vector("door", self.door.unwrap_or_default(), 1000.0)?;
        check("risk", self.risk, -1e9, 1e9)?;
        check("priority", self.priority, -1e9, 1e9)?;
        check("comfort distance", self.comfort, 0.0, 1e9)?;
        check("work", self.work, 0.0, 1e9)?;
        check("stock_capacity", self.stock_capacity, 0.0, MAX_AMOUNT)?;
        check("refill_below", self.refill_below, 0.0, 1.0)?;
        check("queue_length", self.queue_length, 0.0, MAX_PLACES)?;
        check_vector("queue_direction", self.queue_direction, 1000.0)?;
        check("the number of slots", self.slots.len() as f64, 0.0, MAX_PLACES)?;
        for slot in &self.slots {
            check_vector("a slot", slot.position, 1000.0).and(check_vector("a slot's facing", slot.facing, 1000.0))?;
        }
        check(
            "the number of goods",
            (self.goods.len() + self.inputs.len() + self.outputs.len() + self.accepts.len()) as f64,
            0.0,
            MAX_GOODS as f64,
        )?;
        for good in &self.goods {
            check("a good's limit", good.limit, 0.0, MAX_AMOUNT)?;
            check("a good's amount", good.amount, 0.0, good.limit)?;
            check("a good's regrowth", good.regrowth, 0.0, 1e9)?;
        }
        self.inputs
            .iter()
            .chain(&self.outputs)
            .try_for_each(|part| check("an amount in a recipe", part.1, 0.0, MAX_AMOUNT))?;
        let repeated = |names: Vec<&String>| {
            names.iter().enumerate().any(|(at, name)| name.is_empty() || names[..at].contains(name))
        };
        let recipe = [&self.inputs, &self.outputs].map(|parts| parts.iter().map(|part| &part.0).collect());
        if self.kind.is_empty() {
            refuse("the site has no kind; give it one, such as \"home\"")
        } else if self.temporary && self.footprint != Vec3::ZERO {
            refuse("a temporary site cannot have a footprint; leave one of the two out")
        } else if self.footprint != Vec3::ZERO && self.footprint.min_element() <= 0.0 {
            refuse("the footprint has a side that is not above 0; give it a size, or none at all")
        } else if repeated(self.goods.iter().map(|good| &good.name).collect())
            || recipe.into_iter().any(repeated)
            || repeated(self.accepts.iter().collect())
        {
            refuse("a good has no name or is listed twice; name each once")
        } else {
            Ok(())
        }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let recipe = self.inputs.iter().chain(&self.outputs).map(|part| &part.0);
        [&self.kind, &self.output_kind]
            .into_iter()
            .chain(self.goods.iter().map(|good| &good.name))
            .chain(recipe)
            .chain(&self.accepts)
            .map(|name| &**name)
    }

    /// From the space of a site at `position` to the world.
    pub(crate) fn placed(&self, position: Vec3) -> Affine3A {
        Affine3A::from_rotation_translation(Quat::from_rotation_y(self.rotation), position)
    }
}

/// How discovery weighs a site. It takes the lowest `d + risk × r + comfort × max(0, d − c) − priority × p`, where `d`
/// is the straight distance, and `r`, `c` and `p` are the site's own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "the formula says what each is")]
pub struct Weights {
    pub risk: f32,
    pub comfort: f32,
    pub priority: f32,
}

impl Default for Weights {
    fn default() -> Self {
        Self { risk: 1.0, comfort: 1.0, priority: 1.0 }
    }
}
