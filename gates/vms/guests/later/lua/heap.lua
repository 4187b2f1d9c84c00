local function push(heap, event)
  local i = #heap + 1
  heap[i] = event
  while i > 1 do
    local parent = (i - i % 2) / 2
    if heap[parent].time <= event.time then break end
    heap[i], heap[parent], i = heap[parent], event, parent
  end
end

local function pop(heap)
  local first, last = heap[1], table.remove(heap)
  local i, n = 1, #heap
  while 2 * i <= n do
    local child = 2 * i
    if child < n and heap[child + 1].time < heap[child].time then child = child + 1 end
    if last.time <= heap[child].time then break end
    heap[i], i = heap[child], child
  end
  if n > 0 then heap[i] = last end
  return first
end

local heap, seed, sum = {}, 5, 0
for id = 1, 1000 do push(heap, {time = id * 37 % 1000, id = id}) end
for _ = 1, 150000 do
  local event = pop(heap)
  seed = (seed * 75 + 74) % 65537
  sum = (sum + event.id) % 1000003
  push(heap, {time = event.time + seed % 1000, id = event.id})
end
print(sum, heap[1].time)
