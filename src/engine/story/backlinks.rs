//! The notes that link to a note.

use std::cmp::Reverse;

use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::link;
use crate::markdown::words::name_key;
use crate::model::{Kind, reference};
use crate::search::Row;
use crate::search::proper_names::terms::link_key;

impl<'a> View<'a> {
    /// The notes that link to `target`, or name it in a property, in the parts that this audience sees. The
    /// latest sessions come first. Each is opened only when the iterator reaches it.
    pub fn backlinks<'s>(&'s self, target: &'s Record) -> impl Iterator<Item = &'a Row> + 's {
        let mut rows = Vec::new();
        if let Some(row) = self.row(&target.path) {
            let may_refer = row.referrer_test(true);
            rows.extend(self.rows().filter(|other| other.path != row.path && may_refer(other)));
        }
        rows.sort_by_cached_key(|row| (Reverse(self.sessions().number_of(&row.path)), &row.path));
        rows.into_iter().filter(|row| self.record(&row.path).is_some_and(|note| self.links_to(&note, target)))
    }

    fn links_to(&self, note: &Record, target: &Record) -> bool {
        let is_target = |row: Option<&Row>| row.is_some_and(|row| row.path == target.path);
        let mut references = Vec::new();
        note.fields.iter().for_each(|(key, value)| reference::collect_nested(key, value, &mut references));
        // Following an alias would tell a character whose alias it is.
        let may_follow = |written: &str| {
            self.character().is_none()
                || [target.id(), &target.name].iter().any(|name| link_key(written) == name_key(name))
        };
        references.iter().any(|reference| {
            may_follow(&reference.target) && is_target(self.follow(note, reference, Kind::ANY))
        }) || link::find(&note.body)
            .iter()
            .any(|link| may_follow(&link.target) && is_target(self.follow_link(&note.path, &link.target)))
    }
}
