const size = 48;
function grid(fill) {
  const rows = [];
  for (let y = 0; y < size; y++) {
    const row = [];
    for (let x = 0; x < size; x++) row.push(fill(x, y));
    rows.push(row);
  }
  return rows;
}

let cells = grid((x, y) => (x * x + 3 * y * x + y) % 7 < 3 ? 1 : 0), alive = 0;
for (let generation = 0; generation < 90; generation++) {
  const old = cells;
  cells = grid((x, y) => {
    let around = -old[y][x];
    for (let dy = -1; dy <= 1; dy++) {
      for (let dx = -1; dx <= 1; dx++) around += old[(y + dy + size) % size][(x + dx + size) % size];
    }
    const lives = around === 3 || around === 2 && old[y][x] === 1;
    if (lives) alive++;
    return lives ? 1 : 0;
  });
}
print(alive);
