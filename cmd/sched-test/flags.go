package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/schedtest/sched-test/engine"
)

// parsedFlag is a flag that is checked as the command line is read.
type parsedFlag struct {
	placeholder, text string
	parse             func(string) error
	// all has each text that it was given.
	all []string
}

func (f *parsedFlag) String() string { return f.text }
func (f *parsedFlag) Type() string   { return f.placeholder }

// Set refuses an empty value: it is most often a variable that a script forgot to set.
func (f *parsedFlag) Set(text string) error {
	if text == "" {
		return errors.New("it is empty")
	}
	f.text, f.all = text, append(f.all, text)
	return f.parse(text)
}

var shorthands = map[string]string{"namespace": "n"}

func addFlag(cmd *cobra.Command, name, placeholder, usage string, parse func(string) error) {
	cmd.Flags().VarP(&parsedFlag{placeholder: placeholder, parse: parse}, name, shorthands[name], usage)
}

func addTextFlag(cmd *cobra.Command, value *string, name, placeholder, usage string) {
	addFlag(cmd, name, placeholder, usage, func(text string) error {
		*value = text
		return nil
	})
}

// addListFlag adds a flag that takes one value, commas and all, and may repeat.
func addListFlag(cmd *cobra.Command, list *[]string, name, placeholder, usage string) {
	addFlag(cmd, name, placeholder, usage+"; may repeat", func(text string) error {
		*list = append(*list, text)
		return nil
	})
}

// addChoiceFlag adds a flag that takes one of a few words. Its default is the value's present one.
func addChoiceFlag[T ~string](cmd *cobra.Command, value *T, name, placeholder, usage string, choices ...T) {
	flag := &parsedFlag{placeholder: placeholder, text: string(*value), parse: func(text string) error {
		*value = T(text)
		return oneOf(*value, choices)
	}}
	cmd.Flags().Var(flag, name, usage)
	completeWith(cmd, name, words(choices))
}

func completeWith(cmd *cobra.Command, flag string, choices []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

func oneOf[T ~string](value T, choices []T) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("want one of %s", strings.Join(words(choices), ", "))
	}
	return nil
}

func words[T ~string](choices []T) []string {
	texts := make([]string, len(choices))
	for i, choice := range choices {
		texts[i] = string(choice)
	}
	return texts
}

func wholeNumber(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return 0, errors.New("want a whole number, 0 or more")
	}
	return n, nil
}

func addReplayFlag(cmd *cobra.Command, options *engine.Options) {
	addTextFlag(cmd, &options.Replay, "replay", "TOKEN", "repeat the picks of a counterexample")
}

// addSearchFlags adds the flags that steer the search of ties and races.
func addSearchFlags(cmd *cobra.Command, options *engine.Options) {
	options.Ties = engine.TiesSearch
	addChoiceFlag(cmd, &options.Ties, "ties", "MODE", "search: try other tie-breaks; first: take the first by name; prove: fail a sampled pass",
		engine.TiesSearch, engine.TiesFirst, engine.TiesProve)
	addChoiceFlag(cmd, &options.Races, "races", "LEVEL", "what a failure that needs a race does: deny, warn or off",
		engine.RacesDeny, engine.RacesWarn, engine.RacesOff)
	addFlag(cmd, "budget", "N", "bound each search, in units of work", func(text string) error {
		budget, err := wholeNumber(text)
		options.Budget = max(budget, 1) // to the engine, 0 is the default budget
		return err
	})
	addReplayFlag(cmd, options)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if options.Replay != "" && options.Ties == engine.TiesProve {
			return usageError(cmd, "--replay makes one run, so it cannot go with --ties prove")
		}
		if options.Ties == engine.TiesFirst && options.Races != "" && options.Races != engine.RacesOff {
			return usageError(cmd, "--ties first makes one run, so it cannot go with --races "+string(options.Races))
		}
		return nil
	}
}
