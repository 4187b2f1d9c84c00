package p

import "errors"

func fresh() error { return errors.New("fresh") }

func Entry() bool { return fresh() == fresh() } // ERROR comparing two errors
