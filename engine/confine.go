package engine

import "github.com/schedtest/sched-test/engine/internal/load/disk"

// Confine keeps every later read of users' files, by the whole process, inside some folders. Links
// that lead out of them are not followed. Exempt paths may be read too, unless they pass through
// one of the folders. No folders lift it.
func Confine(folders, exempt []string) error {
	if err := disk.Confine(folders...); err != nil {
		return err
	}
	disk.Exempt(exempt...)
	return nil
}
