//! The load generator: one thread that drives all client connections from an epoll loop.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::os::fd::{AsRawFd, OwnedFd};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bench_harness::compute_quantile;
use mio::unix::SourceFd;
use mio::{Events, Interest, Poll, Token};
use rustix::time::{
    Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags, Timespec, timerfd_create,
    timerfd_settime,
};

use crate::client::{Connection, RequestId};

const TIMER: Token = Token(usize::MAX);

/// A server that completes no request for this long, while one is pending, has hung.
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(20);

/// Every sample uses the same arrival times.
const ARRIVAL_SEED: u64 = 1;

/// When requests are issued.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Load {
    /// Closed loop: each completed request is replaced at once.
    Saturation,
    /// Open loop: Poisson arrivals at this mean rate per second, regardless of the responses.
    /// Latency is measured from the scheduled arrival time, so it includes any wait for a slot.
    FixedRate(f64),
}

/// The number of connections, and how requests are distributed over them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Concurrency {
    pub(crate) connection_count: usize,
    /// The maximum number of requests in flight on one connection.
    pub(crate) slots_per_connection: usize,
    /// Whether every connection receives a response to each request.
    pub(crate) is_broadcast: bool,
}

/// The latency of each completed request, in nanoseconds.
pub(crate) struct Latencies(Vec<f64>);

impl Latencies {
    pub(crate) fn get_count(&self) -> f64 {
        self.0.len() as f64
    }

    pub(crate) fn compute_quantile(&self, fraction: f64) -> f64 {
        compute_quantile(self.0.iter().copied(), fraction)
    }
}

struct PendingRequest {
    arrival: Instant,
    connection_index: usize,
    missing_responses: usize,
}

pub(crate) struct Generator {
    poll: Poll,
    events: Events,
    timer: OwnedFd,
    timer_deadline: Option<Instant>,
    connections: Vec<Box<dyn Connection>>,
    responses_per_request: usize,
    /// One connection index for each unused slot.
    free_slots: VecDeque<usize>,
    /// The arrival times of requests that are waiting for a slot.
    backlog: VecDeque<Instant>,
    /// The sent requests from `first_pending_id` onwards. The front one is always incomplete.
    pending: VecDeque<PendingRequest>,
    first_pending_id: RequestId,
    /// The connections that may have buffered output.
    unflushed: Vec<usize>,
    responses: Vec<RequestId>,
    latencies: Vec<f64>,
    last_progress: Instant,
}

impl Generator {
    /// Opens the connections with `connect`, and completes one request in each slot.
    pub(crate) fn connect(
        concurrency: Concurrency,
        connect: impl FnMut() -> Result<Box<dyn Connection>>,
    ) -> Result<Self> {
        let connection_count = concurrency.connection_count;
        let connections = std::iter::repeat_with(connect).take(connection_count);
        let connections = connections.collect::<Result<Vec<_>>>()?;
        let poll = Poll::new()?;
        let timer = timerfd_create(TimerfdClockId::Monotonic, TimerfdFlags::CLOEXEC)?;
        let sockets = connections.iter().map(|connection| connection.get_socket());
        let sources = sockets.zip((0..).map(Token));
        for (descriptor, token) in sources.chain([(timer.as_raw_fd(), TIMER)]) {
            poll.registry()
                .register(&mut SourceFd(&descriptor), token, Interest::READABLE)?;
        }

        let slot_count = connection_count * concurrency.slots_per_connection;
        let mut generator = Self {
            poll,
            events: Events::with_capacity(1024),
            timer,
            timer_deadline: None,
            connections,
            responses_per_request: match concurrency.is_broadcast {
                true => connection_count,
                false => 1,
            },
            free_slots: (0..connection_count).cycle().take(slot_count).collect(),
            backlog: vec![Instant::now(); slot_count].into(),
            pending: VecDeque::new(),
            first_pending_id: 0,
            unflushed: Vec::new(),
            responses: Vec::new(),
            latencies: Vec::new(),
            last_progress: Instant::now(),
        };
        generator.drain()?;
        Ok(generator)
    }

    /// Returns the number of requests sent since [`Self::connect`].
    pub(crate) fn count_sent_requests(&self) -> u64 {
        self.first_pending_id + self.pending.len() as u64
    }

    /// Issues requests for `duration`, then waits for all of them.
    pub(crate) fn run(&mut self, load: Load, duration: Duration) -> Result<Latencies> {
        self.issue_requests(load, duration)?;
        self.drain()
    }

    /// Issues at least one request, and continues for `duration`. Some may remain pending.
    pub(crate) fn issue_requests(&mut self, load: Load, duration: Duration) -> Result<()> {
        let mut rng = fastrand::Rng::with_seed(ARRIVAL_SEED);
        let mut now = Instant::now();
        let (mut next_arrival, end) = (now, now + duration);
        while now < end {
            let deadline = match load {
                Load::Saturation => {
                    self.backlog.resize(self.free_slots.len(), now);
                    end
                }
                Load::FixedRate(rate) => {
                    while next_arrival <= now {
                        self.backlog.push_back(next_arrival);
                        next_arrival += Duration::from_secs_f64(-(1.0 - rng.f64()).ln() / rate);
                    }
                    next_arrival.min(end)
                }
            };
            self.send_backlog(now)?;
            self.receive_responses(Some(deadline))?;
            now = Instant::now();
        }
        Ok(())
    }

