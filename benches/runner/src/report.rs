//! The saved report: a Markdown file and an SVG chart, each with one section for each benchmark.
//!
//! A benchmark replaces only its own section, so runs with the same stem accumulate in one report.

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;
use std::{env, fs, thread};

use anyhow::{Context, Result};

use crate::chart::{Panel, WIDTH};
use crate::command::{get_target_directory, read_stdout};

/// A section of the report. The variants are in the order of their appearance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    /// `cargo xtask bench-applications`
    Applications,
    /// `cargo xtask bench-mixed-load`
    MixedLoad,
    /// `cargo xtask bench`
    Microbenchmarks,
    /// `cargo xtask bench --build-time`
    BuildTime,
}

impl Section {
    const ALL: [Self; 4] = [
        Self::Applications,
        Self::MixedLoad,
        Self::Microbenchmarks,
        Self::BuildTime,
    ];

    fn get_heading(self) -> &'static str {
        match self {
            Self::Applications => "## Applications\n",
            Self::MixedLoad => "## Mixed load\n",
            Self::Microbenchmarks => "## Microbenchmarks\n",
            Self::BuildTime => "## Build time\n",
        }
    }

    /// Writes `markdown` to this section of `STEM.md`, and `panel` to this section of `STEM.svg`.
    /// The default `stem` is `report` in the target directory.
    pub fn save(self, stem: Option<&Path>, markdown: &str, panel: Option<&Panel>) -> Result<()> {
        let default_stem = get_target_directory()?.join("report");
        let stem = stem.unwrap_or(&default_stem);
        update_file(&stem.with_added_extension("md"), |document| {
            self.replace_markdown(document, markdown)
        })?;
        panel.map_or(Ok(()), |panel| {
            update_file(&stem.with_added_extension("svg"), |document| {
                self.replace_panel(document, panel)
            })
        })
    }

    /// Returns `document` with `body` under this section's heading. All other text is preserved.
    fn replace_markdown(self, document: &str, body: &str) -> String {
        let mut parts = vec![String::new()];
        for line in document.lines() {
            if line.starts_with("## ") {
                parts.push(String::new());
            }
            *parts.last_mut().expect("`parts` is not empty") += &format!("{line}\n");
        }
        let find_part = |section: Self| {
            let heading = section.get_heading();
            parts.iter().position(|part| part.starts_with(heading))
        };
        let replacement = format!("{}\n{body}", self.get_heading());
        if let Some(index) = find_part(self) {
            parts[index] = replacement;
        } else {
            let later_sections = Self::ALL.into_iter().filter(|&section| section > self);
            let index = later_sections.filter_map(find_part).min();
            parts.insert(index.unwrap_or(parts.len()), replacement);
        }
        let parts = parts.iter().map(|part| part.trim_end());
        let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
        parts.join("\n\n") + "\n"
    }

    /// Returns a chart with `panel` and the other sections' panels from `document`.
    fn replace_panel(self, document: &str, panel: &Panel) -> String {
        let mut panels = String::new();
        let mut y = 0;
        for section in Self::ALL {
            let drawing = match section == self {
                true => Some(panel.draw()),
                false => section.extract_panel(document),
            };
            if let Some((elements, height)) = drawing {
                panels += &format!(
                    "<svg id=\"{section:?}\" height=\"{height}\" y=\"{y}\">\n{elements}</svg>\n"
                );
                y += height;
            }
        }
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{y}\" \
             viewBox=\"0 0 {WIDTH} {y}\" font-family=\"Helvetica, Arial, sans-serif\" \
             font-size=\"13\" fill=\"#24292f\">\n\
             <rect width=\"{WIDTH}\" height=\"{y}\" fill=\"#ffffff\"/>\n{panels}</svg>\n"
        )
    }

    /// Returns the elements and the height that `replace_panel` wrote for this section.
    fn extract_panel(self, document: &str) -> Option<(String, u32)> {
        let (_, rest) = document.split_once(&format!("<svg id=\"{self:?}\" height=\""))?;
        let (height, rest) = rest.split_once('"')?;
        let (_, rest) = rest.split_once('\n')?;
        let (elements, _) = rest.split_once("</svg>")?;
        Some((elements.to_owned(), height.parse().ok()?))
    }
}

/// Replaces the file at `path` with `update` of its contents, which are empty if it is absent.
fn update_file(path: &Path, update: impl FnOnce(&str) -> String) -> Result<()> {
    let contents = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        result => result.with_context(|| format!("could not read {}", path.display()))?,
    };
    fs::create_dir_all(path.parent().unwrap_or(Path::new("")))
        .and_then(|()| fs::write(path, update(&contents)))
        .with_context(|| format!("could not write {}", path.display()))?;
    eprintln!("Wrote {}", path.display());
    Ok(())
}

/// Returns a line with `command` and this process's arguments, the hardware and the compiler.
pub fn describe_run(command: &str) -> String {
    let words: Vec<_> = [command.to_owned()]
        .into_iter()
        .chain(env::args().skip(1))
        .collect();
    let core_count = thread::available_parallelism().map_or(1, usize::from);
    let processor = read_processor_name().unwrap_or_else(|| env::consts::ARCH.to_owned());
    let read_version =
        |program, option| read_stdout(Command::new(program).arg(option)).unwrap_or_default();
    format!(
        "`{}` on {core_count} cores of {processor}, {}, {}.\n",
        words.join(" "),
        read_version("uname", "-sr").trim(),
        read_version("rustc", "-V").trim(),
    )
}

fn read_processor_name() -> Option<String> {
    let cpu_info = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = cpu_info
        .lines()
        .find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_sections_are_replaced_in_order_and_other_text_is_preserved() {
        let document = "# Title\r\n\r\n## Microbenchmarks\r\n\r\nold\r\n\r\n## Method\r\n\r\ntext";
        let document = Section::Applications.replace_markdown(document, "first\n");
        let document = Section::Microbenchmarks.replace_markdown(&document, "new\n");
        assert_eq!(
            document,
            "# Title\n\n## Applications\n\nfirst\n\n## Microbenchmarks\n\nnew\n\n## Method\n\ntext\n"
        );
    }

    #[test]
    fn panels_are_replaced_and_stacked_in_section_order() {
        let create_panel = |title: &str| Panel {
            title: title.to_owned(),
            ..Panel::default()
        };
        let chart = Section::Microbenchmarks.replace_panel("", &create_panel("third"));
        let chart = Section::Applications.replace_panel(&chart, &create_panel("stale"));
        let chart = Section::MixedLoad.replace_panel(&chart, &create_panel("second"));
        let chart = Section::Applications.replace_panel(&chart, &create_panel("first"));
        let offsets = ["first", "second", "third"].map(|title| chart.find(title).unwrap());
        assert!(offsets.is_sorted());
        assert!(!chart.contains("stale"));
    }
}
