#!/bin/sh
# Starts as many short processes as its argument says, five at a time, as a configure script might.
set -eu

round=0
while [ $((round * 5)) -lt "$1" ]; do
    name=$(basename "/src/part$round.c" .c)
    seq "$round" 99 | sort -r | sed "s/^/$name /" | grep -c 7
    round=$((round + 1))
done
