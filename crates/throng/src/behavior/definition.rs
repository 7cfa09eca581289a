//! A behaviour as a game writes it. Lengths are in metres, and hours are on the game's clock.

use serde::{Deserialize, Serialize};

/// A state machine for the agents of a group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Behavior {
    /// At most 32.
    pub needs: Vec<Need>,
    /// At most 64. A new agent starts in the first.
    pub states: Vec<State>,
    /// At most 1,024.
    pub transitions: Vec<Transition>,
    /// The kinds of site that its states and conditions may name.
    pub site_kinds: Vec<String>,
    /// A new agent's job.
    pub job: String,
    /// The least seconds between two changes of an agent's state.
    pub cooldown: f32,
    /// What the present state's score is raised by, so that an agent does not swing between two.
    pub inertia: f64,
    /// The score of doing a job, as in [`State::scores`].
    pub job_scores: Vec<(String, f64)>,
    /// A new agent's timetable: hours of the day, each with the word that holds from then on.
    pub timetable: Vec<(f64, String)>,
    /// How many different goods an agent takes at once, besides a load that it hauls.
    pub inventory_size: u32,
}

impl Default for Behavior {
    fn default() -> Self {
        let site_kinds = ["home", "field", "tree", "store", "desk"].map(String::from).to_vec();
        Self {
            needs: Vec::new(),
            states: Vec::new(),
            transitions: Vec::new(),
            site_kinds,
            job: String::new(),
            cooldown: 1.0,
            inertia: 10.0,
            job_scores: vec![("always".into(), 50.0)],
            timetable: Vec::new(),
            inventory_size: 1,
        }
    }
}

/// A value from 0 to a maximum that changes steadily.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default = "Need::unnamed")]
pub struct Need {
    /// What conditions call it.
    pub name: String,
    /// Its highest value.
    pub max: f64,
    /// A new agent's value lies between these two.
    pub initial: [f64; 2],
    /// What it gains in an hour, unless a state says otherwise.
    pub rate: f64,
    /// Names for its ranges, each with the value at which it starts.
    pub bands: Vec<(String, f64)>,
    /// With any, it is a sum: of other needs and fields, each times a weight, and of the weight of `always`.
    pub derived_from: Vec<(String, f64)>,
    /// What each neighbour gains in an hour from an agent whose own value is at least `spread_from`.
    pub spread: f64,
    /// See `spread`.
    pub spread_from: f64,
    /// How far it spreads. Walls stop it.
    pub spread_range: f32,
}

impl Need {
    /// A need from 0 to 100, which starts full.
    pub fn new(name: &str, rate: f64) -> Self {
        Self {
            name: name.into(),
            max: 100.0,
            initial: [100.0; 2],
            rate,
            bands: Vec::new(),
            derived_from: Vec::new(),
            spread: 0.0,
            spread_from: 50.0,
            spread_range: 2.0,
        }
    }

    fn unnamed() -> Self {
        Self::new("", 0.0)
    }
}

/// What an agent does in a state. One that happens at a site begins with going there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Action {
    /// Stands. It is done after the duration, if there is one.
    #[default]
    Wait,
    /// Walks to a random point within range of its place, or of itself, and stands for the duration; over and over.
    Wander,
    /// Goes to a site.
    Go,
    /// Adds progress to a site. It is done with each completion, and after each duration if there is one.
    Work,
    /// Uses up the amount of a good for a gain in a need, once in each duration, for as long as the need has room.
    Eat,
    /// Costs nothing and is in nobody's way.
    Sleep,
    /// Picks up as much as the amount of a good.
    Take,
    /// Puts down what it carries.
    Deliver,
    /// Chases the nearest target. If its group has an attack, it fights that and any enemy that it notices on the way.
    Chase,
    /// Runs from the nearest enemy, target or agent. It is done when that is out of range.
    Flee,
    /// Does nothing but what scripts order. It is done when they release it.
    Script,
    /// Stands guard: it fights the enemies that it notices, and comes back. It is done after the duration, if any.
    Attack,
    /// Carries one load, of up to the amount, from a site of its kind to one of its other kind that asks for it.
    Haul,
    /// Puts its good on the ground, or with none all that it carries.
    Drop,
    /// Finds another within range who wants to meet, or waits for one. They face each other for the duration.
    Meet,
    /// Carries an agent that awaits rescue to a site of its kind.
    Rescue,
    /// Stays where it is until it is carried to a site, and sleeps there.
    AwaitRescue,
    /// Keeps within range of the nearest agent whose job is its leader.
    Follow,
}

/// Which site a state uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Place {
    /// The one that it has claimed if that suits, or else the best of the state's kind.
    #[default]
    Nearest,
    /// Its home. With none, it takes the best of the state's kind for good.
    Home,
    /// Its workplace, likewise.
    Workplace,
    /// For eating: no site, but what it carries.
    Carried,
}

