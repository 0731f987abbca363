// Requests to the REST API, and telling a refusal from trouble that may pass.
/** @import { LabelNames } from "./names.js" */
import { format, gettext } from "../i18n.js";

const FAULTS_ALLOWED = 3; // a request that the server fails on so often must not hold up those behind it
const TROUBLES = {
  offline: gettext("The server cannot be reached."),
  login: gettext("Your login has expired."),
  removed: gettext("You are no longer a member of this project, or it has been deleted."),
};

/** As a sentence for the person. @param {Reply} reply @returns {string} */
export function reasonOf({ status, data, trouble }) {
  if (trouble) return (status === 503 && data?.detail) || TROUBLES[trouble];
  if (status === 404) return gettext("It is no longer there.");
  /** @type {(value: any) => string[]} */
  const sentences = (value) => (typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(sentences));
  return [...new Set(sentences(data?.detail ?? data))].join(" ") || format(gettext("The server failed, with error {status}."), { status });
}

const languageOfPage = () => globalThis.document?.documentElement.lang.slice(0, 2) ?? "en";

/** What a draft keeps of the reply that refused it. @param {Reply} reply @returns {Refusal} */
export const refusalIn = (reply) => ({ reason: reasonOf(reply), refused: { status: reply.status, language: languageOfPage() } });

/** Why a draft was refused, if it was. The server's own words serve only in the language that they came in. @param {Refusal} draft */
export function whyRefused({ reason, refused = { status: 0, language: "en" } }) {
  if (!reason || refused.language === languageOfPage()) return reason;
  if (refused.status === 409) return gettext("Other work was saved there in the meantime.");
  return refused.status === 404 ? gettext("It is no longer there.") : gettext("The server refused it.");
}

export class Api {
  /** @type {Map<symbol, Reply>} */
  #stuck = new Map(); // the last reply to each request that is being repeated
  onTrouble = () => {};

  /** Labelled work in replies takes the page's `names`. @param {DOMStringMap} owner @param {LabelNames} [names] */
  constructor({ project = "", user = "" }, names) {
    this.project = `projects/${project}/`;
    this.user = user;
    this.names = names;
  }

  /** The reply that says why something is waiting, if anything is. */
  get trouble() {
    return [...this.#stuck.values()].at(0);
  }

  /** @param {string} method @param {string} path @param {object} [body] @returns {Promise<Reply>} */
  async call(method, path, body, keepalive = false) {
    const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
    try {
      const response = await fetch(`/api/v1/${path}`, {
        method,
        headers: { "Content-Type": "application/json", "X-CSRFToken": token, "X-Byname-User": this.user },
        body: body && JSON.stringify(body),
        cache: "no-store", // or the browser's Back would answer with what was true before
        keepalive,
        signal: AbortSignal.timeout(30_000),
      });
      const data = response.headers.get("Content-Type")?.includes("json") ? this.#adopt(await response.json()) : null;
      return { status: response.status, data, trouble: await this.#troubleIn(response.status, data, path) };
    } catch {
      return { status: 0, data: null, trouble: "offline" };
    }
  }

  /** @param {any} data @returns {any} */
  #adopt(data) {
    if (Array.isArray(data)) return data.map((one) => this.#adopt(one));
    return data?.label_ids && this.names ? this.names.adopt(data) : data;
  }

  /** @param {number} status @param {any} data @param {string} path @returns {Promise<Reply["trouble"]>} */
  async #troubleIn(status, data, path) {
    if (status >= 500 || status === 408 || status === 429) return "offline";
    // A new login changes the CSRF token. Any other 403 is about the person's role, which waiting will not change.
    if (status === 401 || (status === 403 && data?.detail?.startsWith("CSRF Failed"))) return "login";
    if (status !== 404) return null;
    return path === this.project ? "removed" : (await this.call("GET", this.project)).trouble;
  }

  /**
   * Repeats a request until it is answered or refused.
   * @param {string} method @param {string} path @param {() => object} [body] @returns {Promise<Reply>}
   */
  async persist(method, path, body) {
    const request = Symbol();
    for (let wait = 200, faults = 0; ; wait = Math.min(2 * wait, 3000)) {
      let reply = await this.call(method, path, body?.());
      // They may have been added again between that 404 and the question whether they are a member.
      if (reply.status === 404 && !reply.trouble && this.#stuck.get(request)?.trouble === "removed") reply = await this.call(method, path, body?.());
      if (!reply.trouble || (reply.status === 500 && ++faults === FAULTS_ALLOWED)) {
        if (this.#stuck.delete(request)) this.onTrouble();
        return { ...reply, trouble: null };
      }
      this.#stuck.set(request, reply);
      this.onTrouble();
      await new Promise((resume) => setTimeout(resume, wait));
    }
  }
}
