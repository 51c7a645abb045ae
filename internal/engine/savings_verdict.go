package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
)

// Verdict is what an object costs, and what keep would make of it.
type Verdict struct {
	InstanceTypes []string
	CostPerHour   decimal.NullDecimal
	// Graviton needs a new image, which Suggested does not.
	Suggested, Graviton Suggestion

	// The rest says why nothing is suggested.
	Commitment *capacity.Commitment
	// Denied holds the IAM actions without which the object could not be checked.
	Denied []string
	// Unreadable is why keep cannot hold the object at all.
	Unreadable error
	// Repair is one that is due, and that would come before any switch.
	Repair                     *choose.Change
	InReservation, Marketplace bool
}

// Suggestion is a cheaper list of types. Without one, the saving is 0, or null if the object could not be judged.
type Suggestion struct {
	InstanceTypes []string
	SavingPerHour decimal.NullDecimal
}

// likeness is the same for objects that must get the same verdict.
type likeness [sha256.Size]byte

// judge gives every member its verdict. Deciding takes far longer than reading a record, and most instances have
// many that are alike. So it reads all the records, keeps only their likeness, and decides once for the first of each.
func (h *holdings) judge(ctx context.Context) error {
	if len(h.members) == 0 {
		return nil
	}
	if err := inventory.Together(ctx, inventory.Into(new(*capacity.Catalog), h.region.Catalog), h.readImages); err != nil {
		return err
	}
	likenesses, err := eachOfMany(ctx, h.members, h.likenessOf)
	if err != nil {
		return err
	}
	firsts := lo.UniqBy(lo.Range(len(h.members)), func(i int) likeness { return likenesses[i] })
	verdicts, err := eachOfMany(ctx, firsts, func(ctx context.Context, i int) (*Verdict, error) { return h.decide(ctx, h.members[i]) })
	if err != nil {
		return err
	}
	verdictOf := map[likeness]*Verdict{}
	for n, i := range firsts {
		verdictOf[likenesses[i]] = verdicts[n]
	}
	for i, m := range h.members {
		m.Verdict = verdictOf[likenesses[i]]
		m.InstanceCount = m.size()
	}
	// This asks for no type, and so makes no request.
	h.prices, err = h.region.OnDemandPrices(ctx, inventory.Product{Platform: capacity.Linux, Tenancy: capacity.DefaultTenancy}, "", nil)
	return lo.Ternary(isUnpriced(err), nil, err)
}

// eachOfMany is inventory.Each for more keys than could each have a context of their own.
func eachOfMany[K, V any](ctx context.Context, keys []K, get func(context.Context, K) (V, error)) ([]V, error) {
	const mostChunks = 100
	chunks, err := inventory.Each(ctx, lo.Chunk(keys, 1+len(keys)/mostChunks), func(ctx context.Context, chunk []K) ([]V, error) {
		return lo.MapErr(chunk, func(key K, _ int) (none V, _ error) {
			if ctx.Err() != nil {
				return none, ctx.Err()
			}
			return get(ctx, key)
		})
	})
	return lo.Flatten(chunks), err
}

// size is the number of instances that the object's cost is for.
func (m member) size() int64 {
	switch {
	case m.instance != nil:
		return 1
	case m.Unreadable != nil || (m.group != nil && len(m.group.Weights) > 0):
		return int64(len(m.running))
	case m.group != nil:
		return m.group.Size.Desired
	}
	return m.nodeGroup.Size.Desired
}

// readImages asks for all of them in a few requests, before each object asks for its own.
// A failure is remembered, and counts when an object meets it.
func (h *holdings) readImages(ctx context.Context) error {
	var ids []string
	var templates []capacity.TemplateRef
	for _, m := range h.members {
		switch {
		case m.instance != nil:
			ids = append(ids, m.instance.Image.ID)
		case m.nodeGroup != nil:
			templates = append(templates, m.nodeGroup.Template)
		default:
			ids, templates = append(ids, lo.Values(m.group.OwnImages)...), append(append(templates, m.group.Template), lo.Values(m.group.OwnTemplates)...)
		}
	}
	ofTemplates, err := inventory.Each(ctx, lo.Uniq(lo.Compact(templates)), func(ctx context.Context, ref capacity.TemplateRef) (string, error) {
		version, _ := h.region.TemplateVersion(ctx, ref, "")
		return lo.FromPtr(version).ImageID, nil
	})
	_, _ = h.region.FindImages(ctx, lo.Uniq(append(ids, ofTemplates...)), "")
	return err
}

