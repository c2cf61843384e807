package policy

import (
	"strings"
	"sync"

	"github.com/schedtest/sched-test/rego"
)

// topics are the folders of rego/rules, in the order of the report.
var topics = []string{
	"unsimulated", "references", "volumes", "what-if", "budgets", "node-labels", "selectors", "sizes", "hpas", "hpa-targets", "usage",
	"placements", "hardware", "tolerations", "node-name", "replicas", "requests",
}

// builtinFile is one Rego package.
type builtinFile struct {
	// name is the file's, less its extension.
	name, path, source string
	// topic ranks a rule's findings in a report.
	topic int
}

// ruleFiles lists the packages under schedtest.rules, by topic and name.
var ruleFiles = sync.OnceValue(func() (all []builtinFile) {
	for i, topic := range topics {
		all = append(all, readBuiltins("rules/"+topic, i)...)
	}
	return all
})

// helperFiles lists the packages under schedtest.std.
var helperFiles = sync.OnceValue(func() []builtinFile { return readBuiltins("std", 0) })

func readBuiltins(folder string, topic int) (all []builtinFile) {
	// Embedded files can always be read.
	entries, _ := rego.Files.ReadDir(folder)
	for _, entry := range entries {
		if name := strings.TrimSuffix(entry.Name(), ".rego"); !strings.HasSuffix(name, "_test") {
			path := folder + "/" + entry.Name()
			source, _ := rego.Files.ReadFile(path)
			all = append(all, builtinFile{name, path, string(source), topic})
		}
	}
	return all
}
