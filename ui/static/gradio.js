// Where the scripts meet Gradio beyond its documented interface: its config, its queue's
// protocol, its update objects and its markup. page/gradio_internals.py has this run first.

import { addedCheckpoints } from "./added-checkpoints.js";
import { fromAddress } from "./address.js";
import { draft } from "./drafts.js";
import { ownerKey } from "./identity.js";

/** What a JavaScript handler returns for an output that it leaves as it is. */
export const UNCHANGED = { __type__: "update" };

/**
 * Open a tab by its label, even one that has moved into Gradio's overflow menu.
 * @param {string} label
 */
export function openTab(label) {
  /** @type {NodeListOf<HTMLElement>} */
  const buttons = document.querySelectorAll("#vb-tabs [role=tab], #vb-tabs .overflow-dropdown button");
  [...buttons].find((tab) => tab.textContent?.trim() === label)?.click();
}

// The page is in English, and Gradio would mark it with the browser's language.
Object.defineProperty(navigator, "language", { value: "en" });

// Only the browser knows under what prefix a proxy has put the page.
const root = new URL(".", location.href).href.slice(0, -1);
const config = Reflect.get(window, "gradio_config");
config.root = root;

/**
 * @typedef {object} Props
 * @property {string[]} [elem_classes]
 * @property {unknown} [value]
 * @property {Array<[string, unknown]>} [choices]
 * @property {boolean} [allow_custom_value]
 * @property {boolean | string} [visible]
 * @property {string} [id]
 * @property {string} [label]
 * @property {string} [elem_id]
 * @property {string} [selected]
 */

/** @type {Array<{ type: string, props: Props }>} */
const components = config.components;
// The class that page/form.py gives each control: its form's name, and its own.
const CONTROL = /(?:^| )vb-of-(\S+?)--(\S+)/;
/** @type {Map<string, unknown>} */
const startingValues = new Map();

/**
 * @param {string} form
 * @param {string} field
 */
export const startingValue = (form, field) => startingValues.get(`${form} ${field}`);

/** @type {Map<string, Record<string, unknown>>} */
const drafts = new Map();

// Gradio draws the page from its config, so the drafts and the open tab are written into that.
for (const { type, props } of components) {
  if (type === "tabitem" && props.elem_classes?.includes("vb-owners")) props.visible = Boolean(ownerKey);
  const [, form, field] = CONTROL.exec(props.elem_classes?.join(" ") ?? "") ?? [];
  if (!form) continue;
  for (const { name, title, model } of field === "model" ? addedCheckpoints : []) {
    if (!props.choices?.some(([, value]) => value === model)) continue;
    props.choices.push([title, name]);
    props.visible = true;
  }
  if (!drafts.has(form)) drafts.set(form, draft(`form:${form}`)?.values ?? {});
  const kept = drafts.get(form)?.[field];
  const isOffered = props.allow_custom_value || (props.choices?.some(([, value]) => value === kept) ?? true);
  if (typeof kept !== typeof props.value || !isOffered) continue;
  props.value = kept;
  startingValues.set(`${form} ${field}`, kept);
}

/** The tab that the address names, if this person has such a tab. */
export const addressedTab = () =>
  components.find(({ type, props }) => type === "tabitem" && props.visible && props.id === fromAddress("tab"))?.props;

const tabs = components.find(({ props }) => props.elem_id === "vb-tabs");
let isTouched = Boolean(addressedTab());
if (tabs && isTouched) tabs.props.selected = addressedTab()?.id;
// Here, since the tabs can be clicked before the other scripts have come.
function touch() {
  isTouched = true;
}
for (const type of ["pointerdown", "keydown", "click"]) addEventListener(type, touch, { capture: true, once: true });

/** Whether nobody has chosen a tab, or done anything else. */
export const isUntouched = () => !isTouched;

/**
 * A slider's own button would go back to whatever value the page began with.
 * @param {(form: string, field: string) => void} reset
 */
export function takeOverResets(reset) {
  const onclick = (/** @type {MouseEvent} */ event) => {
    const pressed = event.target instanceof Element && event.target.closest("[data-testid=reset-button]");
    const [, form, field] = (pressed && CONTROL.exec(pressed.closest(".block")?.className ?? "")) || [];
    if (!form) return;
    event.stopPropagation();
    reset(form, field);
  };
  addEventListener("click", onclick, true);
}

/** Whether a dropdown has the focus. What is typed in one counts only after Enter. */
export const isInDropdown = () => Boolean(document.activeElement?.matches("input[role=combobox], input[role=listbox]"));

// Our stylesheets go by `data-dark`.
const followTheme = () => document.documentElement.toggleAttribute("data-dark", document.body.matches(".dark"));
new MutationObserver(followTheme).observe(document.body, { attributeFilter: ["class"] });

// Gradio never stops the stopwatch of its loading screen, so an idle page would be drawn 60 times a
// second. Its stopwatches show tenths of a second, and a timer does for those.
const STOPWATCH = new RegExp(`^${config.voicebooth_stopwatch}`);
const requestFrame = window.requestAnimationFrame.bind(window);
window.requestAnimationFrame = (draw) => (STOPWATCH.test(String(draw)) ? setTimeout(draw, 100) : requestFrame(draw));

// To call a Python handler, Gradio joins its queue and reads the outcome from a stream. Both are
// answered here, and the call goes to page/handlers.py as one request with the person's key. A refused
// or broken stream would make Gradio drop every later event, even Speak. This one cannot break.

/** @type {string[]} */
const unread = [];
/** @type {ReadableStreamDefaultController<string> | null} */
let reader = null;
let calls = 0;

function flush() {
  while (reader && unread.length) reader.enqueue(`data: ${unread.shift()}\n\n`);
}

function outcomes() {
  const stream = new ReadableStream({
    start(controller) {
      reader = controller;
      flush();
    },
  });
  return new Response(stream.pipeThrough(new TextEncoderStream()));
}

/**
 * @param {unknown} call
 * @returns {Promise<object[]>}
 */
async function messagesFor(call) {
  try {
    // Not imported above, where Gradio's start would wait for it.
    const { post } = await import("./api.js");
    return await post("api/handlers", Object(call));
  } catch (error) {
    // Gradio shows a message as HTML.
    const html = new Option(error instanceof Error ? error.message : String(error)).innerHTML;
    const visible = !document.documentElement.hasAttribute("data-locked");
    return [{ msg: "process_completed", success: false, output: { error: html, visible } }];
  }
}

/** @param {unknown} call */
function join(call) {
  calls += 1;
  const event = { event_id: `call-${calls}` };
  messagesFor(call).then((messages) => {
    unread.push(...messages.map((message) => JSON.stringify({ ...message, ...event })));
    flush();
  });
  return Response.json(event);
}

const fetchFromNetwork = window.fetch.bind(window);
window.fetch = async (resource, options) => {
  const [address] = String(resource instanceof Request ? resource.url : resource).split("?");
  if (address === `${root}/gradio_api/queue/join`) return join(JSON.parse(String(options?.body)));
  if (address === `${root}/gradio_api/queue/data`) return outcomes();
  return fetchFromNetwork(resource, options);
};
