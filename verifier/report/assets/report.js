"use strict";

const report = JSON.parse(document.getElementById("data").textContent);
const VERDICTS = ["stale", "suspect", "fresh", "unknown", "ignored"];
const FINDINGS = VERDICTS.slice(0, 2);
const PAGE = 50; // notes, or rows of one note, drawn at a time
const ROWS_AT_FIRST = 80; // notes start open until this many rows are drawn
const byId = (id) => document.getElementById(id);
const filters = byId("filters");

// Children are nodes or strings, and a string only ever becomes a text node.
function el(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const number = (count) => count.toLocaleString("en");
const plural = (count, word) => `${number(count)} ${word}${count === 1 ? "" : "s"}`;
const dayFormat = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const day = (date) => dayFormat.format(new Date(date));

const worstFirst = (a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict);

function tally(values) {
  const counts = Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0]));
  for (const value of values) counts[value] += 1;
  return counts;
}

function bar(counts) {
  const present = VERDICTS.filter((verdict) => counts[verdict]);
  const node = el("span", "bar");
  for (const verdict of present) node.appendChild(el("i", verdict)).style.flexGrow = counts[verdict];
  node.title = present.map((verdict) => `${counts[verdict]} ${verdict}`).join(", ");
  node.ariaHidden = "true";
  return node;
}

