// The threshold explorer. Every figure was computed and worded in advance; this only draws.
const [WIDTH, HEIGHT, LEFT, EDGE, FOOT] = [300, 150, 42, 8, 22];
const DASHES = ["", "7 3", "2 2", "9 3 2 3"];

function add(parent, tag, attributes = {}, text = "") {
  const drawn = tag === "svg" || parent instanceof SVGElement;
  const element = drawn
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// Draws one measure, and returns the function that moves it to a step of the grid.
function gauge(parent, data, index) {
  const { name, percent } = data.measures[index];
  const lines = data.cohorts.map((cohort) => cohort.measures[index]);
  const known = lines.flatMap((line) => line.values).filter((value) => value !== null);
  const high = Math.max(...known, 0) || 1;
  const low = Math.max(Math.min(...known, 0), -Math.max(high, 0.2)); // deep losses run off the foot
  const last = data.thresholds.length - 1;
  const x = (step) => LEFT + (step / last) * (WIDTH - LEFT - EDGE);
  const y = (value) => EDGE + ((high - value) / (high - low)) * (HEIGHT - EDGE - FOOT);

  const box = add(parent, "div");
  add(box, "h4", {}, name);
  const chart = add(box, "svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-hidden": true });
  const style = { style: percent ? "percent" : "decimal", maximumSignificantDigits: 2 };
  const rounded = Number((high * 0.95).toPrecision(2));
  for (const value of y(0) - y(rounded) > 14 ? [0, rounded] : [0]) {
    add(chart, "path", { d: `M${LEFT},${y(value)}H${WIDTH - EDGE}`, stroke: "#d9dee4" });
    const label = value.toLocaleString("en", style);
    add(chart, "text", { x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, label);
  }
  for (const [step, anchor] of [[0, "start"], [last >> 1, "middle"], [last, "end"]]) {
    add(chart, "text", { x: x(step), y: HEIGHT - 6, "text-anchor": anchor }, data.thresholds[step]);
  }
  const plot = add(chart, "svg", { height: HEIGHT - FOOT + 4 });
  const upright = (step) => `M${x(step)},0V${HEIGHT}`;
  if (data.frozen !== null) {
    add(plot, "path", { d: upright(data.frozen), stroke: "#5b6672", "stroke-dasharray": "3 3" });
  }
  const cursor = add(plot, "path", { stroke: "#1c2530" });

  const table = add(box, "table");
  const moves = lines.map(({ values, texts }, place) => {
    const colour = data.colours[place % data.colours.length];
    const dashes = DASHES[place % DASHES.length];
    const stroke = { stroke: colour, "stroke-width": 1.8, "stroke-dasharray": dashes, fill: "none" };
    const d = values.map((value, step) => {
      const starts = !step || values[step - 1] === null;
      return value === null ? "" : `${starts ? "M" : "L"}${x(step)},${y(value)}`;
    });
    add(plot, "path", { d: d.join(""), ...stroke });
    const dot = add(plot, "circle", { fill: colour });
    const row = add(table, "tr");
    const label = add(row, "th", { scope: "row" });
    add(add(label, "svg", { viewBox: "0 0 26 8" }), "path", { d: "M0,4H26", ...stroke });
    label.append(data.cohorts[place].name);
    const shown = add(row, "td");
    return (step) => {
      const missing = values[step] === null;
      shown.textContent = texts[step];
      shown.className = missing ? "number missing" : "number";
      dot.setAttribute("r", missing ? 0 : 4);
      dot.setAttribute("cx", x(step));
      dot.setAttribute("cy", y(values[step] ?? 0));
    };
  });
  return (step) => {
    cursor.setAttribute("d", upright(step));
    for (const move of moves) move(step);
  };
}

for (const explorer of document.querySelectorAll(".explorer")) {
  const data = JSON.parse(explorer.querySelector("script").textContent);
  const slider = explorer.querySelector("input");
  const gauges = data.measures.map((_, index) => gauge(explorer.querySelector(".gauges"), data, index));
  const show = (step) => {
    slider.value = step;
    slider.setAttribute("aria-valuetext", data.thresholds[step]);
    explorer.querySelector("output").textContent = data.thresholds[step];
    for (const move of gauges) move(step);
  };
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  explorer.querySelector("button")?.addEventListener("click", () => show(data.frozen));
  show(data.frozen ?? data.thresholds.length >> 1);
}

// Paper cannot be clicked, so what is folded opens for printing.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});
