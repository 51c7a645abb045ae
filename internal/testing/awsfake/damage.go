package awsfake

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
)

const proxyPage = `<!DOCTYPE html>
<html><head><title>Sign in</title></head><body><h1>Sign in to use this network</h1></body></html>`

var (
	dispensableFields = []string{
		"nitroTpmInfo", "phcSupport", "peakBandwidthInGbps", "totalGpuMemoryInMiB",
		"networkBorderGroup", "cidrBlock", "createDate", "endDateType", "createdBy",
		"Reserved", "description", "Cause", "Progress", "QuotaName", "scalingConfig",
	}
	dispensableEnums = []string{"supportedBootModes", "supportedStrategies", "phcSupport", "endDateType"}
)

// damage applies the faults that change a finished reply.
func damage(answer reply, c *call) reply {
	fault := c.fault
	half := answer.body[:len(answer.body)/2]
	inXML := c.service.protocol == ec2Query || c.service.protocol == awsQuery
	switch fault.Kind {
	case TruncatedBody:
		answer.body = half
		if end := strings.LastIndex(half, "</item>"); end >= 0 {
			answer.body = half[:end+len("</item>")]
		}
	case EmptyBody:
		answer.body = ""
	case MalformedBody:
		answer.body = half + "\x00<<\"}{&" + answer.body[len(half):]
	case HTMLPage:
		return reply{cmp.Or(fault.Status, http.StatusOK), http.Header{"Content-Type": {"text/html"}}, proxyPage}
	case BadGateway:
		return reply{http.StatusBadGateway, http.Header{"Content-Type": {"text/html"}}, proxyPage}
	case ForeignReply:
		return c.service.accept("Unrelated", lo.Ternary(inXML, "", `{"message":"blocked"}`))
	case NoResult:
		return c.service.accept(c.Action, lo.Ternary(inXML, "", "{}"))
	case ErrorInSuccess:
		return c.service.accept(c.Action, lo.Ternary(inXML, element("Errors", element("Error", text("Code", "InternalError"))), `{"__type":"InternalError"}`))
	case MissingFields:
		answer.body = editFields(answer.body, orElse(fault.Fields, dispensableFields), "")
	case UnknownEnums:
		answer.body = editFields(answer.body, orElse(fault.Fields, dispensableEnums), FutureWord)
	}
	return answer
}

func orElse(names, usual []string) []string {
	if len(names) == 0 {
		return usual
	}
	return names
}

// editFields puts a word in the named fields, or removes them if it is empty.
func editFields(body string, names []string, word string) string {
	var document any
	decoder := json.NewDecoder(strings.NewReader(body))
	decoder.UseNumber()
	if decoder.Decode(&document) == nil {
		return toJSON(editJSON(document, names, word))
	}
	for _, name := range names {
		quoted := regexp.QuoteMeta(name)
		body = regexp.MustCompile(`(?s)<`+quoted+`>.*?</`+quoted+`>`).ReplaceAllStringFunc(body, func(found string) string {
			if members, isList := strings.CutPrefix(found, "<"+name+"><item>"); isList && word != "" {
				return "<" + name + ">" + element("item", word) + "<item>" + members
			}
			return text(name, word)
		})
	}
	return body
}

func editJSON(value any, names []string, word string) any {
	switch value := value.(type) {
	case string:
		// Price list items and CloudTrail records are JSON within JSON.
		if strings.HasPrefix(value, "{") {
			return editFields(value, names, word)
		}
	case []any:
		for i, member := range value {
			value[i] = editJSON(member, names, word)
		}
	case map[string]any:
		for name, member := range value {
			members, isList := member.([]any)
			switch {
			case !slices.Contains(names, name):
				value[name] = editJSON(member, names, word)
			case word == "":
				delete(value, name)
			case isList:
				value[name] = append(members, word)
			default:
				value[name] = word
			}
		}
	}
	return value
}

// deliver sends a reply, with the faults that break its connection. stall
// returns when the client has left.
func deliver(w http.ResponseWriter, answer reply, fault FaultKind, stall func()) {
	control := http.NewResponseController(w)
	if fault == ConnectionReset {
		if conn, _, err := control.Hijack(); err == nil {
			if tcp, ok := conn.(*net.TCPConn); ok {
				_ = tcp.SetLinger(0)
			}
			_ = conn.Close()
		}
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), answer.header)
	w.Header().Set("Content-Length", strconv.Itoa(len(answer.body)))
	w.WriteHeader(answer.status)
	// A write fails only when the client has left, which is its right.
	if fault == CutConnection || fault == StalledBody {
		_, _ = io.WriteString(w, answer.body[:len(answer.body)/2])
		_ = control.Flush()
		if fault == StalledBody {
			stall()
		}
		panic(http.ErrAbortHandler)
	}
	_, _ = io.WriteString(w, answer.body)
}
