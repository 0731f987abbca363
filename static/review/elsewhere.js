// On a project's other pages: sends the saves that the editor left in this browser, and says what the page cannot count.
import { format, gettext, ngettext } from "../i18n.js";
import { Api, reasonOf } from "./api.js";
import { byId, element, figure, fill, formatNodes } from "./dom.js";
import { PassageStates } from "./states.js";
import { overruledNotices } from "./verdicts.js";

const { scope = "", project } = document.body.dataset;
const api = new Api(document.body.dataset);
const states = new PassageStates(scope, api);
let sent = 0;

/** @param {number} count */
function stillSending(count) {
  const message = ngettext(
    "This page and the exports lack {count} save that this browser is still sending.",
    "This page and the exports lack {count} saves that this browser is still sending.",
    count,
  );
  return [format(message, { count: figure(count) }), " ", api.trouble && reasonOf(api.trouble)];
}

/** @param {number} count */
function justSent(count) {
  const message = ngettext("This browser has just sent {count} save. {reload} to see it up to date.", "This browser has just sent {count} saves. {reload} to see it up to date.", count);
  return formatNodes(message, { count: figure(count), reload: element("a", { href: "" }, gettext("Reload the page")) });
}

/** @param {number} count @param {number} refused */
function onlyHere(count, refused) {
  const message = refused
    ? ngettext(
        "This page and the exports lack {count} draft that only this browser has, of which the server refused {refused}.",
        "This page and the exports lack {count} drafts that only this browser has, of which the server refused {refused}.",
        count,
      )
    : ngettext("This page and the exports lack {count} draft that only this browser has.", "This page and the exports lack {count} drafts that only this browser has.", count);
  return [format(message, { count: figure(count), refused }), " ", element("a", { href: `/projects/${project}/review/?panel=unsaved` }, gettext("See the drafts"))];
}

function show() {
  const { sending, refused, edited } = states.counts;
  const drafts = refused + edited + states.relationDrafts.entries.length;
  const sentences = [sending > 0 && stillSending(sending), sent > 0 && justSent(sent), drafts > 0 && onlyHere(drafts, refused)];
  fill(byId("unsent"), ...sentences.map((parts) => parts && element("p", { class: "notice warning" }, ...parts)), ...overruledNotices(states));
}

api.onTrouble = states.onChange = show;
states.onSaved = () => {
  sent++;
  show();
};
addEventListener("storage", () => states.sync());
states.flush();
