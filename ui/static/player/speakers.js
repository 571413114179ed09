// One audio context for each sample rate, so that chunks join without being resampled one by one.

const contexts = new Map();

/** Call within a click: browsers let sound start only then. */
export function wakeSpeakers(rateHz) {
  if (!contexts.has(rateHz)) contexts.set(rateHz, new AudioContext({ sampleRate: rateHz }));
  const context = contexts.get(rateHz);
  if (context.state !== "running") context.resume();
  return context;
}

/** An iPhone's ring switch mutes anything but "playback", which in turn blocks the microphone. */
export function claimSpeakers(playing) {
  if (navigator.audioSession) navigator.audioSession.type = playing ? "playback" : "auto";
}
