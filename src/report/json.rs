//! JSON as scripts and people both read it.

use std::fmt::Write as _;

use serde::Serialize;

/// Pretty, with a last newline.
pub fn render(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("reports have only string keys");
    let mut safe = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        match character {
            // JSON allows these controls raw, but a terminal would obey them.
            '\u{7f}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                let _ = write!(safe, "\\u{:04x}", u32::from(character));
            }
            _ => safe.push(character),
        }
    }
    safe + "\n"
}
