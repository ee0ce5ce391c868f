//! SVG bar charts of Tachio's results as multiples of Tokio's.

use crate::compute_geometric_mean;
use crate::format::format_ratio;

/// The width of the chart and of each panel, in pixels.
pub(crate) const WIDTH: u32 = 800;

/// The colours of a bar and of its dots, for each series.
const COLORS: [(&str, &str); 4] = [
    ("#9ec5ea", "#14508c"),
    ("#f6c28b", "#a04a00"),
    ("#b5dba5", "#2f6b1c"),
    ("#d3bfe8", "#5b3593"),
];

const AXIS_LEFT: f64 = 185.0;
const AXIS_RIGHT: f64 = 725.0;
const AXIS_TOP: f64 = 86.0;
const BAR_HEIGHT: f64 = 12.0;
const GROUP_GAP: f64 = 8.0;
const MAX_TICK_COUNT: f64 = 8.0;

/// One benchmark's part of the chart.
#[derive(Debug, Default)]
pub struct Panel {
    /// The heading.
    pub title: String,
    /// The line below the heading, which says what a bar shows.
    pub subtitle: String,
    /// The legend: one name for each bar of a group.
    pub series: Vec<String>,
    /// The groups of bars, from top to bottom.
    pub groups: Vec<Group>,
}

/// Adjacent bars with one label.
#[derive(Debug)]
pub struct Group {
    /// The text to the left of the bars.
    pub label: String,
    /// The ratios of each series. A bar shows their geometric mean, with a dot for each ratio if
    /// there are several. An empty series has no bar.
    pub ratios: Vec<Vec<f64>>,
}

/// A linear axis from 0 to `step * tick_count`.
struct Axis {
    step: f64,
    tick_count: u32,
}

impl Axis {
    /// Chooses a step of 1, 2 or 5 times a power of ten, such that the axis includes `maximum`.
    fn new(maximum: f64) -> Self {
        let steps = (0..).flat_map(|power| [0.5, 1.0, 2.0].map(|step| step * 10f64.powi(power)));
        let step = { steps }.find(|step| maximum <= step * MAX_TICK_COUNT);
        let step = step.expect("the sequence of steps is unbounded");
        let tick_count = (maximum / step).ceil() as u32;
        Self { step, tick_count }
    }

    fn compute_x(&self, ratio: f64) -> f64 {
        AXIS_LEFT + (AXIS_RIGHT - AXIS_LEFT) * ratio / (self.step * f64::from(self.tick_count))
    }

    fn draw_ticks(&self, bottom: f64) -> String {
        let draw_tick = |index| {
            let ratio = self.step * f64::from(index);
            let x = self.compute_x(ratio);
            let label = match ratio {
                1.0 => "Tokio".to_owned(),
                _ => format!("{ratio}x"),
            };
            draw_rectangle(x - 0.5, AXIS_TOP, 1.0, bottom - AXIS_TOP, "#e1e4e8")
                + &draw_text(x, bottom + 16.0, r#"text-anchor="middle""#, &label)
        };
        (0..=self.tick_count).map(draw_tick).collect()
    }
}

impl Panel {
    /// Returns the panel's SVG elements and its height in pixels.
    pub(crate) fn draw(&self) -> (String, u32) {
        let ratios = self.groups.iter().flat_map(|group| &group.ratios).flatten();
        let axis = Axis::new(ratios.copied().fold(1.5, f64::max));

        let mut bars = String::new();
        let mut y = AXIS_TOP + GROUP_GAP;
        for group in &self.groups {
            let top = y;
            for (ratios, colors) in group.ratios.iter().zip(COLORS.into_iter().cycle()) {
                if let Some(bar) = draw_bar(&axis, y, ratios, colors) {
                    bars += &bar;
                    y += BAR_HEIGHT + 1.0;
                }
            }
            if y > top {
                let (x, middle) = (AXIS_LEFT - 10.0, (top + y) / 2.0 + 4.0);
                bars += &draw_text(x, middle, r#"text-anchor="end""#, &group.label);
                y += GROUP_GAP;
            }
        }

        let title_style = r#"font-size="17" font-weight="bold""#;
        let baseline_x = axis.compute_x(1.0) - 0.75;
        let elements = [
            draw_text(20.0, 29.0, title_style, &self.title),
            draw_text(20.0, 49.0, r##"fill="#57606a""##, &self.subtitle),
            self.draw_legend(),
            axis.draw_ticks(y),
            bars,
            draw_rectangle(baseline_x, AXIS_TOP, 1.5, y - AXIS_TOP, "#24292f"),
        ];
        (elements.concat(), y as u32 + 30)
    }

    fn draw_legend(&self) -> String {
        let mut legend = String::new();
        let mut x = AXIS_LEFT;
        for (name, (fill, _)) in self.series.iter().zip(COLORS.into_iter().cycle()) {
            legend += &draw_rectangle(x, 63.0, 12.0, 12.0, fill);
            legend += &draw_text(x + 18.0, 73.5, "", name);
            x += 40.0 + 6.5 * name.len() as f64;
        }
        legend
    }
}

fn draw_bar(axis: &Axis, y: f64, ratios: &[f64], colors: (&str, &str)) -> Option<String> {
    let (bar_color, dot_color) = colors;
    let mean = compute_geometric_mean(ratios.iter().copied())?;
    let middle = y + BAR_HEIGHT / 2.0;
    let width = axis.compute_x(mean) - AXIS_LEFT;
    let mut elements = draw_rectangle(AXIS_LEFT, y, width, BAR_HEIGHT, bar_color);
    if ratios.len() > 1 {
        for &ratio in ratios {
            let x = axis.compute_x(ratio);
            elements += &format!(
                "<circle cx=\"{x:.1}\" cy=\"{middle}\" r=\"2.5\" fill=\"{dot_color}\" fill-opacity=\"0.7\"/>\n"
            );
        }
    }
    let style =
        format!(r#"text-anchor="end" font-size="12" font-weight="bold" fill="{dot_color}""#);
    let x = f64::from(WIDTH) - 20.0;
    Some(elements + &draw_text(x, middle + 4.0, &style, &format_ratio(mean)))
}

fn draw_rectangle(x: f64, y: f64, width: f64, height: f64, fill: &str) -> String {
    format!(r#"<rect x="{x:.1}" y="{y}" width="{width:.1}" height="{height}" fill="{fill}"/>"#)
        + "\n"
}

fn draw_text(x: f64, y: f64, attributes: &str, text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;");
    format!(r#"<text x="{x:.1}" y="{y}" {attributes}>{text}</text>"#) + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_axis_includes_the_largest_ratio() {
        for (maximum, step, tick_count) in [(1.5, 0.5, 3), (8.0, 1.0, 8), (310.0, 50.0, 7)] {
            let axis = Axis::new(maximum);
            assert_eq!((axis.step, axis.tick_count), (step, tick_count));
        }
    }
}
