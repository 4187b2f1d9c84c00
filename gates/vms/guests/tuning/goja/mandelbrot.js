function escapes(cr, ci) {
  let zr = 0, zi = 0;
  for (let i = 0; i < 100; i++) {
    const rr = zr * zr, ii = zi * zi;
    if (rr + ii > 4) return i;
    zi = 2 * zr * zi + ci;
    zr = rr - ii + cr;
  }
  return 100;
}

const size = 200;
let total = 0;
for (let y = 0; y < size; y++) {
  for (let x = 0; x < size; x++) {
    total += escapes(2 * x / size - 1.5, 2 * y / size - 1);
  }
}
print(total);
