//! Draws a timeline as SVG: a panel for each attribute, then a bar for each effect.

use std::fmt::{self, Write};

use super::timeline::{Lane, Series, Timeline};
use crate::diagnostic::printable;
use crate::report::count;

const WIDTH: f64 = 960.0;
const LEFT: f64 = 190.0;
const RIGHT: f64 = WIDTH - 80.0;
const PANEL_HEIGHT: f64 = 130.0;
const LANE_HEIGHT: f64 = 26.0;
const MAX_PANELS: usize = 24;
const MAX_LANES: usize = 80;

const INK: &str = "#222222";
const FAINT: &str = "#666666";
const GRID: &str = "#e4e4e4";
const FAILED: &str = "#c00000";
/// From Okabe and Ito's palette, which survives colour blindness.
const COLOURS: [&str; 6] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b88000", "#3d9bd1",
];

pub(crate) fn svg(timeline: &Timeline) -> String {
    let mut plot = Plot {
        timeline,
        body: String::new(),
        y: 0.0,
    };
    // Writing to a `String` cannot fail.
    let _ = plot.draw();
    let (height, title) = (plot.y, escape(&timeline.title));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\" \
         font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\">\n<title>{title}</title>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#ffffff\"/>\n{}</svg>\n",
        plot.body
    )
}

struct Plot<'a> {
    timeline: &'a Timeline,
    body: String,
    /// The top of the space that is still free.
    y: f64,
}