// question is the keep block that switches for any saving, and repairs nothing.
func (m member) question() *query.Offerings {
	return &query.Offerings{MinTypes: 1, Keep: &query.Keep{
		Kind: m.Kind, Name: query.ObjectName(m.Name), Cluster: m.Cluster,
		Adopt: true, OnRepair: query.WarnOfRepair, SwitchAtSavingsPercent: decimal.NewNullDecimal(decimal.Zero),
	}}
}

// errNodeGroupDenied is for the Auto Scaling group that stands for a node group.
var errNodeGroupDenied = errors.New("the node group could not be read")

// read fills in the object's record as keep does.
func (h *holdings) read(ctx context.Context, m member, q *query.Offerings) (found object, err error) {
	f := &finder{region: h.region, keep: q.Keep}
	switch {
	case m.instance != nil:
		found.deployed = f.ofInstance(m.instance)
	case m.nodeGroup != nil:
		found.deployed, err = f.ofNodeGroup(ctx, m.nodeGroup)
	case m.Kind == capacity.NodeGroupKind:
		err = errNodeGroupDenied
	default:
		found.deployed, err = f.ofGroup(ctx, *m.group)
	}
	if err == nil && len(found.deployed.InstanceTypes) == 0 {
		err = f.unreadable("names no instance type")
	}
	if err != nil {
		return found, err
	}
	return f.complete(ctx, q, found)
}

// likenessOf is an instance's whole record, less the names and IDs that decide nothing. Each group is judged on its own.
func (h *holdings) likenessOf(ctx context.Context, m member) (likeness, error) {
	alone := sha256.Sum256([]byte(string(m.Kind) + " " + m.ID + " " + lo.FromPtr(m.group).Name))
	if m.instance == nil {
		return alone, nil
	}
	found, err := h.read(ctx, m, m.question())
	if err != nil {
		// Deciding meets the same error, and knows what to make of it.
		return alone, nil //nolint:nilerr // See above.
	}
	d := found.deployed
	d.Name, d.SubnetID, d.Instances = "", "", []capacity.Instance{{ReservationID: m.instance.ReservationID}}
	// An instance stays in its subnet, so only the kind of subnet matters.
	d.Subnets = lo.Map(d.Subnets, func(s capacity.Subnet, _ int) capacity.Subnet {
		s.ID, s.VPCID, s.Tags, s.FreeAddresses = "", "", nil, 0
		return s
	})
	for i := range d.Launchers {
		l := &d.Launchers[i]
		if l.ImageID = ""; l.Image != nil {
			l.Image = new(*l.Image)
			// The sizes of volumes matter only for hibernation.
			l.Image.ID, l.Image.Volumes = "", lo.Ternary(l.Settings.Hibernation, l.Image.Volumes, nil)
		}
	}
	text, err := json.Marshal(d, json.Deterministic(true))
	return sha256.Sum256(text), err
}

