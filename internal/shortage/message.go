package shortage

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// parsedMessage is what the text of a failure says by itself.
type parsedMessage struct {
	Pool
	// code is the one that the text spells out, and impliedCode the one that its wording belongs to.
	code, impliedCode string
	// suggestedZones holds the zones that the text recommends instead. They did not fail.
	suggestedZones []string
	// everyZone is set when EC2 tried every zone that the launch allowed.
	everyZone bool
	// isolated is as in Failure.
	isolated bool
	// aboutRequest is set when the text blames the request, or only points to another error.
	aboutRequest bool
	empty        bool
}

// wordings holds the sentences that EC2 is known to use, old ones included, in
// lower case. The first match counts.
var wordings = []struct {
	code    string
	market  capacity.Type
	pattern *regexp.Regexp
}{
	{codeReservationFull, "", regexp.MustCompile(`reservation .*does not have sufficient|no remaining capacity in the targeted (?:capacity )?reservation`)},
	// The dot keeps a volume type, as in "sufficient gp3 capacity", from passing for an instance type.
	{codeNoStock, "", regexp.MustCompile(`not have sufficient (?P<type>\S+\.\S+) capacity` + requestedZone + `?`)},
	{codeNoStock, "", regexp.MustCompile(`not have sufficient capacity` + requestedZone)},
	{codeNoStock, capacity.Spot, regexp.MustCompile(`no spot capacity available|capacity-not-available|capacity-oversubscribed`)},
	{codeNoStock, "", regexp.MustCompile(`(?:^|[:,-] )insufficient capacity(?:\.|$)`)},
	{codeUnsupported, "", regexp.MustCompile(`instance type(?: \((?P<type>[^)]*)\))? is not supported in (?:your|the) requested availability zone(?: \((?P<zone>[^)]*)\))?`)},
	{codeUnfulfillable, "", regexp.MustCompile(`unable to fulfill capacity|no capacity available that matches`)},
	{codeVCPUQuota, "", regexp.MustCompile(`current vcpu limit of`)},
	{codeSpotQuota, capacity.Spot, regexp.MustCompile(`(?:max spot|spot max) instance count exceeded`)},
	{codeSubnetFull, "", regexp.MustCompile(`(?:not enough|insufficient) free addresses(?: in subnet(?: '?(?P<subnet>subnet-\w+))?)?`)},
}

const requestedZone = `(?: in the availability zone you requested(?: \((?P<zone>[^)]*)\))?)`

// codePatterns holds the ways in which a message spells out its code. The first match counts.
var codePatterns = []*regexp.Regexp{
	// Auto Scaling: "Could not launch Spot Instances. CODE - text".
	regexp.MustCompile(`(?i)could not launch (?:on-demand|spot) instances\. ([a-z][a-z0-9.]*) - `),
	// An exception that a fleet's history quotes: "text (Service: AmazonEC2; Error Code: CODE; ...)".
	regexp.MustCompile(`Error Code: ([A-Z][\w.]*\w)`),
	// A cause, alone or inside another message: "Termination Reason: Server.CODE: text".
	regexp.MustCompile(`(?:^|Reason: |Error message: )((?:[A-Z][a-z]+\.?){2,})(?:: | - |$)`),
}

var (
	marketNamed   = regexp.MustCompile(`(?:could not launch|while launching) (on-demand|spot) instance`)
	suggestion    = regexp.MustCompile(`choosing ([a-z0-9, -]+)`)
	reservationID = regexp.MustCompile(`\bcr-[0-9a-f]{8,17}\b`)
	isolation     = regexp.MustCompile(`placement group|dedicated (?:host|instance|tenancy)`)
	// CreateFleet gives a capacity code to every override when another one failed, and
	// when the fleet's own minimum, single-zone rule or price cap could not be met.
	requestAtFault = regexp.MustCompile(`review (?:the )?errors in the response|` +
		`min ?target ?capacity|minimum target capacity|single ?availability ?zone|single ?instance ?type|max ?total ?price|request price of`)
)

func parseMessage(message string) parsedMessage {
	message = oneLine(message)
	text := strings.ToLower(message)
	parsed := parsedMessage{
		Pool:           Pool{CapacityType: Market(captured(marketNamed, text)), ReservationID: only(lo.Uniq(reservationID.FindAllString(text, -1)))},
		suggestedZones: strings.Fields(strings.ReplaceAll(captured(suggestion, text), ",", " ")),
		everyZone:      strings.Contains(text, "capacity in zones with support for") && !suggestion.MatchString(text),
		isolated:       isolation.MatchString(text),
		aboutRequest:   requestAtFault.MatchString(text),
		empty:          text == "",
	}
	for _, pattern := range codePatterns {
		if parsed.code = strings.TrimSuffix(captured(pattern, message), "."); parsed.code != "" {
			break
		}
	}
	for _, wording := range wordings {
		if match := wording.pattern.FindStringSubmatch(text); match != nil {
			named := lo.SliceToMap(lo.Zip2(wording.pattern.SubexpNames(), match), lo.Tuple2[string, string].Unpack)
			parsed.InstanceType, parsed.Zone, parsed.SubnetID = named["type"], named["zone"], named["subnet"]
			parsed.impliedCode, parsed.CapacityType = wording.code, cmp.Or(parsed.CapacityType, wording.market)
			break
		}
	}
	return parsed
}

// captured returns the first group of a pattern's match, or "".
func captured(pattern *regexp.Regexp, text string) string {
	return lo.NthOrEmpty(pattern.FindStringSubmatch(text), 1)
}

// completedBy returns the pool that the message names, with the rest taken from
// its record. Zone holds the ID if there is no name.
func (m parsedMessage) completedBy(record Pool) Pool {
	said, record := m.wellFormed(), record.wellFormed()
	return Pool{
		InstanceType:  cmp.Or(said.InstanceType, record.InstanceType),
		Zone:          cmp.Or(said.Zone, record.Zone, record.ZoneID),
		CapacityType:  cmp.Or(said.CapacityType, record.CapacityType),
		SubnetID:      cmp.Or(said.SubnetID, record.SubnetID),
		ReservationID: cmp.Or(said.ReservationID, record.ReservationID),
	}
}

var identifier = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{0,63}$`)

// wellFormed empties each field that is not one plain name, such as a list of zones or
// a type that would act as a pattern.
func (p Pool) wellFormed() Pool {
	for _, field := range []*string{&p.InstanceType, &p.Zone, &p.ZoneID, &p.SubnetID, &p.ReservationID} {
		*field = identifier.FindString(strings.ToLower(strings.TrimSpace(*field)))
	}
	if _, ok := capacity.ParseName(p.InstanceType); !ok {
		p.InstanceType = ""
	}
	return p
}

const (
	maxMessageLength = 500
	maxCodeLength    = 100
)

// secret matches an encoded authorization message, an access key ID, and any
// run as long as a secret key. The longest error code has no such run.
var secret = regexp.MustCompile(`(?i:encoded authorization failure message).*|(?:AKIA|ASIA)[A-Z0-9]{16}|[\w+/=]{40,}[\w+/=-]*`)

// publishable returns text as one short line without secrets, since Terraform keeps it in state.
func publishable(text string, length int) string {
	return lo.Ellipsis(secret.ReplaceAllString(oneLine(text), "[redacted]"), length)
}

func oneLine(text string) string {
	blank := func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, " "), blank), " ")
}
