package awsfake_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// line joins values, following pointers, so that a row compares as one string.
func line(values ...any) string {
	return strings.NewReplacer(`"`, "", ",", " ").Replace(strings.Trim(string(must(json.Marshal(values))), "[]"))
}

func TestSubnet(t *testing.T) {
	t.Parallel()
	out := must(ec2Client(awsfake.New(t)).DescribeSubnets(t.Context(), &ec2.DescribeSubnetsInput{SubnetIds: []string{"subnet-00000000000000003"}}))
	s := out.Subnets[0]
	equal(t, "subnet", line(s.AvailabilityZone, s.AvailabilityZoneId, s.VpcId, s.State, s.AvailableIpAddressCount), "us-east-1e use1-az3 "+awsfake.VPCID+" available 4091")
}

func TestImages(t *testing.T) {
	t.Parallel()
	client := ec2Client(prepared(t, func(r *awsfake.Region) {
		r.Images = append(r.Images, awsfake.Image{ID: "ami-0a", Deprecated: true, SupportedTypes: []string{"g5.*"}, UnsupportedTypes: []string{"g5.xlarge"}})
	}))
	describe := func(id string, deprecated bool) []ec2types.Image {
		return must(client.DescribeImages(t.Context(), &ec2.DescribeImagesInput{ImageIds: []string{id}, IncludeDeprecated: &deprecated})).Images
	}
	i := describe(awsfake.WindowsImageID, false)[0]
	equal(t, "Windows", line(i.Platform, i.PlatformDetails, i.UsageOperation, i.Architecture, i.EnaSupport, i.State), "windows Windows RunInstances:0002 x86_64 true available")
	equal(t, "hidden images", len(describe("ami-0a", false)), 0)
	rules := describe("ami-0a", true)[0].InstanceTypeSpecification
	equal(t, "rules", line(rules.SupportedInstanceTypes[0].InstanceType, rules.UnsupportedInstanceTypes[0].InstanceType), "g5.* g5.xlarge")
}

func TestReservations(t *testing.T) {
	t.Parallel()
	tags := map[string]string{"team": "ml"}
	client := ec2Client(prepared(t, func(r *awsfake.Region) {
		r.Reservations = []capacity.Reservation{
			{ID: "cr-1", InstanceType: "m5.large", ZoneID: "use1-az1", Total: 4, Tags: tags},
			{ID: "cr-2", InstanceType: "m5.large", ZoneID: "use1-az1", Total: 4, Available: 1, Tags: tags, OwnerID: "210987654321", Type: capacity.InterruptibleReservation},
			{ID: "cr-3", InstanceType: "p5.48xlarge", ZoneID: "use1-az6", Platform: "Ubuntu Pro", Type: capacity.CapacityBlock, End: awsfake.Now, Unlaunchable: true},
		}
	}))
	out := must(client.DescribeCapacityReservations(t.Context(), &ec2.DescribeCapacityReservationsInput{}))
	equal(t, "reservations", sorted(lo.Map(out.CapacityReservations, func(r ec2types.CapacityReservation, _ int) string {
		return line(r.CapacityReservationId, r.OwnerId, r.AvailabilityZone, r.AvailabilityZoneId, r.InstancePlatform, r.InstanceMatchCriteria,
			r.ReservationType, r.Interruptible, r.LaunchStatus, r.AvailableInstanceCount, r.EndDate, len(r.Tags))
	})), []string{
		"cr-1 123456789012 us-east-1b use1-az1 Linux/UNIX open  null  0 null 1",
		"cr-2 210987654321 us-east-1c use1-az1 Linux/UNIX targeted default true  1 null 0",
		"cr-3 123456789012 us-east-1a use1-az6 Ubuntu Pro targeted capacity-block null unlaunchable 0 2026-10-01T12:00:00Z 0",
	})
}

func TestInstances(t *testing.T) {
	t.Parallel()
	web := map[string]string{"Name": "web"}
	client := ec2Client(prepared(t, func(r *awsfake.Region) {
		r.Instances = []awsfake.Instance{
			{ID: "i-1", InstanceType: "m5.large", Zone: "use1-az1", Lifecycle: "capacity-block", ReservationID: "cr-1", TargetReservationID: "cr-2", Tags: web},
			{ID: "i-2", State: "terminated", Tags: web},
			{ID: "i-3"},
		}
	}))
	out := must(client.DescribeInstances(t.Context(), &ec2.DescribeInstancesInput{Filters: append(filters("tag:Name", "web"), filters("instance-state-name", "running")...)}))
	i := out.Reservations[0].Instances[0]
	equal(t, "instance", line(len(out.Reservations), i.InstanceId, i.Placement.AvailabilityZone, i.State.Name, i.InstanceLifecycle, i.CapacityReservationId,
		i.CapacityReservationSpecification.CapacityReservationTarget.CapacityReservationId), "1 i-1 us-east-1b running capacity-block cr-1 cr-2")
}

