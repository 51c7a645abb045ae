package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/query"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

const home = "us-east-1"

var (
	homeSubnets = []string{awsfake.SubnetID("use1-az1")}
	template    = capacity.TemplateRef{ID: "lt-00000000000000001", Version: "$Latest"}
)

// savingsAccount sells m5, a cheaper m6a, a still cheaper m7g, and an m5a that is cheapest but slower.
func savingsAccount(t *testing.T, furnish func(*awsfake.Region)) *awsfake.Server {
	t.Helper()
	fake := awsfake.New(t)
	fake.Update(home, func(r *awsfake.Region) {
		prices := map[string][2]string{"m5.large": {"0.10", "0.04"}, "m6a.large": {"0.09", "0.03"}, "m7g.large": {"0.08", "0.02"}, "m5a.large": {"0.07", "0.01"}}
		r.KeepTypes(lo.Keys(prices)...)
		for name, price := range prices {
			r.SetOnDemandPrice(name, price[0])
			r.SetSpotPrice(name, price[1])
		}
		r.Templates = []awsfake.LaunchTemplate{{ID: template.ID, Name: "web", Versions: []capacity.TemplateVersion{{InstanceType: "m5.large", ImageID: awsfake.LinuxImageID}}}}
		furnish(r)
	})
	return fake
}

// addInstance adds an m5.large, with more tags as keys and values in turn.
func addInstance(r *awsfake.Region, name string, tags ...string) *awsfake.Instance {
	i := awsfake.Instance{
		ID: fmt.Sprintf("i-%017d", len(r.Instances)), InstanceType: "m5.large", Zone: "use1-az1", SubnetID: homeSubnets[0],
		ImageID: awsfake.LinuxImageID, Tags: map[string]string{capacity.NameTag: name},
	}
	for _, tag := range lo.Chunk(tags, 2) {
		i.Tags[tag[0]] = tag[1]
	}
	r.Instances = append(r.Instances, i)
	return &r.Instances[len(r.Instances)-1]
}

// addGroup adds a group of two m5.large, and its instances.
func addGroup(r *awsfake.Region, name string) *awsfake.AutoScalingGroup {
	addInstance(r, name, capacity.AutoScalingGroupTag, name)
	addInstance(r, name, capacity.AutoScalingGroupTag, name)
	r.Groups = append(r.Groups, awsfake.AutoScalingGroup{Name: name, Template: template, SubnetIDs: homeSubnets, Size: capacity.GroupSize{Desired: 2, Max: 9}})
	return &r.Groups[len(r.Groups)-1]
}

func addNodeGroup(r *awsfake.Region, name string) {
	addGroup(r, "eks-"+name).Tags = map[string]string{"eks:cluster-name": "main", "eks:nodegroup-name": name}
	r.NodeGroups = append(r.NodeGroups, capacity.NodeGroup{
		Cluster: "main", Name: name, InstanceTypes: []string{"m5.large"}, AMIType: "AL2023_x86_64_STANDARD",
		AutoScalingGroups: []string{"eks-" + name}, SubnetIDs: homeSubnets, Size: capacity.GroupSize{Desired: 2, Max: 9},
	})
}

func openRun(t *testing.T, fake *awsfake.Server) *engine.Run {
	t.Helper()
	return lo.Must(engine.Open(t.Context(), query.Settings{Connection: query.Connection{
		Region: home, AccessKey: "made-up-key", SecretKey: "made-up-secret", ReadTimeout: time.Minute, MaxRetries: new(int64(0)),
		Endpoints: query.Endpoints{EC2: fake.URL, AutoScaling: fake.URL, EKS: fake.URL, Pricing: fake.URL, SavingsPlans: fake.URL},
	}}, "test", awsfake.Now))
}

func askSavings(t *testing.T, fake *awsfake.Server, tags map[string]string) (*engine.SavingsAnswer, error) {
	t.Helper()
	return engine.Savings(t.Context(), openRun(t, fake).Inventory, home, &query.Savings{RegionScope: query.RegionScope{Regions: []string{home}}, Tags: tags})
}

