// What the player says of a take: how it ended, and its figures.

/**
 * @typedef {object} Take
 * @property {string} title
 * @property {string} status
 * @property {string | null} error
 * @property {number} duration_s
 * @property {number | null} seed
 * @property {number | null} [heard_seed]
 * @property {boolean} [can_undo]
 * @property {number | null} [first_audio_ms]
 * @property {number | null} [real_time_factor]
 * @property {Array<{ made: boolean, findings: unknown[], language_name: string | null }>} [segments]
 */

/** @type {Record<string, string>} */
const ENDINGS = {
  stopped: "Stopped. This take is incomplete.",
  interrupted: "This take is incomplete: Voicebooth was shut down while making it.",
  damaged: "A segment's audio is missing or damaged on the disk. Resume the take to make it again.",
  running: "This take is still being made elsewhere, so it is incomplete.",
};

/**
 * A message and its tone.
 * @param {Take} take
 */
export function endingOf({ status, error, duration_s, segments = [] }) {
  if (status === "damaged") return [error ?? ENDINGS.damaged, "error"];
  if (status !== "finished" && error) {
    return [error + (duration_s ? " What came before that can be heard, but is incomplete." : ""), "error"];
  }
  if (status !== "finished") return [duration_s ? ENDINGS[status] : "Stopped.", "warning"];
  const doubtful = segments.filter(({ made, findings }) => made && findings.length).length;
  const doubt = `${doubtful} of ${segments.length} segments may be faulty. Listen, and remake any that are.`;
  return [doubtful ? doubt : "", "warning"];
}

/** @param {Take} take */
function seedOf({ seed, heard_seed = seed, can_undo }) {
  if (heard_seed !== null || seed === null) return String(heard_seed ?? "none");
  return `${seed}, before ${can_undo ? "updates" : "remakes"}`;
}

/**
 * Each one's name and value.
 * @param {Take | null} take
 * @param {number | null} firstSoundMs From the click, if this page made the take.
 */
export function figuresOf(take, firstSoundMs) {
  const waitMs = firstSoundMs ?? take?.first_audio_ms;
  if (!take || waitMs == null) return [];
  const languages = new Set((take.segments ?? []).map((segment) => segment.language_name).filter(Boolean));
  const wait = waitMs < 2000 ? `${Math.round(waitMs)} ms` : `${(waitMs / 1000).toFixed(1)} s`;
  return [
    ["Model", take.title],
    [firstSoundMs === null ? "First audio" : "First sound", wait],
    ["Real-time factor", take.real_time_factor?.toFixed(2) ?? "…"],
    ["Seed", seedOf(take)],
    ...(languages.size ? [["Language", [...languages].join(", ")]] : []),
  ];
}
