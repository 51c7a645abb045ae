package awsfake_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	autoscalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	cloudtrailtypes "github.com/aws/aws-sdk-go-v2/service/cloudtrail/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
	servicequotastypes "github.com/aws/aws-sdk-go-v2/service/servicequotas/types"
	"github.com/aws/aws-sdk-go-v2/service/sso"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func TestAutoScalingGroups(t *testing.T) {
	t.Parallel()
	template := capacity.TemplateRef{Name: "base", Version: "$Latest"}
	client := autoscaling.NewFromConfig(config(prepared(t, func(r *awsfake.Region) {
		r.Templates = []awsfake.LaunchTemplate{{ID: "lt-1", Name: "base"}}
		r.Groups = []awsfake.AutoScalingGroup{
			{Name: "mixed", InstanceTypes: []string{"m5.large", "c5.large"}, Template: template, Tags: map[string]string{"team": "web"}},
			{Name: "attributes", AttributeBased: true, Template: template},
			{Name: "plain", Template: template},
			{Name: "old", Status: "Delete in progress"},
		}
	}), home))
	named := func(name string) []autoscalingtypes.AutoScalingGroup {
		return must(client.DescribeAutoScalingGroups(t.Context(), &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{name}})).AutoScalingGroups
	}
	mixed := named("mixed")[0].MixedInstancesPolicy.LaunchTemplate
	equal(t, "mixed", line(mixed.LaunchTemplateSpecification.LaunchTemplateId, mixed.Overrides[0].InstanceType, mixed.Overrides[1].InstanceType), "lt-1 m5.large c5.large")
	equal(t, "attributes", *named("attributes")[0].MixedInstancesPolicy.LaunchTemplate.Overrides[0].InstanceRequirements.VCpuCount.Min, 2)
	equal(t, "plain", *named("plain")[0].LaunchTemplate.Version, "$Latest")
	equal(t, "old", line(named("old")[0].LaunchConfigurationName, named("old")[0].Status), "old Delete in progress")
	equal(t, "missing", len(named("missing")), 0)
	for value, want := range map[string]int{"web": 1, "w*": 0} {
		by := []autoscalingtypes.Filter{{Name: aws.String("tag:team"), Values: []string{value}}}
		equal(t, value, len(must(client.DescribeAutoScalingGroups(t.Context(), &autoscaling.DescribeAutoScalingGroupsInput{Filters: by})).AutoScalingGroups), want)
	}
}

func minutesAgo(minutes int) time.Time { return awsfake.Now.Add(-time.Duration(minutes) * time.Minute) }

func TestScalingActivities(t *testing.T) {
	t.Parallel()
	client := autoscaling.NewFromConfig(config(prepared(t, func(r *awsfake.Region) {
		r.Activities = []awsfake.Activity{
			{Group: "web", Status: "Failed", Start: minutesAgo(20), Details: `{"Subnet ID":"subnet-1"}`},
			{Group: "web", Status: "Successful", Start: minutesAgo(10)},
			{Group: "web", Status: "InProgress", Start: minutesAgo(30)},
			{Group: "web", Status: "Cancelled", Start: minutesAgo(90)},
			{Group: "api", Status: "Failed"},
		}
	}), home))
	describe := func(group string) (*autoscaling.DescribeScalingActivitiesOutput, error) {
		return client.DescribeScalingActivities(t.Context(), &autoscaling.DescribeScalingActivitiesInput{
			AutoScalingGroupName: &group,
			Filters:              []autoscalingtypes.Filter{{Name: aws.String("StartTimeLowerBound"), Values: []string{"2026-10-01T11:00:00Z"}}},
		})
	}
	got := must(describe("web")).Activities
	equal(t, "order", line(len(got), got[0].StatusCode, got[1].StatusCode, got[2].StatusCode), "3 InProgress Successful Failed")
	equal(t, "details", *got[2].Details, `{"Subnet ID":"subnet-1"}`)
	equal(t, "a missing group", errorCode(second(describe("db"))), "ValidationError")
}

func TestNodeGroups(t *testing.T) {
	t.Parallel()
	client := eks.NewFromConfig(config(prepared(t, func(r *awsfake.Region) {
		r.Clusters = []string{"empty"}
		r.NodeGroups = []capacity.NodeGroup{{
			Cluster: "prod", Name: "web", InstanceTypes: []string{"m5.large"}, AutoScalingGroups: []string{"eks-web"},
			Template: capacity.TemplateRef{ID: "lt-1", Version: "2"}, Labels: map[string]string{"tier": "web"},
			Taints: []capacity.Taint{{Key: "gpu", Effect: "NO_SCHEDULE"}}, HealthIssues: []capacity.HealthIssue{{Code: "AccessDenied"}},
		}}
	}), home))
	describe := func(name string) (*eks.DescribeNodegroupOutput, error) {
		return client.DescribeNodegroup(t.Context(), &eks.DescribeNodegroupInput{ClusterName: aws.String("prod"), NodegroupName: &name})
	}
	list := func(cluster string) (*eks.ListNodegroupsOutput, error) {
		return client.ListNodegroups(t.Context(), &eks.ListNodegroupsInput{ClusterName: &cluster})
	}
	g := must(describe("web")).Nodegroup
	equal(t, "group", line(g.Status, g.CreatedAt.UTC(), g.InstanceTypes[0], g.DiskSize, g.LaunchTemplate.Version, g.Labels["tier"], g.Taints[0].Value,
		g.Taints[0].Effect, g.Health.Issues[0].Code, g.Resources.AutoScalingGroups[0].Name),
		"ACTIVE 2026-10-01T12:00:00Z m5.large null 2 web null NO_SCHEDULE AccessDenied eks-web")
	equal(t, "names", must(list("prod")).Nodegroups, []string{"web"})
	equal(t, "an empty cluster", must(list("empty")).Nodegroups, nil)
	equal(t, "a missing cluster", errorCode(second(list("test"))), "ResourceNotFoundException")
	equal(t, "a missing group", errorCode(second(describe("api"))), "ResourceNotFoundException")
}