// expectReport compares a line for each object, and one for the totals. Amounts are by the hour.
func expectReport(t *testing.T, fake *awsfake.Server, tags map[string]string, want ...string) *engine.SavingsAnswer {
	t.Helper()
	answer, err := askSavings(t, fake, tags)
	if err != nil {
		t.Fatal(wording.Face{}.Error(err))
	}
	amount := func(d decimal.NullDecimal) string { return lo.Ternary(d.Valid, d.Decimal.String(), "null") }
	got := lo.Map(answer.Objects, func(o *engine.SavingsObject, _ int) string {
		return strings.TrimSpace(fmt.Sprintf("%s %s: %d for %s, %v saves %s, %v %s", o.Kind, o.Name, o.InstanceCount, amount(o.CostPerHour),
			o.Suggested.InstanceTypes, amount(o.Suggested.SavingPerHour), o.Graviton.InstanceTypes, wording.SavingsNote(o.Verdict)))
	})
	got = append(got, fmt.Sprintf("%s saves %s, %d managed", amount(answer.CostPerHour), amount(answer.SavingPerHour), answer.Managed))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the report (-want +got):\n%s", diff)
	}
	return answer
}

func TestSavings_countsEachInstanceOnce(t *testing.T) {
	t.Parallel()
	fake := savingsAccount(t, func(r *awsfake.Region) {
		addNodeGroup(r, "nodes")
		mixed := addGroup(r, "mixed")
		mixed.InstanceTypes, mixed.SpotPercent, mixed.Size.Desired, mixed.Tags = []string{"m5.large"}, 80, 10, map[string]string{"team": "a"}
		addGroup(r, "leaving").Status = "Delete in progress"
		addInstance(r, "plain", "team", "a")
		addInstance(r, "spot").Lifecycle = "spot"
		addInstance(r, "stopped").State = "stopped"
		addInstance(r, "operated").Managed = true
		addInstance(r, "karpenter", "karpenter.sh/nodepool", "default")
		addInstance(r, "fleet", capacity.FleetTag, "fleet-1")
	})
	const mixed, plain = "autoscaling_group mixed: 10 for 0.52, [m6a.large] saves 0.1, [m7g.large]", "instance plain: 1 for 0.1, [m6a.large] saves 0.01, [m7g.large]"
	all := []string{
		mixed, "node_group nodes: 2 for 0.2, [m6a.large] saves 0.02, [m7g.large]",
		plain, "instance spot: 1 for 0.04, [m6a.large] saves 0.01, [m7g.large]", "0.86 saves 0.14, 5 managed",
	}
	expectReport(t, fake, nil, all...)
	fake.Shuffle(3)
	expectReport(t, fake, nil, all...)
	expectReport(t, fake, map[string]string{"team": "a"}, mixed, plain, "0.62 saves 0.11, 0 managed")
	expectReport(t, fake, map[string]string{"team": "b"}, "0 saves 0, 0 managed")
}

func TestSavings_suggestsOnlyWhatCanLaunch(t *testing.T) {
	t.Parallel()
	fake := savingsAccount(t, func(r *awsfake.Region) {
		r.Images = append(r.Images, awsfake.Image{ID: "ami-000000000000000aa", Architecture: capacity.X8664, ENA: true, Marketplace: true},
			awsfake.Image{ID: "ami-000000000000000bb", Architecture: capacity.X8664, ENA: true, Platform: "Ubuntu Pro"})
		r.Withdraw("m6a.large", "use1-az2")
		addInstance(r, "plain")
		elsewhere := addInstance(r, "elsewhere")
		elsewhere.Zone, elsewhere.SubnetID = "use1-az2", awsfake.SubnetID("use1-az2")
		// No other type here has it, and this need is not the image's.
		addInstance(r, "nested").Launch.NestedVirtualization = true
		addInstance(r, "bought").ImageID = "ami-000000000000000aa"
		addInstance(r, "pro").ImageID = "ami-000000000000000bb"
		addInstance(r, "windows").ImageID = awsfake.WindowsImageID
		r.OnDemand[capacity.Windows]["m5.large"], r.OnDemand[capacity.Windows]["m6a.large"] = decimal.New(20, -2), decimal.New(17, -2)
		absorbed := addInstance(r, "absorbed")
		absorbed.ReservationID = "cr-00000000000000001"
	})
	expectReport(t, fake, nil,
		"instance windows: 1 for 0.2, [m6a.large] saves 0.03, []",
		"instance plain: 1 for 0.1, [m6a.large] saves 0.01, [m7g.large]",
		"instance absorbed: 1 for 0.1, [] saves 0, [] in a reservation",
		"instance bought: 1 for 0.1, [] saves 0, [m7g.large] a Marketplace image, whose seller may refuse other types",
		"instance elsewhere: 1 for 0.1, [] saves 0, [m7g.large]",
		"instance nested: 1 for 0.1, [] saves 0, []",
		"instance pro: 1 for null, [] saves null, [] unpriced",
		"0.7 saves 0.04, 0 managed")
}

