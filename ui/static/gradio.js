// All that the scripts know of Gradio beyond its documented interface: its config, its queue's
// protocol, its update objects and its markup. ui/gradio_internals.py has this run before Gradio.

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

// Only the browser knows under what prefix a proxy has put the page.
const root = new URL(".", location.href).href.slice(0, -1);
Reflect.get(window, "gradio_config").root = root;

// Our stylesheets go by `data-dark`.
const followTheme = () => document.documentElement.toggleAttribute("data-dark", document.body.matches(".dark"));
new MutationObserver(followTheme).observe(document.body, { attributeFilter: ["class"] });

// To call a Python handler, Gradio joins its queue and reads the outcome from a stream. Both are
// answered here, and the call goes to ui/handlers.py as one request with the person's key. A refused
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
    const { me, post } = await import("./api.js");
    // This drops an owner's key that no longer works.
    await me();
    return await post("api/handlers", Object(call));
  } catch (error) {
    // Gradio shows a message as HTML.
    const html = new Option(error instanceof Error ? error.message : String(error)).innerHTML;
    return [{ msg: "process_completed", success: false, output: { error: html, visible: true } }];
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
