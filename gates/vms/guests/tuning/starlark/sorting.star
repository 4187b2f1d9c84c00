def quicksort(a, low, high, less):
    while low < high:
        pivot = a[(low + high) // 2]
        i, j = low, high
        while i <= j:
            while less(a[i], pivot):
                i += 1
            while less(pivot, a[j]):
                j -= 1
            if i <= j:
                a[i], a[j] = a[j], a[i]
                i += 1
                j -= 1
        quicksort(a, low, j, less)
        low = i

def main():
    seed, checksum = 42, 0
    for _ in range(8):
        a = []
        for _ in range(20000):
            seed = seed * 16807 % 2147483647
            a.append(seed % 100000)
        quicksort(a, 0, len(a) - 1, lambda x, y: x < y)
        for x in a:
            checksum = (checksum * 31 + x) % 1000003
    print(checksum)

main()
