import type { Page } from "@playwright/test";
import { expect, expectAccessible, signIn, test } from "../support/fixtures";
import { CLIENT, Provider } from "../support/provider";
import { Server } from "../support/server";

const provider = new Provider();
const site = new Server();
test.afterAll(async () => {
  provider.stop();
  await site.dispose();
});

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

async function signInThereAs(page: Page, person: string): Promise<void> {
  await page.getByLabel("Who").fill(person);
  await page.keyboard.press("Enter");
  await page.waitForURL(`${site.url}/**`);
}

test("people connect a provider or join with it, and their sessions can be ended", async ({ browser }) => {
  await provider.start();
  const options = ["--oidc-issuer", provider.url, "--oidc-client-id", CLIENT.id, "--oidc-name", "Campus"];
  options.push("--oidc-client-secret-file", site.file("secret", `${CLIENT.secret}\r\n`));
  await site.start(...options);
  site.addUser("lead", "--admin");
  const newBrowser = async () => (await browser.newContext({ baseURL: site.url })).newPage();
  const [lead, other] = [await newBrowser(), await newBrowser()];

  // The same name at the provider opens nothing.
  await other.goto("/accounts?from=afar");
  await expectAccessible(other);
  await press(other, "Sign in with Campus");
  await signInThereAs(other, "lead");
  await expect(other.getByRole("alert")).toContainText("no account here is connected");
  await expectAccessible(other);

  await signIn(lead.context(), site, "lead");
  await lead.goto("/account");
  await press(lead, "Connect Campus");
  await signInThereAs(lead, "lead");
  await expect(lead.getByRole("status")).toContainText("Connected.");

  // A sign-in outlasts a restart, leads to the page that was wanted, and is of no use again or elsewhere.
  await other.getByRole("link", { name: "Go back" }).click();
  await press(other, "Sign in with Campus");
  await other.getByLabel("Who").waitFor();
  await site.kill();
  await site.start(...options);
  const returning = other.waitForRequest(/\/sign-in\/provider/);
  await signInThereAs(other, "lead");
  await expect(other).toHaveURL("/accounts?from=afar");
  for (const page of [other, lead]) expect((await page.request.get((await returning).url())).status()).toBe(401);

  await lead.reload();
  await expect(lead.getByRole("table", { name: "Sessions" }).getByRole("row", { name: /Chrome on .*127\.0\.0\.1/ })).toHaveCount(2);
  await expectAccessible(lead);
  await press(lead, "Sign out everywhere else");
  await expect(lead.getByRole("table", { name: "Sessions" }).locator("tbody tr")).toHaveText([/this browser/]);
  await other.goto("/sign-in?next=//localhost:1/elsewhere");
  await press(other, "Sign in with Campus");
  await signInThereAs(other, "lead");
  await expect(other).toHaveURL("/");
  await press(other, "Sign out");

  await other.goto(site.run(["user", "add", "guest", "--public-url", site.url]).trim());
  await expectAccessible(other);
  await press(other, "Continue with Campus");
  await signInThereAs(other, "<b>guest</b>");
  await expect(other.getByRole("link", { name: "guest" })).toBeVisible();

  site.run(["user", "token", "guest"]);
  await lead.goto("/accounts");
  await lead.getByRole("link", { name: "guest" }).click();
  await expect(lead.getByRole("table", { name: "Connections" })).toContainText("<b>guest</b>");
  await expectAccessible(lead);
  await press(lead, "Revoke");
  await expect(lead.getByText("They have none.")).toBeVisible();
  await press(lead, "End session");
  await expect(lead.getByText("No browser is signed in.")).toBeVisible();

  provider.stop();
  await other.reload();
  await press(other, "Sign in with Campus");
  await expect(other.getByRole("alert")).toContainText("Its discovery document could not be read");
  await Promise.all([lead, other].map((page) => page.context().close()));
});
