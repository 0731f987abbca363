// The open passage's comments, in threads.
/** @import { Page } from "./page.js" */
import { format, gettext, pgettext } from "../i18n.js";
import { reasonOf } from "./api.js";
import { button, byId, element, fieldById, fill, when } from "./dom.js";

export class Comments {
  /** What has been typed and not sent, by passage, so that it never lands on another. @type {Map<number, {text: string, answers?: Remark}>} */
  #unsent = new Map();
  /** @type {number | undefined} */
  #passage;
  #field = fieldById("comment");

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.#field.addEventListener("input", () => this.#hold({ ...this.#writing, text: this.#field.value }));
    this.#field.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== "Escape") return;
      event.preventDefault();
      this.#field.blur();
      if (event.key === "Enter") this.#send();
      else if (this.#writing.answers) this.#hold({ text: this.#field.value });
      else page.panels.toggle("comments");
    });
  }

  get #writing() {
    return this.#unsent.get(this.#passage ?? 0) ?? { text: "" };
  }

  /** @param {{text: string, answers?: Remark}} writing */
  #hold(writing, passage = this.#passage) {
    if (passage) this.#unsent.set(passage, writing);
    const { text, answers } = this.#writing;
    if (this.#field.value !== text) this.#field.value = text;
    this.#field.placeholder = answers ? format(gettext("Answer {name}, and press Enter"), { name: answers.annotator }) : gettext("Write one, and press Enter");
  }

  /** @param {View | undefined} view */
  show(view) {
    if (view?.id !== this.#passage) fill(byId("comment-list"));
    this.#passage = view?.id;
    this.#field.disabled = !view;
    this.#hold(this.#writing);
    this.#list();
  }

  async #list() {
    const passage = this.#passage;
    const reply = passage && (await this.page.api.call("GET", `passages/${passage}/comments/`));
    if (!reply || passage !== this.#passage) return;
    /** @type {Remark[]} */
    const all = reply.status === 200 ? reply.data : [];
    const threads = all.filter((first) => !first.answers).map((first) => this.#thread(first, all.filter(({ answers }) => answers === first.id)));
    fill(byId("comment-list"), ...threads, !threads.length && element("li", { class: "muted" }, reply.status === 200 ? gettext("Nothing yet.") : reasonOf(reply)));
  }

  /** @param {Remark} first @param {Remark[]} answers */
  #thread(first, answers) {
    const said = [first, ...answers].map(({ annotator, created, text, resolved, answers }) => {
      const heading = element("small", {}, [annotator, when(created), resolved && gettext("resolved")].filter(Boolean).join(" · "));
      return element("div", { class: answers ? "comment answer" : "comment" }, heading, element("p", { dir: "auto" }, text));
    });
    const answer = () => {
      this.#hold({ ...this.#writing, answers: first });
      this.#field.focus();
    };
    const resolve = first.may_resolve && button(first.resolved ? gettext("Open again") : gettext("Resolve"), () => this.#resolve(first));
    return element("li", {}, ...said, element("span", { class: "actions" }, button(pgettext("comment", "Answer"), answer), " ", resolve));
  }

  async #send() {
    const [passage, writing] = [this.#passage, this.#writing];
    if (!writing.text.trim()) return;
    this.#hold({ text: "" });
    const reply = await this.page.api.call("POST", `passages/${passage}/comments/`, { text: writing.text, answers: writing.answers?.id });
    if (reply.status === 201) return this.#list();
    this.#hold({ ...writing, text: `${writing.text} ${this.#unsent.get(passage ?? 0)?.text}`.trim() }, passage);
    this.page.say(format(gettext("The comment was not sent. {reason}"), { reason: reasonOf(reply) }));
  }

  /** @param {Remark} first */
  async #resolve({ id, resolved }) {
    const { api } = this.page;
    const reply = await api.call("PATCH", `${api.project}comments/${id}/`, { resolved: !resolved });
    if (reply.status !== 200) this.page.say(format(gettext("The comment was not changed. {reason}"), { reason: reasonOf(reply) }));
    this.#list();
  }
}
