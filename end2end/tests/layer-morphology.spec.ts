import { type Desk, manage } from "../support/desk";
import { expect, expectAccessible, test } from "../support/fixtures";
import { analysed, goldWords, importLayer, type Segment } from "../support/words";

const KOREAN = "학생이 밥을 했다 밥을";
const SPANISH = "Vengo del mar";

async function enter(desk: Desk, ...lines: string[]): Promise<void> {
  for (const line of lines) {
    await desk.page.keyboard.type(line);
    await desk.press("Enter");
  }
}

/** The first Enter after the last word is taken for a slip. */
async function finish(desk: Desk): Promise<void> {
  await expect(desk.passage).toContainText("Enter twice submits");
  await desk.press("Enter");
  await expect(desk.passage).toContainText("Enter submits");
  await desk.submit();
}

test("two analyses of a Korean sentence become gold by keyboard", async ({ newProject, deskOf }) => {
  const project = newProject([KOREAN], { layers: ["morphology"], unit: "sentence", language: "ko" });
  const first = await deskOf("annotator-1", project);
  const field = first.page.getByRole("combobox");
  await expect(field).toBeFocused();
  await first.page.keyboard.type("nng+이/jk");
  await expect(first.page.getByRole("option", { selected: true })).toHaveText("JKSsubject particle");
  await expectAccessible(first.page);
  await first.press("Tab");
  await expect(field).toHaveValue("nng+이/JKS");
  await enter(first, "", "밥/NNG+을/JQ");
  await expect(first.passage.getByRole("alert")).toContainText('"JQ" is not a tag');
  await expect(field).toHaveValue("밥/NNG+을/JQ");
  await first.press("Backspace");
  await enter(first, "ko");

  // The last tag, EF, is still being composed by an input method, and redrawing must not break that off.
  await first.page.keyboard.type("하/ㅍㅍ+았/데+다/ㄷ");
  const devtools = await first.page.context().newCDPSession(first.page);
  for (const text of ["ㄱ", "ㄹ"]) await devtools.send("Input.imeSetComposition", { text, selectionStart: 1, selectionEnd: 1 });
  await expect(first.page.getByRole("option", { selected: true })).toHaveText("EFfinal ending");
  await devtools.send("Input.insertText", { text: "ㄹ" });
  await first.press("Enter");
  await expect(field).toHaveValue("밥/NNG+을/JKO");
  await first.press("Enter");
  await finish(first);

  const second = await deskOf("annotator-2", project);
  await enter(second, "NNG+이/JKC", "NNG+을/JKO", "하/VV+였/EP+다/EF", "");
  await finish(second);

  const judge = await deskOf("judge", project);
  await expect(judge.page.getByRole("combobox")).toHaveCount(0);
  await expect(judge.passage.locator(".in-dispute")).toHaveCount(2);
  await expect(judge.passage.locator(".wordwise-version .differs")).toHaveText([/^이JK[SC]$/, /^이JK[SC]$/]);
  await expectAccessible(judge.page);
  await judge.take("이/JKS");
  await judge.press("y");
  await judge.page.keyboard.type("하/VV+았/EP+다/EC");
  await judge.press("Shift+Enter");
  await enter(judge, "ve");
  await finish(judge);

  const gold = goldWords(project, "morphology");
  const lines = gold.map(({ features }) => (features.morphemes as Segment[]).map(({ form, tag }) => `${form}/${tag}`).join("+"));
  expect(lines).toEqual(["학생/NNG+이/JKS", "밥/NNG+을/JKO", "하/VV+았/EP+다/EC", "밥/NNG+을/JKO"]);
  expect(gold[2]?.features.upos).toBe("VERB");
});

test("a suggestion is mended with the pointer, and a token becomes two words", async ({ newProject, deskOf }) => {
  const project = newProject([SPANISH], { layers: ["morphology"], unit: "sentence", language: "es" });
  await manage(project, "PATCH", "", { withheld_percent: 0 });
  importLayer(project, SPANISH, "morphology", analysed(SPANISH, { Vengo: "venir/VERB", del: "del/ADP", mar: "mar/ADJ" }), "suggestions");
  const desk = await deskOf("annotator-1", project, { colorScheme: "dark" });
  const [field, cells] = [desk.page.getByRole("combobox"), desk.passage.locator(".morph-cell")];
  await expect(desk.page.getByRole("button", { name: "Accept or clear it first" })).toBeDisabled();
  await expect(field).toHaveCount(0);
  await expectAccessible(desk.page);

  await cells.nth(2).click();
  await desk.panel("Tags").getByRole("button", { name: /^NOUN/ }).click();
  await desk.page.getByRole("button", { name: "Take" }).click();
  await desk.panel("This word").getByRole("button", { name: "feats of mar" }).click();
  await field.fill("Number=Sing");
  await cells.nth(1).click();
  await field.fill("de/ADP el");
  await desk.page.getByRole("button", { name: "Submit" }).click();
  await expect(desk.page.locator(".refusal")).toContainText("not taken yet");
  await expect(field).toHaveValue("de/ADP el");
  await desk.panel("Tags").getByRole("button", { name: /^DET/ }).click();
  await desk.page.getByRole("button", { name: "Submit" }).click();

  await expect.poll(async () => (await project.submissions("annotator-1"))[0]?.submitted?.spans).toMatchObject([
    { features: { morphemes: [{ form: "venir", tag: "VERB" }] } },
    { morpheme: 0, features: { form: "de", morphemes: [{ form: "de", tag: "ADP" }] } },
    { morpheme: 1, features: { form: "el", morphemes: [{ form: "el", tag: "DET" }] } },
    { features: { feats: "Number=Sing", morphemes: [{ form: "mar", tag: "NOUN" }] } },
  ]);
});
