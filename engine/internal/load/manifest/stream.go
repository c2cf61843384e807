package manifest

import (
	"io"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// Stream reads a dump of any size, and hands over its objects one by one, in order. An object
// shares memory with the text around it, so a caller that wants to stay small keeps copies. Labels,
// annotations, amounts and conditions are shared with other objects, and must not change.
func Stream(name string, r io.Reader, each func(*api.Object) error) (errs diag.List) {
	invalid := readStream(document.FromReader(r, name), Options{Live: true, wholePods: true}, func(entries []Entry) bool {
		for _, e := range entries {
			if e.Object == nil {
				errs.Addf(e.Own.Pos(), "this is a file of sched-test, not a dump of a cluster")
			} else if err := each(e.Object); err != nil {
				errs.Addf(e.Object.Pos, "%v", err)
			}
			if len(errs) > 0 {
				return false
			}
		}
		return true
	})
	return append(invalid, errs...).Sorted()
}

// DecodeAll decodes every document of a stream.
func DecodeAll(s *document.Stream, o Options) ([]Entry, diag.List) {
	var batches [][]Entry
	errs := readStream(s, o, func(entries []Entry) bool {
		batches = append(batches, entries)
		return true
	})
	return slices.Concat(batches...), errs
}

func readStream(s *document.Stream, o Options, use func([]Entry) bool) (errs diag.List) {
	add := func(d *decoded, doc document.Document) (keepsTree bool) {
		before := len(d.entries)
		d.add(doc, o)
		return slices.ContainsFunc(d.entries[before:], func(e Entry) bool { return e.Own != nil || e.Object.Source != nil })
	}
	syntax := document.Read(s, add, func(d decoded) bool {
		errs = append(errs, d.errs...)
		return use(d.entries) && len(errs) < limits.Errors
	})
	return append(errs, syntax...)
}
