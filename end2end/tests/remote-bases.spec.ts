import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, expectAccessible, test } from "../support/fixtures";

const MARKUP = "capital of <b>Norway</b>";

/** A Wikidata on 127.0.0.1 that knows Oslo, and refuses a search for "Bad". */
async function wikidata() {
  const agents: string[] = [];
  const entities = {
    Q585: {
      id: "Q585",
      labels: { en: { value: "Oslo" } },
      descriptions: { en: { value: MARKUP } },
      claims: { P31: [{ mainsnak: { datavalue: { value: { id: "Q515" } } } }] },
    },
    Q515: { id: "Q515", labels: { en: { value: "city" } } },
  };
  const server = createServer((request, reply) => {
    agents.push(request.headers["user-agent"] ?? "");
    const search = new URLSearchParams(request.url?.split("?")[1]).get("search");
    if (search === null) reply.end(JSON.stringify({ entities }));
    else if (search === "Bad") reply.end(JSON.stringify({ error: { code: "readapidenied", info: MARKUP } }));
    else reply.end(JSON.stringify({ search: search === "Oslo" ? [{ id: "Q585", match: { text: "Oslo" } }] : [] }));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { agents, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/w/api.php` };
}

test("an administrator enables a remote base, and a manager switches it on", async ({ server, newProject, signedIn }) => {
  const base = await wikidata();
  const project = newProject(["Oslo won."]);
  server.addUser("remote-admin", "--admin");
  server.addUser("remote-manager");
  project.addMember("remote-manager", "manager");

  const admin = await signedIn("remote-admin");
  await admin.goto("/services");
  await admin.getByRole("link", { name: "Remote bases" }).click();
  await expect(admin.getByText("No remote base is enabled")).toBeVisible();
  await admin.getByRole("link", { name: "Wikipedia" }).click();
  await expect(admin.getByLabel("Address", { exact: true })).toHaveValue(/\{language\}/);
  await admin.getByRole("link", { name: "Wikidata" }).click();
  await expect(admin.getByLabel("Name", { exact: true })).toHaveValue("Wikidata");
  await admin.getByLabel("Address", { exact: true }).fill(base.url);
  await admin.getByLabel("Contact").fill("the operator");
  await admin.getByRole("button", { name: "Enable" }).click();
  await expect(admin.getByRole("alert")).toContainText("one e-mail or web address");
  await expectAccessible(admin);
  await admin.getByLabel("Contact").fill("operator@example.org");
  await admin.getByLabel("Address", { exact: true }).fill(base.url);
  await admin.getByRole("button", { name: "Enable" }).click();
  await expect(admin.getByText("No project uses it yet")).toBeVisible();
  await expect(admin.getByLabel("Address", { exact: true })).toHaveValue(base.url);
  expect(base.agents).toEqual([]);

  await admin.getByRole("button", { name: "Try it" }).click();
  await expect(admin.getByRole("table", { name: "Candidates" })).toContainText(`Oslocity${MARKUP}`);
  expect(base.agents[0]).toContain("(operator@example.org)");
  await expectAccessible(admin);
  await admin.getByLabel("Search for").fill("Bad");
  await admin.getByRole("button", { name: "Try it" }).click();
  await expect(admin.getByRole("alert")).toContainText(MARKUP);

  const manager = await signedIn("remote-manager");
  expect((await manager.goto("/remote-bases"))?.status()).toBe(403);
  await manager.goto(`${project.home}/links`);
  await expect(manager.getByText("never leave this machine")).toBeVisible();
  expect(await manager.content()).not.toContain(base.url);
  await manager.getByRole("button", { name: "Switch on Wikidata" }).click();
  await expect(manager.getByRole("button", { name: "Switch off Wikidata" })).toBeVisible();
  await expectAccessible(manager);

  expect(server.run(["remote", "list"])).toBe(`Wikidata\twikidata\t${base.url}\t${project.name}\n`);
  expect(server.run(["remote", "use", project.name, "wikidata", "--off"])).toBe("");
  expect(await server.api("remote-manager", "GET", `${project.home}/remote-bases`)).toEqual([{ name: "Wikidata", kind: "wikidata", is_used: false }]);
  server.run(["remote", "remove", "wikidata"]);
  server.run(["remote", "add", "dbpedia", base.url, "--calls-per-minute", "60"]);
  expect(await server.api("remote-admin", "GET", "/remote-bases")).toMatchObject([{ name: "dbpedia", url: base.url, calls_per_minute: 60 }]);
  server.run(["remote", "remove", "dbpedia"]);
});
