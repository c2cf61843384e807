package scheduler

const messageGated = "Scheduling is blocked due to non-empty scheduling gates"

var schedulingGatesPlugin = registration{name: "SchedulingGates", extends: atPreEnqueue, factory: factoryFunc(newSchedulingGates)}

// schedulingGates keeps a pod that has gates out of the queue (schedulinggates/scheduling_gates.go, PreEnqueue).
type schedulingGates struct{}

func newSchedulingGates(f *framework) extensions {
	if len(f.template.Pod.Spec.SchedulingGates) == 0 {
		return extensions{}
	}
	return extensions{preEnqueue: schedulingGates{}}
}

func (schedulingGates) PreEnqueue() string { return messageGated }
