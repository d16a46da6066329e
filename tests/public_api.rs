//! The libraries' API as released. If this file stops compiling, so does somebody's program.
#![expect(clippy::type_complexity, reason = "spelling the types out is the test")]

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;

use anyhow::Result;
use hookpack_packs::protocol::vocabulary::{self, Matched};
use hookpack_packs::protocol::{
    Event, Home, MAX_PAYLOAD, Outcome, PayloadError, Reply, Scope, StateDir, Stored, hook_root,
    project_root, sample,
};
use hookpack_packs::{
    Builtin, ConfigFile, ConfigProblem, Context, EntryOptions, command_guard, evidence_gate, git,
    session_memory, text, verify_gate,
};
use hookpack_registry::{
    Client, Digest, Error, Hook, Index, KeyDir, KeyRole, License, LicenseKey, Pack, PackFile,
    PackManifest, PackName, Progress, PublicKey, Publisher, Refusal, RegistryUrl, Release, Run,
    Store, StoredPack,
};
use jiff::Timestamp;
use semver::{Version, VersionReq};
use serde::{Deserialize, Serialize};

/// Each item has to exist with this very type.
macro_rules! released {
    ($($item:expr => $kind:ty;)*) => { $(const _: $kind = $item;)* };
}

#[derive(Default, Serialize, Deserialize)]
struct Own;

impl Stored for Own {
    const NAME: &'static str = "own";
    const FORMAT: u32 = 1;
    const PRECIOUS: bool = false;
}

