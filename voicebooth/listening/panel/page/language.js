// The page's language. Texts are written in English, and looked up by their English.

import { CHINESE } from "./chinese.js";

const LANGUAGES = {
  en: { tag: "en", other: "zh", name: "English" },
  zh: { tag: "zh-Hans", other: "en", name: "中文" },
};
// A request's id, or a count.
const NUMBER = /[\da-f]{16}|\d+(?:,\d{3})*/g;

/** @typedef {keyof typeof LANGUAGES} Language */

/** @type {Language} */
let language = "en";

// Taken before any script writes to the page, so that a name or a sentence is never translated.
const fixedTexts = [...textNodes()].map((node) => ({ node, english: node.data.trim().replace(/\s+/g, " ") }));

function* textNodes() {
  const walker = document.createTreeWalker(document.documentElement, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = /** @type {Text} */ (walker.currentNode);
    if (node.data.trim()) yield node;
  }
}

/**
 * Each `{}` is filled with the next of `values`.
 * @param {string} english
 * @param {(string | number)[]} values
 */
export function say(english, ...values) {
  const text = (language === "zh" && CHINESE.get(english)) || english;
  return text.replaceAll("{}", (blank) => String(values.shift() ?? blank));
}

/**
 * One of the app's messages, which arrives with its numbers filled in.
 * @param {string} message
 */
export function sayMessage(message) {
  const blanked = message.replace(NUMBER, "{}");
  return CHINESE.has(blanked) ? say(blanked, ...(message.match(NUMBER) ?? [])) : message;
}

/**
 * An emotion that has no translation stays as the test's owner wrote it.
 * @param {string} name
 * @param {Record<string, string>} chinese
 */
export const sayEmotion = (name, chinese) => (language === "zh" && Object.hasOwn(chinese, name) ? chinese[name] : name);

/**
 * The link decides, or else the test's plan, or else the browser.
 * @param {string | null} [planned]
 */
export function chooseLanguage(planned) {
  const wishes = [new URLSearchParams(location.search).get("lang"), planned, ...navigator.languages];
  const codes = wishes.map((wish) => wish?.toLowerCase().split(/[-_]/)[0]);
  language = codes.find((code) => code === "en" || code === "zh") ?? "en";
  document.documentElement.lang = LANGUAGES[language].tag;
  for (const { node, english } of fixedTexts) node.data = say(english);
  offer(/** @type {Language} */ (LANGUAGES[language].other));
}

/** @param {Language} other */
function offer(other) {
  const button = /** @type {HTMLButtonElement} */ (document.getElementById("language"));
  Object.assign(button, { hidden: false, lang: LANGUAGES[other].tag, textContent: LANGUAGES[other].name });
  button.onclick = () => {
    const address = new URL(location.href);
    address.searchParams.set("lang", other);
    location.replace(address);
  };
}
