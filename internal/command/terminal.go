package command

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording"
)

// say writes a line for the person, on standard error, so that standard output holds only the answer.
func (e Environment) say(format string, values ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, values...), "\n") {
		_, _ = fmt.Fprintln(e.Stderr, wording.Visible(strings.ReplaceAll(line, "\t", "  ")))
	}
}

func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progress shows a bar on standard error, if that is a terminal, until done is called. A total of -1 is unknown.
func (e Environment) progress(what string, total int64, options ...progressbar.Option) (bar *progressbar.ProgressBar, done func()) {
	bar = progressbar.NewOptions64(total, append(options,
		progressbar.OptionSetWriter(e.Stderr),
		progressbar.OptionSetVisibility(isTerminal(e.Stderr)),
		progressbar.OptionSetDescription(what),
		progressbar.OptionSetWidth(20),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
		progressbar.OptionSetSpinnerChangeInterval(0),
	)...)
	return bar, func() { _, _ = bar.Exit(), bar.Clear() }
}

// spin shows that work of unknown length goes on, until done is called. Quick work shows nothing.
func (e Environment) spin(what string) (done func()) {
	bar, erase := e.progress(what, -1)
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for ticks := time.Tick(200 * time.Millisecond); ; {
			select {
			case <-ticks:
				_ = bar.Add(1)
			case <-stop:
				return
			}
		}
	}()
	return func() {
		close(stop)
		<-stopped
		erase()
	}
}
