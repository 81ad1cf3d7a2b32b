// Plays a log on its map. The picture is a function of the moment alone, so the scrubber gives still frames.
(() => {
  const RADIUS = 4.5;
  const BARS = 90;
  const stillness = matchMedia("(prefers-reduced-motion: reduce)");
  let current = null;

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const eased = (t) => t * t * (3 - 2 * t);
  const scatter = (index) => ((index * 0.618034) % 1) * 2 - 1;

  function onCurve([a, b, c, d], t) {
    const s = 1 - t;
    return [0, 1].map((i) => s * s * s * a[i] + 3 * s * s * t * b[i] + 3 * s * t * t * c[i] + t * t * t * d[i]);
  }

  function firstFrom(sorted, value) {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (sorted[middle] < value) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  class Replay {
    constructor(bar, widget, events) {
      Object.assign(this, { bar, widget, events, moment: 0, playing: false });
      this.places = events.actions.map((name) => widget.scene.nodes.findIndex((node) => node.name === name));
      this.length = Math.max(events.seconds, events.at.at(-1)) + events.step;
      this.dots = element("canvas", { className: "replay-dots" });
      widget.canvas.stage.append(this.dots);
      this.addControls();
      if (stillness.matches) this.moment = events.at[events.at.length >> 1];
      else this.play(true);
      this.frame = requestAnimationFrame((now) => this.tick(now));
    }

    addControls() {
      this.button = element("button", { type: "button", textContent: "Play", hidden: stillness.matches });
      this.button.addEventListener("click", () => this.play(!this.playing));
      this.scrubber = element("input", { type: "range", min: 0, max: this.length, step: "any", ariaLabel: "Moment of the replay" });
      this.scrubber.addEventListener("input", () => {
        this.play(false);
        this.moment = Number(this.scrubber.value);
      });
      const counts = Array(BARS).fill(0);
      for (const at of this.events.at) counts[Math.floor((BARS * at) / this.length)] += 1;
      const bars = element("div", { className: "replay-bars" });
      for (const count of counts) bars.append(element("i", { style: `height: ${(100 * count) / Math.max(...counts)}%` }));
      const track = element("div", { className: "replay-track" });
      track.append(bars, this.scrubber);
      this.clock = element("b");
      const close = element("button", { type: "button", textContent: "Close" });
      close.addEventListener("click", () => this.close());
      this.bar.replaceChildren(this.button, track, this.clock, close, element("p", { className: "hint", textContent: this.events.about }));
    }

    play(playing) {
      if (playing && this.moment >= this.length) this.moment = 0;
      this.playing = playing;
      this.button.textContent = playing ? "Pause" : "Play";
    }

    close() {
      cancelAnimationFrame(this.frame);
      this.dots.remove();
      this.bar.replaceChildren();
    }

    tick(now) {
      if (!this.widget.root.isConnected) return this.close();
      // A hidden tab gets no frames, and goes on where it was.
      if (this.playing) this.moment = Math.min(this.moment + Math.min(now - (this.last ?? now), 100) / 1000, this.length);
      if (this.moment >= this.length) this.play(false);
      this.last = now;
      const { picture, canvas } = this.widget;
      const state = `${this.moment} ${canvas.svg.getAttribute("viewBox")} ${picture.boxes}`;
      if (state !== this.drawn || picture !== this.picture) this.draw();
      [this.drawn, this.picture] = [state, picture];
      this.frame = requestAnimationFrame((next) => this.tick(next));
    }

    draw() {
      const { events, moment, dots } = this;
      const { picture, canvas, scene } = this.widget;
      const [width, height] = [canvas.stage.clientWidth, canvas.stage.clientHeight].map((side) => Math.round(side * devicePixelRatio));
      if (dots.width !== width || dots.height !== height) Object.assign(dots, { width, height });
      const pen = dots.getContext("2d");
      const seen = canvas.svg.viewBox.baseVal;
      const scale = width / seen.width;
      pen.reset();
      pen.setTransform(scale, 0, 0, scale, -seen.x * scale, -seen.y * scale);
      const looks = getComputedStyle(this.widget.root);
      Object.assign(pen, { fillStyle: looks.getPropertyValue("--lm-ink"), strokeStyle: looks.getPropertyValue("--lm-paper"), lineWidth: 1.2 });
      const arrows = new Map(picture.strokes.map(({ edge, arrow }) => [edge.source * scene.nodes.length + edge.target, arrow]));
      let drawn = 0;
      for (let index = firstFrom(events.at, moment - events.step); events.at[index] <= moment; index++) {
        const [source, target] = [events.source[index], events.target[index]].map((code) => this.places[code]);
        const box = picture.boxes[target];
        if (!box) continue;
        const arrow = arrows.get(source * scene.nodes.length + target);
        const part = (moment - events.at[index]) / events.step;
        // Who starts here, or comes by an arrow that is hidden, drops onto the card.
        const [x, y] = arrow
          ? onCurve(arrow, eased(part)).map((value, axis) => value + 3 * scatter(index + 7 * axis))
          : [box[0] + 0.8 * box[2] * scatter(index), box[1] - box[3] - 22 * (1 - part)];
        pen.globalAlpha = Math.min(1, 6 * part + 0.3) * (arrow ? 0.9 : 0.5);
        pen.beginPath();
        pen.arc(x, y, RADIUS, 0, 2 * Math.PI);
        pen.fill();
        pen.stroke();
        drawn += 1;
      }
      dots.dataset.shown = drawn;
      const { moments } = events;
      const reading = moments[Math.min(firstFrom(events.until, moment), moments.length - 1)];
      if (this.clock.textContent !== reading) this.clock.textContent = this.scrubber.ariaValueText = reading;
      this.scrubber.value = moment;
    }
  }

  (window.dash_clientside ??= {}).replay = {
    open(events) {
      current?.close();
      const bar = document.getElementById("replay-bar");
      const widget = bar?.closest(".card").querySelector(".lm-map")?.learnmapWidget;
      current = events?.at.length && widget ? new Replay(bar, widget, events) : null;
    },
  };
})();
