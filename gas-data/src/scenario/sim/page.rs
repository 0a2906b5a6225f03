//! A simulation's figures as one HTML page. Names go only between tags, and always through `escape`.

use std::collections::HashSet;
use std::fmt::{self, Write};

use super::{BuildFigures, Figures};
use crate::scenario::plot::{colour, escape, label};

const BINS: usize = 48;

pub(super) fn html(figures: &Figures) -> String {
    let mut page = Page {
        figures,
        html: String::new(),
    };
    // Writing to a `String` cannot fail.
    let _ = page.write();
    page.html
}

struct Page<'a> {
    figures: &'a Figures,
    html: String,
}

fn bar(share: f64, build: usize) -> String {
    let width = if share.is_finite() {
        100.0 * share.clamp(0.0, 1.0)
    } else {
        0.0
    };
    format!(
        r#"<div class="bar" style="width:{width:.1}%;background:{}"></div>"#,
        colour(build)
    )
}

impl Page<'_> {
    fn write(&mut self) -> fmt::Result {
        let title = escape(&self.figures.title);
        writeln!(
            self.html,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">"
        )?;
        writeln!(
            self.html,
            r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#
        )?;
        writeln!(
            self.html,
            "<title>{title}</title>\n<style>\n{}</style>",
            include_str!("page.css")
        )?;
        writeln!(
            self.html,
            "<h1>{title}</h1>\n<p>{}.</p>",
            escape(&self.figures.summary())
        )?;
        self.means()?;
        self.spread()?;
        let percent = |_: &BuildFigures, _: &str, share: f64| format!("{:.1}%", 100.0 * share);
        self.by_build(
            (
                "Breakdown",
                "What each ability does in a second, and its share.",
            ),
            |build| build.by_ability.clone(),
            |build, _, mean| {
                format!(
                    "{mean:.2} <small>{:.0}%</small>",
                    100.0 * mean / build.per_second.mean
                )
            },
        )?;
        self.by_build(
            ("Casts", "How often each ability starts in a fight."),
            |build| build.casts.clone(),
            |_, _, casts| format!("{casts:.1}"),
        )?;
        self.by_build(
            (
                "Uptime",
                "The share of the fight for which each effect is active.",
            ),
            |build| build.uptime.clone(),
            percent,
        )?;
        self.by_build(
            (
                "Starved",
                "The share of the fight spent idle for want of a resource.",
            ),
            |build| build.starved.clone(),
            percent,
        )?;
        self.by_build(
            (
                "One more point",
                "What it adds in a second, with its 95% interval.",
            ),
            |build| {
                build
                    .weights
                    .iter()
                    .map(|(name, weight)| (name.clone(), weight.mean))
                    .collect()
            },
            |build, name, mean| {
                let error = build
                    .weights
                    .iter()
                    .find(|weight| weight.0 == name)
                    .map_or(0.0, |weight| weight.1.error);
                format!("{mean:+.3} <small>± {error:.3}</small>")
            },
        )?;
        self.heading((
            "Timeline",
            "One fight of each build. The target is refilled after each loss.",
        ))?;
        for (index, build) in self.figures.builds.iter().enumerate() {
            let open = if index == 0 { " open" } else { "" };
            writeln!(
                self.html,
                "<details{open}><summary>{}</summary>\n{}</details>",
                escape(&build.name),
                build.timeline
            )?;
        }
        writeln!(self.html, "</html>")
    }

    fn heading(&mut self, (heading, caption): (&str, &str)) -> fmt::Result {
        writeln!(self.html, "<h2>{heading}</h2>\n<p>{caption}</p>")
    }

    fn table(
        &mut self,
        headings: impl IntoIterator<Item = String>,
        rows: impl Iterator<Item = (String, String)>,
    ) -> fmt::Result {
        let headings: String = headings
            .into_iter()
            .map(|heading| format!("<th>{}</th>", escape(&heading)))
            .collect();
        writeln!(
            self.html,
            "<div class=\"scroll\"><table>\n<thead><tr><th></th>{headings}</tr></thead>\n<tbody>"
        )?;
        for (name, cells) in rows {
            writeln!(self.html, "<tr><th>{}</th>{cells}</tr>", escape(&name))?;
        }
        writeln!(self.html, "</tbody></table></div>")
    }

    fn means(&mut self) -> fmt::Result {
        let builds = &self.figures.builds;
        let (first, best) = (
            &builds[0],
            builds
                .iter()
                .map(|build| build.per_second.mean)
                .fold(0.0, f64::max),
        );
        self.heading(("Builds", "The mean, with its 95% interval."))?;
        let row = |(index, build): (usize, &BuildFigures)| {
            let mean = build.per_second.mean;
            let change = Some(100.0 * (mean / first.per_second.mean - 1.0))
                .filter(|change| index > 0 && change.is_finite());
            let change = change
                .map(|change| format!("{change:+.1}%"))
                .unwrap_or_default();
            let cells = format!(
                r#"<td class="wide">{}</td><td><b>{mean:.2}</b> <small>± {:.2}</small></td><td>{change}</td>"#,
                bar(mean / best, index),
                build.per_second.error
            );
            (build.name.clone(), cells)
        };
        self.table(
            [
                String::new(),
                "A second".into(),
                format!("Against {}", first.name),
            ],
            builds.iter().enumerate().map(row),
        )
    }

    /// A histogram for each build, all on one scale.
    fn spread(&mut self) -> fmt::Result {
        let builds = &self.figures.builds;
        let all = || builds.iter().flat_map(|build| build.fights.iter().copied());
        let (low, high) = (
            all().fold(f64::MAX, f64::min),
            all().fold(f64::MIN, f64::max),
        );
        self.heading((
            "Spread",
            &format!(
                "How single fights came out, from {} on the left to {} on the right.",
                label(low),
                label(high)
            ),
        ))?;
        let row = |(index, build): (usize, &BuildFigures)| {
            let (mut counts, mut sorted) = ([0.0_f64; BINS], build.fights.clone());
            sorted.sort_by(f64::total_cmp);
            sorted.iter().for_each(|fight| {
                counts[(((fight - low) / (high - low) * BINS as f64) as usize).min(BINS - 1)] += 1.0
            });
            let most = counts.into_iter().fold(1.0, f64::max);
            let columns: String = (0..)
                .zip(counts)
                .map(|(bin, count)| format!("M{} 48v-{:.1}h9V48z", bin * 10, 48.0 * count / most))
                .collect();
            let cells: String = [0.05, 0.5, 0.95]
                .map(|share| {
                    format!(
                        "<td>{:.2}</td>",
                        sorted[((sorted.len() - 1) as f64 * share).round() as usize]
                    )
                })
                .concat();
            let histogram = format!(
                r#"<svg viewBox="0 0 {} 48" width="100%" role="img"><path d="{columns}" fill="{}"/></svg>"#,
                BINS * 10,
                colour(index)
            );
            (
                build.name.clone(),
                format!(r#"<td class="wide">{histogram}</td>{cells}"#),
            )
        };
        self.table(
            ["", "Worst 5%", "Median", "Best 5%"].map(str::to_owned),
            builds.iter().enumerate().map(row),
        )
    }

    /// A column for each build, and a row for each name that any of them lists. With no rows there is no table.
    fn by_build(
        &mut self,
        heading: (&str, &str),
        list: impl Fn(&BuildFigures) -> Vec<(String, f64)>,
        show: impl Fn(&BuildFigures, &str, f64) -> String,
    ) -> fmt::Result {
        let builds = &self.figures.builds;
        let (lists, mut seen): (Vec<_>, _) = (builds.iter().map(list).collect(), HashSet::new());
        let names: Vec<_> = lists
            .iter()
            .flatten()
            .map(|(name, _)| name)
            .filter(|&name| seen.insert(name))
            .collect();
        if names.is_empty() {
            return Ok(());
        }
        let most = lists
            .iter()
            .flatten()
            .map(|(_, value)| *value)
            .fold(0.0, f64::max);
        let cell =
            |name: &str, index: usize| match lists[index].iter().find(|listed| listed.0 == name) {
                Some(&(_, value)) => format!(
                    "<td>{}{}</td>",
                    show(&builds[index], name, value),
                    bar(value / most, index)
                ),
                None => "<td></td>".into(),
            };
        self.heading(heading)?;
        let rows = names.into_iter().map(|name| {
            (
                name.clone(),
                (0..builds.len()).map(|index| cell(name, index)).collect(),
            )
        });
        self.table(builds.iter().map(|build| build.name.clone()), rows)
    }
}
