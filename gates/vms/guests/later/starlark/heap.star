def push(heap, event):
    i = len(heap)
    heap.append(event)
    while i > 0 and heap[(i - 1) // 2]["time"] > event["time"]:
        heap[i] = heap[(i - 1) // 2]
        i = (i - 1) // 2
    heap[i] = event

def pop(heap):
    first, last = heap[0], heap.pop()
    i, n = 0, len(heap)
    while 2 * i + 1 < n:
        child = 2 * i + 1
        if child + 1 < n and heap[child + 1]["time"] < heap[child]["time"]:
            child += 1
        if last["time"] <= heap[child]["time"]:
            break
        heap[i] = heap[child]
        i = child
    heap[i] = last
    return first

def main():
    heap, seed, sum = [], 5, 0
    for id in range(1, 1001):
        push(heap, {"time": id * 37 % 1000, "id": id})
    for _ in range(100000):
        event = pop(heap)
        seed = (seed * 75 + 74) % 65537
        sum = (sum + event["id"]) % 1000003
        push(heap, {"time": event["time"] + seed % 1000, "id": event["id"]})
    print(sum, heap[0]["time"])

main()
