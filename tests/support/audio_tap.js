// Notes every buffer that the page gives to Web Audio: when it is to start, and its samples.
(() => {
  window.tapped = [];
  const { start, stop } = AudioBufferSourceNode.prototype;
  AudioBufferSourceNode.prototype.start = function (when = 0, ...rest) {
    const { context, buffer } = this;
    this.note = {
      rate: context.sampleRate,
      frame: Math.round(when * context.sampleRate),
      late: when < context.currentTime,
      samples: Int16Array.from(buffer.getChannelData(0), (value) => Math.round(value * 32768)),
      stopped: false,
      ended: false,
    };
    window.tapped.push(this.note);
    this.addEventListener("ended", () => (this.note.ended = true));
    return start.call(this, when, ...rest);
  };
  AudioBufferSourceNode.prototype.stop = function (...rest) {
    this.note.stopped = true;
    return stop.apply(this, rest);
  };
})();
