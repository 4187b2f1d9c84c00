// This program serves an outside.Peer until its input ends. The table of programs is generated beside it.
package main

import (
	"encoding/gob"
	"log"
	"os"
	"reflect"
	"time"
)

func main() {
	requests, replies := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	var run reflect.Value
	var args []reflect.Value
	for {
		var request struct {
			Name  string
			Args  []any
			Calls int
		}
		var reply struct {
			Results, Args []any
			Elapsed       time.Duration
		}
		if requests.Decode(&request) != nil {
			return
		}
		if request.Name != "" {
			run, args, reply.Args = reflect.ValueOf(programs[request.Name]), nil, request.Args
			for _, arg := range request.Args {
				args = append(args, reflect.ValueOf(arg))
			}
			for _, result := range run.Call(args) {
				reply.Results = append(reply.Results, result.Interface())
			}
		}
		start := time.Now()
		for range request.Calls {
			run.Call(args)
		}
		reply.Elapsed = time.Since(start)
		if err := replies.Encode(reply); err != nil {
			log.Fatal(err)
		}
	}
}
