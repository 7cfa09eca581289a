//! The names that a game gives to kinds of site, goods and jobs, each stored once.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Invalid, require};

const MAX_NAMES: usize = 16_384;
const MAX_BYTES: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub(crate) struct Name(pub u16);

impl Name {
    /// The empty name.
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Names {
    texts: Vec<String>,
    numbers: BTreeMap<String, Name>,
}

impl Default for Names {
    fn default() -> Self {
        Self { texts: vec![String::new()], numbers: BTreeMap::from([(String::new(), Name::NONE)]) }
    }
}

pub(crate) fn check_name(text: &str) -> Result<(), Error> {
    crate::error::check("the length of a name", text.len() as f64, 0.0, MAX_BYTES as f64)
}

impl Names {
    pub fn find(&self, text: &str) -> Option<Name> {
        self.numbers.get(text).copied()
    }

    pub fn add(&mut self, text: &str) -> Result<Name, Error> {
        if let Some(name) = self.find(text) {
            return Ok(name);
        }
        check_name(text)?;
        if self.texts.len() == MAX_NAMES {
            return Err(Error::TooMany { what: "names of kinds, goods and jobs", limit: MAX_NAMES });
        }
        let name = Name(self.texts.len() as u16);
        self.texts.push(text.to_owned());
        self.numbers.insert(text.to_owned(), name);
        Ok(name)
    }

    pub fn text(&self, name: Name) -> &str {
        &self.texts[usize::from(name.0)]
    }

    /// Whether `name` has a text.
    pub fn contains(&self, name: Name) -> bool {
        usize::from(name.0) < self.texts.len()
    }

    pub fn validate(&self) -> Result<(), Invalid> {
        require(self.texts.len() <= MAX_NAMES, "the names are within their limit")?;
        require(self.texts.first().is_some_and(String::is_empty), "the first name is empty")?;
        require(self.numbers.len() == self.texts.len(), "every name has a number")?;
        for (text, name) in &self.numbers {
            require(text.len() <= MAX_BYTES, "a name is not too long")?;
            require(self.texts.get(usize::from(name.0)) == Some(text), "a name's number leads to its text")?;
        }
        Ok(())
    }
}
