package loop

import "encoding/binary"

// AppendInts appends numbers to a key.
func AppendInts[T ~int | ~int32 | ~int64](key []byte, numbers ...T) []byte {
	for _, n := range numbers {
		key = binary.AppendVarint(key, int64(n))
	}
	return key
}

// AppendFlags appends up to eight flags to a key.
func AppendFlags(key []byte, flags ...bool) []byte {
	var bits byte
	for i, flag := range flags {
		if flag {
			bits |= 1 << i
		}
	}
	return append(key, bits)
}

// AppendStrings appends strings to a key.
func AppendStrings(key []byte, texts ...string) []byte {
	for _, text := range texts {
		key = append(append(key, text...), 0)
	}
	return key
}
