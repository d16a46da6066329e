//! A limit on how fast one address may fail.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const BURST: u32 = 20;
const FORGIVE_ONE_AFTER: Duration = Duration::from_secs(1);
const MAX_ADDRESSES: usize = 100_000;

/// For each address, when all of its failures will have been forgiven.
#[derive(Default)]
pub(super) struct Throttle(Mutex<HashMap<IpAddr, Instant>>);

/// One IPv6 customer has a whole /64.
fn owner(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
        v4 @ IpAddr::V4(_) => v4,
    }
}

impl Throttle {
    fn debts(&self) -> MutexGuard<'_, HashMap<IpAddr, Instant>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn blocks(&self, address: IpAddr, now: Instant) -> bool {
        let clear_at = self.debts().get(&owner(address)).copied();
        clear_at.is_some_and(|at| at > now + FORGIVE_ONE_AFTER * (BURST - 1))
    }

    pub(super) fn note_failure(&self, address: IpAddr, now: Instant) {
        let mut debts = self.debts();
        if debts.len() >= MAX_ADDRESSES {
            debts.clear();
        }
        let clear_at = debts.entry(owner(address)).or_insert(now);
        *clear_at = ((*clear_at).max(now) + FORGIVE_ONE_AFTER).min(now + FORGIVE_ONE_AFTER * BURST);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_blocks_its_own_network_for_a_moment() {
        let (throttle, now) = (Throttle::default(), Instant::now());
        let address = |text: &str| text.parse().unwrap();
        for _ in 0..BURST {
            assert!(!throttle.blocks(address("2001:db8::1"), now));
            throttle.note_failure(address("2001:db8::1"), now);
        }
        assert!(throttle.blocks(address("2001:db8::2"), now));
        assert!(!throttle.blocks(address("2001:db8:0:1::1"), now));
        assert!(!throttle.blocks(address("2001:db8::1"), now + FORGIVE_ONE_AFTER));
    }
}
