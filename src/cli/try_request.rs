//! `try`: ranks the installed skills for a request.

use serde_json::{Value, json};

use super::args::Try;
use super::open_workspace::with_roots;
use crate::advisor::Advisor;
use crate::catalog::ranking::{Match, Ranking, SHOWN};
use crate::catalog::{Catalog, Depth, Entry, Workspace};
use crate::error::{Code, Result};
use crate::report::{self, BOLD, DIM, PLAIN, paint, safe};
use crate::text::human;

pub fn try_request(workspace: &Workspace, options: &Try) -> Result<()> {
    if options.request.trim().is_empty() {
        return Err(
            Code::Usage.because("the request is empty; write what someone might ask an agent")
        );
    }
    let mut view = with_roots(workspace, &options.paths)?;
    let mut catalog = Catalog::discover(&view)?;
    catalog.read(&view, Depth::Digest, |_| true, || {});
    let (in_view, neighbours) = (catalog.present(&view), catalog.neighbours(&view));
    let ranking = Ranking::of(in_view.iter().chain(&*neighbours));
    let is_named =
        |entry: &Entry| !options.paths.is_empty() && in_view.iter().any(|one| one.id == entry.id);
    let ranked = (1..).zip(ranking.matches(&options.request));
    let matches: Vec<(usize, Match)> = ranked
        .filter(|(rank, found)| *rank <= SHOWN || is_named(&found.entry))
        .collect();

    let model = &mut view.config.model;
    model.name.clone_from(&options.model);
    model.url = options.model_url.clone().unwrap_or(model.url.clone());
    let candidates: Vec<Entry> = matches
        .iter()
        .map(|(_, found)| found.entry.clone())
        .collect();
    let asks = options.model.is_some() && !candidates.is_empty();
    let choice = asks
        .then(|| Advisor::new(&view).choose(&options.request, &candidates))
        .transpose()?;

    let row = |(rank, found): &(usize, Match)| {
        vec![
            (DIM, rank.to_string()),
            (BOLD, found.entry.name().into()),
            (PLAIN, format!("{:.1}", found.score)),
            (PLAIN, found.words.join(" ")),
            (DIM, view.env.shorten(found.entry.path())),
        ]
    };
    let as_text = || {
        let mut text = report::text::table(&matches.iter().map(row).collect::<Vec<_>>());
        let skills = human::count(ranking.skills.len(), "skill");
        text += &match matches.is_empty() {
            true => format!("No name or description of {skills} has the request's words.\n"),
            false => {
                paint(
                    DIM,
                    &format!(
                        "An estimate of a model's choice among {skills}, from their names and descriptions."
                    ),
                ) + "\n"
            }
        };
        text.extend(choice.iter().map(|name| {
            format!(
                "The model chooses {}.\n",
                safe(name.as_deref().unwrap_or("none of these"))
            )
        }));
        text
    };
    let to_json = |(rank, found): &(usize, Match)| {
        let (name, path) = (found.entry.name(), report::json::path(found.entry.path()));
        json!({ "name": name, "path": path, "score": found.score, "rank": rank, "words": found.words })
    };
    options.output.print(as_text, || {
        let model = choice.as_ref().map(|choice| json!({ "name": options.model, "choice": choice }));
        json!({ "matches": matches.iter().map(to_json).collect::<Value>(), "ranked": ranking.skills.len(), "model": model })
    })
}
