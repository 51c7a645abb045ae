package awsfake

import (
	"slices"

	"github.com/samber/lo"
)

const eventSource = "ec2.amazonaws.com"

func lookupEvents(c *call) (string, *refusal) {
	p, refused := c.page(pageSizes{least: 1, most: 50, usual: 50}, func() listing { return listEvents(c) })
	return p.json("Events", "NextToken"), refused
}

type numberedEvent struct {
	Event
	id string
}

func (e numberedEvent) attributes() map[string]string {
	return map[string]string{"EventId": e.id, "EventName": e.Name, "EventSource": eventSource, "ReadOnly": "false"}
}

func listEvents(c *call) listing {
	span, refused := c.period(90 * day)
	if refused != nil {
		return listing{refused: badRequest("InvalidTimeRangeException", "%s", refused.message)}
	}
	keys := c.members("LookupAttributes", ".AttributeKey")
	if len(keys) > 1 || !lo.Every(lo.Keys(numberedEvent{}.attributes()), keys) {
		return listing{refused: badRequest("InvalidLookupAttributesException", "Cannot look events up by %v.", keys)}
	}
	events := lo.FilterMap(c.view.Events, func(e Event, i int) (numberedEvent, bool) {
		e.Time = c.orStart(e.Time)
		event := numberedEvent{e, serialID(i)}
		return event, span.holds(e.Time) && (len(keys) == 0 || event.attributes()[keys[0]] == c.Params.Get("LookupAttributes.1.AttributeValue"))
	})
	slices.SortStableFunc(events, func(a, b numberedEvent) int { return b.Time.Compare(a.Time) })
	return listOf(events, func(e numberedEvent) string {
		event := object{"EventTime": epochSeconds(e.Time), "CloudTrailEvent": e.Record}
		for name, value := range e.attributes() {
			event[name] = value
		}
		return event.String()
	})
}
