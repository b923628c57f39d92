def main() -> None:
    free = [(x, y) for y in range(4) for x in range(4)]
    mark = input()
    for turn in "XO" * 8:
        if turn == mark:
            print(*free.pop(0), flush=True)
        else:
            input()  # The mistake: the opponent's square is no longer free.


main()
