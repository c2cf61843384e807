package input

import (
	"encoding/json"

	"github.com/schedtest/sched-test/engine/internal/dra"
)

// resourceFacts is input.resource.
type resourceFacts struct {
	stored
	opaque bool
}

func (*resourceFacts) facts() table { return resourceTable }

var resourceTable = storedTable[*resourceFacts](table{
	"opaque": define(func(r *resourceFacts) bool {
		return r.opaque && !r.step.program.Expansions.Of(r.object).Applies
	}),
	"spec_fields": define((*resourceFacts).specFields),
	"unsimulated": define((*resourceFacts).unsimulated),
})

func (s *Step) listResources(add func(member, bool)) {
	for _, kind := range s.st.ObjectKinds() {
		opaque := isOpaque(kind)
		for _, o := range s.st.Objects(kind) {
			add(&resourceFacts{stored{s, o}, opaque && !o.Followed && !dra.Simulates(o) && !s.world.Autoscalers.Simulates(o)}, o.Live)
		}
	}
}

// fieldTypes says what some field of that name holds.
type fieldTypes struct {
	List   bool `json:"list"`
	Number bool `json:"number"`
}

// specFields indexes the keys at any depth of the spec.
func (r *resourceFacts) specFields() map[string]fieldTypes {
	return r.step.specFields.Get(r.object, func() map[string]fieldTypes {
		var object struct{ Spec map[string]any }
		// An object whose spec is no map has no fields to find.
		_ = json.Unmarshal(r.object.Raw, &object)
		found := map[string]fieldTypes{}
		indexFields(object.Spec, found)
		return found
	})
}

func indexFields(value any, found map[string]fieldTypes) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			indexFields(item, found)
		}
	case map[string]any:
		for key, field := range value {
			_, isList := field.([]any)
			_, isNumber := field.(float64)
			found[key] = fieldTypes{found[key].List || isList, found[key].Number || isNumber}
			indexFields(field, found)
		}
	}
}

// schedulerFacts is input.scheduler.
type schedulerFacts struct{ stored }

func (*schedulerFacts) facts() table { return schedulerTable }

var schedulerTable = table{"unsimulated": define((*schedulerFacts).unsimulated)}

func (s *Step) listScheduler(add func(member, bool)) {
	if config := s.program.Scenario.Scheduler; config != nil {
		add(&schedulerFacts{stored{s, config}}, config.Live)
	}
}

func (f *schedulerFacts) subject(func(...string) bool) Subject {
	about := ObjectSubject(f.object)
	about.kind, about.name, about.Place = "the scheduler", "", Place{Start: f.object.Pos}
	return about
}
