// Building elements. Children that are strings become text, never markup.

import { tieTo } from "./notices.js";
import { oneAtATime } from "./press.js";

export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick" || name === "onsubmit") element.addEventListener(name.slice(2), oneAtATime(value));
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

/** Replace an element's children. Lists are flattened, and false and null are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Text, with what stands between backticks as code. */
export const withCode = (text) => text.split(/`([^`]+)`/).map((piece, place) => (place % 2 ? h("code", {}, piece) : piece));

export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", class: "vb-button", onclick, ...attributes }, label);

export const option = (value, label) => h("option", { value }, label);

export const iconButton = (icon, label, onclick, attributes = {}) =>
  button(null, onclick, { class: "vb-icon", "data-icon": icon, "aria-label": label, title: label, ...attributes });

/** A button that opens the file chooser. */
export function fileButton(label, attributes, onfile) {
  const input = h("input", {
    type: "file",
    hidden: true,
    "aria-label": label,
    ...attributes,
    onchange: () => {
      if (input.files[0]) onfile(input.files[0]);
      input.value = "";
    },
  });
  return [button(label, () => input.click()), input];
}

const narrow = matchMedia("(max-width: 760px)");

/** On a phone, the line may stand well below the button that was pressed, and in a list it may be cut off. */
function bringIntoView(element) {
  if (narrow.matches || element.closest(".vb-segments")) requestAnimationFrame(() => element.scrollIntoView({ block: "nearest" }));
}

/** A line that says what is being waited for, or what went wrong. A message goes when `cause()` gives something else. */
export function notice(cause = null) {
  const element = h("p", { class: "vb-notice", role: "status" });
  element.say = (text, tone = "") => {
    const isNew = element.said !== (element.said = text ?? "");
    if (isNew && text && (tone === "error" || (tone === "busy" && element.dataset.tone !== tone))) bringIntoView(element);
    if (isNew) fill(element, withCode(element.said));
    tieTo(element, text && tone !== "busy" ? cause : null);
    element.dataset.tone = tone;
  };
  /** Run `work`, showing `text` meanwhile and its error afterwards. */
  element.during = async (text, work) => {
    element.say(text, "busy");
    try {
      const result = await work();
      if (element.dataset.tone === "busy") element.say("");
      return result;
    } catch (error) {
      element.say(error.message, "error");
    }
  };
  return element;
}

/** A custom element that builds itself once, and is told whenever it comes into view or leaves it. */
export class Widget extends HTMLElement {
  connectedCallback() {
    if (this.built) return;
    this.built = true;
    this.build();
    if (!this.shown) return;
    new ResizeObserver(() => {
      const visible = this.offsetParent !== null;
      const was = Boolean(this.visible);
      this.visible = visible;
      if (visible && !was) this.shown();
      if (was && !visible) this.left?.();
    }).observe(this);
  }
}

export function clock(seconds) {
  const whole = Math.floor(seconds);
  const two = (number) => String(number).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  const head = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  return `${head}:${two(whole % 60)}`;
}

/** Resolves with the first truthy result of `find`, which is tried on every frame. */
export function appears(find) {
  return new Promise((resolve) => {
    const look = () => {
      const found = find();
      if (found) resolve(found);
      else requestAnimationFrame(look);
    };
    look();
  });
}
