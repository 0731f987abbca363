// The shapes that the modules share. Only the type checker reads this file.
// Those that come from the server are described in annotator/shapes/review.py and verdicts.py.

/** [start, end], in code points of the document. */
type Offsets = number[];
type Role = "S" | "F" | "A";
type Status = "accepted" | "skipped" | "draft";
type State = "clean" | "edited" | "sending" | "saved" | "refused" | "conflict";
type LabelIds = Record<string, number>;

interface Place {
  start: number;
  end: number;
}

interface Span extends Place {
  label: string | null;
  role?: Role | null;
  concept?: string | null;
  in_no_graph?: boolean;
  full_name?: string;
  confidence?: number;
  source?: string;
  suggesters?: string[];
  suggested?: boolean;
  attributes?: Record<string, Value>;
  /** For each of its attributes whose value is only suggested. */
  attribute_confidences?: Record<string, number>;
  /** The attributes on which the sides of a conflict differ, until one is chosen. */
  disputed?: string[];
}

/** An attribute's choice, or whether its flag is set. */
type Value = string | boolean;
type Side = "head" | "tail";

/** An end is a span's offsets, with its label where spans share those. An import may have given a concept's id instead. */
interface Relation {
  head: Offsets | string;
  tail: Offsets | string;
  label: string;
  head_label?: string;
  tail_label?: string;
  suggested?: boolean;
  confidence?: number;
  /** Its end in another passage, which has no label if it is not a span now. */
  far?: { passage: number; text: string; label: string | null };
}

/** The ids behind the names of relation types and attributes. A draft or a save lists all that its page knew of. */
interface SchemeIds {
  relation_ids?: LabelIds;
  attribute_ids?: LabelIds;
  /** In a save: as its page had them, so that it claims nothing of what has been declared or allowed since. */
  declarations?: { id: number }[];
}

interface Pair {
  full: Offsets;
  abbreviation: Offsets;
  rule?: string;
  confidence?: number;
}

interface Mention extends Place {
  role: Role;
  full: Offsets | null;
  full_name: string;
  entity: boolean;
}

/** What is said of `range`, or without one of the whole of a passage. Without `relations`, it says nothing of them. */
interface Content extends SchemeIds {
  spans: Span[];
  pairs: Pair[];
  relations?: Relation[];
  mentions?: Mention[];
  range?: Offsets;
}

interface Revision extends Content {
  id: number;
  annotator: string;
  status: Status;
  final: boolean;
  created: string;
  reviewed: Offsets[];
}

interface Verdict extends Place {
  id: number;
  text: string;
  verdict: "accepted" | "rejected" | "withdrawn";
  label: string | null;
  annotator: string;
}

interface PastVerdict extends Verdict {
  document_id: number;
  fate: "standing" | "replaced" | "confirmed" | "overruled" | "cut";
  created: string;
}

interface EntityName {
  id: number;
  name: string;
}

interface Line extends Place {
  document_id: number;
  label: string;
  label_id: number;
  confidence: number | null;
  before: string;
  text: string;
  after: string;
  replaces: number;
}

interface Neighbour extends Place {
  id: number;
  text: string;
}

interface View extends Neighbour, SchemeIds {
  document: string | number;
  document_id: number;
  file_name: string;
  tokens: Offsets[];
  spans: Span[];
  pairs: Pair[];
  relations?: Relation[];
  /** The relations that other passages hold, and that have an end in this one. */
  incoming?: Relation[];
  mentions: Mention[];
  suggested: boolean;
  model_version: number | null;
  revision: number;
  ruling: number;
  status: Status | null;
  reason: string;
  open: boolean;
  accepted: boolean;
  unasked: "settled" | "finished" | "taken" | "assigned" | null;
  flagged: boolean;
  held_out: boolean;
  adjudicates: boolean;
  opinions?: Revision[];
  doubt?: Offsets;
  verdicts?: Verdict[];
  last_verdict?: number;
  before?: Neighbour[];
  after?: Neighbour[];
  /** The key of the save from this browser that the view shows, if the server's own view does not have it yet. */
  follows?: string;
}

/** What drafts and saves know of the work that they were made on. Those of the first release have neither. */
interface Lineage {
  /** The spans that were saved then. */
  base?: Span[] | null;
  /** The same spans with their attributes, and the relations, in a project that declares either. */
  base_structure?: { spans: Span[]; relations: Relation[] };
  /** The key of the save that the page was showing as done. */
  follows?: string | null;
}

/** Why the server refused a draft, if it was once a save. Read it with `whyRefused`. */
interface Refusal {
  reason?: string;
  /** Without this, the reason is in English. */
  refused?: { status: number; language: string };
}

/** Kept in localStorage as `byname:SCOPE:draft:KEY`. Fields may be added, and none may change its meaning. */
interface Draft extends Content, Lineage, Refusal {
  document: number;
  range: Offsets;
  revision: number | null;
  label_ids?: LabelIds;
  text?: string;
}

/** Kept in localStorage as `byname:SCOPE:save:KEY`, under the same rule. Keys begin with the time. */
interface Save extends Lineage {
  passage: number;
  document: number;
  text: string;
  mentions?: Mention[];
  body: Place & SchemeIds & {
    revision: number;
    status: Status;
    final: boolean;
    ruling?: number;
    last_verdict?: number;
    if_wanted?: boolean;
    spans: Span[];
    /** Left out by a bare skip, which says nothing about the passage. */
    pairs?: Pair[];
    relations?: Relation[];
    seconds: number;
    reviewed_for: string[];
    label_ids?: LabelIds;
  };
}

/** One of the things that a person can choose between. */
interface Choice extends Content {
  title: string;
}

interface Reply {
  /** 0 if the server could not be reached. */
  status: number;
  data: any;
  /** What stands in the way and may pass, as against a refusal of the request itself. */
  trouble: "offline" | "login" | "removed" | null;
}

interface Remark {
  id: number;
  annotator: string;
  text: string;
  created: string;
  answers: number | null;
  resolved: boolean;
  may_resolve: boolean;
}

interface Label {
  id: number;
  name: string;
  colour: string;
  key: string;
}

/** With no labels at an end, any is allowed there. */
interface RelationType {
  id: number;
  name: string;
  key: string;
  directed: boolean;
  of_document: boolean;
  heads: number[];
  tails: number[];
}

/** With no choices it is a flag, and with no labels every span has it. */
interface Attribute {
  id: number;
  name: string;
  key: string;
  labels: number[];
  choices: string[];
  default: Value;
}

interface Config {
  labels: Label[];
  relationTypes?: RelationType[];
  attributes?: Attribute[];
  merged: Record<string, number>;
  formerNames: Record<string, number>;
  graph: boolean;
  queue?: string;
  search?: object;
  change?: number;
  declaration?: number;
  document?: number;
  at?: number;
}

type Command = (event: KeyboardEvent | MouseEvent) => unknown;
