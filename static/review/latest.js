// A person's latest verdicts, with what has become of each. They can be withdrawn here long after a reload.
/** @import { Api } from "./api.js" */
import { format, gettext, pgettext } from "../i18n.js";
import { reasonOf } from "./api.js";
import { button, byId, element, fill } from "./dom.js";
import { passageAt, sentenceOn } from "./verdicts.js";

const LISTED = 100;

export class Latest {
  /** @param {Api} api @param {() => void} onWithdrawn */
  constructor(api, onWithdrawn) {
    this.api = api;
    this.onWithdrawn = onWithdrawn;
    byId("latest").addEventListener("toggle", () => this.refreshIfOpen());
  }

  refreshIfOpen() {
    if (byId("latest").hasAttribute("open")) this.refresh();
  }

  async refresh() {
    const reply = await this.api.call("GET", `${this.api.project}verdicts/?limit=${LISTED}`);
    /** @type {PastVerdict[]} */
    const all = reply.status === 200 ? reply.data.results : [];
    const verdicts = all.filter(({ fate, verdict }) => fate !== "replaced" && verdict !== "withdrawn");
    const overruled = verdicts.filter(({ fate }) => fate === "overruled").length;
    byId("overruled").textContent = overruled ? ` · ${format(gettext("{count} overruled by a review of the passage"), { count: overruled })}` : "";
    const rows = verdicts.map((verdict) => this.#row(verdict));
    fill(byId("latest-list"), ...rows, !rows.length && element("li", { class: "muted" }, reply.status === 200 ? gettext("None yet.") : reasonOf(reply)));
  }

  /** @param {PastVerdict} verdict */
  #row(verdict) {
    const { id, document_id, start, end } = verdict;
    const failure = element("span", { class: "errorlist", role: "alert" });
    const withdraw = async () => {
      const verdicts = [{ document_id, start, end, verdict: "withdrawn", replaces: id }];
      const reply = await this.api.call("POST", `${this.api.project}verdicts/`, { verdicts });
      const reason = reply.status === 200 ? reply.data[0].refused : reasonOf(reply);
      if (reason) return void (failure.textContent = ` ${format(gettext("Not withdrawn. {reason}"), { reason })}`);
      this.refresh();
      this.onWithdrawn();
    };
    const open = element("a", { href: passageAt(document_id, start) }, pgettext("a passage", "Open"));
    return element("li", {}, ...sentenceOn(verdict), " ", open, " ", verdict.fate === "standing" && button(gettext("Withdraw"), withdraw), failure);
  }
}
