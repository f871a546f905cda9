"use strict";
const statusLine = document.getElementById("status");
const search = document.querySelector("input");
// In the order of the tree: each frame before those that it calls.
const boxes = [...document.querySelectorAll("#frames > svg")].map((element) => ({
  element,
  x: parseFloat(element.getAttribute("x")),
  width: parseFloat(element.getAttribute("width")),
  depth: Number(element.getAttribute("y")),
  name: element.firstElementChild.textContent.split("\n")[0],
}));

function label(frame) {
  const text = frame.element.appendChild(document.createElementNS(frame.element.namespaceURI, "text"));
  text.setAttribute("x", 3);
  text.setAttribute("y", 12);
  text.textContent = frame.element.getAttribute("data-label") ?? frame.name;
}

function zoom(index) {
  const target = boxes[index];
  let end = index + 1;
  while (end < boxes.length && boxes[end].depth > target.depth) end++;
  const outer = new Set();
  for (let at = index, depth = target.depth; at >= 0; at--) {
    if (boxes[at].depth >= depth) continue;
    outer.add(at);
    depth = boxes[at].depth;
  }
  boxes.forEach((frame, at) => {
    const isInside = at >= index && at < end;
    frame.element.classList.toggle("outer", outer.has(at));
    frame.element.classList.toggle("gone", !isInside && !outer.has(at));
    if (!isInside && !outer.has(at)) return;
    const width = isInside ? (100 * frame.width) / target.width : 100;
    frame.element.setAttribute("x", (isInside ? (100 * (frame.x - target.x)) / target.width : 0) + "%");
    frame.element.setAttribute("width", width + "%");
    if (width >= 0.8 && !frame.element.querySelector("text")) label(frame);
  });
}

function mark() {
  let matches = (name) => name.includes(search.value);
  try {
    const pattern = new RegExp(search.value);
    matches = (name) => pattern.test(name) || name.includes(search.value);
  } catch {
    // It is still being typed, or is meant as plain text.
  }
  let share = 0;
  let counted = Infinity; // the depth of the match that we are inside
  for (const frame of boxes.slice(1)) {
    const isMatch = search.value !== "" && matches(frame.name);
    frame.element.classList.toggle("match", isMatch);
    if (frame.depth <= counted) counted = isMatch ? frame.depth : Infinity;
    if (isMatch && frame.depth === counted) share += frame.width;
  }
  statusLine.textContent = search.value === "" ? "" : `Matches fill ${share.toFixed(1)}% of the graph`;
}

const frameOf = (event) => boxes.findIndex((frame) => frame.element === event.target.parentNode);
document.getElementById("frames").addEventListener("click", (event) => zoom(Math.max(frameOf(event), 0)));
search.addEventListener("input", mark);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") zoom(0);
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
