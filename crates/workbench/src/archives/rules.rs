//! What an archive does with each table. A migration that adds one must name it here, or no archive can be made.
//!
//! An integer column holds an id if it is a foreign key, is named after a numbered table, or is such a table's `id`.
//! Only other columns need to be named.

use Arrival::*;
use Treatment::*;

/// A table whose ids are given out across the installation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Numbered {
    pub table: &'static str,
    pub column: &'static str,
    pub reservation: Reservation,
}

/// How the ids that a project will take are kept from others while its rows arrive.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reservation {
    /// The rows are there from the start.
    Taken,
    /// By a row of no project just after them, so that the work loop need not look for reservations.
    Marked,
    /// Whoever gives out an id asks `next_id`.
    Noted,
    Random,
    /// Nothing needs them before the last transaction.
    AtTheEnd,
}

const fn numbered(table: &'static str, reservation: Reservation) -> Numbered {
    Numbered { table, column: "id", reservation }
}

pub(super) const PROJECT: Numbered = numbered("project", Reservation::Taken);
pub(super) const ACCOUNT: Numbered = numbered("account", Reservation::Taken);
pub(super) const BATCH: Numbered = numbered("batch", Reservation::Marked);
pub(super) const DOCUMENT: Numbered = numbered("document", Reservation::Marked);
pub(super) const UNIT: Numbered = numbered("unit", Reservation::Marked);
pub(super) const TASK: Numbered = numbered("task", Reservation::Marked);
pub(super) const DECISION: Numbered = numbered("decision", Reservation::Marked);
pub(super) const LAYER: Numbered = numbered("layer", Reservation::Noted);
pub(super) const MODEL: Numbered = numbered("model", Reservation::Noted);
const RUN: Numbered = numbered("run", Reservation::Noted);
const BASE: Numbered = numbered("knowledge_base", Reservation::Random);
const MODEL_FILE: Numbered = Numbered { column: "token", ..numbered("model_file", Reservation::Random) };

/// Each comes after those that it refers to.
pub(super) const NUMBERED: [Numbered; 21] = [
    PROJECT,
    ACCOUNT,
    BATCH,
    DOCUMENT,
    UNIT,
    TASK,
    DECISION,
    numbered("event", Reservation::Marked),
    numbered("question", Reservation::Marked),
    numbered("fix", Reservation::Marked),
    LAYER,
    MODEL,
    RUN,
    numbered("inventory", Reservation::Noted),
    numbered("corpus_release", Reservation::Random),
    BASE,
    MODEL_FILE,
    numbered("guideline_example", Reservation::AtTheEnd),
    numbered("label_request", Reservation::AtTheEnd),
    numbered("job", Reservation::AtTheEnd),
    numbered("service", Reservation::AtTheEnd),
];

/// Requests and background work find a project through its layers, so rows that they cannot reach without one
/// arrive early, in many short transactions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrival {
    First,
    Early,
    Last,
    /// Early, but for the rows that background work looks for.
    LastIf(&'static str),
}

#[derive(Clone, Copy)]
pub(super) enum Treatment {
    Id(Numbered),
    /// SQL that stands for the column, both when an archive is made and when it is opened.
    Fixed(&'static str),
    /// The first document that is not before this one.
    DocumentCursor,
    PassageId,
    /// A batch, or a model.
    Suggester,
    MentionId,
    /// Text in which every number is one of these ids.
    IdList(Numbered),
    LearntUnits,
    Hits,
    ReleaseManifest,
    ReleaseDocuments,
    /// The rest are only checked. A place leads to a passage's id, and must not lead to another document's.
    Place,
    Name,
    Work,
    Gold,
    SchemaBody,
    Unchecked,
}

pub(super) struct Rule {
    pub table: &'static str,
    /// The column that leads to the project.
    pub owner: &'static str,
    pub arrival: Arrival,
    pub columns: &'static [(&'static str, Treatment)],
    /// Only rows in this `state`.
    pub state: Option<&'static str>,
    /// All other columns are blank, also those that a later migration adds.
    pub kept: Option<&'static [&'static str]>,
}

const fn rule(table: &'static str, owner: &'static str, arrival: Arrival) -> Rule {
    Rule { table, owner, arrival, columns: &[], state: None, kept: None }
}

impl Rule {
    const fn with(self, columns: &'static [(&'static str, Treatment)]) -> Rule {
        Rule { columns, ..self }
    }

    const fn in_state(self, state: &'static str) -> Rule {
        Rule { state: Some(state), ..self }
    }

    const fn keeping(self, kept: &'static [&'static str]) -> Rule {
        Rule { kept: Some(kept), ..self }
    }
}

const COUNTED_AGAIN: &str = "CASE WHEN t.agreement_stale = 1 OR EXISTS (SELECT 1 FROM agreement_share s WHERE s.unit = t.id) THEN 1 ELSE 0 END";

