package scenario

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// clock wants an offset, since a time without one would be read in some zone that the file does not name.
func (l *loader) clock(written *document.Node) time.Time {
	if written == nil || written.Incomplete {
		return time.Time{}
	}
	start, err := time.Parse(time.RFC3339, written.Text)
	if err != nil {
		l.Errs.Addf(written.Pos(), "%q is not a date and time with an offset, such as 2026-01-05T00:00:00Z or 2026-01-05T09:00:00+01:00", document.Shorten(written.Text))
	} else if start.Year() < 2020 {
		l.Errs.Addf(written.Pos(), "the clock cannot start before 2020, since the built-in time zones begin there")
	}
	return start
}
