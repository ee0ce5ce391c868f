//! A temporary directory with a local registry in place of crates.io, a git repository in place of
//! Tachio's, and a workspace to run the commands in. Nothing uses the network.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use toml_edit::DocumentMut;

/// The version of the shim in the fixture's repository.
pub(crate) const SHIM_VERSION: &str = "1.50.0+tachio.7.0.0";

/// A package's name, its version, and the name and version requirement of each dependency.
type Release<'a> = (&'a str, &'a str, &'a [(&'a str, &'a str)]);

const RELEASES: &[Release] = &[
    ("tokio", "0.2.25", &[]),
    ("tokio", "1.8.1", &[]),
    ("tokio", "1.38.0", &[]),
    ("tokio", "1.47.2", &[]),
    ("tokio", "1.50.0", &[]),
    ("tokio", "1.60.0", &[]),
    ("pinned", "1.0.0", &[("tokio", "~1.47")]),
    ("wrapper", "1.0.0", &[("pinned", "1")]),
    ("legacy", "1.0.0", &[("tokio", "0.2")]),
    ("flexible", "1.0.0", &[("tokio", "1")]),
    // The shim requires `shared` 1.1, and `lockstep` 1.0 excludes that version.
    ("shared", "1.0.0", &[]),
    ("shared", "1.1.0", &[]),
    ("lockstep", "1.0.0", &[("shared", "=1.0.0")]),
    ("lockstep", "1.1.0", &[("shared", "=1.1.0")]),
    ("futures-task", "0.3.30", &[]),
    ("futures-task", "0.3.32", &[]),
    ("futures-util", "0.3.30", &[("futures-task", "0.3.30")]),
    ("futures-util", "0.3.31", &[("futures-task", "0.3.30")]),
    ("futures-util", "0.3.32", &[("futures-task", "0.3.32")]),
    ("unrelated", "1.0.0", &[]),
    ("unrelated", "1.1.0", &[]),
];

pub(crate) struct Fixture {
    directory: TempDir,
    /// The root of the workspace.
    pub(crate) root: PathBuf,
    /// The URL of the repository that contains the shim.
    pub(crate) url: String,
}

