package provider_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

const (
	marketplaceImage = "ami-00000000000000008"
	ubuntuProImage   = "ami-00000000000000009"
	smallSubnet      = "subnet-00000000000000011"
	largeSubnet      = "subnet-00000000000000012"
)

// furnishForLaunch has c7a.large as the cheapest type that stands in for c5.large, and c6a.large as the next.
func furnishForLaunch(r *awsfake.Region) {
	r.SetOnDemandPrice("c7a.large", "0.01")
	r.SetSpotPrice("c5.large", "0.04")
	r.SetSpotPrice("c6a.large", "0.06")
	r.SetSpotPrice("c7a.large", "0.07")
	r.Images = append(r.Images,
		awsfake.Image{ID: marketplaceImage, Architecture: capacity.X8664, ENA: true, Marketplace: true},
		awsfake.Image{ID: ubuntuProImage, Architecture: capacity.X8664, ENA: true, Platform: "Ubuntu Pro"})
	r.Subnets = append(r.Subnets, awsfake.Subnet{ID: smallSubnet, ZoneID: "use1-az1", AvailableIPs: 3}, awsfake.Subnet{ID: largeSubnet, ZoneID: "use1-az1", AvailableIPs: 4000})
	for name, version := range map[string]capacity.TemplateVersion{
		"plain":   {ImageID: awsfake.LinuxImageID},
		"threads": {ImageID: awsfake.LinuxImageID, Launch: capacity.LaunchSettings{CoreCount: 1, ThreadsPerCore: 2}},
		"gone":    {ImageID: "ami-0000000000000dead"},
		"windows": {ImageID: awsfake.WindowsImageID},
		"pro":     {ImageID: ubuntuProImage},
		"placed":  {ImageID: awsfake.LinuxImageID, SubnetID: smallSubnet},
	} {
		version.InstanceType = "c5.large"
		r.Templates = append(r.Templates, awsfake.LaunchTemplate{ID: "lt-" + name, Name: name, Versions: []capacity.TemplateVersion{version}})
	}
	plain := capacity.TemplateRef{Name: "plain"}
	r.Groups = []awsfake.AutoScalingGroup{
		{Name: "vcpus", AttributeBased: true, DesiredCapacityType: "vcpu", Template: plain},
		{Name: "mib", AttributeBased: true, DesiredCapacityType: "memory-mib", Template: plain},
		{Name: "capped", InstanceTypes: []string{"c5.large"}, SpotPercent: 100, MaxSpotPrice: "0.05", Template: plain},
	}
}

func holdingTemplate(name, more string) string {
	return accountBlock("keep", `launch_template_name = "`+name+`"; `+more)
}

func TestAccLaunch(t *testing.T) {
	t.Parallel()
	workspace, fake := accountWith(t, "c5.large c6a.large c7a.large c7g.large", furnishForLaunch)
	const switching, twenty = "switch_at_savings_percent = 5", "target_capacity = 20\nsubnet_ids = "
	bothSubnets := twenty + `["` + smallSubnet + `", "` + largeSubnet + `"]`
	run := workspace.Apply(accountBlocks("offerings", map[string]string{
		"threads": `explain = ["c7a.large"]` + holdingTemplate("threads", switching),
		"gone":    holdingTemplate("gone", switching),
		"windows": holdingTemplate("windows", ""),
		"pro":     holdingTemplate("pro", switching),
		"roomy":   bothSubnets,
		"held":    bothSubnets + holdingTemplate("placed", ""),
		"cramped": twenty + `["` + smallSubnet + `"]`,
		"seller":  `image_id = "` + marketplaceImage + `"`,
		"vcpus":   "min_vcpus = 2" + accountBlock("keep", `autoscaling_group_name = "vcpus"; reselect = true`),
		"capped":  `explain = ["c6a.large"]` + accountBlock("keep", `autoscaling_group_name = "capped"`),
	})).Succeeded().
		Warned("offerings.cramped", "Subnet "+smallSubnet+" has no room for 20 instances").
		Warned("offerings.seller", "The seller of "+marketplaceImage+" may refuse").
		Warned("offerings.pro", "has no prices, so it is never switched", "Ubuntu Pro", "set platform")
	outcome := func(name string) string {
		return run.Offerings(name).KeepStatus + " " + run.Offerings(name).Selected.InstanceType
	}
	acctest.Equal(t, "with two threads", outcome("threads"), "switched c6a.large")
	acctest.Equal(t, "why", run.Offerings("threads").Explanations["c7a.large"], "rejected by keep.adopt: the launch template has 2 threads per core (from what is deployed); to accept that, change it in the same apply, with adopt = false and the size and architecture written out")
	acctest.Equal(t, "with an image that is gone", outcome("gone"), "switched c7a.large")
	acctest.Equal(t, "without prices", outcome("pro")+string(run.Offerings("pro").Selected.Price+run.Offerings("pro").SavingsPercent), "kept c5.large")
	acctest.Equal(t, "the Windows price", run.Offerings("windows").Selected.Price, json.Number(fake.Region(acctest.Region).OnDemand[capacity.Windows]["c5.large"].String()))
	acctest.Equal(t, "subnets", []string{run.Offerings("roomy").Selected.SubnetID, run.Offerings("held").Selected.SubnetID}, []string{largeSubnet, smallSubnet})
	acctest.Equal(t, "the weight", run.Offerings("vcpus").Overrides[0].Weight, "2")
	if why := run.Offerings("capped").Explanations["c6a.large"]; !strings.Contains(why, "costs over the deployed maximum spot price, 0.05") {
		t.Errorf("c6a.large is %s", why)
	}

	workspace.Plan(accountBlocks("offerings", map[string]string{
		"arm": `architectures = ["arm64"]` + holdingTemplate("plain", ""),
		"mib": accountBlock("keep", `autoscaling_group_name = "mib"; reselect = true`),
	})).FailedWith("The nearest are rejected by image_id: the launch template has an image for x86_64", "give the new image as image_id").FailedWith("counts its size in MiB")

	workspace.Plan(accountBlocks("offerings", map[string]string{"pro": holdingTemplate("pro", "")})).Succeeded().Quiet()
	workspace.Plan(accountBlocks("offerings", map[string]string{"pro": `excluded_instance_types = ["c5.large"]` + holdingTemplate("pro", "")})).
		FailedWith("no prices are read for Ubuntu Pro; set platform")

	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "DescribeImages"})
	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "DescribePlacementGroups"})
	run = workspace.Apply(accountBlocks("offerings", map[string]string{
		"denied": holdingTemplate("plain", switching),
		"group":  `placement_group_arn = "arn:aws:ec2:us-east-1:123456789012:placement-group/close"`,
	})).Succeeded().Warned("offerings.denied", "ec2:DescribeImages").Warned("offerings.group", "ec2:DescribePlacementGroups")
	acctest.Equal(t, "when denied", outcome("denied")+string(run.Offerings("denied").SavingsPercent), "kept c5.large")
}
