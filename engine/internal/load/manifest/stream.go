package manifest

import (
	"io"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// Stream reads a dump of any size, and hands over its objects one by one, in order. An object
// shares memory with the text around it, so a caller that wants to stay small keeps copies.
func Stream(name string, r io.Reader, each func(*api.Object) error) (errs diag.List) {
	invalid := readStream(document.FromReader(r, name), Options{Live: true}, func(e Entry) bool {
		if e.Object == nil {
			errs.Addf(e.Own.Pos(), "this is a file of sched-test, not a dump of a cluster")
		} else if err := each(e.Object); err != nil {
			errs.Addf(e.Object.Pos, "%v", err)
		}
		return len(errs) == 0
	})
	return append(invalid, errs...).Sorted()
}

// DecodeAll decodes every document of a stream.
func DecodeAll(s *document.Stream, o Options) (entries []Entry, errs diag.List) {
	errs = readStream(s, o, func(e Entry) bool {
		entries = append(entries, e)
		return true
	})
	return entries, errs
}

func readStream(s *document.Stream, o Options, each func(Entry) bool) (errs diag.List) {
	convert := func(doc document.Document) (d decoded) {
		d.add(doc, o)
		return d
	}
	syntax := document.Read(s, convert, func(d decoded) bool {
		errs = append(errs, d.errs...)
		for _, e := range d.entries {
			if !each(e) {
				return false
			}
		}
		return len(errs) < limits.Errors
	})
	return append(errs, syntax...)
}
