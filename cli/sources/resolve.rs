//! Choosing one version of each pack, breadth first and with no backtracking.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use anyhow::ensure;
use hookpack_packs::Builtin;
use hookpack_registry::{Pack, PackName, Run};
use semver::{Version, VersionReq};

use super::{Chosen, HOOKPACK_VERSION, Offer, Source, Sources, needs_newer};
use crate::output::{self, failure};
use crate::project::lock::{Lock, Locked, Origin};

/// Somebody's need of a pack.
#[derive(Clone)]
pub struct Want<'a> {
    pub name: PackName,
    pub version: VersionReq,
    pub source: Source<'a>,
    /// The pack that depends on it; `None` for the user.
    pub by: Option<PackName>,
}

impl Want<'_> {
    fn describe(&self) -> String {
        let who = self.by.as_ref().map_or("your manifest", PackName::as_str);
        format!(
            "{who} needs {} {} ({})",
            self.name, self.version, self.source
        )
    }
}

/// How far the lock binds.
#[derive(Default)]
pub struct Policy {
    /// Anything that the lock does not settle is an error.
    pub frozen: bool,
    /// Packs to choose afresh.
    pub upgrade: BTreeSet<PackName>,
    /// Packs that keep their locked version, but only after a look at the index.
    pub recheck: BTreeSet<PackName>,
}

/// The wanted packs and their dependencies, fetched and verified, in order of name.
/// The `unsigned` packs have already been fetched. What they depend on comes from its usual source.
pub fn resolve<'a>(
    wants: Vec<Want<'a>>,
    unsigned: Vec<Chosen>,
    sources: &'a Sources,
    lock: &Lock,
    policy: &Policy,
) -> anyhow::Result<Vec<Chosen>> {
    let mut queue = VecDeque::from(wants);
    for made in &unsigned {
        check_runs_here(&made.pack)?;
        queue.extend(needs_of(&made.pack, |name| sources.usual_for(name)));
    }
    let mut chosen: BTreeMap<PackName, (Want, Chosen)> = BTreeMap::new();
    while let Some(want) = queue.pop_front() {
        if let Some(made) = unsigned.iter().find(|made| *made.name() == want.name) {
            let version = &made.pack.manifest().version;
            ensure!(
                want.version.matches(version),
                "{}, but it is {version}",
                want.describe()
            );
            continue;
        }
        if let Some((first, made)) = chosen.get(&want.name) {
            if first.source.key() != want.source.key()
                || !want.version.matches(&made.pack.manifest().version)
            {
                return Err(conflict(first, &want));
            }
            continue;
        }
        let others: Vec<_> = queue
            .iter()
            .filter(|other| other.name == want.name)
            .collect();
        let made = choose(&want, &others, lock.packs.get(&want.name), policy)?;
        check_runs_here(&made.pack)?;
        queue.extend(needs_of(&made.pack, |_| want.source));
        chosen.insert(want.name.clone(), (want, made));
    }
    let mut all: Vec<Chosen> = chosen
        .into_values()
        .map(|(_, made)| made)
        .chain(unsigned)
        .collect();
    all.sort_by(|a, b| a.name().cmp(b.name()));
    Ok(all)
}

fn needs_of<'a>(pack: &Pack, source: impl Fn(&PackName) -> Source<'a>) -> Vec<Want<'a>> {
    let want = |(name, version): (&PackName, &VersionReq)| Want {
        name: name.clone(),
        version: version.clone(),
        source: source(name),
        by: Some(pack.manifest().name.clone()),
    };
    pack.manifest().dependencies.iter().map(want).collect()
}

fn choose(
    want: &Want,
    others: &[&Want],
    locked: Option<&Locked>,
    policy: &Policy,
) -> anyhow::Result<Chosen> {
    let suits_all = |version: &Version| {
        others
            .iter()
            .chain([&want])
            .all(|want| want.version.matches(version))
    };
    let locked = locked.filter(|locked| {
        locked.origin.location().is_none() && locked.origin.key() == want.source.key()
    });
    if let Some(locked) = locked.filter(|locked| locked.origin == Origin::BuiltIn) {
        // Whatever is asked for, an older binary never lowers the team's minimum.
        super::builtin_at_least(&want.name, &locked.version)?;
    }
    let binding = locked.filter(|locked| suits_all(&locked.version));
    if let Some(locked) = binding.filter(|_| !policy.upgrade.contains(&want.name)) {
        if policy.recheck.contains(&want.name) && locked.origin != Origin::BuiltIn {
            recheck(want, locked)?;
        }
        return from_lock(want, locked);
    }
    if policy.frozen {
        return Err(failure(
            format!(
                "{}, which the lock does not have, and --locked forbids changing it",
                want.describe()
            ),
            "run `hookpack install` without --locked, and commit the result",
        ));
    }
    let offers = want.source.offers(&want.name)?;
    let usable = |offer: &&Offer| !offer.yanked && offer.runs_here();
    let best = offers
        .iter()
        .filter(usable)
        .rfind(|offer| suits_all(&offer.version));
    if let Some(locked) =
        binding.filter(|locked| best.is_none() && locked.origin != Origin::BuiltIn)
    {
        recheck(want, locked)?;
        return from_lock(want, locked);
    }
    let best = best.ok_or_else(|| {
        let own: Vec<_> = offers
            .iter()
            .filter(usable)
            .filter(|offer| want.version.matches(&offer.version))
            .collect();
        let rules_out_all = |other: &&&Want| {
            !own.iter()
                .any(|offer| other.version.matches(&offer.version))
        };
        match others.iter().find(rules_out_all).or(others.last()) {
            Some(other) if !own.is_empty() => conflict(want, other),
            _ => nothing_fits(want, &offers),
        }
    })?;
    if let Some(newest) = offers
        .iter()
        .rfind(|offer| !offer.yanked && suits_all(&offer.version))
    {
        newest.warn_if_too_new(&want.name);
    }
    let (pack, origin) = want.source.fetch(&want.name, best)?;
    Ok(Chosen {
        pack,
        origin,
        was_locked: false,
    })
}

