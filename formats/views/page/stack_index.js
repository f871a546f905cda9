// Searching without the engine, in a report or a picture. It knows of all stacks, also of those too small to be drawn.

/** @param {string} packed As stack_index() writes it. @returns {Promise<StackIndex>} */
export function unpackIndex(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** In any case: the text itself if a name holds it, and else as a regular expression.
 * @param {string} text @param {string[]} names @returns {(name: string) => boolean} */
export function matcherFor(text, names) {
  const small = text.toLowerCase();
  /** @param {string} name */
  const holdsText = (name) => name.toLowerCase().includes(small);
  if (names.some(holdsText)) return holdsText;
  const pattern = new RegExp(text, "i");
  return (name) => pattern.test(name);
}

/** The cost of all stacks that hold a match. @param {StackIndex} index @param {(name: string) => boolean} isMatch @param {string} metric */
export function costOfMatches(index, isMatch, metric) {
  const isMatchingName = index.names.map(isMatch);
  let sum = 0;
  let depthOfMatch = Infinity;
  index.depth.forEach((depth, row) => {
    if (depth <= depthOfMatch) depthOfMatch = isMatchingName[index.name[row]] ? depth : Infinity;
    if (depth >= depthOfMatch) sum += index.costs[metric][row];
  });
  return sum;
}
