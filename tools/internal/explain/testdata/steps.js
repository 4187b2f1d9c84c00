// What a user does with the page, and what must then be so. Each failure becomes a line of #outcome.
const failures = [];
const expect = (ok, what) => ok || failures.push(what);
const $ = selector => document.querySelector(selector);
const $$ = selector => [...document.querySelectorAll(selector)];
const having = (selector, pattern) => $$(selector).find(e => pattern.test(e.textContent));
const press = (id, key) => $(id).dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
const visit = hash => new Promise(done => {
	addEventListener("hashchange", done, { once: true });
	location.hash = hash;
});

function inSight(e) {
	const at = e.getBoundingClientRect(), view = e.closest(".panel").getBoundingClientRect();
	return at.height > 0 && at.top >= view.top && at.bottom <= view.bottom;
}

async function run(steps) {
	addEventListener("error", event => failures.push("no script fails: " + event.message));
	await steps().catch(error => failures.push("the steps run: " + error.stack));
	document.body.append(Object.assign(document.createElement("pre"), { id: "outcome", textContent: failures.join("\n") }));
}

async function kernel() {
	expect(inSight(having("#source .row", /func Scale/)), "the page opens at the function");
	const character = $("#source .heading span").getBoundingClientRect().width / "dir/a.go".length;
	expect($("#source").clientWidth / character >= 80, "the source shows 80 characters");
	expect($$("#code .row:has(i)").every(row => {
		const text = row.firstChild.getBoundingClientRect();
		return text.right <= row.querySelector("i").getBoundingClientRect().left && text.right <= innerWidth;
	}), "every operand is in sight");

	await visit("3");
	expect(inSight($('#source .own[data-lines="0:3"]')), "a number is a line of the first file");
	await visit("flow,b.go:105");
	expect(inSight(having("#source .own", /xs\[i\] \*= by/)), "a link shows a far line of the second file");
	expect(!$("#flow").hidden && $("#flow .loop.lit") && inSight($("#flow .current")), "a link opens the graph at the line");
	expect(/b.go:105 became [1-9]\d* instructions/.test($("#status").textContent), "the status counts instructions");
	expect(having("#code .lit", /vmulps/) && having("#mir .lit", /= mul /) && !having("#code .lit", / ret/), "only the line's code is lit");

	$("[aria-controls=code]").click();
	$("[aria-controls=mir]").click();
	const first = $("#code .current");
	press("#source", "n");
	expect($("#code .current") !== first && inSight($("#code .current")), "n shows the next hit");
	press("#source", "p");
	expect($("#code .current") === first, "p shows the previous hit");
	press("#source", "ArrowUp");
	expect(having("#source .own", /for i := range xs/) && location.hash === "#mir,dir/b.go:104", "an arrow chooses, and changes the address");

	const instruction = $$("#code .row").findLast(e => /vmulss/.test(e.textContent));
	instruction.click();
	const value = instruction.querySelector("i").textContent.match(/v\d+/)[0];
	expect($("#mir .current").textContent.match(/v\d+/)[0] === value && inSight($("#mir .current")), "an instruction shows its own IR");
	const address = location.hash;
	await visit("");
	expect(!$(".lit") && $("#mir").hidden, "an empty address chooses nothing");
	await visit(address);
	expect($("#code .current") === instruction && !$("#mir").hidden, "the address restores the choice");

	press("[aria-controls=code]", "ArrowRight");
	expect(!$("#plan").hidden, "an arrow turns to the next tab");
	having("#code .row", /entry terminal/).click();
	$$("#flow .box").concat($$("#mir .row")).forEach(e => {
		e.dispatchEvent(new MouseEvent("click", { bubbles: true }));
		expect(!/undefined/.test($("#status").textContent), "the status is whole for " + e.textContent);
	});
}

async function guest() {
	await visit("guest,pc=3");
	expect(/^pc=3:/.test($("#guest .current").textContent), "a link chooses a guest position");
	expect($("#code .lit") && $$("#code .lit").every(e => e.querySelector("b").textContent === "pc=3"), "only its code is lit");
	expect(having("#source .lit", /output\[written\] =/), "its lines of the interpreter are lit");
	having("#code .row", /mov byte ptr.*pc=9/).click();
	expect(/^pc=9:/.test($("#guest .current")?.textContent), "an instruction leads back to its guest position");
	expect(!having("#code .lit", /pc=3/), "the same line at another guest position is not lit");
}

async function vm() {
	expect(inSight(having("#source .own", /var lookup/)), "the page opens at the line with the highest count");
	expect(/800 +call to Go/.test($("#regions .current").textContent), "the summary shows what that line does");
	$("[aria-controls=exits]").click();
	press("#exits", "ArrowDown");
	expect(inSight(having("#source .own", /var guard/)), "the hottest exit leads to its line");
	await visit("allocations,int.go:2");
	expect(/70 .*\*Int/.test($("#allocations .current").textContent), "a line leads to its allocations");
}
