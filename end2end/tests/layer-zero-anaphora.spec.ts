import { type Desk, manage } from "../support/desk";
import { expect, expectAccessible, test } from "../support/fixtures";
import { goldWork, word } from "../support/prose";

const OPTIONS = { layers: ["zero-anaphora"], language: "ko" };

test("two annotators' dropped subjects become gold by keyboard", async ({ newProject, deskOf }) => {
  const text = "민수가 지호를 만났다. 밥을 먹고 일찍 잤다.";
  const project = newProject([text], { ...OPTIONS, unit: "sentence" });
  const [right, left] = ["ArrowRight", "ArrowLeft"];
  /** The sentences come in any order, and the first has its subject. */
  const annotate = async (desk: Desk, keys: string[]): Promise<void> => {
    const sentence = desk.passage.locator(".sentence");
    let done = "none";
    for (let count = 0; count < 2; count++) {
      await expect(sentence).toHaveText(done === "none" ? /./ : done === "밥을" ? /민수가/ : /밥을/);
      done = (await sentence.innerText()).includes("밥을") ? "밥을" : "민수가";
      if (done === "밥을") await desk.press(...keys);
      await expectAccessible(desk.page);
      await desk.submit();
    }
  };
  await annotate(await deskOf("annotator-1", project), [right, "Space", left, "Control+ArrowLeft", "Alt+ArrowLeft", "Space", right, right, "5"]);
  await annotate(await deskOf("annotator-2", project, { colorScheme: "dark" }), [right, "1"]);

  const judge = await deskOf("judge", project);
  const asked = judge.page.getByRole("heading", { name: /^Dispute/ });
  const confirmsFirst = !(await asked.isVisible());
  if (confirmsFirst) await judge.submit();
  await expect(asked).toHaveText(/1 of 2 · Has .*잤다.* a dropped subject\?/);
  await judge.take("민수");
  await expect(asked).toHaveText(/2 of 2 · What does the subject of .*먹고.* stand for\?/);
  await expect(judge.passage.locator(".earlier .offered")).toHaveText(/민수.*[AB]/);
  await expectAccessible(judge.page);
  await judge.take("민수");
  await expect(judge.passage.locator(".dropped")).toHaveText(["∅민수5", "∅민수5"]);
  await judge.submit();
  if (!confirmsFirst) {
    await expect(judge.passage.locator(".sentence")).toContainText("민수가");
    await judge.submit();
  }

  const gold = goldWork(project, "zero-anaphora");
  const place = (id: string) => gold?.spans.filter((span) => span.id === id).map(({ start, end }) => [start, end])[0];
  const [eats, sleeps] = [text.indexOf("먹고"), text.indexOf("잤다")];
  expect(gold?.arcs?.map(({ from, to }) => [place(from), place(to)]).toSorted()).toEqual([
    [[eats, eats], [0, 2]],
    [[sleeps, sleeps], [0, 2]],
  ]);
});

test("a suggestion is mended with the pointer", async ({ server, newProject, deskOf }) => {
  const text = "민수가 왔는데 배가 고파서 밥을 먹고 잤다.";
  const project = newProject([text], OPTIONS);
  const at = text.indexOf("먹고");
  const work = { spans: [{ id: "z", start: at, end: at, label: "subject" }], arcs: [{ from: "z", to: "hearer", label: "refers-to" }] };
  await manage(project, "PATCH", "", { withheld_percent: 0 });
  const file = server.file("subjects.jsonl", JSON.stringify({ id: "d1", text, layers: { "zero-anaphora": work } }));
  server.run(["import", project.name, file, "--as", "suggestions"]);
  const desk = await deskOf("annotator-1", project);
  const dropped = desk.passage.locator(".dropped");
  await expect(dropped).toHaveText(["∅hearer"]);

  await word(desk, "잤다").dragTo(word(desk, "민수가"));
  await dropped.first().click();
  await desk.panel("Stands for").getByRole("button", { name: "민수가" }).click();
  await word(desk, "고파서").click();
  await desk.page.getByRole("button", { name: "Insert subject" }).click();
  await desk.page.getByRole("button", { name: "Submit" }).click();
  await expect(desk.page.getByRole("alert")).toContainText("Choose the antecedent first");
  await word(desk, "민수가").click();
  await expect(dropped).toHaveText(["∅민수가5", "∅민수가5", "∅민수가5"]);
  await desk.page.getByRole("button", { name: "Remove" }).click();
  await desk.submit();
  const [task] = await project.submissions("annotator-1");
  expect(task?.submitted?.spans.map(({ start, label }) => `${start} ${label}`)).toEqual(["0 antecedent", `${at} subject`, `${at + 3} subject`]);
});