function drawContext() {
  const checked = new Date(report.checked_at).toLocaleString("en-GB", {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const [only, second] = report.projects;
  const scope = only && !second ? [only.name, only.revision] : [plural(report.projects.length, "project")];
  byId("context").textContent = [...scope, `checked ${checked}`].filter(Boolean).join(" · ");
  for (const notice of report.notices) byId("context").after(el("p", "quiet", notice));
  byId("errors").hidden = !report.errors.length;
  for (const error of report.errors) byId("errors").append(el("p", "", error));
}

function drawFreshness() {
  const counts = tally(report.notes.map((note) => note.freshness));
  const figure = (verdict) =>
    el("p", `${verdict} ${counts[verdict] ? "" : "none"}`,
      el("b", "", number(counts[verdict])), el("span", "dot quiet", verdict));
  byId("freshness").append(el("div", "figures", ...VERDICTS.slice(0, 4).map(figure)), bar(counts));
}

function drawTrend() {
  const points = report.trend;
  if (points.length < 2) {
    byId("trend").append(el("p", "quiet", "A trend appears once a second run is recorded."));
    return;
  }
  const [first, last] = [points[0], points.at(-1)];
  const span = Date.parse(last.date) - Date.parse(first.date);
  const top = points.reduce((most, point) => Math.max(most, point.stale, point.suspect), 1);
  const x = (point) => (100 * (Date.parse(point.date) - Date.parse(first.date))) / span;
  const y = (count) => 100 - (96 * count) / top;
  const say = (point) => `${day(point.date)}: ${point.stale} stale, ${point.suspect} suspect`;
  const chart = svg("svg", {
    viewBox: "0 0 100 100",
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": `From ${say(first)} to ${say(last)}`,
  });
  for (const verdict of ["suspect", "stale"]) {
    const steps = points.map((point) => `H${x(point)}V${y(point[verdict])}`);
    const line = `M0,${y(first[verdict])}${steps.join("")}`;
    chart.append(
      svg("path", { class: `${verdict} area`, d: `${line}V100H0Z` }),
      svg("path", { class: verdict, d: line }),
      svg("path", { class: `${verdict} end`, d: `M100,${y(last[verdict])}h0` }),
    );
  }
  points.forEach((point, index) => {
    const width = x(points[index + 1] ?? point) - x(point);
    chart.append(svg("rect", { x: x(point), width, height: 100 }, svg("title", {}, say(point))));
  });
  const key = FINDINGS.map((verdict) =>
    el("span", `dot ${verdict}`, `${verdict} ${first[verdict]} → ${last[verdict]}`));
  byId("trend-title").append(...key);
  byId("trend").append(chart,
    el("p", "axis quiet", el("span", "", day(first.date)), el("span", "", day(last.date))));
}

function drawFilters() {
  const claims = report.notes.flatMap((note) => note.claims);
  const counts = tally(claims.map((claim) => claim.verdict));
  for (const verdict of ["", ...VERDICTS]) {
    const input = Object.assign(el("input"), { type: "radio", name: "verdict", value: verdict, checked: !verdict });
    const name = verdict ? verdict[0].toUpperCase() + verdict.slice(1) : "All notes";
    byId("verdicts").append(el("label", verdict, input, el("span", verdict && "dot", name),
      verdict && el("small", "", number(counts[verdict]))));
  }
  for (const kind of [...new Set(claims.map((claim) => claim.kind))].sort()) {
    filters.kind.add(new Option(kind));
  }
  report.projects.forEach((project, index) => filters.project.add(new Option(project.name, index)));
  filters.project.hidden = report.projects.length < 2;
}

// The sentence is Markdown source: its code spans are set as code, and the claim is marked.
function sentence(claim) {
  const node = el("p", "sentence");
  let inCode = false;
  const write = (text) =>
    text.split(/`+/).forEach((piece, index) => {
      if (index) inCode = !inCode;
      if (piece) node.append(inCode ? el("code", "", piece) : piece.replaceAll("**", ""));
    });
  write(claim.before);
  node.append(el("mark", "", claim.text));
  write(claim.after);
  return node;
}

function row(className, item, main, ...evidence) {
  return el("div", `row ${className}`, el("span", "line", `line ${item.line}`), main,
    el("span", "id", item.id), el("p", "evidence quiet", ...evidence));
}

function claimRow(claim) {
  const broke = claim.broke_at;
  return row(claim.verdict, claim, sentence(claim),
    el("b", "", `${claim.verdict} ${claim.kind}`), " ",
    el("span", "says", claim.message), " ",
    broke && el("span", "", el("code", "", broke.commit.slice(0, 7)), ` ${day(broke.date)}, “`, el("bdi", "", broke.subject), "”"), " ",
    claim.found_at && el("span", "", "at ", el("code", "", claim.found_at)),
    claim.suggestion && el("span", "", "perhaps ", el("ins", "", el("code", "", claim.suggestion))));
}

const problemRow = (problem) =>
  row("problem", problem, el("p", "sentence", problem.message), el("b", "", problem.code));

// Draws a page of items, then a button that draws the next page and hands the focus to it.
function drawPaged(parent, items, draw, noun, start = 0) {
  const nodes = items.slice(start, start + PAGE).map(draw);
  const rest = items.length - start - nodes.length;
  parent.append(...nodes);
  if (rest) moreButton(parent, `Show more (${plural(rest, noun)} left)`, () => drawPaged(parent, items, draw, noun, start + PAGE));
  return nodes[0];
}

function moreButton(parent, label, drawMore) {
  const button = parent.appendChild(el("button", "more", label));
  button.onclick = () => {
    button.remove();
    const first = drawMore();
    const target = first.querySelector("summary") ?? Object.assign(first, { tabIndex: -1 });
    target.focus({ preventScroll: true });
  };
}

function drawNoteBody(card, { note, claims, problems }) {
  const drawRow = (item) => (item.code ? problemRow(item) : claimRow(item));
  const shown = new Set(claims);
  const others = note.claims.filter((claim) => !shown.has(claim));
  const rows = [...claims, ...problems];
  if (note.advice) card.append(el("p", "empty", note.advice));
  if (!rows.length && !others.length) card.append(el("p", "empty quiet", "This note names nothing that can be checked."));
  drawPaged(card.appendChild(el("div")), rows.length ? rows : others, drawRow, "claim");
  if (rows.length && others.length) {
    moreButton(card, `Show ${plural(others.length, "other claim")}`, () => drawPaged(card, others, drawRow, "claim"));
  }
}

function noteCard(match, open) {
  const { note } = match;
  const about = [
    report.projects.length > 1 && report.projects[note.project].name,
    note.about,
    note.problems.length && plural(note.problems.length, "problem"),
  ];
  const cut = note.name.lastIndexOf("/") + 1;
  const file = el("span", "file", note.name.slice(0, cut), el("wbr"), el("b", "", note.name.slice(cut)));
  const name = el("span", "name", file, " ", el("span", "quiet", about.filter(Boolean).join(" · ")));
  name.title = note.file;
  const card = el("details", "card", el("summary", "",
    el("span", `badge ${note.freshness}`, note.freshness), name,
    bar(tally(note.claims.map((claim) => claim.verdict)))));
  if (open) {
    card.open = true;
    drawNoteBody(card, match);
  } else {
    card.addEventListener("toggle", () => drawNoteBody(card, match), { once: true });
  }
  return card;
}

function drawNotes() {
  const { verdict, kind, project, search } = Object.fromEntries(new FormData(filters));
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const narrowed = Boolean(verdict || kind || words.length);
  const found = (note, item = {}) => {
    if (!words.length) return true;
    item.haystack ??= [note.name, item.id, item.code, item.before, item.text, item.after, item.message,
      item.broke_at?.commit, item.broke_at?.subject].join(" ").toLowerCase();
    return words.every((word) => item.haystack.includes(word));
  };
  const wanted = (claim) => narrowed
    ? (!verdict || claim.verdict === verdict) && (!kind || claim.kind === kind)
    : FINDINGS.includes(claim.verdict);
  const matches = report.notes
    .filter((note) => !project || note.project === Number(project))
    .map((note) => ({
      note,
      claims: note.claims.filter((claim) => wanted(claim) && found(note, claim)).sort(worstFirst),
      problems: verdict || kind ? [] : note.problems.filter((problem) => found(note, problem)),
    }))
    .filter(({ note, claims, problems }) => claims.length || problems.length || (!verdict && !kind && found(note)));
  const total = matches.reduce((sum, match) => sum + match.claims.length, 0);
  byId("status").textContent = !matches.length ? "Nothing matches."
    : narrowed ? `${plural(total, "claim")} in ${plural(matches.length, "note")}`
    : `${plural(matches.length, "note")}, most in need of review first`;
  byId("notes").replaceChildren();
  let rows = 0;
  const draw = (match) => {
    const open = rows < ROWS_AT_FIRST && (narrowed || match.claims.length > 0);
    rows += match.claims.length + 1;
    return noteCard(match, open);
  };
  drawPaged(byId("notes"), matches, draw, "note");
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("[type=search], select")) return;
  const step = { j: 1, k: -1 }[event.key];
  if (event.key === "/") {
    event.preventDefault();
    filters.search.focus();
  } else if (step) {
    const stops = [...byId("notes").children];
    const next = stops[stops.findIndex((stop) => stop.contains(document.activeElement)) + step];
    (next?.querySelector("summary") ?? next)?.focus();
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

drawContext();
drawFreshness();
drawTrend();
drawFilters();
drawNotes();
byId("app").hidden = false;
byId("theme").onclick = switchTheme;
filters.oninput = drawNotes;
filters.onsubmit = (event) => event.preventDefault();
document.addEventListener("keydown", onKey);
