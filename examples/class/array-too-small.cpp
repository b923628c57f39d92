#include <array>
#include <iostream>
#include <string>
#include <vector>

struct Node {
    int x = 0, y = 0;
    char mark = '_';
    std::vector<int> children;
};

const int LINES[8][3] = {{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 3, 6},
                         {1, 4, 7}, {2, 5, 8}, {0, 4, 8}, {2, 4, 6}};

std::array<Node, 100> nodes;  // The mistake: a tree may have 101 nodes.

bool wins(const Node &node, std::string &board) {
    board[3 * node.y + node.x] = node.mark;
    for (const auto &line : LINES)
        if (board[line[0]] == node.mark && board[line[1]] == node.mark && board[line[2]] == node.mark)
            return true;
    for (int child : node.children)
        if (wins(nodes[child], board)) return true;
    board[3 * node.y + node.x] = '_';
    return false;
}

void printPostorder(const Node &node) {
    for (int child : node.children) printPostorder(nodes[child]);
    std::cout << node.x << ' ' << node.y << ' ' << node.mark << '\n';
}

int main() {
    int n;
    std::cin >> n;
    for (int i = 0; i < n; i++) {
        int id, parent;
        std::cin >> id >> parent;
        Node &node = nodes.at(id);
        std::cin >> node.x >> node.y >> node.mark;
        if (parent >= 0) nodes.at(parent).children.push_back(id);
    }
    std::string board(9, '_');
    if (wins(nodes[0], board)) {
        std::cout << "Win\n";
        for (int i = 0; i < 9; i++) std::cout << board[i] << (i % 3 == 2 ? '\n' : ' ');
    } else {
        std::cout << "Tie\n";
        printPostorder(nodes[0]);
    }
}
