import sys

COORDINATES = ["0", "1", "2", "3"]
DIRECTIONS = [(1, 0), (0, 1), (1, 1), (-1, 1)]

board: dict[tuple[int, int], str] = {}


def score(mark: str) -> int:
    return sum(
        all(board.get((x + i * dx, y + i * dy)) == mark for i in range(3))
        for x, y in board
        for dx, dy in DIRECTIONS
    )


def main() -> None:
    mark = "X"
    for line in sys.stdin:
        words = line.split()
        if not words or len(board) == 16:
            continue
        if len(words) != 2 or any(word not in COORDINATES for word in words):
            print("Invalid")
            continue
        square = (int(words[0]), int(words[1]))
        if square in board:
            print("Taken")
            continue
        board[square] = mark
        print(mark, score("X"), score("O"))
        mark = "O" if mark == "X" else "X"
    for y in range(4):
        print(*(board.get((x, y), "_") for x in range(4)))
    if len(board) < 16:
        print("Unfinished")
    elif score("X") == score("O"):
        print("Tie")
    else:
        print("X wins" if score("X") > score("O") else "O wins")


main()
