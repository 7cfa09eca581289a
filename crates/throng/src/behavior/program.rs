//! A behaviour checked and compiled to tables.

use serde::{Deserialize, Serialize};

use super::conditions::{self, RESERVED, Span, Term};
use super::habits::Timetable;
use super::scheduling::Inputs;
use super::scores::{Candidate, Sum};
use super::waiting::Topic;
use super::{Action, Behavior, Character, Need, Place, State};
use crate::error::{Error, check};
use crate::names::{Name, Names, check_name};
use crate::sites::{Amount, MAX_AMOUNT, SiteSettings, amount};

/// The group that all jobs are in.
const JOBS: &str = "jobs";

/// A state with its names looked up.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CompiledState {
    pub source: State,
    pub kinds: Vec<Name>,
    pub other_kinds: Vec<Name>,
    pub good: Name,
    pub amount: Amount,
    pub need: usize,
    /// For each need.
    pub rates: Vec<f64>,
    /// The highest priority first.
    pub rules: Vec<Rule>,
    pub reported: bool,
    /// The longest range at which it looks for targets, if it does.
    pub target_range: Option<f32>,
    /// The same for enemy agents.
    pub enemy_range: Option<f32>,
    /// What its action and its conditions read, and so what wakes an agent in it.
    #[serde(skip)]
    pub reads: Inputs,
    /// Its name, if it is a job; and the job of its leaders.
    pub job: Name,
    pub leader: Name,
    pub skill: Option<usize>,
    /// The alternatives of its condition.
    pub condition: Vec<Vec<Term>>,
    /// Its place among the candidates, if it has scores or is a job.
    pub candidate: Option<usize>,
    /// The bit of the topic that an agent waits on when it finds nothing for this state, or 0.
    pub topic: u64,
}

/// One alternative of one transition.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Rule {
    pub terms: Vec<Term>,
    pub to: u8,
    pub transition: u16,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Program {
    pub source: Character,
    pub needs: Vec<Need>,
    /// The names of an agent's values: its needs, and then its fields.
    pub values: Vec<String>,
    pub states: Vec<CompiledState>,
    /// What it can be told.
    pub words: Vec<String>,
    pub job: Name,
    pub cooldown: f32,
    pub inertia: f64,
    pub inventory_size: usize,
    pub timetable: Timetable,
    /// For each need, what it is derived from.
    pub sums: Vec<Sum>,
    /// What agents choose among by score.
    pub candidates: Vec<Candidate>,
    pub topics: Vec<Topic>,
    /// Whether any need spreads.
    pub spreads: bool,
}

pub(crate) fn position(what: &'static str, name: &str, known: &[impl AsRef<str>]) -> Result<usize, Error> {
    let unknown = || Error::UnknownName {
        what,
        name: name.into(),
        known: known.iter().map(|name| name.as_ref().into()).collect(),
    };
    known.iter().position(|own| own.as_ref() == name).ok_or_else(unknown)
}

pub(super) fn within<T>(context: impl FnOnce() -> String, result: Result<T, impl ToString>) -> Result<T, Error> {
    result.map_err(|reason| Error::BadBehavior { context: context(), reason: reason.to_string() })
}

/// Refuses names that are empty, too long or the same.
fn check_names<'a>(what: &str, names: impl Iterator<Item = &'a String>) -> Result<(), Error> {
    let names = Vec::from_iter(names);
    names.iter().enumerate().try_for_each(|(at, name)| {
        check_name(name)?;
        let is_own = !name.is_empty() && !names[..at].contains(name);
        within(|| format!("{what} \"{name}\""), is_own.then_some(()).ok_or("give each a name of its own"))
    })
}

impl CompiledState {
    /// Notes that its action or one of its conditions reads `inputs`, out to `range` if they lie round the agent.
    pub(super) fn add_reads(&mut self, inputs: Inputs, range: f32) {
        self.reads |= inputs;
        for (input, most) in [(Inputs::TARGETS, &mut self.target_range), (Inputs::ENEMIES, &mut self.enemy_range)] {
            if inputs.contains(input) {
                *most = Some(most.map_or(range, |most| most.max(range)));
            }
        }
    }