/// One thing that an agent can be doing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default = "State::unnamed")]
pub struct State {
    /// What transitions and scripts call it.
    pub name: String,
    /// What it does.
    pub action: Action,
    /// Where.
    pub place: Place,
    /// The kind of site there, or several with commas between.
    pub kind: String,
    /// For taking and hauling, the kinds of site that the goods are for, which is claimed too. For eating, those whose
    /// stock is drawn on from afar.
    pub other_kind: String,
    /// What is taken or eaten.
    pub good: String,
    /// How much of it; or for work, how many workers it counts as.
    pub amount: f64,
    /// The need that eating fills.
    pub need: String,
    /// By how much for the whole amount.
    pub gain: f64,
    /// In hours.
    pub duration: f64,
    /// The share by which each duration may be shorter or longer.
    pub jitter: f64,
    /// How far it wanders or flees.
    pub range: f32,
    /// What needs gain in an hour while it is doing this, and not just on its way.
    pub rates: Vec<(String, f64)>,
    /// It thinks at most once in this many ticks. 0 is 1 for chasing and fleeing, 5 while walking, and otherwise 20.
    pub think_interval: u32,
    /// Its score is the sum of these, each times its weight: `always`, `distance` to its site, a need or a field, or a
    /// condition, which counts 1 while it holds. With none, only a transition or a script leads here.
    pub scores: Vec<(String, f64)>,
    /// It can be chosen by its score, or as a job, only while this holds. That does not end it.
    pub condition: String,
    /// Names that stand for it and others among the states that a transition applies in.
    pub groups: Vec<String>,
    /// Above 0 it is a job, and this is a new agent's priority for it. The highest comes first.
    pub job_priority: u8,
    /// The need or field that multiplies the pace of its work.
    pub skill: String,
    /// How far it looks for a site, a patient or a leader. 0 is no limit.
    pub search_range: f32,
    /// The job of those whom it follows.
    pub leader: String,
}

impl State {
    /// A state with the default settings.
    pub fn new(name: &str, action: Action) -> Self {
        let (place, kind, other_kind, good, need, rates) = Default::default();
        Self {
            name: name.into(),
            action,
            place,
            kind,
            other_kind,
            good,
            amount: 1.0,
            need,
            gain: 20.0,
            duration: 0.0,
            jitter: 0.0,
            range: 10.0,
            rates,
            think_interval: 0,
            scores: Vec::new(),
            condition: String::new(),
            groups: Vec::new(),
            job_priority: 0,
            skill: String::new(),
            search_range: 0.0,
            leader: String::new(),
        }
    }

    fn unnamed() -> Self {
        Self::new("", Action::Wait)
    }

    /// The same, at a site.
    pub fn at(self, place: Place, kind: &str) -> Self {
        Self { place, kind: kind.into(), ..self }
    }
}

/// When an agent changes its state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Transition {
    /// The states, or groups of states, that it applies in. With none, it applies in every state but `to`.
    pub from: Vec<String>,
    /// The states that it does not apply in.
    pub except: Vec<String>,
    /// The state that it leads to.
    pub to: String,
    /// A condition such as `food < 30 and not time 22:00-07:00`. An empty one always holds.
    pub when: String,
    /// Of those that hold, the highest is taken, and of equals the first.
    pub priority: i32,
}

impl Transition {
    /// `from` is a list of states with commas between. `*` or nothing is any state, and `!name` leaves one out.
    pub fn new(from: &str, to: &str, when: &str, priority: i32) -> Self {
        let names = || from.split(',').map(str::trim).filter(|name| !["", "*"].contains(name));
        let except = names().filter_map(|name| name.strip_prefix('!')).map(|name| name.trim().into()).collect();
        let from = names().filter(|name| !name.starts_with('!')).map(String::from).collect();
        Self { from, except, to: to.into(), when: when.into(), priority }
    }
}

/// All that a group's agents know and do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Character {
    /// With none, the group chases or waits, as its settings say.
    pub behavior: Option<Behavior>,
    /// Numbers of the game's own for each agent, with their first values. At most 64.
    pub fields: Vec<(String, f64)>,
    /// The states whose entering is an event. Those that hand over to a script always are.
    pub reported: Vec<String>,
}

impl Character {
    /// Refuses a name that is not known, a condition that cannot be read, or a number outside its range.
    pub fn validate(&self) -> Result<(), crate::error::Error> {
        super::Program::compile(self.clone(), true, &mut Default::default()).map(drop)
    }
}

impl From<Behavior> for Character {
    fn from(behavior: Behavior) -> Self {
        Self { behavior: Some(behavior), ..Self::default() }
    }
}
