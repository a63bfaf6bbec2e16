//! A set that forgets its oldest members.

use std::borrow::Borrow;
use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

/// Holds the `LIMIT` values that were added last.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Recent<T, const LIMIT: usize>(VecDeque<T>);

impl<T: PartialEq, const LIMIT: usize> Recent<T, LIMIT> {
    pub fn add(&mut self, value: T) {
        self.remove(&value);
        if self.0.len() >= LIMIT {
            self.0.pop_front();
        }
        self.0.push_back(value);
    }

    /// Returns true if the value was there.
    pub fn remove(&mut self, value: &T) -> bool {
        let position = self.0.iter().position(|held| held == value);
        position.and_then(|position| self.0.remove(position)).is_some()
    }

    pub fn contains<Q: PartialEq + ?Sized>(&self, value: &Q) -> bool
    where
        T: Borrow<Q>,
    {
        self.0.iter().any(|held| held.borrow() == value)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }
}