func TestSavings_commitmentIsNoSaving(t *testing.T) {
	t.Parallel()
	fake := savingsAccount(t, func(r *awsfake.Region) {
		r.SavingsPlans = []awsfake.SavingsPlan{{Family: "m5", End: awsfake.Now.AddDate(1, 0, 0)}}
		addInstance(r, "covered")
		addInstance(r, "spot").Lifecycle = "spot"
	})
	expectReport(t, fake, nil, "instance spot: 1 for 0.04, [m6a.large] saves 0.01, [m7g.large]",
		"instance covered: 1 for 0.1, [] saves 0, [] committed until 2027-10-01 (EC2 Instance Savings Plan for m5)", "0.14 saves 0.01, 0 managed")
}

func TestSavings_listsWhatKeepCannotHold(t *testing.T) {
	t.Parallel()
	fake := savingsAccount(t, func(r *awsfake.Region) {
		addGroup(r, "attributes").AttributeBased = true
		addGroup(r, "configuration").Template = capacity.TemplateRef{}
		r.Instances[len(r.Instances)-1].Lifecycle = "spot"
		addGroup(r, "orphan").Template.Version = "7"
		r.Withdraw("m5.large", "use1-az2")
		addGroup(r, "stranded").SubnetIDs = []string{awsfake.SubnetID("use1-az2")}
	})
	answer := lo.Must(askSavings(t, fake, nil))
	got := lo.SliceToMap(answer.Objects, func(o *engine.SavingsObject) (string, string) {
		return o.Name, fmt.Sprint(o.InstanceTypes, " ", o.CostPerHour.Decimal, " ", wording.SavingsNote(o.Verdict))
	})
	for name, want := range map[string]string{
		"attributes":    "[m5.large] 0.2 not checked: it uses attribute-based selection",
		"configuration": "[m5.large] 0.14 not checked: it uses a launch configuration",
		"orphan":        "[m5.large] 0.2 not checked: its launch template is gone",
		"stranded":      "[m5.large] 0.2 needs a repair first",
	} {
		if !strings.HasPrefix(got[name], want) {
			t.Errorf("%s: want %q, got %q", name, want, got[name])
		}
	}
	if answer.SavingPerHour.Valid {
		t.Errorf("nothing was checked, yet the saving is %s", answer.SavingPerHour.Decimal)
	}
}

func TestSavings_deniedReads(t *testing.T) {
	t.Parallel()
	for action, affected := range map[string]string{
		"savingsplans:DescribeSavingsPlans": "group nodes instance", "ec2:DescribeImages": "group instance",
		"ec2:DescribeLaunchTemplateVersions": "group", "eks:ListClusters": "nodes", "eks:DescribeNodegroup": "nodes",
	} {
		fake := savingsAccount(t, func(r *awsfake.Region) {
			addGroup(r, "group")
			addNodeGroup(r, "nodes")
			addInstance(r, "instance")
		})
		fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: strings.Split(action, ":")[1]})
		answer := lo.Must(askSavings(t, fake, nil))
		for _, o := range answer.Objects {
			denied := strings.Contains(affected, o.Name)
			if note := wording.SavingsNote(o.Verdict); note != lo.Ternary(denied, "not checked: AWS denied "+action, "") || o.Suggested.SavingPerHour.Valid == denied {
				t.Errorf("without %s, %s has the note %q and the saving %v", action, o.Name, note, o.Suggested.SavingPerHour)
			}
		}
		if len(answer.Objects) != 3 || answer.CostPerHour.Decimal.String() != "0.5" || len(answer.Warnings) != 1 || !strings.Contains(answer.Warnings[0].Title, action) {
			t.Errorf("without %s: %d objects for %s, and the warnings %v", action, len(answer.Objects), answer.CostPerHour.Decimal, answer.Warnings)
		}
	}
}

