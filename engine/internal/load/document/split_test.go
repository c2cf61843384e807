package document

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

var lists = map[string]string{
	"kubectl":  "apiVersion: v1\nitems:\n- n: 1\n  text: |\n    - not an item\n\n    ---\n# note\n- n: 2\n  l:\n  - x\n-\n  n: 3\nkind: List\n---\nitems:\n- n: 4\n",
	"indented": "kind: PodList\r\nitems: # all\r\n\r\n  - n: 1\r\n    l:\r\n      - x\r\n  - {n: 2}\r\n",
	"anchors":  "kind: List\nitems:\n- n: 1\n- n: 2\n  l: &id001\n  - x\n- n: 3\n  l: *id001\n",
	"JSON":     "{\n    \"a\": {\"items\": [1]},\n    \"items\": [\n        {\"n\": \"]}\\\"\\\\\"},\n        {\"n\": [{}]}\n    ],\n    \"kind\": \"List\"\n}\n{\"items\":[{\"n\":3}]}\n---\nitems:\n- n: 4\n",
	"one line": `{"kind":"List","items":[` + strings.Repeat(`{"n":"é"},`, 20) + `{"n":0}]}`,
}

func readEach(s *Stream, each func(Document)) diag.List {
	keep := func(docs *[]Document, d Document) bool {
		*docs = append(*docs, d)
		return true
	}
	return Read(s, keep, func(docs []Document) bool {
		for _, d := range docs {
			each(d)
		}
		return true
	})
}

// items lists a stream's items with their lines, whether they came alone or in their List.
func items(t *testing.T, s *Stream) (all []string, alone int) {
	t.Helper()
	errs := readEach(s, func(d Document) {
		found := d.Get("items").Each()
		if d.List() != nil {
			found, alone = []*Node{d.Node}, alone+1
		}
		for _, item := range found {
			all = append(all, fmt.Sprintf("%d: %s", item.Pos().Line, item.JSON()))
		}
	})
	if len(errs) > 0 {
		t.Error(errs)
	}
	return all, alone
}

func TestSplittingChangesNoItem(t *testing.T) {
	for name, text := range lists {
		want, _ := items(t, FromText([]byte(text), "f"))
		split := 0
		for large := 24; large < len(text)+2; large++ {
			s := FromReader(iotest.OneByteReader(strings.NewReader(text)), "f")
			s.large = large
			got, alone := items(t, s)
			if split += alone; !slices.Equal(got, want) {
				t.Fatalf("%s, split from %d bytes:\n got %q\nwant %q", name, large, got, want)
			}
		}
		if split == 0 {
			t.Errorf("%s was never split", name)
		}
	}
}

func TestBatchesKeepTheOrder(t *testing.T) {
	const count = 5000
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "---\n{\"n\":%d,\"pad\":%q}\n", i, strings.Repeat("x", 500))
	}
	docs, errs := Parse([]byte(text.String()), "f")
	if len(docs) != count || len(errs) > 0 {
		t.Fatalf("%d documents, %v", len(docs), errs)
	}
	for i, doc := range docs {
		if n, _ := doc.Get("n").Int(); int(n) != i || doc.Pos().Line != 2*i+2 {
			t.Fatalf("document %d is %d, at %v", i, n, doc.Pos())
		}
	}
}

func TestDumpCutShortIsAnError(t *testing.T) {
	text := lists["one line"]
	for end := 1; end < len(text); end++ {
		s := FromReader(strings.NewReader(text[:end]), "f.json")
		s.large = 32
		if errs := readEach(s, func(Document) {}); len(errs) == 0 {
			t.Errorf("no error in %s", text[:end])
		}
	}
}

func TestKeptTreesOutlastTheOthers(t *testing.T) {
	var text strings.Builder
	var want []string
	for i := range 3000 {
		doc := fmt.Sprintf(`{"keep":%t,"n":[%s%d]}`, i%7 < 2, strings.Repeat(`{"a":[]},`, i%90), i)
		if text.WriteString("---\n" + doc + "\n"); i%7 < 2 {
			want = append(want, doc)
		}
	}
	var kept []*Node
	errs := Read(FromText([]byte(text.String()), "f"), func(docs *[]*Node, d Document) bool {
		keep := d.Get("keep").IsTrue()
		if keep {
			*docs = append(*docs, d.Node)
		}
		return keep
	}, func(docs []*Node) bool {
		kept = append(kept, docs...)
		return true
	})
	if len(errs) > 0 || !slices.EqualFunc(kept, want, func(n *Node, doc string) bool { return string(n.JSON()) == doc }) {
		t.Errorf("of %d trees, some have changed; errors: %v", len(kept), errs)
	}
}
