//! The project's other tests, which are listed and read only when a finding depends on them.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::Edit;
use super::cases::{self, TestFile};
use super::role::{language_of_tests, stem};
use super::source::Language;

/// How many test files are read on behalf of one changed file, and on behalf of all.
const NEIGHBOURS: usize = 30;
const MAX_READ: usize = 300;

pub(super) struct Project<'a> {
    edits: &'a [Edit],
    list: &'a dyn Fn() -> Vec<String>,
    read: &'a dyn Fn(&str) -> Option<String>,
    listed: OnceCell<Vec<String>>,
    /// Those of the tests in the edited files.
    earlier_names: OnceCell<HashSet<String>>,
    files: RefCell<HashMap<String, Rc<TestFile>>>,
}

impl<'a> Project<'a> {
    /// `list` gives the paths of all test files, and `read` the text of one of them.
    pub fn new(
        edits: &'a [Edit],
        list: &'a dyn Fn() -> Vec<String>,
        read: &'a dyn Fn(&str) -> Option<String>,
    ) -> Self {
        Self {
            edits,
            list,
            read,
            listed: OnceCell::new(),
            earlier_names: OnceCell::new(),
            files: RefCell::default(),
        }
    }

    pub fn test_files(&self) -> &[String] {
        self.listed.get_or_init(self.list)
    }

    /// The test files that are closest to a path by name and folder, as they were before the edits.
    pub fn tests_near(&self, path: &str) -> Vec<Rc<TestFile>> {
        self.near(path)
            .filter_map(|path| self.earlier(path))
            .collect()
    }

    /// Those of them that no edit touched.
    pub fn unchanged_tests_near(&self, path: &str) -> Vec<Rc<TestFile>> {
        let unchanged = self.near(path).filter(|path| self.edit(path).is_none());
        unchanged.filter_map(|path| self.earlier(path)).collect()
    }

    /// Whether a file has no test that was there before the edits, in it or in another.
    pub fn has_only_new_tests(&self, path: &str) -> bool {
        let names = |path: &str, text: &str| {
            let cases = language_of_tests(path).map(|language| cases::read(text, language).cases);
            cases.into_iter().flatten().map(|case| case.name)
        };
        let Some(edit) = self.edit(path).filter(|edit| edit.before.is_empty()) else {
            // One that is named for tests may inherit them all.
            let is_named = ["test", "spec"]
                .iter()
                .any(|it| stem(path).to_lowercase().contains(it));
            return !is_named && self.earlier(path).is_some_and(|it| it.cases.is_empty());
        };
        let earlier = || {
            self.edits
                .iter()
                .flat_map(|it| names(&it.path, &it.before))
                .collect()
        };
        let earlier = self.earlier_names.get_or_init(earlier);
        names(path, &edit.after).all(|name| !earlier.contains(&name))
    }

    fn near(&self, path: &str) -> impl Iterator<Item = &String> {
        let is_akin = |other: &&String| Language::of(other) == Language::of(path);
        let mut near: Vec<_> = self.test_files().iter().filter(is_akin).collect();
        near.sort_by_cached_key(|other| {
            let shared = other.bytes().zip(path.bytes()).take_while(|(a, b)| a == b);
            std::cmp::Reverse((stem(other).contains(stem(path)), shared.count()))
        });
        near.into_iter().take(NEIGHBOURS)
    }

    fn edit(&self, path: &str) -> Option<&Edit> {
        self.edits.iter().find(|edit| edit.path == path)
    }

    fn earlier(&self, path: &str) -> Option<Rc<TestFile>> {
        let mut files = self.files.borrow_mut();
        if !files.contains_key(path) && files.len() < MAX_READ {
            let text = self.edit(path).map(|edit| edit.before.clone());
            let text = text.or_else(|| (self.read)(path))?;
            let file = cases::read(&text, language_of_tests(path)?);
            files.insert(path.to_owned(), Rc::new(file));
        }
        files.get(path).cloned()
    }
}
