//! Replacing the index key.

use std::mem;

use super::{KeyRole, Publisher};
use crate::Result;

impl Publisher<'_> {
    /// Replaces the index key and revokes the old one, which it does not need. `protect` gives the
    /// new key a password.
    ///
    /// The two top signatures cannot change at once, so the key list names both keys while the
    /// index passes from one to the other. The registry is valid after each of the three steps.
    pub fn rotate(&mut self, protect: bool) -> Result<()> {
        let root = self.signer(KeyRole::Root)?;
        let password = protect.then(|| self.keys.password(KeyRole::Index));
        let new = self.keys.generate(KeyRole::Index, password.transpose()?)?;

        // A rotation that was cut short has left two keys, of which only one is in use.
        let (list, old) = (&mut self.key_list, self.index_signer.clone());
        let listed = [
            Some(mem::replace(&mut list.index_key, old.clone())),
            list.next_index_key.replace(new.public.clone()),
        ];
        list.revoked
            .extend(listed.into_iter().flatten().filter(|key| *key != old));
        self.commit_key_list(&root)?;

        self.commit(self.index.clone(), &new)?;

        let list = &mut self.key_list;
        (list.index_key, list.next_index_key) = (new.public, None);
        list.revoked.push(old);
        self.commit_key_list(&root)
    }
}
