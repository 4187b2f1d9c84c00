def fannkuch(n):
    order = list(range(n))
    count = list(range(1, n + 1))
    most, checksum, sign = 0, 0, 1
    while True:
        work = order[:]
        flips = 0
        while work[0] != 0:
            low, high = 0, work[0]
            while low < high:
                work[low], work[high] = work[high], work[low]
                low += 1
                high -= 1
            flips += 1
        most = max(most, flips)
        checksum += sign * flips
        sign = -sign

        # Rotate ever longer prefixes until one has turns left.
        for r in range(1, n + 1):
            if r == n:
                return checksum, most
            order.insert(r, order.pop(0))
            count[r] -= 1
            if count[r] > 0:
                break
            count[r] = r + 1

print([fannkuch(8) for _ in range(4)])
