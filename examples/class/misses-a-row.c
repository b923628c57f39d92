#include <stdio.h>
#include <string.h>

struct node {
    int x, y, children, child[2];
    char mark;
};

static struct node nodes[101];
static char board[3][3];

static int has_line(char mark) {
    for (int y = 0; y < 2; y++) /* The mistake: there are three rows. */
        if (board[y][0] == mark && board[y][1] == mark && board[y][2] == mark) return 1;
    for (int x = 0; x < 3; x++)
        if (board[0][x] == mark && board[1][x] == mark && board[2][x] == mark) return 1;
    if (board[1][1] != mark) return 0;
    return (board[0][0] == mark && board[2][2] == mark) || (board[0][2] == mark && board[2][0] == mark);
}

static int wins(const struct node *node) {
    board[node->y][node->x] = node->mark;
    if (has_line(node->mark)) return 1;
    for (int i = 0; i < node->children; i++)
        if (wins(&nodes[node->child[i]])) return 1;
    board[node->y][node->x] = '_';
    return 0;
}

static void print_postorder(const struct node *node) {
    for (int i = 0; i < node->children; i++) print_postorder(&nodes[node->child[i]]);
    printf("%d %d %c\n", node->x, node->y, node->mark);
}

int main(void) {
    int n, id, parent;
    if (scanf("%d", &n) != 1) return 1;
    for (int i = 0; i < n; i++) {
        if (scanf("%d %d", &id, &parent) != 2) return 1;
        if (scanf("%d %d %c", &nodes[id].x, &nodes[id].y, &nodes[id].mark) != 3) return 1;
        if (parent >= 0) nodes[parent].child[nodes[parent].children++] = id;
    }
    memset(board, '_', sizeof board);
    if (wins(&nodes[0])) {
        puts("Win");
        for (int y = 0; y < 3; y++) printf("%c %c %c\n", board[y][0], board[y][1], board[y][2]);
    } else {
        puts("Tie");
        print_postorder(&nodes[0]);
    }
    return 0;
}