released! {
    Builtin::all => fn() -> &'static [Builtin];
    Builtin::named => fn(&str) -> Option<&'static Builtin>;
    Builtin::name => fn(&Builtin) -> &'static str;
    |it| it.files().collect() => fn(&Builtin) -> Vec<(&'static str, &'static str)>;
    Builtin::react => fn(&Builtin, &Event, &Context) -> Reply;
    Builtin::failed => fn(&Builtin, Option<&Event>, &str) -> Reply;
    Builtin::entry_options => fn(&Builtin, &ConfigFile, &str) -> EntryOptions;
    Builtin::config_problems => fn(&Builtin, &ConfigFile) -> Vec<ConfigProblem>;
    |it| (it.timeout, it.fail_closed) => fn(EntryOptions) -> (Option<u64>, bool);
    ConfigFile::new => fn(&str, PathBuf, String) -> ConfigFile;
    ConfigFile::default => fn() -> ConfigFile;
    ConfigFile::with_faults => fn(ConfigFile, Vec<String>) -> ConfigFile;
    ConfigProblem::to_string => fn(&ConfigProblem) -> String;
    Context::new => fn(&'static Builtin, Home, Scope, PathBuf, ConfigFile) -> Context;
    Context::clone => fn(&Context) -> Context;
    Context::with_release => fn(Context, PathBuf) -> Context;
    Context::builtin => fn(&Context) -> &'static Builtin;
    Context::root => fn(&Context) -> &Path;

    MAX_PAYLOAD => usize;
    [PayloadError::TooLarge, PayloadError::Malformed] => [PayloadError; 2];
    Event::parse => fn(&[u8]) -> Result<Event, PayloadError>;
    Event::subject => fn(&Event) -> Option<Cow<'_, str>>;
    |it| (it.name, it.session_id, it.cwd) => fn(Event) -> (String, String, PathBuf);
    Reply::silent => fn() -> Reply;
    Reply::could_not_run => fn(&str, &str) -> Reply;
    [Reply::block, Reply::deny, Reply::ask] => [fn(String) -> Reply; 3];
    [Reply::with_context, Reply::with_notice] => [fn(Reply, String) -> Reply; 2];
    Reply::with_outcome => fn(Reply, Outcome) -> Reply;
    Reply::outcome => fn(&Reply) -> Option<Outcome>;
    Reply::stops_agent => fn(&Reply) -> bool;
    Reply::explanation => fn(&Reply) -> Option<&str>;
    Reply::to_json => fn(&Reply, Option<&Event>) -> Option<String>;
    Reply::from_program => fn(&str, &Event, &Output) -> Reply;
    [Outcome::Passed, Outcome::Noted, Outcome::Asked, Outcome::Blocked] => [Outcome; 4];
    [Outcome::GaveUp, Outcome::LoweredBar, Outcome::CouldNotRun] => [Outcome; 3];

    Home::from_env => fn() -> Result<Home>;
    [Home::user_dir, Home::client_dir] => [fn(&Home) -> &Path; 2];
    Home::start_dir => fn(&Home) -> Option<&Path>;
    [Home::config, Home::data] => [fn(&Home) -> StateDir; 2];
    Home::session => fn(&Home, &str) -> StateDir;
    Home::prune => fn(&Home);
    // A program may match on every scope, so none can be added.
    |(Scope::Local | Scope::Project | Scope::User)| () => fn(Scope);
    Scope::ALL => [Scope; 3];
    [Scope::as_str, Scope::settings_name, Scope::manifest_name, Scope::lock_name]
        => [fn(Scope) -> &'static str; 4];
    Scope::folder => fn(Scope, &Path, &Home) -> PathBuf;
    str::parse => fn(&str) -> Result<Scope, String>;
    StateDir::path => fn(&StateDir) -> &Path;
    StateDir::child => fn(&StateDir, &str) -> StateDir;
    StateDir::create => fn(&StateDir) -> Result<&Path>;
    StateDir::open => fn(&StateDir, &str, &mut OpenOptions) -> Result<File>;
    [StateDir::lock_file, StateDir::lock] => [fn(&StateDir, &str) -> Result<File>; 2];
    StateDir::write => fn(&StateDir, &str, &[u8]) -> Result<()>;
    StateDir::load => fn(&StateDir) -> Result<Own>;
    |it| it.update(|_: &mut Own| 1) => fn(&StateDir) -> Result<u8>;
    hook_root => fn(&Path, Scope, &Home) -> PathBuf;
    project_root => fn(&Path, &Home) -> PathBuf;

    sample::complete => fn(serde_json::Map<String, serde_json::Value>, &Path) -> Vec<u8>;
    sample::stop => fn(&Path) -> Vec<u8>;
    sample::read => fn(&Path, &str) -> Vec<u8>;
    [Matched::Nothing, Matched::Tool, Matched::Other] => [Matched; 3];
    || vocabulary::events().collect() => fn() -> Vec<(&'static str, Matched)>;
    || vocabulary::tools().collect() => fn() -> Vec<&'static str>;
    |it| vocabulary::plain_names(it).map(Iterator::collect) => fn(&str) -> Option<Vec<&str>>;
    vocabulary::default_timeout => fn(&str) -> u64;
    git::ask => fn(&Path, Vec<String>) -> Result<Option<Vec<u8>>>;
    git::ask_text => fn(&Path, Vec<PathBuf>) -> Result<Option<String>>;
    text::count => fn(usize, &str) -> String;
    text::clip => fn(&str, usize) -> String;
    text::printable => fn(&str) -> String;
    |typed, names| text::closest(typed, names) => fn(&str, Vec<&'static str>) -> Option<&'static str>;

    command_guard::explain => fn(&Context, &Path, &str, bool) -> Result<command_guard::Explanation>;
    |it| (it.effects, it.findings)
        => fn(command_guard::Explanation) -> (Vec<String>, Vec<command_guard::Finding>);
    |it| (it.to_string(), it.rule, it.verdict)
        => fn(command_guard::Finding) -> (String, String, command_guard::Verdict);
    [command_guard::Verdict::Ask, command_guard::Verdict::Deny] => [command_guard::Verdict; 2];

    evidence_gate::report => fn(&Context, &[PathBuf]) -> Result<evidence_gate::Report>;
    |it| (it.ok, it.session, it.files)
        => fn(evidence_gate::Report) -> (bool, Option<String>, Vec<evidence_gate::FileReport>);
    |it| (it.path, it.criteria)
        => fn(evidence_gate::FileReport) -> (String, Vec<evidence_gate::CriterionReport>);
    |it| (it.line, it.text, it.claimed, it.detail, it.problem)
        => fn(evidence_gate::CriterionReport) -> (usize, String, bool, Option<String>, Option<&'static str>);
    |it| (it.proof, it.receipts)
        => fn(evidence_gate::CriterionReport) -> (evidence_gate::ProofKind, Vec<evidence_gate::ReceiptReport>);
    |it| (it.at, it.account) => fn(evidence_gate::ReceiptReport) -> (Option<Timestamp>, String);
    {
        use evidence_gate::ProofKind::{Children, Evidence, NoEvidence, Unchecked, Waived};
        [Evidence, Children, Waived, NoEvidence, Unchecked]
    } => [evidence_gate::ProofKind; 5];

    verify_gate::advice => fn(&Context) -> verify_gate::Advice;
    |it| (it.has_check, it.untrusted, it.proposal, it.warnings)
        => fn(verify_gate::Advice) -> (bool, bool, Vec<String>, Vec<String>);
    verify_gate::run_checks => fn(&Context, fn(verify_gate::Report)) -> Result<()>;
    |it| (it.check, it.status, it.took, it.details, it.timeout_advice)
        => fn(verify_gate::Report) -> (String, verify_gate::Status, Duration, String, Option<String>);
    {
        use verify_gate::Status::{Failed, Flaky, Inconclusive, Passed};
        [Passed, Flaky, Failed, Inconclusive]
    } => [verify_gate::Status; 4];
    verify_gate::weakened_since => fn(&Context, &str) -> Result<Vec<verify_gate::Weakening>>;
    |it| (it.description, it.lowers_the_bar) => fn(verify_gate::Weakening) -> (String, bool);
    verify_gate::trust => fn(&Context) -> Result<Vec<String>>;

    session_memory::Store::of => fn(&Context) -> session_memory::Store;
    session_memory::Store::load => fn(&session_memory::Store) -> Result<session_memory::Memory>;
    session_memory::Store::add => fn(&session_memory::Store, &str) -> Result<u64>;
    session_memory::Store::forget => fn(&session_memory::Store, u64) -> Result<Option<String>>;
    |it| (it.notes, it.breadcrumbs)
        => fn(session_memory::Memory) -> (Vec<session_memory::Note>, Vec<session_memory::Breadcrumb>);
    |it| (it.id, it.text) => fn(session_memory::Note) -> (u64, String);
    |it| (it.id, it.to_string()) => fn(session_memory::Breadcrumb) -> (u64, String);
}

struct Quiet;

impl Progress for Quiet {
    fn advance(&self, _path: &str, _received: u64, _total: Option<u64>) {}
    fn finish(&self) {}
}

type Needs = BTreeMap<PackName, VersionReq>;

released! {
    Client::new => fn(&str, RegistryUrl, PublicKey, PathBuf, Store) -> Client;
    Client::offline => fn(Client, bool) -> Client;
    Client::with_license => fn(Client, Option<LicenseKey>) -> Client;
    Client::with_timeout => fn(Client, Duration) -> Client;
    Client::with_progress => fn(Client, Quiet) -> Client;
    Client::index => fn(&Client) -> Result<Index, Error>;
    Client::fetch => fn(&Client, &PackName, &Version, Digest, Option<u64>) -> Result<StoredPack, Error>;
    Client::license => fn(&Client) -> Result<License, Error>;
    Digest::of => fn(&[u8]) -> Digest;
    Error::hint => fn(&Error) -> Option<&str>;
    Index::from_folder => fn(&Path, Option<&PublicKey>) -> Result<Index, Error>;
    Index::releases => for<'a> fn(&'a Index, &PackName) -> &'a [Release];
    |it| it.names().collect() => fn(&Index) -> Vec<&PackName>;
    Index::expires => fn(&Index) -> Timestamp;
    |it| (it.version, it.sha256, it.size, it.yanked, it.licensed)
        => fn(Release) -> (Version, Digest, u64, bool, bool);
    |it| (it.description, it.requires, it.dependencies)
        => fn(Release) -> (String, Option<VersionReq>, Needs);
    License::new => fn(String, Option<Timestamp>) -> License;
    |it| (it.id, it.expires) => fn(License) -> (String, Option<Timestamp>);
    LicenseKey::expose => fn(&LicenseKey) -> &str;
    Refusal::HEADER => &str;
    Refusal::as_str => fn(Refusal) -> &'static str;
    PackName::as_str => fn(&PackName) -> &str;
    |it| it.parse().ok() => fn(&str) -> Option<PackName>;
    |it| it.parse().ok() => fn(&str) -> Option<PublicKey>;
    |it| it.parse().ok() => fn(&str) -> Option<RegistryUrl>;
    |it| it.parse().ok() => fn(&str) -> Option<LicenseKey>;
    Pack::from_dir => fn(&Path) -> Result<Pack, Error>;
    Pack::from_files => fn(BTreeMap<String, PackFile>) -> Result<Pack, Error>;
    Pack::manifest => fn(&Pack) -> &PackManifest;
    Pack::files => fn(&Pack) -> &BTreeMap<String, PackFile>;
    |it| it.placed_files().collect() => fn(&Pack) -> Vec<(String, &PackFile)>;
    |bytes, executable| PackFile { bytes, executable } => fn(Vec<u8>, bool) -> PackFile;
    |it| (it.name, it.version, it.description, it.requires)
        => fn(PackManifest) -> (PackName, Version, String, Option<VersionReq>);
    |it| (it.run, it.hooks, it.config) => fn(PackManifest) -> (Option<Run>, Vec<Hook>, toml::Table);
    |it| (it.files, it.dependencies) => fn(PackManifest) -> (BTreeMap<String, String>, Needs);
    |it| (it.event, it.matcher, it.timeout) => fn(Hook) -> (String, Option<String>, Option<u64>);
    Run::Command => fn(Vec<String>) -> Run;
    Run::Builtin => fn(PackName) -> Run;
    KeyDir::new => fn(PathBuf, fn(KeyRole) -> Result<String, String>) -> KeyDir;
    KeyDir::has => fn(&KeyDir, KeyRole) -> bool;
    Publisher::VALID_DAYS => u16;
    Publisher::init => fn(&Path, PackName, &'static KeyDir, bool) -> Result<Publisher<'static>, Error>;
    Publisher::open => fn(&Path, &'static KeyDir) -> Result<Publisher<'static>, Error>;
    Publisher::root_key => for<'a> fn(&'a Publisher<'static>) -> &'a PublicKey;
    Publisher::index => for<'a> fn(&'a Publisher<'static>) -> &'a Index;
    Publisher::publish => fn(&mut Publisher<'static>, &[Pack], bool) -> Result<Vec<bool>, Error>;
    Publisher::set_yanked => fn(&mut Publisher<'static>, &PackName, &Version, bool) -> Result<bool, Error>;
    Publisher::refresh => fn(&mut Publisher<'static>, u16) -> Result<(), Error>;
    Publisher::rotate => fn(&mut Publisher<'static>, bool) -> Result<(), Error>;
    Store::new => fn(PathBuf) -> Store;
    Store::open => fn(&Store, Digest) -> Result<Option<StoredPack>, Error>;
    StoredPack::pack => fn(&StoredPack) -> &Pack;
    StoredPack::folder => fn(&StoredPack) -> &Path;
    StoredPack::sha256 => fn(&StoredPack) -> Digest;
}
