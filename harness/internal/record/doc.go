// Package record runs the user's program behind the proxy, and stores its calls as goldens. It
// imports stages, and no other command.
package record
