import { expect, expectAccessible, test } from "../support/fixtures";
import { jsonl } from "../support/importing";
import { type Project, type Span, span } from "../support/project";

const TEXT = "🎉 Oslo beat Rome.";
const LINKED = [span(TEXT, "Oslo", "LOC", "urn:kb:Oslo"), span(TEXT, "Rome", "LOC", "urn:kb:Rome")];

/** Gives it a knowledge base, and one gold document. */
function furnish({ server, name }: Project): void {
  server.run(["kb", "add", name, "cities", server.file("cities.csv", "id,label,type\nurn:kb:Oslo,Oslo,city\nurn:kb:Rome,Rome,city\n")]);
  const gold = jsonl({ id: "gold", text: TEXT, layers: { entities: { spans: LINKED } } });
  server.run(["import", name, server.file("linked.jsonl", gold), "--as", "gold"]);
}

test("a manager compares runs of the linker, and has it suggest", async ({ server, newProject, signedIn }) => {
  const project = newProject(["Rome lost to Oslo."]);
  furnish(project);
  server.addUser("linker-manager");
  project.addMember("linker-manager", "manager");

  const page = await signedIn("linker-manager");
  await page.goto(`${project.home}/runs`);
  await page.getByRole("link", { name: "Open the linker" }).click();
  await expect(page.getByText("No runs yet")).toBeVisible();
  await page.getByRole("button", { name: "Run the linker" }).click();
  await expect(page.getByRole("status")).toContainText("The linker answered for 1 document.");
  await expectAccessible(page);

  await page.getByRole("link", { name: "Back to the linker" }).click();
  await page.getByText("Parts and settings for this run").click();
  await page.getByRole("checkbox", { name: "cohesion", exact: true }).uncheck();
  const threshold = await page.getByLabel("NIL threshold").inputValue();
  await page.getByLabel("NIL threshold").fill("high");
  await page.getByRole("button", { name: "Run the linker" }).click();
  await expect(page.getByRole("alert")).toContainText("from 0 to 1");
  await expectAccessible(page);
  await page.getByLabel("NIL threshold").fill(threshold);
  await page.getByRole("button", { name: "Run the linker" }).click();
  await page.getByRole("link", { name: "Back to the linker" }).click();
  await expect(page.getByRole("table", { name: "The linker's runs" })).toContainText("without cohesion");
  await expectAccessible(page);
  await page.getByRole("link", { name: "Scores of linker-on-gold-min-no-cohesion" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("linker-on-gold-min-no-cohesion");

  await page.goto(`${project.home}/links/linker`);
  await page.getByRole("button", { name: "Suggest to annotators" }).click();
  await expect(page.getByRole("status")).toContainText("Suggestions for 1 unit.");
  const task = await server.api<{ suggestions: { spans: Span[] } }>("annotator-1", "POST", `${project.home}/next`);
  expect(task?.suggestions.spans.map(({ link }) => link)).toEqual(["urn:kb:Rome", "urn:kb:Oslo"]);

  const judge = await signedIn("judge");
  await judge.goto(`${project.home}/links/linker`);
  await expect(judge.getByText("curl ")).toContainText(`${server.url}/api/v1${project.home}/nif`);
  await expect(judge.getByRole("button", { name: "Suggest to annotators" })).toHaveCount(0);
  await expectAccessible(judge);
});

test("the linker is a command, and a NIF service that Goldlens itself can call", async ({ server, newProject }) => {
  const project = newProject([]);
  furnish(project);
  const url = `${server.url}/api/v1${project.home}/nif`;
  const tokenOf = (user: string) => server.run(["user", "token", user]).trim();
  const spansOf = (run: string) => {
    const { layers } = JSON.parse(server.run(["run", "download", project.name, run, "-o", "-"])) as { layers: { entities: { spans: Span[] } } };
    return layers.entities.spans;
  };

  server.run(["run", "link", project.name, "--off", "topics,cohesion", "--run", "own"]);
  expect(spansOf("own")).toMatchObject(LINKED);
  for (const [name, credentials, calling] of [
    ["linker-by-bearer", [], []],
    ["linker-by-basic", ["--user", "gerbil"], ["--gold-spans"]],
  ] as const) {
    server.run(["service", "add", name, url, "--protocol", "nif", "--secret-stdin", ...credentials], tokenOf("judge"));
    server.run(["service", "call", project.name, name, "--run", name, ...calling]);
    server.run(["service", "remove", name]);
    expect(spansOf(name)).toMatchObject(LINKED);
  }

  const body = `<urn:d#char=0,4> <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#isString> "Oslo" .`;
  const post = (headers: Record<string, string>, sent = body) => fetch(url, { method: "POST", headers, body: sent });
  const [stranger, authorization] = [await post({}), `Bearer ${tokenOf("judge")}`];
  expect([stranger.status, stranger.headers.get("www-authenticate")]).toEqual([401, 'Basic realm="Goldlens"']);
  expect((await post({ authorization: `Bearer ${tokenOf("annotator-1")}` })).status).toBe(403);
  expect((await post({ authorization }, "Oslo")).status).toBe(422);
  const reply = await post({ authorization, accept: "application/x-turtle", "content-type": "application/x-turtle" });
  expect(reply.headers.get("content-type")).toContain("application/x-turtle");
  expect(await reply.text()).toContain("itsrdf:taConfidence");
});
