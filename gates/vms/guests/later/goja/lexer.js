const source = "total_1 = (price + 250) * count - tax / 100; ".repeat(200);
function classify(c) {
  if (c >= "0" && c <= "9") return "number";
  if (c >= "a" && c <= "z" || c === "_") return "name";
  return c === " " ? "space" : "symbol";
}

function tokens(text) {
  const list = [];
  for (let i = 0; i < text.length;) {
    const kind = classify(text[i]), start = i;
    for (i++; kind !== "symbol" && i < text.length; i++) {
      const following = classify(text[i]);
      if (following !== kind && !(kind === "name" && following === "number")) break;
    }
    if (kind !== "space") list.push({kind, text: text.slice(start, i)});
  }
  return list;
}

let names = 0, length = 0;
for (let round = 0; round < 60; round++) {
  for (const token of tokens(source)) {
    if (token.kind === "name") names++;
    length += token.text.length;
  }
}
print(names, length);
