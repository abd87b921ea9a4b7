import type { Page } from "@playwright/test";
import type { Project } from "./project";

/** A model-written knowledge base. Its ids are Wikidata's. */
const ATLAS = `id,label,aliases,description,type,language,popularity
Q90,Paris,City of Light,"Capital of France, on the Seine",city,en,900
Q830149,Paris,"Paris, Texas","Seat of Lamar County in Texas, United States",city,en,40
Q167646,Paris,Alexandros,Prince of Troy who carried off Helen,mythical figure,en,30
Q47899,Paris Hilton,Paris,American media personality,person,en,60
Q1471,Seine,,River in the north of France,river,en,200
Q72,Zürich,,Largest city of Switzerland,city,en,300
Q7259,Ada Lovelace,Ada,English mathematician who wrote on the Analytical Engine,person,en,100
Q33935,תל אביב,Tel Aviv,עיר על חוף הים התיכון (ישראל),city,he,100
`;

export function addAtlas({ server, name }: Project): void {
  server.run(["kb", "add", name, "atlas", server.file("atlas.csv", ATLAS)]);
}

/** The picker takes nothing from a list that has been on the screen too briefly to be read. */
export async function readList(page: Page): Promise<void> {
  await page.getByRole("option", { selected: true }).waitFor();
  await page.waitForTimeout(300);
}
