package asm

// vectorForms holds the rows of the ops from firstVectorOp on, each at its op less firstVectorOp.
var vectorForms = [...]Form{}