impl Fixture {
    /// Creates a workspace of one package, `app`, with `dependencies` and no lock file.
    pub(crate) fn new(dependencies: &str) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let fixture = Self {
            root: directory.path().join("my workspace"),
            url: format!("file://{}", directory.path().join("repository").display()),
            directory,
        };
        fixture.write_package(".", "app", dependencies);
        fixture.create_registry();
        fixture.commit_shim(SHIM_VERSION);
        fixture
    }

    fn create_registry(&self) {
        let config =
            "[source]\ncrates-io.replace-with = 'local'\nlocal.local-registry = 'registry'";
        self.write_file("../home/config.toml", config);
        let mut index = BTreeMap::<_, String>::new();
        for &release in RELEASES {
            *index.entry(release.0).or_default() += &self.publish_release(release);
        }
        for (name, entries) in index {
            let path = format!("../registry/index/{}/{}/{name}", &name[..2], &name[2..4]);
            self.write_file(&path, &entries);
        }
    }

    /// Writes the archive of a release, and returns its line in the registry's index.
    fn publish_release(&self, (name, version, dependencies): Release) -> String {
        let mut manifest = format!(
            "[package]\nname = '{name}'\nversion = '{version}'\n\
             [features]\nrt = []\nunknown = []\n[dependencies]\n"
        );
        let mut index_dependencies = Vec::new();
        for (name, requirement) in dependencies {
            manifest += &format!("{name} = '{requirement}'\n");
            index_dependencies.push(json!({
                "name": name, "req": requirement, "features": [], "optional": false,
                "default_features": true, "kind": "normal",
            }));
        }
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::none()));
        for (path, text) in [("Cargo.toml", manifest.as_str()), ("src/lib.rs", "")] {
            let mut header = tar::Header::new_gnu();
            header.set_size(text.len() as u64);
            header.set_mode(0o644);
            let path = format!("{name}-{version}/{path}");
            archive
                .append_data(&mut header, path, text.as_bytes())
                .unwrap();
        }
        let bytes = archive.into_inner().unwrap().finish().unwrap();
        let digest = Sha256::digest(&bytes);
        let checksum: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        self.write_file(&format!("../registry/{name}-{version}.crate"), bytes);
        let entry = json!({
            "name": name, "vers": version, "deps": index_dependencies, "cksum": checksum,
            "features": { "rt": [], "unknown": [] },
        });
        format!("{entry}\n")
    }

    /// Commits a package `tokio` of `version` to the branch `main`, and tags it with `version`.
    pub(crate) fn commit_shim(&self, version: &str) {
        let manifest = format!(
            "[package]\nname = 'tokio'\nversion = '{version}'\nedition = '2024'\n\
             [features]\nrt = []\nnet = []\n[dependencies]\nfutures-task = '0.3.32'\nshared = '1.1'\n"
        );
        self.write_file("../repository/Cargo.toml", manifest);
        let library = "#[cfg(feature = \"rt\")]\npub const IS_TACHIO: bool = true;\n";
        self.write_file("../repository/src/lib.rs", library);
        for arguments in [
            "init --initial-branch=main",
            "add .",
            "-c user.name=test -c user.email=test@example.invalid commit --message=Release",
            &format!("tag {version}"),
        ] {
            let mut command = self.create_command("git", "../repository");
            assert_success(command.args(arguments.split(' ')));
        }
    }

    pub(crate) fn write_package(&self, directory: &str, name: &str, dependencies: &str) {
        let manifest = format!(
            "[package] # Comment\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'\n\n\
             [dependencies]\n{dependencies}\n"
        );
        self.write_file(&format!("{directory}/Cargo.toml"), manifest);
        self.write_file(&format!("{directory}/src/lib.rs"), "");
    }

    /// Writes a file at `path`, which is relative to `self.root`.
    pub(crate) fn write_file(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub(crate) fn read_file(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub(crate) fn edit_file(&self, path: &str, edit: impl FnOnce(String) -> String) {
        self.write_file(path, edit(self.read_file(path)));
    }

    /// Returns the contents of every file in the workspace, and `None` for every directory.
    pub(crate) fn read_all_files(&self) -> BTreeMap<PathBuf, Option<String>> {
        let mut files = BTreeMap::new();
        let mut directories = vec![self.root.clone()];
        while let Some(directory) = directories.pop() {
            for entry in fs::read_dir(directory).unwrap() {
                let path = entry.unwrap().path();
                files.insert(path.clone(), fs::read_to_string(&path).ok());
                directories.extend(path.is_dir().then_some(path));
            }
        }
        files
    }

    /// Returns the versions of the package `name` in the lock file.
    pub(crate) fn list_locked_versions(&self, name: &str) -> Vec<String> {
        let lock_file: DocumentMut = self.read_file("Cargo.lock").parse().unwrap();
        let packages = lock_file["package"].as_array_of_tables().unwrap().iter();
        packages
            .filter(|package| package["name"].as_str() == Some(name))
            .map(|package| package["version"].as_str().unwrap().to_owned())
            .collect()
    }

    /// Returns a command that runs in `directory`, isolated from the user's configuration.
    fn create_command(&self, program: &str, directory: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.root.join(directory))
            .env("CARGO", env!("CARGO"))
            .env("CARGO_HOME", self.directory.path().join("home"))
            .env("CARGO_TARGET_DIR", self.directory.path().join("target"))
            .env("CARGO_TERM_COLOR", "never")
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env_remove("CARGO_NET_OFFLINE")
            .env_remove("GIT_DIR")
            .env_remove("GIT_INDEX_FILE");
        command
    }

    /// Runs Cargo with the space-separated `arguments`, and asserts that it succeeds.
    pub(crate) fn run_cargo(&self, arguments: &str) {
        let mut command = self.create_command(env!("CARGO"), ".");
        assert_success(command.args(arguments.split(' ')));
    }

    /// Returns `cargo tachio` with the space-separated `arguments`. `URL` stands for `self.url`.
    pub(crate) fn create_tachio_command(&self, arguments: &str) -> Command {
        let mut command = self.create_command(env!("CARGO_BIN_EXE_cargo-tachio"), ".");
        let arguments = arguments
            .split(' ')
            .map(|word| word.replace("URL", &self.url));
        command.arg("tachio").args(arguments);
        command
    }

    /// Runs `cargo tachio`, asserts that it succeeds, and returns its stderr.
    #[track_caller]
    pub(crate) fn run_tachio(&self, arguments: &str) -> String {
        assert_success(&mut self.create_tachio_command(arguments))
    }

    /// Runs `cargo tachio`, asserts that it fails and changes no file, and returns its stderr.
    #[track_caller]
    pub(crate) fn run_failing_tachio(&self, arguments: &str) -> String {
        let original_files = self.read_all_files();
        let output = self.create_tachio_command(arguments).output().unwrap();
        assert!(!output.status.success(), "{}", decode_stderr(&output));
        assert_eq!(self.read_all_files(), original_files);
        decode_stderr(&output)
    }

    /// Asserts that `enable` succeeds, that `check` then passes, and that a second `enable` changes
    /// no file. Returns the stderr of the first `enable`.
    #[track_caller]
    pub(crate) fn enable_and_verify(&self) -> String {
        let stderr = self.run_tachio("enable --git URL");
        let enabled_files = self.read_all_files();
        assert_contains(&self.run_tachio("check"), "uses Tachio");
        assert_contains(&self.run_tachio("enable --git URL"), "already enabled");
        assert_eq!(self.read_all_files(), enabled_files);
        stderr
    }
}

fn decode_stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// Runs `command`, asserts that it succeeds, and returns its stderr.
#[track_caller]
pub(crate) fn assert_success(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let stderr = decode_stderr(&output);
    assert!(output.status.success(), "{command:?} failed:\n{stderr}");
    stderr
}

#[track_caller]
pub(crate) fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}
