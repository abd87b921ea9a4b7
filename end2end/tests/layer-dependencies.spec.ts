import { execFileSync } from "node:child_process";
import { type Desk, manage } from "../support/desk";
import { expect, expectAccessible, test } from "../support/fixtures";
import { dragWords, goldGraphs, headsOf, importGraph, submitGraph, tree } from "../support/trees";

const LAYER = { layers: ["dependencies"], unit: "sentence" as const };
const labels = (desk: Desk) => desk.passage.locator(".arc-label");
const refusal = (desk: Desk) => desk.page.locator(".refusal");

/** Sends keys as a Korean layout does: a jamo, from the place of a Latin letter. */
async function typeOnKoreanLayout(desk: Desk, keys: Record<string, string>): Promise<void> {
  for (const [key, code] of Object.entries(keys)) await desk.passage.dispatchEvent("keydown", { key, code, bubbles: true });
}

test("two trees become gold by keyboard, though their heads clash", async ({ newProject, deskOf }) => {
  const project = newProject(["동생이 빨간 사과를 먹고 잤다."], { ...LAYER, language: "ko" });
  const first = await deskOf("annotator-1", project);
  await first.page.keyboard.type("4 ");
  await typeOnKoreanLayout(first, { ㅜ: "KeyN", ㄴ: "KeyS" });
  await expect(first.passage.locator(".pick.highlighted")).toHaveText("nsubjNominal subject");
  await expectAccessible(first.page);
  await first.press("Enter", "Shift+ArrowRight");
  await first.page.keyboard.type("am\n4 obj\n3 acl\n");
  await expect(refusal(first)).toContainText("That would make a cycle: 3 “사과를” depends on 4 “먹고”.");
  await first.press("Escape");
  await first.page.keyboard.type("0\n0\n");
  await expect(refusal(first)).toContainText("A tree has one root, and that is 4 “먹고”.");
  await first.press("Escape", "Enter");
  await expect(refusal(first)).toContainText("5 “잤다” has none");
  await first.page.keyboard.type("4 conj\n5 pu\n\n");
  await expect(first.passage).toContainText("The tree is complete. Enter submits it.");
  await first.submit();

  const second = await deskOf("annotator-2", project);
  await second.page.keyboard.type("4 nsubj 3 acl:r 4 obj 0 4 conj 5 punct ");
  await second.press("ArrowLeft", "m");
  await second.page.keyboard.type("advcl ");
  await second.submit();

  const judge = await deskOf("judge", project);
  await expect(judge.page.getByRole("heading", { name: "Dispute 1 of 3 · Which relation for 2 “빨간”?" })).toBeVisible();
  await expect(judge.passage.locator(".arc-label.offered")).toHaveText([/^A: /, /^B: /]);
  await expect(judge.passage.locator(".arc-word.disputed")).toHaveCount(3);
  await judge.press("y");
  await judge.page.keyboard.type("3 acl\n");
  await judge.take("the root");
  await expect(judge.passage.locator(".tree-clash")).toContainText("does not fit. A tree has one root, and that is 4 “먹고”.");
  await expectAccessible(judge.page);
  await judge.take("the root");
  const wayOut = /Shift\+[AB]/.exec(await refusal(judge).innerText())?.[0] ?? "";
  await judge.press(wayOut);
  await judge.submit();
  expect(goldGraphs(project, "dependencies").map(headsOf)).toEqual(["4 nsubj, 3 acl, 4 obj, 5 advcl, 0 root, 5 punct"]);
});

