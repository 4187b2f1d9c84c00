package regalloc

import (
	"github.com/residua/residua/x64target/capsule"
	"github.com/residua/residua/x64target/internal/asm"
)

// certify writes down the frame and where values are at each label.
func (sp *spiller) certify() {
	n, total := len(sp.blocks), 0
	for i := range sp.blocks {
		total += len(sp.held(sp.blocks[i].entry))
	}
	numbers := make([]int32, n+1+len(sp.f.Slots))
	frame := capsule.Frame{
		Size: sp.spillBytes + sp.f.SlotBytes, Spills: sp.spillBytes,
		MapAt: numbers[: n+1 : n+1], Slots: numbers[n+1:], Maps: make([]capsule.Holding, 0, total),
	}
	for i, offset := range sp.f.Slots {
		frame.Slots[i] = sp.spillBytes + offset
	}
	for b := range sp.blocks {
		for _, h := range sp.held(sp.blocks[b].entry) {
			if h.reg == asm.None {
				frame.Maps = append(frame.Maps, sp.inMemory(h.v))
			} else {
				frame.Maps = append(frame.Maps, capsule.Holding{Value: h.v, Place: h.reg.Place()})
			}
		}
		frame.Maps = sp.appendShared(frame.Maps, blockID(b))
		frame.MapAt[b+1] = int32(len(frame.Maps))
	}
	for _, v := range sp.spilled {
		if val := &sp.values[v]; val.home && !val.shared {
			frame.Homes = append(frame.Homes, capsule.Home{Value: v, Block: val.anchor, Offset: val.offset})
		}
	}
	sp.code.Frame = frame
}

func (sp *spiller) inMemory(v vreg) capsule.Holding {
	return capsule.Holding{Value: v, Place: capsule.Stack + capsule.Place(sp.values[sp.placeOwner(v)].offset)}
}

// appendShared lists the values in shared places at the start of a block. Such a place cannot be a home.
func (sp *spiller) appendShared(list []capsule.Holding, b blockID) []capsule.Holding {
	if len(sp.spilled) == 0 {
		return list
	}
	for v := range sp.live.into(b) {
		if sp.values[sp.values[v].owner].shared {
			list = append(list, sp.inMemory(v))
		}
	}
	return list
}
