package provider_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// iamFeatures gives, for some statements of the published policy, a data source that needs just those.
var iamFeatures = map[string]struct{ dataSource, body string }{
	"Types":                               {"instance_types", ""},
	"Types Subnets":                       {"instance_types", `vpc_id = "` + awsfake.VPCID + `"`},
	"Types Image":                         {"instance_types", `image_id = "` + awsfake.LinuxImageID + `"`},
	"Types OnDemandPrices":                {"offerings", ""},
	"Types SpotPrices":                    {"offerings", `capacity_types = ["spot"]`},
	"Reservations":                        {"reservations", ""},
	"Types OnDemandPrices Quotas":         {"offerings", "check_quotas = true"},
	"Types OnDemandPrices PlacementGroup": {"offerings", `placement_group_arn = "arn:aws:ec2:us-east-1:` + awsfake.AccountID + `:placement-group/web"`},

	anyKeep + "Instances":            {"offerings", `keep { instance_name = "web" }`},
	anyKeep + "KeepNodeGroup":        {"offerings", "keep {\ncluster_name = \"main\"\nnode_group_name = \"web-*\"\n}"},
	anyKeep + "KeepAutoScalingGroup": {"offerings", `keep { autoscaling_group_name = "web-*" }`},
	anyKeep + "KeepLaunchTemplate":   {"offerings", `keep { launch_template_name = "web" }`},
	anyKeep + "Reservations KeepLaunchTemplate Instances": {
		"offerings", "capacity_types = [\"reserved\", \"on-demand\"]\nkeep { launch_template_name = \"web\" }",
	},

	"Reservations OnDemandPrices": {"reservations", "include_prices = true"},
	"Reservations ReservationGroups": {
		"reservations", `reservation_selector { resource_group_arn = "arn:aws:resource-groups:us-east-1:` + awsfake.AccountID + `:group/web" }`,
	},

	"Regions Types OnDemandPrices": {"regions", `regions = ["us-east-1"]`},
	"Regions Types SpotPrices":     {"regions", "regions = [\"us-east-1\"]\ncapacity_types = [\"spot\"]"},
	"Regions Types CapacityBlocks": {"capacity_blocks", "regions = [\"us-east-1\"]\nduration = \"1d\""},
	"Regions PlacementScores": {
		"placement_scores", "regions = [\"us-east-1\"]\ninstance_types = [\"m5.large\"]\ntarget_capacity = 1\nsingle_availability_zone = true",
	},

	anyKeep + "Regions Instances KeepAutoScalingGroup KeepNodeGroup Savings": {"savings", `regions = ["us-east-1"]`},

	"GroupShortages":       {"shortages", `autoscaling_group_names = ["web-*"]`},
	"FleetShortages":       {"shortages", `fleet_ids = ["` + iamFleetID + `"]`},
	"SpotRequestShortages": {"shortages", "spot_requests = true"},
	"CloudTrailShortages":  {"shortages", "cloudtrail = true"},
	"NodeGroup":            {"node_group", "cluster_name = \"main\"\nnode_group_name = \"" + iamGroupName + "\""},
}

const (
	anyKeep      = "Types OnDemandPrices LaunchNeeds Commitments "
	iamGroupName = "web-20261001120000000000000001"
	iamFleetID   = "fleet-00000000-0000-0000-0000-000000000001"
)

// furnishForIAM takes each feature down its longest path, so that it makes every call that it can.
func furnishForIAM(r *awsfake.Region) {
	r.KeepTypes("m5.large", "p5.48xlarge")
	clear(r.Quotas)
	template := capacity.TemplateRef{ID: "lt-00000000000000001", Version: "1"}
	subnet, launch := awsfake.SubnetID("use1-az1"), capacity.LaunchSettings{PlacementGroup: "web"}
	r.Templates = []awsfake.LaunchTemplate{{ID: template.ID, Name: "web", Versions: []capacity.TemplateVersion{{
		InstanceType: "m5.large", ImageID: awsfake.LinuxImageID, SubnetID: subnet, Launch: launch,
	}}}}
	r.Instances = []awsfake.Instance{{
		ID: "i-1", InstanceType: "m5.large", Zone: "use1-az1", SubnetID: subnet, ImageID: awsfake.LinuxImageID, Launch: launch, Tags: map[string]string{"Name": "web"},
	}}
	r.Groups = []awsfake.AutoScalingGroup{{Name: iamGroupName, Template: template}}
	r.NodeGroups = []capacity.NodeGroup{{Cluster: "main", Name: iamGroupName, Template: template}}
	r.Reservations = []capacity.Reservation{{ID: "cr-00000000000000001", InstanceType: "m5.large", ZoneID: "use1-az1", Total: 1, Available: 1}}

	failedAt := awsfake.Now.Add(-time.Minute)
	message := "We currently do not have sufficient m5.large capacity in the Availability Zone you requested (us-east-1a)."
	r.Activities = []awsfake.Activity{{Group: iamGroupName, Status: "Failed", Message: message, Start: failedAt, End: failedAt}}
	r.Fleets = []awsfake.Fleet{{ID: iamFleetID, Type: "maintain", OnDemandTarget: 1, History: []awsfake.FleetEvent{
		{Time: failedAt, Type: "information", SubType: "launchSpecUnusable", Description: message},
		{Time: failedAt, Type: "information", SubType: "launchSpecUnusable", Description: "There is no Spot capacity available that matches your request."},
	}}}
	r.Fleets[0].Configs = []awsfake.FleetConfig{{Template: template}}
}

func TestAccIAM_policyEqualsTheCallsMade(t *testing.T) {
	t.Parallel()
	type statement struct {
		Sid    string
		Action []string
	}
	var policy struct{ Statement []statement }
	if err := json.Unmarshal(lo.Must(os.ReadFile("../../examples/iam/policy.json")), &policy); err != nil {
		t.Fatal(err)
	}
	actions := lo.SliceToMap(policy.Statement, func(s statement) (string, []string) { return s.Sid, s.Action })
	acctest.Equal(t, "statements with a test", lo.Keyify(strings.Fields(strings.Join(lo.Keys(iamFeatures), " "))), lo.Keyify(lo.Keys(actions)))

	for statements, feature := range iamFeatures {
		t.Run(statements, func(t *testing.T) {
			t.Parallel()
			fake := awsfake.New(t)
			fake.Update(acctest.Region, furnishForIAM)
			acctest.New(t, acctest.Provider(fake)).Plan(`data "ec2capacity_` + feature.dataSource + "\" \"it\" {\n" + feature.body + "\n}").Succeeded()
			called := lo.Map(fake.Requests(), func(r awsfake.Request, _ int) string { return r.Service + ":" + r.Action })
			allowed := lo.FlatMap(strings.Fields(statements), func(sid string, _ int) []string { return actions[sid] })
			acctest.Equal(t, "actions", lo.Keyify(called), lo.Keyify(allowed))
		})
	}
}
