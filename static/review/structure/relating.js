// Making a relation, and selecting, retyping, reversing or deleting one.
/** @import { Editor } from "../editor.js" */
/** @import { Structure } from "./structure.js" */
/** @import { Anchor, Link } from "./surroundings.js" */
/** @import { StructuredWork } from "./work.js" */
import { format, gettext } from "../../i18n.js";
import { reasonOf } from "../api.js";
import { byId, reveal } from "../dom.js";
import { rangeOf } from "../ranges.js";
import { relationKey } from "../versions.js";
import { hueOf } from "./arcs.js";
import { SIDES, attach, reversed } from "./ends.js";
import { sentenceOf } from "./wording.js";

/** @type {(key: string) => Element | undefined} */
const labelOf = (key) => [...byId("text").querySelectorAll("#passage .arc-label")].find((label) => label.getAttribute("data-link") === key);
/** @param {Link} link */
const labelsAtEnds = ({ head, tail }) => ({ first: head.label ?? gettext("that span"), second: tail.label ?? gettext("that span") });

export class Relating {
  /** The key of the selected link. No span has the focus meanwhile. @type {string | null} */
  selected = null;
  /** The order in which "," goes through the links. @type {string[]} */
  #round = [];
  /** @type {string | undefined} */
  #newest;
  /** What to do once the passage that holds a relation is open. @type {{passage: number, act: () => void} | null} */
  #pending = null;

  /** @param {Structure} structure */
  constructor(structure) {
    this.structure = structure;
    this.page = structure.page;
    this.scheme = structure.scheme;
    this.surroundings = structure.surroundings;
  }

  get link() {
    return this.surroundings.openLinks.find(({ key }) => key === this.selected);
  }

  /** @param {Editor} editor */
  opened(editor) {
    const pending = this.#pending;
    this.selected = this.#pending = null;
    if (pending?.passage === editor.work.view.id) queueMicrotask(pending.act);
  }

  /** One of the two is in the open passage. @param {Anchor} from @param {Anchor} to */
  relate(from, to, among = this.scheme.types) {
    const { types, backwards } = this.scheme.waysBetween(from.span.label, to.span.label, among);
    const [head, tail] = backwards ? [to, from] : [from, to];
    if (!this.page.ready?.mayEdit()) return;
    if (![from, to].some(({ block }) => block === this.surroundings.open)) return this.structure.tell(gettext("One of the two spans must be in the open passage."));
    if (to.span.label === null) return this.structure.tell(gettext("Label the other span first."));
    if (!types.length) {
      const message = among.length === 1 ? gettext("{type} does not join {first} and {second}.") : gettext("No relation type joins {first} and {second}.");
      return this.structure.tell(format(message, { type: among[0]?.name, first: from.span.label, second: to.span.label }));
    }
    if (types.length === 1) return this.#make(head, tail, types[0]);
    const items = types.map((type) => this.#item(type, () => this.#make(head, tail, type)));
    this.structure.menu.open(gettext("Relation type"), items, to.block.marks.get(to.span)?.[0].getBoundingClientRect() ?? new DOMRect());
  }

  /** @param {RelationType} type @param {() => void} run */
  #item({ name, key }, run) {
    return { text: name, key, style: hueOf(this.scheme, name), run };
  }

  /** @param {Anchor} head @param {Anchor} tail @param {RelationType} type */
  #make(head, tail, type) {
    const editor = this.page.ready;
    if (!editor) return;
    /** @type {Relation} */
    const relation = { head: "", tail: "", label: type.name };
    const far = [head, tail].find(({ block }) => block.work !== editor.work);
    if (far) relation.far = { passage: far.block.work.view.id, text: far.block.work.text(rangeOf(far.span)), label: far.span.label };
    SIDES.forEach((side, index) => attach(relation, side, [head, tail][index].span, [head, tail][index].block.work.spans));
    const key = (this.#newest = relationKey(this.scheme.inOrder(relation)));
    const twin = this.surroundings.openLinks.find((link) => link.key === key && !link.relation.suggested);
    if (twin) return this.structure.tell(format(gettext("{relation} is there already."), { relation: sentenceOf(twin) }));
    editor.change(() => {
      workOf(editor).relate(relation);
      return editor.work.spans.includes(head.span) && editor.focus !== tail.span ? head.span : tail.span;
    });
    const made = this.surroundings.openLinks.find((link) => link.key === key);
    if (made) this.structure.tell(format(gettext("Related: {relation}."), { relation: sentenceOf(made) }));
  }

  /** @param {string} key */
  select(key) {
    this.selected = key;
    this.page.ready?.focusOn(null);
    const { link } = this;
    if (!link) return;
    this.structure.tell(format(gettext("Selected: {relation}. A type’s key retypes it, R reverses it, and X deletes it."), { relation: sentenceOf(link) }));
    reveal(labelOf(key) ?? null);
  }

