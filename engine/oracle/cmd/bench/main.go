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
	"path/filepath"
	"regexp"
)

var (
	binary  = flag.String("binary", "", "the sched-test to time (default: build one)")
	only    = flag.String("only", "", "time only the workloads that match this regular expression")
	runs    = flag.Int("runs", 3, "runs of sched-test on each workload, of which the median counts")
	samples = flag.Int("samples", 100, "how many of kube-scheduler's cycles to time on each workload; 0 leaves it out")
	page    = flag.String("write", "", "also put the tables between the bench markers of this Markdown file")
	keep    = flag.String("keep", "", "write the workloads to this folder, and leave them there")
)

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
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	if *binary == "" {
		*binary, err = build(dir)
	} else {
		*binary, err = filepath.Abs(*binary)
	}
	if err != nil {
		return err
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
