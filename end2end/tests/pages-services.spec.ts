import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text as bodyOf } from "node:stream/consumers";
import { expect, expectAccessible, test } from "../support/fixtures";

const MARKUP = "no <b>model</b> is loaded";

/** A Spotlight on 127.0.0.1 that knows Oslo. Until it is mended, it refuses "Bad" and never answers "Slow". */
async function spotlight() {
  const state = { isMended: false, keys: new Set<unknown>() };
  const server = createServer(async (request, reply) => {
    const text = new URLSearchParams(await bodyOf(request)).get("text") ?? "";
    state.keys.add(request.headers.authorization);
    const found = { "@URI": "urn:kb:Oslo", "@types": "DBpedia:Place", "@surfaceForm": "Oslo", "@offset": String(text.indexOf("Oslo")) };
    if (!state.isMended && text.includes("Bad")) reply.writeHead(400).end(MARKUP);
    else if (state.isMended || !text.includes("Slow")) reply.end(JSON.stringify({ "@text": text, Resources: text.includes("Oslo") ? [found] : undefined }));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { state, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/rest/annotate` };
}

test("an administrator registers a service, and a manager has it called", async ({ server, newProject, signedIn }) => {
  const service = await spotlight();
  const project = newProject(["🎉 Oslo won.", "Bad luck for Oslo.", "Slow day."]);
  server.addUser("services-admin", "--admin");
  server.addUser("services-manager");
  project.addMember("services-manager", "manager");

  const admin = await signedIn("services-admin");
  await admin.goto("/");
  await admin.getByRole("link", { name: "Services", exact: true }).click();
  await expect(admin.getByText("No service is registered")).toBeVisible();
  await admin.getByLabel("Name", { exact: true }).fill("linker");
  await admin.getByLabel("Protocol").selectOption("spotlight");
  await admin.getByLabel("Address", { exact: true }).fill(service.url);
  await admin.getByLabel("Parameters").fill("confidence=50");
  await admin.getByRole("button", { name: "Register" }).click();
  await expect(admin.getByRole("alert")).toContainText("from 0 to 1");
  await expectAccessible(admin);
  await admin.getByLabel("Parameters").fill("confidence=0.5");
  await admin.getByLabel("Kind").selectOption("bearer");
  await admin.getByLabel("Password, token or key").fill("a-secret-token");
  await admin.getByRole("button", { name: "Register" }).click();

  await admin.getByRole("button", { name: "Save" }).click();
  await expect(admin.getByText("Saved.")).toBeVisible();
  await admin.getByRole("button", { name: "Try it" }).click();
  await expect(admin.getByRole("table", { name: "Mentions" })).toContainText("urn:kb:Oslo");
  await expectAccessible(admin);
  await admin.getByLabel("Sentence").fill("Bad luck");
  await admin.getByRole("button", { name: "Try it" }).click();
  await expect(admin.getByRole("alert")).toContainText(MARKUP);
  expect(await admin.content()).not.toContain("a-secret-token");

  const manager = await signedIn("services-manager");
  await manager.goto(`${project.home}/runs`);
  await expect(manager.getByRole("link", { name: "Services", exact: true })).toHaveCount(0);
  expect(await manager.content()).not.toContain(service.url);
  await manager.getByRole("button", { name: "Call the service" }).click();
  await expect(manager.getByRole("alert")).toContainText("has gold yet");
  await expectAccessible(manager);
  await manager.getByLabel("Documents", { exact: true }).selectOption("all");
  await manager.getByRole("button", { name: "Call the service" }).click();
  await expect(manager.getByText("2 of 3 documents")).toBeVisible();
  await manager.getByRole("button", { name: "Cancel" }).click();
  await expect(manager.getByRole("button", { name: "Go on" })).toBeVisible();
  await expectAccessible(manager);

  await manager.getByRole("link", { name: "All runs" }).click();
  await expect(manager.getByRole("row", { name: /linker-by-sentence/ })).toContainText("Stopped");
  await expectAccessible(manager);
  service.state.isMended = true;
  await manager.getByRole("button", { name: "Go on" }).click();
  await expect(manager.getByText("The service answered for 3 documents.")).toBeVisible();
  await expectAccessible(manager);
  expect([...service.state.keys]).toEqual(["Bearer a-secret-token"]);
});
