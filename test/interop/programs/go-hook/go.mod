module example.test/agent

go 1.22

require codeinstances/hook v0.0.0

replace codeinstances/hook => ../../../../src/shims/go
