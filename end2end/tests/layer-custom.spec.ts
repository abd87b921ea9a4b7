import { expect, expectAccessible, test } from "../support/fixtures";

const TEXT = "Aspirin eased the Headache but not the Fever.";
const DEFINITION = {
  labels: ["DRUG", "SYMPTOM"],
  features: [{ name: "severity", tags: ["mild", "severe"], labels: ["SYMPTOM"], required: true }],
  arc_labels: ["treats", "causes"],
  constraints: { arcs: [{ from: ["DRUG"], to: ["SYMPTOM"] }] },
};

test("a manager's own layer goes from two disagreeing annotators to gold by keyboard", async ({ server, newProject, deskOf }) => {
  const project = newProject([TEXT], { layers: [`drugs=${server.file("drugs.json", JSON.stringify(DEFINITION))}`] });
  for (const [user, severity, relation] of [
    ["annotator-1", "mild", "treats"],
    ["annotator-2", "severe", "causes"],
  ] as const) {
    const desk = await deskOf(user, project);
    const choose = async (field: string, typed: string) => {
      await expect(desk.page.getByRole("textbox", { name: field })).toBeFocused();
      await desk.page.keyboard.type(typed);
      await desk.press("Enter");
    };
    await desk.press("Space", "1", "Space", "2");
    await choose("Features", severity);
    await desk.press("i");
    await choose("Relations", `${relation} asp`);
    await expect(desk.page.locator(".relations .arc-label")).toHaveText(relation);
    await expectAccessible(desk.page);
    await desk.submit();
  }

  const judge = await deskOf("judge", project);
  await expect(judge.page.getByRole("heading", { name: "Dispute 1 of 2 · Which features?" })).toBeVisible();
  await judge.take("severity=severe");
  await expectAccessible(judge.page);
  await judge.take("treats");
  await judge.submit();

  const { layers } = JSON.parse(server.run(["export", project.name, "--to", "jsonl", "-o", "-"])) as { layers: unknown };
  expect(layers).toMatchObject({
    drugs: {
      spans: [{ id: "s1", label: "DRUG" }, { id: "s2", label: "SYMPTOM", features: { severity: "severe" } }],
      arcs: [{ from: "s1", to: "s2", label: "treats" }],
    },
  });
});
