use super::*;

const URL: &str = "https://example.invalid/tachio";
const REPLACED_VERSION: Version = Version::new(1, 8, 1);

/// Manifests without a `tokio` patch, with `[patch]` in each spelling that TOML allows.
const UNPATCHED_MANIFESTS: &[&str] = &[
    "# Comment\n[workspace]\n",
    "[workspace]\n\n\n",
    "[workspace]\n# Trailing comment\n",
    "[workspace]\nmetadata.text = '''\n[patch.crates-io]\ntokio = 1\n'''\n",
    "[patch]\n",
    "[patch.crates-io]\n",
    "[workspace]\n\n[patch.crates-io] # Empty\n\n[profile.dev]\n",
    "[patch.crates-io]\na = { path = 'a' } # Fork\n# Comment\n[workspace]\n",
    "[patch.crates-io]\na.git = 'a'\nb.path = 'b'\na.rev = 'c'\n",
    "[patch.crates-io]\na = { path = 'a', features = [\n  'b',\n] }\n",
    "[ \"patch\" . 'crates-io' ]\n\ta={path='a'}\n",
    "[patch.crates-io.a]\npath = 'a'\n",
    "[patch.other]\ntokio = { path = 'a' }\n",
    "[patch.'https://github.com/rust-lang/crates.io-index']\na = { path = 'a' }\n",
    "[patch]\ncrates-io.a.path = 'a'\nother.b.path = 'b'\n",
    "[patch]\nother.b.path = 'b'\n",
    "[patch]\ncrates-io = { a = { path = 'a' } }\n",
    "[patch]\ncrates-io = {a.path='a'}\n",
    "[patch]\ncrates-io = {}\n",
    "[patch]\ncrates-io = { }\n",
    "[patch]\ncrates-io = { # Forks\n  a = { path = 'a' },\n}\n",
    "patch.crates-io.a = { path = 'a' }\n[workspace]\n",
    "patch.other.a = { path = 'a' }\n[workspace]\n",
    "patch = { crates-io = { a = { path = 'a' } } }\n[workspace]\n",
    "patch = { crates-io.a.path = 'a' }\n",
    "patch = { other.a.path = 'a' }\n",
    "patch = {}\n",
];

fn parse_manifest(text: &str) -> Manifest {
    Manifest::parse(text.to_owned()).unwrap()
}

fn add_patch(text: &str) -> Manifest {
    let source = Source::from_key("git", URL);
    let result = parse_manifest(text).set_patch(&source, &REPLACED_VERSION);
    result.unwrap_or_else(|error| panic!("{text:?}: {error:#}"))
}

fn remove_patch(manifest: &Manifest) -> String {
    let patch = manifest.find_patch().unwrap();
    manifest.remove_patch(&patch).unwrap().get_text().to_owned()
}

/// Returns `text` with each combination of line ending, byte order mark and final newline.
fn list_encodings(text: &str) -> Vec<String> {
    let mixed = text.replacen('\n', "\r\n", 1);
    [text.to_owned(), text.replace('\n', "\r\n"), mixed]
        .into_iter()
        .flat_map(|text| [format!("\u{feff}{text}"), text])
        .flat_map(|text| [text.trim_end().to_owned(), text])
        .collect()
}

fn has_bare_line_feed(text: &str) -> bool {
    text.replace("\r\n", "").contains('\n')
}

#[test]
fn removing_an_added_patch_restores_every_byte() {
    for original in UNPATCHED_MANIFESTS
        .iter()
        .flat_map(|text| list_encodings(text))
    {
        assert!(parse_manifest(&original).find_patch().is_none());
        let patched = add_patch(&original);
        let text = patched.get_text();
        let source = patched.find_patch().map(|patch| patch.source);
        assert_eq!(source, Some(Source::from_key("git", URL)), "{text:?}");
        assert_eq!(text.ends_with('\n'), original.ends_with('\n'), "{text:?}");
        if original.contains('\r') {
            assert_eq!(has_bare_line_feed(text), has_bare_line_feed(&original));
        }
        assert_eq!(add_patch(text).get_text(), text);
        assert_eq!(remove_patch(&patched), original);
    }
}

#[test]
fn a_new_table_is_appended_and_records_the_replaced_version() {
    let patched = add_patch("[workspace]\n");
    let expected = format!(
        "[workspace]\n\n[patch.crates-io] # Added by cargo-tachio\n\
         tokio = {{ git = \"{URL}\" }} # Replaces Tokio 1.8.1\n"
    );
    assert_eq!(patched.get_text(), expected);
    let patch = patched.find_patch().unwrap();
    assert_eq!(patch.replaced_version, Some(REPLACED_VERSION));
}

#[test]
fn an_added_header_stays_if_the_table_has_other_entries() {
    let text = format!("{}a.path = 'a'\n", add_patch("[workspace]\n").get_text());
    assert_eq!(
        remove_patch(&parse_manifest(&text)),
        "[workspace]\n\n[patch.crates-io] # Added by cargo-tachio\na.path = 'a'\n"
    );
}

#[test]
fn replacing_a_patch_keeps_its_position_and_comment() {
    let format_manifest =
        |url| format!("[patch.crates-io]\ntokio = {{ git = \"{url}\" }} # Faster\na.path = 'a'\n");
    assert_eq!(
        add_patch(&format_manifest("old")).get_text(),
        format_manifest(URL)
    );
}

#[test]
fn a_manually_written_patch_is_found_and_removed_in_each_spelling() {
    let cases = [
        (
            "[patch.crates-io]\ntokio = { git = 'u' }\n",
            "[patch.crates-io]\n",
        ),
        (
            "[patch.crates-io]\ntokio.git = 'u'\na.path = 'a'\ntokio.rev = 'r'\n",
            "[patch.crates-io]\na.path = 'a'\n",
        ),
        (
            "[patch.crates-io]\nruntime = { package = 'tokio', git = 'u' }\n",
            "[patch.crates-io]\n",
        ),
        (
            "[workspace]\n[patch.crates-io.tokio]\ngit = 'u'\nrev = 'r'\n[profile.dev]\n",
            "[workspace]\n[profile.dev]\n",
        ),
        (
            "patch.crates-io.tokio.git = 'u'\n[workspace]\n",
            "[workspace]\n",
        ),
        (
            "[patch]\ncrates-io = { a.path = 'a', tokio.git = 'u', b.path = 'b', tokio.rev = 'r' }\n",
            "[patch]\ncrates-io = { a.path = 'a', b.path = 'b' }\n",
        ),
        (
            "[patch]\ncrates-io = {\n  a.path = 'a', # Fork\n  tokio = { git = 'u' },\n}\n",
            "[patch]\ncrates-io = {\n  a.path = 'a', # Fork\n}\n",
        ),
    ];
    for (patched, unpatched) in cases {
        for prefix in ["", "\u{feff}"] {
            let manifest = parse_manifest(&format!("{prefix}{patched}"));
            assert_eq!(
                manifest.find_patch().unwrap().source.get_key("git"),
                Some("u")
            );
            assert_eq!(remove_patch(&manifest), format!("{prefix}{unpatched}"));
            let replaced = add_patch(manifest.get_text()).find_patch().unwrap();
            assert_eq!(replaced.source, Source::from_key("git", URL));
        }
    }
}
