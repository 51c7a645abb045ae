package choose_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/proptest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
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
	if _, tooFew := errors.AsType[*choose.TooFewError](err); err != nil && !tooFew {
		s.Fatalf("plan: %v", err)
	}
	needsOffering := s.object.wiring.offering || s.object.kind == capacity.NodeGroupKind
	if err != nil || len(result.Types) == 0 || (result.Selected == nil && needsOffering) {
		return false
	}
	if names := keepTypeNames(result); (len(names) > s.request.Limit && s.request.Limit > 0) || len(lo.Uniq(names)) < len(names) {
		s.Fatalf("the list is %v, with limit %d", names, s.request.Limit)
	}
	s.seen[string(result.Held.Status)]++
	s.accept(result)
	return true
}

func (s *keepStory) accept(result *choose.Result) {
	s.applied = s.inputs(result, s.object.wiring)
	s.apply(result, s.object.wiring)
	s.Logf("applied (%s): %+v", result.Held.Status, s.applied)
}

func (s *keepStory) mustPlan() *choose.Result {
	result, err := s.plan()
	if err != nil {
		s.Fatalf("a plan after an apply failed: %v", err)
	}
	return result
}

// expectEmpty checks that a plan changes nothing, and does not claim to.
func (s *keepStory) expectEmpty(result *choose.Result) {
	if diff := cmp.Diff(s.applied, s.inputs(result, s.object.wiring)); diff != "" {
		s.Fatalf("the plan is not empty (-applied +planned):\n%s\n%v", diff, result.Warnings)
	}
	announced := slices.ContainsFunc(result.Warnings, func(w capacity.Warning) bool { return w.Kind == wording.ChoiceChanged })
	if result.Held.Status != choose.Kept || announced {
		s.Fatalf("an empty plan is %s, with warnings %v", result.Held.Status, result.Warnings)
	}
}

// displaced reports the law's one exception: a reservation takes over from a template's on-demand choice.
func (s *keepStory) displaced(result *choose.Result) bool {
	return s.object.kind == capacity.LaunchTemplateKind && s.applied.Market == "" && s.applied.Reservation == "" &&
		result.Held.Status == choose.Switched && result.Selected.Reservation != nil
}

// keepStories runs a story for each kind of object. Most must get as far as an apply, and some must meet each wanted status.
func keepStories(t *testing.T, wanted choose.Status, tell func(*keepStory)) {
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
			if seen[string(choose.New)]*3 < seen["stories"]*2 || seen[string(wanted)]*10 < seen["stories"] {
				t.Errorf("too few stories get anywhere: %v", seen)
			}
		})
	}
}

func TestKeepLaw_noMarketMovesAnAppliedChoice(t *testing.T) {
	keepStories(t, choose.Repaired, func(s *keepStory) {
		for range 3 {
			s.expectEmpty(s.mustPlan())
			for range 4 {
				s.moveMarket()
				s.keep.OnRepair = keepPick(s.keepDice, "on_repair", query.OnRepairs.Words...)
				if result := s.mustPlan(); s.displaced(result) {
					s.accept(result)
				}
				s.expectEmpty(s.mustPlan())
			}
			s.keep.OnRepair = query.ApplyRepair
			if s.edit(); !s.deploy() {
				return
			}
		}
		s.expectEmpty(s.mustPlan())
	})
}

func TestKeepLaw_aWithheldRepairChangesNothing(t *testing.T) {
	keepStories(t, choose.Kept, func(s *keepStory) {
		s.keep.OnRepair = query.WarnOfRepair
		s.exclude(keepPick(s.keepDice, "excluded", s.deployed.InstanceTypes...))
		s.expectEmpty(s.mustPlan())
		s.seen[string(choose.Kept)]++
	})
}

func TestKeepLaw_switchesSettleInOneApply(t *testing.T) {
	keepStories(t, choose.Switched, func(s *keepStory) {
		for range 4 {
			held := s.keep
			held.SwitchOnShortage, held.Reselect = !s.oneIn(3, "no switch_on_shortage"), s.oneIn(6, "reselect")
			held.SwitchAtSavingsPercent = keepNumber(keepPick[int64](s.keepDice, "threshold", 5, 30, 0, 100))
			held.SwitchAtSavingsPercent.Valid = !s.oneIn(3, "no threshold")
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
