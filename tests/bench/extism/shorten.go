// The starter's filter as an Extism plug-in. It gets the text alone, and gives nothing to pass it.
package main

import "encoding/binary"

const maxChars, word = 2000, 8

//go:wasmimport extism:host/env input_length
func inputLength() uint64

//go:wasmimport extism:host/env input_load_u64
func inputLoad(offset uint64) uint64

//go:wasmimport extism:host/env alloc
func alloc(length uint64) uint64

//go:wasmimport extism:host/env store_u64
func store(offset, value uint64)

//go:wasmimport extism:host/env output_set
func outputSet(offset, length uint64)

//go:wasmexport shorten
func shorten() int32 {
	length := inputLength()
	text := make([]byte, length+2*word)
	for at := uint64(0); at < length; at += word {
		binary.LittleEndian.PutUint64(text[at:], inputLoad(at))
	}
	chars := 0
	for end := range string(text[:length]) {
		if chars == maxChars {
			give(text, uint64(end+copy(text[end:], "…")))
			break
		}
		chars++
	}
	return 0
}

func give(text []byte, length uint64) {
	output := alloc(length + word)
	for at := uint64(0); at < length; at += word {
		store(output+at, binary.LittleEndian.Uint64(text[at:]))
	}
	outputSet(output, length)
}

func main() {}
