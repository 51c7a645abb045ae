package query

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/xhit/go-str2duration/v2"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

func verbatim(text string) (string, error) { return text, nil }

func lowered(text string) (string, error) { return strings.ToLower(text), nil }

// shaped accepts text that, in lower case, has a certain form.
func shaped(form, what string) parser[string] {
	pattern := regexp.MustCompile("^(?:" + form + ")$")
	return func(text string) (string, error) {
		if lower := strings.ToLower(text); pattern.MatchString(lower) {
			return lower, nil
		}
		return "", fmt.Errorf("%q is not %s", text, what)
	}
}

func awsID(prefix, what string) parser[string] {
	return shaped(prefix+"-[0-9a-z-]{1,64}", fmt.Sprintf("%s, which starts with %s-", what, prefix))
}

var (
	parseSubnetID      = awsID("subnet", "a subnet ID")
	parseVPCID         = awsID("vpc", "a VPC ID")
	parseImageID       = awsID("ami", "an AMI ID")
	parseReservationID = awsID("cr", "a capacity reservation ID")
	parseFleetID       = awsID("fleet", "an EC2 Fleet ID")
	parseAccountID     = shaped("[0-9]{12}", "an account ID of 12 digits; quote it, so that leading zeros stay")
	parsePattern       = shaped(`[a-z0-9*-]+\.[a-z0-9*-]+|[a-z0-9*-]*\*[a-z0-9*-]*`, "an instance type such as m5.large, or a pattern such as m5.*")
)

// parseName accepts the name of an object, which is case-sensitive.
func parseName(text string) (string, error) {
	const longest = 255
	if len(text) > longest {
		return "", fmt.Errorf("a name has at most %d characters", longest)
	}
	return text, nil
}

func parseARN(text string) (string, error) {
	if !strings.HasPrefix(text, "arn:") {
		return "", fmt.Errorf("%q is not an ARN, which starts with arn: and holds an account ID", text)
	}
	return text, nil
}

// inMonths is how people write months, as in 1M or 1M15d, and would be read as minutes.
var inMonths = regexp.MustCompile(`^[0-9.]+\s*M\s*($|[0-9.]+\s*[dDwW])`)

const shortestMonth = 28 * 24 * time.Hour

func durationUpTo(longest time.Duration) parser[time.Duration] {
	return func(text string) (time.Duration, error) {
		if longest >= shortestMonth && inMonths.MatchString(text) {
			return 0, fmt.Errorf("%q could be months or minutes; write days as 30d, or minutes as 30m", text)
		}
		duration, err := str2duration.ParseDuration(strings.ToLower(strings.Join(strings.Fields(text), "")))
		if err != nil || duration <= 0 {
			return 0, fmt.Errorf("%q is not a length of time such as 30s, 15m, 2h or 7d", text)
		}
		if duration > longest {
			return 0, fmt.Errorf("%s is longer than the limit of %dh", text, int(longest.Hours()))
		}
		return duration, nil
	}
}

func parseTime(text string) (time.Time, error) {
	moment, err := time.Parse(time.RFC3339, strings.ToUpper(text))
	if err != nil {
		return moment, fmt.Errorf("%q is not a time with a zone, such as 2027-01-31T18:00:00Z", text)
	}
	return moment, nil
}

// urlWith never quotes the text, which can hold a password.
func urlWith(schemes ...string) parser[string] {
	return func(text string) (string, error) {
		if parts, err := url.Parse(text); err != nil || parts.Host == "" || !slices.Contains(schemes, parts.Scheme) {
			return "", errors.New("it is not a URL that starts with " + strings.Join(schemes, ":// or ") + "://")
		}
		return text, nil
	}
}

// parsePath expands environment variables and a leading ~, as hashicorp/aws does.
// A $ that names no variable stays, since it can be part of a file's name.
func parsePath(text string) (string, error) {
	text = variable.ReplaceAllStringFunc(text, func(reference string) string { return cmp.Or(os.ExpandEnv(reference), reference) })
	rest, underHome := strings.CutPrefix(text, "~/")
	if !underHome {
		return text, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, rest), err
}

var variable = regexp.MustCompile(`\$(\w+|\{\w+\})`)

var groupARN = regexp.MustCompile(`^arn:aws[a-z-]*:resource-groups:[a-z0-9-]+:[0-9]{12}:group/[\w.-]+(/\w+)?$`)

func parseGroupARN(text string) (string, error) {
	if !groupARN.MatchString(text) {
		return "", fmt.Errorf("%q is not the ARN of a resource group, such as arn:aws:resource-groups:us-east-1:123456789012:group/gpus", text)
	}
	return text, nil
}

// ParseTypeName reads the name of an instance type.
func ParseTypeName(text string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(text))
	if _, ok := capacity.ParseName(name); !ok {
		return "", fmt.Errorf("%q is not the name of an instance type, such as m5.large", text)
	}
	return name, nil
}
