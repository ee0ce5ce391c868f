//! The methods and trait implementations that exist only on Unix.

use std::ffi::OsStr;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;

use crate::stdio::SHUTDOWN_MESSAGE;
use crate::{ChildStderr, ChildStdin, ChildStdout, Command, sys};

impl Command {
    /// Sets `argv[0]`, which is the program's path by default.
    ///
    /// # Examples
    ///
    /// ```
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut command = tachio::process::Command::new("sh");
    /// let output = command.arg0("worker").args(["-c", "echo $0"]).output().await?;
    /// assert_eq!(output.stdout, b"worker\n");
    /// # Ok(())
    /// # }
    /// ```
    pub fn arg0<S: AsRef<OsStr>>(&mut self, arg: S) -> &mut Self {
        self.as_std_mut().arg0(arg);
        self
    }

    /// Sets the child's user id. Spawning fails if the process may not change to `id`.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::process::Command;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let own_id = Command::new("id").arg("-u").output().await?.stdout;
    /// let id = String::from_utf8_lossy(&own_id).trim().parse().unwrap();
    /// assert_eq!(Command::new("id").arg("-u").uid(id).output().await?.stdout, own_id);
    /// # Ok(())
    /// # }
    /// ```
    pub fn uid(&mut self, id: u32) -> &mut Self {
        self.as_std_mut().uid(id);
        self
    }

    /// Sets the child's group id. Spawning fails if the process may not change to `id`.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::process::Command;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let own_id = Command::new("id").arg("-g").output().await?.stdout;
    /// let id = String::from_utf8_lossy(&own_id).trim().parse().unwrap();
    /// assert_eq!(Command::new("id").arg("-g").gid(id).output().await?.stdout, own_id);
    /// # Ok(())
    /// # }
    /// ```
    pub fn gid(&mut self, id: u32) -> &mut Self {
        self.as_std_mut().gid(id);
        self
    }

    /// Sets the child's process group. If `pgroup` is 0, the child leads a new group, which does not
    /// receive the terminal's Ctrl-C.
    ///
    /// # Examples
    ///
    /// ```
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// // A negative process id names a group, so this succeeds only for a group leader.
    /// let mut command = tachio::process::Command::new("sh");
    /// let status = command.args(["-c", "kill -0 -$$"]).process_group(0).status().await?;
    /// assert!(status.success());
    /// # Ok(())
    /// # }
    /// ```
    pub fn process_group(&mut self, pgroup: i32) -> &mut Self {
        self.as_std_mut().process_group(pgroup);
        self
    }

    /// Adds a closure that the child calls between `fork` and `exec`. If it returns an error, spawning
    /// fails with that error's OS error code.
    ///
    /// # Safety
    ///
    /// As for [`CommandExt::pre_exec`]: `f` must be async-signal-safe, so it must not allocate or lock.
    ///
    /// # Examples
    ///
    /// ```
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut command = tachio::process::Command::new("true");
    /// // SAFETY: the closure does not allocate or lock.
    /// unsafe { command.pre_exec(|| Err(std::io::Error::from_raw_os_error(1))) };
    /// assert_eq!(command.spawn().unwrap_err().raw_os_error(), Some(1));
    /// # Ok(())
    /// # }
    /// ```
    #[expect(unsafe_code, reason = "forwards an unsafe method of std")]
    pub unsafe fn pre_exec<F>(&mut self, f: F) -> &mut Self
    where
        F: FnMut() -> io::Result<()> + Send + Sync + 'static,
    {
        // SAFETY: the caller upholds the same contract.
        unsafe { self.as_std_mut().pre_exec(f) };
        self
    }
}

impl ChildStdin {
    /// Deregisters the pipe from the runtime, makes it blocking, and returns its descriptor.
    ///
    /// # Errors
    ///
    /// `BrokenPipe` after a shutdown, or if the descriptor's mode cannot be changed.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::io::Write;
    /// use std::process::Stdio;
    /// use tachio::process::Command;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut child = Command::new("cat").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    /// let fd = child.stdin.take().unwrap().into_owned_fd()?;
    /// std::fs::File::from(fd).write_all(b"input")?;
    /// assert_eq!(child.wait_with_output().await?.stdout, b"input");
    /// # Ok(())
    /// # }
    /// ```
    pub fn into_owned_fd(self) -> io::Result<OwnedFd> {
        sys::deregister_writer(self.into_pipe()?)
    }
}

/// Panics after a shutdown.
impl AsFd for ChildStdin {
    #[track_caller]
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.pipe.as_ref().expect(SHUTDOWN_MESSAGE).as_fd()
    }
}

/// Panics after a shutdown.
impl AsRawFd for ChildStdin {
    #[track_caller]
    fn as_raw_fd(&self) -> RawFd {
        self.as_fd().as_raw_fd()
    }
}

impl ChildStdout {
    /// Deregisters the pipe from the runtime, makes it blocking, and returns its descriptor.
    ///
    /// # Errors
    ///
    /// If the descriptor's mode cannot be changed.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::process::Stdio;
    /// use tachio::process::Command;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut child = Command::new("sh").args(["-c", "echo done"]).stdout(Stdio::piped()).spawn()?;
    /// let fd = child.stdout.take().unwrap().into_owned_fd()?;
    /// child.wait().await?;
    /// assert_eq!(std::io::read_to_string(std::fs::File::from(fd))?, "done\n");
    /// # Ok(())
    /// # }
    /// ```
    pub fn into_owned_fd(self) -> io::Result<OwnedFd> {
        sys::deregister_reader(self.pipe)
    }
}

impl AsFd for ChildStdout {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.pipe.as_fd()
    }
}

impl AsRawFd for ChildStdout {
    fn as_raw_fd(&self) -> RawFd {
        self.as_fd().as_raw_fd()
    }
}

impl ChildStderr {
    /// Deregisters the pipe from the runtime, makes it blocking, and returns its descriptor.
    ///
    /// # Errors
    ///
    /// If the descriptor's mode cannot be changed.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::process::Stdio;
    /// use tachio::process::Command;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut child = Command::new("sh").args(["-c", "echo done >&2"]).stderr(Stdio::piped()).spawn()?;
    /// let fd = child.stderr.take().unwrap().into_owned_fd()?;
    /// child.wait().await?;
    /// assert_eq!(std::io::read_to_string(std::fs::File::from(fd))?, "done\n");
    /// # Ok(())
    /// # }
    /// ```
    pub fn into_owned_fd(self) -> io::Result<OwnedFd> {
        sys::deregister_reader(self.pipe)
    }
}

impl AsFd for ChildStderr {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.pipe.as_fd()
    }
}

impl AsRawFd for ChildStderr {
    fn as_raw_fd(&self) -> RawFd {
        self.as_fd().as_raw_fd()
    }
}
