package awsfake

type operation struct {
	// serve returns the body of the reply, without the protocol's envelope.
	serve func(*call) (string, *refusal)
	// owned operations are never passed upstream.
	owned bool
	// global operations do not read the region that they are signed for.
	global bool
	// anonymous operations take no signature.
	anonymous bool
}

var operations = map[string]operation{
	"ec2:DescribeInstanceTypes":          {serve: instanceTypeTable.serve, owned: true},
	"ec2:DescribeInstanceTypeOfferings":  {serve: offeringTable.serve, owned: true},
	"ec2:DescribeAvailabilityZones":      {serve: zoneTable.serve, owned: true},
	"ec2:DescribeSpotPriceHistory":       {serve: describeSpotPriceHistory, owned: true},
	"ec2:DescribeCapacityReservations":   {serve: reservationTable.serve, owned: true},
	"ec2:DescribeSubnets":                {serve: subnetTable.serve},
	"ec2:DescribeImages":                 {serve: imageTable.serve, owned: true},
	"ec2:DescribeInstances":              {serve: instanceTable.serve},
	"ec2:DescribeLaunchTemplates":        {serve: templateTable.serve},
	"ec2:DescribeLaunchTemplateVersions": {serve: versionTable.serve},
	"ec2:DescribePlacementGroups":        {serve: placementGroupTable.serve},
	"ec2:DescribeFleets":                 {serve: fleetTable.serve},
	"ec2:DescribeFleetHistory":           {serve: describeFleetHistory},
	"ec2:DescribeSpotInstanceRequests":   {serve: spotRequestTable.serve},

	"ec2:GetGroupsForCapacityReservation": {serve: getReservationGroups, owned: true},

	"ec2:DescribeRegions":                {serve: describeRegions, owned: true},
	"ec2:GetSpotPlacementScores":         {serve: getPlacementScores, owned: true},
	"ec2:DescribeCapacityBlockOfferings": {serve: describeBlockOfferings, owned: true},

	"autoscaling:DescribeAutoScalingGroups": {serve: describeGroups},
	"autoscaling:DescribeScalingActivities": {serve: describeActivities},

	"eks:DescribeCluster":   {serve: describeCluster},
	"eks:DescribeNodegroup": {serve: describeNodeGroup},
	"eks:ListClusters":      {serve: listClusters},
	"eks:ListNodegroups":    {serve: listNodeGroups},

	"ec2:DescribeReservedInstances":     {serve: reservedInstanceTable.serve, owned: true},
	"savingsplans:DescribeSavingsPlans": {serve: describeSavingsPlans, owned: true, global: true},

	"servicequotas:ListServiceQuotas":         {serve: listQuotas, owned: true},
	"servicequotas:GetServiceQuota":           {serve: getAppliedQuota, owned: true},
	"servicequotas:GetAWSDefaultServiceQuota": {serve: getDefaultQuota, owned: true},

	"sts:GetCallerIdentity":         {serve: getCallerIdentity, global: true},
	"sts:AssumeRole":                {serve: assumeRole, global: true},
	"sts:AssumeRoleWithWebIdentity": {serve: assumeRoleWithWebIdentity, global: true, anonymous: true},
	"sso:GetRoleCredentials":        {serve: getRoleCredentials, global: true, anonymous: true},

	"cloudtrail:LookupEvents":          {serve: lookupEvents, owned: true},
	"pricing:GetProducts":              {serve: getProducts, owned: true, global: true},
	"spotadvisor:" + SpotAdvisorAction: {serve: getSpotAdvice, owned: true, global: true, anonymous: true},
}
