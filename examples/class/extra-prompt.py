LINES = ["012", "345", "678", "036", "147", "258", "048", "246"]

moves: dict[int, tuple[int, int, str]] = {}
children: dict[int, list[int]] = {}


def winning_board(node: int, before: list[str]) -> list[str]:
    x, y, mark = moves[node]
    board = before.copy()
    board[3 * y + x] = mark
    if any(all(board[int(square)] == mark for square in line) for line in LINES):
        return board
    for child in children.get(node, []):
        found = winning_board(child, board)
        if found:
            return found
    return []


def print_postorder(node: int) -> None:
    for child in children.get(node, []):
        print_postorder(child)
    print(*moves[node])


def main() -> None:
    # The mistake: a prompt is part of the output.
    for _ in range(int(input("Number of nodes: "))):
        node, parent, x, y, mark = input().split()
        moves[int(node)] = (int(x), int(y), mark)
        children.setdefault(int(parent), []).append(int(node))
    board = winning_board(0, ["_"] * 9)
    if board:
        print("Win")
        for start in (0, 3, 6):
            print(*board[start : start + 3])
    else:
        print("Tie")
        print_postorder(0)


main()
