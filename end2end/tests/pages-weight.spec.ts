import { Desk } from "../support/desk";
import { expect, test } from "../support/fixtures";

const BUDGET_BYTES = 400_000;

// One layer for each of the three downloads.
for (const layer of ["entities", "morphology", "coreference"]) {
  test(`the first load of the desk for ${layer} is within its budget`, async ({ newProject, signedIn }) => {
    const page = await signedIn("annotator-1");
    await Desk.open(page, newProject(["Ada left Oslo", "Kim stayed"], { layers: [layer] }));
    await page.waitForLoadState("networkidle");
    const loads = await page.evaluate(() =>
      [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")].map((entry) => ({
        name: entry.name,
        bytes: (entry as PerformanceResourceTiming).transferSize,
      })),
    );
    const bytes = loads.reduce((sum, load) => sum + load.bytes, 0);
    console.log(`The first load for ${layer}: ${(bytes / 1000).toFixed(1)} kB in ${loads.length} requests`);
    expect(loads.filter((load) => load.name.endsWith(".wasm") && load.bytes > 0), "the bundle is fetched, once").toHaveLength(1);
    expect(bytes).toBeLessThan(BUDGET_BYTES);
  });
}