test("the pointer mends a suggested tree that runs from right to left", async ({ newProject, deskOf }) => {
  const text = "הילד אכל תפוח אדום";
  const project = newProject([text], { ...LAYER, language: "he" });
  await manage(project, "PATCH", "", { withheld_percent: 0 });
  importGraph(project, "suggestions", text, "dependencies", tree(text, "0 root, 1 nsubj, 2 obj, 2 advmod"));
  const desk = await deskOf("annotator-1", project, { colorScheme: "dark", viewport: { width: 420, height: 900 } });
  await expect(labels(desk)).toHaveCount(4);
  await expectAccessible(desk.page);
  const left = async (word: number) => (await desk.passage.locator(`[data-name=w${word}]`).boundingBox())?.x ?? Number.NaN;
  expect(await left(0)).toBeGreaterThan(await left(3));

  await dragWords(desk, 2, 1);
  await desk.passage.getByRole("button", { name: "Take" }).click();
  await dragWords(desk, 3, 4);
  await desk.passage.getByRole("button", { name: "amod", exact: true }).click();
  await labels(desk).filter({ hasText: /^obj$/ }).click();
  await desk.passage.getByRole("button", { name: "More…" }).click();
  await desk.passage.getByRole("button", { name: "obl:arg" }).click();
  await desk.page.getByRole("button", { name: /^Submit/ }).click();
  await expect.poll(async () => (await project.submissions("annotator-1")).length).toBe(1);

  await submitGraph(project, "annotator-2", tree(text, "2 nsubj, 0 root, 2 obl:arg, 3 amod"));
  expect((await project.next("judge"))?.stage).toBe("cross_check");
});

test("a long tree follows the cursor, and names a head that is out of sight", async ({ newProject, deskOf }) => {
  const desk = await deskOf("annotator-1", newProject([Array.from({ length: 100 }, (_, n) => `word${n + 1}`).join(" ")], LAYER));
  await desk.page.keyboard.type("100 dep\n");
  await desk.press("Home");
  await expect(desk.passage.locator(".about")).toHaveText("1 “word1”: dep of 100 “word100”");
  await expect(desk.page.locator(".tree-overview .head bdi")).toHaveText("word100");
  await desk.press("ArrowUp");
  await expect(desk.passage.locator(".arc-word.current", { hasText: "word100" })).toBeInViewport({ ratio: 0.9 });
});

// Model-written and model-labelled.
const CONLLU = `# sent_id = mar-1
# text = Vengo del mar.
1\tVengo\tvenir\tVERB\t_\tNumber=Sing|Person=1\t0\troot\t_\t_
2-3\tdel\t_\t_\t_\t_\t_\t_\t_\t_
2\tde\tde\tADP\t_\t_\t4\tcase\t_\t_
3\tel\tel\tDET\t_\tDefinite=Def\t4\tdet\t_\t_
4\tmar\tmar\tNOUN\t_\tNumber=Sing\t1\tobj\t_\tSpaceAfter=No
5\t.\t.\tPUNCT\t_\t_\t4\tpunct\t_\t_

`;

test("a CoNLL-U tree that is edited in the browser passes the UD validator", async ({ server, newProject, deskOf }) => {
  const project = newProject([], { ...LAYER, layers: ["morphology", "dependencies"] });
  const file = server.file(`${project.name}.conllu`, CONLLU);
  server.run(["import", project.name, file, "--as", "gold", "--layer", "morphology"]);
  const trees = Object.assign(project, { home: `/projects/${project.name}/layers/dependencies` });
  await manage(trees, "PATCH", "", { withheld_percent: 0 });
  server.run(["import", project.name, file, "--as", "suggestions", "--layer", "dependencies"]);
  for (const user of ["annotator-1", "annotator-2"]) {
    const desk = await deskOf(user, trees);
    await expect(desk.passage.locator(".arc-word")).toHaveText(["Vengo1VERB", "de2ADP", "el3DET", "mar4NOUN", ".5PUNCT"]);
    await desk.press("End", "1", "Enter", "ArrowLeft", "Space");
    await desk.page.keyboard.type("obl:arg ");
    await desk.submit();
  }
  await (await deskOf("judge", trees)).submit();

  const exported = server.run(["export", project.name, "--to", "conllu", "-o", "-"]);
  expect(exported).toBe(CONLLU.replace("1\tobj", "1\tobl:arg").replace("4\tpunct", "1\tpunct"));
  // It throws where the validator finds fault.
  execFileSync("udvalidate", ["--lang", "es", "--level", "2", server.file("edited.conllu", exported)], { stdio: "pipe" });
});