    /// Whether walking is its action, and not just the way there.
    pub fn is_a_walk(&self) -> bool {
        matches!(self.source.action, Action::Go | Action::Wander | Action::Flee)
    }

    /// Whether its rates apply while it walks.
    pub fn acts_on_the_way(&self) -> bool {
        self.is_a_walk() || matches!(self.source.action, Action::Haul | Action::Rescue)
    }

    pub fn is_a_job(&self) -> bool {
        self.source.job_priority > 0
    }

    /// How far it looks for sites.
    pub fn search_range(&self) -> f32 {
        if self.source.search_range > 0.0 { self.source.search_range } else { f32::INFINITY }
    }

    /// Whether it eats from the stock of the site that it is at.
    pub fn eats_there(&self) -> bool {
        self.good != Name::NONE && self.other_kinds.is_empty() && self.source.place != Place::Carried
    }

    /// Whether its action happens at one site, which it goes to by itself.
    pub fn needs_a_site(&self) -> bool {
        match self.source.action {
            Action::Go | Action::Work | Action::Take | Action::Deliver => true,
            Action::Eat if self.source.place == Place::Carried => false,
            Action::Eat if self.eats_there() => true,
            Action::Eat | Action::Sleep => self.source.place != Place::Nearest || !self.kinds.is_empty(),
            _ => false,
        }
    }
}

impl Program {
    /// With no behaviour, `source` is the preset that `chases` or the one that does not.
    pub fn compile(source: Character, chases: bool, names: &mut Names) -> Result<Self, Error> {
        let behavior = &source.behavior.clone().unwrap_or_else(if chases { Behavior::chase } else { Behavior::idle });
        for (name, count, least, most) in [
            ("the number of states", behavior.states.len(), 1.0, 64.0),
            ("the number of needs", behavior.needs.len(), 0.0, 32.0),
            ("the number of transitions", behavior.transitions.len(), 0.0, 1024.0),
            ("the number of site kinds", behavior.site_kinds.len(), 0.0, 1024.0),
            ("the number of fields", source.fields.len(), 0.0, 64.0),
        ] {
            check(name, count as f64, least, most)?;
        }
        check("cooldown", behavior.cooldown, 0.0, 1e6)?;
        check("inertia", behavior.inertia, 0.0, 1e9)?;
        check("inventory_size", behavior.inventory_size, 1.0, super::goods::MAX_CARRIED as f64)?;
        let values = behavior.needs.iter().map(|need| &need.name).chain(source.fields.iter().map(|field| &field.0));
        check_names("the need or field", values.clone())?;
        check_names("the state", behavior.states.iter().map(|state| &state.name))?;
        if let Some(name) = values.clone().find(|name| RESERVED.contains(&name.as_str())) {
            return within(|| format!("the need or field \"{name}\""), Err("conditions use that word; choose another"));
        }
        source.fields.iter().try_for_each(|field| check("a field's first value", field.1, -1e38, 1e38))?;

        let (values, job) = (values.cloned().collect(), names.add(&behavior.job)?);
        let mut program = Self {
            values,
            job,
            cooldown: behavior.cooldown,
            inertia: behavior.inertia,
            inventory_size: behavior.inventory_size as usize,
            timetable: Timetable::new(&behavior.timetable, names)?,
            spreads: behavior.needs.iter().any(|need| need.spread != 0.0),
            ..Self::default()
        };
        for need in &behavior.needs {
            program.needs.push(within(|| format!("the need \"{}\"", need.name), checked_need(need))?);
        }
        for need in &behavior.needs {
            program.sums.push(within(|| format!("the need \"{}\"", need.name), program.compile_parts(need))?);
        }
        for state in &behavior.states {
            program.states.push(within(
                || format!("the state \"{}\"", state.name),
                program.compile_state(state, behavior, names),
            )?);
        }
        let mut order = Vec::from_iter(0..behavior.transitions.len());
        order.sort_by_key(|&number| std::cmp::Reverse(behavior.transitions[number].priority));
        for number in order {
            let transition = &behavior.transitions[number];
            let context = || {
                format!(
                    "the transition to \"{}\" when \"{}\"",
                    transition.to,
                    transition.when.chars().take(80).collect::<String>()
                )
            };
            within(context, program.add_rules(behavior, number, names))?;
        }
        program.add_candidates(behavior, names)?;
        program.add_topics_of_states();
        for name in &source.reported {
            let state = within(|| "the reported states".into(), program.state(name))?;
            program.states[usize::from(state)].reported = true;
        }
        Ok(Self { source, ..program })
    }