pub(super) const RULES: &[Rule] = &[
    rule("project", "id", First),
    // These three come only as something to refer to.
    rule("account", "id", First)
        .keeping(&["id", "name", "folded_name", "disabled", "created_at"])
        .with(&[("admin", Fixed("CASE WHEN t.id = 0 THEN 1 ELSE 0 END"))]),
    rule("service", "id", Last).keeping(&["id"]),
    rule("job", "project", Last)
        .keeping(&["id", "project", "account", "kind", "created_at"])
        .with(&[("state", Fixed("'removed'"))]),
    rule("layer", "project", Last).with(&[
        ("name", Name),
        ("requires", Id(LAYER)),
        ("suggesting_model", Id(MODEL)),
        ("base_sweep", Fixed("t.base_sweep * 0")),
    ]),
    rule("layer_schema", "layer", Last).with(&[("body", SchemaBody)]),
    rule("member", "layer", Last),
    rule("batch", "project", Last),
    rule("document", "project", Early).with(&[("length", Place)]),
    rule("document_change", "document", LastIf("t.unfinished = 1")),
    rule("document_kept", "document", Early),
    rule("document_set", "document", Early),
    rule("passage", "id", Early).with(&[("id", PassageId)]),
    rule("unit", "layer", Early)
        .with(&[("doubt_model", Id(MODEL)), ("agreement_stale", Fixed(COUNTED_AGAIN))]),
    rule("partition_tally", "layer", Early),
    rule("suggestion", "unit", Early).with(&[("batch", Suggester), ("body", Work)]),
    rule("pairing", "layer", Early).with(&[("partner", Id(ACCOUNT))]),
    rule("task", "layer", Early).with(&[
        ("suggestions", Suggester),
        ("carried_from", Id(TASK)),
        ("draft", Work),
    ]),
    rule("version", "task", Early).with(&[("body", Work)]),
    rule("decision", "unit", Early).with(&[("body", Gold)]),
    rule("ruling_note", "unit", Early),
    rule("arriving_gold", "batch", Last).with(&[("body", Gold)]),
    rule("arriving_version", "batch", Last).with(&[("body", Work)]),
    rule("event", "layer", Early),
    rule("question", "layer", Early),
    // Proposals are made again, since `name_query` holds hashes that cannot be translated.
    rule("mention", "layer", Early)
        .with(&[("id", MentionId), ("stale", Fixed("CASE WHEN t.ruled_at IS NULL THEN 1 ELSE 0 END"))]),
    rule("occurrence", "unit", Early).with(&[("mention", MentionId)]),
    rule("guideline", "layer", Last),
    rule("guideline_example", "layer", Last),
    rule("guideline_reader", "layer", Last),
    rule("label_request", "layer", Last),
    rule("search_log", "layer", Last),
    rule("search_change", "layer", Early),
    rule("audit_intended", "layer", Early),
    // A digest tells a repeated request, and must not be taken for one in another project.
    rule("fix", "layer", Early).with(&[("digest", Fixed("0"))]),
    rule("fix_unit", "fix", LastIf("t.state IN ('waiting', 'undoing')")).with(&[
        ("hits", Hits),
        ("old_decision", Id(DECISION)),
        ("new_decision", Id(DECISION)),
    ]),
    rule("activity_hour", "layer", Early),
    rule("activity_person", "layer", Early),
    rule("set_record", "project", Early),
    rule("set_change", "project", Last).with(&[("documents", IdList(DOCUMENT))]),
    rule("custom_lens", "layer", Last).with(&[("name", Name)]),
    rule("corpus_release", "project", Early)
        .in_state("frozen")
        .with(&[("name", Name), ("manifest", ReleaseManifest)]),
    rule("release_chunk", "release_id", Early)
        .with(&[("last_document", Id(DOCUMENT)), ("body", ReleaseDocuments)]),
    rule("base_check", "layer", Early).with(&[("changed_by", Id(ACCOUNT))]),
    rule("added_layer", "layer", Last),
    rule("layer_backfill", "layer", Early).with(&[("document", DocumentCursor), ("start_at", Unchecked)]),
    rule("inventory", "layer", Last).in_state("ready"),
    rule("inventory_entry", "inventory", Early),
    rule("run", "layer", Last),
    rule("run_document", "run", Early),
    rule("service_call", "layer", Last),
    rule("linker_run", "layer", Last).with(&[("mentions_run", Id(RUN))]),
    rule("linker_settings", "layer", Last),
    rule("knowledge_base", "project", Last).in_state("ready"),
    rule("knowledge_chunk", "base", Early).with(&[("base", Id(BASE))]),
    rule("model_settings", "layer", Last),
    rule("model", "layer", Last),
    rule("model_file", "layer", Last).with(&[("documents", IdList(DOCUMENT)), ("units", LearntUnits)]),
    rule("model_chunk", "token", Early).with(&[("token", Id(MODEL_FILE))]),
    rule("doubt_pool", "layer", Early),
    rule("gold_check", "layer", Last),
    rule("contradiction", "layer", Early).with(&[("body", Work)]),
];

/// Made again from the rest.
pub(super) const DERIVED: &[&str] = &[
    "tally",
    "name_query",
    "agreement_state",
    "agreement_sum",
    "agreement_share",
    "agreement_cell",
    "corpus_revision",
    "corpus_figures",
    "lens_knowledge",
];

/// The installation's own: ways to sign in, ways out of the machine, and work under way.
pub(super) const LEFT_BEHIND: &[&str] = &[
    "session",
    "api_token",
    "invitation",
    "sign_in_attempt",
    "provider_identity",
    "spent_sign_in",
    "webhook",
    "webhook_message",
    "remote_base",
    "remote_base_use",
    "remote_reply",
    "embedding_model",
    "job_chunk",
    "corpus_chore",
    "model_training",
    "project_opening",
    "reserved_range",
];
