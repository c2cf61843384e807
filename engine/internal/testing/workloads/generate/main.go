// Command generate writes the scenarios of the benchmarks into a folder.
package main

import (
	"log"
	"os"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/testing/workloads"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FOLDER")
	}
	for _, w := range append(slices.Clone(workloads.Placement), workloads.Suite) {
		if _, err := w.Write(os.Args[1]); err != nil {
			log.Fatal(err)
		}
	}
}
