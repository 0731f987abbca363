// The names of the rules that find pairs. The server gives one as a code, such as "F (A): initials", which programs read too.
import { pgettext } from "../i18n.js";

/** The parts that have words in them. @type {Record<string, string>} */
const PARTS = {
  "F, A for short": pgettext("rule", "F, A for short"),
  "F, known as A": pgettext("rule", "F, known as A"),
  "F, or A": pgettext("rule", "F, or A"),
  "A, or F": pgettext("rule", "A, or F"),
  "A stands for F": pgettext("rule", "A stands for F"),
  "F, hereinafter A": pgettext("rule", "F, hereinafter A"),
  "Chinese short name": pgettext("rule", "Chinese short name"),
  initials: pgettext("rule", "initials"),
  "word beginnings": pgettext("rule", "word beginnings"),
  "inner letters": pgettext("rule", "inner letters"),
  "skipped words": pgettext("rule", "skipped words"),
  reordered: pgettext("rule", "reordered"),
  "missing letters": pgettext("rule", "missing letters"),
  "Latin acronym": pgettext("rule", "Latin acronym"),
  translated: pgettext("rule", "translated"),
  "defined term": pgettext("rule", "defined term"),
};

/** The last part says how the two names match. @type {(rule: string) => string[]} */
export const ruleInWords = (rule) => rule.split(": ").map((part) => (Object.hasOwn(PARTS, part) ? PARTS[part] : part));
