syllables = ["ka", "lo", "mi", "ren", "tu", "sha", "vo", "ne", "pri", "da", "el", "os"]

def main():
    seed = [7]

    def random(n):
        seed[0] = seed[0] * 75 % 65537
        return seed[0] % n

    counts = {}
    letters = 0
    for _ in range(20000):
        words = []
        for _ in range(20):
            word = ""
            for _ in range(random(3) + 1):
                word += syllables[random(12)]
            words.append(word)
        for word in " ".join(words).split(" "):
            counts[word] = counts.get(word, 0) + 1
            if word.startswith("k"):
                letters += len(word)
    weighted = 0
    for word, count in counts.items():
        weighted += len(word) * count
    print(len(counts), letters, weighted)

main()
