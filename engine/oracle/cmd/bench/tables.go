package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/schedtest/sched-test/engine/internal/testing/workloads"
)

// grouped writes numbers with commas.
var grouped = message.NewPrinter(language.English)

func (f *figures) markdown() string {
	var out strings.Builder
	row := func(cells ...string) { fmt.Fprintf(&out, "| %s |\n", strings.Join(cells, " | ")) }

	row("job", grouped.Sprintf("time at %d nodes", manyNodes), "CPU time", grouped.Sprintf("CPU over that at %d nodes", fewNodes), "peak memory",
		"kube-scheduler, all nodes", "ratio", "kube-scheduler, sampling", "ratio")
	out.WriteString("|---|--:|--:|--:|--:|--:|--:|--:|--:|\n")
	for _, j := range f.jobs {
		row("`"+j.Name+"`", seconds(j.large.took), seconds(j.large.cpu), ratio(j.large.cpu, j.small.cpu), megabytes(j.large.peakBytes),
			seconds(j.theirs.allNodes), ratio(j.theirs.allNodes, j.large.took), seconds(j.theirs.sampling), ratio(j.theirs.sampling, j.large.took))
	}

	out.WriteString("\n")
	row("workload", "pods", "time", "pods/s", "peak memory", "kube-scheduler pods/s, all nodes", "ratio", "kube-scheduler pods/s, sampling", "ratio")
	out.WriteString("|---|--:|--:|--:|--:|--:|--:|--:|--:|\n")
	took := map[workloads.Workload]time.Duration{}
	for _, p := range f.placements {
		pods := p.workload.Pods()
		took[p.workload] = p.ours.took
		row("`"+string(p.workload)+"`", grouped.Sprint(pods), seconds(p.ours.took), rate(pods, p.ours.took), megabytes(p.ours.peakBytes),
			rate(pods, p.theirs.allNodes), ratio(p.theirs.allNodes, p.ours.took), rate(pods, p.theirs.sampling), ratio(p.theirs.sampling, p.ours.took))
	}

	out.WriteString("\n")
	row("measure", "result")
	out.WriteString("|---|--:|\n")
	row("time of `mixed-5000` over that of `mixed-500`", ratio(took[workloads.Mixed5000], took[workloads.Mixed500]))
	row("one small scenario from a cold start, ties searched", seconds(f.coldStart.took))
	row(grouped.Sprintf("`suite`: %d scenarios, ties searched", workloads.SuiteSize), seconds(f.suite.took))

	fmt.Fprintf(&out, "\nMeasured on %d cores (%s), %s/%s, %s.\n", runtime.NumCPU(), processor(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	return out.String()
}

const notMeasured = "–"

func seconds(d time.Duration) string {
	switch {
	case d == 0:
		return notMeasured
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d >= 100*time.Second:
		return grouped.Sprintf("%.0f s", d.Seconds())
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func rate(pods int, d time.Duration) string {
	if d == 0 {
		return notMeasured
	}
	return grouped.Sprintf("%.0f", float64(pods)/d.Seconds())
}

func ratio(a, b time.Duration) string {
	if a == 0 || b == 0 {
		return notMeasured
	}
	return grouped.Sprintf("%.0f×", a.Seconds()/b.Seconds())
}

func megabytes(bytes int64) string { return grouped.Sprintf("%d MB", bytes/1e6) }

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	if match := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); match != nil {
		return string(match[1])
	}
	return "processor unknown"
}
