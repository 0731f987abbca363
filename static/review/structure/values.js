// An attribute's values, and how they read.
import { format, gettext } from "../../i18n.js";

/** @type {(attribute: Attribute) => Value[]} */
export const valuesOf = ({ choices }) => (choices.length ? choices : [false, true]);

/** Attributes are named by people, who may well call one "constructor". @template T @param {Record<string, T> | undefined} record @param {string} name */
export const entry = (record, name) => (record && Object.hasOwn(record, name) ? record[name] : undefined);

/** As it shows on a span. @type {(name: string, value: Value) => string} */
export const briefly = (name, value) => (typeof value === "string" ? value : value ? name : format(gettext("not {attribute}"), { attribute: name }));

/** @type {(name: string, value: Value) => string} */
export const inWords = (name, value) => (typeof value === "string" ? `${name}: ${value}` : briefly(name, value));
