//! `model order`, `model contradictions` and `model uphold`.

use std::io::Write;

use anyhow::Result;
use goldlens_workbench::{
    Actor, ContradictedUnit, ContradictionQuery, ContradictionRuling, LayerName, WorkOrder, Workbench,
    counted,
};

use crate::cli::lens::Place;
use crate::cli::output::spinner;

#[derive(clap::Subcommand)]
pub enum DoubtCommand {
    /// Show or set the order in which fresh units go out
    Order {
        #[command(flatten)]
        place: Place,
        /// random or least-certain
        #[arg(value_parser = order)]
        order: Option<WorkOrder>,
    },
    /// List the gold that a model confidently contradicts, the most confident first
    Contradictions {
        #[command(flatten)]
        place: Place,
        /// Those whose gold a judge has found right
        #[arg(long)]
        upheld: bool,
        #[arg(long)]
        json: bool,
    },
    /// Say that contradicted gold is right
    Uphold {
        #[command(flatten)]
        place: Place,
        /// As `contradictions` lists them
        #[arg(value_name = "ID", required = true)]
        findings: Vec<String>,
        /// Bring them back instead
        #[arg(long)]
        undo: bool,
    },
}

fn order(name: &str) -> Result<WorkOrder, &'static str> {
    crate::cli::by_name(&name.replace('-', "_")).map_err(|_| "choose random or least-certain")
}

impl DoubtCommand {
    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let (actor, mut out) = (&Actor::command_line(), std::io::stdout());
        match self {
            DoubtCommand::Order { place, order } => {
                let layer = place.find(workbench, actor).await?;
                if let Some(order) = order {
                    workbench.set_work_order(actor, &layer, order).await?;
                }
                let standing = workbench.doubt_standing(actor, &layer).await?;
                writeln!(out, "{}", standing.order.name().replace('_', "-"))?;
                match (standing.order, standing.has_model) {
                    (WorkOrder::Random, _) => {}
                    (_, false) => eprintln!("Units go out in random order until there is a model."),
                    (_, true) => eprintln!(
                        "{} scored so far. A server scores them in the background.",
                        counted(standing.scored, "fresh unit")
                    ),
                }
            }
            DoubtCommand::Contradictions { place, upheld, json } => {
                let units =
                    contradicted(workbench, actor, &place.find(workbench, actor).await?, upheld).await?;
                if json {
                    return Ok(writeln!(out, "{}", serde_json::to_string_pretty(&units)?)?);
                }
                for ContradictedUnit { id, document, confidence, differences, .. } in &units {
                    let document = on_one_line(document);
                    for difference in differences {
                        let [gold, model] = [&difference.gold_says, &difference.own_says]
                            .map(|says| on_one_line(says.as_deref().unwrap_or_default()));
                        writeln!(out, "{id}\t{document}\t{confidence:.3}\tgold: {gold}\tmodel: {model}")?;
                    }
                }
            }
            DoubtCommand::Uphold { place, findings, undo } => {
                let layer = place.find(workbench, actor).await?;
                for id in findings {
                    workbench
                        .rule_on_contradiction(actor, &layer, &id, ContradictionRuling { upheld: !undo })
                        .await?;
                    eprintln!("{} {id}.", if undo { "Brought back" } else { "Upheld" });
                }
            }
        }
        Ok(())
    }
}

async fn contradicted(
    workbench: &Workbench,
    actor: &Actor,
    layer: &LayerName,
    upheld: bool,
) -> Result<Vec<ContradictedUnit>> {
    let checking = spinner("Checking the gold");
    workbench.catch_up_doubts(actor, layer).await?;
    checking.finish_and_clear();
    let mut units = Vec::new();
    for page in 0.. {
        let found = workbench.contradictions(actor, layer, ContradictionQuery { upheld, page }).await?;
        if found.units.is_empty() {
            if !found.has_good_model {
                eprintln!("The layer has no model that is good enough to check its gold.");
            }
            break;
        }
        units.extend(found.units);
    }
    Ok(units)
}

fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
