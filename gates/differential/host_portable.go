//go:build !linux || !amd64 || residua_portable

package differential

const runsNatively = false