func TestSavings_failedReadIsAnError(t *testing.T) {
	t.Parallel()
	for _, fault := range []awsfake.Fault{
		{Kind: awsfake.Denied, Action: "GetProducts"}, {Kind: awsfake.Denied, Action: "DescribeAutoScalingGroups"},
		{Kind: awsfake.ServerError, Action: "DescribeImages"}, {Kind: awsfake.ServerError, Action: "ListClusters"},
	} {
		fake := savingsAccount(t, func(r *awsfake.Region) { addInstance(r, "plain") })
		fake.Inject(fault)
		if _, err := askSavings(t, fake, nil); err == nil || !strings.Contains(wording.Face{}.Error(err).Detail, fault.Action) {
			t.Errorf("%v: got %v", fault, err)
		}
	}
}

// With the whole catalog, each instance is compared with what a keep block of its own answers.
func TestSavings_sharedVerdictsAreWhatKeepAnswers(t *testing.T) {
	t.Parallel()
	types, zones := []string{"t3.medium", "m4.large", "c5.2xlarge", "r6g.xlarge", "i3.large", "g4dn.xlarge"}, []string{"use1-az1", "use1-az2"}
	fake := awsfake.New(t)
	fake.Update(home, func(r *awsfake.Region) {
		for n := range 2 * 2 * 2 * len(zones) * len(types) {
			i := addInstance(r, fmt.Sprint(n))
			i.InstanceType, i.Zone, i.Launch.Hibernation = types[n%6], zones[n/6%2], n/12%2 == 1
			i.Lifecycle = lo.Ternary(n/24%2 == 1, "spot", "")
			i.SubnetID, i.ImageID = awsfake.SubnetID(i.Zone), fmt.Sprintf("ami-1%016d", n)
			r.Images = append(r.Images, awsfake.Image{ID: i.ImageID, Architecture: r.Type(i.InstanceType).Architecture(), ENA: true})
		}
	})
	answer := lo.Must(askSavings(t, fake, nil))
	if verdicts := lo.UniqBy(answer.Objects, func(o *engine.SavingsObject) *engine.Verdict { return o.Verdict }); len(verdicts) != len(answer.Objects)/2 {
		t.Errorf("%d objects have %d verdicts, want half as many", len(answer.Objects), len(verdicts))
	}
	if requests := lo.CountBy(fake.Requests("DescribeImages"), func(r awsfake.Request) bool { return r.Page <= 1 }); requests != 1 {
		t.Errorf("the images took %d requests", requests)
	}
	run, switches := openRun(t, fake), 0
	for _, o := range answer.Objects {
		q, _ := query.OfferingsArguments().Decode(query.Value{Fields: map[string]query.Value{"keep": {Fields: map[string]query.Value{"instance_name": {Text: &o.Name}}}}})
		q.Keep.SwitchAtSavingsPercent = decimal.NewNullDecimal(decimal.Zero)
		kept := lo.Must(engine.Offerings(t.Context(), run.Inventory, home, q))
		if want := lo.FirstOr(o.Suggested.InstanceTypes, o.InstanceTypes[0]); kept.Selected.InstanceType.Name != want || !kept.Held.DeployedCost.Decimal.Equal(o.CostPerHour.Decimal) {
			t.Errorf("%s: keep selects %s, and the report %s", o.InstanceTypes[0], kept.Selected.InstanceType.Name, want)
		}
		switches += len(o.Suggested.InstanceTypes)
	}
	if switches == 0 {
		t.Error("nothing was suggested, so nothing was compared")
	}
}
