def escapes(cr, ci):
    zr, zi = 0.0, 0.0
    for i in range(100):
        rr = zr * zr
        ii = zi * zi
        if rr + ii > 4.0:
            return i
        zi = 2.0 * zr * zi + ci
        zr = rr - ii + cr
    return 100

def main():
    size = 280
    total = 0
    for y in range(size):
        for x in range(size):
            total += escapes(2.0 * x / size - 1.5, 2.0 * y / size - 1.0)
    print(total)

main()