    /// Waits for all issued requests, and returns the latencies recorded since the last call.
    pub(crate) fn drain(&mut self) -> Result<Latencies> {
        loop {
            self.send_backlog(Instant::now())?;
            if self.pending.is_empty() {
                return Ok(Latencies(std::mem::take(&mut self.latencies)));
            }
            self.receive_responses(None)?;
        }
    }

    /// Moves requests from `backlog` to free slots, with one write for each connection.
    fn send_backlog(&mut self, now: Instant) -> Result<()> {
        if self.pending.is_empty() {
            self.last_progress = now;
        }
        while let Some(&arrival) = self.backlog.front()
            && let Some(connection_index) = self.free_slots.pop_front()
        {
            self.backlog.pop_front();
            let id = self.count_sent_requests();
            self.connections[connection_index].queue_request(id)?;
            self.unflushed.push(connection_index);
            self.pending.push_back(PendingRequest {
                arrival,
                connection_index,
                missing_responses: self.responses_per_request,
            });
        }
        for (index, connection) in self.connections.iter_mut().enumerate() {
            if connection
                .get_deadline()
                .is_some_and(|deadline| deadline <= now)
            {
                self.unflushed.push(index);
            }
        }
        self.unflushed.sort_unstable();
        self.unflushed.dedup();
        let mut indices = self.unflushed.drain(..);
        indices.try_for_each(|index| self.connections[index].flush())
    }

    /// Waits until a socket is readable or `deadline` passes, and completes the answered requests.
    fn receive_responses(&mut self, deadline: Option<Instant>) -> Result<()> {
        let connections = self.connections.iter_mut();
        let deadlines = connections.filter_map(|connection| connection.get_deadline());
        if let Some(deadline) = deadlines.chain(deadline).min() {
            self.set_timer(deadline)?;
        }
        match self.poll.poll(&mut self.events, Some(RESPONSE_TIMEOUT)) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(()),
            result => result?,
        }
        for event in &self.events {
            if event.token() == TIMER {
                self.timer_deadline = None;
            } else {
                self.connections[event.token().0].receive(&mut self.responses)?;
                self.unflushed.push(event.token().0);
            }
        }
        self.complete_requests(Instant::now())
    }

    /// Arms the timerfd, because the timeout of `Poll::poll` is rounded up to a millisecond.
    fn set_timer(&mut self, deadline: Instant) -> Result<()> {
        if self.timer_deadline.replace(deadline) != Some(deadline) {
            // A zero `it_value` would disarm the timer.
            let delay = deadline.saturating_duration_since(Instant::now());
            let setting = Itimerspec {
                it_interval: Timespec::default(),
                it_value: delay.max(Duration::from_nanos(1)).try_into()?,
            };
            timerfd_settime(&self.timer, TimerfdTimerFlags::empty(), &setting)?;
        }
        Ok(())
    }

    /// Applies `responses` to `pending`, recording a latency for each request that is complete.
    fn complete_requests(&mut self, now: Instant) -> Result<()> {
        for id in self.responses.drain(..) {
            let index = id.wrapping_sub(self.first_pending_id) as usize;
            let request = self.pending.get_mut(index);
            let Some(request) = request.filter(|request| request.missing_responses > 0) else {
                anyhow::bail!("received a response to request {id}, which is not pending");
            };
            request.missing_responses -= 1;
            if request.missing_responses == 0 {
                let latency = now - request.arrival;
                self.latencies.push(latency.as_nanos() as f64);
                self.free_slots.push_back(request.connection_index);
                self.last_progress = now;
            }
        }
        let is_complete = |request: &mut PendingRequest| request.missing_responses == 0;
        while self.pending.pop_front_if(is_complete).is_some() {
            self.first_pending_id += 1;
        }
        ensure!(
            self.pending.is_empty() || now - self.last_progress < RESPONSE_TIMEOUT,
            "no request completed within {RESPONSE_TIMEOUT:?}"
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::connect_http1;
    use crate::upstream::start_upstream;

    const CONCURRENCY: Concurrency = Concurrency {
        connection_count: 3,
        slots_per_connection: 1,
        is_broadcast: false,
    };

    fn create_items(items: [&str; 2]) -> &'static [String] {
        Vec::leak(items.map(String::from).into())
    }

    #[test]
    fn every_request_has_one_latency() {
        let items = create_items(["a", "b"]);
        let address = start_upstream(items).unwrap();
        let connect = || connect_http1(address, items, None);
        let mut generator = Generator::connect(CONCURRENCY, connect).unwrap();
        for load in [Load::Saturation, Load::FixedRate(1_000.0)] {
            let sent_before = generator.count_sent_requests();
            let latencies = generator.run(load, Duration::from_millis(20)).unwrap();
            let sent = generator.count_sent_requests() - sent_before;
            assert!(sent > 0);
            assert_eq!(latencies.get_count(), sent as f64);
        }
    }

    #[test]
    fn a_wrong_response_body_is_an_error() {
        let address = start_upstream(create_items(["a", "wrong"])).unwrap();
        let items = create_items(["a", "b"]);
        let result = Generator::connect(CONCURRENCY, || connect_http1(address, items, None));
        let message = result.err().unwrap().to_string();
        assert!(message.contains("wrong"), "{message}");
    }
}
