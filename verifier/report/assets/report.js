"use strict";

const report = JSON.parse(document.getElementById("data").textContent);
const VERDICTS = ["stale", "suspect", "fresh", "unknown", "ignored"];
const FINDINGS = VERDICTS.slice(0, 2);
const STATES = ["stale", "changed", "suspect", "holds", "unchecked"];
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

function tally(values, names = VERDICTS) {
  const counts = Object.fromEntries(names.map((verdict) => [verdict, 0]));
  for (const value of values) counts[value] += 1;
  return counts;
}

function bar(counts) {
  const present = Object.keys(counts).filter((verdict) => counts[verdict]);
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

const stateCounts = (notes) => tally(notes.flatMap((note) => note.passages.map((passage) => passage[2])), STATES);
const stateOf = (item) => item.verdict ?? (item.code === "code-changed" ? "changed" : item.commits ? "suspect" : "problem");

function drawFigures(id, counts) {
  const figure = ([name, count]) =>
    el("p", `${name} ${count ? "" : "none"}`, el("b", "", number(count)), el("span", "dot quiet", name));
  byId(id).append(el("div", "figures", ...Object.entries(counts).map(figure)), bar(counts));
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
    const name = verdict ? verdict[0].toUpperCase() + verdict.slice(1) : "All";
    byId("verdicts").append(el("label", verdict, input, el("span", verdict && "dot", name),
      verdict && el("small", "", number(counts[verdict]))));
  }
  for (const kind of [...new Set(claims.map((claim) => claim.kind))].sort()) {
    filters.kind.add(new Option(kind));
  }
  report.projects.forEach((project, index) => filters.project.add(new Option(project.name, index)));
  filters.group.value = report.causes.length ? "cause" : "note";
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
  if (claim.text) node.append(el("mark", "", claim.text));
  write(claim.after);
  return node;
}

const commitWords = ({ commit, date, subject }) =>
  el("span", "", el("code", "", commit.slice(0, 7)), ` ${day(date)}, “`, el("bdi", "", subject), "”");

function diff({ place, lines }) {
  const line = (text) => ({ "-": el("del", "stale", text), "+": el("ins", "fresh", text) })[text[0]] ?? el("span", "", text);
  return el("figure", "diff", el("figcaption", "", place), ...lines.map(line));
}

// Under a cause, a row names its `note` and leaves out the commit that the card has `told`.
function findingRow(item, note, told) {
  const isQuoted = Boolean(item.verdict || item.before || item.text);
  const commits = (item.commits ?? [item.broke_at]).filter((each) => each && each.commit !== told?.commit);
  const sure = item.confidence ? ` ${Math.round(100 * item.confidence)}%` : "";
  return el("div", `row ${stateOf(item)}`,
    el("span", "line", `line ${item.line}`),
    isQuoted ? sentence(item) : el("p", "sentence", item.message),
    el("span", "id", item.id),
    el("p", "evidence quiet",
      el("b", "", item.code ?? `${item.verdict} ${item.kind}${sure}`), " ",
      isQuoted && el("span", "says", item.message), " ",
      ...commits.map(commitWords), " ",
      item.found_at && el("span", "", "at ", el("code", "", item.found_at)),
      item.suggestion && el("span", "", "perhaps ", el("ins", "", el("code", "", item.suggestion))),
      note && el("bdi", "place", note.name)),
    ...(item.hunks ?? []).map(diff));
}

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
  const drawRow = (item) => findingRow(item);
  const shown = new Set(claims);
  const others = note.claims.filter((claim) => !shown.has(claim));
  const rows = [...claims, ...problems];
  if (note.passages.length) card.append(passageStates(note));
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
  const badge = el("span", `badge ${note.freshness}`, note.freshness);
  return folding([badge, name, bar(stateCounts([note]))], open, (card) => drawNoteBody(card, match));
}

function folding(heading, open, drawBody) {
  const card = el("details", "card", el("summary", "", ...heading));
  card.open = open;
  if (open) drawBody(card);
  else card.addEventListener("toggle", () => drawBody(card), { once: true });
  return card;
}