    pub fn state(&self, name: &str) -> Result<u8, Error> {
        position("state", name, &Vec::from_iter(self.states.iter().map(|state| &state.source.name)))
            .map(|state| state as u8)
    }

    #[inline]
    pub fn is_derived(&self, value: usize) -> bool {
        self.needs.get(value).is_some_and(|need| !need.derived_from.is_empty())
    }

    /// The place of a need or a field that can be set.
    pub fn settable(&self, name: &str) -> Result<usize, Error> {
        let value = position("need or field", name, &self.values)?;
        let is_own = (!self.is_derived(value)).then_some(value);
        within(|| format!("\"{name}\""), is_own.ok_or("it is derived from other values; change those"))
    }

    /// A bit for the state that is called `name`, or else for each in the group of that name.
    fn states_called(&self, name: &str) -> Result<u64, Error> {
        let is_member = |state: &CompiledState| {
            state.source.groups.iter().any(|group| group == name) || (name == JOBS && state.is_a_job())
        };
        let members = (0..).zip(&self.states).fold(0, |bits, (bit, state)| bits | u64::from(is_member(state)) << bit);
        self.state(name).map(|state| 1 << state).or_else(|error| if members == 0 { Err(error) } else { Ok(members) })
    }

    /// The values of one of a need's bands.
    pub fn band(&self, value: usize, name: &str) -> Result<Span, Error> {
        let bands = self.needs.get(value).map_or(&[][..], |need| &need.bands);
        let band = position("band", name, &Vec::from_iter(bands.iter().map(|band| &band.0)))?;
        Ok(Span(bands[band].1, bands.get(band + 1).map_or(f64::MAX, |next| next.1.next_down())))
    }

    fn compile_state(&self, state: &State, behavior: &Behavior, names: &mut Names) -> Result<CompiledState, Error> {
        check("amount", state.amount, 0.001, if state.action == Action::Work { 1e6 } else { MAX_AMOUNT })?;
        check("gain", state.gain, 0.0, 1e9)?;
        check("duration", state.duration, 0.0, 1e6)?;
        check("jitter", state.jitter, 0.0, 1.0)?;
        check("range", state.range, 0.0, 10_000.0)?;
        check("think_interval", state.think_interval, 0.0, 100_000.0)?;
        check("search_range", state.search_range, 0.0, 1e6)?;
        check("the number of groups", state.groups.len() as f64, 0.0, 64.0)?;
        if let Some(reason) = missing_option(state) {
            return Err(Error::BadSite { reason });
        }
        let need = |name: &str| position("need", name, &self.values[..self.needs.len()]).and(self.settable(name));
        let mut rates = Vec::from_iter(self.needs.iter().map(|need| need.rate));
        for (name, rate) in &state.rates {
            check("a rate", *rate, -1e9, 1e9)?;
            rates[need(name)?] = *rate;
        }
        let mut compiled = CompiledState {
            need: if state.action == Action::Eat || !state.need.is_empty() { need(&state.need)? } else { 0 },
            kinds: site_kinds(&state.kind, behavior, names)?,
            other_kinds: site_kinds(&state.other_kind, behavior, names)?,
            good: names.add(&state.good)?,
            amount: amount(state.amount),
            rates,
            rules: Vec::new(),
            reported: state.action == Action::Script,
            target_range: None,
            enemy_range: None,
            reads: Inputs::IN_EVERY_STATE | if self.spreads { Inputs::VALUES } else { Inputs::empty() },
            job: names.add(if state.job_priority > 0 { &state.name } else { "" })?,
            leader: names.add(&state.leader)?,
            skill: (!state.skill.is_empty())
                .then(|| position("need or field", &state.skill, &self.values))
                .transpose()?,
            condition: Vec::new(),
            candidate: None,
            topic: 0,
            source: state.clone(),
        };
        compiled.add_reads(Inputs::of_action(state.action), state.range);
        Ok(compiled)
    }

