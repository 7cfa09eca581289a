//! A behaviour checked and compiled to tables.

use serde::{Deserialize, Serialize};

use super::conditions::{self, RESERVED, Span, Term};
use super::scheduling::Inputs;
use super::{Action, Behavior, Character, Need, Place, State};
use crate::error::{Error, check};
use crate::names::{Name, Names, check_name};
use crate::sites::{Amount, MAX_AMOUNT, amount};

/// A state with its names looked up.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CompiledState {
    pub source: State,
    pub kind: Name,
    pub other_kind: Name,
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
}

pub(crate) fn position(what: &'static str, name: &str, known: &[impl AsRef<str>]) -> Result<usize, Error> {
    let unknown = || Error::UnknownName {
        what,
        name: name.into(),
        known: known.iter().map(|name| name.as_ref().into()).collect(),
    };
    known.iter().position(|own| own.as_ref() == name).ok_or_else(unknown)
}

fn within<T>(context: impl FnOnce() -> String, result: Result<T, impl ToString>) -> Result<T, Error> {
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
    fn add_reads(&mut self, inputs: Inputs, range: f32) {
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

    /// Whether its action happens at a site.
    pub fn needs_a_site(&self) -> bool {
        match self.source.action {
            Action::Go | Action::Work | Action::Take | Action::Deliver => true,
            Action::Eat if self.good != Name::NONE && self.other_kind == Name::NONE => true,
            Action::Eat | Action::Sleep => self.source.place != Place::Nearest || self.kind != Name::NONE,
            Action::Wait | Action::Wander | Action::Chase | Action::Flee | Action::Script | Action::Attack => false,
        }
    }
}

impl Program {
    /// With no behaviour, `source` is the preset that `chases` or the one that does not.
    pub fn compile(source: Character, chases: bool, names: &mut Names) -> Result<Self, Error> {
        let behavior = &source.behavior.clone().unwrap_or_else(if chases { Behavior::chase } else { Behavior::idle });
        for (name, count, least, most) in [
            ("the number of states", behavior.states.len(), 1.0, 64.0),
            ("the number of needs", behavior.needs.len(), 0.0, 16.0),
            ("the number of transitions", behavior.transitions.len(), 0.0, 1024.0),
            ("the number of site kinds", behavior.site_kinds.len(), 0.0, 1024.0),
            ("the number of fields", source.fields.len(), 0.0, 64.0),
        ] {
            check(name, count as f64, least, most)?;
        }
        check("cooldown", behavior.cooldown, 0.0, 1e6)?;
        let values = behavior.needs.iter().map(|need| &need.name).chain(source.fields.iter().map(|field| &field.0));
        check_names("the need or field", values.clone())?;
        check_names("the state", behavior.states.iter().map(|state| &state.name))?;
        if let Some(name) = values.clone().find(|name| RESERVED.contains(&name.as_str())) {
            return within(|| format!("the need or field \"{name}\""), Err("conditions use that word; choose another"));
        }
        source.fields.iter().try_for_each(|field| check("a field's first value", field.1, -1e38, 1e38))?;

        let (values, job) = (values.cloned().collect(), names.add(&behavior.job)?);
        let mut program = Self { values, job, cooldown: behavior.cooldown, ..Self::default() };
        for need in &behavior.needs {
            program.needs.push(within(|| format!("the need \"{}\"", need.name), checked_need(need))?);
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
        for kind in [&state.kind, &state.other_kind].into_iter().filter(|kind| !kind.is_empty()) {
            position("site kind", kind, &behavior.site_kinds)?;
        }
        if state.action == Action::Take && state.good.is_empty() {
            return Err(Error::BadSite { reason: "it takes no good; name one" });
        }
        let need = |name: &str| position("need", name, &self.values[..self.needs.len()]);
        let mut rates = Vec::from_iter(self.needs.iter().map(|need| need.rate));
        for (name, rate) in &state.rates {
            check("a rate", *rate, -1e9, 1e9)?;
            rates[need(name)?] = *rate;
        }
        let mut compiled = CompiledState {
            need: if state.action == Action::Eat || !state.need.is_empty() { need(&state.need)? } else { 0 },
            kind: names.add(&state.kind)?,
            other_kind: names.add(&state.other_kind)?,
            good: names.add(&state.good)?,
            amount: amount(state.amount),
            rates,
            rules: Vec::new(),
            reported: state.action == Action::Script,
            target_range: None,
            enemy_range: None,
            reads: Inputs::IN_EVERY_STATE,
            source: state.clone(),
        };
        compiled.add_reads(Inputs::of_action(state.action), state.range);
        Ok(compiled)
    }

    fn add_rules(&mut self, behavior: &Behavior, number: usize, names: &mut Names) -> Result<(), String> {
        let transition = &behavior.transitions[number];
        let state = |name: &String| self.state(name).map_err(|error| error.to_string());
        let states =
            |names: &[String]| names.iter().try_fold(0_u64, |bits, name| state(name).map(|state| bits | 1 << state));
        let (to, from, except) = (state(&transition.to)?, states(&transition.from)?, states(&transition.except)?);
        let applies = if from == 0 { !(1 << to) } else { from } & !except;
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

fn checked_need(need: &Need) -> Result<Need, Error> {
    check("max", need.max, 1e-6, 1e9)?;
    check("rate", need.rate, -1e9, 1e9)?;
    need.initial.into_iter().try_for_each(|initial| check("the initial value", initial, 0.0, need.max))?;
    check("the number of bands", need.bands.len() as f64, 0.0, 64.0)?;
    check_names("the band", need.bands.iter().map(|band| &band.0))?;
    need.bands.iter().try_for_each(|band| check("the start of a band", band.1, 0.0, need.max))?;
    let mut need = need.clone();
    need.bands.sort_by(|a, b| a.1.total_cmp(&b.1));
    Ok(need)
}
