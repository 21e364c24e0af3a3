// The data that the C files one folder up write into the page, and the types that sections share.

declare const d3: any;

/** See figures.h. Zeros at the end are left out. */
type Figures = number[];

interface CacheData {
  name: string;
  geometry: string;
  size: number;
  ways: number;
  line: number;
  holdsData: boolean;
  isTlb: boolean;
  accesses: number;
  misses: number;
}

interface AdviceData {
  kind: string;
  title: string;
  file: string | null;
  line: number;
  evidence: string;
  code: string | null;
  whatIf: string | null;
  before: number[];
  after: number[];
  savedShare: number;
  alternativeTo: number;
}

/** The parent is a place in the tier above, and the file an id of a SourceData. */
type TableRow = [
  name: string,
  parent: number,
  figures: Figures,
  file: number,
  line: number,
  remark: string | null,
];

/** `step` of the `count` values share a cell. */
interface AxisData {
  count: number;
  step: number;
  cells: number;
}

/** Samples, row by row, for each layer of the timeline. -n stands for n empty cells. */
interface GridData {
  x: AxisData;
  y: AxisData;
  layers: number[][];
}

interface ArrayData {
  name: string;
  variable: number;
  isTyped: boolean;
  isFortran: boolean;
  stride: number;
  lowerBounds: number[];
  overTime: GridData;
  matrix?: GridData;
}

interface MemberData {
  name: string;
  declaration: string;
  firstBit: number;
  bits: number;
  figures: Figures;
}

interface LayoutData {
  name: string;
  declared: string | null;
  size: number;
  figures: Figures;
  members: MemberData[];
  memberCount: number;
}

interface SourceData {
  id: number;
  path: string;
  figures: Figures;
  lines: Record<string, Figures>;
  unread: string | null;
  changed?: string | null;
  text?: Record<string, string>;
  isCut?: boolean;
}

/** What `gleipnir diff --format=json` prints, and two more. Each row's keys end in _a or _b. */
interface ComparisonData extends Record<string, any> {
  /** The total, and then the largest changes. */
  rows: Record<string, any>[];
  partings: Record<string, any>[];
  /** Times in A and B that belong together. */
  path: number[][];
  /** Of A and B, each in equal parts of its run. */
  misses: number[][];
}

/** As a row of `gleipnir sim --format=json`. Ranks are given as `labels` gives them. */
type MergedRow = [
  name: string,
  source: string | null,
  accesses: number,
  misses: number,
  least: number | null,
  leastIn: number | string | null,
  greatest: number | null,
  greatestIn: number | string | null,
];

/** Several traces. All other data is about the worst of them. */
interface RanksData {
  /** 0 if the traces are not a job's. */
  size: number;
  problems: string[];
  /** Ranks, or else paths. */
  labels: (number | string)[];
  worst: number;
  worstTrace: string;
  levels: Record<string, { misses: number[]; total: MergedRow; rows: MergedRow[] }>;
}

interface ReportData {
  /** Only on the page of `gleipnir diff`, which has little else. */
  comparison?: ComparisonData;
  run: {
    title: string;
    notices: string[];
    instructions: number;
    threads: number;
    cores: number;
    /** How many of the first variables have a colour. */
    coloured: number;
    figures: Figures;
    version: string;
  };
  ranks: RanksData | null;
  caches: CacheData[];
  advice: { list: AdviceData[]; whyNone: string | null };
  segments: { name: string; figures: Figures }[];
  /** Variables, fields and lines, each costliest first. */
  table: TableRow[][];
  sets: {
    cache: string;
    by: string;
    setsPerBar: number;
    stacks: { name: string; values: number[] }[];
  }[];
  /** By cache, PairKind, the other variable and the victim. The last variable is all the rest. */
  pairs: Record<string, number[][][]>;
  timeline: {
    end: number;
    binWidth: number;
    writes: number[];
    misses: number[][];
    layers: { name: string; weight: number; byVariable: number[][] }[];
    marks: [time: number, text: string, count: number][];
    windows: [end: number, lines: number, footprint: number][];
  };
  phases: { functions: string[]; stretches: [end: number, phase: number][] } | null;
  /** Variable -1 is the whole program. */
  curves: {
    list: { variable: number; accesses: number; points: [lines: number, misses: number][] }[];
    problem: string | null;
  };
  addresses: {
    grid: GridData;
    rowBytes: number;
    rows: [address: string, variable: number, follows: boolean][];
  };
  arrays: ArrayData[];
  layouts: LayoutData[];
  sources: SourceData[];
}

interface Section {
  id: string;
  /** In the menu. */
  label: string;
  title: string;
  /** Whether it is drawn again when the user picks another cache. */
  followsLevel?: boolean;
  draw(body: HTMLElement): void;
}

interface Key {
  name: string;
  colour: string;
}

/** Value i holds from ends[i - 1], or 0, to ends[i]. */
interface Series extends Key {
  ends: number[];
  values: number[];
}

/** One strip of the timeline. Its series are stacked, and so share their ends. */
interface Lane {
  title: string;
  unit: string;
  series: Series[];
  height?: number;
  format?: (value: number) => string;
  /** In place of the series. */
  draw?: (group: any, x: any, height: number) => void;
  describe?: (time: number) => string;
}

interface Column<Row> {
  title: string;
  cell(row: Row): Node | string;
  isNumber?: boolean;
}
