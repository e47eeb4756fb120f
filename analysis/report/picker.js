// Shows one choice's profile, from the data that picker.py lays out. Names are only ever set as text.
"use strict";

const GREY = "#6b7680";

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const fixed = (value, decimals = 1) => value?.toFixed(decimals).replace("-", "−") ?? "";
const span = (row) => (row.estimate === null ? "" : `${fixed(row.low)} to ${fixed(row.high)}`);
// A line would otherwise break at a hyphen.
const keepWordsWhole = (text) => text.split(/(\S+-\S+)/).map((part, index) => (index % 2 ? make("span", {}, part) : part));

// Each item's points as one shape, so that a new choice only has to colour them.
function patchesOf(points, { width, height }) {
  const patches = new Map(), radius = points.length > 2000 ? 4 : 7;
  for (const [item, across, up] of points) {
    const x = width * (0.05 + 0.009 * across), y = height * (0.95 - 0.009 * up);
    const { path, sumX, sumY, count } = patches.get(item) ?? { path: new Path2D(), sumX: 0, sumY: 0, count: 0 };
    path.moveTo(x + radius, y);
    path.arc(x, y, radius, 0, 2 * Math.PI);
    patches.set(item, { path, sumX: sumX + x, sumY: sumY + y, count: count + 1 });
  }
  return patches;
}

function startPicker(root) {
  const find = (selector) => root.querySelector(selector);
  const { about, rows, remarks, points } = JSON.parse(find("script").textContent);
  const flags = about.flags.map(([name, heading, colour]) => ({ name, heading, colour }));
  const pictured = new Set(about.pictures.map(([item]) => item));
  const select = find("select"), canvas = find("canvas"), patches = patchesOf(points, canvas);

  function bar(row) {
    if (row.estimate === null) return "";
    const x = (value) => `${50 + (48 * value) / about.reach}%`;
    const colour = row.flag?.colour ?? GREY;
    return shape("svg", { "aria-hidden": true },
      shape("line", { x1: x(0), x2: x(0), y1: 0, y2: "100%", stroke: "#c3cad1" }),
      shape("line", { x1: x(row.low), x2: x(row.high), y1: "50%", y2: "50%", stroke: colour, "stroke-width": 2 }),
      shape("circle", { cx: x(row.estimate), cy: "50%", r: 4, fill: colour }));
  }

  function gallery(item, said) {
    const figures = about.pictures.flatMap(([owner, label, src], picture) => owner !== item ? [] :
      make("figure", {}, make("img", { src, alt: label }),
        make("figcaption", {}, make("b", {}, said.get(picture) ?? about.no_remark), make("div", {}, label))));
    return make("div", { className: "gallery" }, ...figures);
  }

  // A name with pictures is a button, which shows them under its row.
  function itemName(item, said) {
    if (!pictured.has(item)) return about.items[item];
    const button = make("button", { ariaExpanded: "false", title: "Show examples" }, about.items[item]);
    button.addEventListener("click", () => {
      const line = button.closest("tr"), wasOpen = button.ariaExpanded === "true";
      button.ariaExpanded = String(!wasOpen);
      if (wasOpen) line.nextSibling.remove();
      else line.after(make("tr", {}, make("td", { colSpan: line.cells.length }, gallery(item, said))));
    });
    return button;
  }

  function tableRow(row, said) {
    const number = (text) => make("td", { className: "number" }, text);
    return make("tr", {},
      make("td", {}, itemName(row.item, said)), make("td", {}, bar(row)),
      number(fixed(row.estimate)), number(span(row)), make("td", { className: "flag" }, ...keepWordsWhole(row.word ?? "")),
      ...row.more.map((value, column) => number(fixed(value, about.decimals[column]))));
  }

  function card(row, said) {
    const name = make("b", {}, `${about.item} ${about.items[row.item]}`);
    return make("div", { className: row.flag.name },
      make("h4", {}, name, `: ${row.word}`), make("p", {}, row.sentence),
      gallery(row.item, said));
  }

  function drawMap(own) {
    const shown = own.filter((row) => row.estimate !== null && patches.has(row.item));
    find(".map").hidden = !shown.length;
    find(".map figcaption").textContent = `${about.axis}, on the map: orange below 0, blue above, and full colour ` +
      `from ${about.saturated} ${about.unit}. Flagged ones are named. Those with no estimate are left out.`;
    const pen = canvas.getContext("2d");
    pen.clearRect(0, 0, canvas.width, canvas.height);
    for (const { item, estimate } of shown) {
      const strength = Math.min(Math.abs(estimate) / about.saturated, 1);
      for (const [fillStyle, globalAlpha] of [["#dde1e5", 1], [flags[+(estimate > 0)].colour, strength]]) {
        Object.assign(pen, { fillStyle, globalAlpha }).fill(patches.get(item).path);
      }
    }
    Object.assign(pen, { globalAlpha: 1, font: "bold 28px sans-serif", textAlign: "center", textBaseline: "middle",
      fillStyle: "#1d2329", strokeStyle: "#fff", lineWidth: 6, lineJoin: "round" });
    for (const { item } of shown.filter((row) => row.flag)) {
      const { sumX, sumY, count } = patches.get(item);
      for (const draw of ["strokeText", "fillText"]) pen[draw](about.items[item], sumX / count, sumY / count, 240);
    }
  }

  function show() {
    const chosen = select.selectedIndex; // Read once: the browser walks the list to find it.
    const isOwn = (row) => row[0] === chosen;
    const own = rows.filter(isOwn)
      .map(([, item, flag, detail, estimate, low, high, ...more]) => {
        const [word, sentence] = about.details[detail] ?? [];
        return { item, flag: flags[flag], word, sentence, estimate, low, high, more };
      })
      .sort((a, b) => a.estimate - b.estimate);
    const said = new Map(remarks.filter(isOwn).map(([, picture, wording]) => [picture, about.wordings[wording]]));
    find(".summary").textContent = about.choices[chosen][1];
    find(".flagged").replaceChildren(...flags.flatMap((flag) => {
      const flagged = own.filter((row) => row.flag === flag).sort((a, b) => Math.abs(b.estimate) - Math.abs(a.estimate));
      return flagged.length ? [make("h3", {}, flag.heading), ...flagged.map((row) => card(row, said))] : [];
    }));
    find("tbody").replaceChildren(...own.map((row) => tableRow(row, said)));
    drawMap(own);
  }

  for (const [label] of about.choices) select.append(make("option", {}, label));
  select.selectedIndex = about.first;
  select.addEventListener("change", show);
  show();
}

document.querySelectorAll(".picker").forEach(startPicker);
