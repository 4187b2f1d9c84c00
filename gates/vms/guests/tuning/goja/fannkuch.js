function fannkuch(n) {
  const order = [], work = [], count = [];
  for (let i = 0; i < n; i++) {
    order.push(i);
    count.push(i + 1);
  }
  let most = 0, checksum = 0, sign = 1;
  for (;;) {
    for (let i = 0; i < n; i++) work[i] = order[i];
    let flips = 0;
    while (work[0] !== 0) {
      for (let low = 0, high = work[0]; low < high; low++, high--) {
        const t = work[low];
        work[low] = work[high];
        work[high] = t;
      }
      flips++;
    }
    if (flips > most) most = flips;
    checksum += sign * flips;
    sign = -sign;

    // Rotate ever longer prefixes until one has turns left.
    for (let r = 1; ; r++) {
      if (r === n) return [checksum, most];
      const first = order[0];
      for (let i = 0; i < r; i++) order[i] = order[i + 1];
      order[r] = first;
      if (--count[r] > 0) break;
      count[r] = r + 1;
    }
  }
}

print(fannkuch(9));
