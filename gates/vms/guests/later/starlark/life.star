size = 48

def grid(fill):
    return [[fill(x, y) for x in range(size)] for y in range(size)]

def successor(old):
    def fill(x, y):
        around = -old[y][x]
        for dy in (-1, 0, 1):
            for dx in (-1, 0, 1):
                around += old[(y + dy) % size][(x + dx) % size]
        return 1 if around == 3 or around == 2 and old[y][x] == 1 else 0

    return grid(fill)

def main():
    cells, alive = grid(lambda x, y: 1 if (x * x + 3 * y * x + y) % 7 < 3 else 0), 0
    for _ in range(120):
        cells = successor(cells)
        for row in cells:
            for cell in row:
                alive += cell
    print(alive)

main()
