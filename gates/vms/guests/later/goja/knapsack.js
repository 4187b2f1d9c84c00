function solve(capacity, round) {
  const best = new Array(capacity + 1).fill(0);
  for (let item = 1; item <= 150; item++) {
    const weight = (item * 53 + round) % 97 + 3, value = item * 71 % 113;
    for (let room = capacity; room >= weight; room--) best[room] = Math.max(best[room], best[room - weight] + value);
  }
  return best[capacity];
}

let total = 0;
for (let round = 1; round <= 3; round++) total += solve(5000, round);
print(total);
