// What the server says of a document's relations, and what this browser keeps of them.

type ReviewState = "unreviewed" | "draft" | "accepted" | "imported" | "finished" | "settled" | "conflict";

interface WholeType {
  id: number;
  name: string;
  key: string;
  directed: boolean;
  head_labels: string[];
  tail_labels: string[];
  state: ReviewState;
}

interface WholeEntity {
  id: string;
  name: string;
  concept: string | null;
  labels: string[];
  mentions: Offsets[];
}

interface EntityRelation {
  head: string;
  tail: string;
  label: string;
  suggested?: boolean;
  confidence?: number;
}

interface WholeSide {
  annotator: string;
  reviewed_for: string[];
  relations: EntityRelation[];
}

interface WholeView {
  revision: number;
  ruling: number;
  types: WholeType[];
  entities: WholeEntity[];
  relations: EntityRelation[];
  waiting: number;
  opinions?: WholeSide[];
}

interface WholeHistory {
  entities: WholeEntity[];
  revisions: (WholeSide & { revision: number; status: Status; final: boolean; gold: boolean; created: string })[];
}

/** It holds its entities whole, so that it can be shown and found again after they are grouped anew. */
interface WholeLink {
  type: number;
  head: WholeEntity;
  tail: WholeEntity;
  suggested?: boolean;
  confidence?: number;
}

/** Stored in the browser, so every later release must read it. */
interface WholeDraft extends Refusal {
  document: number;
  title: string;
  /** The work that it was made on. */
  revision: number;
  ruling: number;
  types: number[];
  links: WholeLink[];
  /** It was accepted with these options, and the server has yet to answer. */
  sending?: { final: boolean; if_wanted: boolean };
}
