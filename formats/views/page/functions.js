// The functions that the page has heard of, and their names in little room.

export const functions = /** @type {FunctionInfo[]} */ ([]);

/** @param {FunctionList} list */
export function learnFunctions(list) {
  list.names.forEach((spellings, row) => {
    const [object, file] = [list.paths[list.object[row]], list.paths[list.file[row]]];
    const [name] = spellings;
    functions[list.first + row] ??= {
      name,
      recorded: list.recorded[row] || name,
      spellings,
      object,
      file,
      hue: list.hue[row],
    };
  });
}

/** @param {string} path */
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

const ruler = new OffscreenCanvas(1, 1).getContext("2d");
/** No letter is narrower, as a part of its height. It saves measuring names of thousands of letters. */
const NARROWEST_LETTER = 0.25;

/** The first of ever shorter spellings that fits, and else as much of the last as does.
 * @param {string[]} spellings @param {number} room In pixels. @param {number} size Of the font. */
export function fitted(spellings, room, size = 13) {
  const font = `${size}px system-ui, sans-serif`;
  if (ruler.font !== font) ruler.font = font;
  const mostLetters = Math.max(Math.floor(room / size / NARROWEST_LETTER), 0);
  const whole = spellings.find((text) => text.length <= mostLetters && ruler.measureText(text).width <= room);
  if (whole !== undefined) return whole;
  const start = spellings.at(-1).slice(0, mostLetters);
  const widthOf = (/** @type {number} */ count) => ruler.measureText(`${start.slice(0, count)}…`).width;
  let letters = Math.floor((start.length * room) / widthOf(start.length));
  while (letters > 0 && widthOf(letters) > room) letters--;
  return letters >= 2 ? `${start.slice(0, letters)}…` : "";
}
