// One row, or one block of the graph, is chosen at a time. All that share its line of source and its guest
// position are "lit", and its closest counterparts are its "own". Each view has a "current" hit, which it shows.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = id => document.getElementById(id);
const words = (text, separator = " ") => text?.split(separator) ?? [];
const choosable = "[data-lines], [data-keys], [data-own]";
const source = byId("source"), hint = byId("status").textContent;
const files = all(".heading", source).map(e => e.textContent);
const sourceRow = line => source.querySelector(`[data-lines="${CSS.escape(line)}"]`);
const panelOf = e => e.closest("section").querySelector(".panel:not([hidden])");
const rowsOf = panel => all(".row, .box", panel);
let chosen = null;

function reveal(e) {
	const panel = e.closest(".panel"), view = panel.getBoundingClientRect(), at = e.getBoundingClientRect();
	if (at.top < view.top + 24 || at.bottom > view.top + panel.clientHeight) panel.scrollTop += at.top - view.top - panel.clientHeight / 3;
	if (e.matches(".box") && (at.left < view.left || at.right > view.right)) panel.scrollLeft += at.left - view.left - panel.clientWidth / 3;
}

// hits returns the runs of lit rows in a view. Each block of the graph is a run.
function hits(panel) {
	const runs = [];
	for (const e of all(".lit", panel)) {
		if (e.matches(".row.lit + .row")) runs.at(-1).push(e);
		else runs.push([e]);
	}
	return runs;
}

// showHit shows a view's current hit, or the one so many runs on from it.
function showHit(panel, step = 0) {
	const runs = hits(panel);
	let current = panel.querySelector(".current") ?? panel.querySelector(".own") ?? runs[0]?.[0];
	let i = runs.findIndex(run => run.includes(current));
	if (current && step) {
		current.classList.remove("current");
		i = (i + step + runs.length) % runs.length;
		current = runs[i][0];
	}
	panel.closest("section").querySelector("output").textContent = current ? `${i + 1} of ${runs.length}` : "";
	current?.classList.add("current");
	if (current) reveal(current);
}

// light marks what lies on a line and at a guest position, either of which may be missing.
function light(line, keys) {
	const within = key => (key + " ").startsWith(keys + " ");
	const lit = !line && !keys ? [] : all(choosable).filter(e =>
		(!line || words(e.dataset.lines).includes(line)) && (!keys || words(e.dataset.keys, "|").some(within)));
	lit.forEach(e => e.classList.add("lit"));
	if (line) sourceRow(line).classList.add("own");
	if (keys) byId("guest")?.querySelector(`[data-keys="${CSS.escape(keys)}"]`)?.classList.add("lit", "own");
	const lines = line ? [line] : lit.filter(e => e.matches(".row")).flatMap(e => words(e.dataset.lines));
	new Set(lines).forEach(line => sourceRow(line).classList.add("lit"));
}

function describe(line, keys) {
	if (!line && !keys) return "That has no line of source.";
	const [file, number] = words(line, ":");
	const place = !line ? "" : files.length > 1 ? `${files[file]}:${number}` : `Line ${number}`;
	const what = [place, keys].filter(Boolean).join(" at "), count = all("#code .lit").length;
	return byId("code") ? `${what} became ${count} instruction${count === 1 ? "" : "s"}.` : what;
}

function choose(e) {
	chosen = e;
	all(".lit, .own, .current").forEach(e => e.classList.remove("lit", "own", "current"));
	const [line] = words(e?.dataset.lines), [keys] = words(e?.dataset.keys, "|");
	light(line, keys);
	for (const panel of all(".panel")) {
		const counterparts = words(e?.dataset.own).map(name => all(`[data-own~="${name}"]`, panel)).find(list => list.length);
		counterparts?.forEach(e => e.classList.add("lit", "own"));
	}
	e?.classList.add("lit", "own", "current");
	all(".panel:not([hidden])").forEach(panel => showHit(panel));
	byId("status").textContent = e ? describe(line, keys) : hint;
}

function show(tab) {
	for (const other of tab.parentNode.children) {
		other.setAttribute("aria-selected", other === tab);
		byId(other.getAttribute("aria-controls")).hidden = other !== tab;
	}
	showHit(panelOf(tab));
}