fn from_lock(want: &Want, locked: &Locked) -> anyhow::Result<Chosen> {
    let name = &want.name;
    let (pack, origin) = match locked.origin.sha256() {
        None => (
            super::builtin_at_least(name, &locked.version)?,
            Origin::BuiltIn,
        ),
        Some(sha256) => want
            .source
            .fetch_exact(name, &locked.version, Some((sha256, None)))?,
    };
    let version = &pack.manifest().version;
    if !want.version.matches(version) {
        return Err(nothing_fits(want, &want.source.offers(name)?));
    }
    Ok(Chosen {
        pack,
        origin,
        was_locked: true,
    })
}

fn recheck(want: &Want, locked: &Locked) -> anyhow::Result<()> {
    let (name, version) = (&want.name, &locked.version);
    let offers = want.source.offers(name)?;
    let Some(offer) = offers.iter().find(|offer| offer.version == *version) else {
        return Ok(());
    };
    if !matches!((&locked.origin, offer.archive), (Origin::Registry { sha256, .. }, Some((listed, _))) if *sha256 == listed)
    {
        return Err(failure(
            format!(
                "the lock and the registry {} have different SHA-256 digests for {name} {version}",
                want.source
            ),
            "a release never changes, so one of them was altered; restore the lock from git, or ask the publisher",
        ));
    }
    if offer.yanked {
        output::warning(format!(
            "{name} {version} is yanked; `hookpack upgrade {name}` moves off it if another release fits"
        ));
    }
    Ok(())
}

fn check_runs_here(pack: &Pack) -> anyhow::Result<()> {
    let manifest = pack.manifest();
    let message = match (&manifest.requires, &manifest.run) {
        (Some(requires), _) if !requires.matches(&HOOKPACK_VERSION) => {
            needs_newer(&manifest.name, &manifest.version, requires)
        }
        (_, Some(Run::Builtin(code))) if Builtin::named(code.as_str()).is_none() => {
            format!(
                "{} runs the built-in {code}, which this hookpack does not have",
                manifest.name
            )
        }
        _ => return Ok(()),
    };
    Err(failure(message, "upgrade hookpack"))
}

fn nothing_fits(want: &Want, offers: &[Offer]) -> anyhow::Error {
    let name = &want.name;
    if offers.is_empty() {
        let error = want.source.lacks(name);
        return if want.by.is_some() {
            error.context(want.describe())
        } else {
            error
        };
    }
    let fitting = || {
        offers
            .iter()
            .rev()
            .filter(|offer| want.version.matches(&offer.version))
    };
    if let Some((offer, requires)) = fitting()
        .find(|offer| !offer.yanked)
        .and_then(|offer| Some((offer, offer.requires.as_ref()?)))
    {
        return failure(
            needs_newer(name, &offer.version, requires),
            "upgrade hookpack, or ask for an older version of the pack",
        );
    }
    let live: Vec<_> = offers
        .iter()
        .rev()
        .filter(|offer| !offer.yanked)
        .take(8)
        .map(|offer| offer.version.to_string())
        .collect();
    let hint = match (want.source, live.first()) {
        (Source::BuiltIn, Some(own)) => format!(
            "this hookpack has {own} built in; upgrade hookpack, or run `hookpack install {name}@{own}`"
        ),
        (_, Some(newest)) => format!(
            "there is {}; for the newest, run `hookpack install {name}@{newest}`",
            live.join(", ")
        ),
        (_, None) => "every release is yanked; ask the publisher".to_owned(),
    };
    match fitting().next() {
        Some(offer) => failure(
            format!(
                "{name} {} is yanked, and installs only from a lock",
                offer.version
            ),
            hint,
        ),
        None => failure(
            format!(
                "no version of {name} matches {} ({})",
                want.version, want.source
            ),
            hint,
        ),
    }
}

fn conflict(first: &Want, second: &Want) -> anyhow::Error {
    failure(
        format!(
            "conflict over {}: {}, but {}",
            first.name,
            first.describe(),
            second.describe()
        ),
        format!(
            "a scope holds one version of each pack, from one source. Run `hookpack upgrade`, pin one that suits both with `hookpack install {}@VERSION`, or uninstall one of them",
            first.name
        ),
    )
}
