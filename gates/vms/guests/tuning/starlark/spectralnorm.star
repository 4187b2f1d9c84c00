def entry(i, j):
    return 1.0 / ((i + j) * (i + j + 1) // 2 + i + 1)

def times(u, transposed):
    v = []
    for i in range(len(u)):
        total = 0.0
        for j in range(len(u)):
            total += u[j] * (entry(j, i) if transposed else entry(i, j))
        v.append(total)
    return v

def main():
    u = [1.0] * 250
    for _ in range(10):
        v = times(times(u, False), True)
        u = times(times(v, False), True)
    uv, vv = 0.0, 0.0
    for x, y in zip(u, v):
        uv += x * y
        vv += y * y
    print(math.sqrt(uv / vv))

main()
