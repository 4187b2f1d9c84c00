function quicksort(a, low, high, less) {
  while (low < high) {
    const pivot = a[(low + high) >> 1];
    let i = low, j = high;
    while (i <= j) {
      while (less(a[i], pivot)) i++;
      while (less(pivot, a[j])) j--;
      if (i <= j) {
        const t = a[i];
        a[i++] = a[j];
        a[j--] = t;
      }
    }
    quicksort(a, low, j, less);
    low = i;
  }
}

let seed = 42, checksum = 0;
for (let round = 0; round < 9; round++) {
  const a = [];
  for (let i = 0; i < 20000; i++) {
    seed = seed * 16807 % 2147483647;
    a.push(seed % 100000);
  }
  quicksort(a, 0, a.length - 1, (x, y) => x < y);
  for (const x of a) checksum = (checksum * 31 + x) % 1000003;
}
print(checksum);
