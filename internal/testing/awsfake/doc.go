// Package awsfake is an HTTP server that the real AWS SDK talks to, for tests
// and benchmarks. One URL serves EC2, Pricing, Auto Scaling, EKS, CloudTrail,
// Service Quotas, Savings Plans, STS, SSO and the Spot Advisor file, in every
// region. Any static keys will do. One server is one account.
//
//	fake := awsfake.New(t)
//	// Point the client at fake.URL, and give it the clock awsfake.Now.
//
// # What it holds
//
// A [Region] starts with the built-in catalog's types and offerings, one subnet
// in each zone ([SubnetID]), three images ([LinuxImageID]), and prices. Linux
// on-demand prices are the catalog's where it has them; all others are test
// values. Change a region between plans, and read it back to work out the
// expected answer:
//
//	fake.Update("us-east-1", func(r *awsfake.Region) {
//		r.SetSpotPrice("m5.large", "0.0341")
//		r.Withdraw("r5d.xlarge", "use1-az1")
//		r.Zone("use1-az2").State = "impaired"
//		r.Reservations = append(r.Reservations, capacity.Reservation{
//			ID: "cr-00000000000000001", InstanceType: "m5.large", ZoneID: "use1-az1", Total: 4, Available: 1,
//		})
//	})
//	price := fake.Region("us-east-1").OnDemand[capacity.Linux]["m5.large"]
//
// # How strict it is
//
// It cuts a page first and filters it afterwards, as EC2 does, and enforces AWS's
// request rates. Where AWS's behaviour is not known, it takes the worse reading.
//
// It refuses what AWS refuses: page sizes out of range, a page size beside IDs,
// missing IDs, too many filter values, a token from another query. It also
// refuses a filter that it does not implement, rather than ignore it. Rows and
// nested lists come in an order that [Server.Shuffle] changes. Most listings
// have one empty page and end on an empty token, some spot pools carry a
// superseded record, and the price list is full of rows that a loose filter
// would take for the price.
//
// # Counting and breaking requests
//
//	fake.Inject(awsfake.Fault{Kind: awsfake.Denied, Action: "GetProducts"})
//	fake.Inject(awsfake.Fault{Kind: awsfake.ServerError, Action: "DescribeInstanceTypes", Page: 5})
//	fake.Inject(awsfake.Fault{Kind: awsfake.Throttled, Probability: 0.3, Seed: 7})
//
//	hold := fake.Inject(awsfake.Fault{Kind: awsfake.Held, Action: "DescribeSubnets"})
//	<-hold.Struck()
//	hold.Remove() // The request goes on.
//
//	calls := fake.Count("GetProducts")
//
// A benchmark wants [WithRealClock] and [WithDelay], and one run to warm up:
// replies are cached until the next change.
package awsfake
