import { defineConfig } from "@playwright/test";
import tests from "../playwright.config";

/** The benchmarks and the screenshots borrow the tests' server and browser. */
export default defineConfig(tests, { testDir: ".", testMatch: /(speed|screenshots|peers)\.ts/, timeout: 900_000, expect: { timeout: 60_000 } });
