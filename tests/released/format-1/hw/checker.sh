#!/bin/sh
[ "$(cat)" = "$(cat "$2")" ] && exit 42
echo "another sum" > "$3/teammessage.txt"
exit 43
