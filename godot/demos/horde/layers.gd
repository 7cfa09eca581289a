extends RefCounted
## The demo's physics layers, as masks.

const LEVEL := 1
## The player and the ball.
const MOVERS := 2
## The bodies that are lent to agents.
const AGENTS := 4
const ALL := LEVEL | MOVERS | AGENTS