// The address lists tabs and the choice: a line (12, or vm.go:12), a guest position (pc=3) or a row of a view (code.40).
function addressOf(e) {
	const panel = e.closest(".panel");
	if (panel.id === "guest") return e.dataset.keys;
	if (panel !== source) return `${panel.id}.${rowsOf(panel).indexOf(e) + 1}`;
	const [file, number] = words(e.dataset.lines, ":");
	return file === "0" ? number : `${files[file]}:${number}`;
}

function find(address) {
	const [, name, number] = address.match(/^(?:(.*):)?(\d+)$/) ?? [];
	if (number) {
		const exact = files.indexOf(name), file = exact >= 0 ? exact : files.findIndex(f => !name || f.replaceAll("\\", "/").endsWith("/" + name));
		return sourceRow(`${file}:${number}`);
	}
	const [, id, row] = address.match(/^(\w+)\.(\d+)$/) ?? [];
	if (id) return byId(id) && rowsOf(byId(id))[row - 1];
	return all("#guest [data-keys]").find(e => (e.dataset.keys + " ").startsWith(address + " "));
}

function writeAddress(method) {
	const tabs = all("[role=tab][aria-selected=true]:not(:first-child)").map(tab => tab.getAttribute("aria-controls"));
	const escape = part => encodeURI(part).replaceAll(",", "%2C");
	const hash = "#" + [...tabs, ...chosen ? [addressOf(chosen)] : []].map(escape).join(",");
	if (hash !== location.hash) history[method](null, "", hash);
}

function readAddress() {
	const unescape = part => { try { return decodeURIComponent(part); } catch { return part; } };
	const parts = location.hash.slice(1).split(",").map(unescape);
	all("[role=tab]:first-child").forEach(show);
	all("[role=tab]").filter(tab => parts.includes(tab.getAttribute("aria-controls"))).forEach(show);
	choose(parts.filter(Boolean).map(find).find(Boolean));
}

// move chooses the row so many on from the view's current one, or else the first that is in sight.
function move(panel, step) {
	const rows = all(choosable, panel), at = rows.indexOf(panel.querySelector(".current"));
	const top = panel.getBoundingClientRect().top + 24;
	const next = at >= 0 ? rows[at + step] : rows.find(e => e.getBoundingClientRect().bottom > top);
	if (next) choose(next);
}

document.addEventListener("click", ({ target }) => {
	if (target.matches("[data-step]")) return showHit(panelOf(target), Number(target.dataset.step));
	if (target.matches("[role=tab]")) show(target);
	else if (target.closest(choosable)) choose(target.closest(choosable));
	else return;
	writeAddress("pushState");
});

document.addEventListener("keydown", event => {
	if (event.ctrlKey || event.metaKey || event.altKey) return;
	const panel = event.target.closest("section") ? panelOf(event.target) : source;
	const tab = document.querySelector(`[aria-controls="${panel.id}"]`);
	const turn = next => { if (next) { show(next); next.focus(); } };
	const hit = step => showHit(panel === source ? panelOf(byId("beside")) : panel, step);
	const actions = {
		ArrowDown: () => move(panel, 1), ArrowUp: () => move(panel, -1), n: () => hit(1), p: () => hit(-1), Escape: () => choose(null),
		Enter: () => move(panel, 0),
	};
	if (event.target === tab) Object.assign(actions, { ArrowRight: () => turn(tab.nextElementSibling), ArrowLeft: () => turn(tab.previousElementSibling) });
	const native = event.key === "Enter" && event.target.matches("button") || event.key.match(/Up|Down/) && !panel.querySelector(choosable);
	if (native || !actions[event.key]) return;
	event.preventDefault();
	actions[event.key]();
	writeAddress("replaceState");
});

const used = new Set(all("#beside [data-lines]").flatMap(e => words(e.dataset.lines)));
all("[data-lines]", source).forEach(e => e.classList.toggle("used", used.has(e.dataset.lines)));
const start = sourceRow(source.dataset.start);
const choosesStart = "chosen" in source.dataset, above = choosesStart ? source.clientHeight / 3 : 42;
if (start) source.scrollTop += start.getBoundingClientRect().top - source.getBoundingClientRect().top - above;
addEventListener("hashchange", readAddress);
readAddress();
if (start && choosesStart && !location.hash) choose(start);
