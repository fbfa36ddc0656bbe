// The line to the server. One message is under way at a time: an action if any waits, or else a look.

const LOOK_EVERY = { playing: 50, paused: 250 }; // milliseconds

class Line {
  /** The lab says what it is `looking` at, and `hear`s each answer. */
  constructor(lab) {
    Object.assign(this, { lab, waiting: [], wake() {} });
  }

  send(action, values = {}) {
    this.waiting.push({ do: action, values, run: this.lab.looking().run });
    this.wake();
  }

  /** Ask for a frame soon, as the view has changed. */
  refresh() {
    if (!this.waiting.length) this.send("look");
  }

  /** Go on until the server stops answering. A hidden tab does not look, so time stands still. */
  async serve() {
    for (let answer = this.ask(); ; ) {
      const began = performance.now();
      const [message, reply] = await answer;
      // The server gets on with the next slice while this frame is drawn.
      answer = reply.frame?.behind && !document.hidden ? this.ask() : null;
      this.lab.hear(reply, message);
      if (answer) continue;
      const pause = LOOK_EVERY[reply.frame?.playing ? "playing" : "paused"] - (performance.now() - began);
      await new Promise((resolve) => {
        this.wake = resolve;
        if (this.waiting.length) resolve();
        else setTimeout(() => requestAnimationFrame(resolve), pause - 8);
      });
      answer = this.ask();
    }
  }

  async ask() {
    const message = { do: "look", values: {}, ...this.lab.looking(), ...this.waiting.shift() };
    try {
      const response = await fetch(location.href, { method: "POST", body: JSON.stringify(message) });
      return [message, await response.json()];
    } catch (error) {
      throw Object.assign(error, { lost: true });
    }
  }
}
