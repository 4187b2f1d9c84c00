package draw

import "image"

func Run(out, in []byte) {
	r := image.Rect(0, 0, 128, len(in)/512)
	copy(out, in[1:])
	drawCopyOver(&image.RGBA{Pix: out, Stride: 512, Rect: r}, r, &image.RGBA{Pix: in, Stride: 512, Rect: r}, image.Point{})
}
