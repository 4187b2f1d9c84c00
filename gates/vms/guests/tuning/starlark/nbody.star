def body(x, y, z, vx, vy, vz, mass):
    return {"x": x, "y": y, "z": z, "vx": vx, "vy": vy, "vz": vz, "mass": mass}

def advance(bodies, dt):
    for i, a in enumerate(bodies):
        for b in bodies[i + 1:]:
            dx = a["x"] - b["x"]
            dy = a["y"] - b["y"]
            dz = a["z"] - b["z"]
            squared = dx * dx + dy * dy + dz * dz
            pull = dt / (squared * math.sqrt(squared))
            a["vx"] -= dx * b["mass"] * pull
            a["vy"] -= dy * b["mass"] * pull
            a["vz"] -= dz * b["mass"] * pull
            b["vx"] += dx * a["mass"] * pull
            b["vy"] += dy * a["mass"] * pull
            b["vz"] += dz * a["mass"] * pull
    for b in bodies:
        b["x"] += dt * b["vx"]
        b["y"] += dt * b["vy"]
        b["z"] += dt * b["vz"]

def energy(bodies):
    e = 0.0
    for i, a in enumerate(bodies):
        e += 0.5 * a["mass"] * (a["vx"] * a["vx"] + a["vy"] * a["vy"] + a["vz"] * a["vz"])
        for b in bodies[i + 1:]:
            dx, dy, dz = a["x"] - b["x"], a["y"] - b["y"], a["z"] - b["z"]
            e -= a["mass"] * b["mass"] / math.sqrt(dx * dx + dy * dy + dz * dz)
    return e

def main():
    bodies = [
        body(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 39.5),
        body(5.2, 0.0, 0.1, 0.0, 2.75, 0.02, 0.038),
        body(0.0, 9.5, -0.3, -2.03, 0.0, 0.01, 0.011),
        body(-19.2, 0.0, 0.2, 0.0, -1.43, -0.01, 0.0017),
        body(0.0, -30.1, 0.5, 1.14, 0.0, 0.03, 0.002),
    ]
    for _ in range(45000):
        advance(bodies, 0.01)
    print(energy(bodies))

main()
