package selection_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
)

// keepStory is a world that is planned and applied again and again.
type keepStory struct {
	keepDice
	applied keepInputs
	// seen counts what happened over all stories, to show that they are not empty.
	seen map[string]int
}

// deploy plans and applies, and reports false if there is no answer to apply.
func (s *keepStory) deploy() bool {
	result, err := s.plan()
	if _, tooFew := errors.AsType[*selection.TooFewError](err); err != nil && !tooFew {
		s.Fatalf("plan: %v", err)
	}
	needsOffering := s.object.wiring.offering || s.object.kind == selection.KeepNodeGroup
	if err != nil || len(result.Types) == 0 || (result.Selected == nil && needsOffering) {
		return false
	}
	if names := keepTypeNames(result); len(names) > s.request.Limit || len(lo.Uniq(names)) < len(names) {
		s.Fatalf("the list is %v, with limit %d", names, s.request.Limit)
	}
	s.seen[string(result.KeepStatus)]++
	s.accept(result)
	return true
}

func (s *keepStory) accept(result *selection.Result) {
	s.applied = s.inputs(result, s.object.wiring)
	s.apply(result, s.object.wiring)
	s.Logf("applied (%s): %+v", result.KeepStatus, s.applied)
}

func (s *keepStory) mustPlan() *selection.Result {
	result, err := s.plan()
	if err != nil {
		s.Fatalf("a plan after an apply failed: %v", err)
	}
	return result
}

// expectEmpty checks that a plan changes nothing, and does not claim to.
func (s *keepStory) expectEmpty(result *selection.Result) {
	if diff := cmp.Diff(s.applied, s.inputs(result, s.object.wiring)); diff != "" {
		s.Fatalf("the plan is not empty (-applied +planned):\n%s\n%v", diff, result.Warnings)
	}
	announced := slices.ContainsFunc(result.Warnings, func(w selection.Warning) bool { return strings.HasPrefix(w.Summary, "The held choice was") })
	if result.KeepStatus != selection.Kept || announced {
		s.Fatalf("an empty plan is %s, with warnings %v", result.KeepStatus, result.Warnings)
	}
}

// displaced reports the law's one exception: a reservation takes over from a template's on-demand choice.
func (s *keepStory) displaced(result *selection.Result) bool {
	return s.object.kind == selection.KeepLaunchTemplate && s.applied.Market == "" && s.applied.Reservation == "" &&
		result.KeepStatus == selection.Switched && result.Selected.Reservation != nil
}

// keepStories runs a story for each kind of object. Most must get as far as an apply, and some must meet each wanted status.
func keepStories(t *testing.T, wanted selection.KeepStatus, tell func(*keepStory)) {
	t.Helper()
	for name, object := range keepObjects {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			seen := map[string]int{}
			proptest.Check(t, func(t *rapid.T) {
				seen["stories"]++
				if s := (&keepStory{keepDice: keepGenerate(t, object), seen: seen}); s.deploy() {
					tell(s)
				}
			})
			t.Log(seen)
			if seen[string(selection.New)]*3 < seen["stories"]*2 || seen[string(wanted)]*10 < seen["stories"] {
				t.Errorf("too few stories get anywhere: %v", seen)
			}
		})
	}
}

func TestKeepLaw_noMarketMovesAnAppliedChoice(t *testing.T) {
	keepStories(t, selection.Repaired, func(s *keepStory) {
		for range 3 {
			s.expectEmpty(s.mustPlan())
			for range 4 {
				s.moveMarket()
				if result := s.mustPlan(); s.displaced(result) {
					s.accept(result)
				}
				s.expectEmpty(s.mustPlan())
			}
			if s.edit(); !s.deploy() {
				return
			}
		}
		s.expectEmpty(s.mustPlan())
	})
}

func TestKeepLaw_switchesSettleInOneApply(t *testing.T) {
	keepStories(t, selection.Switched, func(s *keepStory) {
		for range 4 {
			keep := s.request.Keep
			keep.SwitchOnShortage, keep.Reselect = !s.oneIn(3, "no switch_on_shortage"), s.oneIn(6, "reselect")
			keep.SwitchAtSavingsPercent = keepNumber(keepPick[int64](s.keepDice, "threshold", 5, 30, 0, 100))
			keep.SwitchAtSavingsPercent.Valid = !s.oneIn(3, "no threshold")
			for range s.between("moves", 1, 4) {
				s.moveMarket()
			}
			if s.oneIn(4, "edited") {
				s.edit()
			}
			if !s.deploy() {
				return
			}
			s.expectEmpty(s.mustPlan())
		}
	})
}
