function push(heap, event) {
  let i = heap.length;
  heap.push(event);
  for (; i > 0 && heap[i - 1 >> 1].time > event.time; i = i - 1 >> 1) heap[i] = heap[i - 1 >> 1];
  heap[i] = event;
}

function pop(heap) {
  const first = heap[0], last = heap.pop(), n = heap.length;
  let i = 0;
  while (2 * i + 1 < n) {
    let child = 2 * i + 1;
    if (child + 1 < n && heap[child + 1].time < heap[child].time) child++;
    if (last.time <= heap[child].time) break;
    heap[i] = heap[child];
    i = child;
  }
  heap[i] = last;
  return first;
}

const heap = [];
let seed = 5, sum = 0;
for (let id = 1; id <= 1000; id++) push(heap, {time: id * 37 % 1000, id});
for (let i = 0; i < 100000; i++) {
  const event = pop(heap);
  seed = (seed * 75 + 74) % 65537;
  sum = (sum + event.id) % 1000003;
  push(heap, {time: event.time + seed % 1000, id: event.id});
}
print(sum, heap[0].time);
