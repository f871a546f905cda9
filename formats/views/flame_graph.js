// Zoom and search in the flame graph as a picture. It borrows two modules from the page.
(async () => {
  /** @type {{modules: string[], stackIndex: string, metric: string, whole: number, functions: FunctionList}} */
  const data = JSON.parse(document.getElementById("data").textContent);
  /** @type {[typeof import("functions"), typeof import("stack_index")]} */
  const [{ fitted, functions, learnFunctions }, { costOfMatches, matcherFor, unpackIndex }] = [
    await import(data.modules[0]),
    await import(data.modules[1]),
  ];

  learnFunctions(data.functions);

  const FONT_SIZE = 12;
  const LABEL_INSET = 3;
  const LEAST_LABELLED_WIDTH = 22;
  const statusLine = document.getElementById("status");
  const frameGroup = document.getElementById("frames");
  const search = document.querySelector("input");
  const reset = document.querySelector("button");
  // In the order of the tree: each frame before those that it calls.
  const frames = [...frameGroup.children].map((element) => ({
    element,
    x: parseFloat(element.getAttribute("x")),
    width: parseFloat(element.getAttribute("width")),
    y: Number(element.getAttribute("y")),
    info: element.hasAttribute("data-function") ? functions[Number(element.getAttribute("data-function"))] : null,
  }));
  /** @typedef {typeof frames[0]} Frame */
  let zoomed = 0;
  let index = /** @type {Promise<StackIndex>} */ (null);
  let matches = /** @type {Frame[]} */ ([]);
  let current = -1;
  let verdict = "";

  /** @param {Frame} frame @param {number} pixels */
  function label({ element, info }, pixels) {
    element.querySelector("text")?.remove();
    if (pixels < LEAST_LABELLED_WIDTH) return;
    const text = element.appendChild(document.createElementNS(element.namespaceURI, "text"));
    text.setAttribute("x", String(LABEL_INSET));
    text.setAttribute("y", String(FONT_SIZE));
    text.textContent = fitted(info?.spellings ?? ["all"], pixels - 2 * LABEL_INSET, FONT_SIZE);
  }

  /** @param {number} wanted */
  function zoom(wanted) {
    zoomed = wanted;
    reset.disabled = wanted === 0;
    const target = frames[wanted];
    const pixelsPerPercent = document.getElementById("paper").getBoundingClientRect().width / 100;
    let end = wanted + 1;
    while (end < frames.length && frames[end].y > target.y) end++;
    const outer = new Set();
    for (let at = wanted, y = target.y; at >= 0; at--) {
      if (frames[at].y >= y) continue;
      outer.add(at);
      y = frames[at].y;
    }
    frames.forEach((frame, at) => {
      const isInside = at >= wanted && at < end;
      frame.element.classList.toggle("outer", outer.has(at));
      frame.element.classList.toggle("gone", !isInside && !outer.has(at));
      if (!isInside && !outer.has(at)) return;
      const width = isInside ? (100 * frame.width) / target.width : 100;
      frame.element.setAttribute("x", `${isInside ? (100 * (frame.x - target.x)) / target.width : 0}%`);
      frame.element.setAttribute("width", `${width}%`);
      label(frame, width * pixelsPerPercent);
    });
  }

  async function mark() {
    const stacks = await (index ??= unpackIndex(data.stackIndex));
    let isMatch = (/** @type {string} */ name) => name === null;
    try {
      if (search.value) isMatch = matcherFor(search.value, stacks.names);
    } catch {
      // A regular expression that is still being typed matches nothing.
    }
    matches = frames.slice(1).filter((frame) => frame.element.classList.toggle("match", isMatch(frame.info.recorded)));
    matches.sort((a, b) => b.width - a.width);
    current = -1;
    const share = ((100 * costOfMatches(stacks, isMatch, data.metric)) / (Math.abs(data.whole) || 1)).toFixed(1);
    verdict = `${stacks.names.filter(isMatch).length} matching names, on stacks of ${stacks.isEstimated ? "~" : ""}${share}%`;
    statusLine.textContent = search.value ? `${verdict}. Enter goes to each frame.` : "";
  }

  /** @param {number} by */
  function step(by) {
    if (matches.length === 0) return;
    frameGroup.querySelector(".current")?.classList.remove("current");
    current = (current + by + matches.length) % matches.length;
    if (matches[current].element.classList.contains("gone")) zoom(0);
    matches[current].element.classList.add("current");
    scrollTo(0, matches[current].y - innerHeight / 2);
    statusLine.textContent = `${verdict}. Frame ${current + 1} of ${matches.length}.`;
  }

  // The first click of two has moved the frames, so the second would hit another.
  frameGroup.addEventListener("click", (event) => {
    const clicked = frames.findIndex((frame) => frame.element === /** @type {Node} */ (event.target).parentNode);
    if (event.detail <= 1 && clicked >= 0) zoom(clicked);
  });
  reset.addEventListener("click", () => zoom(0));
  search.addEventListener("input", mark);
  addEventListener("resize", () => zoom(zoomed));
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") zoom(0);
    if (event.key === "Enter" && event.target === search) step(event.shiftKey ? -1 : 1);
    if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.focus();
    }
  });
  zoom(0);
  frameGroup.classList.add("ready");
})();
