package main

import (
	"log"
	"math/rand/v2"
	"slices"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	// A minute outlasts a stale DNS answer.
	giveUpAfter  = time.Minute
	firstDelay   = 250 * time.Millisecond
	longestDelay = 4 * time.Second
)

// retry gives up once calls have failed for a minute with no progress between them.
type retry struct {
	// Zero until a call fails.
	deadline time.Time
	delay    time.Duration
}

func (r *retry) noteProgress() {
	*r = retry{}
}

func (r *retry) run[T any](attempt func() (T, error)) (T, error) {
	for {
		result, err := attempt()
		if r.deadline.IsZero() {
			r.deadline = time.Now().Add(giveUpAfter)
			r.delay = firstDelay
		}
		if !isTransient(err) || time.Now().After(r.deadline) {
			return result, err
		}
		log.Print("trying again after ", status.Code(err))
		// Jitter keeps the clients of a lost worker from all coming back at once.
		time.Sleep(r.delay/2 + rand.N(r.delay/2))
		r.delay = min(2*r.delay, longestDelay)
	}
}

func isTransient(err error) bool {
	if status.Code(err) != codes.ResourceExhausted {
		return status.Code(err) == codes.Unavailable
	}
	// A busy worker adds a RetryInfo. Without one, the request can never fit.
	return slices.ContainsFunc(status.Convert(err).Details(), func(detail any) bool {
		_, ok := detail.(*errdetails.RetryInfo)
		return ok
	})
}
