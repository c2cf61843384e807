// Command generate writes the inputs of the benchmarks into a folder.
package main

import (
	"flag"
	"log"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/testing/workloads"
)

func main() {
	nodes := flag.Int("jobs", 0, "write the jobs on a cluster of so many nodes, in place of the other workloads")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: generate [-jobs NODES] FOLDER")
	}
	if *nodes > 0 {
		if err := workloads.WriteJobs(flag.Arg(0), *nodes); err != nil {
			log.Fatal(err)
		}
		return
	}
	for _, w := range append(slices.Clone(workloads.Placement), workloads.Suite) {
		if _, err := w.Write(flag.Arg(0)); err != nil {
			log.Fatal(err)
		}
	}
}
