def primes(limit):
    composite = [False] * (limit + 1)
    count = 0
    for i in range(2, limit + 1):
        if not composite[i]:
            count += 1
            for j in range(2 * i, limit + 1, i):
                composite[j] = True
    return count

def main():
    total = 0
    for round in range(40):
        total += primes(100000 + round)
    print(total)

main()
