import type { Page } from "@playwright/test";

/** One line for each document. A string stands as it is. */
export function jsonl(...documents: unknown[]): string {
  return documents.map((document) => (typeof document === "string" ? document : JSON.stringify(document))).join("\n");
}

/** Chooses a file on the Import page, whose script then uploads it and opens its preview. */
export async function choose(page: Page, name: string, content: string | Buffer): Promise<void> {
  await page.getByLabel("Files").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
  await page.waitForURL(/\/jobs\/\d+$/);
}
