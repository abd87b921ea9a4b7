import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request as send } from "node:http";
import { createServer, type Server as Listener } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import type { Page } from "@playwright/test";
import { Desk } from "../support/desk";
import { expect, test } from "../support/fixtures";
import { choose, jsonl } from "../support/importing";
import { Project, span, TEAM } from "../support/project";
import { PASSWORD, Server } from "../support/server";

const TEXT = "Oslo won.";
/** What the proxy says the client's address is. */
const CLIENT_ADDRESS = "127.0.0.7";
const site = new Server();
const proxies: Listener[] = [];

test.use({ ignoreHTTPSErrors: true });
test.afterAll(async () => {
  for (const proxy of proxies) proxy.close().closeAllConnections();
  await site.dispose();
});

function makeCertificate(): { key: Buffer; cert: Buffer } {
  const [key, cert] = [join(site.folder, "key.pem"), join(site.folder, "cert.pem")];
  const kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-days", "1", "-subj", "/CN=127.0.0.1"];
  execFileSync("openssl", ["req", "-x509", ...kind, "-keyout", key, "-out", cert], { stdio: "pipe" });
  return { key: readFileSync(key), cert: readFileSync(cert) };
}

/** Ends TLS, hides the host that was asked for, and adds its own line of X-Forwarded-For. `/trap` is its own page. */
async function startProxy(trap = ""): Promise<string> {
  const proxy = createServer(makeCertificate(), (request, response) => {
    if (request.url === "/trap") return void response.writeHead(200, { "content-type": "text/html" }).end(trap);
    const headers = { ...request.headers, host: new URL(site.url).host, "x-forwarded-for": ["127.0.0.66", CLIENT_ADDRESS] };
    const onward = send(`${site.url}${request.url}`, { method: request.method, headers }, (reply) => {
      pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.headers), () => undefined);
    });
    request.pipe(onward.on("error", () => response.destroy()));
  });
  proxies.push(proxy);
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return `https://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
}

async function signInAt(page: Page, address: string, name: string): Promise<void> {
  await page.goto(address);
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
}

test("behind a TLS proxy people sign in, work and move files, and no other origin can", async ({ page, context }) => {
  const front = await startProxy();
  const neighbour = await startProxy(`<form method="post" action="${front}/sign-out"><button>Win</button></form>`);
  await site.start("--public-url", front);
  for (const name of Object.keys(TEAM)) site.addUser(name, ...(name === "annotator-1" ? ["--admin"] : []));
  const project = new Project(site, [TEXT]);

  await signInAt(page, `${neighbour}/sign-in`, "annotator-1");
  await expect(page.getByText(`the server's --public-url is ${front}`)).toBeVisible();

  await signInAt(page, `${front}${project.home}/work`, "annotator-1");
  const desk = new Desk(page);
  await desk.passage.locator(".words").first().waitFor();
  expect(await context.cookies()).toMatchObject([{ name: "goldlens_session", secure: true, httpOnly: true, sameSite: "Lax" }]);
  await desk.mark("Oslo", "LOC");
  await desk.submit();
  await expect.poll(() => project.submissions("annotator-1")).toMatchObject([{ submitted: { spans: [span(TEXT, "Oslo", "LOC")] } }]);

  // Another port is the same site, so the cookie comes along, and only the origin check stands in the way.
  await page.goto(`${neighbour}/trap`);
  await page.getByRole("button", { name: "Win" }).click();
  await expect(page.getByText(`This request comes from ${neighbour}`)).toBeVisible();
  await page.goto(`${front}/account`);
  await expect(page.getByRole("table", { name: "Sessions" })).toContainText(CLIENT_ADDRESS);

  const texts = Array.from({ length: 40 }, (_, n) => `Bergen lost game ${n}.${" It rained.".repeat(200)}`);
  await page.goto(`${front}${project.home}/import`);
  await choose(page, "gold.jsonl", jsonl(...texts.map((text) => ({ text, layers: { entities: { spans: [span(text, "Bergen", "LOC")] } } }))));
  await page.getByRole("button", { name: "Take them as gold" }).click();
  await page.getByRole("button", { name: /^Import/ }).click();
  await expect(page.getByText("Imported 40 documents")).toBeVisible();
  const exported = await page.evaluate(async (path) => {
    const reply = await fetch(path);
    return { encoding: reply.headers.get("transfer-encoding"), lines: (await reply.text()).trim().split("\n").length };
  }, `/api/v1/projects/${project.name}/export?format=jsonl`);
  expect(exported).toEqual({ encoding: "chunked", lines: 40 });
});
