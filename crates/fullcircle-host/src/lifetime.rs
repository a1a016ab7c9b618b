//! When a server stops by itself.

use std::time::Duration;

use crate::HostConfig;

/// How long an allocated server waits for its first player, if no setting says.
const USUAL_WAIT: f64 = 300.0;

pub struct Lifetime {
    when_empty: Option<Duration>,
    when_unjoined: Duration,
    allocated_at: Option<Duration>,
    last_played: Option<Duration>,
}

/// Who is on the server.
#[derive(Clone, Copy)]
pub struct Occupancy {
    /// Here, loading a level, or away with a seat kept.
    pub has_players: bool,
    /// Admitted, and still downloading.
    pub has_newcomers: bool,
}

impl Lifetime {
    pub fn new(config: &HostConfig) -> Self {
        let wait = config.stop_when_unjoined_s.or(config.stop_when_empty_s).unwrap_or(USUAL_WAIT);
        Self {
            when_empty: config.stop_when_empty_s.map(Duration::from_secs_f64),
            when_unjoined: Duration::from_secs_f64(wait),
            allocated_at: None,
            last_played: None,
        }
    }

    /// Why it should stop now, if it should.
    pub fn check(&mut self, occupancy: Occupancy, is_allocated: bool, now: Duration) -> Option<&'static str> {
        if is_allocated {
            self.allocated_at.get_or_insert(now);
        }
        if occupancy.has_players {
            self.last_played = Some(now);
        }
        let unjoined_since = self.allocated_at.filter(|&then| self.last_played < Some(then));
        match unjoined_since {
            _ if occupancy.has_newcomers => None,
            Some(then) => (now - then > self.when_unjoined).then_some("it was allocated, and nobody came"),
            None => (now - self.last_played? > self.when_empty?).then_some("everyone has left"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EMPTY: Occupancy = Occupancy { has_players: false, has_newcomers: false };

    fn stops_at(config: HostConfig, allocated_at: u64, occupancy: impl Fn(u64) -> Occupancy) -> Option<u64> {
        let mut lifetime = Lifetime::new(&config);
        (0..1000).find(|&now| {
            lifetime.check(occupancy(now), now >= allocated_at, Duration::from_secs(now)).is_some()
        })
    }

    #[test]
    fn an_allocated_server_waits_only_so_long_for_its_first_player() {
        let usual = HostConfig::default;
        let brief = || HostConfig { stop_when_empty_s: Some(30.0), ..usual() };
        assert_eq!(stops_at(brief(), u64::MAX, |_| EMPTY), None);
        assert_eq!(stops_at(usual(), 100, |_| EMPTY), Some(401));
        assert_eq!(stops_at(brief(), 100, |_| EMPTY), Some(131));
        assert_eq!(
            stops_at(HostConfig { stop_when_unjoined_s: Some(90.0), ..brief() }, 100, |_| EMPTY),
            Some(191)
        );
        let slow_download = |now| Occupancy {
            has_newcomers: (120..200).contains(&now),
            has_players: (200..250).contains(&now),
        };
        assert_eq!(stops_at(brief(), 100, slow_download), Some(280));
        assert_eq!(stops_at(usual(), 100, slow_download), None);
        let smoke_test = |now| Occupancy { has_players: now < 10, ..EMPTY };
        assert_eq!(stops_at(usual(), 100, smoke_test), Some(401));
    }
}
