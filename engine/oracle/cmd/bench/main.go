// Command bench times sched-test and the real kube-scheduler on the same workloads, and prints
// the tables of docs/performance.md.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"

	"github.com/schedtest/sched-test/engine/internal/testing/workloads"
)

var (
	binary  = flag.String("binary", "", "the sched-test to time (default: build one)")
	only    = flag.String("only", "", "time only the workloads that match this regular expression")
	runs    = flag.Int("runs", 3, "runs of sched-test on each workload, of which the median counts")
	samples = flag.Int("samples", 100, "about how many of kube-scheduler's cycles to time on each workload; 0 leaves it out")
	page    = flag.String("write", "", "also put the tables between the bench markers of this Markdown file")
	keep    = flag.String("keep", "", "write the workloads to this folder, and leave them there")
)

// coldStarts is higher than runs since each takes only milliseconds.
const coldStarts = 21

func main() {
	flag.Parse()
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run() error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	if *runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	dir := *keep
	if dir == "" {
		if dir, err = os.MkdirTemp("", "sched-test-bench"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	if *binary == "" {
		if *binary, err = build(dir); err != nil {
			return err
		}
	}
	figures, err := measure(dir, wanted)
	if err != nil {
		return err
	}
	tables := figures.markdown()
	fmt.Print(tables)
	if *page == "" {
		return nil
	}
	return replaceTables(*page, tables)
}

func measure(dir string, wanted *regexp.Regexp) (*figures, error) {
	f := &figures{}
	for _, w := range workloads.Placement {
		if wanted.MatchString(string(w)) {
			file, err := w.Write(dir)
			if err != nil {
				return nil, err
			}
			ours, err := timeProcess(*runs, "run", "--ties", "first", file)
			if err != nil {
				return nil, err
			}
			f.placements = append(f.placements, placement{workload: w, file: file, ours: ours})
		}
	}
	if wanted.MatchString(string(workloads.Suite)) {
		folder, err := workloads.Suite.Write(dir)
		if err != nil {
			return nil, err
		}
		if f.coldStart, err = timeProcess(coldStarts, "run", folder+"/case0.yaml"); err != nil {
			return nil, err
		}
		if f.suite, err = timeProcess(*runs, "run", folder); err != nil {
			return nil, err
		}
	}
	// kube-scheduler comes last: a child's peak memory reads no lower than its parent's.
	for i := 0; i < len(f.placements) && *samples > 0; i++ {
		p := &f.placements[i]
		log.Printf("timing kube-scheduler on %s", p.workload)
		var err error
		if p.theirs, err = timeScheduler(p.file, float64(*samples)/float64(p.workload.Pods())); err != nil {
			return nil, fmt.Errorf("%s: %w", p.workload, err)
		}
	}
	return f, nil
}

func replaceTables(file, tables string) error {
	const begin, end = "<!-- bench -->\n", "<!-- /bench -->\n"
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	before, rest, _ := bytes.Cut(text, []byte(begin))
	_, after, found := bytes.Cut(rest, []byte(end))
	if !found {
		return fmt.Errorf("%s has no lines %q and %q", file, begin, end)
	}
	return os.WriteFile(file, fmt.Appendf(nil, "%s%s%s%s%s", before, begin, tables, end, after), 0o644)
}
