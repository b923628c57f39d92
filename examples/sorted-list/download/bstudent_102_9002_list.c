#include <stdio.h>
#include <stdlib.h>

struct node {
    int value;
    struct node *next;
};

static void insert(struct node **link, int value) {
    while (*link && (*link)->value < value)
        link = &(*link)->next;
    struct node *added = malloc(sizeof *added);
    added->value = value;
    added->next = *link;
    *link = added;
}

int main(void) {
    struct node *head = NULL;
    int value;
    while (scanf("%d", &value) == 1)
        insert(&head, value);
    while (head) {
        struct node *next = head->next;
        printf("%d\n", head->value);
        head = next;
    }
    return 0;
}
