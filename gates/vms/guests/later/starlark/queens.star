def place(n, row, columns, rising, falling):
    if row == n:
        return 1
    count = 0
    for column in range(n):
        if columns[column] or rising[row + column] or falling[row - column + n]:
            continue
        columns[column] = True
        rising[row + column] = True
        falling[row - column + n] = True
        count += place(n, row + 1, columns, rising, falling)
        columns[column] = False
        rising[row + column] = False
        falling[row - column + n] = False
    return count

def main():
    total = 0
    for _ in range(6):
        total += place(10, 0, [False] * 10, [False] * 20, [False] * 20) * 10 + place(10, 1, [False] * 10, [False] * 20, [False] * 20)
    print(total)

main()
