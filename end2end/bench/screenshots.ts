// Takes the desk's pictures for docs/images. The sample text is model-written and model-labelled.

import { join } from "node:path";
import { type Desk, manage, suggest, writeGuideline } from "../support/desk";
import { expect, test as picture } from "../support/fixtures";
import { type Project, type Span, span } from "../support/project";

const FOLDER = process.env.GOLDLENS_IMAGES ?? join(import.meta.dirname, "../../docs/images");
const screen = (height: number) => ({ viewport: { width: 1280, height }, deviceScaleFactor: 1.25 });

const RECORDS = "Miles Davis made Kind of Blue for Columbia Records in New York, with John Coltrane and Bill Evans.";
const RULES = `Mark every **proper name**, as one mention.

- Leave out a leading *the*, unless it belongs to the name.
- Keep titles and honours with the name: *Sir Ian McKellen*.
- Link to what the words mean here. Use NIL where there is no entry.`;
const HELP = {
  PER: "People and characters, with their titles.",
  ORG: "Companies, teams and public bodies. A band is MUSIC.",
  MUSIC: "Songs, albums and bands. A record company is ORG.",
};

async function guided(project: Project): Promise<Project> {
  await writeGuideline(project, RULES, HELP);
  const quotation = { before: "They recorded ", words: "Abbey Road", after: " in 1969." };
  await manage(project, "POST", "/guideline/examples", { quotation, label: "MUSIC", note: "The album, not the street." });
  return project;
}

async function take(desk: Desk, name: string): Promise<void> {
  await desk.page.waitForLoadState("networkidle");
  await desk.page.locator("#desk").screenshot({ path: join(FOLDER, `${name}.png`) });
}

/** Puts away word of the guideline's changes, once that has arrived. */
async function settle(desk: Desk): Promise<Desk> {
  await desk.page.waitForLoadState("networkidle");
  await desk.press("Escape");
  return desk;
}

picture("desk", async ({ newProject, deskOf }) => {
  const project = await guided(newProject([RECORDS]));
  const mentions: [string, string, string][] = [
    ["Miles Davis", "PER", "dbr:Miles_Davis"],
    ["Kind of Blue", "MUSIC", "dbr:Kind_of_Blue"],
    ["Columbia Records", "ORG", "dbr:Columbia_Records"],
    ["New York", "LOC", "dbr:New_York_City"],
    ["John Coltrane", "PER", "dbr:John_Coltrane"],
    ["Bill Evans", "ORG", "dbr:Bill_Evans"],
  ];
  await suggest(project, [{ text: RECORDS, spans: mentions.map((mention) => span(RECORDS, ...mention)) }]);
  const desk = await settle(await deskOf("annotator-1", project, screen(520)));
  await desk.press("a", "a", "a");
  await desk.expectSaved();
  await take(desk, "suggestions");
  await desk.page.setViewportSize(screen(700).viewport);
  await desk.press("a", "a", "1", "g", "m", "m");
  await desk.expectSaved();
  await take(desk, "desk");
});

/** The mentions in a sentence about an actor, marked with his title or without it. */
function marks(text: string, actor: string, series: string): Span[] {
  const studio = text.includes("CBS") ? [span(text, "CBS Studios", "ORG", "dbr:CBS_Studios")] : [];
  const show = text.includes("Star Trek") ? [span(text, "Star Trek: Picard", series, "dbr:Star_Trek:_Picard")] : [];
  return [span(text, actor, "PER", "dbr:Patrick_Stewart"), ...show, ...studio];
}

picture("adjudication", async ({ server, newProject, deskOf }) => {
  const earlier = "The company was led for a season by Sir Patrick Stewart.";
  const text = "In 2020 Sir Patrick Stewart returned to television in Star Trek: Picard, made by CBS Studios.";
  const project = await guided(newProject([earlier]));
  const annotate = async (unit: string): Promise<void> => {
    await project.submitNext("annotator-1", marks(unit, "Sir Patrick Stewart", "TV"));
    await project.submitNext("annotator-2", marks(unit, "Patrick Stewart", "WORK"));
  };
  await annotate(earlier);
  const spans = marks(earlier, "Sir Patrick Stewart", "TV");
  const notes = spans.map(({ start, end }) => ({ start, end, text: "The title stays with the name." }));
  await server.api("judge", "POST", `/tasks/${(await project.next("judge"))?.id}/submit`, { spans, notes });
  server.run(["import", project.name, server.file("later.jsonl", JSON.stringify({ id: "stage-and-screen", text })), "--as", "text"]);
  await annotate(text);
  const desk = await settle(await deskOf("judge", project, screen(700)));
  await expect(desk.panel("Decided before")).toContainText("The title stays");
  await take(desk, "adjudication");
});
