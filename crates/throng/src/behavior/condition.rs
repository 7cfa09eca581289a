//! Reading a condition: terms joined by `and`, in alternatives joined by `or`, each perhaps after `not`.

use serde::{Deserialize, Serialize};

use super::program::{Program, position};
use super::{Behavior, Place};
use crate::names::{Name, Names};
use crate::time::{DAY, Millis, millis};

const MAX_LENGTH: usize = 1024;
const MAX_WORDS: usize = 64;
/// The words that start a term, or join terms. No need or field can have one as its name.
pub(super) const RESERVED: [&str; 21] = [
    "and", "or", "not", "time", "after", "arrived", "done", "failed", "health", "target", "job", "carrying", "carried",
    "stock", "chance", "told", "at", "has", "enemy", "fighting", "attacked",
];

/// The numbers from one to another, both included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Span(pub f64, pub f64);

impl Span {
    pub fn holds(self, value: f64) -> bool {
        self.0 <= value && value <= self.1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Test {
    /// A need or a field, by its place among an agent's values.
    Value(usize, Span),
    Health(Span),
    Carried(Span),
    /// From one time of day up to another.
    Time(Millis, Millis),
    /// Since the state was entered, in seconds or on the game's clock.
    AfterSeconds(f32),
    After(Millis),
    Arrived,
    Done,
    Failed,
    TargetWithin(f32),
    /// A hostile target or agent.
    EnemyWithin(f32),
    Fighting,
    /// It has been hit in the last few seconds.
    Attacked,
    Job(Name),
    /// This good, or with none any.
    Carrying(Name),
    /// A good at one of the agent's own sites.
    Stock(Name, Place, Span),
    /// A good at any site of a kind, from this much on.
    Supply(Name, Name, f64),
    /// Rolled once each time that the state is entered.
    Chance(f32),
    Told(usize),
    At(Place),
    Has(Place),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Term {
    pub test: Test,
    pub negated: bool,
}

pub(super) struct Reader<'a> {
    pub behavior: &'a Behavior,
    pub program: &'a mut Program,
    pub names: &'a mut Names,
    /// What is left, the next last.
    pub words: Vec<&'a str>,
}

/// Cuts `text` at spaces and round comparisons. A word in quotes keeps them.
fn split(text: &str) -> Result<Vec<&str>, String> {
    let (is_sign, mut words, mut rest) = (|letter| "<>=!".contains(letter), Vec::new(), text.trim());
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

impl<'a> Reader<'a> {
    /// The alternatives of `text`.
    pub fn read(&mut self, text: &'a str) -> Result<Vec<Vec<Term>>, String> {
        if text.len() > MAX_LENGTH {
            return Err(format!("the condition is over {MAX_LENGTH} bytes long; use several transitions"));
        }
        self.words = split(text)?.into_iter().rev().collect();
        let mut alternatives = vec![Vec::new()];
        let mut goes_on = !self.words.is_empty();
        while goes_on {
            let term = self.term()?;
            alternatives.last_mut().into_iter().for_each(|terms| terms.push(term));
            match self.words.pop() {
                Some("and") => {}
                Some("or") => alternatives.push(Vec::new()),
                Some(other) => {
                    return Err(format!("\"{other}\" follows a whole term; join terms with \"and\" or \"or\""));
                }
                None => goes_on = false,
            }
        }
        Ok(alternatives)
    }

    fn word(&mut self, wanted: &str) -> Result<&'a str, String> {
        Ok(self.words.pop().ok_or_else(|| format!("it ends where {wanted} should come"))?.trim_matches('"'))
    }

    fn takes(&mut self, word: &str) -> bool {
        self.words.pop_if(|next| *next == word).is_some()
    }

    fn expect(&mut self, word: &str) -> Result<(), String> {
        self.takes(word).then_some(()).ok_or_else(|| format!("\"{word}\" is missing"))
    }

    fn name(&mut self, wanted: &str) -> Result<Name, String> {
        let word = self.word(wanted)?;
        self.names.add(word).map_err(|error| error.to_string())
    }

    fn number(&mut self, most: f64) -> Result<f64, String> {
        let word = self.word("a number")?;
        within(word, most)
    }

    fn place(&mut self) -> Option<Place> {
        let places = [("site", Place::Nearest), ("home", Place::Home), ("workplace", Place::Workplace)];
        places.into_iter().find(|place| self.takes(place.0)).map(|place| place.1)
    }

    /// A comparison with a number, and whether it is to be negated.
    fn span(&mut self) -> Result<(Span, bool), String> {
        let (sign, word) = (self.word("a comparison")?, self.word("a number")?);
        let number = word
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
            .ok_or_else(|| format!("\"{word}\" is not a number"))?;
        let span = match sign {
            "<" => Span(f64::MIN, number.next_down()),
            "<=" => Span(f64::MIN, number),
            ">" => Span(number.next_up(), f64::MAX),
            ">=" => Span(number, f64::MAX),
            "==" | "=" | "!=" => Span(number, number),
            _ => return Err(format!("\"{sign}\" is not a comparison; use <, <=, >, >=, == or !=")),
        };
        Ok((span, sign == "!="))
    }

    fn term(&mut self) -> Result<Term, String> {
        let mut negated = self.takes("not");
        let mut span = |reader: &mut Self| reader.span().map(|(span, opposite)| (span, negated ^= opposite).0);
        let own = "it must be followed by home, workplace or site";
        let test = match self.word("a term")? {
            "arrived" => Test::Arrived,
            "done" => Test::Done,
            "failed" => Test::Failed,
            "health" => Test::Health(span(self)?),
            "carried" => Test::Carried(span(self)?),
            "time" => self.time()?,
            "after" => self.after()?,
            "chance" => Test::Chance(self.number(1.0)? as f32),
            "at" => Test::At(self.place().ok_or(own)?),
            "has" => Test::Has(self.place().ok_or(own)?),
            "target" => self.expect("within").and_then(|()| Ok(Test::TargetWithin(self.number(1e6)? as f32)))?,
            "enemy" => self.expect("within").and_then(|()| Ok(Test::EnemyWithin(self.number(1000.0)? as f32)))?,
            "fighting" => Test::Fighting,
            "attacked" => Test::Attacked,
            "job" => self.expect("is").and_then(|()| self.name("a job")).map(Test::Job)?,
            "carrying" if matches!(self.words.last(), None | Some(&"and" | &"or")) => Test::Carrying(Name::NONE),
            "carrying" => Test::Carrying(self.name("a good")?),
            "told" => self.told()?,
            "stock" => {
                let good = self.name("a good")?;
                self.expect("in")?;
                match self.place() {
                    Some(place) => Test::Stock(good, place, span(self)?),
                    None => {
                        let kind = self.word("a kind of site")?;
                        position("site kind", kind, &self.behavior.site_kinds).map_err(|error| error.to_string())?;
                        let kind = self.names.add(kind).map_err(|error| error.to_string())?;
                        match span(self)? {
                            Span(least, f64::MAX) => Test::Supply(good, kind, least),
                            _ => {
                                return Err(
                                    "the stock in a kind of site takes > or >=; put \"not\" before it for the opposite"
                                        .into(),
                                );
                            }
                        }
                    }
                }
            }
            name => {
                let value = position("need or field", name, &self.program.values).map_err(|error| error.to_string())?;
                match self.takes("is") {
                    true => Test::Value(
                        value,
                        self.word("a band")
                            .and_then(|band| self.program.band(value, band).map_err(|error| error.to_string()))?,
                    ),
                    false => Test::Value(value, span(self)?),
                }
            }
        };
        Ok(Term { test, negated })
    }

    fn told(&mut self) -> Result<Test, String> {
        let (word, words) = (self.word("a word")?, &mut self.program.words);
        let number = words.iter().position(|known| known == word).unwrap_or(words.len());
        words.extend((number == words.len()).then(|| word.to_owned()));
        (number < MAX_WORDS)
            .then_some(Test::Told(number))
            .ok_or_else(|| format!("a behaviour can listen for {MAX_WORDS} words at most"))
    }

    fn time(&mut self) -> Result<Test, String> {
        let moment = |text: &str| {
            let (hour, minute) = text.split_once(':').unwrap_or((text, "0"));
            Some(millis(within(hour, 24.0).ok()? + within(minute, 59.0).ok()? / 60.0)).filter(|&time| time <= DAY)
        };
        let word = self.word("two times")?;
        let times = word.split_once(['-', '–']).and_then(|(from, to)| Some((moment(from)?, moment(to)?)));
        let (from, to) = times
            .filter(|(from, to)| from != to)
            .ok_or_else(|| format!("\"{word}\" is not a stretch of time such as 22:00-07:00"))?;
        Ok(Test::Time(from % DAY, to % DAY))
    }

    fn after(&mut self) -> Result<Test, String> {
        let word = self.word("a time")?;
        let number = word.trim_end_matches(char::is_alphabetic);
        match (within(number, 1e6)?, if number == word { self.word("s, min or h")? } else { &word[number.len()..] }) {
            (seconds, "s") => Ok(Test::AfterSeconds(seconds as f32)),
            (minutes, "min") => Ok(Test::After(millis(minutes / 60.0))),
            (hours, "h") => Ok(Test::After(millis(hours))),
            _ => Err(format!("\"{word}\" has no unit; use s for seconds, or min or h on the game's clock")),
        }
    }
}

fn within(word: &str, most: f64) -> Result<f64, String> {
    word.parse()
        .ok()
        .filter(|number| (0.0..=most).contains(number))
        .ok_or_else(|| format!("\"{word}\" is not a number from 0 to {most}"))
}
