package advice

import (
	"fmt"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/dra"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// forDeviceReferences is about a claim, a template or a class that a pod needs and the cluster lacks. It may be empty.
func forDeviceReferences(st *cluster.State, p *cluster.Pod) string {
	keys := dra.ClaimKeys(p.Template.Namespace, &p.Template.Pod.Spec)
	if len(keys) == 0 || !dra.Described(st) {
		return ""
	}
	for _, key := range keys {
		o := st.Object(key)
		if o == nil {
			return fmt.Sprintf("add the %s %s to the namespace %s%s", key.Kind, key.Name, key.Namespace, nearObject(st, key))
		}
		for _, class := range dra.ClassKeys(o) {
			if st.Object(class) == nil {
				return fmt.Sprintf("add the DeviceClass %s, which the %s %s names%s", class.Name, key.Kind, key.Name, nearObject(st, class))
			}
		}
	}
	return ""
}

func nearObject(st *cluster.State, missing api.Key) string {
	var names []string
	for _, o := range st.ObjectsIn(missing.GroupKind(), missing.Namespace) {
		names = append(names, o.Name)
	}
	return diag.Suggest(missing.Name, names)
}

func (a attempt) devices(reason string) (all []obstacle) {
	st := a.w.State
	if _, failure, found := strings.Cut(reason, "CEL runtime error: "); found {
		return one(costHopeless, "correct the device selector: %s", failure)
	}
	if reason != dra.ReasonNoDevices {
		return nil
	}
	claims, _ := dra.ClaimsOf(st, a.pod)
	inventory := dra.NewInventory(st)
	for _, claim := range claims {
		if claim.Status.Allocation != nil {
			continue
		}
		for _, request := range claim.Spec.Devices.Requests {
			all = append(all, deviceShortage(claim.Entry, inventory.SupplyFor(st, request, a.nodeID))...)
		}
	}
	return all
}

func deviceShortage(claim string, s dra.Supply) []obstacle {
	request, missing := claim+"/"+s.Request, float64(s.Wanted-s.Free)/float64(s.Wanted)
	switch {
	case s.Matching == 0:
		return one(costLabel, "change the request %s, which no device of the class %s there meets", request, s.Class)
	case s.Free == s.Wanted:
		return nil
	case s.Matching == s.Wanted:
		return one(costShortage+missing, "free %s of the class %s there", words.Count(int(s.Wanted-s.Free), "device"), s.Class)
	case s.Free == 0:
		return one(costNodeTooSmall+missing, "give the node %s of the class %s", words.Count(int(s.Wanted), "more device"), s.Class)
	default:
		return one(costNodeTooSmall+missing, "lower the count of the request %s to %d (or use nodes with more devices of the class %s)", request, s.Free, s.Class)
	}
}
