//! Reading a condition: terms joined by `and`, in alternatives joined by `or`, each perhaps after `not`.

use super::values::Value;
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
            Some("and") => {}
            Some("or") => alternatives.push(std::mem::take(&mut terms)),
            Some(other) => return Err(format!("\"{other}\" follows a whole term; join terms with \"and\" or \"or\"")),
            None => goes_on = false,
        }
    }
    alternatives.push(terms);
    Ok(alternatives)
}

/// Cuts `text` at spaces and round comparisons. A word in quotes keeps them.
fn split(text: &str) -> Result<Vec<&str>, String> {
    let is_sign = |letter| "<>=!".contains(letter);
    let mut words = Vec::new();
    let mut rest = text.trim();
    while let Some(first) = rest.chars().next() {
        let end = match first {
            '"' => rest[1..].find('"').ok_or("a quote is never closed")? + 2,
            _ => rest
                .find(|letter: char| letter.is_whitespace() || is_sign(letter) != is_sign(first))
                .unwrap_or(rest.len()),
        };
        words.push(&rest[..end]);
        rest = rest[end..].trim_start();
    }
    Ok(words)
}

impl<'a> Parser<'a> {
    fn term(&mut self) -> Result<Term, String> {
        self.negated = self.takes("not");
        let word = self.word("a term")?;
        let is_value = self.program.values.iter().any(|name| name == word);
        let parsed = if is_value { None } else { Test::parse(word, self) };
        let test = parsed.unwrap_or_else(|| Value::parse(word, self))?;
        Ok(Term { test, negated: self.negated })
    }

    /// The next word. `wanted` says what it should be, for the error if there is none.
    pub fn word(&mut self, wanted: &str) -> Result<&'a str, String> {
        Ok(self.words.pop().ok_or_else(|| format!("it ends where {wanted} should come"))?.trim_matches('"'))
    }

    /// Takes the next word if it is `word`.
    pub fn takes(&mut self, word: &str) -> bool {
        self.words.pop_if(|next| *next == word).is_some()
    }

    pub fn expect(&mut self, word: &str) -> Result<(), String> {
        if self.takes(word) { Ok(()) } else { Err(format!("\"{word}\" is missing")) }
    }

    pub fn is_at_end_of_term(&self) -> bool {
        matches!(self.words.last(), None | Some(&"and" | &"or"))
    }

    pub fn name(&mut self, wanted: &str) -> Result<Name, String> {
        let word = self.word(wanted)?;
        self.names.add(word).map_err(|error| error.to_string())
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