func (h *holdings) decide(ctx context.Context, m member) (*Verdict, error) {
	q := m.question()
	found, err := h.read(ctx, m, q)
	var answer *OfferingsAnswer
	catalog := h.candidates(ctx, m)
	if err == nil {
		answer, err = offeringsFor(ctx, h.region, q, found, catalog)
	}
	if err != nil {
		return h.withoutKeep(ctx, m, found.deployed, err)
	}
	d, held := found.deployed, answer.Held
	v := &Verdict{InstanceTypes: d.InstanceTypes, CostPerHour: held.DeployedCost, Denied: d.Unchecked, Repair: held.Withheld}
	// An open reservation also holds instances that never asked for it, and is paid for if they leave.
	v.InReservation = slices.Contains(d.Purchase.CapacityTypes(), capacity.Reserved) ||
		slices.ContainsFunc(m.instances(), func(i *capacity.Instance) bool { return i.ReservationID != "" })
	v.Marketplace = slices.ContainsFunc(d.Launchers, func(l capacity.Launcher) bool {
		return lo.FromPtr(l.Image).Marketplace || lo.FromPtr(l.Instance).Marketplace
	})
	if !v.CostPerHour.Valid || len(v.Denied) > 0 || v.Repair != nil {
		return v, nil
	}
	v.Suggested.SavingPerHour = decimal.NewNullDecimal(decimal.Zero)
	if v.Graviton = v.Suggested; v.InReservation {
		return v, nil
	}
	if held.Status == choose.Switched {
		v.Suggested.take(v.CostPerHour, held)
	}
	if last, committed := lo.Last(d.Commitments); committed {
		v.Commitment = cmp.Or(held.Commitment, &last)
		return v, nil
	}
	return v, h.tryGraviton(ctx, q, found, catalog, v)
}

// take makes a change the suggestion, if it costs less than the object does now.
func (s *Suggestion) take(now decimal.NullDecimal, outcome choose.Outcome) {
	if after := outcome.AnswerCost; outcome.Change != nil && after.Valid && after.Decimal.LessThan(now.Decimal) {
		s.InstanceTypes, s.SavingPerHour = outcome.Change.After.Names, decimal.NewNullDecimal(now.Decimal.Sub(after.Decimal))
	}
}

// tryGraviton asks what keep would choose for the same object with an arm64 image. Every need but the image's still counts.
func (h *holdings) tryGraviton(ctx context.Context, q *query.Offerings, found object, candidates catalogReader, v *Verdict) error {
	d := found.deployed
	catalog, err := h.region.Catalog(ctx)
	if err != nil || slices.ContainsFunc(d.TypesIn(catalog), func(t *capacity.InstanceType) bool { return t.Architecture() != capacity.X8664 }) {
		return err
	}
	q.Filters = map[string]query.Setting{query.FilterArchitectures: {Words: []string{string(capacity.ARM64)}}}
	// A shorter list would be a loss, as it is for a switch.
	q.Keep.Reselect, q.Keep.OnRepair, q.MinTypes = true, query.ApplyRepair, len(lo.Uniq(d.InstanceTypes))
	for i := range d.Launchers {
		d.Launchers[i].ImageFollowsType = true
	}
	answer, err := offeringsFor(ctx, h.region, q, found, candidates)
	if err != nil {
		// Any other error says that no Graviton type stands in.
		return lo.Ternary(failedToRead(err), err, nil)
	}
	v.Graviton.take(v.CostPerHour, answer.Held)
	return nil
}

func (m member) instances() []*capacity.Instance {
	return lo.Ternary(m.instance != nil, []*capacity.Instance{m.instance}, m.running)
}

func failedToRead(err error) bool {
	_, fetching := errors.AsType[*inventory.FetchError](err)
	return fetching || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// withoutKeep lists an object that keep cannot hold, at the price of its running instances. A failure
// that is not about this object alone is an error, which makes the whole region unreadable.
func (h *holdings) withoutKeep(ctx context.Context, m member, d *capacity.Deployed, cause error) (*Verdict, error) {
	denied := inventory.DeniedAction(cause)
	if failedToRead(cause) && denied == "" && !isUnpriced(cause) && !inventory.IsDeletedTemplate(cause) {
		return nil, cause
	}
	v := &Verdict{Unreadable: cause, Denied: lo.Ternary(errors.Is(cause, errNodeGroupDenied), h.deniedListings, lo.Compact([]string{denied}))}
	running := lo.Uniq(lo.Map(m.instances(), func(i *capacity.Instance, _ int) string { return i.InstanceType }))
	slices.Sort(running)
	v.InstanceTypes = lo.CoalesceSliceOrEmpty(lo.FromPtr(d).InstanceTypes, running)
	var err error
	// If it was the prices that AWS denied, this fails too.
	v.CostPerHour, err = h.listPriceOf(ctx, m.instances())
	return v, err
}
