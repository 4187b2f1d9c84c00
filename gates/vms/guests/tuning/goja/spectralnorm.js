function entry(i, j) {
  return 1 / ((i + j) * (i + j + 1) / 2 + i + 1);
}

function times(u, transposed) {
  const n = u.length, v = [];
  for (let i = 0; i < n; i++) {
    let sum = 0;
    for (let j = 0; j < n; j++) {
      sum += u[j] * (transposed ? entry(j, i) : entry(i, j));
    }
    v.push(sum);
  }
  return v;
}

let u = new Array(250).fill(1), v;
for (let round = 0; round < 10; round++) {
  v = times(times(u, false), true);
  u = times(times(v, false), true);
}
let uv = 0, vv = 0;
for (let i = 0; i < v.length; i++) {
  uv += u[i] * v[i];
  vv += v[i] * v[i];
}
print(Math.sqrt(uv / vv));
