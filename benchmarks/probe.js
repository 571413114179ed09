// Dates the first sound after a click by the clock of whatever plays it, and notes every buffer.
// It knows nothing about the page. The sound card's own delay is not included.
() => {
  const AUDIBLE = 0.01;
  const probe = (window.probe = {});

  /** `playedS` says how far past its first audible sample the player is. */
  function awaitSound(playedS) {
    if (probe.awaited) return;
    probe.awaited = true;
    const look = () => {
      if (playedS() <= 0) return setTimeout(look, 2);
      probe.soundAt = performance.now() - 1000 * playedS();
    };
    setTimeout(look);
  }

  const { start } = AudioBufferSourceNode.prototype;
  AudioBufferSourceNode.prototype.start = function (when = 0) {
    start.call(this, when);
    const { context, buffer } = this;
    const beginS = Math.max(when, context.currentTime);
    probe.buffers.push([beginS, buffer.duration]);
    const first = buffer.getChannelData(0).findIndex((sample) => Math.abs(sample) > AUDIBLE);
    if (first >= 0) awaitSound(() => context.currentTime - beginS - first / buffer.sampleRate);
  };

  addEventListener("playing", ({ target }) => awaitSound(() => target.currentTime), true);

  probe.arm = () => {
    Object.assign(probe, { clickAt: null, soundAt: null, awaited: false, buffers: [] });
    // From the press, so that work done before the button comes up is counted too.
    addEventListener("pointerdown", (event) => (probe.clickAt = event.timeStamp), { capture: true, once: true });
  };
}
