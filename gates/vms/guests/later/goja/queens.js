function place(n, row, columns, rising, falling) {
  if (row === n) return 1;
  let count = 0;
  for (let column = 0; column < n; column++) {
    if (columns[column] || rising[row + column] || falling[row - column + n]) continue;
    columns[column] = rising[row + column] = falling[row - column + n] = true;
    count += place(n, row + 1, columns, rising, falling);
    columns[column] = rising[row + column] = falling[row - column + n] = false;
  }
  return count;
}

const flags = n => new Array(n).fill(false);
let total = 0;
for (let i = 0; i < 6; i++) {
  total += place(10, 0, flags(10), flags(20), flags(20)) * 10 + place(10, 1, flags(10), flags(20), flags(20));
}
print(total);
