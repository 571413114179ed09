// An order as a request to the speech API, written for a shell and for Python.

import { facts } from "../facts.js";

const FILE = "speech.wav";
// A refusal's reason lands here, and is shown.
const REPLY = "speech.part";
const OPENAI_FIELDS = ["model", "input", "voice", "instructions", "speed", "response_format"];

const picked = (fields, wanted) => Object.fromEntries(Object.entries(fields).filter(([name]) => wanted(name)));
const isEmpty = (fields) => Object.keys(fields).length === 0;

function bodyOf({ model, text, settings, seed }) {
  // The form holds a clip that is already stored, and the API takes such a one as a voice.
  const { ref_audio, ...given } = settings;
  const isNamed = (name) => facts.named_settings.includes(name);
  const extra = picked(given, (name) => !isNamed(name));
  return {
    model,
    input: text,
    voice: ref_audio ?? "default",
    response_format: "wav",
    ...picked(given, isNamed),
    ...(seed == null ? {} : { seed }),
    ...(isEmpty(extra) ? {} : { extra_params: extra }),
  };
}

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export function asCurl(order, root, key) {
  const options = [
    `curl --fail-with-body --silent --show-error ${shellWord(`${root}/audio/speech`)}`,
    "-H 'Content-Type: application/json'",
    key && `-H ${shellWord(`Authorization: Bearer ${key}`)}`,
    // A quoted here-document expands nothing, and holds more than an argument can.
    `-o ${REPLY} --data-binary @- <<'JSON' && mv ${REPLY} ${FILE} || { cat ${REPLY} >&2; false; }`,
  ];
  return `${options.filter(Boolean).join(" \\\n  ")}\n${JSON.stringify(bodyOf(order), null, 2)}\nJSON\n`;
}

function python(value) {
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(python).join(", ")}]`;
  if (value == null) return "None";
  if (typeof value !== "object") return JSON.stringify(value);
  return `{${Object.entries(value).map((pair) => pair.map(python).join(": ")).join(", ")}}`;
}

export function asPython(order, root, key) {
  const body = bodyOf(order);
  const ours = picked(body, (name) => !OPENAI_FIELDS.includes(name));
  const fields = { ...picked(body, (name) => !(name in ours)), ...(isEmpty(ours) ? {} : { extra_body: ours }) };
  return [
    "from openai import OpenAI  # pip install openai",
    "",
    `client = OpenAI(base_url=${python(root)}, api_key=${python(key ?? "none")})`,
    "speech = client.audio.speech.create(",
    ...Object.entries(fields).map(([name, value]) => `    ${name}=${python(value)},`),
    ")",
    `speech.write_to_file("${FILE}")`,
    "",
  ].join("\n");
}
