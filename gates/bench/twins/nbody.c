typedef struct {
	double x, y, z, vx, vy, vz, mass;
} Body;

void NBody(SLICE(Body, bodies), int64_t steps, double dt) {
	for (int64_t step = 0; step < steps; step++) {
		for (isize i = 0; i < bodies_len; i++) {
			Body *p = &bodies[i];
			for (isize j = i + 1; j < bodies_len; j++) {
				Body *q = &bodies[j];
				double dx = p->x - q->x, dy = p->y - q->y, dz = p->z - q->z;
				double square = dx * dx + dy * dy + dz * dz;
				double pull = dt / (square * __builtin_sqrt(square));
				p->vx -= dx * q->mass * pull;
				p->vy -= dy * q->mass * pull;
				p->vz -= dz * q->mass * pull;
				q->vx += dx * p->mass * pull;
				q->vy += dy * p->mass * pull;
				q->vz += dz * p->mass * pull;
			}
		}
		for (isize i = 0; i < bodies_len; i++) {
			Body *p = &bodies[i];
			p->x += dt * p->vx;
			p->y += dt * p->vy;
			p->z += dt * p->vz;
		}
	}
}
