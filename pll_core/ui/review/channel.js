// Commands to the server. One is in flight at a time, and is sent again until it is acknowledged.
const RETRY_MS = 3000;
const DECISIONS = ["label", "unsure", "skip", "accept", "undo", "draw", "erase"];

class Channel {
  constructor(root) {
    Object.assign(this, { root, outbox: [], flight: null, tries: 0 });
    // As a popover it lies above Streamlit's own dialog about the lost connection.
    this.notice = element("div", "offline", "Not saved yet: waiting for the server. Keep this page open.");
    Object.assign(this.notice, { popover: "manual", role: "alert" });
    root.after(this.notice);
  }

  get idle() {
    return !this.flight && !this.outbox.length;
  }

  get stalled() {
    return Boolean(this.flight) && this.tries > 0;
  }

  get unsaved() {
    return [this.flight, ...this.outbox].some((command) => DECISIONS.includes(command?.action));
  }

  send(command) {
    this.outbox.push({ ...command, token: crypto.getRandomValues(new Uint32Array(4)).join("-") });
    this.next();
  }

  next() {
    if (this.flight || !this.outbox.length) return;
    this.flight = this.outbox.shift();
    const attempt = (tries) => {
      if (!this.root.isConnected) return;
      this.tries = tries;
      if (tries && (this.unsaved || this.held?.())) this.notice.togglePopover(true);
      this.trigger("command", { ...this.flight, tries }); // the token makes a repeat harmless
      this.timer = setTimeout(() => attempt(tries + 1), RETRY_MS);
    };
    attempt(0);
  }

  // Whether this data may be drawn: not while the reply to a command is still to come.
  receive(data, trigger) {
    this.trigger = trigger;
    if (this.flight && data.ack !== this.flight.token) return false;
    this.answered = this.flight;
    this.flight = null;
    clearTimeout(this.timer);
    if (this.notice.isConnected) this.notice.togglePopover(false);
    this.next();
    return true;
  }
}
