import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text as bodyOf } from "node:stream/consumers";
import { expect, expectAccessible, test } from "../support/fixtures";
import { TEAM } from "../support/project";

const MARKUP = "the <b>queue</b> is full";

/** A receiver on 127.0.0.1, which refuses everything until it is mended. */
async function receiver() {
  const state = { isMended: false, accepted: [] as { headers: IncomingHttpHeaders; body: string }[] };
  const server = createServer(async (request, reply) => {
    const body = await bodyOf(request);
    if (state.isMended) state.accepted.push({ headers: request.headers, body });
    reply.writeHead(state.isMended ? 200 : 500).end(MARKUP);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { state, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/goldlens` };
}

test("an administrator adds a webhook, sees it fail, and has it deliver", async ({ server, newProject, signedIn }) => {
  const { state, url } = await receiver();
  const project = newProject(["Oslo won."]);
  server.addUser("webhooks-admin", "--admin");
  const page = await signedIn("webhooks-admin");
  await page.goto("/services");
  await page.getByRole("link", { name: "Webhooks", exact: true }).click();
  await page.getByLabel("Project").selectOption(project.name);
  await page.getByLabel("Address").fill(url);
  await page.getByRole("button", { name: "Add webhook" }).click();
  const secret = await page.getByLabel("The webhook's secret").inputValue();
  await expectAccessible(page);

  await page.getByRole("link", { name: url }).click();
  expect(await page.content()).not.toContain(secret);
  await page.getByRole("button", { name: "Send a test" }).click();
  await expect(page.getByRole("alert")).toContainText(MARKUP);
  for (const user of Object.keys(TEAM)) await project.submitNext(user, []);
  await expect.poll(() => server.run(["webhook", "list"])).toContain("failing\t1");
  await page.goto(page.url());
  await expect(page.getByRole("row", { name: /unit\.gold/ }).getByRole("button", { name: "Skip" })).toBeVisible();
  await expectAccessible(page);

  state.isMended = true;
  await page.getByRole("button", { name: "Try again now" }).click();
  await expect.poll(() => state.accepted.length).toBe(1);
  for (const { headers, body } of state.accepted) {
    const mac = createHmac("sha256", Buffer.from(secret.slice("whsec_".length), "base64"));
    mac.update([headers["webhook-id"], headers["webhook-timestamp"], body].join("."));
    expect(headers["webhook-signature"]).toBe(`v1,${mac.digest("base64")}`);
    const { path } = (JSON.parse(body) as { data: { path: string } }).data;
    expect(await server.api("webhooks-admin", "GET", path.replace("/api/v1", ""))).toMatchObject({ status: "gold" });
  }

  page.on("dialog", (dialog) => void dialog.accept());
  await page.getByRole("button", { name: "Remove" }).click();
  await expect(page.getByText("No webhook is set up")).toBeVisible();
});
