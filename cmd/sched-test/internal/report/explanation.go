package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/schedtest/sched-test/engine"
)

// Explanation is one scheduling attempt, as text or JSON.
type Explanation engine.Explanation

// Write writes the explanation.
func (e Explanation) Write(w io.Writer, format Format, colored bool) error {
	if format == JSON {
		return encodeJSON(w, e.withoutNulls())
	}
	var feasible, refused []engine.NodeVerdict
	for _, node := range e.Nodes {
		if node.Feasible {
			feasible = append(feasible, node)
		} else {
			refused = append(refused, node)
		}
	}
	slices.SortStableFunc(feasible, func(a, b engine.NodeVerdict) int { return cmp.Compare(b.Total, a.Total) })

	p := &printer{colored: colored}
	if e.Node == "" {
		p.line(bold(e.Pod), plain(" "), red("has no node"))
	} else {
		p.line(bold(e.Pod), plain(" goes to "), green(e.Node))
	}
	if e.Message != "" {
		p.line(plain(e.Message))
	}
	for _, why := range e.Why {
		p.line(plain(why))
	}
	if len(e.Victims) > 0 {
		p.line(yellow("It preempts "), plain(strings.Join(e.Victims, ", ")))
	}
	for _, node := range feasible {
		if node.Name == e.Node && len(node.Devices) > 0 {
			p.line(plain("It gets "), plain(strings.Join(node.Devices, ", ")))
		}
	}
	if len(feasible) > 0 {
		p.line()
		e.printScores(p, feasible)
	}
	if len(refused) > 0 {
		rows := [][]span{{bold("NODE"), bold("REFUSED BY"), bold("REASON")}}
		for _, node := range refused {
			rows = append(rows, []span{plain(node.Name), red(node.Filter), plain(strings.Join(node.Reasons, "; "))})
		}
		p.line()
		p.table(rows)
	}
	return p.flush(w)
}

// printScores takes the nodes best first.
func (e Explanation) printScores(p *printer, nodes []engine.NodeVerdict) {
	scored := map[string]int64{}
	tied := 0
	for _, node := range nodes {
		maps.Copy(scored, node.Scores)
		if node.Total == nodes[0].Total {
			tied++
		}
	}
	plugins := slices.Sorted(maps.Keys(scored))
	rows := [][]span{{bold("NODE"), bold("VERDICT"), bold("TOTAL")}}
	for _, plugin := range plugins {
		rows[0] = append(rows[0], bold(plugin))
	}
	for i, node := range nodes {
		verdict := plain("fits")
		if node.Name == e.Node {
			verdict = green("chosen")
		} else if i < tied && tied > 1 {
			verdict = yellow("tied")
		}
		row := []span{plain(node.Name), verdict, plain(strconv.FormatInt(node.Total, 10))}
		for _, plugin := range plugins {
			row = append(row, plain(strconv.FormatInt(node.Scores[plugin], 10)))
		}
		rows = append(rows, row)
	}
	p.table(rows)
	if tied > 1 {
		p.line(faint(fmt.Sprintf("%d nodes tie at %d: Kubernetes may take any of them.", tied, nodes[0].Total)))
	}
}

func (e Explanation) withoutNulls() Explanation {
	e.Victims, e.Nodes = orEmpty(e.Victims), orEmpty(slices.Clone(e.Nodes))
	for i := range e.Nodes {
		node := &e.Nodes[i]
		node.Reasons = orEmpty(node.Reasons)
		if node.Scores == nil {
			node.Scores = map[string]int64{}
		}
	}
	return e
}
