// The browser's half of the drawing pad. `value` is a list of strokes, each a list of [x, y].
function render({ model, el }) {
  const [width, height] = model.get("size");
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.style.cssText =
    "display:block; max-width:100%; background:white; outline:1px solid #888; margin:1px;" +
    "cursor:crosshair; touch-action:none";
  canvas.setAttribute("aria-label", "A pad on which to draw digits");
  const pen = canvas.getContext("2d");
  Object.assign(pen, { lineWidth: model.get("pen"), lineCap: "round", lineJoin: "round" });

  let stroke = null; // the one being drawn
  let untouched = true; // the example goes at the first touch

  function paint() {
    pen.clearRect(0, 0, width, height);
    for (const points of [...(untouched && stroke ? [] : model.get("value")), stroke ?? []]) {
      pen.beginPath();
      points.forEach(([x, y]) => pen.lineTo(x, y));
      pen.stroke();
    }
  }

  function send(strokes) {
    stroke = null;
    untouched = false;
    model.set("value", strokes);
    model.save_changes();
    paint();
  }

  function extend(event) {
    const box = canvas.getBoundingClientRect();
    const scale = width / box.width;
    const x = Math.min(Math.max((event.clientX - box.left) * scale, 0), width);
    const y = Math.min(Math.max((event.clientY - box.top) * scale, 0), height);
    stroke.push([Math.round(x), Math.round(y)]);
    paint();
  }

  canvas.onpointerdown = (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    canvas.setPointerCapture(event.pointerId);
    stroke = [];
    extend(event);
  };
  canvas.onpointermove = (event) => stroke && event.isPrimary && extend(event);
  canvas.onlostpointercapture = () =>
    stroke && send([...(untouched ? [] : model.get("value")), stroke]);

  function button(textContent, onclick) {
    const className = "jupyter-button widget-button";
    return Object.assign(document.createElement("button"), { textContent, className, onclick });
  }

  model.on("change:value", paint);
  el.append(
    canvas,
    button("Clear", () => send([])),
    button("Undo", () => send(model.get("value").slice(0, -1))),
  );
  paint();
}

export default { render };
