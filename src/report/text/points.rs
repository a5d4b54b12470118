//! The table of points by group, with the reason for each rule that is lost.

use anstyle::Style;

use super::{BOLD, GREEN, INDENT, Page, RED, YELLOW, paint};
use crate::check::by_group;
use crate::report::visible::{self, columns};
use crate::report::{points, summary};
use crate::result::{Report, RuleStatus};

fn status_style(status: RuleStatus) -> Style {
    match status {
        RuleStatus::Passed => GREEN,
        RuleStatus::Failed => RED,
        RuleStatus::Untested => YELLOW,
    }
}

impl Page {
    pub(super) fn sum(&mut self, report: &Report) {
        let steps = points::steps(report);
        let width = steps.iter().map(|[.., value]| value.len()).max().unwrap_or(0);
        for (index, [name, how, value]) in steps.iter().enumerate() {
            if index == 0 {
                self.space();
            }
            let title = paint(BOLD, if index == 0 { "Score" } else { "     " });
            let lead = format!("{title}    {value:>width$}  ");
            self.hanging(&lead, width + 11, &format!("{name}: {how}"), Style::new());
        }
    }

    pub(super) fn points_table(&mut self, report: &Report) {
        if !report.groups.is_empty() && report.groups != by_group(&report.rules) {
            self.line(format!("{}   by groups of cases", paint(BOLD, "Points")));
            let width = report
                .groups
                .iter()
                .map(|it| columns(&visible::name(&it.group)))
                .max()
                .unwrap_or(0);
            for group in &report.groups {
                self.line(format!(
                    "{INDENT}{:width$}  {}",
                    visible::name(&group.group),
                    points::fraction(group)
                ));
            }
            return;
        }
        self.line(format!("{}   rules: {}", paint(BOLD, "Points"), summary::rule_tally(report)));
        let groups = summary::by_group(&report.rules, |rule| &rule.rule);
        let fractions = Vec::from_iter(by_group(&report.rules).iter().map(points::fraction));
        let name_of = |group| visible::clipped(group, 16);
        let name_width = groups.iter().map(|group| columns(&name_of(group.0))).max().unwrap_or(0);
        let points_width = fractions.iter().map(String::len).max().unwrap_or(0);
        let signs_width = groups.iter().map(|group| group.1.len()).max().unwrap_or(0);
        let indent = INDENT.len() + name_width + points_width + signs_width + 6;
        for ((group, rules), fraction) in groups.iter().zip(fractions) {
            let sign = |status| paint(status_style(status), summary::status_sign(status));
            let signs: String = rules.iter().map(|rule| sign(rule.status)).collect();
            let (name, padding) = (name_of(group), " ".repeat(signs_width - rules.len()));
            let mut lead = format!(
                "{INDENT}{name:name_width$}  {fraction:>points_width$}  {signs}{padding}  "
            );
            let mut losses: Vec<(String, RuleStatus, Vec<String>)> = Vec::new();
            for (rule, loss) in rules.iter().filter_map(|it| Some((it, points::loss(report, it)?)))
            {
                let name = visible::name(summary::name_in_group(&rule.rule));
                match losses.iter_mut().find(|(known, ..)| *known == loss) {
                    Some((.., names)) => names.push(name),
                    None => losses.push((loss, rule.status, vec![name])),
                }
            }
            if losses.is_empty() {
                self.line(&lead);
            }
            for (loss, status, names) in losses {
                let text = format!("{}: {loss}", names.join(", "));
                self.hanging(&lead, indent, &text, status_style(status));
                lead = " ".repeat(indent);
            }
        }
    }
}
