const syllables = ["ka", "lo", "mi", "ren", "tu", "sha", "vo", "ne", "pri", "da", "el", "os"];
let seed = 7;
function random(n) {
  seed = seed * 16807 % 2147483647;
  return seed % n;
}

const counts = new Map();
let letters = 0;
for (let line = 0; line < 20000; line++) {
  const words = [];
  for (let i = 0; i < 20; i++) {
    let word = "";
    for (let n = random(3); n >= 0; n--) word += syllables[random(12)];
    words.push(word);
  }
  for (const word of words.join(" ").split(" ")) {
    counts.set(word, (counts.get(word) || 0) + 1);
    if (word[0] === "k") letters += word.length;
  }
}
let weighted = 0;
for (const [word, count] of counts) weighted += word.length * count;
print(counts.size, letters, weighted);
