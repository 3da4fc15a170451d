module codeinstances/hook

go 1.22
