#!/bin/sh
cat "$1"
read reply
[ "$reply" = "$(cat "$2")" ] && exit 42
exit 43
