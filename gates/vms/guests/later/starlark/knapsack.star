def main():
    capacity, total = 5000, 0
    for round in range(1, 3):
        best = [0] * (capacity + 1)
        for item in range(1, 151):
            weight, value = (item * 53 + round) % 97 + 3, item * 71 % 113
            for room in range(capacity, weight - 1, -1):
                best[room] = max(best[room], best[room - weight] + value)
        total += best[capacity]
    print(total)

main()
