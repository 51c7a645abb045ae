// Package replay measures what keep saves in changed plans and costs in money,
// by planning once a day over recorded spot prices. It holds only a benchmark,
// which `make replay HISTORY=file` runs.
package replay
