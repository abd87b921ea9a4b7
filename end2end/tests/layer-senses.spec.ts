import { manage } from "../support/desk";
import { expect, expectAccessible, test } from "../support/fixtures";
import { span } from "../support/project";
import { analysed, goldWords, importLayer, loadInventory } from "../support/words";

const KOREAN = "배에서 밤을 보냈다";
const ENGLISH = "They set sail from the bank";

test("two sets of senses on Korean morphemes become gold by keyboard", async ({ newProject, deskOf }) => {
  const project = newProject([KOREAN], { layers: ["senses", "morphology"], unit: "sentence", language: "ko" });
  loadInventory(project, [
    "배,NOUN,배01,belly",
    "배,NOUN,배02,boat",
    "배,NOUN,배03,pear",
    "밤,NOUN,밤01,night",
    "밤,NOUN,밤02,chestnut",
    "보내,VERB,보내01,to send",
    "지내,VERB,지내01,to spend time",
  ]);
  const words = { 배에서: "배/NNG+에서/JKB", 밤을: "밤/NNG+을/JKO", 보냈다: "보내/VV+었/EP+다/EF" };
  importLayer(project, KOREAN, "morphology", analysed(KOREAN, words), "gold");

  const first = await deskOf("annotator-1", project);
  await expect(first.passage).toContainText("3 offered words are unanswered");
  await expectAccessible(first.page);
  await first.press("2", "/");
  await first.page.keyboard.type("nig");
  await first.press("Enter", "l");
  await first.page.keyboard.type("지내");
  await first.press("Enter");
  await expect(first.panel("Senses").getByRole("button", { name: "to spend time" })).toBeVisible();
  await first.press("1");
  await first.submit();

  const second = await deskOf("annotator-2", project);
  await second.press("3", "Space", "0", "Enter", "Enter");
  await expect(second.page.locator(".refusal")).toContainText("1 offered word is unanswered");
  expect(await project.submissions("annotator-2")).toEqual([]);
  await second.press("Shift+Enter");
  await expect.poll(() => project.submissions("annotator-2")).toHaveLength(1);

  const judge = await deskOf("judge", project);
  await expect(judge.passage.locator(".in-dispute")).toHaveCount(3);
  await expect(judge.page.locator(".option", { hasText: "pear" })).toBeVisible();
  await expectAccessible(judge.page);
  await judge.take("boat");
  await expect(judge.page.locator(".option", { hasText: "No answer" })).toBeVisible();
  await judge.press("1");
  await judge.take("to spend time");
  await judge.submit();

  expect(goldWords(project, "senses")).toMatchObject([
    { start: 0, morpheme: 0, features: { sense: "배02", lemma: "배", pos: "NOUN" } },
    { start: 4, morpheme: 0, features: { sense: "밤01" } },
    { start: 7, morpheme: 0, features: { sense: "지내01", lemma: "지내" } },
  ]);
});

test("a suggestion is mended with the pointer, with no inventory and with a long one", async ({ newProject, deskOf }) => {
  const project = newProject([ENGLISH], { layers: ["senses"], unit: "sentence", language: "en" });
  await manage(project, "PATCH", "", { withheld_percent: 0 });
  const suggested = { ...span(ENGLISH, "bank", "sense"), features: { sense: "bank.n.1", lemma: "bank", pos: "NOUN" } };
  importLayer(project, ENGLISH, "senses", [suggested], "suggestions");
  const desk = await deskOf("annotator-1", project, { colorScheme: "dark" });
  const word = (text: string) => desk.passage.locator(".sense-token", { hasText: text });
  const click = (name: string) => desk.page.getByRole("button", { name }).click();
  await expect(desk.passage).toContainText("No inventory is loaded");
  await expect(desk.page.getByRole("button", { name: "Accept or clear it first" })).toBeDisabled();
  await word("set").dragTo(word("sail"));
  await click("Type a sense");
  await desk.page.getByRole("textbox", { name: "Sense, for set sail" }).fill("set_sail.01");
  await expectAccessible(desk.page);
  await click("Take");
  await desk.expectSaved();

  const nouns = Array.from({ length: 11 }, (_, index) => `bank,NOUN,bank.n.${index + 1},meaning ${index + 1}`);
  loadInventory(project, [...nouns, "bank,VERB,bank.v.1,to tilt", "from,ADP,from.1,starting at"]);
  await desk.page.reload();
  await word("bank").click();
  await click("bank VERB");
  await expect(desk.page.getByRole("button", { name: "to tilt" })).toBeVisible();
  await click("bank NOUN");
  await click("More");
  await click("meaning 11");
  await expectAccessible(desk.page);
  await click("1 to answer");
  await expect(desk.page.locator(".refusal")).toContainText("1 offered word is unanswered");
  await click("Leave unanswered");
  await click("Submit");

  await expect.poll(async () => (await project.submissions("annotator-1"))[0]?.submitted?.spans).toMatchObject([
    { ...span(ENGLISH, "set sail", "sense"), features: { sense: "set_sail.01" } },
    { ...span(ENGLISH, "bank", "sense"), features: { sense: "bank.n.11" } },
  ]);
});
