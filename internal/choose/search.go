package choose

import (
	"cmp"
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

// searchSteps bounds the work of one search, to about a second. Past it, the estimate is the answer.
const searchSteps = 10_000_000

// score is that of a type, or the sum over a list. Lower is better, field by field.
type score struct {
	interruptions, cost int64
	// place is in the ranking, which settles ties between equal prices.
	place int64
}

func (a score) plus(b score) score {
	return score{a.interruptions + b.interruptions, a.cost + b.cost, a.place + b.place}
}

func (a score) compare(b score) int {
	return cmp.Or(cmp.Compare(a.interruptions, b.interruptions), cmp.Compare(a.cost, b.cost), cmp.Compare(a.place, b.place))
}

// charged is the cost if each point of interruptions is charged for.
func (a score) charged(perPoint int64) int64 { return a.cost + perPoint*a.interruptions }

// search finds the list of some length with the best score, among those within a budget.
type search struct {
	*ranking
	// held is the types that the list is added to, and pool those that it is made from.
	held, pool []*candidate
	scores     map[*candidate]score
	budget     int64
	// best is the best list so far. It is always within the budget, and varied enough.
	best []*candidate
	// perPoint is the highest charge for interruptions at which the cheapest list was within the budget.
	perPoint int64
	// hopedFor is that list's interruptions, less what the rest of the budget would buy at that charge.
	hopedFor int64
	steps    int
}

func (s *search) total(list []*candidate) score {
	return lo.Reduce(list, func(sum score, c *candidate, _ int) score { return sum.plus(s.scores[c]) }, score{})
}

func (s *search) run() []*candidate {
	s.estimate()
	// Each further requirement multiplies the work, and is often met by the way. So it joins the search only once an answer has missed it.
	wanted := slices.SortedStableFunc(slices.Values(s.unmet(s.held)), func(a, b variety) int { return cmp.Compare(b.missing(), a.missing()) })
	required := lo.Slice(wanted, 0, 1)
	// The less a list may be interrupted, the fewer there are to try. So start from the estimate, and allow more until one is found.
	for margin := int64(bandWidth); s.steps <= searchSteps; {
		list := s.exact(required, min(s.hopedFor+margin, s.total(s.best).interruptions))
		switch missed := s.unmet(slices.Concat(s.held, list)); {
		case list == nil:
			margin *= 2
		case len(missed) == 0:
			return list
		default:
			required = lo.Filter(wanted, func(v variety, _ int) bool { return v.is(missed[0]) || slices.ContainsFunc(required, v.is) })
		}
	}
	return s.best
}

// estimate finds a nearly best list, against which exact can discard most others early. It charges
// for interruptions, takes the types that are then cheapest, and raises the charge until they are too dear.
func (s *search) estimate() {
	for tooHigh := s.budget; tooHigh-s.perPoint > 1+tooHigh/256; {
		charge := (s.perPoint + tooHigh) / 2
		order := slices.SortedStableFunc(slices.Values(s.pool), func(a, b *candidate) int {
			return cmp.Compare(s.scores[a].charged(charge), s.scores[b].charged(charge))
		})
		list := s.firstVaried(s.held, order, len(s.held)+len(s.best))
		if s.total(list).cost > s.budget {
			tooHigh = charge
			continue
		}
		s.perPoint, s.hopedFor = charge, max(0, (s.total(list).charged(charge)-s.budget)/charge)
		if len(list) == len(s.best) && s.total(list).compare(s.total(s.best)) < 0 && len(s.unmet(slices.Concat(s.held, list))) == 0 {
			s.best = list
		}
	}
}

// partial is a list in the making. Lists share their beginnings.
type partial struct {
	score
	last   *candidate
	before *partial
}

// exact returns the best list with at most so many interruptions, or nil. It goes through the types once, and takes or leaves each.
// Of the partial lists that have the same length and lack the same variety, it keeps those that no other beats on both interruptions and cost.
func (s *search) exact(required []variety, mostInterruptions int64) []*candidate {
	tally := s.newTally(required)
	credited, credit := s.credited(tally)
	pass := pass{
		search: s, tally: tally, credit: credit, mostInterruptions: mostInterruptions, leastCharged: leastSums(credited, len(s.best)),
		leastCost: leastSums(lo.Map(tally.types, func(c *candidate, _ int) int64 { return s.scores[c].cost }), len(s.best)),
	}
	lists := partialLists{tally.start: {{{}}}}
	for i := range tally.types {
		if lists = pass.takeOrLeave(i, lists); s.steps > searchSteps {
			return nil
		}
	}
	var list []*candidate
	for p := lo.FirstOrEmpty(lo.LastOrEmpty(lists[tally.met])); p != nil && p.last != nil; p = p.before {
		list = append(list, p.last)
	}
	return list
}

// partialLists holds partial lists by what they lack, and then by their length.
type partialLists map[lack][][]*partial

// pass is one run of exact, with the bounds by which it discards partial lists.
type pass struct {
	*search
	tally                     *tally
	leastCost, leastCharged   [][]int64
	credit, mostInterruptions int64
}

// takeOrLeave returns the partial lists that are worth going on with, once type i has been decided.
func (p pass) takeOrLeave(i int, lists partialLists) partialLists {
	next, length := partialLists{}, len(p.best)
	for _, lacking := range slices.Sorted(maps.Keys(lists)) {
		for taken := range 2 {
			after := p.tally.after(lacking, i, taken == 1)
			needed, owed := p.tally.typesNeeded(after), p.credit*int64(lo.FirstOrEmpty([]rune(after)))
			for count, partials := range lists[lacking] {
				room := length - count - taken
				if p.steps += 1 + len(partials); len(partials) == 0 || room < needed || room >= len(p.leastCost[i+1]) {
					continue
				}
				promising := p.promising(partials, lo.Ternary(taken == 1, p.tally.types[i], nil), p.leastCost[i+1][room], p.leastCharged[i+1][room]+owed)
				if len(promising) == 0 {
					continue
				}
				if next[after] == nil {
					next[after] = make([][]*partial, length+1)
				}
				next[after][count+taken] = unbeaten(next[after][count+taken], promising)
			}
		}
	}
	return next
}

// promising adds a type, unless it is nil, to each partial list. It keeps those that stay within bounds if the rest of the list costs the least that it can.
func (p pass) promising(partials []*partial, added *candidate, restCost, restCharged int64) []*partial {
	gain, mostCharged := p.scores[added], p.budget+p.perPoint*p.mostInterruptions
	return lo.FilterMap(partials, func(list *partial, _ int) (*partial, bool) {
		sum := list.plus(gain)
		if sum.interruptions > p.mostInterruptions || sum.cost+restCost > p.budget || sum.charged(p.perPoint)+restCharged > mostCharged {
			return nil, false
		}
		if added != nil {
			list = &partial{sum, added, list}
		}
		return list, true
	})
}

// unbeaten merges two sorted sets of partial lists, and drops each that costs no less than a better one.
func unbeaten(a, b []*partial) []*partial {
	merged := make([]*partial, 0, len(a)+len(b))
	for len(a)+len(b) > 0 {
		if len(a) == 0 || (len(b) > 0 && b[0].compare(a[0].score) < 0) {
			a, b = b, a
		}
		if len(merged) == 0 || a[0].cost < merged[len(merged)-1].cost {
			merged = append(merged, a[0])
		}
		a = a[1:]
	}
	return merged
}

// credited returns the charged cost of each type, less a credit for the cheapest with each value of the first requirement.
// A list owes that credit for each value that it lacks. Any credit gives a true lower bound on what the rest
// of a list costs, and the one at which just enough values are among the cheapest gives the closest.
func (s *search) credited(t *tally) (figures []int64, credit int64) {
	figures = lo.Map(t.types, func(c *candidate, _ int) int64 { return s.scores[c].charged(s.perPoint) })
	if len(t.required) == 0 || node.IsOfferingLabel(t.required[0].Key) {
		return figures, 0
	}
	isCheapest := func(_ int64, i int) bool {
		return len(t.values[i]) > 0 && t.requirementOf[t.values[i][0]] == 0 && t.lastType[t.values[i][0]] == i
	}
	cheapest, others := lo.FilterReject(figures, isCheapest)
	slices.Sort(cheapest)
	slices.Sort(others)
	if missing := t.required[0].missing(); len(s.best)-missing < len(others) {
		credit = max(0, cheapest[missing-1]-others[len(s.best)-missing])
	}
	return lo.Map(figures, func(figure int64, i int) int64 { return figure - lo.Ternary(isCheapest(figure, i), credit, 0) }), credit
}

// leastSums returns, at [i][n], the least sum of n of the figures from i on, for n up to longest.
func leastSums(figures []int64, longest int) [][]int64 {
	sums := make([][]int64, len(figures)+1)
	sums[len(figures)] = []int64{0}
	for i, own := range slices.Backward(figures) {
		later := sums[i+1]
		sums[i] = make([]int64, min(len(later), longest)+1)
		for n := 1; n < len(sums[i]); n++ {
			if sums[i][n] = own + later[n-1]; n < len(later) {
				sums[i][n] = min(sums[i][n], later[n])
			}
		}
	}
	return sums
}

// lack is what a partial list still needs, as runes so that it can be a map key: the number of values missing
// from each requirement, followed by the values that it has and that a later type would only repeat.
type lack string

// tally follows the variety of partial lists. It numbers the values of all the requirements together.
type tally struct {
	required []variety
	// types has those with the same value of the first requirement side by side, so that
	// few values must be remembered at a time. The cheapest of them, as charged, is the last.
	types []*candidate
	// values holds those of each type. For each value, requirementOf is its index in required, and lastType the last type with it.
	values                  [][]rune
	requirementOf, lastType []int
	start, met              lack
}

func (s *search) newTally(required []variety) *tally {
	values := lo.SliceToMap(s.pool, func(c *candidate) (*candidate, [][]string) {
		return c, lo.Map(required, func(v variety, _ int) []string { return s.newValues(v, c) })
	})
	t := &tally{required: required, values: make([][]rune, len(s.pool)), met: lack(make([]rune, len(required)))}
	t.start = lack(lo.Map(required, func(v variety, _ int) rune { return rune(v.missing()) }))
	t.types = slices.SortedStableFunc(slices.Values(s.pool), func(a, b *candidate) int {
		return cmp.Or(slices.Compare(lo.FirstOrEmpty(values[a]), lo.FirstOrEmpty(values[b])), cmp.Compare(s.scores[b].charged(s.perPoint), s.scores[a].charged(s.perPoint)))
	})
	for requirement := range required {
		numbers := map[string]rune{}
		for i, c := range t.types {
			for _, value := range values[c][requirement] {
				if !lo.HasKey(numbers, value) {
					numbers[value] = rune(len(t.lastType))
					t.requirementOf, t.lastType = append(t.requirementOf, requirement), append(t.lastType, 0)
				}
				t.values[i], t.lastType[numbers[value]] = append(t.values[i], numbers[value]), i
			}
		}
	}
	return t
}

// after returns what a list lacks once it has taken or left type i.
func (t *tally) after(before lack, i int, taken bool) lack {
	runes := []rune(before)
	missing, seen := runes[:len(t.required)], runes[len(t.required):]
	for _, value := range lo.Ternary(taken, t.values[i], nil) {
		if missing[t.requirementOf[value]] > 0 && !slices.Contains(seen, value) {
			missing[t.requirementOf[value]]--
			seen = append(seen, value)
		}
	}
	seen = slices.DeleteFunc(seen, func(value rune) bool { return t.lastType[value] <= i || missing[t.requirementOf[value]] == 0 })
	slices.Sort(seen)
	return lack(missing) + lack(seen)
}

// typesNeeded is the fewest types that could supply what is lacking. A type has one value of each of its own labels.
func (t *tally) typesNeeded(lacking lack) (needed int) {
	for requirement, missing := range []rune(lacking)[:len(t.required)] {
		needed = max(needed, lo.Ternary(node.IsOfferingLabel(t.required[requirement].Key), min(1, int(missing)), int(missing)))
	}
	return needed
}