// Which lines are in each state, so that it shows what was not checked.
function passageStates(note) {
  const lines = ([first, last, , age]) =>
    Object.assign(el("span", "", first === last ? first : `${first}–${last}`), { title: `${plural(age, "day")} old` });
  const listed = (state) => {
    const own = note.passages.filter((passage) => passage[2] === state);
    const items = own.flatMap((passage, index) => [index ? ", " : "", lines(passage)]);
    return own.length ? el("span", `dot ${state}`, `${state}: line${own.length > 1 ? "s" : ""} `, ...items) : "";
  };
  return el("p", "empty quiet states", ...STATES.map(listed));
}

function causeCard({ cause, items }, open) {
  const states = items.map(({ item }) => stateOf(item));
  const worst = STATES.find((state) => states.includes(state)) ?? "problem";
  const notes = new Set(items.map(({ note }) => note));
  const project = report.projects.length > 1 && cause.about && report.projects[items[0].note.project].name;
  const extent = `${plural(items.length, "finding")} in ${plural(notes.size, "note")}`;
  const { commit } = cause;
  const title = commit?.subject ?? cause.about?.join(", ") ?? "Other problems";
  const facts = [project, commit?.commit.slice(0, 7), commit && day(commit.date), extent];
  const name = el("span", "name", el("span", "file", el("b", "", el("bdi", "", title))), " ",
    el("span", "quiet", facts.filter(Boolean).join(" · ")));
  return folding([el("span", `badge ${worst}`, worst), name], open, (card) => {
    drawPaged(card.appendChild(el("div")), items, ({ item, note }) => findingRow(item, note, commit), "finding");
    if (cause.hunks?.length) card.append(el("div", "row", el("span", "line", "diff"), ...cause.hunks.map(diff)));
  });
}

// The findings that match, under their causes. Problems that have none come last.
function byCause(matches) {
  const left = new Map();
  for (const { note, claims, problems } of matches) {
    for (const item of [...claims, ...problems]) left.set(item.id, { item, note });
  }
  const groups = report.causes.map((cause) => {
    const items = cause.findings.map((id) => left.get(id)).filter(Boolean);
    for (const id of cause.findings) left.delete(id);
    return { cause, items };
  });
  const others = [...left.values()].filter(({ item }) => item.code);
  return [...groups, { cause: {}, items: others }].filter(({ items }) => items.length);
}

function drawNotes() {
  const { verdict, kind, project, search, group } = Object.fromEntries(new FormData(filters));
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
  byId("notes").replaceChildren();
  let rows = 0;
  // What holds has no cause, so a search or a filter that finds only that goes by note.
  const groups = group === "cause" ? byCause(matches) : [];
  if (groups.length) {
    const causes = groups.filter(({ cause }) => cause.about).length;
    byId("status").textContent = `${plural(causes, "cause")}, the surest first`;
    const draw = (each) => causeCard(each, (rows += each.items.length + 1) < ROWS_AT_FIRST || each === groups[0]);
    drawPaged(byId("notes"), groups, draw, "cause");
    return;
  }
  byId("status").textContent = !matches.length ? "Nothing matches."
    : narrowed ? `${plural(total, "claim")} in ${plural(matches.length, "note")}`
    : `${plural(matches.length, "note")}, most in need of review first`;
  const draw = (match) => {
    const open = rows < ROWS_AT_FIRST && (narrowed || match.claims.length > 0 || match.problems.some((each) => each.commits));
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
drawFigures("freshness", tally(report.notes.map((note) => note.freshness), VERDICTS.slice(0, 4)));
drawFigures("passages", stateCounts(report.notes));
drawTrend();
drawFilters();
drawNotes();
byId("app").hidden = false;
byId("theme").onclick = switchTheme;
filters.oninput = drawNotes;
filters.onsubmit = (event) => event.preventDefault();
document.addEventListener("keydown", onKey);
