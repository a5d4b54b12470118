//! A list of commands as a program meets it: one command builds something up, a few others then
//! work on that, and the last shows it. Commands drawn one by one seldom find what another has made.

use super::{Description, Entry, EntryId, List, Piece};
use crate::assignment::dice::Dice;

/// How deep a name's alternatives are followed.
const NESTING: usize = 4;

/// Which of the names so far a command that builds refers to.
#[derive(Clone, Copy)]
enum Reach {
    Any,
    /// This makes a chain.
    Latest,
    /// Each in turn, so many times. This makes a bush.
    InTurn(usize),
}

/// The habits of one case. A command's first name is taken to refer to something, and its others to be new.
pub struct Script {
    reach: Reach,
    /// How many different new names there are.
    variety: usize,
    /// While building, one command in so many is any other.
    purity: usize,
    names: Vec<String>,
    references: usize,
    is_building: bool,
    has_referred: bool,
}

/// Alternatives of a list's item, by their entries.
pub struct Roles {
    builder: EntryId,
    shower: Option<EntryId>,
    /// How many commands at the end do not build.
    tail: usize,
}

impl Script {
    pub fn draw(dice: &mut Dice, is_large: bool) -> Self {
        use Reach::*;
        Self {
            reach: dice.pick(&[Any, Any, Any, Latest, InTurn(2), InTurn(3), InTurn(6)]),
            variety: dice
                .pick(&[2, 3, 3, 4, 6, usize::MAX, usize::MAX][5 * usize::from(is_large)..]),
            purity: if is_large { usize::MAX } else { dice.pick(&[2, 4, 12, usize::MAX]) },
            names: Vec::new(),
            references: 0,
            is_building: true,
            has_referred: false,
        }
    }

    /// The entry of the next command, if it is not left to chance. So many are `left`, with this one.
    pub fn next_command(&mut self, roles: &Roles, left: usize, dice: &mut Dice) -> Option<EntryId> {
        self.has_referred = false;
        self.is_building = left > roles.tail && !dice.one_in(self.purity);
        if left == 1 { roles.shower } else { self.is_building.then_some(roles.builder) }
    }

    /// An earlier name for the command's next one, if any is due, and whether that one is new.
    pub fn recall(&mut self, given: &[&str], dice: &mut Dice) -> (Option<String>, bool) {
        if self.names.is_empty() {
            self.names.extend(given.iter().map(|name| name.to_string()));
        }
        let (is_new, known) = (std::mem::replace(&mut self.has_referred, true), self.names.len());
        let at = match self.reach {
            _ if known == 0 || !self.is_building && dice.one_in(5) => None,
            _ if is_new => (known > self.variety).then(|| dice.within(1..=self.variety)),
            Reach::Latest if self.is_building || dice.one_in(2) => Some(known - 1),
            Reach::InTurn(times) if self.is_building => {
                self.references += 1;
                Some(((self.references - 1) / times).min(known - 1))
            }
            _ => Some(dice.below(known)),
        };
        (at.map(|at| self.names[at].clone()), is_new)
    }

    pub fn wants_another_than(&self, name: &str) -> bool {
        self.is_building && self.names.iter().rev().take(64).any(|it| it == name)
    }

    pub fn remember(&mut self, name: &str) {
        self.names.push(name.into());
    }
}

impl Description {
    pub(super) fn has_commands(&self) -> bool {
        self.lists().any(|(_, list)| !self.commands(list).is_empty())
    }

    /// Each with how many names it has. Empty unless some have two.
    fn commands(&self, list: &List) -> Vec<(EntryId, usize)> {
        let Entry::Choice(arms) = &self.entries[list.item] else { return Vec::new() };
        let names = |id: EntryId| self.fields(id).filter(|&it| self.is_name(it)).count();
        let all = Vec::from_iter(arms.iter().map(|arm| (arm.1, names(arm.1))));
        if list.joiner == "\n" && !self.has_phases && all.iter().any(|it| it.1 > 1) {
            all
        } else {
            Vec::new()
        }
    }

    fn fields(&self, id: EntryId) -> impl Iterator<Item = EntryId> {
        let pieces =
            if let Entry::Template(pieces) = &self.entries[id] { &pieces[..] } else { &[] };
        pieces
            .iter()
            .filter_map(|it| if let Piece::Field(field) = it { Some(*field) } else { None })
    }

    /// The builder is one with the most names, and the shower one with none.
    pub(super) fn roles(&self, list: &List, dice: &mut Dice) -> Option<Roles> {
        let commands = self.commands(list);
        let most = commands.iter().map(|it| it.1).max()?;
        let with =
            |names| Vec::from_iter(commands.iter().filter(|it| it.1 == names).map(|it| it.0));
        let (builders, showers) = (with(most), with(0));
        // Statements tend to list first what makes things.
        let builder = builders[dice.below(builders.len()).min(dice.below(builders.len()))];
        let shower = (!showers.is_empty() && !dice.one_in(12)).then(|| dice.pick(&showers));
        Some(Roles { builder, shower, tail: dice.pick(&[1, 2, 2, 2, 3, 3, 4, 6]) })
    }

    /// The patterns and fixed texts that an entry comes down to; none if it is more than one of those.
    fn leaves(&self, id: EntryId, nesting: usize) -> Option<Vec<&Entry>> {
        let deeper = |id: EntryId| self.leaves(id, nesting.checked_sub(1)?);
        match &self.entries[id] {
            Entry::Number { .. } => None,
            Entry::Choice(arms) => {
                Some(arms.iter().map(|arm| deeper(arm.1)).collect::<Option<Vec<_>>>()?.concat())
            }
            entry @ Entry::Text(_) => Some(vec![entry]),
            entry @ Entry::Template(pieces) => match pieces[..] {
                [Piece::Field(field)] => deeper(field),
                [Piece::Literal(_)] => Some(vec![entry]),
                _ => None,
            },
        }
    }

    /// Whether it is a text of the input's own choosing.
    pub(super) fn is_name(&self, id: EntryId) -> bool {
        self.leaves(id, NESTING)
            .is_some_and(|all| all.iter().any(|it| matches!(it, Entry::Text(_))))
    }

    /// The names that the description spells out, and that may be there from the start.
    pub(super) fn given_names(&self, id: EntryId) -> Vec<&str> {
        self.leaves(id, NESTING).into_iter().flatten().filter_map(fixed_text).collect()
    }

    pub(super) fn admits_name(&self, id: EntryId, name: &str) -> bool {
        self.leaves(id, NESTING).into_iter().flatten().any(|leaf| match leaf {
            Entry::Text(pattern) => pattern.matches(name),
            fixed => fixed_text(fixed) == Some(name),
        })
    }
}

fn fixed_text(entry: &Entry) -> Option<&str> {
    let Entry::Template(pieces) = entry else { return None };
    if let [Piece::Literal(text)] = &pieces[..] { Some(text) } else { None }
}
