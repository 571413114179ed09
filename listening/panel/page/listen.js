// A listener's way through a test: name, volume, practice, trials, thanks.

import { Player } from "./player.js";
import { Refusal, ask, download, showTrouble } from "./server.js";
import { Trial } from "./trial.js";

const CHECK_RULES = {
  cmos: "Strongly prefer the speech to it.",
  mos: "Give it the lowest rating.",
  mushra: "Give it the lowest score.",
};
const STORAGE_KEY = `listener:${location.pathname}`;
const byId = (id) => document.getElementById(id);
const loaded = new Map();

function show(id) {
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== id;
  byId(id).querySelector("h1")?.focus();
}

function end(heading, message) {
  byId("ended").querySelector("h1").textContent = heading;
  byId("ended").querySelector("p").textContent = message;
  show("ended");
}

// Where the browser forbids storage, the address itself remembers the listener.
function remember(token) {
  history.replaceState(null, "", location.pathname);
  try {
    localStorage.setItem(STORAGE_KEY, token);
  } catch {
    history.replaceState(null, "", `#${token}`);
  }
}

function remembered() {
  try {
    return location.hash.slice(1) || localStorage.getItem(STORAGE_KEY);
  } catch {
    return null;
  }
}

async function resume() {
  const token = remembered();
  try {
    return token && { token, progress: await ask(`listeners/${encodeURIComponent(token)}`) };
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}

function welcome(test) {
  byId("minutes").textContent = `${test.minutes} minute${test.minutes === 1 ? "" : "s"}`;
  byId("name").maxLength = test.max_name_chars;
  show("welcome");
  byId("name").focus();
  const button = byId("join").querySelector("button");
  return new Promise((resolve) => {
    byId("join").onsubmit = async (event) => {
      event.preventDefault();
      button.disabled = true;
      try {
        const { token } = await ask("listeners", { name: byId("name").value });
        remember(token);
        showTrouble("");
        resolve(await resume());
      } catch (error) {
        showTrouble(error.message);
        button.disabled = false;
      }
    };
  });
}

function load(token, view) {
  if (!loaded.has(view.position)) {
    const get = (clip) => clip && download(`listeners/${token}/trials/${view.position}/${clip}`);
    loaded.set(view.position, Promise.all([view.reference, ...view.clips].map(get)));
  }
  return loaded.get(view.position);
}

async function checkVolume(test, token, view) {
  const [reference, first] = await load(token, view);
  const player = new Player("Play the sample", reference ?? first, () => {
    byId("volume-set").disabled = false;
    byId("volume-set").focus();
  });
  byId("sample").replaceChildren(player.button);
  byId("check-rule").textContent = CHECK_RULES[test.method];
  show("volume");
  player.button.focus();
  await new Promise((resolve) => (byId("volume-set").onclick = resolve));
  player.close();
}

async function runTrial(test, token, progress) {
  const [view, ...ahead] = progress.trials;
  const [reference, ...clips] = await load(token, view);
  for (const later of ahead) load(token, later).catch(() => loaded.delete(later.position));
  const trial = new Trial(test, view, clips, reference);
  const total = progress.total - 1;
  byId("count").textContent = view.practice ? "Practice: not counted" : `${view.position} of ${total}`;
  Object.assign(byId("progress"), { max: total, value: Math.max(view.position - 1, 0) });
  show("trial");
  const scores = await trial.answer();
  loaded.delete(view.position);
  return ask(`listeners/${token}/trials/${view.position}`, { scores });
}

function introduce({ name, preview }) {
  byId("preview-note").hidden = !preview;
  byId("who").textContent = name;
  Object.assign(byId("leave"), { hidden: preview, textContent: `Not ${name}? Start as someone else` });
  byId("leave").onclick = () => {
    if (!confirm(`${name} will not be able to carry on in this browser. Start as someone else?`)) return;
    remember("");
    location.reload();
  };
}

async function main() {
  const test = await ask("about");
  for (const element of document.querySelectorAll(".question")) element.textContent = test.question;
  const resumed = await resume();
  if (test.closed && !resumed?.progress.preview) {
    return end("This test is closed", "It takes no more ratings. Any that you gave are kept.");
  }
  let { token, progress } = resumed || (await welcome(test));
  introduce(progress);
  if (progress.trials[0]?.practice) await checkVolume(test, token, progress.trials[0]);
  while (progress.trials.length) progress = await runTrial(test, token, progress);
  end("Thank you", "You have finished, and every rating is saved. You can close this page.");
}

main().catch((error) => {
  if (error instanceof Refusal) return end("This test cannot go on", error.message);
  end("Something went wrong", "Reload the page to carry on. Your ratings so far are safe.");
  throw error;
});
