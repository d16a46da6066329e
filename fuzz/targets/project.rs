//! The throwaway project and home that `.ci/fuzz` makes, as a pack sees them.

use std::env;

use hookpack_packs::protocol::{Home, Scope};
use hookpack_packs::{Builtin, ConfigFile, Context};

pub fn context(pack: &str) -> Context {
    let root = env::var_os("HOOKPACK_FUZZ_PROJECT").expect("run this target with .ci/fuzz");
    Context::new(
        Builtin::named(pack).unwrap(),
        Home::from_env().unwrap(),
        Scope::Project,
        root.into(),
        ConfigFile::default(),
    )
}