func TestLaunchTemplates(t *testing.T) {
	t.Parallel()
	client := ec2Client(prepared(t, func(r *awsfake.Region) {
		r.Templates = []awsfake.LaunchTemplate{{ID: "lt-2", Name: "api"}, {ID: "lt-1", Name: "web-1", Versions: []capacity.TemplateVersion{
			{AttributeBased: true},
			{InstanceType: "m5.large", Zone: "use1-az1", SubnetID: "subnet-1", MarketType: "spot", ReservationID: "cr-1", ImageID: "ami-1", Volumes: map[string]int64{"/dev/xvda": 80}},
		}}}
	}))
	found := allRows(t, ec2.NewDescribeLaunchTemplatesPaginator(client, &ec2.DescribeLaunchTemplatesInput{Filters: filters("launch-template-name", "web-*")}),
		func(page *ec2.DescribeLaunchTemplatesOutput) []ec2types.LaunchTemplate { return page.LaunchTemplates })
	equal(t, "template", line(len(found), found[0].LaunchTemplateId, found[0].DefaultVersionNumber, found[0].LatestVersionNumber), "1 lt-1 1 2")

	version := func(id, name, number string) (*ec2.DescribeLaunchTemplateVersionsOutput, error) {
		return client.DescribeLaunchTemplateVersions(t.Context(), &ec2.DescribeLaunchTemplateVersionsInput{
			LaunchTemplateId: lo.EmptyableToPtr(id), LaunchTemplateName: lo.EmptyableToPtr(name), Versions: []string{number},
		})
	}
	d := must(version("", "web-1", "$Latest")).LaunchTemplateVersions[0].LaunchTemplateData
	equal(t, "latest", line(d.InstanceType, d.Placement.AvailabilityZoneId, d.NetworkInterfaces[0].SubnetId, d.InstanceMarketOptions.MarketType,
		d.CapacityReservationSpecification.CapacityReservationTarget.CapacityReservationId, d.ImageId, d.BlockDeviceMappings[0].Ebs.VolumeSize),
		"m5.large use1-az1 subnet-1 spot cr-1 ami-1 80")
	d = must(version("lt-1", "", "$Default")).LaunchTemplateVersions[0].LaunchTemplateData
	equal(t, "default", line(d.InstanceRequirements.VCpuCount.Min, d.InstanceType), "2 ")
	equal(t, "both", errorCode(second(version("lt-1", "web-1", "1"))), "InvalidParameterCombination")
	equal(t, "no such name", errorCode(second(version("", "web", "1"))), "InvalidLaunchTemplateName.NotFoundException")
	equal(t, "no such version", errorCode(second(version("lt-1", "", "3"))), "InvalidLaunchTemplateId.VersionNotFound")
}

func TestFleetsAndSpotRequests(t *testing.T) {
	t.Parallel()
	client, ctx := ec2Client(prepared(t, func(r *awsfake.Region) {
		r.Fleets = []awsfake.Fleet{
			{
				ID:        "fleet-1",
				Errors:    []awsfake.FleetLaunch{{InstanceType: "m5.large", Zone: "us-east-1a", Lifecycle: "spot", Code: "UnfulfillableCapacity"}},
				Instances: []awsfake.FleetLaunch{{InstanceType: "c5.large", InstanceIDs: []string{"i-1"}}},
			},
			{ID: "fleet-2", Type: "maintain", SpotTarget: 2, History: []awsfake.FleetEvent{{SubType: "new"}, {SubType: "old", Time: awsfake.Now.AddDate(0, 0, -3)}}},
		}
		r.SpotRequests = []awsfake.SpotRequest{{ID: "sir-1", InstanceType: "m5.large", Zone: "us-east-1a", Code: "capacity-not-available"}}
	})), t.Context()
	listed := must(client.DescribeFleets(ctx, &ec2.DescribeFleetsInput{})).Fleets
	equal(t, "listed", line(len(listed), listed[0].FleetId, listed[0].TargetCapacitySpecification.DefaultTargetCapacityType), "1 fleet-2 spot")
	f := must(client.DescribeFleets(ctx, &ec2.DescribeFleetsInput{FleetIds: []string{"fleet-1"}})).Fleets[0]
	equal(t, "named", line(f.Errors[0].ErrorCode, f.Errors[0].Lifecycle, f.Errors[0].LaunchTemplateAndOverrides.Overrides.AvailabilityZone,
		f.Instances[0].InstanceType, f.Instances[0].InstanceIds[0]), "UnfulfillableCapacity spot us-east-1a c5.large i-1")
	history := must(client.DescribeFleetHistory(ctx, &ec2.DescribeFleetHistoryInput{FleetId: aws.String("fleet-2"), StartTime: aws.Time(awsfake.Now.AddDate(0, 0, -7))})).HistoryRecords
	equal(t, "history", line(len(history), history[0].EventInformation.EventSubType), "1 new")
	r := must(client.DescribeSpotInstanceRequests(ctx, &ec2.DescribeSpotInstanceRequestsInput{})).SpotInstanceRequests[0]
	equal(t, "spot request", line(r.State, r.Status.Code, r.Status.UpdateTime, r.LaunchSpecification.InstanceType, r.LaunchSpecification.Placement.AvailabilityZone),
		"open capacity-not-available 2026-10-01T12:00:00Z m5.large us-east-1a")
}
