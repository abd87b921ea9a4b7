import { manage } from "../support/desk";
import { expect, expectAccessible, test } from "../support/fixtures";
import { chained, goldWork, word, type Work } from "../support/prose";

const OPTIONS = { layers: ["coreference"], unit: "document" as const };

/** The words of each chain's mentions. */
function chainsIn(text: string, work: Work | undefined): string[][] {
  const words = new Map(work?.spans.map(({ id, start, end }) => [id, text.slice(start, end)]));
  return (work?.chains ?? []).map(({ spans }) => spans.map((id) => words.get(id) ?? "").toSorted()).toSorted();
}

test("two annotators' chains become gold by keyboard", async ({ newProject, deskOf }) => {
  const text = "민수가 지호를 만났다.\n그는 책을 빌렸다.\n민수는 그것을 읽었다.";
  const project = newProject([text], { ...OPTIONS, language: "ko" });
  const [right, shorter] = ["ArrowRight", "Alt+ArrowLeft"];
  const names = [shorter, "n", "o", right, right, shorter, "n", "Control+ArrowRight", shorter];

  const first = await deskOf("annotator-1", project);
  await first.press(...names, "1", right, right, shorter, "n", "ArrowDown");
  await expect(first.passage.locator(".selected").last()).toHaveText(/민수|는|그것을/);
  await first.press("End", "ArrowLeft", "ArrowLeft", shorter, "Space");
  await expect(first.panel("Chains").getByRole("listitem")).toHaveText([/^1민수×3그/, /^3책×2그것/, /^2지호/]);
  await expectAccessible(first.page);
  await first.submit();

  const second = await deskOf("annotator-2", project, { colorScheme: "dark" });
  await second.press(...names, "/");
  await second.page.keyboard.insertText("지");
  await expect(second.page.getByRole("option")).toHaveText(["2지호"]);
  await expectAccessible(second.page);
  await second.press("Enter", "Enter");
  await expect(second.page.getByRole("alert")).toContainText("once more");
  await second.press(right, right, shorter, "n");
  await second.submit();

  const judge = await deskOf("judge", project);
  await expect(judge.page.getByRole("heading", { name: /Dispute 1 of 2 · Is .*그것.* a mention\?/ })).toBeVisible();
  await judge.take("책");
  await expect(judge.page.getByRole("heading", { name: /Dispute 2 of 2 · What is .*그.* the same as\?/ })).toBeVisible();
  await expect(judge.panel("Both ends").locator(".offered")).toHaveText(["그", /민수|지호/, /민수|지호/]);
  await expectAccessible(judge.page);
  await judge.take("“\u2068민수");
  await judge.submit();
  expect(chainsIn(text, goldWork(project, "coreference"))).toEqual([["그", "민수", "민수"], ["그것", "책"]]);
});

test("a suggestion is mended with the pointer", async ({ server, newProject, deskOf }) => {
  const { text, work } = chained("[Ann|1] met [Bea|2]. [She|1] gave [her|3] the old map, and [Bea|2] kept [it|4].");
  const project = newProject([text], OPTIONS);
  await manage(project, "PATCH", "", { withheld_percent: 0 });
  const file = server.file("chains.jsonl", JSON.stringify({ id: "d1", text, layers: { coreference: work } }));
  server.run(["import", project.name, file, "--as", "suggestions"]);
  const desk = await deskOf("annotator-1", project);
  const press = (name: string) => desk.page.getByRole("button", { name }).click();
  const row = (words: string) => desk.panel("Chains").locator(".chain-line", { hasText: words });
  await desk.press("Enter");
  await expect(desk.page.getByRole("alert")).toContainText("only a suggestion");

  await desk.passage.locator(".run-tag", { hasText: "3" }).dragTo(row("Bea"));
  await word(desk, "old").dragTo(word(desk, "map"));
  await press("Put the selected words in chain 4");
  await press("Resize");
  await word(desk, "the").dragTo(word(desk, "map"));
  await press("Fit");
  await desk.passage.getByRole("button", { name: "Type" }).click();
  await desk.page.getByRole("option", { name: "object" }).click();
  await expect(row("the old map")).toHaveText("4the old map×2objectit");

  await row("Ann").dragTo(row("Bea"));
  await expect(row("Ann")).toContainText("×5");
  await desk.press("Control+z");
  await desk.submit();
  const [task] = await project.submissions("annotator-1");
  expect(chainsIn(text, task?.submitted as Work | undefined)).toEqual([["Ann", "She"], ["Bea", "Bea", "her"], ["it", "the old map"]]);
});
