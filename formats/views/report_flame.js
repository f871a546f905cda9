
/** The tree from the top down, on a canvas that holds only the rows in sight. Node -1 is the whole. */
const flame = {
  rowHeight: 18,
  zoomed: -1,
  cursor: -1,

  load(tree) {
    const count = tree.depth.length;
    this.weight = tree.weight ?? tree.total;
    this.x = new Float64Array(count);
    this.parent = new Int32Array(count);
    this.end = new Int32Array(count).fill(count);
    const path = [];
    const nextX = [0];
    tree.depth.forEach((depth, node) => {
      while (path.length > depth) this.end[path.pop()] = node;
      this.parent[node] = path.at(-1) ?? -1;
      nextX[depth + 1] = this.x[node] = nextX[depth];
      nextX[depth] += this.weight[node];
      path.push(node);
    });
    this.cursor = -1;
    this.zoom(-1);
  },

  rowOf: (node) => (node < 0 ? 0 : view.tree.depth[node] + 1),
  span(node) {
    return node < 0 ? [0, view.tree.wholeWeight || 1] : [this.x[node], this.weight[node]];
  },

  zoom(node) {
    this.zoomed = node;
    resetButton.disabled = node < 0;
    this.draw();
    // A long chain of callers that all have the same cost need not be seen.
    let first = node;
    while (first + 1 < this.x.length && this.parent[first + 1] === first && this.weight[first + 1] > 0.9 * this.span(node)[1]) first++;
    const isDeep = this.rowOf(first) * this.rowHeight > $("flame").clientHeight / 3;
    $("flame").scrollTop = isDeep ? (this.rowOf(node < 0 ? first : node) - 3) * this.rowHeight : 0;
  },

  /** Calls visit(node, left, width) in pixels for each frame that is wide enough to see. */
  forEachVisible(visit) {
    const full = $("flame").clientWidth;
    const [start, whole] = this.span(this.zoomed);
    for (let node = this.zoomed; node >= 0; node = this.parent[node]) visit(node, 0, full);
    visit(-1, 0, full);
    const last = this.zoomed < 0 ? this.x.length : this.end[this.zoomed];
    for (let node = this.zoomed + 1; node < last; ) {
      const width = (full * this.weight[node]) / whole;
      if (width >= 0.4) visit(node, (full * (this.x[node] - start)) / whole, width);
      node = width >= 0.4 ? node + 1 : this.end[node];
    }
  },

  colour(node, isDark) {
    const id = view.tree.function[node];
    if (node >= 0 && view.matches?.[id]) return isDark ? "#b0309a" : "#ff8ae8";
    if (node < 0 || view.matches) return isDark ? "#363c45" : "#e2e5e9";
    if (!base) return `hsl(${data.hue[id]} ${isDark ? 38 : 62}% ${(isDark ? 30 : 74) + (id % 4) * 2}%)`;
    const change = (view.tree.total[node] - view.tree.base[node]) / this.weight[node];
    const strength = Math.sqrt(Math.abs(change));
    return `hsl(${change > 0 ? 4 : 215} ${Math.min(1, 3 * strength) * (isDark ? 55 : 85)}% ${isDark ? 25 + 16 * strength : 90 - 24 * strength}%)`;
  },

  draw() {
    const box = $("flame");
    const canvas = document.querySelector("canvas");
    const isDark = document.documentElement.classList.contains("dark");
    Object.assign(canvas, { width: box.clientWidth * devicePixelRatio, height: box.clientHeight * devicePixelRatio });
    Object.assign(canvas.style, { width: `${box.clientWidth}px`, height: `${box.clientHeight}px` });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    const ink = (pen.strokeStyle = isDark ? "#eef0f3" : "#15181c");
    const { scrollTop, clientHeight } = box;
    let rows = 1;
    this.forEachVisible((node, left, width) => {
      rows = Math.max(rows, this.rowOf(node) + 1);
      const top = this.rowOf(node) * this.rowHeight - scrollTop;
      if (top < -this.rowHeight || top > clientHeight) return;
      pen.globalAlpha = node < this.zoomed ? 0.6 : 1;
      pen.fillStyle = this.colour(node, isDark);
      pen.fillRect(left, top, width > 2 ? width - 1 : width, this.rowHeight - 1);
      if (node >= 0 && (node === this.cursor || view.tree.function[node] === view.selected)) {
        pen.lineWidth = node === this.cursor ? 2 : 1;
        pen.strokeRect(left + 0.5, top + 0.5, Math.max(width - 2, 0), this.rowHeight - 2);
      }
      if (width < 30) return;
      pen.fillStyle = ink;
      pen.fillText(this.label(pen, node, width - 7), left + 3, top + 13);
    });
    $("extent").style.height = `${Math.max(rows * this.rowHeight - clientHeight, 0)}px`;
  },

  label(pen, node, room) {
    const fits = (text) => pen.measureText(text).width <= room;
    const own = node < 0 ? -1 : view.tree.function[node];
    const names = own < 0 ? ["all"] : [data.name[own], ...data.shortNames[own]].map((text) => text.slice(0, 400));
    const fitting = names.find(fits);
    if (fitting) return fitting;
    let name = names.at(-1).slice(0, room / 4);
    while (name && !fits(`${name}…`)) name = name.slice(0, -1);
    return `${name}…`;
  },

  nodeAt({ offsetX, offsetY }) {
    const row = Math.floor((offsetY + $("flame").scrollTop) / this.rowHeight);
    let found = null;
    this.forEachVisible((node, left, width) => {
      if (this.rowOf(node) === row && offsetX >= left && offsetX < left + width) found = node;
    });
    return found;
  },

  describe(node) {
    if (node === null || node < 0) return "";
    const { total, base: before, isEstimated, function: ids } = view.tree;
    const object = baseName(data.objects[data.object[ids[node]]]);
    return `${isEstimated ? "~" : ""}${describe(total[node], before?.[node])}   ${data.name[ids[node]]}${object && `   ·   ${object}`}`;
  },

  /** The frame next to the cursor in the direction of an arrow key. */
  neighbour(key) {
    const at = this.cursor;
    if (key === "ArrowUp") return at < 0 ? at : this.parent[at];
    if (key === "ArrowDown") return this.parent[at + 1] === at ? at + 1 : at;
    const row = [];
    this.forEachVisible((node) => this.rowOf(node) === this.rowOf(at) && row.push(node));
    return row[row.indexOf(at) + (key === "ArrowLeft" ? -1 : 1)] ?? at;
  },

  /** The share of the whole that lies in or below a match. */
  matchedShare() {
    let sum = 0;
    for (let node = 0; node < this.x.length; ) {
      const isMatch = view.matches[view.tree.function[node]];
      if (isMatch) sum += this.weight[node];
      node = isMatch ? this.end[node] : node + 1;
    }
    return sum / this.span(-1)[1];
  },
};
