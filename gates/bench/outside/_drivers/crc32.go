package crc32

var driverTable = slicingMakeTable(IEEE)

func Run(in []byte) uint32 { return slicingUpdate(0, driverTable, in) }
