def build(depth):
    if depth == 0:
        return (None, None)
    return (build(depth - 1), build(depth - 1))

def size(tree):
    left, right = tree
    if left == None:
        return 1
    return 1 + size(left) + size(right)

def main():
    deepest = 14
    kept = build(deepest)
    total = 0
    for depth in range(4, deepest + 1, 4):
        for _ in range(1 << (deepest - depth + 4)):
            total += size(build(depth))
    print(total, size(kept))

main()