    fn add_rules(&mut self, behavior: &Behavior, number: usize, names: &mut Names) -> Result<(), String> {
        let transition = &behavior.transitions[number];
        let state = |name: &String| self.state(name).map_err(|error| error.to_string());
        let states = |names: &[String]| {
            let all = names.iter().try_fold(0, |bits, name| self.states_called(name).map(|own| bits | own));
            all.map_err(|error| error.to_string())
        };
        let (to, from, except) = (state(&transition.to)?, states(&transition.from)?, states(&transition.except)?);
        // A group that holds the state which a transition leads to does not lead from that state to itself.
        let returns = transition.from.contains(&transition.to);
        let applies = if from == 0 { u64::MAX } else { from } & !except & !(u64::from(!returns) << to);
        let alternatives = conditions::parse(&transition.when, behavior, self, names)?;
        for (_, state) in self.states.iter_mut().enumerate().filter(|(state, _)| applies >> state & 1 != 0) {
            state.reads |= Inputs::WITH_ANY_RULE;
            for terms in &alternatives {
                state.rules.push(Rule { terms: terms.clone(), to, transition: number as u16 });
                for term in terms {
                    state.add_reads(term.test.reads(), term.test.range());
                }
            }
        }
        Ok(())
    }
}

/// What the action of `state` cannot do without.
fn missing_option(state: &State) -> Option<&'static str> {
    let eats_carried = state.place == Place::Carried;
    match state.action {
        Action::Eat if eats_carried && state.good.is_empty() => Some("it eats what it carries; name the good"),
        Action::Eat => None,
        _ if eats_carried => Some("only eating can happen from what it carries; choose another place"),
        Action::Take if state.good.is_empty() => Some("it takes no good; name one"),
        Action::Haul if state.kind.is_empty() || state.other_kind.is_empty() => {
            Some("it hauls from sites of its kind to those of its other_kind; name both")
        }
        Action::Rescue if state.kind.is_empty() => Some("it has nowhere to carry agents to; name a kind of site"),
        Action::Follow if state.leader.is_empty() => Some("it follows nobody; name the job of its leader"),
        _ => None,
    }
}

/// The kinds in `text`, which is one kind or a list with commas.
pub(super) fn site_kinds(text: &str, behavior: &Behavior, names: &mut Names) -> Result<Vec<Name>, Error> {
    let is_one = behavior.site_kinds.iter().any(|kind| kind == text);
    let kinds = if is_one { vec![text] } else { text.split(',').map(str::trim).collect() };
    let name = |kind: &str| {
        if kind != SiteSettings::GROUND {
            position("site kind", kind, &behavior.site_kinds)?;
        }
        names.add(kind)
    };
    kinds.into_iter().filter(|kind| !kind.is_empty()).map(name).collect()
}

fn checked_need(need: &Need) -> Result<Need, Error> {
    check("max", need.max, 1e-6, 1e9)?;
    check("rate", need.rate, -1e9, 1e9)?;
    check("spread", need.spread, -1e9, 1e9)?;
    check("spread_from", need.spread_from, 0.0, 1e9)?;
    check("spread_range", need.spread_range, 0.0, 100.0)?;
    need.initial.into_iter().try_for_each(|initial| check("the initial value", initial, 0.0, need.max))?;
    check("the number of bands", need.bands.len() as f64, 0.0, 64.0)?;
    check_names("the band", need.bands.iter().map(|band| &band.0))?;
    need.bands.iter().try_for_each(|band| check("the start of a band", band.1, 0.0, need.max))?;
    let mut need = need.clone();
    need.bands.sort_by(|a, b| a.1.total_cmp(&b.1));
    Ok(need)
}
