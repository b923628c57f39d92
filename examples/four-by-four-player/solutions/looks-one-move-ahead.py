Square = tuple[int, int]

SQUARES = [(x, y) for y in range(4) for x in range(4)]
DIRECTIONS = [(1, 0), (0, 1), (1, 1), (-1, 1)]


def score(squares: set[Square]) -> int:
    return sum(
        (x + dx, y + dy) in squares and (x - dx, y - dy) in squares
        for x, y in squares
        for dx, dy in DIRECTIONS
    )


def choose(ours: set[Square], theirs: set[Square]) -> Square:
    # The mistake: scoring and blocking now says nothing of two threats at once later.
    free = [square for square in SQUARES if square not in ours | theirs]
    return max(free, key=lambda at: score(ours | {at}) + score(theirs | {at}))


def main() -> None:
    ours: set[Square] = set()
    theirs: set[Square] = set()
    mark = input()
    for turn in "XO" * 8:
        if turn == mark:
            square = choose(ours, theirs)
            ours.add(square)
            print(*square, flush=True)
        else:
            x, y = map(int, input().split())
            theirs.add((x, y))


main()
