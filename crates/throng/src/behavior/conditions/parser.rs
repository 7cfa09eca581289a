//! Reading a condition: terms joined by `and`, in alternatives joined by `or`, each perhaps after `not`.

use super::values::Value;
use super::words::{check_ending, split, unquoted};
use super::{Span, Term, Test};
use crate::behavior::{Behavior, Place, Program};
use crate::names::{Name, Names};

const MAX_LENGTH: usize = 1024;
/// No need or field can have one of these as its name. The list cannot grow, since stored behaviours may use any other
/// word. Where a need or a field has the name of a later term, the word means that need or field.
pub(in crate::behavior) const RESERVED: [&str; 21] = [
    "and", "or", "not", "time", "after", "arrived", "done", "failed", "health", "target", "job", "carrying", "carried",
    "stock", "chance", "told", "at", "has", "enemy", "fighting", "attacked",
];

pub(super) struct Parser<'a> {
    pub behavior: &'a Behavior,
    pub program: &'a mut Program,
    pub names: &'a mut Names,
    /// What is left, the next last.
    words: Vec<&'a str>,
    /// Whether the present term is negated.
    negated: bool,
}

/// The alternatives of `text`.
pub(in crate::behavior) fn parse(
    text: &str,
    behavior: &Behavior,
    program: &mut Program,
    names: &mut Names,
) -> Result<Vec<Vec<Term>>, String> {
    if text.len() > MAX_LENGTH {
        return Err(format!("the condition is over {MAX_LENGTH} bytes long; use several transitions"));
    }
    let words = split(text)?.into_iter().rev().collect();
    let mut parser = Parser { behavior, program, names, words, negated: false };
    let mut alternatives = Vec::new();
    let mut terms = Vec::new();
    let mut goes_on = !parser.words.is_empty();
    while goes_on {
        terms.push(parser.term()?);
        match parser.words.pop() {
            Some(word) if word.eq_ignore_ascii_case("and") => {}
            Some(word) if word.eq_ignore_ascii_case("or") => alternatives.push(std::mem::take(&mut terms)),
            Some(other) => return Err(format!("\"{other}\" follows a whole term; join terms with \"and\" or \"or\"")),
            None => goes_on = false,
        }
    }
    alternatives.push(terms);
    Ok(alternatives)
}

impl<'a> Parser<'a> {
    fn term(&mut self) -> Result<Term, String> {
        let is_value = |parser: &Self, word: &str| parser.program.values.iter().any(|name| name == word);
        self.negated = !self.words.last().is_some_and(|word| is_value(self, word)) && self.takes("not");
        let word = self.word("a term")?;
        if word.starts_with('(') && !is_value(self, word) {
            return Err("a condition has no brackets; \"and\" binds more tightly than \"or\"".into());
        }
        let parsed = if is_value(self, word) { None } else { Test::parse(&word.to_ascii_lowercase(), self) };
        let test = parsed.unwrap_or_else(|| Value::parse(word, self))?;
        Ok(Term { test, negated: self.negated })
    }

