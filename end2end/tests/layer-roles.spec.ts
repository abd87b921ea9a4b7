import { type Desk, manage } from "../support/desk";
import { expect, expectAccessible, test } from "../support/fixtures";
import { span } from "../support/project";
import { dragWords, goldGraphs, type Graph, importGraph, tree } from "../support/trees";

const LAYER = { layers: ["roles"], unit: "sentence" as const };
const rows = (desk: Desk) => desk.passage.locator(".role-frame");

/** Each arc as "sense role words". */
function rolesIn(text: string, { spans, arcs }: Graph): string[] {
  const find = (id: string) => spans.find((known) => known.id === id);
  return arcs.map(({ from, to, label }) => `${find(from)?.features?.sense} ${label} ${text.slice(find(to)?.start, find(to)?.end)}`).toSorted();
}

/** Marks the word under the cursor, and gives its sense as an input method does. */
async function markPredicate(desk: Desk, sense: string): Promise<void> {
  await desk.press("p");
  await expect(desk.page.getByRole("textbox", { name: "Sense" })).toBeFocused();
  await desk.page.keyboard.insertText(sense);
  await desk.press("Enter");
}

test("two annotators' frames become gold by keyboard", async ({ newProject, deskOf }) => {
  const text = "동생이 어제 빨간 사과를 먹고 잤다.";
  const project = newProject([text], { ...LAYER, language: "ko" });
  const first = await deskOf("annotator-1", project);
  await first.press("0");
  await expect(first.page.locator(".refusal")).toContainText("First mark a predicate");
  await first.press("End", "ArrowLeft", "ArrowLeft");
  await markPredicate(first, "먹다.01");
  await first.press("ArrowLeft", "Shift+ArrowLeft", "1", "ArrowLeft", "Space", "t", "m");
  await expectAccessible(first.page);
  await first.press("Enter", "Home", "0", "End", "ArrowLeft");
  await markPredicate(first, "자다.01");
  await first.press("m", "0");
  await expect(rows(first)).toHaveText(["먹고 먹다.01동생이 ARG0어제 ARGM-TMP빨간 사과를 ARG1", "잤다 자다.01동생이 ARG0"]);
  await expectAccessible(first.page);
  await first.submit();

  const second = await deskOf("annotator-2", project);
  await second.press("End", "ArrowLeft", "ArrowLeft");
  await markPredicate(second, "먹다.01");
  await second.press("ArrowLeft", "1", "Home", "0", "End", "ArrowLeft");
  await markPredicate(second, "자다.02");
  await second.press("m", "0");
  await second.submit();

  const judge = await deskOf("judge", project);
  await expect(judge.page.getByRole("heading", { name: "Dispute 1 of 3 · Which sense of “잤다”?" })).toBeVisible();
  await judge.take("자다.01");
  await judge.take("ARGM-TMP");
  await expect(judge.passage.locator(".role-bar.offered.first")).toHaveCount(2);
  await expectAccessible(judge.page);
  await judge.take("빨간 사과를");
  await judge.submit();
  const gold = goldGraphs(project, "roles");
  expect(gold.map((graph) => rolesIn(text, graph))).toEqual([
    ["먹다.01 ARG0 동생이", "먹다.01 ARG1 빨간 사과를", "먹다.01 ARGM-TMP 어제", "자다.01 ARG0 동생이"],
  ]);
  expect(gold[0]?.spans).toHaveLength(5);
});

test("the pointer builds on a suggested frame", async ({ newProject, deskOf }) => {
  const text = "The old baker opened and swept the shop";
  const project = newProject([text], LAYER);
  await manage(project, "PATCH", "", { withheld_percent: 0 });
  importGraph(project, "suggestions", text, "roles", {
    spans: [
      { id: "p", ...span(text, "opened", "predicate") },
      { id: "a", ...span(text, "The old baker", "argument") },
    ],
    arcs: [{ from: "p", to: "a", label: "ARG0" }],
  });
  const desk = await deskOf("annotator-1", project, { colorScheme: "dark", viewport: { width: 420, height: 900 } });
  const click = (name: string) => desk.passage.getByRole("button", { name }).first().click();
  await expectAccessible(desk.page);
  await dragWords(desk, 7, 8);
  await click("ARG1");
  await desk.passage.getByText("swept").click();
  await click("Mark predicate");
  await desk.page.getByRole("textbox", { name: "Sense" }).fill("sweep.01");
  await click("Take");
  await click("The old baker");
  await click("ARG0");
  await click("the shop");
  await click("Other role");
  await click("ARGM-LOC");
  await click("opened");
  await click("the shop");
  await click("Remove");
  await expect(rows(desk)).toHaveText(["opened The old baker ARG0", "swept sweep.01The old baker ARG0the shop ARGM-LOC"]);
  await desk.submit();
});

test("senses come from the inventory, and a selection grows along the gold tree", async ({ server, newProject, deskOf }) => {
  const text = "The old bakers sleep.";
  const project = newProject([text], { ...LAYER, layers: ["roles", "dependencies"] });
  importGraph(project, "gold", text, "dependencies", tree(text, "3 det, 3 amod, 4 nsubj, 0 root, 4 punct"));
  const frames = ["lemma,pos,id,gloss", "sleep,VERB,sleep.01,to slumber", "sleep,VERB,sleep.02,to have beds for", "doze,VERB,doze.01,to nap"];
  server.run(["inventory", "load", project.name, server.file(`${project.name}.csv`, frames.join("\n")), "--layer", "roles"]);
  const desk = await deskOf("annotator-1", project);
  const offers = desk.passage.locator("#offered-senses .pick");
  await desk.press("End", "ArrowLeft", "p");
  await expect(offers).toHaveText(["1sleep.01to slumber", "2sleep.02to have beds for"]);
  await expectAccessible(desk.page);
  await desk.press("2", "Home", "ArrowUp", "0");
  await expect(rows(desk)).toHaveText(["sleep sleep.02The old bakers ARG0"]);
  await desk.press("s");
  await desk.page.keyboard.type("doze");
  await expect(offers).toHaveText(["doze.01to nap"]);
  await desk.press("ArrowDown", "Enter");
  await expect(rows(desk)).toHaveText(["sleep doze.01The old bakers ARG0"]);
});
