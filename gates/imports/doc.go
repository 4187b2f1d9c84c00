// Package imports, for contributors, holds the rules for what may import what, as tables in its
// tests, and builds each module without the workspace.
package imports
