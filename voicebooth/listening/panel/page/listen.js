// A listener's way through a test: name, volume, practice, trials, thanks.

import { chooseLanguage, say, sayMessage } from "./language.js";
import { Player } from "./player.js";
import { Refusal, ask, download, showTrouble } from "./server.js";
import { Trial } from "./trial.js";

const CHECK_RULES = {
  cmos: "Strongly prefer the speech to it.",
  mos: "Give it the lowest rating.",
  mushra: "Give it the lowest score.",
  emotion: "Answer “Only noise” for it.",
};
const STORAGE_KEY = `listener:${location.pathname}`;
const byId = (id) => document.getElementById(id);
const loaded = new Map();

function show(id) {
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== id;
  byId(id).querySelector("h1")?.focus();
}

function end(heading, message) {
  byId("ended").querySelector("h1").textContent = say(heading);
  byId("ended").querySelector("p").textContent = say(message);
  show("ended");
}

// Where the browser forbids storage, the address itself remembers the listener.
function remember(token) {
  history.replaceState(null, "", location.pathname + location.search);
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

async function resume(token) {
  if (!token) return null;
  try {
    return { token, progress: await ask(`listeners/${encodeURIComponent(token)}`) };
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}

function welcome(test) {
  byId("minutes").textContent =
    test.minutes === 1 ? say("It takes about a minute.") : say("It takes about {} minutes.", test.minutes);
  byId("resuming").textContent = test.listener_id
    ? say("You can leave at any point and carry on later from this link.")
    : say("You can leave at any point and carry on later from this link, in this browser.");
  if (test.listener_id) {
    for (const element of document.querySelectorAll(".naming")) element.hidden = element.disabled = true;
    byId("name-hint").textContent = say("Your ratings are saved under your id, {}.", test.listener_id);
  }
  byId("name").maxLength = test.max_name_chars;
  show("welcome");
  const button = byId("join").querySelector("button");
  (test.listener_id ? button : byId("name")).focus();
  return new Promise((resolve) => {
    byId("join").onsubmit = async (event) => {
      event.preventDefault();
      button.disabled = true;
      try {
        const { token } = await ask(`listeners${location.search}`, { name: byId("name").value });
        if (!test.listener_id) remember(token);
        showTrouble("");
        resolve(await resume(token));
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
  const player = new Player(say("Play the sample"), reference ?? first, () => {
    byId("volume-set").disabled = false;
    byId("volume-set").focus();
  });
  byId("sample").replaceChildren(player.button);
  byId("check-rule").textContent = say(CHECK_RULES[test.method]);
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
  byId("count").textContent = view.practice ? say("Practice: not counted") : say("{} of {}", view.position, total);
  Object.assign(byId("progress"), { max: total, value: Math.max(view.position - 1, 0) });
  show("trial");
  const scores = await trial.answer();
  loaded.delete(view.position);
  return ask(`listeners/${token}/trials/${view.position}`, { scores });
}

function introduce(test, { name, preview }) {
  byId("preview-note").hidden = !preview;
  byId("who").textContent = name;
  Object.assign(byId("leave"), {
    hidden: preview || Boolean(test.listener_id),
    textContent: say("Not {}? Start as someone else", name),
  });
  byId("leave").onclick = () => {
    if (!confirm(say("{} will not be able to carry on in this browser. Start as someone else?", name))) return;
    remember("");
    location.reload();
  };
}

function thank(completion) {
  if (!completion) return end("Thank you", "You have finished, and every rating is saved. You can close this page.");
  byId("code").textContent = completion.code;
  byId("code-line").hidden = !completion.code;
  Object.assign(byId("return"), { hidden: !completion.address, href: completion.address });
  byId("completion").hidden = false;
  end(
    "Thank you",
    completion.address
      ? "Every rating is saved. One step is left: confirm it with the site that sent you."
      : "Every rating is saved. One step is left: enter this code on the site that sent you.",
  );
}

async function main() {
  chooseLanguage();
  const test = await ask(`about${location.search}`);
  chooseLanguage(test.language);
  const question = test.own_question ? test.question : say(test.question);
  for (const element of document.querySelectorAll(".question")) element.textContent = question;
  // An id in the link says who this is, whoever used the browser before.
  const resumed = await resume(test.listener_id ? test.token : remembered());
  const preview = resumed?.progress.preview;
  if (test.link_fault && !preview) return end("This test cannot start", sayMessage(test.link_fault));
  if (test.closed && !preview && resumed?.progress.trials.length !== 0) {
    return end("This test is closed", "It takes no more ratings. Any that you gave are kept.");
  }
  let { token, progress } = resumed || (await welcome(test));
  introduce(test, progress);
  if (progress.trials[0]?.practice) await checkVolume(test, token, progress.trials[0]);
  while (progress.trials.length) progress = await runTrial(test, token, progress);
  thank(progress.completion);
}

main().catch((error) => {
  if (error instanceof Refusal) return end("This test cannot go on", error.message);
  end("Something went wrong", "Reload the page to carry on. Your ratings so far are safe.");
  throw error;
});
