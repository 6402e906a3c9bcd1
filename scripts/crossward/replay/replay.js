// Draws what the page's JSON says. Alerts and lead times are decided before it, never here.
// Text reaches the page only as text nodes.
"use strict";

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const MILLISECONDS_AN_HOUR = 400;
const [LEFT, RIGHT] = [54, 12]; // margins of a plot, in pixels
const number = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 4,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
}).format;
const hours = (span) => `${span > 0 && span < 0.1 ? "under 0.1" : Number(span.toFixed(1))} h`;

const reels = data.reels.filter((each) => each.cases.length);
let reel, stay, timer;
let painters = []; // each shows a given hour in one lane

function add(parent, tag, attributes = {}, text = "") {
  const drawn = tag === "svg" || parent instanceof SVGElement;
  const node = drawn
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

function scale([low, high], [from, to]) {
  return (value) => from + (to - from) * (high > low ? (value - low) / (high - low) : 0.5);
}

const extent = (values) => [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
const span = () => extent([stay.first, stay.last, stay.onset ?? stay.last]);
const upTo = (points, hour) => points.filter(([at]) => at <= hour);
const valueAt = (points, hour) => points.find(([at]) => at === hour)?.[1];
const withUnit = (value, unit) => `${number(value)} ${unit === "fraction" ? "" : unit}`.trim();

// Lanes

function frame(kind, label, height) {
  const row = add($("lanes"), "div", { class: `lane ${kind}` });
  const caption = add(row, "div", { class: "caption" });
  add(caption, "span", {}, label);
  const readout = add(caption, "output", { "aria-label": label, "aria-live": "off" });
  const svg = add(row, "svg", { height, "aria-hidden": true });
  return { svg, readout, x: scale(span(), [LEFT, svg.clientWidth - RIGHT]) };
}

function lane(kind, label, height) {
  const { svg, readout, x } = frame(kind, label, height);
  const upright = (name, at) => add(svg, "line", { class: name, x1: at, x2: at, y2: height });
  if (stay.onset !== null) {
    const opens = x(Math.max(span()[0], stay.onset - data.window));
    add(svg, "rect", { class: "window", x: opens, width: x(stay.onset) - opens, height });
    upright("onset", x(stay.onset));
  }
  const cursor = upright("cursor", 0);
  painters.push((hour) => cursor.setAttribute("transform", `translate(${x(hour)})`));
  return { svg, readout, x };
}

// The whole stay in pale, and over it the hours so far.
function reveal(svg, kind, points, path) {
  add(svg, "path", { class: `${kind} later`, d: path(points) });
  const past = add(svg, "path", { class: `${kind} past` });
  painters.push((hour) => past.setAttribute("d", path(upTo(points, hour))));
}

function trace(svg, points, x, y) {
  const place = ([at, value]) => `${x(at).toFixed(1)},${y(value).toFixed(1)}`;
  const joined = (point, index, all) => (all[index - 1]?.[0] === point[0] - 1 ? "L" : "M") + place(point);
  reveal(svg, "line", points, (some) => some.map(joined).join(""));
  reveal(svg, "dots", points, (some) => some.map((point) => `M${place(point)}h0`).join(""));
}

function labelEnds(svg, ends, y) {
  for (const end of new Set(ends)) {
    const plain = number(Number(end.toPrecision(Math.abs(end) < 1 ? 2 : 3)));
    const text = plain.length > 7 ? end.toExponential(1) : plain;
    add(svg, "text", { x: LEFT - 7, y: y(end) + 4, "text-anchor": "end" }, text);
  }
}

function scoreLane() {
  const { svg, readout, x } = lane("score trace", "Score", 130);
  if (reel.threshold !== null) {
    add(readout.previousSibling, "small", { id: "threshold" }, `threshold ${number(reel.threshold)}`);
  }
  const values = [...stay.scores.map(([, score]) => score), reel.threshold].filter((v) => v !== null);
  if (values.length) {
    const y = scale(extent(values), [120, 24]);
    labelEnds(svg, extent(values), y);
    if (reel.threshold !== null) {
      const level = y(reel.threshold);
      add(svg, "line", { class: "threshold", x1: LEFT, x2: x(span()[1]), y1: level, y2: level });
    }
    trace(svg, stay.scores, x, y);
  }
  const heard = new Set(stay.sounded);
  const triangles = (some) => some.map(([at]) => `M${x(at) - 4.5},5h9l-4.5,9z`).join("");
  reveal(svg, "muted", stay.above.filter((at) => !heard.has(at)).map((at) => [at]), triangles);
  reveal(svg, "sounded", stay.sounded.map((at) => [at]), triangles);
  painters.push((hour) => {
    const score = valueAt(stay.scores, hour);
    readout.textContent = score === undefined ? "none this hour" : number(score);
  });
}

function vitalLane({ label, unit, points }) {
  const { svg, readout, x } = lane("trace", label, 38);
  const ends = extent(points.map(([, value]) => value));
  const y = scale(ends, [30, 8]);
  labelEnds(svg, ends, y);
  trace(svg, points, x, y);
  painters.push((hour) => {
    const [at, value] = upTo(points, hour).at(-1) ?? [];
    const age = at === hour ? "" : `, ${hour - at} h ago`;
    readout.textContent = at === undefined ? "not yet" : withUnit(value, unit) + age;
    readout.classList.toggle("stale", at !== hour);
  });
}

function testLane(panel, channels) {
  const { svg, readout, x } = lane("test", panel, 18);
  const points = channels.flatMap((channel) => channel.points);
  const taken = [...new Set(points.map(([at]) => at))].map((at) => [at]);
  reveal(svg, "dots", taken, (some) => some.map(([at]) => `M${x(at)},9h0`).join(""));
  painters.push((hour) => {
    const count = points.filter(([at]) => at === hour).length;
    readout.textContent = count ? `${count} result${count > 1 ? "s" : ""}` : "";
  });
}

function axisLane() {
  const { svg, readout, x } = frame("axis", "Hour of the stay", 32);
  readout.remove();
  const [start, end] = span();
  let step = 1;
  while (end > start && x(start + step) - x(start) < 44) step *= step === 2 ? 3 : 2;
  for (let at = Math.ceil(start / step) * step; at <= end; at += step) {
    add(svg, "text", { x: x(at), y: 14, "text-anchor": "middle" }, at);
  }
  if (stay.onset !== null) {
    const at = Math.min(x(stay.onset), svg.clientWidth - 20);
    add(svg, "text", { class: "name", x: at, y: 28, "text-anchor": "middle" }, "onset");
  }
}

function drawLanes() {
  $("lanes").replaceChildren();
  painters = [];
  scoreLane();
  stay.channels.filter(({ panel }) => panel === null).forEach(vitalLane);
  for (const panel of new Set(tests().map((test) => test.panel))) {
    testLane(panel, tests().filter((test) => test.panel === panel));
  }
  axisLane();
}

// Words

const tests = () => stay.channels.filter(({ panel }) => panel !== null);

function story() {
  const onset = stay.onset === null ? "" : `Onset of ${data.outcome} at hour ${Number(stay.onset.toFixed(1))}.`;
  const lead = stay.lead === null ? "" : `Lead time: ${hours(stay.lead)}.`;
  const first = stay.sounded.length ? `First alert: hour ${stay.sounded[0]}.` : "";
  const silent = reel.threshold === null ? `There is no threshold: ${reel.whyNone}.` : "";
  const who = [`Admission ${stay.id}`, ...stay.about].join(", ");
  return [`${who}.`, onset, stay.meaning, lead, first, silent].filter(Boolean).join(" ");
}

function onsetAt(hour) {
  if (stay.onset === null) return "No onset in this stay";
  if (hour < stay.onset) return `${hours(stay.onset - hour)} before onset`;
  if (hour === stay.onset || !reel.countsPastOnset) return "The hour of onset";
  return `${hours(hour - stay.onset)} after onset`;
}

function alertAt(hour) {
  if (reel.threshold === null) return "No threshold";
  const count = `(${stay.sounded.filter((at) => at <= hour).length} sounded so far)`;
  if (stay.sounded.includes(hour)) return `Alert sounds ${count}`;
  if (stay.above.includes(hour)) return `Alert muted ${count}`;
  return `${valueAt(stay.scores, hour) === undefined ? "No score" : reel.quiet} ${count}`;
}

function resultsAt(hour) {
  const found = tests().flatMap(({ label, unit, points }) => {
    const value = valueAt(points, hour);
    return value === undefined ? [] : `${label} ${withUnit(value, unit)}`;
  });
  return `Tests this hour: ${found.join("; ") || "none"}.`;
}

// Controls

const now = () => $("hour").valueAsNumber;

function show(wanted) {
  $("hour").value = wanted; // the slider keeps it within the stay
  const hour = now();
  $("clock").textContent = `Hour ${hour}`;
  $("onset").textContent = onsetAt(hour);
  $("alert").textContent = alertAt(hour);
  $("alert").classList.toggle("sounding", stay.sounded.includes(hour));
  $("results").textContent = resultsAt(hour);
  $("results").hidden = !tests().length;
  painters.forEach((paint) => paint(hour));
}

function pause() {
  timer = clearInterval(timer);
  $("play").textContent = "Play";
}

function playOrPause() {
  if (timer) return pause();
  if (now() === stay.last) show(stay.first);
  $("play").textContent = "Pause";
  timer = setInterval(() => {
    show(now() + 1);
    if (now() === stay.last) pause();
  }, MILLISECONDS_AN_HOUR);
}

function goTo(hour) {
  pause();
  show(hour);
}

function pickCase() {
  stay = reel.cases[$("case").value];
  $("story").textContent = story();
  Object.assign($("hour"), { min: stay.first, max: stay.last });
  drawLanes();
  goTo(stay.first);
}

function pickReel() {
  reel = reels[$("reel").value];
  $("case").replaceChildren();
  let group;
  reel.cases.forEach(({ kind, among, rank }, value) => {
    const label = `${kind}: ${number(among)} of ${number(reel.admissions)} admissions`;
    if (group?.label !== label) group = add($("case"), "optgroup", { label });
    add(group, "option", { value }, `${kind}, ${rank}`);
  });
  pickCase();
}

const KEYS = {
  ArrowLeft: () => goTo(now() - 1),
  ArrowRight: () => goTo(now() + 1),
  Home: () => goTo(stay.first),
  End: () => goTo(stay.last),
  " ": playOrPause,
};

function onKey(event) {
  const opens = event.key === " " && event.target.matches("button, select");
  if (!KEYS[event.key] || opens || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  KEYS[event.key]();
}

function start() {
  reels.forEach(({ title, model, boundary }, value) => {
    const alike = reels.filter((other) => other.title === title).length > 1;
    add($("reel"), "option", { value }, `${title}${alike ? ` (${boundary})` : ""}, model: ${model}`);
  });
  $("reel").onchange = pickReel;
  $("case").onchange = pickCase;
  $("hour").oninput = () => goTo(now());
  $("back").onclick = KEYS.ArrowLeft;
  $("forward").onclick = KEYS.ArrowRight;
  $("play").onclick = playOrPause;
  addEventListener("keydown", onKey);
  addEventListener("resize", () => {
    drawLanes();
    show(now());
  });
  pickReel();
}

$("empty").hidden = reels.length > 0;
document.querySelector("main").hidden = !reels.length;
if (reels.length) start();
