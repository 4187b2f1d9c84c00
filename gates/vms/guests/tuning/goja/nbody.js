function body(x, y, z, vx, vy, vz, mass) {
  return {x, y, z, vx, vy, vz, mass};
}

function advance(bodies, dt) {
  for (let i = 0; i < bodies.length; i++) {
    const a = bodies[i];
    for (let j = i + 1; j < bodies.length; j++) {
      const b = bodies[j];
      const dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
      const squared = dx * dx + dy * dy + dz * dz;
      const pull = dt / (squared * Math.sqrt(squared));
      a.vx -= dx * b.mass * pull;
      a.vy -= dy * b.mass * pull;
      a.vz -= dz * b.mass * pull;
      b.vx += dx * a.mass * pull;
      b.vy += dy * a.mass * pull;
      b.vz += dz * a.mass * pull;
    }
  }
  for (const b of bodies) {
    b.x += dt * b.vx;
    b.y += dt * b.vy;
    b.z += dt * b.vz;
  }
}

function energy(bodies) {
  let e = 0;
  bodies.forEach((a, i) => {
    e += 0.5 * a.mass * (a.vx * a.vx + a.vy * a.vy + a.vz * a.vz);
    for (const b of bodies.slice(i + 1)) {
      e -= a.mass * b.mass / Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
    }
  });
  return e;
}

const bodies = [
  body(0, 0, 0, 0, 0, 0, 39.5),
  body(5.2, 0, 0.1, 0, 2.75, 0.02, 0.038),
  body(0, 9.5, -0.3, -2.03, 0, 0.01, 0.011),
  body(-19.2, 0, 0.2, 0, -1.43, -0.01, 0.0017),
  body(0, -30.1, 0.5, 1.14, 0, 0.03, 0.002),
];
for (let step = 0; step < 30000; step++) {
  advance(bodies, 0.01);
}
print(energy(bodies));
