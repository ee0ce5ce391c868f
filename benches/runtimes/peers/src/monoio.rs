//! monoio on one thread: on io_uring where the kernel allows it, and on epoll or kqueue elsewhere.

/// The runtime.
pub mod runtime {
    use std::cell::RefCell;

    use bench_harness::loopback::ANY_PORT;
    use monoio::net::TcpListener;
    use monoio::{FusionDriver, FusionRuntime, RuntimeBuilder};

    #[cfg(target_os = "linux")]
    type Inner = FusionRuntime<monoio::IoUringDriver, monoio::LegacyDriver>;
    #[cfg(not(target_os = "linux"))]
    type Inner = FusionRuntime<monoio::LegacyDriver>;

    /// A runtime for the calling thread.
    pub struct Runtime(RefCell<Inner>);

    impl Runtime {
        /// Builds a runtime with a task that waits for connections.
        pub fn start() -> Self {
            let mut inner = RuntimeBuilder::<FusionDriver>::new().build().unwrap();
            inner.block_on(async {
                let listener = TcpListener::bind(ANY_PORT).unwrap();
                monoio::spawn(async move { while listener.accept().await.is_ok() {} });
            });
            Self(RefCell::new(inner))
        }

        /// Runs the tasks until `future` completes.
        pub fn block_on<F: Future>(&self, future: F) -> F::Output {
            self.0.borrow_mut().block_on(future)
        }
    }
}

/// Tasks.
pub mod task {
    use std::convert::Infallible;
    use std::pin::Pin;
    use std::task::{Context, Poll};

    /// A join handle whose output is a `Result`, like Tokio's.
    pub struct JoinHandle<T>(monoio::task::JoinHandle<T>);

    impl<T> Future for JoinHandle<T> {
        type Output = Result<T, Infallible>;

        fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
            Pin::new(&mut self.0).poll(cx).map(Ok)
        }
    }

    /// Spawns a task.
    pub fn spawn<F: Future + 'static>(future: F) -> JoinHandle<F::Output> {
        JoinHandle(monoio::spawn(future))
    }
}