impl Plot<'_> {
    fn draw(&mut self) -> fmt::Result {
        let timeline = self.timeline;
        self.heading((20.0, 30.0), 17, &shorten(&timeline.title, 90))?;
        self.y = 54.0;
        self.legend()?;

        let mut attributes: Vec<_> = timeline
            .series
            .iter()
            .map(|series| &series.attribute)
            .collect();
        attributes.sort_unstable();
        attributes.dedup();
        for attribute in attributes.iter().take(MAX_PANELS) {
            let lines: Vec<_> = timeline
                .series
                .iter()
                .filter(|series| series.attribute == **attribute)
                .collect();
            self.panel(attribute, &lines)?;
        }
        if attributes.is_empty() {
            self.note("No attribute changed.")?;
        }

        if !timeline.lanes.is_empty() {
            let lanes = &timeline.lanes[..timeline.lanes.len().min(MAX_LANES)];
            self.frame("Effects", LANE_HEIGHT * lanes.len() as f64)?;
            lanes.iter().try_for_each(|lane| self.lane(lane))?;
            self.y += 24.0;
        }
        self.note("Bar: active, with its stacks. Pale bar: inhibited. Diamond: executed. Cross: refused. Ring: expected value, red if it failed.")?;
        let hidden = [
            (attributes.len(), MAX_PANELS, "more attribute"),
            (timeline.lanes.len(), MAX_LANES, "more effect"),
        ];
        for (all, shown, what) in hidden.into_iter().filter(|(all, shown, _)| all > shown) {
            self.note(&format!("Not shown: {}.", count(all - shown, what)))?;
        }
        self.y += 8.0;
        Ok(())
    }

    fn x(&self, tick: u64) -> f64 {
        LEFT + (RIGHT - LEFT) * tick as f64 / self.timeline.end.max(1) as f64
    }

    fn legend(&mut self) -> fmt::Result {
        let timeline = self.timeline;
        let mut shown: Vec<_> = timeline
            .series
            .iter()
            .map(|s| s.actor)
            .chain(timeline.lanes.iter().map(|l| l.actor))
            .collect();
        shown.sort_unstable();
        shown.dedup();
        let mut x = 20.0;
        for actor in shown {
            let name = shorten(&timeline.actors[actor], 24);
            let width = 48.0 + 7.0 * name.chars().count() as f64;
            if x + width > WIDTH {
                (x, self.y) = (20.0, self.y + 18.0);
            }
            self.stroke(&format!("M{x} {}h22", self.y - 4.0), actor)?;
            self.text((x + 28.0, self.y), "start", INK, &name)?;
            x += width;
        }
        self.y += 8.0;
        Ok(())
    }

    /// A heading and the time grid of an area, whose top `self.y` then is.
    fn frame(&mut self, heading: &str, height: f64) -> fmt::Result {
        self.heading((LEFT, self.y + 20.0), 13, &shorten(heading, 80))?;
        self.y += 30.0;
        let rate = f64::from(self.timeline.tick_rate);
        let seconds = self.timeline.end.max(1) as f64 / rate;
        let step = round_step(seconds / 10.0);
        for index in 0..=(seconds / step + 1e-6) as u32 {
            let time = f64::from(index) * step;
            let x = LEFT + (RIGHT - LEFT) * time / seconds;
            writeln!(
                self.body,
                r#"<path d="M{x:.1} {}v{height}" stroke="{GRID}"/>"#,
                self.y
            )?;
            self.text(
                (x, self.y + height + 16.0),
                "middle",
                FAINT,
                &format!("{}s", label(time)),
            )?;
        }
        Ok(())
    }

    fn panel(&mut self, attribute: &str, lines: &[&Series]) -> fmt::Result {
        self.frame(attribute, PANEL_HEIGHT)?;
        let values = lines.iter().flat_map(|line| {
            line.points
                .iter()
                .map(|p| p.1)
                .chain(line.expected.iter().map(|e| e.1))
        });
        // From zero, so that the heights can be compared.
        let (low, high) = values
            .map(f64::from)
            .fold((0.0_f64, 0.0_f64), |(low, high), v| {
                (low.min(v), high.max(v))
            });
        let step = round_step(if high > low { (high - low) / 5.0 } else { 1.0 });
        let first = (low / step).floor();
        let steps = ((high / step - 1e-6).ceil() - first).max(1.0);
        let bottom = self.y + PANEL_HEIGHT;
        let y = move |value: f64| bottom - PANEL_HEIGHT * (value / step - first) / steps;
        for index in 0..=steps as u32 {
            let value = (first + f64::from(index)) * step;
            let colour = if value == 0.0 { "#999999" } else { GRID };
            writeln!(
                self.body,
                r#"<path d="M{LEFT} {:.1}H{RIGHT}" stroke="{colour}"/>"#,
                y(value)
            )?;
            self.text((LEFT - 10.0, y(value) + 4.0), "end", FAINT, &label(value))?;
        }

        let mut labelled: Vec<f64> = Vec::new();
        for line in lines {
            self.stroke(&self.staircase(&line.points, y), line.actor)?;
            for &(tick, value, held) in &line.expected {
                let (colour, radius) = if held { (INK, 3.5) } else { (FAILED, 6.0) };
                let (x, y) = (self.x(tick), y(value.into()));
                writeln!(
                    self.body,
                    r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="none" stroke="{colour}" stroke-width="1.5"/>"#
                )?;
            }
            let last = line.points.last().map_or(0.0, |point| f64::from(point.1));
            if labelled.iter().all(|other| (other - y(last)).abs() >= 12.0) {
                labelled.push(y(last));
                self.text(
                    (RIGHT + 10.0, y(last) + 4.0),
                    "start",
                    colour(line.actor),
                    &label(last),
                )?;
            }
        }
        self.y = bottom + 20.0;
        Ok(())
    }

    /// Changes within one pixel are drawn as their extremes, so the file's size has a bound.
    fn staircase(&self, points: &[(u64, f32)], y: impl Fn(f64) -> f64) -> String {
        let mut path = format!(
            "M{LEFT} {:.1}",
            y(points.first().map_or(0.0, |point| point.1.into()))
        );
        for column in points.chunk_by(|a, b| self.x(a.0).floor() == self.x(b.0).floor()) {
            let values = column.iter().map(|point| f64::from(point.1));
            let mut stops = vec![
                values.clone().fold(f64::MAX, f64::min),
                values.clone().fold(f64::MIN, f64::max),
            ];
            stops.extend(values.into_iter().next_back());
            stops.dedup();
            path += &format!("H{:.1}", self.x(column[0].0));
            path.extend(stops.into_iter().map(|value| format!("V{:.1}", y(value))));
        }
        path + &format!("H{RIGHT}")
    }

    fn lane(&mut self, lane: &Lane) -> fmt::Result {
        let (top, middle, fill) = (self.y + 4.0, self.y + LANE_HEIGHT / 2.0, colour(lane.actor));
        let name = format!(
            "{}: {}",
            shorten(&self.timeline.actors[lane.actor], 9),
            shorten(&lane.effect, 17)
        );
        self.text((LEFT - 10.0, middle + 4.0), "end", INK, &name)?;

        let ends = lane
            .states
            .iter()
            .skip(1)
            .map(|state| state.0)
            .chain([self.timeline.end]);
        let mut drawn_to = 0.0;
        for (&(start, state), end) in lane
            .states
            .iter()
            .zip(ends)
            .filter(|((_, state), _)| state.stacks > 0)
        {
            let x = self.x(start).max(drawn_to);
            if self.x(end) < x {
                continue;
            }
            let width = (self.x(end) - x).max(1.5);
            drawn_to = x + width;
            let opacity = if state.inhibited { 0.15 } else { 0.55 };
            writeln!(
                self.body,
                r#"<rect x="{x:.1}" y="{top}" width="{width:.1}" height="18" fill="{fill}" fill-opacity="{opacity}" stroke="{fill}"/>"#
            )?;
            let stacks = format!("×{}", state.stacks);
            if state.stacks > 1 && width > 8.0 + 7.0 * stacks.chars().count() as f64 {
                self.text((x + 7.0, middle + 4.0), "start", INK, &stacks)?;
            }
        }

        let diamond = ("m0-4l4 4l-4 4l-4-4z", format!(r#"fill="{INK}""#));
        let cross = (
            "m-5-5l10 10m0-10l-10 10",
            format!(r#"stroke="{FAILED}" stroke-width="2""#),
        );
        for (ticks, (shape, paint)) in [(&lane.executed, diamond), (&lane.refused, cross)] {
            let mut places: Vec<_> = ticks.iter().map(|&tick| self.x(tick)).collect();
            places.dedup_by(|next, kept| *next - *kept < 4.0);
            for x in places {
                writeln!(self.body, r#"<path d="M{x:.1} {middle}{shape}" {paint}/>"#)?;
            }
        }
        self.y += LANE_HEIGHT;
        Ok(())
    }

    fn stroke(&mut self, path: &str, actor: usize) -> fmt::Result {
        let dashes = ["none", "7 3", "2 3"][actor / COLOURS.len() % 3];
        writeln!(
            self.body,
            r#"<path d="{path}" fill="none" stroke="{}" stroke-width="2" stroke-dasharray="{dashes}"/>"#,
            colour(actor)
        )
    }

    fn heading(&mut self, (x, y): (f64, f64), size: u32, text: &str) -> fmt::Result {
        writeln!(
            self.body,
            r#"<text x="{x}" y="{y}" font-size="{size}" font-weight="bold" fill="{INK}">{}</text>"#,
            escape(text)
        )
    }

    fn note(&mut self, text: &str) -> fmt::Result {
        self.y += 20.0;
        self.text((LEFT, self.y - 4.0), "start", FAINT, text)
    }

    fn text(&mut self, (x, y): (f64, f64), anchor: &str, fill: &str, text: &str) -> fmt::Result {
        writeln!(
            self.body,
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{fill}">{}</text>"#,
            escape(text)
        )
    }
}

pub(super) fn colour(actor: usize) -> &'static str {
    COLOURS[actor % COLOURS.len()]
}

/// The smallest of 1, 2 or 5 times a power of ten that is at least `least`.
fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    power
        * [1.0, 2.0, 5.0]
            .into_iter()
            .find(|factor| factor * power >= least * 0.999)
            .unwrap_or(10.0)
}

pub(super) fn label(value: f64) -> String {
    if value != 0.0 && !(1e-3..1e7).contains(&value.abs()) {
        return format!("{value:.1e}");
    }
    let decimals = if value.abs() < 1.0 { 4 } else { 2 };
    format!("{:.decimals$}", value + 0.0)
        .trim_end_matches('0')
        .trim_end_matches('.')
        .to_owned()
}

fn shorten(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        return text.to_owned();
    }
    text.chars().take(most - 1).chain(['…']).collect()
}

/// Text goes only between tags, never into an attribute, so quotes need nothing.
pub(super) fn escape(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
