package cron

import (
	_ "embed"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"time"
)

//go:generate go run generate.go

// zones is built in because time.LoadLocation prefers the machine's database, even to time/tzdata.
//
//go:embed zones.txt
var zones string

// LoadLocation finds an IANA time zone, with its rules since 2020. An empty name is UTC.
func LoadLocation(name string) (*time.Location, error) {
	if name == "" {
		return time.UTC, nil
	}
	_, rest, found := strings.Cut(zones, "\n"+name+"\t")
	if !found {
		return nil, fmt.Errorf("unknown time zone %s", name)
	}
	line, _, _ := strings.Cut(rest, "\n")
	return LocationOf(name, line)
}

// LocationOf reads what follows the name in a line of zones.txt, by writing it as a TZif file (RFC 9636).
func LocationOf(name, line string) (*time.Location, error) {
	fields := strings.Fields(line)
	var times, indexes, offsets []byte
	for i, change := range fields[1:] {
		from, to, _ := strings.Cut(change, "=")
		unix, _ := strconv.ParseInt(from, 10, 64)
		offset, _ := strconv.ParseInt(to, 10, 32)
		times, indexes = binary.BigEndian.AppendUint64(times, uint64(unix)), append(indexes, byte(i))
		offsets = append(binary.BigEndian.AppendUint32(offsets, uint32(offset)), 0, 0)
	}
	header := func(changes, letters int) []byte {
		h := append([]byte("TZif2"), make([]byte, 15+3*4)...)
		for _, count := range []int{changes, changes, letters} {
			h = binary.BigEndian.AppendUint32(h, uint32(count))
		}
		return h
	}
	return time.LoadLocationFromTZData(name, fmt.Appendf(nil, "%s%s%s%s%s\x00\n%s\n", header(0, 0), header(len(indexes), 1), times, indexes, offsets, fields[0]))
}
