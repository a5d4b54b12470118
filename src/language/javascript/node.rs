//! How Node is made to start an entry point.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::JavaScript;
use crate::language::recipe::{Copy, Debugging, Maker, Recipe};
use crate::sandbox::Worker;
use crate::submission::build::{Builder, Built, Failure, MissingTool, argument, tool, words};
use crate::submission::sources::{SourceFile, Sources};
use crate::submission::{Launch, Site, Warm};
use crate::text::MIB;

pub const WORKER: &str = "tritree-worker.cjs";
const PRELUDE: &str = "tritree-prelude.cjs";

/// One result for each entry point.
pub fn build(
    builder: &mut Builder,
    sources: &Sources,
    entries: &[&SourceFile],
) -> Result<Vec<Built>> {
    // Beside a ready program, a script that starts nothing is no attempt.
    let is_alone = sources.files.len() == 1 && sources.others.is_empty();
    if !is_alone && sources.named.is_none() && !entries.iter().any(|entry| entry.has_main()) {
        return Ok(vec![Ok(Vec::new()); entries.len()]);
    }
    let (node, ours) = (node(builder, &sources.root)?, builder.new_folder()?);
    fs::write(ours.join(WORKER), include_str!("worker.cjs"))?;
    fs::write(ours.join(PRELUDE), include_str!("prelude.cjs"))?;
    let (check, root) = (words([node.as_os_str(), "--check".as_ref()]), &sources.root);
    let mut results = Vec::new();
    for entry in entries {
        let call = [check.clone(), words([argument(&entry.path)])].concat();
        if let Err(mut failure) = builder.compile(&call, root)? {
            // What follows the error is Node's own stack.
            failure.log.truncate(failure.log.find("    at ").unwrap_or(usize::MAX));
            results.push(Err(failure));
            continue;
        }
        let script = Script { node: node.clone(), ours: ours.clone(), entry: entry.path.clone() };
        let others = sources.of(&JavaScript).into_iter().filter(|it| it.path != entry.path);
        let used = [*entry].into_iter().chain(others).map(|file| file.path.clone()).collect();
        let launch = script.launch_from(builder.site, root);
        let recipe = Some(Recipe::new(&JavaScript, root, used, script));
        results.push(Ok(vec![Launch { recipe, ..launch }]));
    }
    Ok(results)
}

/// An older one would take today's syntax for a student's mistake.
fn node(builder: &mut Builder, root: &Path) -> Result<PathBuf> {
    let node = tool(&["node", "nodejs"], "JavaScript", "Node.js")?;
    let trial = words(["-e", "if (parseInt(process.versions.node) < 18) process.exit(1)"]);
    if let Err(Failure { log, .. }) = builder.compile(&[words([&node]), trial].concat(), root)? {
        let cause = format!("{} is older or does not work here\n{log}", node.display());
        bail!(MissingTool(format!("JavaScript needs Node 18 or later, and {}", cause.trim_end())));
    }
    Ok(node)
}

struct Script {
    node: PathBuf,
    /// The folder with the worker and the prelude.
    ours: PathBuf,
    entry: PathBuf,
}

impl Script {
    fn launch_from(&self, site: &Site, root: &Path) -> Launch {
        let (script, name) = (root.join(&self.entry), self.entry.to_string_lossy());
        // Node's own stack is 1 MiB. Half of the real one leaves room for its native frames.
        let limits = [
            format!("--max-old-space-size={}", (site.limits.memory / MIB as u64).max(16)),
            format!("--stack-size={}", (site.limits.stack / 2048).max(256)),
        ];
        let node = [words([&self.node]), words(limits)].concat();
        let prelude = vec!["--require".into(), self.ours.join(PRELUDE).into()];
        let worker = words(["--expose-gc", "--experimental-vm-modules", "--no-warnings"]);
        let worker = [node.clone(), worker, words([&self.ours.join(WORKER), &script])].concat();
        let warm = Warm {
            worker: Worker::Interpreter(worker),
            arguments: Vec::new(),
            can_converse: false,
        };
        Launch {
            description: format!("JavaScript, {name}"),
            name: name.into(),
            argv: [node, prelude, words([script])].concat(),
            bare_names: true,
            overhead: 96 * MIB as u64 + site.limits.stack / 2,
            warm: (site.warm && cfg!(target_os = "linux")).then_some(warm),
            ..Launch::default()
        }
    }
}

impl Maker for Script {
    fn launch(&self, site: &Site, copy: &Copy) -> Result<Launch> {
        Ok(self.launch_from(site, copy.root))
    }

    fn launch_in_place(&self, site: &Site, home: &Path) -> Option<Launch> {
        Some(self.launch_from(site, home))
    }

    /// Node's own debugger would take the standard input, so this waits for an editor or a browser.
    fn debugger(&self, debugging: &Debugging) -> Result<Vec<OsString>> {
        let Debugging { submission, stdin, arguments, .. } = debugging;
        let shell = words(["sh", "-c", r#"exec node --inspect-brk "$@" < "$0""#]);
        Ok([shell, words([*stdin, &submission.join(&self.entry)]), arguments.clone()].concat())
    }
}
