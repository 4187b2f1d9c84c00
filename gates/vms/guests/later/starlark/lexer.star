source = "total_1 = (price + 250) * count - tax / 100; " * 200

def classify(c):
    if c.isdigit():
        return "number"
    if c >= "a" and c <= "z" or c == "_":
        return "name"
    return "space" if c == " " else "symbol"

def tokens(text):
    found, i = [], 0
    while i < len(text):
        kind, start = classify(text[i]), i
        i += 1
        while kind != "symbol" and i < len(text):
            following = classify(text[i])
            if following != kind and not (kind == "name" and following == "number"):
                break
            i += 1
        if kind != "space":
            found.append((kind, text[start:i]))
    return found

def main():
    names, length = 0, 0
    for _ in range(60):
        for kind, text in tokens(source):
            if kind == "name":
                names += 1
            length += len(text)
    print(names, length)

main()
