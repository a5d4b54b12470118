//! The final mark: the computed score, less what lateness costs, then the teacher's adjustments.

use serde::{Deserialize, Serialize};

use super::adjustments::Adjustment;
use super::late::Lateness;
use crate::result::{Report, Verdict};
use crate::text::count;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mark {
    pub score: Option<f64>,
    pub computed: Option<f64>,
    /// The score with nothing rounded on the way, for scaling to other points.
    pub exact: Option<f64>,
    /// For the student: how one became the other, a sentence each.
    pub reasons: Vec<String>,
    pub comments: Vec<String>,
    pub is_late: bool,
    pub late_penalty: f64,
    pub adjustments: Vec<Dated>,
    /// For the teacher alone, a sentence each.
    pub doubts: Vec<String>,
}

/// An adjustment, and the hash of the submission that was marked when it was made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Dated {
    #[serde(flatten)]
    pub adjustment: Adjustment,
    pub submission: String,
}

/// A score as the terminal shows it.
pub fn shown(score: Option<f64>) -> String {
    score.map_or("no score".into(), |score| score.to_string())
}

/// Two decimals, but never rounded up to full marks.
fn rounded(score: f64) -> f64 {
    let most = if score < 100.0 - 1e-9 { 99.99 } else { 100.0 };
    // Adding zero mends minus zero.
    ((score * 100.0).round() / 100.0).clamp(0.0, most) + 0.0
}

impl Mark {
    /// The mark where neither a late policy nor an adjustment applies.
    pub fn plain(report: &Report) -> Self {
        let is_mark = !matches!(report.verdict, Verdict::NoSubmission | Verdict::CheckerError);
        let score = report.score.filter(|score| is_mark && score.is_finite()).map(rounded);
        let is_late = report.student.as_ref().is_some_and(|student| student.late);
        let exact = score.and(report.exact_score).or(score);
        Self { score, computed: score, exact, is_late, ..Self::default() }
    }

    /// From a plain mark.
    pub(super) fn adjusted(
        &self,
        lateness: Lateness,
        adjustments: Vec<Dated>,
        submission: &str,
    ) -> Self {
        let [mark, exact] = [self.computed, self.exact]
            .map(|computed| Self::unrounded(computed, lateness, adjustments.clone(), submission));
        Self {
            score: mark.score.map(rounded),
            exact: exact.score.map(|it| it.clamp(0.0, 100.0)),
            ..mark
        }
    }

    fn unrounded(
        computed: Option<f64>,
        lateness: Lateness,
        adjustments: Vec<Dated>,
        submission: &str,
    ) -> Self {
        let mut mark =
            Self { score: computed, computed, is_late: lateness.is_late, ..Self::default() };
        // A `score` replaces all that came before it.
        let replacing = adjustments.iter().rposition(|dated| dated.adjustment.score.is_some());
        if replacing.is_none() {
            mark.take_off(lateness);
        }
        let in_force = &adjustments[replacing.unwrap_or(0)..];
        in_force.iter().for_each(|dated| mark.adjust(&dated.adjustment));
        if in_force.iter().any(|dated| dated.submission != submission) {
            mark.doubts
                .push("An adjustment was made before the resubmission, and still applies.".into());
        }
        if let Some(score) = mark.score.filter(|score| !(-1e-9..=100.0 + 1e-9).contains(score)) {
            mark.reasons.push(format!("Marks stop at {}.", rounded(score)));
        }
        if let Some(computed) = computed.filter(|_| !mark.reasons.is_empty()) {
            mark.reasons.insert(0, format!("The program scored {computed}."));
        }
        let comments = adjustments.iter().map(|dated| dated.adjustment.comment.clone());
        let comments = comments.filter(|comment| !comment.is_empty()).collect();
        Self { comments, adjustments, ..mark }
    }

    /// The reasons and the comments, for one cell.
    pub fn remark(&self) -> String {
        let comments = self.comments.iter().map(|comment| format!("Comment: {comment}"));
        let reasons = (!self.reasons.is_empty()).then(|| self.reasons.join(" "));
        Vec::from_iter(reasons.into_iter().chain(comments)).join(" | ")
    }

    fn take_off(&mut self, Lateness { is_late, days, penalty, is_extended }: Lateness) {
        let Some(score) = self.score else { return };
        if penalty > 0.0 {
            let by = days.map(|days| format!(" by {}", count(days as usize, "day")));
            let beyond = if is_extended { " beyond the extension" } else { "" };
            self.late_penalty = rounded(penalty);
            self.reasons.push(format!(
                "Late{}{beyond}: {} off.",
                by.unwrap_or_default(),
                self.late_penalty
            ));
            self.score = Some((score - penalty).max(0.0));
        } else if is_extended && !is_late {
            self.reasons.push("Handed in with an extension, so nothing is taken off.".into());
        }
    }

    fn adjust(&mut self, adjustment: &Adjustment) {
        if let Some(score) = adjustment.score {
            self.score = Some(score);
            self.reasons.push(format!("Set to {score} by the teacher."));
        }
        match (adjustment.change, &mut self.score) {
            (None, _) => {}
            (Some(change), Some(score)) => {
                *score += change;
                self.reasons.push(format!("Adjusted by the teacher: {change:+}."));
            }
            (Some(change), None) => self.doubts.push(format!(
                "The change of {change:+} has no score to add to; give a `score` instead."
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(computed: Option<f64>, penalty: f64, rows: &[(Option<f64>, Option<f64>)]) -> Mark {
        let dated = |&(score, change): &(Option<f64>, Option<f64>)| Dated {
            adjustment: Adjustment { score, change, comment: String::new() },
            submission: "now".into(),
        };
        let lateness = Lateness { is_late: penalty > 0.0, penalty, ..Lateness::default() };
        Mark { computed, exact: computed, ..Mark::default() }.adjusted(
            lateness,
            rows.iter().map(dated).collect(),
            "now",
        )
    }

    #[test]
    fn lateness_comes_first_then_each_row_and_marks_stay_in_range() {
        let (set, add) = (|score| (Some(score), None), |change| (None, Some(change)));
        for (computed, penalty, rows, expected) in [
            (96.7, 10.1, vec![], 86.6),
            (5.0, 10.0, vec![add(3.0)], 3.0),
            (50.0, 10.0, vec![add(3.0), set(70.0), add(0.1), add(0.2)], 70.3),
            (99.0, 0.0, vec![add(5.0)], 100.0),
            (1.0, 0.0, vec![add(-5.0)], 0.0),
        ] {
            assert_eq!(marked(Some(computed), penalty, &rows).score, Some(expected));
        }
        assert_eq!(marked(None, 10.0, &[set(40.0)]).score, Some(40.0));
        let unscored = marked(None, 10.0, &[add(5.0)]);
        assert!(unscored.score.is_none() && unscored.doubts[0].contains("no score"));
        assert_eq!(
            marked(Some(80.0), 10.0, &[add(2.5)]).remark(),
            "The program scored 80. Late: 10 off. Adjusted by the teacher: +2.5."
        );
    }
}
