package kernels

import "math"

// A Body is a point mass with its position and velocity.
type Body struct {
	X, Y, Z    float64
	VX, VY, VZ float64
	Mass       float64
}

// NBody advances the bodies under their mutual gravity by steps of length dt.
func NBody(bodies []Body, steps int, dt float64) {
	for range steps {
		for i := range bodies {
			p := &bodies[i]
			for j := i + 1; j < len(bodies); j++ {
				q := &bodies[j]
				dx, dy, dz := p.X-q.X, p.Y-q.Y, p.Z-q.Z
				square := dx*dx + dy*dy + dz*dz
				pull := dt / (square * math.Sqrt(square))
				p.VX -= dx * q.Mass * pull
				p.VY -= dy * q.Mass * pull
				p.VZ -= dz * q.Mass * pull
				q.VX += dx * p.Mass * pull
				q.VY += dy * p.Mass * pull
				q.VZ += dz * p.Mass * pull
			}
		}
		for i := range bodies {
			p := &bodies[i]
			p.X += dt * p.VX
			p.Y += dt * p.VY
			p.Z += dt * p.VZ
		}
	}
}
