package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/schedtest/sched-test/engine"
)

// The size of a chart's plot, in the units of its SVG. page.html leaves room around it for labels.
const (
	plotWidth  = 480
	plotHeight = 100
	// linesDrawn is how many workloads a reader can tell apart in one chart.
	linesDrawn = 8
)

// chart is one measure through time. All charts of a scenario have the same time axis.
type chart struct {
	Title, Top, End string
	Lines           []chartLine
	MoreLines       int
	// Marks are where steps end.
	Marks []chartMark
}

type chartLine struct {
	Workload, Path string
	Color          int
}

type chartMark struct {
	X, Step int
	Name    string
}

var chartTitles = []struct{ measure, title string }{
	{"replicas", "replicas"}, {"pending", "pending pods"}, {"nodes", "nodes"}, {"cost", "cost per hour"},
}

// charts is empty for a run in which no time passes.
func charts(result engine.Result, colors colors) (all []chart) {
	if len(result.Steps) == 0 || result.Steps[len(result.Steps)-1].Seconds == 0 {
		return nil
	}
	end := result.Steps[len(result.Steps)-1].Seconds
	for _, kind := range chartTitles {
		series := slices.DeleteFunc(slices.Clone(result.Timeline), func(s engine.Series) bool { return s.Measure != kind.measure })
		if len(series) == 0 {
			continue
		}
		slices.SortStableFunc(series, func(a, b engine.Series) int { return cmp.Compare(len(b.Points), len(a.Points)) })
		c := chart{Title: kind.title, End: shortDuration(end), MoreLines: max(len(series)-linesDrawn, 0), Marks: marks(result.Steps, end)}
		series, top := series[:len(series)-c.MoreLines], 0.0
		for _, s := range series {
			for _, p := range s.Points {
				top = max(top, p.Value)
			}
		}
		top = cmp.Or(top, 1)
		c.Top = strconv.FormatFloat(top, 'f', -1, 64)
		for _, s := range series {
			line := chartLine{Workload: strings.TrimPrefix(s.Workload, "default/"), Path: stepPath(s.Points, end, top)}
			if s.Workload != "" {
				line.Color = colors.named(s.Workload)
			}
			c.Lines = append(c.Lines, line)
		}
		all = append(all, c)
	}
	return all
}

// marks leaves out a step that ends too near the one before for both numbers to be read.
func marks(steps []engine.Step, end int64) (all []chartMark) {
	const room = 44
	for i, step := range steps {
		mark := chartMark{X: int(step.Seconds * plotWidth / end), Step: i, Name: step.Name}
		if len(all) == 0 || mark.X-all[len(all)-1].X >= room {
			all = append(all, mark)
		}
	}
	return all
}

// stepPath draws a value that holds until its next change. Of the changes within one unit of
// width it keeps the lowest, the highest and the last, so that a long run makes no long page.
func stepPath(points []engine.Point, end int64, top float64) string {
	x := func(p engine.Point) int { return int(p.Seconds * plotWidth / end) }
	y := func(p engine.Point) int { return plotHeight - int(p.Value/top*plotHeight) }
	var path strings.Builder
	fmt.Fprintf(&path, "M%d %d", x(points[0]), y(points[0]))
	for points = points[1:]; len(points) > 0; {
		column, low, high, last := x(points[0]), 0, plotHeight, 0
		for ; len(points) > 0 && x(points[0]) == column; points = points[1:] {
			last = y(points[0])
			low, high = max(low, last), min(high, last)
		}
		if fmt.Fprintf(&path, "H%d", column); low != high {
			fmt.Fprintf(&path, "V%dV%d", low, high)
		}
		fmt.Fprintf(&path, "V%d", last)
	}
	fmt.Fprintf(&path, "H%d", plotWidth)
	return path.String()
}

func shortDuration(seconds int64) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace((time.Duration(seconds) * time.Second).String())
}
