//! An assignment's rules, and what they are worth unless the teacher says otherwise.

/// Within a group, a basic rule is worth three special ones, and an ordinary rule two.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tier {
    /// What a command, or the program, does in the first place.
    Basic,
    /// Inputs often need it just to set a situation up or to show its effect.
    Ordinary,
    /// Shrinking removes it unless the fault depends on it.
    Special,
}

impl Tier {
    pub fn share(self) -> f64 {
        [3.0, 2.0, 1.0][self as usize]
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Rule {
    /// `group.name`. Rules about size are in the group `size`.
    pub name: &'static str,
    pub sentence: &'static str,
    pub tier: Tier,
    /// An earlier rule without which this one is not earned. Unless it is basic, one pass will do.
    pub prerequisite: Option<&'static str>,
    /// It says that nothing happens, so it gets no larger share than its prerequisite.
    pub is_idle: bool,
}

impl Rule {
    pub const fn new(name: &'static str, tier: Tier, sentence: &'static str) -> Self {
        Self { name, sentence, tier, prerequisite: None, is_idle: false }
    }

    pub const fn needs(mut self, prerequisite: &'static str) -> Self {
        self.prerequisite = Some(prerequisite);
        self
    }

    pub fn is_of_size(&self) -> bool {
        group_of(self.name) == "size"
    }

    pub const fn idle_beside(mut self, prerequisite: &'static str) -> Self {
        self.is_idle = true;
        self.needs(prerequisite)
    }
}

pub fn group_of(rule: &str) -> &str {
    rule.split_once('.').map_or(rule, |(group, _)| group)
}

/// Without rules, a program is scored by its cases.
#[derive(Debug, Clone, Copy, Default)]
pub struct Rubric<'a> {
    pub rules: &'a [Rule],
    /// By group. A group that is not listed has a point for each of its rules.
    pub points: &'a [(&'static str, f64)],
}

impl<'a> Rubric<'a> {
    pub fn rule(&self, name: &str) -> Option<&'a Rule> {
        self.rules.iter().find(|rule| rule.name == name)
    }

    pub fn group(&self, group: &str) -> impl Iterator<Item = &'a Rule> {
        self.rules.iter().filter(move |rule| group_of(rule.name) == group)
    }

    pub fn group_points(&self, group: &str) -> f64 {
        let listed = self.points.iter().find(|(name, _)| *name == group);
        listed.map_or_else(|| self.group(group).count() as f64, |(_, points)| *points)
    }
}
