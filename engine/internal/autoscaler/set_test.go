package autoscaler

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

type fakeHost struct {
	Host
	st    *cluster.State
	loops []loop.Loop
	log   []string
}

func (h *fakeHost) State() *cluster.State { return h.st }
func (h *fakeHost) Loops() []loop.Loop    { return h.loops }

// poller runs every 10s while it is awake, and changes the cluster the first few times.
type poller struct {
	Loop
	host    *fakeHost
	name    string
	due     time.Duration
	changes int
}

func (*poller) Passes() int64              { return 1 }
func (p *poller) NextTimer() time.Duration { return p.due }
func (p *poller) Wake(from time.Duration)  { p.due = min(p.due, RoundUp(from, 10*time.Second)) }

func (p *poller) Sync(choice.Chooser) bool {
	p.host.log = append(p.host.log, fmt.Sprint(p.name, " ", p.host.st.Now))
	p.due = cluster.Never
	p.changes--
	return p.changes >= 0
}

func TestAChangeWakesLaterLoopsAtOnceAndEarlierOnesAtTheirNextPeriod(t *testing.T) {
	host := &fakeHost{st: cluster.New()}
	host.loops = []loop.Loop{
		&poller{host: host, name: "first", due: cluster.Never},
		&poller{host: host, name: "second", due: 0, changes: 1},
		&poller{host: host, name: "third", due: cluster.Never},
	}
	set := Set{}.In(host)
	for set.NextTimer() != cluster.Never {
		host.st.Now = set.NextTimer()
		set.Tick(choice.First{})
	}
	if want := []string{"second 0s", "third 0s", "first 10s", "second 10s"}; !slices.Equal(host.log, want) {
		t.Errorf("got %q, want %q", host.log, want)
	}
}

func TestRoundUp(t *testing.T) {
	for from, want := range map[time.Duration]time.Duration{-5: 0, 0: 0, 1: 10, 10: 10, 11: 20, cluster.Never - 3: cluster.Never} {
		if got := RoundUp(from, 10); got != want {
			t.Errorf("%d rounds up to %d, want %d", from, got, want)
		}
	}
}
