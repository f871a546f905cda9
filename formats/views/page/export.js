// Taking the result out of the page: as a command, as rules, or as a file.

import { $, el } from "dom";
import { ask, askFacts, askMetricList, download } from "engine";
import { below, openDialog, openMenu } from "menu";
import { attempt } from "pane";

/** Copies it, and shows it in case that is not allowed. @param {string} title @param {string} text */
export function showText(title, text) {
  const note = el("p", { class: "faint" });
  const area = /** @type {HTMLTextAreaElement} */ (
    el("textarea", { id: "copied", rows: 6, readonly: "", "aria-label": title }, text)
  );
  openDialog(title, [area, note]);
  area.select();
  navigator.clipboard.writeText(text).then(
    () => (note.textContent = "It is on the clipboard."),
    () => (note.textContent = "Ctrl+C copies it."),
  );
}

/** @param {{name: string, ending: string}} format */
async function save({ name, ending }) {
  const href = URL.createObjectURL(await download(name));
  el("a", { href, download: `profile${ending}` }).click();
  // The browser has taken hold of it by then.
  const GRACE = 60_000;
  setTimeout(() => URL.revokeObjectURL(href), GRACE);
}

const askTexts = async () => ask("texts", { metric: await askMetricList() });

$("export").addEventListener("click", () =>
  attempt(async () => {
    const { formats } = await askFacts();
    openMenu(
      [
        {
          text: "Copy as command",
          run: () => attempt(async () => showText("The same as a command", (await askTexts()).command)),
        },
        {
          text: "Copy as rules",
          run: () => attempt(async () => showText("The passes, for --rules FILE", (await askTexts()).rules)),
        },
        "Download",
        ...formats.map((format) => ({
          text: format.name,
          hint: format.ending,
          run: () => attempt(() => save(format)),
        })),
      ],
      below($("export")),
    );
  }),
);
