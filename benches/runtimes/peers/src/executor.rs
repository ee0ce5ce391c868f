//! async-executor and blocking, as one global executor. async-io's own thread polls the listener.

use async_executor::Executor;

static EXECUTOR: Executor<'static> = Executor::new();

/// The executor's threads.
pub mod runtime {
    use std::future::pending;
    use std::net::TcpListener;
    use std::thread;

    use async_io::Async;
    use bench_harness::loopback::ANY_PORT;
    use futures_lite::future;

    use super::EXECUTOR;
    use super::task::{JoinHandle, spawn};

    /// The process's one runtime.
    pub struct Runtime {
        worker_count: usize,
    }

    impl Runtime {
        /// Starts `worker_count` threads, and a task that waits for connections.
        pub fn start(worker_count: usize) -> Self {
            for _ in 0..worker_count {
                thread::spawn(|| future::block_on(EXECUTOR.run(pending::<()>())));
            }
            let listener = Async::new(TcpListener::bind(ANY_PORT).unwrap()).unwrap();
            spawn(async move { while listener.accept().await.is_ok() {} });
            Self { worker_count }
        }

        /// Waits for `future`, and runs the tasks meanwhile if there are no workers.
        pub fn block_on<F: Future>(&self, future: F) -> F::Output {
            match self.worker_count {
                0 => future::block_on(EXECUTOR.run(future)),
                _ => future::block_on(future),
            }
        }

        /// Returns the handle for other threads.
        pub fn handle(&self) -> &Handle {
            &Handle
        }
    }

    /// Spawns and waits from threads outside the executor.
    pub struct Handle;

    impl Handle {
        /// Spawns a task.
        pub fn spawn<F>(&self, future: F) -> JoinHandle<F::Output>
        where
            F: Future<Output: Send + 'static> + Send + 'static,
        {
            spawn(future)
        }

        /// Waits for `future`.
        pub fn block_on<F: Future>(&self, future: F) -> F::Output {
            future::block_on(future)
        }
    }
}

/// Tasks and blocking jobs.
pub mod task {
    use std::convert::Infallible;
    use std::pin::Pin;
    use std::task::{Context, Poll};

    use async_executor::Task;
    pub use futures_lite::future::yield_now;

    /// A join handle that detaches its task on drop.
    pub struct JoinHandle<T>(Option<Task<T>>);

    impl<T> Future for JoinHandle<T> {
        type Output = Result<T, Infallible>;

        fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
            let task = self.0.as_mut().expect("only `drop` takes the task");
            Pin::new(task).poll(cx).map(Ok)
        }
    }

    impl<T> Drop for JoinHandle<T> {
        fn drop(&mut self) {
            if let Some(task) = self.0.take() {
                task.detach();
            }
        }
    }

    /// Spawns a task.
    pub fn spawn<F>(future: F) -> JoinHandle<F::Output>
    where
        F: Future<Output: Send + 'static> + Send + 'static,
    {
        JoinHandle(Some(super::EXECUTOR.spawn(future)))
    }

    /// Runs `job` on blocking's pool.
    pub fn spawn_blocking<T: Send + 'static>(
        job: impl FnOnce() -> T + Send + 'static,
    ) -> JoinHandle<T> {
        JoinHandle(Some(blocking::unblock(job)))
    }
}