func TestCloudTrailEvents(t *testing.T) {
	t.Parallel()
	client := cloudtrail.NewFromConfig(config(prepared(t, func(r *awsfake.Region) {
		r.Events = lo.Times(200, func(i int) awsfake.Event {
			return awsfake.Event{Name: lo.Ternary(i%2 == 0, "RunInstances", "CreateFleet"), Time: minutesAgo(199 - i), Record: fmt.Sprintf(`{"n":%d}`, i)}
		})
	}, awsfake.WithoutThrottling()), home))
	by := []cloudtrailtypes.LookupAttribute{{AttributeKey: "EventName", AttributeValue: aws.String("CreateFleet")}}
	events := allRows(t, cloudtrail.NewLookupEventsPaginator(client, &cloudtrail.LookupEventsInput{LookupAttributes: by, StartTime: aws.Time(minutesAgo(120))}),
		func(page *cloudtrail.LookupEventsOutput) []cloudtrailtypes.Event { return page.Events })
	equal(t, "events", len(events), 61)
	equal(t, "the newest", *events[0].CloudTrailEvent, `{"n":199}`)
	_, err := client.LookupEvents(t.Context(), &cloudtrail.LookupEventsInput{LookupAttributes: slices.Repeat(by, 2)})
	equal(t, "two attributes", errorCode(err), "InvalidLookupAttributesException")
}

func TestQuotas(t *testing.T) {
	t.Parallel()
	client := servicequotas.NewFromConfig(config(prepared(t, func(r *awsfake.Region) {
		r.Quotas = map[capacity.Quota]int64{{Class: "p", Market: capacity.Spot}: 96}
	}), home))
	service, applied, unset := aws.String("ec2"), aws.String("L-7212CCBC"), aws.String("L-1216C47A")
	listed := allRows(t, servicequotas.NewListServiceQuotasPaginator(client, &servicequotas.ListServiceQuotasInput{ServiceCode: service}),
		func(page *servicequotas.ListServiceQuotasOutput) []servicequotastypes.ServiceQuota {
			return page.Quotas
		})
	values := lo.SliceToMap(listed, func(q servicequotastypes.ServiceQuota) (string, float64) { return *q.QuotaCode, *q.Value })
	equal(t, "listed", lo.PickByKeys(values, []string{*applied, *unset}), map[string]float64{*applied: 96})
	get := func(code *string) (*servicequotas.GetServiceQuotaOutput, error) {
		return client.GetServiceQuota(t.Context(), &servicequotas.GetServiceQuotaInput{ServiceCode: service, QuotaCode: code})
	}
	equal(t, "applied", *must(get(applied)).Quota.Value, 96)
	equal(t, "not applied", errorCode(second(get(unset))), "NoSuchResourceException")
	fallback := must(client.GetAWSDefaultServiceQuota(t.Context(), &servicequotas.GetAWSDefaultServiceQuotaInput{ServiceCode: service, QuotaCode: unset}))
	equal(t, "default", *fallback.Quota.Value, 5)
}

func TestTemporaryKeys(t *testing.T) {
	t.Parallel()
	fake, ctx := awsfake.New(t, awsfake.WithAccountID("111111111111")), t.Context()
	client := sts.NewFromConfig(config(fake, home))
	role, session := aws.String("arn:aws:iam::222222222222:role/team/reader"), aws.String("plan")
	assumed := must(client.AssumeRole(ctx, &sts.AssumeRoleInput{RoleArn: role, RoleSessionName: session, ExternalId: aws.String("x1")})).Credentials
	web := must(client.AssumeRoleWithWebIdentity(ctx, &sts.AssumeRoleWithWebIdentityInput{RoleArn: role, RoleSessionName: aws.String("ci"), WebIdentityToken: aws.String("jwt")})).Credentials
	portal := must(sso.NewFromConfig(config(fake, home)).GetRoleCredentials(ctx, &sso.GetRoleCredentialsInput{
		AccessToken: aws.String("bearer"), AccountId: aws.String("333333333333"), RoleName: aws.String("admin"),
	})).RoleCredentials
	caller := func(key, token string) string {
		out, err := client.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{}, func(o *sts.Options) {
			o.Credentials = credentials.NewStaticCredentialsProvider(key, "secret", token)
		})
		if err != nil {
			return errorCode(err)
		}
		return *out.Arn
	}
	equal(t, "static", caller("AKIATEST", ""), "arn:aws:iam::111111111111:user/test")
	equal(t, "assumed", caller(*assumed.AccessKeyId, *assumed.SessionToken), "arn:aws:sts::222222222222:assumed-role/reader/plan")
	equal(t, "web", caller(*web.AccessKeyId, *web.SessionToken), "arn:aws:sts::222222222222:assumed-role/reader/ci")
	equal(t, "SSO", caller(*portal.AccessKeyId, *portal.SessionToken), "arn:aws:sts::333333333333:assumed-role/admin/sso")
	equal(t, "without the token", caller(*assumed.AccessKeyId, ""), "InvalidClientTokenId")
	logged := fake.Requests("AssumeRole")[0]
	equal(t, "logged", line(logged.AccessKey, logged.Region, logged.Params.Get("ExternalId"), logged.Issued.AccessKey), "AKIATEST us-east-1 x1 "+*assumed.AccessKeyId)
}
