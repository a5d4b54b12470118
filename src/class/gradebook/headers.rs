//! What the headers of a gradebook mean. The lists hold them folded and without blanks.

use anyhow::{Result, bail};
use unicode_normalization::UnicodeNormalization;

use crate::class::names::{listed, words};
use crate::class::table::Row;
use crate::text;
use crate::text::pattern;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Id,
    UserName,
    Email,
    FullName,
    FirstName,
    LastName,
    Group,
    MaximumGrade,
    Feedback,
    Other,
}

const ROLES: [(Role, &str); 9] = [
    (
        Role::Id,
        "id identifier studentid userid sisuserid integrationid orgdefinedid sid idnumber uid \
         studentnumber studentno number matrikelnummer matrikelnr matricula matricule identifiant \
         identificador identificativo idnummer studentnummer numeroetudiant numerodeid kennung",
    ),
    (
        Role::UserName,
        "username user login loginid sisloginid netid account key benutzername anmeldename \
         nomdutilisateur nombredeusuario usuario gebruikersnaam",
    ),
    (
        Role::Email,
        "email mail emailaddress studentemail emailadresse emailadres courriel adressedecourriel \
         correo correoelectronico direcciondecorreo enderecodeemail indirizzoemail",
    ),
    (
        Role::FullName,
        "student name fullname studentname displayname sortablename learner vollstandigername \
         nomcomplet nombrecompleto nomecompleto volledigenaam naam etudiant estudiante alumno aluno",
    ),
    (Role::FirstName, "firstname first givenname forename vorname prenom nombre nome voornaam"),
    (
        Role::LastName,
        "lastname last surname familyname nachname familienname nom nomdefamille apellido \
         apellidos sobrenome cognome achternaam",
    ),
    (Role::Group, "group gruppe groupe grupo gruppo groep"),
    (
        Role::MaximumGrade,
        "maximumgrade bestwertung hochstebewertung notemaximale calificacionmaxima notamaxima \
         valutazionemassima maximumcijfer maxpoints pointspossible outof",
    ),
    (
        Role::Feedback,
        "feedback feedbackcomments feedbacktolearner comment comments feedbackalskommentar \
         feedbackparcommentaires comentariosderetroalimentacion",
    ),
];

impl Role {
    pub fn of(header: &str) -> Self {
        let folded = words(header).concat();
        ROLES.iter().find(|(_, list)| listed(list, &folded)).map_or(Self::Other, |(role, _)| *role)
    }

    pub fn is_id(self) -> bool {
        matches!(self, Self::Id | Self::UserName | Self::Email)
    }

    pub fn is_name(self) -> bool {
        matches!(self, Self::FullName | Self::FirstName | Self::LastName)
    }

    pub fn identifies(self) -> bool {
        self.is_id() || self.is_name()
    }
}

/// A header without what the sites add to an assignment's title.
fn title(header: &str) -> String {
    let additions = pattern!(
        r"(?i)\s*(\[[^\[\]]*\]\s*(\|\s*\d+)?|\|\s*\d+|(Points Grade\s*)?<[^<>]*>|Points Grade|\((\d+|Real|[\d.,]+ (pts|points)|(out of|max):? [\d.,]+)\))$"
    );
    let header: String = header.nfkc().collect();
    let bare = additions.replace(&header, "");
    let bare = bare.strip_prefix("Assignment: ").unwrap_or(&bare);
    bare.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// The columns that `wanted` may mean, by the strictest comparison that finds any.
pub fn candidates(header: &Row, wanted: &str) -> Vec<usize> {
    const GRADE: &str = "grade bewertung note calificacion nota valutazione cijfer";
    let wanted = wanted.trim();
    let lower = wanted.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let comparisons: [&dyn Fn(&str) -> bool; 3] = [
        &|text| text == wanted,
        &|text| text.to_lowercase() == lower || title(text) == lower.nfkc().collect::<String>(),
        // A Moodle worksheet in another language.
        &|text| {
            lower == "grade"
                && listed(GRADE, &words(text).concat())
                && header.texts().any(|other| Role::of(other) == Role::MaximumGrade)
        },
    ];
    let found = comparisons.iter().map(|fits| {
        (0..header.width()).filter(|&at| !wanted.is_empty() && fits(header.get(at))).collect()
    });
    found.into_iter().find(|columns: &Vec<_>| !columns.is_empty()).unwrap_or_default()
}

pub fn find_column(header: &Row, wanted: &str) -> Result<usize> {
    let show = |text: &str| format!("`{}`", text::printable(text));
    let line = header.line;
    match candidates(header, wanted)[..] {
        [column] => Ok(column),
        [] => {
            let all: Vec<_> = header.texts().take(60).map(|h| text::quote(h.as_bytes())).collect();
            bail!("line {line} has no column {}; it has {}", show(wanted), all.join(", "))
        }
        ref several => {
            let all: Vec<_> = several.iter().map(|&column| show(header.get(column))).collect();
            bail!(
                "on line {line}, {} could mean {}; give a header that only one column has",
                show(wanted),
                all.join(" or ")
            )
        }
    }
}

/// The points that Blackboard and Brightspace write into a header, and people too.
pub fn stated_points(header: &str) -> Option<&str> {
    let shapes = [
        pattern!(r"(?i)\[[^\[\]:]*:\D*(\d[\d.,]*)[^\[\]]*\]\s*(\|\s*\d+)?$"),
        pattern!(r"(?i)MaxPoints:\s*(\d[\d.,]*)"),
        pattern!(r"(?i)\((\d[\d.,]*) (?:pts|points)\)$"),
        pattern!(r"(?i)\((?:out of|max):? (\d[\d.,]*)\)$"),
    ];
    Some(shapes.iter().find_map(|shape| shape.captures(header))?.get(1)?.as_str())
}