  /** It begins with the links of the focused span. */
  selectNext() {
    const links = this.surroundings.openLinks;
    const focus = this.page.ready?.focus;
    if (!links.length) return this.structure.tell(gettext("This passage has no relations."));
    /** @param {Link} link */
    const rank = ({ key, head, tail }) => (focus && (head.span === focus || tail.span === focus) ? Number(key !== this.#newest) : 2);
    const isCurrent = this.selected && links.length === this.#round.length && links.every(({ key }) => this.#round.includes(key));
    if (!isCurrent) this.#round = links.toSorted((a, b) => rank(a) - rank(b)).map(({ key }) => key);
    const at = this.#round.indexOf(this.selected ?? "");
    this.select(this.#round[(at + 1) % links.length]);
  }

  /** Selects a link, and opens a menu of what can be done to it. @param {string} key */
  offerActions(key) {
    const link = this.surroundings.linkWith(key);
    if (!link) return;
    if (![link.head.block, link.tail.block].includes(this.surroundings.open)) return this.#atOwner(link, () => this.offerActions(key));
    this.structure.aiming.stop();
    this.select(key);
    const types = this.typesFor(link).map((type) => ({ ...this.#item(type, () => this.retype(key, type)), checked: type.name === link.relation.label }));
    /** @param {string} letter */
    const ifFree = (letter) => (types.some((type) => type.key === letter) ? undefined : letter);
    const reverse = this.canReverse(link) ? [{ text: gettext("Reverse"), key: ifFree("r"), run: () => this.reverse(key) }] : [];
    const items = [...types, ...reverse, { text: gettext("Delete"), key: ifFree("x"), otherKeys: ["Delete", "Backspace"], run: () => this.remove(key) }];
    this.structure.menu.open(sentenceOf(link), items, labelOf(key)?.getBoundingClientRect() ?? byId("hint").getBoundingClientRect());
  }

  /** Those that fit its spans, either way round. @param {Link} link */
  typesFor({ head, tail }) {
    return this.scheme.types.filter(({ name }) => this.scheme.fits(name, head.label, tail.label) || this.scheme.fits(name, tail.label, head.label));
  }

  /** @param {Link} link */
  canReverse({ relation, head, tail }) {
    return this.scheme.isDirected(relation.label) && this.scheme.fits(relation.label, tail.label, head.label);
  }

  /** It turns round if the type fits only that way. Its own type confirms a suggestion. @param {string} key @param {RelationType} type */
  retype(key, type) {
    const link = this.surroundings.linkWith(key);
    if (!link) return;
    const { head, tail } = link;
    if (!this.typesFor(link).includes(type)) return this.structure.tell(format(gettext("{type} does not join {first} and {second}."), { type: type.name, ...labelsAtEnds(link) }));
    const fits = this.scheme.fits(type.name, head.label, tail.label);
    this.#replace(link, (relation) => ({ ...(fits ? relation : reversed(relation)), label: type.name }));
  }

  /** @param {string} key */
  reverse(key) {
    const link = this.surroundings.linkWith(key);
    if (!link) return;
    const { relation } = link;
    if (this.canReverse(link)) this.#replace(link, reversed);
    else if (!this.scheme.isDirected(relation.label)) this.structure.tell(format(gettext("{type} has no direction."), { type: relation.label }));
    else this.structure.tell(format(gettext("{type} cannot run from {second} to {first}."), { type: relation.label, ...labelsAtEnds(link) }));
  }

  /** @param {string} key */
  remove(key) {
    const link = this.surroundings.linkWith(key);
    if (link) this.#replace(link, () => null);
  }

  /** @param {Link} link @param {(relation: Relation) => Relation | null} successorOf */
  #replace(link, successorOf) {
    const editor = this.page.ready;
    if (!editor?.mayEdit()) return;
    if (link.owner?.work !== editor.work) {
      return this.#atOwner(link, (own) => {
        this.#replace(own, successorOf);
        this.structure.tell(format(gettext("{outcome} It belongs to this passage, which Enter saves."), { outcome: byId("hint").textContent }));
      });
    }
    const successor = successorOf(link.relation);
    editor.focus = null;
    editor.change(() => {
      if (successor) return void (this.selected = relationKey(workOf(editor).relate(successor, link.relation)));
      workOf(editor).unrelate(link.relation);
      return [link.head, link.tail].find(({ block }) => block?.work === editor.work)?.span;
    });
    if (successor) this.structure.tell(this.link ? format(gettext("Now: {relation}."), { relation: sentenceOf(this.link) }) : "");
    else this.structure.tell(format(gettext("Deleted: {relation}."), { relation: sentenceOf(link) }));
  }

  /** Opens the passage that holds a link, since only a save of that passage can change it. @param {Link} link @param {(own: Link) => void} act */
  async #atOwner({ owner, relation }, act) {
    const { editor, api } = this.page;
    const reply = owner ? undefined : await api.call("GET", `passages/${relation.far?.passage}/`);
    if (this.page.editor !== editor) return;
    if (reply && reply.status !== 200) return this.structure.tell(format(gettext("The passage that holds this relation could not be opened. {reason}"), { reason: reasonOf(reply) }));
    /** @type {View} */
    const held = owner?.sitting.held ?? reply?.data;
    const whenOpen = () => {
      const own = this.surroundings.openLinks.find((link) => link.owner === this.surroundings.open && relationKey(link.relation) === relationKey(relation));
      if (own) act(own);
      else this.structure.tell(gettext("That relation has just changed. Look at it again first."));
    };
    this.#pending = { passage: held.id, act: whenOpen };
    this.page.hooks.show(held);
  }
}

/** @type {(editor: Editor) => StructuredWork} */
export const workOf = (editor) => /** @type {StructuredWork} */ (editor.work);
