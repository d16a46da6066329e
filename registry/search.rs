//! Finding packs by words. `site/site.js` ranks in the same way, and a browser test compares the two.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::Pack;

/// Every client downloads them with the index.
const MAX_README_WORDS: usize = 1000;
const MAX_WORD_BYTES: usize = 40;

/// What finds a pack, besides its name and description.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    #[serde(default)]
    pub(crate) keywords: String,
    /// Each word once.
    #[serde(default)]
    pub(crate) readme: String,
}

impl Terms {
    pub fn of(pack: &Pack) -> Self {
        let list = |text: &str| {
            let mut seen = HashSet::new();
            let new = words(text)
                .filter(|word| word.len() <= MAX_WORD_BYTES && seen.insert(word.clone()));
            new.take(MAX_README_WORDS).collect::<Vec<_>>().join(" ")
        };
        let readme = pack.readme().map(String::from_utf8_lossy);
        Self {
            keywords: list(&pack.manifest().keywords.join(" ")),
            readme: list(&readme.unwrap_or_default()),
        }
    }
}

pub struct Listing<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub terms: &'a Terms,
}

impl Listing<'_> {
    /// By the most telling place that has the word, or one that starts with it.
    fn weight(&self, word: &str) -> f64 {
        let Terms { keywords, readme } = self.terms;
        let places = [
            (self.name, 8.0),
            (keywords, 6.0),
            (self.description, 4.0),
            (readme, 1.0),
        ];
        let has = |text| words(text).any(|own| own.starts_with(word));
        places
            .into_iter()
            .find(|(text, _)| has(text))
            .map_or(0.0, |(_, weight)| weight)
    }
}

/// In lower case and in the singular.
fn words(text: &str) -> impl Iterator<Item = String> {
    let parts = text.split(|letter: char| !letter.is_alphanumeric());
    parts.filter(|part| !part.is_empty()).map(|part| {
        let word = part.to_lowercase();
        let ends =
            |endings: &[&str]| word.len() > 3 && endings.iter().any(|end| word.ends_with(end));
        match word.len() {
            length if ends(&["ies"]) => format!("{}y", &word[..length - 3]),
            length if ends(&["ches", "shes", "sses", "xes"]) => word[..length - 2].to_owned(),
            length if ends(&["s"]) && !ends(&["ss"]) => word[..length - 1].to_owned(),
            _ => word,
        }
    })
}

/// The places in `listings` of those that match, best first.
///
/// Someone who types part of a pack's name gets only what has that very text. Otherwise any word
/// counts, and counts for more the fewer packs have it.
pub fn rank(query: &str, listings: &[Listing]) -> Vec<usize> {
    let text = query.trim().to_lowercase();
    let places = 0..listings.len();
    if listings.iter().any(|listing| listing.name.contains(&text)) {
        let has_text = |listing: &Listing| {
            listing.name.contains(&text) || listing.description.to_lowercase().contains(&text)
        };
        return places.filter(|&place| has_text(&listings[place])).collect();
    }
    let whole = |listing: &Listing| f64::from(listing.description.to_lowercase().contains(&text));
    let mut scores: Vec<_> = listings.iter().map(whole).collect();
    for word in words(query) {
        let weights: Vec<_> = listings
            .iter()
            .map(|listing| listing.weight(&word))
            .collect();
        let holders: f64 = weights.iter().map(|weight| weight.min(1.0)).sum();
        for (score, weight) in scores.iter_mut().zip(weights) {
            *score += weight / holders.max(1.0);
        }
    }
    let mut found: Vec<_> = places.filter(|&place| scores[place] > 0.0).collect();
    found.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    found
}
