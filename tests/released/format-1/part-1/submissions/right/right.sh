#!/bin/sh
read a b
extra=$(cat extra.txt 2>/dev/null)
echo $((a + b + ${1:-0} + ${extra:-0}))
