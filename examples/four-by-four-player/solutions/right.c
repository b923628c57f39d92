/* Searches to the end of the game for a move that keeps at least a tie.
   A set of squares is sixteen bits: square (x, y) is bit 4 * y + x. */
#include <stdio.h>

enum { FULL = 0xFFFF, SLOTS = 1 << 20 };

/* The centre first and the corners last: a good move ends a search early. */
static const int ORDER[16] = {5, 6, 9, 10, 1, 2, 4, 7, 8, 11, 13, 14, 0, 3, 12, 15};

static struct {
    unsigned position;
    int safe;
} memory[SLOTS];

static int score(unsigned s) {
    return __builtin_popcount(s & s >> 1 & s >> 2 & 0x3333) + __builtin_popcount(s & s >> 4 & s >> 8) +
           __builtin_popcount(s & s >> 5 & s >> 10 & 0x0033) + __builtin_popcount(s & s >> 3 & s >> 6 & 0x00CC);
}

/* Whether we can avoid losing from here, whatever the opponent does. */
static int is_safe(unsigned ours, unsigned theirs, int our_turn) {
    if (score(ours) >= score(FULL & ~ours)) return 1;
    if (score(FULL & ~theirs) < score(theirs)) return 0;
    unsigned position = ours << 16 | theirs, slot = position * 2654435761u >> 12;
    if (memory[slot].position == position) return memory[slot].safe;
    int safe = !our_turn;
    for (int i = 0; i < 16 && safe != our_turn; i++) {
        unsigned square = 1u << ORDER[i];
        if ((ours | theirs) & square) continue;
        safe = our_turn ? is_safe(ours | square, theirs, 0) : is_safe(ours, theirs | square, 1);
    }
    memory[slot].position = position;
    return memory[slot].safe = safe;
}

static int choose(unsigned ours, unsigned theirs) {
    int choice = 0;
    for (int i = 0; i < 16; i++) {
        if ((ours | theirs) >> ORDER[i] & 1) continue;
        choice = ORDER[i];
        if (is_safe(ours | 1u << choice, theirs, 0)) break;
    }
    return choice;
}

int main(void) {
    char mark;
    unsigned ours = 0, theirs = 0;
    if (scanf(" %c", &mark) != 1) return 1;
    for (int our_turn = mark == 'X'; (ours | theirs) != FULL; our_turn = !our_turn) {
        if (our_turn) {
            int square = choose(ours, theirs);
            ours |= 1u << square;
            printf("%d %d\n", square % 4, square / 4);
            fflush(stdout);
        } else {
            int x, y;
            if (scanf("%d %d", &x, &y) != 2) return 1;
            theirs |= 1u << (4 * y + x);
        }
    }
    return 0;
}
