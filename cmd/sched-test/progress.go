package main

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schedtest/sched-test/engine"
)

const (
	progressInterval = 250 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

// showProgress keeps a line of status on standard error, if that is a terminal, until stop is called.
// Quick work never shows it.
func showProgress(status func() string) (stop func()) {
	if !isTerminal(stderr) {
		return func() {}
	}
	w, _ := console(stderr)
	return drawProgress(w, status)
}

// showSearchProgress is showProgress, with what the search last told the options that it gives.
func showSearchProgress(options engine.Options, status func() string) (_ engine.Options, stop func()) {
	var latest atomic.Value
	if latest.Store(""); isTerminal(stderr) {
		options.OnProgress = func(search string) { latest.Store("; " + search) }
	}
	return options, showProgress(func() string { return fmt.Sprint(status(), latest.Load()) })
}

func drawProgress(w io.Writer, status func() string) (stop func()) {
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		start, erase := time.Now(), ""
		for {
			select {
			case <-done:
				fmt.Fprint(w, erase)
				return
			case <-time.After(progressInterval):
				erase = eraseLine
				fmt.Fprintf(w, "%s%s, %s", erase, status(), time.Since(start).Truncate(time.Second))
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
	}
}
