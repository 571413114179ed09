// A script as people write one, such as "MARA (angry): Don't you dare.", turned into tags.

import { facts } from "../facts.js";

const HOW = String.raw`(?<how>(?: ?[(（][^()（）\n]{1,200}[)）])*)`;
const NAME = String.raw`(?<name>[\p{Lu}\p{Script=Han}][\p{L}\p{N}.'’-]*(?: [\p{Lu}\p{N}][\p{L}\p{N}.'’-]*){0,2})`;
const TURNS = [
  new RegExp(String.raw`^[*_]*${NAME}[*_]*${HOW}[*_]* ?(?::(?![\d/])|：)[*_]* *(?<words>.*)$`, "u"),
  new RegExp(String.raw`^\[(?<name>S\d\d?|[Ss]peaker ?\d\d?)\]:?${HOW} *(?<words>.*)$`, "u"),
];
// In a screenplay, the name has a line to itself.
const NAME_ALONE = new RegExp(`^${NAME}${HOW}(?<words>)$`, "u");
const LABEL = /^(?:NOTE|WARNING|TIP|EXAMPLE|FROM|TO|CC|SUBJECT|DATE|(?:STEP|CHAPTER|PART|FIGURE|TABLE|DAY) .*)$/;
// A voice's name cannot hold a bracket.
export const NOT_A_CHARACTER = "[]";
const LEADING_HOW = new RegExp(`^${HOW} *`, "u");
const EVENT = new RegExp(`^(?:${facts.event_words})(?: [a-z]+ly)?$`, "iu");
const FOR_THE_CAMERA = /^(?:V\.? ?O\.?|O\.? ?[SC]\.?|CONT['’]D\.?|continued|off(?:stage|screen)?|to \p{Lu}\p{L}+)$/iu;

/** @typedef {{ name: string | null, how: string[], words: string, line: string, isSure?: boolean, isAlone?: boolean }} Turn */

/** @param {string} how */
const directions = (how) =>
  [...how.matchAll(/[(（]([^)）]+)/g)].map(([, words]) => words.replace(/["“”[\]]/g, "").trim());

/**
 * A line that nobody says has no name. An empty one keeps paragraphs apart.
 * @param {string} text
 * @param {string[]} passedOver Words that only look like names.
 */
function turnsOf(text, passedOver = []) {
  const lines = text
    .replace(/ +(?=\[S\d\d?\])/g, "\n")
    .split("\n")
    .map((line) => line.trim());
  /** @type {Turn[]} */
  const turns = [];
  for (const [place, line] of lines.entries()) {
    const alone =
      !lines[place - 1] &&
      lines[place + 1] &&
      /\p{Lu}{2}/u.test(line) &&
      !/^[^(]*\p{Ll}|^(?:INT|EXT)\b|[.:]$/u.test(line);
    const found = [...TURNS, ...(alone ? [NAME_ALONE] : [])].map((form) => form.exec(line)?.groups).find(Boolean);
    const last = turns.at(-1);
    const name = found?.name.toUpperCase() ?? "";
    const isDirection = /^\(\p{Ll}[^.!?()]*\)$/u.test(line);
    if (found && !LABEL.test(name) && !passedOver.includes(name)) {
      const isSure = line.startsWith("[") || (found.name === name && /[(（](?:\p{Ll}|V\.|O\.|CONT)/u.test(found.how));
      turns.push({
        name,
        how: directions(found.how),
        words: found.words,
        isSure,
        isAlone: !TURNS.some((form) => form.test(line)),
        line,
      });
    } else if (last?.name && last.words && isDirection) {
      turns.push({ name: last.name, how: [], words: line, line });
    } else if (last?.name && (line ? !last.words || !/^[([].*[)\]]$/.test(line) : !last.words && !last.how.length)) {
      last.words = `${last.words} ${line}`.trim();
    } else {
      turns.push({ name: null, how: [], words: line, line });
    }
  }
  for (const turn of turns.filter(({ name, how, words }) => name && !words && !how.length)) {
    Object.assign(turn, { name: null, words: turn.line });
  }
  for (const turn of turns.filter(({ name }) => name)) {
    turn.how.push(...directions(LEADING_HOW.exec(turn.words)?.[0] ?? ""));
    turn.words = turn.words.replace(LEADING_HOW, "");
  }
  return turns;
}

/**
 * None unless the text looks like a script.
 * @param {string} text
 */
export function charactersIn(text) {
  const turns = turnsOf(text).filter(({ words }) => words);
  const spoken = turns.filter(({ name }) => name);
  const names = [...new Set(spoken.map(({ name }) => String(name)))];
  // Headings in capitals look like a screenplay's names, but none comes twice.
  const areHeadings = spoken.length === names.length && spoken.every(({ isAlone }) => isAlone);
  const isDialogue = names.length > 1 && 2 * spoken.length >= turns.length && !areHeadings;
  const isScript = isDialogue || spoken.some(({ isSure }) => isSure);
  return isScript ? names : [];
}

/**
 * @param {string} text
 * @param {Record<string, string>} cast Each character's voice, or nothing for the take's own.
 * @param {boolean} hasEmotions
 * @returns {{ text: string, dropped: string[] }} With the directions that could not become tags.
 */
export function withTags(text, cast, hasEmotions) {
  /** @type {string[]} */
  const dropped = [];
  let [voice, emotion] = ["default", "default"];
  const passedOver = Object.keys(cast).filter((name) => cast[name] === NOT_A_CHARACTER);
  const lines = turnsOf(text, passedOver).map(({ name, how, words }) => {
    if (!words && !how.length) return "";
    const isPause = (/** @type {string} */ each) => /^(?:a )?(?:beat|pause)$/i.test(each);
    const feelings = how.filter((each) => !EVENT.test(each) && !isPause(each) && !FOR_THE_CAMERA.test(each));
    if (!hasEmotions) dropped.push(...feelings);
    const feeling = hasEmotions ? feelings.join(", ") : "";
    const named = facts.emotions.includes(feeling.toLowerCase()) ? feeling.toLowerCase() : `"${feeling}"`;
    const [lastVoice, lastEmotion] = [voice, emotion];
    [voice, emotion] = [cast[name ?? ""] || "default", feeling ? named : "default"];
    // Each turn has a tag, which makes it a line of its own.
    const tags = [
      how.some(isPause) && "[pause]",
      (name || voice !== lastVoice) && `[voice ${voice}]`,
      emotion !== lastEmotion && `[emotion ${emotion}]`,
    ];
    const events = how.filter((each) => EVENT.test(each)).map((each) => `(${each})`);
    return [...tags, ...events, words].filter(Boolean).join(" ");
  });
  return { text: lines.join("\n"), dropped: [...new Set(dropped)] };
}
