package policy

import (
	"context"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/policy/input"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// pass applies the rules to one settled step.
type pass struct {
	*Evaluator
	ctx   context.Context
	world *sim.World
	input *input.Step
	found []rankedViolation
	errs  diag.List
	// probing has the evaluations that wait for a what-if probe, and probed is set once those are made.
	probing []probingTask
	probed  int
	// inCluster names what `unsimulated` finds outside the manifests under test.
	inCluster []string
}

// rankedViolation sorts by topic, then by what it is about, and then by the order of rules.
type rankedViolation struct {
	*Violation
	rank [5]int
}

// output is the deny or the warn of a rule, at the level that the scenario gives it.
type output struct {
	rule   *rule
	isDeny bool
	// denies means that its findings fail the scenario, and decisive that they can change the verdict.
	denies, decisive bool
	// order is its place among the outputs of a pass.
	order int
	// steps is what it has spent.
	steps int
	errs  diag.List
}

func (o *output) query() *query {
	if o.isDeny {
		return o.rule.code().deny
	}
	return o.rule.code().warn
}

func (p *pass) run(onlyDecisive bool) {
	outputs := make([]output, 0, 2*len(p.set.rules)+len(p.rules))
	for _, r := range p.rules {
		level, expected := p.levels[r.name], p.expects(p.world.Step, r.name)
		for _, isDeny := range []bool{true, false} {
			denies := level == levelDeny || level == "" && isDeny
			o := output{rule: r, isDeny: isDeny, denies: denies, decisive: denies || expected, order: len(outputs)}
			if (o.decisive || !onlyDecisive) && r.defines(isDeny) {
				outputs = append(outputs, o)
			}
		}
	}
	byKind := make([][]*output, len(input.KindNames))
	for i := range outputs {
		switch o := &outputs[i]; {
		case len(o.rule.forEach) > 0:
			for _, kind := range o.rule.forEach {
				byKind[kind] = append(byKind[kind], o)
			}
		case o.rule.code().conftest != nil:
			p.onManifests(o)
		default:
			p.onCluster(o)
		}
	}
	for kind, outputs := range byKind {
		p.onEach(input.Kind(kind), outputs)
	}
	p.runProbes()
	for i := range outputs {
		p.errs = append(p.errs, outputs[i].errs...)
	}
	if p.inCluster = slices.Compact(p.inCluster); len(p.inCluster) > 0 {
		p.note("the cluster holds what is not simulated: " + words.Some(p.inCluster, linesOfDetail))
	}
}

func (p *pass) violations() (all []Violation) {
	slices.SortStableFunc(p.found, func(a, b rankedViolation) int { return slices.Compare(a.rank[:], b.rank[:]) })
	said, all := make(map[[3]string]bool, len(p.found)), slices.Grow(all, len(p.found))
	for _, v := range p.found {
		// Two fields of one object, or two nodes of one pool, often have the same fault.
		if key := [3]string{v.Rule, v.Object, v.Message}; !v.Anonymous || !said[key] {
			said[key], all = true, append(all, *v.Violation)
		}
	}
	return all
}

func (p *pass) stepLimit() int {
	return ruleSteps + stepsPerObject*(p.world.State.PodCount()+p.world.State.NodeCount())
}

func (p *pass) onCluster(o *output) {
	q := o.query()
	value, spent, err := q.evaluateGuarded(p.ctx, p.input.Cluster(o.rule.code().reads.has), p.stepLimit())
	p.work += workPerEvaluation + workPerStep*int64(spent)
	var reports []report
	if err == nil {
		reports, err = q.reports(value)
	}
	if err != nil {
		o.errs = append(o.errs, err)
	}
	for _, r := range reports {
		p.add(o, r, p.input.Find(r.object), [4]int{o.rule.topic})
	}
}

// coversLive is false if, in a check, findings about the cluster's own objects would be dropped.
func (p *pass) coversLive(o *output) bool {
	return !p.options.OnlyUnderTest || o.denies && !o.rule.builtin
}

// task is one evaluation of a rule with for_each.
type task struct {
	*output
	item  *input.Item
	kind  input.Kind
	index int
}

func (t task) subject() input.Subject { return t.item.Subject(t.rule.code().reads.has) }

// onEach applies all rules to one item before the next, while it is in the processor's cache.
func (p *pass) onEach(kind input.Kind, outputs []*output) {
	if len(outputs) == 0 {
		return
	}
	items := p.input.Items(kind)
	for i := range items {
		for _, o := range outputs {
			if t := (task{o, &items[i], kind, i}); !t.item.Live || p.coversLive(o) || o.rule.name == Unsimulated {
				if probe := p.perform(t); probe != nil {
					p.awaitProbe(t, probe)
				}
			}
		}
	}
}

// perform adds a task's findings, unless it must wait for the probe that it returns.
func (p *pass) perform(t task) *input.Probe {
	in := t.item.Open(t.decisive)
	if t.steps < 0 || !t.rule.needsMet(in) {
		return t.item.WantedProbe()
	}
	r, err := p.resultFor(t, in)
	if probe := t.item.WantedProbe(); probe != nil {
		return probe
	}
	if err == nil && !t.rule.builtin {
		p.work += workPerStep * int64(r.steps)
		if t.steps += r.steps; t.steps > p.stepLimit() {
			err = t.query().overLimit(p.stepLimit())
		}
	}
	if err != nil {
		// One error is enough of a rule that would fail for every item.
		t.errs, t.steps = append(t.errs, err), -1
		return nil
	}
	for _, found := range r.reports {
		about := t.subject()
		if found.object != nil {
			about = p.input.Find(found.object)
		}
		p.add(t.output, found, about, [4]int{t.rule.topic, p.probed, int(t.kind), t.index})
	}
	return nil
}

func (p *pass) resultFor(t task, in input.Value) (*result, *diag.Error) {
	q := t.query()
	if known := q.results.find(in); known != nil {
		return known, nil
	}
	lazy, evaluate := &lazyInput{root: in}, q.evaluateGuarded
	if t.rule.builtin {
		evaluate = q.evaluate
	}
	value, spent, err := evaluate(p.ctx, lazy.at(t.rule.code().reads), p.stepLimit())
	if err != nil {
		return nil, err
	}
	r := &result{steps: spent}
	if r.reports, err = q.reports(value); err == nil {
		q.results.add(lazy.reads, r)
	}
	return r, err
}

func (p *pass) add(o *output, r report, about input.Subject, rank [4]int) {
	name, code := o.rule.name, o.rule.code()
	if about.Ignores(name) {
		return
	}
	if key, known := about.Key(); known && name == Unsimulated && p.options.Edited[key] != nil {
		about.Live = false
	}
	if about.Live && !p.coversLive(o) {
		if name == Unsimulated {
			p.inCluster = append(p.inCluster, p.nameUnsimulated(about, r))
		}
		return
	}
	v := Violation{
		Rule: name, Message: r.message, Object: about.String(), Step: p.input.Name(), Why: slices.Clip(r.why), Fix: code.fix,
		Deny: o.denies, Builtin: o.rule.builtin, Anonymous: len(o.rule.forEach) > 0, Live: about.Live, Place: about.At(r.field).Place,
	}
	if v.Start.File == "" && !v.Builtin && code.conftest == nil {
		v.Place = input.Place{Start: o.query().pos}
	}
	if code.description != "" && !v.Builtin {
		v.Why = append(v.Why, code.description)
	}
	p.found = cluster.AppendDoubling(p.found, rankedViolation{&v, [5]int(append(rank[:], o.order))})
}

// nameUnsimulated adds the cause for a NodePool or a node class that is simulated in part, since every verdict rests on their nodes.
func (p *pass) nameUnsimulated(about input.Subject, r report) string {
	if key, known := about.Key(); known {
		if o := p.world.State.Object(key); o != nil && p.world.Karpenter().Simulates(o) {
			return about.String() + " (" + r.message + ")"
		}
	}
	return about.String()
}