    /// The next word. `wanted` says what it should be, for the error if there is none.
    pub fn word(&mut self, wanted: &str) -> Result<&'a str, String> {
        let word = self.words.pop().ok_or_else(|| format!("it ends where {wanted} should come"))?;
        let is_own = self.own_names().any(|name| name == word);
        if is_own { Ok(word) } else { check_ending(word).map(|()| unquoted(word)) }
    }

    /// The names that the behaviour itself uses.
    fn own_names(&self) -> impl Iterator<Item = &str> {
        let Behavior { job, states, site_kinds, needs, .. } = self.behavior;
        let bands = needs.iter().flat_map(|need| &need.bands).map(|band| &band.0);
        let goods = states.iter().map(|state| &state.good);
        [job].into_iter().chain(goods).chain(site_kinds).chain(bands).chain(&self.program.values).map(String::as_str)
    }

    /// Takes the next word if it is `word`, in any letter case.
    pub fn takes(&mut self, word: &str) -> bool {
        self.words.pop_if(|next| next.eq_ignore_ascii_case(word)).is_some()
    }

    /// Takes the `not` of `is not`. With no name after it, it is a name itself.
    pub fn take_negation(&mut self) {
        let Some(word) = self.words.pop_if(|next| next.eq_ignore_ascii_case("not")) else { return };
        if self.is_at_end_of_term() {
            self.words.push(word);
        } else {
            self.negated = !self.negated;
        }
    }

    pub fn expect(&mut self, word: &str) -> Result<(), String> {
        if self.takes(word) { Ok(()) } else { Err(format!("\"{word}\" is missing")) }
    }

    pub fn is_at_end_of_term(&self) -> bool {
        let joins = |word: &str| word.eq_ignore_ascii_case("and") || word.eq_ignore_ascii_case("or");
        match self.words[..] {
            [] | [.., "and" | "or"] => true,
            // A good may be called "Or".
            [.., after, next] => joins(next) && !joins(after),
            [_] => false,
        }
    }

    /// The name of a job or a good. One that is not in quotes takes the letter case that the behaviour has it in.
    pub fn name(&mut self, wanted: &str) -> Result<Name, String> {
        let (typed, word) = (self.words.last().copied(), self.word(wanted)?);
        let behavior = self.behavior;
        let known = || behavior.states.iter().map(|state| &state.good).chain([&behavior.job]);
        let is_exact = typed != Some(word) || known().any(|name| name == word);
        let alike = known().find(|name| !is_exact && name.to_lowercase() == word.to_lowercase());
        self.names.add(alike.map_or(word, String::as_str)).map_err(|error| error.to_string())
    }

    /// A number from 0 to `most`.
    pub fn number(&mut self, most: f64) -> Result<f64, String> {
        number_within(self.word("a number")?, most)
    }

    /// Takes the next word if it names one of an agent's own sites.
    pub fn place(&mut self) -> Option<Place> {
        let places = [("site", Place::Nearest), ("home", Place::Home), ("workplace", Place::Workplace)];
        places.into_iter().find(|(word, _)| self.takes(word)).map(|(_, place)| place)
    }

    /// Whether the next word names a kind of site, as "Home" may. In lower case that word is an agent's own site.
    pub fn is_at_kind(&self) -> bool {
        let is_kind = |word: &str| self.behavior.site_kinds.iter().any(|kind| kind == word);
        self.words.last().is_some_and(|word| is_kind(word) && word.contains(char::is_uppercase))
    }

    pub fn is_at_comparison(&self) -> bool {
        self.words.last().is_some_and(|word| word.starts_with(['<', '>', '=', '!']))
    }

    /// If a comparison with a need or a field comes next, this gives that and leaves a comparison with 0.
    pub fn take_compared_value(&mut self) -> Option<usize> {
        let place = self.words.len().checked_sub(2).filter(|&place| self.words[place].parse::<f64>().is_err())?;
        let value = self.program.values.iter().position(|name| name == unquoted(self.words[place]))?;
        self.words[place] = "0";
        Some(value)
    }

    /// A comparison with a number. `!=` negates the term.
    pub fn span(&mut self) -> Result<Span, String> {
        let sign = self.word("a comparison")?;
        let word = self.word("a number")?;
        let number = word.parse().ok().filter(|number: &f64| number.is_finite());
        let number = number.ok_or_else(|| format!("\"{word}\" is not a number"))?;
        self.negated ^= sign == "!=";
        match sign {
            "<" => Ok(Span(f64::MIN, number.next_down())),
            "<=" => Ok(Span(f64::MIN, number)),
            ">" => Ok(Span(number.next_up(), f64::MAX)),
            ">=" => Ok(Span(number, f64::MAX)),
            "==" | "=" | "!=" => Ok(Span(number, number)),
            _ => Err(format!("\"{sign}\" is not a comparison; use <, <=, >, >=, == or !=")),
        }
    }
}

pub(super) fn number_within(word: &str, most: f64) -> Result<f64, String> {
    word.parse()
        .ok()
        .filter(|number| (0.0..=most).contains(number))
        .ok_or_else(|| format!("\"{word}\" is not a number from 0 to {most}"))
}
