// What the engine answers: see page_answers.cpp and apps/viewer/answers.cpp. Arrays of one object are its columns.
// Functions go by number. Flags are bits: 1 for the self cost, and 2 for the inclusive cost.

type Pass = [option: string, value: string];

/** A recorded name is empty unless it differs from the first spelling. */
interface FunctionList {
  first: number;
  names: string[][];
  recorded: string[];
  paths: string[];
  object: number[];
  file: number[];
  hue: number[];
}
interface FunctionInfo {
  name: string;
  recorded: string;
  spellings: string[];
  object: string;
  file: string;
  hue: number;
}
interface Scale {
  name: string;
  whole: number;
  dimension: "time" | "size" | "count";
  factor: number;
}
interface CostColumn {
  title: string;
  isRatio: boolean;
  scale: Scale;
  self: number[];
  inclusive: number[];
  estimated: number[];
}

interface Start {
  inputs: string[];
  hasHistory: boolean;
  input: number;
  base: number | null;
  metric: string;
  columns: string;
  passes: Pass[];
  options: { name: string; value: string; help: string }[];
}
interface Facts {
  title: string;
  metric: string;
  metrics: string[];
  applied: string[];
  groupings: string[];
  sides?: string[];
  inverted?: boolean;
  isGraph?: boolean;
  hasTimes?: boolean;
  formats?: { name: string; ending: string }[];
}
interface Summary {
  scale: Scale;
  total: number;
  isTotalEstimated: boolean;
  estimated: string;
  caveats: string[];
  warnings?: string[];
  base?: number;
  margin?: number;
  isReal?: boolean;
}
interface Table {
  by: string;
  rowCount: number;
  columns: CostColumn[];
  function?: number[];
  name?: string[];
  file?: string[];
  line?: number[];
  pattern?: string[];
  calls?: number[];
  areCallsEstimated?: boolean;
  low?: number[];
  high?: number[];
  // Of a comparison:
  baseSelf?: number[];
  baseInclusive?: number[];
  margin?: number[];
  isReal?: number[];
  why?: string[];
}
/** Each node comes before those below it, and the first is the whole. */
interface TreeAnswer {
  scale: Scale;
  isEstimated: boolean;
  isSelfEstimated: boolean;
  isTotalEstimated: boolean;
  function: number[];
  depth: number[];
  total: number[];
  self: number[];
  weight?: number[];
  base?: number[];
  baseSelf?: number[];
}
/** In a comparison its two metrics are the sides. */
interface Arcs {
  caller: number[];
  callee: number[];
  calls?: number[];
  areCallsEstimated?: boolean;
  metrics: { name: string; cost: number[]; estimated: number[] }[];
}
interface Block {
  kind: "heading" | "sentence" | "table" | "row" | "path";
  text: string;
  colour: string;
  titles?: string[];
  isFigure?: boolean[];
  rows?: Block[];
  cells?: string[];
  function?: number;
  functions?: number[];
  former?: string;
  formers?: string[];
  /** A figure, a place and the text there. */
  quotes?: string[][];
}
interface LineChange extends Place {
  isGone: boolean;
  isEstimated: boolean;
  self: number;
  inclusive: number;
}
interface Place {
  file: string;
  number: number;
  text?: string;
}
interface Source {
  lines: (Place & { hidden?: number[] })[];
  changes?: LineChange[];
  columns: CostColumn[];
}
interface Instruction extends Place {
  address: string;
  inlined: string;
  followsGap: boolean;
  taken?: number;
  executed?: number;
  isJumpEstimated?: boolean;
}
interface Instructions {
  instructions: Instruction[];
  columns: CostColumn[];
  warnings: string[];
}
interface Track {
  title: string;
  id: number;
  process: number;
  pattern: string;
  total: number;
  keptTotal: number;
  firstBin: number;
  bins: number[];
  keptBins: number[];
}
interface Timeline {
  scale: Scale;
  start: number;
  end: number;
  keptStart?: number;
  keptEnd?: number;
  binCount: number;
  whole: Track[];
  processes: Track[];
  threads: Track[];
}
/** Each stack comes before those that go on from it. */
interface StackIndex {
  names: string[];
  name: number[];
  depth: number[];
  isEstimated: boolean;
  costs: Record<string, number[]>;
}

interface Answers {
  start: Start;
  facts: Facts;
  presets: { presets: { name: string; help: string }[] };
  summary: Summary;
  table: Table;
  bounds: Table;
  tree: TreeAnswer;
  arcs: Arcs;
  changes: { blocks: Block[] };
  history: { chart: string; summary: string; events: { base: number; input: number; blocks: Block[] }[] };
  hidden: { function: number[]; cost: number[]; estimated: boolean[] };
  source: Source;
  instructions: Instructions;
  timeline: Timeline;
  effect: { scale: Scale; moved: number; dropped: number; isEstimated: boolean };
  search: { pattern: string; matches: number[] };
  advice: { scale: Scale; function: number[]; cost: number[]; command: string };
  patterns: { patterns: string[] };
  texts: { command: string; rules: string };
}
