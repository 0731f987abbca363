// On a project's other pages: sends the saves that the editor left in this browser, and says what the page cannot count.
import { Api, reasonOf } from "./api.js";
import { byId, counted, element, fill } from "./dom.js";
import { PassageStates } from "./states.js";
import { overruledNotices } from "./verdicts.js";

const { scope = "", project } = document.body.dataset;
const api = new Api(document.body.dataset);
const states = new PassageStates(scope, api);
let sent = 0;

function show() {
  const { sending, refused, edited } = states.counts;
  const drafts = refused + edited + states.relationDrafts.entries.length;
  const sentences = [
    sending > 0 && [`This page and the exports lack ${counted(sending, "save")} that this browser is still sending. ${api.trouble ? reasonOf(api.trouble) : ""}`],
    sent > 0 && [`This browser has just sent ${counted(sent, "save")}. `, element("a", { href: "" }, "Reload the page"), " to see it up to date."],
    drafts > 0 && [
      `This page and the exports lack ${counted(drafts, "draft")} that only this browser has${refused ? `, of which the server refused ${refused}` : ""}. `,
      element("a", { href: `/projects/${project}/review/?panel=unsaved` }, "See the drafts"),
    ],
  ];
  fill(byId("unsent"), ...sentences.map((parts) => parts && element("p", { class: "notice warning" }, ...parts)), ...overruledNotices(states));
}

api.onTrouble = states.onChange = show;
states.onSaved = () => {
  sent++;
  show();
};
addEventListener("storage", () => states.sync());
states.flush();
